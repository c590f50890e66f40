/** The marks for a worktree's status, shared by the sidebar and the dialogs. */
import type { WorktreeStatus } from '../../protocol/records.ts';
import type { CheckState } from '../../protocol/status.ts';
import { createMutedSpan, createSpan, type Span } from '../draw/spans.ts';

const CHECK_MARKS: Record<CheckState, Span> = {
  failed: createSpan('✗', 'blocked'),
  pending: createSpan('●', 'working'),
  passed: createSpan('✓', 'done'),
  skipped: createMutedSpan('–'),
};

export const CONFLICT_MARK = createSpan(' ✗', 'blocked');

export const getCheckMark = (state: CheckState): Span => CHECK_MARKS[state];

export const buildLineCounts = ({ added = 0, removed = 0 }: { added?: number; removed?: number }): Span[] => [
  createSpan(` +${added}`, 'done'),
  createSpan(` -${removed} `, 'blocked'),
];

/** Uses the marks of git's shell prompt: `*` for uncommitted changes, and arrows for commits ahead and behind. */
export function buildStatusMarks({ merge_stage, merged, dirty, ahead, behind }: WorktreeStatus): Span[] {
  if (merge_stage) return [createSpan(` ${merge_stage}`, 'working')];
  if (merged) return [createSpan(' merged', 'done')];
  const marks = [
    dirty > 0 && createSpan('*', 'working'),
    ahead > 0 && createSpan(`↑${ahead}`),
    behind > 0 && createMutedSpan(`↓${behind}`),
  ].filter((mark) => mark !== false);
  return marks.length > 0 ? [createSpan(' '), ...marks] : [];
}

export const buildPullRequestMark = ({ pull_request: pullRequest }: WorktreeStatus): Span[] =>
  pullRequest
    ? [
        createSpan(`#${pullRequest.number}`, 'accent'),
        ...(pullRequest.check_state ? [getCheckMark(pullRequest.check_state)] : []),
        createSpan(' '),
      ]
    : [];
