import type { PaneInfo, TabInfo, WorkspaceInfo } from '../protocol/records.ts';
import { POPUP_ID, type ViewState } from '../protocol/view.ts';
import { ScreenMirror } from '../screen/frames.ts';

/** The last received state of a server's workspaces, tabs, panes and screens. It is retained after a disconnection. */
export class ViewMirror {
  state: ViewState = { session: '', workspaces: [], tabs: [], panes: [] };
  private readonly mirrors = new Map<string, ScreenMirror>();
  private panes = new Map<string, PaneInfo>();
  tabsById = new Map<string, TabInfo>();
  workspacesById = new Map<string, WorkspaceInfo>();

  get focusedPane(): PaneInfo | undefined {
    return this.findPane(this.state.layout?.focused_pane_id);
  }

  /** The id of the popup or pane that has the keyboard. */
  get inputPaneId(): string | undefined {
    return this.state.popup ? POPUP_ID : this.focusedPane?.pane_id;
  }

  findPane(paneId: string | undefined): PaneInfo | undefined {
    return paneId === undefined ? undefined : this.panes.get(paneId);
  }

  get tab(): TabInfo | undefined {
    return this.state.tabs.find((tab) => tab.focused);
  }

  get workspace(): WorkspaceInfo | undefined {
    return this.state.workspaces.find((workspace) => workspace.focused);
  }

  /** The tabs of the current workspace. */
  get tabs(): TabInfo[] {
    return this.state.tabs.filter((tab) => tab.workspace_id === this.state.layout?.workspace_id);
  }

  /** The returned mirror is empty until the pane's first frame arrives. */
  getScreen(paneId: string): ScreenMirror {
    const mirror = this.mirrors.get(paneId) ?? new ScreenMirror();
    this.mirrors.set(paneId, mirror);
    return mirror;
  }

  protected setState(state: ViewState): void {
    this.state = state;
    this.panes = new Map(state.panes.map((pane) => [pane.pane_id, pane]));
    this.tabsById = new Map(state.tabs.map((tab) => [tab.tab_id, tab]));
    this.workspacesById = new Map(state.workspaces.map((workspace) => [workspace.workspace_id, workspace]));
    for (const paneId of this.mirrors.keys())
      if (!this.panes.has(paneId) && paneId !== POPUP_ID) this.mirrors.delete(paneId);
  }
}
