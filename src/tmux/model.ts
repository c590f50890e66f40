/** The tmux-specific state, persisted as one note per socket, and its join with covey's snapshot. */
import type { Result } from '../protocol/methods.ts';
import type { Layout, PaneInfo, Snapshot, TabInfo } from '../protocol/records.ts';

export type Options = Record<string, string>;
/** A null value removes the variable from the environment of new panes. */
export type Environment = Record<string, string | null>;
export type AttachedClient = Result<'client.list'>['clients'][number];

interface TmuxObjectState {
  id: number;
  options: Options;
}

export interface SessionState extends TmuxObjectState {
  name: string;
  cwd: string;
  createdMs: number;
  usedMs: number;
  env: Environment;
  hiddenEnv?: Environment;
  /** Window ids, the current one first. */
  recent: number[];
  /** True for the user's existing workspace in which `tmux-shim` was run. */
  isUserWorkspace?: true;
  /** The key bindings last sent to the session's workspace, as JSON. */
  boundKeys?: string;
}

export interface WindowState extends TmuxObjectState {
  index: number;
  /** The ids of the active pane and the previously active pane. */
  recent: number[];
  order: number[];
  /** Pane ids in the order in which they were last active, oldest first. */
  activations?: number[];
  /** The name of the last preset layout. */
  preset?: string;
  /** The layout string that `select-layout -o` returns to. */
  previousLayout?: string;
  /** The tab whose size is pinned for `window-size manual`. */
  pinnedTabId?: string;
}

export interface PaneState extends TmuxObjectState {
  /** True if a tmux command opened the pane. */
  isTmuxOwned?: true;
  command?: string[];
  startDirectory?: string;
  keepOpenMode?: string;
  /** The value of `synchronize-panes` that was last sent to the covey server. */
  isSynchronized?: true;
  /** Set by `select-pane -T`. Applies while the program's terminal title equals `over`. */
  title?: { text: string; replacedTitle?: string };
}

export interface State {
  version: number;
  /** The start time, which identifies one run of the tmux server. */
  startedMs: number;
  next: Record<'session' | 'window' | 'pane' | 'buffer', number>;
  env: Environment;
  hiddenEnv?: Environment;
  options: Record<'server' | 'session' | 'window', Options>;
  /** `sessions`, `windows` and `panes` are keyed by workspace id, tab id and terminal id respectively. */
  sessions: Record<string, SessionState>;
  windows: Record<string, WindowState>;
  panes: Record<string, PaneState>;
  /** The command lines of key bindings, keyed by covey key name. */
  keys?: Record<string, string[]>;
  channels: { name: string; signals: number; awaited?: boolean; woken?: boolean; locked?: boolean }[];
  markedPane?: number;
  /** The files given with `-f`. */
  configFiles?: string[];
  /** Errors from files and hooks, for `show-messages`. */
  messages?: string[];
  /** How the last command left the sessions. Set only while there are hooks for events. */
  observed?: Record<string, string>;
}

export interface Session {
  state: SessionState;
  workspaceId: string;
  windows: Window[];
  clients: AttachedClient[];
}

export interface Window {
  state: WindowState;
  session: Session;
  tab: TabInfo;
  layout: Layout;
  panes: Pane[];
}

export interface Pane {
  state: PaneState;
  window: Window;
  info: PaneInfo;
}

export const createState = (): State => ({
  version: 1,
  startedMs: Date.now(),
  next: { session: 0, window: 0, pane: 0, buffer: 0 },
  env: {},
  options: { server: {}, session: {}, window: {} },
  sessions: {},
  windows: {},
  panes: {},
  channels: [],
});

export const getActiveWindow = ({ windows, state }: Session): Window =>
  windows.find((window) => window.state.id === state.recent[0]) as Window;
export const getActivePane = ({ panes, state }: Window): Pane =>
  panes.find((pane) => pane.state.id === state.recent[0]) as Pane;
export const getCurrentPane = (session: Session): Pane => getActivePane(getActiveWindow(session));
export const listSessionPanes = ({ windows }: Session): Pane[] => windows.flatMap(({ panes }) => panes);

export function setActiveWindow({ state, session }: Window): void {
  session.state.recent = [...new Set([state.id, ...session.state.recent])];
}

export function setActivePane({ state, window }: Pane): void {
  const { recent, order, activations = [] } = window.state;
  if (recent[0] === state.id) return;
  window.state.recent = [state.id, ...recent].slice(0, 2);
  window.state.activations = [...activations.filter((id) => id !== state.id && order.includes(id)), state.id];
}

export function findFreeIndex(usedIndexes: number[], startIndex: number): number {
  let index = startIndex;
  while (usedIndexes.includes(index)) index++;
  return index;
}

export const getBaseIndex = (state: State, session: SessionState): number =>
  Number(session.options['base-index'] ?? state.options.session['base-index'] ?? 0);

export function renumberWindows(state: State, session: Session): void {
  for (const [offset, window] of session.windows.entries())
    window.state.index = getBaseIndex(state, session.state) + offset;
}

function joinPanes(state: State, window: Window, infos: PaneInfo[]): void {
  window.panes = infos.map((info) => {
    state.panes[info.terminal_id] ??= { id: state.next.pane++, options: {} };
    return { state: state.panes[info.terminal_id] as PaneState, window, info };
  });
  const { recent, order } = window.state;
  const ids = window.panes.map((pane) => pane.state.id);
  const position = order.indexOf(recent[0] as number);
  const fallbackIds = [...order.slice(0, Math.max(0, position)).reverse(), ...ids].filter((id) => ids.includes(id));
  const remainingIds = recent.filter((id) => ids.includes(id));
  Object.assign(window.state, { recent: remainingIds.length > 0 ? remainingIds : fallbackIds.slice(0, 1), order: ids });
}

function ensureCurrentWindow(session: Session, previousWindows: WindowState[]): void {
  const { state, windows } = session;
  const previousIndex = previousWindows.find(({ id }) => id === state.recent[0])?.index ?? 0;
  const fallbackWindow = windows.findLast((window) => window.state.index < previousIndex) ?? (windows.at(-1) as Window);
  state.recent = state.recent.filter((id) => windows.some((window) => window.state.id === id));
  if (state.recent.length === 0) state.recent = [fallbackWindow.state.id];
}

/**
 * Assigns ids to tabs and panes opened in covey, removes closed ones from `state`, and tracks the focus of `clients`.
 */
export function joinSessions(state: State, snapshot: Snapshot, clients: AttachedClient[]): Session[] {
  const tabsByWorkspace = Map.groupBy(snapshot.tabs, (tab) => tab.workspace_id);
  const panesByTab = Map.groupBy(snapshot.panes, (pane) => pane.tab_id);
  const layouts = new Map(snapshot.layouts.map((layout) => [layout.tab_id, layout]));
  const previousWindows = Object.values(state.windows);
  const sessions = Object.entries(state.sessions).flatMap(([workspaceId, sessionState]) => {
    const tabs = tabsByWorkspace.get(workspaceId);
    if (!tabs) return [];
    const session: Session = { state: sessionState, workspaceId, windows: [], clients: [] };
    for (const tab of tabs) {
      const listUsedIndexes = (): number[] => tabs.flatMap(({ tab_id }) => state.windows[tab_id]?.index ?? []);
      state.windows[tab.tab_id] ??= {
        id: state.next.window++,
        index: findFreeIndex(listUsedIndexes(), getBaseIndex(state, sessionState)),
        options: {},
        recent: [],
        order: [],
      };
      const window: Window = {
        state: state.windows[tab.tab_id] as WindowState,
        session,
        tab,
        layout: layouts.get(tab.tab_id) as Layout,
        panes: [],
      };
      joinPanes(state, window, panesByTab.get(tab.tab_id) ?? []);
      session.windows.push(window);
    }
    session.windows.sort((a, b) => a.state.index - b.state.index);
    ensureCurrentWindow(session, previousWindows);
    const hasClosedWindow = Object.keys(state.windows).some(
      (tabId) => tabId.startsWith(`${workspaceId}:`) && !tabs.some(({ tab_id }) => tab_id === tabId),
    );
    if (
      hasClosedWindow &&
      (sessionState.options['renumber-windows'] ?? state.options.session['renumber-windows']) === 'on'
    )
      renumberWindows(state, session);
    for (const client of clients) {
      const focusedPane = listSessionPanes(session).find(({ info }) => info.pane_id === client.pane_id);
      if (!focusedPane || session.clients.push(client) > 1) continue;
      setActiveWindow(focusedPane.window);
      setActivePane(focusedPane);
    }
    return [session];
  });
  state.sessions = Object.fromEntries(sessions.map((session) => [session.workspaceId, session.state]));
  state.windows = Object.fromEntries(
    sessions.flatMap(({ windows }) => windows).map((window) => [window.tab.tab_id, window.state]),
  );
  state.panes = Object.fromEntries(
    sessions.flatMap(listSessionPanes).map((pane) => [pane.info.terminal_id, pane.state]),
  );
  return sessions.sort((a, b) => (a.state.name < b.state.name ? -1 : 1));
}
