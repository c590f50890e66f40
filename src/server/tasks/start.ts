/** Starts the attempts at a task: one agent, branch and checkout for each. */

import { randomBytes } from 'node:crypto';
import { getErrorMessage, toSlug } from '../../base/text.ts';
import { ApiError } from '../../protocol/errors.ts';
import type { ParsedParams, Result } from '../../protocol/methods.ts';
import { queueFirstPrompt } from '../agents/first-prompt.ts';
import { sanitisePrompt } from '../agents/prompt.ts';
import { resolveShellLaunch } from '../agents/shell-lookup.ts';
import { resolveCommand, startAgent } from '../agents/start.ts';
import { NO_PROGRESS } from '../rpc/idempotency.ts';
import type { FeatureContext } from '../services.ts';
import { checkoutChanged } from '../worktrees/activity.ts';
import { requireBase } from '../worktrees/base.ts';
import { createErrorHandler, findCheckoutSource, updateBranchRecord } from '../worktrees/checkouts.ts';
import type { Repository } from '../worktrees/repository.ts';
import { buildTaskTitle } from '../worktrees/task-title.ts';

type TaskParams = ParsedParams<'task.start'>;

const MAX_BRANCH_WORDS = 5;
/** The agent names and branches that concurrent starts have chosen and not yet created. */
const reservedNames = new Set<string>();

/** Reserves `stem`, or `stem` with the lowest free number, until the request ends. */
async function reserveName(
  { scope }: FeatureContext,
  namespace: string,
  stem: string,
  isTaken: (name: string) => boolean | Promise<boolean>,
): Promise<string> {
  for (let suffix = 1; ; suffix++) {
    const name = suffix === 1 ? stem : `${stem}-${suffix}`;
    const key = `${namespace}\0${name}`;
    if ((await isTaken(name)) || reservedNames.has(key)) continue;
    reservedNames.add(key);
    scope.add(() => reservedNames.delete(key));
    return name;
  }
}

async function requireInstalledKind(
  { session }: FeatureContext,
  { env }: TaskParams,
  requestedKind: string,
): Promise<string> {
  const {
    argv: [program = ''],
    kind = requestedKind,
  } = resolveCommand(session, { kind: requestedKind });
  if ((await resolveShellLaunch(session, undefined, [program], env)).isFound) return kind;
  throw new ApiError('agent_start_failed', `${program} is not on PATH`, 'run `covey agent kinds`');
}

async function chooseBranches(
  context: FeatureContext,
  repository: Repository,
  { branch }: TaskParams,
  title: string,
  kinds: string[],
): Promise<string[]> {
  const exists = async (name: string): Promise<boolean> => (await repository.findBranchRefs(name)).length > 0;
  if (branch && kinds.length === 1 && (await exists(branch)))
    throw new ApiError(
      'branch_exists',
      `the branch ${branch} exists`,
      'choose another, or use `covey agent start --worktree`',
    );
  const stem = branch ?? (toSlug(title.split(' ', MAX_BRANCH_WORDS).join(' '), 40) || 'task');
  const branches: string[] = [];
  for (const kind of kinds)
    branches.push(await reserveName(context, repository.key, kinds.length > 1 ? `${stem}-${kind}` : stem, exists));
  return branches;
}

export async function startTask(context: FeatureContext, params: TaskParams): Promise<Result<'task.start'>> {
  const { session } = context;
  const prompt = sanitisePrompt(params.prompt);
  const kinds = await Promise.all(params.agents.map((kind) => requireInstalledKind(context, params, kind)));
  const { repository } = await findCheckoutSource(context, params);
  const rejectParams = createErrorHandler('invalid_params');
  const base = await requireBase(repository, params.base ?? (await repository.findDefaultBranch())).catch(rejectParams);
  const task = buildTaskTitle(prompt);
  const branches = await chooseBranches(context, repository, params, task, kinds).catch(rejectParams);
  const group = kinds.length > 1 ? randomBytes(6).toString('hex') : undefined;
  const isNameTaken = (name: string): boolean => session.panes.values().some(({ status }) => status.name === name);
  const startAttempt = async (branch: string, index: number): Promise<Result<'task.start'>['attempts'][number]> => {
    const { workspace_id, cwd, args, env } = params;
    const kind = kinds[index] as string;
    const name = await reserveName(context, '', toSlug(kind, 24), isNameTaken);
    const focus = params.focus && index === 0;
    const { agent } = await startAgent(
      { ...context, progress: NO_PROGRESS },
      {
        name,
        kind,
        args,
        env,
        workspace_id,
        cwd,
        worktree: branch,
        base: base.ref,
        focus,
        wait: false,
      },
    );
    queueFirstPrompt(context, session.getPane(agent.terminal_id), prompt);
    await updateBranchRecord(repository, branch, { task, group });
    if (agent.cwd) checkoutChanged.emit(agent.cwd);
    return { branch, agent };
  };
  const results = await Promise.allSettled(branches.map(startAttempt));
  const attempts = results.flatMap((result) => (result.status === 'fulfilled' ? [result.value] : []));
  const failure = results.find((result) => result.status === 'rejected');
  if (!failure) return { type: 'task_started', base: base.name, attempts };
  if (attempts.length === 0) return createErrorHandler('agent_start_failed')(failure.reason);
  const startedBranches = attempts.map(({ branch }) => branch).join(', ');
  throw new ApiError('task_partly_started', `only ${startedBranches} started: ${getErrorMessage(failure.reason)}`);
}
