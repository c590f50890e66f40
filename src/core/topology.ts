/** Workspaces, tabs and the location of each pane. */

import { Emitter } from '../base/emitter.ts';
import { type Observed, observe } from '../base/observed.ts';
import { formatPaneId, formatTabId, formatWorkspaceId } from '../protocol/ids.ts';
import type { Size } from './geometry.ts';
import { listLeaves, type SplitShape, type Tree, withoutLeaf, withSplit } from './tree.ts';

export type EnvPatch = Record<string, string | null>;

export interface Slot {
  id: string;
  number: number;
  /** The pane's ids before it was moved, which its programs still have in their environment. */
  formerIds: string[];
}

export type Tab = Observed<TabData>;
export type Workspace = Observed<WorkspaceData>;

export interface TabData {
  id: string;
  number: number;
  label?: string;
  root: Tree;
  /** Keyed by terminal id. */
  slots: Readonly<Record<string, Slot>>;
  /** Every terminal id, most recently focused first. */
  recent: readonly string[];
  zoomed?: string;
  size: Size;
}

export interface WorkspaceData {
  id: string;
  label: string;
  cwd: string;
  /** Applies to all panes of the workspace. May contain secrets. */
  env: EnvPatch;
  tabs: readonly Tab[];
  activeTabId: string;
  tabsOpened: number;
  panesOpened: number;
}

export interface TopologyData {
  workspaces: readonly Workspace[];
  workspacesOpened: number;
}

export interface TabLocation {
  workspace: Workspace;
  tab: Tab;
}

export interface PaneLocation extends TabLocation {
  terminalId: string;
  slot: Slot;
}

/** The tab and workspace that were removed because removing a pane left them empty. */
export interface RemovalResult {
  tab?: Tab;
  workspace?: Workspace;
}

const MAX_FORMER_IDS = 64;

export const getActiveTab = (workspace: Workspace): Tab =>
  (workspace.tabs.find((tab) => tab.id === workspace.activeTabId) ?? workspace.tabs[0]) as Tab;
export const getActiveTerminalId = (tab: Tab): string => tab.zoomed ?? (tab.recent[0] as string);

/** `insertIndex` is an insertion point in `list` before `item` is removed. */
export function withItemMoved<T>(list: readonly T[], item: T, insertIndex: number): T[] {
  const oldIndex = list.indexOf(item);
  return list.toSpliced(oldIndex, 1).toSpliced(insertIndex > oldIndex ? insertIndex - 1 : insertIndex, 0, item);
}

export class Topology {
  /** Emitted on every change to a workspace, a tab or state attached to one. */
  readonly changed = new Emitter();
  readonly data = this.observe<TopologyData>({ workspaces: [], workspacesOpened: 0 });
  private readonly byTerminal = new Map<string, PaneLocation>();
  private readonly byPaneId = new Map<string, PaneLocation>();

  observe<Data extends object>(data: Data): Observed<Data> {
    return observe(data, () => this.changed.emit());
  }

  /** The workspaces and their tabs must come from `observe`. */
  restore(data: TopologyData): void {
    Object.assign(this.data, data);
    for (const { workspace, tab } of this.listTabs()) {
      for (const [terminalId, slot] of Object.entries(tab.slots))
        this.indexLocation({ workspace, tab, terminalId, slot });
    }
  }

  get workspaces(): readonly Workspace[] {
    return this.data.workspaces;
  }

  listTabs(workspaces: readonly Workspace[] = this.workspaces): TabLocation[] {
    return workspaces.flatMap((workspace) => workspace.tabs.map((tab) => ({ workspace, tab })));
  }

  /** Returns terminal ids in layout order. */
  listTerminalIds(workspaces: readonly Workspace[] = this.workspaces): string[] {
    return this.listTabs(workspaces).flatMap(({ tab }) => listLeaves(tab.root));
  }

  findLocation(terminalId: string): PaneLocation | undefined {
    return this.byTerminal.get(terminalId);
  }

  /** `ref` is a current or former pane id, a terminal id, or Herdr's legacy form `w1-2` or `1-2`. */
  findPane(ref: string): PaneLocation | undefined {
    const exactMatch = this.byPaneId.get(ref) ?? this.byTerminal.get(ref);
    const [, workspaceRef, number] = /^(\w+)-(\d+)$/.exec(ref) ?? [];
    if (exactMatch || !workspaceRef) return exactMatch;
    const workspace = this.findWorkspace(workspaceRef);
    return workspace && this.byPaneId.get(formatPaneId(workspace.id, Number(number?.slice(0, 9))));
  }

  /** `ref` is a tab id, or a position such as `w1:2` or `1:2`. */
  findTab(ref: string): TabLocation | undefined {
    const [workspaceRef = '', position = ''] = ref.split(':');
    const workspace = this.findWorkspace(workspaceRef);
    const tab = /^\d+$/.test(position)
      ? workspace?.tabs[Number(position) - 1]
      : workspace?.tabs.find(({ id }) => id === ref);
    return workspace && tab && { workspace, tab };
  }

  /** `ref` is a workspace id, or a position such as `2` or `w_2`. */
  findWorkspace(ref: string): Workspace | undefined {
    const position = /^(?:w_)?(\d+)$/.exec(ref)?.[1];
    return position ? this.workspaces[Number(position) - 1] : this.workspaces.find(({ id }) => id === ref);
  }

  /** The new workspace has no tab. The caller must add one before other code reads the topology. */
  addWorkspace(details: Pick<Workspace, 'label' | 'cwd' | 'env'>): Workspace {
    const id = formatWorkspaceId(++this.data.workspacesOpened);
    const workspace = this.observe<WorkspaceData>({
      ...details,
      id,
      tabs: [],
      activeTabId: '',
      tabsOpened: 0,
      panesOpened: 0,
    });
    this.data.workspaces = [...this.workspaces, workspace];
    return workspace;
  }

  addTab(workspace: Workspace, root: Tree, size: Size, label?: string, previousLocation?: PaneLocation): Tab {
    const tab = this.createTab(workspace, root, size, label);
    for (const terminalId of listLeaves(root)) this.attachPane({ workspace, tab }, terminalId, previousLocation);
    return tab;
  }

  /**
   * Gives each tab the panes of its `root`, and removes the tabs and workspaces left empty. A plan without `tab` adds
   * one. The roots must contain every pane of the tabs that they take panes from.
   */
  regroup(plans: readonly { workspace: Workspace; tab?: Tab; root: Tree; size: Size }[]): TabLocation[] {
    const sources: PaneLocation[] = [];
    const destinations = plans.map(({ workspace, root, size, tab = this.createTab(workspace, root, size) }) => {
      for (const terminalId of listLeaves(root)) {
        const source = this.findLocation(terminalId) as PaneLocation;
        if (source.tab === tab) continue;
        this.removeSlot(source);
        this.attachPane({ workspace, tab }, terminalId, source);
        sources.push(source);
      }
      Object.assign(tab, { root, size, zoomed: undefined });
      return { workspace, tab };
    });
    for (const { workspace, tab } of sources) {
      if (tab.recent.length === 0 && workspace.tabs.includes(tab)) this.removeTab({ workspace, tab });
      this.removeWorkspaceIfEmpty(workspace);
    }
    return destinations;
  }

  private createTab(workspace: Workspace, root: Tree, size: Size, label?: string): Tab {
    const number = ++workspace.tabsOpened;
    const tab = this.observe<TabData>({
      id: formatTabId(workspace.id, number),
      number,
      label,
      root,
      slots: {},
      recent: [],
      size,
    });
    workspace.tabs = [...workspace.tabs, tab];
    workspace.activeTabId ||= tab.id;
    return tab;
  }

  /** `previousLocation` is set if the pane is being moved. */
  addSplit(target: PaneLocation, terminalId: string, shape: SplitShape, previousLocation?: PaneLocation): void {
    target.tab.root = withSplit(target.tab.root, target.terminalId, terminalId, shape);
    this.attachPane(target, terminalId, previousLocation);
  }

  /** Leaves an empty workspace for `removeWorkspaceIfEmpty`, because a moved pane may be attached to it again. */
  detachPane(location: PaneLocation): Tab | undefined {
    const { tab, terminalId } = location;
    this.removeSlot(location);
    if (tab.zoomed === terminalId || tab.recent.length === 1) tab.zoomed = undefined;
    const root = withoutLeaf(tab.root, terminalId);
    if (root) {
      tab.root = root;
      return undefined;
    }
    this.removeTab(location);
    return tab;
  }

  private removeSlot({ tab, terminalId, slot }: PaneLocation): void {
    this.byTerminal.delete(terminalId);
    for (const id of [slot.id, ...slot.formerIds]) this.byPaneId.delete(id);
    const { [terminalId]: _removed, ...remainingSlots } = tab.slots;
    tab.slots = remainingSlots;
    tab.recent = tab.recent.filter((id) => id !== terminalId);
  }

  private removeTab({ workspace, tab }: TabLocation): void {
    const tabIndex = workspace.tabs.indexOf(tab);
    workspace.tabs = workspace.tabs.toSpliced(tabIndex, 1);
    if (workspace.activeTabId === tab.id) workspace.activeTabId = workspace.tabs[Math.max(0, tabIndex - 1)]?.id ?? '';
  }

  removeWorkspaceIfEmpty(workspace: Workspace): Workspace | undefined {
    if (workspace.tabs.length > 0) return undefined;
    this.data.workspaces = this.workspaces.filter((other) => other !== workspace);
    return workspace;
  }

  removePane(location: PaneLocation): RemovalResult {
    return { tab: this.detachPane(location), workspace: this.removeWorkspaceIfEmpty(location.workspace) };
  }

  recordFocus({ workspace, tab, terminalId }: PaneLocation): void {
    workspace.activeTabId = tab.id;
    if (tab.recent[0] !== terminalId) tab.recent = withItemMoved(tab.recent, terminalId, 0);
    if (tab.zoomed !== terminalId) tab.zoomed = undefined;
  }

  private attachPane(
    { workspace, tab }: TabLocation,
    terminalId: string,
    previousLocation: PaneLocation | undefined,
  ): void {
    const formerIds = previousLocation ? [...previousLocation.slot.formerIds, previousLocation.slot.id] : [];
    // The first id is retained, because the pane's programs have it in their environment.
    if (formerIds.length > MAX_FORMER_IDS) formerIds.splice(1, 1);
    const number = previousLocation?.workspace === workspace ? undefined : ++workspace.panesOpened;
    const slot = number
      ? { id: formatPaneId(workspace.id, number), number, formerIds }
      : (previousLocation as PaneLocation).slot;
    tab.slots = { ...tab.slots, [terminalId]: slot };
    tab.recent = [...tab.recent, terminalId];
    this.indexLocation({ workspace, tab, terminalId, slot });
  }

  private indexLocation(location: PaneLocation): void {
    this.byTerminal.set(location.terminalId, location);
    for (const id of [location.slot.id, ...location.slot.formerIds]) this.byPaneId.set(id, location);
  }
}
