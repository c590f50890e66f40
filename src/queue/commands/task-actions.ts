/** `queue add`, `approve`, `reject`, `retry` and `cancel`. They write to the journal, which a runner is watching. */
import { findClosestMatch } from '../../base/closest-match.ts';
import { ApiError, isApiError } from '../../protocol/errors.ts';
import type { TaskAction } from '../core/entries.ts';
import { type Job, PHASES_BY_ACTION } from '../core/job.ts';
import { findReferenceError } from '../input/read.ts';
import { parseFlags, TaskTable } from '../input/schema.ts';
import { buildRetryEntries, recordMissingFingerprints } from '../outdated.ts';
import { Queue } from '../queue.ts';
import type { Request } from '../request.ts';
import { printLine } from '../terminal.ts';
import { checkAgents } from './run.ts';
import { printStatus } from './show.ts';

/** Throws unless the caller is the user. Inside a pane, that also requires a TTY and a pane without an agent. */
export async function requireUser({ server, call }: Request): Promise<void> {
  await call('agent.check_approver', {}).catch((error) => {
    if (!isApiError(error, 'server_not_running')) throw error;
  });
  if (!server.insidePane) return;
  const pane = server.caller ? (await call('pane.get', { pane_id: server.caller })).pane : undefined;
  if (pane && !pane.agent && !pane.name && process.stdin.isTTY) return;
  throw new ApiError(
    'permission_denied',
    'only the user may approve or reject a task',
    'the question is in the user inbox',
  );
}

export function findJob({ state, name }: Queue, id: string): Job {
  const job = state.jobs.get(id);
  if (job) return job;
  const suggestion = findClosestMatch(id, [...state.jobs.keys()]);
  throw new Error(`${name} has no task "${id}"${suggestion ? `; did you mean "${suggestion}"?` : ''}`);
}

function printConfirmation(queue: Queue, jobs: Job[], json: boolean): void {
  if (json) printStatus(queue, true);
  else for (const { task, phase } of jobs) printLine(`${task.id}: ${phase}`);
  if (!json && queue.state.hasWork && !queue.runnerPid) printLine('No runner is active; `covey queue run` starts one.');
}

export async function runTaskAction(
  type: TaskAction,
  request: Request<{ ids?: string[]; all?: boolean; why?: string }>,
): Promise<void> {
  const { file, ids = [], all, why } = request.values;
  if (ids.length > 0 === Boolean(all)) throw new Error('pass either task ids or --all');
  const queue = new Queue(file);
  const { state } = queue;
  const isDecision = type === 'approve' || type === 'reject';
  if (isDecision) await requireUser(request);
  const isApplicable = (job: Job): boolean =>
    PHASES_BY_ACTION[type].includes(job.phase) && (!isDecision || job.phase === 'asking' || state.needsApproval(job));
  const listCandidateJobs = (): Job[] =>
    type === 'retry'
      ? [...state.jobsByPhase.failed]
      : [...(isDecision ? state.jobsByPhase.asking : state.jobs.values())];
  const jobs = all ? listCandidateJobs().filter(isApplicable) : ids.map((id) => findJob(queue, id));
  const inapplicableJob = jobs.find((job) => !isApplicable(job));
  if (inapplicableJob)
    throw new Error(`"${inapplicableJob.task.id}" is ${inapplicableJob.phase}, so there is nothing to ${type}`);
  const reasonsById = new Map(jobs.map(({ task }) => [task.id, why]));
  const entries =
    type === 'retry' ? buildRetryEntries(queue, reasonsById) : jobs.map(({ task }) => ({ type, id: task.id, why }));
  const affectedJobs = [...reasonsById.keys()].map((id) => findJob(queue, id));
  const activeDependent = affectedJobs
    .flatMap(({ task, phase }) => (phase === 'done' ? state.listDependents(task.id) : []))
    .find(({ phase }) => phase === 'running' || phase === 'asking');
  if (activeDependent)
    throw new Error(
      `"${activeDependent.task.id}" is using the result that would be replaced; wait for it or cancel it`,
    );
  queue.createFiles();
  recordMissingFingerprints(queue);
  queue.journal.record(entries);
  printConfirmation(queue, affectedJobs, request.json);
}

export async function runAddCommand(request: Request): Promise<void> {
  const { file, ...flags } = request.values;
  const queue = new Queue(file);
  const { state, definition, journal } = queue;
  const task = definition.applyDefaults(parseFlags(TaskTable, flags));
  const existingId = [...state.jobs.keys()].find((id) => id.toLowerCase() === task.id.toLowerCase());
  if (existingId) throw new Error(`${queue.name} already has a task "${existingId}"`);
  const [, cause] = findReferenceError(task, state.jobs) ?? [];
  if (cause) throw new Error(cause);
  if (queue.runnerPid)
    await checkAgents(request.call, queue, [task], (_, key, message) => new Error(`${key}: ${message}`));
  queue.createFiles();
  recordMissingFingerprints(queue);
  journal.record({ type: 'add', task });
  printConfirmation(queue, [findJob(queue, task.id)], request.json);
}
