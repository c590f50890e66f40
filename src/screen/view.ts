import type { Cursor, Row } from '../protocol/frames.ts';

/** A live view of the screen, excluding history. Rows are converted on demand and cached until they change. */
export interface ScreenView {
  readonly cols: number;
  readonly rows: number;
  readonly cursor: Cursor;
  readonly title: string;
  /** The payload of the last OSC 9 after `9;`, such as `4;3`. */
  readonly progress: string;
  readonly alternateScreen: boolean;
  /** Returns the text of row `y` without trailing spaces. */
  getText(y: number): string;
  getRow(y: number): Row;
  /** Whether the row continues the one above. */
  isWrapped(y: number): boolean;
}
