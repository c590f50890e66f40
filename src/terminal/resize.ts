import { clamp } from '../base/numbers.ts';
import type { History, Position } from './history/history.ts';
import { createBlankLines, type Grid, type Page } from './xterm/grid.ts';
import { GridLine } from './xterm/line.ts';

function padLines(lines: GridLine[], cols: number, rows: number): GridLine[] {
  return [...lines.slice(0, rows), ...createBlankLines(cols, Math.max(0, rows - lines.length))];
}

/** Appends the screen's lines to `history`, rewraps all lines to `cols`, and pops the last ones as the new screen. */
function reflowPage(page: Page, history: History, cols: number, rows: number, marks: Position[]): Page {
  const { lines, cursor, savedCursor } = page;
  const oldTop = history.end;
  const toPosition = ({ x, y }: Page['cursor']): Position => ({ line: oldTop + y, column: x });
  const [top, current, saved] = [toPosition({ x: 0, y: 0 }), toPosition(cursor), toPosition(savedCursor)];
  const usedRowCount =
    Math.max(
      cursor.y,
      lines.findLastIndex((line) => line.usedColumns > 0),
    ) + 1;
  const wasFull = usedRowCount === lines.length;
  const positions = [top, current, saved, ...marks];
  const positionsBelowText = positions.filter(({ line }) => line >= oldTop + usedRowCount);
  const oldest = { line: history.first, column: 0 };
  for (let y = 0; y < usedRowCount; y++)
    history.push(lines[y] as GridLine, y === cursor.y || lines[y + 1]?.isWrapped === true);
  history.rewrap(cols, [oldest, ...positions]);
  for (const position of positionsBelowText) position.line += history.end - (oldTop + usedRowCount);

  const newTop = Math.min(current.line, Math.max(history.end - rows, wasFull ? oldest.line : top.line));
  const screenLines = padLines(history.pop(newTop), cols, rows);
  const toCursor = ({ line, column }: Position): Page['cursor'] => {
    // The cursor can be past the last column only on a full row.
    const isRowFull = screenLines[line - newTop]?.findTextEnd(true) === cols;
    return { x: clamp(column, 0, isRowFull ? cols : cols - 1), y: clamp(line - newTop, 0, rows - 1) };
  };
  return { lines: screenLines, cursor: toCursor(current), savedCursor: toCursor(saved) };
}

/** Crops the alternate screen without reflowing it, because programs that use it redraw after a resize. */
function cropPage({ lines, cursor, savedCursor }: Page, cols: number, rows: number): Page {
  const droppedRowCount = Math.max(0, cursor.y + 1 - rows);
  const croppedLines = lines.slice(droppedRowCount, droppedRowCount + rows).map((oldLine) => {
    const line = new GridLine(cols);
    line.copyCellsFrom(oldLine, 0, 0, Math.min(cols, oldLine.usedColumns), false);
    return line;
  });
  const clampCursor = ({ x, y }: Page['cursor']): Page['cursor'] => ({
    x: clamp(x, 0, cols - 1),
    y: clamp(y - droppedRowCount, 0, rows - 1),
  });
  return {
    lines: padLines(croppedLines, cols, rows),
    cursor: clampCursor(cursor),
    savedCursor: clampCursor(savedCursor),
  };
}

export function resizeGrid(grid: Grid, history: History, cols: number, rows: number, marks: Position[]): void {
  const { main, alternate } = grid;
  grid.replace(cols, reflowPage(main, history, cols, rows, marks), alternate && cropPage(alternate, cols, rows));
}
