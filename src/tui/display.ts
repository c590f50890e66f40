/** Decides when to draw. A pane's output is composed at once; the chrome is laid out again only if it may have changed. */

import { Timer } from '../base/clock.ts';
import { formatDurationInLargestUnit, getLargestUnit, UNIT_MS } from '../base/duration.ts';
import type { Cursor } from '../protocol/frames.ts';
import { formatAttentionCount } from '../protocol/naming.ts';
import type { App } from './app.ts';
import { drawBars } from './chrome/bars.ts';
import { computePanOffset, drawPanes, type PaneView } from './chrome/panes.ts';
import { drawPrefixHints } from './chrome/prefix-hints.ts';
import { Canvas } from './draw/canvas.ts';
import { Compositor } from './draw/compositor.ts';
import { containsPoint } from './draw/grid.ts';
import { Painter } from './draw/painter.ts';
import { buildTheme } from './draw/theme.ts';
import { ImageLayer } from './images/layer.ts';
import { listWaitingPanes } from './labels.ts';
import { Popup } from './overlays/popup.ts';
import { buildStatusReport } from './terminal/status-report.ts';

export class Display {
  readonly canvas = new Canvas();
  private readonly compositor = new Compositor();
  private readonly painter: Painter;
  private readonly imageLayer: ImageLayer;
  private readonly tickTimer: Timer;
  private nextTickMs = Number.POSITIVE_INFINITY;
  focusedView: PaneView | undefined;
  private panOffsetKey = '';
  private isChromeStale = false;
  private isDrawScheduled = false;

  constructor(private readonly app: App) {
    const { terminal, hosts, settings, clock, scope } = app;
    this.painter = new Painter(terminal.traits);
    this.tickTimer = new Timer(clock, () => this.redraw());
    scope.add(() => this.tickTimer.cancel());
    this.imageLayer = new ImageLayer(terminal.imageSupport, (error) => {
      if (error) app.toasts.showError(error);
      this.scheduleDraw();
    });
    terminal.invalidated.on(() => this.painter.reset());
    for (const emitter of [terminal.invalidated, terminal.releasing])
      emitter.on(() => terminal.write(this.imageLayer.reset()));
    terminal.graphicsDetected.on(() => {
      for (const connection of hosts.connections) connection.updateView({ graphics: terminal.graphics });
      this.redraw();
    });
    for (const emitter of [terminal.invalidated, terminal.coloursDetected, settings.reloaded]) {
      emitter.on(() => this.redraw());
    }
    hosts.forEachConnection((connection) => {
      connection.updateView({ graphics: terminal.graphics });
      connection.changed.on(() => this.redraw());
      connection.framesReceived.on(() => this.scheduleDraw());
    });
  }

  /** Defers the draw to the end of the event loop iteration, so that a burst of keys costs one layout. */
  redraw(): void {
    if (!this.isChromeStale) setImmediate(() => this.isChromeStale && this.draw());
    this.isChromeStale = true;
  }

  /** Formats the time since `sinceMs` in one unit, and schedules a redraw for when that text changes. */
  formatAge(sinceMs: number): string {
    const ageMs = Math.max(0, Date.now() - sinceMs);
    const { lengthMs } = getLargestUnit(ageMs);
    this.scheduleTick(Date.now() + lengthMs - (ageMs % lengthMs));
    return formatDurationInLargestUnit(ageMs);
  }

  /** Call while drawing the chrome, to draw it again at the wall-clock time `timeMs`. */
  scheduleTick(timeMs: number): void {
    this.nextTickMs = Math.min(this.nextTickMs, timeMs);
  }

  draw(): void {
    const { terminal, hosts, settings, historyViews } = this.app;
    if (!terminal.isAcquired) {
      // Acquiring the terminal triggers a redraw.
      this.isChromeStale = false;
      return;
    }
    historyViews.handleResizes();
    if (this.isChromeStale || this.panOffsetKey !== String(computePanOffset(this.app))) this.drawChrome();
    const needsMotionEvents = this.focusedView?.mirror.modes.mouseTracking === 'any';
    terminal.setMouse(settings.config.ui.mouse ? (needsMotionEvents ? 'any' : 'drag') : 'off');
    const images = this.imageLayer.update(this.compositor.segments);
    terminal.write(this.painter.paint(this.compositor.compose(), this.getCursor(), images), () => {
      for (const connection of hosts.connections) connection.acknowledgeFrames();
    });
  }

  /** Coalesces the frames of one socket read into one draw. */
  private scheduleDraw(): void {
    if (this.isDrawScheduled) return;
    this.isDrawScheduled = true;
    queueMicrotask(() => {
      this.isDrawScheduled = false;
      this.draw();
    });
  }

  private drawChrome(): void {
    const { app, canvas } = this;
    Popup.syncOverlay(app);
    const { terminal, connection, overlay, regions } = app;
    const theme = buildTheme(app.settings.config.theme, terminal.traits.colours);
    this.isChromeStale = false;
    this.nextTickMs = Number.POSITIVE_INFINITY;
    this.panOffsetKey = String(computePanOffset(app));

    canvas.beginFrame(terminal.cols, terminal.rows);
    const hasDialog = overlay !== undefined && !overlay.mode;
    const isDimmed = connection.isStale || hasDialog;
    this.focusedView = drawPanes(app, canvas, theme, isDimmed);
    if (regions.sidebar && hasDialog) app.sidebar.draw(canvas, regions.sidebar);
    drawBars(app, canvas);
    app.welcome.draw(app, canvas);
    if (isDimmed) canvas.dim();
    // Drawn after dimming, so that a stale host does not dim the other hosts in the sidebar.
    if (regions.sidebar && !hasDialog) app.sidebar.draw(canvas, regions.sidebar);
    if (overlay) canvas.addTarget({ rect: canvas.bounds, onClick: () => app.setOverlay(undefined) });
    overlay?.draw(canvas);
    app.toasts.draw(canvas);
    if (app.input.keyboard.shouldShowHints) drawPrefixHints(app, canvas);
    this.compositor.setChrome(canvas.finishFrame(theme));

    const { width: cols, height: rows } = regions.paneArea;
    const previewed = overlay?.previewedPane;
    for (const hostConnection of app.hosts.connections)
      hostConnection.updateView({
        cols,
        rows,
        previews: previewed?.connection === hostConnection ? [previewed.paneId] : [],
      });
    terminal.setTitle(this.formatTitle());
    terminal.setStatusReport(
      buildStatusReport(app.hosts.connections.flatMap(({ isStale, state }) => (isStale ? [] : state.panes))),
    );
    // Rounded up to a whole second, so that many agents share one redraw.
    if (Number.isFinite(this.nextTickMs))
      this.tickTimer.restart(Math.ceil(this.nextTickMs / UNIT_MS.s) * UNIT_MS.s - Date.now());
    else this.tickTimer.cancel();
  }

  private formatTitle(): string {
    const { connection } = this.app;
    const waitingCount = listWaitingPanes(this.app.hosts.connections).length;
    const parts = connection.state.window_title
      ? [connection.state.window_title]
      : [connection.workspace?.label, connection.host, 'covey'];
    return [waitingCount > 0 && formatAttentionCount(waitingCount), ...parts].filter(Boolean).join(' · ');
  }

  private getCursor(): Cursor | undefined {
    const { focusedView, app } = this;
    if (this.canvas.caret) return { ...this.canvas.caret, visible: true, shape: 6 };
    if (app.overlay instanceof Popup) return app.overlay.cursor;
    if (!focusedView || app.overlay || app.connection.isStale) return undefined;
    const historyView = app.historyViews.get(focusedView.paneId);
    if (historyView && !historyView.copyMode) return undefined;
    const cursor = historyView?.scrollback.cursor ?? focusedView.mirror.cursor;
    const x = focusedView.rect.x + Math.min(cursor.x, focusedView.rect.width - 1);
    const y = focusedView.rect.y + cursor.y;
    return containsPoint(focusedView.rect, x, y) && this.compositor.isSurfaceCell(x, y)
      ? { ...cursor, x, y }
      : undefined;
  }
}
