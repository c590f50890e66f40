import { type Command, createSwitch } from '../../command.ts';

export const upCommands: Command[] = [
  {
    name: 'up',
    summary: 'Open the workspace that a TOML file declares, unless it is open.',
    positional: ['file'],
    options: {
      file: { help: 'Default: covey.toml.' },
      attach: createSwitch('Attach afterwards.'),
      focus: createSwitch("Move the user's focus there."),
      check: createSwitch('Only check the file, and print what it declares.'),
    },
    startsServer: true,
    load: () => import('./run.ts'),
  },
];
