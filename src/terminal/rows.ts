/** Converts a line's cells to text, and to the runs that are sent to viewers. */

import type { Row, Run } from '../protocol/frames.ts';
import { createRun } from '../screen/cells.ts';
import { BLANK_ROW } from '../screen/frames.ts';
import { CELL_WORDS, getStyle, HAS_EXTRA, NARROW } from './attributes.ts';
import { appendImageCell } from './images/cells.ts';
import type { GridLine } from './xterm/line.ts';

/** A row's links are dropped after this many characters of link targets, because every run repeats its target. */
export const MAX_LINK_LENGTH_PER_ROW = 16_384;

const SPACE = 0x20;
const MAX_BMP_CODE_POINT = 0xffff;

/** Returns the text of columns `from` up to but excluding `to`. */
export function getTextBetween(line: GridLine, from: number, to: number): string {
  const { cells } = line;
  const codeUnits = new Array<number>(to - from);
  let length = 0;
  for (let x = from; x < to; x++) {
    const content = cells[x * CELL_WORDS] as number;
    if ((content ^ NARROW) <= MAX_BMP_CODE_POINT) {
      codeUnits[length++] = content ^ NARROW || SPACE;
      continue;
    }
    const text = line.getCellText(x);
    for (let index = 0; index < text.length; index++) codeUnits[length++] = text.charCodeAt(index);
    if (line.isWide(x)) x++;
  }
  if (length < codeUnits.length) codeUnits.length = length;
  return String.fromCharCode.apply(null, codeUnits);
}

/** Returns the text of `line` without trailing spaces. */
export function getLineText(line: GridLine): string {
  line.cachedText ??= getTextBetween(line, 0, line.findTextEnd(false));
  return line.cachedText;
}

function findVisibleEnd({ cells, usedColumns }: GridLine): number {
  for (let x = usedColumns; x > 0; x--) {
    const offset = (x - 1) * CELL_WORDS;
    if (((cells[offset] as number) | SPACE) !== (NARROW | SPACE) || cells[offset + 1] || cells[offset + 2]) return x;
  }
  return 0;
}

/** Returns the end column of the run of single-code-unit cells that have the same attributes as the cell at `from`. */
function findRunEnd(line: GridLine, from: number, limit: number): number {
  const { cells } = line;
  const fg = cells[from * CELL_WORDS + 1];
  const bg = cells[from * CELL_WORDS + 2] as number;
  if (bg & HAS_EXTRA) return from + 1;
  let x = from + 1;
  for (let offset = x * CELL_WORDS; x < limit; x++, offset += CELL_WORDS) {
    if (
      ((cells[offset] as number) ^ NARROW) > MAX_BMP_CODE_POINT ||
      cells[offset + 1] !== fg ||
      cells[offset + 2] !== bg
    )
      break;
  }
  return x;
}

function buildRow(line: GridLine): Row {
  const { cells } = line;
  const end = findVisibleEnd(line);
  const row: Run[] = [];
  let totalLinkLength = 0;
  for (let x = 0; x < end;) {
    const offset = x * CELL_WORDS;
    const extra = line.getExtra(x);
    const style =
      getStyle(cells[offset + 1] as number, cells[offset + 2] as number, extra?.underline ?? 0) || undefined;
    const link = totalLinkLength < MAX_LINK_LENGTH_PER_ROW ? extra?.link : undefined;
    const isSimple = ((cells[offset] as number) ^ NARROW) <= MAX_BMP_CODE_POINT;
    const width = isSimple ? findRunEnd(line, x, end) - x : line.isWide(x) ? 2 : 1;
    const text = isSimple ? getTextBetween(line, x, x + width) : line.getCellText(x);
    if (width === 1 && appendImageCell(row, line, x, text)) {
      x++;
      continue;
    }
    const cluster = !isSimple && (width > 1 || text.length > 1);
    const lastRun = row[row.length - 1];
    if (lastRun && !cluster && !lastRun.cluster && !lastRun.image && lastRun.style === style && lastRun.link === link) {
      lastRun.text += text;
      lastRun.width += width;
    } else {
      row.push(createRun(text, width, style, link, cluster));
      totalLinkLength += link?.length ?? 0;
    }
    x += width;
  }
  return trimTrailingSpaces(row);
}

// Trims unstyled trailing spaces, which occur because some attributes, such as erase protection, are invisible.
function trimTrailingSpaces(row: Run[]): Row {
  const lastRun = row[row.length - 1];
  if (lastRun && !lastRun.style && !lastRun.link && !lastRun.cluster && !lastRun.image && lastRun.text.endsWith(' ')) {
    while (lastRun.text[lastRun.width - 1] === ' ') lastRun.width--;
    lastRun.text = lastRun.text.slice(0, lastRun.width);
    if (lastRun.width === 0) row.pop();
  }
  return row.length > 0 ? row : BLANK_ROW;
}

/** Returns the same cached object until `line` changes. */
export function getLineRow(line: GridLine): Row {
  line.cachedRow ??= buildRow(line);
  return line.cachedRow;
}
