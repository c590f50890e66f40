/**
 * `wait agent-status`, and the output it shares with `agent wait --status`: an event without an envelope, or a text
 * line on timeout.
 */
import { isApiError } from '../../../protocol/errors.ts';
import type { Status } from '../../../protocol/status.ts';
import type { Invocation } from '../../invocation.ts';
import { printJson } from '../../output/print.ts';

export const printStatusEvent = (data: object): void =>
  printJson({ event: 'pane.agent_status_changed', data: { ...data, type: undefined } });

/** Returns the exit code for a timeout, and rethrows any other error. */
export function reportTimeout(error: unknown): number {
  if (!isApiError(error, 'timeout')) throw error;
  process.stderr.write('timed out waiting for agent status change\n');
  return 1;
}

export function run(
  invocation: Invocation<{ pane_id: string; status: Status; timeout_ms?: number }>,
): Promise<unknown> {
  const { pane_id, status, timeout_ms } = invocation.values;
  const match_event = { event: 'pane_agent_status_changed', pane_id, agent_status: status };
  return invocation
    .call('events.wait', { match_event, timeout_ms })
    .then(({ event }) => printStatusEvent(event.data as object), reportTimeout);
}
