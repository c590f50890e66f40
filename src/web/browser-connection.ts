import type { Duplex } from 'node:stream';
import type { WebSocket } from 'ws';
import { systemClock } from '../base/clock.ts';
import { getErrorMessage } from '../base/text.ts';
import { Client } from '../client/client.ts';
import { callWithRetry, sleepBeforeRetry } from '../client/retry.ts';
import { ApiError, isApiError } from '../protocol/errors.ts';
import { BUILD } from '../protocol/version.ts';
import { TokenBucket } from './access-control.ts';
import { PageRequest } from './requests.ts';
import { CLOSE_CODES, MAX_MESSAGE_BYTES } from './wire.ts';

const FORWARDED_EVENTS = ['view.state', 'view.frames', 'view.alert', 'view.closed'];
const MAX_PENDING_REQUESTS = 256;
const PAUSE_AT_BYTES = 256 * 1024;
const MAX_UNSENT_BYTES = 16 * 1024 * 1024;
const HEARTBEAT_INTERVAL_MS = 30_000;

function parseJson(text: string): { id?: unknown } | undefined {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** One open page and its connection to the server, which is re-established after a server crash. */
export class BrowserConnection {
  private client: Promise<Client> | undefined;
  /** The resolved value of `client`, set once the server has replied to `hello`. */
  private connectedClient: Client | undefined;
  private pendingRequestCount = 0;
  private readonly messageBucket = new TokenBucket(systemClock, 500, 200);
  private readonly byteBucket = new TokenBucket(systemClock, 8 * MAX_MESSAGE_BYTES, MAX_MESSAGE_BYTES);

  constructor(
    private readonly socket: WebSocket,
    private readonly readOnly: boolean,
    private readonly openServerStream: () => Promise<Duplex>,
  ) {
    // A device that goes to sleep does not close its socket, so a heartbeat detects the disconnection.
    let hasReceivedPong = true;
    const heartbeat = setInterval(() => {
      if (hasReceivedPong) socket.ping();
      else socket.terminate();
      hasReceivedPong = false;
    }, HEARTBEAT_INTERVAL_MS);
    socket.on('pong', () => {
      hasReceivedPong = true;
    });
    socket.on('message', (data: Buffer) => void this.handleMessage(data));
    // 'close' follows every error.
    socket.on('error', () => {});
    socket.on('close', () => {
      clearInterval(heartbeat);
      this.connectedClient?.close();
    });
    this.connectOrClose();
  }

  close(code: number): void {
    this.socket.close(code);
    this.connectedClient?.close();
  }

  private get isOpen(): boolean {
    return this.socket.readyState === this.socket.OPEN;
  }

  private connectOrClose(): void {
    this.connect().catch(() => this.close(CLOSE_CODES.noServer));
  }

  private connect(): Promise<Client> {
    this.client ??= this.createClient();
    return this.client;
  }

  private async createClient(): Promise<Client> {
    if (!this.isOpen) throw new ApiError('connection_lost', 'the browser connection is closed');
    const client = new Client(await this.openServerStream());
    client.events.on((line) => FORWARDED_EVENTS.includes(line.event) && this.send(line));
    await client.call('hello', { origin: 'person', read_only: this.readOnly, build: BUILD });
    client.closed.on(() => {
      this.client = this.connectedClient = undefined;
      this.send({ event: 'link.down', data: {} });
      void sleepBeforeRetry().then(() => this.connectOrClose());
    });
    this.connectedClient = client;
    if (!this.isOpen) client.close();
    this.send({ event: 'link.up', data: { read_only: this.readOnly } });
    return client;
  }

  private async handleMessage(data: Buffer): Promise<void> {
    if (!this.isOpen) return;
    if (
      !this.messageBucket.take() ||
      !this.byteBucket.take(data.length) ||
      this.pendingRequestCount >= MAX_PENDING_REQUESTS
    ) {
      return this.close(CLOSE_CODES.rateLimited);
    }
    const request = parseJson(data.toString());
    const id = typeof request?.id === 'string' ? request.id : undefined;
    this.pendingRequestCount++;
    try {
      const result = await this.forwardRequest(request);
      if (id !== undefined) this.send({ id, result });
    } catch (error) {
      this.send({ id, error: isApiError(error) ? error : { code: 'failed', message: getErrorMessage(error) } });
    }
    this.pendingRequestCount--;
  }

  private forwardRequest(request: unknown): Promise<object> {
    const { data } = PageRequest.safeParse(request);
    if (!data) throw new ApiError('not_allowed', 'the method or its parameters are not allowed from the web page');
    // Requests are not queued until the server reconnects, because a delayed key could have a different effect.
    if (!this.connectedClient) throw new ApiError('connection_lost', 'the server is not connected');
    const { method, params } = data;
    return method.startsWith('agent.') || method === 'review.send'
      ? callWithRetry(() => this.connect(), method, params)
      : this.connectedClient.call(method, params);
  }

  private send(message: object): void {
    if (!this.isOpen) return;
    const sent = new Promise((resolve) => this.socket.send(JSON.stringify(message), resolve));
    if (this.socket.bufferedAmount > MAX_UNSENT_BYTES) this.socket.terminate();
    else if (this.socket.bufferedAmount > PAUSE_AT_BYTES) void this.connectedClient?.pauseUntil(sent);
  }
}
