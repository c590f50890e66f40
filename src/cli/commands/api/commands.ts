import type { Command } from '../../command.ts';

export const apiCommands: Command[] = [
  {
    name: 'api schema',
    summary: 'Print the JSON Schema of requests and replies.',
    options: { output: { help: 'Write it to this file.' } },
    load: () => import('./run.ts'),
  },
  {
    name: 'api reference',
    summary: 'Print the reference of commands, methods and events.',
    options: {
      format: { choices: ['markdown', 'man', 'typescript', 'settings'] },
      output: { help: 'Write it to this file.' },
    },
    load: () => import('./run.ts'),
  },
];
