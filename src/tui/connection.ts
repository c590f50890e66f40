/** The connection to one server, with automatic reconnection. */

import { homedir } from 'node:os';
import { type Clock, Timer } from '../base/clock.ts';
import { Emitter } from '../base/emitter.ts';
import { Client } from '../client/client.ts';
import type { Greeting } from '../protocol/bridge.ts';
import { ApiError, isApiError } from '../protocol/errors.ts';
import type { MethodName, Params, Result } from '../protocol/methods.ts';
import type { PaneInfo } from '../protocol/records.ts';
import { BUILD } from '../protocol/version.ts';
import type { ViewEvents } from '../protocol/view.ts';
import { computeRetryDelayMs, findErrorPolicy, SERVER_IDLE_TIMEOUT_MS, startHeartbeat } from './connection-health.ts';
import type { Dialer } from './dialer.ts';
import type { ImageSource } from './images/tiles.ts';
import { ViewMirror } from './view-mirror.ts';

/** JSON may encode one byte as six, and the size of a request is limited. */
const INPUT_CHUNK_BYTES = 512 * 1024;

export interface ServerConnectionOptions {
  /** Unset for the server on this machine. */
  host: string | undefined;
  dialer: Dialer;
  /** Set for a host from the settings; the client keeps reconnecting when its server stops. */
  isExtra: boolean;
  clock: Clock;
  readOnly: boolean;
  view: Params<'view.attach'>;
}

const connectionsByPane = new WeakMap<PaneInfo, ServerConnection>();

/** Looks up by object identity, because pane ids are not unique across hosts. */
export const getPaneConnection = (pane: PaneInfo): ServerConnection => connectionsByPane.get(pane) as ServerConnection;

export class ServerConnection extends ViewMirror {
  readonly host: string | undefined;
  /** The home directory on the server's machine. */
  home = homedir();
  /** The error of the last connection attempt. */
  lastError: unknown;
  /** The state or the connection changed. */
  readonly changed = new Emitter();
  /** Emitted after every successful connection, including the first. */
  readonly opened = new Emitter();
  /** Emitted when screens change. The listener calls `acknowledgeFrames` after drawing them. */
  readonly framesReceived = new Emitter();
  readonly alerts = new Emitter<ViewEvents['view.alert']>();
  readonly clipboard = new Emitter<string>();
  readonly bells = new Emitter();
  readonly scrollRequested = new Emitter<{ pane_id: string; offset: number }>();
  readonly editRequested = new Emitter<string>();
  readonly errors = new Emitter<ApiError>();
  /** Emitted with the reason when the view ends. */
  readonly ended = new Emitter<string>();

  private client: Client | undefined;
  /** The values last sent with `view.update`, which are sent again after a reconnection. */
  private viewSettings: Params<'view.update'> = {};
  private pendingInput: { paneId: string; bytes: string } | undefined;
  private isAckPending = false;
  private isClosed = false;
  private attemptController = new AbortController();
  private lastAlertId: number | undefined;
  private clockOffsetMs = 0;
  private failureCount = 0;
  private readonly retryTimer: Timer;

  constructor(private readonly options: ServerConnectionOptions) {
    super();
    this.host = options.host;
    this.retryTimer = new Timer(options.clock, () => void this.reconnect());
  }

  /** True while disconnected: `state` may be out of date, and nothing can be sent. */
  get isStale(): boolean {
    return !this.client;
  }

  /** True if the connection error is unlikely to clear without user action. */
  get needsUserAction(): boolean {
    return this.isStale && findErrorPolicy(this.lastError) !== undefined;
  }

  async open(isInteractive = false): Promise<void> {
    const { dialer, readOnly, clock } = this.options;
    this.attemptController.abort();
    this.attemptController = new AbortController();
    const { signal } = this.attemptController;
    const { stream, greeting } = await dialer(isInteractive, signal);
    const client = new Client(stream);
    signal.addEventListener('abort', () => client.close());
    try {
      this.addListeners(client);
      if (greeting) {
        this.home = greeting.home;
        this.clockOffsetMs = greeting.now_ms - Date.now();
        startHeartbeat(client, stream, clock);
      }
      const silence_ms = greeting && SERVER_IDLE_TIMEOUT_MS;
      await client.call('hello', { origin: 'person', build: BUILD, read_only: readOnly, silence_ms });
      await this.attach(client, greeting);
    } catch (error) {
      client.close();
      throw error;
    }
    this.client = client;
    if (this.isClosed) return this.close();
    this.failureCount = 0;
    this.lastError = undefined;
    // `focused: true` is not sent again, because a window that kept the focus does not imply user activity.
    client.send('view.update', {
      ...this.viewSettings,
      focused: this.viewSettings.focused === false ? false : undefined,
    });
    this.opened.emit();
    this.changed.emit();
  }

  close(): void {
    this.flushInput();
    this.isClosed = true;
    this.retryTimer.cancel();
    this.attemptController.abort();
    this.client?.close();
  }

  async call<Name extends MethodName>(method: Name, params: Params<Name>): Promise<Result<Name>> {
    if (!this.client) throw new ApiError('connection_lost', 'the server cannot be reached');
    this.flushInput();
    return this.client.call(method, params);
  }

  /** While disconnected, the message is dropped rather than queued. */
  send<Name extends MethodName>(method: Name, params: Params<Name>): void {
    this.flushInput();
    this.client?.send(method, params);
  }

  /** `bytes` is Latin-1. Input that arrived in one read is batched into one request. */
  sendInput(paneId: string, bytes: string, passive = false): void {
    if (this.options.readOnly || this.isStale) return;
    if (passive) {
      this.send('view.input', { pane_id: paneId, data: bytes, passive });
    } else if (this.pendingInput?.paneId === paneId) {
      this.pendingInput.bytes += bytes;
    } else {
      this.flushInput();
      this.pendingInput = { paneId, bytes };
      queueMicrotask(() => this.flushInput());
    }
  }

  createImageSource(paneId: string): ImageSource {
    const mirror = this.getScreen(paneId);
    return {
      getPlacements: () => mirror.images,
      readData: async (key, offset) =>
        Buffer.from((await this.call('view.image', { pane_id: paneId, key, offset })).data, 'base64'),
    };
  }

  async showPane(paneId: string | undefined): Promise<void> {
    if (paneId !== undefined) await this.call('view.update', { pane_id: paneId });
  }

  updateView(change: Omit<Params<'view.update'>, 'active' | 'pane_id' | 'seen'>): void {
    const currentSettings: Record<string, unknown> = { ...this.options.view, previews: [], ...this.viewSettings };
    if (
      Object.entries(change).every(([name, value]) => JSON.stringify(currentSettings[name]) === JSON.stringify(value))
    )
      return;
    this.viewSettings = { ...this.viewSettings, ...change };
    this.send('view.update', change);
  }

  acknowledgeFrames(): void {
    if (!this.isAckPending || !this.client) return;
    this.isAckPending = false;
    this.client.send('view.ack', {});
  }

  private flushInput(): void {
    const { paneId = '', bytes = '' } = this.pendingInput ?? {};
    this.pendingInput = undefined;
    for (let offset = 0; offset < bytes.length; offset += INPUT_CHUNK_BYTES) {
      this.client?.send('view.input', { pane_id: paneId, data: bytes.slice(offset, offset + INPUT_CHUNK_BYTES) });
    }
  }

  private async attach(client: Client, greeting: Greeting | undefined): Promise<void> {
    const { focused: _focused, previews: _previews, graphics: _graphics, ...sizeAndColours } = this.viewSettings;
    const view = { ...this.options.view, ...sizeAndColours, alerts_after: this.lastAlertId };
    if (greeting?.ssh_agent) view.env = { SSH_AUTH_SOCK: greeting.ssh_agent };
    const previousPaneId = this.focusedPane?.pane_id;
    try {
      const { last_alert } = await client.call(
        'view.attach',
        this.lastAlertId ? { ...view, pane_id: previousPaneId, resumed: true } : view,
      );
      this.lastAlertId = Math.max(this.lastAlertId ?? 0, last_alert);
    } catch (error) {
      if (!previousPaneId || !isApiError(error, 'pane_not_found')) throw error;
      this.end('the pane has closed');
    }
  }

  private addListeners(client: Client): void {
    client.onView('view.state', (state) => {
      for (const pane of state.panes) {
        connectionsByPane.set(pane, this);
        pane.status_since_ms -= this.clockOffsetMs;
      }
      this.setState(state);
      this.changed.emit();
    });
    client.onView('view.frames', ({ frames, ack }) => {
      for (const [paneId, frame] of Object.entries(frames)) this.getScreen(paneId).apply(frame);
      if (ack) this.isAckPending = true;
      this.framesReceived.emit();
    });
    client.onView('view.alert', (event) => {
      this.lastAlertId = Math.max(this.lastAlertId ?? 0, event.alert.id);
      this.alerts.emit(event);
    });
    client.onView('view.clipboard', ({ text }) => this.clipboard.emit(text));
    client.onView('view.scroll', (request) => this.scrollRequested.emit(request));
    client.onView('view.edit_history', ({ pane_id }) => this.editRequested.emit(pane_id));
    client.onView('view.bell', () => this.bells.emit());
    client.onView('view.closed', ({ reason }) => (this.options.isExtra ? client.close() : this.end(reason)));
    client.errors.on((error) => this.errors.emit(error));
    client.closed.on(() => {
      if (client !== this.client || this.isClosed) return;
      this.client = undefined;
      this.isAckPending = false;
      this.retryTimer.start(computeRetryDelayMs(0));
      this.changed.emit();
    });
  }

  private end(reason: string): void {
    this.close();
    this.ended.emit(reason);
  }

  /** Retries with increasing delays until a connection succeeds. */
  async reconnect(isInteractive = false): Promise<void> {
    this.retryTimer.cancel();
    const openPromise = this.open(isInteractive);
    const { signal } = this.attemptController;
    try {
      await openPromise;
    } catch (error) {
      if (signal.aborted) return;
      this.retryTimer.start(computeRetryDelayMs(++this.failureCount, this.host ? error : undefined));
      if (!this.host) return;
      this.lastError = error;
      this.changed.emit();
    }
  }
}
