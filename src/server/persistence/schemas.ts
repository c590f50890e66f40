/** Stored values that several features share. */
import * as s from '../../base/schema.ts';
import type { Size } from '../../core/geometry.ts';
import type { TerminalColours } from '../../protocol/frames.ts';
import type { AgentSession } from '../../protocol/records.ts';
import type { Position } from '../../terminal/history/history.ts';

export const EnvSchema = s.dictionary(s.string);
export const EnvPatchSchema = s.dictionary(s.nullable(s.string));

export const SizeSchema = s.object<Size>({ cols: ['cols', s.number], rows: ['rows', s.number] });
export const PositionSchema = s.object<Position>({ line: ['line', s.number], column: ['column', s.number] });

/** The last sequence number of each source, in decimal. */
export const SequenceNumbersSchema = s.array(s.pair(s.string, s.string));

export const ColoursSchema = s.object<TerminalColours>({
  foreground: ['foreground', s.optionalString],
  background: ['background', s.optionalString],
  palette: ['palette', s.optional(s.dictionary(s.string))],
});

export const AgentSessionSchema = s.object<AgentSession>({
  source: ['source', s.string],
  agent: ['agent', s.string],
  kind: ['kind', s.enumeration({ id: 'id', path: 'path' })],
  value: ['value', s.string],
});
