import { findClosestMatch } from '../../base/closest-match.ts';
import * as s from '../../base/schema.ts';
import { quoteShellArg } from '../../base/text.ts';
import { chooseSplitDirection } from '../../core/geometry.ts';
import type { PaneLocation } from '../../core/topology.ts';
import { adaptCommandLine } from '../../host/process/shell-syntax.ts';
import { ApiError, isApiError } from '../../protocol/errors.ts';
import type { ParsedParams, Result } from '../../protocol/methods.ts';
import { withStatusLine } from '../conversation/status-line.ts';
import {
  addWorkspace,
  buildLaunch,
  buildSplitShape,
  checkEnv,
  createPaneSpec,
  openSplit,
  openTab,
  type PaneSpec,
} from '../layout/open.ts';
import type { Pane } from '../pane/pane.ts';
import { waitForShell } from '../pane/run-command.ts';
import { sendInput } from '../pane/typing.ts';
import { checkSeparateLogin } from '../profiles/shared-logins.ts';
import { recordTypedCommand } from '../resume/exact-args.ts';
import { bindProgress, createOutcomeUnknownError } from '../rpc/idempotency.ts';
import { lookUpPane, resolveTargetLocation } from '../rpc/targets.ts';
import type { FeatureContext } from '../services.ts';
import { describePane } from '../session/describe.ts';
import type { Session } from '../session/session.ts';
import { ensureCheckout, findCheckoutSource, findCheckoutWorkspace, openCheckout } from '../worktrees/checkouts.ts';
import { buildTaskTitle } from '../worktrees/task-title.ts';
import { hasQueuedFirstPrompt, queueFirstPrompt } from './first-prompt.ts';
import { type PromptCheckpoint, PromptCheckpointSchema, sanitisePrompt, sendPrompt } from './prompt.ts';
import { waitUntilReady } from './ready.ts';
import { resolveShellLaunch, type ShellLaunch } from './shell-lookup.ts';

type StartParams = ParsedParams<'agent.start'>;

/** Empty while the agent is being launched. */
export interface StartCheckpoint {
  terminalId?: string;
  prompt?: PromptCheckpoint;
}

export const StartCheckpointSchema = s.object<StartCheckpoint>({
  terminalId: ['terminalId', s.optionalString],
  prompt: ['prompt', s.optional(PromptCheckpointSchema)],
});

const DIALOG_ERROR_CODES = ['agent_not_ready', 'agent_blocked'];
const DEFAULT_TIMEOUT_MS = 30_000;
const TIMEOUT_RANGE_MS = [3001, 300_000] as const;

export function checkName(session: Session, name: string, owner?: Pane, allowsAnyText = false): void {
  if (allowsAnyText ? !name.trim() : !/^[a-z][a-z0-9_-]{0,31}$/.test(name)) {
    throw new ApiError('invalid_agent_name', 'name: must be a lower-case letter, then up to 31 of a-z 0-9 _ -');
  }
  const conflictingPane = [...session.panes.values()].find((pane) => pane !== owner && pane.status.name === name);
  if (conflictingPane)
    throw new ApiError(
      'agent_name_taken',
      `the name ${name} is taken by ${session.getLocation(conflictingPane).slot.id}`,
    );
}

/** `launchArgv` is `argv` with what covey adds to it. */
export function resolveCommand(
  { settings: { catalog, config } }: Session,
  params: Pick<StartParams, 'kind' | 'argv' | 'args'>,
): { argv: string[]; launchArgv?: string[]; kind?: string } {
  if (params.kind === undefined) {
    const argv = params.argv ?? params.args;
    if (!argv?.length)
      throw new ApiError('invalid_params', 'kind: is missing, and no program is given', 'run `covey agent kinds`');
    return { argv };
  }
  const manifest = catalog.find(params.kind);
  const { args = [] } = params;
  if (manifest) {
    const launchArgv = config.agents.read_status_line ? withStatusLine(manifest, args) : undefined;
    return { argv: [...manifest.command, ...args], launchArgv, kind: manifest.id };
  }
  const suggestion = findClosestMatch(
    params.kind,
    catalog.manifests.map(({ id }) => id),
  );
  throw new ApiError(
    'unsupported_agent_kind',
    `no agent kind "${params.kind}"`,
    suggestion ? `did you mean ${suggestion}?` : 'run `covey agent kinds`',
  );
}

function buildAgentPane(
  params: StartParams,
  command: ShellLaunch,
  kind: string | undefined,
  inheritedCwd?: string,
): PaneSpec {
  const env = { ...params.env, ...(kind ? { COVEY_AGENT: kind } : {}) };
  const launch = buildLaunch({ command: command.argv, cwd: params.cwd, env }, inheritedCwd);
  return { ...createPaneSpec(launch, params.name), startupEnv: command.startupEnv };
}

function findNeighbour(context: FeatureContext, params: StartParams): PaneLocation | undefined {
  const isFirstPane =
    context.session.topology.workspaces.length === 0 && (params.workspace_id ?? params.tab_id) === undefined;
  return isFirstPane ? undefined : resolveTargetLocation(context, params);
}

function openPane(context: FeatureContext, params: StartParams, command: ShellLaunch, kind: string | undefined): Pane {
  const { session } = context;
  const neighbourLocation = findNeighbour(context, params);
  const neighbour = neighbourLocation && session.getPane(neighbourLocation.terminalId);
  const paneSpec = buildAgentPane(params, command, kind, neighbour?.cwd);
  try {
    const direction = params.split ?? (kind && neighbour ? chooseSplitDirection(neighbour.size) : 'right');
    const location = neighbourLocation
      ? openSplit(session, neighbourLocation, paneSpec, buildSplitShape(direction, undefined))
      : openTab(session, addWorkspace(session, paneSpec.launch.cwd), [paneSpec]);
    return session.getPane(location.terminalId);
  } catch (error) {
    throw isApiError(error) ? new ApiError('agent_start_failed', error.message) : error;
  }
}

async function openInWorktree(
  context: FeatureContext,
  params: StartParams,
  branch: string,
  argv: string[],
  kind: string | undefined,
): Promise<Pane> {
  const { session } = context;
  if ((params.pane_id ?? params.tab_id) !== undefined) {
    throw new ApiError(
      'invalid_params',
      'worktree: opens a separate workspace, so it cannot be combined with pane_id or tab_id',
    );
  }
  const source = await findCheckoutSource(context, params);
  checkSeparateLogin(session, source.workspace, kind, argv);
  const { checkout, isNew } = await ensureCheckout(session, source.repository, {
    branch,
    base: params.base,
    task: params.prompt && buildTaskTitle(params.prompt),
  });
  const workspace = findCheckoutWorkspace(session, checkout) ?? source.workspace;
  // An existing checkout's workspace may have another profile.
  checkSeparateLogin(session, workspace, kind, argv);
  const command = await resolveShellLaunch(session, workspace, argv, checkEnv(params.env));
  checkName(session, params.name, undefined, kind === undefined);
  const worktreeParams = { ...params, cwd: checkout.path, workspace_id: findCheckoutWorkspace(session, checkout)?.id };
  const pane = worktreeParams.workspace_id
    ? openPane(context, worktreeParams, command, kind)
    : session.getPane(
        openCheckout(session, source, checkout, buildAgentPane(worktreeParams, command, kind), { isNew }).terminalId,
      );
  pane.status.name = params.name;
  return pane;
}

async function typeAtPrompt(
  context: FeatureContext,
  params: StartParams,
  paneId: string,
  argv: string[],
): Promise<Pane> {
  const { session } = context;
  const location = lookUpPane(session, paneId);
  if (!location) throw new ApiError('agent_pane_not_found', `pane ${paneId} not found`);
  checkSeparateLogin(session, location.workspace, params.kind, argv);
  if (params.cwd !== undefined || params.env !== undefined) {
    throw new ApiError('invalid_params', 'cwd and env apply only when the agent gets a new pane');
  }
  if (argv.some((arg) => /\p{Cc}/u.test(arg))) {
    throw new ApiError(
      'invalid_agent_argument',
      'args: control characters cannot be typed at a shell',
      'leave out the pane',
    );
  }
  const pane = session.getPane(location.terminalId);
  pane.input.checkControl();
  const shell = await waitForShell(pane, context.scope, 'agent_pane_busy');
  const text = adaptCommandLine(shell, argv.map(quoteShellArg).join(' '));
  if (pane.jobControl.isSuspended) throw new ApiError('agent_pane_busy', `${paneId} has a suspended agent`);
  if (pane.status.launchPending) throw new ApiError('agent_pane_busy', `an agent is already starting in ${paneId}`);
  checkName(session, params.name, pane, params.kind === undefined);
  Object.assign(pane.status, { name: params.name, launchPending: true });
  recordTypedCommand(pane, argv);
  await sendInput(pane, { text, asPaste: true, keys: ['enter'], isCommand: true });
  return pane;
}

export async function startAgent(context: FeatureContext, params: StartParams): Promise<Result<'agent.start'>> {
  const { session, viewers, peer } = context;
  const { timeout_ms = DEFAULT_TIMEOUT_MS, pane_id, prompt } = params;
  if (timeout_ms < TIMEOUT_RANGE_MS[0] || timeout_ms > TIMEOUT_RANGE_MS[1]) {
    throw new ApiError('invalid_agent_timeout', `timeout_ms: must be from ${TIMEOUT_RANGE_MS.join(' to ')}`);
  }
  if (params.base !== undefined && params.worktree === undefined)
    throw new ApiError('invalid_params', 'base: applies only with worktree');
  const { argv, launchArgv = argv, kind } = resolveCommand(session, params);
  if (prompt !== undefined) sanitisePrompt(prompt);
  const progress = bindProgress(context.progress, StartCheckpointSchema);
  const { checkpoint: previousCheckpoint } = progress;
  if (previousCheckpoint && !previousCheckpoint.terminalId)
    throw createOutcomeUnknownError('the agent may have been started, and has had no prompt');
  const opensPane = !previousCheckpoint && pane_id === undefined && params.worktree === undefined;
  const workspace = opensPane ? findNeighbour(context, params)?.workspace : undefined;
  checkSeparateLogin(session, workspace, kind, argv);
  const shellLaunch = opensPane && (await resolveShellLaunch(session, workspace, launchArgv, checkEnv(params.env)));
  const launchAgent = (): Pane | Promise<Pane> => {
    checkName(session, params.name, undefined, kind === undefined);
    progress.saveCheckpoint({});
    if (params.worktree !== undefined) return openInWorktree(context, params, params.worktree, launchArgv, kind);
    return shellLaunch
      ? openPane(context, params, shellLaunch, kind)
      : typeAtPrompt(context, params, pane_id as string, launchArgv);
  };
  const launched = previousCheckpoint?.terminalId ? session.getPane(previousCheckpoint.terminalId) : launchAgent();
  // A new pane is not awaited, because a concurrent start could take the name during the await.
  const pane = launched instanceof Promise ? await launched : launched;
  const { terminalId } = pane;
  const shouldWait = prompt !== undefined || (params.wait ?? (pane_id === undefined && kind !== undefined));
  const shouldTrackLaunch = (shouldWait || kind !== undefined) && !previousCheckpoint?.prompt;
  Object.assign(pane.status, { name: params.name, launchPending: shouldTrackLaunch });
  pane.incrementRevision();
  progress.saveCheckpoint({ ...previousCheckpoint, terminalId });
  if (params.focus) viewers.focus(session.getLocation(pane), peer);
  const ready = shouldTrackLaunch ? waitUntilReady(session, pane, kind, timeout_ms) : undefined;
  // The agent may have become ready before this attempt started tracking it.
  if (previousCheckpoint) pane.status.waitStateChanged.emit();
  const buildReply = (delivery?: Result<'agent.start'>['delivery']): Result<'agent.start'> => ({
    type: 'agent_started',
    agent: describePane(session, pane),
    argv,
    delivery,
  });
  if (!shouldWait) ready?.catch(() => {});
  if (prompt === undefined) {
    if (shouldWait) await ready;
    return buildReply();
  }
  if (hasQueuedFirstPrompt(pane)) return buildReply('queued');
  let promptCheckpoint = previousCheckpoint?.prompt;
  const saveCheckpoint = (checkpoint: PromptCheckpoint): void => {
    promptCheckpoint = checkpoint;
    progress.saveCheckpoint({ terminalId, prompt: checkpoint });
  };
  try {
    await ready;
    const promptProgress = { checkpoint: promptCheckpoint, saveCheckpoint };
    return buildReply(
      (await sendPrompt(pane, pane.scope, prompt, { requiresNewTurn: true, progress: promptProgress })).delivery,
    );
  } catch (error) {
    const isDialogError = isApiError(error) && DIALOG_ERROR_CODES.includes(error.code);
    if (!isDialogError || promptCheckpoint || pane.status.turns.state !== 'blocked') throw error;
    queueFirstPrompt(context, pane, prompt);
    // A retry of this call must not type the prompt again.
    saveCheckpoint({ turnBefore: pane.status.turns.count });
    return buildReply('queued');
  }
}
