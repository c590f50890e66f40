/** Orders workspaces so that worktrees follow their repository. */
import type { WorkspaceInfo } from '../protocol/records.ts';

export interface WorkspaceGroup {
  /** Absent for a repository that has only worktrees open. */
  parent?: WorkspaceInfo;
  worktrees: WorkspaceInfo[];
}

const isLinked = ({ worktree }: WorkspaceInfo): boolean => worktree?.is_linked_worktree === true;

export function groupWorkspaces(workspaces: readonly WorkspaceInfo[]): WorkspaceGroup[] {
  const worktreesByRoot = Map.groupBy(workspaces.filter(isLinked), ({ worktree }) => worktree?.repo_root);
  const parentRoots = new Set(workspaces.flatMap((workspace) => (isLinked(workspace) ? [] : [workspace.cwd])));
  return workspaces.flatMap((workspace): WorkspaceGroup[] => {
    const root = isLinked(workspace) ? (workspace.worktree?.repo_root as string) : workspace.cwd;
    const worktrees = worktreesByRoot.get(root) ?? [];
    if (isLinked(workspace) && (parentRoots.has(root) || worktrees.length === 0)) return [];
    worktreesByRoot.delete(root);
    return [{ parent: isLinked(workspace) ? undefined : workspace, worktrees }];
  });
}

export const listGroupedWorkspaces = (workspaces: readonly WorkspaceInfo[]): WorkspaceInfo[] =>
  groupWorkspaces(workspaces).flatMap(({ parent, worktrees }) => (parent ? [parent, ...worktrees] : worktrees));
