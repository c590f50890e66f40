/** Compares a checkout with its base. */

import type { WorktreeStatus } from '../../protocol/records.ts';
import { getActivity } from './activity.ts';
import { type Base, findBase, findLocalBranch } from './base.ts';
import { readBranchRecord } from './branch-record.ts';
import type { Checkout, Repository } from './repository.ts';

/** The reflog entries that move a branch without adding a commit to it. git does not translate them. */
const NO_COMMIT_ENTRY = /^(branch|reset|rebase|fetch|pull --rebase)\b|: fast-forward( \(.*\))?$/i;

/** Lists the paths with uncommitted changes. An untracked repository ends in a slash. Does not lock the index. */
export async function listChangedPaths(repository: Repository, directory: string): Promise<string[]> {
  const options = ['--porcelain', '-z', '--no-renames', '--untracked-files=all'];
  const output = await repository.runGit(['--no-optional-locks', 'status', ...options], directory);
  return output.split('\0').flatMap((entry) => entry.slice(3) || []);
}

/** Merges two commits without a checkout. */
export async function mergeTrees(
  repository: Pick<Repository, 'runGit'>,
  ours: string,
  theirs: string,
): Promise<{ tree: string; isClean: boolean; conflicts: string[] }> {
  const output = await repository.runGit(
    ['merge-tree', '--write-tree', '--name-only', '-z', ours, theirs],
    undefined,
    [0, 1],
  );
  // Messages follow an empty record only if there is a conflict, which need not name a file.
  const [files = '', messages] = output.split('\0\0');
  const [tree = '', ...conflicts] = files.split('\0').filter(Boolean);
  return { tree, isClean: messages === undefined, conflicts };
}

async function hasOwnCommits(repository: Repository, branch: string): Promise<boolean> {
  const args = ['log', '--walk-reflogs', '--no-show-signature', '--format=%gs', `refs/heads/${branch}`, '--'];
  return (await repository.readGitLine(...args)).split('\n').some((entry) => entry && !NO_COMMIT_ENTRY.test(entry));
}

/** Whether `baseCommit` has the changes of `tip` without its commits, as after a squash or a rebase. */
async function isSquashedInto(repository: Repository, tip: string, baseCommit: string): Promise<boolean> {
  const mergeBase = await repository.readGitLine('merge-base', tip, baseCommit);
  if (!mergeBase || mergeBase === baseCommit) return false;
  const revisions = [tip, mergeBase, baseCommit].map((commit) => `${commit}^{tree}`);
  const [tipTree, mergeBaseTree, baseTree] = (await repository.readGitLine('rev-parse', ...revisions)).split('\n');
  if (tipTree === mergeBaseTree) return false;
  const { tree, isClean } = await mergeTrees(repository, baseCommit, tip);
  return isClean && tree === baseTree;
}

/** A merge reaches the local branch first, and a pull request the remote one, so both count. */
export async function isMerged(repository: Repository, branch: string, tip: string, base: Base): Promise<boolean> {
  const localBranch = await findLocalBranch(repository, base);
  if (localBranch === undefined || localBranch === branch) return false;
  const record = await readBranchRecord(repository, branch);
  if (record.accepted === tip) return true;
  const localRef = `refs/heads/${localBranch}`;
  const upstreamRef = await repository.readGitLine('for-each-ref', '--format=%(upstream)', localRef);
  const commits = new Set([base.commit]);
  for (const ref of [localRef, upstreamRef])
    if (ref && ref !== base.ref) commits.add(await repository.resolveCommit(ref));
  commits.delete('');
  for (const commit of commits) {
    // A branch without work is an ancestor of its base too.
    if (await repository.isAncestor(tip, commit)) return record.merged === tip || hasOwnCommits(repository, branch);
    if (await isSquashedInto(repository, tip, commit)) return true;
  }
  return false;
}

/** Returns undefined for a checkout without files or without a commit. */
export async function readStatus(
  repository: Repository,
  { path, branch, is_bare, is_prunable }: Pick<Checkout, 'path' | 'branch'> & Partial<Checkout>,
): Promise<{ status: WorktreeStatus; base: Base } | undefined> {
  if (is_bare || is_prunable) return undefined;
  const tip = (await repository.runGit(['rev-parse', '--verify', '-q', 'HEAD'], path, [0, 1])).trim();
  const base = await findBase(repository, branch);
  if (!tip || !base) return undefined;
  const record = branch ? await readBranchRecord(repository, branch) : {};
  const counts = await repository.readGitLine('rev-list', '--left-right', '--count', `${base.commit}...${tip}`);
  const [behind = 0, ahead = 0] = counts.split('\t').map(Number);
  const dirty = (await listChangedPaths(repository, path)).length;
  const merged = dirty === 0 && branch !== undefined && (await isMerged(repository, branch, tip, base));
  const { task, group } = record;
  return { base, status: { branch, base: base.name, task, group, dirty, ahead, behind, merged, ...getActivity(path) } };
}
