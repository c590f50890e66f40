/** Waits for a worker. Time spent blocked on the user counts towards neither `stall` nor `timeout`. */
import { isApiError } from '../../protocol/errors.ts';
import type { PaneInfo } from '../../protocol/records.ts';
import type { Status } from '../../protocol/status.ts';
import type { Call } from '../request.ts';
import { formatDuration } from '../view.ts';
import { isGoneError } from './panes.ts';

export type WatchResult = { end: 'reached'; pane: PaneInfo } | { end: 'gone' } | { end: 'overdue'; reason: string };

const SCANS_PER_STALL = 4;
const UNBLOCKED_STATUSES: Status[] = ['working', 'idle', 'done', 'unknown'];

/** Strips symbols and elapsed times, because a stalled agent still updates its spinner and timer. */
async function readNormalisedScreen(call: Call, target: string): Promise<string> {
  const { read } = await call('pane.read', { pane_id: target, source: 'visible' });
  return read.text.replace(/\b\d+[hms]\b|[^\p{L}\p{N}]/gu, '');
}

/**
 * Returns the pane once it is blocked, is limited or has one of `statuses`. If `statuses` is empty, waits for the pane to close.
 */
async function waitForStatusOrClose(
  call: Call,
  target: string,
  statuses: Status[],
  timeout_ms?: number,
): Promise<PaneInfo | undefined> {
  try {
    if (statuses.length > 0)
      return (await call('agent.wait', { target, until: [...statuses, 'blocked'], or_limited: true, timeout_ms }))
        .agent;
    await call('events.wait', { match_event: { event: 'pane_closed', pane_id: target }, timeout_ms });
  } catch (error) {
    if (!isApiError(error, 'timeout')) throw error;
  }
  const { pane } = await call('pane.get', { pane_id: target });
  return pane.state === 'blocked' ? pane : undefined;
}

export async function watchWorker(
  call: Call,
  { terminal_id: target }: PaneInfo,
  statuses: Status[],
  { timeout = Number.POSITIVE_INFINITY, stall }: { timeout?: number; stall?: number },
  onBlockedChange?: (isBlocked: boolean) => void,
): Promise<WatchResult> {
  let elapsedMs = 0;
  let unchangedScanCount = 0;
  let previousText: string | undefined;
  try {
    while (elapsedMs < timeout) {
      const sliceMs = Math.ceil(Math.min(timeout - elapsedMs, (stall ?? Number.POSITIVE_INFINITY) / SCANS_PER_STALL));
      const startedMs = performance.now();
      const timeout_ms = Number.isFinite(sliceMs) ? sliceMs : undefined;
      const pane = await waitForStatusOrClose(call, target, statuses, timeout_ms);
      // An agent at its limit may show a countdown or a dialog, but the task can go to another agent.
      const isBlocked = pane?.state === 'blocked' && (pane.reason !== 'limit' || statuses.length === 0);
      // The time at which a command became blocked is unknown, so the whole slice is excluded from `elapsedMs`.
      if (!isBlocked || statuses.length > 0) elapsedMs += performance.now() - startedMs;
      onBlockedChange?.(isBlocked);
      if (isBlocked) {
        if (statuses.length > 0) {
          await call('agent.wait', { target, until: UNBLOCKED_STATUSES });
          onBlockedChange?.(false);
        }
        unchangedScanCount = 0;
      } else if (pane) return { end: 'reached', pane };
      else if (stall) {
        const currentText = await readNormalisedScreen(call, target);
        unchangedScanCount = currentText === previousText ? unchangedScanCount + 1 : 0;
        previousText = currentText;
        if (unchangedScanCount >= SCANS_PER_STALL)
          return { end: 'overdue', reason: `stalled for ${formatDuration(stall)}` };
      }
    }
    return { end: 'overdue', reason: `timed out after ${formatDuration(timeout)}` };
  } catch (error) {
    if (isGoneError(error)) return { end: 'gone' };
    throw error;
  }
}
