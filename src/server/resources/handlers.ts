import { terminateProcesses } from '../../host/process/terminate.ts';
import { ApiError } from '../../protocol/errors.ts';
import { OK } from '../rpc/context.ts';
import type { FeatureHandlers } from '../services.ts';
import { buildProcessInventory, measureUsage } from './usage.ts';

export const resourceHandlers = {
  'session.usage': (_, { session }) => measureUsage(session),
  'session.end_leftover': async ({ pid, started }, { session }) => {
    const leftover = (await buildProcessInventory(session)).leftovers.find(
      ({ row }) => row.pid === pid && row.started === started,
    );
    if (!leftover) throw new ApiError('leftover_not_found', `process ${pid} is not a leftover of this session`);
    if (leftover.shared) throw new ApiError('leftover_shared', `process ${pid} serves other agents too`);
    await terminateProcesses([leftover.row], session.settings.catalog);
    return OK;
  },
} satisfies FeatureHandlers;
