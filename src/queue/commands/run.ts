/** `queue run`: starts a runner if there is none, and shows its progress. */
import { dirname } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { findClosestMatch } from '../../base/closest-match.ts';
import type { Task } from '../core/task.ts';
import type { Overrides } from '../input/read.ts';
import { buildOutdatedEntries, recordMissingFingerprints } from '../outdated.ts';
import { Queue } from '../queue.ts';
import type { Call, Request } from '../request.ts';
import { ignoreGoneError } from '../runner/panes.ts';
import { createLiveView, printLine } from '../terminal.ts';
import { printStatus } from './show.ts';

const START_POLL_MS = 50;
const MEMORY_WAIT_MS = 600_000;
/** A killed runner writes no `end` line, so its process is polled. */
const RUNNER_POLL_MS = 250;

/** Throws if a task names an unknown agent kind, or an agent list in which no agent is installed. */
export async function checkAgents(
  call: Call,
  { state }: Queue,
  tasks: readonly Task[],
  createError: (task: Task, key: string, cause: string) => Error,
): Promise<void> {
  const { kinds } = await call('agent.kinds', {});
  const installed = new Map(kinds.map(({ kind, installed }) => [kind, installed]));
  const getAgentKind = (name: string): string => state.settings.agents[name]?.kind ?? name;
  for (const task of tasks.filter(({ id }) => state.jobs.get(id)?.phase !== 'done')) {
    for (const key of task.prompt === undefined ? (['reviewer'] as const) : (['agent', 'reviewer'] as const)) {
      const requestedKinds = task[key].filter((name) => !state.settings.agents[name]?.command).map(getAgentKind);
      const unknownKind = requestedKinds.find((kind) => !installed.has(kind));
      if (unknownKind) {
        const suggestion = findClosestMatch(unknownKind, [...installed.keys(), ...Object.keys(state.settings.agents)]);
        throw createError(
          task,
          key,
          `no agent kind "${unknownKind}"; ${suggestion ? `did you mean ${suggestion}?` : 'see `covey agent kinds`'}`,
        );
      }
      if (
        requestedKinds.length > 0 &&
        requestedKinds.length === task[key].length &&
        !requestedKinds.some((kind) => installed.get(kind))
      ) {
        throw createError(task, key, `the session found no executable for ${requestedKinds.join(' or ')}`);
      }
    }
  }
}

async function startRunner({ call, launcher }: Request, queue: Queue): Promise<void> {
  const { state, journal } = queue;
  const { runCount } = state;
  const label = `queue ${queue.name}`;
  const cwd = dirname(queue.path);
  const launch = { cwd, command: [launcher, 'queue', 'runner', queue.path], wait_for_memory_ms: MEMORY_WAIT_MS };
  const paneEnv = { COVEY_TRANSIENT: '1' };
  const { workspaces } = await call('workspace.list', {});
  const workspace_id = workspaces.find(
    (workspace) =>
      workspace.label === label && workspace.cwd === cwd && workspace.profile === process.env.COVEY_PROFILE,
  )?.workspace_id;
  // `tab.create` may fail, because the workspace closes when its last worker exits.
  const tabInExistingWorkspace =
    workspace_id && (await call('tab.create', { ...launch, workspace_id, env: paneEnv }).catch(() => undefined));
  const { root_pane } =
    tabInExistingWorkspace ||
    (await call('workspace.create', { ...launch, label, inherit_env: true, pane_env: paneEnv }));
  await call('tab.rename', { tab_id: root_pane.tab_id, label: 'progress' }).catch(() => {});
  for (;;) {
    const isOpen = await call('pane.get', { pane_id: root_pane.pane_id }).catch(ignoreGoneError);
    journal.replayNewLines();
    if (state.runCount > runCount || (!isOpen && queue.runnerPid)) return;
    if (!isOpen) throw new Error('the runner exited during startup; run the same command again to resume');
    await delay(START_POLL_MS);
  }
}

export async function runQueue(request: Request, queue: Queue, detach: boolean | undefined): Promise<number> {
  const { state, journal, definition } = queue;
  queue.assertNotEmpty();
  const isRunning = queue.runnerPid !== undefined;
  recordMissingFingerprints(queue);
  if (!isRunning) journal.record(buildOutdatedEntries(queue));
  // An unfinished run may have left panes to close.
  if (!isRunning && (state.hasWork || (state.runCount > 0 && !state.endEntry))) {
    await checkAgents(request.call, queue, definition.tasks, definition.createError);
    queue.createFiles();
    queue.saveFlags();
    await startRunner(request, queue);
  }
  if (detach && queue.runnerPid) {
    if (request.json) printStatus(queue, true);
    else printLine(`${queue.name} is ${isRunning ? 'already ' : ''}running; see \`covey queue status\``);
    return 0;
  }
  const drawProgress = process.stdout.isTTY && !request.json ? createLiveView(queue) : undefined;
  while (queue.runnerPid) {
    journal.replayNewLines();
    drawProgress?.();
    await delay(RUNNER_POLL_MS);
  }
  journal.replayNewLines();
  // A task that was already running when its definition changed has finished with the earlier one.
  if (state.isComplete && buildOutdatedEntries(queue).length > 0) {
    const currentQueue = new Queue(queue.path);
    if (buildOutdatedEntries(currentQueue).length > 0) return runQueue(request, currentQueue, detach);
  }
  if (drawProgress) drawProgress();
  else printStatus(queue, request.json);
  if (state.isComplete) return 0;
  const stopReason = state.endEntry?.error ?? (state.hasWork ? 'it was terminated' : undefined);
  if (stopReason) throw new Error(`the runner has stopped: ${stopReason}. Run the same command again to resume.`);
  return 1;
}

export async function run(request: Request<Overrides & { detach?: boolean }>): Promise<number> {
  const { file = 'tasks.toml', detach, ...flags } = request.values;
  return runQueue(request, new Queue(file, flags), detach);
}
