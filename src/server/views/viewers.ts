import { Emitter } from '../../base/emitter.ts';
import type { PaneLocation } from '../../core/topology.ts';
import type { TerminalColours } from '../../protocol/frames.ts';
import type { ParsedParams } from '../../protocol/methods.ts';
import type { Pane } from '../pane/pane.ts';
import type { Peer } from '../rpc/context.ts';
import type { Session } from '../session/session.ts';
import { forwardBellAndClipboardEvents } from './bell-and-clipboard.ts';
import { applyGraphics, selectGraphics } from './graphics.ts';
import { trackMarks } from './marks.ts';
import { fitToViewers } from './sizing.ts';
import { Viewer } from './viewer.ts';
import { inspectRestoredScreen } from './web-link.ts';

/** All attached viewers. Determines the focus, the pane sizes, and which panes are marked as seen. */
export class Viewers {
  /** Ordered from most to least recently active. */
  byRecency: Viewer[] = [];
  readonly attached = new Emitter<Viewer>();
  /** Emitted when the set of watched panes may have changed. */
  readonly visibilityChanged = new Emitter();
  private focusedPanes = new Set<Pane>();

  constructor(private readonly session: Session) {
    session.isWatched = (pane) => this.getWatchers(pane).length > 0;
    session.hasInteractiveUser = () => this.owners.length > 0;
    session.paneDetached.on((location) => this.onVacated(location));
    trackMarks(session, this);
    for (const signal of [session.paneAdded, session.popupOpened])
      signal.on((pane) => forwardBellAndClipboardEvents(session, this, pane));
    session.paneAdded.on(inspectRestoredScreen);
    session.events.added.on(({ name }) => {
      if (name === 'pane.focused' && this.byRecency.some((viewer) => viewer.terminalId === undefined)) this.reconcile();
    });
  }

  get users(): Viewer[] {
    return this.byRecency.filter((viewer) => viewer.isUser);
  }

  get owners(): Viewer[] {
    return this.byRecency.filter((viewer) => viewer.isOwner);
  }

  find(peer: Peer | undefined): Viewer | undefined {
    return this.byRecency.find((viewer) => viewer.peer === peer);
  }

  getWatchers(pane: Pane): Viewer[] {
    return this.byRecency.filter((viewer) => viewer.isActive && viewer.shownPanes.includes(pane));
  }

  attach(peer: Peer, options: ParsedParams<'view.attach'>, initialLocation: PaneLocation | undefined): void {
    this.find(peer)?.scope.dispose();
    const viewer = new Viewer(peer, this.session, options);
    peer.viewer = viewer;
    viewer.terminalId = initialLocation?.terminalId;
    this.byRecency.push(viewer);
    viewer.scope.add(() => {
      peer.viewer = undefined;
      this.byRecency = this.byRecency.filter((other) => other !== viewer);
      if (!this.session.scope.disposed) this.reconcile();
    });
    if (options.colours && !peer.readOnly) this.setColours(options.colours);
    if (viewer.isUser && !options.resumed) this.recordActivity(viewer);
    this.reconcile();
    this.attached.emit(viewer);
  }

  setColours(colours: TerminalColours): void {
    this.session.persisted.colours = colours;
    this.session.changed.emit();
    for (const pane of [...this.session.panes.values(), ...this.session.popups.values()])
      pane.emulator.setColours(colours);
  }

  /** Moves the focus of the viewer of `requester`, or of the most recently active viewer if `requester` is a script. */
  focus(location: PaneLocation, requester?: Peer): void {
    const viewer =
      this.find(requester) ??
      this.byRecency.find(({ options, isOwner, overview }) => isOwner && !options.single && !overview);
    if (viewer) viewer.terminalId = location.terminalId;
    if (!requester?.readOnly) this.session.setFocus(location);
    this.reconcile();
  }

  /** Runs on every keystroke, so it returns early unless the most recent viewer changes or `viewer` was inactive. */
  recordActivity(viewer: Viewer, isKeystroke = false): void {
    const nowMs = this.session.clock.now();
    const needsReconcile =
      this.byRecency[0] !== viewer || !viewer.isActive || (isKeystroke && this.byRecency.length > 1);
    viewer.lastActiveMs = nowMs;
    viewer.windowFocused = true;
    if (isKeystroke) viewer.lastTypedMs = nowMs;
    if (!needsReconcile) return;
    this.byRecency = [viewer, ...this.byRecency.filter((other) => other !== viewer)];
    const { location } = viewer;
    if (location && !viewer.options.single && !viewer.peer.readOnly) this.session.setFocus(location);
    this.reconcile();
  }

  /** Updates pane sizes, seen flags and focus reports to match what each viewer displays. */
  reconcile(): void {
    for (const viewer of this.byRecency) viewer.terminalId ??= this.session.focusedLocation?.terminalId;
    this.updateGraphics();
    fitToViewers(this.session, this.byRecency);
    for (const viewer of this.byRecency) {
      if (viewer.isActive) for (const pane of viewer.shownPanes) pane.status.markSeen();
      viewer.invalidate();
    }
    this.reportFocus();
    this.visibilityChanged.emit();
  }

  closeAll(reason: string): void {
    for (const viewer of this.byRecency) viewer.push('view.closed', { reason });
  }

  private updateGraphics(): void {
    const { session } = this;
    const graphics = selectGraphics(this.byRecency);
    if (!graphics || JSON.stringify(graphics) === JSON.stringify(session.graphics)) return;
    session.graphics = graphics;
    for (const pane of [...session.panes.values(), ...session.popups.values()]) applyGraphics(pane, graphics);
  }

  private reportFocus(): void {
    const locations = this.owners.flatMap((viewer) => (viewer.windowFocused && viewer.location) || []);
    const focusedPanes = new Set(locations.map(({ terminalId }) => this.session.getPane(terminalId)));
    for (const pane of new Set([...this.focusedPanes, ...focusedPanes])) {
      const hasFocusChanged = focusedPanes.has(pane) !== this.focusedPanes.has(pane);
      if (hasFocusChanged && pane.emulator.modes.focusEvents)
        pane.input.writeFromTerminal(focusedPanes.has(pane) ? '\x1b[I' : '\x1b[O');
    }
    this.focusedPanes = focusedPanes;
  }

  private onVacated(location: PaneLocation): void {
    for (const viewer of this.byRecency.filter(({ terminalId }) => terminalId === location.terminalId)) {
      if (viewer.options.until_workspace_closes && !this.session.topology.workspaces.includes(location.workspace)) {
        viewer.close('exited');
      } else if (!viewer.options.single) {
        viewer.terminalId = this.session.findNextFocus(location)?.terminalId;
      } else if (!viewer.location) {
        viewer.close('the pane has closed');
      }
    }
    this.reconcile();
  }
}
