import { getRecipientId } from '../../protocol/attention.ts';
import type { PaneInfo } from '../../protocol/records.ts';
import { createButton, createElement, setText, showError } from './dom.ts';

interface Draft {
  text: string;
  recipientId: string;
  /** The box's label when the text was written. */
  label: string;
}

type Field = HTMLTextAreaElement | HTMLInputElement;

const getDraftKey = (purpose: string, { terminal_id }: PaneInfo): string => `covey-draft ${purpose} ${terminal_id}`;

export const hasDraft = (pane: PaneInfo): boolean => sessionStorage.getItem(getDraftKey('prompt', pane)) !== null;

/**
 * A text input whose text belongs to the recipient that it was written for. The text is cleared only after `onSubmit`
 * succeeds, and is kept for the life of the tab, unless it is a password.
 */
export class PromptBox {
  private readonly textArea = Object.assign(createElement('textarea'), { rows: 1, autocapitalize: 'off' });
  private readonly passwordInput = Object.assign(createElement('input'), { type: 'password', autocomplete: 'off' });
  private readonly sendButton = createButton('primary', 'Send', () => this.send());
  private readonly mismatchText = createElement('span');
  private readonly mismatch = createElement(
    'p',
    'warning',
    this.mismatchText,
    createButton('quiet', 'Use it here', () => this.saveDraft(true)),
  );
  readonly root = createElement(
    'div',
    'prompt writes',
    this.mismatch,
    this.textArea,
    this.passwordInput,
    this.sendButton,
  );
  private recipient = { draftKey: '', id: '', label: '' };

  constructor(
    private readonly purpose: 'prompt' | 'answer',
    private readonly onSubmit: (text: string, recipientId: string) => Promise<unknown>,
  ) {
    this.mismatch.hidden = this.passwordInput.hidden = true;
    this.textArea.oninput = () => this.saveDraft(false);
    this.root.onkeydown = (event) => {
      const isSendKey =
        event.target === this.passwordInput || (event.target === this.textArea && (event.ctrlKey || event.metaKey));
      if (event.key !== 'Enter' || event.isComposing || !isSendKey) return;
      event.preventDefault();
      if (this.sendButton.disabled) showError('Ignored: earlier text is still being sent.');
      else this.sendButton.click();
    };
  }

  get field(): Field {
    return this.passwordInput.hidden ? this.textArea : this.passwordInput;
  }

  setRecipient(pane: PaneInfo, label: string): void {
    const recipient = { draftKey: getDraftKey(this.purpose, pane), id: getRecipientId(pane), label };
    const hadFocus = document.activeElement === this.field;
    if (recipient.id !== this.recipient.id) this.passwordInput.value = '';
    this.recipient = recipient;
    this.passwordInput.hidden = !(pane.state === 'blocked' && pane.reason === 'auth' && !pane.dialog);
    this.textArea.hidden = !this.passwordInput.hidden;
    this.field.placeholder = this.field.ariaLabel = label;
    // The rest of a password must not go on into the visible field.
    if (hadFocus && this.field === this.passwordInput) this.field.focus();
    this.showDraft();
  }

  /** Passes the text to `onSubmit`, or to `submit` instead. */
  async send(submit = this.onSubmit): Promise<void> {
    const { field, sendButton, recipient } = this;
    const text = field.value;
    if (!this.mismatch.hidden) throw new Error(`Not sent. ${this.mismatchText.textContent}`);
    sendButton.disabled = true;
    try {
      await submit(text, recipient.id);
      if (field.value.startsWith(text)) field.value = field.value.slice(text.length);
      if (field === this.textArea) this.saveDraft(false);
    } finally {
      sendButton.disabled = false;
    }
  }

  private readDraft(): Draft | undefined {
    return JSON.parse(sessionStorage.getItem(this.recipient.draftKey) ?? 'null') ?? undefined;
  }

  private showDraft(): void {
    const { text = '', recipientId = this.recipient.id, label } = this.readDraft() ?? {};
    if (this.textArea.value !== text) this.textArea.value = text;
    this.mismatch.hidden = recipientId === this.recipient.id || this.textArea.hidden === true;
    setText(this.mismatchText, `This text was written for something else (${label}).`);
  }

  private saveDraft(changesRecipient: boolean): void {
    const { draftKey, id, label } = this.recipient;
    const text = this.textArea.value;
    const draft: Draft = { recipientId: id, label, ...(changesRecipient ? {} : this.readDraft()), text };
    if (text) sessionStorage.setItem(draftKey, JSON.stringify(draft));
    else sessionStorage.removeItem(draftKey);
    this.showDraft();
  }
}
