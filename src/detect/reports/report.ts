import type { Reason, State } from '../../protocol/status.ts';

/** A state reported by a program or a hook. */
export interface Report {
  source: string;
  state: State;
  agent?: string;
  reason?: Reason;
  message?: string;
  /** Whether the program reported that it completed a task. */
  finished?: boolean;
  /** Whether the report describes a sub-task, which may not be visible on the screen. */
  isSubTask?: boolean;
  /** This and the following fields track staleness; see `report-precedence.ts`. */
  screenAgreed?: boolean;
  answered?: boolean;
  contradictedSinceMs?: number;
  stale?: boolean;
}
