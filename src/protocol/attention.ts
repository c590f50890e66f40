/** What each front end shows of an agent's status, and in which order agents need the user. */
import type { PaneInfo } from './records.ts';
import { CONDITIONS, type Condition, needsUserAttention } from './status.ts';

const CONTEXT_WARNING_PERCENT = 85;

type StatusFields = Pick<
  PaneInfo,
  'agent_status' | 'state' | 'reason' | 'parked' | 'suspended' | 'interrupted' | 'limit'
>;

export function getCondition({
  agent_status,
  state,
  reason,
  parked,
  suspended,
  interrupted,
  limit,
}: StatusFields): Condition {
  if (limit || reason === 'limit') return 'limited';
  if (suspended) return 'suspended';
  if (parked) return 'parked';
  if (interrupted) return 'interrupted';
  if (state === 'blocked' && reason === 'error') return 'failed';
  if (state !== 'idle' || !reason) return agent_status;
  return reason === 'interrupted' || reason === 'denied' ? reason : 'failed';
}

/** An interrupt or a denial that a user has seen no longer stands out among other panes. */
export function aggregateConditions(panes: readonly StatusFields[]): Condition {
  const isSeenStop = ({ agent_status, reason }: StatusFields): boolean =>
    agent_status === 'idle' && (reason === 'interrupted' || reason === 'denied');
  const conditions = panes.map((pane) => (isSeenStop(pane) ? 'idle' : getCondition(pane)));
  return CONDITIONS.find((condition) => conditions.includes(condition)) ?? 'unknown';
}

/** A limited agent stays in the inbox until it is dismissed or is due to continue. */
export const isInInbox = ({ agent_status, interrupted, limit }: PaneInfo): boolean =>
  limit && agent_status !== 'blocked'
    ? !limit.dismissed && limit.continue_at_ms === undefined
    : needsUserAttention(agent_status) || interrupted === true;

/** Sorts the most urgent agent first, and among equals the one that has waited longest. */
export const compareUrgency = (a: PaneInfo, b: PaneInfo): number =>
  CONDITIONS.indexOf(getCondition(a)) - CONDITIONS.indexOf(getCondition(b)) || a.status_since_ms - b.status_since_ms;

export const isContextNearlyFull = ({ usage }: PaneInfo): boolean =>
  (usage?.context_percent ?? 0) >= CONTEXT_WARNING_PERCENT;

/** Formats the context in use as `42%`, `91%!` or, if the window is unknown, `120k`. */
export function formatContext(pane: PaneInfo): string | undefined {
  const { context_percent, context_tokens } = pane.usage ?? {};
  if (context_percent !== undefined) return `${Math.round(context_percent)}%${isContextNearlyFull(pane) ? '!' : ''}`;
  return context_tokens ? `${Math.max(1, Math.round(context_tokens / 1000))}k` : undefined;
}

/** Formats `timeMs` in local time, with the date unless it is today. */
export function formatClockTime(timeMs: number): string {
  const date = new Date(timeMs);
  const day = date.toDateString() === new Date().toDateString() ? '' : `${date.toDateString().slice(4, 10)} `;
  return day + date.toTimeString().slice(0, 5);
}

export function formatLimit({ limit }: PaneInfo): string | undefined {
  if (limit?.continue_at_ms !== undefined) return `continues at ${formatClockTime(limit.continue_at_ms)}`;
  return limit?.resets_at_ms === undefined ? undefined : `resets at ${formatClockTime(limit.resets_at_ms)}`;
}

/** Identifies what would receive input typed into `pane`: its program, and any dialog or password prompt. */
export const getRecipientId = ({ terminal_id, foreground_pid, agent, parked, state, dialog }: PaneInfo): string =>
  [terminal_id, foreground_pid, agent ?? parked, state === 'blocked' && (dialog?.id ?? 'blocked')]
    .filter(Boolean)
    .join(' ');
