/** The images and placements of one pane. Past a limit, the least recently placed are evicted. */
import { randomInt, randomUUID } from 'node:crypto';
import type { ImageInfo, ImagePlacement } from '../../protocol/images.ts';
import { MAX_PLACEMENT_ID } from './cells.ts';

export const MAX_PANE_BYTES = 64 * 1024 * 1024;
const MAX_TOTAL_BYTES = 256 * 1024 * 1024;
/** Applies to a pane's images and to its placements. */
export const MAX_ENTRY_COUNT = 256;

export interface StoredImage {
  info: ImageInfo;
  data: Buffer;
  /** The program's id for the image (kitty's `i`), or 0 if it cannot refer to the image again. */
  clientId: number;
  /** Kitty's `I`, or 0. */
  clientNumber: number;
}

export interface StoredPlacement {
  layout: ImagePlacement;
  image: StoredImage;
  /** Kitty's `p`, or 0. */
  clientId: number;
  zIndex: number;
}

/** The images of all panes, in eviction order. */
const storesByImage = new Map<StoredImage, ImageStore>();
let totalByteCount = 0;

export class ImageStore {
  readonly images = new Set<StoredImage>();
  readonly placements = new Map<number, StoredPlacement>();
  private byteCount = 0;
  /** Starts at random, so that cells restored from an earlier server do not refer to new placements. */
  private lastPlacementId = 0;
  private cachedLayouts: ImagePlacement[] | undefined;

  /** The same array until a placement changes. */
  get layouts(): ImagePlacement[] {
    this.cachedLayouts ??= [...this.placements.values()].map(({ layout }) => layout);
    return this.cachedLayouts;
  }

  findImage(predicate: (image: StoredImage) => boolean): StoredImage | undefined {
    return [...this.images].findLast(predicate);
  }

  addImage(info: Omit<ImageInfo, 'key' | 'byteCount'>, data: Buffer, clientId = 0, clientNumber = 0): StoredImage {
    for (const oldest of this.images) {
      if (this.images.size < MAX_ENTRY_COUNT && this.byteCount + data.length <= MAX_PANE_BYTES) break;
      this.removeImage(oldest);
    }
    for (const [oldest, store] of storesByImage) {
      if (totalByteCount + data.length <= MAX_TOTAL_BYTES) break;
      store.removeImage(oldest);
    }
    const image = { info: { ...info, key: randomUUID(), byteCount: data.length }, data, clientId, clientNumber };
    this.images.add(image);
    storesByImage.set(image, this);
    this.byteCount += data.length;
    totalByteCount += data.length;
    return image;
  }

  removeImage(image: StoredImage): void {
    if (!this.images.delete(image)) return;
    storesByImage.delete(image);
    this.byteCount -= image.data.length;
    totalByteCount -= image.data.length;
    this.removePlacements((placement) => placement.image === image);
  }

  createPlacementId(): number {
    this.lastPlacementId = ((this.lastPlacementId || randomInt(MAX_PLACEMENT_ID)) % MAX_PLACEMENT_ID) + 1;
    return this.lastPlacementId;
  }

  addPlacement(placement: StoredPlacement): void {
    const { image, layout } = placement;
    this.placements.set(layout.id, placement);
    this.cachedLayouts = undefined;
    this.images.delete(image);
    this.images.add(image);
    storesByImage.delete(image);
    storesByImage.set(image, this);
    if (this.placements.size <= MAX_ENTRY_COUNT) return;
    const [oldest] = this.placements.values();
    this.removePlacements((other) => other === oldest);
  }

  /** Also removes each image that loses its last placement, if it has no `clientId` or `freesImages` is set. */
  removePlacements(predicate: (placement: StoredPlacement) => boolean, freesImages = false): void {
    const removedPlacements = [...this.placements.values()].filter(predicate);
    if (removedPlacements.length === 0) return;
    for (const { layout } of removedPlacements) this.placements.delete(layout.id);
    this.cachedLayouts = undefined;
    const placedImages = new Set([...this.placements.values()].map(({ image }) => image));
    for (const { image } of removedPlacements)
      if ((freesImages || !image.clientId) && !placedImages.has(image)) this.removeImage(image);
  }

  clear(): void {
    for (const image of this.images) this.removeImage(image);
  }
}
