/** The outer terminal's support for images, from its replies to these queries and to DA1. */
import { clamp } from '../../base/numbers.ts';
import type { CellSize, Graphics } from '../../protocol/images.ts';

/** The size of the text area, then that of a cell, which is exact but which fewer terminals report. */
export const PIXEL_SIZE_QUERIES = '\x1b[14t\x1b[16t';
export const KITTY_QUERY = '\x1b_Gi=1,a=q,s=1,v=1,f=24;AAAA\x1b\\';
export const SIXEL_COLOURS_QUERY = '\x1b[?1;1;0S';

const MAX_SIXEL_COLOURS = 256;
const MAX_CELL_PIXELS = 1000;

export class ImageSupport {
  cell: CellSize | undefined;
  sixelColourCount = MAX_SIXEL_COLOURS;
  private hasKitty = false;
  private hasSixel = false;
  private reportsCellSize = false;
  private reportsAreaSize = false;

  get protocol(): 'kitty' | 'sixel' | undefined {
    if (!this.cell) return undefined;
    return this.hasKitty ? 'kitty' : this.hasSixel ? 'sixel' : undefined;
  }

  /** Whether the terminal has images but answers no size query, as xterm does by default. */
  get needsCellSize(): boolean {
    return (this.hasKitty || this.hasSixel) && !this.reportsCellSize && !this.reportsAreaSize;
  }

  get graphics(): Graphics {
    return { cell: this.cell, images: this.protocol !== undefined };
  }

  applyReply(reply: string, cols: number, rows: number): void {
    const [, sizeKind, height, width] = /^\x1b\[([46]);(\d+);(\d+)t$/.exec(reply) ?? [];
    const [, colourCount] = /^\x1b\[\?1;0;(\d+)S$/.exec(reply) ?? [];
    const [, attributes] = /^\x1b\[\?\d+;([\d;]*)c$/.exec(reply) ?? [];
    if (reply.startsWith('\x1b_Gi=1;OK')) this.hasKitty = true;
    if (attributes) this.hasSixel = attributes.split(';').includes('4');
    if (colourCount) this.sixelColourCount = clamp(Number(colourCount), 2, MAX_SIXEL_COLOURS);
    if (sizeKind === '6') this.reportsCellSize = this.setCellSize(Number(width), Number(height));
    if (sizeKind === '4' && !this.reportsCellSize)
      this.reportsAreaSize = this.setCellSize(Number(width) / cols, Number(height) / rows);
  }

  /** Returns false, changing nothing, if the size is not plausible. */
  setCellSize(width: number, height: number): boolean {
    const isValid = Math.min(width, height) >= 1 && Math.max(width, height) <= MAX_CELL_PIXELS;
    if (isValid) this.cell = { width: Math.floor(width), height: Math.floor(height) };
    return isValid;
  }
}
