/** The wire format of the screen state that the server sends to viewers. */
import type { ImageCell, ImagePlacement } from './images.ts';

/**
 * Adjacent cells with the same style. Either every cell is one UTF-16 unit (`text.length === width`), or the run is a
 * single wide or multi-codepoint character, which always has `cluster` set.
 */
export interface Run {
  text: string;
  width: number;
  /** SGR parameters as they would follow a reset, such as `1;38;2;255;0;0`. Absent means plain. */
  style?: string;
  /** The target of an OSC 8 link. */
  link?: string;
  cluster?: true;
  /** The run is blank, and shows consecutive cells of an image placement, if that placement still exists. */
  image?: ImageCell;
}

/** Trailing unstyled blank cells are omitted. */
export type Row = readonly Run[];

export interface Line {
  row: Row;
  /** Whether this line is the soft-wrapped continuation of the previous line. */
  wrapped: boolean;
}

export interface Cursor {
  x: number;
  y: number;
  visible: boolean;
  /** DECSCUSR: 0 is the terminal's default, 1 to 6 are block, underline and bar, blinking or steady. */
  shape: number;
}

/** The keyboard and mouse modes that the pane's program has enabled. */
export interface InputModes {
  applicationCursor: boolean;
  applicationKeypad: boolean;
  bracketedPaste: boolean;
  focusEvents: boolean;
  alternateScreen: boolean;
  mouseTracking: 'none' | 'x10' | 'click' | 'drag' | 'any';
  mouseEncoding: 'legacy' | 'sgr';
  /** The active kitty keyboard protocol flags. */
  kittyFlags: number;
  modifyOtherKeys: number;
}

/** Scrolls rows `top` to `bottom` (inclusive) up by `count`, or down if `count` is negative. Vacated rows are blank. */
export interface Scroll {
  top: number;
  bottom: number;
  count: number;
}

/** The diff from the viewer's previous frame. Absent fields are unchanged; fields apply in declaration order. */
export interface Frame {
  /** Resets the screen to blank at this size. The first frame has `size`, `cursor`, `modes` and `lines`. */
  size?: { cols: number; rows: number };
  scroll?: Scroll;
  rows?: [y: number, row: Row][];
  cursor?: Cursor;
  modes?: InputModes;
  /** Line numbers since the pane started: `first` is the oldest retained line, `screenTop` the screen's top row. */
  lines?: { first: number; screenTop: number };
  /** All placements of the pane, including those in its history. `size` resets them. */
  images?: ImagePlacement[];
}

/** The outer terminal's colours as `#rrggbb`, used to answer colour queries from panes. */
export interface TerminalColours {
  foreground?: string;
  background?: string;
  /** Keyed by palette index. */
  palette?: Record<string, string>;
}
