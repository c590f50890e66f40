/** Records the start and the end of a turn, and keeps the store bounded. */

import { lstat } from 'node:fs/promises';
import { readSnapshot, type Snapshot, takeSnapshot, writeSnapshot } from './snapshot.ts';
import type { StoredCheckpoint } from './state.ts';
import type { Store } from './store.ts';
import { applyTreeChanges, listParents, listTreeChanges, resolveFile, type TreeChange } from './trees.ts';

const MAX_STORE_KIB = 2 ** 20;
const MAX_OPEN_TURNS = 50;
/** An older draft snapshot may lack a write, such as an editor's autosave, so the files are read again. */
const MAX_DRAFT_AGE_MS = 500;

/** A snapshot that began while the prompt was being typed, and so has the user's earlier edits. */
export interface DraftSnapshot {
  snapshot: Snapshot;
  finishedMs: number;
}

/** A deleted file is as old as the last change to its nearest existing directory. */
async function isChangedAfter(store: Store, path: string, timeMs: number): Promise<boolean> {
  for (const candidate of [path, ...listParents(path), '']) {
    const stats = await lstat(resolveFile(store, candidate)).catch(() => undefined);
    if (stats) return Math.floor(stats.ctimeMs) > timeMs;
  }
  return false;
}

/**
 * Gives each file that changed after `startMs` its `previous` contents. Unless `isPreviousCurrent`, the user may have
 * edited that file since `previous`, so one that still exists is listed as omitted, and an undo leaves it.
 */
async function excludeEarlyEdits(
  store: Store,
  snapshot: Snapshot,
  previous: string,
  isPreviousCurrent: boolean,
  startMs: number,
): Promise<Snapshot> {
  const earlyEdits: TreeChange[] = [];
  for (const change of await listTreeChanges(store, snapshot.id, previous))
    if (await isChangedAfter(store, change.path, startMs)) earlyEdits.push(change);
  if (earlyEdits.length === 0) return snapshot;
  const { ignored, omitted } = await readSnapshot(store, previous);
  const uncertainPaths = isPreviousCurrent
    ? []
    : earlyEdits.filter(({ oldMode }) => Number(oldMode)).map(({ path }) => path);
  return writeSnapshot(store, await applyTreeChanges(store, snapshot.id, earlyEdits), {
    ...snapshot,
    ignored: [...new Set([...snapshot.ignored, ...ignored])],
    omitted: [...new Set([...snapshot.omitted, ...omitted, ...uncertainPaths])],
  });
}

export async function recordLatest(store: Store): Promise<Snapshot> {
  const snapshot = await takeSnapshot(store);
  if (store.readState().latest === snapshot.id) return snapshot;
  await store.updateState((state) => Object.assign(state, { latest: snapshot.id }));
  await store.updateRefs();
  return snapshot;
}

export async function recordTurnStart(
  store: Store,
  terminalId: string,
  startMs: number,
  draft?: DraftSnapshot,
): Promise<void> {
  const isDraftExact = draft !== undefined && draft.finishedMs <= startMs;
  const snapshot = draft && startMs - draft.finishedMs <= MAX_DRAFT_AGE_MS ? draft.snapshot : await takeSnapshot(store);
  const previous = isDraftExact ? draft.snapshot.id : store.readState().latest;
  const { id } =
    previous && previous !== snapshot.id
      ? // `git gc` may have deleted objects that an old snapshot borrows.
        await excludeEarlyEdits(store, snapshot, previous, isDraftExact, startMs).catch(() => snapshot)
      : snapshot;
  await store.updateState((state) => {
    state.turnStarts = Object.fromEntries([
      ...Object.entries(state.turnStarts).slice(-MAX_OPEN_TURNS),
      [terminalId, id],
    ]);
    state.error = undefined;
  });
  await store.updateRefs();
}

/** The user may have made an edit between `endMs` and the snapshot, so an undo leaves each file with a later change. */
async function omitLateEdits(store: Store, before: string, changes: TreeChange[], endMs: number): Promise<string> {
  const latePaths: string[] = [];
  for (const { path, newMode } of changes)
    if (Number(newMode) && (await isChangedAfter(store, path, endMs))) latePaths.push(path);
  if (latePaths.length === 0) return before;
  const snapshot = await readSnapshot(store, before);
  return (await writeSnapshot(store, snapshot.tree, { ...snapshot, omitted: [...snapshot.omitted, ...latePaths] })).id;
}

export async function recordTurnEnd(
  store: Store,
  turn: Pick<StoredCheckpoint, 'terminalId' | 'agent' | 'title' | 'timeMs'>,
  maxCount: number,
): Promise<void> {
  const start = store.readState().turnStarts[turn.terminalId];
  const { id: after } = await takeSnapshot(store);
  const changes = start && start !== after ? await listTreeChanges(store, start, after) : [];
  const [before, fileCount] = [start && (await omitLateEdits(store, start, changes, turn.timeMs)), changes.length];
  await store.updateState((state) => {
    const number = (state.checkpoints.at(-1)?.number ?? 0) + 1;
    if (before && fileCount > 0) state.checkpoints.push({ ...turn, number, before, after, fileCount });
    state.checkpoints = state.checkpoints.slice(-maxCount);
    state.latest = after;
    delete state.turnStarts[turn.terminalId];
  });
  await store.updateRefs();
}

/** Unreferenced snapshots are kept for a day if there is room, because an open review may still show one. */
export async function pruneStore(store: Store): Promise<void> {
  const isOversized = async (): Promise<boolean> =>
    Number(/(\d+) kilobytes/.exec(await store.runPrivateGit(['count-objects']))?.[1]) > MAX_STORE_KIB;
  await store.removeStaleIndexes();
  // prune fails without deleting anything while an old snapshot lacks a borrowed object.
  const prune = (expiry: string): Promise<unknown> =>
    store.runPrivateGit(['prune', `--expire=${expiry}`]).catch(() => {});
  await prune('1.day.ago');
  if (await isOversized()) await prune('now');
  while (store.readState().checkpoints.length > 1 && (await isOversized())) {
    await store.updateState(({ checkpoints }) => checkpoints.splice(0, Math.ceil(checkpoints.length / 4)));
    await store.updateRefs();
    await prune('now');
  }
}
