/** The progress view and the report. */
import { toSingleLine } from '../base/text.ts';
import { type Job, PHASES, type Phase } from './core/job.ts';
import type { QueueState } from './core/state.ts';

type JobStatus = Phase | 'blocked';

const COLOURS: Record<JobStatus, number> = {
  blocked: 35,
  done: 32,
  running: 36,
  asking: 35,
  waiting: 2,
  failed: 31,
  rejected: 31,
  cancelled: 2,
};
const PHASES_BY_URGENCY: Phase[] = ['asking', 'running', 'failed', 'rejected', 'waiting', 'cancelled', 'done'];
const BAR_CELLS = 40;

export function formatDuration(ms: number): string {
  const seconds = Math.round(ms / 1000);
  const formatTwoDigits = (value: number): string => String(Math.floor(value) % 60).padStart(2, '0');
  if (ms < 9950) return `${Number((ms / 1000).toFixed(1))}s`;
  if (seconds < 60) return `${seconds}s`;
  if (seconds < 3600) return `${Math.floor(seconds / 60)}m${formatTwoDigits(seconds)}s`;
  return `${Math.floor(seconds / 3600)}h${formatTwoDigits(seconds / 60)}m`;
}

/** A blocked job is running, in that it holds its place in the pool. */
export const getJobStatus = ({ phase, isBlocked }: Job): JobStatus => (isBlocked ? 'blocked' : phase);

export function countStatuses({ jobsByPhase }: QueueState): Record<JobStatus, number> {
  const counts = Object.fromEntries(PHASES.map((phase) => [phase, jobsByPhase[phase].size])) as Record<Phase, number>;
  const blocked = [...jobsByPhase.running].filter(({ isBlocked }) => isBlocked).length;
  return { ...counts, running: counts.running - blocked, blocked };
}

export const computeElapsedMs = (job: Job, nowMs: number): number =>
  job.elapsedMs + (job.phase === 'running' ? Math.max(0, nowMs - job.phaseStartMs) : 0);

export function formatJobDetail(state: QueueState, job: Job, nowMs: number): string {
  const { phase, stage, reason, question, agent, task } = job;
  if (phase === 'running') return [stage !== 'work' && stage, agent, reason].filter(Boolean).join(', ');
  if (phase === 'done') return [job.lastAgent, job.isResultTruncated && 'result truncated'].filter(Boolean).join(', ');
  if (phase !== 'waiting') return question?.why ?? reason ?? '';
  const unmetDependency = task.after.find((id) => state.jobs.get(id)?.phase !== 'done');
  if (unmetDependency)
    return `after ${unmetDependency} (${state.jobs.get(unmetDependency)?.phase ?? 'no longer in the file'})`;
  const retryText = job.notBeforeMs > nowMs && `again in ${formatDuration(job.notBeforeMs - nowMs)}`;
  return [retryText, reason].filter(Boolean).join(': ');
}

/** Estimates the remaining time from the average time per completed task. */
export function estimateRemainingMs({ jobsByPhase, wallMs, hasWork }: QueueState): number | undefined {
  const remainingCount = jobsByPhase.waiting.size + jobsByPhase.running.size + jobsByPhase.asking.size;
  // There is no estimate while no task is running, because the user's response time is unpredictable.
  return hasWork && jobsByPhase.done.size > 0 && jobsByPhase.running.size > 0
    ? Math.round((wallMs / jobsByPhase.done.size) * remainingCount)
    : undefined;
}

export function formatSummary(state: QueueState): string {
  const { done, ...otherCounts } = countStatuses(state);
  const parts = Object.entries(otherCounts).flatMap(([status, count]) => (count > 0 ? [`${count} ${status}`] : []));
  return [`${done} of ${state.jobs.size} done`, ...parts].join(', ');
}

export function computeThroughput({ jobsByPhase, wallMs }: QueueState): number {
  return wallMs > 0 ? Number(((jobsByPhase.done.size * 3_600_000) / wallMs).toFixed(1)) : 0;
}

export interface RenderOptions {
  title: string;
  nowMs: number;
  rows: number;
  columns: number;
  colour: boolean;
}

export function renderProgressLines(
  state: QueueState,
  { title, nowMs, rows, columns, colour }: RenderOptions,
): string[] {
  const applyStyle = (code: number, text: string): string => (colour ? `\x1b[${code}m${text}\x1b[m` : text);
  const barWidth = Math.max(1, Math.min(BAR_CELLS, columns - 22));
  const filledWidth = Math.floor((barWidth * state.jobsByPhase.done.size) / Math.max(1, state.jobs.size));
  const remainingMs = estimateRemainingMs(state);
  const bar = applyStyle(COLOURS.done, '█'.repeat(filledWidth)) + applyStyle(2, '░'.repeat(barWidth - filledWidth));
  const notices = [...state.breakers].flatMap(([agent, { open_until }]) =>
    open_until > nowMs ? `circuit breaker for ${agent} is open; retrying in ${formatDuration(open_until - nowMs)}` : [],
  );
  if (state.lowMemory && state.hasWork) notices.push('New workers are waiting for memory');
  const headerLines = [
    applyStyle(1, toSingleLine(`${title}: ${formatSummary(state)}`, columns)),
    remainingMs === undefined ? bar : `${bar}  about ${formatDuration(remainingMs)} left`,
    ...notices.map((notice) => applyStyle(COLOURS.asking, toSingleLine(notice, columns))),
    '',
  ];
  const visibleJobs: Job[] = [];
  for (const phase of PHASES_BY_URGENCY) {
    for (const job of state.jobsByPhase[phase]) {
      if (visibleJobs.length >= rows - headerLines.length - 1) break;
      visibleJobs.push(job);
    }
  }
  const idWidth = visibleJobs.reduce((maxWidth, { task }) => Math.max(maxWidth, task.id.length), 0);
  const table = visibleJobs.map((job) => {
    const time = job.attempts > 0 ? formatDuration(computeElapsedMs(job, nowMs)) : '';
    const rowPrefix = `${job.task.id.padEnd(idWidth)}  ${time.padStart(6)}  `;
    const detail = toSingleLine(formatJobDetail(state, job, nowMs), Math.max(1, columns - rowPrefix.length - 11));
    return `${applyStyle(COLOURS[getJobStatus(job)], getJobStatus(job).padEnd(10))} ${rowPrefix}${detail}`.trimEnd();
  });
  const hiddenCount = state.jobs.size - visibleJobs.length;
  return [...headerLines, ...table, ...(hiddenCount > 0 ? [applyStyle(2, `and ${hiddenCount} more`)] : [])];
}
