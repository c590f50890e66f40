/** Pastes text into an agent's input box, and waits until the agent shows it. */

import { type Echo, PasteEcho } from '../../core/paste-echo.ts';
import { ApiError } from '../../protocol/errors.ts';
import { encodePaste } from '../../screen/input/encode.ts';
import type { Pane } from '../pane/pane.ts';
import { getScreenLines } from '../pane/reading.ts';
import { typeWithoutTruncation } from '../pane/typing.ts';
import { sleep, waitUntil } from '../session/waiting.ts';
import { getObservations, hasForegroundChanged, isEchoExpected } from './keyboard-focus.ts';

const DEFAULT_ENTER_DELAY_MS = 300;
const ECHO_TIMEOUT_MS = 8000;
const DRAIN_TIMEOUT_MS = 23_000;
const INTERRUPT_DELAY_MS = 200;
const PROBE_TEXT = 'x';
export const EXTRA_MS_PER_CHARACTER = 0.03;

const getEnterDelayMs = ({ status }: Pane): number => status.monitor.manifest?.enterDelayMs ?? DEFAULT_ENTER_DELAY_MS;

export const createStalledError = (message: string): ApiError =>
  new ApiError('agent_prompt_stalled', message, 'read the pane before sending it again');

const hasAgentLeft = (pane: Pane): boolean =>
  !pane.pty || !pane.status.isAgent || pane.foreground.isShell || pane.jobControl.isSuspended;

/** Also resolves, to false, when the agent has lost the terminal or opened a dialog. */
async function waitForScreen(pane: Pane, condition: () => boolean, timeoutMs: number): Promise<boolean> {
  const { clock, scope, status } = pane;
  const isAborted = (): boolean => hasAgentLeft(pane) || status.turns.state === 'blocked';
  const signals = [pane.output, pane.changed, pane.ending, status.waitStateChanged];
  return (await waitUntil(clock, scope, signals, () => isAborted() || condition(), timeoutMs)) && !isAborted();
}

// Most programs treat a line feed as a newline, whereas a carriage return would submit a partial prompt.
const encodeText = ({ emulator: { modes } }: Pane, text: string): string =>
  modes.bracketedPaste ? encodePaste(text, modes) : text;

/**
 * A shell runs the lines that an exiting agent leaves unread, and an exiting agent's box looks like any other. So one
 * character is pasted and erased first, which only an agent that reads its input can show.
 */
async function probeInputBox(pane: Pane): Promise<boolean> {
  const { input, status } = pane;
  input.typeText(encodeText(pane, PROBE_TEXT));
  if (!(await waitForScreen(pane, () => !!status.monitor.readDraft(), ECHO_TIMEOUT_MS))) return false;
  input.pressKeys(['backspace']);
  return waitForScreen(pane, () => status.monitor.readDraft() === '', ECHO_TIMEOUT_MS);
}

async function waitForDrain(pane: Pane, timeoutMs: number): Promise<void> {
  const { pty, clock, output } = pane;
  const scope = pane.scope.createChild();
  scope.add(output.on(() => hasForegroundChanged(pane) && pty?.discardInput()));
  const drained = pty?.waitForDrain().then(() => true) ?? true;
  if (await Promise.race([drained, sleep(clock, scope, timeoutMs)]).finally(() => scope.dispose())) return;
  pty?.discardInput();
  throw createStalledError('the agent is not reading its input; the prompt is partly typed and not sent');
}

/** Returns false if the agent showed no complete echo although one is expected. */
export async function pasteText(pane: Pane, text: string): Promise<boolean> {
  const { clock, scope, status, foreground } = pane;
  const hasShellBehind = foreground.job?.groupId !== pane.pty?.pid;
  if (hasShellBehind && text.includes('\n') && status.monitor.readDraft() === '' && !(await probeInputBox(pane)))
    return false;
  const readScreen = (): string => getScreenLines(pane).join('\n');
  const pasteEcho = new PasteEcho(text, readScreen());
  const readEcho = (): Echo => pasteEcho.classify(status.monitor.readDraft(), readScreen());
  const extraMs = text.length * EXTRA_MS_PER_CHARACTER;
  await typeWithoutTruncation(pane, text, () => encodeText(pane, text));
  await waitForDrain(pane, DRAIN_TIMEOUT_MS + extraMs);
  const isOptional = !isEchoExpected(pane);
  if (isOptional) await sleep(clock, scope, getEnterDelayMs(pane));
  if (isOptional && !isEchoExpected(pane)) {
    getObservations(pane).hasEchoed = readEcho() === 'complete';
    return true;
  }
  if (!(await waitForScreen(pane, () => readEcho() === 'complete', ECHO_TIMEOUT_MS + extraMs))) {
    // A box that is too small for the text may show its start instead of its end.
    return readEcho() === 'partial' && !!status.monitor.readDraft()?.includes('\n');
  }
  await sleep(clock, scope, getEnterDelayMs(pane));
  return true;
}

/** Ctrl-C empties both the terminal's input queue and the shell's command line. */
export async function discardTextInShell({ pty, foreground, input, clock, scope }: Pane): Promise<void> {
  if (!pty || !foreground.isShell) return;
  pty.discardInput();
  input.pressKeys(['ctrl+c']);
  // A command that is typed before the shell has handled the signal would be discarded too.
  await sleep(clock, scope, INTERRUPT_DELAY_MS);
}
