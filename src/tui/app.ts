/** The state of this client, and the wiring between its components. */

import type { Clock } from '../base/clock.ts';
import { Emitter } from '../base/emitter.ts';
import type { Scope } from '../base/scope.ts';
import { formatCount, toSingleLine } from '../base/text.ts';
import { getConfigPath, getPluginRegistryPath } from '../host/fs/paths.ts';
import { watchPath } from '../host/fs/watch.ts';
import { listHerdrConfigPaths } from '../host/plugins/herdr-config.ts';
import { tuneGarbageCollector } from '../host/system/runtime-tuning.ts';
import { editHistory } from './actions/external-programs.ts';
import { subscribeToAlerts } from './alerting.ts';
import type { AttachOptions } from './attach.ts';
import { computeRegions, type Regions } from './chrome/regions.ts';
import { Sidebar } from './chrome/sidebar.ts';
import { StatusRow } from './chrome/status-row.ts';
import { Toasts } from './chrome/toasts.ts';
import { Welcome } from './chrome/welcome.ts';
import type { ServerConnection } from './connection.ts';
import { Display } from './display.ts';
import { FocusHistory } from './focus-history.ts';
import { HistoryViews } from './history/history-views.ts';
import { Hosts } from './hosts.ts';
import { Input } from './input/input.ts';
import type { Overlay } from './overlays/overlay.ts';
import { Popup } from './overlays/popup.ts';
import type { Settings } from './settings.ts';
import { Clipboard } from './terminal/clipboard.ts';
import type { OuterTerminal } from './terminal/outer.ts';

const DETACH_TIMEOUT_MS = 1000;

export class App {
  /** Emits the exit message. */
  readonly ended = new Emitter<string>();
  readonly sidebar = new Sidebar(this);
  readonly welcome = new Welcome();
  readonly focusHistory = new FocusHistory();
  readonly hosts: Hosts;
  readonly display: Display;
  readonly input: Input;
  readonly historyViews: HistoryViews;
  readonly toasts: Toasts;
  readonly statusRow: StatusRow;
  overlay: Overlay | undefined;
  lastCopied = '';
  /** Whether the terminal is temporarily released to another program. */
  isTerminalReleased = false;
  readonly clipboard: Clipboard;
  private hasHadPanes = false;

  constructor(
    readonly options: AttachOptions,
    readonly settings: Settings,
    readonly terminal: OuterTerminal,
    readonly clock: Clock,
    readonly scope: Scope,
  ) {
    this.statusRow = new StatusRow(this);
    this.hosts = new Hosts(this);
    this.clipboard = new Clipboard(terminal);
    this.display = new Display(this);
    this.input = new Input(this);
    this.historyViews = new HistoryViews(this);
    this.toasts = new Toasts(this);
  }

  /** The connection to the current host. */
  get connection(): ServerConnection {
    return this.hosts.current;
  }

  get regions(): Regions {
    return computeRegions(this.terminal, this.sidebar.width, this.options.single ?? false, this.statusRow.isShown);
  }

  async start(): Promise<void> {
    const { hosts, terminal, settings, scope } = this;
    hosts.main.ended.on((reason) => this.ended.emit(toSingleLine(reason, 200)));
    hosts.forEachConnection((connection) => {
      subscribeToAlerts(this, connection);
      connection.errors.on((error) => this.toasts.showError(error));
      connection.clipboard.on((text) => this.clipboard.write(text));
      const enqueueIfShown = (job: () => unknown): void =>
        this.input.enqueue(() => connection === this.connection && job());
      connection.scrollRequested.on(({ pane_id, offset }) =>
        enqueueIfShown(() =>
          this.historyViews.scroll(pane_id, (this.historyViews.get(pane_id)?.scrollback.offset ?? 0) - offset),
        ),
      );
      connection.editRequested.on((paneId) => enqueueIfShown(() => editHistory(this, paneId)));
      connection.bells.on(() => terminal.write('\x07'));
      connection.changed.on(() => this.handleStateChange());
    });
    hosts.switched.on(() => {
      // An open dialog would send its result to the wrong host.
      this.setOverlay(undefined);
      this.focusHistory.clear();
      this.connection.updateView({ colours: terminal.traits.colours, focused: true });
      this.handleStateChange();
    });
    terminal.coloursDetected.on(() => this.connection.updateView({ colours: terminal.traits.colours }));
    await hosts.main.open();
    if (scope.disposed) return;
    terminal.acquire();
    this.display.draw();
    terminal.startWatchdog();
    tuneGarbageCollector();
    hosts.applySettings();
    settings.reloaded.on(() => hosts.applySettings());
    this.toasts.showPluginKeyProblems();
    settings.reloaded.on(() => this.toasts.showPluginKeyProblems());
    for (const path of [getConfigPath(), getPluginRegistryPath(), ...listHerdrConfigPaths()])
      scope.add(watchPath(path, () => void settings.reload()));
  }

  setOverlay(overlay: Overlay | undefined): void {
    this.overlay = overlay;
    Popup.syncOverlay(this);
    this.display.redraw();
  }

  copyText(text: string): void {
    if (!text) return;
    this.lastCopied = text;
    this.clipboard.write(text);
    const lineCount = text.split('\n').length;
    this.toasts.showNotice(
      `Copied ${lineCount > 1 ? formatCount(lineCount, 'line') : formatCount([...text].length, 'character')}`,
    );
  }

  /** Releases the terminal until `job` ends. The view is reported as unfocused meanwhile, so notifications fire. */
  async runWithTerminalReleased(job: () => unknown): Promise<void> {
    this.isTerminalReleased = true;
    this.connection.updateView({ focused: false });
    this.terminal.release();
    try {
      await job();
    } finally {
      this.isTerminalReleased = false;
      if (!this.scope.disposed) {
        this.terminal.acquire();
        this.terminal.startWatchdog();
        this.connection.updateView({ focused: true });
      }
    }
  }

  /**
   * Waits up to `DETACH_TIMEOUT_MS` for earlier input to reach the server. Later input is left for the user's shell.
   */
  async detach(): Promise<void> {
    await new Promise((resolve) => {
      this.scope.add(this.clock.after(DETACH_TIMEOUT_MS, () => resolve(undefined)));
      this.connection.call('ping', {}).then(resolve, resolve);
    });
    const { main } = this.hosts;
    main.close();
    this.ended.emit(`detached from ${main.state.session}${main.host ? ` on ${this.hosts.getName(main)}` : ''}`);
  }

  suspend(): void {
    const stopProcess = (): boolean => process.kill(process.pid, 'SIGSTOP');
    if (this.terminal.isAcquired) void this.runWithTerminalReleased(stopProcess);
    else stopProcess();
  }

  private handleStateChange(): void {
    const { connection } = this;
    const { main } = this.hosts;
    const hasPanes = !main.isStale && main.state.panes.length > 0;
    if (this.hasHadPanes && !hasPanes && !main.isStale) this.ended.emit('the last pane has closed');
    this.hasHadPanes = hasPanes;
    // Keys may arrive before the next draw.
    Popup.syncOverlay(this);
    this.focusHistory.recordFocus(connection.focusedPane);
    this.toasts.dismissAlerts(
      (paneId, alertConnection) => alertConnection === connection && paneId === connection.focusedPane?.pane_id,
    );
  }
}
