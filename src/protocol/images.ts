/** The wire format and the limits of images in panes. */
import type { Rect } from './records.ts';

/** The limit for one image as transmitted, after base64 decoding. */
export const MAX_IMAGE_BYTES = 32 * 1024 * 1024;
/** The limit for one image, both as transmitted and as displayed. */
export const MAX_IMAGE_PIXELS = 4096 * 4096;

/** The size of a cell in pixels. */
export interface CellSize {
  width: number;
  height: number;
}

/** The graphics capabilities of an outer terminal. */
export interface Graphics {
  cell?: CellSize;
  /** Whether it displays images. Ignored without `cell`. */
  images: boolean;
}

/** Describes image data as the program sent it. The server does not decode it. */
export interface ImageInfo {
  /** Identifies the data for `view.image`. Data never changes. */
  key: string;
  format: 'rgb' | 'rgba' | 'png' | 'sixel';
  /** Whether the data is a zlib stream. */
  compressed: boolean;
  byteCount: number;
  width: number;
  height: number;
}

/** An image laid out on a block of cells. Runs determine which of those cells are displayed, and where. */
export interface ImagePlacement {
  /** Negative for the placement of kitty's Unicode placeholders. */
  id: number;
  image: ImageInfo;
  columns: number;
  rows: number;
  /** The displayed part of the image, in pixels. */
  source: Rect;
  /** The position of `source` in the block, in fractional cells. */
  target: Rect;
}

/** The cell of a placement at which a run starts. */
export interface ImageCell {
  id: number;
  row: number;
  column: number;
}
