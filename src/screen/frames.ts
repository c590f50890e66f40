import type { Cursor, Frame, InputModes, Row, Scroll } from '../protocol/frames.ts';
import type { ImagePlacement } from '../protocol/images.ts';

export const DEFAULT_MODES: InputModes = Object.freeze({
  applicationCursor: false,
  applicationKeypad: false,
  bracketedPaste: false,
  focusEvents: false,
  alternateScreen: false,
  mouseTracking: 'none',
  mouseEncoding: 'legacy',
  kittyFlags: 0,
  modifyOtherKeys: 0,
});

export const BLANK_ROW: Row = Object.freeze([]);

export function applyScroll<T>(grid: T[], { top, bottom, count }: Scroll, blank: T): void {
  const end = bottom + 1;
  const distance = Math.min(Math.abs(count), end - top);
  if (count > 0) grid.copyWithin(top, top + distance, end).fill(blank, end - distance, end);
  else grid.copyWithin(top + distance, top, end - distance).fill(blank, top, top + distance);
}

/** A viewer's copy of a pane's screen. A row that has not changed stays the same object. */
export class ScreenMirror {
  cols = 0;
  rows = 0;
  grid: Row[] = [];
  cursor: Cursor = { x: 0, y: 0, visible: false, shape: 0 };
  modes: InputModes = DEFAULT_MODES;
  lines = { first: 0, screenTop: 0 };
  images: readonly ImagePlacement[] = [];

  apply(frame: Frame): void {
    if (frame.size) {
      this.cols = frame.size.cols;
      this.rows = frame.size.rows;
      this.grid = new Array<Row>(this.rows).fill(BLANK_ROW);
      this.images = [];
    }
    if (frame.scroll) applyScroll(this.grid, frame.scroll, BLANK_ROW);
    for (const [y, row] of frame.rows ?? []) this.grid[y] = row;
    this.cursor = frame.cursor ?? this.cursor;
    this.modes = frame.modes ?? this.modes;
    this.lines = frame.lines ?? this.lines;
    this.images = frame.images ?? this.images;
  }
}
