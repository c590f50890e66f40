import { type Command, createSwitch } from '../../command.ts';

export const serviceCommands: Command[] = [
  {
    name: 'service install',
    summary: 'Have systemd or launchd start the session when you log in.',
    options: {
      print: createSwitch('Print the unit instead of writing it.'),
      force: createSwitch('Replace a unit that differs.'),
    },
    load: () => import('./install.ts'),
  },
];
