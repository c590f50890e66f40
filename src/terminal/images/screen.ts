/** Writes placements into the cells of the screen, and finds them there. */
import type { ImageCell, ImagePlacement } from '../../protocol/images.ts';
import type { Xterm } from '../xterm/adapter.ts';
import type { GridLine } from '../xterm/line.ts';
import { getPlacementId, isBlankCell, readImageCell, writeImageCell } from './cells.ts';
import { ImageError } from './layout.ts';
import type { ImageStore, StoredPlacement } from './store.ts';

/** A short command can cover many rows, so the cells that one read may scroll or fill are limited. */
const MAX_CELLS_PER_READ = 1_000_000;

export class ImageScreen {
  private remainingCells = MAX_CELLS_PER_READ;

  constructor(
    private readonly xterm: Xterm,
    private readonly store: ImageStore,
  ) {}

  get cursor(): { x: number; y: number } {
    return this.xterm.cursor;
  }

  resetBudget(): void {
    this.remainingCells = MAX_CELLS_PER_READ;
  }

  /**
   * Draws `placement` at the cursor. Unless `cursorMovement` is `none`, the screen scrolls to fit it, and the cursor
   * ends on its last row: in the same column (`down`) or after its last column (`after`).
   */
  draw(placement: StoredPlacement, cursorMovement: 'none' | 'down' | 'after'): void {
    const { grid, cursor } = this.xterm;
    const { id, rows, columns } = placement.layout;
    if (this.remainingCells <= 0) throw new ImageError('EBUSY:too many placements at once');
    this.remainingCells -= rows * grid.cols;
    this.store.addPlacement(placement);
    const coveredIds = new Set<number>();
    for (let row = 0; row < rows; row++) {
      const line = grid.lines[cursorMovement === 'none' ? cursor.y + row : this.cursor.y];
      if (!line) break;
      for (let x = cursor.x; x < Math.min(cursor.x + columns, grid.cols); x++) coveredIds.add(getPlacementId(line, x));
      this.fillRow(line, cursor.x, { id, row, column: 0 }, placement.layout, placement.zIndex < 0);
      if (cursorMovement !== 'none' && row < rows - 1) this.moveCursorDown(cursor.x);
    }
    this.removeCoveredPlacements(coveredIds, placement.layout);
    if (cursorMovement !== 'after') return;
    if (cursor.x + columns < grid.cols) grid.setCursor({ x: cursor.x + columns, y: this.cursor.y });
    else this.moveCursorDown(0);
  }

  /** Returns the ids of the placements that have a cell on the screen, optionally in one `column` or `row`. */
  findVisibleIds(column?: number, row?: number, lines = this.xterm.grid.lines): Set<number> {
    const ids = new Set<number>();
    for (const [y, line] of lines.entries()) {
      if ((row ?? y) !== y) continue;
      const end = Math.min(line.usedColumns, (column ?? line.length) + 1);
      for (let x = Math.max(column ?? 0, 0); x < end; x++) {
        const id = getPlacementId(line, x);
        if (id) ids.add(id);
      }
    }
    return ids;
  }

  /** Removes the placements that have no cell on either screen. */
  removeOffscreenPlacements(): void {
    if (this.store.placements.size === 0) return;
    const { main, alternate } = this.xterm.grid;
    const visibleIds = this.findVisibleIds(undefined, undefined, [...main.lines, ...(alternate?.lines ?? [])]);
    this.store.removePlacements(({ layout }) => layout.id > 0 && !visibleIds.has(layout.id));
  }

  /** Extends the images that the right edge clipped when the screen had `oldCols` columns. */
  extendClippedRows(oldCols: number): void {
    const { grid } = this.xterm;
    if (this.store.placements.size === 0 || grid.cols <= oldCols) return;
    for (const line of grid.lines) {
      const cell = readImageCell(line, oldCols - 1);
      const placement = cell && this.store.placements.get(cell.id);
      if (placement) this.fillRow(line, oldCols - 1, cell, placement.layout, true);
    }
  }

  /** An animation draws each frame over the last, and the hidden frames would otherwise evict other images. */
  private removeCoveredPlacements(coveredIds: Set<number>, { columns, rows }: ImagePlacement): void {
    const [coveredId = 0] = coveredIds;
    const layout = this.store.placements.get(coveredId)?.layout;
    if (layout?.columns !== columns || layout.rows !== rows || coveredIds.size > 1) return;
    if (!this.findVisibleIds().has(coveredId)) this.store.removePlacements((other) => other.layout === layout);
  }

  private fillRow(line: GridLine, left: number, first: ImageCell, layout: ImagePlacement, keepsText: boolean): void {
    for (let x = left, { column } = first; x < line.length && column < layout.columns; x++, column++)
      if (!keepsText || isBlankCell(line, x)) writeImageCell(line, x, first.id, first.row, column);
  }

  private moveCursorDown(x: number): void {
    const { grid, cursor } = this.xterm;
    const isAtMargin = cursor.y === grid.region.bottom;
    if (isAtMargin) grid.scrollUp(1, false);
    grid.setCursor({ x, y: isAtMargin ? cursor.y : Math.min(cursor.y + 1, grid.rows - 1) });
  }
}
