/** Decodes a pane's image data to pixels. Only pixels reach the outer terminal, in covey's own encoding. */
import { setImmediate } from 'node:timers/promises';
import { promisify } from 'node:util';
import { inflate } from 'node:zlib';
import { PNG } from 'pngjs';
import { Decoder } from 'sixel';
import { type ImageInfo, MAX_IMAGE_BYTES, MAX_IMAGE_PIXELS } from '../../protocol/images.ts';

/** `data` has four bytes per pixel: red, green, blue and alpha. */
export interface Bitmap {
  width: number;
  height: number;
  data: Uint8Array;
}

const inflateAsync = promisify(inflate);
const PNG_SIGNATURE_BYTES = 8;
const PNG_CHUNK_OVERHEAD_BYTES = 12;
const PNG_INTERLACE_OFFSET = 28;
/** Four 16-bit channels, and more than enough for the filter bytes. */
const MAX_PNG_BYTES_PER_PIXEL = 10;
const SIXEL_SLICE_BYTES = 4096;
const SIXEL_TIMEOUT_MS = 10_000;

/** pngjs accepts a second header with another size, and inflates an interlaced image without a limit. */
async function checkPng(data: Buffer, { width, height }: ImageInfo): Promise<void> {
  if (data.readUInt32BE(16) !== width || data.readUInt32BE(20) !== height) throw new Error('the PNG has another size');
  const dataChunks: Buffer[] = [];
  for (let offset = PNG_SIGNATURE_BYTES; offset + PNG_CHUNK_OVERHEAD_BYTES <= data.length;) {
    const length = data.readUInt32BE(offset);
    const type = data.toString('latin1', offset + 4, offset + 8);
    if (type === 'IHDR' && offset > PNG_SIGNATURE_BYTES) throw new Error('the PNG has two headers');
    if (type === 'IDAT') dataChunks.push(data.subarray(offset + 8, offset + 8 + length));
    offset += length + PNG_CHUNK_OVERHEAD_BYTES;
  }
  if (data[PNG_INTERLACE_OFFSET])
    await inflateAsync(Buffer.concat(dataChunks), { maxOutputLength: width * height * MAX_PNG_BYTES_PER_PIXEL });
}

/** A few bytes can repaint a whole band, so decoding yields to the event loop and has a timeout. */
async function decodeSixel(data: Buffer): Promise<Bitmap> {
  const decoder = new Decoder({ memoryLimit: MAX_IMAGE_PIXELS * 5 });
  const deadlineMs = performance.now() + SIXEL_TIMEOUT_MS;
  // Pixels that the image does not set are transparent.
  decoder.init(0);
  for (let offset = 0; offset < data.length; offset += SIXEL_SLICE_BYTES) {
    if (performance.now() > deadlineMs) throw new Error(`decoding took more than ${SIXEL_TIMEOUT_MS} ms`);
    decoder.decode(data.subarray(offset, offset + SIXEL_SLICE_BYTES));
    await setImmediate();
  }
  const { buffer, byteOffset, byteLength } = decoder.data32;
  return { width: decoder.width, height: decoder.height, data: new Uint8Array(buffer, byteOffset, byteLength) };
}

export async function decodeImage(info: ImageInfo, transmittedData: Buffer): Promise<Bitmap> {
  const { format, width, height } = info;
  if (width * height > MAX_IMAGE_PIXELS) throw new Error(`the image exceeds ${MAX_IMAGE_PIXELS} pixels`);
  const maxOutputLength = format === 'png' ? MAX_IMAGE_BYTES : width * height * 4;
  const data = info.compressed ? await inflateAsync(transmittedData, { maxOutputLength }) : transmittedData;
  if (format === 'png') {
    await checkPng(data, info);
    return new Promise((resolve, reject) =>
      new PNG().on('error', reject).parse(data, (error, png) => (error ? reject(error) : resolve(png))),
    );
  }
  if (format === 'sixel') return decodeSixel(data);
  const expectedByteCount = width * height * format.length;
  if (data.length < expectedByteCount) throw new Error(`expected ${expectedByteCount} bytes, received ${data.length}`);
  if (format === 'rgba') return { width, height, data };
  const pixels = new Uint8Array(width * height * 4).fill(255);
  for (let from = 0, to = 0; from < expectedByteCount; to++) {
    pixels[to++] = data[from++] as number;
    pixels[to++] = data[from++] as number;
    pixels[to++] = data[from++] as number;
  }
  return { width, height, data: pixels };
}
