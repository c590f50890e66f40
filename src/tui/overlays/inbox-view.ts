/** Draws the inbox, from top to bottom: the list, the selected agent's request or turn, and the choices or the editor. */

import { clamp } from '../../base/numbers.ts';
import { formatCount } from '../../base/text.ts';
import { formatLimit } from '../../protocol/attention.ts';
import { INCOMPLETE_REQUEST_NOTICE } from '../../protocol/conversation-text.ts';
import type { Row } from '../../protocol/frames.ts';
import { formatAttentionCount, joinLabelParts } from '../../protocol/naming.ts';
import type { PaneInfo, Rect } from '../../protocol/records.ts';
import { getRowText, getTextWidth, sliceRow } from '../../screen/cells.ts';
import { toVisibleLines, wrapLine } from '../../screen/wrap.ts';
import { getPaneConnection } from '../connection.ts';
import type { Canvas } from '../draw/canvas.ts';
import {
  createBoldSpan,
  createMutedSpan,
  createSpan,
  type Hint,
  measureSpans,
  type Span,
  wrapText,
} from '../draw/spans.ts';
import { formatKeyLabel } from '../labels.ts';
import type { Inbox } from './inbox.ts';
import { hasTextContent } from './inbox-content.ts';
import { INBOX_COMMANDS } from './inbox-keys.ts';
import { drawInboxList } from './inbox-list.ts';
import { drawDialog, drawFullScreenDialog, drawLabelledDivider, extendToBorder } from './overlay.ts';
import { NEW_LINE_HINT } from './text-editor.ts';

const KEY_COLUMN_WIDTH = 8;
const MIN_EDITOR_ROWS = 3;
const CLOSE_HINT: Hint = ['esc', 'close'];

function drawEmptyInbox({ app, showsAll }: Inbox, canvas: Canvas): void {
  const { connections } = app.hosts;
  const workingCount = connections
    .flatMap(({ state }) => state.panes)
    .filter((pane) => pane.agent_status === 'working').length;
  const isDisconnected = connections.every(({ isStale }) => isStale);
  const hints: Hint[] = showsAll || isDisconnected ? [CLOSE_HINT] : [CLOSE_HINT, ['a', 'all agents']];
  const area = drawDialog(canvas, {
    title: 'Inbox',
    width: 44,
    height: workingCount && !isDisconnected ? 6 : 5,
    hints,
  });
  if (isDisconnected || showsAll) {
    canvas.drawLine(area, 1, [createMutedSpan(isDisconnected ? 'Waiting for the server.' : 'No agent is running.')]);
    return;
  }
  canvas.drawLine(area, 1, [createSpan('✓ ', 'done'), createSpan('Nothing needs you.')]);
  if (workingCount) canvas.drawLine(area, 2, [createMutedSpan(`  ${formatCount(workingCount, 'agent')} working.`)]);
}

export function drawInbox(inbox: Inbox, canvas: Canvas): void {
  const { items, selected, content, showsAll, composer } = inbox;
  if (!selected || !content || items.length === 0) {
    drawEmptyInbox(inbox, canvas);
    return;
  }
  const title = showsAll ? `Agents · ${items.length}` : `Inbox · ${formatAttentionCount(items.length)}`;
  const area = drawFullScreenDialog(canvas, title, buildHints(inbox, selected));
  const listRows = clamp(items.length, 1, Math.floor(area.height / (showsAll && !selected.dialog ? 2 : 5)) || 1);
  const listArea = { ...area, height: listRows };
  canvas.addTarget({ rect: listArea, onWheel: (step) => inbox.moveSelection(step) });
  drawInboxList(inbox, canvas, listArea, selected);

  const sharedRows = area.height - listRows - 2;
  const choices = layOutChoices(inbox, selected, area.width, sharedRows);
  const footer = buildFooter(inbox, selected, area.width) ?? choices.rows;
  const editorRows =
    composer && clamp(composer.editor.countRows(area.width), MIN_EDITOR_ROWS, Math.max(1, sharedRows >> 1));
  const footerRows = Math.min(editorRows ?? footer.length, Math.max(0, sharedRows - 1));
  const view =
    hasTextContent(selected) && !inbox.showsScreen && !inbox.showsKeys
      ? content.getView(choices.isAbridged)
      : undefined;
  // The choices stay next to a short request.
  const neededRows = selected.dialog && view ? view.countRows(area.width) : Number.POSITIVE_INFINITY;
  const bodyArea = { ...area, y: area.y + listRows + 1, height: clamp(sharedRows - footerRows, 0, neededRows) };
  if (view) view.draw(canvas, bodyArea);
  else if (inbox.showsKeys) drawKeys(inbox, canvas, bodyArea, selected);
  else drawScreen(inbox, canvas, bodyArea, selected);

  const position = items.length > listRows && `${items.indexOf(selected) + 1} of ${items.length}`;
  const heading = joinLabelParts(position, inbox.showsKeys ? 'Keys' : describeBody(selected, view !== undefined));
  drawLabelledDivider(
    canvas,
    area,
    listRows,
    [createMutedSpan(heading)],
    [createBoldSpan(view?.formatHidden('above') ?? '', 'working')],
  );
  const footerTop = listRows + bodyArea.height + 2;
  const incompleteNotice = selected.dialog && !content.isComplete ? `⚠ ${INCOMPLETE_REQUEST_NOTICE}` : undefined;
  const notice = inbox.ignoredNotice ?? (composer ? undefined : incompleteNotice);
  const footerLabel = notice ? createBoldSpan(notice, 'working') : createBoldSpan(composer?.title ?? '', 'accent');
  const hiddenBelow = inbox.ignoredNotice ? '' : (view?.formatHidden('below') ?? '');
  drawLabelledDivider(canvas, area, footerTop - 1, [footerLabel], [createBoldSpan(hiddenBelow, 'working')]);
  if (composer) composer.editor.drawRows(canvas, { ...area, y: area.y + footerTop, height: footerRows });
  else for (const [row, line] of footer.slice(0, footerRows).entries()) canvas.drawLine(area, footerTop + row, line);
}

function describeBody({ dialog, usage }: PaneInfo, showsText: boolean): string {
  if (!showsText) return 'The end of its screen';
  if (!dialog)
    return joinLabelParts('Its last turn', usage?.model, !!usage?.cost_usd && `$${usage.cost_usd.toFixed(2)}`);
  const { kind = 'question', origin } = dialog.request ?? {};
  return joinLabelParts(
    kind.replace(/^./, (letter) => letter.toUpperCase()),
    origin === 'screen' && 'from the screen',
  );
}

function listCommandHints(inbox: Inbox, pane: PaneInfo): Hint[] {
  const inactiveLabel = inbox.inactiveReason && (inbox.isSending ? 'sending…' : 'not active yet');
  return INBOX_COMMANDS.flatMap(({ chords: [chord = ''], getLabel }): Hint[] => {
    const label = getLabel(inbox, pane);
    const isInactive = inactiveLabel && (chord === 'c' || (chord === 'enter' && label !== 'go to pane'));
    return label ? [[formatKeyLabel(chord), isInactive ? inactiveLabel : label]] : [];
  });
}

function buildHints(inbox: Inbox, pane: PaneInfo): Hint[] {
  const { composer, confirmation, isSending, inactiveReason, content, items } = inbox;
  if (confirmation)
    return [
      ['y', confirmation.label],
      ['esc', 'cancel'],
    ];
  if (composer) return [['enter', isSending ? 'sending…' : 'send'], NEW_LINE_HINT, ['esc', 'keep as a draft']];
  const choiceCount = Math.min(pane.dialog?.choices.length ?? 0, 9);
  const answerLabel = inactiveReason
    ? isSending
      ? 'sending…'
      : 'not active yet'
    : pane.dialog?.multi_select
      ? 'toggle'
      : 'answer';
  const [firstCommand, ...otherCommands] = listCommandHints(inbox, pane);
  const hints: (Hint | false | undefined)[] = [
    choiceCount > 0 && [`1-${choiceCount}`, answerLabel],
    !!content?.view?.rowsBelow && ['space', 'more'],
    choiceCount === 0 && firstCommand,
    ['?', 'keys'],
    choiceCount > 0 && firstCommand,
    items.length > 1 && ['↑↓', 'move'],
    otherCommands[0],
    CLOSE_HINT,
    ...otherCommands.slice(1),
  ];
  return hints.filter((hint) => !!hint);
}

function drawKeys(inbox: Inbox, canvas: Canvas, area: Rect, pane: PaneInfo): void {
  const hints: Hint[] = [
    ...listCommandHints(inbox, pane),
    ['↑↓', 'move'],
    ['space', 'page down'],
    ['pageup', 'page up'],
    ['J K', 'scroll'],
    CLOSE_HINT,
  ];
  const columnCount = Math.ceil(hints.length / Math.max(1, area.height));
  const width = Math.floor(area.width / columnCount);
  for (const [index, [key, description]] of hints.entries()) {
    const column = { ...area, x: area.x + width * Math.floor(index / area.height), width: width - 1 };
    const keyText = `${key} `.padEnd(columnCount > 1 ? 0 : KEY_COLUMN_WIDTH);
    canvas.drawLine(column, index % area.height, [createBoldSpan(keyText, 'accent'), createSpan(description)]);
  }
}

/** Returns undefined if the footer shows the choices. */
function buildFooter({ confirmation }: Inbox, pane: PaneInfo, width: number): Span[][] | undefined {
  if (confirmation) return wrapText(confirmation.question, width, 3).map((line) => [createBoldSpan(line, 'working')]);
  if (pane.dialog) return undefined;
  const interruption = pane.interrupted && 'Its turn was interrupted when the server stopped.';
  const text = joinLabelParts(
    interruption,
    formatLimit(pane),
    pane.reason ? (pane.summary ?? pane.message) : pane.message,
  );
  return [
    ...wrapText(text, width, 3).map((line) => [createBoldSpan(line)]),
    [createMutedSpan('Press '), createBoldSpan('r', 'accent'), createMutedSpan(' to write its next prompt.')],
  ];
}

/** If the choices would take most of `sharedRows`, each gets one row (`isAbridged`), and the body has their whole text. */
function layOutChoices(
  inbox: Inbox,
  pane: PaneInfo,
  width: number,
  sharedRows: number,
): { rows: Span[][]; isAbridged: boolean } {
  const { choices = [], question = '', request, multi_select } = pane.dialog ?? {};
  const isActive = inbox.inactiveReason === undefined;
  const buildRows = (isWrapped: boolean): Span[][] =>
    choices.flatMap(({ label, description = '' }, index) => {
      const onClick = (): void => inbox.choose(pane, index, 'the click');
      const checkbox = multi_select ? (inbox.content?.checkedIndexes.has(index) ? '[x] ' : '[ ] ') : '';
      const marker = createSpan(`${index + 1} ${checkbox}`, isActive ? 'accent' : 'muted', { bold: isActive, onClick });
      const indent = createSpan(' '.repeat(marker.text.length));
      const createLabel = (text: string): Span => createSpan(text, isActive ? 'text' : 'muted', { onClick });
      const singleRow = [marker, createLabel(label), createMutedSpan(description && `  ${description}`)];
      if (!isWrapped || measureSpans(singleRow) <= width) return [singleRow];
      const wrap = (text: string): string[] =>
        toVisibleLines(text).flatMap((line) => (line ? wrapLine(line, Math.max(2, width - marker.text.length)) : []));
      return [
        ...wrap(label).map((text, row) => [row === 0 ? marker : indent, createLabel(text)]),
        ...wrap(description).map((text) => [indent, createMutedSpan(text)]),
      ];
    });
  const questionRows = request?.text.includes(question)
    ? []
    : wrapText(question, width, 2).map((line) => [createBoldSpan(line)]);
  const wholeRows = [...questionRows, ...buildRows(true)];
  const isShortRequest = (request?.text.length ?? 0) < width && !request?.details;
  const isAbridged = wholeRows.length > (isShortRequest ? sharedRows - 2 : sharedRows * 0.6);
  return { rows: isAbridged ? [...questionRows, ...buildRows(false)] : wholeRows, isAbridged };
}

/** Draws the last rows of the pane's screen, wrapped, with runs of blank rows collapsed. */
function drawScreen(inbox: Inbox, canvas: Canvas, rect: Rect, pane: PaneInfo): void {
  if (rect.height <= 0 || rect.width <= 0) return;
  const mirror = getPaneConnection(pane).getScreen(pane.pane_id);
  const hasText = (row: Row | undefined): boolean => getRowText(row ?? []).trim() !== '';
  const wrapRow = (row: Row): Row[] => {
    const textWidth = getTextWidth(getRowText(row).replace(/[\s\u2500-\u259f]+$/, ''));
    return Array.from({ length: Math.ceil(textWidth / rect.width) || 1 }, (_, index) =>
      sliceRow(row, index * rect.width, (index + 1) * rect.width),
    );
  };
  const { x, y, width, height } = extendToBorder(rect);
  canvas.drawPanel({ left: x, top: y, width, height }, {});
  canvas.addTarget({ rect, onClick: () => inbox.goToPane(pane) });
  canvas.addSurface({
    rect,
    getRows: () =>
      mirror.grid
        .filter((row, index) => hasText(row) || hasText(mirror.grid[index + 1]))
        .flatMap(wrapRow)
        .slice(-rect.height),
  });
}
