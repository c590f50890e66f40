/** Writes scripted text without truncation, in both canonical and raw terminal mode. */

import { isInCanonicalMode } from '../../host/pty/line-mode.ts';
import { encodePaste } from '../../screen/input/encode.ts';
import { waitUntil } from '../session/waiting.ts';
import type { Input, InputSource, Sender } from './input.ts';
import type { Pane } from './pane.ts';

// In canonical mode, macOS buffers 1,024 bytes of a line and Linux 4,096.
const SAFE_LINE_BYTES = 1000;
const SAFE_CHUNK = /[^\r\n]{250}(?=[^\r\n])/gu;
const END_OF_FILE = '\x04';
const LINE_EDITING_SHELL = /^-?(bash|zsh|fish|ksh|mksh|tcsh|nu|elvish|xonsh|pwsh)$/;
// These programs run a shell that is not visible in the local foreground job.
export const SHELL_WRAPPER = /^(sudo|su|doas|ssh|mosh-client|docker|podman|kubectl)$/;
const SHELL_START_TIMEOUT_MS = 15_000;
const MODE_CHECK_INTERVAL_MS = 500;

const hasLongLine = (text: string): boolean =>
  text.length > SAFE_LINE_BYTES / 4 && text.split(/[\r\n]/).some((line) => Buffer.byteLength(line) > SAFE_LINE_BYTES);

export async function isPaneInCanonicalMode({ pty, emulator }: Pane): Promise<boolean> {
  return pty !== undefined && !emulator.modes.bracketedPaste && (await isInCanonicalMode(pty.tty));
}

/**
 * Waits for a starting shell to show its prompt and leave canonical mode. Returns whether the pane is still in that
 * mode.
 */
async function isCanonicalAfterStartup(pane: Pane): Promise<boolean> {
  const { clock, scope, foreground, emulator } = pane;
  while (await isPaneInCanonicalMode(pane)) {
    await foreground.refresh();
    const isStarting = clock.now() - pane.startedMs < SHELL_START_TIMEOUT_MS;
    const isLineEditorExpected = foreground.shellName
      ? LINE_EDITING_SHELL.test(foreground.shellName)
      : !pane.launch.command;
    if (!isStarting || !isLineEditorExpected) return true;
    await waitUntil(clock, scope, [pane.output], () => emulator.modes.bracketedPaste, MODE_CHECK_INTERVAL_MS);
  }
  return false;
}

/** `encode` is called immediately before the write, because the terminal modes may change until then. */
export async function typeWithoutTruncation(
  pane: Pane,
  text: string,
  encode: () => string,
  source?: InputSource,
): Promise<void> {
  const shouldSplit = hasLongLine(text) && (await isCanonicalAfterStartup(pane));
  // In the middle of a line, the end-of-file character only flushes the line buffer to the program.
  pane.input.typeText(shouldSplit ? encode().replace(SAFE_CHUNK, `$&${END_OF_FILE}`) : encode(), source);
}

/** A program in raw mode that is not a shell has consumed the keys typed so far. */
async function checkCommandLineEmpty(pane: Pane): Promise<void> {
  const { foreground, input } = pane;
  await foreground.refresh();
  const hasCommandLine = foreground.shellName || SHELL_WRAPPER.test(foreground.command ?? '');
  if (hasCommandLine || (await isPaneInCanonicalMode(pane))) await input.shellLine.checkEmpty();
}

/** Sends `text` followed by `keys` in one write, serialised with other scripted input. */
export function sendInput(
  pane: Pane,
  { text = '', asPaste, keys = [], isCommand }: Input,
  source?: InputSource,
): Promise<void> {
  const { input, emulator } = pane;
  input.encodeKeys(keys);
  const encodeInput = (): string =>
    (asPaste && text ? encodePaste(text, emulator.modes) : text) + input.encodeKeys(keys);
  return input.writes.run(async () => {
    if (isCommand && input.shellLine.isEdited) await checkCommandLineEmpty(pane);
    return typeWithoutTruncation(pane, text, encodeInput, source);
  });
}

/** Sends the input of an API request, unless an input policy handles it. */
export async function sendRequestedInput(pane: Pane, sender: Sender, input: Input): Promise<void> {
  await (pane.input.consultPolicies((policy) => policy.handleInput?.(sender, input)) ?? sendInput(pane, input));
}
