/** Lists the agents that wait for the user, or all agents, who can be answered without leaving the current pane. */

import { clamp } from '../../base/numbers.ts';
import type { Dispose } from '../../base/scope.ts';
import { compareUrgency } from '../../protocol/attention.ts';
import { INCOMPLETE_REQUEST_NOTICE, needsText } from '../../protocol/conversation-text.ts';
import { isAgent } from '../../protocol/naming.ts';
import type { PaneInfo } from '../../protocol/records.ts';
import type { Key } from '../../screen/input/key.ts';
import type { App } from '../app.ts';
import { getPaneConnection } from '../connection.ts';
import type { Canvas } from '../draw/canvas.ts';
import { listWaitingPanes } from '../labels.ts';
import { Composer, getPaneKey } from './inbox-composer.ts';
import { getContentKey, InboxContent } from './inbox-content.ts';
import { INBOX_COMMANDS } from './inbox-keys.ts';
import { drawInbox } from './inbox-view.ts';
import { getListStep, isCancelKey, type Overlay } from './overlay.ts';

interface AnswerDelay {
  durationMs: number;
  /** Why a key was ignored during the delay. */
  reason: string;
}

interface Confirmation {
  question: string;
  /** What `y` does. */
  label: string;
  onAccept(): unknown;
}

/** A key pressed this soon after the question changed without user input is assumed to target the previous question. */
const READING_DELAY: AnswerDelay = { durationMs: 350, reason: 'the question had just changed' };
/** A key this soon after an unbound letter is assumed to be part of a prompt typed into the list by mistake. */
const TYPING_DELAY: AnswerDelay = { durationMs: 1500, reason: 'it followed other typing' };
const SENDING_REASON = 'earlier input was still being sent';
const ROW_STEPS: Record<string, number> = { 'shift+j': 1, 'shift+k': -1, 'shift+down': 1, 'shift+up': -1 };

export class Inbox implements Overlay {
  previewedPane: Overlay['previewedPane'];
  composer: Composer | undefined;
  confirmation: Confirmation | undefined;
  /** Which input was ignored and why. It stays until the next input. */
  ignoredNotice: string | undefined;
  isSending = false;
  /** Whether the pane's live screen replaces the text of its request or turn. */
  showsScreen = false;
  showsKeys = false;
  private selectedIndex = 0;
  private shownQuestionKey: string | undefined;
  private readonly markedKeys = new Set<string>();
  private readonly contentsByPane = new Map<string, InboxContent>();
  private readonly activeDelays = new Map<AnswerDelay, Dispose>();

  constructor(
    readonly app: App,
    public showsAll = false,
  ) {
    app.toasts.dismissAlerts(() => true);
    this.select(0);
  }

  /** While text is being written, the selected agent stays in the list even if its status changes. */
  get items(): PaneInfo[] {
    const { connections } = this.app.hosts;
    const items = this.showsAll
      ? connections
          .flatMap(({ isStale, state }) => (isStale ? [] : state.panes))
          .filter(isAgent)
          .sort(compareUrgency)
      : listWaitingPanes(connections);
    const replyTarget = this.composer && this.selected;
    return replyTarget && !items.includes(replyTarget) ? items.toSpliced(this.selectedIndex, 0, replyTarget) : items;
  }

  get selected(): PaneInfo | undefined {
    return this.previewedPane?.connection.findPane(this.previewedPane.paneId);
  }

  get markedPanes(): PaneInfo[] {
    return this.markedKeys.size > 0 ? this.items.filter((pane) => this.markedKeys.has(getPaneKey(pane))) : [];
  }

  /** The marked agents or, if there are none, the selected one. */
  get targetPanes(): PaneInfo[] {
    const { markedPanes, selected } = this;
    return markedPanes.length > 0 || !selected ? markedPanes : [selected];
  }

  get content(): InboxContent | undefined {
    const { selected } = this;
    if (!selected) return undefined;
    const key = getPaneKey(selected);
    if (this.contentsByPane.get(key)?.key !== getContentKey(selected))
      this.contentsByPane.set(key, new InboxContent(this.app, selected));
    return this.contentsByPane.get(key);
  }

  /** Undefined while the choices are active. */
  get inactiveReason(): string | undefined {
    return this.isSending ? SENDING_REASON : this.activeDelays.keys().next().value?.reason;
  }

  draw(canvas: Canvas): void {
    this.syncSelection();
    drawInbox(this, canvas);
  }

  handleKey(chord: string, key: Key): unknown {
    const { confirmation, showsKeys } = this;
    this.syncSelection();
    this.ignoredNotice = undefined;
    this.showsKeys = false;
    const { selected, composer, app } = this;
    if (confirmation) return this.handleConfirmationKey(chord);
    if (composer) return this.handleComposerKey(composer, chord, key);
    if (isCancelKey(chord) || chord === 'q') return showsKeys || app.setOverlay(undefined);
    if (!selected || this.items.length === 0) return chord === 'a' && this.toggleAll();
    if (getPaneConnection(selected).isStale) return undefined;
    if (/^[1-9]$/.test(chord)) return this.choose(selected, Number(chord) - 1, chord);
    if (chord === '?') return this.showKeys(!showsKeys);
    const command = INBOX_COMMANDS.find(({ chords }) => chords.includes(chord));
    if (command?.getLabel(this, selected)) {
      const { inactiveReason } = this;
      const isIgnored =
        command.isGuarded && inactiveReason && (chord === 'c' || inactiveReason !== READING_DELAY.reason);
      if (!isIgnored) return command.run(this, selected);
      if (inactiveReason === TYPING_DELAY.reason) this.delayAnswers(TYPING_DELAY);
      return this.reportIgnored(key.text ?? chord, inactiveReason);
    }
    if (command?.chords.includes('r')) return app.toasts.showNotice('Answer its question first');
    const view = this.showsScreen ? undefined : this.content?.view;
    if (ROW_STEPS[chord]) return view?.scroll(ROW_STEPS[chord]);
    if (view?.handleKey(chord)) return undefined;
    const step = getListStep(chord, true);
    return key.text && !step ? this.ignoreTyping(chord) : this.moveSelection(step);
  }

  paste(text: string): void {
    this.ignoredNotice = undefined;
    if (!this.composer) this.ignoreTyping('the paste');
    else if (this.isSending) this.reportIgnored('the paste', SENDING_REASON);
    else this.composer.editor.insert(text);
  }

  moveSelection(step: number): void {
    this.ignoredNotice = undefined;
    if (!this.composer && !this.confirmation) this.select(this.selectedIndex + step);
  }

  handleClick(pane: PaneInfo): unknown {
    return pane === this.selected
      ? this.goToPane(pane)
      : this.moveSelection(this.items.indexOf(pane) - this.selectedIndex);
  }

  /** Answers with the choice at `index`, toggles it, or opens the editor for its text. `inputName` names the key or click. */
  choose(pane: PaneInfo, index: number, inputName: string): void {
    const { dialog } = pane;
    const choice = dialog?.choices[index];
    const { inactiveReason, content } = this;
    if (!dialog || !choice || !content) this.reportIgnored(inputName, `there is no choice ${index + 1}`);
    else if (inactiveReason) this.reportIgnored(inputName, inactiveReason);
    else if (needsText(choice))
      this.composer = new Composer(this.app, [pane], { indexes: [...content.checkedIndexes, index] });
    else if (!dialog.multi_select) this.answerDialog(pane, [index], inputName);
    else if (!content.checkedIndexes.delete(index)) content.checkedIndexes.add(index);
    this.app.display.redraw();
  }

  /** An answer that is no rejection needs a confirmation unless the whole request has been on the screen. */
  answerDialog(pane: PaneInfo, indexes: number[], inputName: string): void {
    const { pane_id: target, dialog } = pane;
    const { inactiveReason, content } = this;
    if (inactiveReason || !dialog || !content) {
      this.reportIgnored(inputName, inactiveReason ?? 'no dialog is open');
      return;
    }
    const params = { target, choice: indexes.map((index) => index + 1).join(), dialog_id: dialog.id };
    const sendAnswer = (): void => this.sendRequest(() => getPaneConnection(pane).call('agent.answer', params));
    const isRejection = indexes.every((index) => dialog.choices[index]?.rejects);
    if (isRejection || (content.isComplete && content.view?.unseenRowCount === 0)) {
      sendAnswer();
      return;
    }
    const labels = indexes.map((index) => dialog.choices[index]?.label).join(', ');
    this.requestConfirmation(
      `${content.isComplete ? 'Part of the request was not shown yet' : INCOMPLETE_REQUEST_NOTICE}. Answer “${labels}” anyway?`,
      'answer anyway',
      sendAnswer,
    );
  }

  requestConfirmation(question: string, label: string, onAccept: () => unknown): void {
    this.confirmation = { question, label, onAccept };
  }

  startReply(pane: PaneInfo): void {
    const { markedPanes, app, content } = this;
    const textIndex = pane.dialog?.choices.findIndex(({ takes_text }) => takes_text) ?? -1;
    const indexes = [...(content?.checkedIndexes ?? []), ...(textIndex < 0 ? [] : [textIndex])];
    this.composer =
      markedPanes.length > 0 ? new Composer(app, markedPanes) : new Composer(app, [pane], pane.dialog && { indexes });
  }

  isMarked(pane: PaneInfo): boolean {
    return this.markedKeys.has(getPaneKey(pane));
  }

  toggleMark(pane: PaneInfo): void {
    if (!this.markedKeys.delete(getPaneKey(pane))) this.markedKeys.add(getPaneKey(pane));
    this.moveSelection(1);
  }

  toggleAll(): void {
    this.showsAll = !this.showsAll;
    this.markedKeys.clear();
  }

  goToPane(pane: PaneInfo): Promise<void> {
    this.app.setOverlay(undefined);
    return this.app.hosts.show(getPaneConnection(pane), pane.pane_id);
  }

  /** Sends one request at a time, without blocking the input queue, because an agent may take seconds to react. */
  sendRequest(request: () => Promise<unknown>): void {
    this.ignoredNotice = undefined;
    this.isSending = true;
    this.app.display.redraw();
    void request()
      .catch((error) => this.app.toasts.showError(error))
      .finally(() => {
        this.isSending = false;
        this.app.display.redraw();
      });
  }

  private showKeys(showsKeys: boolean): void {
    this.showsKeys = showsKeys;
  }

  private select(index: number): void {
    const { items } = this;
    this.selectedIndex = clamp(index, 0, items.length - 1);
    const pane = items[this.selectedIndex];
    this.previewedPane = pane && { connection: getPaneConnection(pane), paneId: pane.pane_id };
    this.shownQuestionKey = this.questionKey;
  }

  private get questionKey(): string {
    return `${this.previewedPane?.connection.host} ${this.previewedPane?.paneId} ${this.selected?.dialog?.id}`;
  }

  private syncSelection(): void {
    const { shownQuestionKey, selected } = this;
    // A brief disconnection must not move the selection to another agent's question.
    if (selected && getPaneConnection(selected).isStale && this.items.length === 0) return;
    if (!selected && this.composer) {
      this.composer = undefined;
      this.delayAnswers(TYPING_DELAY);
    }
    const index = selected ? this.items.indexOf(selected) : -1;
    this.select(index < 0 ? this.selectedIndex : index);
    if (this.questionKey === shownQuestionKey) return;
    this.confirmation = undefined;
    this.delayAnswers(READING_DELAY);
  }

  private delayAnswers(delay: AnswerDelay): void {
    const { clock, scope, display } = this.app;
    this.activeDelays.get(delay)?.();
    const cancel = scope.add(
      clock.after(delay.durationMs, () => {
        cancel();
        this.activeDelays.delete(delay);
        display.redraw();
      }),
    );
    this.activeDelays.set(delay, cancel);
  }

  private ignoreTyping(inputName: string): void {
    this.delayAnswers(TYPING_DELAY);
    this.reportIgnored(inputName, 'no prompt is being written');
  }

  private reportIgnored(inputName: string, reason: string): void {
    this.ignoredNotice = `Ignored ${inputName}: ${reason}`;
    this.app.display.redraw();
  }

  /** Any key but `y` cancels, and a paging key also goes on reading. */
  private handleConfirmationKey(chord: string): unknown {
    const { confirmation } = this;
    this.confirmation = undefined;
    if (chord !== 'y') return this.content?.view?.handleKey(chord);
    return confirmation ? confirmation.onAccept() : this.reportIgnored(chord, READING_DELAY.reason);
  }

  private handleComposerKey(composer: Composer, chord: string, key: Key): void {
    const sendText = async (): Promise<void> => {
      await composer.send();
      if (this.composer === composer) this.composer = undefined;
      this.markedKeys.clear();
    };
    if (isCancelKey(chord)) this.composer = undefined;
    else if (this.isSending) this.reportIgnored(chord, SENDING_REASON);
    else if (chord === 'pageup' || chord === 'pagedown') this.content?.view?.handleKey(chord);
    else if (chord !== 'enter') composer.editor.handleKey(key);
    else if (composer.canSend) this.sendRequest(sendText);
  }
}
