import type { Cursor, Frame, InputModes, Row, Scroll } from '../protocol/frames.ts';
import type { ImagePlacement } from '../protocol/images.ts';
import { isSameRow } from '../screen/cells.ts';
import { applyScroll, BLANK_ROW } from '../screen/frames.ts';

/** A snapshot of everything that a viewer displays. */
export interface ScreenState {
  cols: number;
  grid: Row[];
  cursor: Cursor;
  modes: InputModes;
  lines: { first: number; screenTop: number };
  /** The same array until a placement changes. */
  images: ImagePlacement[];
}

export interface ScreenStateSource {
  readonly inFrame: boolean;
  captureState(): ScreenState;
}

function hasSameFields<T extends object>(a: T, b: T): boolean {
  for (const key in a) if (a[key] !== b[key]) return false;
  return true;
}

/** Computes the frames that update one viewer's last screen state to the current state. */
export class FrameDiffer {
  private lastState: ScreenState | undefined;
  /** Only reduces the frame size. Rows are compared after the scroll is applied, so a wrong value is harmless. */
  private scroll: Scroll | undefined;
  private wasDeferred = false;
  private stateBetweenFrames: ScreenState | undefined;

  constructor(
    private readonly source: ScreenStateSource,
    readonly dispose: () => void,
  ) {}

  /**
   * Returns the changes since the last frame, or undefined if there are none or a synchronized update is in progress.
   */
  getNextFrame(): Frame | undefined {
    const isUpdating = this.source.inFrame && this.lastState !== undefined;
    const state = isUpdating ? this.stateBetweenFrames : this.source.captureState();
    this.stateBetweenFrames = undefined;
    this.wasDeferred = !state;
    return state && this.buildFrame(state);
  }

  /** Captures the state between two synchronized updates. Otherwise back-to-back updates would never be displayed. */
  recordFrameStart(): void {
    if (!this.wasDeferred) return;
    this.wasDeferred = false;
    this.stateBetweenFrames = this.source.captureState();
  }

  recordScroll(top: number, bottom: number, count: number): void {
    if (!this.scroll) this.scroll = { top, bottom, count };
    else if (this.scroll.top === top && this.scroll.bottom === bottom) this.scroll.count += count;
  }

  private buildFrame(state: ScreenState): Frame | undefined {
    const { cols, grid, cursor, modes, lines, images } = state;
    const { scroll } = this;
    const previous =
      this.lastState?.cols === cols && this.lastState.grid.length === grid.length ? this.lastState : undefined;
    const previousGrid = previous?.grid ?? [];
    const frame: Frame = previous ? {} : { size: { cols, rows: grid.length } };
    if (
      previous &&
      scroll?.count &&
      Math.abs(scroll.count) <= scroll.bottom - scroll.top &&
      scroll.bottom < grid.length
    ) {
      applyScroll(previousGrid, scroll, BLANK_ROW);
      frame.scroll = scroll;
    }
    const rows: [number, Row][] = [];
    for (let y = 0; y < grid.length; y++) {
      if (!isSameRow(grid[y] as Row, previousGrid[y] ?? BLANK_ROW)) rows.push([y, grid[y] as Row]);
    }
    if (rows.length > 0) frame.rows = rows;
    if (!previous || !hasSameFields(cursor, previous.cursor)) frame.cursor = cursor;
    if (!previous || !hasSameFields(modes, previous.modes)) frame.modes = modes;
    if (!previous || !hasSameFields(lines, previous.lines)) frame.lines = lines;
    if (images !== previous?.images && (images.length || previous?.images.length)) frame.images = images;
    this.lastState = state;
    this.scroll = undefined;
    return Object.keys(frame).length > 0 ? frame : undefined;
  }
}
