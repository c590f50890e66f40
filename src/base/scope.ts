export type Dispose = () => void;

/** Owns listeners, timers and child scopes, and releases them together, newest first. */
export class Scope {
  private cleanups: Set<Dispose> | undefined = new Set();

  get disposed(): boolean {
    return this.cleanups === undefined;
  }

  /** Runs `cleanup` immediately if the scope is already disposed. Returns a function that runs it early. */
  add(cleanup: Dispose): Dispose {
    const disposeEarly = (): void => {
      if (this.cleanups?.delete(runCleanup)) cleanup();
    };
    const runCleanup = (): void => cleanup();
    if (this.cleanups) this.cleanups.add(runCleanup);
    else cleanup();
    return disposeEarly;
  }

  createChild(): Scope {
    const child = new Scope();
    child.add(this.add(() => child.dispose()));
    return child;
  }

  [Symbol.dispose](): void {
    this.dispose();
  }

  /** Runs every cleanup, even if some throw, and then throws their errors. */
  dispose(): void {
    const cleanups = [...(this.cleanups ?? [])];
    this.cleanups = undefined;
    const errors: unknown[] = [];
    for (const cleanup of cleanups.reverse()) {
      try {
        cleanup();
      } catch (error) {
        errors.push(error);
      }
    }
    if (errors.length > 0) throw errors.length === 1 ? errors[0] : new AggregateError(errors, errors.join('; '));
  }
}
