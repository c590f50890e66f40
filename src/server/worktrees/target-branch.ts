/** Fast-forwards the branch that a merge goes into, and its checkout if it has one. */

import { existsSync, lstatSync } from 'node:fs';
import { mkdtempDisposable } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { ignoreMissingPath } from '../../host/fs/files.ts';
import { ApiError } from '../../protocol/errors.ts';
import { findCheckout } from './checkouts.ts';
import { formatPaths } from './commit.ts';
import { joinRecords, type Repository } from './repository.ts';
import { listChangedPaths } from './status.ts';

const NAME_OPTIONS = ['--name-only', '-z', '--no-renames'];
const FETCH_OPTIONS = ['--no-tags', '--no-prune', '--no-write-fetch-head', '--no-recurse-submodules'];
const UPDATE_INDEX_ARGS = ['update-index', '--add', '--remove', '--replace', '-z', '--stdin'];

const listPaths = async (repository: Repository, args: string[]): Promise<Set<string>> =>
  new Set((await repository.runGit(args)).split('\0'));

/**
 * Throws if moving the checkout of `branch` to `tree` would overwrite an uncommitted change. Returns the changed paths
 * that already have their new content, as an interrupted fast-forward leaves them.
 */
export async function checkTargetCheckout(source: Repository, branch: string, tree: string): Promise<string[]> {
  const checkout = await findCheckout(source, { branch });
  if (!checkout || checkout.is_prunable) return [];
  const repository = source.at(checkout.path);
  const mergedPaths = await listPaths(repository, ['diff-tree', '-r', ...NAME_OPTIONS, 'HEAD', tree, '--']);
  const paths = (await listChangedPaths(repository, checkout.path)).filter((path) => mergedPaths.has(path));
  if (paths.length === 0) return [];
  await using directory = await mkdtempDisposable(join(tmpdir(), 'covey-index-'));
  const scratch = repository.at(checkout.path, { ...repository.env, GIT_INDEX_FILE: join(directory.path, 'index') });
  await scratch.runGit(['read-tree', 'HEAD']);
  await scratch.runGit(UPDATE_INDEX_ARGS, checkout.path, [0], joinRecords(paths));
  const diffArgs = ['diff-index', '--cached', ...NAME_OPTIONS];
  const differentFiles = await listPaths(scratch, [...diffArgs, '--ignore-submodules', tree, '--']);
  const stagedPaths = await listPaths(repository, [...diffArgs, 'HEAD', '--']);
  const differentEntries = await listPaths(repository, [...diffArgs, tree, '--']);
  // A missing file has nothing to lose, and git deletes each file before it writes the new one.
  const isMissing = (path: string): boolean => !ignoreMissingPath(() => lstatSync(join(checkout.path, path)));
  const blockingPaths = paths.filter(
    (path) => (differentFiles.has(path) && !isMissing(path)) || (stagedPaths.has(path) && differentEntries.has(path)),
  );
  if (blockingPaths.length > 0)
    throw new ApiError(
      'target_dirty',
      `the merge would overwrite uncommitted changes in ${checkout.path}: ${formatPaths(blockingPaths)}`,
      'commit or stash them there',
    );
  // git leaves a submodule's checkout at its commit, so that is no obstacle and must not be staged.
  const differentContents = await listPaths(scratch, [...diffArgs, tree, '--']);
  return paths.filter((path) => !differentContents.has(path));
}

/** A worktree has its own copy of each submodule's repository, which may be the only one with the merged commit. */
async function copySubmoduleCommits(
  repository: Repository,
  directory: string,
  oldCommit: string,
  commit: string,
): Promise<void> {
  const changes = await repository.runGit([
    'diff-tree',
    '-r',
    '-z',
    '--no-renames',
    '--ignore-submodules=none',
    oldCommit,
    commit,
    '--',
  ]);
  for (const [, submoduleCommit, path = ''] of changes.matchAll(/:\d+ 160000 \w+ (\w+) \w\0([^\0]+)\0/g)) {
    const [sourcePath, targetPath] = [join(repository.source, path), join(directory, path)];
    if (![sourcePath, targetPath].every((submodulePath) => existsSync(join(submodulePath, '.git')))) continue;
    const hasCommit = (submodulePath: string): Promise<string> =>
      repository.at(submodulePath).resolveCommit(submoduleCommit as string);
    if ((await hasCommit(targetPath)) || !(await hasCommit(sourcePath))) continue;
    await repository.runGit(
      ['fetch', ...FETCH_OPTIONS, sourcePath, `${submoduleCommit}:refs/covey/merged/${submoduleCommit}`],
      targetPath,
    );
  }
}

/** Returns false, and changes nothing, if `branch` is no longer at `expectedCommit`. */
export async function advanceTarget(
  repository: Repository,
  branch: string,
  expectedCommit: string,
  commit: string,
): Promise<boolean> {
  const ref = `refs/heads/${branch}`;
  const hasMoved = async (): Promise<boolean> => (await repository.resolveCommit(ref)) !== expectedCommit;
  if (await hasMoved()) return false;
  const updatedPaths = await checkTargetCheckout(repository, branch, commit);
  const checkout = await findCheckout(repository, { branch });
  await copySubmoduleCommits(repository, checkout?.path ?? repository.root, expectedCommit, commit);
  try {
    if (checkout && !checkout.is_prunable) {
      if (updatedPaths.length > 0)
        await repository.runGit(UPDATE_INDEX_ARGS, checkout.path, [0], joinRecords(updatedPaths));
      const options = ['--ff-only', '--no-squash', '--no-autostash', '--no-overwrite-ignore'];
      await repository.runGit(['merge', '-q', ...options, commit], checkout.path);
    } else {
      // Unlike update-ref, fetch refuses a branch that is being rebased or bisected.
      await repository.runGit(['fetch', ...FETCH_OPTIONS, '.', `${commit}:${ref}`]);
    }
    return true;
  } catch (error) {
    // git may have been killed in a hook, after it had moved the branch.
    if (await hasMoved()) return repository.isAncestor(commit, ref);
    throw error;
  }
}
