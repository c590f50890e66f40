/** A tab's panes as a binary tree whose leaves are terminal ids. */
import { clamp } from '../base/numbers.ts';
import type { Preset } from '../protocol/methods/layout.ts';
import type { SplitDirection } from '../protocol/records.ts';

export type Tree = string | Split;

export interface Split {
  readonly direction: SplitDirection;
  /** The fraction of the available length that `first` occupies. */
  readonly ratio: number;
  readonly first: Tree;
  readonly second: Tree;
  /** The ratio was not set explicitly, so it may be adjusted to keep panes at a usable size. */
  readonly auto?: boolean;
  /** All descendant panes are displayed as one stack. */
  readonly stacked?: boolean;
}

export type SplitShape = Pick<Split, 'direction' | 'ratio' | 'auto'> & {
  /** The new pane becomes the first child. */ before?: boolean;
};

export const clampRatio = (ratio: number): number => clamp(ratio, 0.1, 0.9);

export function listLeaves(tree: Tree, leafIds: string[] = []): string[] {
  if (typeof tree === 'string') leafIds.push(tree);
  else listLeaves(tree.second, listLeaves(tree.first, leafIds));
  return leafIds;
}

export function mapLeaves(tree: Tree, replaceLeaf: (leaf: string) => Tree): Tree {
  if (typeof tree === 'string') return replaceLeaf(tree);
  return { ...tree, first: mapLeaves(tree.first, replaceLeaf), second: mapLeaves(tree.second, replaceLeaf) };
}

export function withSplit(tree: Tree, target: string, newLeaf: string, { before, ...shape }: SplitShape): Tree {
  const sides = before ? { first: newLeaf, second: target } : { first: target, second: newLeaf };
  return mapLeaves(tree, (leaf) => (leaf === target ? { ...shape, ...sides } : leaf));
}

export function withSwapped(tree: Tree, firstLeaf: string, secondLeaf: string): Tree {
  return mapLeaves(tree, (leaf) => (leaf === firstLeaf ? secondLeaf : leaf === secondLeaf ? firstLeaf : leaf));
}

/** `changes` is keyed by splits of `tree`. */
export function withSplitsChanged(tree: Tree, changes: ReadonlyMap<Split, Partial<Split>>): Tree {
  if (typeof tree === 'string') return tree;
  const [first, second] = [withSplitsChanged(tree.first, changes), withSplitsChanged(tree.second, changes)];
  return { ...tree, first, second, ...changes.get(tree) };
}

export const withRatio = (tree: Tree, split: Split, ratio: number): Tree =>
  withSplitsChanged(tree, new Map([[split, { ratio, auto: undefined }]]));

export function withoutLeaf(tree: Tree, removedLeaf: string): Tree | undefined {
  if (typeof tree === 'string') return tree === removedLeaf ? undefined : tree;
  const first = withoutLeaf(tree.first, removedLeaf);
  const second = withoutLeaf(tree.second, removedLeaf);
  if (first && second) return { ...tree, first, second };
  const remainingChild = first ?? second;
  return tree.stacked && typeof remainingChild === 'object' ? { ...remainingChild, stacked: true } : remainingChild;
}

/** Returns the splits that contain `leaf`, innermost first. */
export function listAncestors(tree: Tree, leaf: string): Split[] | undefined {
  if (typeof tree === 'string') return tree === leaf ? [] : undefined;
  const innerAncestors = listAncestors(tree.first, leaf) ?? listAncestors(tree.second, leaf);
  innerAncestors?.push(tree);
  return innerAncestors;
}

export function findSplitAtPath(tree: Tree, path: readonly boolean[]): Split | undefined {
  let node = tree;
  for (const isSecond of path) {
    if (typeof node === 'string') return undefined;
    node = isSecond ? node.second : node.first;
  }
  return typeof node === 'string' ? undefined : node;
}

function buildEvenTree(subtrees: readonly Tree[], direction: SplitDirection): Tree {
  if (subtrees.length === 1) return subtrees[0] as Tree;
  const middleIndex = Math.ceil(subtrees.length / 2);
  return {
    direction,
    ratio: middleIndex / subtrees.length,
    first: buildEvenTree(subtrees.slice(0, middleIndex), direction),
    second: buildEvenTree(subtrees.slice(middleIndex), direction),
  };
}

const MAIN_PANE_RATIO = 0.6;

export function buildPresetTree(panes: readonly string[], preset: Preset): Tree {
  const [mainPane, ...otherPanes] = panes as [string, ...string[]];
  if (otherPanes.length === 0) return mainPane;
  switch (preset) {
    case 'even-horizontal':
      return buildEvenTree(panes, 'right');
    case 'even-vertical':
      return buildEvenTree(panes, 'down');
    case 'stacked':
      return { ...(buildEvenTree(panes, 'down') as Split), stacked: true };
    case 'main-vertical':
      return { direction: 'right', ratio: MAIN_PANE_RATIO, first: mainPane, second: buildEvenTree(otherPanes, 'down') };
    case 'main-horizontal':
      return { direction: 'down', ratio: MAIN_PANE_RATIO, first: mainPane, second: buildEvenTree(otherPanes, 'right') };
    case 'tiled': {
      const columnCount = Math.ceil(Math.sqrt(panes.length));
      const rows = Array.from({ length: Math.ceil(panes.length / columnCount) }, (_, row) =>
        buildEvenTree(panes.slice(row * columnCount, (row + 1) * columnCount), 'right'),
      );
      return buildEvenTree(rows, 'down');
    }
  }
}
