/** Types a prompt, presses Enter, and waits for the agent to accept the prompt. */

import { getLinesAboveInputBox, includesTurnStart } from '../../detect/screen/turn-text.ts';
import { ApiError } from '../../protocol/errors.ts';
import type { Pane } from '../pane/pane.ts';
import { getScreenLines } from '../pane/reading.ts';
import { waitUntil } from '../session/waiting.ts';
import { findFocusError, REPAINT_TIMEOUT_MS } from './keyboard-focus.ts';
import { createStalledError, discardTextInShell, EXTRA_MS_PER_CHARACTER, pasteText } from './paste.ts';

export interface Delivery {
  delivery: 'began' | 'joined' | 'command';
  turn: number;
}

const ENTER_RETRY_MS = 1500;
const MAX_ENTER_PRESSES = 3;
// An agent that is still loading may echo text but ignore Enter.
const MAX_FIRST_ENTER_PRESSES = 10;
const TURN_START_TIMEOUT_MS = 5000;
const BUSY_TURN_START_TIMEOUT_MS = 20_000;
const UNSENT_OUTCOME = 'the prompt is typed but not sent';
/** A slash command, but not an absolute path, or a shell escape. */
const AGENT_COMMAND = /^(\/[\w:.-]+(\s|$)|!)/;
/** A list of commands or files opens beside the box. */
const OPENS_SUGGESTIONS = /^[/!]|@\S*$/;

export function createBlockedError({ status: { detectedStatus } }: Pane, outcome: string): ApiError {
  const question = detectedStatus.message ?? detectedStatus.dialog?.question;
  const message = `the agent is blocked${question ? ` on "${question}"` : ''}; ${outcome}`;
  return new ApiError('agent_blocked', message, 'answer it with `covey agent answer`, or use --queue');
}

export function checkAgentRunning({ pty, foreground, status, jobControl }: Pane, outcome: string): void {
  if (!pty || !status.isAgent) throw new ApiError('agent_not_running', `the agent has exited; ${outcome}`);
  if (foreground.isShell && !status.launchPending && !jobControl.isSuspended) {
    throw new ApiError('agent_not_ready', `the foreground process is a shell, not the agent; ${outcome}`);
  }
}

export async function refreshPaneStatus(pane: Pane): Promise<void> {
  await pane.foreground.refresh();
  if (!pane.pty) return;
  pane.jobControl.updateSuspension();
  pane.status.monitor.scan();
}

function getVisibleConversation(pane: Pane): string | undefined {
  const { manifest } = pane.status.monitor;
  return manifest && getLinesAboveInputBox(manifest, getScreenLines(pane), true).join('').trim();
}

/**
 * True if the input box is empty and the screen shows `text` followed by an answer. A / or ! command starts no turn.
 */
function wasAnsweredImmediately(pane: Pane, text: string, previousConversation: string | undefined): boolean {
  const { monitor, turns } = pane.status;
  if (!monitor.manifest || turns.state !== 'idle' || monitor.readDraft() !== '' || AGENT_COMMAND.test(text))
    return false;
  // A slow agent clears its input box before it shows the prompt, so the visible answer may belong to the previous
  // turn.
  if (getVisibleConversation(pane) === previousConversation) return false;
  const lines = getScreenLines(pane);
  return includesTurnStart(monitor.manifest, lines, text) && monitor.extractTurnText(lines, text).length > 0;
}

/** Throws unless the agent is running with no dialog open. */
export function checkAgentUnblocked(pane: Pane, outcome: string): void {
  checkAgentRunning(pane, outcome);
  if (pane.status.turns.state === 'blocked') throw createBlockedError(pane, outcome);
}

/** Pastes `text`, and presses Enter only if the agent has shown the text and its input box still has the keyboard. */
export async function pasteAndPressEnter(pane: Pane, text: string, beforeEnter?: () => void): Promise<void> {
  const { clock, scope, input, size } = pane;
  const rowCount = text.split('\n', size.rows).length + text.length / size.cols;
  const mayHideBox = rowCount > size.rows / 3 || OPENS_SUGGESTIONS.test(text);
  try {
    const isEchoed = await pasteText(pane, text);
    const outcome = isEchoed ? UNSENT_OUTCOME : 'the prompt did not appear in the input box, and Enter was not pressed';
    await input.prepareSubmit();
    await refreshPaneStatus(pane);
    // The screen may be in the middle of a repaint.
    if (isEchoed)
      await waitUntil(clock, scope, [pane.output], () => !findFocusError(pane, '', mayHideBox), REPAINT_TIMEOUT_MS);
    checkAgentUnblocked(pane, outcome);
    const focusError = findFocusError(pane, outcome, mayHideBox);
    if (focusError) throw focusError;
    if (!isEchoed) throw createStalledError(outcome);
  } catch (error) {
    await pane.foreground.refresh();
    await discardTextInShell(pane);
    throw error;
  }
  beforeEnter?.();
  input.pressKeys(['enter']);
}

export async function submitPrompt(pane: Pane, text: string, turnBefore: number): Promise<Delivery> {
  const { clock, scope, status, input } = pane;
  const { turns, monitor } = status;
  const previousConversation = getVisibleConversation(pane);
  const isCommand = AGENT_COMMAND.test(text);
  const extraMs = text.length * EXTRA_MS_PER_CHARACTER;
  let atEnter = { turnCount: turnBefore, isWorking: false, outputBytes: 0, draft: monitor.readDraft() };
  const recordEnter = (): void => {
    const isWorking = turns.state === 'working';
    atEnter = { turnCount: turns.count, isWorking, outputBytes: pane.outputBytes, draft: monitor.readDraft() };
  };
  await pasteAndPressEnter(pane, text, recordEnter);

  const maxEnterCount = turnBefore === 0 ? MAX_FIRST_ENTER_PRESSES : MAX_ENTER_PRESSES;
  let enterCount = 1;
  let lastActivityMs = clock.now();
  const deadlineMs = clock.now() + BUSY_TURN_START_TIMEOUT_MS + extraMs;
  const hasTurnStarted = (): boolean => turns.count > atEnter.turnCount;
  const isStillInBox = (): boolean => !!atEnter.draft && monitor.readDraft() === atEnter.draft;
  const isAccepted = (): boolean => hasTurnStarted() || (atEnter.isWorking && monitor.readDraft() === '');
  const hasExited = (): boolean => !pane.pty || !status.isAgent;
  using listeners = new DisposableStack();
  listeners.defer(
    pane.output.on(() => {
      lastActivityMs = clock.now();
    }),
  );
  while (clock.now() < Math.min(deadlineMs, lastActivityMs + TURN_START_TIMEOUT_MS + extraMs)) {
    const signals = [status.waitStateChanged, status.updated, pane.output, pane.ending];
    await waitUntil(clock, scope, signals, () => isAccepted() || hasExited(), ENTER_RETRY_MS);
    if (!isAccepted()) await refreshPaneStatus(pane);
    if (!isAccepted() && wasAnsweredImmediately(pane, text, previousConversation)) status.recordMissedTurn();
    if (hasTurnStarted()) {
      // The status report can precede the repaint, and until the repaint the text would be detected as a draft.
      const isBoxEmpty = (): boolean => !pane.pty || !monitor.readDraft();
      await waitUntil(clock, scope, [pane.output, pane.ending], isBoxEmpty, ENTER_RETRY_MS);
      // If the text remains in the box, the turn has another cause, such as a finished background task.
      if (hasExited() || !isStillInBox()) return { delivery: 'began', turn: atEnter.turnCount + 1 };
    } else if (isAccepted()) {
      status.recordQueuedMessage();
      return { delivery: 'joined', turn: turns.count };
    } else if (isCommand && (hasExited() || (pane.outputBytes > atEnter.outputBytes && !isStillInBox()))) {
      return { delivery: 'command', turn: turns.count };
    }
    checkAgentUnblocked(pane, 'Enter was pressed, but the agent may not have taken the prompt');
    // Enter is repeated only while the text is still in the input box, so the prompt cannot be submitted twice.
    if (isStillInBox() && enterCount < maxEnterCount && !findFocusError(pane, '')) {
      recordEnter();
      enterCount++;
      lastActivityMs = clock.now();
      input.pressKeys(['enter']);
    } else if (hasTurnStarted()) break;
  }
  throw createStalledError(
    monitor.readDraft()
      ? `the agent ignored Enter; ${UNSENT_OUTCOME}`
      : 'the prompt and Enter were written, but no turn began',
  );
}
