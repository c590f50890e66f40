import type { Clock } from '../../base/clock.ts';
import type { Dispose, Scope } from '../../base/scope.ts';
import { ApiError } from '../../protocol/errors.ts';

export interface Waiter<T> {
  /** Disposed when the wait settles. */
  scope: Scope;
  resolve(value: T): void;
  reject(error: unknown): void;
}

/** Creates a wait whose listeners and timers are disposed when it settles. Disposing `parentScope` cancels it. */
export function createWait<T>(parentScope: Scope, subscribe: (waiter: Waiter<T>) => void): Promise<T> {
  return new Promise((resolve, reject) => {
    const scope = parentScope.createChild();
    const createSettler =
      <V>(settlePromise: (value: V) => void) =>
      (value: V): void => {
        settlePromise(value);
        scope.dispose();
      };
    const waiter: Waiter<T> = { scope, resolve: createSettler<T>(resolve), reject: createSettler(reject) };
    scope.add(() => reject(new ApiError('cancelled', 'the pane has closed or the caller has disconnected')));
    try {
      if (!scope.disposed) subscribe(waiter);
    } catch (error) {
      waiter.reject(error);
    }
  });
}

export function rejectOnTimeout(
  clock: Clock,
  waiter: Pick<Waiter<never>, 'scope' | 'reject'>,
  timeoutMs: number | undefined,
  description: string | (() => string),
): void {
  if (timeoutMs === undefined) return;
  const formatMessage = (): string =>
    `timed out waiting for ${typeof description === 'string' ? description : description()}`;
  waiter.scope.add(clock.after(timeoutMs, () => waiter.reject(new ApiError('timeout', formatMessage()))));
}

export function sleep(clock: Clock, parentScope: Scope, delayMs: number): Promise<void> {
  return createWait(parentScope, ({ scope, resolve }) => scope.add(clock.after(delayMs, resolve)));
}

/**
 * Evaluates `condition` now and on each of `signals`. Resolves to true once it holds, or to false after `timeoutMs`.
 */
export function waitUntil(
  clock: Clock,
  parentScope: Scope,
  signals: readonly { on(listener: () => void): Dispose }[],
  condition: () => boolean,
  timeoutMs?: number,
): Promise<boolean> {
  return createWait<boolean>(parentScope, ({ scope, resolve, reject }) => {
    const checkCondition = (): void => {
      try {
        if (condition()) resolve(true);
      } catch (error) {
        reject(error);
      }
    };
    for (const signal of signals) scope.add(signal.on(checkCondition));
    if (timeoutMs !== undefined) scope.add(clock.after(timeoutMs, () => resolve(false)));
    checkCondition();
  });
}

/** Jobs that run one at a time, in order. */
export class JobQueue {
  private lastJob: Promise<unknown> = Promise.resolve();
  length = 0;

  constructor(
    private readonly limit: number,
    private readonly createOverflowError: () => ApiError,
  ) {}

  run<T>(job: () => T | Promise<T>): Promise<T> {
    if (this.length >= this.limit) return Promise.reject(this.createOverflowError());
    this.length++;
    const result = this.lastJob.then(job).finally(() => this.length--);
    this.lastJob = result.catch(() => {});
    return result;
  }
}
