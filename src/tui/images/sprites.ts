/** Fetches and prepares the visible placements, one at a time, and caches them. */
import { getErrorMessage } from '../../base/text.ts';
import { isApiError } from '../../protocol/errors.ts';
import { type ImagePlacement, MAX_IMAGE_BYTES } from '../../protocol/images.ts';
import type { Sprite, SpriteOptions } from './encode.ts';
import type { Tile } from './tiles.ts';

/** 128 MiB of RGBA, in this process and in the outer terminal. */
const MAX_CACHED_PIXELS = 32 * 1024 * 1024;
const MAX_CACHED_SPRITES = 512;

interface Entry {
  /** Undefined if the image could not be decoded. */
  sprite: Sprite | undefined;
  pixelCount: number;
}

/** Placements with the same key have the same pixels. */
export const getSpriteKey = ({ image, columns, rows, source, target }: ImagePlacement): string =>
  JSON.stringify([image.key, columns, rows, source, target]);

/** Returns undefined if the server no longer has the image. */
async function fetchData({ source, placement: { image } }: Tile): Promise<Buffer | undefined> {
  const chunks: Buffer[] = [];
  for (let offset = 0; offset < Math.min(image.byteCount, MAX_IMAGE_BYTES);) {
    const chunk = await source.readData(image.key, offset);
    if (chunk.length === 0) return undefined;
    chunks.push(chunk);
    offset += chunk.length;
  }
  return Buffer.concat(chunks);
}

export class SpriteCache {
  /** Ordered from least to most recently used. */
  private readonly entries = new Map<string, Entry>();
  private isLoading = false;

  constructor(
    readonly options: SpriteOptions,
    private readonly onLoaded: (error?: Error) => void,
  ) {}

  has(key: string): boolean {
    return this.entries.has(key);
  }

  find(key: string): Sprite | undefined {
    const entry = this.entries.get(key);
    if (!entry) return undefined;
    this.entries.delete(key);
    this.entries.set(key, entry);
    return entry.sprite;
  }

  /**
   * Starts loading the first of `tiles` that is not cached, evicting sprites other than `usedKeys` to make room. Returns
   * the sequences that unload them.
   */
  loadNext(tiles: readonly Tile[], usedKeys: ReadonlySet<string>): string {
    const tile = this.isLoading ? undefined : tiles.find(({ placement }) => !this.entries.has(getSpriteKey(placement)));
    if (!tile) return '';
    const { cell } = this.options;
    const pixelCount = tile.placement.columns * cell.width * tile.placement.rows * cell.height;
    let totalPixelCount = this.entries.values().reduce((sum, entry) => sum + entry.pixelCount, pixelCount);
    const hasRoom = (): boolean => totalPixelCount <= MAX_CACHED_PIXELS && this.entries.size < MAX_CACHED_SPRITES;
    let output = '';
    for (const [key, entry] of this.entries) {
      if (hasRoom()) break;
      if (usedKeys.has(key)) continue;
      this.entries.delete(key);
      totalPixelCount -= entry.pixelCount;
      output += entry.sprite?.unload() ?? '';
    }
    if (hasRoom()) void this.load(tile, pixelCount);
    return output;
  }

  unloadAll(): string {
    return [...this.entries.values()].map(({ sprite }) => sprite?.unload() ?? '').join('');
  }

  private async load(tile: Tile, pixelCount: number): Promise<void> {
    this.isLoading = true;
    let sprite: Sprite | undefined;
    let failure: Error | undefined;
    try {
      const data = await fetchData(tile);
      const { createSprite } = await import('./encode.ts');
      sprite = data && (await createSprite(tile.placement, data, this.options));
    } catch (error) {
      // The draw after a reconnection tries again.
      if (isApiError(error, 'connection_lost')) return;
      if (!isApiError(error, 'pane_not_found'))
        failure = new Error(`an image was not displayed: ${getErrorMessage(error)}`);
    } finally {
      this.isLoading = false;
    }
    this.entries.set(getSpriteKey(tile.placement), { sprite, pixelCount: sprite ? pixelCount : 0 });
    this.onLoaded(failure);
  }
}
