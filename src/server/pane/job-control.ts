/** Tracks an agent that is suspended by Ctrl-Z or by a signal, and resumes one that has no shell to run `fg`. */

import { Timer } from '../../base/clock.ts';
import { readProcessStat } from '../../host/process/proc.ts';
import { signalProcess } from '../../host/process/spawn.ts';
import { isInCanonicalMode } from '../../host/pty/line-mode.ts';
import { sleep } from '../session/waiting.ts';
import type { Pane } from './pane.ts';

/**
 * - `stopped`: the job has been stopped, and has not returned to the foreground since.
 * - `orphaned`: the agent has released the terminal and waits for SIGCONT. Without a job-control shell its process group
 *   is orphaned, so the kernel has discarded its SIGTSTP (POSIX, "Signal Actions").
 */
export type Suspension = 'stopped' | 'orphaned';

interface PendingWrite {
  keys: string;
  hasEnter: boolean;
  /** Returns false if the PTY's buffer is full. */
  write(): boolean;
}

// Ctrl-Z in the legacy, kitty and modifyOtherKeys encodings.
const SUSPEND_KEY = /\x1a|\x1b\[(?:122;5(?::1)?u|27;5;122~)/;
const PROBE_INTERVAL_MS = 50;
const MAX_PROBES = 20;
// An agent that continues after a discarded SIGTSTP is in canonical mode only briefly.
const MIN_CANONICAL_PROBES = 3;
const RECHECK_DELAY_MS = 100;

const isStopped = (pid: number): boolean => readProcessStat(pid)?.isStopped === true;

export class JobControl {
  /** Input that follows a Ctrl-Z, buffered until it is known which program would read it. */
  private bufferedInput: PendingWrite[] | undefined;
  private readonly recheckTimer: Timer;

  constructor(private readonly pane: Pane) {
    this.recheckTimer = new Timer(pane.clock, () => void this.recheckSuspension());
    pane.scope.add(() => this.recheckTimer.cancel());
    pane.damaged.on(() => this.isSuspended && this.recheckTimer.start(RECHECK_DELAY_MS));
  }

  get isSuspended(): boolean {
    return this.pane.persisted.suspension !== undefined;
  }

  /** Whether the agent is suspended, or has just been sent Ctrl-Z. */
  get mayBeSuspended(): boolean {
    return this.isSuspended || this.bufferedInput !== undefined;
  }

  private get isInForeground(): boolean {
    return this.pane.foreground.job?.groupId === this.pane.persisted.agentGroupId;
  }

  /** A shell takes the terminal back once the leader of one of its jobs has stopped. */
  private get isSuspendedWithoutShell(): boolean {
    const { pty, persisted } = this.pane;
    const { agentGroupId = 0 } = persisted;
    return this.isSuspended && this.isInForeground && (agentGroupId === pty?.pid || !isStopped(agentGroupId));
  }

  /** Call after the foreground job or the agent has changed. */
  recordAgentJob(): void {
    const { foreground, status, persisted } = this.pane;
    if (this.isSuspended || !foreground.job) return;
    const groupId = status.isAgent && !foreground.shellName ? foreground.job.groupId : undefined;
    if (groupId !== persisted.agentGroupId) persisted.agentGroupId = groupId;
  }

  /** Reads the state of the agent's processes. A signal produces no output, so requests for the status call this too. */
  updateSuspension(): void {
    if (this.pane.foreground.job) this.setSuspension(this.readSuspension());
  }

  handleProgramExit(): void {
    this.pane.persisted.agentGroupId = undefined;
    this.pane.persisted.suspension = undefined;
  }

  /** Performs `input`, unless a suspended agent would read it later. Returns false if the write failed. */
  routeInput(input: PendingWrite): boolean {
    const { persisted } = this.pane;
    if (this.bufferedInput) {
      this.bufferedInput.push(input);
      return true;
    }
    if (this.isSuspended) this.updateSuspension();
    if (this.isSuspendedWithoutShell && persisted.agentGroupId) {
      if (!input.hasEnter) return true;
      signalProcess(-persisted.agentGroupId, 'SIGCONT');
      this.setSuspension(undefined);
      return true;
    }
    if (!input.write()) return false;
    if (persisted.agentGroupId && !this.isSuspended && SUSPEND_KEY.test(input.keys)) void this.probeAfterSuspendKey();
    return true;
  }

  private readSuspension(): Suspension | undefined {
    const { foreground, persisted, settings } = this.pane;
    const { agentGroupId, suspension } = persisted;
    if (agentGroupId === undefined) return undefined;
    const processes = foreground.job?.processes ?? [];
    if (this.isInForeground) {
      if (suspension === 'orphaned') return suspension;
      const hasStoppedAgent = processes.some(
        ({ pid, name, argv }) =>
          (pid === agentGroupId || settings.catalog.recogniseAgent([{ name, argv }])) && isStopped(pid),
      );
      return hasStoppedAgent ? 'stopped' : undefined;
    }
    // A pane has one agent, so another agent in the foreground replaces the suspended one.
    if (!foreground.shellName && settings.catalog.recogniseAgent(processes)) return undefined;
    // Without /proc, the evidence is a job that outlives a Ctrl-Z.
    return isStopped(agentGroupId) || (this.mayBeSuspended && signalProcess(agentGroupId, 0)) ? 'stopped' : undefined;
  }

  private setSuspension(suspension: Suspension | undefined): void {
    const { persisted, status, changed } = this.pane;
    if (suspension === persisted.suspension) return;
    persisted.suspension = suspension;
    // The job is gone or replaced, even if the next agent is of the same kind.
    if (!suspension && !this.isInForeground) status.monitor.setProcess(undefined, 'shell');
    status.handleSuspensionChange();
    changed.emit();
  }

  private async isTerminalReleased(): Promise<boolean> {
    const { pty } = this.pane;
    // The terminal is gone if the program has exited.
    return pty !== undefined && (await isInCanonicalMode(pty.tty).catch(() => false));
  }

  private async recheckSuspension(): Promise<void> {
    const { persisted, scope } = this.pane;
    const hasContinued = persisted.suspension === 'orphaned' && !(await this.isTerminalReleased());
    if (scope.disposed) return;
    if (hasContinued) this.setSuspension(undefined);
    else this.updateSuspension();
  }

  private async probeAfterSuspendKey(): Promise<void> {
    const { pane } = this;
    const isOrphaned = pane.persisted.agentGroupId === pane.pty?.pid;
    const wasInRawMode = pane.emulator.modes.bracketedPaste || pane.status.monitor.readDraft() !== undefined;
    const bufferedInput: PendingWrite[] = [];
    this.bufferedInput = bufferedInput;
    let canonicalCount = 0;
    for (
      let probeCount = 0;
      probeCount < MAX_PROBES && pane.persisted.agentGroupId && !this.isSuspended;
      probeCount++
    ) {
      await sleep(pane.clock, pane.scope, PROBE_INTERVAL_MS).catch(() => {});
      canonicalCount = isOrphaned && wasInRawMode && (await this.isTerminalReleased()) ? canonicalCount + 1 : 0;
      await pane.foreground.refresh();
      if (pane.scope.disposed) return;
      this.updateSuspension();
      if (canonicalCount >= MIN_CANONICAL_PROBES && this.isInForeground) this.setSuspension('orphaned');
    }
    if (this.isSuspendedWithoutShell)
      pane.printMessage('suspended; this pane has no shell, so Enter resumes the agent');
    this.bufferedInput = undefined;
    for (const input of bufferedInput) this.routeInput(input);
    pane.changed.emit();
  }
}
