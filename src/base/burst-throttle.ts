const BURST_SIZE = 10;

/** Delays work by `burstIntervalMs` during a short burst, and by `steadyIntervalMs` under sustained load. */
export class BurstThrottle {
  private tokens = BURST_SIZE;
  private lastWorkMs = 0;

  constructor(
    private readonly burstIntervalMs: number,
    private readonly steadyIntervalMs: number,
  ) {}

  /** The delay before the next run. */
  get intervalMs(): number {
    return this.tokens >= 1 ? this.burstIntervalMs : this.steadyIntervalMs;
  }

  recordWork(nowMs: number): void {
    this.tokens = Math.max(
      0,
      Math.min(BURST_SIZE, this.tokens + (nowMs - this.lastWorkMs) / this.steadyIntervalMs) - 1,
    );
    this.lastWorkMs = nowMs;
  }
}
