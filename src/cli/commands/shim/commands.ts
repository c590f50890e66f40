import { type Command, createSwitch } from '../../command.ts';

export const shimCommands: Command[] = [
  {
    name: 'shim install',
    summary: 'Write `tmux` and `herdr` executables that link to covey.',
    positional: ['dir'],
    options: {
      dir: { help: 'The output directory.' },
      herdr_socket: createSwitch("Link Herdr's socket path to covey's, unless Herdr is using it."),
    },
    load: () => import('./install.ts'),
  },
];
