import type * as z from 'zod';
import type { PaneMove } from './methods/pane.ts';
import type { Layout, PaneInfo, TabInfo, WorkspaceInfo, WorktreeInfo } from './records.ts';
import type { Status } from './status.ts';

interface WorkspaceEventData {
  workspace_id: string;
}
interface TabEventData extends WorkspaceEventData {
  tab_id: string;
}
interface PaneEventData extends WorkspaceEventData {
  pane_id: string;
}

export const STATUS_FIELDS = [
  'pane_id',
  'workspace_id',
  'agent_status',
  'agent',
  'name',
  'reason',
  'message',
  'summary',
  'turn',
  'title',
  'display_agent',
  'state_labels',
] as const;
export type StatusChange = Pick<PaneInfo, (typeof STATUS_FIELDS)[number]>;

/** Event payloads, keyed by the dotted event name used in subscriptions. */
export interface Events {
  'workspace.created': { workspace: WorkspaceInfo };
  'workspace.updated': { workspace: WorkspaceInfo };
  'workspace.metadata_updated': { workspace: WorkspaceInfo };
  'workspace.renamed': WorkspaceEventData & { label: string };
  'workspace.moved': WorkspaceEventData & { insert_index: number; workspaces: WorkspaceInfo[] };
  'workspace.reordered': { workspace_ids: string[]; before_workspace_id?: string; workspaces: WorkspaceInfo[] };
  'workspace.focused': WorkspaceEventData;
  'workspace.closed': WorkspaceEventData;
  'worktree.created': { workspace: WorkspaceInfo; worktree: WorktreeInfo };
  'worktree.opened': { workspace: WorkspaceInfo; worktree: WorktreeInfo; already_open: boolean };
  'worktree.removed': WorkspaceEventData & { workspace?: WorkspaceInfo; worktree: WorktreeInfo; forced: boolean };
  'tab.created': { tab: TabInfo };
  'tab.renamed': TabEventData & { label: string };
  'tab.moved': TabEventData & { insert_index: number; tabs: TabInfo[] };
  'tab.focused': TabEventData;
  'tab.closed': TabEventData;
  'pane.created': { pane: PaneInfo };
  'pane.updated': { pane: PaneInfo };
  'pane.focused': PaneEventData;
  'pane.moved': z.infer<typeof PaneMove>;
  'pane.exited': PaneEventData & { exit_code?: number };
  'pane.closed': PaneEventData;
  'pane.agent_detected': PaneEventData & { agent?: string; released?: boolean; final_status?: Status };
  'pane.agent_status_changed': StatusChange;
  'layout.updated': { layout: Layout };
}
export type EventName = keyof Events;

export const EVENT_SUMMARIES: Record<EventName, string> = {
  'workspace.created': 'A workspace opened.',
  'workspace.updated': "A workspace's label or worktree changed.",
  'workspace.metadata_updated': "A workspace's tokens changed.",
  'workspace.renamed': "A workspace's label changed.",
  'workspace.moved': 'A workspace moved in the list.',
  'workspace.reordered': 'Several workspaces moved together.',
  'workspace.focused': 'The focus moved, and is in this workspace.',
  'workspace.closed': 'A workspace closed.',
  'worktree.created': 'A worktree was created, and a workspace was opened on it.',
  'worktree.opened': 'An existing checkout was opened.',
  'worktree.removed': 'A checkout was deleted.',
  'tab.created': 'A tab opened.',
  'tab.renamed': "A tab's label changed.",
  'tab.moved': 'A tab moved within its workspace.',
  'tab.focused': 'The focus moved, and is in this tab.',
  'tab.closed': 'A tab was closed.',
  'pane.created': 'A pane opened.',
  'pane.updated': "A pane's name, title or tokens changed.",
  'pane.focused': 'The focus moved to this pane.',
  'pane.moved': 'A pane moved to another tab or workspace.',
  'pane.exited': "A pane's program ended.",
  'pane.closed': 'A pane was closed.',
  'pane.agent_detected': 'An agent appeared in a pane, or left it.',
  'pane.agent_status_changed': "An agent's status, or a text shown with it, changed.",
  'layout.updated': "A tab's panes were rearranged.",
};
export const EVENT_NAMES = Object.keys(EVENT_SUMMARIES) as EventName[];

export type NumberedEvent = { [Name in EventName]: { seq: number; name: Name; data: Events[Name] } }[EventName];

/** One line of a subscription stream. The `data` of `events.gap` is `{first_missed_seq, last_missed_seq}`. */
export interface EventLine {
  event: string;
  seq?: number;
  data: object;
}

/** Herdr's clients subscribe with the dotted name but expect the underscored name in both `event` and `data.type`. */
export function buildUnderscoreEnvelope({ seq, name, data }: NumberedEvent): EventLine {
  const event = name.replace('.', '_');
  return { event, seq, data: { type: event, ...data } };
}
