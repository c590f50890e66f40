/** Ends a call whose server has stopped responding, since such a server cannot enforce the call's timeout. */
import { startTimeout } from '../base/clock.ts';
import type { Dispose } from '../base/scope.ts';
import { clientPolicies } from '../protocol/client-policies.precomputed.ts';
import { ApiError } from '../protocol/errors.ts';
import type { MethodName } from '../protocol/methods.ts';
import { appliesToCall } from '../protocol/wire.ts';

export type TimeoutParams = { timeout_ms?: number; wait?: boolean | TimeoutParams };

const PROBE_DELAY_MS = 2000;
/** Long enough for a new server to take over the socket after a restart or a crash. */
const PROBE_TIMEOUT_MS = 8000;
/** The probe's timeout once the call's own timeout has elapsed. */
const OVERDUE_PROBE_TIMEOUT_MS = 2000;
const HINT = 'the request may still take effect; if the server stays hung, `kill -9` it, and its panes are recovered';

export interface ProbedConnection {
  /** Increases whenever the server is known to be responsive. 0 until its first reply. */
  getActivityCount(): number;
  sendProbe(): void;
}

const getTimeoutMs = ({ timeout_ms, wait }: TimeoutParams = {}): number | undefined =>
  timeout_ms ?? (wait && typeof wait === 'object' ? getTimeoutMs(wait) : undefined);

/**
 * Probes the server when the reply is due, and calls `onExpired` if it sends nothing. A slow call, such as a checkout,
 * continues for as long as the server answers the probes.
 */
export function watchDeadline(
  connection: ProbedConnection,
  method: MethodName,
  params: TimeoutParams,
  onExpired: (error: ApiError) => void,
): Dispose {
  const timeoutMs = getTimeoutMs(params);
  const hasTimeout = typeof timeoutMs === 'number';
  const { longRunning, restartsTimeout } = clientPolicies[method] ?? {};
  const isUnbounded = !hasTimeout && !restartsTimeout && appliesToCall(longRunning, params);
  const createError = (): ApiError =>
    hasTimeout
      ? new ApiError('timeout', `${method} timed out after ${timeoutMs} ms: the server is not responding`, HINT)
      : new ApiError('server_unresponsive', `the server is not responding: ${method} timed out`, HINT);
  const probeServer = (): void => {
    const activityCount = connection.getActivityCount();
    // A wait without a timeout is not probed once the server has replied, so that an idle server is never woken.
    if (isUnbounded && activityCount > 0) return;
    connection.sendProbe();
    const checkActivity = (): void => {
      if (connection.getActivityCount() > activityCount) probeServer();
      else onExpired(createError());
    };
    cancelTimer = startTimeout(hasTimeout ? OVERDUE_PROBE_TIMEOUT_MS : PROBE_TIMEOUT_MS, () => {
      // If this process was suspended or busy, the reply is still unread, so one poll phase runs first.
      const immediate = setImmediate(checkActivity);
      cancelTimer = () => clearImmediate(immediate);
    });
  };
  let cancelTimer = startTimeout(hasTimeout ? Math.max(0, timeoutMs) : PROBE_DELAY_MS, probeServer);
  return () => cancelTimer();
}
