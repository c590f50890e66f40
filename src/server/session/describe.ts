/**
 * Builds the records used in replies, events and views. `focus` is the viewer's focus and defaults to the session's.
 */

import { computeGeometry, type Geometry, getEffectiveRatio } from '../../core/geometry.ts';
import {
  getActiveTab,
  getActiveTerminalId,
  type PaneLocation,
  type Tab,
  type TabLocation,
  type Workspace,
} from '../../core/topology.ts';
import { aggregateConditions } from '../../protocol/attention.ts';
import { STATUS_FIELDS, type StatusChange } from '../../protocol/events.ts';
import type { Layout, PaneInfo, PaneRead, TabInfo, WorkspaceInfo } from '../../protocol/records.ts';
import { aggregateStatuses } from '../../protocol/status.ts';
import type { Pane } from '../pane/pane.ts';
import { formatReadText, type Lines, type ReadRequest } from '../pane/reading.ts';
import type { Session } from './session.ts';

export function describePane(session: Session, pane: Pane, focus = session.focusedLocation): PaneInfo {
  const { workspace, tab, slot } = session.getLocation(pane);
  const { status, foreground, emulator } = pane;
  const { detectedStatus, monitor } = status;
  const programs = new Set(foreground.job?.processes.map(({ name }) => name));
  const record: PaneInfo = {
    pane_id: slot.id,
    terminal_id: pane.terminalId,
    workspace_id: workspace.id,
    tab_id: tab.id,
    focused: focus?.terminalId === pane.terminalId,
    revision: pane.persisted.revision,
    label: pane.persisted.label,
    cwd: pane.cwd,
    foreground_cwd: foreground.cwd,
    command: foreground.command,
    foreground_programs: programs.size > 1 ? [...programs] : undefined,
    foreground_pid: foreground.job?.groupId,
    branch: foreground.branch,
    cols: emulator.cols,
    rows: emulator.rows,
    terminal_title: emulator.title || undefined,
    terminal_title_stripped: pane.persisted.strippedTitle || undefined,
    exit_code: pane.persisted.exitCode,
    muted: pane.persisted.muted || undefined,
    agent: detectedStatus.agent,
    name: status.name,
    agent_status: status.current,
    state: status.turns.state,
    reason: detectedStatus.reason,
    message: detectedStatus.message,
    summary: detectedStatus.summary,
    dialog: detectedStatus.dialog,
    status_since_ms: status.persisted.sinceMs,
    state_change_seq: status.persisted.changeSeq,
    completion_seq: status.turns.ended && status.turns.state === 'idle' ? status.persisted.changeSeq : undefined,
    turn: status.turns.count,
    queued_prompts: pane.input.prompts.length || undefined,
    suspended: pane.jobControl.isSuspended || undefined,
    agent_session: monitor.session,
    launch_pending: status.launchPending || undefined,
    interactive_ready: status.persisted.ready || undefined,
    screen_detection_skipped: monitor.screenSkipped || undefined,
    ...pane.metadata.getVisible(detectedStatus.agent, monitor.authority),
  };
  for (const describeFeature of session.paneDescribers) Object.assign(record, describeFeature(pane));
  return record;
}

export function describeStatus(session: Session, pane: Pane): StatusChange {
  const paneInfo = describePane(session, pane);
  return Object.fromEntries(STATUS_FIELDS.map((field) => [field, paneInfo[field]])) as StatusChange;
}

const listTabStatuses = (session: Session, tab: Tab): Pick<PaneInfo, 'agent_status' | 'state' | 'reason'>[] =>
  tab.recent.map((id) => {
    const { current, turns, detectedStatus } = session.getPane(id).status;
    return { agent_status: current, state: turns.state, reason: detectedStatus.reason };
  });

const aggregatePanes = (statuses: ReturnType<typeof listTabStatuses>): Pick<TabInfo, 'agent_status' | 'condition'> => ({
  agent_status: aggregateStatuses(statuses.map(({ agent_status }) => agent_status)),
  condition: aggregateConditions(statuses),
});

function getActivePaneId(tab: Tab, focus: PaneLocation | undefined): string {
  return (focus?.tab === tab ? focus.slot : tab.slots[getActiveTerminalId(tab)])?.id ?? '';
}

export function describeTab(
  session: Session,
  { workspace, tab }: TabLocation,
  focus = session.focusedLocation,
): TabInfo {
  return {
    tab_id: tab.id,
    workspace_id: workspace.id,
    number: tab.number,
    label: tab.label ?? String(workspace.tabs.indexOf(tab) + 1),
    named: tab.label !== undefined,
    active_pane_id: getActivePaneId(tab, focus),
    focused: focus?.tab === tab,
    pane_count: tab.recent.length,
    ...aggregatePanes(listTabStatuses(session, tab)),
  };
}

export function describeWorkspace(
  session: Session,
  workspace: Workspace,
  focus = session.focusedLocation,
): WorkspaceInfo {
  const statuses = workspace.tabs.flatMap((tab) => listTabStatuses(session, tab));
  const isFocused = focus?.workspace === workspace;
  const record: WorkspaceInfo = {
    workspace_id: workspace.id,
    number: session.topology.workspaces.indexOf(workspace) + 1,
    label: workspace.label,
    cwd: workspace.cwd,
    focused: isFocused,
    active_tab_id: isFocused ? focus.tab.id : getActiveTab(workspace).id,
    tab_count: workspace.tabs.length,
    pane_count: statuses.length,
    ...aggregatePanes(statuses),
    tokens: session.getWorkspaceMetadata(workspace).getVisible()?.tokens,
  };
  for (const feature of session.features) Object.assign(record, feature.describeWorkspace?.(workspace));
  return record;
}

export const listWorkspaces = (session: Session, focus = session.focusedLocation): WorkspaceInfo[] =>
  session.topology.workspaces.map((workspace) => describeWorkspace(session, workspace, focus));

export const listTabs = (session: Session, workspace?: Workspace, focus = session.focusedLocation): TabInfo[] =>
  session.topology.listTabs(workspace && [workspace]).map((location) => describeTab(session, location, focus));

export const listPanes = (session: Session, workspace?: Workspace, focus = session.focusedLocation): PaneInfo[] =>
  session.listPanesInOrder(workspace).map((pane) => describePane(session, pane, focus));

export const hasAgent = (pane: PaneInfo): boolean => (pane.agent ?? pane.name ?? pane.parked) !== undefined;

export function describeLayout(
  { workspace, tab }: TabLocation,
  focus?: PaneLocation,
  geometry: Geometry = computeGeometry(tab.root, tab.size, tab.recent),
): Layout {
  const focusedId = getActivePaneId(tab, focus);
  const panes = geometry.panes.map(({ terminalId, rect, shown, stack }) => {
    const id = tab.slots[terminalId]?.id ?? '';
    return { pane_id: id, focused: id === focusedId, rect, shown, stack };
  });
  return {
    workspace_id: workspace.id,
    tab_id: tab.id,
    area: geometry.area,
    zoomed: tab.zoomed !== undefined,
    focused_pane_id: focusedId,
    panes,
    splits: geometry.splits.map((splitGeometry) => ({
      id: `split_${splitGeometry.path.map(Number).join('') || 'root'}`,
      path: splitGeometry.path,
      direction: splitGeometry.split.direction,
      ratio: getEffectiveRatio(splitGeometry),
      rect: splitGeometry.rect,
      divider: splitGeometry.divider,
    })),
  };
}

export function describeRead(
  session: Session,
  pane: Pane,
  { source, format = 'text' }: ReadRequest,
  { lines, truncated, incomplete, origin = source === 'turn' ? 'screen' : undefined }: Lines,
): PaneRead {
  const { workspace, tab, slot } = session.getLocation(pane);
  const text = formatReadText(lines, source);
  return {
    pane_id: slot.id,
    workspace_id: workspace.id,
    tab_id: tab.id,
    source,
    format,
    text,
    truncated,
    ...(origin && { origin }),
    ...(incomplete && { incomplete }),
    revision: 0,
  };
}

const MAX_BROADCAST_REQUEST_LENGTH = 4096;

/** Shortens a long request in a record that is sent at every change or retained in the event log. */
export function withAbridgedRequest(pane: PaneInfo): PaneInfo {
  const { dialog } = pane;
  if (!dialog?.request || dialog.request.text.length <= MAX_BROADCAST_REQUEST_LENGTH) return pane;
  const text = dialog.request.text.slice(0, MAX_BROADCAST_REQUEST_LENGTH).toWellFormed();
  return { ...pane, dialog: { ...dialog, request: { ...dialog.request, text, complete: false, abridged: true } } };
}
