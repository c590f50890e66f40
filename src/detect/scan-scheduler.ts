import { type Clock, getDelayToTick, Timer } from '../base/clock.ts';

/**
 * Schedules screen scans of a pane: on the tick after output or at a deadline, and never during a synchronised frame.
 */
export class ScanScheduler {
  lastOutputMs = 0;
  inFrame = false;
  private lastScanMs = Number.NEGATIVE_INFINITY;
  private readonly tickTimer: Timer;
  private readonly intervalTimer: Timer;
  private readonly deadlineTimer: Timer;

  constructor(
    private readonly clock: Clock,
    private readonly scan: () => void,
    /** Returns the current minimum interval between two scans. */
    private readonly getMinIntervalMs: () => number,
  ) {
    const scanUnlessInFrame = (): void => (this.inFrame ? undefined : scan());
    this.tickTimer = new Timer(clock, scanUnlessInFrame);
    this.intervalTimer = new Timer(clock, scanUnlessInFrame);
    this.deadlineTimer = new Timer(clock, scanUnlessInFrame);
  }

  recordOutput(inFrame: boolean, hasWaitedForTick: boolean): void {
    const nowMs = this.clock.now();
    this.inFrame = inFrame;
    this.lastOutputMs = nowMs;
    if (inFrame || this.tickTimer.pending) return;
    const waitMs = this.lastScanMs + this.getMinIntervalMs() - nowMs;
    if (waitMs > 0) this.intervalTimer.start(getDelayToTick(nowMs, waitMs));
    else if (hasWaitedForTick) this.scan();
    else this.tickTimer.start(getDelayToTick(nowMs));
  }

  /** `dueMs` is the time of the next scan if no output arrives, or Infinity for none. */
  recordScan(nowMs: number, dueMs: number): void {
    this.lastScanMs = nowMs;
    if (dueMs < Infinity) this.deadlineTimer.restart(dueMs - nowMs);
    else this.deadlineTimer.cancel();
  }

  dispose(): void {
    for (const timer of [this.tickTimer, this.intervalTimer, this.deadlineTimer]) timer.cancel();
  }
}
