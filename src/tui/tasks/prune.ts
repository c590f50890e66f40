import { formatCount } from '../../base/text.ts';
import type { PaneInfo } from '../../protocol/records.ts';
import type { App } from '../app.ts';
import { promptForConfirmation } from '../overlays/questions.ts';

/** Lists the merged worktrees of the workspace's repository, and removes them on confirmation. */
export async function confirmPrune(app: App, { workspace_id }: PaneInfo): Promise<void> {
  const prune = async (dry_run: boolean): Promise<{ branches: string[]; problems: string }> => {
    const { checkouts } = await app.connection.call('worktree.prune', { workspace_id, merged: true, dry_run });
    return {
      branches: checkouts.flatMap(({ outcome, branch }) => (outcome === 'kept' ? [] : [branch])),
      problems: checkouts.flatMap(({ branch, reason }) => (reason ? [`${branch} stays: ${reason}.`] : [])).join(' '),
    };
  };
  const { branches, problems } = await prune(true);
  if (branches.length === 0)
    return problems ? app.toasts.showError(problems) : app.toasts.showNotice('No worktree is merged');
  const question = `Remove the checkout, branch and workspace of ${branches.join(', ')}? ${problems}`;
  return promptForConfirmation(app, 'Remove the merged worktrees', question, async () =>
    app.toasts.showNotice(`Removed ${formatCount((await prune(false)).branches.length, 'worktree')}`),
  );
}
