import { ApiError } from '../../protocol/errors.ts';
import { OK } from '../rpc/context.ts';
import type { FeatureHandlers } from '../services.ts';
import { checkoutChanged } from './activity.ts';
import { findBase, requireBase } from './base.ts';
import { createErrorHandler, findCheckoutSource, findRepositoryConfig } from './checkouts.ts';
import { checkAgentsIdle, commitWork, withFallbackIdentity } from './commit.ts';
import { findTargetBranch, formatCheck, mergeBranch, mergeScopes, requireCleanMerge } from './merge.ts';
import { findPushRemote, openPullRequest, readPullRequest } from './pull-request.ts';
import { pruneMergedCheckouts } from './removal.ts';
import { type Selection, selectBranch } from './selection.ts';
import { readStatus } from './status.ts';

/** Merges each of `revisions` that the branch lacks into its checkout. */
async function mergeIntoCheckout(selection: Selection, revisions: string[], checkIdle: () => void): Promise<void> {
  const { repository, checkout, branch } = selection;
  for (const revision of revisions) {
    const { name, commit } = await requireBase(repository, revision);
    if (await repository.isAncestor(commit, 'HEAD')) continue;
    checkIdle();
    await commitWork(selection);
    if (await repository.isAncestor(commit, 'HEAD')) continue;
    await requireCleanMerge(selection, name, commit, 'HEAD');
    const options = ['--ff', '--no-edit', '--no-overwrite-ignore', '-m', `Merge ${name} into ${branch}`];
    try {
      await repository.runGit(['merge', '-q', ...options, commit]);
    } catch (error) {
      // A hook that rejects the commit leaves the merge in progress.
      await repository.runGit(['merge', '--abort'], checkout.path, [0, 128]);
      throw error;
    } finally {
      checkoutChanged.emit(checkout.path);
    }
  }
}

export const landingHandlers = {
  'worktree.status': async (params, context) => {
    const selection = await selectBranch(context, params);
    const { repository, checkout, branch, workspace } = selection;
    const result = await readStatus(repository, checkout).catch(createErrorHandler('worktree_status_failed'));
    if (!result) throw new ApiError('worktree_status_failed', `${branch} has no commit`);
    const { check } = findRepositoryConfig(context.session, repository) ?? {};
    return {
      type: 'worktree_status',
      path: checkout.path,
      is_linked_worktree: checkout.is_linked_worktree,
      workspace_id: workspace?.id,
      status: result.status,
      into: await findTargetBranch(selection).catch(() => undefined),
      check: check && formatCheck(check),
      remote: await findPushRemote(selection),
    };
  },
  'worktree.commit': async (params, context) => {
    const selection = await withFallbackIdentity(await selectBranch(context, params));
    checkAgentsIdle(context, selection);
    const committed = await commitWork(selection, params.message).catch(createErrorHandler('commit_failed'));
    const { repository, branch } = selection;
    return { type: 'worktree_committed', branch, commit: await repository.resolveCommit('HEAD'), committed };
  },
  'worktree.update': async (params, context) => {
    const selection = await withFallbackIdentity(await selectBranch(context, params));
    const { repository, branch } = selection;
    const previousCommit = await repository.resolveCommit('HEAD');
    const revisions = params.from ?? [(await findBase(repository, branch))?.ref ?? 'HEAD'];
    await mergeIntoCheckout(selection, revisions, () => checkAgentsIdle(context, selection)).catch(
      createErrorHandler('worktree_update_failed'),
    );
    const commit = await repository.resolveCommit('HEAD');
    return { type: 'worktree_updated', branch, commit, up_to_date: commit === previousCommit };
  },
  'worktree.merge': async (params, context) =>
    mergeBranch(context, await selectBranch(context, params), params).catch(
      createErrorHandler('worktree_merge_failed'),
    ),
  'worktree.cancel_merge': async (params, context) => {
    const { checkout, branch } = await selectBranch(context, params);
    const scope = mergeScopes.get(checkout.path);
    if (!scope) throw new ApiError('merge_not_found', `${branch} is not being merged`);
    scope.dispose();
    return OK;
  },
  'worktree.pull_request': async (params, context) => {
    const selection = await selectBranch(context, params);
    checkAgentsIdle(context, selection);
    return openPullRequest(selection, params).catch(createErrorHandler('gh_failed'));
  },
  'worktree.checks': async (params, context) => {
    const selection = await selectBranch(context, params);
    const pull_request = await readPullRequest(selection).catch(createErrorHandler('gh_failed'));
    if (pull_request) return { type: 'pull_request', pull_request };
    throw new ApiError('pull_request_not_found', `${selection.branch} has no pull request`, 'run `covey worktree pr`');
  },
  'worktree.prune': async ({ dry_run = false, ...params }, context) => {
    if (!params.merged) throw new ApiError('invalid_params', 'merged: must be true', 'add --merged');
    const { repository } = await findCheckoutSource(context, params);
    return pruneMergedCheckouts(context, repository, dry_run).catch(createErrorHandler('worktree_remove_failed'));
  },
} satisfies FeatureHandlers;
