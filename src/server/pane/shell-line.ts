/** Tracks whether a shell's command line holds text that has not been entered. */

import { ApiError } from '../../protocol/errors.ts';
import { sleep } from '../session/waiting.ts';
import type { Pane } from './pane.ts';

/** The time allowed for a typed character to be echoed. */
export const ECHO_DELAY_MS = 500;
const MAX_PROMPTS = 8;
// Only Enter and Ctrl-C always leave the line empty. Ctrl-U keeps the text after the cursor.
const UP_TO_NEW_LINE = /^.*(?:(?<!\x1b)[\r\n]|\x03|\x1b\[(?:13|99;5)u)/s;
// Focus and mouse reports, and Ctrl-L. Any other key may insert text, as the up arrow does.
const NON_EDITING_INPUT = /\x1b\[(?:[IO]|<[\d;]+[mM])|\f/g;

export class ShellLine {
  /** The cursor row before the first key of recent lines, which is how an empty command line looks. */
  private prompts: string[] = [];
  private lastWrite = { atMs: Number.NEGATIVE_INFINITY, outputBytes: 0 };

  constructor(private readonly pane: Pane) {}

  /** In `keys`, each paste has been replaced by plain text. */
  recordKeys(keys: string): void {
    const { persisted, status, clock, outputBytes } = this.pane;
    if (status.isAgent && !this.pane.jobControl.isSuspended) {
      if (persisted.isLineEdited) persisted.isLineEdited = undefined;
      return;
    }
    if (!persisted.isLineEdited && outputBytes > this.lastWrite.outputBytes) {
      const prompt = this.readCursorRow();
      if (prompt) this.prompts = [...this.prompts.filter((other) => other !== prompt), prompt].slice(-MAX_PROMPTS);
    }
    this.lastWrite = { atMs: clock.now(), outputBytes };
    const lineKeys = keys.replace(UP_TO_NEW_LINE, '');
    const isEdited = lineKeys.replace(NON_EDITING_INPUT, '') !== '' || (lineKeys === keys && persisted.isLineEdited);
    // A full-screen program consumes its keys.
    persisted.isLineEdited = (isEdited && !this.pane.emulator.modes.alternateScreen) || undefined;
  }

  get isEdited(): boolean {
    return this.pane.persisted.isLineEdited === true;
  }

  /** Throws if a command typed now would be appended to other text. */
  async checkEmpty(): Promise<void> {
    const { clock, scope } = this.pane;
    // The keys may have been erased, or read by a program that has since exited.
    await sleep(clock, scope, this.lastWrite.atMs + ECHO_DELAY_MS - clock.now());
    const { screen } = this.pane.emulator;
    if (!this.isEdited || (this.prompts.includes(this.readCursorRow()) && !screen.getText(screen.cursor.y + 1))) return;
    throw new ApiError(
      'pane_busy',
      'the command line holds text that has not been entered; nothing was typed',
      'send ctrl+c to discard it, or enter to run it',
    );
  }

  private readCursorRow(): string {
    const { screen } = this.pane.emulator;
    return screen.getText(screen.cursor.y).trimEnd();
  }
}
