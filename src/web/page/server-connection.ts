import { Emitter } from '../../base/emitter.ts';
import { computeBackoffMs } from '../../base/numbers.ts';
import type { Result } from '../../protocol/methods.ts';
import type { PageMethod, PageParams } from '../requests.ts';
import { CLOSE_CODES, MAX_MESSAGE_BYTES, type PageEvents, SUBPROTOCOL } from '../wire.ts';
import { buildAssetUrl, getStoredToken } from './token.ts';

const INITIAL_RETRY_MS = 250;
const MAX_RETRY_MS = 5000;
const CONNECT_TIMEOUT_MS = 10_000;
const PROBE_INTERVAL_MS = 15_000;
const PROBE_TIMEOUT_MS = 4000;

/** The WebSocket to the gateway. It reconnects automatically and never queues a request for later. */
export class ServerConnection {
  status: 'connecting' | 'live' | 'stopped' | 'revoked' = 'connecting';
  readonly changed = new Emitter();
  private readonly token = getStoredToken();
  private readonly events = new Emitter<{ event: string; data: unknown }>();
  private readonly pendingCalls = new Map<string, { resolve(result: never): void; reject(error: Error): void }>();
  private socket: WebSocket | undefined;
  private lastId = 0;
  private failureCount = 0;
  private retryTimer: number | undefined;
  private responseTimer: number | undefined;

  constructor() {
    this.on('link.up', () => {
      this.failureCount = 0;
      this.setStatus('live');
    });
    this.on('link.down', () => this.setStatus('connecting'));
    // After the device sleeps, a socket may be disconnected without having emitted a close event.
    for (const name of ['online', 'pageshow', 'visibilitychange']) addEventListener(name, () => this.probeConnection());
    setInterval(() => this.probeConnection(), PROBE_INTERVAL_MS);
    this.connect();
  }

  on<Name extends keyof PageEvents>(name: Name, listener: (data: PageEvents[Name]) => void): void {
    this.events.on(({ event, data }) => event === name && listener(data as PageEvents[Name]));
  }

  call<Name extends PageMethod>(method: Name, params: PageParams<Name>): Promise<Result<Name>> {
    return new Promise((resolve, reject) => {
      const id = String(++this.lastId);
      const json = JSON.stringify({ id, method, params });
      if (this.status !== 'live') throw new Error('Not connected, so nothing was sent.');
      if (new TextEncoder().encode(json).length > MAX_MESSAGE_BYTES)
        throw new Error(`Not sent: the message exceeds ${MAX_MESSAGE_BYTES} bytes.`);
      this.socket?.send(json);
      this.pendingCalls.set(id, { resolve, reject });
      // The server replies to input immediately, so a missing reply means that the connection is lost.
      if (method === 'view.input' && this.responseTimer === undefined) this.resetResponseTimer(PROBE_TIMEOUT_MS);
    });
  }

  /** Sends a request without an id, for messages that may safely be lost. */
  send<Name extends PageMethod>(method: Name, params: PageParams<Name>): void {
    if (this.status === 'live') this.socket?.send(JSON.stringify({ method, params }));
  }

  private probeConnection(): void {
    if (document.hidden || this.status === 'revoked') return;
    if (!this.socket) this.connect();
    else if (this.socket.readyState === WebSocket.OPEN && this.responseTimer === undefined) {
      this.socket.send(JSON.stringify({ id: 'probe', method: 'ping', params: {} }));
      this.resetResponseTimer(PROBE_TIMEOUT_MS);
    }
  }

  private setStatus(status: ServerConnection['status']): void {
    this.status = status;
    this.changed.emit();
  }

  private resetResponseTimer(timeoutMs?: number): void {
    clearTimeout(this.responseTimer);
    this.responseTimer = timeoutMs && window.setTimeout(() => this.handleDisconnect(), timeoutMs);
  }

  private connect(): void {
    clearTimeout(this.retryTimer);
    this.socket = new WebSocket(`${location.origin.replace('http', 'ws')}/socket`, [SUBPROTOCOL, this.token]);
    this.socket.onmessage = ({ data }) => this.handleMessage(data);
    this.socket.onclose = ({ code }) => this.handleDisconnect(code);
    this.resetResponseTimer(CONNECT_TIMEOUT_MS);
  }

  private handleMessage(json: string): void {
    this.resetResponseTimer();
    const message = JSON.parse(json);
    const call = this.pendingCalls.get(message.id);
    this.pendingCalls.delete(message.id);
    if (message.event) this.events.emit(message);
    else if (message.error) call?.reject(new Error(message.error.message));
    else call?.resolve(message.result as never);
  }

  private handleDisconnect(code?: number): void {
    if (this.socket) Object.assign(this.socket, { onmessage: null, onclose: null }).close();
    this.socket = undefined;
    this.resetResponseTimer();
    for (const { reject } of this.pendingCalls.values())
      reject(new Error('Connection lost. The request may not have been delivered.'));
    this.pendingCalls.clear();
    this.setStatus(code === CLOSE_CODES.revoked ? 'revoked' : code === CLOSE_CODES.noServer ? 'stopped' : 'connecting');
    if (this.status === 'revoked') return;
    this.retryTimer = window.setTimeout(
      () => this.connect(),
      computeBackoffMs(this.failureCount++, INITIAL_RETRY_MS, MAX_RETRY_MS),
    );
    if (this.status === 'connecting') void this.checkToken();
  }

  /** Detects a revoked token over HTTP, because browsers do not expose why a WebSocket handshake failed. */
  private async checkToken(): Promise<void> {
    const response = await fetch(await buildAssetUrl('page.css'), { method: 'HEAD' }).catch(() => undefined);
    if (response?.status !== 401) return;
    clearTimeout(this.retryTimer);
    this.handleDisconnect(CLOSE_CODES.revoked);
  }
}
