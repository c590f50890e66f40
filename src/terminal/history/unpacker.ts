import { CELL_WORDS, COMBINED, type ExtraAttributes, HAS_EXTRA, NARROW, WIDE } from '../attributes.ts';
import { GridLine } from '../xterm/line.ts';
import {
  COMBINED_CELL,
  CONTINUATION_BIT,
  END,
  findRecord,
  HIGH_BIT,
  type Records,
  SET_BG,
  SET_EXTRA,
  SET_FG,
  TAIL,
  TOGGLE_WIDE,
} from './format.ts';

const SPACE = 0x20;

/** Decodes records into rows of width `cols`, one row at a time. */
export class Unpacker {
  private readonly body: Buffer;
  private readonly shapes: Uint16Array;
  private byteOffset: number;
  private wordOffset: number;
  private fg = 0;
  private bg = 0;
  private extra: ExtraAttributes | undefined = undefined;
  private isWide = false;
  private continues: boolean;

  constructor(
    records: Records,
    firstRecord: number,
    private readonly cols: number,
  ) {
    const { byte, word } = findRecord(records, firstRecord);
    this.body = records.body;
    this.shapes = records.shapes;
    this.byteOffset = byte;
    this.wordOffset = word;
    this.continues = this.isContinuationRecord();
  }

  /** Fills `line` with the next row. */
  readRow(line = new GridLine(this.cols)): GridLine {
    line.clear();
    line.isWrapped = this.continues;
    this.continues = true;
    let x = 0;
    for (;;) {
      x = this.readText(line, x);
      const code = this.body[this.byteOffset] ?? END;
      if (code !== END && code !== TAIL) return line;
      this.wordOffset += 1 + ((this.shapes[this.wordOffset] as number) >> 1);
      this.continues = this.isContinuationRecord();
      // The text of a continuation record overwrites this record's tail.
      if (code === TAIL) {
        this.byteOffset++;
        this.isWide = false;
        const end = this.readText(line, x);
        for (let blank = x; blank < end; blank++) line.cells[blank * CELL_WORDS] = NARROW;
      }
      this.byteOffset =
        this.body[this.byteOffset] === END ? this.byteOffset + 1 : this.body.indexOf(END, this.byteOffset) + 1;
      this.fg = 0;
      this.bg = 0;
      this.isWide = false;
      if (!this.continues) return line;
    }
  }

  private isContinuationRecord(): boolean {
    return ((this.shapes[this.wordOffset] ?? 0) & 1) === 1;
  }

  /** Stops at the end of the record's text, or before a character that does not fit. */
  private readText(line: GridLine, start: number): number {
    const { body, cols } = this;
    const { cells } = line;
    let x = start;
    for (;;) {
      if (!this.isWide && !(this.bg & HAS_EXTRA)) x = this.readAscii(cells, x);
      const code = body[this.byteOffset] ?? END;
      if (code === END || code === TAIL) break;
      if (code < SPACE && code !== COMBINED_CELL) {
        this.readAttribute(code);
        continue;
      }
      const width = this.isWide ? 2 : 1;
      if (x + width > cols) break;
      this.byteOffset++;
      let content = code;
      if (code >= HIGH_BIT) {
        content =
          ((code & 127) << 14) |
          (((body[this.byteOffset++] as number) & 127) << 7) |
          ((body[this.byteOffset++] as number) & 127);
      } else if (code === COMBINED_CELL) {
        const text = this.readString();
        content = text === ' ' ? SPACE : COMBINED;
        line.setCombined(x, text);
      }
      content |= this.isWide ? WIDE : NARROW;
      for (const end = x + width; x < end; x++, content = 0) {
        cells[x * CELL_WORDS] = content;
        cells[x * CELL_WORDS + 1] = this.fg;
        cells[x * CELL_WORDS + 2] = this.bg;
        if (this.bg & HAS_EXTRA && this.extra) line.setExtra(x, this.extra);
      }
    }
    line.markDirty(x);
    return x;
  }

  private readAscii(cells: Int32Array, start: number): number {
    const { body, fg, bg } = this;
    const end = Math.min(body.length, this.byteOffset + this.cols - start);
    let byte = this.byteOffset;
    for (let cellOffset = start * CELL_WORDS; byte < end; byte++, cellOffset += CELL_WORDS) {
      const code = body[byte] as number;
      if (code < SPACE || code >= HIGH_BIT) break;
      cells[cellOffset] = NARROW | code;
      cells[cellOffset + 1] = fg;
      cells[cellOffset + 2] = bg;
    }
    const x = start + byte - this.byteOffset;
    this.byteOffset = byte;
    return x;
  }

  private readAttribute(code: number): void {
    this.byteOffset++;
    if (code === SET_FG) this.fg = this.readColour();
    else if (code === SET_BG) this.bg = this.readColour();
    else if (code === TOGGLE_WIDE) this.isWide = !this.isWide;
    else if (code === SET_EXTRA) this.extra = { underline: this.readNumber(), link: this.readString() || undefined };
  }

  private readNumber(): number {
    let value = 0;
    for (let shift = 0; ; shift += 6) {
      const byte = this.body[this.byteOffset++] as number;
      value |= (byte & 63) << shift;
      if (!(byte & CONTINUATION_BIT)) return value;
    }
  }

  private readColour(): number {
    const rotated = this.readNumber();
    return (rotated >>> 8) | (rotated << 24);
  }

  private readString(): string {
    const codeUnits: number[] = [];
    for (let remaining = this.readNumber(); remaining > 0; remaining--) codeUnits.push(this.readNumber());
    return String.fromCharCode.apply(null, codeUnits);
  }
}
