/** Executes the decisions of `core/decide.ts` until no work remains. */
import { rmSync, watch } from 'node:fs';
import { join } from 'node:path';
import { getErrorMessage } from '../../base/text.ts';
import { isApiError } from '../../protocol/errors.ts';
import {
  buildApprovalEntries,
  buildResultEntries,
  computeNextWakeMs,
  findNextStart,
  type StepResult,
} from '../core/decide.ts';
import type { Job } from '../core/job.ts';
import { computeFingerprint } from '../outdated.ts';
import type { Queue } from '../queue.ts';
import type { Request } from '../request.ts';
import { runAgentStep } from './agent-step.ts';
import { FailurePanes } from './failures.ts';
import { QueuePanes } from './panes.ts';
import { getStepsDirectory, runShellStep } from './shell-step.ts';
import { MEMORY_POLL_MS, Step } from './step.ts';

const HEARTBEAT_MS = 30_000;
/** Each question pane is a process. Further panes open as these questions are answered. */
const MAX_QUESTION_PANES = 4;

const FAILURE_TYPE_BY_CODE: Record<string, 'no-start' | 'interrupted' | 'conflict'> = {
  merge_conflict: 'conflict',
  agent_start_failed: 'no-start',
  outcome_unknown: 'interrupted',
};

const isServerLoss = (error: unknown): boolean =>
  ['connection_lost', 'server_not_running', 'server_unresponsive'].some((code) => isApiError(error, code));

function toStepFailure(error: unknown): StepResult {
  if (isServerLoss(error)) throw error;
  return { type: FAILURE_TYPE_BY_CODE[isApiError(error) ? error.code : ''] ?? 'broke', reason: getErrorMessage(error) };
}

export class Runner {
  private readonly panes: QueuePanes;
  private readonly failurePanes: FailurePanes;
  /** `activeSteps` and `askedSteps` hold step numbers. */
  private readonly activeSteps = new Set<number>();
  private readonly askedSteps = new Set<number>();
  private wakeLoop = (): void => {};
  private isStale = true;
  private fatalError: unknown;

  constructor(
    private readonly queue: Queue,
    private readonly request: Request,
    private readonly onChange: () => void,
  ) {
    this.panes = new QueuePanes(request.call, queue.path);
    this.failurePanes = new FailurePanes(queue, this.panes, request.launcher);
  }

  async run(): Promise<void> {
    const { state, journal } = this.queue;
    await this.request.call('pane.rename', {
      pane_id: await this.getRunnerPaneId(),
      label: this.panes.buildLabel('queue', 0),
    });
    journal.record({ type: 'run' });
    using cleanup = new DisposableStack();
    const journalWatcher = watch(journal.path, () => journal.replayNewLines() && this.scheduleIteration());
    cleanup.defer(() => journalWatcher.close());
    cleanup.use(setInterval(() => this.scheduleIteration(() => journal.record({ type: 'heartbeat' })), HEARTBEAT_MS));
    await this.failurePanes.adoptPanes();
    for (const job of state.jobsByPhase.running) this.startStep(job, true);
    for (;;) {
      if (this.fatalError) throw this.fatalError;
      this.isStale = false;
      journal.replayNewLines();
      await this.panes.closeOrphans(await this.getRunnerPaneId(), () => this.getActiveLabels());
      if (!this.isStale && !state.hasWork && this.activeSteps.size === 0) return;
      const wakeMs = await this.scheduleJobs();
      this.onChange();
      if (!this.isStale) await this.sleepUntil(wakeMs);
    }
  }

  private async getRunnerPaneId(): Promise<string> {
    return (await this.request.call('pane.current', {})).pane.pane_id;
  }

  private scheduleIteration(action?: () => void): void {
    try {
      action?.();
    } catch (error) {
      this.fatalError ??= error;
    }
    this.isStale = true;
    this.wakeLoop();
  }

  private async sleepUntil(deadlineMs: number): Promise<void> {
    const { promise, resolve } = Promise.withResolvers<void>();
    this.wakeLoop = resolve;
    using _timer = setTimeout(resolve, Math.min(deadlineMs - Date.now(), HEARTBEAT_MS));
    await promise;
  }

  private getActiveLabels(): Set<string> {
    const runningJobs = [...this.queue.state.jobsByPhase.running];
    const labels = [...runningJobs, ...this.listOpenQuestions()].flatMap(({ task, step, worker }) =>
      [step, worker?.step ?? step].map((stepNumber) => this.panes.buildLabel(task.id, stepNumber)),
    );
    return new Set([...labels, ...this.failurePanes.labels]);
  }

  private listOpenQuestions(): Job[] {
    const jobs = [];
    for (const job of this.queue.state.jobsByPhase.asking) if (jobs.push(job) === MAX_QUESTION_PANES) break;
    return jobs;
  }

  /** Starts due jobs and questions. Returns the time of the next iteration, unless an event occurs earlier. */
  private async scheduleJobs(): Promise<number> {
    const { state, journal } = this.queue;
    const nowMs = Date.now();
    journal.record(buildApprovalEntries(state));
    for (let startEntry = findNextStart(state, nowMs); startEntry; startEntry = findNextStart(state, nowMs)) {
      if (startEntry.type === 'enter')
        startEntry.fingerprint = computeFingerprint(this.queue, (state.jobs.get(startEntry.id) as Job).task);
      journal.record(startEntry);
    }
    for (const job of state.jobsByPhase.running) if (!this.activeSteps.has(job.step)) this.startStep(job, false);
    let wakeMs = computeNextWakeMs(state, nowMs);
    for (const job of this.listOpenQuestions()) {
      const { step } = job;
      if (this.askedSteps.has(step) || (await this.openQuestionPane(job))) this.askedSteps.add(step);
      else wakeMs = Math.min(wakeMs, nowMs + MEMORY_POLL_MS);
    }
    return wakeMs;
  }

  /** Returns false if the question's pane could not be opened on this attempt. */
  private async openQuestionPane({ task, step }: Job): Promise<boolean> {
    const label = this.panes.buildLabel(task.id, step);
    const existingPane = await this.panes.find(label);
    if (existingPane?.name === label && !existingPane.on_offer) return true;
    if (existingPane) await this.request.call('pane.close', { pane_id: existingPane.pane_id });
    const argv = [this.request.launcher, 'queue', 'ask', task.id, '--file', this.queue.path];
    const pane = await this.panes
      .open(label, `approve ${task.id}`, { argv, env: { COVEY_TRANSIENT: '1' } })
      .catch((error) => {
        if (!isApiError(error, 'memory_pressure')) throw error;
      });
    return pane !== undefined;
  }

  private startStep(job: Job, isAdopted: boolean): void {
    const { state, journal, directory } = this.queue;
    const step = new Step(this.queue, this.panes, job, isAdopted);
    const stepNumber = job.step;
    const runStep = async (): Promise<StepResult> => {
      const result = await (job.agent ? runAgentStep(step) : runShellStep(step));
      return step.worktree && !step.isSuperseded ? step.worktree.finish(result) : result;
    };
    const finishStep = async (result: StepResult): Promise<void> => {
      const isCurrent = !step.isSuperseded;
      if (isCurrent) journal.record(buildResultEntries(state, job, result, Date.now()));
      rmSync(join(getStepsDirectory(directory), String(stepNumber)), { recursive: true, force: true, maxRetries: 3 });
      if (isCurrent && job.phase === 'failed') await this.failurePanes.keepPane(job);
      this.activeSteps.delete(stepNumber);
    };
    this.activeSteps.add(stepNumber);
    void runStep()
      .catch(toStepFailure)
      .then(finishStep)
      .catch((error) => {
        this.fatalError ??= error;
      })
      .finally(() => this.scheduleIteration());
  }
}
