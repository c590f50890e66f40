import { createSwitch, type Declaration } from '../../command.ts';

export const worktreeCommands: Declaration[] = [
  { overrides: 'worktree list', load: () => import('./list.ts') },
  { overrides: 'task compare', options: { file: null } },
  {
    overrides: 'worktree merge',
    options: {
      remove: createSwitch('Afterwards, remove the checkout, the branch and the workspace. A terminal is asked.'),
      send_back: createSwitch("Send a conflict or a failed check to the checkout's agent. A terminal is asked."),
    },
    load: () => import('./merge.ts'),
  },
];
