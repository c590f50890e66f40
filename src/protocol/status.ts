export const STATES = ['idle', 'working', 'blocked', 'unknown'] as const;
export type State = (typeof STATES)[number];

/** Ordered most urgent first. `done` means idle after a turn that no user has seen. */
export const STATUSES = ['blocked', 'done', 'working', 'idle', 'unknown'] as const;
export type Status = (typeof STATUSES)[number];

export const REASONS = ['permission', 'question', 'auth', 'error', 'limit', 'interrupted', 'denied'] as const;
export type Reason = (typeof REASONS)[number];

/** How a turn ended. Each but `success` is also the `reason` of the idle state that follows. */
export const OUTCOMES = ['success', 'error', 'limit', 'interrupted', 'denied'] as const;
export type Outcome = (typeof OUTCOMES)[number];

/** Ordered most urgent first. Unlike a status, a condition never shows an unsuccessful turn as `done` or `idle`. */
export const CONDITIONS = [
  'blocked',
  'failed',
  'limited',
  'interrupted',
  'denied',
  'done',
  'working',
  'idle',
  'suspended',
  'parked',
  'unknown',
] as const;
export type Condition = (typeof CONDITIONS)[number];

export function aggregateStatuses(statuses: readonly Status[]): Status {
  return STATUSES.find((status) => statuses.includes(status)) ?? 'unknown';
}

export const needsUserAttention = (status: Status): boolean => status === 'blocked' || status === 'done';

/** The id prefix of a guard's confirmation dialog, whose `question` is the pending command line. */
export const GUARD_DIALOG_PREFIX = 'guard-';

/** The prompt that continues an interrupted or limited turn. */
export const CONTINUE_PROMPT = 'continue';

/** Ordered so that the first state that any check has is the state of them all. */
export const CHECK_STATES = ['failed', 'pending', 'passed', 'skipped'] as const;
export type CheckState = (typeof CHECK_STATES)[number];
