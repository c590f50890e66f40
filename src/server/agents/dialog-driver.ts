/** Presses the keys of one answer. Each key is pressed only while the screen still shows that dialog. */

import { describeChoices, getToggleKey, hasSubmitHint, isSubmitRowSelected } from '../../detect/request/choices.ts';
import { compactProse, isSameLabel } from '../../detect/request/match.ts';
import { findReviewPage, getSelectionKeys } from '../../detect/screen/menu.ts';
import type { Dialog, DialogChoice } from '../../protocol/conversation.ts';
import { ApiError } from '../../protocol/errors.ts';
import { encodePaste } from '../../screen/input/encode.ts';
import type { Pane } from '../pane/pane.ts';
import { getScreenLines } from '../pane/reading.ts';
import { sleep, waitUntil } from '../session/waiting.ts';

const KEY_INTERVAL_MS = 60;
const REACTION_TIMEOUT_MS = 5000;
const STEP_TIMEOUT_MS = 1000;
/** Some agents treat an Enter that closely follows a paste as part of it. */
const PASTE_SETTLE_MS = 200;
const MAX_SEEK_STEPS = 40;
const ECHO_PROBE_LENGTH = 16;
export const SEND_KEYS_HINT = 'use `covey agent send-keys`';

export function createDialogChangedError({ status: { detectedStatus } }: Pane): ApiError {
  const currentState = detectedStatus.dialog
    ? `it now asks "${detectedStatus.message ?? detectedStatus.dialog.question}"`
    : 'none is open';
  return new ApiError(
    'dialog_changed',
    `the dialog has changed since it was read, and was not answered: ${currentState}`,
  );
}

const createStalledError = (description: string): ApiError =>
  new ApiError('agent_answer_stalled', description, 'read the pane');

export class DialogDriver {
  /** Set once keys may have changed the labels on the screen, and so the id of the dialog. */
  private hasChangedLabels = false;

  constructor(
    private readonly pane: Pane,
    private readonly dialog: Dialog,
  ) {}

  /** Moves the selection to the choice, and returns the key that confirms it. */
  async selectChoice(
    isMatch: (choice: DialogChoice, index: number) => boolean,
    direction: 'up' | 'down' = 'down',
  ): Promise<string> {
    if (!this.readChoices().some(isMatch)) await this.seek(direction, () => this.readChoices().some(isMatch));
    const { menu } = this.inspect();
    const index = this.readChoices().findIndex(isMatch);
    const keys = menu && getSelectionKeys(menu, index);
    if (!keys?.length) throw new ApiError('no_choices', 'the keys for that choice are not known', SEND_KEYS_HINT);
    const navigationKeys = keys.slice(0, -1);
    for (const key of navigationKeys) await this.pressKey(key);
    const usesArrowKeys =
      navigationKeys.length > 0 && navigationKeys.every((key) => /^(up|down|left|right|tab)$/.test(key));
    const isSelected = (): boolean =>
      this.readChoices().some((choice, position) => choice.selected && isMatch(choice, position));
    if (usesArrowKeys && !(await this.waitFor(isSelected, REACTION_TIMEOUT_MS)))
      throw createStalledError('the selection did not reach that choice, so nothing was confirmed');
    return keys.at(-1) as string;
  }

  /** Selects the choice at `index` of the published dialog, which may list more choices than the screen does. */
  selectIndex(index: number): Promise<string> {
    const { choices } = this.dialog;
    const isChoice = ({ label }: DialogChoice): boolean => isSameLabel(label, choices[index]?.label ?? '');
    const isRepeatedLabel = choices.filter(isChoice).length > 1;
    const [firstVisible] = this.readChoices();
    const firstVisibleIndex = choices.findIndex(({ label }) => isSameLabel(label, firstVisible?.label ?? ''));
    return this.selectChoice(
      (choice, position) => isChoice(choice) && (!isRepeatedLabel || position === index),
      firstVisibleIndex < 0 || index < firstVisibleIndex ? 'up' : 'down',
    );
  }

  async setChecked(index: number, isChecked: boolean): Promise<void> {
    const label = this.dialog.choices[index]?.label ?? '';
    const hasState = (): boolean =>
      this.readChoices().some((choice) => isSameLabel(choice.label, label) && choice.checked === isChecked);
    if (hasState()) return;
    await this.selectIndex(index);
    if (hasState()) return;
    await this.pressKey(getToggleKey(this.inspect().scan));
    if (!(await this.waitFor(hasState, REACTION_TIMEOUT_MS)))
      throw createStalledError(`"${label}" was not toggled, so nothing was submitted`);
  }

  /** Opens the selected choice's field with `openKeys`, or as the screen suggests, and pastes `text`. */
  async enterText(text: string, openKeys: string[] | undefined): Promise<void> {
    const { emulator, input, clock, scope } = this.pane;
    if (!emulator.modes.bracketedPaste && text.includes('\n'))
      throw new ApiError('multiline_unsupported', 'the agent does not accept pasted lines; nothing was answered');
    this.hasChangedLabels = true;
    for (const key of openKeys ?? (hasSubmitHint(this.inspect().scan) ? [] : ['enter'])) {
      if (!(await this.pressAndAwaitRepaint(key)))
        throw createStalledError('the text field did not open, so nothing was typed');
    }
    const probe = compactProse(text).slice(-ECHO_PROBE_LENGTH);
    const countEchoes = (): number => {
      const screenText = compactProse(getScreenLines(this.pane).join(''));
      // A long paste is shown collapsed.
      return (probe ? screenText.split(probe).length : 0) + screenText.split('pasted').length;
    };
    const [previousCount, previousScreen] = [countEchoes(), this.readScreen()];
    this.inspect();
    input.typeText(encodePaste(text, emulator.modes), 'approved');
    const hasEcho = (): boolean => (probe ? countEchoes() > previousCount : this.readScreen() !== previousScreen);
    if (!(await waitUntil(clock, scope, [this.pane.output], hasEcho, REACTION_TIMEOUT_MS)))
      throw createStalledError('the text did not appear in the dialog, so it was not submitted');
    await sleep(clock, scope, PASTE_SETTLE_MS);
  }

  /** Finishes a multi-select dialog. `hasOpenField` is true if text has just been entered. */
  async submitSelection(hasOpenField: boolean): Promise<void> {
    this.hasChangedLabels = true;
    const keys = this.pane.status.monitor.manifest?.dialog?.multi_select_submit;
    if (keys) {
      for (const key of [...(hasOpenField ? ['enter'] : []), ...keys]) await this.pressAndAwaitRepaint(key);
      return this.confirmReviewPage();
    }
    const hasSubmitRow = /^\W*(Submit|Done|Next)\W*$|▼/m.test(this.readScreen());
    if (hasSubmitRow || getToggleKey(this.inspect().scan) === 'enter')
      await this.seek('down', () => isSubmitRowSelected(this.inspect().scan));
    await this.confirm('enter');
  }

  /** Presses `key`, and waits until the dialog has closed. */
  async confirm(key: string): Promise<void> {
    const { status, input, clock, scope, ending } = this.pane;
    this.inspect();
    const { dialog, message } = status.detectedStatus;
    input.typeText(input.encodeKeys([key]), 'approved');
    status.recordSubmit();
    const hasClosed = (): boolean =>
      !this.pane.pty ||
      status.detectedStatus.state !== 'blocked' ||
      status.detectedStatus.dialog?.id !== dialog?.id ||
      (!dialog && status.detectedStatus.message !== message);
    if (!(await waitUntil(clock, scope, [status.waitStateChanged, ending], hasClosed, REACTION_TIMEOUT_MS)))
      throw createStalledError('the keys were pressed, but the same dialog is on screen');
  }

  /** After the last question, a form shows its answers and waits for one more Enter. */
  private async confirmReviewPage(): Promise<void> {
    const { status } = this.pane;
    if (!findReviewPage(status.monitor.inspectDialog().scan)) return;
    await this.waitFor(() => status.detectedStatus.dialog?.choices.length === 1, REACTION_TIMEOUT_MS);
    const { dialog } = status.detectedStatus;
    if (dialog?.choices.length !== 1) throw createDialogChangedError(this.pane);
    await new DialogDriver(this.pane, dialog).confirm('enter');
  }

  /** Throws if another dialog, or none, is open. */
  private inspect(): ReturnType<Pane['status']['monitor']['inspectDialog']> {
    const { status } = this.pane;
    status.monitor.scan();
    const { state, dialog } = status.detectedStatus;
    const inspection = status.monitor.inspectDialog();
    const isSameDialog =
      dialog?.id === this.dialog.id ||
      (this.hasChangedLabels &&
        compactProse(this.readScreen()).includes(compactProse(this.dialog.question).slice(-ECHO_PROBE_LENGTH)));
    if (state !== 'blocked' || !isSameDialog) throw createDialogChangedError(this.pane);
    return inspection;
  }

  private readScreen(): string {
    return getScreenLines(this.pane).join('\n');
  }

  private readChoices(): DialogChoice[] {
    const { scan, menu, dialog } = this.inspect();
    const isQuestion = this.dialog.request?.kind === 'question';
    return menu && dialog ? describeChoices(scan, menu, dialog.choices, { isQuestion, isAgent: true }) : [];
  }

  private waitFor(condition: () => boolean, timeoutMs: number): Promise<boolean> {
    const { clock, scope, output, emulator, status } = this.pane;
    return waitUntil(
      clock,
      scope,
      [output, status.waitStateChanged],
      () => !emulator.inFrame && condition(),
      timeoutMs,
    );
  }

  private async pressKey(key: string): Promise<void> {
    const { input, clock, scope } = this.pane;
    this.inspect();
    input.typeText(input.encodeKeys([key]), 'approved');
    await sleep(clock, scope, KEY_INTERVAL_MS);
  }

  /** Resolves to false if the screen has not changed. */
  private async pressAndAwaitRepaint(key: string, timeoutMs = REACTION_TIMEOUT_MS): Promise<boolean> {
    const previousScreen = this.readScreen();
    await this.pressKey(key);
    const hasChanged = await this.waitFor(() => this.readScreen() !== previousScreen, timeoutMs);
    await sleep(this.pane.clock, this.pane.scope, KEY_INTERVAL_MS);
    return hasChanged;
  }

  /** Moves the selection one row at a time until `isFound`, for a row that is not among the visible choices. */
  private async seek(direction: 'up' | 'down', isFound: () => boolean): Promise<void> {
    this.hasChangedLabels = true;
    for (let stepCount = 0; !isFound(); stepCount++) {
      if (stepCount === MAX_SEEK_STEPS)
        throw createStalledError('the selection did not reach that choice, so nothing was confirmed');
      await this.pressAndAwaitRepaint(direction, STEP_TIMEOUT_MS);
    }
  }
}
