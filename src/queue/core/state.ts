/** The state built by replaying the journal. Applying a line takes time proportional to the tasks that it affects. */
import type { Line, TaskAction, Transition } from './entries.ts';
import { getStageAgents, type Job, PHASES, PHASES_BY_ACTION, type Phase } from './job.ts';
import type { Settings, Task } from './task.ts';

/** A set with amortised O(1) access to `first`. A new iterator would have to skip every deleted member. */
class FifoSet<T> extends Set<T> {
  private readonly cursor = this.values();
  private head: T | undefined;

  get first(): T | undefined {
    if (this.size === 0) return undefined;
    // `cursor` is never exhausted, because it only advances past deleted members.
    if (this.head === undefined || !this.has(this.head)) this.head = this.cursor.next().value;
    return this.head;
  }
}

export class QueueState {
  readonly jobs = new Map<string, Job>();
  readonly jobsByPhase = Object.fromEntries(PHASES.map((phase) => [phase, new Set()])) as Record<Phase, Set<Job>>;
  /** A waiting job whose dependencies are done is in `awaitingApproval`, `awaitingRetry` or `readyQueues`. */
  readonly awaitingApproval = new Set<Job>();
  readonly awaitingRetry = new Set<Job>();
  /** Keyed by agent list, so that an open circuit breaker skips all of a queue's jobs at once. */
  readonly readyQueues = new Map<string, FifoSet<Job>>();
  readonly breakers = new Map<string, { errors: number; open_until: number }>();
  lineCount = 0;
  runCount = 0;
  /** Set by a runner's `end` line and cleared by the next `run` line. */
  endEntry: { error?: string } | undefined;
  lowMemory = false;
  /** The total time for which runners have been active. */
  wallMs = 0;
  private lastAliveMs = 0;
  private readonly dependents = new Map<string, Job[]>();

  constructor(
    readonly settings: Settings,
    tasks: readonly Task[],
  ) {
    for (const task of tasks) this.addTask(task);
  }

  get isComplete(): boolean {
    return this.jobsByPhase.done.size === this.jobs.size;
  }

  /** False once every remaining task has failed or depends on a failed task. */
  get hasWork(): boolean {
    const { jobsByPhase, awaitingApproval, awaitingRetry, readyQueues } = this;
    return [jobsByPhase.running, jobsByPhase.asking, awaitingApproval, awaitingRetry, ...readyQueues.values()].some(
      ({ size }) => size > 0,
    );
  }

  needsApproval({ task, approved }: Job): boolean {
    return !approved && (task.approve || (task.confidence ?? 1) < this.settings.min_confidence);
  }

  listDependents(id: string): readonly Job[] {
    return this.dependents.get(id) ?? [];
  }

  apply(line: Line): void {
    this.lineCount++;
    if (line.type === 'add') this.addTask(line.task);
    else if (line.type === 'breaker') this.breakers.set(line.agent, line);
    else if (line.type === 'memory') this.lowMemory = line.low;
    else if (line.type === 'run') {
      // Exclude the time without a runner from the elapsed time, since the machine may have been off.
      for (const job of this.jobsByPhase.running) job.phaseStartMs += line.at - this.lastAliveMs;
      Object.assign(this, { runCount: this.runCount + 1, endEntry: undefined, lastAliveMs: line.at });
    } else if (line.type === 'end') this.endEntry = line;
    if ('step' in line || line.type === 'heartbeat' || line.type === 'end') {
      this.wallMs += Math.max(0, line.at - this.lastAliveMs);
      this.lastAliveMs = line.at;
    }
    const job = 'id' in line ? this.jobs.get(line.id) : undefined;
    if (!job || !('id' in line)) return;
    if (line.type === 'fingerprint') job.fingerprint ??= line.fingerprint;
    else if (!('step' in line)) this.applyAction(job, line);
    else if (line.step !== job.step) return;
    else if (line.type === 'prompt') job.turnBeforePrompt = line.turn;
    else if (line.type === 'blocked') job.isBlocked = line.isBlocked;
    else this.applyTransition(job, line);
  }

  private addTask(task: Task): void {
    if (this.jobs.has(task.id)) return;
    const unmetDependencyCount = task.after.filter((id) => this.jobs.get(id)?.phase !== 'done').length;
    const job: Job = {
      task,
      position: this.jobs.size,
      phase: 'waiting',
      stage: 'work',
      step: 0,
      approved: false,
      unmetDependencyCount,
      failures: 0,
      outages: 0,
      rounds: 0,
      attempts: 0,
      notBeforeMs: 0,
      phaseStartMs: 0,
      elapsedMs: 0,
    };
    this.jobs.set(task.id, job);
    this.jobsByPhase.waiting.add(job);
    for (const id of task.after) this.dependents.get(id)?.push(job) ?? this.dependents.set(id, [job]);
    this.reindexJob(job);
  }

  private applyAction(job: Job, { type, why, at }: { type: TaskAction; why?: string; at: number }): void {
    if (!PHASES_BY_ACTION[type].includes(job.phase)) return;
    job.reason = why;
    if (type === 'approve') {
      job.approved = true;
      if (job.question?.about === 'conflict' && job.task.prompt !== undefined) job.conflict = job.question.why;
      this.setPhase(job, job.question?.about === 'result' ? 'done' : 'waiting', at);
    } else if (type === 'retry') {
      Object.assign(job, {
        stage: 'work',
        failures: 0,
        outages: 0,
        rounds: 0,
        notBeforeMs: 0,
        approved: false,
        conflict: undefined,
      });
      this.setPhase(job, 'waiting', at);
    } else this.setPhase(job, type === 'reject' ? 'rejected' : 'cancelled', at);
  }

  private applyTransition(job: Job, transition: Transition & { at: number }): void {
    Object.assign(job, transition.costs, { reason: transition.why, commit: transition.commit });
    job.isResultTruncated ||= transition.isResultTruncated;
    if (transition.type === 'enter' || transition.type === 'requeue') {
      job.stage = transition.stage;
      job.feedback = transition.feedback ?? job.feedback;
    }
    if (transition.type === 'enter') {
      if (transition.stage === 'work') {
        job.attempts++;
        job.isResultTruncated = undefined;
        job.fingerprint = transition.fingerprint ?? job.fingerprint;
      }
      if (transition.stage === 'work' && transition.agent) {
        job.worker ??= { step: this.lineCount, agent: transition.agent };
        job.lastWorkerStep = job.worker.step;
        job.lastAgent = transition.agent;
      }
      job.agent = transition.agent;
      this.setPhase(job, 'running', transition.at);
    } else if (transition.type === 'requeue') {
      job.notBeforeMs = transition.not_before;
      job.handover = transition.handover ?? job.handover;
      this.setPhase(job, 'waiting', transition.at);
    } else if (transition.type === 'ask') {
      this.setPhase(job, 'asking', transition.at);
      job.question = transition.question;
    } else this.setPhase(job, transition.type, transition.at);
  }

  private setPhase(job: Job, phase: Phase, atMs: number): void {
    if (job.phase === 'running') job.elapsedMs += Math.max(0, atMs - job.phaseStartMs);
    if (phase !== 'running') job.worker = undefined;
    if (phase === 'done') job.feedback = job.handover = undefined;
    const doneDelta = Number(phase === 'done') - Number(job.phase === 'done');
    this.jobsByPhase[job.phase].delete(job);
    this.jobsByPhase[phase].add(job);
    Object.assign(job, {
      phase,
      step: this.lineCount,
      phaseStartMs: atMs,
      turnBeforePrompt: undefined,
      question: undefined,
      isBlocked: undefined,
    });
    this.reindexJob(job);
    if (doneDelta === 0) return;
    for (const dependent of this.dependents.get(job.task.id) ?? []) {
      dependent.unmetDependencyCount -= doneDelta;
      this.reindexJob(dependent);
    }
  }

  private reindexJob(job: Job): void {
    const key = getStageAgents(job, 'work').join();
    const readyQueue = this.readyQueues.get(key) ?? new FifoSet();
    this.readyQueues.set(key, readyQueue);
    for (const set of [this.awaitingApproval, this.awaitingRetry, readyQueue]) set.delete(job);
    if (job.phase !== 'waiting' || job.unmetDependencyCount > 0) return;
    (this.needsApproval(job) ? this.awaitingApproval : job.notBeforeMs > 0 ? this.awaitingRetry : readyQueue).add(job);
  }
}
