/** Resolves a request's parameters to one checkout, and to the identity with which git runs there. */

import type { Workspace } from '../../core/topology.ts';
import { ApiError } from '../../protocol/errors.ts';
import { getProfileState } from '../profiles/profiles.ts';
import type { Context } from '../rpc/context.ts';
import {
  buildGitEnvironment,
  type CheckoutSelector,
  findCheckout,
  findCheckoutSource,
  findCheckoutWorkspace,
} from './checkouts.ts';
import type { Checkout, Repository } from './repository.ts';

export type SelectionParams = CheckoutSelector & { workspace_id?: string; cwd?: string };

export interface Selection {
  repository: Repository;
  checkout: Checkout;
  branch: string;
  /** The workspace that is open on the checkout. */
  workspace?: Workspace;
}

/** A read-only connection grants the panes' text, not the files of any repository on the machine. */
export function checkFileAccess({ peer }: Context): void {
  if (peer.readOnly) throw new ApiError('read_only', "a read-only client cannot read a checkout's files");
}

export async function requireCheckout(repository: Repository, { branch, path }: CheckoutSelector): Promise<Checkout> {
  if ((branch === undefined) === (path === undefined))
    throw new ApiError('invalid_params', 'give exactly one of branch and path');
  const checkout = await findCheckout(repository, { branch, path });
  if (checkout) return checkout;
  throw new ApiError(
    'worktree_not_found',
    `${repository.name} has no checkout ${branch ?? path}`,
    'run `covey worktree list`',
  );
}

/** Without a branch or a path, selects the checkout of the workspace or of `cwd`. */
export async function selectBranch(context: Context, params: SelectionParams): Promise<Selection> {
  const { session } = context;
  const hasSelector = (params.branch ?? params.path) !== undefined;
  if (!hasSelector && (params.workspace_id ?? params.cwd) === undefined)
    throw new ApiError('invalid_params', 'give a workspace, a branch or a path');
  const source = await findCheckoutSource(context, params);
  const checkout = await requireCheckout(source.repository, hasSelector ? params : { path: source.repository.source });
  const { path, branch, is_prunable } = checkout;
  if (is_prunable) throw new ApiError('worktree_not_found', `${path} no longer exists`);
  if (branch === undefined)
    throw new ApiError('worktree_detached', `${path} is on no branch`, 'check out a branch there');
  const workspace = findCheckoutWorkspace(session, checkout);
  // Neither the checkout's profile nor the caller's falls back to the user's own credentials.
  const candidates = [workspace, source.workspace].filter((candidate) => candidate !== undefined);
  const identity = candidates.find((candidate) => getProfileState(candidate).profile) ?? candidates[0];
  return {
    repository: source.repository.at(path, buildGitEnvironment(session, identity)),
    checkout,
    branch,
    workspace,
  };
}
