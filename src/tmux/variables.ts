/** The values of format variables. */

import { hostname, userInfo } from 'node:os';
import { basename } from 'node:path';
import type { Result } from '../protocol/methods.ts';
import type { Rect } from '../protocol/records.ts';
import { buildCellTree } from './cells.ts';
import { formatLayout } from './layout-string.ts';
import { type AttachedClient, getActivePane, getActiveWindow, type Pane, type Session, type Window } from './model.ts';
import { getOptionValue } from './options.ts';
import { quoteValue } from './quoting.ts';
import type { Server } from './server.ts';

export const TMUX_VERSION = '3.3a';

/** Null means that tmux has a value and covey does not. Undefined means that tmux has none either. */
export type Value = string | number | boolean | undefined | null;
export type Variables = Record<string, Value>;

/** Each getter returns undefined until its data has been fetched. */
export interface PaneDetails {
  getProcesses(): Result<'pane.process_info'>['process_info'] | undefined;
  getScreen(): Result<'pane.capture'> | undefined;
  isPiped(): boolean;
}

type Getters<Args extends unknown[]> = Map<string, (...args: Args) => Value>;
const defineGetters = <Args extends unknown[]>(getters: Record<string, (...args: Args) => Value>): Getters<Args> =>
  new Map(Object.entries(getters));
const defineConstants = (names: string, value: Value): Record<string, () => Value> =>
  Object.fromEntries(names.split(/\s+/).map((name) => [name, () => value]));

export const toSeconds = (ms: number | undefined): number | undefined => ms && Math.floor(ms / 1000);
const getPaneCommand = ({ info, state }: Pane): string =>
  info.command ?? basename(state.command?.[0]?.split(' ')[0] ?? process.env.SHELL ?? '');
export const getWindowName = (window: Window): string =>
  window.tab.named ? window.tab.label : getPaneCommand(getActivePane(window));
export const getClientName = ({ client_id }: AttachedClient): string => `client-${client_id}`;

/** Returns the pane's rectangle when the window is not zoomed. */
export const getLayoutRect = ({ window: { layout }, info }: Pane): Rect =>
  layout.panes.find(({ pane_id }) => pane_id === info.pane_id)?.rect ?? layout.area;

function getVisibleRect(pane: Pane): Rect {
  const { window, info } = pane;
  const isZoomed = window.layout.zoomed && window.layout.focused_pane_id === info.pane_id;
  return { ...(isZoomed ? window.layout.area : getLayoutRect(pane)), width: info.cols, height: info.rows };
}

export const getWindowLayout = ({ layout, panes }: Window, root = buildCellTree(layout)): string =>
  formatLayout(root, (id) => panes.find(({ info }) => info.pane_id === id)?.state.id);

const isWindowActive = ({ session, state }: Window): boolean => session.state.recent[0] === state.id;
const isWindowLast = ({ session, state }: Window): boolean => session.state.recent[1] === state.id;
const isWindowMarked = ({ panes }: Window, { state }: Server): boolean =>
  panes.some((pane) => pane.state.id === state.markedPane);
const getWindowFlags = (window: Window, server: Server): string =>
  [
    isWindowActive(window) && '*',
    isWindowLast(window) && '-',
    isWindowMarked(window, server) && 'M',
    window.layout.zoomed && 'Z',
  ]
    .filter(Boolean)
    .join('');
const listViewingClients = (window: Window): AttachedClient[] => (isWindowActive(window) ? window.session.clients : []);

export const SERVER_VARIABLES = defineGetters<[Server]>({
  host: () => hostname(),
  host_short: () => hostname().split('.')[0],
  pid: ({ pid }) => pid,
  uid: () => process.getuid?.(),
  user: () => userInfo().username,
  socket_path: ({ socket }) => socket,
  version: () => TMUX_VERSION,
  start_time: ({ state }) => toSeconds(state.startedMs),
  next_session_id: ({ state }) => `$${state.next.session}`,
  config_files: ({ configPaths }) => configPaths.join(),
  // These have a value only in a listing of their own, in a hook, in a session group, in copy mode or for a mouse event.
  ...defineConstants(
    `buffer_created buffer_name buffer_sample buffer_size command command_list_alias command_list_name command_list_usage
    current_file line hook hook_client hook_pane hook_session hook_session_name hook_window hook_window_name session_group
    session_group_attached session_group_attached_list session_group_list session_group_many_attached session_group_size
    copy_cursor_line copy_cursor_word copy_cursor_x copy_cursor_y rectangle_toggle scroll_position search_match
    search_present selection_active selection_end_x selection_end_y selection_present selection_start_x selection_start_y
    pane_mode pane_search_string mouse_line mouse_word mouse_x mouse_y session_alerts window_bigger window_offset_x
    window_offset_y`,
    undefined,
  ),
});

export const SESSION_VARIABLES = defineGetters<[Session, Server]>({
  session_id: ({ state }) => `$${state.id}`,
  session_name: ({ state }) => state.name,
  session_path: ({ state }) => state.cwd,
  session_windows: ({ windows }) => windows.length,
  session_attached: ({ clients }) => clients.length,
  session_attached_list: ({ clients }) => clients.map(getClientName).join(),
  session_many_attached: ({ clients }) => clients.length > 1,
  session_created: ({ state }) => toSeconds(state.createdMs),
  session_last_attached: ({ state }) => (state.usedMs > state.createdMs ? toSeconds(state.usedMs) : 0),
  session_marked: ({ windows }, server) => windows.some((window) => isWindowMarked(window, server)),
  session_stack: ({ state, windows }) =>
    state.recent.map((id) => windows.find((window) => window.state.id === id)?.state.index).join(),
  active_window_index: (session) => getActiveWindow(session).state.index,
  last_window_index: ({ windows }) => windows.at(-1)?.state.index,
  ...defineConstants('session_grouped session_format window_format', false),
});

export const WINDOW_VARIABLES = defineGetters<[Window, Server]>({
  window_id: ({ state }) => `@${state.id}`,
  window_index: ({ state }) => state.index,
  window_name: getWindowName,
  window_active: isWindowActive,
  window_active_clients: (window) => listViewingClients(window).length,
  window_active_clients_list: (window) => listViewingClients(window).map(getClientName).join(),
  window_active_sessions: isWindowActive,
  window_active_sessions_list: (window) => (isWindowActive(window) ? window.session.state.name : ''),
  window_linked_sessions: () => 1,
  window_linked_sessions_list: ({ session }) => session.state.name,
  window_last_flag: isWindowLast,
  window_start_flag: (window) => window.session.windows[0] === window,
  window_end_flag: (window) => window.session.windows.at(-1) === window,
  window_marked_flag: isWindowMarked,
  window_stack_index: ({ session, state }) => Math.max(0, session.state.recent.indexOf(state.id)),
  window_flags: getWindowFlags,
  window_raw_flags: getWindowFlags,
  window_zoomed_flag: ({ layout }) => layout.zoomed,
  window_width: ({ layout }) => layout.area.width,
  window_height: ({ layout }) => layout.area.height,
  window_panes: ({ panes }) => panes.length,
  window_layout: (window) => getWindowLayout(window),
  window_visible_layout(window) {
    const { zoomed, area, focused_pane_id } = window.layout;
    return getWindowLayout(window, zoomed ? { ...area, paneId: focused_pane_id, children: [] } : undefined);
  },
  window_linked: () => false,
  window_activity_flag: ({ panes }, { state }) =>
    getOptionValue(state, panes[0], 'monitor-activity') === 'off' ? false : null,
  window_silence_flag: ({ panes }, { state }) =>
    getOptionValue(state, panes[0], 'monitor-silence') === '0' ? false : null,
  ...defineConstants('window_bell_flag window_cell_width window_cell_height', null),
});

export const PANE_VARIABLES = defineGetters<[Pane, Server]>({
  pane_id: ({ state }) => `%${state.id}`,
  pane_index: (pane, { state }) =>
    pane.window.panes.indexOf(pane) + Number(getOptionValue(state, pane, 'pane-base-index')),
  pane_active: ({ window, state }) => window.state.recent[0] === state.id,
  pane_last: ({ window, state }) => window.state.recent[1] === state.id,
  pane_marked: ({ state }, server) => server.state.markedPane === state.id,
  pane_marked_set: (_, server) => server.markedPane !== undefined,
  pane_title: ({ state: { title }, info }) =>
    (title && title.replacedTitle === info.terminal_title ? title.text : info.terminal_title) ?? hostname(),
  pane_width: ({ info }) => info.cols,
  pane_height: ({ info }) => info.rows,
  pane_left: (pane) => getVisibleRect(pane).x,
  pane_top: (pane) => getVisibleRect(pane).y,
  pane_right: (pane) => getVisibleRect(pane).x + pane.info.cols - 1,
  pane_bottom: (pane) => getVisibleRect(pane).y + pane.info.rows - 1,
  pane_at_left: (pane) => getVisibleRect(pane).x === 0,
  pane_at_top: (pane) => getVisibleRect(pane).y === 0,
  pane_at_right: (pane) => getVisibleRect(pane).x + pane.info.cols === pane.window.layout.area.width,
  pane_at_bottom: (pane) => getVisibleRect(pane).y + pane.info.rows === pane.window.layout.area.height,
  pane_dead: ({ info }) => info.exit_code !== undefined,
  pane_dead_status: ({ info }) => info.exit_code,
  pane_dead_signal: ({ info }) => ((info.exit_code ?? 0) > 128 ? null : undefined),
  pane_dead_time: ({ info }) => (info.exit_code === undefined ? undefined : null),
  pane_synchronized: (pane, { state }) => getOptionValue(state, pane, 'synchronize-panes') === 'on',
  pane_start_command: ({ state }) => state.command?.map(quoteValue).join(' '),
  pane_start_path: ({ state }) => state.startDirectory ?? null,
  history_limit: (pane, { state }) => getOptionValue(state, pane, 'history-limit'),
  covey_pane_id: ({ info }) => info.pane_id,
  covey_status: ({ info }) => info.agent_status,
  pane_format: () => true,
  ...defineConstants('pane_in_mode pane_input_off mouse_utf8_flag', false),
  ...defineConstants('pane_bg pane_fg', 'default'),
  ...defineConstants('history_bytes pane_tabs pane_path alternate_saved_x alternate_saved_y', null),
});

export const DETAIL_VARIABLES = defineGetters<[PaneDetails, Pane]>({
  pane_current_command({ getProcesses }, pane) {
    const program = getProcesses()?.foreground_processes[0]?.argv0?.split(' ')[0];
    return program ? basename(program).replace(/^-/, '') : getPaneCommand(pane);
  },
  pane_current_path: ({ getProcesses }, { info }) => getProcesses()?.foreground_processes[0]?.cwd ?? info.cwd,
  pane_pid: ({ getProcesses }) => getProcesses()?.shell_pid,
  pane_tty: ({ getProcesses }) => getProcesses()?.tty,
  pane_pipe: ({ isPiped }) => isPiped(),
  cursor_x: ({ getScreen }) => getScreen()?.terminal.cursor_column,
  cursor_y: ({ getScreen }) => getScreen()?.cursor.y,
  cursor_flag: ({ getScreen }) => getScreen()?.terminal.cursor_visible,
  cursor_character: ({ getScreen }) => getScreen()?.terminal.cursor_character,
  insert_flag: ({ getScreen }) => getScreen()?.terminal.insert,
  origin_flag: ({ getScreen }) => getScreen()?.terminal.origin,
  wrap_flag: ({ getScreen }) => getScreen()?.terminal.wraparound,
  keypad_flag: ({ getScreen }) => getScreen()?.terminal.application_keypad,
  keypad_cursor_flag: ({ getScreen }) => getScreen()?.terminal.application_cursor,
  mouse_any_flag: ({ getScreen }) => getScreen()?.terminal.mouse_tracking !== 'none',
  mouse_standard_flag: ({ getScreen }) => getScreen()?.terminal.mouse_tracking === 'click',
  mouse_button_flag: ({ getScreen }) => getScreen()?.terminal.mouse_tracking === 'drag',
  mouse_all_flag: ({ getScreen }) => getScreen()?.terminal.mouse_tracking === 'any',
  mouse_sgr_flag: ({ getScreen }) => getScreen()?.terminal.sgr_mouse,
  scroll_region_upper: ({ getScreen }) => getScreen()?.terminal.scroll_top,
  scroll_region_lower: ({ getScreen }) => getScreen()?.terminal.scroll_bottom,
  alternate_on: ({ getScreen }) => getScreen()?.alternate_screen,
  history_size: ({ getScreen }) => getScreen()?.history_rows,
  window_activity: ({ getScreen }) => toSeconds(getScreen()?.last_output_ms),
  session_activity: ({ getScreen }) => toSeconds(getScreen()?.last_output_ms),
});

export const CLIENT_VARIABLES = defineGetters<[AttachedClient, Session]>({
  client_name: getClientName,
  // Scripts pass a client's terminal as `-t` or `-c`, which accept the name.
  client_tty: getClientName,
  client_session: (_, { state }) => state.name,
  client_width: ({ cols }) => cols,
  client_height: ({ rows }) => rows,
  client_readonly: ({ read_only }) => read_only,
  client_flags: ({ read_only }) => `attached,${read_only ? 'read-only,' : ''}UTF-8`,
  client_utf8: () => true,
  client_key_table: () => 'root',
  // tmux also has no value if the terminal does not report its type.
  client_termtype: () => undefined,
  ...defineConstants('client_control_mode client_prefix', false),
  ...defineConstants(
    `client_activity client_cell_height client_cell_width client_created client_discarded client_last_session client_pid
    client_termfeatures client_termname client_uid client_user client_written`,
    null,
  ),
});
