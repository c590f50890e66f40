/** Draws the review: its scope, the file list, the diff, and the comment editor or a question. */
import { basename, dirname } from 'node:path';
import { clamp, sumBy } from '../../base/numbers.ts';
import { formatCount } from '../../base/text.ts';
import { formatConflict } from '../../protocol/naming.ts';
import type { Rect } from '../../protocol/records.ts';
import { describeScope } from '../../protocol/review-items.ts';
import type { Canvas } from '../draw/canvas.ts';
import { createBoldSpan, createMutedSpan, createSpan, type Hint, wrapText } from '../draw/spans.ts';
import { drawDivider, drawFullScreenDialog, drawLabelledDivider, extendToBorder } from '../overlays/overlay.ts';
import { NEW_LINE_HINT } from '../overlays/text-editor.ts';
import { buildLineCounts, CONFLICT_MARK } from '../tasks/marks.ts';
import { buildStatusLetter, formatPath } from './item-rows.ts';
import { REVIEW_COMMANDS } from './keys.ts';
import type { ReviewOverlay } from './review.ts';

const MIN_WIDTH_FOR_FILE_LIST = 110;
const FILE_LIST_WIDTH = 36;
const MAX_FOOTER_ROWS = 6;
const MAX_NAMED_OMISSIONS = 5;

function listHints(overlay: ReviewOverlay): Hint[] {
  const { draft, question, page } = overlay;
  if (draft) return [['enter', 'save'], ['esc', 'back'], NEW_LINE_HINT];
  if (question)
    return [
      ['y', 'yes'],
      ['n', 'no'],
    ];
  if (page !== 'diff')
    return [
      ['↑↓', page === 'files' ? 'file' : 'scroll'],
      ['enter', 'diff'],
    ];
  const hints = REVIEW_COMMANDS.flatMap(({ keyLabel, getHint }): Hint[] => {
    const hint = getHint?.(overlay);
    return hint ? [[keyLabel, hint]] : [];
  });
  return hints.toSpliced(3, 0, ['esc', 'close']);
}

function drawFileList(canvas: Canvas, area: Rect, overlay: ReviewOverlay): void {
  const { list, review, workspace } = overlay;
  const selectedIndex = list.selectedItem ? list.files.indexOf(list.selectedItem.file) : 0;
  const topIndex = clamp(selectedIndex - (area.height >> 1), 0, Math.max(0, list.files.length - area.height));
  canvas.addTarget({ rect: area, onWheel: (step) => list.moveByFile(step) });
  for (const [row, file] of list.files.slice(topIndex, topIndex + area.height).entries()) {
    const commentCount = review.comments.filter((comment) => comment.file === file.path).length;
    const hasConflict = workspace?.conflicts?.some(({ files }) => files.includes(file.path));
    const directory = file.path.includes('/') ? ` ${formatPath(dirname(file.path))}` : '';
    const left = [
      createSpan(' '),
      buildStatusLetter(file),
      createSpan(formatPath(basename(file.path))),
      createMutedSpan(directory),
    ];
    const right = [
      ...(hasConflict ? [CONFLICT_MARK] : []),
      ...(commentCount > 0 ? [createSpan(` ┃${commentCount}`, 'working')] : []),
      ...(file.note === 'binary' ? [createMutedSpan(' binary ')] : buildLineCounts(file)),
    ];
    const bg = topIndex + row === selectedIndex ? 'selection' : undefined;
    canvas.drawLine(area, row, left, { right, bg, onClick: () => list.selectFile(file) });
  }
}

function drawKeys(canvas: Canvas, area: Rect, overlay: ReviewOverlay): void {
  overlay.keysOffset = clamp(overlay.keysOffset, 0, Math.max(0, REVIEW_COMMANDS.length - area.height));
  for (const [row, { keyLabel, description }] of REVIEW_COMMANDS.slice(overlay.keysOffset).entries())
    canvas.drawLine(area, row, [createBoldSpan(`${keyLabel} `.padStart(7), 'accent'), createSpan(description)]);
}

function describeWarnings({ workspace, review: { omitted } }: ReviewOverlay): string {
  const names = omitted.slice(0, MAX_NAMED_OMISSIONS).join(', ') + (omitted.length > MAX_NAMED_OMISSIONS ? ', …' : '');
  return [
    ...(workspace?.conflicts ?? []).map((conflict) => `Conflicts ${formatConflict(conflict)}.`),
    ...(names ? [`Not compared (oversized or a repository): ${names}.`] : []),
  ].join(' ');
}

/** Returns the number of rows used. */
function drawFooter(canvas: Canvas, area: Rect, overlay: ReviewOverlay): number {
  const { draft, question, notice } = overlay;
  const message = question?.text ?? notice?.text ?? (draft ? '' : describeWarnings(overlay));
  const lines = wrapText(message, area.width, question || notice ? MAX_FOOTER_ROWS : 2);
  const editorHeight = draft ? Math.min(MAX_FOOTER_ROWS, draft.editor.countRows(area.width)) : 0;
  const height = lines.length + editorHeight;
  if (height === 0) return 0;
  const top = area.height - height;
  drawLabelledDivider(canvas, area, top - 1, draft ? [createBoldSpan(draft.title, 'working')] : []);
  const colour = question ? 'text' : notice ? (notice.isError ? 'blocked' : 'done') : 'working';
  for (const [row, line] of lines.entries())
    canvas.drawLine(area, top + editorHeight + row, [createSpan(line, colour)]);
  draft?.editor.drawRows(canvas, { ...area, y: area.y + top, height: editorHeight }, 'What should change?');
  return height + 1;
}

export function drawReview(canvas: Canvas, overlay: ReviewOverlay): void {
  const { review, list, page, attempts, workspace } = overlay;
  const attempt = attempts.length > 1 && workspace ? ` (${attempts.indexOf(workspace) + 1} of ${attempts.length})` : '';
  const area = drawFullScreenDialog(
    canvas,
    `Review ${review.branch ?? basename(review.path)}${attempt}`,
    listHints(overlay),
  );
  const counts = {
    added: sumBy(review.files, ({ added }) => added),
    removed: sumBy(review.files, ({ removed }) => removed),
  };
  canvas.drawLine(area, 0, [createBoldSpan(describeScope(review))], {
    right: [createMutedSpan(` ${formatCount(review.files.length, 'file')}`), ...buildLineCounts(counts)],
  });
  const height = Math.max(0, area.height - 2 - drawFooter(canvas, area, overlay));
  const body = { ...extendToBorder(area), y: area.y + 2, height };
  const file = list.selectedItem?.file;
  const hasFileList = body.width >= MIN_WIDTH_FOR_FILE_LIST;
  if (file && !hasFileList && page === 'diff')
    drawLabelledDivider(
      canvas,
      area,
      1,
      [createMutedSpan(formatPath(file.path))],
      [createMutedSpan(`${list.files.indexOf(file) + 1}/${list.files.length}`)],
    );
  else drawDivider(canvas, area, 1);
  if (page === 'keys') drawKeys(canvas, body, overlay);
  else if (!file) canvas.drawLine(body, 0, [createMutedSpan(' No changes')]);
  else if (page === 'files') drawFileList(canvas, body, overlay);
  else if (!hasFileList) list.draw(canvas, body);
  else {
    drawFileList(canvas, { ...body, width: FILE_LIST_WIDTH }, overlay);
    canvas.drawRule({ ...body, x: body.x + FILE_LIST_WIDTH, width: 1 }, '│', 'border', 'dialog');
    list.draw(canvas, { ...body, x: body.x + FILE_LIST_WIDTH + 1, width: body.width - FILE_LIST_WIDTH - 1 });
  }
}
