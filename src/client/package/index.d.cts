// Written by `npm run docs` from the method table.

export type AgentSession = { source: string; agent: string; kind: "id" | "path"; value: string };

export type AgentState = "idle" | "working" | "blocked" | "unknown";

export type AgentStatus = "blocked" | "done" | "working" | "idle" | "unknown";

export type Conflict = { with: string; is_base: boolean; files: string[]; unlisted_count?: number };

export type Direction = "left" | "right" | "up" | "down";

export type GuardInfo = { until_ms: number; confirm: "destructive" | "all"; audit_log: string };

export type Layout = { workspace_id: string; tab_id: string; area: Rect; zoomed: boolean; focused_pane_id: string; panes: ({ pane_id: string; focused: boolean; rect: Rect; shown: "whole" | "title" | "none"; stack?: { position: number; size: number } })[]; splits: { id: string; path: boolean[]; direction: SplitDirection; ratio: number; rect: Rect; divider: number }[] };

export type LayoutNode = { type: "pane"; pane_id?: string; label?: string; cwd?: string; command?: string[]; env?: Record<string, string> } | { type: "split"; direction: SplitDirection; ratio: number; first: LayoutNode; second: LayoutNode };

export type PaneInfo = { pane_id: string; terminal_id: string; workspace_id: string; tab_id: string; focused: boolean; revision: number; label?: string; cwd?: string; foreground_cwd?: string; command?: string; foreground_programs?: string[]; foreground_pid?: number; branch?: string; cols: number; rows: number; terminal_title?: string; terminal_title_stripped?: string; scroll?: { offset_from_bottom: number; max_offset_from_bottom: number; viewport_rows: number }; exit_code?: number; on_offer?: string; parked?: string; interrupted?: boolean; muted?: boolean; guard?: GuardInfo; mark?: "bell" | "activity"; synchronized?: "active" | "paused"; agent?: string; name?: string; agent_status: AgentStatus; state: AgentState; reason?: "permission" | "question" | "auth" | "error" | "limit" | "interrupted" | "denied"; message?: string; summary?: string; dialog?: { id: string; question: string; choices: { label: string; selected: boolean; description?: string; checked?: boolean; takes_text?: boolean; rejects?: boolean }[]; request?: { kind: "command" | "edit" | "plan" | "question"; text: string; complete: boolean; origin: "transcript" | "screen"; details?: string[]; abridged?: boolean }; multi_select?: boolean; takes_text?: boolean }; conversation?: { conversation_id: string; origin: "transcript" | "screen" }; usage?: { model?: string; context_tokens?: number; context_window?: number; context_percent?: number; cost_usd?: number; limits?: { name: string; used_percent?: number; resets_at_ms?: number }[] }; limit?: { resets_at_ms?: number; continue_at_ms?: number; dismissed?: boolean }; status_since_ms: number; state_change_seq: number; completion_seq?: number; turn: number; queued_prompts?: number; suspended?: boolean; agent_session?: AgentSession; launch_pending?: boolean; interactive_ready?: boolean; screen_detection_skipped?: boolean; title?: string; display_agent?: string; state_labels?: Record<string, string>; tokens?: Record<string, string> };

export type PaneRead = { pane_id: string; workspace_id: string; tab_id: string; source: ReadSource; format: "text" | "ansi"; text: string; truncated: boolean; origin?: "transcript" | "screen"; incomplete?: boolean; revision: number };

export type PullRequest = { number: number; state: "open" | "draft" | "merged" | "closed"; check_state?: "failed" | "pending" | "passed" | "skipped"; url: string; title: string; base: string; checks: ({ name: string; state: "failed" | "pending" | "passed" | "skipped"; url?: string })[] };

export type ReadSource = "visible" | "recent" | "recent_unwrapped" | "detection" | "turn" | "conversation";

export type Rect = { x: number; y: number; width: number; height: number };

export type Snapshot = { version: string; protocol: number; seq: number; focused_workspace_id?: string; focused_tab_id?: string; focused_pane_id?: string; workspaces: WorkspaceInfo[]; tabs: TabInfo[]; panes: PaneInfo[]; agents: PaneInfo[]; layouts: Layout[] };

export type SplitDirection = "right" | "down";

export type TabInfo = { tab_id: string; workspace_id: string; number: number; label: string; named: boolean; active_pane_id: string; focused: boolean; pane_count: number; agent_status: AgentStatus; condition: "blocked" | "failed" | "limited" | "interrupted" | "denied" | "done" | "working" | "idle" | "suspended" | "parked" | "unknown" };

export type WorkspaceInfo = { workspace_id: string; number: number; label: string; cwd: string; focused: boolean; active_tab_id: string; keys?: string[]; tab_count: number; pane_count: number; agent_status: AgentStatus; condition: "blocked" | "failed" | "limited" | "interrupted" | "denied" | "done" | "working" | "idle" | "suspended" | "parked" | "unknown"; tokens?: Record<string, string>; profile?: string; worktree?: { repo_key: string; repo_name: string; repo_root: string; checkout_path: string; is_linked_worktree: boolean }; worktree_status?: WorktreeStatus; conflicts?: Conflict[]; changed_lines?: { added: number; removed: number } };

export type WorktreeInfo = { path: string; branch?: string; label: string; is_bare: boolean; is_detached: boolean; is_prunable: boolean; is_linked_worktree: boolean; open_workspace_id?: string; status?: WorktreeStatus };

export type WorktreeStatus = { branch?: string; base: string; task?: string; group?: string; dirty: number; ahead: number; behind: number; merged: boolean; merge_stage?: "committing" | "waiting" | "merging" | "setting up" | "checking"; pull_request?: { number: number; state: "open" | "draft" | "merged" | "closed"; check_state?: "failed" | "pending" | "passed" | "skipped" } };

export type __schema0 = string | { direction: SplitDirection; ratio: number; first: __schema0; second: __schema0 };

export interface Methods {
  /** Open a workspace with one tab and one pane. */
  'workspace.create': {
    params: { cwd?: string; env?: Record<string, string | null>; command?: string[]; keep_open?: boolean; label?: string; focus?: boolean; profile?: string; inherit_env?: boolean; memory_budget_mb?: number; wait_for_memory_ms?: number; captured_env?: Record<string, string | null>; env_files?: string[]; pane_env?: Record<string, string | null>; size?: { cols: number; rows: number } };
    result: { type: "workspace_created"; workspace: WorkspaceInfo; tab: TabInfo; root_pane: PaneInfo };
  };
  /** List workspaces. */
  'workspace.list': {
    params: Record<string, never>;
    result: { type: "workspace_list"; workspaces: WorkspaceInfo[] };
  };
  /** Describe a workspace. */
  'workspace.get': {
    params: { workspace_id: string };
    result: { type: "workspace_info"; workspace: WorkspaceInfo };
  };
  /** Show a workspace. */
  'workspace.focus': {
    params: { workspace_id: string };
    result: { type: "workspace_info"; workspace: WorkspaceInfo };
  };
  /** Set the label of a workspace. */
  'workspace.rename': {
    params: { workspace_id: string; label: string };
    result: { type: "workspace_info"; workspace: WorkspaceInfo };
  };
  /** Move a workspace in the list. */
  'workspace.move': {
    params: { workspace_id: string; insert_index: number };
    result: { type: "workspace_list"; workspaces: WorkspaceInfo[] };
  };
  /** Move several workspaces together, before another or to the end. */
  'workspace.move_block': {
    params: { workspace_ids: string[]; before_workspace_id?: string };
    result: { type: "workspace_list"; workspaces: WorkspaceInfo[] };
  };
  /** Attach display texts to a workspace. */
  'workspace.report_metadata': {
    params: { workspace_id: string; source: string; seq?: number | string; ttl_ms?: number; tokens: Record<string, string | null> };
    result: { type: "ok" };
  };
  /** Close a workspace and end its programs. */
  'workspace.close': {
    params: { workspace_id: string };
    result: { type: "ok" };
  };
  /** Replace the key bindings that run programs while a workspace is in view. They override the user's bindings, except detach. */
  'workspace.bind_keys': {
    params: { workspace_id: string; keys: Record<string, string[]> };
    result: { type: "ok" };
  };
  /** Start a shell command without a terminal, in a pane's directory, with its workspace's variables and profile. */
  'workspace.run_command': {
    params: { pane_id: string; command: string; env?: Record<string, string> };
    result: { type: "ok" };
  };
  /** Run the program bound to one of a workspace's `keys`, as if from a pane. */
  'workspace.run_key': {
    params: { pane_id: string; key: string };
    result: { type: "ok" };
  };
  /** Open a tab with one pane. */
  'tab.create': {
    params: { workspace_id?: string; cwd?: string; env?: Record<string, string | null>; command?: string[]; keep_open?: boolean; wait_for_memory_ms?: number; size?: { cols: number; rows: number }; label?: string; focus?: boolean };
    result: { type: "tab_created"; tab: TabInfo; root_pane: PaneInfo };
  };
  /** List tabs. */
  'tab.list': {
    params: { workspace_id?: string };
    result: { type: "tab_list"; tabs: TabInfo[] };
  };
  /** Describe a tab. */
  'tab.get': {
    params: { tab_id: string };
    result: { type: "tab_info"; tab: TabInfo };
  };
  /** Show a tab. */
  'tab.focus': {
    params: { tab_id: string };
    result: { type: "tab_info"; tab: TabInfo };
  };
  /** Set the label of a tab; a blank one removes it. */
  'tab.rename': {
    params: { tab_id: string; label: string };
    result: { type: "tab_info"; tab: TabInfo };
  };
  /** Move a tab within its workspace. */
  'tab.move': {
    params: { tab_id: string; insert_index: number };
    result: { type: "tab_list"; tabs: TabInfo[] };
  };
  /** Close a tab and end its programs. */
  'tab.close': {
    params: { tab_id: string };
    result: { type: "ok" };
  };
  /** List panes. */
  'pane.list': {
    params: { workspace_id?: string };
    result: { type: "pane_list"; panes: PaneInfo[] };
  };
  /** Describe a pane. */
  'pane.get': {
    params: { pane_id?: string };
    result: { type: "pane_info"; pane: PaneInfo };
  };
  /** Describe the calling pane, or else the focused one. */
  'pane.current': {
    params: { caller_pane_id?: string };
    result: { type: "pane_current"; pane: PaneInfo };
  };
  /** List the processes in a pane's foreground. */
  'pane.process_info': {
    params: { pane_id?: string };
    result: { type: "pane_process_info"; process_info: { pane_id: string; shell_pid?: number; tty?: string; foreground_process_group_id?: number; foreground_processes: { pid: number; name: string; argv: string[]; argv0?: string; cmdline: string; cwd?: string }[] } };
  };
  /** Open a pane beside another. Without a ratio, panes that would fall under 40x10 stack instead. */
  'pane.split': {
    params: { target_pane_id?: string; workspace_id?: string; direction?: SplitDirection; ratio?: number; cells?: number; before?: boolean; cwd?: string; env?: Record<string, string | null>; command?: string[]; keep_open?: boolean; wait_for_memory_ms?: number; label?: string; focus?: boolean; right_click?: "herdr" | "pane" };
    result: { type: "pane_info"; pane: PaneInfo };
  };
  /** Run a program again, or another one, in the same pane. */
  'pane.respawn': {
    params: { pane_id: string; cwd?: string; env?: Record<string, string | null>; command?: string[]; keep_open?: boolean; kill?: boolean; wait_for_memory_ms?: number };
    result: { type: "pane_info"; pane: PaneInfo };
  };
  /** Show a pane. */
  'pane.focus': {
    params: { pane_id: string };
    result: { type: "pane_info"; pane: PaneInfo };
  };
  /** Set the label of a pane, or remove it. */
  'pane.rename': {
    params: { pane_id: string; label?: string };
    result: { type: "pane_info"; pane: PaneInfo };
  };
  /** Share a user's keys and pastes among the synchronized panes of a tab, or stop doing so. */
  'pane.synchronize': {
    params: { pane_id?: string; enabled?: boolean; whole_tab?: boolean };
    result: { type: "pane_info"; pane: PaneInfo };
  };
  /** Turn a pane's notifications off or on. */
  'pane.mute': {
    params: { pane_id?: string; muted?: boolean; unless_blocked?: boolean };
    result: { type: "pane_info"; pane: PaneInfo };
  };
  /** Return an idle agent's last turn to the inbox. */
  'pane.mark_unseen': {
    params: { pane_id?: string };
    result: { type: "pane_info"; pane: PaneInfo };
  };
  /** Move a pane to another tab, a new tab or a new workspace. */
  'pane.move': {
    params: { pane_id: string; destination: { type: "tab"; tab_id: string; split: SplitDirection; target_pane_id?: string; ratio?: number } | { type: "new_tab"; workspace_id?: string; label?: string } | { type: "new_workspace"; label?: string; tab_label?: string }; focus?: boolean };
    result: { type: "pane_move"; move_result: { pane: PaneInfo; previous_pane_id: string; previous_tab_id: string; previous_workspace_id: string; created_tab?: TabInfo; created_workspace?: WorkspaceInfo; closed_tab_id?: string; closed_workspace_id?: string; changed: boolean; reason?: "same_tab"; focused_pane_id: string; source_layout?: Layout; target_layout: Layout } };
  };
  /** Close a pane and end its program. */
  'pane.close': {
    params: { pane_id: string };
    result: { type: "ok" };
  };
  /** Read a pane's screen or history. */
  'pane.read': {
    params: { pane_id: string; source?: ReadSource; lines?: number; format?: "text" | "ansi" };
    result: { type: "pane_read"; read: PaneRead };
  };
  /** Find text in the screens and history of panes. */
  'pane.search': {
    params: { text: string; regex?: boolean; ignore_case?: boolean; pane_id?: string; workspace_id?: string; limit?: number };
    result: { type: "pane_search"; matches: { pane_id: string; line: number; text: string; turn?: number }[]; truncated: boolean; incomplete_pane_ids?: string[] };
  };
  /** Type text into a pane exactly as given, without Enter. */
  'pane.send_text': {
    params: { pane_id: string; text: string };
    result: { type: "ok" };
  };
  /** Press keys in a pane. */
  'pane.send_keys': {
    params: { pane_id: string; keys: string[] };
    result: { type: "ok" };
  };
  /** Paste text into a pane, then press keys, in one write. */
  'pane.send_input': {
    params: { pane_id: string; text?: string; keys?: string[] };
    result: { type: "ok" };
  };
  /** Run a command line in a pane's shell. With `wait`, return its output and exit code. */
  'pane.run': {
    params: { pane_id: string; command: string; wait?: boolean; timeout_ms?: number };
    result: { type: "ok" } | { type: "command_finished"; exit_code: number; output: string; truncated: boolean };
  };
  /** Stream a pane's raw output on this connection: `pane.output {data}` in base64, `pane.resized {cols, rows}`, `pane.output_gap {bytes}` if the reader falls behind, and last `pane.tap_ended`. */
  'pane.tap': {
    params: { pane_id: string };
    result: { type: "pane_tap"; pane: PaneInfo; screen: string };
  };
  /** Wait until a line matches. Existing text also matches. */
  'pane.wait_for_output': {
    params: { pane_id: string; match: { type: "substring" | "regex"; value: string }; source?: "visible" | "recent" | "recent_unwrapped" | "detection" | "turn"; lines?: number; timeout_ms?: number };
    result: { type: "output_matched"; pane_id: string; revision: number; matched_line: string; read: PaneRead };
  };
  /** Scroll a pane in the attached clients. Until the pane prints, a read of `visible` returns those rows. */
  'pane.scroll': {
    params: { pane_id: string; offset_from_bottom: number };
    result: { type: "pane_info"; pane: PaneInfo };
  };
  /** Clear a pane's history, and its screen above the cursor's line. The program receives no input. */
  'pane.clear': {
    params: { pane_id: string };
    result: { type: "ok" };
  };
  /** Open the history of a client's focused pane in that client's editor. */
  'pane.edit_scrollback': {
    params: { pane_id: string };
    result: { type: "ok" };
  };
  /** Read the text between two cells, both included. */
  'pane.selection.read': {
    params: { pane_id: string; anchor: { row: number; col: number }; cursor: { row: number; col: number }; content_revision?: number };
    result: { type: "pane_selection"; pane_id: string; text: string };
  };
  /** Find the cell to which a copy-mode motion leads. */
  'pane.copy_motion': {
    params: { pane_id: string; cursor: { row: number; col: number }; motion: "line_end" | "first_non_blank" | "next_word_start" | "previous_word_start" | "next_word_end" | "next_big_word_start" | "previous_big_word_start" | "next_big_word_end" | "previous_paragraph" | "next_paragraph"; content_revision?: number };
    result: { type: "pane_copy_motion"; pane_id: string; cursor: { row: number; col: number }; content_revision: number };
  };
  /** Find text in a pane. The search is case-sensitive only if `query` has an upper-case letter. */
  'pane.copy_search': {
    params: { pane_id: string; query: string; direction: "forward" | "backward"; cursor: { row: number; col: number }; content_revision: number; previous?: { start: { row: number; col: number }; end: { row: number; col: number } } };
    result: { type: "pane_copy_search"; pane_id: string; content_revision: number; matches: { start: { row: number; col: number }; end: { row: number; col: number } }[]; total: number; current?: number; current_global?: number };
  };
  /** List the visible cells of the link at a cell. */
  'pane.link.resolve': {
    params: { pane_id: string; viewport_row: number; col: number; content_revision?: number; offset_from_bottom?: number };
    result: { type: "pane_link_resolved"; regions: { row: number; start_col: number; end_col: number }[] };
  };
  /** Return the link at a cell, and run the plugin's link handler that matches it. */
  'pane.link.activate': {
    params: { pane_id: string; viewport_row: number; col: number; content_revision?: number; offset_from_bottom?: number };
    result: { type: "pane_link_activated"; url?: string; handled: boolean };
  };
  /** Give scripts temporary access to a pane: one audited line per call, while a user is attached. The pane closes on expiry. */
  'pane.guard': {
    params: { pane_id?: string; for: string; confirm?: "destructive" | "all" };
    result: { type: "pane_info"; pane: PaneInfo };
  };
  /** Remove a pane's guard. Only a user's attached client may call this. */
  'pane.unguard': {
    params: { pane_id: string };
    result: { type: "pane_info"; pane: PaneInfo };
  };
  /** Show the positions of the panes in a pane's tab. */
  'pane.layout': {
    params: { pane_id?: string };
    result: { type: "pane_layout"; layout: Layout };
  };
  /** Find the pane beside another. */
  'pane.neighbor': {
    params: { pane_id?: string; direction: Direction };
    result: { type: "pane_neighbor"; neighbor: { pane_id: string; direction: Direction; neighbor_pane_id?: string; layout: Layout } };
  };
  /** Report which edges of its tab a pane touches. */
  'pane.edges': {
    params: { pane_id?: string };
    result: { type: "pane_edges"; edges: { pane_id: string; left: boolean; right: boolean; up: boolean; down: boolean; layout: Layout } };
  };
  /** Focus the pane beside another. */
  'pane.focus_direction': {
    params: { pane_id?: string; direction: Direction };
    result: { type: "pane_focus_direction"; focus: { changed: boolean; reason?: string; focused_pane_id: string; layout: Layout; source_pane_id: string } };
  };
  /** Move a pane's nearest divider. */
  'pane.resize': {
    params: { pane_id?: string; direction: Direction; amount?: number };
    result: { type: "pane_resize"; resize: { changed: boolean; reason?: string; focused_pane_id: string; layout: Layout; pane_id: string } };
  };
  /** Exchange a pane with its neighbour, or with another in its tab. */
  'pane.swap': {
    params: { pane_id?: string; direction?: Direction; source_pane_id?: string; target_pane_id?: string };
    result: { type: "pane_swap"; swap: { changed: boolean; reason?: string; focused_pane_id: string; layout: Layout; source_pane_id: string; target_pane_id?: string } };
  };
  /** Zoom a pane to fill its tab, or unzoom it. */
  'pane.zoom': {
    params: { pane_id?: string; mode?: "toggle" | "on" | "off" };
    result: { type: "pane_zoom"; zoom: { changed: boolean; reason?: string; focused_pane_id: string; layout: Layout; pane_id: string; zoomed: boolean; zoom_changed: boolean; focus_changed: boolean } };
  };
  /** Stack a pane with its sibling in the split, or unstack it. */
  'pane.stack': {
    params: { pane_id?: string };
    result: { type: "pane_layout"; layout: Layout };
  };
  /** Arrange a tab's panes. */
  'layout.preset': {
    params: { tab_id?: string; pane_id?: string; preset: "even-horizontal" | "even-vertical" | "main-vertical" | "main-horizontal" | "tiled" | "stacked" };
    result: { type: "pane_layout"; layout: Layout };
  };
  /** Describe a tab as a tree that `layout.apply` accepts. */
  'layout.export': {
    params: { tab_id?: string; pane_id?: string };
    result: { type: "layout_export"; layout: { workspace_id: string; tab_id: string; zoomed: boolean; focused_pane_id: string; root: LayoutNode } };
  };
  /** Open a tab of new panes from a tree. If `tab_id` is set, that tab is replaced and its programs are terminated. */
  'layout.apply': {
    params: { root: LayoutNode; workspace_id?: string; tab_id?: string; tab_label?: string; focus?: boolean };
    result: { type: "layout_apply"; layout: { workspace_id: string; tab_id: string; zoomed: boolean; focused_pane_id: string; root: LayoutNode } };
  };
  /** List the saved layouts from before panes closed or exited, newest first. */
  'layout.history': {
    params: Record<string, never>;
    result: { type: "layout_history"; generations: { generation: string; saved_at: string; pane_count: number; closed_pane_count: number; workspaces: string }[] };
  };
  /** Reopen the closed panes of a saved layout. Open panes are unchanged. */
  'layout.restore': {
    params: { generation?: string };
    result: { type: "layout_restored"; panes: PaneInfo[] };
  };
  /** Set the ratio of one split. */
  'layout.set_split_ratio': {
    params: { tab_id?: string; pane_id?: string; path: boolean[]; ratio: number };
    result: { type: "layout_split_ratio_set"; layout: { workspace_id: string; tab_id: string; zoomed: boolean; focused_pane_id: string; root: LayoutNode } };
  };
  /** Rearrange a tab's existing panes. `size` applies until a client views the tab. */
  'layout.arrange': {
    params: { tab_id: string; root: __schema0; size?: { cols: number; rows: number } };
    result: { type: "ok" };
  };
  /** Redistribute the panes of several tabs in one step. A tab or workspace left empty closes. */
  'layout.regroup': {
    params: { tabs: { tab_id?: string; workspace_id?: string; root: __schema0; size: { cols: number; rows: number } }[] };
    result: { type: "layout_regroup"; tab_ids: string[] };
  };
  /** Wait until the tabs, their panes and sizes, the exited panes or the attached clients change. */
  'layout.wait': {
    params: { fingerprint?: string };
    result: { type: "layout_fingerprint"; fingerprint: string };
  };
  /** Keep the size of a tab when a client views it. */
  'tab.pin_size': {
    params: { tab_id: string; pinned?: boolean };
    result: { type: "ok" };
  };
  /** Reset a pane's terminal modes and move its screen into the history. */
  'pane.reset': {
    params: { pane_id: string };
    result: { type: "ok" };
  };
  /** Read rows by position, blank ones included: 0 is the top of the screen, and history is below 0. */
  'pane.capture': {
    params: { pane_id: string; from?: number; to?: number; format?: "text" | "ansi"; trailing_spaces?: boolean };
    result: { type: "pane_capture"; rows: { text: string; wrapped: boolean }[]; history_rows: number; cursor: { x: number; y: number }; alternate_screen: boolean; terminal: { cursor_visible: boolean; cursor_column: number; cursor_character: string; application_cursor: boolean; application_keypad: boolean; insert: boolean; origin: boolean; wraparound: boolean; mouse_tracking: "none" | "x10" | "click" | "drag" | "any"; sgr_mouse: boolean; scroll_top: number; scroll_bottom: number }; last_output_ms: number };
  };
  /** Clear the scrollback history of a pane. */
  'pane.clear_history': {
    params: { pane_id: string };
    result: { type: "ok" };
  };
  /** Set when a pane stays open after its program exits. An exited pane closes if `when` excludes it. */
  'pane.keep_open': {
    params: { pane_id: string; when?: "always" | "failed" | "never" };
    result: { type: "ok" };
  };
  /** Keep at least this many rows of history in a pane, even if `terminal.history_lines` is lower. */
  'pane.raise_history_limit': {
    params: { pane_id: string; lines: number };
    result: { type: "ok" };
  };
  /** List attached clients, most recently used first. */
  'client.list': {
    params: Record<string, never>;
    result: { type: "client_list"; clients: { client_id: number; pane_id?: string; cols: number; rows: number; read_only: boolean }[] };
  };
  /** Show a pane on one client. */
  'client.show': {
    params: { client_id: number; pane_id: string };
    result: { type: "ok" };
  };
  /** Detach a client. */
  'client.detach': {
    params: { client_id: number };
    result: { type: "ok" };
  };
  /** Store a text on a pane, tab or workspace, or else on the session. It survives a crash, but not a reboot. */
  'note.set': {
    params: { workspace_id?: string; tab_id?: string; pane_id?: string; key: string; value?: string; durable?: boolean };
    result: { type: "ok" };
  };
  /** Read a note. */
  'note.get': {
    params: { workspace_id?: string; tab_id?: string; pane_id?: string; key: string };
    result: { type: "note"; value?: string };
  };
  /** List the notes of a pane, tab or workspace, or else of the session. */
  'note.list': {
    params: { workspace_id?: string; tab_id?: string; pane_id?: string; prefix?: string };
    result: { type: "note_list"; notes: { key: string; value: string }[] };
  };
  /** Wait until a note differs from a value. */
  'note.wait': {
    params: { workspace_id?: string; tab_id?: string; pane_id?: string; key: string; value?: string; timeout_ms?: number };
    result: { type: "note"; value?: string };
  };
  /** Wait for a named lock, and hold it until `lock.release` or the end of this `hello` connection. */
  'lock.acquire': {
    params: { name: string; timeout_ms?: number };
    result: { type: "ok" };
  };
  /** Release a lock that this connection holds. */
  'lock.release': {
    params: { name: string };
    result: { type: "ok" };
  };
  /** List agents with their status. */
  'agent.list': {
    params: Record<string, never>;
    result: { type: "agent_list"; agents: PaneInfo[] };
  };
  /** Describe an agent. */
  'agent.get': {
    params: { target: string };
    result: { type: "agent_info"; agent: PaneInfo };
  };
  /** List the supported kinds of agent, and which are installed. */
  'agent.kinds': {
    params: Record<string, never>;
    result: { type: "agent_kinds"; kinds: { kind: string; title: string; installed: boolean }[] };
  };
  /** Start an agent in a new pane, or at the shell prompt of the specified pane, and wait until it is ready. */
  'agent.start': {
    params: { name: string; kind?: string; args?: string[]; argv?: string[]; prompt?: string; pane_id?: string; workspace_id?: string; tab_id?: string; split?: SplitDirection; cwd?: string; env?: Record<string, string | null>; worktree?: string; base?: string; wait_for_memory_ms?: number; focus?: boolean; wait?: boolean; timeout_ms?: number };
    result: { type: "agent_started"; agent: PaneInfo; argv: string[]; delivery?: "began" | "joined" | "command" | "queued" };
  };
  /** Send a prompt to an agent. Succeeds only after the agent has been seen to accept it. */
  'agent.prompt': {
    params: { target: string; text: string; recipient_id?: string; queue?: boolean; wait?: { until?: AgentStatus[]; timeout_ms?: number } };
    result: { type: "agent_prompted"; agent: PaneInfo; delivery: "began" | "joined" | "command"; turn?: number };
  };
  /** Wait for a status. Ignores the idle state that precedes a prompt's turn. */
  'agent.wait': {
    params: { target: string; until?: AgentStatus[]; timeout_ms?: number; or_limited?: boolean };
    result: { type: "agent_info"; agent: PaneInfo };
  };
  /** Fail with `permission_denied` if the caller may not grant a permission. */
  'agent.check_approver': {
    params: Record<string, never>;
    result: { type: "ok" };
  };
  /** Answer an agent's open dialog. */
  'agent.answer': {
    params: { target: string; choice?: string; text?: string; dialog_id?: string };
    result: { type: "agent_answered"; agent: PaneInfo; choice: string };
  };
  /** Read an agent's screen, its last turn's answer, or its conversation. */
  'agent.read': {
    params: { target: string; source?: ReadSource; lines?: number; format?: "text" | "ansi" };
    result: { type: "pane_read"; read: PaneRead };
  };
  /** Send text to an agent, without Enter. */
  'agent.send': {
    params: { target: string; text: string };
    result: { type: "ok" };
  };
  /** Send keys to an agent. */
  'agent.send_keys': {
    params: { target: string; keys: string[] };
    result: { type: "ok" };
  };
  /** Treat the program in a pane as an agent until it exits, if covey has not recognised it. */
  'agent.adopt': {
    params: { target: string };
    result: { type: "agent_info"; agent: PaneInfo };
  };
  /** Name an agent, or remove its name. */
  'agent.rename': {
    params: { target: string; name?: string };
    result: { type: "agent_info"; agent: PaneInfo };
  };
  /** Show an agent's pane. */
  'agent.focus': {
    params: { target: string };
    result: { type: "agent_info"; agent: PaneInfo };
  };
  /** Show the evidence for an agent's detected status. */
  'agent.explain': {
    params: { target: string };
    result: { type: "agent_explain"; explain: Record<string, unknown> };
  };
  /** Read turns of a conversation, open or closed, with their prompts and tool calls. */
  'agent.conversation': {
    params: { target: string; turn?: number; count?: number };
    result: { type: "agent_conversation"; conversation: { conversation_id: string; origin: "transcript" | "screen"; agent: string; name?: string; workspace: string; cwd: string; pane_id?: string }; turn_count: number; turns: ({ number: number; entries: ({ role: "user" | "assistant" | "tool"; text: string; time_ms?: number; output?: string; status?: "ok" | "failed" | "denied" })[]; outcome?: "success" | "error" | "limit" | "interrupted" | "denied"; message?: string; truncated?: boolean })[] };
  };
  /** Find text in every agent's conversation, closed ones too, newest first and ignoring case. */
  'agent.search': {
    params: { text: string; limit?: number };
    result: { type: "agent_search"; matches: ({ conversation_id: string; origin: "transcript" | "screen"; agent: string; name?: string; workspace: string; cwd: string; pane_id?: string; turn: number; time_ms: number; role: "user" | "assistant" | "tool"; text: string })[]; truncated: boolean; incomplete_conversation_ids?: string[] };
  };
  /** Interrupt an agent's turn, or cancel its dialog. An idle agent is left as it is. */
  'agent.interrupt': {
    params: { target: string };
    result: { type: "agent_info"; agent: PaneInfo };
  };
  /** Have a limited agent continue when its usage limit resets. */
  'agent.continue': {
    params: { target: string; cancel?: boolean };
    result: { type: "agent_info"; agent: PaneInfo };
  };
  /** Start another agent in the same directory with the task, the recent turns and the diff stat. */
  'agent.handoff': {
    params: { target: string; name?: string; focus?: boolean; timeout_ms?: number; kind: string };
    result: { type: "agent_started"; agent: PaneInfo; argv: string[]; delivery?: "began" | "joined" | "command" | "queued" };
  };
  /** Start a second agent from a copy of an agent's conversation. */
  'agent.fork': {
    params: { target: string; name?: string; focus?: boolean; timeout_ms?: number };
    result: { type: "agent_started"; agent: PaneInfo; argv: string[]; delivery?: "began" | "joined" | "command" | "queued" };
  };
  /** Report an agent's model, context, cost and limits from a hook or a status line. */
  'pane.report_usage': {
    params: { pane_id: string; usage: { model?: string; context_tokens?: number; context_window?: number; context_percent?: number; cost_usd?: number; limits?: { name: string; used_percent?: number; resets_at_ms?: number }[] } };
    result: { type: "ok" };
  };
  /** Get the session's public key, with which a browser subscribes to Web Push. */
  'web_push.get_key': {
    params: Record<string, never>;
    result: { type: "web_push_key"; public_key: string };
  };
  /** Send notifications to a browser by Web Push, until the page's full link is revoked. */
  'web_push.subscribe': {
    params: { endpoint: string; p256dh: string; auth: string };
    result: { type: "ok" };
  };
  /** Check out a branch in a separate directory, set it up, and open a workspace there. */
  'worktree.create': {
    params: { workspace_id?: string; cwd?: string; branch?: string; path?: string; label?: string; focus?: boolean; wait_for_memory_ms?: number; base?: string };
    result: { type: "worktree_created"; workspace: WorkspaceInfo; tab: TabInfo; root_pane: PaneInfo; worktree: WorktreeInfo };
  };
  /** Suggest a new branch's start point: the default branch. There is none if the branch exists. */
  'worktree.suggest_base': {
    params: { workspace_id?: string; cwd?: string; branch?: string };
    result: { type: "worktree_base"; base?: string };
  };
  /** Open a workspace on an existing checkout, unless one is open. */
  'worktree.open': {
    params: { workspace_id?: string; cwd?: string; branch?: string; path?: string; label?: string; focus?: boolean; wait_for_memory_ms?: number };
    result: { type: "worktree_opened"; workspace: WorkspaceInfo; tab: TabInfo; root_pane: PaneInfo; worktree: WorktreeInfo; already_open: boolean };
  };
  /** List a repository's checkouts. */
  'worktree.list': {
    params: { workspace_id?: string; cwd?: string; status?: boolean };
    result: { type: "worktree_list"; source: { repo_key: string; repo_name: string; repo_root: string; source_checkout_path: string; source_workspace_id?: string }; worktrees: WorktreeInfo[] };
  };
  /** Delete a checkout and close its workspace. By default the branch stays. */
  'worktree.remove': {
    params: { workspace_id?: string; cwd?: string; branch?: string; path?: string; force?: boolean; delete_branch?: boolean };
    result: { type: "worktree_removed"; workspace_id: string; path: string; forced: boolean; deleted_branch?: string };
  };
  /** Show the git diff of a pane's checkout, in git's pager over the panes. */
  'worktree.diff': {
    params: { pane_id?: string; wait_for_memory_ms?: number };
    result: { type: "ok" };
  };
  /** Compare a checkout with its base, and show what a merge would use. */
  'worktree.status': {
    params: { workspace_id?: string; cwd?: string; branch?: string; path?: string };
    result: { type: "worktree_status"; path: string; is_linked_worktree: boolean; workspace_id?: string; status: WorktreeStatus; into?: string; check?: string; remote?: string };
  };
  /** Commit all of a checkout's uncommitted work. */
  'worktree.commit': {
    params: { workspace_id?: string; cwd?: string; branch?: string; path?: string; message?: string };
    result: { type: "worktree_committed"; branch: string; commit: string; committed: boolean };
  };
  /** Commit a checkout's work, and merge its base or other branches into it, unless they conflict. */
  'worktree.update': {
    params: { workspace_id?: string; cwd?: string; branch?: string; path?: string; from?: string[] };
    result: { type: "worktree_updated"; branch: string; commit: string; up_to_date: boolean };
  };
  /** Commit a checkout's work, check the merged result, and merge it into its base. */
  'worktree.merge': {
    params: { workspace_id?: string; cwd?: string; branch?: string; path?: string; message?: string; into?: string; check?: boolean };
    result: { type: "worktree_merged"; branch: string; into: string; is_linked_worktree: boolean; path: string; commit: string; committed: boolean; checked: boolean; up_to_date: boolean };
  };
  /** Stop a merge that has not reached its target. */
  'worktree.cancel_merge': {
    params: { workspace_id?: string; cwd?: string; branch?: string; path?: string };
    result: { type: "ok" };
  };
  /** Commit a checkout's work, push its branch, and open a pull request with `gh` unless one is open. */
  'worktree.pull_request': {
    params: { workspace_id?: string; cwd?: string; branch?: string; path?: string; message?: string; into?: string; title?: string; body?: string; draft?: boolean };
    result: { type: "pull_request"; pull_request: PullRequest; created?: boolean };
  };
  /** Show a branch's pull request and its checks, through `gh`. */
  'worktree.checks': {
    params: { workspace_id?: string; cwd?: string; branch?: string; path?: string };
    result: { type: "pull_request"; pull_request: PullRequest; created?: boolean };
  };
  /** Remove each merged checkout with its branch and workspace, unless it is in use or files would be lost. */
  'worktree.prune': {
    params: { workspace_id?: string; cwd?: string; merged: boolean; dry_run?: boolean };
    result: { type: "worktree_pruned"; checkouts: ({ branch: string; outcome: "removed" | "removable" | "kept"; path: string; reason?: string })[] };
  };
  /** Give a prompt to one or several agents, each on a new branch in a worktree of its own. */
  'task.start': {
    params: { prompt: string; agents: string[]; branch?: string; base?: string; workspace_id?: string; cwd?: string; args?: string[]; env?: Record<string, string | null>; focus?: boolean; wait_for_memory_ms?: number };
    result: { type: "task_started"; base: string; attempts: { branch: string; agent: PaneInfo }[] };
  };
  /** List the changes of each attempt at a branch's task. */
  'task.compare': {
    params: { workspace_id?: string; cwd?: string; branch?: string; path?: string; file?: string };
    result: { type: "task_comparison"; attempts: { branch: string; path: string; workspace_id?: string; status: WorktreeStatus; files: { path: string; added?: number; removed?: number }[]; patch?: string }[] };
  };
  /** Keep one attempt. End the others, commit their work to their branches, and remove their checkouts. */
  'task.keep': {
    params: { workspace_id?: string; cwd?: string; branch?: string; path?: string };
    result: { type: "task_kept"; branch: string; others: { branch: string; removed: boolean; reason?: string }[] };
  };
  /** Name the files in which a repository's checkouts conflict with each other or their base, uncommitted work included. */
  'worktree.conflicts': {
    params: { pane_id?: string; workspace_id?: string; cwd?: string; branch?: string; path?: string };
    result: { type: "worktree_conflicts"; worktrees: { path: string; label: string; conflicts: Conflict[]; error?: string }[] };
  };
  /** List the recorded turns that changed a checkout, oldest first. */
  'checkpoint.list': {
    params: { pane_id?: string; workspace_id?: string; cwd?: string; branch?: string; path?: string };
    result: { type: "checkpoint_list"; checkpoints: { number: number; time_ms: number; agent?: string; title?: string; file_count: number; undone: boolean }[]; error?: string };
  };
  /** Revert a turn's changes to the files, and keep all later edits. */
  'checkpoint.undo': {
    params: { pane_id?: string; workspace_id?: string; cwd?: string; branch?: string; path?: string; checkpoint?: number };
    result: { type: "checkpoint_reverted"; checkpoint: { number: number; time_ms: number; agent?: string; title?: string; file_count: number; undone: boolean }; files: string[]; skipped: string[] };
  };
  /** Apply an undone turn's changes again, and keep all later edits. */
  'checkpoint.redo': {
    params: { pane_id?: string; workspace_id?: string; cwd?: string; branch?: string; path?: string; checkpoint?: number };
    result: { type: "checkpoint_reverted"; checkpoint: { number: number; time_ms: number; agent?: string; title?: string; file_count: number; undone: boolean }; files: string[]; skipped: string[] };
  };
  /** Show a checkout's changes, uncommitted work included, and its unsent comments. */
  'review.diff': {
    params: { pane_id?: string; workspace_id?: string; cwd?: string; branch?: string; path?: string; scope?: "base" | "unreviewed" | "turn"; checkpoint?: number; file?: string };
    result: { type: "review_diff"; path: string; branch?: string; base?: string; scope: "base" | "unreviewed" | "turn"; checkpoint?: number; from: string; to: string; files: ({ path: string; old_path?: string; status: "added" | "deleted" | "modified" | "renamed"; added: number; removed: number; note?: string; patch?: string })[]; omitted: string[]; comments: ({ id: number; file: string; line: number; side: "new" | "old"; outdated: boolean; quote: string; text: string })[]; checkpoints: { number: number; time_ms: number; agent?: string; title?: string; file_count: number; undone: boolean }[] };
  };
  /** Read the hunks of one file of a diff. */
  'review.patch': {
    params: { pane_id?: string; workspace_id?: string; cwd?: string; branch?: string; path?: string; from: string; to: string; file: string };
    result: { type: "review_patch"; patch: string };
  };
  /** Comment on a line. The comment is kept until it is sent. */
  'review.comment': {
    params: { pane_id?: string; workspace_id?: string; cwd?: string; branch?: string; path?: string; file: string; line: number; text: string; revision?: string };
    result: { type: "review_comment"; id: number; quote: string };
  };
  /** List the unsent comments, at their current lines. */
  'review.comments': {
    params: { pane_id?: string; workspace_id?: string; cwd?: string; branch?: string; path?: string; from?: string; to?: string };
    result: { type: "review_comments"; comments: ({ id: number; file: string; line: number; side: "new" | "old"; outdated: boolean; quote: string; text: string })[] };
  };
  /** Replace a comment's text. */
  'review.edit': {
    params: { pane_id?: string; workspace_id?: string; cwd?: string; branch?: string; path?: string; id: number; text: string };
    result: { type: "ok" };
  };
  /** Delete a comment. */
  'review.delete': {
    params: { pane_id?: string; workspace_id?: string; cwd?: string; branch?: string; path?: string; id: number };
    result: { type: "ok" };
  };
  /** Mark the changes as reviewed. */
  'review.mark': {
    params: { pane_id?: string; workspace_id?: string; cwd?: string; branch?: string; path?: string; revision?: string };
    result: { type: "ok" };
  };
  /** Send the comments to the checkout's agent as one prompt, and mark the changes as reviewed. */
  'review.send': {
    params: { pane_id?: string; workspace_id?: string; cwd?: string; branch?: string; path?: string; target?: string; revision?: string };
    result: { type: "review_sent"; pane_id: string; comment_count: number; prompt: string };
  };
  /** Measure each pane's processes, largest first, and list those that have outlived their pane. */
  'session.usage': {
    params: Record<string, never>;
    result: { type: "session_usage"; memory: { total_bytes: number; available_bytes: number }; panes: { pane_id: string; name: string; agent_status: AgentStatus; condition: string; guarded: boolean; parked: boolean; hosts_session: boolean; quiet_ms: number; memory_bytes: number; cpu_percent: number; ports: number[]; age_ms: number; processes: { pid: number; parent_pid: number; name: string; started: string; memory_bytes: number; cpu_percent: number; ports: number[]; age_ms: number }[] }[]; leftovers: { pid: number; parent_pid: number; name: string; started: string; memory_bytes: number; cpu_percent: number; ports: number[]; age_ms: number; origin_pane_id: string; shared: boolean; active: boolean; cwd?: string }[] };
  };
  /** End a process that `session.usage` lists as a leftover. */
  'session.end_leftover': {
    params: { pid: number; started: string };
    result: { type: "ok" };
  };
  /** Stop an idle agent to free its memory. The next prompt or key resumes its conversation. */
  'agent.park': {
    params: { target: string };
    result: { type: "agent_info"; agent: PaneInfo };
  };
  /** Report an agent's state from a hook. */
  'pane.report_agent': {
    params: { pane_id: string; source: string; agent: string; seq?: number | string; agent_pid?: number; state: AgentState; reason?: "permission" | "question" | "auth" | "error" | "limit" | "interrupted" | "denied"; message?: string; custom_status?: string; agent_session_id?: string; agent_session_path?: string; resume_argv?: string[] };
    result: { type: "ok" };
  };
  /** Report an agent's conversation from a hook. */
  'pane.report_agent_session': {
    params: { pane_id: string; source: string; agent: string; seq?: number | string; agent_pid?: number; agent_session_id?: string; agent_session_path?: string; resume_argv?: string[]; session_start_source?: string };
    result: { type: "ok" };
  };
  /** Withdraw a hook's reports. */
  'pane.release_agent': {
    params: { pane_id: string; source: string; agent: string; seq?: number | string; agent_pid?: number };
    result: { type: "ok" };
  };
  /** Clear the reported state from every source, or only from `source` if it is set. */
  'pane.clear_agent_authority': {
    params: { pane_id: string; source?: string; seq?: number | string };
    result: { type: "ok" };
  };
  /** Attach display texts to a pane. They do not affect waits. */
  'pane.report_metadata': {
    params: { pane_id: string; source: string; seq?: number | string; ttl_ms?: number; agent?: string; applies_to_source?: string; title?: string; clear_title?: boolean; display_agent?: string; clear_display_agent?: boolean; state_labels?: Record<string, string>; clear_state_labels?: boolean; custom_status?: string; clear_custom_status?: boolean; tokens?: Record<string, string | null> };
    result: { type: "ok" };
  };
  /** List the state of covey's hooks for the agents that Herdr also knows. */
  'integration.list': {
    params: Record<string, never>;
    result: { type: "integration_list"; integrations: ({ target: string; label: string; command: string; available: boolean; state: "not_installed" | "current" | "outdated" })[] };
  };
  /** Stream numbered events on this connection. */
  'events.subscribe': {
    params: { subscriptions: ({ type: "workspace.created" | "workspace.updated" | "workspace.metadata_updated" | "workspace.renamed" | "workspace.moved" | "workspace.reordered" | "workspace.focused" | "workspace.closed" | "worktree.created" | "worktree.opened" | "worktree.removed" | "tab.created" | "tab.renamed" | "tab.moved" | "tab.focused" | "tab.closed" | "pane.created" | "pane.updated" | "pane.focused" | "pane.moved" | "pane.exited" | "pane.closed" | "pane.agent_detected" | "pane.agent_status_changed" | "layout.updated"; pane_id?: string; agent_status?: AgentStatus } | { type: "pane.scroll_changed"; pane_id: string } | { type: "pane.output_matched"; pane_id: string; match: { type: "substring" | "regex"; value: string }; source?: "visible" | "recent" | "recent_unwrapped" | "detection" | "turn"; lines?: number })[]; after_seq?: number };
    result: { type: "subscription_started"; seq: number };
  };
  /** Wait for one event. A pane's current status also matches. */
  'events.wait': {
    params: { match_event: { event: string; workspace_id?: string; tab_id?: string; label?: string; agent?: string; pane_id?: string; agent_status?: AgentStatus }; timeout_ms?: number };
    result: { type: "wait_matched"; event: { event: string; seq?: number; data: unknown } };
  };
  /** Register a directory that contains herdr-plugin.toml. */
  'plugin.link': {
    params: { path: string; enabled?: boolean; source?: { kind?: "local" | "github"; owner?: string; repo?: string; subdir?: string; requested_ref?: string; resolved_commit?: string; managed_path?: string; installed_unix_ms?: number } };
    result: { type: "plugin_linked"; plugin: { name: string; version: string; min_herdr_version: string; description?: string; platforms?: ("linux" | "macos" | "windows")[]; build: ({ command: string[]; platforms?: ("linux" | "macos" | "windows")[] })[]; startup: ({ command: string[]; platforms?: ("linux" | "macos" | "windows")[] })[]; actions: ({ command: string[]; platforms?: ("linux" | "macos" | "windows")[]; id: string; title: string; description?: string; contexts?: ("global" | "workspace" | "tab" | "pane" | "selection")[] })[]; events: ({ command: string[]; platforms?: ("linux" | "macos" | "windows")[]; on: string })[]; panes: ({ command: string[]; platforms?: ("linux" | "macos" | "windows")[]; id: string; title: string; description?: string; placement: "overlay" | "popup" | "split" | "tab" | "zoomed"; width?: number | string; height?: number | string })[]; link_handlers: ({ id: string; title: string; pattern: string; action: string; platforms?: ("linux" | "macos" | "windows")[] })[]; plugin_id: string; plugin_root: string; manifest_path: string; enabled: boolean; source: { kind: "local" | "github"; owner?: string; repo?: string; subdir?: string; requested_ref?: string; resolved_commit?: string; managed_path?: string; installed_unix_ms?: number }; warnings: string[] } };
  };
  /** Unregister a plugin without deleting its files. */
  'plugin.unlink': {
    params: { plugin_id: string };
    result: { type: "plugin_unlinked"; plugin_id: string; removed: boolean };
  };
  /** Enable a plugin. */
  'plugin.enable': {
    params: { plugin_id: string };
    result: { type: "plugin_enabled"; plugin: { name: string; version: string; min_herdr_version: string; description?: string; platforms?: ("linux" | "macos" | "windows")[]; build: ({ command: string[]; platforms?: ("linux" | "macos" | "windows")[] })[]; startup: ({ command: string[]; platforms?: ("linux" | "macos" | "windows")[] })[]; actions: ({ command: string[]; platforms?: ("linux" | "macos" | "windows")[]; id: string; title: string; description?: string; contexts?: ("global" | "workspace" | "tab" | "pane" | "selection")[] })[]; events: ({ command: string[]; platforms?: ("linux" | "macos" | "windows")[]; on: string })[]; panes: ({ command: string[]; platforms?: ("linux" | "macos" | "windows")[]; id: string; title: string; description?: string; placement: "overlay" | "popup" | "split" | "tab" | "zoomed"; width?: number | string; height?: number | string })[]; link_handlers: ({ id: string; title: string; pattern: string; action: string; platforms?: ("linux" | "macos" | "windows")[] })[]; plugin_id: string; plugin_root: string; manifest_path: string; enabled: boolean; source: { kind: "local" | "github"; owner?: string; repo?: string; subdir?: string; requested_ref?: string; resolved_commit?: string; managed_path?: string; installed_unix_ms?: number }; warnings: string[] } };
  };
  /** Disable a plugin, and terminate its running commands. */
  'plugin.disable': {
    params: { plugin_id: string };
    result: { type: "plugin_disabled"; plugin: { name: string; version: string; min_herdr_version: string; description?: string; platforms?: ("linux" | "macos" | "windows")[]; build: ({ command: string[]; platforms?: ("linux" | "macos" | "windows")[] })[]; startup: ({ command: string[]; platforms?: ("linux" | "macos" | "windows")[] })[]; actions: ({ command: string[]; platforms?: ("linux" | "macos" | "windows")[]; id: string; title: string; description?: string; contexts?: ("global" | "workspace" | "tab" | "pane" | "selection")[] })[]; events: ({ command: string[]; platforms?: ("linux" | "macos" | "windows")[]; on: string })[]; panes: ({ command: string[]; platforms?: ("linux" | "macos" | "windows")[]; id: string; title: string; description?: string; placement: "overlay" | "popup" | "split" | "tab" | "zoomed"; width?: number | string; height?: number | string })[]; link_handlers: ({ id: string; title: string; pattern: string; action: string; platforms?: ("linux" | "macos" | "windows")[] })[]; plugin_id: string; plugin_root: string; manifest_path: string; enabled: boolean; source: { kind: "local" | "github"; owner?: string; repo?: string; subdir?: string; requested_ref?: string; resolved_commit?: string; managed_path?: string; installed_unix_ms?: number }; warnings: string[] } };
  };
  /** List plugins. */
  'plugin.list': {
    params: { plugin_id?: string };
    result: { type: "plugin_list"; plugins: ({ name: string; version: string; min_herdr_version: string; description?: string; platforms?: ("linux" | "macos" | "windows")[]; build: ({ command: string[]; platforms?: ("linux" | "macos" | "windows")[] })[]; startup: ({ command: string[]; platforms?: ("linux" | "macos" | "windows")[] })[]; actions: ({ command: string[]; platforms?: ("linux" | "macos" | "windows")[]; id: string; title: string; description?: string; contexts?: ("global" | "workspace" | "tab" | "pane" | "selection")[] })[]; events: ({ command: string[]; platforms?: ("linux" | "macos" | "windows")[]; on: string })[]; panes: ({ command: string[]; platforms?: ("linux" | "macos" | "windows")[]; id: string; title: string; description?: string; placement: "overlay" | "popup" | "split" | "tab" | "zoomed"; width?: number | string; height?: number | string })[]; link_handlers: ({ id: string; title: string; pattern: string; action: string; platforms?: ("linux" | "macos" | "windows")[] })[]; plugin_id: string; plugin_root: string; manifest_path: string; enabled: boolean; source: { kind: "local" | "github"; owner?: string; repo?: string; subdir?: string; requested_ref?: string; resolved_commit?: string; managed_path?: string; installed_unix_ms?: number }; warnings: string[] })[] };
  };
  /** List the actions of enabled plugins. */
  'plugin.action.list': {
    params: { plugin_id?: string };
    result: { type: "plugin_action_list"; actions: ({ command: string[]; platforms?: ("linux" | "macos" | "windows")[]; title: string; description?: string; contexts?: ("global" | "workspace" | "tab" | "pane" | "selection")[]; plugin_id: string; action_id: string })[] };
  };
  /** Start an action. Its output goes to the log. */
  'plugin.action.invoke': {
    params: { plugin_id?: string; action_id: string; context?: { workspace_id?: string; workspace_label?: string; workspace_cwd?: string; worktree?: Record<string, unknown>; tab_id?: string; tab_label?: string; focused_pane_id?: string; focused_pane_cwd?: string; focused_pane_agent?: string; focused_pane_status?: AgentStatus; selected_text?: string; clicked_url?: string; link_handler_id?: string; invocation_source?: string; correlation_id?: string } };
    result: { type: "plugin_action_invoked"; action: { command: string[]; platforms?: ("linux" | "macos" | "windows")[]; title: string; description?: string; contexts?: ("global" | "workspace" | "tab" | "pane" | "selection")[]; plugin_id: string; action_id: string }; context: { workspace_id?: string; workspace_label?: string; workspace_cwd?: string; worktree?: Record<string, unknown>; tab_id?: string; tab_label?: string; focused_pane_id?: string; focused_pane_cwd?: string; focused_pane_agent?: string; focused_pane_status?: AgentStatus; selected_text?: string; clicked_url?: string; link_handler_id?: string; invocation_source?: string; correlation_id?: string }; log: { log_id: string; plugin_id: string; action_id?: string; event?: string; command: string[]; status: "running" | "succeeded" | "failed"; started_unix_ms: number; finished_unix_ms?: number; exit_code?: number; error?: string; stdout?: string; stderr?: string } };
  };
  /** Start the action of the first link handler that matches a URL, if any does. */
  'plugin.follow_link': {
    params: { url: string; pane_id: string };
    result: { type: "ok" } | { type: "plugin_action_invoked"; action: { command: string[]; platforms?: ("linux" | "macos" | "windows")[]; title: string; description?: string; contexts?: ("global" | "workspace" | "tab" | "pane" | "selection")[]; plugin_id: string; action_id: string }; context: { workspace_id?: string; workspace_label?: string; workspace_cwd?: string; worktree?: Record<string, unknown>; tab_id?: string; tab_label?: string; focused_pane_id?: string; focused_pane_cwd?: string; focused_pane_agent?: string; focused_pane_status?: AgentStatus; selected_text?: string; clicked_url?: string; link_handler_id?: string; invocation_source?: string; correlation_id?: string }; log: { log_id: string; plugin_id: string; action_id?: string; event?: string; command: string[]; status: "running" | "succeeded" | "failed"; started_unix_ms: number; finished_unix_ms?: number; exit_code?: number; error?: string; stdout?: string; stderr?: string } };
  };
  /** List plugins' latest commands with their output, oldest first. */
  'plugin.log.list': {
    params: { plugin_id?: string; limit?: number };
    result: { type: "plugin_log_list"; logs: ({ log_id: string; plugin_id: string; action_id?: string; event?: string; command: string[]; status: "running" | "succeeded" | "failed"; started_unix_ms: number; finished_unix_ms?: number; exit_code?: number; error?: string; stdout?: string; stderr?: string })[] };
  };
  /** Open one of a plugin's panes. */
  'plugin.pane.open': {
    params: { plugin_id: string; entrypoint: string; placement?: "overlay" | "popup" | "split" | "tab" | "zoomed"; width?: number | string; height?: number | string; workspace_id?: string; target_pane_id?: string; direction?: SplitDirection; cwd?: string; env?: Record<string, string | null>; focus?: boolean; wait_for_memory_ms?: number };
    result: { type: "ok" } | { type: "plugin_pane_opened"; plugin_pane: { plugin_id: string; entrypoint: string; pane: PaneInfo } };
  };
  /** Show a plugin's pane. */
  'plugin.pane.focus': {
    params: { pane_id: string };
    result: { type: "plugin_pane_focused"; plugin_pane: { plugin_id: string; entrypoint: string; pane: PaneInfo } };
  };
  /** Close a plugin's pane. */
  'plugin.pane.close': {
    params: { pane_id: string };
    result: { type: "plugin_pane_closed"; pane_id: string };
  };
  /** Run a program in a popup over the panes. The popup has the keyboard focus until the program exits. */
  'popup.open': {
    params: { command: string[]; title?: string; width?: number | string; height?: number | string; cwd?: string; env?: Record<string, string | null>; wait_for_memory_ms?: number };
    result: { type: "ok" };
  };
  /** Show or hide the workspace's scratch popup, a shell that keeps running while it is hidden. */
  'popup.scratch': {
    params: { hide?: boolean };
    result: { type: "ok" };
  };
  /** Close the popup and end its program. */
  'popup.close': {
    params: Record<string, never>;
    result: { type: "ok" };
  };
  /** As the first request: keep the connection open for further requests, matched by id. A request with no id gets no reply. */
  'hello': {
    params: { origin?: "person" | "script" | "agent"; build?: { version: string; wire: number }; silence_ms?: number; read_only?: boolean };
    result: { type: "pong"; version: string; protocol: number; capabilities: { live_handoff: boolean; detached_server_daemon: boolean; ssh_agent_registration?: boolean }; server: { name: string; version: string; wire: number; pid: number; session: string } };
  };
  /** Identify the server. */
  'ping': {
    params: Record<string, never>;
    result: { type: "pong"; version: string; protocol: number; capabilities: { live_handoff: boolean; detached_server_daemon: boolean; ssh_agent_registration?: boolean }; server: { name: string; version: string; wire: number; pid: number; session: string } };
  };
  /** Describe the whole session. */
  'session.snapshot': {
    params: Record<string, never>;
    result: { type: "session_snapshot"; snapshot: Snapshot };
  };
  /** Stop the server and end every pane. */
  'server.stop': {
    params: Record<string, never>;
    result: { type: "ok" };
  };
  /** Make panes use an SSH agent for as long as this connection stays open. */
  'server.ssh_agent.register': {
    params: { socket_path: string };
    result: { type: "ok" };
  };
  /** Reload the config. */
  'server.reload_config': {
    params: Record<string, never>;
    result: { type: "config_reload"; status: "applied" | "failed"; diagnostics: string[] };
  };
  /** List the manifests in use. */
  'server.agent_manifests': {
    params: Record<string, never>;
    result: { type: "agent_manifest_status"; manifests: { agent: string; source: string; source_kind: string; active_version?: string; local_override_shadowing_remote: boolean; warning?: string }[] };
  };
  /** Reload the manifests. */
  'server.reload_agent_manifests': {
    params: Record<string, never>;
    result: { type: "agent_manifest_reload"; manifests: { agent: string; source: string; source_kind: string; active_version?: string; local_override_shadowing_remote: boolean; warning?: string }[] };
  };
  /** Notify the user. */
  'notification.show': {
    params: { title: string; body?: string; sound?: "none" | "done" | "request"; position?: "top-left" | "top-right" | "bottom-left" | "bottom-right" };
    result: { type: "notification_show"; shown: boolean; reason: "shown" | "disabled" | "rate_limited" | "no_foreground_client" };
  };
  /** Send a test notification to the desktop and to every push channel, once each. */
  'notification.test': {
    params: Record<string, never>;
    result: { type: "notification_test"; channels: { channel: string; sent: boolean; problem?: string }[] };
  };
  /** Set the title of attached clients' terminals. */
  'client.window_title.set': {
    params: { title: string };
    result: { type: "client_window_title"; changed: boolean; reason: "set" | "cleared" | "no_foreground_client" };
  };
  /** Restore the default title of attached clients' terminals. */
  'client.window_title.clear': {
    params: Record<string, never>;
    result: { type: "client_window_title"; changed: boolean; reason: "set" | "cleared" | "no_foreground_client" };
  };
  /** Restart on the installed build, after checking that it starts. Every pane keeps running. */
  'server.restart': {
    params: { command?: string[] };
    result: { type: "ok" };
  };
  /** Report whether the session would survive a crash. */
  'server.health': {
    params: Record<string, never>;
    result: { type: "server_health"; holder_pid?: number; upgrade_failed: boolean; log: string; problems: string[]; open_files_limit?: number; panes: { pane_id: string; last_output_ms: number; unresumed_agent?: string; drift?: { agent: string; unmatched_ms: number; agent_version?: string; manifest_version?: string } }[] };
  };
  /** Run the command or agent that ran in a pane before a reboot. */
  'pane.resume': {
    params: { pane_id?: string; wait_for_memory_ms?: number };
    result: { type: "ok" };
  };
  /** Receive the session state, frames and alerts on this `hello` connection. */
  'view.attach': {
    params: { cols: number; rows: number; pane_id?: string; single?: boolean; overview?: boolean; until_workspace_closes?: boolean; sizing?: boolean; resumed?: boolean; remote?: boolean; env?: Record<string, string>; colours?: { foreground?: string; background?: string; palette?: Record<string, string> }; alerts_after?: number };
    result: { type: "view_attached"; last_alert: number };
  };
  /** Notify the server of changes in the viewer's state. */
  'view.update': {
    params: { cols?: number; rows?: number; focused?: boolean; overview?: boolean; active?: true; colours?: { foreground?: string; background?: string; palette?: Record<string, string> }; graphics?: { cell?: { width: number; height: number }; images: boolean }; pane_id?: string; seen?: string; previews?: string[] };
    result: { type: "ok" };
  };
  /** Write bytes to a pane. */
  'view.input': {
    params: { pane_id: string; data: string; recipient_id?: string; passive?: boolean };
    result: { type: "ok" };
  };
  /** Type a key or text in the panes synchronized with a pane, each in its own encoding. Send it before `view.input`. */
  'view.mirror_input': {
    params: { pane_id: string; key?: string; text?: string; paste?: boolean };
    result: { type: "ok" };
  };
  /** List the positions of a pane's shell prompts and command output, oldest first. */
  'view.commands': {
    params: { pane_id: string };
    result: { type: "view_commands"; commands: { prompt: { line: number; column: number }; output_start?: { line: number; column: number }; output_end?: { line: number; column: number } }[] };
  };
  /** Read up to 256 KiB of the data of an image that a frame lists. */
  'view.image': {
    params: { pane_id: string; key: string; offset: number };
    result: { type: "view_image"; data: string };
  };
  /** Store a pasted file, at most 50 MiB, in a private directory on the server's machine. */
  'view.upload': {
    params: { name: string; offset: number; data: string; last: boolean };
    result: { type: "view_upload"; path: string };
  };
  /** Check whether a pasted path exists on the server's machine. Refused on a read-only connection. */
  'view.path_exists': {
    params: { path: string };
    result: { type: "view_path_exists"; exists: boolean };
  };
  /** Send a heartbeat on this connection. */
  'view.beat': {
    params: Record<string, never>;
    result: { type: "ok" };
  };
  /** Request more frames. */
  'view.ack': {
    params: Record<string, never>;
    result: { type: "ok" };
  };
  /** Read styled lines of a pane's history and screen by number, at most 2,000. */
  'view.lines': {
    params: { pane_id: string; from: number; count: number };
    result: { type: "view_lines"; from: number; lines: { row: { text: string; width: number; style?: string; link?: string; cluster?: true; image?: { id: number; row: number; column: number } }[]; wrapped: boolean }[] };
  };
}

export type MethodName = keyof Methods;
export type Params<Name extends MethodName> = Methods[Name]['params'];
export type Result<Name extends MethodName> = Methods[Name]['result'];

export interface EventLine {
  event: string;
  seq?: number;
  data: Record<string, unknown>;
}

/** The error with which a failed call rejects. */
export interface ApiError extends Error {
  name: 'ApiError';
  code: string;
  hint?: string;
}

export interface Client {
  call<Name extends MethodName>(method: Name, params: Params<Name>): Promise<Result<Name>>;
  /** The lines that follow `events.subscribe`. `on` returns a function that removes the listener. */
  readonly events: { on(listener: (line: EventLine) => void): () => void };
  readonly closed: { on(listener: () => void): () => void };
  close(): void;
}

export interface ConnectOptions extends Params<'hello'> {
  session?: string;
  socket?: string;
  /** Start a server if there is none. */
  start?: boolean;
}

/** Chooses a server as the command line does. */
export function connect(options?: ConnectOptions): Promise<Client>;
