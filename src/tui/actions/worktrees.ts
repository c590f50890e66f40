/** Actions that open and remove an existing worktree. */
import type { PaneInfo } from '../../protocol/records.ts';
import type { App } from '../app.ts';
import { abbreviatePath } from '../labels.ts';
import { Picker } from '../overlays/picker.ts';
import { promptForConfirmation } from '../overlays/questions.ts';

export async function pickWorktree(app: App, { workspace_id }: PaneInfo): Promise<void> {
  const { connection } = app;
  const { worktrees } = await connection.call('worktree.list', { workspace_id });
  const choices = worktrees
    .filter(({ is_bare, is_prunable }) => !is_bare && !is_prunable)
    .map(({ path, branch, label }) => ({
      label: branch ?? label,
      detail: abbreviatePath(connection, path),
      onSelect: () => connection.call('worktree.open', { workspace_id, path, focus: true }),
    }));
  app.setOverlay(new Picker(app, 'Open a worktree', choices, 'The repository has no checkouts.'));
}

export function confirmWorktreeRemoval(app: App, { workspace_id }: PaneInfo): void {
  const { connection } = app;
  const worktree = connection.workspace?.worktree;
  if (!worktree?.is_linked_worktree) {
    app.toasts.showNotice('This workspace is not a linked worktree');
    return;
  }
  const question = `This deletes ${abbreviatePath(connection, worktree.checkout_path)} and closes its workspace. The branch stays.`;
  promptForConfirmation(app, 'Remove the worktree?', question, () =>
    connection.call('worktree.remove', { workspace_id }),
  );
}
