import * as z from 'zod';
import { AgentRef, method, Ok, reply } from '../method.ts';
import { Conflict } from '../records.ts';
import { checkoutParams, sourceParams } from './worktree.ts';

const CheckoutParams = z.object({
  pane_id: z.string().optional().describe('A pane in the checkout, instead of a workspace.'),
  ...sourceParams,
  ...checkoutParams,
});
export type CheckoutParams = z.infer<typeof CheckoutParams>;

const CheckpointNumber = z.int().min(1).optional();
const Revision = z.string().regex(/^([0-9a-f]{40}|[0-9a-f]{64})$/, 'must be the `from` or `to` of a review');
const CommentText = z.string().trim().min(1).max(20_000).describe('The comment.');
const CommentId = z.int().min(1).describe('The id of a comment.');

const Checkpoint = z.object({
  number: z.int().describe('Counts the turns that changed this checkout.'),
  time_ms: z.number(),
  agent: z.string().optional(),
  title: z.string().optional().describe('The start of the prompt.'),
  file_count: z.int(),
  undone: z.boolean(),
});
export type Checkpoint = z.infer<typeof Checkpoint>;

const ReviewFile = z.object({
  path: z.string().describe('In a name that is not UTF-8, each non-ASCII byte is written as \\xNN.'),
  old_path: z.string().optional(),
  status: z.enum(['added', 'deleted', 'modified', 'renamed']),
  added: z.int(),
  removed: z.int(),
  note: z.string().optional().describe('A change that has no lines, such as that of a binary file or a mode.'),
  patch: z.string().optional().describe('The hunks. Absent past the size limit; request it with `file`.'),
});
export type ReviewFile = z.infer<typeof ReviewFile>;

const ReviewComment = z.object({
  id: z.int(),
  file: z.string(),
  line: z.int(),
  side: z.enum(['new', 'old']).describe('`old` is a line that the diff removes.'),
  outdated: z.boolean().describe('The line has been changed or removed; `line` is the nearest one.'),
  quote: z.string().describe('The line as it was when the comment was written.'),
  text: z.string(),
});
export type ReviewComment = z.infer<typeof ReviewComment>;

const REVIEW_SCOPES = ['base', 'unreviewed', 'turn'] as const;

const RevertReply = reply('checkpoint_reverted', {
  checkpoint: Checkpoint,
  files: z.array(z.string()).describe('The files that were changed.'),
  skipped: z
    .array(z.string())
    .describe('Left as they are: submodules, ignored or oversized files, and files that may have your edit.'),
});

export const reviewMethods = {
  'worktree.conflicts': method({
    summary:
      "Name the files in which a repository's checkouts conflict with each other or their base, uncommitted work included.",
    effect: 'read',
    usesCallerCwd: true,
    tool: true,
    params: CheckoutParams,
    result: reply('worktree_conflicts', {
      worktrees: z.array(
        z.object({
          path: z.string(),
          label: z.string().describe('The branch, or the name of the directory.'),
          conflicts: z.array(Conflict),
          error: z.string().optional().describe('Why the checkout could not be compared.'),
        }),
      ),
    }),
    cli: { positional: ['branch'] },
  }),
  'checkpoint.list': method({
    summary: 'List the recorded turns that changed a checkout, oldest first.',
    effect: 'read',
    usesCallerCwd: true,
    params: CheckoutParams,
    result: reply('checkpoint_list', {
      checkpoints: z.array(Checkpoint),
      error: z.string().optional().describe('Why the last turn could not be recorded.'),
    }),
  }),
  'checkpoint.undo': method({
    summary: "Revert a turn's changes to the files, and keep all later edits.",
    effect: 'write',
    usesCallerCwd: true,
    params: CheckoutParams.extend({ checkpoint: CheckpointNumber.describe('Default: the last that is not undone.') }),
    result: RevertReply,
    cli: { positional: ['checkpoint'] },
  }),
  'checkpoint.redo': method({
    summary: "Apply an undone turn's changes again, and keep all later edits.",
    effect: 'write',
    usesCallerCwd: true,
    params: CheckoutParams.extend({ checkpoint: CheckpointNumber.describe('Default: the one undone last.') }),
    result: RevertReply,
    cli: { positional: ['checkpoint'] },
  }),
  'review.diff': method({
    summary: "Show a checkout's changes, uncommitted work included, and its unsent comments.",
    effect: 'read',
    usesCallerCwd: true,
    tool: true,
    params: CheckoutParams.extend({
      scope: z
        .enum(REVIEW_SCOPES)
        .optional()
        .describe('The changes against the base (default), since the last review, or of one turn.'),
      checkpoint: CheckpointNumber.describe('The turn, which implies that scope. Default: the last.'),
      file: z.string().min(1).optional().describe("Only this file, by its path from the checkout's root."),
    }),
    result: reply('review_diff', {
      path: z.string(),
      branch: z.string().optional(),
      base: z.string().optional(),
      scope: z.enum(REVIEW_SCOPES),
      checkpoint: z.int().optional(),
      from: z.string().describe('The revision of the old side.'),
      to: z.string().describe('The revision of the new side.'),
      files: z.array(ReviewFile),
      omitted: z.array(z.string()).describe('Oversized files and nested repositories, which are not compared.'),
      comments: z.array(ReviewComment),
      checkpoints: z.array(Checkpoint),
    }),
    cli: { positional: ['file'] },
  }),
  'review.patch': method({
    summary: 'Read the hunks of one file of a diff.',
    effect: 'read',
    usesCallerCwd: true,
    params: CheckoutParams.extend({ from: Revision, to: Revision, file: z.string().min(1) }),
    result: reply('review_patch', { patch: z.string() }),
    cli: false,
  }),
  'review.comment': method({
    summary: 'Comment on a line. The comment is kept until it is sent.',
    effect: 'write',
    usesCallerCwd: true,
    tool: true,
    params: CheckoutParams.extend({
      file: z.string().min(1).describe("The path from the checkout's root."),
      line: z.int().min(1).describe('The line number.'),
      text: CommentText,
      revision: Revision.optional().describe(
        "The diff's `from` or `to`, to which the line refers. Default: the file as it is.",
      ),
    }),
    result: reply('review_comment', { id: z.int(), quote: z.string() }),
    cli: { positional: ['file', 'line', 'text...'] },
  }),
  'review.comments': method({
    summary: 'List the unsent comments, at their current lines.',
    effect: 'read',
    usesCallerCwd: true,
    params: CheckoutParams.extend({
      from: Revision.optional().describe("A diff's `from`, in which to find removed lines."),
      to: Revision.optional().describe("A diff's `to`. Default: the files as they are."),
    }),
    result: reply('review_comments', { comments: z.array(ReviewComment) }),
  }),
  'review.edit': method({
    summary: "Replace a comment's text.",
    effect: 'write',
    usesCallerCwd: true,
    params: CheckoutParams.extend({ id: CommentId, text: CommentText }),
    result: Ok,
    cli: { positional: ['id', 'text...'] },
  }),
  'review.delete': method({
    summary: 'Delete a comment.',
    effect: 'write',
    usesCallerCwd: true,
    params: CheckoutParams.extend({ id: CommentId }),
    result: Ok,
    cli: { positional: ['id'] },
  }),
  'review.mark': method({
    summary: 'Mark the changes as reviewed.',
    effect: 'write',
    usesCallerCwd: true,
    params: CheckoutParams.extend({
      revision: Revision.optional().describe("The diff's `to`. Default: the files as they are."),
    }),
    result: Ok,
  }),
  'review.send': method({
    summary: "Send the comments to the checkout's agent as one prompt, and mark the changes as reviewed.",
    effect: 'write',
    resumable: true,
    usesCallerCwd: true,
    tool: true,
    params: CheckoutParams.extend({
      target: AgentRef.optional().describe('The agent. Default: the one that last changed the checkout.'),
      revision: Revision.optional().describe("The diff's `to`, to mark as reviewed. Default: the files as they are."),
    }),
    result: reply('review_sent', { pane_id: z.string(), comment_count: z.int(), prompt: z.string() }),
    cli: { positional: ['target'] },
  }),
};
