/** The tab bar above the panes and the key bar below. */

import type { Action } from '../../config/bindings.ts';
import { formatAttentionCount } from '../../protocol/naming.ts';
import type { Rect, TabInfo } from '../../protocol/records.ts';
import { performAction } from '../actions/actions.ts';
import type { App } from '../app.ts';
import type { Canvas } from '../draw/canvas.ts';
import {
  createBadge,
  createBoldSpan,
  createMutedSpan,
  createSpan,
  fitSpans,
  formatKeyHints,
  type Hint,
  measureSpans,
  type Span,
} from '../draw/spans.ts';
import {
  buildAggregateIcon,
  buildMark,
  formatKeyLabel,
  getStatusStyle,
  getTabName,
  listWaitingPanes,
} from '../labels.ts';
import type { Mode } from '../overlays/overlay.ts';
import { Popup } from '../overlays/popup.ts';

const MAX_NAME_WIDTH = 20;
const MIN_LEFT_WIDTH = 8;
const MIN_COLS_FOR_WORKSPACE = 60;

const DEFAULT_HINTS: [Action, string][] = [
  ['inbox', 'inbox'],
  ['agent_picker', 'start agent'],
  ['new_task', 'new task'],
  ['palette', 'find'],
  ['help', 'all keys'],
  ['split_vertical', 'split right'],
  ['split_horizontal', 'split down'],
  ['new_tab', 'new tab'],
  ['zoom', 'zoom'],
  ['copy_mode', 'scroll'],
  ['detach', 'detach'],
];
const COPY_HINTS: Hint[] = [
  ['q', 'exit'],
  ['v', 'select'],
  ['y', 'copy'],
  ['/ ?', 'search'],
  ['n N', 'next match'],
  ['[ ]', 'prompts'],
  ['c', 'copy output'],
  ['hjkl', 'move'],
  ['ctrl+u ctrl+d', 'page'],
  ['g G', 'top, end'],
];

function buildDefaultHints({ settings, connection }: App): Hint[] {
  const status = connection.workspace?.worktree_status;
  const taskHints: [Action, string][] = [];
  if (status?.group) taskHints.push(['compare_attempts', 'compare']);
  if (status && (status.merged || status.dirty + status.ahead > 0))
    taskHints.push(['land_branch', status.merged ? 'clean up' : 'merge']);
  return DEFAULT_HINTS.toSpliced(1, 0, ...taskHints).flatMap(([action, description]) => {
    const binding = settings.listBindings(action).find(({ prefixed }) => prefixed);
    return binding ? [[formatKeyLabel(binding.key), description] as const] : [];
  });
}

function getMode(app: App): Mode | undefined {
  if (app.input.keyboard.isPrefixed) return { name: app.settings.keys.prefix, hints: buildDefaultHints(app) };
  if (app.overlay && !(app.overlay instanceof Popup)) return app.overlay.mode;
  return app.historyViews.focused?.copyMode && { name: 'copy', hints: COPY_HINTS };
}

export function drawBars(app: App, canvas: Canvas): void {
  const { tabBar, keyBar } = app.regions;
  const mode = getMode(app);
  if (tabBar) drawTabBar(app, canvas, tabBar, !keyBar);
  const bar = keyBar ?? (mode && tabBar);
  if (!bar) return;
  const right = keyBar
    ? (!mode && app.statusRow.buildSpans('right')) || []
    : withNotice(app, bar, buildStatusBadges(app));
  const modeBadge = mode
    ? createBadge(mode.name, 'accent')
    : createSpan(` ${app.settings.keys.prefix} `, 'text', { bg: 'selection', bold: true });
  const search = mode?.name === 'copy' && app.historyViews.focused?.copyMode?.search;
  const hints = formatKeyHints(
    mode?.hints ?? buildDefaultHints(app),
    bar.width - measureSpans([modeBadge, ...right]) - 2,
  );
  canvas.addTarget({ rect: bar });
  const left = (!mode && app.statusRow.buildSpans('left')) || [modeBadge, createSpan(' '), ...hints];
  canvas.drawLine(bar, 0, search ? [] : left, { bg: 'surface', right });
  if (search) search.field.draw(canvas, bar, 0, [modeBadge, createBoldSpan(search.step > 0 ? ' /' : ' ?', 'accent')]);
}

function withNotice({ toasts }: App, bar: Rect, right: Span[]): Span[] {
  const notice = toasts.noticeText ? [createBadge(toasts.noticeText, 'accent')] : [];
  return [...fitSpans(notice, bar.width - measureSpans(right) - MIN_LEFT_WIDTH), ...right];
}

function buildStatusBadges(app: App): Span[] {
  const { connection } = app;
  const staleBadges = connection.isStale ? [createBadge('reconnecting…', 'working')] : [];
  const waitingPanes = listWaitingPanes(app.hosts.connections);
  const colour = waitingPanes[0] && getStatusStyle(waitingPanes[0]).colour;
  return colour
    ? [
        ...staleBadges,
        createBadge(formatAttentionCount(waitingPanes.length), colour, () => performAction(app, 'inbox')),
      ]
    : staleBadges;
}

function drawTabBar(app: App, canvas: Canvas, bar: Rect, isOnlyBar: boolean): void {
  const { connection, options, settings } = app;
  const host =
    connection.host && !app.regions.sidebar
      ? fitSpans([createBoldSpan(` ${app.hosts.getName(connection)} `, 'accent')], MAX_NAME_WIDTH)
      : [];
  const statusSpans = [
    ...host,
    ...(options.readOnly ? [createMutedSpan(' read-only ')] : []),
    ...(app.input.keyboard.passesDirectKeys ? [createBadge('keys pass through', 'working')] : []),
    ...buildStatusBadges(app),
  ];
  const right = withNotice(app, bar, statusSpans);
  const showsWorkspaceName =
    !app.regions.sidebar &&
    connection.workspace &&
    (bar.width >= MIN_COLS_FOR_WORKSPACE || connection.state.workspaces.length > 1);
  const workspace = showsWorkspaceName
    ? [
        ...fitSpans([createBoldSpan(` ${connection.workspace?.label}`)], Math.min(MAX_NAME_WIDTH, bar.width >> 2)),
        createSpan(' '),
      ]
    : [];
  for (const part of workspace) part.onClick = () => performAction(app, 'workspace_picker');
  const tabs = connection.tabs.map((tab, index) => buildTabLabel(app, tab, index + 1));
  const currentIndex = Math.max(
    0,
    connection.tabs.findIndex((tab) => tab.focused),
  );
  const left = options.single
    ? [...workspace, createMutedSpan(' one pane only')]
    : [
        ...workspace,
        ...fitTabs(tabs, currentIndex, bar.width - measureSpans([...workspace, ...right]) - 3),
        createSpan(' + ', 'muted', { onClick: () => performAction(app, 'new_tab') }),
      ];
  const help =
    isOnlyBar && settings.formatActionKey('help')
      ? [createBoldSpan(settings.formatActionKey('help'), 'accent'), createMutedSpan(' keys ')]
      : [];
  if (measureSpans([...left, ...help, ...right]) < bar.width) right.unshift(...help);
  canvas.addTarget({ rect: bar });
  canvas.drawLine(bar, 0, left, { bg: 'surface', right });
}

function buildTabLabel({ connection, settings }: App, tab: TabInfo, position: number): Span[] {
  const name = fitSpans(
    [tab.focused ? createBoldSpan(getTabName(connection, tab)) : createMutedSpan(getTabName(connection, tab))],
    MAX_NAME_WIDTH,
  );
  const positionSpan = tab.focused ? createBoldSpan(` ${position} `, 'accent') : createMutedSpan(` ${position} `);
  return [
    positionSpan,
    ...name,
    createSpan(' '),
    ...buildMark(settings, connection, tab),
    ...buildAggregateIcon(tab),
  ].map((part) => ({
    ...part,
    bg: tab.focused ? 'selection' : undefined,
    onClick: () => connection.showPane(tab.active_pane_id),
  }));
}

/** Returns as many tabs as fit in `width` around `currentIndex`, with an arrow on each side that has hidden tabs. */
function fitTabs(tabs: Span[][], currentIndex: number, width: number): Span[] {
  const buildTabRange = (from: number, to: number): Span[] => [
    ...(from > 0 ? [createMutedSpan('‹')] : []),
    ...tabs.slice(from, to).flat(),
    ...(to < tabs.length ? [createMutedSpan('›')] : []),
  ];
  let [from, to] = [currentIndex, currentIndex + 1];
  for (let visibleCount = 0; visibleCount !== to - from;) {
    visibleCount = to - from;
    if (to < tabs.length && measureSpans(buildTabRange(from, to + 1)) <= width) to++;
    if (from > 0 && measureSpans(buildTabRange(from - 1, to)) <= width) from--;
  }
  return buildTabRange(from, to);
}
