import type { Clock } from '../../base/clock.ts';
import { Emitter } from '../../base/emitter.ts';
import { observe } from '../../base/observed.ts';
import type { Scope } from '../../base/scope.ts';
import { computeGeometry, type Size } from '../../core/geometry.ts';
import {
  getActiveTab,
  getActiveTerminalId,
  type PaneLocation,
  type TabLocation,
  Topology,
  type Workspace,
} from '../../core/topology.ts';
import type { SessionAddress } from '../../host/session/sessions.ts';
import { ApiError } from '../../protocol/errors.ts';
import type { TerminalColours } from '../../protocol/frames.ts';
import type { Graphics } from '../../protocol/images.ts';
import { LiveMetadata } from '../pane/live-metadata.ts';
import type { Pane } from '../pane/pane.ts';
import { describeLayout, describeWorkspace } from './describe.ts';
import { EventLog } from './event-log.ts';
import { collectFields, type Feature, type PersistedFields } from './feature.ts';
import type { Settings } from './settings.ts';
import { JobQueue } from './waiting.ts';

export const HEADLESS_SIZE: Size = { cols: 120, rows: 40 };
const MAX_LONG_READS = 1000;

export interface SessionState {
  /** The title of the most recently opened popup. */
  popupTitle?: string;
  /** The terminal id of the scratch popup that is shown. */
  shownScratchId?: string;
  newTabSize: Size;
  /** The colours of the terminal that attached last. */
  colours?: TerminalColours;
  /** The desktop variables of the user who last attached on this machine. */
  desktopEnv: Record<string, string>;
  stateChanges: number;
  focusedTerminal?: string;
}

/** The state that all clients share: the panes, their locations and the focus. */
export class Session {
  /** The capabilities that panes report to their programs. They outlast the viewer that set them. */
  graphics: Graphics = { images: false };
  readonly panes = new Map<string, Pane>();
  /** Emitted before `paneAdded`. What a listener adds to the pane's status is part of its initial status, with no event. */
  readonly paneAdding = new Emitter<Pane>();
  readonly paneAdded = new Emitter<Pane>();
  /** Emitted with a pane's former location after it has closed or moved. */
  readonly paneDetached = new Emitter<PaneLocation>();
  /** Emitted when any state in the session snapshot has changed. */
  readonly changed = new Emitter();
  /** Runs long reads one at a time, so that they cannot starve pane I/O. */
  readonly longReads = new JobQueue(
    MAX_LONG_READS,
    () => new ApiError('too_many_requests', 'too many reads are waiting'),
  );
  /** The popup that is shown. */
  popup: Pane | undefined;
  /** By terminal id, including hidden scratch popups. */
  readonly popups = new Map<string, Pane>();
  readonly popupOpened = new Emitter<Pane>();
  /** Persisted state has changed. */
  readonly dirty = new Emitter();
  readonly persisted = observe<SessionState>({ newTabSize: HEADLESS_SIZE, desktopEnv: {}, stateChanges: 0 }, () =>
    this.dirty.emit(),
  );
  readonly topology = new Topology();
  readonly fields: PersistedFields;
  /** Collected once, because they run for every pane of every listing. */
  readonly paneDescribers: NonNullable<Feature['describePane']>[];
  /** Whether a user with write access is attached. */
  hasInteractiveUser = (): boolean => false;
  /** Whether a user is viewing `pane`. */
  isWatched: (pane: Pane) => boolean = () => false;
  private readonly workspaceMetadata = new WeakMap<Workspace, LiveMetadata>();

  constructor(
    readonly address: SessionAddress,
    readonly scope: Scope,
    readonly clock: Clock,
    readonly settings: Settings,
    readonly features: readonly Feature[],
    readonly events = new EventLog(),
  ) {
    this.fields = collectFields(features);
    this.paneDescribers = features.flatMap(({ describePane }) => describePane ?? []);
    this.topology.changed.on(() => this.dirty.emit());
    events.added.on(() => this.changed.emit());
    scope.add(
      settings.reloaded.on(() => {
        for (const pane of this.panes.values()) pane.applySettings();
      }),
    );
  }

  get focusedLocation(): PaneLocation | undefined {
    return this.persisted.focusedTerminal === undefined
      ? undefined
      : this.topology.findLocation(this.persisted.focusedTerminal);
  }

  getPane(terminalId: string): Pane {
    const pane = this.panes.get(terminalId);
    if (!pane) throw new ApiError('pane_not_found', 'the pane has closed');
    return pane;
  }

  getLocation({ terminalId }: Pane): PaneLocation {
    const location = this.topology.findLocation(terminalId);
    if (!location) throw new ApiError('pane_not_found', 'the pane has closed');
    return location;
  }

  listPanesInOrder(workspace?: Workspace): Pane[] {
    return this.topology.listTerminalIds(workspace && [workspace]).map((terminalId) => this.getPane(terminalId));
  }

  getWorkspaceMetadata(workspace: Workspace): LiveMetadata {
    const existing = this.workspaceMetadata.get(workspace);
    if (existing) return existing;
    // No scope is passed, because the session's scope would retain the metadata and the workspace after it closes.
    const metadata = new LiveMetadata(this.clock, () => {
      if (!this.topology.workspaces.includes(workspace)) return;
      this.dirty.emit();
      this.events.add('workspace.metadata_updated', { workspace: describeWorkspace(this, workspace) });
    });
    this.workspaceMetadata.set(workspace, metadata);
    return metadata;
  }

  /**
   * Returns the next focus after the focused pane is removed: in the same tab, else the same workspace, else the first
   * workspace.
   */
  findNextFocus({ workspace, tab }: TabLocation): PaneLocation | undefined {
    const targetWorkspace = this.topology.workspaces.includes(workspace) ? workspace : this.topology.workspaces[0];
    return (
      targetWorkspace &&
      this.topology.findLocation(
        getActiveTerminalId(targetWorkspace.tabs.includes(tab) ? tab : getActiveTab(targetWorkspace)),
      )
    );
  }

  setFocus(location: PaneLocation | undefined): void {
    const hasFocusChanged = location?.terminalId !== this.persisted.focusedTerminal;
    this.persisted.focusedTerminal = location?.terminalId;
    if (!location) return;
    const { workspace, tab, slot, terminalId } = location;
    const mayChangeLayout = tab.recent[0] !== terminalId || (tab.zoomed ?? terminalId) !== terminalId;
    this.topology.recordFocus(location);
    if (mayChangeLayout) this.resizePanes(location);
    if (!hasFocusChanged) return;
    this.events.add('workspace.focused', { workspace_id: workspace.id });
    this.events.add('tab.focused', { workspace_id: workspace.id, tab_id: tab.id });
    this.events.add('pane.focused', { workspace_id: workspace.id, pane_id: slot.id });
  }

  /** If no pane has the focus, focuses the pane nearest to `origin`. */
  ensureFocus(origin: TabLocation): void {
    if (!this.focusedLocation) this.setFocus(this.findNextFocus(origin));
  }

  resizeTab(location: TabLocation, size: Size): void {
    if (size.cols === location.tab.size.cols && size.rows === location.tab.size.rows) return;
    location.tab.size = size;
    this.handleLayoutChange(location);
  }

  handleLayoutChange(location: TabLocation): void {
    this.resizePanes(location);
    this.events.add('layout.updated', { layout: describeLayout(location, this.focusedLocation) });
  }

  resizePanes({ tab }: TabLocation): void {
    for (const { terminalId, size } of computeGeometry(tab.root, tab.size, tab.recent).panes) {
      const pane = this.getPane(terminalId);
      pane.resize(pane.sizeOverride ?? (tab.zoomed === terminalId ? tab.size : size));
    }
    this.changed.emit();
  }
}
