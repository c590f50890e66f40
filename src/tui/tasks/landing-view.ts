/** Draws the dialog that merges a branch or opens its pull request. */
import { clamp } from '../../base/numbers.ts';
import { getErrorMessage } from '../../base/text.ts';
import { isBranchFailure } from '../../client/send-back.ts';
import { isApiError } from '../../protocol/errors.ts';
import { formatWorktreeStatus } from '../../protocol/naming.ts';
import { toVisibleLines, wrapLine } from '../../screen/wrap.ts';
import type { Canvas } from '../draw/canvas.ts';
import { createMutedSpan, createSpan, type Hint, type Span } from '../draw/spans.ts';
import type { Colour } from '../draw/theme.ts';
import { drawDialog, drawDivider, extendToBorder, getDialogBounds } from '../overlays/overlay.ts';
import type { Landing } from './landing.ts';
import { getCheckMark } from './marks.ts';

const WIDTH = 76;
const LABEL_WIDTH = 9;
const PINNED_ROWS = 4;
const CLOSE_HINT: Hint = ['esc', 'close'];

const createLabel = (text: string): Span => createMutedSpan(text.padEnd(LABEL_WIDTH));

function drawChoices(canvas: Canvas, landing: Landing, title: string): void {
  const {
    choices,
    choiceIndex,
    checkout: { status, check },
  } = landing;
  const lines = [
    [createLabel('Changes'), createSpan(formatWorktreeStatus(status))],
    [createLabel('Check'), check ? createSpan(check) : createMutedSpan('None is configured')],
  ];
  const dividerRow = lines.length + Number(status.dirty > 0);
  const hints: Hint[] = [['enter', 'run'], ...(choices.length > 1 ? [['↑↓', 'choose'] as const] : []), CLOSE_HINT];
  const area = drawDialog(canvas, { title, width: WIDTH, height: dividerRow + choices.length + 3, hints });
  for (const [row, line] of lines.entries()) canvas.drawLine(area, row, line);
  if (status.dirty > 0)
    landing.message.draw(
      canvas,
      area,
      lines.length,
      [createLabel('Message')],
      status.task ?? `Work on ${status.branch}`,
    );
  drawDivider(canvas, area, dividerRow);
  for (const [index, { label, run }] of choices.entries()) {
    const isSelected = index === choiceIndex;
    const spans = [createSpan(isSelected ? '▎' : ' ', 'accent'), createSpan(label, 'text', { bold: isSelected })];
    canvas.drawLine(extendToBorder(area), dividerRow + 1 + index, spans, {
      bg: isSelected ? 'selection' : undefined,
      onClick: run,
    });
  }
}

function buildContent(
  { step, agent, checkout, connection }: Landing,
  width: number,
): { lines: Span[][]; hints: Hint[]; colour?: Colour } {
  const wrap = (text: string, colour?: Colour): Span[][] =>
    toVisibleLines(text)
      .flatMap((line) => wrapLine(line, width))
      .map((row) => [createSpan(row, colour)]);
  switch (step.type) {
    case 'failed': {
      const { error } = step;
      const isSendable = agent !== undefined && isBranchFailure(error);
      const advice = isBranchFailure(error) ? `${checkout.into} is unchanged.` : isApiError(error) && error.hint;
      const hints: Hint[] = [...(isSendable ? [['s', 'send to agent'] as const] : []), ['enter', 'back'], CLOSE_HINT];
      return {
        lines: [...wrap(getErrorMessage(error)), ...(advice ? wrap(`\n${advice}`, 'muted') : [])],
        hints,
        colour: 'blocked',
      };
    }
    case 'merged':
      if (!checkout.is_linked_worktree) return { lines: wrap(step.summary, 'done'), hints: [CLOSE_HINT] };
      return {
        lines: [...wrap(step.summary, 'done'), ...wrap('\nRemove its checkout, branch and workspace?')],
        hints: [
          ['y', 'remove'],
          ['n', 'keep'],
        ],
      };
    case 'force':
      return {
        lines: wrap(`${step.reason}\n\nDelete the checkout anyway? Its files cannot be recovered.`),
        hints: [
          ['D', 'delete'],
          ['n', 'keep'],
        ],
        colour: 'blocked',
      };
    case 'pull request': {
      const { number, state, title, url, checks } = step.pullRequest;
      const checkLines = checks.map((check) => [
        getCheckMark(check.state),
        createSpan(` ${check.name}`),
        createMutedSpan(` ${check.state}`),
      ]);
      return {
        lines: [
          ...wrap(`#${number} (${state}) ${title}`),
          ...wrap(`${url}\n`, 'muted'),
          ...(checks.length > 0 ? checkLines : wrap('No checks are reported.')),
        ],
        hints: [['r', 'refresh'], CLOSE_HINT],
      };
    }
    default: {
      const { description = '', isMerge = false } = step.type === 'busy' ? step : {};
      const stage = connection.workspacesById.get(checkout.workspace_id ?? '')?.worktree_status?.merge_stage;
      const stageTexts: Record<string, string> = {
        checking: `Running ${checkout.check}`,
        'setting up': 'Setting up the merged result',
        waiting: 'Waiting for another merge',
      };
      return {
        lines: wrap(`${stageTexts[stage ?? ''] ?? description}…`),
        hints: [['esc', 'hide'], ...(isMerge ? [['x', 'cancel'] as const] : [])],
      };
    }
  }
}

export function drawLanding(canvas: Canvas, landing: Landing): void {
  const { status, into } = landing.checkout;
  const title = `${status.branch} → ${into}`;
  if (landing.step.type === 'choose') {
    drawChoices(canvas, landing, title);
    return;
  }
  const bounds = getDialogBounds(canvas);
  const { lines, hints, colour } = buildContent(landing, Math.max(2, Math.min(WIDTH, bounds.width) - 4));
  const hiddenCount = Math.max(0, lines.length + 2 - bounds.height);
  const scrollHints: Hint[] = hiddenCount > 0 ? [['↑↓', 'scroll']] : [];
  const area = drawDialog(canvas, {
    title,
    width: WIDTH,
    height: lines.length + 2,
    hints: hints.toSpliced(1, 0, ...scrollHints),
    colour,
  });
  landing.scrollOffset = clamp(landing.scrollOffset, 0, hiddenCount);
  // The first lines name the failure, and stay while its output scrolls.
  const visibleLines = lines.toSpliced(Math.min(PINNED_ROWS, area.height >> 1), landing.scrollOffset);
  canvas.addTarget({
    rect: area,
    onWheel: (step) => {
      landing.scrollOffset += step * 3;
    },
  });
  for (const [row, line] of visibleLines.entries()) canvas.drawLine(area, row, line);
}
