/** Keeps the images on the outer terminal in step with the composed cells. */
import type { Rect } from '../../protocol/records.ts';
import type { SurfaceSegment } from '../draw/compositor.ts';
import type { ImageUpdate } from '../draw/painter.ts';
import type { Sprite } from './encode.ts';
import { getSpriteKey, SpriteCache } from './sprites.ts';
import type { ImageSupport } from './support.ts';
import { findTiles } from './tiles.ts';

interface DisplayedTile {
  id: number;
  rect: Rect;
  spriteKey: string;
  sprite: Sprite;
  /** The tile's first column and row in its placement. */
  origin: string;
}

const MAX_TILE_ID = 2 ** 31;
const MAX_TILE_COUNT = 1024;

export class ImageLayer {
  private cache: SpriteCache | undefined;
  /** Keyed by screen rectangle. */
  private displayedTiles = new Map<string, DisplayedTile>();
  private lastTileId = 0;

  constructor(
    private readonly support: ImageSupport,
    private readonly onLoaded: (error?: Error) => void,
  ) {}

  /** Call when the screen is about to be cleared. Returns the sequences that free the outer terminal's images. */
  reset(): string {
    this.displayedTiles.clear();
    return this.cache?.unloadAll() ?? '';
  }

  /** Returns undefined if no image is or was displayed. */
  update(segments: readonly SurfaceSegment[][]): ImageUpdate | undefined {
    const { protocol, cell, sixelColourCount } = this.support;
    if (!protocol || !cell) return undefined;
    // A sixel image on the last row makes some terminals scroll.
    const tiles = findTiles(protocol === 'sixel' ? segments.slice(0, -1) : segments).slice(0, MAX_TILE_COUNT);
    if (tiles.length === 0 && this.displayedTiles.size === 0) return undefined;
    const previousTiles = this.displayedTiles;
    const options = { protocol, cell, sixelColourCount };
    let output = '';
    const isCacheStale = JSON.stringify(this.cache?.options) !== JSON.stringify(options);
    if (!this.cache || isCacheStale) {
      output += this.cache?.unloadAll() ?? '';
      this.cache = new SpriteCache(options, this.onLoaded);
    }
    this.displayedTiles = new Map();
    const usedKeys = new Set<string>();
    for (const tile of tiles) {
      const { rect } = tile;
      const [position, spriteKey, origin] = [
        JSON.stringify(rect),
        getSpriteKey(tile.placement),
        `${tile.column},${tile.row}`,
      ];
      const previous = isCacheStale ? undefined : previousTiles.get(position);
      const sprite = this.cache.find(spriteKey);
      const isUnchanged = previous?.spriteKey === spriteKey && previous.origin === origin;
      usedKeys.add(spriteKey);
      // The last frame of an animation stays until the next has loaded.
      if (previous && (isUnchanged || !this.cache.has(spriteKey))) {
        usedKeys.add(previous.spriteKey);
        this.displayedTiles.set(position, previous);
        previousTiles.delete(position);
      } else if (sprite) {
        this.lastTileId = (this.lastTileId % MAX_TILE_ID) + 1;
        output += sprite.draw(tile, this.lastTileId);
        this.displayedTiles.set(position, { id: this.lastTileId, rect, spriteKey, sprite, origin });
      }
    }
    const removedTiles = [...previousTiles.values()];
    for (const { sprite, id } of removedTiles) output += sprite.erase(id);
    output += this.cache.loadNext(tiles, usedKeys);
    return { output, damagedRects: protocol === 'sixel' ? removedTiles.map(({ rect }) => rect) : [] };
  }
}
