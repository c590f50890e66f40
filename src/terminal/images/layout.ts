/** Computes the block of cells that an image covers. */
import { type CellSize, type ImageInfo, type ImagePlacement, MAX_IMAGE_PIXELS } from '../../protocol/images.ts';
import type { Rect } from '../../protocol/records.ts';

const MAX_SPAN_CELLS = 1000;

/** The message has the format of a kitty graphics error: a code, a colon and printable ASCII. */
export class ImageError extends Error {}

/** A value of 0 selects the default. */
export interface LayoutRequest {
  source?: Rect;
  columns?: number;
  rows?: number;
  /** In pixels, within the first cell. */
  offsetX?: number;
  offsetY?: number;
  /** Fits and centres the image in the block instead of stretching it. */
  keepsAspectRatio?: boolean;
}

export function checkImageSize(width: number, height: number): void {
  if (!(width > 0 && height > 0)) throw new ImageError('EINVAL:the width and the height must be positive');
  if (width * height > MAX_IMAGE_PIXELS) throw new ImageError(`EFBIG:the image exceeds ${MAX_IMAGE_PIXELS} pixels`);
}

export function computeLayout(image: ImageInfo, cell: CellSize, request: LayoutRequest): Omit<ImagePlacement, 'id'> {
  const { x = 0, y = 0, width: sourceWidth = 0, height: sourceHeight = 0 } = request.source ?? {};
  const source = {
    x,
    y,
    width: Math.min(sourceWidth || image.width, image.width - x),
    height: Math.min(sourceHeight || image.height, image.height - y),
  };
  checkImageSize(source.width, source.height);
  let left = Math.min(request.offsetX ?? 0, cell.width - 1);
  let top = Math.min(request.offsetY ?? 0, cell.height - 1);
  const scaleX = request.columns ? (request.columns * cell.width - left) / source.width : undefined;
  const scaleY = request.rows ? (request.rows * cell.height - top) / source.height : undefined;
  let width = source.width * (scaleX ?? scaleY ?? 1);
  let height = source.height * (scaleY ?? scaleX ?? 1);
  const columns = request.columns || Math.max(1, Math.ceil(Math.round(left + width) / cell.width));
  const rows = request.rows || Math.max(1, Math.ceil(Math.round(top + height) / cell.height));
  if (Math.max(columns, rows) > MAX_SPAN_CELLS)
    throw new ImageError(`EFBIG:the placement exceeds ${MAX_SPAN_CELLS} columns or rows`);
  checkImageSize(columns * cell.width, rows * cell.height);
  if (request.keepsAspectRatio && scaleX && scaleY) {
    width = source.width * Math.min(scaleX, scaleY);
    height = source.height * Math.min(scaleX, scaleY);
    left = (columns * cell.width - width) / 2;
    top = (rows * cell.height - height) / 2;
  }
  const target = {
    x: left / cell.width,
    y: top / cell.height,
    width: width / cell.width,
    height: height / cell.height,
  };
  return { image, columns, rows, source, target };
}
