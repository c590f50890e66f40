/** The three 32-bit words of a cell (content, foreground, background), in the layout that xterm.js uses. */

export const CELL_WORDS = 3;

export const CODE_POINT = 0x1fffff;
/** The cell's text consists of several code points, which are stored in the line's `_combined` table. */
export const COMBINED = 0x200000;
export const HAS_TEXT = CODE_POINT | COMBINED;
export const WIDTH_SHIFT = 22;
/** A content word with only the width bits set is an empty cell. The content word after a wide cell is 0. */
export const NARROW = 1 << WIDTH_SHIFT;
export const WIDE = 2 << WIDTH_SHIFT;

export const COLOUR = 0x3ffffff;
export const PALETTE_16 = 0x1000000;
export const PALETTE_256 = 0x2000000;
export const RGB = 0x3000000;

export const FG = {
  inverse: 1 << 26,
  bold: 1 << 27,
  underline: 1 << 28,
  blink: 1 << 29,
  hidden: 1 << 30,
  strike: 1 << 31,
};
export const BG = { italic: 1 << 26, dim: 1 << 27, overline: 1 << 30 };
/** A flag in the background word: the cell has `ExtraAttributes`. */
export const HAS_EXTRA = 1 << 28;

export interface ExtraAttributes {
  /** The underline's colour in the low 26 bits, and its style in the bits above. */
  underline: number;
  link: string | undefined;
}

const FG_CODES = [
  [FG.bold, 1],
  [FG.blink, 5],
  [FG.inverse, 7],
  [FG.hidden, 8],
  [FG.strike, 9],
] as const;
const BG_CODES = [
  [BG.dim, 2],
  [BG.italic, 3],
  [BG.overline, 53],
] as const;

const splitChannels = (colour: number): number[] => [(colour >> 16) & 255, (colour >> 8) & 255, colour & 255];

function formatColourCodes(colour: number, base: 30 | 40): string {
  const index = colour & 255;
  if ((colour & RGB) === RGB) return `${base + 8};2;${splitChannels(colour).join(';')}`;
  if (colour & PALETTE_256) return `${base + 8};5;${index}`;
  return String(index < 8 ? base + index : base + 52 + index);
}

function formatSgrParameters(fg: number, bg: number, underline: number): string {
  const codes: (string | number)[] = [];
  for (const [flag, code] of FG_CODES) if (fg & flag) codes.push(code);
  for (const [flag, code] of BG_CODES) if (bg & flag) codes.push(code);
  if (fg & FG.underline) {
    const underlineStyle = (underline >>> 26) & 7;
    codes.push(underlineStyle > 1 ? `4:${underlineStyle}` : 4);
    if ((underline & RGB) === RGB) codes.push(`58:2::${splitChannels(underline).join(':')}`);
    else if (underline & RGB) codes.push(`58:5:${underline & 255}`);
  }
  if (fg & RGB) codes.push(formatColourCodes(fg, 30));
  if (bg & RGB) codes.push(formatColourCodes(bg, 40));
  return codes.join(';');
}

const CACHE_BITS = 10;
const styleCache = new Array<{ fg: number; bg: number; style: string } | undefined>(1 << CACHE_BITS).fill(undefined);

/** Returns the SGR parameters for a run's `style`, or an empty string for default attributes. */
export function getStyle(fg: number, bg: number, underline: number): string {
  if (underline) return formatSgrParameters(fg, bg, underline);
  if (!(fg | bg)) return '';
  const slot = Math.imul(fg ^ Math.imul(bg, 31), 0x9e3779b1) >>> (32 - CACHE_BITS);
  const cached = styleCache[slot];
  if (cached?.fg === fg && cached.bg === bg) return cached.style;
  const style = formatSgrParameters(fg, bg, 0);
  styleCache[slot] = { fg, bg, style };
  return style;
}
