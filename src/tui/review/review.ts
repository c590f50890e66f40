/** The state and the actions of the review. Everything is read and written through the API. */
import { formatCount, getErrorMessage } from '../../base/text.ts';
import { isApiError } from '../../protocol/errors.ts';
import type { Params } from '../../protocol/methods.ts';
import { formatRevert } from '../../protocol/naming.ts';
import type { PaneInfo, WorkspaceInfo } from '../../protocol/records.ts';
import { getCommentTarget, type Review } from '../../protocol/review-items.ts';
import type { Key } from '../../screen/input/key.ts';
import type { App } from '../app.ts';
import { getPaneConnection, type ServerConnection } from '../connection.ts';
import type { Canvas } from '../draw/canvas.ts';
import { getListStep, isCancelKey, type Overlay } from '../overlays/overlay.ts';
import { TextEditor } from '../overlays/text-editor.ts';
import { openComparison } from '../tasks/comparison.ts';
import { openLanding } from '../tasks/landing.ts';
import { DiffList } from './diff-list.ts';
import { CHORD_ALIASES, REVIEW_COMMANDS } from './keys.ts';
import { drawReview } from './view.ts';

type Scope = Pick<Params<'review.diff'>, 'scope' | 'checkpoint'>;
type Target = { pane_id: string } | { workspace_id: string };

interface Draft {
  title: string;
  editor: TextEditor;
  save(text: string): Promise<unknown>;
}

export class ReviewOverlay implements Overlay {
  readonly list = new DiffList();
  page: 'diff' | 'files' | 'keys' = 'diff';
  keysOffset = 0;
  draft: Draft | undefined;
  question: { text: string; accept(): Promise<unknown> } | undefined;
  notice: { text: string; isError?: boolean } | undefined;
  /** The comments that were left unsaved, by title. */
  private readonly editors = new Map<string, TextEditor>();

  constructor(
    private readonly app: App,
    private readonly connection: ServerConnection,
    private target: Target,
    public review: Review,
    private readonly parent?: Overlay,
  ) {
    this.list.setReview(review, false);
  }

  /** The pane may change its directory, so the path is explicit. */
  private get params(): Target & { path: string } {
    return { ...this.target, path: this.review.path };
  }

  get workspace(): WorkspaceInfo | undefined {
    return this.connection.state.workspaces.find(
      ({ worktree, cwd }) => (worktree?.checkout_path ?? cwd) === this.review.path,
    );
  }

  get attempts(): WorkspaceInfo[] {
    const group = this.workspace?.worktree_status?.group;
    return group ? this.connection.state.workspaces.filter((other) => other.worktree_status?.group === group) : [];
  }

  draw(canvas: Canvas): void {
    drawReview(canvas, this);
  }

  handleKey(chord: string, key: Key): unknown {
    this.notice = undefined;
    const result = this.dispatchKey(CHORD_ALIASES[chord] ?? chord, key);
    if (!(result instanceof Promise)) return undefined;
    return result.catch((error) => {
      const hint = isApiError(error) && error.hint ? ` (${error.hint})` : '';
      if (this.app.overlay !== this) throw error;
      this.notice = { text: getErrorMessage(error) + hint, isError: true };
    });
  }

  paste(text: string): void {
    this.draft?.editor.insert(text);
  }

  private dispatchKey(chord: string, key: Key): unknown {
    const { draft, question, page, list } = this;
    const step = getListStep(chord, true);
    if (draft) {
      if (chord === 'enter') return this.saveDraft(draft);
      if (isCancelKey(chord)) this.draft = undefined;
      else draft.editor.handleKey(key);
    } else if (question) {
      this.question = undefined;
      if (chord === 'y') return question.accept();
    } else if (page !== 'diff') {
      if (!step) this.page = 'diff';
      else if (page === 'files') list.moveByFile(step);
      else this.keysOffset += step;
    } else if (isCancelKey(chord) || chord === 'q') this.app.setOverlay(this.parent);
    else if (step) list.move(step);
    else {
      const command = REVIEW_COMMANDS.find(({ chords }) => chords.includes(chord));
      return command?.run(this, command.chords[0] === chord ? 1 : -1);
    }
    return undefined;
  }

  showPage(page: ReviewOverlay['page']): void {
    this.page = page;
  }

  private async load(scope: Scope, keepsLine = false): Promise<void> {
    this.review = await this.connection.call('review.diff', { ...this.params, ...scope });
    this.list.setReview(this.review, keepsLine);
  }

  refresh(): Promise<void> {
    return this.load({ scope: this.review.scope, checkpoint: this.review.checkpoint }, true);
  }

  /** Keeps the diff as it was read, so that nothing unseen is later marked as reviewed. */
  private async reloadComments(): Promise<void> {
    const { from, to } = this.review;
    this.review.comments = (await this.connection.call('review.comments', { ...this.params, from, to })).comments;
    this.list.setReview(this.review, true);
  }

  async loadFile(): Promise<void> {
    const file = this.list.selectedItem?.file;
    if (!file || file.patch !== undefined) return;
    const { from, to } = this.review;
    file.patch = (await this.connection.call('review.patch', { ...this.params, from, to, file: file.path })).patch;
    this.list.setReview(this.review, true);
  }

  cycleScope(step: number): Promise<void> {
    const scopes: Review['scope'][] = ['base', 'unreviewed'];
    if (this.review.checkpoints.length > 0) scopes.push('turn');
    return this.load({ scope: scopes.at((scopes.indexOf(this.review.scope) + step) % scopes.length) });
  }

  /** From another scope, shows the last turn. */
  async moveByTurn(step: number): Promise<void> {
    const { checkpoint, checkpoints } = this.review;
    const turn = checkpoints[checkpoints.findIndex(({ number }) => number === checkpoint) + step];
    if (checkpoint === undefined) await this.load({ scope: 'turn' });
    else if (turn) await this.load({ checkpoint: turn.number });
  }

  async moveByAttempt(step: number): Promise<void> {
    const { attempts, workspace } = this;
    const attempt = workspace && attempts.at((attempts.indexOf(workspace) + step) % attempts.length);
    if (!attempt || attempt === workspace) throw new Error('this task has only one attempt');
    const target = { workspace_id: attempt.workspace_id };
    this.review = await this.connection.call('review.diff', target);
    this.target = target;
    this.editors.clear();
    this.list.setReview(this.review, false);
  }

  startComment(): void {
    const { connection, params } = this;
    const item = this.list.selectedItem;
    const target = item && getCommentTarget(this.review, item);
    if (item?.type === 'comment') {
      const { id, file, line, text } = item.comment;
      const save = (newText: string): Promise<unknown> =>
        connection.call('review.edit', { ...params, id, text: newText });
      this.draft = { title: `Edit the comment on ${file}:${line}`, editor: new TextEditor(text), save };
    } else if (target) {
      const title = `Comment on ${target.file}:${target.line}${target.revision === this.review.to ? '' : ' (removed)'}`;
      const editor = this.editors.getOrInsertComputed(title, () => new TextEditor(''));
      this.draft = { title, editor, save: (text) => connection.call('review.comment', { ...params, ...target, text }) };
    } else this.notice = { text: 'Select a line of a file to comment on it.' };
  }

  private async saveDraft({ title, editor, save }: Draft): Promise<void> {
    if (editor.value.trim()) await save(editor.value);
    this.editors.delete(title);
    this.draft = undefined;
    await this.reloadComments();
  }

  confirmDelete(): void {
    const item = this.list.selectedItem;
    if (item?.type !== 'comment') return;
    const accept = async (): Promise<void> => {
      await this.connection.call('review.delete', { ...this.params, id: item.comment.id });
      await this.reloadComments();
    };
    this.question = { text: 'Delete this comment?', accept };
  }

  async sendComments(): Promise<void> {
    const { comment_count } = await this.connection.call('review.send', { ...this.params, revision: this.review.to });
    if (this.app.overlay === this) this.app.setOverlay(this.parent);
    this.app.toasts.showNotice(`Sent ${formatCount(comment_count, 'comment')}`);
  }

  async markReviewed(): Promise<void> {
    await this.connection.call('review.mark', { ...this.params, revision: this.review.to });
    if (this.review.scope === 'unreviewed') await this.refresh();
    this.notice = { text: 'Marked as reviewed.' };
  }

  private listRevertibleTurns(direction: 'undo' | 'redo'): Review['checkpoints'] {
    const { checkpoint, checkpoints } = this.review;
    return checkpoints.filter(
      ({ number, undone }) => undone === (direction === 'redo') && number === (checkpoint ?? number),
    );
  }

  canRevert(direction: 'undo' | 'redo'): boolean {
    return this.listRevertibleTurns(direction).length > 0;
  }

  async confirmRevert(direction: 'undo' | 'redo'): Promise<void> {
    const turn = this.listRevertibleTurns(direction).at(direction === 'undo' ? -1 : 0);
    if (!turn) throw new Error(`there is no turn to ${direction}`);
    const accept = async (): Promise<void> => {
      const result = await this.connection.call(`checkpoint.${direction}`, { ...this.params, checkpoint: turn.number });
      await this.refresh();
      this.notice = { text: formatRevert(result) };
    };
    const subject = `turn ${turn.number}${turn.title ? ` (${turn.title})` : ''}`;
    const text = `${direction === 'undo' ? 'Undo' : 'Redo'} ${subject} in ${formatCount(turn.file_count, 'file')}? Later edits are kept.`;
    this.question = { text, accept };
  }

  /** The other dialogs act on the current host. */
  private async showHost(): Promise<string> {
    const { target, connection } = this;
    const pane = connection.state.panes.find((other) =>
      'pane_id' in target ? other.pane_id === target.pane_id : other.workspace_id === target.workspace_id,
    );
    if (!pane) throw new Error('the pane has closed');
    if (this.app.connection !== connection) await this.app.hosts.show(connection, pane.pane_id);
    return this.workspace?.workspace_id ?? pane.workspace_id;
  }

  async openComparison(): Promise<void> {
    await openComparison(this.app, { workspace_id: await this.showHost() });
  }

  async openLanding(): Promise<void> {
    await openLanding(this.app, await this.showHost(), this.review.path);
  }
}

export async function openReview(app: App, pane: PaneInfo, parent?: Overlay): Promise<void> {
  const [connection, target] = [getPaneConnection(pane), { pane_id: pane.pane_id }];
  const review = await connection.call('review.diff', target);
  app.setOverlay(new ReviewOverlay(app, connection, target, review, parent));
}
