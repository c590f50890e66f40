/** Writes the rows of panes into the regions that the chrome reserves, updating only the rows that changed. */

import type { Row } from '../../protocol/frames.ts';
import type { Rect } from '../../protocol/records.ts';
import { applyScroll } from '../../screen/frames.ts';
import type { ImageSource } from '../images/tiles.ts';
import { type CellRow, type CellStyle, shiftCells, writeRow } from './grid.ts';

export interface Surface {
  rect: Rect;
  /** Called for every frame. An unchanged row must be the same object as in the previous frame. */
  getRows(): readonly Row[];
  /** The number of columns of each row that lie left of `rect`. */
  skippedColumns?: number;
  /** Replaces every style, to dim the surface. */
  styleOverride?: CellStyle | undefined;
  images?: ImageSource;
}

export interface SurfaceSegment {
  surface: Surface;
  from: number;
  to: number;
}

export interface Chrome {
  cells: CellRow[];
  /** Indexed by screen row. */
  segments: SurfaceSegment[][];
}

/** The rows of `rect` have moved up by `count`, or down if negative. */
export interface Shift {
  rect: Rect;
  count: number;
}

export interface Composition {
  cells: readonly CellRow[];
  /** Rows that differ from the last composition after its shifts. */
  changedRows: Set<number>;
  shifts: Shift[];
}

const EMPTY_ROW: Row = [];
const MIN_SHIFTED_ROWS = 3;

export class Compositor {
  private chrome: Chrome = { cells: [], segments: [] };
  private drawnRows = new Map<Surface, readonly Row[]>();
  private isChromeNew = false;
  private previousSurfaces: [Surface, readonly Row[]][] = [];

  /** Takes ownership of `chrome.cells` and modifies them. */
  setChrome(chrome: Chrome): void {
    this.chrome = chrome;
    this.isChromeNew = true;
    this.previousSurfaces = [...this.drawnRows];
    this.drawnRows = new Map(chrome.segments.flat().map((segment) => [segment.surface, []]));
  }

  get segments(): readonly SurfaceSegment[][] {
    return this.chrome.segments;
  }

  /** Whether the cell shows a surface rather than chrome. */
  isSurfaceCell(x: number, y: number): boolean {
    return this.chrome.segments[y]?.some((segment) => x >= segment.from && x < segment.to) ?? false;
  }

  compose(): Composition {
    const { cells, segments } = this.chrome;
    const changedRows = new Set(this.isChromeNew ? cells.keys() : []);
    const shifts: Shift[] = [];
    for (const [surface, drawnRows] of this.drawnRows) {
      const { rect, skippedColumns = 0 } = surface;
      const rows = surface.getRows().slice(0, rect.height);
      const displayedRows = this.isChromeNew ? this.findPreviousRows(rect) : drawnRows;
      const previousRows = Array.from({ length: rect.height }, (_, index) => displayedRows[index]);
      const shift = findShift(rect, previousRows, rows);
      if (shift) {
        shifts.push(shift);
        this.applyShift(shift, surface, previousRows, changedRows);
      }
      for (let index = 0; index < rect.height; index++) {
        if (rows[index] === previousRows[index] && !this.isChromeNew) continue;
        const y = rect.y + index;
        for (const segment of segments[y] ?? []) {
          if (segment.surface !== surface) continue;
          writeRow(
            cells[y] as CellRow,
            rows[index] ?? EMPTY_ROW,
            rect.x - skippedColumns,
            segment.from,
            segment.to,
            surface.styleOverride,
          );
          changedRows.add(y);
        }
      }
      this.drawnRows.set(surface, rows);
    }
    this.isChromeNew = false;
    return { cells, changedRows, shifts };
  }

  /**
   * Shifts the composed cells and `previousRows`, so that only new rows need writing. Skipped under a dialog, which
   * must not move.
   */
  private applyShift(
    { rect, count }: Shift,
    surface: Surface,
    previousRows: (Row | undefined)[],
    changedRows: Set<number>,
  ): void {
    const { cells, segments } = this.chrome;
    const isFullWidth = (segment: SurfaceSegment): boolean =>
      segment.surface === surface && segment.to - segment.from === rect.width;
    if (!this.isChromeNew && segments.slice(rect.y, rect.y + rect.height).every((row) => row.some(isFullWidth))) {
      const top = rect.y - surface.rect.y;
      shiftCells(cells, rect, count);
      applyScroll(previousRows, { top, bottom: top + rect.height - 1, count }, undefined);
    } else {
      for (let y = rect.y; y < rect.y + rect.height; y++) changedRows.add(y);
    }
  }

  private findPreviousRows({ x, y }: Rect): readonly Row[] {
    return this.previousSurfaces.find(([{ rect }]) => rect.x === x && rect.y === y)?.[1] ?? [];
  }
}

/** Rows keep their object identity as they scroll, so this search works for live panes, skipped frames and history. */
function findShift(
  rect: Rect,
  previousRows: readonly (Row | undefined)[],
  currentRows: readonly Row[],
): Shift | undefined {
  if (currentRows.filter((row, index) => row !== previousRows[index]).length < MIN_SHIFTED_ROWS) return undefined;
  const previousIndexes = new Map(previousRows.map((row, index) => [row, index]));
  const getRowOffset = (index: number): number => {
    const row = currentRows[index];
    return row?.length ? (previousIndexes.get(row) ?? index) - index : 0;
  };
  const firstIndex = currentRows.findIndex((_, index) => getRowOffset(index) !== 0);
  if (firstIndex < 0) return undefined;
  const count = getRowOffset(firstIndex);
  const lastIndex = currentRows.findLastIndex((_, index) => getRowOffset(index) === count);
  // The region includes adjacent rows that are blank or need repainting anyway, so that it is stable between frames.
  const canIncludeRow = (index: number): boolean =>
    currentRows[index] !== previousRows[index] || !currentRows[index]?.length;
  let top = Math.min(firstIndex, firstIndex + count);
  let bottom = Math.max(lastIndex, lastIndex + count);
  while (top > 0 && canIncludeRow(top - 1)) top--;
  while (bottom < rect.height - 1 && canIncludeRow(bottom + 1)) bottom++;
  return { rect: { ...rect, y: rect.y + top, height: bottom - top + 1 }, count };
}
