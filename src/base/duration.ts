export const UNIT_MS = { ms: 1, s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 };

/** Parses a duration such as `90s`, `30m` or `1h30m` into milliseconds. */
export function parseDuration(text: string): number | undefined {
  const normalisedText = text.toLowerCase().replaceAll(' ', '');
  const parts = [...normalisedText.matchAll(/(\d+(?:\.\d+)?)(ms|s|m|h|d)/gy)];
  if (parts.length === 0 || parts.map(([part]) => part).join('') !== normalisedText) return undefined;
  return parts.reduce((sum, [, amount, unit]) => sum + Number(amount) * UNIT_MS[unit as keyof typeof UNIT_MS], 0);
}

/** Returns the largest unit that is not longer than `durationMs`. The minimum unit is the second. */
export function getLargestUnit(durationMs: number): { name: string; lengthMs: number } {
  const name = (['d', 'h', 'm'] as const).find((unit) => durationMs >= UNIT_MS[unit]) ?? 's';
  return { name, lengthMs: UNIT_MS[name] };
}

/** Formats `durationMs` in a single unit, rounded down: `59s`, `3h`. */
export function formatDurationInLargestUnit(durationMs: number): string {
  const { name, lengthMs } = getLargestUnit(durationMs);
  return `${Math.floor(Math.max(0, durationMs) / lengthMs)}${name}`;
}
