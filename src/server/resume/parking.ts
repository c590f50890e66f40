/** Stops an idle agent, and later resumes its conversation in the same pane. */

import type { EnvPatch } from '../../core/topology.ts';
import { readProcessEnvironment } from '../../host/process/foreground-job.ts';
import { findExecutable } from '../../host/process/spawn.ts';
import { readProcessTreeSync } from '../../host/process/table.ts';
import { terminateProcesses } from '../../host/process/terminate.ts';
import { openVariablePipe } from '../../host/process/variable-pipe.ts';
import { ApiError } from '../../protocol/errors.ts';
import { waitUntilReady } from '../agents/ready.ts';
import { startProgram } from '../layout/open.ts';
import type { Pane } from '../pane/pane.ts';
import type { Session } from '../session/session.ts';
import { waitUntil } from '../session/waiting.ts';
import { findMissingSecrets } from './agent-variables.ts';
import { findAgentProcess } from './conversation.ts';
import {
  buildAgentCommandLine,
  checkWrapper,
  findConversationConflict,
  showParkedMessage,
  typeResumeCommand,
} from './resume.ts';
import { getResumeState, updateResumePlan } from './state.ts';

const EXIT_TIMEOUT_MS = 5000;
const RESUME_TIMEOUT_MS = 60_000;

/** The latest park or unpark operation of each pane. */
const transitions = new WeakMap<Pane, Promise<void>>();

function runSerialized(pane: Pane, operation: () => Promise<void>): Promise<void> {
  const result = (transitions.get(pane) ?? Promise.resolve()).then(operation);
  transitions.set(
    pane,
    result.catch(() => {}),
  );
  return result;
}

function checkIdle({ status, input }: Pane): void {
  const { state, awaitingEffect } = status.turns;
  if (state !== 'idle' || awaitingEffect || status.launchPending || input.prompts.length > 0) {
    throw new ApiError('agent_not_idle', 'only an idle agent with no prompt waiting can be parked');
  }
  if (input.hasDraft) throw new ApiError('agent_not_idle', 'its input box holds text, which would be lost');
}

export const parkAgent = (session: Session, pane: Pane): Promise<void> =>
  runSerialized(pane, async () => {
    if (pane.isAgentParked()) return;
    pane.input.checkControl();
    await pane.foreground.refresh();
    checkIdle(pane);
    const { pty, foreground } = pane;
    const { resumePlan } = getResumeState(pane);
    const match = findAgentProcess(pane);
    const agent = resumePlan?.agent;
    const blockingReason = agent?.blockingReason ?? findConversationConflict(session, pane);
    if (!pty || !match || !resumePlan || !agent || blockingReason) {
      throw new ApiError(
        'agent_not_resumable',
        `the agent was left running, because ${blockingReason ?? 'it has no resume command'}`,
      );
    }
    const actualEnv = readProcessEnvironment(match.jobProcess.pid) ?? {};
    const secrets = Object.entries(actualEnv).filter(([name]) => name in agent.secrets);
    // A wrapper sets its variables again when it runs.
    const env: EnvPatch = {
      ...pane.launch.env,
      ...(agent.isWrapped ? {} : { ...agent.env, ...Object.fromEntries(secrets) }),
    };
    const [name = '', ...args] = resumePlan.argv;
    const program = findExecutable(name, env.PATH ?? process.env.PATH) ? name : (agent.path ?? name);
    getResumeState(pane).parked = {
      kind: match.manifest.id,
      agent,
      launch: {
        ...pane.launch,
        command: [program, ...args],
        cwd: agent.cwd,
        env,
        keepOpen: pane.launch.keepOpen || 'failed',
      },
    };
    // Variables that the shell already has are omitted from the command line.
    const offer = buildAgentCommandLine(resumePlan.argv, agent, {
      ...(readProcessEnvironment(pty.pid) ?? agent.env),
      ...(agent.isWrapped && agent.env),
    });
    updateResumePlan(pane, { parked: match.manifest.id, offer });
    await terminateProcesses(
      foreground.job?.processes.flatMap(({ pid }) => readProcessTreeSync(pid)) ?? [],
      pane.settings.catalog,
    );
    foreground.expectChange();
    await waitUntil(
      pane.clock,
      pane.scope,
      [pane.changed, pane.exited],
      () => !pane.pty || foreground.isShell,
      EXIT_TIMEOUT_MS,
    );
    showParkedMessage(pane, agent);
  });

/** Resolves when the agent is ready, or immediately if the agent was not parked. */
export const unparkAgent = (session: Session, pane: Pane): Promise<void> =>
  runSerialized(pane, async () => {
    const { status, pty } = pane;
    const { parked } = getResumeState(pane);
    if (!parked) return;
    const { agent, kind, launch } = parked;
    pane.input.checkControl();
    const { name } = status;
    // The stopped agent's input box would be detected as the new agent's, long before the new agent can accept a
    // prompt.
    pane.clearScreen();
    // The shell lacks a withheld variable that was set only on the agent's command line.
    const withheldVariables = Object.entries(launch.env).filter(
      (entry): entry is [string, string] =>
        entry[1] !== null && entry[0] in agent.secrets && /^[a-z_]\w*$/i.test(entry[0]),
    );
    const pipe = pty && withheldVariables.length > 0 ? openVariablePipe(withheldVariables) : undefined;
    // The pane's scope closes the pipe if no later step does.
    const closePipe = pane.scope.add(() => pipe?.close());
    if (pty) {
      getResumeState(pane).parked = undefined;
      await typeResumeCommand(pane, `${pipe?.commandPrefix ?? ''}${getResumeState(pane).resumePlan?.offer}`);
    } else startProgram(session, pane, launch, 'agent_start_failed');
    updateResumePlan(pane, { parked: undefined });
    Object.assign(status, { name, launchPending: true });
    pane.incrementRevision();
    const ready = waitUntilReady(session, pane, kind, RESUME_TIMEOUT_MS);
    // A wrapper may now supply another API key, and the agent must not continue under another account.
    const mayLackSecrets =
      pty &&
      findMissingSecrets(agent, readProcessEnvironment(pty.pid) ?? {}).length > 0 &&
      readProcessEnvironment(pty.pid);
    const checkSecrets = async (): Promise<void> => {
      const blockingReason = mayLackSecrets && (await checkWrapper(pane, agent));
      if (blockingReason)
        throw new ApiError('agent_start_failed', `${agent.title} was stopped again: ${blockingReason}`);
    };
    await Promise.all([ready, checkSecrets()]).finally(closePipe);
  });

/** Returns true if a prompt must call `unparkAgent` first. */
export const hasBeenParked = (pane: Pane): boolean => transitions.has(pane) || pane.isAgentParked();
