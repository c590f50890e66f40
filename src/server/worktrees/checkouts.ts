/** Finds, creates and opens the checkouts of a repository. */

import { existsSync, realpathSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { getErrorMessage } from '../../base/text.ts';
import type { Config } from '../../config/options.ts';
import type { PaneLocation, Workspace } from '../../core/topology.ts';
import { ignoreMissingPath } from '../../host/fs/files.ts';
import { expandHome, getStateDirectory } from '../../host/fs/paths.ts';
import { listProcessesInDirectory } from '../../host/process/open-files.ts';
import { getCommandOutput } from '../../host/process/run.ts';
import { ApiError, isApiError } from '../../protocol/errors.ts';
import type { WorktreeInfo } from '../../protocol/records.ts';
import { deriveWorkspace, openTab, type PaneSpec } from '../layout/open.ts';
import { buildWorkspaceEnv } from '../profiles/profiles.ts';
import type { Context } from '../rpc/context.ts';
import { findDefaultLocation, resolveTargetLocation } from '../rpc/targets.ts';
import { describeWorkspace } from '../session/describe.ts';
import { buildHelperEnvironment } from '../session/environment.ts';
import type { Session } from '../session/session.ts';
import { JobQueue } from '../session/waiting.ts';
import { requireBase } from './base.ts';
import { type BranchRecord, writeBranchRecord } from './branch-record.ts';
import { getWorktreeState } from './feature.ts';
import { type Checkout, Repository } from './repository.ts';
import { findUnsavedWork } from './unsaved-work.ts';

export interface CheckoutSource {
  repository: Repository;
  /** Checkouts created from this workspace inherit its variables and profile. */
  workspace?: Workspace;
}

export interface CheckoutSelector {
  branch?: string;
  path?: string;
}

interface BranchRequest {
  branch: string;
  base?: string;
  task?: string;
}

const MAX_QUEUED_JOBS = 200;
const queues = new Map<string, JobQueue>();
export const pathsInSetup = new Set<string>();

export function runSerialized<T>(key: string, job: () => Promise<T>): Promise<T> {
  const queue =
    queues.get(key) ??
    new JobQueue(MAX_QUEUED_JOBS, () => new ApiError('too_many_requests', 'too many checkouts are waiting'));
  queues.set(key, queue);
  return queue.run(job).finally(() => queue.length === 0 && queues.delete(key));
}

export const createErrorHandler =
  (code: string) =>
  (error: unknown): never => {
    throw isApiError(error) ? error : new ApiError(code, getErrorMessage(error));
  };

const resolveRealPath = (path: string): string =>
  ignoreMissingPath(() => realpathSync(expandHome(path))) ?? resolve(expandHome(path));

export function buildGitEnvironment(session: Session, workspace: Workspace | undefined): Record<string, string> {
  // These variables are set if a git hook started the server, and would point git at another repository.
  const unsetGitVariables = { GIT_DIR: null, GIT_WORK_TREE: null, GIT_INDEX_FILE: null };
  return buildHelperEnvironment(
    session,
    {},
    { ...session.persisted.desktopEnv, ...(workspace && buildWorkspaceEnv(session, workspace)), ...unsetGitVariables },
  );
}

export async function findCheckoutSource(
  context: Context,
  { workspace_id, cwd }: { workspace_id?: string; cwd?: string },
): Promise<CheckoutSource> {
  const { session, caller } = context;
  // A script outside any pane inherits nothing from the focused workspace.
  const location =
    cwd === undefined || workspace_id !== undefined
      ? resolveTargetLocation(context, { workspace_id })
      : caller && findDefaultLocation(context);
  const workspace = location ? location.workspace : undefined;
  const worktree = workspace && getWorktreeState(workspace).worktree;
  const checkoutPath = workspace_id === undefined ? undefined : worktree?.checkout_path;
  const directory = cwd ?? (checkoutPath || session.getPane((location as PaneLocation).terminalId).cwd);
  // A workspace whose checkout was deleted still names its repository.
  const isOwnDirectory = cwd === undefined || `${cwd}/`.startsWith(`${worktree?.checkout_path}/`);
  const fallbackDirectory = isOwnDirectory ? worktree?.repo_root : undefined;
  const startDirectory = existsSync(resolveRealPath(directory)) ? resolveRealPath(directory) : fallbackDirectory;
  if (!startDirectory) throw new ApiError('not_git_worktree', `no such directory: ${directory}`);
  const repository = await Repository.discover(startDirectory, buildGitEnvironment(session, workspace)).catch(
    createErrorHandler('not_git_worktree'),
  );
  return { repository, workspace };
}

export function findCheckoutWorkspace({ topology }: Session, { path }: Checkout): Workspace | undefined {
  return (
    topology.workspaces.find((workspace) => getWorktreeState(workspace).worktree?.checkout_path === path) ??
    topology.workspaces.find(({ cwd }) => resolveRealPath(cwd) === path)
  );
}

export const describeCheckout = (session: Session, checkout: Checkout): WorktreeInfo => ({
  ...checkout,
  open_workspace_id: findCheckoutWorkspace(session, checkout)?.id,
});

export async function findCheckout(
  repository: Repository,
  { branch, path }: CheckoutSelector,
): Promise<Checkout | undefined> {
  const checkouts = await repository.listCheckouts();
  return checkouts.find((checkout) =>
    path === undefined ? checkout.branch === branch : checkout.path === resolveRealPath(path),
  );
}

function findUnusedDirectory({ settings }: Session, { name }: Repository, branch: string): string {
  const parentDirectory = expandHome(settings.config.worktrees.folder ?? join(getStateDirectory(), 'worktrees'));
  const basePath = resolve(parentDirectory, name, branch.replace(/[^\p{L}\p{N}_.]+/gu, '-').slice(0, 60));
  let directory = basePath;
  for (let suffix = 2; existsSync(directory); suffix++) directory = `${basePath}-${suffix}`;
  return directory;
}

/** Adds a checkout of `branch` at `path`. Returns true if the branch was created. */
async function addCheckout(
  repository: Repository,
  path: string,
  { branch, base, task }: BranchRequest,
): Promise<boolean> {
  const refs = await repository.findBranchRefs(branch);
  if (base === undefined && refs[0] && refs[0] !== `refs/heads/${branch}`) {
    if (refs.length > 1) throw new Error(`${branch} is on several remotes; set base to one of ${refs.join(', ')}`);
    await repository.runGit(['worktree', 'add', '-q', '--track', '-b', branch, '--', path, refs[0]]);
    return true;
  }
  const isNew = refs[0] !== `refs/heads/${branch}`;
  const resolvedBase = isNew || base !== undefined ? await requireBase(repository, base ?? 'HEAD') : undefined;
  const args = isNew && resolvedBase ? ['-b', branch, '--', path, resolvedBase.commit] : ['--', path, branch];
  await repository.runGit(['worktree', 'add', '-q', ...args]);
  // A branch that starts from its namesake on a remote is not merged into that.
  if (resolvedBase && !refs.includes(resolvedBase.ref))
    await writeBranchRecord(repository, branch, { base: resolvedBase.ref, task });
  return isNew;
}

/** Removes `checkout`, or detaches and renames it if it has unsaved work or is in use. Returns what was done. */
async function rollBackCheckout(repository: Repository, checkout: Checkout, newBranch?: string): Promise<string> {
  const { path } = checkout;
  await repository.runGit(['update-ref', '--no-deref', 'HEAD', 'HEAD'], path);
  // Git refuses -d for a branch with commits that the detached HEAD lacks.
  if (newBranch) await repository.runGit(['branch', '-d', newBranch], path, [0, 1]);
  if (!(await findUnsavedWork(repository, checkout)) && (await listProcessesInDirectory(path)).length === 0) {
    await repository.runGit(['worktree', 'remove', path]);
    return 'the checkout was removed';
  }
  const failedPath = `${path}.failed-${Date.now()}`;
  await repository.runGit(['worktree', 'move', path, failedPath]);
  return `the checkout was moved to ${failedPath}`;
}

export const updateBranchRecord = (repository: Repository, branch: string, record: BranchRecord): Promise<void> =>
  runSerialized(repository.key, () => writeBranchRecord(repository, branch, record));

export const findRepositoryConfig = (
  { settings }: Session,
  { root, key }: Repository,
): Config['repository'][number] | undefined =>
  settings.config.repository.find(({ path }) => [root, key].includes(resolveRealPath(path)));

/** Copies the configured ignored files into the new checkout at `path`. Returns the set-up command to run there. */
export async function prepareFiles(
  session: Session,
  repository: Repository,
  path: string,
): Promise<string[] | undefined> {
  const { copy = [], setup } = findRepositoryConfig(session, repository) ?? {};
  await repository.copyIgnoredFiles(path, [...session.settings.config.worktrees.copy, ...copy]);
  return setup;
}

/** If the set-up fails, the checkout is rolled back so that it is not later mistaken for a usable one. */
export async function createCheckout(
  session: Session,
  repository: Repository,
  request: CheckoutSelector & BranchRequest,
): Promise<Checkout> {
  const { branch } = request;
  // Git commands fail while another git process is adding a checkout, so they are serialised per repository.
  const { checkout, isNew } = await runSerialized(repository.key, async () => {
    const path = request.path
      ? resolve(repository.source, expandHome(request.path))
      : findUnusedDirectory(session, repository, branch);
    const isNew = await addCheckout(repository, path, request);
    return { isNew, checkout: (await findCheckout(repository, { path })) as Checkout };
  });
  pathsInSetup.add(checkout.path);
  try {
    const setup = await prepareFiles(session, repository, checkout.path);
    const env = { ...repository.env, PWD: checkout.path, COVEY_SOURCE_CHECKOUT: repository.source };
    if (setup) await getCommandOutput(setup, { cwd: checkout.path, env });
    return checkout;
  } catch (error) {
    const outcome = await runSerialized(repository.key, () =>
      rollBackCheckout(repository, checkout, isNew ? branch : undefined),
    ).catch((cause) => `the checkout remains at ${checkout.path} (${getErrorMessage(cause)})`);
    throw new Error(`the set-up failed, and ${outcome}: ${getErrorMessage(error)}`);
  } finally {
    pathsInSetup.delete(checkout.path);
  }
}

/** Returns the checkout of `branch`, and creates it if none exists. */
export function ensureCheckout(
  session: Session,
  repository: Repository,
  request: BranchRequest,
): Promise<{ checkout: Checkout; isNew: boolean }> {
  const { branch } = request;
  return runSerialized(`${repository.key}\0${branch}`, async () => {
    const existingCheckout = await runSerialized(repository.key, () => findCheckout(repository, { branch }));
    return {
      checkout: existingCheckout ?? (await createCheckout(session, repository, request)),
      isNew: !existingCheckout,
    };
  }).catch(createErrorHandler('worktree_create_failed'));
}

export function markAsCheckout(workspace: Workspace, { key, name, root }: Repository, checkout: Checkout): void {
  const { path, is_linked_worktree } = checkout;
  getWorktreeState(workspace).worktree = {
    repo_key: key,
    repo_name: name,
    repo_root: root,
    checkout_path: path,
    is_linked_worktree,
  };
}

export function openCheckout(
  session: Session,
  source: CheckoutSource,
  checkout: Checkout,
  firstPaneSpec: PaneSpec,
  options: { label?: string; isNew: boolean },
): PaneLocation {
  const workspace = deriveWorkspace(session, source.workspace, checkout.path, options.label || checkout.label);
  markAsCheckout(workspace, source.repository, checkout);
  const location = openTab(session, workspace, [firstPaneSpec]);
  const eventData = { workspace: describeWorkspace(session, workspace), worktree: describeCheckout(session, checkout) };
  if (options.isNew) session.events.add('worktree.created', eventData);
  else session.events.add('worktree.opened', { ...eventData, already_open: false });
  return location;
}
