/** Merges a checkout's branch into its base. The target moves only by a fast-forward to a finished, checked commit. */

import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Scope } from '../../base/scope.ts';
import { getErrorMessage, quoteShellArg } from '../../base/text.ts';
import { ApiError } from '../../protocol/errors.ts';
import type { ParsedParams, Result } from '../../protocol/methods.ts';
import type { Context } from '../rpc/context.ts';
import type { Session } from '../session/session.ts';
import { type Activity, checkoutChanged, updateActivity } from './activity.ts';
import { findBase, findLocalBranch } from './base.ts';
import { readBranchRecord } from './branch-record.ts';
import { findRepositoryConfig, prepareFiles, runSerialized, updateBranchRecord } from './checkouts.ts';
import { checkAgentsIdle, checkIdentity, commitWork, formatPaths } from './commit.ts';
import type { Repository } from './repository.ts';
import type { Selection } from './selection.ts';
import { mergeTrees } from './status.ts';
import { advanceTarget, checkTargetCheckout } from './target-branch.ts';
import { runInTrialCheckout, runTrialCommand } from './trial-checkout.ts';

/** The merge and its check are repeated if the target moves meanwhile. */
const MAX_ATTEMPTS = 3;
const COMMIT_HOOKS = ['pre-merge-commit', 'pre-commit', 'prepare-commit-msg', 'commit-msg'];

/** The merges in progress, by the path of their checkout. Disposing a scope cancels its merge. */
export const mergeScopes = new Map<string, Scope>();

interface Merge extends Selection {
  session: Session;
  scope: Scope;
  target: string;
  tip: string;
  check?: string | string[];
  /** If set, there is a merge commit even where a fast-forward is possible. */
  message?: string;
}

export const formatCheck = (check: string | string[]): string =>
  typeof check === 'string' ? check : check.map(quoteShellArg).join(' ');

function enterStage(
  { scope, checkout }: Pick<Merge, 'scope' | 'checkout'>,
  merge_stage: Activity['merge_stage'],
): void {
  if (scope.disposed) throw new ApiError('cancelled', 'the merge was cancelled');
  updateActivity(checkout.path, { merge_stage });
}

export async function findTargetBranch({ repository, branch }: Selection, into?: string): Promise<string> {
  const base = await findBase(repository, branch);
  const { base: recordedRef } = await readBranchRecord(repository, branch);
  // The default branch stands in for a missing base in comparisons, but was never chosen as the target.
  if (into === undefined && recordedRef && !(await repository.resolveCommit(recordedRef)))
    throw new ApiError(
      'base_not_found',
      `the base of ${branch}, ${recordedRef}, no longer exists`,
      'name a target with --into',
    );
  const target = into ?? (base && (await findLocalBranch(repository, base)));
  if (target === undefined)
    throw new ApiError(
      'invalid_params',
      `the base of ${branch}, ${base?.name}, is not a branch`,
      'name one with --into',
    );
  if (target === branch)
    throw new ApiError('invalid_params', `${branch} cannot be merged into itself`, 'name another branch');
  return target;
}

/** Returns the merged tree. The error's hint is an instruction for whoever works on `branch`. */
export async function requireCleanMerge(
  { repository, branch }: Selection,
  name: string,
  commit: string,
  tip: string,
): Promise<string> {
  const { tree, isClean, conflicts } = await mergeTrees(repository, commit, tip);
  if (isClean) return tree;
  throw new ApiError(
    'merge_conflict',
    `${branch} conflicts with ${name} in ${formatPaths(conflicts) || 'a renamed directory'}`,
    `run \`git merge ${quoteShellArg(name)}\` in the checkout of ${branch}, resolve the conflicts and commit`,
  );
}

async function runConfiguredCommand(
  merge: Merge,
  title: string,
  command: string | string[],
  path: string,
): Promise<void> {
  const { repository, branch, target } = merge;
  const argv = typeof command === 'string' ? ['/bin/sh', '-c', command] : command;
  const failure = await runTrialCommand(merge.scope, argv, path, {
    ...repository.env,
    COVEY_SOURCE_CHECKOUT: repository.source,
  });
  enterStage(merge, 'merging');
  if (failure !== undefined)
    throw new ApiError(
      'check_failed',
      `the ${title} \`${formatCheck(command)}\` failed on ${branch} merged with ${target}: ${failure}`,
      `fix it in the checkout of ${branch}; \`git merge ${quoteShellArg(target)}\` there gives the files that were checked`,
    );
}

const getMergeMessage = ({ branch, target, message }: Merge): string =>
  message ?? `Merge branch '${branch}' into ${target}`;

async function hasCommitHooks(repository: Repository): Promise<boolean> {
  if (await repository.readGitLine('config', '--get-regexp', '^(hook\\.|core\\.hookspath$)')) return true;
  return COMMIT_HOOKS.some((name) => existsSync(join(repository.key, 'hooks', name)));
}

/** Without a check or a hook, nothing reads the merged files, and a large repository is slow to check out. */
async function commitTree(merge: Merge, tree: string, targetCommit: string): Promise<string> {
  const { repository, tip } = merge;
  const shouldSign = (await repository.readGitLine('config', '--type=bool', 'commit.gpgSign')) === 'true';
  const args = ['commit-tree', ...(shouldSign ? ['-S'] : []), '-p', targetCommit, '-p', tip, tree];
  return (await repository.runGit(args, repository.source, [0], `${getMergeMessage(merge)}\n`)).trim();
}

/** Runs the hooks that `git merge` would. The set-up precedes them, because they may need what it installs. */
async function commitMerge(merge: Merge, trial: Repository): Promise<void> {
  const { branch } = merge;
  try {
    await trial.runGit(['hook', 'run', '--ignore-missing', 'pre-merge-commit']);
    await trial.runGit(['commit', '-q', '--cleanup=whitespace', '--file=-'], trial.source, [0], getMergeMessage(merge));
  } catch (error) {
    throw new ApiError(
      'commit_failed',
      `git could not commit the merge of ${branch}:\n${getErrorMessage(error)}`,
      'fix what git or its hook reports',
    );
  }
}

/** Returns the checked commit to which the target can be fast-forwarded. */
async function buildMergeCommit(merge: Merge, targetCommit: string): Promise<string> {
  const { session, repository, branch, target, tip, check, message } = merge;
  const fastForwardPolicy = await repository.readGitLine('config', '--type=bool-or-str', 'merge.ff');
  const canFastForward = await repository.isAncestor(targetCommit, tip);
  if (fastForwardPolicy === 'only' && !canFastForward)
    throw new ApiError(
      'merge_conflict',
      `${branch} is behind ${target}, and merge.ff is "only"`,
      `run \`git rebase ${quoteShellArg(target)}\` in the checkout of ${branch}`,
    );
  const isFastForward = fastForwardPolicy === 'only' || (canFastForward && fastForwardPolicy !== 'false' && !message);
  const tree = await requireCleanMerge(merge, target, targetCommit, tip);
  await checkTargetCheckout(repository, target, tree);
  if (isFastForward && !check) return tip;
  if (!isFastForward) await checkIdentity(repository);
  if (!check && !(await hasCommitHooks(repository))) return commitTree(merge, tree, targetCommit);
  return runInTrialCheckout(session, repository, isFastForward ? tip : targetCommit, async (path) => {
    const trial = repository.at(path);
    if (!isFastForward) await trial.runGit(['merge', '-q', '--no-ff', '--no-commit', '--no-autostash', tip]);
    const setup = await prepareFiles(session, repository, path);
    if (setup) {
      enterStage(merge, 'setting up');
      await runConfiguredCommand(merge, 'set-up', setup, path);
    }
    if (!isFastForward) await commitMerge(merge, trial);
    const commit = await trial.resolveCommit('HEAD');
    if (check) {
      enterStage(merge, 'checking');
      await runConfiguredCommand(merge, 'check', check, path);
    }
    return commit;
  });
}

async function mergeIntoTarget(merge: Merge): Promise<{ commit: string; up_to_date: boolean }> {
  const { repository, target, tip } = merge;
  for (let attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
    enterStage(merge, 'merging');
    const targetCommit = await requireBranchCommit(repository, target);
    if (await repository.isAncestor(tip, targetCommit)) return { commit: targetCommit, up_to_date: true };
    const commit = await buildMergeCommit(merge, targetCommit);
    enterStage(merge, 'merging');
    if (await advanceTarget(repository, target, targetCommit, commit)) return { commit, up_to_date: false };
  }
  throw new ApiError('target_moved', `${target} moved during each of ${MAX_ATTEMPTS} attempts to merge`, 'try again');
}

async function requireBranchCommit(repository: Repository, branch: string): Promise<string> {
  const [ref] = await repository.findBranchRefs(branch);
  if (ref === `refs/heads/${branch}`) return repository.resolveCommit(ref);
  throw new ApiError('invalid_params', `there is no local branch ${branch}`, 'create it, or name another with --into');
}

export async function mergeBranch(
  context: Context,
  selection: Selection,
  params: ParsedParams<'worktree.merge'>,
): Promise<Result<'worktree.merge'>> {
  const { session } = context;
  const { repository, checkout, branch } = selection;
  const target = await findTargetBranch(selection, params.into);
  await requireBranchCommit(repository, target);
  checkAgentsIdle(context, selection);
  if (mergeScopes.has(checkout.path)) throw new ApiError('worktree_in_use', `${branch} is already being merged`);
  const scope = context.scope.createChild();
  mergeScopes.set(checkout.path, scope);
  try {
    enterStage({ scope, checkout }, 'committing');
    const committed = await commitWork(selection, params.message);
    const tip = await repository.resolveCommit(`refs/heads/${branch}`);
    const { check } = (params.check !== false && findRepositoryConfig(session, repository)) || {};
    const message = (!committed && params.message?.trim()) || undefined;
    const merge: Merge = { ...selection, session, scope, target, tip, check, message };
    enterStage(merge, 'waiting');
    const { commit, up_to_date } = await runSerialized(`${repository.key}\0merge\0${target}`, () =>
      mergeIntoTarget(merge),
    );
    // The merge has happened, so a locked configuration must not turn it into an error.
    if (!up_to_date)
      await updateBranchRecord(repository, branch, { merged: tip, base: params.into && `refs/heads/${target}` }).catch(
        () => {},
      );
    const checked = check !== undefined && !up_to_date;
    return {
      type: 'worktree_merged',
      branch,
      into: target,
      path: checkout.path,
      is_linked_worktree: checkout.is_linked_worktree,
      commit,
      committed,
      checked,
      up_to_date,
    };
  } finally {
    mergeScopes.delete(checkout.path);
    updateActivity(checkout.path, { merge_stage: undefined });
    checkoutChanged.emit(checkout.path);
  }
}
