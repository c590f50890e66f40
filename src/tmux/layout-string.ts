/** The text form of a layout, as in `#{window_layout}`. */
import { createUnsupportedError } from './arguments.ts';
import { type Axis, type Cell, getCrossAxis, listLeafCells, MAX_CELLS, MIN_CELLS, removePane } from './cells.ts';

const MAX_DEPTH = 200;

const computeChecksum = (text: string): string =>
  [...text]
    .reduce((sum, character) => ((sum >> 1) + ((sum & 1) << 15) + character.charCodeAt(0)) & 0xffff, 0)
    .toString(16)
    .padStart(4, '0');

export function formatLayout(root: Cell, getPaneNumber: (paneId: string) => number | undefined): string {
  const formatCell = ({ width, height, axis, paneId, children }: Cell, x: number, y: number): string => {
    const geometry = `${width}x${height},${x},${y}`;
    if (!axis) return `${geometry},${getPaneNumber(paneId as string)}`;
    let offset = 0;
    const parts = children.map((child) => {
      const part = axis === 'width' ? formatCell(child, x + offset, y) : formatCell(child, x, y + offset);
      offset += child[axis] + 1;
      return part;
    });
    return axis === 'width' ? `${geometry}{${parts}}` : `${geometry}[${parts}]`;
  };
  const text = formatCell(root, 0, 0);
  return `${computeChecksum(text)},${text}`;
}

const sumChildren = ({ children }: Cell, axis: Axis): number =>
  children.reduce((sum, child) => sum + child[axis] + 1, -1);

function isConsistent(cell: Cell): boolean {
  const { axis, children } = cell;
  if (!axis) return cell.width > 0 && cell.height > 0;
  const crossAxis = getCrossAxis(axis);
  return (
    sumChildren(cell, axis) === cell[axis] &&
    children.every((child) => child[crossAxis] === cell[crossAxis] && isConsistent(child))
  );
}

function parseCells(text: string): Cell | undefined {
  // The pane number is optional, and must not be confused with the width of the next cell.
  const geometryPattern = /(\d+)x(\d+),\d+,\d+(?:,\d+(?![\dx]))?([{[])?/y;
  let index = 0;
  const parseCell = (depth: number): Cell | undefined => {
    geometryPattern.lastIndex = index;
    const [match, width, height, bracket] = geometryPattern.exec(text) ?? [];
    if (!match || depth > MAX_DEPTH) return undefined;
    const cell: Cell = { width: Number(width), height: Number(height), children: [] };
    index += match.length;
    if (!bracket) return { ...cell, paneId: String(index) };
    do {
      const child = parseCell(depth + 1);
      if (!child) return undefined;
      cell.children.push(child);
    } while (text[index++] === ',');
    return text[index - 1] === (bracket === '{' ? '}' : ']')
      ? { ...cell, axis: bracket === '{' ? 'width' : 'height' }
      : undefined;
  };
  const root = parseCell(0);
  return index === text.length ? root : undefined;
}

/** Fills the cells of `layout` with `paneIds` in order, dropping the last cells if there are too many. */
export function parseLayout(layout: string, paneIds: string[]): Cell | undefined {
  const text = layout.slice(5);
  const root = layout.toLowerCase().startsWith(`${computeChecksum(text)},`) ? parseCells(text) : undefined;
  // Old releases of tmux wrote a wrong size for the outermost cell.
  if (root?.axis)
    Object.assign(root, {
      [root.axis]: sumChildren(root, root.axis),
      [getCrossAxis(root.axis)]: root.children[0]?.[getCrossAxis(root.axis)],
    });
  if (!root || !isConsistent(root) || Math.max(root.width, root.height) > MAX_CELLS) return undefined;
  const leaves = listLeafCells(root);
  if (leaves.length < paneIds.length) return undefined;
  for (const { paneId } of leaves.splice(paneIds.length).reverse()) removePane(root, paneId as string);
  for (const [index, leaf] of listLeafCells(root).entries()) {
    if (leaf.width < MIN_CELLS.width) throw createUnsupportedError('a pane that is 1 column wide');
    leaf.paneId = paneIds[index];
  }
  return root;
}
