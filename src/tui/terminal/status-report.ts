/** Summarises panes as the body of an OSC 7501 report for the outer terminal. */
import { getCondition, isInInbox } from '../../protocol/attention.ts';
import type { PaneInfo } from '../../protocol/records.ts';

export const CLEAR_STATUS_REPORT = 'state=clear';
const BLOCKED_KINDS = ['permission', 'question', 'auth'];

/** Includes no text from panes. Without an agent the status is cleared, so an outer multiplexer sees a plain program. */
export function buildStatusReport(panes: PaneInfo[]): string {
  const waitingPanes = panes.filter(isInInbox);
  const blockedPanes = waitingPanes.filter((pane) => getCondition(pane) === 'blocked');
  const hasStatus = (status: string): boolean => panes.some(({ agent_status }) => agent_status === status);
  if (blockedPanes.length > 0) {
    const kind = BLOCKED_KINDS.find((candidate) => blockedPanes.some(({ reason }) => reason === candidate));
    return `state=blocked${kind ? `:kind=${kind}` : ''}:app=covey`;
  }
  if (waitingPanes.some((pane) => ['failed', 'limited'].includes(getCondition(pane)))) return 'state=error:app=covey';
  const state = ['done', 'working', 'idle'].find(hasStatus);
  return state ? `state=${state}:app=covey` : CLEAR_STATUS_REPORT;
}
