import { BurstThrottle } from '../../base/burst-throttle.ts';
import { Timer } from '../../base/clock.ts';
import type { Scope } from '../../base/scope.ts';
import { computeGeometry, type Geometry, type Size } from '../../core/geometry.ts';
import type { PaneLocation } from '../../core/topology.ts';
import type { Graphics } from '../../protocol/images.ts';
import type { ParsedParams } from '../../protocol/methods.ts';
import { POPUP_ID, type ViewEvents, type ViewState } from '../../protocol/view.ts';
import { isScratch } from '../layout/popup.ts';
import type { Pane } from '../pane/pane.ts';
import type { Peer } from '../rpc/context.ts';
import { describeLayout, listPanes, listTabs, listWorkspaces, withAbridgedRequest } from '../session/describe.ts';
import type { Session } from '../session/session.ts';
import { FrameStream } from './frame-stream.ts';

/** A viewer with no activity for this long no longer counts as watching its panes. */
export const ACTIVITY_TIMEOUT_MS = 30_000;
const MIN_STATE_INTERVAL_MS = 25;
const BUSY_STATE_INTERVAL_MS = 250;
// Limits building the view state to about a tenth of the elapsed time, regardless of the pane count.
const STATE_INTERVAL_COST_FACTOR = 10;

let lastViewerId = 0;

/** One attached client: the panes that it displays and the updates not yet sent to it. */
export class Viewer {
  readonly id = ++lastViewerId;
  readonly scope: Scope;
  readonly frames: FrameStream;
  size: Size;
  terminalId: string | undefined;
  windowFocused = true;
  overview: boolean;
  lastActiveMs = Number.NEGATIVE_INFINITY;
  lastTypedMs = Number.NEGATIVE_INFINITY;
  previews: string[] = [];
  windowTitle: string | undefined;
  graphics: Graphics | undefined;
  private readonly stateTimer: Timer;
  private readonly pacer = new BurstThrottle(MIN_STATE_INTERVAL_MS, BUSY_STATE_INTERVAL_MS);
  private isStale = true;
  private lastStateJson = '';
  private nextStateMs = 0;

  constructor(
    readonly peer: Peer,
    private readonly session: Session,
    readonly options: ParsedParams<'view.attach'>,
  ) {
    this.scope = peer.scope.createChild();
    this.size = { cols: options.cols, rows: options.rows };
    this.overview = options.overview ?? false;
    this.frames = new FrameStream(peer, session.clock, this.scope, options.remote ?? false);
    this.stateTimer = new Timer(session.clock, () => this.flushState());
    this.scope.add(() => this.stateTimer.cancel());
    this.scope.add(session.changed.on(() => this.invalidate()));
    this.scope.add(peer.drained.on(() => this.flushState()));
  }

  get location(): PaneLocation | undefined {
    if (this.overview) return undefined;
    const { topology } = this.session;
    const focusedLocation = this.terminalId === undefined ? undefined : topology.findLocation(this.terminalId);
    return focusedLocation?.tab.zoomed && !this.options.single
      ? topology.findLocation(focusedLocation.tab.zoomed)
      : focusedLocation;
  }

  get isUser(): boolean {
    return this.peer.origin === 'person';
  }

  /** A user who may change the session. No other viewer affects seen flags, alerts or the focus. */
  get isOwner(): boolean {
    return this.isUser && !this.peer.readOnly;
  }

  get isActive(): boolean {
    return this.isOwner && this.windowFocused && this.session.clock.now() - this.lastActiveMs < ACTIVITY_TIMEOUT_MS;
  }

  get shownPanes(): Pane[] {
    const { location } = this;
    const arrangedPanes = location ? this.computeGeometry(location).panes : [];
    return arrangedPanes
      .filter(({ shown }) => shown === 'whole')
      .map(({ terminalId }) => this.session.getPane(terminalId));
  }

  push<Name extends keyof ViewEvents>(event: Name, data: ViewEvents[Name]): void {
    this.peer.push({ event, data });
  }

  close(reason: string): void {
    this.push('view.closed', { reason });
    this.scope.dispose();
  }

  invalidate(): void {
    this.isStale = true;
    this.stateTimer.start(Math.max(0, this.nextStateMs - this.session.clock.now()));
  }

  flushState(): void {
    if (!this.isStale || this.peer.isCongested || this.scope.disposed) return;
    const { session, location } = this;
    const startMs = session.clock.now();
    const popup = this.options.single ? undefined : session.popup;
    this.isStale = false;
    const data: ViewState = {
      session: session.address.session,
      workspaces: listWorkspaces(session, location),
      tabs: listTabs(session, undefined, location),
      panes: listPanes(session, undefined, location).map(withAbridgedRequest),
      layout: location && describeLayout(location, location, this.computeGeometry(location)),
      popup: popup && { title: popup.persisted.label ?? '', ...popup.size, scratch: isScratch(popup) || undefined },
      window_title: this.windowTitle,
    };
    const json = JSON.stringify({ event: 'view.state', data });
    if (json !== this.lastStateJson) this.peer.send(json);
    this.lastStateJson = json;
    const endMs = session.clock.now();
    this.pacer.recordWork(endMs);
    this.nextStateMs = endMs + Math.max(this.pacer.intervalMs, (endMs - startMs) * STATE_INTERVAL_COST_FACTOR);
    const previewPanes = this.previews.flatMap((id) => session.panes.get(id) ?? []);
    const panesById = new Map(
      [...this.shownPanes, ...previewPanes].map((pane) => [session.getLocation(pane).slot.id, pane]),
    );
    this.frames.setPanes(popup ? panesById.set(POPUP_ID, popup) : panesById);
  }

  private computeGeometry({ tab, terminalId }: PaneLocation): Geometry {
    if (!this.options.single && !tab.zoomed) return computeGeometry(tab.root, tab.size, tab.recent);
    return computeGeometry(terminalId, this.session.getPane(terminalId).size, []);
  }
}
