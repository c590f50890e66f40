/** The queue's scheduling decisions: pure functions from the state and the time to journal entries. */
import type { Entry, RetryCounters, Stage, Transition } from './entries.ts';
import { getStageAgents, type Job } from './job.ts';
import type { QueueState } from './state.ts';

const MAX_BACKOFF_MS = 300_000;
/** After this many provider errors the task fails, because the task itself is the more likely cause. */
const MAX_OUTAGES = 10;

export type StepResult =
  | { type: 'ok'; isTruncated?: boolean; commit?: string }
  /** The commits of the task's dependencies cannot be merged into its checkout. */
  | { type: 'conflict'; reason: string }
  /** A check, a reviewer or, with `isCommit`, git has rejected the result. */
  | { type: 'refused'; findings: string; result: string; isCommit?: boolean }
  /** `interrupted` means that the step's pane was missing when a runner resumed, for example after a reboot. */
  | {
      type: 'broke' | 'interrupted' | 'no-start' | 'provider' | 'limit';
      reason: string;
      progress?: string;
      resetsAtMs?: number;
    };
type StepFailure = Exclude<StepResult, { type: 'ok' | 'conflict' | 'refused' }>;

const buildEntry = ({ task, step }: Job, transition: Transition): Entry => ({ ...transition, id: task.id, step });

/** After `open_until`, the circuit breaker is half-open: it allows one task at a time until one succeeds. */
function isAvailable(state: QueueState, agent: string, nowMs: number): boolean {
  const breaker = state.breakers.get(agent);
  if (!breaker?.open_until) return true;
  return nowMs >= breaker.open_until && ![...state.jobsByPhase.running].some((job) => job.agent === agent);
}

function planStageEntry(state: QueueState, job: Job, stage: Stage, nowMs: number): Transition | undefined {
  const agents = getStageAgents(job, stage);
  const agent = agents.find((name) => isAvailable(state, name, nowMs));
  return agent || agents.length === 0 ? { type: 'enter', stage, agent } : undefined;
}

export function buildApprovalEntries(state: QueueState): Entry[] {
  return [...state.awaitingApproval].map((job) => {
    const lowConfidenceReason = `its confidence, ${job.task.confidence}, is under ${state.settings.min_confidence}`;
    const reason = job.task.approve ? 'it is marked for approval' : lowConfidenceReason;
    return buildEntry(job, { type: 'ask', question: { about: 'start', why: reason } });
  });
}

export function findNextStart(state: QueueState, nowMs: number): Entry | undefined {
  if (state.jobsByPhase.running.size >= state.settings.workers) return undefined;
  const dueJobs = [...state.awaitingRetry].filter((job) => job.notBeforeMs <= nowMs);
  const headJobs = [...state.readyQueues.values()].flatMap((readyQueue) => readyQueue.first ?? []);
  for (const job of [...dueJobs, ...headJobs.sort((a, b) => a.position - b.position)]) {
    const transition = planStageEntry(state, job, job.stage, nowMs);
    if (transition) return buildEntry(job, transition);
  }
  return undefined;
}

/** Returns the earliest time after `nowMs` at which a back-off or a circuit breaker's wait ends. */
export function computeNextWakeMs(state: QueueState, nowMs: number): number {
  const times = [
    ...[...state.awaitingRetry].map((job) => job.notBeforeMs),
    ...[...state.breakers.values()].map((breaker) => breaker.open_until),
  ];
  return times.reduce(
    (earliestMs, time) => (time > nowMs ? Math.min(earliestMs, time) : earliestMs),
    Number.POSITIVE_INFINITY,
  );
}

function handleSuccess(state: QueueState, job: Job, nowMs: number): Transition {
  const { check, reviewer } = job.task;
  if (job.stage === 'work' && check !== undefined) return { type: 'enter', stage: 'check' };
  if (job.stage === 'review' || reviewer.length === 0) return { type: 'done' };
  return planStageEntry(state, job, 'review', nowMs) ?? { type: 'requeue', stage: 'review', not_before: nowMs };
}

function computeRetryTimeMs({ settings }: QueueState, failureCount: number, nowMs: number): number {
  return (
    nowMs + Math.min(settings.backoff * 2 ** Math.min(failureCount, 30), Math.max(MAX_BACKOFF_MS, settings.backoff))
  );
}

function handleRejection(
  state: QueueState,
  job: Job,
  { findings, result, isCommit }: Extract<StepResult, { type: 'refused' }>,
  nowMs: number,
): Transition {
  const isReview = job.stage === 'review' && !isCommit;
  const counters: RetryCounters = isReview ? { rounds: job.rounds + 1 } : { failures: job.failures + 1 };
  const reason = isReview ? 'the reviewer rejected it' : isCommit ? 'its commit failed' : 'its check failed';
  if (isReview && job.rounds + 1 >= job.task.review_rounds) {
    const disagreement = 'worker and reviewer still disagree';
    return {
      type: 'ask',
      question: { about: 'result', why: disagreement, worker: result, reviewer: findings },
      costs: counters,
    };
  }
  if (!isReview && job.failures >= job.task.retries)
    return { type: 'failed', why: `${reason}: ${findings}`, costs: counters };
  const source = isReview
    ? 'The reviewer rejected the result'
    : isCommit
      ? 'The result could not be committed'
      : 'The check did not pass';
  const feedback = `${source}:\n${findings}`;
  if (job.worker)
    return { type: 'enter', agent: job.worker.agent, stage: 'work', feedback, why: reason, costs: counters };
  return {
    type: 'requeue',
    not_before: computeRetryTimeMs(state, job.failures, nowMs),
    stage: 'work',
    feedback,
    why: reason,
    costs: counters,
  };
}

function handleFailure(
  state: QueueState,
  job: Job,
  { type, reason, progress }: StepFailure,
  nowMs: number,
): Transition {
  const counters: RetryCounters = {};
  if (type === 'broke' || type === 'no-start') counters.failures = job.failures + 1;
  if (type === 'provider') counters.outages = job.outages + 1;
  const isExhausted = (counters.failures ?? 0) > job.task.retries || (counters.outages ?? 0) >= MAX_OUTAGES;
  if (isExhausted) return { type: 'failed', why: reason, costs: counters };
  const handover =
    job.stage === 'work' && job.agent
      ? `An earlier attempt, by ${job.agent}, stopped (${reason}). Some of the work may be in place already.` +
        (progress ? ` It had printed:\n${progress}` : '')
      : undefined;
  const skipsBackoff = type === 'interrupted' || type === 'limit';
  const not_before = skipsBackoff ? nowMs : computeRetryTimeMs(state, job.failures + job.outages, nowMs);
  return { type: 'requeue', stage: job.stage, not_before, why: reason, costs: counters, handover };
}

function buildBreakerEntries(state: QueueState, agent: string, result: StepResult, nowMs: number): Entry[] {
  const { type } = result;
  const previousErrorCount = state.breakers.get(agent)?.errors ?? 0;
  if (type === 'ok' || type === 'refused')
    return previousErrorCount ? [{ type: 'breaker', agent, errors: 0, open_until: 0 }] : [];
  if (type === 'broke' || type === 'interrupted' || type === 'conflict') return [];
  const { breaker_errors, breaker_wait } = state.settings;
  const errorCount = type === 'limit' ? Math.max(previousErrorCount + 1, breaker_errors) : previousErrorCount + 1;
  const { resetsAtMs = 0 } = result;
  const reopenMs = resetsAtMs > nowMs ? resetsAtMs : nowMs + breaker_wait;
  return [{ type: 'breaker', agent, errors: errorCount, open_until: errorCount >= breaker_errors ? reopenMs : 0 }];
}

/** Returns the journal entries that follow from `stepResult` for the current step of `job`. */
export function buildResultEntries(state: QueueState, job: Job, stepResult: StepResult, nowMs: number): Entry[] {
  let transition: Transition;
  if (stepResult.type === 'ok')
    transition = {
      ...handleSuccess(state, job, nowMs),
      ...(stepResult.isTruncated && { isResultTruncated: true }),
      ...(stepResult.commit && { commit: stepResult.commit }),
    };
  else if (stepResult.type === 'refused') transition = handleRejection(state, job, stepResult, nowMs);
  else if (stepResult.type === 'conflict')
    transition = { type: 'ask', question: { about: 'conflict', why: stepResult.reason } };
  else transition = handleFailure(state, job, stepResult, nowMs);
  return [buildEntry(job, transition), ...(job.agent ? buildBreakerEntries(state, job.agent, stepResult, nowMs) : [])];
}
