import type { Command } from '../../command.ts';
import { READ_ONLY_OPTION } from '../shared-options.ts';

export const attachCommands: Command[] = [
  {
    name: 'attach',
    summary: 'Attach to the session, starting it if needed. `covey` alone does this.',
    options: { pane_id: { help: 'The pane to start on.' }, read_only: READ_ONLY_OPTION },
    load: () => import('./run.ts'),
  },
  {
    name: 'bridge',
    summary: 'Serve a client on another machine over standard input and output.',
    hidden: true,
    positional: ['request'],
    options: { request: { required: true } },
    load: () => import('./bridge.ts'),
  },
];
