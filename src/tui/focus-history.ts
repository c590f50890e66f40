import type { PaneInfo } from '../protocol/records.ts';
import type { ServerConnection } from './connection.ts';

/** The previously focused pane and tab, for the actions that return to them. */
export class FocusHistory {
  lastPaneId: string | undefined;
  lastTabId: string | undefined;
  lastWorkspaceId: string | undefined;
  lastAlertTarget: { connection: ServerConnection; paneId: string } | undefined;
  lastPreset: string | undefined;
  private currentPane: PaneInfo | undefined;

  /** Called on a host switch, because the same ids refer to different panes there. */
  clear(): void {
    this.currentPane = undefined;
    this.lastPaneId = undefined;
    this.lastTabId = undefined;
    this.lastWorkspaceId = undefined;
  }

  recordFocus(pane: PaneInfo | undefined): void {
    const { currentPane } = this;
    if (!pane) return;
    if (currentPane && currentPane.pane_id !== pane.pane_id) this.lastPaneId = currentPane.pane_id;
    if (currentPane && currentPane.tab_id !== pane.tab_id) this.lastTabId = currentPane.tab_id;
    if (currentPane && currentPane.workspace_id !== pane.workspace_id) this.lastWorkspaceId = currentPane.workspace_id;
    this.currentPane = pane;
  }
}
