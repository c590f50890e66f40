/** The entries of the journal. `../formats.ts` has their stored form. */
import type { Task } from './task.ts';

export const JOURNAL_VERSION = 1;

export type Stage = 'work' | 'check' | 'review';

export interface Question {
  /** Starting the task, accepting a result that the reviewer rejected, or dependencies whose commits conflict. */
  about: 'start' | 'result' | 'conflict';
  why: string;
  worker?: string;
  reviewer?: string;
}

/** The task's updated failure, provider error and review round counts after a step. */
export interface RetryCounters {
  failures?: number;
  outages?: number;
  rounds?: number;
}

/** A task's state transition at the end of a step. */
export type Transition = (
  | { type: 'enter'; stage: Stage; agent?: string; feedback?: string; fingerprint?: string }
  | { type: 'requeue'; stage: Stage; not_before: number; feedback?: string; handover?: string }
  | { type: 'ask'; question: Question }
  | { type: 'done' | 'failed' }
) & { why?: string; costs?: RetryCounters; isResultTruncated?: boolean; commit?: string };

export type TaskAction = 'approve' | 'reject' | 'retry' | 'cancel';

export type Entry =
  | { type: 'journal'; version: number }
  | { type: 'run' | 'heartbeat' }
  | { type: 'end'; error?: string }
  | { type: 'add'; task: Task }
  | { type: 'breaker'; agent: string; errors: number; open_until: number }
  | { type: 'memory'; low: boolean }
  | { type: 'fingerprint'; id: string; fingerprint: string }
  | { type: TaskAction; id: string; why?: string }
  // These entries apply only while the task is still at `step`, so an action recorded earlier takes precedence.
  | ({ id: string; step: number } & (
      | Transition
      | { type: 'prompt'; turn: number }
      | { type: 'blocked'; isBlocked: boolean }
    ));

/** `at` is in Unix milliseconds. */
export type Line = Entry & { at: number };
