const [REPEAT, CARRIAGE_RETURN, NEXT_BAND, ZERO, FIRST_SIXEL, LAST_SIXEL] = [0x21, 0x24, 0x2d, 0x30, 0x3f, 0x7e];
const BAND_HEIGHT = 6;

/** Returns the size in pixels of the sixel `data`: that of its raster attributes, or else the extent of its pixels. */
export function measureSixel(data: Buffer): { width: number; height: number } {
  const [, rasterWidth, rasterHeight] = /^\s*"\d*;\d*;(\d+);(\d+)/.exec(data.toString('latin1', 0, 64)) ?? [];
  if (Number(rasterWidth) && Number(rasterHeight)) return { width: Number(rasterWidth), height: Number(rasterHeight) };
  let [x, top, width, height] = [0, 0, 0, 0];
  /** -1 outside a repeat introducer. */
  let repeatCount = -1;
  for (let index = 0; index < data.length; index++) {
    const code = data[index] as number;
    if (code >= FIRST_SIXEL && code <= LAST_SIXEL) {
      x += Math.max(repeatCount, 1);
      repeatCount = -1;
      width = Math.max(width, x);
      height = Math.max(height, top + 32 - Math.clz32(code - FIRST_SIXEL));
    } else if (code === REPEAT) repeatCount = 0;
    else if (code >= ZERO && code <= ZERO + 9 && repeatCount >= 0) repeatCount = repeatCount * 10 + code - ZERO;
    else if (code === CARRIAGE_RETURN || code === NEXT_BAND) {
      x = 0;
      if (code === NEXT_BAND) top += BAND_HEIGHT;
    }
  }
  return { width, height };
}
