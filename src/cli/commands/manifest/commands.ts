import type { Command } from '../../command.ts';

export const manifestCommands: Command[] = [
  {
    name: 'manifest check',
    summary: 'Check agent manifests for errors. Needs no server.',
    positional: ['files...'],
    options: { files: { list: true, help: 'Default: all user manifests.' } },
    load: () => import('./check.ts'),
  },
];
