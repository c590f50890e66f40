import { type Command, createSwitch } from '../../command.ts';

export const statusCommands: Command[] = [
  {
    name: 'status',
    summary: 'Show which server is selected, and whether it is running.',
    positional: ['part'],
    options: {
      part: { choices: ['server', 'client'] },
      line: createSwitch('Print only how many agents need you, for a status bar.'),
    },
    load: () => import('./run.ts'),
  },
];
