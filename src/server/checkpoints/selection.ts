import { ApiError } from '../../protocol/errors.ts';
import type { CheckoutParams } from '../../protocol/methods/review.ts';
import type { Pane } from '../pane/pane.ts';
import type { Context } from '../rpc/context.ts';
import { findPane } from '../rpc/targets.ts';
import { createErrorHandler, findCheckoutSource } from '../worktrees/checkouts.ts';
import { getWorktreeState } from '../worktrees/feature.ts';
import type { Repository } from '../worktrees/repository.ts';
import { checkFileAccess, requireCheckout } from '../worktrees/selection.ts';
import { isInDirectory, waitForRecordings } from './pending.ts';
import { Store } from './store.ts';

/** A checkout need not be on a branch. */
export async function selectRepository(context: Context, params: CheckoutParams): Promise<Repository> {
  checkFileAccess(context);
  const pane = params.pane_id === undefined ? undefined : findPane(context, params.pane_id);
  const source = pane
    ? { workspace_id: context.session.getLocation(pane).workspace.id, cwd: params.path ?? pane.cwd }
    : params;
  const { repository } = await findCheckoutSource(context, source);
  if ((params.branch ?? params.path) === undefined) return repository;
  const { path, is_prunable } = await requireCheckout(repository, params);
  if (is_prunable) throw new ApiError('worktree_not_found', `${path} no longer exists`);
  return repository.at(path);
}

export async function runWithStore<T>(
  context: Context,
  params: CheckoutParams,
  job: (store: Store) => T | Promise<T>,
): Promise<T> {
  const repository = await selectRepository(context, params);
  await waitForRecordings(repository.source);
  return Store.open(repository).then(job).catch(createErrorHandler('git_failed'));
}

/** The list includes the panes of the checkout's workspace, and excludes those of a checkout inside this one. */
export async function createPaneLister({ session }: Context, { repository, path }: Store): Promise<() => Pane[]> {
  const nestedPaths = (await repository.listCheckouts())
    .map((checkout) => checkout.path)
    .filter((other) => other !== path && isInDirectory(other, path));
  const isInCheckout = (pane: Pane): boolean =>
    getWorktreeState(session.getLocation(pane).workspace).worktree?.checkout_path === path ||
    (isInDirectory(pane.cwd, path) && !nestedPaths.some((other) => isInDirectory(pane.cwd, other)));
  return () => session.listPanesInOrder().filter(isInCheckout);
}
