/** A branch's base: what it is compared with and merged into. */

import { readBranchRecord } from './branch-record.ts';
import type { Repository } from './repository.ts';

export interface Base {
  /** For display, such as `main` or `origin/main`. */
  name: string;
  /** A full ref name, or a commit id if the base is not a ref. */
  ref: string;
  /** The commit to which `ref` currently resolves. */
  commit: string;
}

/** Returns undefined if `revision` is not a commit. A local branch takes precedence over a tag of the same name. */
export async function resolveBase(repository: Repository, revision: string): Promise<Base | undefined> {
  const branchCommit = await repository.resolveCommit(`refs/heads/${revision}`);
  const commit = branchCommit || (await repository.resolveCommit(revision));
  if (!commit) return undefined;
  const fullName = await repository.readGitLine(
    ...['rev-parse', '--verify', '-q', '--symbolic-full-name', '--end-of-options'],
    branchCommit ? `refs/heads/${revision}` : revision,
  );
  return fullName.startsWith('refs/')
    ? { name: fullName.replace(/^refs\/(heads|remotes|tags)\//, ''), ref: fullName, commit }
    : { name: commit.slice(0, 10), ref: commit, commit };
}

export async function requireBase(repository: Repository, revision: string): Promise<Base> {
  const base = await resolveBase(repository, revision);
  if (!base) throw new Error(`${revision} does not resolve to a commit`);
  return base;
}

/**
 * Returns the recorded base of `branch` if it still exists, and otherwise the default branch. `branch` is undefined for
 * a detached HEAD. Returns undefined only if the repository has no commit.
 */
export async function findBase(repository: Repository, branch: string | undefined): Promise<Base | undefined> {
  const recordedRef = branch && (await readBranchRecord(repository, branch)).base;
  const recordedBase = recordedRef ? await resolveBase(repository, recordedRef) : undefined;
  return recordedBase ?? resolveBase(repository, await repository.findDefaultBranch());
}

/** Returns the name of the local branch that corresponds to `base`, which need not exist, unless `base` is no branch. */
export async function findLocalBranch(repository: Repository, { ref, name }: Base): Promise<string | undefined> {
  if (ref.startsWith('refs/heads/')) return name;
  const remotes = ref.startsWith('refs/remotes/') ? await repository.listRemotes() : [];
  const remote = remotes.find((candidate) => name.startsWith(`${candidate}/`));
  return remote && name.slice(remote.length + 1);
}
