/** Commits a checkout's uncommitted work. */

import { getErrorMessage } from '../../base/text.ts';
import { ApiError } from '../../protocol/errors.ts';
import type { Context } from '../rpc/context.ts';
import { checkoutChanged } from './activity.ts';
import { readBranchRecord } from './branch-record.ts';
import type { Repository } from './repository.ts';
import type { Selection } from './selection.ts';
import { listChangedPaths } from './status.ts';

const MAX_LISTED_PATHS = 20;

/** Quotes a path that could be misread as several. */
export function formatPaths(paths: readonly string[]): string {
  const names = paths
    .slice(0, MAX_LISTED_PATHS)
    .map((path) => (/[\s,"\p{C}]/u.test(path) ? JSON.stringify(path) : path));
  return names.join(', ') + (paths.length > names.length ? ` and ${paths.length - names.length} more` : '');
}

/** An agent in a turn may be halfway through an edit. The caller is exempt, so that an agent can commit its own work. */
export function checkAgentsIdle({ session, caller }: Context, { checkout, workspace }: Selection): void {
  for (const pane of session.panes.values()) {
    const { state } = pane.status.detectedStatus;
    const location = session.getLocation(pane);
    const isInCheckout = location.workspace === workspace || `${pane.cwd}/`.startsWith(`${checkout.path}/`);
    if (isInCheckout && (state === 'working' || state === 'blocked') && location.slot.id !== caller)
      throw new ApiError('agent_not_idle', `the agent in ${location.slot.id} is ${state}`, 'wait for its turn to end');
  }
}

/** Throws if `git add` would mark a conflict as resolved, or record a repository without its changes. */
async function checkCommittable({ repository }: Selection): Promise<void> {
  const args = ['--no-optional-locks', 'status', '--porcelain=2', '-z', '--no-renames', '--untracked-files=all'];
  const entries = (await repository.runGit([...args, '--ignore-submodules=none'])).split('\0');
  const rejectEntries = (pattern: RegExp, problem: string, hint: string): void => {
    const paths = entries.flatMap((entry) => pattern.exec(entry)?.[1] ?? []);
    if (paths.length > 0) throw new ApiError('commit_failed', `${problem}: ${formatPaths(paths)}`, hint);
  };
  rejectEntries(/^u (?:\S+ ){9}(.+)/s, 'these files have unresolved conflicts', 'resolve the conflicts and commit');
  rejectEntries(
    /^1 .. S.(?:M.|.U) (?:\S+ ){5}(.+)/s,
    'these submodules have uncommitted changes',
    'commit the changes in each submodule',
  );
  rejectEntries(
    /^\? (.+)\/$/s,
    'these directories are untracked repositories',
    'ignore them, or add them as submodules',
  );
}

const FALLBACK_IDENTITY = {
  GIT_AUTHOR_NAME: 'covey',
  GIT_AUTHOR_EMAIL: 'covey@localhost',
  GIT_COMMITTER_NAME: 'covey',
  GIT_COMMITTER_EMAIL: 'covey@localhost',
};

async function hasIdentity(repository: Repository): Promise<boolean> {
  for (const name of ['GIT_AUTHOR_IDENT', 'GIT_COMMITTER_IDENT'])
    if (!(await repository.runGit(['var', name], undefined, [0, 128]))) return false;
  return true;
}

export async function checkIdentity(repository: Repository): Promise<void> {
  if (await hasIdentity(repository)) return;
  throw new ApiError(
    'git_identity_missing',
    `git has no user.name or user.email for a commit in ${repository.name}; nothing was changed`,
    'set both with `git config --global`',
  );
}

/** For commits that only save work on a branch, often unattended. `user.useConfigOnly` forbids a guessed identity. */
export async function withFallbackIdentity(selection: Selection): Promise<Selection> {
  const { repository } = selection;
  if (
    (await hasIdentity(repository)) ||
    (await repository.readGitLine('config', '--type=bool', 'user.useConfigOnly')) === 'true'
  )
    return selection;
  return { ...selection, repository: repository.at(repository.source, { ...repository.env, ...FALLBACK_IDENTITY }) };
}

/** Runs the repository's hooks. Returns false if there was nothing to commit. */
export async function commitWork(selection: Selection, message?: string): Promise<boolean> {
  const { repository, checkout, branch } = selection;
  await checkCommittable(selection);
  const isMerging = Boolean(await repository.resolveCommit('MERGE_HEAD'));
  if (!isMerging && (await listChangedPaths(repository, checkout.path)).length === 0) return false;
  await checkIdentity(repository);
  const text = message?.trim() || (await readBranchRecord(repository, branch)).task || `Work on ${branch}`;
  try {
    await repository.runGit(['add', '--all']);
    // A staged change may have been undone in the file.
    if (!isMerging && !(await repository.runGit(['diff-index', '--cached', '--name-only', 'HEAD', '--']))) return false;
    await repository.runGit(['commit', '-q', '--cleanup=whitespace', '--file=-'], checkout.path, [0], text);
    return true;
  } catch (error) {
    throw new ApiError(
      'commit_failed',
      `git could not commit ${branch}:\n${getErrorMessage(error)}`,
      'fix what git or its hook reports',
    );
  } finally {
    checkoutChanged.emit(checkout.path);
  }
}
