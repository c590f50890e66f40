/** A grid of cells, either composed or as displayed by the outer terminal. */
import type { Row, Run } from '../../protocol/frames.ts';
import type { Rect } from '../../protocol/records.ts';

/** The text of the second cell of a wide character. */
export const WIDE_CONTINUATION = '';

/** SGR parameters, then a line feed and the URL if the cell is a hyperlink. Empty for a plain cell. */
export type CellStyle = string;

export interface CellRow {
  text: string[];
  style: CellStyle[];
}

/** SGR 28 (not hidden) has no effect, but keeps the painter from erasing an image's cells with the blanks around them. */
const IMAGE_STYLE = '28';

const getRunStyle = (run: Run): CellStyle =>
  run.image ? IMAGE_STYLE : run.link ? `${run.style ?? ''}\n${run.link}` : (run.style ?? '');

export const createBlankRow = (cols: number): CellRow => ({ text: Array(cols).fill(' '), style: Array(cols).fill('') });

export const createBlankGrid = (cols: number, rows: number): CellRow[] =>
  Array.from({ length: rows }, () => createBlankRow(cols));

export function copyCells(target: CellRow, source: CellRow, from: number, to: number): void {
  for (let x = from; x < to; x++) {
    target.text[x] = source.text[x] as string;
    target.style[x] = source.style[x] as CellStyle;
  }
}

/** Counts the cells that differ in columns `from` to `to`. An undefined `row` is treated as blank. */
export function countDifferences(row: CellRow | undefined, { text, style }: CellRow, from: number, to: number): number {
  let differenceCount = 0;
  for (let x = from; x < to; x++)
    if (text[x] !== (row ? row.text[x] : ' ') || style[x] !== (row ? row.style[x] : '')) differenceCount++;
  return differenceCount;
}

export const countDifferencesOutside = ({ x, width }: Rect, row: CellRow | undefined, other: CellRow): number =>
  countDifferences(row, other, 0, x) + countDifferences(row, other, x + width, other.text.length);

/**
 * Moves the cells of `rect` up by `count` rows, or down if negative, leaving blanks. Only cells outside `rect` are
 * copied.
 */
export function shiftCells(grid: CellRow[], { x, y, width, height }: Rect, count: number): void {
  const previousRows = grid.slice(y, y + height);
  const cols = previousRows[0]?.text.length ?? 0;
  // Each row object moves, and copies the cells outside `rect` from the row it replaces before that row is modified.
  for (let step = 0; step < height; step++) {
    const index = count > 0 ? height - 1 - step : step;
    const [row, replacedRow] = [previousRows[index + count] ?? createBlankRow(cols), previousRows[index] as CellRow];
    copyCells(row, replacedRow, 0, x);
    copyCells(row, replacedRow, x + width, cols);
    grid[y + index] = row;
  }
}

/** Writes the part of `row` that falls in columns `from` to `to` when it starts at `origin`. */
export function writeRow(
  target: CellRow,
  row: Row,
  origin: number,
  from: number,
  to: number,
  styleOverride?: CellStyle,
): void {
  const { text, style } = target;
  let x = origin;
  for (const run of row) {
    if (x >= to) break;
    const runStyle = styleOverride ?? getRunStyle(run);
    const end = x + run.width;
    const isClipped = x < from || end > to;
    for (let column = Math.max(x, from); column < Math.min(end, to); column++) {
      if (!run.cluster) text[column] = run.text[column - x] as string;
      else text[column] = isClipped ? ' ' : column === x ? run.text : WIDE_CONTINUATION;
      style[column] = runStyle;
    }
    x = end;
  }
  text.fill(' ', Math.max(x, from), to);
  style.fill('', Math.max(x, from), to);
}

export const containsPoint = (rect: Rect, x: number, y: number): boolean =>
  x >= rect.x && x < rect.x + rect.width && y >= rect.y && y < rect.y + rect.height;

export function intersectRects(a: Rect, b: Rect): Rect {
  const x = Math.max(a.x, b.x);
  const y = Math.max(a.y, b.y);
  const width = Math.max(0, Math.min(a.x + a.width, b.x + b.width) - x);
  return { x, y, width, height: Math.max(0, Math.min(a.y + a.height, b.y + b.height) - y) };
}
