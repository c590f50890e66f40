/** Turns a review into the list that the terminal interface and the web page show. */

import { diffArrays } from 'diff';
import type { ReviewComment, ReviewFile } from './methods/review.ts';
import type { Result } from './methods.ts';
import { findChangeBlock, type PatchLine, parsePatch } from './patch.ts';

export type Review = Result<'review.diff'>;

export type ReviewItem = { file: ReviewFile } & (
  | { type: 'file' }
  | { type: 'note'; text: string }
  /** `counterpart` is the line that a changed line replaces or is replaced by. */
  | { type: 'line'; line: PatchLine; counterpart?: PatchLine }
  /** `isDetached` means that the diff does not show the comment's line. */
  | { type: 'comment'; comment: ReviewComment; isDetached: boolean }
);

export const STATUS_LETTERS = { added: 'A', deleted: 'D', modified: 'M', renamed: 'R' };
const MAX_MARKED_LENGTH = 2000;
const MAX_WORD_EDITS = 100;

/** Appends an entry for each file that has comments but no changes. */
export function listReviewFiles({ files, comments }: Review): ReviewFile[] {
  const otherPaths = new Set(comments.map(({ file }) => file));
  for (const { path } of files) otherPaths.delete(path);
  const unchanged = { status: 'modified', added: 0, removed: 0, note: 'no changes here', patch: '' } as const;
  return [...files, ...[...otherPaths].map((path) => ({ path, ...unchanged }))];
}

function pairLines(lines: PatchLine[]): Map<PatchLine, PatchLine> {
  const counterparts = new Map<PatchLine, PatchLine>();
  for (let index = 0; index < lines.length; index++) {
    if (lines[index]?.kind !== 'removed') continue;
    const { removed, added } = findChangeBlock(lines, index);
    for (const [offset, line] of removed.slice(0, added.length).entries())
      counterparts.set(line, added[offset] as PatchLine).set(added[offset] as PatchLine, line);
    index += removed.length + added.length;
  }
  return counterparts;
}

export function buildFileItems(file: ReviewFile, allComments: readonly ReviewComment[]): ReviewItem[] {
  const lines = parsePatch(file.patch ?? '');
  const counterparts = pairLines(lines);
  const notes = [file.old_path && `renamed from ${file.old_path}`, file.note];
  const items: ReviewItem[] = [{ type: 'file', file }];
  for (const text of notes) if (text) items.push({ type: 'note', file, text });
  const commentsByIndex = new Map<number, ReviewComment[]>();
  for (const comment of allComments.filter((candidate) => candidate.file === file.path)) {
    const [numberKey, changeKind] =
      comment.side === 'old' ? (['oldLine', 'removed'] as const) : (['newLine', 'added'] as const);
    const index = lines.findIndex(
      (line) => line[numberKey] === comment.line && (line.kind === changeKind || line.kind === 'context'),
    );
    commentsByIndex.set(index, [...(commentsByIndex.get(index) ?? []), comment]);
  }
  for (let index = -1; index < lines.length; index++) {
    const line = lines[index];
    if (line) items.push({ type: 'line', file, line, counterpart: counterparts.get(line) });
    for (const comment of commentsByIndex.get(index) ?? [])
      items.push({ type: 'comment', file, comment, isDetached: !line });
  }
  return items;
}

/** Returns where a comment on `item` belongs. That is line 1 for a file's heading. */
export function getCommentTarget(
  { from, to }: Review,
  item: ReviewItem,
): { file: string; line: number; revision: string } | undefined {
  const { path, old_path, status, note } = item.file;
  if (note === 'submodule' || item.type === 'comment') return undefined;
  if (item.type !== 'line') return { file: path, line: 1, revision: status === 'deleted' ? from : to };
  const { kind, oldLine, newLine } = item.line;
  if (kind === 'removed') return { file: old_path ?? path, line: oldLine, revision: from };
  return kind === 'added' || kind === 'context' ? { file: path, line: newLine, revision: to } : undefined;
}

export interface Segment {
  text: string;
  isChanged: boolean;
}

const splitWords = (text: string): string[] => text.match(/[\p{L}\p{M}\p{N}_]+|\s+|./gsu) ?? [];

/** Marks the words of `line` that its counterpart lacks. Lines that have little in common are not marked. */
export function markChangedWords({ kind, text }: PatchLine, counterpart: PatchLine | undefined): Segment[] {
  const unmarked = [{ text, isChanged: false }];
  if (!counterpart || Math.max(text.length, counterpart.text.length) > MAX_MARKED_LENGTH) return unmarked;
  const [oldText, newText] = kind === 'added' ? [counterpart.text, text] : [text, counterpart.text];
  const parts = diffArrays(splitWords(oldText), splitWords(newText), { maxEditLength: MAX_WORD_EDITS }) ?? [];
  const commonText = parts.flatMap(({ added, removed, value }) => (added || removed ? [] : value)).join('');
  const countVisible = (value: string): number => value.replace(/\s/g, '').length;
  if (parts.length === 0 || countVisible(commonText) * 3 < Math.min(countVisible(oldText), countVisible(newText)))
    return unmarked;
  return parts
    .filter(({ added, removed }) => !(kind === 'added' ? removed : added))
    .map(({ value, added, removed }) => ({ text: value.join(''), isChanged: added || removed }));
}

export function describeScope({ scope, base, checkpoint, checkpoints }: Review): string {
  if (scope === 'base') return base ? `against ${base}` : 'all files';
  if (scope === 'unreviewed') return 'since your last review';
  const turn = checkpoints.find(({ number }) => number === checkpoint);
  return `turn ${checkpoint}${turn?.undone ? ' (undone)' : ''}${turn?.title ? `: ${turn.title}` : ''}`;
}
