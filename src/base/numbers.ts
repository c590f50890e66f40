/** Returns `min` if `min` exceeds `max`, as happens for an index into an empty list. */
export const clamp = (value: number, min: number, max: number): number => Math.max(min, Math.min(max, value));

/** Returns the delay before the next retry, which doubles with each failure up to `maxDelayMs`. */
export const computeBackoffMs = (failureCount: number, initialDelayMs: number, maxDelayMs: number): number =>
  Math.min(initialDelayMs * 2 ** failureCount, maxDelayMs);

export const MEGABYTE = 1024 * 1024;

export const formatBytes = (bytes: number): string =>
  bytes < 1024 * MEGABYTE ? `${Math.round(bytes / MEGABYTE)} MB` : `${(bytes / 1024 / MEGABYTE).toFixed(1)} GB`;

export const sumBy = <T>(items: T[], getAmount: (item: T) => number): number =>
  items.reduce((sum, item) => sum + getAmount(item), 0);
