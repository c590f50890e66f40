import { join } from 'node:path';
import { parseDuration } from '../../base/duration.ts';
import { ensurePrivateDirectory, getStateDirectory } from '../../host/fs/paths.ts';
import { ApiError } from '../../protocol/errors.ts';
import { getSender } from '../rpc/context.ts';
import { findPane } from '../rpc/targets.ts';
import type { FeatureHandlers } from '../services.ts';
import { describePane } from '../session/describe.ts';
import { AUDIT_VERSION } from './audit-format.ts';
import { AuditLog } from './audit-log.ts';
import { Guard, getGuardState } from './guard.ts';
import { describeSender, requireUser } from './input-policy.ts';

const MAX_GUARD_DURATION_MS = 24 * 3_600_000;

export const guardHandlers = {
  'pane.guard': ({ pane_id, for: duration, confirm }, context) => {
    const { session } = context;
    const pane = findPane(context, pane_id);
    const state = getGuardState(pane);
    const durationMs = parseDuration(duration);
    if (!durationMs || durationMs > MAX_GUARD_DURATION_MS)
      throw new ApiError('invalid_params', 'for: must be a duration such as 30m, up to 24h');
    if (state.guard) requireUser(context, 'change the guard');
    const logFileName = `${new Date().toISOString().replaceAll(':', '')}-${pane.terminalId}.jsonl`;
    const settings = {
      until_ms: Date.now() + durationMs,
      confirm,
      audit_log: join(ensurePrivateDirectory(join(getStateDirectory(), 'audit')), logFileName),
    };
    new AuditLog(settings.audit_log, pane.clock).record({
      event: 'guarded',
      version: AUDIT_VERSION,
      session: session.address.session,
      paneId: session.getLocation(pane).slot.id,
      sender: describeSender(session, getSender(context)),
      until: new Date(settings.until_ms),
      confirm,
    });
    state.guard?.scope.dispose();
    state.guard = new Guard(pane, settings);
    pane.incrementRevision();
    return { type: 'pane_info', pane: describePane(session, pane) };
  },
  'pane.unguard': ({ pane_id }, context) => {
    const pane = findPane(context, pane_id);
    const state = getGuardState(pane);
    requireUser(context, 'remove the guard');
    state.guard?.audit.tryRecord({ event: 'lifted' });
    state.guard?.scope.dispose();
    state.guard = undefined;
    pane.incrementRevision();
    return { type: 'pane_info', pane: describePane(context.session, pane) };
  },
} satisfies FeatureHandlers;
