import type { Dialog, DialogChoice } from '../../protocol/conversation.ts';
import { describeTextAnswer, needsText } from '../../protocol/conversation-text.ts';
import { getPaneName } from '../../protocol/naming.ts';
import type { PaneInfo } from '../../protocol/records.ts';
import { createButton, createElement, showError } from './dom.ts';
import type { Model } from './model.ts';
import { PromptBox } from './prompt-box.ts';
import { RequestView } from './request-view.ts';
import { drawProse } from './text-blocks.ts';

/** A click within this time after the buttons changed or moved is ignored, because it targeted the previous layout. */
const CLICK_DELAY_MS = 600;

/** An agent's request, with a button for each choice and a box for a typed answer. */
export class Question {
  readonly root = createElement('fieldset', 'question');
  private readonly request = new RequestView();
  private readonly confirmation = Object.assign(createElement('div', 'confirmation'), { role: 'alertdialog' });
  private readonly textBox = new PromptBox('answer', (text) => this.sendText(text));
  private readonly checkedIndexes = new Set<number>();
  private shown: { target: string; dialog: Dialog } | undefined;
  private renderedKey = '';
  private enableTimer: number | undefined;
  private isAnswering = false;

  constructor(private readonly model: Model) {}

  render(pane: PaneInfo): void {
    const { pane_id: target, message, summary, state, reason } = pane;
    const dialog = state === 'blocked' ? pane.dialog : undefined;
    const notice = reason ? (summary ?? message) : message;
    const key = JSON.stringify([target, dialog?.id ?? notice]);
    if (key === this.renderedKey) return;
    this.renderedKey = key;
    this.shown = dialog && { target, dialog };
    this.confirmation.replaceChildren();
    this.checkedIndexes.clear();
    this.disableChoicesTemporarily();
    if (!dialog) {
      this.root.replaceChildren(...(notice ? [drawProse(notice, 'asked')] : []));
      return;
    }
    const { question, request, choices, multi_select, takes_text } = dialog;
    this.textBox.setRecipient(pane, describeTextAnswer(dialog, getPaneName(pane)));
    const elements = [
      this.request.root,
      request && !request.text.includes(question) && drawProse(question, 'asked'),
      ...choices.map((choice, index) => this.createChoice(dialog, choice, index)),
      multi_select && createButton('primary writes', 'Submit', () => this.submitChoices([...this.checkedIndexes])),
      this.confirmation,
      takes_text && this.textBox.root,
    ];
    this.root.replaceChildren(...elements.filter((element) => !!element));
    this.request.render(dialog);
    if (request?.abridged) this.fetchWholeRequest(target, dialog.id).catch(showError);
  }

  disableChoicesTemporarily(): void {
    // Not `disabled`: a disabled button gets no click event, so an ignored tap could not be reported.
    this.root.ariaDisabled = 'true';
    clearTimeout(this.enableTimer);
    this.enableTimer = window.setTimeout(() => {
      this.root.ariaDisabled = String(this.isAnswering);
    }, CLICK_DELAY_MS);
  }

  private async fetchWholeRequest(pane_id: string, dialogId: string): Promise<void> {
    try {
      const { dialog } = (await this.model.connection.call('pane.get', { pane_id })).pane;
      if (dialog?.id === dialogId && this.shown?.dialog.id === dialogId) this.request.render(dialog);
    } catch (error) {
      // The next change of state tries again.
      this.renderedKey = '';
      throw error;
    }
  }

  private createChoice({ multi_select }: Dialog, choice: DialogChoice, index: number): HTMLElement {
    const button = createButton('choice writes', choice.label, () => {
      if (needsText(choice)) return this.textBox.field.focus();
      if (!multi_select) return this.submitChoices([index]);
      if (!this.checkedIndexes.delete(index)) this.checkedIndexes.add(index);
      button.ariaChecked = String(this.checkedIndexes.has(index));
      return undefined;
    });
    if (choice.checked) this.checkedIndexes.add(index);
    if (multi_select && !choice.takes_text)
      Object.assign(button, { role: 'checkbox', ariaChecked: String(choice.checked === true) });
    if (choice.description) button.append(createElement('small', '', choice.description));
    return button;
  }

  private checkActive(): void {
    if (this.isAnswering) throw new Error('Ignored: an earlier answer is still being sent.');
    if (this.root.ariaDisabled === 'true') throw new Error('Ignored: the choices had just changed or moved.');
  }

  /** An answer that is no rejection needs a confirmation unless the whole request has been in view. */
  private submitChoices(indexes: number[]): Promise<void> | undefined {
    this.checkActive();
    if (indexes.length === 0) throw new Error('Nothing is selected.');
    const choices = indexes.map((index) => this.shown?.dialog.choices[index]);
    const { unreadReason } = this.request;
    if (!unreadReason || choices.every((choice) => choice?.rejects)) return this.sendAnswer(indexes);
    this.confirmation.replaceChildren(
      drawProse(`${unreadReason}. Answer “${choices.map((choice) => choice?.label).join(', ')}” anyway?`),
      createButton('', 'Cancel', () => this.confirmation.replaceChildren()),
      createButton('danger', 'Answer anyway', () => {
        this.checkActive();
        return this.sendAnswer(indexes);
      }),
    );
    this.disableChoicesTemporarily();
    this.confirmation.scrollIntoView({ block: 'nearest' });
    return undefined;
  }

  private sendText(text: string): Promise<void> {
    if (this.isAnswering) throw new Error('Ignored: an earlier answer is still being sent.');
    if (!text.trim()) throw new Error('The answer is empty.');
    return this.sendAnswer([...this.checkedIndexes], text);
  }

  private async sendAnswer(indexes: number[], text?: string): Promise<void> {
    if (!this.shown) return;
    const { target, dialog } = this.shown;
    const choice = indexes.map((index) => index + 1).join() || undefined;
    this.isAnswering = true;
    this.root.ariaDisabled = 'true';
    try {
      await this.model.connection.call('agent.answer', { target, choice, text, dialog_id: dialog.id });
    } finally {
      this.isAnswering = false;
      this.confirmation.replaceChildren();
      this.disableChoicesTemporarily();
    }
  }
}
