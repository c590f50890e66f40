/** Computes pane rectangles from a layout tree. Adjacent panes are one cell apart, as in tmux. */
import { clamp } from '../base/numbers.ts';
import type { Direction, Layout, Rect, SplitDirection } from '../protocol/records.ts';
import { listLeaves, type Split, type Tree } from './tree.ts';

export interface Size {
  cols: number;
  rows: number;
}

/** Below this size, agents truncate the lines that status detection and reads depend on. */
export const MIN_USABLE_SIZE: Size = { cols: 40, rows: 10 };
const MIN_PANE_SIZE: Size = { cols: 2, rows: 1 };

export interface PaneGeometry extends Pick<Layout['panes'][number], 'rect' | 'shown' | 'stack'> {
  terminalId: string;
  /** The size of the pane's terminal, which does not change when the pane is collapsed in a stack. */
  size: Size;
}

export interface SplitGeometry {
  split: Split;
  path: boolean[];
  rect: Rect;
  divider: number;
}

export interface Geometry {
  area: Rect;
  panes: PaneGeometry[];
  splits: SplitGeometry[];
}

const getAxisLength = (size: Size, direction: SplitDirection): number =>
  direction === 'right' ? size.cols : size.rows;
const getRectSize = (rect: Rect): Size => ({ cols: rect.width, rows: rect.height });

function computeMinCells(tree: Tree, direction: SplitDirection, minCells: number): number {
  if (typeof tree === 'string' || tree.stacked) return minCells;
  const firstMinCells = computeMinCells(tree.first, direction, minCells);
  const secondMinCells = computeMinCells(tree.second, direction, minCells);
  return tree.direction === direction ? firstMinCells + 1 + secondMinCells : Math.max(firstMinCells, secondMinCells);
}

/** Returns the length of the first side in cells, or undefined if the two sides do not fit in `rect`. */
function computeFirstSideCells(split: Split, rect: Rect): number | undefined {
  const availableCells = getAxisLength(getRectSize(rect), split.direction) - 1;
  const minCells = getAxisLength(split.auto ? MIN_USABLE_SIZE : MIN_PANE_SIZE, split.direction);
  if (split.stacked || availableCells < 2 * minCells) return undefined;
  const requestedCells = Math.round(availableCells * split.ratio);
  const firstMinCells = computeMinCells(split.first, split.direction, minCells);
  const secondMinCells = computeMinCells(split.second, split.direction, minCells);
  return firstMinCells + secondMinCells <= availableCells
    ? clamp(requestedCells, firstMinCells, availableCells - secondMinCells)
    : clamp(requestedCells, minCells, availableCells - minCells);
}

function arrangeStack(members: string[], rect: Rect, recentIds: readonly string[]): PaneGeometry[] {
  const memberSet = new Set(members);
  const expandedIndex = Math.max(0, members.indexOf(recentIds.find((id) => memberSet.has(id)) ?? ''));
  const titleRowCount = clamp(rect.height - MIN_USABLE_SIZE.rows, 0, members.length - 1);
  const firstVisibleIndex = clamp(expandedIndex - Math.ceil(titleRowCount / 2), 0, members.length - 1 - titleRowCount);
  const size = { cols: rect.width, rows: rect.height - titleRowCount };
  return members.map((terminalId, index) => {
    const slot = clamp(index - firstVisibleIndex, 0, titleRowCount);
    const y = rect.y + slot + (slot > expandedIndex - firstVisibleIndex ? size.rows : 0);
    return {
      terminalId,
      size,
      rect: { ...rect, y, height: index === expandedIndex ? size.rows : 0 },
      shown: index === expandedIndex ? 'whole' : slot === index - firstVisibleIndex ? 'title' : 'none',
      stack: { position: index + 1, size: members.length },
    };
  });
}

/** `recentIds` lists panes by most recent focus, which determines the expanded pane of each stack. */
export function computeGeometry(root: Tree, size: Size, recentIds: readonly string[]): Geometry {
  const geometry: Geometry = { area: { x: 0, y: 0, width: size.cols, height: size.rows }, panes: [], splits: [] };
  const arrangeSubtree = (tree: Tree, rect: Rect, path: boolean[]): void => {
    if (typeof tree === 'string') {
      geometry.panes.push({ terminalId: tree, rect, size: getRectSize(rect), shown: 'whole' });
      return;
    }
    const firstSideCells = computeFirstSideCells(tree, rect);
    if (firstSideCells === undefined) {
      geometry.panes.push(...arrangeStack(listLeaves(tree), rect, recentIds));
      return;
    }
    const [start, length] = tree.direction === 'right' ? (['x', 'width'] as const) : (['y', 'height'] as const);
    const divider = rect[start] + firstSideCells;
    geometry.splits.push({ split: tree, path, rect, divider });
    arrangeSubtree(tree.first, { ...rect, [length]: firstSideCells }, [...path, false]);
    arrangeSubtree(tree.second, { ...rect, [start]: divider + 1, [length]: rect[length] - firstSideCells - 1 }, [
      ...path,
      true,
    ]);
  };
  arrangeSubtree(root, geometry.area, []);
  return geometry;
}

const getAxis = (direction: Direction): SplitDirection =>
  direction === 'left' || direction === 'right' ? 'right' : 'down';
export const isForward = (direction: Direction): boolean => direction === 'right' || direction === 'down';

/** Returns the start and end coordinates of `rect` along `axis`. */
const getExtent = (rect: Rect, axis: SplitDirection): [number, number] =>
  axis === 'right' ? [rect.x, rect.x + rect.width] : [rect.y, rect.y + rect.height];

/**
 * Returns the nearest expanded pane in `direction`; ties go to the most recently focused. Up and down move within a
 * stack first.
 */
export function findNeighbour(
  { panes }: Geometry,
  terminalId: string,
  direction: Direction,
  recentIds: readonly string[],
): string | undefined {
  const index = panes.findIndex((pane) => pane.terminalId === terminalId);
  const sourcePane = panes[index];
  if (!sourcePane) return undefined;
  const axis = getAxis(direction);
  const movesForward = isForward(direction);
  if (axis === 'down' && sourcePane.stack && sourcePane.stack.position !== (movesForward ? sourcePane.stack.size : 1)) {
    return panes[index + (movesForward ? 1 : -1)]?.terminalId;
  }
  const crossAxis = axis === 'right' ? 'down' : 'right';
  const [start, end] = getExtent(sourcePane.rect, axis);
  const [low, high] = getExtent(sourcePane.rect, crossAxis);
  const getRecencyRank = (id: string): number => (recentIds.includes(id) ? recentIds.indexOf(id) : recentIds.length);
  const candidates = panes.flatMap((pane) => {
    const [otherStart, otherEnd] = getExtent(pane.rect, axis);
    const [otherLow, otherHigh] = getExtent(pane.rect, crossAxis);
    const distance = movesForward ? otherStart - end : start - otherEnd;
    const crossOffset = Math.max(0, otherLow - high + 1, low - otherHigh + 1);
    return pane.shown === 'whole' && distance > 0 ? [{ id: pane.terminalId, gap: distance, aside: crossOffset }] : [];
  });
  return candidates.sort((a, b) => a.aside - b.aside || a.gap - b.gap || getRecencyRank(a.id) - getRecencyRank(b.id))[0]
    ?.id;
}

/**
 * Returns the divider that a resize in `direction` moves: the one on that side of the pane, or else the opposite one.
 */
export function findDividerToMove(
  geometry: Geometry,
  terminalId: string,
  direction: Direction,
): SplitGeometry | undefined {
  const enclosingSplits = geometry.splits
    .filter(({ split }) => split.direction === getAxis(direction) && listLeaves(split).includes(terminalId))
    .reverse();
  return (
    enclosingSplits.find(({ split }) => listLeaves(split.first).includes(terminalId) === isForward(direction)) ??
    enclosingSplits[0]
  );
}

export function getEffectiveRatio({ split, rect, divider }: SplitGeometry): number {
  const [start, end] = getExtent(rect, split.direction);
  const availableCells = end - start - 1;
  return Math.round(availableCells * split.ratio) === divider - start
    ? split.ratio
    : (divider - start) / availableCells;
}

/** Returns the direction that splits the longer side of `size`, assuming a cell is twice as tall as it is wide. */
export function chooseSplitDirection(size: Size): SplitDirection {
  const canSplitRight = size.cols > 2 * MIN_USABLE_SIZE.cols;
  return canSplitRight && size.cols >= size.rows * 2.5 ? 'right' : 'down';
}
