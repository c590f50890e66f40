/** Draws the current tab: the surfaces of its panes, their dividers and their titles. */

import { clamp } from '../../base/numbers.ts';
import { formatGuardExpiry, getPaneDirectory, getPaneName, isAgent } from '../../protocol/naming.ts';
import type { Layout, PaneInfo, Rect } from '../../protocol/records.ts';
import type { ScreenMirror } from '../../screen/frames.ts';
import type { App } from '../app.ts';
import type { Canvas } from '../draw/canvas.ts';
import { intersectRects } from '../draw/grid.ts';
import {
  createBadge,
  createBoldSpan,
  createMutedSpan,
  createSpan,
  fitSpans,
  measureSpans,
  type Span,
} from '../draw/spans.ts';
import type { Theme } from '../draw/theme.ts';
import { abbreviatePath, buildPaneIcon, describeAgent, getStatusStyle } from '../labels.ts';

export interface PaneView {
  paneId: string;
  /** In outer terminal coordinates; may extend beyond the screen. */
  rect: Rect;
  mirror: ScreenMirror;
}

type LayoutPane = Layout['panes'][number];

/**
 * When another viewer has made the tab larger than this terminal, returns the offset that keeps the focused pane and
 * its cursor visible.
 */
export function computePanOffset({ connection, regions: { paneArea } }: App): [x: number, y: number] {
  const { area = paneArea, panes = [] } = connection.state.layout ?? {};
  const focusedPane = panes.find((pane) => pane.focused);
  if (!focusedPane || (area.width <= paneArea.width && area.height <= paneArea.height)) return [0, 0];
  const { x, y, height } = focusedPane.rect;
  const requiredBottom = y + Math.min(height, connection.getScreen(focusedPane.pane_id).cursor.y + 4);
  return [
    clamp(x, 0, Math.max(0, area.width - paneArea.width)),
    clamp(Math.max(y, requiredBottom - paneArea.height), 0, Math.max(0, area.height - paneArea.height)),
  ];
}

/** Returns the view of the focused pane. */
export function drawPanes(app: App, canvas: Canvas, theme: Theme, isDimmed: boolean): PaneView | undefined {
  const { connection, historyViews, input } = app;
  const { paneArea } = app.regions;
  const { layout } = connection.state;
  if (!layout && connection.isStale) return undefined;
  if (!layout) {
    canvas.drawLine(paneArea, 0, [
      createMutedSpan(' This session has no panes. '),
      createBoldSpan(app.settings.formatActionKey('new_workspace'), 'accent'),
      createMutedSpan(' opens one.'),
    ]);
    return undefined;
  }
  const [panX, panY] = computePanOffset(app);
  const toScreenRect = (rect: Rect): Rect => ({
    ...rect,
    x: rect.x + paneArea.x - panX,
    y: rect.y + paneArea.y - panY,
  });
  const areaWithTitles = { ...paneArea, y: paneArea.y - 1, height: paneArea.height + 1 };
  const clipRect = (rect: Rect): Rect => intersectRects(rect, areaWithTitles);
  const getTitleRect = ({ rect }: LayoutPane): Rect => clipRect(toScreenRect({ ...rect, y: rect.y - 1, height: 1 }));
  const visiblePanes = layout.panes.filter((pane) => pane.shown !== 'none');

  const area = toScreenRect(layout.area);
  canvas.drawRule(clipRect({ ...areaWithTitles, x: area.x + area.width }), '·', 'border');
  canvas.drawRule(clipRect({ ...paneArea, y: area.y + area.height }), '·', 'border');
  for (const layoutPane of visiblePanes) {
    const colour = connection.findPane(layoutPane.pane_id)?.guard
      ? 'blocked'
      : layoutPane.focused
        ? 'accent'
        : 'border';
    canvas.drawRule(getTitleRect(layoutPane), '─', colour);
  }
  const handles = layout.splits.map((split) => {
    const { rect, divider, direction } = split;
    const isVertical = direction === 'right';
    const line = isVertical
      ? { x: divider, y: rect.y - 1, width: 1, height: rect.height + 1 }
      : { ...rect, y: divider, height: 1 };
    if (isVertical) canvas.drawRule(clipRect(toScreenRect(line)), '│', 'border');
    return { rect: clipRect(toScreenRect(line)), onMouse: input.mouse.createDividerHandler(split, toScreenRect(rect)) };
  });
  canvas.joinRules(visiblePanes.map((layoutPane) => getTitleRect(layoutPane).y));
  for (const handle of handles) canvas.addTarget(handle);

  let focusedView: PaneView | undefined;
  for (const layoutPane of visiblePanes) {
    const pane = connection.findPane(layoutPane.pane_id);
    if (!pane) continue;
    drawTitle(app, canvas, getTitleRect(layoutPane), pane, layoutPane, layout.zoomed);
    if (layoutPane.shown !== 'whole') continue;
    const view = {
      paneId: pane.pane_id,
      rect: toScreenRect(layoutPane.rect),
      mirror: connection.getScreen(pane.pane_id),
    };
    const rect = clipRect(view.rect);
    const historyRows = historyViews.get(view.paneId)?.scrollback.renderRows(theme);
    const getRows = (): ScreenMirror['grid'] => (historyRows ?? view.mirror.grid).slice(rect.y - view.rect.y);
    canvas.addSurface({
      rect,
      getRows,
      images: connection.createImageSource(view.paneId),
      skippedColumns: rect.x - view.rect.x,
      styleOverride: isDimmed ? `38;2;${theme.border}` : undefined,
    });
    canvas.addTarget({ rect, onMouse: (event) => input.mouse.handlePaneEvent(view, event) });
    if (layoutPane.focused) focusedView = view;
  }
  return focusedView;
}

function drawTitle(
  app: App,
  canvas: Canvas,
  row: Rect,
  pane: PaneInfo,
  layoutPane: LayoutPane,
  isZoomed: boolean,
): void {
  const statusStyle = getStatusStyle(pane);
  const scrollback = app.historyViews.get(pane.pane_id)?.scrollback;
  const description = isAgent(pane) ? describeAgent(pane) : abbreviatePath(app.connection, getPaneDirectory(pane));
  const left = [
    createSpan(' '),
    ...buildPaneIcon(pane),
    layoutPane.focused ? createBoldSpan(getPaneName(pane), 'accent') : createSpan(getPaneName(pane)),
    ...(isAgent(pane) ? [createSpan(` ${statusStyle.label}`, statusStyle.colour)] : []),
    ...(description && description !== getPaneName(pane) ? [createMutedSpan(` · ${description}`)] : []),
  ];
  const right = [
    pane.guard && createBadge(formatGuardExpiry(pane.guard), 'blocked'),
    pane.exit_code !== undefined && createSpan(` exited ${pane.exit_code} `, pane.exit_code ? 'blocked' : 'muted'),
    pane.synchronized &&
      (pane.synchronized === 'active' ? createBadge('sync', 'working') : createMutedSpan(' sync paused ')),
    pane.muted && createMutedSpan(' muted '),
    layoutPane.stack &&
      layoutPane.shown === 'whole' &&
      createMutedSpan(` ${layoutPane.stack.position}/${layoutPane.stack.size} `),
    isZoomed && createBadge('zoom', 'accent'),
    scrollback &&
      scrollback.offset > 0 &&
      createBadge(
        `↑ ${scrollback.offset}/${scrollback.transcript.screenTop - scrollback.transcript.firstLine}`,
        'working',
      ),
  ].filter((part): part is Span => typeof part === 'object');
  const innerRect = { ...row, x: row.x + 1, width: Math.max(0, row.width - 2) };
  const title = [...fitSpans(left, innerRect.width - measureSpans(right) - 2), createSpan(' ')];
  const onClick = (): Promise<void> => app.connection.showPane(pane.pane_id);
  canvas.drawLine(
    innerRect,
    0,
    title.map((part) => ({ ...part, onClick })),
    { right },
  );
}
