import { readSync } from 'node:fs';
import { getDelayToTick, systemClock, TICK_MS, Timer } from '../../base/clock.ts';
import { KERNEL } from '../system/traits.ts';

/** Batching starts after this many consecutive reads; for less frequent output it saves nothing. */
const MIN_CONSECUTIVE_READS = 6;
const MAX_READ_INTERVAL_MS = 1.5 * TICK_MS;
const MAX_EMPTY_TICKS = 3;
/** After a read of this size the program may be blocked on a write. */
const LARGE_READ_BYTES = 0.75 * KERNEL.terminalQueueBytes;

interface ReadSource {
  fd: number;
  buffer: Buffer;
  stream: { pause(): void; resume(): void };
  emitOutput(length: number): void;
}

/**
 * Reads an unwatched PTY with frequent output once per tick, together with all other such PTYs, instead of waking the
 * process for every write. Returns to event-driven reads after a read of LARGE_READ_BYTES or MAX_EMPTY_TICKS empty
 * reads.
 */
export class ReadBatcher {
  private readonly timer = new Timer(systemClock, () => this.onTick());
  private active = false;
  private lastReadMs = 0;
  private consecutiveReadCount = 0;
  private emptyTickCount = 0;

  constructor(private readonly source: ReadSource) {}

  get isActive(): boolean {
    return this.active;
  }

  /** Call after each read by the stream. */
  recordRead(length: number): void {
    const nowMs = systemClock.now();
    this.consecutiveReadCount =
      length < LARGE_READ_BYTES && nowMs - this.lastReadMs < MAX_READ_INTERVAL_MS ? this.consecutiveReadCount + 1 : 0;
    this.lastReadMs = nowMs;
    if (this.consecutiveReadCount < MIN_CONSECUTIVE_READS) return;
    this.active = true;
    this.emptyTickCount = 0;
    this.source.stream.pause();
    this.timer.start(getDelayToTick(nowMs));
  }

  /** Pending output is read in the next event loop iteration. */
  stop(): void {
    this.consecutiveReadCount = 0;
    if (!this.active) return;
    this.active = false;
    this.timer.cancel();
    this.source.stream.resume();
  }

  /** Stops batching and emits the pending output synchronously. */
  flush(): void {
    if (!this.active) return;
    this.stop();
    const length = this.readOutput();
    if (length > 0) this.source.emitOutput(length);
  }

  private onTick(): void {
    const length = this.readOutput();
    this.emptyTickCount = length > 0 ? 0 : this.emptyTickCount + 1;
    if (length >= LARGE_READ_BYTES || this.emptyTickCount >= MAX_EMPTY_TICKS) this.stop();
    // A timer may fire a little early.
    else this.timer.start(getDelayToTick(systemClock.now(), TICK_MS / 4));
    if (length > 0) this.source.emitOutput(length);
  }

  private readOutput(): number {
    const { stackTraceLimit } = Error;
    // Most of the cost of an empty read is the stack trace of its EAGAIN error.
    Error.stackTraceLimit = 0;
    try {
      return readSync(this.source.fd, this.source.buffer, 0, this.source.buffer.length, null);
    } catch {
      // EAGAIN, or end of file, which the stream detects when it resumes.
      return 0;
    } finally {
      Error.stackTraceLimit = stackTraceLimit;
    }
  }
}
