/** Removes checkouts, with their workspaces and their merged branches. */

import { getErrorMessage } from '../../base/text.ts';
import { ApiError } from '../../protocol/errors.ts';
import type { Result } from '../../protocol/methods.ts';
import { waitForRecordings } from '../checkpoints/pending.ts';
import { closeWorkspace } from '../layout/close.ts';
import type { FeatureContext } from '../services.ts';
import { describeWorkspace } from '../session/describe.ts';
import { updateActivity } from './activity.ts';
import { findBase, findLocalBranch } from './base.ts';
import { readBranchRecords, writeBranchRecord } from './branch-record.ts';
import { findCheckoutWorkspace, runSerialized } from './checkouts.ts';
import { checkCheckoutUnused } from './in-use.ts';
import { mergeScopes } from './merge.ts';
import type { Checkout, Repository } from './repository.ts';
import { isMerged, readStatus } from './status.ts';
import { removeFinishedTrials } from './trial-checkout.ts';
import { findUnsavedWork } from './unsaved-work.ts';

const listStackedBranches = async (repository: Repository, branch: string): Promise<string[]> =>
  [...(await readBranchRecords(repository))].flatMap(([name, { base }]) =>
    base === `refs/heads/${branch}` ? [name] : [],
  );

/** Throws if deleting `branch` would lose work. Otherwise returns the function that deletes it. */
async function prepareBranchDeletion(repository: Repository, branch: string): Promise<() => Promise<void>> {
  const ref = `refs/heads/${branch}`;
  const [tip, base] = [await repository.resolveCommit(ref), await findBase(repository, branch)];
  const isOwnBase = !base || (await findLocalBranch(repository, base)) === branch;
  if (
    isOwnBase ||
    !((await repository.isAncestor(tip, base.commit)) || (await isMerged(repository, branch, tip, base)))
  )
    throw new ApiError('branch_not_merged', `${branch} is not merged`, 'merge it, or remove only the checkout');
  return async () => {
    if ((await repository.resolveCommit(ref)) !== tip) throw new Error(`${branch} has moved, and was not deleted`);
    for (const name of await listStackedBranches(repository, branch))
      await writeBranchRecord(repository, name, { base: base.ref });
    await repository.runGit(['branch', '-q', '-D', '--', branch]);
  };
}

async function checkRemovable(
  context: FeatureContext,
  repository: Repository,
  checkout: Checkout,
  forced = false,
): Promise<void> {
  const { path } = checkout;
  if (!checkout.is_linked_worktree) throw new ApiError('not_linked_worktree', `${path} is the main checkout`);
  if (mergeScopes.has(path)) throw new ApiError('worktree_in_use', `${path} is being merged`, 'wait for the merge');
  const unsavedWork = !forced && (await findUnsavedWork(repository, checkout));
  if (unsavedWork)
    throw new ApiError(
      'dirty_worktree_requires_force',
      `${path} has ${unsavedWork}`,
      'commit or move them, or add --force to lose them',
    );
  if (!forced) await checkCheckoutUnused(context, checkout);
}

export function removeCheckout(
  context: FeatureContext,
  source: Repository,
  checkout: Checkout,
  { force: forced = false, delete_branch = false }: { force?: boolean; delete_branch?: boolean },
  openWorkspace = findCheckoutWorkspace(context.session, checkout),
): Promise<Result<'worktree.remove'>> {
  const { session } = context;
  const { path, branch } = checkout;
  // The source may be the checkout that is removed.
  const repository = source.at(source.key);
  return runSerialized(repository.key, async () => {
    await checkRemovable(context, repository, checkout, forced);
    const deleteBranch = delete_branch && branch ? await prepareBranchDeletion(repository, branch) : undefined;
    await waitForRecordings(path);
    await repository.runGit(['worktree', 'remove', ...(forced ? ['--force'] : []), path]);
    try {
      await deleteBranch?.();
    } finally {
      updateActivity(path, { pull_request: undefined });
      const workspace = openWorkspace?.tabs.length ? describeWorkspace(session, openWorkspace) : undefined;
      if (openWorkspace && workspace) closeWorkspace(session, openWorkspace);
      session.events.add('worktree.removed', {
        workspace_id: openWorkspace?.id ?? '',
        workspace,
        worktree: checkout,
        forced,
      });
    }
    return {
      type: 'worktree_removed',
      workspace_id: openWorkspace?.id ?? '',
      path,
      forced,
      deleted_branch: deleteBranch && branch,
    };
  });
}

export async function pruneMergedCheckouts(
  context: FeatureContext,
  source: Repository,
  isDryRun: boolean,
): Promise<Result<'worktree.prune'>> {
  const repository = source.at(source.key);
  const checkouts: Result<'worktree.prune'>['checkouts'] = [];
  const mergedCheckouts = new Map<string, Checkout>();
  if (!isDryRun) await removeFinishedTrials(context.session, repository);
  for (const checkout of await repository.listCheckouts())
    if (checkout.is_linked_worktree && (await readStatus(repository, checkout))?.status.merged)
      mergedCheckouts.set(checkout.branch as string, checkout);
  for (const [branch, checkout] of mergedCheckouts) {
    const entry = { branch, path: checkout.path };
    try {
      // A long-lived branch, such as develop, is merged after each release.
      const stackedBranch = (await listStackedBranches(repository, branch)).find((name) => !mergedCheckouts.has(name));
      if (stackedBranch) throw new Error(`it is the base of ${stackedBranch}`);
      if (isDryRun) await checkRemovable(context, repository, checkout);
      else await removeCheckout(context, repository, checkout, { delete_branch: true });
      checkouts.push({ ...entry, outcome: isDryRun ? 'removable' : 'removed' });
    } catch (error) {
      checkouts.push({ ...entry, outcome: 'kept', reason: getErrorMessage(error) });
    }
  }
  return { type: 'worktree_pruned', checkouts };
}
