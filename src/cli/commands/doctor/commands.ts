import type { Command } from '../../command.ts';

export const doctorCommands: Command[] = [
  {
    name: 'doctor',
    summary: 'Check the installation and the session, and print a remedy for each problem.',
    load: () => import('./run.ts'),
  },
];
