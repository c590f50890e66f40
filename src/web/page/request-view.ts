/** A dialog's whole request in a scrollable box, which marks what is out of view or unknown. */
import type { Dialog } from '../../protocol/conversation.ts';
import { INCOMPLETE_REQUEST_NOTICE } from '../../protocol/conversation-text.ts';
import { createButton, createElement } from './dom.ts';
import { drawCode, drawProse } from './text-blocks.ts';

const END_TOLERANCE_PX = 4;
const PAGE_RATIO = 0.9;

export class RequestView {
  private readonly box = Object.assign(createElement('div', 'request-text'), { tabIndex: 0 });
  private readonly earlierMark = createElement('p', 'more', '↑ more above');
  private readonly moreButton = createButton('quiet more', '↓ more below', () =>
    this.box.scrollBy(0, this.box.clientHeight * PAGE_RATIO),
  );
  private readonly incompleteMark = createElement('p', 'warning', `⚠ ${INCOMPLETE_REQUEST_NOTICE}.`);
  readonly root = createElement('div', 'request', this.earlierMark, this.box, this.moreButton, this.incompleteMark);
  private hasReachedEnd = false;

  constructor() {
    this.box.onscroll = () => this.updateMarks();
    new ResizeObserver(() => this.updateMarks()).observe(this.box);
  }

  /** Why the request may not have been read in full, if that is so. */
  get unreadReason(): string | undefined {
    this.updateMarks();
    if (!this.incompleteMark.hidden) return INCOMPLETE_REQUEST_NOTICE;
    return this.hasReachedEnd ? undefined : 'You have not scrolled to the end of the request';
  }

  render({ request, question }: Dialog): void {
    const { kind = 'question', text = question, details = [], complete = false } = request ?? {};
    const isCode = kind === 'command' || kind === 'edit';
    this.box.replaceChildren(
      ...details.map((detail) => drawProse(detail, 'detail')),
      isCode ? drawCode(text, kind === 'edit') : drawProse(text, kind === 'question' ? 'asked' : ''),
    );
    this.root.dataset.kind = kind;
    this.box.scrollTop = 0;
    this.hasReachedEnd = false;
    this.incompleteMark.hidden = complete;
    this.updateMarks();
  }

  private updateMarks(): void {
    const { scrollTop, scrollHeight, clientHeight } = this.box;
    const isAtEnd = scrollHeight - scrollTop - clientHeight < END_TOLERANCE_PX;
    // A box that is not displayed has no height.
    this.hasReachedEnd ||= isAtEnd && clientHeight > 0;
    // The marks keep their space while the box scrolls, so that the buttons below do not move.
    this.earlierMark.hidden = this.moreButton.hidden = scrollHeight - clientHeight < END_TOLERANCE_PX;
    this.earlierMark.style.visibility = scrollTop > 0 ? '' : 'hidden';
    this.moreButton.style.visibility = isAtEnd ? 'hidden' : '';
  }
}
