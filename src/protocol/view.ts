/** The events that the server pushes, as `{event, data}` lines, to a connection that has called `view.attach`. */
import type { Frame } from './frames.ts';
import type { Layout, PaneInfo, TabInfo, WorkspaceInfo } from './records.ts';

export const POPUP_ID = 'popup';

/** The `focused` flags, `active_tab_id` and `active_pane_id` are specific to this viewer. */
export interface ViewState {
  session: string;
  workspaces: WorkspaceInfo[];
  tabs: TabInfo[];
  panes: PaneInfo[];
  /**
   * The layout to render for the viewer's tab; it has only one pane when zoomed or attached to a single pane. `area`
   * differs from the viewer's size while another viewer sets the size. Absent when there is no workspace.
   */
  layout?: Layout;
  /** The popup's frames and input use `POPUP_ID` as the pane id. */
  popup?: { title: string; cols: number; rows: number; scratch?: true };
  /** Set by `client.window_title.set`. */
  window_title?: string;
}

export const ALERT_KINDS = ['blocked', 'finished', 'failed', 'reminder', 'message'] as const;

export interface Alert {
  id: number;
  kind: (typeof ALERT_KINDS)[number];
  title: string;
  body: string;
  pane_id?: string;
}

export interface ViewEvents {
  'view.state': ViewState;
  /** If `ack` is set, the server sends no more frames until the viewer has rendered these and sent `view.ack`. */
  'view.frames': { frames: Record<string, Frame>; ack?: true };
  /**
   * `announce` means that no desktop notification reaches this user, so the client must notify the user. An alert is
   * sent again, with the same id, if the server's desktop notification failed.
   */
  'view.alert': { alert: Alert; announce: boolean };
  'view.clipboard': { text: string };
  /** Sent by `pane.scroll`. `offset` is the number of rows above the live screen. */
  'view.scroll': { pane_id: string; offset: number };
  /** Sent by `pane.edit_scrollback`. */
  'view.edit_history': { pane_id: string };
  'view.bell': { pane_id: string };
  /** The view is permanently closed, and the client should not reconnect. */
  'view.closed': { reason: string };
}
