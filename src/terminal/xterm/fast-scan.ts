/**
 * A fast path for the contents of high-volume output: text, line ends, colours and cursor movement. Other or truncated
 * sequences go to xterm.js's parser. The resulting screen is identical to that parser's.
 */
import { BG, COLOUR, FG, HAS_EXTRA, PALETTE_16, PALETTE_256, RGB } from '../attributes.ts';
import { isPlainPen, printCodePoints, printOnRow } from './fast-print.ts';
import type { Grid } from './grid.ts';
import type { Core, Params, Pen } from './internals.ts';

export const GROUND_STATE = 0;
const [LF, CR, ESC, SPACE, SEMICOLON, BRACKET] = [0x0a, 0x0d, 0x1b, 0x20, 0x3b, 0x5b];
const [CUP, EL, SGR] = [0x48, 0x4b, 0x6d];
const ZERO = 0x30;
const MAX_VALUE = 9999;

const sequence: Params = { params: new Int32Array(16), length: 0 };

/**
 * Parses numeric parameters into `sequence`. Returns the index after them, or `end` if they exceed a limit or the
 * input.
 */
function readNumbers(codePoints: Uint32Array, start: number, end: number): number {
  const { params } = sequence;
  let paramCount = 0;
  let value = 0;
  for (let index = start; index < end && value <= MAX_VALUE && paramCount < params.length; index++) {
    const code = codePoints[index] as number;
    if (code >= ZERO && code <= ZERO + 9) {
      value = value * 10 + code - ZERO;
      continue;
    }
    params[paramCount++] = value;
    value = 0;
    if (code === SEMICOLON) continue;
    sequence.length = paramCount;
    return index;
  }
  return end;
}

/** Returns false, leaving `pen` unchanged, unless every SGR parameter is one of the common ones handled here. */
function setCommonAttributes(pen: Pen): boolean {
  const { params, length } = sequence;
  let { fg, bg } = pen;
  if (bg & HAS_EXTRA || pen.extended._ext || pen.extended._urlId) return false;
  for (let index = 0; index < length; index++) {
    const code = params[index] as number;
    const lastDigit = code % 10;
    const tens = code - lastDigit;
    let colour = 0;
    if (tens === 30 || tens === 40) {
      if (lastDigit < 8) colour = PALETTE_16 | lastDigit;
      else if (lastDigit === 9) colour = 0;
      else if (params[index + 1] === 5 && index + 2 < length) {
        index += 2;
        colour = PALETTE_256 | ((params[index] as number) & 255);
      } else if (params[index + 1] === 2 && index + 4 < length) {
        for (let channel = 2; channel <= 4; channel++)
          colour = (colour << 8) | ((params[index + channel] as number) & 255);
        colour |= RGB;
        index += 4;
      } else return false;
      if (tens === 30) fg = (fg & ~COLOUR) | colour;
      else bg = (bg & ~COLOUR) | colour;
    } else if (code === 0) fg = bg = 0;
    else if (code === 1) fg |= FG.bold;
    else if (code === 2) bg |= BG.dim;
    else if (code === 22) {
      fg &= ~FG.bold;
      bg &= ~BG.dim;
    } else if (tens === 90 && lastDigit < 8) fg = (fg & ~COLOUR) | PALETTE_16 | (lastDigit + 8);
    else return false;
  }
  pen.fg = fg;
  pen.bg = bg;
  return true;
}

export class FastScanner {
  constructor(
    private readonly core: Core,
    private readonly grid: Grid,
  ) {
    core._inputHandler._parser.setPrintHandler((codePoints, start, end) =>
      printCodePoints(core, codePoints, start, end),
    );
  }

  parse(codePoints: Uint32Array, end: number): void {
    const parser = this.core._inputHandler._parser;
    for (let index = 0; index < end;) {
      let nextIndex = parser.currentState === GROUND_STATE ? this.consumeToken(codePoints, index, end) : index;
      if (nextIndex === index) {
        do nextIndex++;
        while (nextIndex < end && codePoints[nextIndex] !== ESC && codePoints[nextIndex] !== CR);
        parser.parse(index === 0 ? codePoints : codePoints.subarray(index, nextIndex), nextIndex - index);
      }
      index = nextIndex;
    }
  }

  /** Returns the index of the first unconsumed code point, which equals `index` if nothing was consumed. */
  private consumeToken(codePoints: Uint32Array, index: number, end: number): number {
    const { core } = this;
    const input = core._inputHandler;
    const code = codePoints[index] as number;
    if (code >= SPACE) {
      return isPlainPen(core) && core.coreService.decPrivateModes.wraparound
        ? printOnRow(core, codePoints, index, end)
        : index;
    }
    let lastIndex = index;
    if (code === CR) input._activeBuffer.x = 0;
    else if (code === LF) this.handleLineFeed();
    else if (code !== ESC || codePoints[index + 1] !== BRACKET) return index;
    else {
      lastIndex = readNumbers(codePoints, index + 2, end);
      if (lastIndex === end || !this.dispatchCsi(codePoints[lastIndex] as number)) return index;
    }
    input._parser.precedingJoinState = 0;
    return lastIndex + 1;
  }

  private dispatchCsi(final: number): boolean {
    const input = this.core._inputHandler;
    if (final === SGR) return setCommonAttributes(input._curAttrData);
    if (final === CUP) return input.cursorPosition(sequence);
    return final === EL && input.eraseInLine(sequence);
  }

  private handleLineFeed(): void {
    const input = this.core._inputHandler;
    const { x, y, scrollBottom } = input._activeBuffer;
    if (x === 0 && y === scrollBottom) this.grid.scrollUp(1, false);
    else input.lineFeed();
  }
}
