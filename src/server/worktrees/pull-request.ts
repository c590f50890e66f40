/** Pushes a branch, and opens and reads its pull request with the user's `gh`. */

import * as z from 'zod';
import { getErrorMessage } from '../../base/text.ts';
import { getCommandOutput } from '../../host/process/run.ts';
import { findExecutable } from '../../host/process/spawn.ts';
import { ApiError } from '../../protocol/errors.ts';
import type { ParsedParams, Result } from '../../protocol/methods.ts';
import type { PullRequest } from '../../protocol/records.ts';
import { CHECK_STATES, type CheckState } from '../../protocol/status.ts';
import { checkoutChanged, updateActivity } from './activity.ts';
import { findBase } from './base.ts';
import { readBranchRecord } from './branch-record.ts';
import { runSerialized, updateBranchRecord } from './checkouts.ts';
import { commitWork } from './commit.ts';
import { findTargetBranch } from './merge.ts';
import type { Selection } from './selection.ts';

const GH_TIMEOUT_MS = 120_000;

/** A check run has the first four fields, and a commit status the others. */
const RollupEntry = z
  .object({
    name: z.string(),
    status: z.string(),
    conclusion: z.string(),
    detailsUrl: z.string(),
    context: z.string(),
    state: z.string(),
    targetUrl: z.string(),
  })
  .partial();
const ViewOutput = z.object({
  number: z.int(),
  url: z.string(),
  title: z.string(),
  state: z.enum(['OPEN', 'CLOSED', 'MERGED']),
  isDraft: z.boolean(),
  headRefOid: z.string(),
  baseRefName: z.string(),
  statusCheckRollup: z.array(RollupEntry).nullable(),
});

function getCheckState({ status, conclusion, state }: z.infer<typeof RollupEntry>): CheckState {
  const outcome = state || (status === 'COMPLETED' ? conclusion : 'PENDING');
  if (outcome === 'SUCCESS') return 'passed';
  if (outcome === 'SKIPPED' || outcome === 'NEUTRAL') return 'skipped';
  return outcome === 'PENDING' || outcome === 'EXPECTED' ? 'pending' : 'failed';
}

function runGh({ repository }: Selection, args: string[], input?: string): Promise<string> {
  if (!findExecutable('gh', repository.env.PATH))
    throw new ApiError(
      'gh_not_found',
      "gh is not on the session's PATH",
      'install the GitHub CLI, and run `gh auth login`',
    );
  const { GH_FORCE_TTY: _forceTty, CLICOLOR_FORCE: _forceColour, ...userEnv } = repository.env;
  const env = { ...userEnv, GH_PROMPT_DISABLED: '1', GH_NO_UPDATE_NOTIFIER: '1' };
  return getCommandOutput(['gh', ...args], { cwd: repository.source, env, input, timeoutMs: GH_TIMEOUT_MS });
}

/** Returns the branch's open pull request, or else its latest one. */
export async function readPullRequest(selection: Selection): Promise<PullRequest | undefined> {
  const { repository, checkout, branch } = selection;
  // The branch is not named, because gh would take a numeric name for the number of a pull request.
  const output = await runGh(selection, ['pr', 'view', '--json', Object.keys(ViewOutput.shape).join()]).catch(
    (error) => {
      if (!getErrorMessage(error).startsWith('no pull requests found')) throw error;
    },
  );
  if (!output) return undefined;
  const { number, url, title, state, isDraft, headRefOid, baseRefName, statusCheckRollup } = ViewOutput.parse(
    JSON.parse(output),
  );
  const checks = (statusCheckRollup ?? []).map((entry) => ({
    name: entry.name || entry.context || '',
    state: getCheckState(entry),
    url: entry.detailsUrl || entry.targetUrl || undefined,
  }));
  const summary = {
    number,
    state: state === 'OPEN' && isDraft ? 'draft' : (state.toLowerCase() as Lowercase<typeof state>),
    check_state: CHECK_STATES.find((candidate) => checks.some((check) => check.state === candidate)),
  } as const;
  updateActivity(checkout.path, { pull_request: summary });
  if (state === 'MERGED') await updateBranchRecord(repository, branch, { accepted: headRefOid });
  checkoutChanged.emit(checkout.path);
  return { ...summary, url, title, base: baseRefName, checks };
}

/** Chooses the remote as `git push` does. */
export async function findPushRemote({ repository, branch }: Selection): Promise<string | undefined> {
  const remotes = await repository.listRemotes();
  for (const key of [`branch.${branch}.pushRemote`, 'remote.pushDefault', `branch.${branch}.remote`]) {
    const remote = await repository.readGitLine('config', key);
    if (remotes.includes(remote)) return remote;
  }
  return remotes.length === 1 ? remotes[0] : remotes.find((remote) => remote === 'origin');
}

export async function openPullRequest(
  selection: Selection,
  params: ParsedParams<'worktree.pull_request'>,
): Promise<Result<'worktree.pull_request'>> {
  const { repository, branch } = selection;
  const target = await findTargetBranch(selection, params.into);
  const remote = await findPushRemote(selection);
  if (!remote)
    throw new ApiError(
      'remote_not_found',
      `${repository.name} has no remote to push to`,
      'add one, or set remote.pushDefault',
    );
  // This also fails if gh is missing or not logged in, before anything is committed or pushed.
  const existing = await readPullRequest(selection);
  const created = existing?.state !== 'open' && existing?.state !== 'draft';
  await commitWork(selection, params.message);
  const ref = `refs/heads/${branch}`;
  const baseRef =
    (await repository.resolveCommit(`refs/remotes/${remote}/${target}`)) ||
    (await findBase(repository, branch))?.commit;
  if (created && baseRef && (await repository.isAncestor(ref, baseRef)))
    throw new ApiError('nothing_to_merge', `${branch} has no commit that ${target} lacks`);
  const pushEnv = { ...repository.env, GIT_TERMINAL_PROMPT: '0' };
  await repository
    .at(repository.source, pushEnv)
    .runGit(['push', '--no-follow-tags', '--', remote, `${ref}:${ref}`])
    .catch((error) => {
      throw new ApiError('push_failed', `git could not push ${branch} to ${remote}:\n${getErrorMessage(error)}`);
    });
  await runSerialized(repository.key, async () => {
    await repository.runGit(['config', `branch.${branch}.remote`, remote]);
    await repository.runGit(['config', `branch.${branch}.merge`, ref]);
  });
  if (created) {
    const title = params.title ?? (await readBranchRecord(repository, branch)).task;
    const options = [
      ...(title ? [`--title=${title}`] : []),
      ...(params.body === undefined ? [] : ['--body-file=-']),
      ...(params.draft ? ['--draft'] : []),
    ];
    await runGh(selection, ['pr', 'create', `--base=${target}`, '--fill', ...options], params.body).catch((error) => {
      throw new Error(`${branch} was pushed to ${remote}, but gh opened no pull request: ${getErrorMessage(error)}`);
    });
  }
  const pull_request = await readPullRequest(selection);
  if (!pull_request) throw new Error(`${branch} was pushed to ${remote}, but gh finds no pull request for it`);
  return { type: 'pull_request', pull_request, created };
}
