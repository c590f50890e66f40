/** Keeps failed tasks in the inbox, each as its worker's pane or else as a pane that shows the reason. */
import { toSingleLine } from '../../base/text.ts';
import { isApiError } from '../../protocol/errors.ts';
import type { Job } from '../core/job.ts';
import type { Queue } from '../queue.ts';
import { ignoreGoneError, type QueuePanes } from './panes.ts';

/** Each pane is a process. The other failures of a run are in `queue status`. */
const MAX_FAILURE_PANES = 8;

export class FailurePanes {
  /** The label of each failed job's pane, and the step at which it failed. */
  private readonly keptPanes = new Map<Job, { step: number; label: string }>();
  private newPaneCount = 0;

  constructor(
    private readonly queue: Queue,
    private readonly panes: QueuePanes,
    private readonly launcher: string,
  ) {}

  /** A retry ends the job's step, which releases its pane. */
  get labels(): string[] {
    return [...this.keptPanes].flatMap(([job, { step, label }]) => (job.step === step ? [label] : []));
  }

  /** Keeps the panes of earlier runs that the user has not closed. */
  async adoptPanes(): Promise<void> {
    const { panes } = await this.panes.call('pane.list', {});
    const labels = new Set(panes.flatMap(({ label, state }) => (state === 'idle' ? [label] : [])));
    for (const job of this.queue.state.jobsByPhase.failed) {
      const label = this.listLabels(job).find((candidate) => labels.has(candidate));
      if (label) this.keptPanes.set(job, { step: job.step, label });
    }
  }

  /** Call it as soon as `job` has failed, so that its worker is not closed as an orphan. */
  async keepPane(job: Job): Promise<void> {
    const { step, task, reason = '' } = job;
    const [noticeLabel, workerLabel] = this.listLabels(job);
    if (this.newPaneCount++ >= MAX_FAILURE_PANES) return;
    this.keptPanes.set(job, { step, label: workerLabel });
    const { panes } = await this.panes.call('pane.list', {});
    // A worker that has stalled or timed out must stop.
    const worker = panes.find(({ label, state, turn }) => label === workerLabel && state === 'idle' && turn > 0);
    if (worker) {
      const metadata = { title: toSingleLine(reason, 200), state_labels: { done: 'failed', idle: 'failed' } };
      await this.panes
        .call('pane.report_metadata', { pane_id: worker.pane_id, source: 'queue-failure', ...metadata })
        .catch(ignoreGoneError);
      await this.panes.call('pane.mark_unseen', { pane_id: worker.pane_id }).catch(ignoreGoneError);
      return;
    }
    this.keptPanes.set(job, { step, label: noticeLabel });
    const argv = [this.launcher, 'queue', 'ask', task.id, '--file', this.queue.path];
    await this.panes.open(noticeLabel, `failed ${task.id}`, { argv, env: { COVEY_TRANSIENT: '1' } }).catch((error) => {
      if (!isApiError(error, 'memory_pressure')) throw error;
    });
  }

  private listLabels({ task, step, lastWorkerStep = step }: Job): [notice: string, worker: string] {
    return [this.panes.buildLabel(task.id, step), this.panes.buildLabel(task.id, lastWorkerStep)];
  }
}
