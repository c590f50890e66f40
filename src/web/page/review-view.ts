/** The diff of a pane's checkout, with its comments. */
import { formatCount } from '../../base/text.ts';
import type { ReviewComment, ReviewFile } from '../../protocol/methods/review.ts';
import {
  buildFileItems,
  describeScope,
  getCommentTarget,
  listReviewFiles,
  markChangedWords,
  type Review,
  type ReviewItem,
  STATUS_LETTERS,
} from '../../protocol/review-items.ts';
import { revealInvisibleCharacters } from '../../screen/wrap.ts';
import { createButton, createElement, setText, showError, showToast } from './dom.ts';
import type { Model } from './model.ts';
import { drawProse } from './text-blocks.ts';

/** The number of lines that are drawn at once, and up to which files start expanded. */
const PAGE_LINES = 1000;
const SIGNS: Record<string, string> = { added: '+', removed: '-' };

export class ReviewView {
  private readonly scopeSelect = Object.assign(createElement('select'), { ariaLabel: 'Changes to show' });
  private readonly sendButton = createButton('primary', '', () => this.sendComments());
  private readonly list = createElement('div', 'review-files');
  private readonly editorTitle = createElement('p', 'detail');
  private readonly textArea = Object.assign(createElement('textarea'), { rows: 2, ariaLabel: 'Comment' });
  private readonly saveButton = createButton('primary', 'Save', () => this.saveComment());
  private readonly editor = createElement(
    'div',
    'prompt',
    this.editorTitle,
    this.textArea,
    this.saveButton,
    createButton('quiet', 'Cancel', () => this.closeEditor()),
  );
  private readonly actions = createElement(
    'div',
    'review-bar',
    createButton('quiet', 'Mark reviewed', () => this.markReviewed()),
    this.sendButton,
  );
  readonly root = createElement(
    'div',
    'review',
    createElement(
      'div',
      'review-bar',
      this.scopeSelect,
      createButton('quiet', 'Refresh', () => this.load()),
    ),
    this.list,
    this.editor,
    this.actions,
  );
  private review: Review | undefined;
  /** The number of items that are drawn of each expanded file. */
  private readonly itemCounts = new Map<string, number>();
  private onSave: ((text: string) => Promise<unknown>) | undefined;

  constructor(
    private readonly model: Model,
    private readonly paneId: string,
    private readonly onSent: () => void,
  ) {
    this.root.hidden = this.editor.hidden = true;
    this.scopeSelect.onchange = () => this.load().catch(showError);
  }

  private get params(): { pane_id: string } {
    return { pane_id: this.paneId };
  }

  async load(): Promise<void> {
    const value = this.scopeSelect.value || 'base';
    const scope =
      value === 'base' || value === 'unreviewed' ? ({ scope: value } as const) : { checkpoint: Number(value) };
    const review = await this.model.connection.call('review.diff', { ...this.params, ...scope });
    if (value !== (this.scopeSelect.value || 'base')) return;
    this.review = review;
    const createOption = (optionValue: string, fields: Partial<Review>): HTMLOptionElement =>
      new Option(describeScope({ ...review, ...fields }), optionValue, false, optionValue === value);
    this.scopeSelect.replaceChildren(
      ...(['base', 'unreviewed'] as const).map((name) => createOption(name, { scope: name })),
      ...review.checkpoints
        .toReversed()
        .map(({ number }) => createOption(`${number}`, { scope: 'turn', checkpoint: number })),
    );
    this.itemCounts.clear();
    let lineCount = 0;
    for (const { path, added, removed } of listReviewFiles(review)) {
      lineCount += added + removed + 1;
      if (lineCount <= PAGE_LINES || this.itemCounts.size === 0) this.itemCounts.set(path, PAGE_LINES);
    }
    this.render(review);
  }

  private render(review: Review): void {
    const { scrollTop } = this.list;
    const files = listReviewFiles(review);
    const omitted = review.omitted.join(', ');
    this.list.replaceChildren(
      ...(omitted ? [drawProse(`Not compared (oversized or a repository): ${omitted}`, 'warning')] : []),
      ...(files.length > 0
        ? files.map((file) => this.drawFile(review, file))
        : [createElement('p', 'empty', 'No changes')]),
    );
    this.list.scrollTop = scrollTop;
    this.sendButton.disabled = review.comments.length === 0;
    setText(
      this.sendButton,
      review.comments.length ? `Send ${formatCount(review.comments.length, 'comment')}` : 'Tap a line to comment',
    );
  }

  private drawFile(review: Review, file: ReviewFile): HTMLElement {
    const { path, status, added, removed } = file;
    const commentCount = review.comments.filter((comment) => comment.file === path).length;
    const summary = createElement(
      'summary',
      '',
      createElement('b', '', `${STATUS_LETTERS[status]} ${revealInvisibleCharacters(path)}`),
      commentCount > 0 ? createElement('span', 'warning', formatCount(commentCount, 'comment')) : '',
      createElement('span', 'added', `+${added}`),
      createElement('span', 'removed', `-${removed}`),
    );
    const itemCount = this.itemCounts.get(path) ?? 0;
    const details = Object.assign(createElement('details', '', summary), { open: itemCount > 0 });
    const showItems = (count: number): void => {
      this.itemCounts.set(path, count);
      details.replaceWith(this.drawFile(review, file));
    };
    summary.onclick = (event) => {
      event.preventDefault();
      showItems(itemCount > 0 ? 0 : PAGE_LINES);
    };
    if (itemCount === 0) return details;
    const items = buildFileItems(file, review.comments).slice(1);
    details.append(...items.slice(0, itemCount).map((item) => this.drawItem(review, item)));
    if (items.length > itemCount)
      details.append(
        createButton('quiet', `Show more of ${items.length} lines`, () => showItems(itemCount + PAGE_LINES)),
      );
    const loadPatch = async (): Promise<void> => {
      const { from, to } = review;
      file.patch = (await this.model.connection.call('review.patch', { ...this.params, from, to, file: path })).patch;
      showItems(itemCount);
    };
    if (file.patch === undefined) details.append(createButton('quiet', 'Load this large file', loadPatch));
    return details;
  }

  private drawItem(review: Review, item: ReviewItem): HTMLElement {
    if (item.type === 'comment') return this.drawComment(item.comment, item.isDetached);
    if (item.type !== 'line') return drawProse(item.type === 'note' ? item.text : '', 'detail');
    const { kind, oldLine, newLine } = item.line;
    const words = markChangedWords(item.line, item.counterpart).map(({ text, isChanged }) =>
      isChanged
        ? createElement('mark', '', revealInvisibleCharacters(text))
        : revealInvisibleCharacters(text.replace(/\r$/, '')),
    );
    const gutter =
      kind === 'hunk' || kind === 'note' ? '' : `${kind === 'removed' ? oldLine : newLine} ${SIGNS[kind] ?? ' '}`;
    const row = createElement(
      'div',
      `diff-line ${kind}`,
      createElement('span', '', gutter),
      createElement('span', '', ...words),
    );
    const target = getCommentTarget(review, item);
    if (target)
      row.onclick = () => {
        // A tap that ends a selection is not a request to comment.
        if (getSelection()?.type === 'Range') return;
        this.openEditor(`Comment on ${target.file}:${target.line}`, row, (text) =>
          this.model.connection.call('review.comment', { ...this.params, ...target, text }),
        );
      };
    return row;
  }

  private drawComment({ id, file, line, outdated, quote, text }: ReviewComment, isDetached: boolean): HTMLElement {
    const { connection } = this.model;
    const editComment = (): void => {
      if (this.textArea.value.trim()) throw new Error('Save or cancel the other comment first.');
      this.textArea.value = text;
      this.openEditor(`Edit the comment on ${file}:${line}`, element, (newText) =>
        connection.call('review.edit', { ...this.params, id, text: newText }),
      );
    };
    const deleteComment = async (): Promise<void> => {
      if (!confirm('Delete this comment?')) return;
      await connection.call('review.delete', { ...this.params, id });
      await this.reloadComments();
    };
    const element = createElement(
      'div',
      'review-comment',
      outdated || isDetached ? drawProse(`line ${line}${outdated ? ' was' : ''}: ${quote}`, 'detail') : '',
      drawProse(text, ''),
      createButton('quiet', 'Edit', editComment),
      createButton('quiet', 'Delete', deleteComment),
    );
    return element;
  }

  /** Text that is already in the editor moves to the new line. */
  private openEditor(title: string, subject: HTMLElement, onSave: (text: string) => Promise<unknown>): void {
    this.list.querySelector('.selected')?.classList.remove('selected');
    subject.classList.add('selected');
    setText(this.editorTitle, title);
    this.onSave = onSave;
    this.editor.hidden = false;
    this.actions.hidden = true;
    this.textArea.focus();
    subject.scrollIntoView({ block: 'nearest' });
  }

  private closeEditor(): void {
    this.list.querySelector('.selected')?.classList.remove('selected');
    this.textArea.value = '';
    this.editor.hidden = true;
    this.actions.hidden = false;
  }

  private async saveComment(): Promise<void> {
    this.saveButton.disabled = true;
    try {
      if (this.textArea.value.trim()) await this.onSave?.(this.textArea.value);
    } finally {
      this.saveButton.disabled = false;
    }
    this.closeEditor();
    await this.reloadComments();
  }

  private async reloadComments(): Promise<void> {
    const { review } = this;
    if (!review) return;
    const { from, to } = review;
    review.comments = (await this.model.connection.call('review.comments', { ...this.params, from, to })).comments;
    if (review === this.review) this.render(review);
  }

  private async markReviewed(): Promise<void> {
    await this.model.connection.call('review.mark', { ...this.params, revision: this.review?.to });
    showToast('Marked as reviewed');
    if (this.review?.scope === 'unreviewed') await this.load();
  }

  private async sendComments(): Promise<void> {
    this.sendButton.disabled = true;
    try {
      const sent = await this.model.connection.call('review.send', { ...this.params, revision: this.review?.to });
      showToast(`Sent ${formatCount(sent.comment_count, 'comment')}`);
      this.onSent();
    } finally {
      this.sendButton.disabled = false;
    }
  }
}
