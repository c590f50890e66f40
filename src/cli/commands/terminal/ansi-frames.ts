import type { Cursor, Row } from '../../../protocol/frames.ts';
import { rowToAnsi } from '../../../screen/ansi.ts';
import { isSameRow, sliceRow } from '../../../screen/cells.ts';
import { BLANK_ROW } from '../../../screen/frames.ts';

/** Renders the ANSI sequences that update a terminal of `cols` by `rows` cells from the previous screen to the next. */
export class AnsiRenderer {
  private previousRows: Row[] | undefined;

  constructor(
    readonly cols: number,
    readonly rows: number,
  ) {}

  /** If `grid` is taller than `rows`, renders the rows that end at the cursor. */
  render(grid: readonly Row[], cursor: Cursor): { ansi: string; full: boolean } {
    const { previousRows, cols, rows } = this;
    const topRow = Math.max(0, cursor.y + 1 - rows);
    const nextRows = Array.from({ length: rows }, (_, y) => sliceRow(grid[topRow + y] ?? BLANK_ROW, 0, cols));
    const changes = nextRows.map((row, y) =>
      isSameRow(row, previousRows?.[y] ?? BLANK_ROW) ? '' : `\x1b[${y + 1}H\x1b[2K${rowToAnsi(row)}`,
    );
    this.previousRows = nextRows;
    const cursorSequence = `\x1b[${cursor.y - topRow + 1};${cursor.x + 1}H\x1b[?25${cursor.visible ? 'h' : 'l'}`;
    return { ansi: `${previousRows ? '' : '\x1b[0m\x1b[2J'}${changes.join('')}${cursorSequence}`, full: !previousRows };
  }
}
