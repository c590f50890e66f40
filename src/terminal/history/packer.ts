import { CELL_WORDS, CODE_POINT, COMBINED, type ExtraAttributes, HAS_EXTRA, NARROW, WIDE } from '../attributes.ts';
import { MAX_LINK_LENGTH_PER_ROW } from '../rows.ts';
import { type GridLine, MAX_CELL_TEXT_LENGTH } from '../xterm/line.ts';
import type { BlockData } from './block.ts';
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
const MAX_CELL_BYTES = 18;
const MAX_COMPLEX_CELL_BYTES = MAX_CELL_BYTES + 16 + 3 * (MAX_CELL_TEXT_LENGTH + 2);

function writeNumber(body: Buffer, start: number, value: number): number {
  let offset = start;
  let remainingBits = value;
  for (; remainingBits >>> 6; remainingBits >>>= 6) body[offset++] = HIGH_BIT | CONTINUATION_BIT | (remainingBits & 63);
  body[offset] = HIGH_BIT | remainingBits;
  return offset + 1;
}

/** Rotates the flags and colour mode into the low bits, which gives palette colours a short encoding. */
function writeColour(body: Buffer, offset: number, code: number, word: number): number {
  body[offset] = code;
  return writeNumber(body, offset + 1, (word << 8) | (word >>> 24));
}

function writeText(body: Buffer, start: number, text: string): number {
  let offset = writeNumber(body, start, text.length);
  for (let index = 0; index < text.length; index++) offset = writeNumber(body, offset, text.charCodeAt(index));
  return offset;
}

/** Encodes lines as records in growable buffers. */
export class Packer {
  byteLength = 0;
  recordCount = 0;
  private body: Buffer = Buffer.alloc(0);
  private shapes = new Uint16Array(0);
  private wordLength = 0;
  private extra: ExtraAttributes | undefined = undefined;
  private totalLinkLength = 0;

  /** Valid until the next change. */
  get records(): Records {
    return { body: this.body.subarray(0, this.byteLength), shapes: this.shapes.subarray(0, this.wordLength) };
  }

  /** Valid until the next change. */
  toBlockData(id: number): BlockData {
    return { ...this.records, id, count: this.recordCount, rawLength: this.byteLength, compressed: false };
  }

  load({ body, shapes }: Records, recordCount: number): void {
    this.truncate(0);
    this.reserve(body.length, shapes.length);
    this.body.set(body);
    this.shapes.set(shapes);
    this.byteLength = body.length;
    this.wordLength = shapes.length;
    this.recordCount = recordCount;
  }

  truncate(recordCount: number): void {
    const { byte, word } = findRecord({ body: this.body, shapes: this.shapes }, recordCount);
    this.byteLength = byte;
    this.wordLength = word;
    this.recordCount = recordCount;
  }

  /** The cells before `textEnd` are text, which rewraps. */
  add(line: GridLine, textEnd: number, continues: boolean): void {
    const { cells, usedColumns, hasComplexCells } = line;
    const maxBytes = hasComplexCells
      ? usedColumns * MAX_COMPLEX_CELL_BYTES + MAX_LINK_LENGTH_PER_ROW * 3
      : usedColumns * MAX_CELL_BYTES;
    this.reserve(maxBytes + 2, usedColumns + 2);
    const { body, shapes } = this;
    let offset = this.byteLength;
    let word = this.wordLength + 1;
    let fg = 0;
    let bg = 0;
    let isWide = false;
    let runStart = 0;
    this.extra = undefined;
    this.totalLinkLength = 0;
    for (let x = 0, cell = 0; x < textEnd; x++, cell += CELL_WORDS) {
      const content = cells[cell] as number;
      if (cells[cell + 1] !== fg) {
        fg = cells[cell + 1] as number;
        offset = writeColour(body, offset, SET_FG, fg);
      }
      if (cells[cell + 2] !== bg) {
        bg = cells[cell + 2] as number;
        offset = writeColour(body, offset, SET_BG, bg);
      }
      if (bg & HAS_EXTRA) offset = this.writeExtra(offset, line.getExtra(x));
      if ((content ^ NARROW) < HIGH_BIT && !isWide) {
        body[offset++] = content & 0x7f || SPACE;
        continue;
      }
      if (line.isWide(x) !== isWide) {
        shapes[word++] = isWide ? (x - runStart) >> 1 : x - runStart;
        runStart = x;
        isWide = !isWide;
        body[offset++] = TOGGLE_WIDE;
      }
      const codePoint = content & CODE_POINT;
      if (content & COMBINED || content < NARROW || (content >= WIDE && !isWide)) {
        body[offset] = COMBINED_CELL;
        offset = writeText(body, offset + 1, line.getCellText(x));
      } else if (codePoint < HIGH_BIT) {
        body[offset++] = codePoint || SPACE;
      } else {
        body[offset++] = HIGH_BIT | (codePoint >> 14);
        body[offset++] = HIGH_BIT | (codePoint >> 7);
        body[offset++] = HIGH_BIT | codePoint;
      }
      if (isWide) {
        x++;
        cell += CELL_WORDS;
      }
    }
    shapes[word++] = isWide ? (textEnd - runStart) >> 1 : textEnd - runStart;
    shapes[this.wordLength] = ((word - this.wordLength - 1) << 1) | (continues ? 1 : 0);
    if (textEnd < usedColumns) offset = this.writeTail(offset, line, textEnd);
    body[offset] = END;
    this.byteLength = offset + 1;
    this.wordLength = word;
    this.recordCount++;
  }

  private writeTail(start: number, line: GridLine, from: number): number {
    const { body } = this;
    const { cells } = line;
    let end = line.usedColumns;
    while (end > from && !cells[end * CELL_WORDS - 2] && !cells[end * CELL_WORDS - 1]) end--;
    if (end === from) return start;
    body[start] = TAIL;
    let offset = start + 1;
    for (let x = from, cell = x * CELL_WORDS; x < end; x++, cell += CELL_WORDS) {
      const fg = cells[cell + 1] as number;
      const bg = cells[cell + 2] as number;
      if (x === from || fg !== cells[cell - 2]) offset = writeColour(body, offset, SET_FG, fg);
      if (x === from || bg !== cells[cell - 1]) offset = writeColour(body, offset, SET_BG, bg);
      if (bg & HAS_EXTRA) offset = this.writeExtra(offset, line.getExtra(x));
      body[offset++] = SPACE;
    }
    return offset;
  }

  private writeExtra(offset: number, extra: ExtraAttributes = { underline: 0, link: undefined }): number {
    if (this.extra?.underline === extra.underline && this.extra.link === extra.link) return offset;
    this.extra = extra;
    this.totalLinkLength += extra.link?.length ?? 0;
    const link = this.totalLinkLength <= MAX_LINK_LENGTH_PER_ROW ? extra.link : undefined;
    this.body[offset] = SET_EXTRA;
    return writeText(this.body, writeNumber(this.body, offset + 1, extra.underline), link ?? '');
  }

  private reserve(bytes: number, words: number): void {
    if (this.byteLength + bytes > this.body.length) {
      const body = Buffer.allocUnsafeSlow(Math.ceil((this.byteLength + bytes) * 1.5));
      this.body.copy(body, 0, 0, this.byteLength);
      this.body = body;
    }
    if (this.wordLength + words > this.shapes.length) {
      const shapes = new Uint16Array((this.wordLength + words) * 2);
      shapes.set(this.shapes);
      this.shapes = shapes;
    }
  }
}
