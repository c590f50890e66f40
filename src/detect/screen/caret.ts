/** Finds where typed text would appear: the terminal's cursor, or a cursor that the program draws. */
import type { Row } from '../../protocol/frames.ts';
import { parseStyle } from '../../screen/style.ts';
import type { ScreenScan } from './screen-scan.ts';
import { getIndexAtColumn } from './styles.ts';

export interface Caret {
  y: number;
  /** The index in the row's text. */
  index: number;
  /** The caret is a block character, and so is no part of the text. */
  isGlyph?: boolean;
}

const MAX_SEARCHED_ROWS = 24;
/** A single block character that follows text or a prompt. A scroll bar follows a wider gap. */
const CARET_GLYPH = /(?<=[^\s\u2580-\u259f] ?)[█▉▊▋▍▎▏](?![\u2580-\u259f])/;

/** Returns the index of a single cell that is inverse, or that follows text and has a background of its own. */
function findHighlightedCell(row: Row, line: string): number | undefined {
  let index = 0;
  for (const [runIndex, run] of row.entries()) {
    if (run.style && (run.width === 1 || run.cluster)) {
      const { inverse, bg } = parseStyle(run.style);
      const neighbours = [row[runIndex - 1], row[runIndex + 1]].map((other) => parseStyle(other?.style));
      if (inverse && !neighbours.some((style) => style.inverse)) return index;
      const hasOwnBackground = bg !== undefined && neighbours[0]?.bg !== bg && neighbours[0]?.bg === neighbours[1]?.bg;
      if (hasOwnBackground && run.text === ' ' && line.slice(Math.max(index - 2, 0), index).trim()) return index;
    }
    index += run.text.length;
  }
  return undefined;
}

export function findDrawnCaret(scan: ScreenScan, y: number): Caret | undefined {
  const line = scan.getLine(y);
  const cellIndex = findHighlightedCell(scan.getRow(y), line);
  if (cellIndex !== undefined) return { y, index: cellIndex };
  const glyphIndex = line.search(CARET_GLYPH);
  // Further block characters make the row a logo or a progress bar.
  return glyphIndex < 0 || /[\u2580-\u259f].*[\u2580-\u259f]/.test(line.trimStart().slice(1))
    ? undefined
    : { y, index: glyphIndex, isGlyph: true };
}

export const getCursorCaret = (scan: ScreenScan): Caret => ({
  y: scan.cursor.y,
  index: getIndexAtColumn(scan.getRow(scan.cursor.y), scan.cursor.x),
});

/** Yields the possible carets, the most likely first. */
export function* listCarets(scan: ScreenScan): Generator<Caret> {
  const { cursor } = scan;
  if (cursor.visible) yield getCursorCaret(scan);
  // A visible cursor after text belongs to the program that reads the keyboard, so any drawn caret is left over.
  if (cursor.visible && cursor.x > 0) return;
  const lastRow = Math.min(scan.end, scan.height - 1);
  for (let y = lastRow, textRowCount = 0; y >= 0 && textRowCount < MAX_SEARCHED_ROWS; y--) {
    if (scan.getLine(y)) textRowCount++;
    const caret = findDrawnCaret(scan, y);
    if (caret) yield caret;
  }
}

/** Returns the caret in rows `first` to `end`. A hidden cursor in the last column only marks where rendering stopped. */
export function findCaretInRows(scan: ScreenScan, first: number, end: number): Caret | undefined {
  const { x, y, visible } = scan.cursor;
  const isCursorInside = y >= first && y < end;
  if (isCursorInside && visible) return getCursorCaret(scan);
  for (let row = first; row < end; row++) {
    const caret = findDrawnCaret(scan, row);
    if (caret) return caret;
  }
  return isCursorInside && x > 0 && x + 1 < scan.width ? getCursorCaret(scan) : undefined;
}
