/** One stage of one task. A new runner can resume it at any point. */
import { isUtf8 } from 'node:buffer';
import { readFileSync } from 'node:fs';
import { setTimeout as delay } from 'node:timers/promises';
import { ignoreMissingPath, isDirectory } from '../../host/fs/files.ts';
import { isApiError } from '../../protocol/errors.ts';
import type { PaneInfo } from '../../protocol/records.ts';
import type { Job } from '../core/job.ts';
import type { Queue } from '../queue.ts';
import type { LaunchParams, QueuePanes } from './panes.ts';
import { TaskWorktree } from './worktree.ts';

export const MEMORY_POLL_MS = 1000;

export class Step {
  /** A snapshot of the job at the start of the step. */
  readonly job: Job;
  readonly worktree: TaskWorktree | undefined;

  /** `isAdopted` is true if an earlier runner started the step. */
  constructor(
    readonly queue: Queue,
    readonly panes: QueuePanes,
    private readonly liveJob: Job,
    readonly isAdopted: boolean,
  ) {
    this.job = { ...liveJob };
    this.worktree = liveJob.task.worktree ? new TaskWorktree(queue, panes.call, this.job) : undefined;
  }

  /** True if an action such as cancel has moved the job to a later step. */
  get isSuperseded(): boolean {
    return this.liveJob.step !== this.job.step;
  }

  readonly recordBlocked = (isBlocked: boolean): void => {
    const { task, step } = this.job;
    if (isBlocked !== Boolean(this.liveJob.isBlocked))
      this.queue.journal.record({ type: 'blocked', id: task.id, step, isBlocked });
  };

  readonly resolvePlaceholder = (name: string): string => {
    const { id, item = '' } = this.job.task;
    if (name === 'id' || name === 'item') return name === 'id' ? id : item;
    const dependencyId = name.slice('result.'.length);
    const content = ignoreMissingPath(() => readFileSync(this.queue.getResultPath(dependencyId)));
    if (!content) throw new Error(`the file of {{${name}}} is missing; run \`covey queue retry ${dependencyId}\``);
    if (!isUtf8(content))
      throw new Error(`{{${name}}} is not UTF-8 text; read $COVEY_RESULTS/${dependencyId}.txt instead`);
    return this.queue.readResult(dependencyId);
  };

  /** Retries while memory is low. Returns undefined if the pane has already closed or the step is superseded. */
  async openPane(label: string, launch: LaunchParams): Promise<PaneInfo | undefined> {
    const { state, journal } = this.queue;
    for (; !this.isSuperseded; await delay(MEMORY_POLL_MS)) {
      const openResult = await this.tryOpenPane(label, launch).catch((error) => {
        if (!isApiError(error, 'memory_pressure')) throw error;
        return 'no memory' as const;
      });
      const isMemoryLow = openResult === 'no memory';
      if (isMemoryLow !== state.lowMemory) journal.record({ type: 'memory', low: isMemoryLow });
      if (openResult !== 'no memory') return openResult;
    }
    return undefined;
  }

  private async tryOpenPane(label: string, launch: LaunchParams): Promise<PaneInfo | undefined> {
    const { task, stage } = this.job;
    const env = {
      ...task.env,
      ...launch.env,
      COVEY_TASK: task.id,
      COVEY_ITEM: task.item ?? null,
      COVEY_NOTES: this.queue.notesPath,
      COVEY_RESULTS: this.queue.resultsDirectory,
    };
    const cwd = (await this.worktree?.prepare()) ?? task.cwd;
    if (!isDirectory(cwd)) throw new Error(`no such directory: ${cwd}`);
    if (this.isSuperseded) return undefined;
    const pane = await this.panes.open(label, stage === 'work' ? task.id : `${stage} ${task.id}`, {
      ...launch,
      cwd,
      env,
    });
    return this.isSuperseded ? undefined : pane;
  }
}
