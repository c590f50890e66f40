/** Compares the attempts at one task, and ends those that are not kept. */

import { setTimeout as delay } from 'node:timers/promises';
import { getErrorMessage } from '../../base/text.ts';
import { listProcessesInDirectory } from '../../host/process/open-files.ts';
import { getCommandOutput, runProcess } from '../../host/process/run.ts';
import { ApiError } from '../../protocol/errors.ts';
import type { Result } from '../../protocol/methods.ts';
import { closeWorkspace } from '../layout/close.ts';
import type { FeatureContext } from '../services.ts';
import { checkoutChanged } from '../worktrees/activity.ts';
import { readBranchRecords } from '../worktrees/branch-record.ts';
import { runSerialized } from '../worktrees/checkouts.ts';
import { checkAgentsIdle, commitWork, withFallbackIdentity } from '../worktrees/commit.ts';
import { buildDiffCommand } from '../worktrees/diff.ts';
import { removeCheckout } from '../worktrees/removal.ts';
import { checkFileAccess, type Selection, type SelectionParams, selectBranch } from '../worktrees/selection.ts';
import { readStatus } from '../worktrees/status.ts';

type Attempt = Result<'task.compare'>['attempts'][number];

const MAX_PATCH_BYTES = 256 * 1024;
const PLAIN_DIFF_OPTIONS = ['--no-color', '--no-ext-diff', '--no-renames'];
/** Longer than the time that a closed pane's processes get before they are killed. */
const EXIT_TIMEOUT_MS = 6000;
const EXIT_POLL_MS = 100;

/** Lists the attempts that still have a checkout, including `selection`. */
async function listAttempts(
  context: FeatureContext,
  params: SelectionParams,
  { repository, branch }: Selection,
): Promise<Selection[]> {
  const records = await readBranchRecords(repository);
  const group = records.get(branch)?.group;
  const attempts: Selection[] = [];
  for (const { branch: name, is_prunable } of await repository.listCheckouts())
    if (name && !is_prunable && (name === branch || (group && records.get(name)?.group === group)))
      attempts.push(await selectBranch(context, { ...params, path: undefined, branch: name }));
  return attempts.sort((a, b) => a.branch.localeCompare(b.branch));
}

async function describeAttempt(
  { repository, checkout, branch, workspace }: Selection,
  file?: string,
): Promise<Attempt> {
  const result = await readStatus(repository, checkout);
  if (!result) throw new Error(`${branch} has no commit`);
  const options = { cwd: checkout.path, env: repository.env };
  const buildCommand = (formatOptions: string[], paths?: string[]): string[] =>
    buildDiffCommand(result.base.commit, [...PLAIN_DIFF_OPTIONS, ...formatOptions], paths);
  const records = (await getCommandOutput(buildCommand(['--numstat', '-z']), options)).split('\0').filter(Boolean);
  const files = records.map((record) => {
    const [added, removed, ...pathParts] = record.split('\t');
    return { path: pathParts.join('\t'), ...(added !== '-' && { added: Number(added), removed: Number(removed) }) };
  });
  const patch = files.some(({ path }) => path === file)
    ? (await runProcess(buildCommand([], [file as string]), { ...options, truncateAtBytes: MAX_PATCH_BYTES })).stdout
    : undefined;
  return { branch, path: checkout.path, workspace_id: workspace?.id, status: result.status, files, patch };
}

export async function compareAttempts(
  context: FeatureContext,
  { file, ...params }: SelectionParams & { file?: string },
): Promise<Result<'task.compare'>> {
  checkFileAccess(context);
  const attempts = await listAttempts(context, params, await selectBranch(context, params));
  return {
    type: 'task_comparison',
    attempts: await Promise.all(attempts.map((attempt) => describeAttempt(attempt, file))),
  };
}

async function endAttempt(context: FeatureContext, attempt: Selection): Promise<void> {
  const { session } = context;
  const { repository, checkout, workspace } = attempt;
  if (workspace?.tabs.length) {
    closeWorkspace(session, workspace);
    // An agent may write files until it exits.
    const deadlineMs = session.clock.now() + EXIT_TIMEOUT_MS;
    while (session.clock.now() < deadlineMs && (await listProcessesInDirectory(checkout.path)).length > 0)
      await delay(EXIT_POLL_MS);
  }
  checkAgentsIdle(context, attempt);
  await commitWork(await withFallbackIdentity(attempt));
  await removeCheckout(context, repository, checkout, {});
}

export async function keepAttempt(context: FeatureContext, params: SelectionParams): Promise<Result<'task.keep'>> {
  const selection = await selectBranch(context, params);
  const { repository, branch, checkout } = selection;
  const otherAttempts = (await listAttempts(context, params, selection)).filter((attempt) => attempt.branch !== branch);
  if (otherAttempts.length === 0) throw new ApiError('attempt_not_found', `${branch} is the only attempt at its task`);
  const others = await Promise.all(
    otherAttempts.map((attempt) =>
      endAttempt(context, attempt).then(
        () => ({ branch: attempt.branch, removed: true }),
        (error) => ({ branch: attempt.branch, removed: false, reason: getErrorMessage(error) }),
      ),
    ),
  );
  if (others.every(({ removed }) => removed))
    await runSerialized(repository.key, () => repository.runGit(['config', '--unset', `branch.${branch}.covey-group`]));
  checkoutChanged.emit(checkout.path);
  return { type: 'task_kept', branch, others };
}
