import { defineAttachedState } from '../../base/observed.ts';
import * as s from '../../base/schema.ts';
import type { ChangedLines, WorkspaceInfo, WorktreeStatus } from '../../protocol/records.ts';
import { createFieldFactory } from '../persistence/fields.ts';
import type { Feature } from '../session/feature.ts';

interface WorktreeState {
  worktree?: WorkspaceInfo['worktree'];
  changedLines?: ChangedLines;
  /** Not persisted, because it is computed again when a user attaches. */
  status?: WorktreeStatus;
}

export const getWorktreeState = defineAttachedState<WorktreeState>({});

const WorktreeSchema = s.object<NonNullable<WorkspaceInfo['worktree']>>({
  repo_key: ['repo_key', s.string],
  repo_name: ['repo_name', s.string],
  repo_root: ['repo_root', s.string],
  checkout_path: ['checkout_path', s.string],
  is_linked_worktree: ['is_linked_worktree', s.boolean],
});

const ChangedLinesSchema = s.object<ChangedLines>({
  added: ['added', s.number],
  removed: ['removed', s.number],
});

const fields = createFieldFactory(getWorktreeState);

export const worktreesFeature: Feature = {
  fields: {
    workspace: [
      fields.defineProperty('reboot', 'worktree', s.optional(WorktreeSchema), 'worktree'),
      fields.defineProperty('reboot', 'changedLines', s.optional(ChangedLinesSchema), 'changedLines'),
    ],
  },
  describeWorkspace(workspace) {
    const { worktree, changedLines, status } = getWorktreeState(workspace);
    return { worktree, changed_lines: changedLines, worktree_status: status };
  },
};
