import type { Command } from '../../command.ts';

export const completionCommands: Command[] = [
  {
    name: 'completion',
    summary: 'Print the completion script for a shell.',
    positional: ['shell'],
    options: { shell: { required: true, choices: ['bash', 'zsh', 'fish'] } },
    load: () => import('./script.ts'),
  },
  {
    name: 'complete',
    summary: 'List the completions of the last argument. The completion scripts call this.',
    hidden: true,
    trailing: 'words',
    options: { words: { list: true, required: true } },
    load: () => import('./complete.ts'),
  },
];
