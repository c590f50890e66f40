/** A comment refers to a line of a revision. Its line in any other revision is derived from git's diff of the two. */

import { posix } from 'node:path';
import { toJson, toSingleLine } from '../../base/text.ts';
import { ApiError } from '../../protocol/errors.ts';
import type { ReviewComment, ReviewFile } from '../../protocol/methods/review.ts';
import { mapLine, type PatchLine, parsePatch } from '../../protocol/patch.ts';
import type { StoredComment } from '../checkpoints/state.ts';
import type { Store } from '../checkpoints/store.ts';
import { decodeText, encodePath } from '../checkpoints/trees.ts';
import { completeFile, readDiff } from './diff.ts';

const MAX_COMMENT_COUNT = 500;
const MAX_QUOTE_LENGTH = 200;

type Position = { file: string; line: number; isKept: boolean };

async function readQuote(store: Store, revision: string, file: string, line: number): Promise<string> {
  const input = `${revision}:${encodePath(file)}\0`;
  const isInCheckout = !/^\.\.?(\/|$)|\0/.test(file);
  const output = isInCheckout ? await store.runGit(['cat-file', '--batch', '-z'], { input }) : '';
  if (!/^\w+ blob \d+\n/.test(output))
    throw new ApiError(
      'file_not_found',
      `file: ${toJson(file)} is not a file of the checkout`,
      "give its path from the checkout's root",
    );
  const lines = output.slice(output.indexOf('\n') + 1, -1).split('\n');
  if (lines.at(-1) === '') lines.pop();
  // A comment on an empty file is on its first line.
  if (line > Math.max(1, lines.length))
    throw new ApiError('invalid_params', `line: ${line} is past the end of ${file}, which has ${lines.length}`);
  return output.includes('\0') ? '' : toSingleLine(decodeText(lines[line - 1] ?? ''), MAX_QUOTE_LENGTH);
}

/** Returns `file`, which may be absolute, as git spells it. */
export const normalisePath = ({ path: root }: Store, file: string): string =>
  posix.normalize(file.startsWith(`${root}/`) ? file.slice(root.length + 1) : file);

export async function addComment(store: Store, draft: Omit<StoredComment, 'id' | 'quote'>): Promise<StoredComment> {
  const file = normalisePath(store, draft.file);
  const quote = await readQuote(store, draft.revision, file, draft.line);
  const comment = await store.updateState((state) => {
    if (state.comments.length >= MAX_COMMENT_COUNT)
      throw new ApiError('too_many_comments', `${MAX_COMMENT_COUNT} comments are unsent`, 'send or delete them');
    const newComment = { ...draft, file, quote, id: ++state.lastCommentId };
    state.comments.push(newComment);
    return newComment;
  });
  await store.updateRefs();
  return comment;
}

export function requireComment(comments: StoredComment[], id: number): StoredComment {
  const comment = comments.find((candidate) => candidate.id === id);
  if (!comment) throw new ApiError('comment_not_found', `no comment ${id}`, 'it may have been sent');
  return comment;
}

/** Returns a function that follows a comment's line into `target`. Each diff is read once. */
function createLocator(store: Store, target: string): (comment: StoredComment) => Promise<Position> {
  const diffs = new Map<string, Promise<ReviewFile[]>>();
  const patches = new Map<ReviewFile, PatchLine[] | undefined>();
  return async ({ revision, file, line }) => {
    if (revision === target) return { file, line, isKept: true };
    // `git gc` may have deleted objects that an old revision borrows. The comment is then outdated, but not lost.
    const files = await diffs.getOrInsertComputed(revision, () => readDiff(store, revision, target)).catch(() => {});
    const change = files?.find(({ path, old_path }) => (old_path ?? path) === file);
    if (!change || change.status === 'deleted') return { file, line, isKept: Boolean(files) && !change };
    if (!patches.has(change)) {
      const { patch } = await completeFile(store, revision, target, change);
      patches.set(change, patch === undefined ? undefined : parsePatch(patch));
    }
    const lines = patches.get(change);
    return { file: change.path, ...(lines ? mapLine(lines, line) : { line, isKept: false }) };
  };
}

/** A line that `to` lacks is looked for in `from`, where a diff shows it as removed. */
export async function locateComments(store: Store, to: string, from?: string): Promise<ReviewComment[]> {
  const [locateInNew, locateInOld] = [createLocator(store, to), from ? createLocator(store, from) : undefined];
  const comments: ReviewComment[] = [];
  for (const comment of store.readState().comments) {
    const { id, quote, text } = comment;
    const { file, line, isKept } = await locateInNew(comment);
    const oldPosition = isKept ? undefined : await locateInOld?.(comment);
    comments.push(
      oldPosition?.isKept
        ? { id, file, line: oldPosition.line, side: 'old', outdated: false, quote, text }
        : { id, file, line, side: 'new', outdated: !isKept, quote, text },
    );
  }
  return comments.sort((a, b) => (a.file === b.file ? a.line - b.line : a.file < b.file ? -1 : 1));
}

export function buildReviewPrompt(comments: readonly ReviewComment[]): string {
  const sections = comments.map(({ file, line, outdated, quote, text }) =>
    [
      `${/\p{Cc}/u.test(file) ? toJson(file) : file}:${line}${outdated ? ' (the quoted line has been changed or removed)' : ''}`,
      ...(quote ? [`> ${quote}`] : []),
      text,
    ].join('\n'),
  );
  return ["Please address these review comments. Paths are relative to the repository's root.", ...sections].join(
    '\n\n',
  );
}
