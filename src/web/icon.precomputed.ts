/** The app's icon, three status dots, drawn at build time as a PNG (RFC 2083). */
import { crc32, deflateSync } from 'node:zlib';

export const ICON_SIZE = 512;
const BACKGROUND = [0x13, 0x14, 0x1c];
const DOT_RADIUS = 70;
const DOTS = [
  { x: 256, y: 168, colour: [0xf7, 0x76, 0x8e] },
  { x: 170, y: 316, colour: [0xe0, 0xaf, 0x68] },
  { x: 342, y: 316, colour: [0x9e, 0xce, 0x6a] },
];

function computePixel(x: number, y: number): number[] {
  for (const dot of DOTS) {
    const coverage = Math.min(1, DOT_RADIUS - Math.hypot(x - dot.x, y - dot.y));
    if (coverage > 0)
      return BACKGROUND.map((value, channel) => value + coverage * ((dot.colour[channel] ?? 0) - value));
  }
  return BACKGROUND;
}

const encodeInteger = (value: number): Buffer => Buffer.from(value.toString(16).padStart(8, '0'), 'hex');

function encodeChunk(type: string, ...parts: Buffer[]): Buffer {
  const content = Buffer.concat([Buffer.from(type), ...parts]);
  return Buffer.concat([encodeInteger(content.length - type.length), content, encodeInteger(crc32(content))]);
}

const coordinates = Array.from({ length: ICON_SIZE }, (_, index) => index);
// Each row starts with its filter type, which is 0 for none.
const rows = coordinates.map((y) => Buffer.from([0, ...coordinates.flatMap((x) => computePixel(x, y))]));

export const ICON_PNG_BASE64 = Buffer.concat([
  Buffer.from('\x89PNG\r\n\x1a\n', 'latin1'),
  // 8 bits for each of red, green and blue, without interlacing.
  encodeChunk('IHDR', encodeInteger(ICON_SIZE), encodeInteger(ICON_SIZE), Buffer.from([8, 2, 0, 0, 0])),
  encodeChunk('IDAT', deflateSync(Buffer.concat(rows))),
  encodeChunk('IEND'),
]).toString('base64');
