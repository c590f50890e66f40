/**
 * After a reboot, resumes agents in their panes' new shells, and offers the commands that must not run automatically.
 */

import { existsSync } from 'node:fs';
import { quoteShellArg } from '../../base/text.ts';
import { buildUnsetPatch } from '../../core/secrets.ts';
import type { Workspace } from '../../core/topology.ts';
import { buildPaneEnvironment, readShellEnvironment } from '../../host/process/environment.ts';
import { readProcessEnvironment } from '../../host/process/foreground-job.ts';
import { adaptCommandLine } from '../../host/process/shell-syntax.ts';
import { findExecutable, signalProcess } from '../../host/process/spawn.ts';
import type { Pane } from '../pane/pane.ts';
import { sendInput } from '../pane/typing.ts';
import { buildProgram, buildWorkspaceEnv, getProfileState } from '../profiles/profiles.ts';
import type { Services } from '../services.ts';
import type { Session } from '../session/session.ts';
import { waitUntil } from '../session/waiting.ts';
import { findExtraVariables, findMissingSecrets, isShellScript, listOptionalSecrets } from './agent-variables.ts';
import { findAgentProcess } from './conversation.ts';
import { setStartupEnv } from './startup-env.ts';
import { type AgentResumePlan, getResumeState, type ResumePlan, updateResumePlan } from './state.ts';

type Env = Record<string, string>;

const WRAPPER_TIMEOUT_MS = 120_000;

/** Runs the command through `env`, which works in every shell and bypasses aliases. */
export function buildAgentCommandLine(
  [command = '', ...args]: string[],
  agent: AgentResumePlan,
  env: Env,
  unsetNames: string[] = [],
): string {
  const changedVariables = Object.entries(agent.env).filter(([name, value]) => env[name] !== value);
  const usesAbsolutePath = !findExecutable(command, agent.env.PATH ?? env.PATH) && agent.path && existsSync(agent.path);
  const argv = [
    'env',
    ...[...findExtraVariables(agent, env), ...unsetNames].flatMap((name) => ['-u', name]),
    ...changedVariables.map(([name, value]) => `${name}=${value}`),
    usesAbsolutePath ? (agent.path as string) : command,
    ...args,
  ];
  return argv.map(quoteShellArg).join(' ');
}

export async function typeResumeCommand(pane: Pane, line = getResumeState(pane).resumePlan?.offer): Promise<void> {
  const name = getResumeState(pane).resumePlan?.agent?.name;
  const shell = pane.foreground.shellName ?? pane.settings.getShellCommand({ ...process.env } as Env)[0] ?? '';
  const text = ` ${adaptCommandLine(shell, line ?? '')}`;
  // An agent's offer is retained until the agent's process is detected.
  if (!getResumeState(pane).resumePlan?.agent) updateResumePlan(pane, { offer: undefined });
  // The leading space keeps the command out of most shells' history.
  await sendInput(pane, { text, asPaste: true, keys: ['enter'] });
  if (name) pane.status.name = name;
}

export function showParkedMessage(pane: Pane, agent: AgentResumePlan): void {
  pane.status.name = agent.name;
  pane.printMessage(`${agent.title} is parked. A key or a prompt resumes it.`);
  pane.incrementRevision();
}

const describeMissingSecrets = (missingSecrets: string[]): string | undefined =>
  missingSecrets.length > 0
    ? `it needs ${missingSecrets.join(', ')} set as before, and secrets are not saved`
    : undefined;

/** An agent that resumes without an id opens the directory's latest conversation, which may be another pane's. */
export function findConversationConflict({ panes, settings }: Session, pane: Pane): string | undefined {
  const agent = getResumeState(pane).resumePlan?.agent;
  const resume = settings.catalog.manifests.find(({ title }) => title === agent?.title)?.resume;
  if (!resume || resume.args.some((arg) => arg.includes('{id}'))) return undefined;
  const isShared = panes.values().some((other) => {
    const otherAgent = getResumeState(other).resumePlan?.agent;
    return other !== pane && otherAgent?.title === agent?.title && otherAgent?.cwd === agent?.cwd;
  });
  return isShared ? "it resumes its directory's latest conversation, which may be another pane's" : undefined;
}

function findBlockingReason(session: Session, pane: Pane, agent: AgentResumePlan): string | undefined {
  if (pane.launch.cwd !== agent.cwd) return `its directory ${agent.cwd} no longer exists`;
  if (!session.settings.config.recovery.resume_agents) return 'recovery.resume_agents is off';
  return (
    agent.blockingReason ??
    findConversationConflict(session, pane) ??
    (pane.input.writeCount > 0 ? 'the pane has received keyboard input' : undefined)
  );
}

/**
 * A wrapper's variables are known only after it runs. If a required secret differs, terminates the agent and returns
 * the reason.
 */
export async function checkWrapper(pane: Pane, agent: AgentResumePlan): Promise<string | undefined> {
  const { clock, scope, changed, foreground } = pane;
  const findAgentPid = (): number | undefined => {
    const jobProcess = findAgentProcess(pane)?.jobProcess;
    return jobProcess && !isShellScript(jobProcess) ? jobProcess.pid : undefined;
  };
  await waitUntil(clock, scope, [changed], () => findAgentPid() !== undefined, WRAPPER_TIMEOUT_MS);
  const [pid, groupId] = [findAgentPid(), foreground.job?.groupId];
  const blockingReason = pid && describeMissingSecrets(findMissingSecrets(agent, readProcessEnvironment(pid) ?? {}));
  if (!blockingReason || !groupId) return undefined;
  signalProcess(-groupId, 'SIGTERM');
  await waitUntil(clock, scope, [changed], () => foreground.isShell, WRAPPER_TIMEOUT_MS);
  return blockingReason;
}

function offerResumeCommand(pane: Pane, resumePlan: ResumePlan, message: string): void {
  getResumeState(pane).resumePlan = resumePlan;
  pane.printMessage(`${message} \`covey pane resume\` runs: ${resumePlan.offer}`);
  pane.changed.emit();
}

const formatOmitted = (omittedNames: string[]): string =>
  omittedNames.length > 0 ? ` Left out: ${omittedNames.join(', ')}.` : '';

async function resumeAgent({ session, alerts }: Services, pane: Pane, shellEnv: Env): Promise<void> {
  const { resumePlan } = getResumeState(pane);
  if (!pane.pty || !resumePlan?.agent || !resumePlan.offer) return;
  const { agent, argv } = resumePlan;
  // The pane's shell already has the variables of its workspace and its own, so they are omitted from the command line.
  const paneEnv = { ...buildWorkspaceEnv(session, session.getLocation(pane).workspace), ...pane.launch.env };
  const env = {
    ...shellEnv,
    ...(Object.fromEntries(Object.entries(paneEnv).filter(([, value]) => value !== null)) as Env),
  };
  // Without a checksum, only a value that was read again from an env file is known to be the right one.
  const unverifiedNames = Object.keys(agent.secrets).filter(
    (name) => !agent.secrets[name]?.checksum && typeof paneEnv[name] !== 'string',
  );
  const optionalNames = listOptionalSecrets(agent);
  const requiredEnv = Object.fromEntries(Object.entries(env).filter(([name]) => !unverifiedNames.includes(name)));
  const missingSecrets = findMissingSecrets(agent, requiredEnv);
  const omittedText = formatOmitted([...resumePlan.omitted, ...optionalNames]);
  const shadowedNames = optionalNames.filter((name) => name in env);
  const offeredLine = buildAgentCommandLine(argv, agent, env, shadowedNames);
  const automaticLine = buildAgentCommandLine(argv, agent, env, [...shadowedNames, ...missingSecrets]);
  updateResumePlan(pane, { offer: offeredLine });
  let blockingReason =
    (agent.isWrapped ? undefined : describeMissingSecrets(missingSecrets)) ?? findBlockingReason(session, pane, agent);
  if (!blockingReason && resumePlan.parked) {
    updateResumePlan(pane, { offer: automaticLine });
    getResumeState(pane).parked = { kind: resumePlan.parked, agent, launch: pane.launch };
    return showParkedMessage(pane, agent);
  }
  if (!blockingReason) {
    pane.printMessage(`resuming ${agent.title}.${omittedText}`);
    await typeResumeCommand(pane, automaticLine);
    blockingReason = missingSecrets.length > 0 ? await checkWrapper(pane, agent) : undefined;
    if (!blockingReason) return;
  }
  const body = `${agent.title} waits: ${blockingReason}.`;
  offerResumeCommand(pane, { ...resumePlan, offer: offeredLine, parked: undefined }, body + omittedText);
  const title = `${agent.name ?? 'An agent'} in ${session.getLocation(pane).workspace.label} was not resumed`;
  await alerts.raise({ kind: 'message', title, body, pane });
}

export async function resumePanes(services: Services, panes = [...services.session.panes.values()]): Promise<void> {
  const { address, settings } = services.session;
  const agentPanes = panes.filter((pane) => getResumeState(pane).resumePlan?.agent);
  for (const pane of panes) {
    const state = getResumeState(pane);
    const { resumePlan } = state;
    if (!resumePlan) continue;
    // Set `offer` immediately, or the plan would be cleared when the idle shell is detected.
    state.resumePlan = { ...resumePlan, offer: resumePlan.offer ?? resumePlan.argv.map(quoteShellArg).join(' ') };
    if (!resumePlan.agent)
      offerResumeCommand(pane, state.resumePlan, `a command ran here before.${formatOmitted(resumePlan.omitted)}`);
  }
  if (agentPanes.length === 0) return;
  const { session } = services;
  // The shell of a profile's workspace has other variables than the user's. A withheld variable is unset in its pane,
  // so only the shell's start-up files can set it again.
  const describeShell = (pane: Pane): { profileWorkspace?: Workspace; unsetNames: string[] } => {
    const { workspace } = session.getLocation(pane);
    const env = { ...workspace.env, ...pane.launch.env };
    return {
      profileWorkspace: getProfileState(workspace).profile === undefined ? undefined : workspace,
      unsetNames: Object.keys(env).filter((name) => env[name] === null && name in process.env),
    };
  };
  const resumeGroup = async (groupPanes: Pane[]): Promise<void> => {
    const { profileWorkspace, unsetNames } = describeShell(groupPanes[0] as Pane);
    const patch = {
      ...(profileWorkspace && buildWorkspaceEnv(session, profileWorkspace)),
      ...buildUnsetPatch(unsetNames),
    };
    const identity = { ...address, workspaceId: '', tabId: '', paneId: '' };
    const baseEnv = buildPaneEnvironment(process.env, patch, identity, settings.catalog);
    const shell = profileWorkspace
      ? buildProgram(session, profileWorkspace, undefined, baseEnv)
      : { argv: settings.getShellCommand(baseEnv), env: baseEnv };
    const env = await readShellEnvironment(shell.argv, shell.env);
    if (Object.keys(patch).length === 0) setStartupEnv(session, env);
    for (const pane of groupPanes) {
      resumeAgent(services, pane, env).catch((error) => pane.scope.disposed || services.reportInternalError(error));
    }
  };
  const panesByShell = Map.groupBy(agentPanes, (pane) => {
    const { profileWorkspace, unsetNames } = describeShell(pane);
    return [profileWorkspace?.id, ...unsetNames].join();
  });
  await Promise.all(panesByShell.values().map(resumeGroup));
}
