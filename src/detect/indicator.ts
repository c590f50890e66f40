import type { Row } from '../protocol/frames.ts';
import { findTextEnd } from './screen/screen-scan.ts';
import { INTERRUPT_HINT, SPINNER_GLYPH } from './screen/wording.ts';

/** How long a spinner or an interrupt hint may stand still, as it does while its program is busy. */
export const STALL_TIMEOUT_MS = 3000;
export const TIMER_TIMEOUT_MS = 1300;
/** The timeout of an animation or of growth, as a multiple of its own interval. */
export const TIMEOUT_FACTOR = 2.5;
const MIN_TIMEOUT_MS = 200;
const FAST_INTERVAL_MS = 400;
const MAX_FRAMES = 64;

/** Returns the letters of `line`, without the units of its numbers. */
export const getWords = (line: string): string => line.replace(/\d[a-z]{1,2}\b|\P{L}/gu, '');
export const getSymbols = (line: string): string =>
  line.slice(0, findTextEnd(line)).replace(/[\s\d,\p{L}\u2500-\u257f]|\.(?=\d)/gu, '');

/** A row whose words stay the same while its symbols, colours or elapsed time change. */
export class Indicator {
  /** It appeared as a turn began, and has the look of a status row. */
  isExpected = false;
  /** It was running before the turn began, as a clock does. */
  isAmbient = false;
  /** The row as it was last sampled for a change of colour. */
  sampledRow: Row | undefined;
  /** False after a change that may have replaced it with a final mark or a quotation, until its next frame. */
  isConfirmed = true;
  /** Its words were not on the screen when the turn began, so it is expected to disappear at the end. */
  isTransient = false;
  isInFooter = false;
  private frameCount = 0;
  private tickCount = 0;
  private intervalMs = 0;
  private repeatCount = 0;
  private readonly frames = new Set<string>();

  constructor(
    public line: string,
    public y: number,
    public changedAtMs: number,
  ) {}

  get hasInterruptHint(): boolean {
    return INTERRUPT_HINT.test(this.line);
  }

  get isSpinner(): boolean {
    return SPINNER_GLYPH.test(this.line);
  }

  get hasChanged(): boolean {
    return this.frameCount + this.tickCount > 0;
  }

  get isAnimated(): boolean {
    return this.repeatCount > 0 || (this.frameCount >= 3 && this.intervalMs < FAST_INTERVAL_MS);
  }

  get isRunning(): boolean {
    return (
      this.isAnimated ||
      this.tickCount >= 2 ||
      (this.frameCount + 2 * this.tickCount >= 2 && (this.isSpinner || this.hasInterruptHint))
    );
  }

  /** Whether its look alone shows that it is unfinished, so that it may stand still for a while. */
  get canStall(): boolean {
    const isCycle = this.isTransient && this.isAnimated && (this.frames.size > 2 || this.line.endsWith('…'));
    return (
      this.isConfirmed && this.frameCount + this.tickCount > 1 && (isCycle || this.isSpinner || this.hasInterruptHint)
    );
  }

  get expiresMs(): number {
    if (this.canStall) return this.changedAtMs + STALL_TIMEOUT_MS;
    const timeoutMs = this.isAnimated ? Math.max(this.intervalMs * TIMEOUT_FACTOR, MIN_TIMEOUT_MS) : Infinity;
    return this.changedAtMs + Math.min(timeoutMs, TIMER_TIMEOUT_MS);
  }

  recordTick(nowMs: number): void {
    this.recordChange(nowMs);
    this.tickCount++;
  }

  /** `symbols` is absent if only colours have changed. */
  recordFrame(symbols: string | undefined, nowMs: number): void {
    this.recordChange(nowMs);
    // A symbol from outside the cycle, such as a check mark, ends the animation.
    if (
      symbols !== undefined &&
      this.repeatCount >= Math.max(this.frames.size, 1) &&
      !this.frames.has(symbols) &&
      !this.isSpinner &&
      !this.hasInterruptHint
    )
      this.reset();
    this.frameCount++;
    if (symbols === undefined) return;
    if (this.frames.has(symbols)) this.repeatCount++;
    else if (!this.isSpinner && !this.hasInterruptHint && !this.isInFooter) this.isConfirmed = false;
    if (this.frames.size < MAX_FRAMES) this.frames.add(symbols);
  }

  private recordChange(nowMs: number): void {
    if (nowMs > Math.max(this.expiresMs, this.changedAtMs + TIMER_TIMEOUT_MS)) this.reset();
    // The longest recent interval, because a frame can repeat.
    else if (this.hasChanged) this.intervalMs = Math.max(nowMs - this.changedAtMs, this.intervalMs * 0.8);
    this.changedAtMs = nowMs;
    this.isConfirmed = true;
  }

  private reset(): void {
    this.frameCount = this.tickCount = this.repeatCount = this.intervalMs = 0;
    this.isExpected = this.isAmbient = false;
    this.frames.clear();
  }
}
