import * as z from 'zod';
import {
  Focus,
  Label,
  launchParams,
  memoryParams,
  method,
  Ok,
  OptionalPaneRef,
  reply,
  WorkspaceRef,
} from '../method.ts';
import { PaneInfo, TabInfo, WorkspaceInfo, WorktreeInfo } from '../records.ts';

export const sourceParams = {
  workspace_id: WorkspaceRef.optional(),
  cwd: launchParams.cwd.describe('A directory of the repository, instead of a workspace.'),
};
export const checkoutParams = {
  branch: z.string().min(1).optional().describe('The branch of the checkout.'),
  path: z.string().min(1).optional().describe('The directory of the checkout.'),
};
const openParams = { ...sourceParams, ...checkoutParams, label: Label.optional(), focus: Focus, ...memoryParams };
const openResultFields = { workspace: WorkspaceInfo, tab: TabInfo, root_pane: PaneInfo, worktree: WorktreeInfo };

export const worktreeMethods = {
  'worktree.create': method({
    summary: 'Check out a branch in a separate directory, set it up, and open a workspace there.',
    effect: 'write',
    opensPane: 'new-workspace',
    usesCallerCwd: true,
    params: z.object({
      ...openParams,
      base: z
        .string()
        .optional()
        .describe('The branch to start from and merge into. Default: the remote branch of that name, or HEAD.'),
    }),
    result: reply('worktree_created', openResultFields),
    cli: { startsServer: true, positional: ['branch'] },
  }),
  'worktree.suggest_base': method({
    summary: "Suggest a new branch's start point: the default branch. There is none if the branch exists.",
    effect: 'read',
    usesCallerCwd: true,
    params: z.object({ ...sourceParams, branch: checkoutParams.branch }),
    result: reply('worktree_base', { base: z.string().optional() }),
    cli: false,
  }),
  'worktree.open': method({
    summary: 'Open a workspace on an existing checkout, unless one is open.',
    effect: 'write',
    opensPane: 'new-workspace',
    usesCallerCwd: true,
    params: z.object(openParams),
    result: reply('worktree_opened', { ...openResultFields, already_open: z.boolean() }),
    cli: { startsServer: true, positional: ['branch'] },
  }),
  'worktree.list': method({
    summary: "List a repository's checkouts.",
    effect: 'read',
    usesCallerCwd: true,
    params: z.object({
      ...sourceParams,
      status: z.boolean().optional().describe('Compare each with its base. On by default on a terminal.'),
    }),
    result: reply('worktree_list', {
      source: z.object({
        repo_key: z.string(),
        repo_name: z.string(),
        repo_root: z.string(),
        source_checkout_path: z.string(),
        source_workspace_id: z.string().optional(),
      }),
      worktrees: z.array(WorktreeInfo),
    }),
  }),
  'worktree.remove': method({
    summary: 'Delete a checkout and close its workspace. By default the branch stays.',
    effect: 'write',
    usesCallerCwd: true,
    cli: { positional: ['branch'] },
    params: z.object({
      ...sourceParams,
      ...checkoutParams,
      force: z.boolean().optional().describe('Remove it even if it is in use or files would be lost.'),
      delete_branch: z.boolean().optional().describe('Also delete the branch, which must be merged.'),
    }),
    result: reply('worktree_removed', {
      workspace_id: z.string(),
      path: z.string(),
      forced: z.boolean(),
      deleted_branch: z.string().optional(),
    }),
  }),
  'worktree.diff': method({
    summary: "Show the git diff of a pane's checkout, in git's pager over the panes.",
    effect: 'write',
    opensPane: 'target-workspace',
    params: z.object({ pane_id: OptionalPaneRef, ...memoryParams }),
    result: Ok,
  }),
};
