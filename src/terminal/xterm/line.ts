import type { Row } from '../../protocol/frames.ts';
import {
  CELL_WORDS,
  CODE_POINT,
  COMBINED,
  type ExtraAttributes,
  HAS_EXTRA,
  HAS_TEXT,
  NARROW,
  WIDE,
} from '../attributes.ts';
import { type Attributes, type BufferLine, type Cell, XtermBufferLine } from './internals.ts';

/** In UTF-16 code units: enough for any emoji sequence, while limiting the number of combining marks. */
export const MAX_CELL_TEXT_LENGTH = 32;
const SPACE = 0x20;

/** An xterm.js line that tracks its used column count and invalidates its cached row and text on each change. */
export class GridLine extends XtermBufferLine {
  /** Every cell from this column on is empty and has default attributes. */
  usedColumns = 0;
  /** Whether any cell has had combined text or `ExtraAttributes`. */
  hasComplexCells = false;
  cachedRow: Row | undefined = undefined;
  cachedText: string | undefined = undefined;

  /** `storage` is the backing array for the cells. */
  constructor(cols: number, storage: Int32Array = new Int32Array(cols * CELL_WORDS)) {
    super(0);
    this._data = storage;
    this.length = cols;
    this.eraseCells(0, cols, 0);
  }

  get cells(): Int32Array {
    return this._data;
  }

  /** Must be called after writing to `cells` before column `end`. */
  markDirty(end: number): void {
    if (end > this.usedColumns) this.usedColumns = Math.min(end, this.length);
    this.cachedRow = undefined;
    this.cachedText = undefined;
  }

  clear(bg = 0): void {
    const end = bg ? this.length : this.usedColumns;
    this.eraseCells(0, end, bg);
    this.usedColumns = 0;
    this.markDirty(bg ? end : 0);
    this.isWrapped = false;
    if (!this.hasComplexCells) return;
    this.hasComplexCells = false;
    this._combined = {};
    this._extendedAttrs = {};
  }

  /** Whether a wide character starts at `x` and fits on the line. */
  isWide(x: number): boolean {
    return (this._data[x * CELL_WORDS] as number) >= WIDE && x + 1 < this.length;
  }

  /** Returns a space for an empty cell, and for the remaining half of a partly overwritten wide character. */
  getCellText(x: number): string {
    const content = this._data[x * CELL_WORDS] as number;
    if (content < NARROW || !(content & HAS_TEXT) || (content >= WIDE && x + 1 === this.length)) return ' ';
    return content & COMBINED ? (this._combined[x] as string) : String.fromCodePoint(content & CODE_POINT);
  }

  getExtra(x: number): ExtraAttributes | undefined {
    if (!((this._data[x * CELL_WORDS + 2] as number) & HAS_EXTRA)) return undefined;
    const extended = this._extendedAttrs[x];
    return extended && { underline: extended._ext, link: extended._urlId || undefined };
  }

  setCombined(x: number, text: string): void {
    this.hasComplexCells = true;
    this._combined[x] = text;
  }

  setExtra(x: number, { underline, link }: ExtraAttributes): void {
    this.hasComplexCells = true;
    this._extendedAttrs[x] = { _ext: underline, _urlId: link ?? 0 };
  }

  /** Returns the column after the last written cell. Trailing spaces count only if `withSpaces` is set. */
  findTextEnd(withSpaces: boolean): number {
    for (let x = this.usedColumns - 1; x >= 0; x--) {
      const content = this._data[x * CELL_WORDS] as number;
      if (!(content & HAS_TEXT)) continue;
      if (this.isWide(x)) return x + 2;
      if (withSpaces || (content >= NARROW && content < WIDE && content !== (NARROW | SPACE))) return x + 1;
    }
    return 0;
  }

  /** xterm.js leaves `isWrapped` set after this line is erased or the previous line is shortened, so check both. */
  isContinuationAfter(previousLineWidth: number): boolean {
    return this.isWrapped && previousLineWidth + (this.isWide(0) ? 2 : 1) > this.length && this.findTextEnd(true) > 0;
  }

  override setCell(x: number, cell: Cell): void {
    super.setCell(x, cell);
    if (cell.content & COMBINED || cell.bg & HAS_EXTRA) this.hasComplexCells = true;
    this.markDirty(cell.content === NARROW && !(cell.fg | cell.bg) ? 0 : x + 1);
  }

  override setCellFromCodepoint(x: number, codePoint: number, width: number, attributes: Attributes): void {
    super.setCellFromCodepoint(x, codePoint, width, attributes);
    if (attributes.bg & HAS_EXTRA) this.hasComplexCells = true;
    this.markDirty(x + 1);
  }

  override addCodepointToCell(x: number, codePoint: number, width: number): void {
    const content = this._data[x * CELL_WORDS];
    if (content === undefined || (content & COMBINED && this.getCellText(x).length >= MAX_CELL_TEXT_LENGTH)) return;
    // A combining mark needs a base character, or it would occupy no column on the viewer's terminal.
    if (!(content & HAS_TEXT)) this._data[x * CELL_WORDS] = NARROW | SPACE;
    super.addCodepointToCell(x, codePoint, width);
    this.hasComplexCells = true;
    this.markDirty(x + 1);
  }

  override replaceCells(from: number, to: number, cell: Cell, respectProtection = false): void {
    if (respectProtection) {
      super.replaceCells(from, to, cell, true);
      return;
    }
    const end = Math.min(to, cell.bg ? this.length : this.usedColumns);
    const start = from > 0 && this.getWidth(from - 1) === 2 ? from - 1 : from;
    if (start >= end) return;
    const eraseEnd = end < this.length && this.getWidth(end - 1) === 2 ? end + 1 : end;
    this.eraseCells(start, eraseEnd, cell.bg);
    if (!cell.bg && eraseEnd >= this.usedColumns) this.usedColumns = start;
    this.markDirty(cell.bg ? eraseEnd : 0);
  }

  override fill(cell: Cell, respectProtection = false): void {
    if (respectProtection || cell.content !== NARROW) super.fill(cell, respectProtection);
    else this.clear(cell.bg);
  }

  override copyCellsFrom(source: BufferLine, from: number, to: number, count: number, inReverse: boolean): void {
    super.copyCellsFrom(source, from, to, count, inReverse);
    this.hasComplexCells = true;
    this.markDirty(to + count);
  }

  private eraseCells(from: number, to: number, bg: number): void {
    const cells = this._data;
    for (let offset = from * CELL_WORDS, end = to * CELL_WORDS; offset < end; offset += CELL_WORDS) {
      cells[offset] = NARROW;
      cells[offset + 1] = 0;
      cells[offset + 2] = bg;
    }
  }
}
