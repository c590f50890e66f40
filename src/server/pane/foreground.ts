import { type Clock, getDelayToTick, Timer } from '../../base/clock.ts';
import { readGitBranch } from '../../host/fs/git-branch.ts';
import { readForegroundGroup, readForegroundJob } from '../../host/process/foreground-job.ts';
import { isShellName } from '../../protocol/naming.ts';

export type Job = NonNullable<Awaited<ReturnType<typeof readForegroundJob>>>;

const MIN_CHECK_INTERVAL_MS = 20;
const GROUP_CHECK_INTERVAL_MS = 250;
const STARTUP_POLL_DURATION_MS = 1500;
const MAX_JOB_READ_INTERVAL_MS = 4000;
const SHELL_OPTION = /^[-+](?!\w*c)/;
const OPTION_WITH_VALUE = /^(--rcfile|--init-file|[-+]o)$/;

/** Returns the name of the leader of `job`, if it is an interactive shell and is not running a script. */
export function getInteractiveShellName(job: Job | undefined): string | undefined {
  const leader = job?.processes[0];
  if (!leader || !isShellName(leader.name)) return undefined;
  const isOption = (arg: string, index: number): boolean =>
    SHELL_OPTION.test(arg) || OPTION_WITH_VALUE.test(leader.argv[index] ?? '');
  return leader.argv.slice(1).every(isOption) ? leader.name : undefined;
}

/**
 * Tracks the foreground job of a pane's terminal, checking only after output or input. A wrapper's `exec` changes the
 * program but not the process group, so the job is also re-read, with exponential backoff while it is unchanged.
 */
export class ForegroundTracker {
  job: Job | undefined;
  branch: string | undefined;
  private readonly timer: Timer;
  private fingerprint = '';
  private jobReadIntervalMs = MIN_CHECK_INTERVAL_MS;
  private jobReadDueMs = 0;
  private pollDeadlineMs = 0;
  private lastCheckMs = Number.NEGATIVE_INFINITY;
  private readCount = 0;
  private appliedReadId = 0;

  constructor(
    private readonly clock: Clock,
    private readonly getPid: () => number | undefined,
    private readonly onChange: () => void,
  ) {
    this.timer = new Timer(clock, () => this.checkProcessGroup());
  }

  get command(): string | undefined {
    return this.job?.processes[0]?.name;
  }

  get cwd(): string | undefined {
    return this.job?.processes[0]?.cwd;
  }

  get shellName(): string | undefined {
    return getInteractiveShellName(this.job);
  }

  /** Whether the job is an interactive shell with no other process in its group. */
  get isShell(): boolean {
    return this.job?.processes.length === 1 && this.shellName !== undefined;
  }

  recordOutput(): void {
    if (this.timer.pending) return;
    const intervalMs = Math.min(this.jobReadIntervalMs, GROUP_CHECK_INTERVAL_MS);
    this.timer.start(Math.max(MIN_CHECK_INTERVAL_MS, this.lastCheckMs + intervalMs - this.clock.now()));
  }

  /** Polls at the minimum interval. Call it when a program is likely to start or exit. */
  expectChange(): void {
    this.pollDeadlineMs = this.clock.now() + STARTUP_POLL_DURATION_MS;
    if (this.jobReadIntervalMs === MIN_CHECK_INTERVAL_MS && this.timer.pending) return;
    this.jobReadIntervalMs = MIN_CHECK_INTERVAL_MS;
    this.jobReadDueMs = 0;
    this.timer.restart(MIN_CHECK_INTERVAL_MS);
  }

  async refresh(): Promise<void> {
    const pid = this.getPid();
    const readId = ++this.readCount;
    const job = pid === undefined ? undefined : await readForegroundJob(pid);
    const cwd = job?.processes[0]?.cwd;
    const branch = cwd ? await readGitBranch(cwd) : undefined;
    // A read is not discarded for one still in flight, or continuous output would discard every slow read.
    if (readId < this.appliedReadId) return;
    this.appliedReadId = readId;
    this.job = job;
    this.branch = branch;
    const fingerprint = JSON.stringify([job, this.branch]);
    const hasChanged = fingerprint !== this.fingerprint;
    this.fingerprint = fingerprint;
    this.jobReadIntervalMs = hasChanged
      ? MIN_CHECK_INTERVAL_MS
      : Math.min(this.jobReadIntervalMs * 2, MAX_JOB_READ_INTERVAL_MS);
    this.jobReadDueMs = this.clock.now() + this.jobReadIntervalMs;
    // A program may start without printing anything.
    if (job && this.clock.now() < this.pollDeadlineMs) this.timer.start(this.jobReadIntervalMs);
    if (hasChanged) this.onChange();
  }

  dispose(): void {
    this.timer.cancel();
  }

  private checkProcessGroup(): void {
    const pid = this.getPid();
    if (pid === undefined) return;
    const nowMs = this.clock.now();
    const wasOutputPaused = nowMs - this.lastCheckMs > 2 * GROUP_CHECK_INTERVAL_MS;
    this.lastCheckMs = nowMs;
    const groupId = readForegroundGroup(pid);
    const hasGroupChanged = groupId !== undefined && groupId !== this.job?.groupId;
    if (hasGroupChanged || wasOutputPaused || nowMs >= this.jobReadDueMs) void this.refresh();
    else this.timer.start(getDelayToTick(nowMs, Math.min(GROUP_CHECK_INTERVAL_MS, this.jobReadDueMs - nowMs)));
  }
}
