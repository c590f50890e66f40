/** Draws the inbox's list of agents. */

import { clamp } from '../../base/numbers.ts';
import { getPaneName } from '../../protocol/naming.ts';
import type { PaneInfo, Rect } from '../../protocol/records.ts';
import { getTextWidth } from '../../screen/cells.ts';
import { getPaneConnection } from '../connection.ts';
import type { Canvas } from '../draw/canvas.ts';
import { createBoldSpan, createMutedSpan, createSpan, fitSpans, measureSpans, type Span } from '../draw/spans.ts';
import { buildContextMeter, buildPaneIcon, getPaneTopic, getStatusStyle, getWorkspaceName } from '../labels.ts';
import type { Inbox } from './inbox.ts';
import { extendToBorder } from './overlay.ts';

const MAX_NAME_WIDTH = 18;
const MIN_COLS_FOR_STATUS = 60;

export function drawInboxList(inbox: Inbox, canvas: Canvas, area: Rect, selected: PaneInfo): void {
  const { items, app } = inbox;
  const hasMarks = inbox.markedPanes.length > 0;
  const top = clamp(items.indexOf(selected) - (area.height >> 1), 0, items.length - area.height);
  const visibleItems = items.slice(top, top + area.height);
  const createColumn = (
    getText: (pane: PaneInfo) => string,
    styleText: (text: string, pane: PaneInfo) => Span,
  ): ((pane: PaneInfo) => Span[]) => {
    const width = Math.min(MAX_NAME_WIDTH, Math.max(...visibleItems.map((pane) => getTextWidth(getText(pane)))));
    return (pane) => {
      const fittedSpans = fitSpans([styleText(getText(pane), pane)], width);
      return [...fittedSpans, createSpan(' '.repeat(Math.max(0, width + 2 - measureSpans(fittedSpans))))];
    };
  };
  const columns = [
    createColumn(getPaneName, (text) => createBoldSpan(text)),
    ...(app.hosts.connections.length > 1
      ? [
          createColumn(
            (pane) => app.hosts.getName(getPaneConnection(pane)),
            (text) => createSpan(text, 'accent'),
          ),
        ]
      : []),
    ...(area.width >= MIN_COLS_FOR_STATUS
      ? [
          createColumn((pane) => getWorkspaceName(getPaneConnection(pane), pane), createMutedSpan),
          createColumn(
            (pane) => getStatusStyle(pane).label,
            (text, pane) => createSpan(text, getStatusStyle(pane).colour),
          ),
        ]
      : []),
  ];
  for (const [row, pane] of visibleItems.entries()) {
    const gutter = createSpan(pane === selected ? '▎' : ' ', 'accent');
    canvas.drawLine(
      extendToBorder(area),
      row,
      [
        gutter,
        ...(hasMarks ? [createSpan(inbox.isMarked(pane) ? '☑ ' : '☐ ', 'accent')] : []),
        ...buildPaneIcon(pane),
        ...columns.flatMap((renderCell) => renderCell(pane)),
        createSpan(getPaneTopic(pane)),
      ],
      {
        right: [...buildContextMeter(pane), createMutedSpan(` ${app.display.formatAge(pane.status_since_ms)} `)],
        bg: pane === selected ? 'selection' : undefined,
        onClick: () => inbox.handleClick(pane),
      },
    );
  }
}
