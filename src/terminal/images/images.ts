/** A pane's images, and its replies to queries about graphics. */
import { type Graphics, MAX_IMAGE_BYTES } from '../../protocol/images.ts';
import type { Xterm } from '../xterm/adapter.ts';
import type { ImageProtocol } from '../xterm/strings.ts';
import { KittyGraphics } from './kitty.ts';
import { checkImageSize, computeLayout, ImageError } from './layout.ts';
import { ImageScreen } from './screen.ts';
import { measureSixel } from './sixel-size.ts';
import { ImageStore } from './store.ts';

const SIXEL_COLOUR_COUNT = 256;
const MAX_SIXEL_DIMENSION = 4096;

export class PaneImages {
  /** The capabilities of the viewer's terminal. While it displays no images, they are discarded without a reply. */
  graphics: Graphics = { images: false };
  readonly store = new ImageStore();
  readonly screen: ImageScreen;
  private readonly kitty: KittyGraphics;

  constructor(
    private readonly xterm: Xterm,
    private readonly sendReply: (data: string) => void,
  ) {
    this.screen = new ImageScreen(xterm, this.store);
    this.kitty = new KittyGraphics(this.store, this.screen, sendReply);
    // A VT220 (62) with sixel (4) and ANSI colour (22).
    xterm.onCsi({ final: 'c' }, ([kind]) => this.isEnabled && !kind && sendReply('\x1b[?62;4;22c'));
    xterm.onCsi({ final: 't' }, ([kind]) => this.answerPixelSize(kind));
    xterm.onCsi({ prefix: '?', final: 'S' }, ([item = 0, action = 0]) =>
      sendReply(`\x1b[?${item};${this.getGraphicsAttribute(item, action)}S`),
    );
  }

  get isEnabled(): boolean {
    return this.graphics.images && this.graphics.cell !== undefined;
  }

  handleImage(protocol: ImageProtocol, text: string, isTruncated: boolean): void {
    const { cell } = this.graphics;
    if (!cell || !this.isEnabled) return;
    if (protocol === 'kitty') this.kitty.handleCommand(text, isTruncated, cell);
    if (protocol === 'kitty' || isTruncated || text.length > MAX_IMAGE_BYTES) return;
    const data = Buffer.from(text, 'latin1');
    const size = measureSixel(data);
    try {
      checkImageSize(size.width, size.height);
      const image = this.store.addImage({ format: 'sixel', compressed: false, ...size }, data);
      const layout = { ...computeLayout(image.info, cell, {}), id: this.store.createPlacementId() };
      this.screen.draw({ layout, image, clientId: 0, zIndex: 0 }, 'down');
    } catch (error) {
      // Sixel has no error replies.
      if (!(error instanceof ImageError)) throw error;
    }
  }

  reset(): void {
    this.kitty.abortTransmission();
    this.store.clear();
  }

  /** xterm ctlseqs, XTWINOPS: 14 is the size of the text area, and 16 that of a cell. */
  private answerPixelSize(kind: number | undefined): boolean {
    const { cell } = this.graphics;
    if (!cell || (kind !== 14 && kind !== 16)) return false;
    const { cols, rows } = kind === 14 ? this.xterm.grid : { cols: 1, rows: 1 };
    this.sendReply(`\x1b[${kind - 10};${rows * cell.height};${cols * cell.width}t`);
    return true;
  }

  /** xterm ctlseqs, XTSMGRAPHICS. Returns the status and the value. No attribute can be changed. */
  private getGraphicsAttribute(item: number, action: number): string {
    const { cell } = this.graphics;
    if (item !== 1 && item !== 2) return '1;0';
    if (action < 1 || action > 4) return '2;0';
    if (!cell || !this.isEnabled) return '3;0';
    if (item === 1) return `0;${SIXEL_COLOUR_COUNT}`;
    const { cols, rows } = this.xterm.grid;
    const size = [cols * cell.width, rows * cell.height];
    return `0;${size.map((length) => (action === 4 ? MAX_SIXEL_DIMENSION : Math.min(length, MAX_SIXEL_DIMENSION))).join(';')}`;
  }
}
