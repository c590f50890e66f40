import type { Scroll } from '../../protocol/frames.ts';
import { CELL_WORDS, COLOUR } from '../attributes.ts';
import type { Core, InputHandler, Params, ScreenBuffer } from './internals.ts';
import { GridLine } from './line.ts';

export interface GridListener {
  /** Called when a line scrolls off the top of the main screen. */
  onLineScrolledOff(line: GridLine, isContinued: boolean): void;
  onScroll(top: number, bottom: number, count: number): void;
  onEraseHistory(): void;
}

/** The contents and cursors of the main or the alternate screen. */
export interface Page {
  lines: GridLine[];
  cursor: { x: number; y: number };
  savedCursor: { x: number; y: number };
}

const getLines = (buffer: ScreenBuffer): GridLine[] => buffer.lines._array as GridLine[];

export function createBlankLines(cols: number, rows: number): GridLine[] {
  const wordsPerLine = cols * CELL_WORDS;
  const storage = new Int32Array(rows * wordsPerLine);
  return Array.from(
    { length: rows },
    (_, y) => new GridLine(cols, storage.subarray(y * wordsPerLine, (y + 1) * wordsPerLine)),
  );
}

/**
 * Allocates xterm.js's lines and implements its scrolling, so that xterm.js stores no history and allocates no lines.
 */
export class Grid {
  private readonly input: InputHandler;
  private readonly bufferService: Core['_bufferService'];

  constructor(
    core: Core,
    cols: number,
    rows: number,
    private readonly listener: GridListener,
  ) {
    this.input = core._inputHandler;
    this.bufferService = core._bufferService;
    const origin = { x: 0, y: 0 };
    this.replace(cols, { lines: createBlankLines(cols, rows), cursor: origin, savedCursor: origin }, undefined);
    this.bufferService.scroll = (_erase, isWrapped = false) => this.scrollUp(1, isWrapped);
    this.enableAlternateLineReuse(this.bufferService.buffers.alt);
    const registerCountHandler = (final: string, handler: (count: number) => void): void =>
      this.input._parser.registerCsiHandler({ final }, ({ params }) => {
        handler(params[0] || 1);
        return true;
      });
    registerCountHandler('S', (count) => this.scrollUp(count, false));
    registerCountHandler('T', (count) => this.moveRows(this.input._activeBuffer.scrollTop, -count));
    registerCountHandler('L', (count) => this.moveRowsFromCursor(-count));
    registerCountHandler('M', (count) => this.moveRowsFromCursor(count));
    this.input._parser.registerCsiHandler({ final: 'J' }, (params) => this.interceptErase(params));
  }

  get cols(): number {
    return this.bufferService.cols;
  }

  get rows(): number {
    return this.bufferService.rows;
  }

  get lines(): GridLine[] {
    return getLines(this.input._activeBuffer);
  }

  get isAlternate(): boolean {
    return this.input._activeBuffer === this.bufferService.buffers.alt;
  }

  get region(): Omit<Scroll, 'count'> {
    return { top: this.input._activeBuffer.scrollTop, bottom: this.input._activeBuffer.scrollBottom };
  }

  get main(): Page {
    return getPage(this.bufferService.buffers.normal);
  }

  get alternate(): Page | undefined {
    return this.isAlternate ? getPage(this.bufferService.buffers.alt) : undefined;
  }

  /** Sets the size and contents. The alternate screen is shown if there is one. */
  replace(cols: number, main: Page, alternate: Page | undefined): void {
    const { normal, alt } = this.bufferService.buffers;
    // With empty buffers, xterm.js's `resize` has nothing to crop or reflow.
    for (const buffer of [normal, alt]) setLines(buffer, []);
    this.bufferService.resize(cols, main.lines.length);
    if (alternate) this.bufferService.buffers.activateAltBuffer();
    else this.bufferService.buffers.activateNormalBuffer();
    setPage(normal, main);
    if (alternate) setPage(alt, alternate);
  }

  setCursor({ x, y }: Page['cursor']): void {
    this.input._activeBuffer.x = x;
    this.input._activeBuffer.y = y;
  }

  /** Clears the screen. The contents of the main screen are first pushed to history. */
  clearScreen(): void {
    this.pushScreenToHistory();
    for (const line of this.lines) line.clear();
  }

  /** Only rows that scroll off row 0 of the main screen are pushed to history. */
  scrollUp(count: number, isWrapped: boolean): void {
    const { scrollTop, scrollBottom } = this.input._activeBuffer;
    const { lines } = this;
    if (scrollTop === 0 && !this.isAlternate) {
      for (let y = 0; y < count && y <= scrollBottom; y++) {
        this.listener.onLineScrolledOff(
          lines[y] as GridLine,
          y < scrollBottom ? (lines[y + 1] as GridLine).isWrapped : isWrapped,
        );
      }
    }
    this.moveRows(scrollTop, count);
    (lines[scrollBottom] as GridLine).isWrapped = isWrapped;
  }

  private moveRowsFromCursor(count: number): void {
    this.input._restrictCursor();
    const buffer = this.input._activeBuffer;
    if (buffer.y < buffer.scrollTop || buffer.y > buffer.scrollBottom) return;
    this.moveRows(buffer.y, count);
    buffer.x = 0;
  }

  /** Moves the rows from `top` to the region's bottom up, or down if `count` is negative. */
  moveRows(top: number, count: number): void {
    const { lines } = this;
    const bottom = this.input._activeBuffer.scrollBottom;
    const distance = Math.min(Math.abs(count), bottom - top + 1);
    const bg = this.input._curAttrData.bg & COLOUR;
    const from = count > 0 ? top : bottom;
    const to = count > 0 ? bottom : top;
    const step = count > 0 ? 1 : -1;
    for (let movedCount = 0; movedCount < distance; movedCount++) {
      const reusedLine = lines[from] as GridLine;
      for (let y = from; y !== to; y += step) lines[y] = lines[y + step] as GridLine;
      lines[to] = reusedLine;
      reusedLine.clear(bg);
    }
    this.listener.onScroll(top, bottom, distance * step);
  }

  private interceptErase({ params }: Params): boolean {
    if (params[0] === 2) this.pushScreenToHistory();
    if (params[0] === 3 && !this.isAlternate) this.listener.onEraseHistory();
    return false;
  }

  private pushScreenToHistory(): void {
    if (this.isAlternate) return;
    const { lines } = this;
    const lastTextRow = lines.findLastIndex((line) => line.findTextEnd(false) > 0);
    for (let y = 0; y <= lastTextRow; y++)
      this.listener.onLineScrolledOff(lines[y] as GridLine, lines[y + 1]?.isWrapped ?? false);
  }

  /** Allocates the alternate screen's lines on first use, and reuses them afterwards. */
  private enableAlternateLineReuse(alt: ScreenBuffer): void {
    alt.clear = () => {
      alt.scrollTop = 0;
      alt.scrollBottom = this.rows - 1;
    };
    alt.fillViewportRows = (erase) => {
      if (alt.lines._length === 0) setLines(alt, createBlankLines(this.cols, this.rows));
      for (const line of getLines(alt)) line.clear(erase?.bg);
    };
  }
}

function setLines(buffer: ScreenBuffer, lines: GridLine[]): void {
  buffer.lines._array = lines;
  buffer.lines._length = lines.length;
  buffer.lines._maxLength = lines.length;
}

function getPage(buffer: ScreenBuffer): Page {
  const { x, y, savedX, savedY } = buffer;
  return { lines: getLines(buffer), cursor: { x, y }, savedCursor: { x: savedX, y: savedY } };
}

function setPage(buffer: ScreenBuffer, { lines, cursor, savedCursor }: Page): void {
  setLines(buffer, lines);
  buffer.x = cursor.x;
  buffer.y = cursor.y;
  buffer.savedX = savedCursor.x;
  buffer.savedY = savedCursor.y;
  buffer.scrollTop = 0;
}
