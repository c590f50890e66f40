import { readOpenFilesLimit } from '../../host/system/resources.ts';
import { findDrift } from '../agents/drift.ts';
import { findUnresumedAgent } from '../resume/interrupted-turn.ts';
import { OK } from '../rpc/context.ts';
import type { FeatureHandlers } from '../services.ts';
import { checkLoginContext } from './login-context.ts';
import { restartServer } from './restart.ts';

export const lifecycleHandlers = {
  'server.restart': async ({ command }, context) => {
    await restartServer(context, command ?? [process.execPath, context.session.address.launcher]);
    return OK;
  },
  'server.health': async (_, { session, recovery }) => {
    await checkLoginContext(recovery.runtime.problems);
    return {
      type: 'server_health',
      holder_pid: recovery.holderSupervisor.holder.pid,
      upgrade_failed: recovery.runtime.inheritedState?.upgradeFailed ?? false,
      log: recovery.runtime.files.log,
      problems: recovery.runtime.problems.messages,
      open_files_limit: readOpenFilesLimit(),
      panes: session.listPanesInOrder().map((pane) => ({
        pane_id: session.getLocation(pane).slot.id,
        last_output_ms: pane.persisted.lastOutputAt,
        unresumed_agent: findUnresumedAgent(pane),
        drift: findDrift(pane),
      })),
    };
  },
  'server.stop': (_, { runAfterReply, stop }) => {
    runAfterReply(stop);
    return OK;
  },
} satisfies FeatureHandlers;
