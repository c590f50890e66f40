/** Compares, edits and merges trees. A path is a string of one character per byte, because it need not be UTF-8. */

import { isUtf8 } from 'node:buffer';
import { joinRecords } from '../worktrees/repository.ts';
import { mergeTrees } from '../worktrees/status.ts';
import type { Store } from './store.ts';

export interface TreeChange {
  path: string;
  oldMode: string;
  newMode: string;
  oldObject: string;
  newObject: string;
}

export const decodeText = (bytes: string): string => Buffer.from(bytes, 'latin1').toString();

export const decodePath = (path: string): string =>
  isUtf8(Buffer.from(path, 'latin1'))
    ? decodeText(path)
    : path.replace(/[\x80-\xff]/g, (byte) => `\\x${byte.charCodeAt(0).toString(16)}`);

/** The inverse of `decodePath`. */
export function encodePath(name: string): string {
  const bytes = name.replace(/\\x([89a-f][0-9a-f])/g, (_, hex: string) =>
    String.fromCharCode(Number.parseInt(hex, 16)),
  );
  return decodePath(bytes) === name ? bytes : Buffer.from(name).toString('latin1');
}

export const resolveFile = ({ path: root }: Store, path: string): Buffer =>
  Buffer.concat([Buffer.from(`${root}/`), Buffer.from(path, 'latin1')]);

/** Lists the directories that contain `path`, innermost first. */
export function listParents(path: string): string[] {
  const parents: string[] = [];
  for (let end = path.lastIndexOf('/'); end > 0; end = path.lastIndexOf('/', end - 1)) parents.push(path.slice(0, end));
  return parents;
}

/** Returns a test of whether a path is one of `paths`, is inside one, or contains one. */
export function createOverlapTest(paths: readonly string[]): (path: string) => boolean {
  const [pathSet, parents] = [new Set(paths), new Set(paths.flatMap(listParents))];
  return (path) => pathSet.has(path) || parents.has(path) || listParents(path).some((parent) => pathSet.has(parent));
}

export async function listTreeChanges(store: Store, from: string, to: string): Promise<TreeChange[]> {
  const output = await store.runGit(['diff-tree', '-r', '-z', '--no-renames', '--ignore-submodules=none', from, to]);
  return Array.from(output.matchAll(/:(\d+) (\d+) (\w+) (\w+) \w+\0([^\0]+)\0/g), (match) => {
    const [, oldMode = '', newMode = '', oldObject = '', newObject = '', path = ''] = match;
    return { path, oldMode, newMode, oldObject, newObject };
  });
}

/** Returns the tree of `revision` with `changes` applied. */
export function applyTreeChanges(store: Store, revision: string, changes: readonly TreeChange[]): Promise<string> {
  return store.runWithIndex(async (indexFile) => {
    const input = joinRecords(changes.map(({ newMode, newObject, path }) => `${newMode} ${newObject}\t${path}`));
    await store.runGit(['read-tree', '--no-sparse-checkout', revision], { indexFile });
    await store.runGit(['update-index', '-z', '--index-info'], { indexFile, input });
    return store.readGitLine(['write-tree'], { indexFile });
  });
}

export function mergeCommits(
  store: Store,
  ours: string,
  theirs: string,
  otherStore?: Store,
): ReturnType<typeof mergeTrees> {
  const runGit = (args: string[], _cwd?: string, allowedCodes?: number[]): Promise<string> =>
    store.runGit(args, { allowedCodes, otherStore });
  return mergeTrees({ runGit }, ours, theirs);
}
