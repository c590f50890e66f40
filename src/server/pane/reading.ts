import { runSynchronously, type Steps } from '../../base/steps.ts';
import { toSingleLine } from '../../base/text.ts';
import { ApiError } from '../../protocol/errors.ts';
import type { PaneRead, ReadSource } from '../../protocol/records.ts';
import { rowToAnsi } from '../../screen/ansi.ts';
import type { Emulator } from '../../terminal/emulator.ts';
import type { Pane } from './pane.ts';
import { getScrollOffset } from './viewport.ts';

const QUOTED_LINE_COUNT = 5;

export interface ReadRequest {
  source: ReadSource;
  lines?: number;
  format?: PaneRead['format'];
}

export interface TextRow {
  text: string;
  wrapped: boolean;
}

export interface Lines {
  lines: string[];
  truncated: boolean;
  /** Whether requested lines could not be read. Defaults to `truncated`. */
  incomplete?: boolean;
  origin?: PaneRead['origin'];
}

const DEFAULT_RECENT_LINES = 80;
export const ROWS_PER_STEP = 1000;

export function joinWrappedRows(rows: readonly TextRow[]): string[] {
  const lines: string[] = [];
  for (const { text, wrapped } of rows) {
    if (wrapped && lines.length > 0) lines[lines.length - 1] += text;
    else lines.push(text);
  }
  return lines.map((line) => line.trimEnd());
}

export const getScreenLines = ({ emulator: { screen } }: Pane): string[] =>
  Array.from({ length: screen.rows }, (_, y) => screen.getText(y));

/** Patterns are matched against complete lines, so `recent` is mapped to `recent_unwrapped`. */
export const getMatchSource = (source: ReadSource): ReadSource => (source === 'recent' ? 'recent_unwrapped' : source);

/** Returns the index of the line after the last non-empty line. */
export function findTextEnd({ screen, screenTop }: Emulator): number {
  let y = screen.rows;
  while (y > 0 && screen.getText(y - 1) === '') y--;
  return screenTop + y;
}

function readUntrimmedRows(emulator: Emulator, start: number, end: number, includeAnsi: boolean): TextRow[] {
  const writtenWidths = emulator.readWrittenWidths(start, end);
  return emulator.readLines(start, end).map(({ row, wrapped }, index) => {
    // Positive if `row` omits unstyled spaces, and negative if it ends in erased cells that have a background.
    const spaceCount = (writtenWidths[index] as number) - row.reduce((total, { width }) => total + width, 0);
    const text = includeAnsi ? rowToAnsi(row) : row.map((run) => run.text).join('');
    if (spaceCount >= 0) return { text: text + ' '.repeat(spaceCount), wrapped };
    return { text: includeAnsi ? text : text.slice(0, spaceCount), wrapped };
  });
}

export function* readRows(
  emulator: Emulator,
  startLine: number,
  endLine: number,
  includeAnsi = false,
  keepTrailingSpaces = false,
): Steps<TextRow[]> {
  const rows: TextRow[] = [];
  for (let start = Math.max(startLine, emulator.firstLine); start < endLine; start += ROWS_PER_STEP) {
    if (rows.length > 0) yield;
    const end = Math.min(endLine, start + ROWS_PER_STEP);
    if (keepTrailingSpaces) rows.push(...readUntrimmedRows(emulator, start, end, includeAnsi));
    else if (includeAnsi)
      rows.push(...emulator.readLines(start, end).map(({ row, wrapped }) => ({ text: rowToAnsi(row), wrapped })));
    else rows.push(...emulator.readText(start, end));
  }
  return rows;
}

function* readTurn({ emulator, status }: Pane): Steps<Lines> {
  const { span, monitor, turns } = status;
  if (!span) throw new ApiError('no_turn', 'the pane has had no turn yet', 'read it with --source recent');
  const isRepaintingAgent = monitor.manifest?.transcript !== undefined;
  const { prompt = '' } = span;
  const echoRowCount = prompt.split('\n').length + Math.floor((2 * prompt.length) / emulator.cols);
  // An agent repaints the rows above its cursor, so the turn may start up to one screen above the start mark.
  const startLine = isRepaintingAgent ? span.start.line - emulator.rows - echoRowCount : span.start.line;
  const endMark = isRepaintingAgent || turns.running ? undefined : span.end;
  const endLine = endMark ? Math.max(endMark.line, span.start.line + 1) : findTextEnd(emulator);
  const lines = joinWrappedRows(yield* readRows(emulator, startLine, endLine));
  return {
    lines: isRepaintingAgent ? monitor.extractTurnText(lines, span.prompt) : lines,
    truncated: span.start.line < emulator.firstLine || span.hasLostOutput === true,
  };
}

function* readSource(pane: Pane, { source, lines, format }: ReadRequest): Steps<Lines> {
  if (source === 'turn') return yield* readTurn(pane);
  if (source === 'conversation') throw new ApiError('agent_not_found', 'the pane has no conversation');
  const { emulator } = pane;
  const offset = source === 'visible' ? getScrollOffset(pane) : 0;
  const endLine = offset ? emulator.screenTop - offset + emulator.rows : findTextEnd(emulator);
  const isRecent = source === 'recent' || source === 'recent_unwrapped';
  const startLine = isRecent ? endLine - (lines ?? DEFAULT_RECENT_LINES) : emulator.screenTop - offset;
  const rows = yield* readRows(emulator, startLine, endLine, format === 'ansi' && source !== 'detection');
  const incomplete = isRecent && startLine < emulator.firstLine && emulator.hasEvictedLines;
  return {
    incomplete,
    lines: source === 'recent_unwrapped' ? joinWrappedRows(rows) : rows.map(({ text }) => text.trimEnd()),
    truncated: incomplete || (isRecent && startLine > emulator.firstLine),
  };
}

/** Returns the last `lineCount` lines, excluding trailing blank lines. */
export function takeLastLines(
  { lines, truncated, incomplete = truncated }: Lines,
  lineCount = Number.POSITIVE_INFINITY,
): Lines {
  const end = lines.findLastIndex((line) => line !== '') + 1;
  const start = Math.max(0, end - lineCount);
  return {
    lines: lines.slice(start, end),
    truncated: truncated || start > 0,
    incomplete: incomplete && end < lineCount,
  };
}

export function* readPane(pane: Pane, request: ReadRequest): Steps<Lines> {
  return takeLastLines(yield* readSource(pane, request), request.lines);
}

/** Formats the pane's last lines as a single line for error messages. */
export function formatLastLines(pane: Pane): string {
  const { lines } = runSynchronously(readPane(pane, { source: 'recent_unwrapped' }));
  return toSingleLine(lines.filter(Boolean).slice(-QUOTED_LINE_COUNT).join(' | '), 600);
}

export function formatReadText(lines: readonly string[], source: ReadSource): string {
  return lines.join('\n') + (lines.length > 0 && source !== 'recent_unwrapped' ? '\n' : '');
}
