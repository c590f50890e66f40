/** Formats list results as human-readable tables. */

import { formatDurationInLargestUnit } from '../../base/duration.ts';
import { toSingleLine } from '../../base/text.ts';
import { formatClockTime, formatContext, formatLimit, getCondition } from '../../protocol/attention.ts';
import type { ConversationMatch } from '../../protocol/conversation.ts';
import type { ActionInfo, PluginLog } from '../../protocol/methods/plugin.ts';
import { formatWorktreeStatus, getPaneDirectory } from '../../protocol/naming.ts';
import type { PaneInfo, TabInfo, WorkspaceInfo, WorktreeInfo } from '../../protocol/records.ts';
import type { Condition } from '../../protocol/status.ts';
import { getRowText, getTextWidth, sliceRow, textToRow } from '../../screen/cells.ts';

type Cell = string | number | boolean | undefined;
type Columns<Item> = Record<string, (item: Item) => Cell>;

/** `agent conversation` accepts the end of an id. */
const SHORT_ID_LENGTH = 8;
const MAX_CELL_CHARACTERS = 60;
const MAX_LAST_CELL_CHARACTERS = 500;

const formatId = (id: string, focused: boolean): string => (focused ? `${id}*` : id);
const hideUnknown = (condition: Condition): Cell => (condition === 'unknown' ? undefined : condition);
const getStatusCell = ({ condition }: Pick<TabInfo, 'condition'>): Cell => hideUnknown(condition);

export function formatAgentStatus(agent: PaneInfo): string {
  const condition = getCondition(agent);
  const detail = condition === 'blocked' ? agent.reason : formatLimit(agent);
  return detail ? `${condition} (${detail})` : condition;
}
const getProgramCell = ({ parked, exit_code, agent, command }: PaneInfo): Cell =>
  parked ?? (exit_code === undefined ? (agent ?? command) : `exited ${exit_code}`);

/** Columns keyed by the result's type, or by its field that holds the list. Any other list of flat records gets one column per field. */
const COLUMNS: Record<string, Columns<never>> = {
  workspaces: {
    workspace: (workspace) => formatId(workspace.workspace_id, workspace.focused),
    label: (workspace) => workspace.label,
    tabs: (workspace) => workspace.tab_count,
    panes: (workspace) => workspace.pane_count,
    status: getStatusCell,
    directory: (workspace) => workspace.cwd,
  } satisfies Columns<WorkspaceInfo>,
  worktrees: {
    branch: (worktree) => worktree.branch,
    workspace: (worktree) => worktree.open_workspace_id,
    base: (worktree) => worktree.status?.base,
    status: (worktree) => worktree.status && formatWorktreeStatus(worktree.status),
    task: ({ status }) => status?.task && toSingleLine(status.task, 30),
    directory: (worktree) => worktree.path,
  } satisfies Columns<WorktreeInfo>,
  tabs: {
    tab: (tab) => formatId(tab.tab_id, tab.focused),
    label: (tab) => tab.label,
    panes: (tab) => tab.pane_count,
    status: getStatusCell,
  } satisfies Columns<TabInfo>,
  panes: {
    pane: (pane) => formatId(pane.pane_id, pane.focused),
    tab: (pane) => pane.tab_id,
    label: (pane) => pane.label ?? pane.name,
    runs: getProgramCell,
    status: (pane) => hideUnknown(getCondition(pane)),
    size: (pane) => `${pane.cols}x${pane.rows}`,
    directory: getPaneDirectory,
  } satisfies Columns<PaneInfo>,
  agents: {
    pane: (agent) => formatId(agent.pane_id, agent.focused),
    name: (agent) => agent.name,
    kind: (agent) => agent.agent ?? agent.parked,
    status: formatAgentStatus,
    for: (agent) => formatDurationInLargestUnit(Date.now() - agent.status_since_ms),
    context: formatContext,
    message: (agent) => agent.summary ?? agent.message,
  } satisfies Columns<PaneInfo>,
  agent_search: {
    agent: (match) => match.name ?? match.agent,
    pane: (match) => match.pane_id ?? 'closed',
    time: (match) => formatClockTime(match.time_ms),
    turn: (match) => match.turn,
    conversation: (match) => match.conversation_id.slice(-SHORT_ID_LENGTH),
    text: (match) => match.text,
  } satisfies Columns<ConversationMatch>,
  logs: {
    plugin: (log) => log.plugin_id,
    for: (log) => log.action_id ?? log.event,
    ago: (log) => formatDurationInLargestUnit(Date.now() - log.started_unix_ms),
    status: (log) => log.status,
    output: (log) => log.error || log.stderr || log.stdout,
  } satisfies Columns<PluginLog>,
  actions: {
    action: (action) => `${action.plugin_id}.${action.action_id}`,
    title: (action) => action.title,
  } satisfies Columns<ActionInfo>,
};

function formatCell(cell: Cell, isLast: boolean): string {
  const text = typeof cell === 'boolean' ? (cell ? 'yes' : 'no') : String(cell ?? '');
  return toSingleLine(text, isLast ? MAX_LAST_CELL_CHARACTERS : MAX_CELL_CHARACTERS) || '-';
}

export function formatTable<Item>(items: readonly Item[], columns: Columns<Item>, width = Infinity): string {
  const cellGetters = Object.values(columns);
  const rows = [
    Object.keys(columns).map((heading) => heading.toUpperCase().replaceAll('_', ' ')),
    ...items.map((item) =>
      cellGetters.map((getCell, columnIndex) => formatCell(getCell(item), columnIndex === cellGetters.length - 1)),
    ),
  ];
  const widths = cellGetters.map((_, columnIndex) =>
    rows.reduce((maxWidth, row) => Math.max(maxWidth, getTextWidth(row[columnIndex] ?? '')), 0),
  );
  const padCell = (text: string, columnIndex: number): string =>
    text + ' '.repeat((widths[columnIndex] ?? 0) - getTextWidth(text));
  const truncateLine = (line: string): string =>
    getTextWidth(line) > width ? `${getRowText(sliceRow(textToRow(line), 0, width - 1))}…` : line;
  return rows.map((row) => truncateLine(row.map(padCell).join('  ').trimEnd())).join('\n');
}

const isFlat = (item: unknown): item is Record<string, Cell> =>
  typeof item === 'object' && item !== null && Object.values(item).every((value) => typeof value !== 'object');

/** Returns undefined if `result` is not a list result. */
export function formatResultTable(result: object, width?: number): string | undefined {
  const {
    type,
    source: _source,
    truncated,
    incomplete_pane_ids: _incompletePaneIds,
    incomplete_conversation_ids: _incompleteConversationIds,
    ...fields
  } = result as Record<string, unknown>;
  const [[name, items] = [], ...otherFields] = Object.entries(fields);
  if (!name || otherFields.length > 0 || !Array.isArray(items)) return undefined;
  if (items.length === 0) return `no ${name}`;
  if (!COLUMNS[name] && !items.every(isFlat)) return undefined;
  const buildFieldColumns = (): Columns<Record<string, Cell>> =>
    Object.fromEntries(items.flatMap(Object.keys).map((key) => [key, (item) => item[key]]));
  const hostColumn: Columns<{ host: string }> = items[0].host ? { host: (item) => item.host } : {};
  const table = formatTable(
    items as never[],
    { ...hostColumn, ...(COLUMNS[String(type)] ?? COLUMNS[name] ?? buildFieldColumns()) },
    width,
  );
  return truncated ? `${table}\n(truncated at the limit)` : table;
}
