/** Starts an agent that carries on from another: a fork of its conversation, or a handoff to another kind. */

import type { Scope } from '../../base/scope.ts';
import type { Steps } from '../../base/steps.ts';
import { compactProse } from '../../detect/request/match.ts';
import { buildResumeArgv } from '../../detect/resume.ts';
import { runProcess } from '../../host/process/run.ts';
import type { ConversationTurn } from '../../protocol/conversation.ts';
import { formatTurn } from '../../protocol/conversation-text.ts';
import { ApiError } from '../../protocol/errors.ts';
import type { ParsedParams, Result } from '../../protocol/methods.ts';
import { interruptAgent } from '../agents/interrupt.ts';
import { startAgent } from '../agents/start.ts';
import type { Pane } from '../pane/pane.ts';
import { getScreenLines } from '../pane/reading.ts';
import { findAgentProcess } from '../resume/conversation.ts';
import { getResumeState } from '../resume/state.ts';
import { findAgent } from '../rpc/targets.ts';
import type { FeatureContext } from '../services.ts';
import { describePane } from '../session/describe.ts';
import { waitUntil } from '../session/waiting.ts';
import type { ConversationText } from './conversation-text.ts';
import { findLimitTracker } from './limits.ts';
import { findPaneConversation } from './pane-conversation.ts';
import { openPaneText, runConversationRead } from './reading.ts';
import { getConversationState } from './state.ts';

const MAX_NAME_LENGTH = 28;
const RECENT_TURN_COUNT = 4;
const MAX_TASK_LENGTH = 8000;
const MAX_TURN_LENGTH = 4000;
const MAX_TOOL_LENGTH = 200;
const MAX_STAT_LENGTH = 3000;
const ANSWER_PROBE_LENGTH = 12;
const LOAD_TIMEOUT_MS = 15_000;
const GIT_TIMEOUT_MS = 10_000;

function startSuccessor(
  context: FeatureContext,
  pane: Pane,
  { name, focus, timeout_ms }: ParsedParams<'agent.fork'>,
  suffix: string,
  launch: Pick<ParsedParams<'agent.start'>, 'kind' | 'args' | 'env' | 'prompt'>,
): Promise<Result<'agent.start'>> {
  const usedNames = new Set(Array.from(context.session.panes.values(), ({ status }) => status.name));
  const baseName = `${pane.status.name ?? pane.status.detectedStatus.agent}-${suffix}`
    .toLowerCase()
    .replace(/[^\w-]|^[^a-z]+/g, '')
    .slice(0, MAX_NAME_LENGTH);
  let freeName = baseName;
  for (let number = 2; usedNames.has(freeName); number++) freeName = `${baseName}-${number}`;
  const { tab } = context.session.getLocation(pane);
  return startAgent(context, {
    ...launch,
    name: name ?? freeName,
    tab_id: tab.id,
    cwd: pane.cwd,
    focus,
    timeout_ms,
    wait: true,
  });
}

/** An agent may show its input box before it has loaded the fork, and a prompt would then start a new conversation. */
async function waitForLoadedAnswer(pane: Pane, scope: Scope, answer = ''): Promise<void> {
  const probe = compactProse(answer).slice(-ANSWER_PROBE_LENGTH);
  const isShown = (): boolean =>
    compactProse(getScreenLines(pane).join('')).includes(probe) && pane.status.turns.state !== 'working';
  await waitUntil(pane.clock, scope, [pane.output, pane.status.waitStateChanged], isShown, LOAD_TIMEOUT_MS);
}

export async function forkAgent(
  context: FeatureContext,
  params: ParsedParams<'agent.fork'>,
): Promise<Result<'agent.fork'>> {
  const pane = findAgent(context, params.target);
  const { manifest, args = [] } = findAgentProcess(pane) ?? {};
  const forkArgs = manifest?.conversation?.fork;
  if (!manifest?.resume || !forkArgs)
    throw new ApiError(
      'fork_unsupported',
      `${manifest?.title ?? 'this agent'} cannot be forked`,
      'use `covey agent handoff`',
    );
  const conversation = findPaneConversation(pane);
  conversation?.synchronise();
  const ref = conversation?.trustedTranscript?.ref;
  const resume = { ...manifest.resume, args: forkArgs.map((arg) => arg.replace('{path}', () => ref?.path ?? '')) };
  const command =
    ref &&
    buildResumeArgv({ ...manifest, resume }, args, {
      source: 'transcript',
      agent: manifest.id,
      kind: 'id',
      value: ref.id,
    });
  if (!command) throw new ApiError('no_conversation', "the agent's conversation is not known, or has no turn yet");
  const env = { ...getResumeState(pane).resumePlan?.agent?.env, ...pane.launch.env };
  const answer = conversation?.trustedTranscript?.turn.lastAnswer;
  const result = await startSuccessor(context, pane, params, 'fork', {
    kind: manifest.id,
    args: command.argv.slice(manifest.command.length),
    env,
  });
  const fork = context.session.getPane(result.agent.terminal_id);
  await waitForLoadedAnswer(fork, context.scope, answer);
  return { ...result, agent: describePane(context.session, fork) };
}

/** Keeps the start and the end of `text`. */
function abridgeText(text: string, maxLength: number): string {
  if (text.length <= maxLength) return text;
  const omittedCount = text.length - maxLength;
  return `${text.slice(0, maxLength / 2)}\n[${omittedCount} characters omitted]\n${text.slice(-maxLength / 2)}`.toWellFormed();
}

function formatHandoffTurn(turn: ConversationTurn): string {
  const entries = turn.entries.map((entry) =>
    entry.role === 'tool' ? { ...entry, text: abridgeText(entry.text, MAX_TOOL_LENGTH), output: undefined } : entry,
  );
  return abridgeText(formatTurn({ ...turn, entries }), MAX_TURN_LENGTH);
}

function* readHandoffSections(text: ConversationText): Steps<string[]> {
  const turnCount = yield* text.countTurns();
  if (turnCount === 0)
    throw new ApiError('no_conversation', 'the agent has had no turn, so there is nothing to hand off');
  const task = (yield* text.readTurn(1)).entries.find(({ role }) => role === 'user')?.text ?? '[not known]';
  const firstNumber = Math.max(1, turnCount - RECENT_TURN_COUNT + 1);
  const turnTexts: string[] = [];
  for (let number = firstNumber; number <= turnCount; number++)
    turnTexts.push(formatHandoffTurn(yield* text.readTurn(number)));
  return [
    `## The task\n\n${abridgeText(task, MAX_TASK_LENGTH)}`,
    `## Turns ${firstNumber} to ${turnCount} of ${turnCount}\n\n${turnTexts.join('\n\n')}`,
  ];
}

async function readDiffStat(cwd: string): Promise<string> {
  const runGit = async (...args: string[]): Promise<string> =>
    (await runProcess(['git', '--no-optional-locks', ...args], { cwd, timeoutMs: GIT_TIMEOUT_MS })).stdout.trimEnd();
  const [stat, untracked] = await Promise.all([
    runGit('diff', '--no-color', '--no-ext-diff', '--stat', 'HEAD'),
    runGit('ls-files', '--others', '--exclude-standard', '--directory'),
  ]);
  const sections = [stat, untracked && `Untracked:\n${untracked}`].filter(Boolean);
  return abridgeText(sections.join('\n\n'), MAX_STAT_LENGTH) || 'git reports none.';
}

export async function handOffAgent(
  context: FeatureContext,
  params: ParsedParams<'agent.handoff'>,
): Promise<Result<'agent.handoff'>> {
  const { session } = context;
  const pane = findAgent(context, params.target);
  const isBusy = pane.status.turns.state === 'working' || pane.status.turns.state === 'blocked';
  if (isBusy && !getConversationState(pane).limit)
    throw new ApiError(
      'agent_busy',
      'the agent is in a turn, so two agents would change the same files',
      'run `covey agent interrupt` first',
    );
  const text = openPaneText(pane);
  const [sections, stat] = await Promise.all([
    runConversationRead(session, readHandoffSections(text)),
    readDiffStat(pane.cwd),
  ]);
  const title = pane.status.monitor.manifest?.title ?? text.participant.agent;
  const prompt = [
    `You are taking over from ${title}, which worked in this directory. Check the state of the files, and finish what the user last asked for.`,
    ...sections,
    `## Uncommitted changes\n\n${stat}`,
  ].join('\n\n');
  const kind = session.settings.catalog.find(params.kind)?.id ?? params.kind;
  const result = await startSuccessor(context, pane, params, kind, { kind, prompt });
  // The first agent must not resume the same work when its limit resets.
  if (pane.scope.disposed) return result;
  findLimitTracker(pane)?.cancelContinuation();
  findLimitTracker(pane)?.dismiss();
  await interruptAgent(pane, context.scope);
  return result;
}
