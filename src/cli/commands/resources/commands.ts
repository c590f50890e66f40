import { type Command, createSwitch } from '../../command.ts';

export const resourcesCommands: Command[] = [
  {
    name: 'top',
    summary: "Show each pane's memory, CPU and ports, and the leftover processes of closed panes.",
    options: { processes: createSwitch('List every process.') },
    load: () => import('./top.ts'),
  },
  {
    name: 'prune',
    summary: 'List panes that have long been idle and old leftovers, and close them on confirmation.',
    options: {
      idle: { help: 'The minimum idle duration. Default: 24h.' },
      yes: createSwitch('Close them without confirmation.'),
    },
    load: () => import('./prune.ts'),
  },
];
