import * as z from 'zod';
import { method, Ok, reply } from '../method.ts';
import { PullRequest, WorktreeStatus } from '../records.ts';
import { checkoutParams, sourceParams } from './worktree.ts';

export const BranchParams = z.object({ ...sourceParams, ...checkoutParams });
const Text = z
  .string()
  .max(65_536)
  .regex(/^[^\0]*$/, 'must not contain a NUL byte');
const Message = Text.optional().describe("The commit message. Default: the task's title.");
const Into = z.string().min(1).optional().describe('The branch to merge into. Default: the base.');
const PullRequestReply = reply('pull_request', { pull_request: PullRequest, created: z.boolean().optional() });
const cli = { positional: ['branch'] };

export const landingMethods = {
  'worktree.status': method({
    summary: 'Compare a checkout with its base, and show what a merge would use.',
    effect: 'read',
    usesCallerCwd: true,
    params: BranchParams,
    result: reply('worktree_status', {
      path: z.string(),
      is_linked_worktree: z.boolean(),
      workspace_id: z.string().optional(),
      status: WorktreeStatus,
      into: z.string().optional().describe('The branch that it would be merged into.'),
      check: z.string().optional().describe("The repository's check."),
      remote: z.string().optional().describe('The remote that it would be pushed to.'),
    }),
    cli,
  }),
  'worktree.commit': method({
    summary: "Commit all of a checkout's uncommitted work.",
    effect: 'write',
    resumable: true,
    usesCallerCwd: true,
    params: BranchParams.extend({ message: Message }),
    result: reply('worktree_committed', { branch: z.string(), commit: z.string(), committed: z.boolean() }),
    cli,
  }),
  'worktree.update': method({
    summary: "Commit a checkout's work, and merge its base or other branches into it, unless they conflict.",
    effect: 'write',
    resumable: true,
    usesCallerCwd: true,
    params: BranchParams.extend({
      from: z.array(z.string().min(1)).max(10_000).optional().describe('A branch or commit. Default: the base.'),
    }),
    result: reply('worktree_updated', { branch: z.string(), commit: z.string(), up_to_date: z.boolean() }),
    cli,
  }),
  'worktree.merge': method({
    summary: "Commit a checkout's work, check the merged result, and merge it into its base.",
    effect: 'write',
    resumable: true,
    usesCallerCwd: true,
    params: BranchParams.extend({
      message: Message,
      into: Into,
      check: z.boolean().optional().describe("Run the repository's check. On by default; --no-check skips it."),
    }),
    result: reply('worktree_merged', {
      branch: z.string(),
      into: z.string(),
      is_linked_worktree: z.boolean(),
      path: z.string(),
      commit: z.string().describe('The commit of `into` after the merge.'),
      committed: z.boolean().describe('There was uncommitted work.'),
      checked: z.boolean(),
      up_to_date: z.boolean().describe('`into` already had every commit of the branch.'),
    }),
    cli,
  }),
  'worktree.cancel_merge': method({
    summary: 'Stop a merge that has not reached its target.',
    effect: 'write',
    usesCallerCwd: true,
    params: BranchParams,
    result: Ok,
    cli,
  }),
  'worktree.pull_request': method({
    summary: "Commit a checkout's work, push its branch, and open a pull request with `gh` unless one is open.",
    effect: 'write',
    resumable: true,
    usesCallerCwd: true,
    params: BranchParams.extend({
      message: Message,
      into: Into,
      title: Text.min(1).optional().describe("Default: the task's title, or else from the commits."),
      body: Text.optional().describe('Default: from the commits.'),
      draft: z.boolean().optional().describe('Open it as a draft.'),
    }),
    result: PullRequestReply,
    cli: { ...cli, command: 'worktree pr' },
  }),
  'worktree.checks': method({
    summary: "Show a branch's pull request and its checks, through `gh`.",
    // It uses the user's credentials, which a read-only client may not.
    effect: 'write',
    resumable: true,
    usesCallerCwd: true,
    params: BranchParams,
    result: PullRequestReply,
    cli,
  }),
  'worktree.prune': method({
    summary: 'Remove each merged checkout with its branch and workspace, unless it is in use or files would be lost.',
    effect: 'write',
    resumable: true,
    usesCallerCwd: true,
    params: z.object({
      ...sourceParams,
      merged: z.boolean().describe('Select the checkouts whose branch is merged into its base.'),
      dry_run: z.boolean().optional().describe('Only list them.'),
    }),
    result: reply('worktree_pruned', {
      checkouts: z.array(
        z.object({
          branch: z.string(),
          outcome: z.enum(['removed', 'removable', 'kept']),
          path: z.string(),
          reason: z.string().optional(),
        }),
      ),
    }),
  }),
};
