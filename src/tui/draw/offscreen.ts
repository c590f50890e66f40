/** A blessed screen without a terminal. All use of blessed's private API is in this file. */
import type { Widgets } from 'blessed';
import Box from 'blessed/lib/widgets/box.js';
import Screen from 'blessed/lib/widgets/screen.js';
import type { Rect } from '../../protocol/records.ts';

export type BlessedCell = [attribute: number, text: string];

/** blessed uses no colour number from here up, except the default. */
export const FIRST_SPARE_COLOUR = 256;
export const DEFAULT_COLOUR = 511;
const COLOUR_MASK = 511;
const BOLD = 1 << 18;

export const packAttribute = (foreground: number, background: number, bold = false): number =>
  (bold ? BOLD : 0) | (foreground << 9) | background;
export const getForeground = (attribute: number): number => (attribute >> 9) & COLOUR_MASK;
export const getBackground = (attribute: number): number => attribute & COLOUR_MASK;
export const isBold = (attribute: number): boolean => (attribute & BOLD) !== 0;

export type Placement = Pick<Widgets.BoxOptions, 'left' | 'right' | 'top' | 'bottom' | 'width' | 'height'>;

export interface BoxStyle {
  /** Colour numbers. */
  foreground: number;
  background: number;
  border?: boolean;
  fill?: string;
}

const ROUND_CORNERS: Record<string, string> = { '┌': '╭', '┐': '╮', '└': '╰', '┘': '╯' };
const noop = (): void => {};

export class Offscreen {
  // A real Program compiles terminfo and runs `tmux -V`, which would take a tenth of the time allowed for attaching.
  private readonly program = {
    cols: 0,
    rows: 0,
    isAlt: true,
    options: {},
    tput: { numbers: {} },
    setupTput: noop,
    clear: noop,
    on: noop,
  };
  private readonly screen: Screen;

  constructor() {
    // Keeps blessed's exit, signal and exception handlers out of the process.
    Screen._bound = true;
    this.screen = new Screen({ program: this.program, ignoreDockContrast: true });
    this.screen._borderStops = {};
  }

  get lines(): BlessedCell[][] {
    return this.screen.lines;
  }

  clear(cols: number, rows: number): void {
    if (cols === this.program.cols && rows === this.program.rows) {
      this.screen.clearRegion(0, cols, 0, rows);
    } else {
      Object.assign(this.program, { cols, rows });
      this.screen.alloc();
    }
  }

  /** Lays out and draws a box, and returns its rectangle. */
  drawBox(placement: Placement, { foreground: fg, background: bg, border, fill }: BoxStyle): Rect {
    const style = { fg, bg, border: { fg, bg } };
    const box = new Box({ parent: this.screen, ...placement, style, ch: fill, border: border ? 'line' : undefined });
    const { xi = 0, xl = 0, yi = 0, yl = 0 } = box.render() ?? {};
    // Destroying the box would erase what it has drawn.
    this.screen.children.pop();
    for (const y of border ? [yi, yl - 1] : []) {
      for (const cell of [this.lines[y]?.[xi], this.lines[y]?.[xl - 1]]) {
        if (cell) cell[1] = ROUND_CORNERS[cell[1]] ?? cell[1];
      }
    }
    return { x: xi, y: yi, width: xl - xi, height: yl - yi };
  }

  fill({ x, y, width, height }: Rect, attribute: number): void {
    this.screen.fillRegion(attribute, ' ', x, x + width, y, y + height);
  }

  /** Replaces line crossings in `rows` with junction characters. */
  joinLines(rows: number[]): void {
    this.screen._borderStops = Object.fromEntries(rows.map((y) => [y, true]));
    this.screen._dockBorders();
  }
}
