/** tmux's layout model (rows and columns of whole cells) and its algorithms for distributing space. */
import type { Arrangement } from '../protocol/methods/low-level.ts';
import type { Layout, Rect, SplitDirection } from '../protocol/records.ts';

export type Axis = 'width' | 'height';

export interface Cell extends Record<Axis, number> {
  paneId?: string;
  /** The axis along which `children` are arranged. */
  axis?: Axis;
  children: Cell[];
}

export interface Split {
  axis: Axis;
  /** The size of the new pane. */
  cells: number;
  isBefore: boolean;
  /** The new pane spans the window instead of the target pane. */
  isFullSize: boolean;
}

export const MIN_CELLS: Record<Axis, number> = { width: 2, height: 1 };
export const MAX_CELLS = 2000;
export const DIRECTION: Record<Axis, SplitDirection> = { width: 'right', height: 'down' };

export const getCrossAxis = (axis: Axis): Axis => (axis === 'width' ? 'height' : 'width');
const createLeafCell = (paneId: string, { width, height }: Record<Axis, number>): Cell => ({
  paneId,
  width,
  height,
  children: [],
});

/** Divides `size` equally among `parts` along `axis`. The last part gets the remainder. */
function distributeEvenly<Part>(
  parts: Part[],
  axis: Axis,
  size: Record<Axis, number>,
  createCell: (part: Part, size: Record<Axis, number>) => Cell,
): Cell {
  const partSize = Math.max(1, Math.floor((size[axis] + 1) / parts.length) - 1);
  const lastPartSize = Math.max(1, size[axis] - (partSize + 1) * (parts.length - 1));
  const children = parts.map((part, index) =>
    createCell(part, { ...size, [axis]: index < parts.length - 1 ? partSize : lastPartSize }),
  );
  return parts.length === 1 ? (children[0] as Cell) : { width: size.width, height: size.height, axis, children };
}

export function buildCellTree({ area, panes, splits }: Layout): Cell {
  const buildCell = (rect: Rect, path: boolean[], containedPanes: Layout['panes']): Cell => {
    const split = splits.find((other) => other.path.join() === path.join());
    if (!split)
      return distributeEvenly(
        containedPanes.map(({ pane_id }) => pane_id),
        'height',
        rect,
        createLeafCell,
      );
    const [start, axis] = split.direction === 'right' ? (['x', 'width'] as const) : (['y', 'height'] as const);
    const firstSize = split.divider - rect[start];
    const rects = [
      { ...rect, [axis]: firstSize },
      { ...rect, [start]: split.divider + 1, [axis]: rect[axis] - firstSize - 1 },
    ];
    const sides = rects.map((side, index) =>
      buildCell(
        side,
        [...path, index > 0],
        containedPanes.filter((pane) => pane.rect[start] > split.divider === index > 0),
      ),
    );
    return {
      width: rect.width,
      height: rect.height,
      axis,
      children: sides.flatMap((side) => (side.axis === axis ? side.children : side)),
    };
  };
  return buildCell(area, [], panes);
}

export function toArrangement({ paneId, axis, children }: Cell): Arrangement {
  if (!axis) return paneId as string;
  const computeLength = (cells: Cell[]): number => cells.reduce((sum, cell) => sum + cell[axis] + 1, -1);
  const bisectCells = (cells: Cell[]): Arrangement => {
    if (cells.length === 1) return toArrangement(cells[0] as Cell);
    const [first, second] = [cells.slice(0, cells.length >> 1), cells.slice(cells.length >> 1)];
    return {
      direction: DIRECTION[axis],
      ratio: computeLength(first) / (computeLength(cells) - 1),
      first: bisectCells(first),
      second: bisectCells(second),
    };
  };
  return bisectCells(children);
}

export function countSpareCells(cell: Cell, axis: Axis): number {
  if (!cell.axis) return Math.max(0, cell[axis] - MIN_CELLS[axis]);
  const spareCounts = cell.children.map((child) => countSpareCells(child, axis));
  return cell.axis === axis ? spareCounts.reduce((sum, cells) => sum + cells) : Math.min(...spareCounts);
}

/** Resizes `cell`, distributing the change round-robin among children along `axis`. Returns the applied change. */
export function resizeCell(cell: Cell, axis: Axis, requestedChange: number): number {
  const change = Math.max(requestedChange, -countSpareCells(cell, axis));
  cell[axis] += change;
  if (cell.axis !== axis) for (const child of cell.children) resizeCell(child, axis, change);
  else {
    for (let remaining = change, iteration = 0; remaining !== 0; iteration++) {
      remaining -= resizeCell(cell.children[iteration % cell.children.length] as Cell, axis, Math.sign(remaining));
    }
  }
  return change;
}

/** Returns the cells from `cell` down to the leaf of `paneId`. */
function findCellPath(cell: Cell, paneId: string): Cell[] {
  const descendants = cell.children.flatMap((child) => findCellPath(child, paneId));
  return cell.paneId === paneId || descendants.length > 0 ? [cell, ...descendants] : [];
}

/** Removes the pane and gives its space to the previous sibling, or to the next one if the pane is first. */
export function removePane(root: Cell, paneId: string): void {
  // A layout string may have a row or column of one cell, which is removed with the pane.
  const cellPath = findCellPath(root, paneId);
  const [parent, cell] = cellPath.slice(cellPath.findLastIndex(({ children }) => children.length > 1)) as [
    Required<Cell>,
    Cell,
  ];
  const { children, axis } = parent;
  const index = children.indexOf(cell);
  children.splice(index, 1);
  resizeCell(children[Math.max(0, index - 1)] as Cell, axis, cell[axis] + 1);
}

export const listLeafCells = (cell: Cell): Cell[] => (cell.axis ? cell.children.flatMap(listLeafCells) : [cell]);

/** Resizes `cell` to `size`, keeping the proportions of its children. */
function scaleCell(cell: Cell, axis: Axis, size: number): void {
  const getMinSize = (child: Cell): number => child[axis] - countSpareCells(child, axis);
  let remainingCells = size;
  for (const [index, child] of cell.children.entries()) {
    const laterChildren = cell.children.slice(index + 1);
    const maxSize = laterChildren.reduce((cells, later) => cells - getMinSize(later) - 1, remainingCells);
    const share = laterChildren.length > 0 ? Math.floor((child[axis] * size) / cell[axis]) : maxSize;
    scaleCell(child, axis, cell.axis === axis ? Math.max(getMinSize(child), Math.min(share, maxSize)) : size);
    remainingCells -= child[axis] + 1;
  }
  cell[axis] = size;
}

/** Returns the root after adding `paneId` beside `targetId`. */
export function insertPane(
  root: Cell,
  targetId: string,
  paneId: string,
  { axis, cells, isBefore, isFullSize }: Split,
): Cell {
  const cellPath = isFullSize ? [root] : findCellPath(root, targetId);
  const [cell, parent] = cellPath.reverse() as [Cell, Cell?];
  const { width, height } = cell;
  const newCell = createLeafCell(paneId, { width, height, [axis]: cells });
  scaleCell(cell, axis, cell[axis] - cells - 1);
  const oldCells = cell.axis === axis ? cell.children : [cell];
  const container: Cell = { width, height, axis, children: isBefore ? [newCell, ...oldCells] : [...oldCells, newCell] };
  parent?.children.splice(
    parent.children.indexOf(cell),
    1,
    ...(parent.axis === axis ? container.children : [container]),
  );
  return parent ? root : container;
}

/** Gives equal sizes to the innermost row or column around the pane whose sizes are unequal. */
export function spreadPane(root: Cell, paneId: string): void {
  for (const parent of findCellPath(root, paneId).reverse()) {
    const { axis, children } = parent;
    if (!axis) continue;
    const evenCells = distributeEvenly(children, axis, parent, (_, size) => createLeafCell('', size)).children;
    const changes = children.map((child, index) => (evenCells[index]?.[axis] ?? child[axis]) - child[axis]);
    if (changes.every((change) => change === 0)) continue;
    if (children.every((child, index) => countSpareCells(child, axis) >= -(changes[index] as number)))
      for (const [index, child] of children.entries()) resizeCell(child, axis, changes[index] as number);
    return;
  }
}

/** Moves the divider after the pane, or the divider before it if the pane is the last sibling. */
export function resizePane(root: Cell, paneId: string, axis: Axis, resize: { to: number } | { by: number }): void {
  const cellPath = findCellPath(root, paneId);
  const depth = cellPath.findLastIndex((cell) => cell.axis === axis);
  if (depth < 0) return;
  const [{ children }, cell] = cellPath.slice(depth) as [Cell, Cell];
  const isLast = children.at(-1) === cell;
  const divider = children.indexOf(cell) + (isLast ? 0 : 1);
  const change = 'by' in resize ? resize.by : (resize.to - cell[axis]) * (isLast ? -1 : 1);
  const [before, after] = [children.slice(0, divider).reverse(), children.slice(divider)];
  const [growingCell, shrinkingCells] = change > 0 ? [before[0], [...after, ...before.slice(1)]] : [after[0], before];
  let remainingCells = Math.abs(change);
  for (const shrinkingCell of shrinkingCells)
    remainingCells -= resizeCell(growingCell as Cell, axis, -resizeCell(shrinkingCell, axis, -remainingCells));
}

export const PRESETS = ['even-horizontal', 'even-vertical', 'main-horizontal', 'main-vertical', 'tiled'];

export function buildPresetCells(
  preset: string,
  paneIds: string[],
  size: Record<Axis, number>,
  getMainPaneSize: (axis: Axis) => number,
): Cell {
  if (preset === 'tiled') {
    const columns = Math.round(Math.sqrt(paneIds.length));
    const rows = Array.from({ length: Math.ceil(paneIds.length / columns) }, (_, row) =>
      paneIds.slice(row * columns, (row + 1) * columns),
    );
    const width = Math.max(1, Math.floor((size.width + 1) / columns) - 1);
    return distributeEvenly(rows, 'height', size, (row, rowSize) => {
      const cell = distributeEvenly(row, 'width', rowSize, createLeafCell);
      for (const [index, child] of cell.children.entries()) {
        child.width = index < row.length - 1 ? width : Math.max(1, size.width - (width + 1) * index);
      }
      return cell;
    });
  }
  const stackAxis = preset.endsWith('horizontal') ? 'width' : 'height';
  if (preset.startsWith('even') || paneIds.length === 1)
    return distributeEvenly(paneIds, stackAxis, size, createLeafCell);
  const axis = getCrossAxis(stackAxis);
  const mainSize = Math.max(1, Math.min(getMainPaneSize(axis), size[axis] - 1 - MIN_CELLS[axis]));
  const otherPanesCell = distributeEvenly(
    paneIds.slice(1),
    stackAxis,
    { ...size, [axis]: Math.max(1, size[axis] - mainSize - 1) },
    createLeafCell,
  );
  return {
    width: size.width,
    height: size.height,
    axis,
    children: [createLeafCell(paneIds[0] as string, { ...size, [axis]: mainSize }), otherPanesCell],
  };
}
