/** Encodes placements for the outer terminal. Loaded with the first image. */
import { randomInt } from 'node:crypto';
import { promisify } from 'node:util';
import { deflate } from 'node:zlib';
import { FINALIZER, introducer, sixelEncode } from 'sixel';
import { reduce } from 'sixel/lib/Quantizer.js';
import type { CellSize, ImagePlacement } from '../../protocol/images.ts';
import { type Bitmap, decodeImage } from './decode.ts';
import { renderPlacement } from './scale.ts';
import type { Tile } from './tiles.ts';

/** A placement prepared for the outer terminal. The methods return escape sequences. */
export interface Sprite {
  /** `tileId` is a positive number that identifies the tile until it is erased. */
  draw(tile: Tile, tileId: number): string;
  erase(tileId: number): string;
  /** Frees the outer terminal's copy. The sprite can be drawn again. */
  unload(): string;
}

export interface SpriteOptions {
  protocol: 'kitty' | 'sixel';
  cell: CellSize;
  sixelColourCount: number;
}

const KITTY_CHUNK_LENGTH = 4096;
/** xterm's default limit for each dimension of a sixel image. */
const MAX_SIXEL_PIXELS = 1000;
const OPAQUE = 0xff000000;

const encodeCursorPosition = (x: number, y: number): string => `\x1b[${y + 1};${x + 1}H`;
const encodeKittyCommand = (controls: string, payload = ''): string =>
  `\x1b_G${controls},q=2${payload && `;${payload}`}\x1b\\`;

async function createKittySprite({ width, height, data }: Bitmap, cell: CellSize): Promise<Sprite> {
  const imageId = randomInt(2, 2 ** 31);
  const base64 = (await promisify(deflate)(data, { level: 1 })).toString('base64');
  let isLoaded = false;
  return {
    draw({ rect, column, row }, tileId) {
      let output = '';
      for (let offset = 0; !isLoaded && offset < base64.length; offset += KITTY_CHUNK_LENGTH) {
        const end = offset + KITTY_CHUNK_LENGTH;
        const header = offset ? '' : `a=t,i=${imageId},f=32,o=z,s=${width},v=${height},`;
        output += encodeKittyCommand(`${header}m=${end < base64.length ? 1 : 0}`, base64.slice(offset, end));
      }
      isLoaded = true;
      const source = `x=${column * cell.width},y=${row * cell.height},w=${rect.width * cell.width},h=${rect.height * cell.height}`;
      const placement = `a=p,i=${imageId},p=${tileId},${source},c=${rect.width},r=${rect.height},C=1`;
      return output + encodeCursorPosition(rect.x, rect.y) + encodeKittyCommand(placement);
    },
    erase: (tileId) => encodeKittyCommand(`a=d,d=i,i=${imageId},p=${tileId}`),
    unload() {
      const output = isLoaded ? encodeKittyCommand(`a=d,d=I,i=${imageId}`) : '';
      isLoaded = false;
      return output;
    },
  };
}

/** Makes each of `pixels` transparent or one of at most `colourCount` opaque colours, and returns those colours. */
function applyPalette(pixels: Uint32Array, width: number, colourCount: number): number[] {
  const colours = new Set<number>();
  for (let index = 0; index < pixels.length; index++) {
    const pixel = pixels[index] as number;
    pixels[index] = pixel >>> 31 ? pixel | OPAQUE : 0;
    if (pixel >>> 31 && colours.size <= colourCount) colours.add(pixels[index] as number);
  }
  if (colours.size <= colourCount) return [...colours, OPAQUE].slice(0, colours.size || 1);
  const reduced = reduce(new Uint8Array(pixels.map((pixel) => pixel | OPAQUE).buffer), width, colourCount);
  const palette = (reduced.palette as number[]).map((colour) => (colour | OPAQUE) >>> 0);
  for (let index = 0; index < pixels.length; index++)
    if (pixels[index]) pixels[index] = palette[reduced.indices[index] as number] as number;
  return palette;
}

function createSixelSprite({ width, data }: Bitmap, { cell, sixelColourCount }: SpriteOptions): Sprite {
  const pixels = new Uint32Array(data.buffer);
  const palette = applyPalette(pixels, width, sixelColourCount);
  const encodeCells = (column: number, row: number, columnCount: number, rowCount: number): string => {
    const [cropWidth, cropHeight] = [columnCount * cell.width, rowCount * cell.height];
    const crop = new Uint32Array(cropWidth * cropHeight);
    for (let y = 0; y < cropHeight; y++) {
      const start = (row * cell.height + y) * width + column * cell.width;
      crop.set(pixels.subarray(start, start + cropWidth), y * cropWidth);
    }
    return introducer(1) + sixelEncode(new Uint8Array(crop.buffer), cropWidth, cropHeight, palette) + FINALIZER;
  };
  const [maxColumns, maxRows] = [Math.floor(MAX_SIXEL_PIXELS / cell.width), Math.floor(MAX_SIXEL_PIXELS / cell.height)];
  /** The encoding of the last crop, which scrolling draws again at another position. */
  let cached = { key: '', sixel: '' };
  return {
    draw({ rect, column, row }) {
      let output = '';
      for (let y = 0; y < rect.height; y += maxRows) {
        for (let x = 0; x < rect.width; x += maxColumns) {
          const crop = [
            column + x,
            row + y,
            Math.min(maxColumns, rect.width - x),
            Math.min(maxRows, rect.height - y),
          ] as const;
          if (cached.key !== String(crop)) cached = { key: String(crop), sixel: encodeCells(...crop) };
          output += encodeCursorPosition(rect.x + x, rect.y + y) + cached.sixel;
        }
      }
      return output;
    },
    // Repainting the cells erases a sixel image.
    erase: () => '',
    unload: () => '',
  };
}

export async function createSprite(placement: ImagePlacement, data: Buffer, options: SpriteOptions): Promise<Sprite> {
  const bitmap = await renderPlacement(await decodeImage(placement.image, data), placement, options.cell);
  return options.protocol === 'kitty' ? createKittySprite(bitmap, options.cell) : createSixelSprite(bitmap, options);
}
