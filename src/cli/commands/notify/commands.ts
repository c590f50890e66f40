import type { Command } from '../../command.ts';

export const notifyCommands: Command[] = [
  {
    name: 'notify test',
    summary: 'Send a test notification to the desktop and to every push channel.',
    startsServer: true,
    load: () => import('./send-test.ts'),
  },
];
