/** A fast path for printing ordinary text, which produces exactly the same screen as xterm.js. */
import { getCharacterWidth, getNextJoinState, isJoinedToPrevious } from '../../screen/width.ts';
import { CELL_WORDS, HAS_EXTRA, NARROW, WIDE } from '../attributes.ts';
import type { Core } from './internals.ts';
import type { GridLine } from './line.ts';

const SPACE = 0x20;
const DELETE = 0x7f;
const FIRST_AFTER_C1 = 0xa0;

export const isPlainPen = (core: Core): boolean =>
  !(
    core._charsetService.charset ||
    core.coreService.modes.insertMode ||
    core._inputHandler._curAttrData.bg & HAS_EXTRA
  );

/**
 * Prints non-combining characters that fit on the cursor's row. Returns the index of the first unprinted code point.
 */
export function printOnRow(core: Core, codePoints: Uint32Array, start: number, end: number): number {
  const { _activeBuffer: buffer, _curAttrData: pen, _parser: parser } = core._inputHandler;
  const line = buffer.lines._array[buffer.y] as GridLine;
  const cells = line._data;
  const fg = pen.fg | 0;
  const bg = pen.bg | 0;
  let offset = buffer.x * CELL_WORDS;
  if (offset > 0 && (cells[offset - CELL_WORDS] as number) >= WIDE) return start;
  let joinState = parser.precedingJoinState;
  let index = start;
  while (index < end && offset < cells.length) {
    let codePoint = codePoints[index] as number;
    if (codePoint >= SPACE && codePoint < DELETE) {
      const asciiEnd = Math.min(end, index + (cells.length - offset) / CELL_WORDS);
      do {
        cells[offset] = NARROW | codePoint;
        cells[offset + 1] = fg;
        cells[offset + 2] = bg;
        offset += CELL_WORDS;
        codePoint = codePoints[++index] as number;
      } while (index < asciiEnd && codePoint >= SPACE && codePoint < DELETE);
      joinState = getNextJoinState(codePoints[index - 1] as number, 0);
      continue;
    }
    if (codePoint < FIRST_AFTER_C1) break;
    const nextJoinState = getNextJoinState(codePoint, joinState);
    const width = getCharacterWidth(nextJoinState);
    if (isJoinedToPrevious(nextJoinState) || offset + width * CELL_WORDS > cells.length) break;
    cells[offset] = (width === 2 ? WIDE : NARROW) | codePoint;
    cells[offset + 1] = fg;
    cells[offset + 2] = bg;
    if (width === 2) {
      cells[offset + 3] = 0;
      cells[offset + 4] = fg;
      cells[offset + 5] = bg;
    }
    offset += width * CELL_WORDS;
    joinState = nextJoinState;
    index++;
  }
  if (index === start) return start;
  buffer.x = offset / CELL_WORDS;
  parser.precedingJoinState = joinState;
  line.markDirty(buffer.x);
  if (offset < cells.length && cells[offset] === 0) line.setCellFromCodepoint(buffer.x, 0, 1, pen);
  return index;
}

export function printCodePoints(core: Core, codePoints: Uint32Array, start: number, end: number): void {
  const input = core._inputHandler;
  if (!isPlainPen(core)) {
    input.print(codePoints, start, end);
    return;
  }
  for (let index = start; index < end;) {
    index = printOnRow(core, codePoints, index, end);
    if (index === end) return;
    // Without wraparound, the result at the right edge depends on how the text is split across calls.
    const stopIndex = core.coreService.decPrivateModes.wraparound ? index + 1 : end;
    input.print(codePoints, index, stopIndex);
    index = stopIndex;
  }
}
