/**
 * Tracks the plan that resumes each pane's program after a reboot. The whole plan is written to an unencrypted file.
 */

import { basename } from 'node:path';
import { Timer } from '../../base/clock.ts';
import { isHarmlessCommand, withoutSecretOptions } from '../../core/secrets.ts';
import type { Manifest } from '../../detect/catalog.ts';
import { buildResumeArgv, findConversationId } from '../../detect/resume.ts';
import type { JobProcess } from '../../host/process/foreground-job.ts';
import type { AgentSession } from '../../protocol/records.ts';
import type { Pane } from '../pane/pane.ts';
import type { Session } from '../session/session.ts';
import { collectAgentVariables } from './agent-variables.ts';
import { findAgentProcess, getConversation } from './conversation.ts';
import { findExactArgs } from './exact-args.ts';
import { findResumeReport } from './reports.ts';
import { getStartupEnv, loadStartupEnv } from './startup-env.ts';
import { type AgentResumePlan, getResumeState, type ResumePlan } from './state.ts';

const EXIT_GRACE_PERIOD_MS = 5000;
const MIN_COMMAND_RUNTIME_MS = 5000;
const RESTRICTING_OPTION_PATTERN =
  /^--.*\b(sandbox|read-?only|plan|mode|deny|disallowed|permissions?|approval|tools|restricted)(?![a-z])/;
const HARMLESS_WRAPPER_PATTERN = /^((ba|da|z|k|fi)?sh|npm|npx|bunx|pnpm|yarn|uvx?|mise|env|time|nice|caffeinate)\b/;

/** If `conversation` cannot be resumed, the command starts a new one, which loses nothing if `isUnused` is true. */
function buildResumeCommand(
  manifest: Manifest,
  args: string[],
  conversation: AgentSession | undefined,
  isUnused: boolean,
): ResumePlan & { blockingReason?: string } {
  const { resume, command } = manifest;
  const restartCommand = resume && buildResumeArgv({ ...manifest, resume: { ...resume, args: [] } }, args, undefined);
  if (!restartCommand)
    return { argv: command, omitted: args.length ? ['its arguments'] : [], blockingReason: 'it cannot resume' };
  const resumeCommand = buildResumeArgv(manifest, args, conversation);
  const { argv, omitted } = resumeCommand ?? restartCommand;
  const flagsStart = argv.length - (restartCommand.argv.length - command.length);
  const { safeArgs, droppedNames } = withoutSecretOptions(argv.slice(flagsStart));
  const missingConversationReason =
    resumeCommand || isUnused ? undefined : 'its conversation is not known (see `covey integration`)';
  const restriction = omitted.find((name) => RESTRICTING_OPTION_PATTERN.test(name));
  const restrictionReason = restriction && `${restriction} may have restricted it`;
  return {
    argv: [...argv.slice(0, flagsStart), ...safeArgs],
    omitted: [...omitted, ...droppedNames],
    blockingReason:
      droppedNames.length > 0
        ? `${droppedNames.join(', ')} may have held a secret`
        : (missingConversationReason ?? restrictionReason),
  };
}

function buildAgentResumePlan(session: Session, pane: Pane, processes: JobProcess[]): ResumePlan | undefined {
  const match = findAgentProcess(pane);
  if (!match) return undefined;
  const { jobProcess, manifest, args } = match;
  const isUnused = pane.status.turns.count === 0 && !args.some((arg) => manifest.resume?.replaces.includes(arg));
  const report = findResumeReport(pane, jobProcess.pid);
  const reportedArgs = report?.argv.slice(1);
  const processArgs = jobProcess.isArgvSplit ? findExactArgs(pane, jobProcess, manifest, args) : args;
  // A program that sets its process title overwrites its arguments, so only its report has them.
  const exactArgs = args.some(Boolean) ? processArgs : (reportedArgs ?? processArgs);
  const reportedId = manifest.resume && reportedArgs && findConversationId(manifest.resume, reportedArgs);
  const conversation: AgentSession | undefined = reportedId
    ? { source: 'osc7577', agent: manifest.id, kind: reportedId.startsWith('/') ? 'path' : 'id', value: reportedId }
    : getConversation(pane, jobProcess.pid);
  const { blockingReason, ...command } = {
    ...buildResumeCommand(manifest, exactArgs ?? [], conversation, isUnused),
    ...(!exactArgs && {
      omitted: ['its arguments'],
      blockingReason: 'this system does not report its exact arguments',
    }),
  };
  // Omitting a sandbox or `sudo` would change the agent's privileges.
  const wrapper = processes
    .slice(0, processes.indexOf(jobProcess))
    .find(({ name }) => !HARMLESS_WRAPPER_PATTERN.test(name));
  const agent: AgentResumePlan = {
    ...collectAgentVariables(
      session,
      pane,
      jobProcess,
      manifest,
      getStartupEnv(session),
      getResumeState(pane).resumePlan?.agent,
    ),
    title: manifest.title,
    name: pane.status.name,
    cwd: report?.cwd ?? jobProcess.cwd ?? pane.cwd,
    blockingReason: wrapper ? `it ran under ${wrapper.name}, which is left out` : blockingReason,
    path: jobProcess.argv.slice(0, 2).find((arg) => arg.startsWith('/') && basename(arg) === manifest.command[0]),
  };
  return { ...command, agent };
}

/** Retains only the program's name, unless the arguments are known to be harmless. */
export function buildCommandPlan(rawArgv: string[], extraPrograms: string[]): ResumePlan {
  // A program that sets its process title, such as npm, has its whole command line in the first argument.
  const [title = '', ...args] = rawArgv;
  const argv = args.some(Boolean) ? rawArgv : title.trim().split(/\s+/);
  return isHarmlessCommand(argv, extraPrograms)
    ? { argv, omitted: [] }
    : { argv: argv.slice(0, 1), omitted: ['its arguments'] };
}

function buildCommandResumePlan(pane: Pane, [leader]: JobProcess[]): ResumePlan | undefined {
  if (!leader || pane.foreground.shellName) return undefined;
  const report = findResumeReport(pane, leader.pid);
  // An offer runs in the pane's directory, so a command for another directory does not apply.
  const argv = report && (report.cwd ?? leader.cwd) === leader.cwd ? report.argv : leader.argv;
  return buildCommandPlan(argv.length > 0 ? argv : [leader.name], pane.settings.config.recovery.keep_arguments);
}

export function trackResumePlan(session: Session, pane: Pane): void {
  const { foreground, status } = pane;
  const state = getResumeState(pane);
  const setResumePlan = (resumePlan: ResumePlan | undefined): void => {
    state.resumePlan = resumePlan;
    pane.changed.emit();
  };
  // At system shutdown a program may exit just before its shell, so the plan is cleared only after a grace period.
  const clearTimer = new Timer(pane.clock, () => {
    // A program that has exited in a `keepOpen` pane is still offered.
    const lastPlan = pane.pty ? undefined : state.resumePlan;
    setResumePlan(
      lastPlan?.agent ? { ...lastPlan, agent: { ...lastPlan.agent, blockingReason: 'it had exited' } } : lastPlan,
    );
  });
  pane.ending.on(() => pane.isAgentParked() || clearTimer.start(EXIT_GRACE_PERIOD_MS));
  pane.scope.add(() => clearTimer.cancel());
  let lastFingerprint = '';
  let cancelReplacement = (): void => {};
  const refreshResumePlan = (): void => {
    const processes = foreground.job?.processes ?? [];
    const [leader] = processes;
    if (!leader || pane.isAgentParked() || pane.jobControl.isSuspended) return;
    const { manifest, session: reportedSession } = status.monitor;
    const fingerprint = JSON.stringify([
      leader,
      processes.flatMap(({ pid }) => findResumeReport(pane, pid) ?? []),
      manifest?.id,
      reportedSession,
      state.conversation,
      status.name,
      !status.turns.count,
      getStartupEnv(session) !== undefined,
    ]);
    if (fingerprint === lastFingerprint) return;
    lastFingerprint = fingerprint;
    const nextPlan = buildAgentResumePlan(session, pane, processes) ?? buildCommandResumePlan(pane, processes);
    if (
      nextPlan?.agent &&
      Object.values(nextPlan.agent.secrets).some(({ checksum }) => !checksum) &&
      !getStartupEnv(session)
    )
      void loadStartupEnv(session).then(() => pane.scope.disposed || refreshResumePlan());
    if (nextPlan?.agent) {
      const offeredPlan = state.resumePlan?.offer ? state.resumePlan : state.unconfirmedPlan;
      state.unconfirmedPlan = offeredPlan?.argv.join() === nextPlan.argv.join() ? offeredPlan : undefined;
    } else if (state.unconfirmedPlan?.agent && !state.resumePlan?.offer) {
      const agent = { ...state.unconfirmedPlan.agent, blockingReason: 'it exited after it was last resumed' };
      setResumePlan({ ...state.unconfirmedPlan, agent, parked: undefined });
    }
    // An agent's offer persists while the user runs setup commands. A command's offer is replaced once another command
    // has run for MIN_COMMAND_RUNTIME_MS.
    const { offer, agent } = state.resumePlan ?? {};
    cancelReplacement();
    if (offer && !nextPlan?.agent) {
      if (nextPlan && !agent)
        cancelReplacement = pane.scope.add(pane.clock.after(MIN_COMMAND_RUNTIME_MS, () => setResumePlan(nextPlan)));
      return;
    }
    if (nextPlan) clearTimer.cancel();
    if (nextPlan) setResumePlan(nextPlan);
    else if (state.resumePlan) clearTimer.start(EXIT_GRACE_PERIOD_MS);
  };
  pane.changed.on(refreshResumePlan);
  status.updated.on(({ turn }) => {
    if (turn !== 'began') return;
    refreshResumePlan();
    state.unconfirmedPlan = undefined;
  });
}
