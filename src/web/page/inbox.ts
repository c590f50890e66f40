import { getCondition, isInInbox } from '../../protocol/attention.ts';
import { getPaneName, isAgent } from '../../protocol/naming.ts';
import type { PaneInfo } from '../../protocol/records.ts';
import { CONTINUE_PROMPT } from '../../protocol/status.ts';
import { ConversationView } from './conversation-view.ts';
import { createButton, createElement, setChildren, setText, showToast } from './dom.ts';
import { Heading } from './heading.ts';
import type { Model } from './model.ts';
import { hasDraft, PromptBox } from './prompt-box.ts';
import { Question } from './question.ts';
import { isBlankRow, RowList } from './rows.ts';

const PREVIEW_ROWS = 30;

class Card {
  readonly root = createElement('article', 'card');
  readonly question: Question;
  private readonly prompt: PromptBox;
  private readonly heading = new Heading();
  private readonly rows = new RowList();
  private readonly preview = createElement('div', 'screen wrapped preview', this.rows.root);
  private readonly answer: ConversationView;
  private pane: PaneInfo | undefined;
  private readonly continueButton: HTMLElement;
  private readonly dismissButton: HTMLElement;

  constructor(
    private readonly model: Model,
    private readonly id: string,
  ) {
    this.question = new Question(model);
    this.answer = new ConversationView(model, true);
    this.prompt = new PromptBox('prompt', async (text, recipient_id) => {
      const { agent } = await model.connection.call('agent.prompt', { target: id, text, recipient_id });
      showToast(`Sent to ${getPaneName(agent)}`);
      // Deferred until the prompt box has been cleared.
      setTimeout(() => model.changed.emit());
    });
    this.dismissButton = createButton('quiet writes', 'Mark as seen', () =>
      model.connection.call('view.update', { seen: id }),
    );
    this.continueButton = createButton('writes', '', () =>
      this.pane?.limit
        ? model.connection.call('agent.continue', { target: id })
        : model.connection.call('agent.prompt', { target: id, text: CONTINUE_PROMPT }),
    );
    this.root.append(
      this.heading.root,
      this.preview,
      this.answer.root,
      this.question.root,
      this.prompt.root,
      this.continueButton,
      this.dismissButton,
    );
  }

  render(pane: PaneInfo): void {
    const { state, conversation, limit, interrupted, dialog } = pane;
    this.pane = pane;
    this.root.dataset.status = getCondition(pane);
    this.heading.render(pane, this.model);
    this.question.render(pane);
    this.prompt.setRecipient(pane, `Next prompt for ${getPaneName(pane)}`);
    this.prompt.root.hidden = state === 'blocked' || !isAgent(pane);
    this.dismissButton.hidden = state === 'blocked' || !isInInbox(pane);
    this.continueButton.hidden = limit ? limit.continue_at_ms !== undefined : !interrupted;
    setText(this.continueButton, limit ? 'Continue when the limit resets' : 'Continue the interrupted turn');
    this.answer.root.hidden = state !== 'idle' || conversation?.origin !== 'transcript';
    if (!this.answer.root.hidden) this.answer.render(pane);
    this.preview.hidden = Boolean(dialog?.choices.length) || !this.answer.root.hidden;
    this.renderPreview();
  }

  renderPreview(): void {
    const grid = (!this.preview.hidden && this.model.screens.get(this.id)?.grid) || [];
    this.rows.render(grid.filter((row) => !isBlankRow(row)).slice(-PREVIEW_ROWS));
  }
}

/** Cards for the agents that need user attention, followed by a list of all other panes. */
export class Inbox {
  private readonly cardList = createElement('div', 'cards');
  private readonly paneList = createElement('nav', 'panes');
  private readonly emptyMessage = createElement('p', 'empty', 'No agent needs attention.');
  private readonly panesTitle = createElement('h2', '', 'Panes');
  readonly root = createElement('div', 'inbox', this.cardList, this.panesTitle, this.paneList);
  private cards = new Map<string, Card>();
  private headings = new Map<string, Heading>();

  constructor(private readonly model: Model) {
    model.changed.on(() => this.render());
    model.framesApplied.on(() => {
      for (const card of this.cards.values()) card.renderPreview();
    });
  }

  private render(): void {
    const { model, cards: previousCards } = this;
    const previousOffsets = new Map([...previousCards.values()].map((card) => [card, card.root.offsetTop]));
    // A card with a draft prompt stays visible regardless of its agent's status.
    const panesWithDrafts = model.panes.filter((pane) => previousCards.has(pane.pane_id) && hasDraft(pane));
    this.cards = new Map();
    for (const pane of new Set([...model.panesNeedingAttention, ...panesWithDrafts])) {
      const card = previousCards.get(pane.pane_id) ?? new Card(model, pane.pane_id);
      card.render(pane);
      this.cards.set(pane.pane_id, card);
    }
    const cards = [...this.cards.values()];
    setChildren(this.cardList, cards.length > 0 || !model.state ? cards.map(({ root }) => root) : [this.emptyMessage]);
    for (const card of cards)
      if (card.root.offsetTop !== previousOffsets.get(card)) card.question.disableChoicesTemporarily();
    this.renderOtherPanes(model.panes.filter(({ pane_id }) => !this.cards.has(pane_id)));
  }

  private renderOtherPanes(panes: PaneInfo[]): void {
    const previousHeadings = this.headings;
    this.headings = new Map(panes.map(({ pane_id }) => [pane_id, previousHeadings.get(pane_id) ?? new Heading()]));
    for (const pane of panes) this.headings.get(pane.pane_id)?.render(pane, this.model);
    setChildren(
      this.paneList,
      Array.from(this.headings.values(), ({ root }) => root),
    );
    this.panesTitle.hidden = panes.length === 0;
  }
}
