import type { Command } from '../../command.ts';

export const tmuxCommands: Command[] = [
  { name: 'tmux', summary: 'Run a tmux command line on covey.', raw: true, load: () => import('./run.ts') },
  {
    name: 'tmux-shim',
    summary: 'Run the command after `--` with a `tmux` on its PATH that links to covey.',
    raw: true,
    load: () => import('./run.ts'),
  },
];
