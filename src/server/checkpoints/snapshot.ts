/** Records a checkout's files as a commit in its store. The user's index is copied, and never locked or written. */

import { copyFile, lstat, stat, utimes } from 'node:fs/promises';
import { join } from 'node:path';
import * as s from '../../base/schema.ts';
import { getErrnoCode } from '../../host/fs/files.ts';
import { ApiError } from '../../protocol/errors.ts';
import { joinRecords } from '../worktrees/repository.ts';
import type { Store } from './store.ts';
import { decodePath, resolveFile } from './trees.ts';

const MEBIBYTE = 2 ** 20;
const MAX_FILE_BYTES = 10 * MEBIBYTE;
const MAX_TOTAL_BYTES = 256 * MEBIBYTE;
const MAX_FILE_COUNT = 20_000;
const STAT_BATCH_SIZE = 64;

interface SnapshotDetails {
  version: number;
  /** Undefined on a branch without a commit. */
  head?: string;
  /** Oversized files and nested repositories. */
  omitted: string[];
  ignored: string[];
}

export interface Snapshot extends SnapshotDetails {
  /** A commit without a parent, whose message holds the details. */
  id: string;
  tree: string;
}

const DetailsSchema = s.object<SnapshotDetails>({
  version: ['version', s.version(1)],
  head: ['head', s.optionalString],
  omitted: ['omitted', s.strings],
  ignored: ['ignored', s.strings],
});

export async function writeSnapshot(store: Store, tree: string, details: SnapshotDetails): Promise<Snapshot> {
  // git rewrites a message that is not UTF-8.
  const message = Buffer.from(s.stringifyJson(DetailsSchema, details)).toString('latin1');
  return { ...details, tree, id: await store.commitTree(tree, undefined, message) };
}

export async function readSnapshot(store: Store, id: string): Promise<Snapshot> {
  const commit = await store.runGit(['cat-file', 'commit', id], { encoding: 'utf8' });
  const details = s.parseJson(DetailsSchema, commit.slice(commit.indexOf('\n\n')), 'snapshot');
  return { ...details, id, tree: commit.slice('tree '.length, commit.indexOf('\n')) };
}

/** The copy is no newer than the original, because git trusts only the entries that are older than the index file. */
async function copyIndex({ gitDirectory }: Store, indexFile: string): Promise<void> {
  try {
    const { atime, mtimeMs } = await stat(join(gitDirectory, 'index'));
    await copyFile(join(gitDirectory, 'index'), indexFile);
    await utimes(indexFile, atime, new Date(Math.floor(mtimeMs)));
  } catch (error) {
    if (getErrnoCode(error) !== 'ENOENT') throw error;
  }
}

function createLimitError(paths: string[], limit: string): ApiError {
  const groups = Map.groupBy(paths, (path) => path.split('/', 1)[0] as string);
  const [name = ''] = [...groups].sort(([, a], [, b]) => b.length - a.length)[0] ?? [];
  const message = `the unstaged and untracked files exceed ${limit}; most are in ${decodePath(name)}`;
  return new ApiError('checkout_too_large', message, 'add generated files to .gitignore, or commit the changes');
}

async function findOversizedFiles(store: Store, paths: string[]): Promise<Set<string>> {
  if (paths.length > MAX_FILE_COUNT) throw createLimitError(paths, `${MAX_FILE_COUNT} files`);
  const oversizedFiles = new Set<string>();
  let totalBytes = 0;
  const measureFile = async (path: string): Promise<void> => {
    const size = (await lstat(resolveFile(store, path)).catch(() => undefined))?.size ?? 0;
    if (size > MAX_FILE_BYTES) oversizedFiles.add(path);
    else totalBytes += size;
  };
  for (let index = 0; index < paths.length; index += STAT_BATCH_SIZE)
    await Promise.all(paths.slice(index, index + STAT_BATCH_SIZE).map(measureFile));
  if (totalBytes > MAX_TOTAL_BYTES) throw createLimitError(paths, `${MAX_TOTAL_BYTES / MEBIBYTE} MiB`);
  return oversizedFiles;
}

/** Leaves the snapshot's files, with their stat data, in `indexFile`. */
export async function takeSnapshotWithIndex(store: Store, indexFile: string): Promise<Snapshot> {
  await copyIndex(store, indexFile);
  const options = ['--no-renames', '--untracked-files=all', '--ignored=matching', '--ignore-submodules=dirty'];
  const [head, status] = await Promise.all([
    store.repository.resolveCommit('HEAD'),
    store.runGit(['--no-optional-locks', 'status', '--porcelain', '-z', ...options], { indexFile }),
  ]);
  const [ignored, omitted, deleted, changed]: [string[], string[], string[], string[]] = [[], [], [], []];
  for (const [, stage, state, path = ''] of status.matchAll(/(.)(.) ([^\0]+)\0/g)) {
    if (state === '!') ignored.push(path.replace(/\/$/, ''));
    else if (path.endsWith('/')) omitted.push(path.slice(0, -1));
    else if (state === 'D' && stage !== 'U') deleted.push(path);
    else if (state !== ' ') changed.push(path);
  }
  const oversizedFiles = await findOversizedFiles(store, changed);
  const updateIndex = async (flags: string[], paths: string[]): Promise<unknown> =>
    paths.length > 0 &&
    store.runGit(['update-index', ...flags, '-z', '--stdin'], { indexFile, input: joinRecords(paths) });
  await updateIndex(['--force-remove'], deleted);
  await updateIndex(
    ['--add', '--remove', '--replace'],
    changed.filter((path) => !oversizedFiles.has(path)),
  );
  const tree = await store.readGitLine(['write-tree'], { indexFile });
  const details = { version: 1, head: head || undefined, omitted: [...omitted, ...oversizedFiles].sort(), ignored };
  return writeSnapshot(store, tree, details);
}

export const takeSnapshot = (store: Store): Promise<Snapshot> =>
  store.runWithIndex((indexFile) => takeSnapshotWithIndex(store, indexFile));
