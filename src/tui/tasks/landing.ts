/** The state and the actions of the dialog that merges a branch or opens its pull request. */
import { getErrorMessage } from '../../base/text.ts';
import { buildSendBackPrompt, findWorktreeAgent, isBranchFailure } from '../../client/send-back.ts';
import { isApiError } from '../../protocol/errors.ts';
import type { Result } from '../../protocol/methods.ts';
import type { PaneInfo, PullRequest } from '../../protocol/records.ts';
import type { Key } from '../../screen/input/key.ts';
import type { App } from '../app.ts';
import type { ServerConnection } from '../connection.ts';
import type { Canvas } from '../draw/canvas.ts';
import { getListStep, isCancelKey, type Overlay } from '../overlays/overlay.ts';
import { TextField } from '../overlays/text-field.ts';
import { drawLanding } from './landing-view.ts';

export type LandingStep =
  | { type: 'choose' }
  | { type: 'busy'; description: string; isMerge?: boolean }
  | { type: 'failed'; error: unknown }
  | { type: 'merged'; summary: string }
  /** Removal was refused, because it would lose files or end a process. */
  | { type: 'force'; reason: string }
  | { type: 'pull request'; pullRequest: PullRequest };

export interface LandingChoice {
  label: string;
  run(): void;
}

/** Dialogs that were closed during their action, by the path of their checkout. Reopening one shows its outcome. */
const hiddenDialogs = new WeakMap<ServerConnection, Map<string, Landing>>();

export class Landing implements Overlay {
  step: LandingStep = { type: 'choose' };
  readonly message: TextField;
  choiceIndex = 0;
  /** The number of lines by which a long error or list of checks is scrolled. */
  scrollOffset = 0;

  constructor(
    private readonly app: App,
    readonly connection: ServerConnection,
    private readonly workspaceId: string,
    readonly checkout: Result<'worktree.status'>,
  ) {
    const { status, into } = checkout;
    this.message = new TextField(status.task);
    if (status.merged) this.step = { type: 'merged', summary: `${status.branch} is merged into ${into}.` };
  }

  private get params(): { workspace_id: string; cwd: string; path: string } {
    const { path } = this.checkout;
    return { workspace_id: this.workspaceId, cwd: path, path };
  }

  get agent(): PaneInfo | undefined {
    return findWorktreeAgent(this.connection.state.panes, this.checkout);
  }

  get choices(): LandingChoice[] {
    const { into, remote, status } = this.checkout;
    const message = (status.dirty > 0 && this.message.value.trim()) || undefined;
    const pushLabel = status.pull_request
      ? `Push to pull request #${status.pull_request.number}`
      : `Push to ${remote} and open a pull request`;
    const remoteChoices = [
      {
        label: pushLabel,
        run: () =>
          this.showPullRequest(`Pushing to ${remote}`, () =>
            this.connection.call('worktree.pull_request', { ...this.params, message }),
          ),
      },
      { label: "Show the pull request's checks", run: () => this.showChecks() },
    ];
    return [{ label: `Merge into ${into}`, run: () => this.merge(message) }, ...(remote ? remoteChoices : [])];
  }

  draw(canvas: Canvas): void {
    drawLanding(canvas, this);
  }

  handleKey(chord: string, key: Key): unknown {
    const { step, app, choices } = this;
    if (isCancelKey(chord) || (chord === 'n' && (step.type === 'merged' || step.type === 'force')))
      return app.setOverlay(undefined);
    const listStep = getListStep(chord, step.type !== 'choose') || Number(chord === 'tab');
    if (step.type === 'choose') {
      if (chord === 'enter') return choices[this.choiceIndex]?.run();
      if (listStep) this.choiceIndex = (this.choiceIndex + Math.sign(listStep) + choices.length) % choices.length;
      else if (this.checkout.status.dirty > 0) this.message.handleKey(key);
    } else if (listStep) this.scrollOffset += listStep;
    else if (step.type === 'busy' && step.isMerge && chord === 'x')
      return this.connection.call('worktree.cancel_merge', this.params);
    else if (step.type === 'failed' && chord === 's') this.sendBack(step.error);
    else if (step.type === 'failed' && chord === 'enter')
      return openLanding(app, this.workspaceId, this.checkout.path, this);
    else if (step.type === 'merged' && chord === 'y' && this.checkout.is_linked_worktree) this.remove(false);
    else if (step.type === 'force' && chord === 'shift+d') this.remove(true);
    else if (step.type === 'pull request' && chord === 'r') this.showChecks();
    return undefined;
  }

  paste(text: string): void {
    if (this.step.type === 'choose' && this.checkout.status.dirty > 0) this.message.insert(text);
  }

  /** Runs `action` in the background. If it returns no step, the dialog closes. */
  private async runAction(
    description: string,
    action: () => Promise<LandingStep | undefined>,
    isMerge = false,
  ): Promise<void> {
    const { app, connection, checkout } = this;
    const dialogs = hiddenDialogs.get(connection) ?? new Map<string, Landing>();
    hiddenDialogs.set(connection, dialogs.set(checkout.path, this));
    this.step = { type: 'busy', description, isMerge };
    const step = await action().catch((error): LandingStep => ({ type: 'failed', error }));
    const isShown = app.overlay === this;
    if (isShown || step?.type !== 'failed') dialogs.delete(checkout.path);
    if (step) Object.assign(this, { step, scrollOffset: step.type === 'failed' ? Number.POSITIVE_INFINITY : 0 });
    if (isShown) app.setOverlay(step && this);
    else if (step?.type === 'failed') app.toasts.showError(step.error);
    else if (step?.type === 'force') app.toasts.showError(step.reason);
    else if (step)
      app.toasts.showNotice(
        step.type === 'merged' ? step.summary : `Pull request of ${checkout.status.branch} is ready`,
      );
  }

  private merge(message: string | undefined): void {
    const runMerge = async (): Promise<LandingStep> => {
      const { branch, into, checked, up_to_date } = await this.connection.call('worktree.merge', {
        ...this.params,
        message,
      });
      const summary = up_to_date
        ? `${into} already has every commit of ${branch}.`
        : `Merged ${branch} into ${into}.${checked ? ' The check passed.' : ''}`;
      return { type: 'merged', summary };
    };
    void this.runAction('Merging', runMerge, true);
  }

  private showPullRequest(description: string, call: () => Promise<Result<'worktree.checks'>>): void {
    void this.runAction(description, async () => ({ type: 'pull request', pullRequest: (await call()).pull_request }));
  }

  private showChecks(): void {
    this.showPullRequest('Asking gh', () => this.connection.call('worktree.checks', this.params));
  }

  private sendBack(error: unknown): void {
    const { agent, connection } = this;
    if (!agent || !isBranchFailure(error)) return;
    void this.runAction('Sending it to the agent', async () => {
      await connection.call('agent.prompt', { target: agent.terminal_id, text: buildSendBackPrompt(error) });
      return undefined;
    });
  }

  private remove(force: boolean): void {
    const { connection, app } = this;
    void this.runAction('Removing', async () => {
      const { repo_root } = (await connection.call('worktree.list', { cwd: this.checkout.path })).source;
      // The client exits with the last pane.
      if (connection.state.workspaces.every(({ workspace_id }) => workspace_id === this.checkout.workspace_id))
        await connection.call('workspace.create', { cwd: repo_root, profile: connection.workspace?.profile });
      try {
        await connection.call('worktree.remove', { ...this.params, delete_branch: true, force });
      } catch (error) {
        if (!isApiError(error, 'dirty_worktree_requires_force') && !isApiError(error, 'worktree_in_use')) throw error;
        return { type: 'force', reason: getErrorMessage(error) };
      }
      app.toasts.showNotice(`Removed ${this.checkout.status.branch}`);
      return undefined;
    });
  }
}

/** `previous` is a dialog whose commit message is kept. */
export async function openLanding(
  app: App,
  workspace_id: string,
  cwd: string | undefined,
  previous?: Landing,
): Promise<void> {
  const { connection } = app;
  const checkout = await connection.call('worktree.status', { workspace_id, cwd });
  const hiddenDialog = hiddenDialogs.get(connection)?.get(checkout.path);
  if (hiddenDialog?.step.type === 'failed') hiddenDialogs.get(connection)?.delete(checkout.path);
  if (!checkout.into)
    return app.toasts.showError(
      `${checkout.status.branch} has no base branch. Name a target with \`covey worktree merge --into\`.`,
    );
  return app.setOverlay(
    hiddenDialog ??
      Object.assign(new Landing(app, connection, workspace_id, checkout), previous && { message: previous.message }),
  );
}
