import type { Dispose } from './scope.ts';

export class Emitter<T = void> {
  // The array is replaced, never mutated, so that listeners can be added and removed during `emit`.
  private listeners: readonly { listener: ((value: T) => void) | undefined }[] = [];

  get hasListeners(): boolean {
    return this.listeners.length > 0;
  }

  on(listener: (value: T) => void): Dispose {
    const entry: (typeof this.listeners)[number] = { listener };
    this.listeners = [...this.listeners, entry];
    return () => {
      entry.listener = undefined;
      this.listeners = this.listeners.filter((other) => other !== entry);
    };
  }

  emit(value: T): void {
    for (const entry of this.listeners) entry.listener?.(value);
  }
}
