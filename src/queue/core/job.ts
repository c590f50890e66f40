/** A task with its progress. */
import type { Question, RetryCounters, Stage, TaskAction } from './entries.ts';
import type { Task } from './task.ts';

export const PHASES = ['done', 'running', 'asking', 'waiting', 'failed', 'rejected', 'cancelled'] as const;
export type Phase = (typeof PHASES)[number];

export interface Job extends Required<RetryCounters> {
  task: Task;
  /** The index of the task in the task file. */
  position: number;
  phase: Phase;
  stage: Stage;
  /** The number of the journal line of the job's last transition. */
  step: number;
  /** The agent that runs the current stage. */
  agent?: string;
  /** Identifies the worker's pane, which stays open during checks and reviews to receive their findings. */
  worker?: { step: number; agent: string };
  /** The last agent that ran the work stage. */
  lastAgent?: string;
  /** The pane's turn count immediately before this step's prompt. */
  turnBeforePrompt?: number;
  /** The task's definition when its work last started. Absent in a journal of 0.1.0. */
  fingerprint?: string;
  /** The `step` of the last `worker`. */
  lastWorkerStep?: number;
  /** The worker waits for the user to answer a dialog. */
  isBlocked?: boolean;
  /** The commit that has the result of a task with a worktree. */
  commit?: string;
  /** A conflict between the task's dependencies that the user has left to its agent. */
  conflict?: string;
  isResultTruncated?: boolean;
  feedback?: string;
  handover?: string;
  reason?: string;
  question?: Question;
  approved: boolean;
  /** The number of dependencies that are not done. */
  unmetDependencyCount: number;
  notBeforeMs: number;
  phaseStartMs: number;
  elapsedMs: number;
  attempts: number;
}

export const PHASES_BY_ACTION: Record<TaskAction, readonly Phase[]> = {
  approve: ['asking', 'waiting'],
  reject: ['asking', 'waiting'],
  retry: ['failed', 'rejected', 'cancelled', 'done'],
  cancel: ['waiting', 'running', 'asking'],
};

export function getStageAgents({ task }: Job, stage: Stage): string[] {
  if (stage === 'review') return task.reviewer;
  return stage === 'work' && task.prompt !== undefined ? task.agent : [];
}
