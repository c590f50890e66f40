import type { Dispose } from './scope.ts';

export interface Clock {
  /** Monotonic milliseconds from an arbitrary start. */
  now(): number;
  after(delayMs: number, callback: () => void): Dispose;
}

// setTimeout fires immediately if the delay exceeds this value.
const MAX_TIMER_DELAY_MS = 2 ** 31 - 1;

/** Like `setTimeout`, for a `delayMs` of any size. */
export function startTimeout(delayMs: number, callback: () => void): Dispose {
  let timer: ReturnType<typeof setTimeout>;
  const schedule = (remainingMs: number): void => {
    const onElapsed = remainingMs > MAX_TIMER_DELAY_MS ? () => schedule(remainingMs - MAX_TIMER_DELAY_MS) : callback;
    timer = setTimeout(onElapsed, Math.min(remainingMs, MAX_TIMER_DELAY_MS));
  };
  schedule(delayMs);
  return () => clearTimeout(timer);
}

const SLICE_MS = 8;

/** Deferrable work runs at multiples of this interval, so that one wake-up serves every busy pane. */
export const TICK_MS = 40;

/** Returns the delay until the first tick that is more than `afterMs` after `nowMs`. */
export const getDelayToTick = (nowMs: number, afterMs = 0): number => afterMs + TICK_MS - ((nowMs + afterMs) % TICK_MS);

interface TimerBucket {
  timer: NodeJS.Timeout;
  calls: Set<{ callback: () => void }>;
}

/** Keyed by due time in milliseconds. Node creates a separate timer list and wake-up for each distinct delay. */
const timerBuckets = new Map<number, TimerBucket>();

function runCalls(calls: TimerBucket['calls']): void {
  const sliceEndMs = performance.now() + SLICE_MS;
  try {
    for (const call of calls) {
      calls.delete(call);
      call.callback();
      if (calls.size > 0 && performance.now() > sliceEndMs) break;
    }
  } finally {
    if (calls.size > 0) setImmediate(runCalls, calls);
  }
}

function runBucket(dueMs: number): void {
  const { calls } = timerBuckets.get(dueMs) as TimerBucket;
  timerBuckets.delete(dueMs);
  runCalls(calls);
}

export const systemClock: Clock = {
  now: () => performance.now(),
  after(delayMs, callback) {
    if (delayMs > MAX_TIMER_DELAY_MS) return startTimeout(delayMs, callback);
    const waitMs = Math.max(delayMs, 0);
    const dueMs = Math.round(performance.now() + waitMs);
    const bucket = timerBuckets.get(dueMs) ?? { timer: setTimeout(runBucket, waitMs, dueMs), calls: new Set() };
    const call = { callback };
    timerBuckets.set(dueMs, bucket);
    bucket.calls.add(call);
    return () => {
      if (!bucket.calls.delete(call) || bucket.calls.size > 0 || timerBuckets.get(dueMs) !== bucket) return;
      clearTimeout(bucket.timer);
      timerBuckets.delete(dueMs);
    };
  },
};

/** A clock that advances only on explicit calls, for replaying recordings and for tests. */
export class ManualClock implements Clock {
  private nowMs = 0;
  private readonly timers = new Set<{ dueMs: number; callback: () => void }>();

  now(): number {
    return this.nowMs;
  }

  after(delayMs: number, callback: () => void): Dispose {
    const timer = { dueMs: this.nowMs + Math.max(0, delayMs), callback };
    this.timers.add(timer);
    return () => void this.timers.delete(timer);
  }

  advanceTo(targetMs: number): void {
    for (;;) {
      const [nextTimer] = [...this.timers].filter((timer) => timer.dueMs <= targetMs).sort((a, b) => a.dueMs - b.dueMs);
      if (!nextTimer) break;
      this.timers.delete(nextTimer);
      this.nowMs = nextTimer.dueMs;
      nextTimer.callback();
    }
    this.nowMs = Math.max(this.nowMs, targetMs);
  }

  advance(deltaMs: number): void {
    this.advanceTo(this.nowMs + deltaMs);
  }
}

/** A timer with at most one pending call, used for debouncing and throttling. */
export class Timer {
  private cancelPending: Dispose | undefined;

  constructor(
    private readonly clock: Clock,
    private readonly callback: () => void,
  ) {}

  get pending(): boolean {
    return this.cancelPending !== undefined;
  }

  /** Does nothing if a call is already pending. */
  start(delayMs: number): void {
    this.cancelPending ??= this.clock.after(delayMs, () => {
      this.cancelPending = undefined;
      this.callback();
    });
  }

  restart(delayMs: number): void {
    this.cancel();
    this.start(delayMs);
  }

  cancel(): void {
    this.cancelPending?.();
    this.cancelPending = undefined;
  }
}
