/** Encodes compositions as minimal output for the outer terminal, which must have autowrap off. */
import type { Cursor } from '../../protocol/frames.ts';
import type { Rect } from '../../protocol/records.ts';
import type { Composition, Shift } from './compositor.ts';
import {
  type CellRow,
  type CellStyle,
  copyCells,
  countDifferences,
  countDifferencesOutside,
  createBlankGrid,
  shiftCells,
  WIDE_CONTINUATION,
} from './grid.ts';
import { reduceStyle } from './reduce-style.ts';

export interface TerminalCapabilities {
  trueColour: boolean;
  /** Left and right margins (DECLRMM) are switched on. */
  margins: boolean;
}

export interface ImageUpdate {
  /** Cells to repaint first, which erases the images on them. */
  damagedRects: Rect[];
  /** Written after the cells. It may move the cursor. */
  output: string;
}

const UNKNOWN = -1;
/** No real cell holds this value, so a cell marked with it is repainted. */
const DAMAGED = '\0';
/** Runs of unchanged cells shorter than this are rewritten, since a cursor movement would take as many bytes. */
const MIN_JUMP_COLUMNS = 5;
const MIN_ERASE_COLUMNS = 10;
/** A frame up to this size arrives in one write, and needs no synchronised output (mode 2026). */
const SMALL_FRAME_BYTES = 512;
/** Kana, ideographs and Hangul syllables: the wide characters on which all terminals agree. */
const UNAMBIGUOUS_WIDE = /^[\u3041-\u3096\u30a1-\u30ff\u4e00-\u9fa5\uac00-\ud7a3]$/;

export class Painter {
  private displayedRows: CellRow[] = [];
  private cols = 0;
  private output = '';
  private x = UNKNOWN;
  private y = UNKNOWN;
  private currentStyle: CellStyle = '';
  private scrollRegion = '';
  private isCursorVisible = false;
  private cursorShape = 0;

  constructor(private readonly capabilities: TerminalCapabilities) {}

  /** Discards the record of the displayed cells, so that the next frame clears the screen and repaints everything. */
  reset(): void {
    this.displayedRows = [];
  }

  paint({ cells, changedRows, shifts }: Composition, cursor: Cursor | undefined, images?: ImageUpdate): string {
    this.output = '';
    if (this.displayedRows.length !== cells.length || this.cols !== cells[0]?.text.length) {
      this.clear(cells[0]?.text.length ?? 0, cells.length);
      for (const y of cells.keys()) changedRows.add(y);
    } else if (images) {
      // Terminals differ in how images move in a scroll region, so shifted rows are repainted instead.
      for (const { rect } of shifts) for (let y = rect.y; y < rect.y + rect.height; y++) changedRows.add(y);
      for (const rect of images.damagedRects) this.damageCells(rect, changedRows);
    } else {
      for (const shift of shifts) this.applyShift(shift, cells, changedRows, shifts.length === 1);
    }
    for (const y of changedRows) this.paintRow(y, cells[y] as CellRow);
    // Close any open hyperlink, in case this frame is the last.
    if (this.currentStyle.includes('\n')) this.setStyle('');
    if (images?.output) {
      this.setStyle('');
      this.output += `\x1b[r${images.output}`;
      this.scrollRegion = '';
      this.x = this.y = UNKNOWN;
    }
    const isLarge = this.output.length > SMALL_FRAME_BYTES;
    if (this.isCursorVisible && (isLarge || !cursor?.visible)) {
      this.output = `\x1b[?25l${this.output}`;
      this.isCursorVisible = false;
    }
    if (cursor) this.positionCursor(cursor);
    return isLarge ? `\x1b[?2026h${this.output}\x1b[?2026l` : this.output;
  }

  private damageCells({ x, y: top, width, height }: Rect, changedRows: Set<number>): void {
    for (let y = top; y < Math.min(top + height, this.displayedRows.length); y++) {
      this.displayedRows[y]?.text.fill(DAMAGED, x, x + width);
      changedRows.add(y);
    }
  }

  private clear(cols: number, rows: number): void {
    this.displayedRows = createBlankGrid(cols, rows);
    this.cols = cols;
    this.output += '\x1b[?25l\x1b[m\x1b[r\x1b[2J';
    this.x = this.y = this.cursorShape = UNKNOWN;
    this.currentStyle = this.scrollRegion = '';
    this.isCursorVisible = false;
  }

  /** A hidden cursor is positioned too, because input methods and screen readers track it. */
  private positionCursor({ x, y, visible, shape }: Cursor): void {
    this.moveTo(x, y);
    if (!visible) return;
    if (shape !== this.cursorShape) this.output += `\x1b[${shape} q`;
    if (!this.isCursorVisible) this.output += '\x1b[?25h';
    this.cursorShape = shape;
    this.isCursorVisible = true;
  }

  /**
   * Without margins the full width scrolls and the cells beside the pane are repainted, if that costs less than not
   * scrolling.
   */
  private applyShift(shift: Shift, cells: readonly CellRow[], changedRows: Set<number>, isOnlyShift: boolean): void {
    const { rect } = shift;
    const [left, right] = this.capabilities.margins ? [rect.x, rect.x + rect.width] : [0, this.cols];
    const isWiderThanRect = right - left > rect.width;
    const shouldScroll = this.canScroll(rect, left, right) && (!isWiderThanRect || this.isScrollCheaper(shift, cells));
    if (shouldScroll) this.scroll(shift, left, right);
    if (shouldScroll && !isWiderThanRect) return;
    for (let y = rect.y; y < rect.y + rect.height; y++) {
      // Another pane's shift may move this one's rows again.
      const isUpToDate =
        shouldScroll && isOnlyShift && countDifferencesOutside(rect, this.displayedRows[y], cells[y] as CellRow) === 0;
      if (!isUpToDate) changedRows.add(y);
    }
  }

  private canScroll({ y: top, height }: Rect, left: number, right: number): boolean {
    for (let y = top; y < top + height; y++) {
      const { text } = this.displayedRows[y] as CellRow;
      if (text[left] === WIDE_CONTINUATION || (right < this.cols && text[right] === WIDE_CONTINUATION)) return false;
    }
    return right - left >= 2;
  }

  private isScrollCheaper({ rect, count }: Shift, cells: readonly CellRow[]): boolean {
    const end = rect.y + rect.height;
    let extraCost = 0;
    for (let y = rect.y; y < end; y++) {
      const shiftedRow = y + count >= rect.y && y + count < end ? this.displayedRows[y + count] : undefined;
      const targetRow = cells[y] as CellRow;
      extraCost += shiftedRow
        ? countDifferencesOutside(rect, shiftedRow, targetRow)
        : countDifferences(undefined, targetRow, 0, this.cols);
    }
    for (let y = rect.y; y < end && extraCost >= 0; y++)
      extraCost -= countDifferences(this.displayedRows[y], cells[y] as CellRow, 0, this.cols);
    return extraCost < 0;
  }

  private scroll({ rect, count }: Shift, left: number, right: number): void {
    const hasMargins = right - left < this.cols;
    this.setStyle('');
    const region = `\x1b[${rect.y + 1};${rect.y + rect.height}r`;
    // Setting either pair of margins moves the cursor to the home position.
    if (region !== this.scrollRegion || hasMargins) this.x = this.y = UNKNOWN;
    if (region !== this.scrollRegion) this.output += region;
    this.scrollRegion = region;
    const scrollSequence = `\x1b[${Math.abs(count) === 1 ? '' : Math.abs(count)}${count > 0 ? 'S' : 'T'}`;
    this.output += hasMargins ? `\x1b[${left + 1};${right}s${scrollSequence}\x1b[s` : scrollSequence;

    shiftCells(this.displayedRows, { ...rect, x: left, width: right - left }, count);
  }

  private paintRow(y: number, targetRow: CellRow): void {
    const displayedRow = this.displayedRows[y] as CellRow;
    const { text, style } = targetRow;
    for (let x = 0; x < this.cols; x++) {
      if (text[x] === displayedRow.text[x] && style[x] === displayedRow.style[x]) continue;
      if (text[x] === WIDE_CONTINUATION) x--;
      this.advanceCursor(x, y, targetRow);
      this.setStyle(style[x] as CellStyle);
      const end = this.eraseBlanks(x, targetRow) ?? this.writeCell(x, targetRow, displayedRow);
      copyCells(displayedRow, targetRow, x, end);
      x = end - 1;
    }
  }

  /** Erases a long run of unstyled blanks and returns its end column, or undefined if the run is too short. */
  private eraseBlanks(x: number, { text, style }: CellRow): number | undefined {
    let end = x;
    while (text[end] === ' ' && style[end] === '') end++;
    if (end === this.cols && end > x) this.output += '\x1b[K';
    else if (end - x >= MIN_ERASE_COLUMNS) this.output += `\x1b[${end - x}X`;
    else return undefined;
    return end;
  }

  private writeCell(x: number, targetRow: CellRow, displayedRow: CellRow): number {
    const text = targetRow.text[x] as string;
    const end = targetRow.text[x + 1] === WIDE_CONTINUATION ? x + 2 : x + 1;
    const hasKnownWidth = end === x + 1 ? text.length === 1 : UNAMBIGUOUS_WIDE.test(text);
    // Erase first, in case the terminal draws the character narrower; repaint the next cells, in case it draws it
    // wider.
    this.output += hasKnownWidth ? text : `\x1b[${end - x}X${text}`;
    if (!hasKnownWidth && text.length > 1) displayedRow.text.fill(DAMAGED, end, x + text.length);
    this.x = hasKnownWidth && end < this.cols ? end : UNKNOWN;
    return end;
  }

  private advanceCursor(x: number, y: number, { text, style }: CellRow): void {
    if (y === this.y && this.x !== UNKNOWN && x > this.x && x - this.x < MIN_JUMP_COLUMNS) {
      const skippedText = text.slice(this.x, x).join('');
      if (/^[ -~]+$/.test(skippedText) && style.slice(this.x, x).every((other) => other === this.currentStyle)) {
        this.output += skippedText;
        this.x = x;
      }
    }
    this.moveTo(x, y);
  }

  private moveTo(x: number, y: number): void {
    if (y !== this.y) this.output += x ? `\x1b[${y + 1};${x + 1}H` : `\x1b[${y + 1}H`;
    else if (x !== this.x) this.output += x ? `\x1b[${x + 1}G` : '\r';
    this.x = x;
    this.y = y;
  }

  private setStyle(cellStyle: CellStyle): void {
    if (cellStyle === this.currentStyle) return;
    const [style = '', link = ''] = cellStyle.split('\n');
    const [oldStyle, oldLink = ''] = this.currentStyle.split('\n');
    if (style !== oldStyle) {
      const parameters = this.capabilities.trueColour ? style : reduceStyle(style);
      this.output += `\x1b[${oldStyle && parameters ? '0;' : ''}${parameters}m`;
    }
    if (link !== oldLink) this.output += `\x1b]8;;${link.replace(/\p{Cc}/gu, '')}\x1b\\`;
    this.currentStyle = cellStyle;
  }
}
