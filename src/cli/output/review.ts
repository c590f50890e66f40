/** Formats diffs, comments, checkpoints and conflicts for a terminal. */

import { formatCount } from '../../base/text.ts';
import type { ReviewComment } from '../../protocol/methods/review.ts';
import type { MethodName, Result } from '../../protocol/methods.ts';
import { formatConflict, formatRevert, joinLabelParts } from '../../protocol/naming.ts';
import {
  buildFileItems,
  describeScope,
  listReviewFiles,
  type ReviewItem,
  STATUS_LETTERS,
} from '../../protocol/review-items.ts';
import { revealControlCharacters } from '../../screen/wrap.ts';

const NUMBER_WIDTH = 5;

const formatComment = ({ id, file, line, outdated, text }: ReviewComment): string =>
  `#${id} ${file}:${line}${outdated ? ' (outdated)' : ''}: ${text}`;

function formatItem(item: ReviewItem): string {
  const { status, path, added, removed, patch } = item.file;
  if (item.type === 'file')
    return `\n${STATUS_LETTERS[status]} ${path} +${added} -${removed}${patch === undefined ? ' (too large to show here)' : ''}`;
  if (item.type !== 'line') return item.type === 'note' ? item.text : formatComment(item.comment);
  const { kind, text, oldLine, newLine } = item.line;
  if (kind === 'hunk' || kind === 'note') return text;
  const numbers = [kind === 'added' ? '' : oldLine, kind === 'removed' ? '' : newLine];
  const sign = { added: '+', removed: '-', context: ' ' }[kind];
  return `${numbers.map((number) => String(number).padStart(NUMBER_WIDTH)).join(' ')} ${sign} ${text}`;
}

function formatLines(result: Result<MethodName>): string[] | undefined {
  const withFallback = (lines: string[], fallback: string): string[] => (lines.length > 0 ? lines : [fallback]);
  switch (result.type) {
    case 'review_diff':
      return [
        `${formatCount(result.files.length, 'file')} changed, ${describeScope(result)}`,
        ...result.omitted.map((path) => `not compared (oversized or a repository): ${path}`),
        ...listReviewFiles(result).flatMap((file) => buildFileItems(file, result.comments).map(formatItem)),
      ];
    case 'review_comment':
      return [`comment ${result.id} on: ${result.quote}`];
    case 'review_comments':
      return withFallback(result.comments.map(formatComment), 'no unsent comments');
    case 'review_sent':
      return [`sent ${formatCount(result.comment_count, 'comment')} to ${result.pane_id}`];
    case 'checkpoint_reverted':
      return [formatRevert(result)];
    case 'checkpoint_list': {
      const lines = result.checkpoints.map(({ number, time_ms, agent, file_count, undone, title }) =>
        joinLabelParts(
          `turn ${number}`,
          new Date(time_ms).toLocaleString(),
          agent,
          formatCount(file_count, 'file'),
          undone && 'undone',
          title,
        ),
      );
      return withFallback(
        result.error ? [...lines, result.error] : lines,
        'no recorded turn has changed this checkout',
      );
    }
    case 'worktree_conflicts': {
      const lines = result.worktrees.flatMap(({ label, conflicts, error }) => [
        ...conflicts.map((conflict) => `${label} conflicts ${formatConflict(conflict)}`),
        ...(error ? [`${label} was not compared: ${error}`] : []),
      ]);
      return withFallback(lines, 'no conflicts');
    }
    default:
      return undefined;
  }
}

export function formatReviewResult(result: Result<MethodName>): string | undefined {
  const lines = formatLines(result);
  return lines && revealControlCharacters(`${lines.join('\n')}\n`).slice(0, -1);
}
