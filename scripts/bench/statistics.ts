export function computePercentile(samples: readonly number[], fraction: number): number {
  if (samples.length === 0) throw new Error('cannot compute a percentile: samples is empty');
  return samples.toSorted((a, b) => a - b)[Math.ceil(samples.length * fraction) - 1] as number;
}

export const computeMedian = (samples: readonly number[]): number => computePercentile(samples, 0.5);

export async function collectSamples<T>(sampleCount: number, takeSample: (index: number) => Promise<T>): Promise<T[]> {
  const samples: T[] = [];
  for (let index = 0; index < sampleCount; index++) samples.push(await takeSample(index));
  return samples;
}

/** Returns the duration of `task` in milliseconds. */
export async function measureDuration(task: () => unknown): Promise<number> {
  const startMs = performance.now();
  await task();
  return performance.now() - startMs;
}

export const measureMedianDuration = async (sampleCount: number, task: (index: number) => unknown): Promise<number> =>
  computeMedian(await collectSamples(sampleCount, (index) => measureDuration(() => task(index))));
