/**
 * Rows are packed as records, each of which has a body and a shape.
 *
 * The body is bytes: a printable ASCII byte is one cell, any other code point is three bytes of seven bits with the top
 * bit set, and bytes below 0x20 are the opcodes defined here. Numbers use six bits per byte with the top bit set, so
 * `END` occurs only as the last byte of a body.
 *
 * The shape is 16-bit words: `runs << 1 | continues the previous record`, then `runs` character counts, alternately
 * narrow and wide. Shapes alone determine how text wraps at any width, so bodies stay compressed during a resize.
 */
export const SET_FG = 1;
export const SET_BG = 2;
/** Followed by the underline attributes, then the link's length and UTF-16 code units. */
export const SET_EXTRA = 3;
export const TOGGLE_WIDE = 4;
/** Followed by a length and that many UTF-16 code units. */
export const COMBINED_CELL = 5;
/** The cells after this opcode are styled blanks, which are clipped at the right edge and never wrap. */
export const TAIL = 6;
export const END = 10;

export const HIGH_BIT = 0x80;
export const CONTINUATION_BIT = 0x40;

export interface Records {
  body: Buffer;
  shapes: Uint16Array;
}

/** A width-independent text offset is `index of the line's first record * OFFSETS_PER_LINE + column in the line`. */
export const OFFSETS_PER_LINE = 2 ** 32;

/** Returns the row count of the records at width `cols`. Appends each row's text offset to `starts`, if passed. */
export function wrapShapes(shapes: Uint16Array, cols: number, starts?: number[]): number {
  let rowCount = 0;
  let x = 0;
  let textOffset = 0;
  for (let wordIndex = 0, record = 0; wordIndex < shapes.length; record++) {
    const header = shapes[wordIndex++] as number;
    if (!(header & 1) || record === 0) {
      rowCount++;
      x = 0;
      textOffset = record * OFFSETS_PER_LINE;
      starts?.push(textOffset);
    }
    for (let run = 0; run < header >> 1; run++) {
      const isWide = run & 1;
      let columns = (shapes[wordIndex++] as number) << isWide;
      while (x + columns > cols) {
        const fittingColumns = ((cols - x) >> isWide) << isWide;
        textOffset += x + fittingColumns;
        columns -= fittingColumns;
        x = 0;
        rowCount++;
        starts?.push(textOffset);
      }
      x += columns;
    }
  }
  return rowCount;
}

/** Returns the offsets at which the record with index `record` begins in `body` and in `shapes`. */
export function findRecord({ body, shapes }: Records, record: number): { byte: number; word: number } {
  let byte = 0;
  let word = 0;
  for (let skipped = 0; skipped < record; skipped++) {
    byte = body.indexOf(END, byte) + 1;
    word += 1 + ((shapes[word] as number) >> 1);
  }
  return { byte, word };
}
