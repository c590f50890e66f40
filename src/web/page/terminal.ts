import { getPaneName, isAgent } from '../../protocol/naming.ts';
import type { PaneInfo } from '../../protocol/records.ts';
import { ConversationView } from './conversation-view.ts';
import { createButton, createElement, setText } from './dom.ts';
import { Heading } from './heading.ts';
import { History } from './history.ts';
import { Keyboard } from './keyboard.ts';
import type { Model } from './model.ts';
import { buildPaneHash } from './pane-hash.ts';
import { PromptBox } from './prompt-box.ts';
import { Question } from './question.ts';
import { ReviewView } from './review-view.ts';
import { isBlankRow, RowList } from './rows.ts';

/** The cell width as a fraction of the font size, for the widest font in the style sheet. */
const CELL_WIDTH = 0.605;
const PADDING_PX = 24;
const FONT_PX = { minReadable: 9, max: 14 };
const END_THRESHOLD_PX = 8;

const canAcceptPrompts = (pane: PaneInfo): boolean =>
  pane.parked !== undefined || (isAgent(pane) && ['idle', 'working'].includes(pane.state));

/** A live view of one pane. The pane is not resized; its lines are wrapped or scaled to fit the page. */
export class Terminal {
  private readonly heading = new Heading();
  private readonly rows = new RowList();
  private readonly screen = Object.assign(createElement('div', 'screen', this.rows.root), { tabIndex: 0 });
  private readonly wrapButton = createButton('quiet', '', () => this.toggleWrap());
  private readonly prompt = new PromptBox('prompt', (text, recipientId) => this.sendText(text, recipientId));
  private readonly viewButton = createButton('quiet', '', () => this.toggleView());
  private readonly reviewButton = createButton('quiet writes', 'Diff', () => this.toggleReview());
  private readonly review: ReviewView;
  private readonly conversation: ConversationView;
  private readonly question: Question;
  private readonly keyboard: Keyboard;
  private readonly resizeObserver = new ResizeObserver(() => this.renderScreen());
  private readonly scroller = {
    root: this.screen,
    isFollowing: true,
    follow(): void {
      if (this.isFollowing) this.root.scrollTop = this.root.scrollHeight;
    },
  };
  private history: History | undefined;
  private wrapOverride: boolean | undefined;
  /** Unset until the user chooses between the conversation and the screen. */
  private conversationOverride: boolean | undefined;
  private pane: PaneInfo | undefined;
  readonly root: HTMLElement;

  constructor(
    private readonly model: Model,
    readonly paneId: string,
  ) {
    const { screen, scroller, prompt } = this;
    this.question = new Question(model);
    this.conversation = new ConversationView(model);
    this.review = new ReviewView(model, paneId, () => this.showReview(false));
    const followOutput = (): void => {
      scroller.isFollowing = true;
      scroller.follow();
    };
    this.keyboard = new Keyboard(model, paneId, screen, followOutput, (name, bytes) => this.sendKey(name, bytes));
    const backLink = Object.assign(createElement('a', 'back', '‹'), {
      href: buildPaneHash(),
      ariaLabel: 'Back to the inbox',
    });
    const header = createElement(
      'header',
      '',
      backLink,
      this.heading.root,
      this.wrapButton,
      this.viewButton,
      this.reviewButton,
    );
    this.root = createElement(
      'section',
      'terminal',
      header,
      this.review.root,
      screen,
      this.conversation.root,
      this.question.root,
      this.keyboard.root,
      prompt.root,
    );
    let lastScrollTop = 0;
    screen.onscroll = () => {
      const isAtEnd = screen.scrollHeight - screen.scrollTop - screen.clientHeight < END_THRESHOLD_PX;
      // New output may have been appended since the scroll that this event reports.
      if (isAtEnd || screen.scrollTop < lastScrollTop) scroller.isFollowing = isAtEnd;
      lastScrollTop = screen.scrollTop;
      void this.history?.update();
    };
    this.resizeObserver.observe(screen);
  }

  render(): void {
    const pane = this.model.panes.find(({ pane_id }) => pane_id === this.paneId);
    this.pane = pane;
    if (!pane) return;
    this.heading.render(pane, this.model);
    this.question.render(pane);
    this.question.root.hidden = pane.state !== 'blocked';
    const isPromptable = canAcceptPrompts(pane);
    const label = isPromptable
      ? `Prompt for ${getPaneName(pane)}`
      : pane.reason === 'auth'
        ? 'Password'
        : `Line for ${pane.command ?? 'the pane'}`;
    this.prompt.setRecipient(pane, label);
    // A dialog has its own box for text.
    this.prompt.root.hidden = pane.state === 'blocked' && pane.dialog !== undefined;
    this.prompt.field.spellcheck = isPromptable;
    this.prompt.field.setAttribute('autocorrect', isPromptable ? 'on' : 'off');
    const { conversation, dialog, state } = pane;
    const needsScreen = state === 'unknown' || (state === 'blocked' && !dialog);
    const showsConversation =
      conversation !== undefined &&
      (this.conversationOverride ?? (conversation.origin === 'transcript' && !needsScreen));
    this.screen.hidden = this.wrapButton.hidden = this.keyboard.root.hidden = showsConversation;
    this.conversation.root.hidden = !showsConversation;
    this.reviewButton.hidden = !pane.branch && this.review.root.hidden;
    this.viewButton.hidden = !conversation;
    setText(this.viewButton, showsConversation ? 'Screen' : 'Chat');
    if (showsConversation) this.conversation.render(pane);
  }

  renderScreen(): void {
    const { screen, model, paneId } = this;
    const mirror = model.screens.get(paneId);
    if (!mirror || screen.hidden) return;
    const { grid, cursor, cols } = mirror;
    const fittingPx = Math.min((screen.clientWidth - PADDING_PX) / cols / CELL_WIDTH, FONT_PX.max);
    const shouldWrap = this.wrapOverride ?? fittingPx < FONT_PX.minReadable;
    screen.classList.toggle('wrapped', shouldWrap);
    screen.style.fontSize = shouldWrap ? '' : `${fittingPx}px`;
    setText(this.wrapButton, shouldWrap ? 'Fit' : 'Wrap');
    const lastUsedRow = Math.max(
      grid.findLastIndex((row) => !isBlankRow(row)),
      cursor.visible ? cursor.y : 0,
    );
    this.rows.render(grid.slice(0, lastUsedRow + 1), cursor.visible ? cursor : undefined);
    if (!this.history?.adoptScreen(mirror)) {
      this.history?.root.remove();
      this.history = new History(model.connection, paneId, mirror, this.scroller);
      screen.prepend(this.history.root);
    }
    void this.history?.update();
    this.scroller.follow();
  }

  close(): void {
    this.resizeObserver.disconnect();
    this.root.remove();
  }

  private toggleWrap(): void {
    this.wrapOverride = !this.screen.classList.contains('wrapped');
    this.renderScreen();
  }

  private async toggleReview(): Promise<void> {
    const isOpening = this.review.root.hidden !== false;
    if (isOpening) await this.review.load();
    this.showReview(isOpening);
  }

  private showReview(isShown: boolean): void {
    this.review.root.hidden = !isShown;
    setText(this.reviewButton, isShown ? 'Close' : 'Diff');
  }

  private toggleView(): void {
    this.conversationOverride = !this.screen.hidden;
    this.render();
  }

  /** One line is typed, because an editor would insert a pasted command. Several lines are pasted, so none runs early. */
  private encodeText(text: string): string {
    return text.includes('\n') ? this.keyboard.encodePaste(text) : text;
  }

  /** Text for a dialog is sent without Enter, which would confirm the selected choice. */
  private sendText(text: string, recipient_id: string): Promise<unknown> {
    const { pane } = this;
    if (text && pane && canAcceptPrompts(pane))
      return this.model.connection.call('agent.prompt', { target: this.paneId, text, recipient_id });
    const isDialog = pane?.state === 'blocked' && pane.reason !== 'auth';
    return this.keyboard.sendInput(this.encodeText(text) + (isDialog ? '' : '\r'), recipient_id);
  }

  /** Tab completes, and Enter ends, the text in the box, so that text is sent first. */
  private sendKey(name: string, bytes: string): Promise<unknown> {
    const { pane, prompt, keyboard } = this;
    const followsText =
      (name === 'tab' || name === 'enter') &&
      prompt.field.value &&
      pane &&
      !canAcceptPrompts(pane) &&
      !prompt.root.hidden;
    return followsText
      ? prompt.send((text, recipientId) => keyboard.sendInput(this.encodeText(text) + bytes, recipientId))
      : keyboard.sendInput(bytes);
  }
}
