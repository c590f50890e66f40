/** Undoes and redoes a turn as a three-way merge into the current files, so that later edits are kept. */

import { getErrorMessage } from '../../base/text.ts';
import { ApiError } from '../../protocol/errors.ts';
import type { Result } from '../../protocol/methods.ts';
import { findBase } from '../worktrees/base.ts';
import { formatPaths } from '../worktrees/commit.ts';
import { SUBMODULE_MODE } from '../worktrees/repository.ts';
import { readSnapshot, type Snapshot, takeSnapshotWithIndex, writeSnapshot } from './snapshot.ts';
import { describeCheckpoint, requireCheckpoint, type StoredCheckpoint, type StoreState } from './state.ts';
import type { Store } from './store.ts';
import {
  applyTreeChanges,
  createOverlapTest,
  decodePath,
  listTreeChanges,
  mergeCommits,
  type TreeChange,
} from './trees.ts';

export type Direction = 'undo' | 'redo';

function selectCheckpoint(state: StoreState, direction: Direction, number: number | undefined): StoredCheckpoint {
  if (state.error && direction === 'undo' && number === undefined)
    throw new ApiError('checkpoint_not_found', state.error, 'give the number of an earlier checkpoint to undo that');
  const namedCheckpoint = requireCheckpoint(state, number);
  const checkpoint = (number === undefined ? state.checkpoints : [namedCheckpoint])
    .filter(({ undoOrder }) => (undoOrder === undefined) === (direction === 'undo'))
    .sort((a, b) => (a.undoOrder ?? a.number) - (b.undoOrder ?? b.number))
    .at(-1);
  if (checkpoint) return checkpoint;
  const subject = number === undefined ? `${direction === 'undo' ? 'every' : 'no'} turn is` : `turn ${number} is`;
  const adverb = direction === 'undo' ? ' already' : number === undefined ? '' : ' not';
  throw new ApiError(`nothing_to_${direction}`, `${subject}${adverb} undone`);
}

/** Reverting only the files of a merge would make the branch revert its base's work when it is merged. */
async function checkHistory({ repository }: Store, number: number, from: Snapshot, to: Snapshot): Promise<void> {
  if (await repository.resolveCommit('MERGE_HEAD'))
    throw new ApiError('merge_in_progress', 'the checkout has an unfinished merge', 'commit or abort the merge');
  if (!from.head || !to.head || from.head === to.head) return;
  const branch = await repository.readGitLine('branch', '--show-current');
  const base = await findBase(repository, branch || undefined);
  if (!base || base.name === branch) return;
  const findMergeBase = (head: string): Promise<string> => repository.readGitLine('merge-base', head, base.commit);
  const [fromBase, toBase] = [await findMergeBase(from.head), await findMergeBase(to.head)];
  if (fromBase !== toBase)
    throw new ApiError(
      'turn_shares_history',
      `turn ${number} involves commits that ${base.name} has, which reverting its files would revert too`,
      'use git reset or git revert',
    );
}

/** git deletes a file before it writes the new one, so an interrupted attempt may have left files missing or empty. */
async function restoreUnwrittenFiles(
  store: Store,
  current: Snapshot,
  [source, target]: string[] = [],
): Promise<Snapshot> {
  if (!source || !target) return current;
  const emptyBlob = await store.readGitLine(['hash-object', '--stdin'], { input: '' });
  const isUnwritten = ({ oldMode, oldObject }: TreeChange): boolean => !Number(oldMode) || oldObject === emptyBlob;
  const unwrittenFiles = (await listTreeChanges(store, current.id, source)).filter(isUnwritten);
  const replacedPaths = new Set((await listTreeChanges(store, source, target)).map(({ path }) => path));
  const changes = unwrittenFiles.filter(({ path }) => replacedPaths.has(path));
  return writeSnapshot(store, await applyTreeChanges(store, current.id, changes), current);
}

/** `checkIdle` throws if an agent is working in the checkout. */
export function revertTurn(
  store: Store,
  direction: Direction,
  requestedNumber: number | undefined,
  checkIdle: () => void,
): Promise<Result<'checkpoint.undo'>> {
  return store.runWithIndex(async (indexFile) => {
    const { number, before, after, unfinishedRevert } = selectCheckpoint(store.readState(), direction, requestedNumber);
    const from = await readSnapshot(store, direction === 'undo' ? after : before);
    const to = await readSnapshot(store, direction === 'undo' ? before : after);
    await checkHistory(store, number, from, to);
    const current = await takeSnapshotWithIndex(store, indexFile);

    // A file that a snapshot does not cover only appears to be added or deleted, and has no copy to restore.
    const isUncovered = createOverlapTest(
      [from, to, current].flatMap(({ omitted, ignored }) => [...omitted, ...ignored]),
    );
    const isSkipped = ({ path, oldMode, newMode }: TreeChange): boolean =>
      isUncovered(path) || oldMode === SUBMODULE_MODE || newMode === SUBMODULE_MODE;
    const changes = await listTreeChanges(store, from.id, to.id);
    const targetTree = await applyTreeChanges(
      store,
      from.id,
      changes.filter((change) => !isSkipped(change)),
    );
    const restored = await restoreUnwrittenFiles(store, current, unfinishedRevert);
    const [ours, theirs] = [
      await store.commitTree(restored.tree, from.id),
      await store.commitTree(targetTree, from.id),
    ];
    const { tree, isClean, conflicts } = await mergeCommits(store, ours, theirs);
    if (!isClean)
      throw new ApiError(
        `${direction}_conflict`,
        `turn ${number} overlaps later changes in ${formatPaths(conflicts.map(decodePath))}; nothing was changed`,
        'undo the later turns first, or revert those edits',
      );

    const result = await writeSnapshot(store, tree, current);
    await store.updateState((state) => {
      state.beforeRevert = current.id;
      requireCheckpoint(state, number).unfinishedRevert = [restored.id, result.id];
    });
    await store.updateRefs();
    await store.runGit(['update-index', '-q', '--ignore-submodules', '--refresh'], { indexFile, allowedCodes: [0, 1] });
    checkIdle();
    // git refuses, before it writes any file, if one of them has changed since the snapshot. After an interruption the
    // turn keeps its state, and a second attempt merges cleanly with the files that were already written.
    await store
      .runGit(['read-tree', '-m', '-u', '--no-recurse-submodules', current.tree, tree], { indexFile })
      .catch((error) => {
        const message = `git did not write every file of turn ${number}: ${getErrorMessage(error)}`;
        throw new ApiError(`${direction}_incomplete`, message, `fix the cause and ${direction} it again`);
      });
    const checkpoint = await store.updateState((state) => {
      const undoOrder = Math.max(0, ...state.checkpoints.map((other) => other.undoOrder ?? 0)) + 1;
      state.latest = result.id;
      return Object.assign(requireCheckpoint(state, number), {
        undoOrder: direction === 'undo' ? undoOrder : undefined,
        unfinishedRevert: undefined,
      });
    });
    await store.updateRefs();
    const skipped = new Set([...changes.filter(isSkipped).map(({ path }) => path), ...from.omitted, ...to.omitted]);
    return {
      type: 'checkpoint_reverted',
      checkpoint: describeCheckpoint(checkpoint),
      files: (await listTreeChanges(store, current.tree, tree)).map(({ path }) => decodePath(path)),
      skipped: [...skipped].map(decodePath),
    };
  });
}
