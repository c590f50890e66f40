/** The labels and status glyphs shared by all parts of the interface. */

import { basename } from 'node:path';
import {
  compareUrgency,
  formatContext,
  formatLimit,
  getCondition,
  isContextNearlyFull,
  isInInbox,
} from '../protocol/attention.ts';
import { getPaneDirectory, getPaneName, isAgent, joinLabelParts } from '../protocol/naming.ts';
import type { PaneInfo, TabInfo, WorkspaceInfo } from '../protocol/records.ts';
import { type Condition, GUARD_DIALOG_PREFIX, needsUserAttention } from '../protocol/status.ts';
import type { ServerConnection } from './connection.ts';
import { createSpan, type Span } from './draw/spans.ts';
import type { Colour } from './draw/theme.ts';
import type { Settings } from './settings.ts';

export interface StatusStyle {
  glyph: string;
  label: string;
  colour: Colour;
}

const CONDITION_STYLES: Record<Condition, Omit<StatusStyle, 'label'>> = {
  blocked: { glyph: '◆', colour: 'blocked' },
  failed: { glyph: '✗', colour: 'blocked' },
  limited: { glyph: '◷', colour: 'working' },
  interrupted: { glyph: '!', colour: 'working' },
  denied: { glyph: '⊘', colour: 'working' },
  done: { glyph: '✓', colour: 'done' },
  working: { glyph: '●', colour: 'working' },
  idle: { glyph: '○', colour: 'idle' },
  suspended: { glyph: '‖', colour: 'working' },
  parked: { glyph: '‖', colour: 'idle' },
  unknown: { glyph: '?', colour: 'idle' },
};

export function getStatusStyle(pane: PaneInfo): StatusStyle {
  const condition = getCondition(pane);
  return { ...CONDITION_STYLES[condition], label: pane.state_labels?.[condition] ?? condition };
}

export const buildContextMeter = (pane: PaneInfo): Span[] => {
  const context = formatContext(pane);
  return context ? [createSpan(` ${context}`, isContextNearlyFull(pane) ? 'blocked' : 'muted')] : [];
};

/** Returns the status glyph and a space, or no spans if the pane has no agent. */
export const buildPaneIcon = (pane: PaneInfo): Span[] =>
  isAgent(pane) ? [createSpan(`${getStatusStyle(pane).glyph} `, getStatusStyle(pane).colour)] : [];

/** Returns the bell or activity mark of the panes in a tab or a workspace. */
export function buildMark({ config }: Settings, { state }: ServerConnection, parent: TabInfo | WorkspaceInfo): Span[] {
  const hasMark = (mark: PaneInfo['mark']): boolean =>
    state.panes.some(
      (pane) =>
        pane.mark === mark &&
        ('tab_id' in parent ? pane.tab_id === parent.tab_id : pane.workspace_id === parent.workspace_id),
    );
  if (hasMark('bell')) return [createSpan('♪ ', 'working')];
  return config.ui.activity_marks && hasMark('activity') ? [createSpan('• ', 'accent')] : [];
}

export const buildAggregateIcon = ({ condition }: TabInfo | WorkspaceInfo): Span[] =>
  condition === 'unknown'
    ? []
    : [createSpan(`${CONDITION_STYLES[condition].glyph} `, CONDITION_STYLES[condition].colour)];

/**
 * Returns the agent's kind unless the pane name starts with it, and the title unless that only repeats the kind or
 * directory.
 */
export function describeAgent(pane: PaneInfo): string {
  const { agent = '', title, terminal_title_stripped: terminalTitle = '' } = pane;
  const isRedundant =
    terminalTitle === basename(getPaneDirectory(pane) ?? '') ||
    (terminalTitle.toLowerCase().startsWith(agent) && terminalTitle.split(' ').length <= 2);
  return joinLabelParts(!getPaneName(pane).startsWith(agent) && agent, title ?? (!isRedundant && terminalTitle));
}

/** Returns what the agent asks or how its turn ended, if that is news to the user, or else its description. */
export function getPaneTopic(pane: PaneInfo): string {
  const hasNews = needsUserAttention(pane.agent_status) || pane.reason !== undefined || pane.limit !== undefined;
  const news = joinLabelParts(formatLimit(pane), pane.summary || pane.message || pane.dialog?.question);
  return (hasNews && news) || describeAgent(pane);
}

export function getTabName(connection: ServerConnection, tab: TabInfo): string {
  const pane = connection.findPane(tab.active_pane_id);
  return tab.named || !pane ? tab.label : getPaneName(pane);
}

export const getWorkspaceName = (connection: ServerConnection, { workspace_id: id }: PaneInfo | TabInfo): string =>
  connection.workspacesById.get(id)?.label ?? id;

export const findActivePane = (connection: ServerConnection, workspace: WorkspaceInfo): PaneInfo | undefined =>
  connection.findPane(connection.tabsById.get(workspace.active_tab_id)?.active_pane_id);

export const abbreviatePath = ({ home }: ServerConnection, path = ''): string =>
  `${path}/`.startsWith(`${home}/`) ? `~${path.slice(home.length)}` : path;

/** Returns the command line that a guard holds for the user's approval. */
export const getPendingGuardLine = ({ dialog }: PaneInfo): string | undefined =>
  dialog?.id.startsWith(GUARD_DIALOG_PREFIX) ? dialog.question : undefined;

/**
 * Sorted by urgency. Stale hosts are excluded: their agents cannot be answered, and may no longer be
 * waiting.
 */
export const listWaitingPanes = (connections: ServerConnection[]): PaneInfo[] =>
  connections
    .flatMap((connection) => (connection.isStale ? [] : connection.state.panes))
    .filter(isInInbox)
    .sort(compareUrgency);

/** Formats `shift+a` as `A`. */
export const formatKeyLabel = (key: string): string =>
  key.replace(/^shift\+(\p{L})$/u, (_, letter: string) => letter.toUpperCase());
