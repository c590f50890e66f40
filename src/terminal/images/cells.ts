/**
 * An image occupies blank cells, so it scrolls, is erased and enters history as text does, but is never rewrapped or
 * read as text. Such a cell has default colours. Their unused value bits hold the placement id (foreground), and the
 * row and column within the placement (background), which no SGR sequence can set.
 */
import type { Run } from '../../protocol/frames.ts';
import type { ImageCell } from '../../protocol/images.ts';
import { CELL_WORDS, NARROW } from '../attributes.ts';
import type { GridLine } from '../xterm/line.ts';
import { decodePlaceholder, PLACEHOLDER } from './placeholders.ts';

export const MAX_PLACEMENT_ID = 0xffffff;
const COLUMN_BITS = 12;
const SPACE = 0x20;

export const isBlankCell = ({ cells }: GridLine, x: number): boolean =>
  ((cells[x * CELL_WORDS] as number) | SPACE) === (NARROW | SPACE);

/** Returns the id of the placement in column `x`, or 0. */
export function getPlacementId(line: GridLine, x: number): number {
  const fg = line.cells[x * CELL_WORDS + 1] as number;
  return fg > 0 && fg <= MAX_PLACEMENT_ID && isBlankCell(line, x) ? fg : 0;
}

export function readImageCell(line: GridLine, x: number): ImageCell | undefined {
  const id = getPlacementId(line, x);
  if (!id) return undefined;
  const bg = line.cells[x * CELL_WORDS + 2] as number;
  return { id, row: bg >> COLUMN_BITS, column: bg & ((1 << COLUMN_BITS) - 1) };
}

/** Blanks column `x`, and assigns it to a placement unless `id` is 0. */
export function writeImageCell(line: GridLine, x: number, id: number, row = 0, column = 0): void {
  const { cells } = line;
  const offset = x * CELL_WORDS;
  if (x > 0 && line.isWide(x - 1)) cells[offset - CELL_WORDS] = NARROW;
  if (line.isWide(x)) cells[offset + CELL_WORDS] = NARROW;
  cells[offset] = NARROW;
  cells[offset + 1] = id;
  cells[offset + 2] = (row << COLUMN_BITS) | column;
  line.markDirty(x + 1);
}

/** Appends column `x` to `row` and returns true if it shows part of an image. `text` is the cell's text. */
export function appendImageCell(row: Run[], line: GridLine, x: number, text: string): boolean {
  const isPlaceholder = text.codePointAt(0) === PLACEHOLDER;
  if (!isPlaceholder && !getPlacementId(line, x)) return false;
  const lastRun = row.at(-1);
  const leftCell = lastRun?.image && { ...lastRun.image, column: lastRun.image.column + lastRun.width - 1 };
  const image = isPlaceholder
    ? decodePlaceholder(text, line.cells[x * CELL_WORDS + 1] as number, leftCell)
    : (readImageCell(line, x) as ImageCell);
  if (lastRun && leftCell?.id === image.id && leftCell.row === image.row && leftCell.column + 1 === image.column) {
    lastRun.text += ' ';
    lastRun.width++;
  } else row.push({ text: ' ', width: 1, image });
  return true;
}
