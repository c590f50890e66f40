/** A long-running computation written as a generator that yields wherever it can be suspended. */
export type Steps<T> = Generator<void, T, void>;

const SLICE_MS = 8;

export function runSynchronously<T>(steps: Steps<T>): T {
  for (;;) {
    const step = steps.next();
    if (step.done) return step.value;
  }
}

/** Yields to the event loop every `SLICE_MS`. Work shorter than one slice never yields. */
export async function runInSlices<T>(steps: Steps<T>): Promise<T> {
  let sliceEndMs = performance.now() + SLICE_MS;
  for (;;) {
    const step = steps.next();
    if (step.done) return step.value;
    if (performance.now() < sliceEndMs) continue;
    await new Promise((resolve) => setImmediate(resolve));
    sliceEndMs = performance.now() + SLICE_MS;
  }
}
