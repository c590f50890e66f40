import type { Command } from '../../command.ts';

export const versionCommands: Command[] = [
  { name: 'version', summary: 'Print the version. Also `--version`.', load: () => import('./run.ts') },
];
