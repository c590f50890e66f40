import { STALL_TIMEOUT_MS, TIMEOUT_FACTOR, TIMER_TIMEOUT_MS } from './indicator.ts';

/** How long the screen may change as the effect of one key, one resize or the end of a turn. */
export const REPAINT_MS = 400;
const MIN_TIMEOUT_MS = 600;
const MIN_CHANGE_COUNT = 3;

/** Tracks a run of additions to the transcript. Its timeout follows the pauses in the run. */
export class TranscriptGrowth {
  /** The row of the last addition. */
  y = 0;
  private changeCount = 0;
  private sinceMs = 0;
  private changedAtMs = -Infinity;
  private intervalMs = 0;
  private footerChangedAtMs = -Infinity;
  private repaintEndMs = -Infinity;

  /** The time of the last addition, or -Infinity if there is no run. */
  get lastChangeMs(): number {
    return this.changeCount > 0 ? this.changedAtMs : -Infinity;
  }

  /** The time until which the run shows work. A short run, like the last paints of a turn, never does. */
  get expiresMs(): number {
    const isLongEnough = this.changeCount >= MIN_CHANGE_COUNT && this.changedAtMs - this.sinceMs >= REPAINT_MS;
    return isLongEnough ? this.changedAtMs + this.timeoutMs : -Infinity;
  }

  private get timeoutMs(): number {
    return Math.min(Math.max(this.intervalMs * TIMEOUT_FACTOR, MIN_TIMEOUT_MS), STALL_TIMEOUT_MS);
  }

  recordAddition(y: number, nowMs: number): void {
    const intervalMs = nowMs - this.changedAtMs;
    const isEstablished = this.changeCount >= MIN_CHANGE_COUNT;
    // A repaint can prolong a run, but not begin one.
    if (nowMs < this.repaintEndMs && !(isEstablished && intervalMs < MIN_TIMEOUT_MS)) return;
    if (intervalMs >= (isEstablished ? this.timeoutMs + REPAINT_MS : TIMER_TIMEOUT_MS)) this.endRun();
    if (this.changeCount === 0) this.sinceMs = nowMs;
    this.intervalMs = this.changeCount === 0 ? 0 : Math.max(this.intervalMs * 0.9, intervalMs);
    this.changeCount++;
    this.changedAtMs = nowMs;
    this.y = y;
  }

  /** A footer that stood still while the answer streamed is updated, with its token count, as the answer ends. */
  recordFooterChange(nowMs: number): void {
    if (nowMs - this.footerChangedAtMs > STALL_TIMEOUT_MS && nowMs >= this.repaintEndMs) this.endRun();
    this.footerChangedAtMs = nowMs;
  }

  recordRepaint(nowMs: number): void {
    this.repaintEndMs = nowMs + REPAINT_MS;
  }

  endRunIfPaused(nowMs: number): void {
    if (nowMs - this.changedAtMs > MIN_TIMEOUT_MS) this.endRun();
  }

  endRun(): void {
    this.changeCount = 0;
  }
}
