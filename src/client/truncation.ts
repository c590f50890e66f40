import type { PaneRead } from '../protocol/records.ts';

/** Returns a notice if `read` lacks lines, unless the caller asked for the last `lineCount` lines and received them. */
export function describeTruncation({ truncated, incomplete }: PaneRead, lineCount?: number): string | undefined {
  if (incomplete) return 'truncated: the start of this output could not be read';
  if (!truncated || lineCount !== undefined) return undefined;
  return 'truncated: these are only the last lines; set `lines` (--lines N) to read more';
}
