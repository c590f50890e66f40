/** Executes the commands of the kitty graphics protocol. A reply contains only numbers and covey's own text. */
import { type CellSize, MAX_IMAGE_BYTES } from '../../protocol/images.ts';
import { type Controls, describeImage, MAX_CLIENT_ID, parseControls } from './kitty-command.ts';
import { computeLayout, ImageError } from './layout.ts';
import type { ImageScreen } from './screen.ts';
import type { ImageStore, StoredImage, StoredPlacement } from './store.ts';

/** Each chunk has a fixed memory cost, so a small one counts as this many bytes. */
const MIN_CHUNK_COST_BYTES = 256;

interface Transmission {
  controls: Controls;
  chunks: Buffer[];
  byteCount: number;
  /** The base64 characters after the last complete group of four. */
  remainder: string;
}

export class KittyGraphics {
  private transmission: Transmission | undefined;

  constructor(
    private readonly store: ImageStore,
    private readonly screen: ImageScreen,
    private readonly sendReply: (data: string) => void,
  ) {}

  abortTransmission(): void {
    this.transmission = undefined;
  }

  handleCommand(text: string, isTruncated: boolean, cell: CellSize): void {
    const [controlText = '', payload = ''] = text.split(';', 2);
    const chunkControls = parseControls(controlText);
    if (!chunkControls) {
      this.abortTransmission();
      return;
    }
    // Some programs repeat keys in every chunk. Any other command follows an interrupted transmission.
    const { a, i, s, f } = chunkControls;
    const first = this.transmission?.controls;
    if ((a ?? first?.a) !== first?.a || (i ?? first?.i) !== first?.i || (s ?? f) !== undefined)
      this.abortTransmission();
    this.transmission ??= { controls: chunkControls, chunks: [], byteCount: 0, remainder: '' };
    const { transmission } = this;
    const base64 = transmission.remainder + payload;
    const end = chunkControls.m && !base64.endsWith('=') ? base64.length - (base64.length % 4) : base64.length;
    const chunk = Buffer.from(base64.slice(0, end), 'base64');
    transmission.remainder = base64.slice(end);
    transmission.byteCount += isTruncated ? Number.POSITIVE_INFINITY : Math.max(chunk.length, MIN_CHUNK_COST_BYTES);
    if (transmission.byteCount > MAX_IMAGE_BYTES) transmission.chunks = [];
    else transmission.chunks.push(chunk);
    if (chunkControls.m) return;
    this.transmission = undefined;
    // Programs expect no reply to animation control, so an error would reach the shell as typed text.
    if (transmission.controls.a === 'a') return;
    const controls = { ...transmission.controls, q: chunkControls.q ?? transmission.controls.q };
    try {
      if (transmission.byteCount > MAX_IMAGE_BYTES)
        throw new ImageError(`EFBIG:the data exceeds ${MAX_IMAGE_BYTES} bytes`);
      this.execute(controls, Buffer.concat(transmission.chunks), cell);
      if (controls.a !== 'd' && !controls.q) this.reply(controls, 'OK');
    } catch (error) {
      if (!(error instanceof ImageError)) throw error;
      if ((controls.q ?? 0) < 2) this.reply(controls, error.message);
    }
  }

  private reply({ i, I, p }: Controls, message: string): void {
    const ids = Object.entries({ i, I, p }).flatMap(([key, value]) => (value ? `${key}=${value}` : []));
    if (i || I) this.sendReply(`\x1b_G${ids.join(',')};${message}\x1b\\`);
  }

  /** Sets `controls.i` if the command refers to its image by number. */
  private execute(controls: Controls, data: Buffer, cell: CellSize): void {
    const { a: action = 't' } = controls;
    if (controls.i && controls.I) throw new ImageError('EINVAL:i and I are mutually exclusive');
    if (action === 'q') describeImage(controls, data);
    else if (action === 'd') this.deletePlacements(controls);
    else if (action === 't' || action === 'T' || action === 'p') {
      const image = action === 'p' ? this.findImage(controls) : this.addImage(controls, data);
      if (!image) throw new ImageError('ENOENT:the image was not found');
      controls.i = image.clientId;
      if (action !== 't') this.placeImage(image, controls, cell);
    } else throw new ImageError('ENOTSUP:a must be t, T, p, d or q');
  }

  private findImage({ i, I }: Controls): StoredImage | undefined {
    if (!i && !I) return undefined;
    return this.store.findImage((image) => (i ? image.clientId === i : image.clientNumber === I));
  }

  private addImage(controls: Controls, data: Buffer): StoredImage {
    const info = describeImage(controls, data);
    let { i: clientId = 0 } = controls;
    const replacedImage = this.findImage({ i: clientId });
    if (replacedImage) this.store.removeImage(replacedImage);
    if (controls.I) {
      const usedIds = new Set([...this.store.images].map((image) => image.clientId));
      for (clientId = 1; usedIds.has(clientId);) clientId++;
    }
    return this.store.addImage(info, data, clientId, controls.I);
  }

  private placeImage(image: StoredImage, controls: Controls, cell: CellSize): void {
    const { x = 0, y = 0, w: width = 0, h: height = 0, p: clientId = 0, z: zIndex = 0 } = controls;
    if (controls.P) throw new ImageError('ENOTSUP:relative placements are not supported');
    const isVirtual = controls.U === 1;
    if (isVirtual && !image.clientId) throw new ImageError('EINVAL:a virtual placement needs an image id');
    const layout = computeLayout(image.info, cell, {
      source: { x, y, width, height },
      columns: controls.c,
      rows: controls.r,
      offsetX: controls.X,
      offsetY: controls.Y,
      keepsAspectRatio: isVirtual,
    });
    if (clientId) this.store.removePlacements((other) => other.image === image && other.clientId === clientId);
    const id = isVirtual ? -image.clientId : this.store.createPlacementId();
    const placement = { layout: { ...layout, id }, image, clientId, zIndex };
    if (isVirtual) this.store.addPlacement(placement);
    else this.screen.draw(placement, controls.C === 1 ? 'none' : 'after');
  }

  /** The cells of a deleted placement stay blank. An upper-case `d` also frees the image data. */
  private deletePlacements(controls: Controls): void {
    const { d: selector = 'a', x = 0, y = 0, z = 0, p } = controls;
    const kind = selector.toLowerCase();
    const freesImages = selector !== kind;
    const { store, screen } = this;
    if (kind === 'i' || kind === 'n' || kind === 'r') {
      const isInRange = ({ clientId }: StoredImage): boolean =>
        clientId >= (x || 1) && clientId <= (y || MAX_CLIENT_ID);
      const images = kind === 'r' ? [...store.images].filter(isInRange) : [this.findImage(controls)];
      store.removePlacements((other) => images.includes(other.image) && (!p || other.clientId === p), freesImages);
      if (freesImages && !p) for (const image of images) if (image) store.removeImage(image);
      return;
    }
    if (store.placements.size === 0 || !/^[acpqxyz]$/.test(kind)) return;
    const column = kind === 'c' ? screen.cursor.x : 'pqx'.includes(kind) ? x - 1 : undefined;
    const row = kind === 'c' ? screen.cursor.y : 'pqy'.includes(kind) ? y - 1 : undefined;
    const visibleIds = screen.findVisibleIds(column, row);
    const isSelected = ({ layout, zIndex }: StoredPlacement): boolean =>
      visibleIds.has(layout.id) && (!'qz'.includes(kind) || zIndex === z);
    store.removePlacements(isSelected, freesImages);
  }
}
