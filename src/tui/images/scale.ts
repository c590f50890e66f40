import { setImmediate } from 'node:timers/promises';
import { type CellSize, type ImagePlacement, MAX_IMAGE_PIXELS } from '../../protocol/images.ts';
import type { Bitmap } from './decode.ts';

/** Scaling yields to the event loop after this many rows, so that typing is not delayed. */
const ROWS_PER_STEP = 64;

/** Renders `placement` at the size of its block of cells. Each pixel is the average of those of `image` that it covers. */
export async function renderPlacement(image: Bitmap, placement: ImagePlacement, cell: CellSize): Promise<Bitmap> {
  const { source, target } = placement;
  const [width, height] = [placement.columns * cell.width, placement.rows * cell.height];
  if (width * height > MAX_IMAGE_PIXELS) throw new Error(`the placement exceeds ${MAX_IMAGE_PIXELS} pixels`);
  const data = new Uint8Array(width * height * 4);
  const [left, top] = [Math.round(target.x * cell.width), Math.round(target.y * cell.height)];
  const targetWidth = Math.min(Math.max(1, Math.round(target.width * cell.width)), width - left);
  const targetHeight = Math.min(Math.max(1, Math.round(target.height * cell.height)), height - top);
  const pixels = image.data;
  for (let y = 0; y < targetHeight; y++) {
    if (y % ROWS_PER_STEP === ROWS_PER_STEP - 1) await setImmediate();
    const fromY = source.y + Math.floor((y * source.height) / targetHeight);
    const toY = Math.min(
      image.height,
      Math.max(fromY + 1, source.y + Math.floor(((y + 1) * source.height) / targetHeight)),
    );
    for (let x = 0; x < targetWidth; x++) {
      const fromX = source.x + Math.floor((x * source.width) / targetWidth);
      const toX = Math.min(
        image.width,
        Math.max(fromX + 1, source.x + Math.floor(((x + 1) * source.width) / targetWidth)),
      );
      let red = 0;
      let green = 0;
      let blue = 0;
      let alphaSum = 0;
      for (let row = fromY; row < toY; row++) {
        for (let offset = (row * image.width + fromX) * 4; offset < (row * image.width + toX) * 4; offset += 4) {
          const alpha = pixels[offset + 3] as number;
          red += (pixels[offset] as number) * alpha;
          green += (pixels[offset + 1] as number) * alpha;
          blue += (pixels[offset + 2] as number) * alpha;
          alphaSum += alpha;
        }
      }
      if (!alphaSum) continue;
      const offset = ((top + y) * width + left + x) * 4;
      data[offset] = red / alphaSum;
      data[offset + 1] = green / alphaSum;
      data[offset + 2] = blue / alphaSum;
      data[offset + 3] = alphaSum / ((toY - fromY) * (toX - fromX));
    }
  }
  return { width, height, data };
}
