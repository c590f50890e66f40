/** `queue status`, `queue report` and `queue check`. None needs a server. */
import { toJson, toSingleLine } from '../../base/text.ts';
import type { Job } from '../core/job.ts';
import type { Overrides } from '../input/read.ts';
import { DEFAULT_MIN_CONFIDENCE } from '../input/schema.ts';
import { buildOutdatedEntries, recordMissingFingerprints } from '../outdated.ts';
import { Queue } from '../queue.ts';
import type { Request } from '../request.ts';
import { buildRenderOptions, printLine } from '../terminal.ts';
import {
  computeElapsedMs,
  computeThroughput,
  countStatuses,
  estimateRemainingMs,
  formatDuration,
  formatJobDetail,
  formatSummary,
  getJobStatus,
  renderProgressLines,
} from '../view.ts';

const STATUS_ROWS = 50;

/** A task that has not started has no branch yet. */
const findBranch = (queue: Queue, { task, attempts }: Job): string | undefined =>
  task.worktree && attempts > 0 ? queue.getBranch(task) : undefined;

function buildStatusJson(queue: Queue): object {
  const { path, state, runnerPid, resultsDirectory } = queue;
  const nowMs = Date.now();
  return {
    file: path,
    results: resultsDirectory,
    runner_pid: runnerPid,
    counts: countStatuses(state),
    wall_ms: state.wallMs,
    time_left_ms: estimateRemainingMs(state),
    tasks_per_hour: computeThroughput(state),
    waiting_for_memory: state.lowMemory,
    open_breakers: [...state.breakers].filter(([, { open_until }]) => open_until > nowMs).map(([agent]) => agent),
    tasks: [...state.jobs.values()].map((job) => ({
      id: job.task.id,
      item: job.task.item,
      status: getJobStatus(job),
      branch: findBranch(queue, job),
      commit: job.commit,
      detail: formatJobDetail(state, job, nowMs),
      agent: job.lastAgent,
      attempts: job.attempts,
      rejections: job.rounds,
      time_ms: computeElapsedMs(job, nowMs),
      question: job.question,
      truncated: job.isResultTruncated,
    })),
  };
}

export function printStatus(queue: Queue, json: boolean): void {
  const lines = json
    ? [toJson(buildStatusJson(queue))]
    : renderProgressLines(queue.state, buildRenderOptions(queue, STATUS_ROWS));
  process.stdout.write(`${lines.join('\n')}\n`);
}

/** Shows outdated tasks as waiting, as the next `queue run` will record them. */
function openQueueForDisplay(file: string | undefined): Queue {
  const queue = new Queue(file);
  recordMissingFingerprints(queue);
  for (const entry of buildOutdatedEntries(queue)) queue.state.apply({ ...entry, at: Date.now() });
  return queue;
}

const HTML_ENTITIES: Record<string, string> = { '<': '&lt;', '>': '&gt;', '&': '&amp;' };

/** An underscore inside a word is not markup. */
function escapeMarkdown(text: string, maxLength = 4096): string {
  return toSingleLine(text, maxLength).replace(
    /[<>&\\`*[\]|~#$]|(?<![a-z\d])_|_(?![a-z\d])/gi,
    (character) => HTML_ENTITIES[character] ?? `\\${character}`,
  );
}

export function runStatusCommand({ values, json }: Request): void {
  const queue = openQueueForDisplay(values.file);
  printStatus(queue, json);
  if (!json && queue.state.hasWork && !queue.runnerPid)
    printLine('\nNo runner is active; `covey queue run` starts one.');
}

export function runReportCommand({ values, json }: Request): void {
  const queue = openQueueForDisplay(values.file);
  if (json) {
    printStatus(queue, true);
    return;
  }
  const { state } = queue;
  const nowMs = Date.now();
  const hasBranches = state.jobs.values().some(({ task }) => task.worktree);
  const rows = [...state.jobs.values()].map((job) => {
    const detail = escapeMarkdown(formatJobDetail(state, job, nowMs), 200);
    const branchCells = hasBranches ? [escapeMarkdown(findBranch(queue, job) ?? '')] : [];
    return `| ${[escapeMarkdown(job.task.id), getJobStatus(job), formatDuration(computeElapsedMs(job, nowMs)), job.attempts, ...branchCells, detail].join(' | ')} |`;
  });
  const summaryLine = `${formatSummary(state)} in ${formatDuration(state.wallMs)}: ${computeThroughput(state)} tasks an hour.`;
  const headerLines = [
    `| Task | Status | Time | Attempts |${hasBranches ? ' Branch |' : ''} |`,
    `|${'---|'.repeat(hasBranches ? 6 : 5)}`,
  ];
  printLine(
    [
      `# ${escapeMarkdown(queue.name)}`,
      '',
      summaryLine,
      `Results are in ${escapeMarkdown(queue.resultsDirectory)}.`,
      '',
      ...headerLines,
      ...rows,
    ].join('\n'),
  );
}

export function runCheckCommand({ values, json }: Request<Overrides & { planned?: boolean }>): void {
  const { file = 'tasks.toml', planned, ...flags } = values;
  const queue = new Queue(file, flags);
  queue.assertNotEmpty();
  const { definition, path } = queue;
  const { tasks, settings, createError } = definition;
  if (planned) {
    const taskWithoutConfidence = tasks.find(({ confidence }) => confidence === undefined);
    if (taskWithoutConfidence)
      throw createError(taskWithoutConfidence, 'id', `"${taskWithoutConfidence.id}" has no confidence`);
    if (settings.min_confidence < DEFAULT_MIN_CONFIDENCE)
      throw new Error(`${path}: only the user may lower min_confidence`);
  }
  printLine(json ? toJson({ tasks }) : `${file}: ${tasks.length} tasks, ${settings.workers} at a time`);
}
