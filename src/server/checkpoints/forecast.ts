/** Merges the snapshots of a repository's checkouts with each other and with their bases, without a checkout. */

import { getErrorMessage } from '../../base/text.ts';
import type { Result } from '../../protocol/methods.ts';
import { type Base, findBase } from '../worktrees/base.ts';
import { readBranchRecords } from '../worktrees/branch-record.ts';
import type { Repository } from '../worktrees/repository.ts';
import { waitForRecordings } from './pending.ts';
import { recordLatest } from './record.ts';
import { readSnapshot, type Snapshot } from './snapshot.ts';
import { Store } from './store.ts';
import { createOverlapTest, decodePath, listTreeChanges, mergeCommits } from './trees.ts';

export type Forecast = Result<'worktree.conflicts'>['worktrees'];

interface Work {
  store: Store;
  /** The snapshot's files on top of HEAD. */
  commit: string;
  mergeBase: string;
  /** The paths that differ from `mergeBase`. */
  paths: string[];
  overlapsPath(path: string): boolean;
  baseConflicts: string[];
}

const MAX_CACHED_MERGES = 5000;
const MAX_CACHED_WORKS = 100;
const conflictsByCommits = new Map<string, string[]>();
const worksByCheckout = new Map<string, { key: string; work: Work | undefined }>();

async function findConflicts(store: Store, ours: string, theirs: string, otherStore?: Store): Promise<string[]> {
  const key = `${ours} ${theirs}`;
  const conflicts = conflictsByCommits.get(key) ?? (await mergeCommits(store, ours, theirs, otherStore)).conflicts;
  if (conflictsByCommits.size >= MAX_CACHED_MERGES) conflictsByCommits.clear();
  conflictsByCommits.set(key, conflicts);
  return conflicts;
}

/** The last checkpoint is used unless HEAD has moved since. */
async function findSnapshot(store: Store, isFresh: boolean): Promise<Snapshot> {
  if (isFresh) await waitForRecordings(store.path);
  const { latest } = store.readState();
  const snapshot = latest && !isFresh ? await readSnapshot(store, latest) : undefined;
  if (snapshot && snapshot.head === (await store.repository.resolveCommit('HEAD'))) return snapshot;
  return store.runExclusively(() => recordLatest(store));
}

async function buildWork(store: Store, { tree, head }: Snapshot, base: Base): Promise<Work | undefined> {
  const mergeBase = head && (await store.repository.readGitLine('merge-base', head, base.commit));
  if (!mergeBase) return undefined;
  const paths = (await listTreeChanges(store, mergeBase, tree)).map(({ path }) => path);
  if (paths.length === 0) return undefined;
  const commit = await store.commitTree(tree, head);
  const baseConflicts = mergeBase === base.commit ? [] : await findConflicts(store, commit, base.commit);
  return { store, commit, mergeBase, paths, overlapsPath: createOverlapTest(paths), baseConflicts };
}

/** Returns undefined if the checkout has no changes of its own. */
async function readWork(repository: Repository, base: Base, isFresh: boolean): Promise<Work | undefined> {
  const store = await Store.open(repository);
  const snapshot = await findSnapshot(store, isFresh);
  const key = `${snapshot.id} ${base.commit}`;
  const cached = worksByCheckout.get(store.path);
  const work = cached?.key === key ? cached.work : await buildWork(store, snapshot, base);
  if (worksByCheckout.size >= MAX_CACHED_WORKS) worksByCheckout.clear();
  worksByCheckout.set(store.path, { key, work });
  // The commit has no ref, so it may have been pruned. Writing it again gives the same id.
  return work && { ...work, store, commit: await store.commitTree(snapshot.tree, snapshot.head) };
}

async function findPairConflicts(first: Work, second: Work): Promise<string[]> {
  if (!first.paths.some(second.overlapsPath)) return [];
  const conflicts = await findConflicts(first.store, first.commit, second.commit, second.store);
  if (first.mergeBase === second.mergeBase) return conflicts;
  // The newer side also has commits of the base, and a conflict with those is reported against the base.
  const isBaseConflict = (path: string, work: Work, other: Work): boolean =>
    work.baseConflicts.includes(path) && !other.overlapsPath(path);
  return conflicts.filter((path) => !isBaseConflict(path, first, second) && !isBaseConflict(path, second, first));
}

/** With `isFresh`, reads the files as they are now instead of the last checkpoints. */
export async function computeForecast(repository: Repository, isFresh: boolean): Promise<Forecast> {
  const checkouts = (await repository.listCheckouts()).filter(({ is_bare, is_prunable }) => !is_bare && !is_prunable);
  const records = await readBranchRecords(repository);
  const basesByRef = new Map<string | undefined, Base | undefined>();
  const forecast: Forecast = [];
  const works: [Forecast[number], Work][] = [];
  for (const { path, label, branch } of checkouts) {
    const entry: Forecast[number] = { path, label, conflicts: [] };
    forecast.push(entry);
    try {
      const ref = branch && records.get(branch)?.base;
      if (!basesByRef.has(ref)) basesByRef.set(ref, await findBase(repository.at(path), branch));
      const base = basesByRef.get(ref);
      const work = base && (await readWork(repository.at(path), base, isFresh));
      if (!base || !work) continue;
      if (work.baseConflicts.length > 0)
        entry.conflicts.push({ with: base.name, is_base: true, files: work.baseConflicts.map(decodePath) });
      for (const [otherEntry, otherWork] of works) {
        const files = (await findPairConflicts(otherWork, work)).map(decodePath);
        if (files.length === 0) continue;
        entry.conflicts.push({ with: otherEntry.label, is_base: false, files });
        otherEntry.conflicts.push({ with: label, is_base: false, files });
      }
      works.push([entry, work]);
    } catch (error) {
      entry.error = getErrorMessage(error);
    }
  }
  return forecast;
}
