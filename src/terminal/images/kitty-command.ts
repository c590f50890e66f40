/** Parses the commands of the kitty graphics protocol: https://sw.kovidgoyal.net/kitty/graphics-protocol/ */
import { constants, inflateSync } from 'node:zlib';
import type { ImageInfo } from '../../protocol/images.ts';
import { checkImageSize, ImageError } from './layout.ts';

const LETTER_KEYS = ['a', 'd', 'o', 't'] as const;
const NUMBER_KEYS = [
  'C',
  'I',
  'P',
  'U',
  'X',
  'Y',
  'c',
  'f',
  'h',
  'i',
  'm',
  'p',
  'q',
  'r',
  's',
  'v',
  'w',
  'x',
  'y',
  'z',
] as const;

export type Controls = Partial<
  Record<(typeof LETTER_KEYS)[number], string> & Record<(typeof NUMBER_KEYS)[number], number>
>;

export const MAX_CLIENT_ID = 2 ** 32 - 1;
const MAX_CONTROL_COUNT = 64;
const PNG_SIGNATURE_AND_IHDR = '89504e470d0a1a0a0000000d49484452';
const PNG_SIZE_END = 24;
/** Holds the start of any zlib stream, and inflates to about 1 MiB at most. */
const COMPRESSED_HEAD_BYTES = 1024;

/** Ignores unknown keys. Returns undefined if a value is malformed. */
export function parseControls(text: string): Controls | undefined {
  const controls: Record<string, string | number> = {};
  for (const pair of text.split(',', MAX_CONTROL_COUNT)) {
    const [key = '', value = ''] = pair.split('=', 2);
    if ((LETTER_KEYS as readonly string[]).includes(key)) controls[key] = value;
    if (!(NUMBER_KEYS as readonly string[]).includes(key)) continue;
    if (!(key === 'z' ? /^-?\d{1,10}$/ : /^\d{1,10}$/).test(value) || Number(value) > MAX_CLIENT_ID) return undefined;
    controls[key] = Number(value);
  }
  return controls;
}

function inflateHead(data: Buffer): Buffer {
  try {
    return inflateSync(data.subarray(0, COMPRESSED_HEAD_BYTES), { finishFlush: constants.Z_SYNC_FLUSH });
  } catch {
    throw new ImageError('EINVAL:the data is not a zlib stream');
  }
}

/** Checks what can be checked without decoding `data`. */
export function describeImage(controls: Controls, data: Buffer): Omit<ImageInfo, 'key' | 'byteCount'> {
  const { f: formatCode = 32, o: compression, s: width = 0, v: height = 0, t: medium = 'd' } = controls;
  // Output, such as that of `cat`, must not be able to read or delete a file. Programs then use direct transmission.
  if (medium !== 'd') throw new ImageError('EPERM:only direct transmission (t=d) is allowed');
  if (compression !== undefined && compression !== 'z') throw new ImageError('EINVAL:o must be z');
  const compressed = compression === 'z';
  const head = compressed ? inflateHead(data) : data;
  if (formatCode === 100) {
    if (head.length < PNG_SIZE_END || head.toString('hex', 0, 16) !== PNG_SIGNATURE_AND_IHDR)
      throw new ImageError('EBADPNG:the data is not a PNG file');
    const size = { width: head.readUInt32BE(16), height: head.readUInt32BE(20) };
    checkImageSize(size.width, size.height);
    return { format: 'png', compressed, ...size };
  }
  if (formatCode !== 24 && formatCode !== 32) throw new ImageError('EINVAL:f must be 24, 32 or 100');
  checkImageSize(width, height);
  const expectedByteCount = (width * height * formatCode) / 8;
  if (!compressed && data.length < expectedByteCount)
    throw new ImageError(`ENODATA:expected ${expectedByteCount} bytes, received ${data.length}`);
  return { format: formatCode === 24 ? 'rgb' : 'rgba', compressed, width, height };
}
