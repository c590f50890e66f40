/** Counts a pane's turns and decides which status satisfies a wait. */
import type { State, Status } from '../protocol/status.ts';

export interface Turns {
  state: State;
  /** The number of turns that have begun. */
  count: number;
  running: boolean;
  /** The last turn has ended, and nothing has been submitted since. */
  ended: boolean;
  /** No user has viewed the pane since the last turn ended. */
  unseen: boolean;
  /** Input was submitted and `state` has not changed yet, so `state` does not reflect that input. */
  awaitingEffect: boolean;
}

export type TurnChange = 'began' | 'ended' | undefined;

export const createInitialTurns = (): Turns => ({
  state: 'unknown',
  count: 0,
  running: false,
  ended: false,
  unseen: false,
  awaitingEffect: false,
});

export const getTurnStatus = (turns: Turns): Status => (turns.state === 'idle' && turns.unseen ? 'done' : turns.state);

/** `finished` means that the program reported completion, which counts as a turn even without a `working` state. */
export function advanceTurns(turns: Turns, state: State, finished = false): TurnChange {
  const isBlockedAfterSubmit = state === 'blocked' && turns.state === 'idle' && turns.awaitingEffect;
  const hasSkippedWorking = finished && state === 'idle' && !turns.running && !turns.ended;
  const isNewTurn = !turns.running && (state === 'working' || isBlockedAfterSubmit || hasSkippedWorking);
  if (state !== 'unknown') turns.awaitingEffect = false;
  turns.state = state;
  if (isNewTurn) Object.assign(turns, { count: turns.count + 1, running: true, ended: false, unseen: false });
  if (state !== 'idle' || !turns.running) return isNewTurn ? 'began' : undefined;
  Object.assign(turns, { running: false, ended: true, unseen: true });
  return 'ended';
}

export function recordSubmit(turns: Turns): void {
  turns.awaitingEffect = turns.state !== 'working';
  turns.ended = false;
}

/**
 * Returns the status that satisfies a wait for any of `expectedStatuses`, or undefined. `unseen` does not affect the
 * match: `done` matches any ended turn and `idle` matches any idle state.
 */
export function findMatchingStatus(turns: Turns, expectedStatuses: readonly Status[]): Status | undefined {
  if (turns.awaitingEffect) return undefined;
  if (turns.state !== 'idle') return expectedStatuses.includes(turns.state) ? turns.state : undefined;
  const matchesDone = turns.ended && expectedStatuses.includes('done');
  if (expectedStatuses.includes('idle')) return matchesDone ? getTurnStatus(turns) : 'idle';
  return matchesDone ? 'done' : undefined;
}
