/** Finds the visible rectangles of images, clipped to their panes and to whatever covers them. */
import type { ImagePlacement } from '../../protocol/images.ts';
import type { Rect } from '../../protocol/records.ts';
import type { SurfaceSegment } from '../draw/compositor.ts';

/** The images of one pane. */
export interface ImageSource {
  getPlacements(): readonly ImagePlacement[];
  /** Returns part of an image's data, which is empty if the server no longer has it. */
  readData(key: string, offset: number): Promise<Buffer>;
}

export interface Tile {
  source: ImageSource;
  placement: ImagePlacement;
  /** In screen cells. */
  rect: Rect;
  /** The cell of the placement at the top left of `rect`. */
  column: number;
  row: number;
}

/** `segments` is indexed by screen row. A dimmed surface shows no images. */
export function findTiles(segments: readonly SurfaceSegment[][]): Tile[] {
  const tiles: Tile[] = [];
  const tilesByPosition = new Map<string, Tile>();
  for (const [y, rowSegments] of segments.entries()) {
    for (const { surface, from, to } of rowSegments) {
      const { images: source, rect, skippedColumns = 0 } = surface;
      if (!source?.getPlacements().length || surface.styleOverride) continue;
      let runEnd = rect.x - skippedColumns;
      for (const { image, width: runWidth } of surface.getRows()[y - rect.y] ?? []) {
        const runStart = runEnd;
        runEnd += runWidth;
        const placement = image && source.getPlacements().find(({ id }) => id === image.id);
        if (!placement || image.row >= placement.rows) continue;
        const x = Math.max(runStart, from);
        const column = image.column + x - runStart;
        const width = Math.min(Math.min(runEnd, to) - x, placement.columns - column);
        if (width <= 0) continue;
        const position = `${image.id},${x},${width},${column},${y - image.row}`;
        const above = tilesByPosition.get(position);
        if (above?.placement === placement && above.rect.y + above.rect.height === y) above.rect.height++;
        else {
          const tile = { source, placement, rect: { x, y, width, height: 1 }, column, row: image.row };
          tiles.push(tile);
          tilesByPosition.set(position, tile);
        }
      }
    }
  }
  return tiles;
}
