/** Records the start and end positions of a pane's awaited commands, even while no caller is connected. */
import * as s from '../../base/schema.ts';
import { PositionSchema } from '../persistence/schemas.ts';
import type { Pane } from './pane.ts';

type Position = { line: number; column: number };

export interface CommandRun {
  id: string;
  start?: Position;
  end?: Position;
  code?: number;
}

/** The checkpoint of `pane.run` is the id of the run. */
export const RunCheckpointSchema = s.string;

/** A mark whose exit code is not a number gives NaN, which JSON writes as null. */
const ExitCodeSchema = s.transform<number | null, number>(
  s.nullable(s.number),
  (code) => code ?? Number.NaN,
  (code) => code,
);

export const CommandRunSchema = s.object<CommandRun>({
  id: ['id', s.string],
  start: ['start', s.optional(PositionSchema)],
  end: ['end', s.optional(PositionSchema)],
  code: ['code', s.optional(ExitCodeSchema)],
});
const MAX_RUNS = 4;

export function registerRun(pane: Pane, id: string): void {
  pane.persisted.runs = [...pane.persisted.runs.slice(1 - MAX_RUNS), { id }];
}

function getCursorPosition({ emulator }: Pane): Position {
  const { line, column, dispose } = emulator.createMark();
  dispose();
  return { line, column };
}

/** Returns false if `payload` is not a pending mark of a registered run. */
export function recordCommandMark(pane: Pane, payload: string): boolean {
  const [id, code] = payload.split(';');
  const run = pane.persisted.runs.find((candidate) => candidate.id === id && !candidate.end);
  if (!run || (run.start && code === undefined)) return false;
  const position = getCursorPosition(pane);
  const updatedRun: CommandRun =
    code === undefined ? { ...run, start: position } : { ...run, end: position, code: Number(code) };
  pane.persisted.runs = pane.persisted.runs.map((other) => (other === run ? updatedRun : other));
  return true;
}

/** A saved screen may be older than the marks, so each mark is clamped to the cursor line. */
export function restoreRuns(pane: Pane, runs: readonly CommandRun[]): void {
  const cursor = getCursorPosition(pane);
  const clampToCursor = (mark?: Position): Position | undefined => (mark && mark.line > cursor.line ? cursor : mark);
  pane.persisted.runs = runs.map((run) => ({ ...run, start: clampToCursor(run.start), end: clampToCursor(run.end) }));
}
