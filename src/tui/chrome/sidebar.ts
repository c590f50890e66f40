/** The sidebar, which lists the workspaces and their agents. */

import { basename } from 'node:path';
import { clamp } from '../../base/numbers.ts';
import { isContextNearlyFull } from '../../protocol/attention.ts';
import { getPaneDirectory, getPaneName, isAgent } from '../../protocol/naming.ts';
import type { PaneInfo, Rect, WorkspaceInfo } from '../../protocol/records.ts';
import type { App } from '../app.ts';
import type { ServerConnection } from '../connection.ts';
import { findErrorPolicy } from '../connection-health.ts';
import type { Canvas } from '../draw/canvas.ts';
import { createBoldSpan, createMutedSpan, createSpan, fitSpans, measureSpans, type Span } from '../draw/spans.ts';
import {
  abbreviatePath,
  buildAggregateIcon,
  buildContextMeter,
  buildMark,
  buildPaneIcon,
  findActivePane,
  getPaneTopic,
  getStatusStyle,
} from '../labels.ts';
import { buildLineCounts, buildPullRequestMark, buildStatusMarks, CONFLICT_MARK } from '../tasks/marks.ts';
import { groupWorkspaces } from '../workspace-groups.ts';

type RowContent = { left: Span[]; right?: Span[] };

const formatConnectionStatus = ({ lastError, state }: ServerConnection): string =>
  findErrorPolicy(lastError)?.label ?? (state.session ? 'stale' : lastError ? 'unreachable' : 'connecting');

function buildHostHeading(connection: ServerConnection, name: string, isCurrent: boolean, width: number): RowContent {
  const title = createBoldSpan(`${name} `, isCurrent ? 'accent' : 'muted');
  const right = [createSpan(connection.isStale ? ` ${formatConnectionStatus(connection)} ` : ' ', 'working')];
  return {
    left: [title, createSpan('─'.repeat(Math.max(0, width - 1 - measureSpans([title, ...right]))), 'border')],
    right,
  };
}

const dimSpans = (spans: Span[]): Span[] => spans.map(({ text }) => createMutedSpan(text));

const dimRow = ({ left, right }: RowContent): RowContent => ({ left: dimSpans(left), right: right && dimSpans(right) });

/** In a narrower terminal the sidebar is hidden unless the user toggles it on. */
const MIN_COLS_FOR_SIDEBAR = 80;
const MAX_WIDTH_RATIO = 0.3;
const MIN_WIDTH = 22;
const HEADER_ROWS = 2;
const TREE_WIDTH = 2;
const UNNAMED_SESSION = /^(default|socket-[\da-f]{10})$/;

interface SidebarEntry {
  /** A function, so that only the visible rows are formatted. */
  getContent(): { left: Span[]; right?: Span[] };
  connection?: ServerConnection;
  paneId?: string | undefined;
  isInView?: boolean;
  isFocused?: boolean;
  /** Detail rows are omitted when the rows do not all fit. */
  isDetail?: boolean;
}

const SPACER_ENTRY: SidebarEntry = { getContent: () => ({ left: [] }), isDetail: true };

export class Sidebar {
  private visibilityOverride: boolean | undefined;
  private scrollTop = 0;
  private lastFocusKey: string | undefined;

  constructor(private readonly app: App) {}

  /** 0 when hidden. */
  get width(): number {
    const { cols } = this.app.terminal;
    const { shown, width } = this.app.settings.config.sidebar;
    if (!(this.visibilityOverride ?? (shown && cols >= MIN_COLS_FOR_SIDEBAR))) return 0;
    return Math.min(width, Math.max(MIN_WIDTH, Math.floor(cols * MAX_WIDTH_RATIO)), cols >> 1);
  }

  toggle(): void {
    this.visibilityOverride = this.width === 0;
  }

  draw(canvas: Canvas, { x, y, width, height }: Rect): void {
    const { hosts, display } = this.app;
    const connection = hosts.main;
    const area = canvas.drawPanel({ left: x, top: y, width, height }, { bg: 'surface' });
    const session = UNNAMED_SESSION.test(connection.state.session)
      ? []
      : [createMutedSpan(` ${connection.state.session}`)];
    canvas.drawLine(area, 0, [createBoldSpan(' covey', 'accent'), ...session]);
    canvas.addTarget({
      rect: area,
      onWheel: (step) => {
        this.scrollTop += step * 3;
      },
    });

    const availableRows = height - HEADER_ROWS;
    const allEntries = hosts.connections.flatMap((hostConnection) =>
      this.buildHostEntries(hostConnection, width, (pane) => display.formatAge(pane.status_since_ms)),
    );
    const entries = allEntries.length > availableRows ? allEntries.filter((entry) => !entry.isDetail) : allEntries;
    const rowCount = entries.length > availableRows ? availableRows - 1 : availableRows;
    this.scrollToFocus(entries, rowCount);
    for (const [index, { getContent, connection, paneId, isInView, isFocused }] of entries
      .slice(this.scrollTop, this.scrollTop + rowCount)
      .entries()) {
      const { left, right } = getContent();
      const gutter = createSpan(isInView ? '▎' : ' ', 'accent');
      const onClick = (): Promise<void> => hosts.show(connection ?? hosts.current, paneId);
      canvas.drawLine(area, HEADER_ROWS + index, [gutter, ...left], {
        right: right ?? [createSpan(' ')],
        bg: isFocused ? 'selection' : undefined,
        onClick,
      });
    }
    const hiddenBelowCount = entries.length - this.scrollTop - rowCount;
    if (this.scrollTop > 0) canvas.drawLine(area, 1, [createMutedSpan(` ↑ ${this.scrollTop} more`)]);
    if (hiddenBelowCount > 0) canvas.drawLine(area, height - 1, [createMutedSpan(` ↓ ${hiddenBelowCount} more`)]);
  }

  private scrollToFocus(entries: SidebarEntry[], rowCount: number): void {
    const { connection } = this.app;
    const paneId = connection.focusedPane?.pane_id;
    if (`${connection.host} ${paneId}` !== this.lastFocusKey) {
      const index = entries.findLastIndex((entry) => entry.connection === connection && entry.paneId === paneId);
      this.scrollTop = clamp(this.scrollTop, index - rowCount + 1, index);
    }
    this.lastFocusKey = `${connection.host} ${paneId}`;
    this.scrollTop = clamp(this.scrollTop, 0, Math.max(0, entries.length - rowCount));
  }

  private buildHostEntries(
    connection: ServerConnection,
    width: number,
    formatAge: (pane: PaneInfo) => string,
  ): SidebarEntry[] {
    const { hosts } = this.app;
    const isCurrent = connection === hosts.current;
    const name = hosts.getName(connection);
    const spacers = connection === hosts.main ? [] : [SPACER_ENTRY];
    const heading = name
      ? [...spacers, { connection, getContent: () => buildHostHeading(connection, name, isCurrent, width) }]
      : [];
    const hostEntries = this.buildEntries(connection, width, formatAge).map((entry) => ({
      ...entry,
      connection,
      isInView: isCurrent && entry.isInView,
      isFocused: isCurrent && entry.isFocused,
      getContent: connection.isStale ? () => dimRow(entry.getContent()) : entry.getContent,
    }));
    return [...heading, ...hostEntries];
  }

  private buildEntries(
    connection: ServerConnection,
    width: number,
    formatAge: (pane: PaneInfo) => string,
  ): SidebarEntry[] {
    const agentsByWorkspace = new Map(
      connection.state.workspaces.map(({ workspace_id }) => [workspace_id, [] as PaneInfo[]]),
    );
    for (const pane of connection.state.panes.filter(isAgent)) agentsByWorkspace.get(pane.workspace_id)?.push(pane);
    const buildAllEntries = (workspace: WorkspaceInfo, contentWidth: number): SidebarEntry[] =>
      [
        ...buildWorkspaceEntries(this.app, connection, workspace, contentWidth),
        ...(agentsByWorkspace.get(workspace.workspace_id) ?? []).flatMap((pane) =>
          buildAgentEntries(pane, contentWidth, formatAge),
        ),
      ].map((entry) => ({ ...entry, isInView: workspace.focused }));
    return groupWorkspaces(connection.state.workspaces).flatMap(({ parent, worktrees }, index) => [
      ...(index > 0 ? [SPACER_ENTRY] : []),
      ...(parent ? buildAllEntries(parent, width) : [buildRepositoryHeading(worktrees)]),
      ...worktrees.flatMap((workspace) =>
        addTreeLines(buildAllEntries(workspace, width - TREE_WIDTH), workspace === worktrees.at(-1)),
      ),
    ]);
  }
}

const formatTokens = ({ tokens = {} }: PaneInfo | WorkspaceInfo): string => Object.values(tokens).join(' · ');

const buildDetailEntries = (paneId: string | undefined, text: string): SidebarEntry[] =>
  text.trim() ? [{ paneId, isDetail: true, getContent: () => ({ left: [createMutedSpan(text)] }) }] : [];

function formatChangedLines({ changed_lines: lines }: WorkspaceInfo): Span[] | undefined {
  if (!lines || lines.added + lines.removed === 0) return undefined;
  return buildLineCounts(lines);
}

const buildRepositoryHeading = ([workspace]: WorkspaceInfo[]): SidebarEntry => ({
  getContent: () => ({ left: [createBoldSpan(workspace?.worktree?.repo_name ?? '', 'muted')] }),
});

const addTreeLines = (entries: SidebarEntry[], isLast: boolean): SidebarEntry[] =>
  entries.map((entry, index) => ({
    ...entry,
    getContent() {
      const { left, right } = entry.getContent();
      const [firstLine, laterLine] = isLast ? ['└ ', '  '] : ['├ ', '│ '];
      return { left: [createSpan(index === 0 ? firstLine : laterLine, 'border'), ...left], right };
    },
  }));

/** Keeps the last word, in which the branches of one task differ. */
function shortenBranch(label: string, width: number): string {
  const suffix = /[^-/]{1,9}(-\d+)?$/.exec(label)?.[0] ?? '';
  if (measureSpans([createSpan(label)]) <= width || suffix.length + 4 > width) return label;
  return fitSpans([createSpan(label)], width - measureSpans([createSpan(suffix)]))[0]?.text + suffix;
}

/** The label is usually the branch, so the second row has the task, or else the base. */
function formatTask({ label, worktree_status: status }: WorkspaceInfo): Span[] {
  if (!status) return [];
  const branch = status.branch === label ? [] : [createSpan(`${status.branch ?? 'detached'} `, 'accent')];
  return [...buildPullRequestMark(status), ...branch, createMutedSpan(status.task ?? `from ${status.base}`)];
}

function buildWorkspaceEntries(
  { settings }: App,
  connection: ServerConnection,
  workspace: WorkspaceInfo,
  width: number,
): SidebarEntry[] {
  const activePane = findActivePane(connection, workspace);
  const paneId = activePane?.pane_id;
  const statusMarks = workspace.worktree_status ? buildStatusMarks(workspace.worktree_status) : [];
  if (workspace.conflicts) statusMarks.push(CONFLICT_MARK);
  const marks = buildMark(settings, connection, workspace);
  const conflictFiles = [...new Set(workspace.conflicts?.flatMap(({ files }) => files))].join(', ');
  const formatLocation = (): Span[] => {
    const directory = abbreviatePath(connection, getPaneDirectory(activePane) ?? workspace.cwd);
    const branch = activePane?.branch ? [createSpan(activePane.branch, 'accent'), createSpan(' ')] : [];
    if (workspace.worktree?.is_linked_worktree) return formatTask(workspace);
    const fitsWidth = measureSpans([...branch, createMutedSpan(directory)]) <= width - 2;
    return [...branch, createMutedSpan(fitsWidth ? directory : `…/${basename(directory)}`)];
  };
  return [
    {
      paneId,
      getContent: () => ({
        left: [
          createBoldSpan(
            workspace.worktree
              ? shortenBranch(workspace.label, width - measureSpans(statusMarks) - 4)
              : workspace.label,
          ),
        ],
        right: [...statusMarks, createSpan(' '), ...marks, ...buildAggregateIcon(workspace)],
      }),
    },
    {
      paneId,
      isDetail: !workspace.focused,
      getContent: () => ({ left: formatLocation(), right: formatChangedLines(workspace) }),
    },
    ...(conflictFiles
      ? [
          {
            paneId,
            isDetail: !workspace.focused,
            getContent: () => ({ left: [createSpan(`conflict: ${conflictFiles}`, 'blocked')] }),
          },
        ]
      : []),
    ...buildDetailEntries(paneId, formatTokens(workspace)),
  ];
}

function buildAgentEntries(pane: PaneInfo, width: number, formatAge: (pane: PaneInfo) => string): SidebarEntry[] {
  const getContent: SidebarEntry['getContent'] = () => {
    const { label, colour } = getStatusStyle(pane);
    const left = [
      createSpan(' '),
      ...buildPaneIcon(pane),
      createSpan(getPaneName(pane), 'text', { bold: pane.focused }),
    ];
    const right = [createSpan(` ${label}`, colour), createMutedSpan(` ${formatAge(pane).padStart(3)} `)];
    const meter = buildContextMeter(pane);
    const [status, age] = [right.slice(0, 1), right.slice(1)];
    // The glyph repeats the status, so a narrow row keeps the meter instead.
    const layouts = [
      [...meter, ...status, ...age],
      [...(meter.length > 0 ? meter : status), ...age],
    ];
    return {
      left,
      right:
        layouts.find((spans) => measureSpans([...left, ...spans]) < width) ??
        (isContextNearlyFull(pane) ? [...meter, createSpan(' ')] : age),
    };
  };
  const details = [getPaneTopic(pane), formatTokens(pane)].flatMap((line) =>
    buildDetailEntries(pane.pane_id, `   ${line}`),
  );
  return [{ paneId: pane.pane_id, getContent }, ...details].map((entry) => ({ ...entry, isFocused: pane.focused }));
}
