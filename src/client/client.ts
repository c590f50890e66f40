import { createConnection } from 'node:net';
import { type Duplex, Readable } from 'node:stream';
import { Emitter } from '../base/emitter.ts';
import type { Dispose } from '../base/scope.ts';
import { ApiError } from '../protocol/errors.ts';
import type { EventLine } from '../protocol/events.ts';
import type { MethodName, Params, Result } from '../protocol/methods.ts';
import type { ViewEvents } from '../protocol/view.ts';
import { LineSplitter, MAX_REQUEST_BYTES, type Reply, type Request } from '../protocol/wire.ts';
import { type ProbedConnection, type TimeoutParams, watchDeadline } from './deadline.ts';

const MAX_REPLY_BYTES = 500 * 1024 * 1024;
const PROBE_ID = 'probe';

interface PendingCall {
  resolve(result: object): void;
  reject(error: ApiError): void;
}

const createConnectionLostError = (): ApiError => new ApiError('connection_lost', 'the server closed the connection');

/**
 * Typed RPC calls over any byte stream. Unless the first call is `hello`, the server closes the stream after one reply.
 */
export class Client {
  readonly events = new Emitter<EventLine>();
  /** Errors not associated with a pending call, such as the error reply to a `send`. */
  readonly errors = new Emitter<ApiError>();
  readonly closed = new Emitter();
  private readonly pending = new Map<string, PendingCall>();
  private lastId = 0;
  private chunkCount = 0;
  private readonly probedConnection: ProbedConnection = {
    // A paused stream cannot receive the probe's reply.
    getActivityCount: () => (this.stream.isPaused() ? ++this.chunkCount : this.chunkCount),
    sendProbe: () => this.writeRequest({ id: PROBE_ID, method: 'ping', params: {} }),
  };

  /**
   * `caller` is the pane that omitted targets refer to. With `enforcesDeadlines`, a call fails if the server stops
   * responding; an attached client monitors its connection itself.
   */
  constructor(
    private readonly stream: Duplex,
    private readonly caller?: string,
    private readonly enforcesDeadlines = false,
  ) {
    const lines = new LineSplitter(MAX_REPLY_BYTES, (line) => this.handleLine(line));
    stream.on('data', (chunk: Buffer) => {
      this.chunkCount++;
      if (!lines.push(chunk)) stream.destroy();
    });
    // 'close' follows every error.
    stream.on('error', () => {});
    stream.on('close', () => {
      for (const call of this.pending.values()) call.reject(createConnectionLostError());
      this.pending.clear();
      this.closed.emit();
    });
  }

  call<Name extends MethodName>(method: Name, params: Params<Name>, once?: Request['once']): Promise<Result<Name>> {
    let cancelDeadline: Dispose | undefined;
    const reply = new Promise<Result<Name>>((resolve, reject) => {
      if (this.stream.destroyed) throw createConnectionLostError();
      const id = String(++this.lastId);
      this.writeRequest({ id, method, params, once });
      this.pending.set(id, { resolve: (result) => resolve(result as Result<Name>), reject });
      if (this.enforcesDeadlines)
        cancelDeadline = watchDeadline(this.probedConnection, method, params as TimeoutParams, reject);
    });
    if (cancelDeadline) reply.then(cancelDeadline, cancelDeadline);
    return reply;
  }

  /** Sends a request without an id, which gets no reply. Used for input and acknowledgements. */
  send<Name extends MethodName>(method: Name, params: Params<Name>): void {
    this.writeRequest({ method, params });
  }

  onView<Name extends keyof ViewEvents>(name: Name, listener: (data: ViewEvents[Name]) => void): Dispose {
    return this.events.on((line) => {
      if (line.event === name) listener(line.data as ViewEvents[Name]);
    });
  }

  /** The event lines from now until the connection closes. Lines are buffered while the consumer is not reading. */
  eventLines(): AsyncIterable<EventLine> {
    const lines = new Readable({ objectMode: true, read() {} });
    this.events.on((line) => lines.push(line));
    this.closed.on(() => lines.push(null));
    return lines;
  }

  /**
   * Pauses reading until `done` settles, so that backpressure reaches the server instead of lines being buffered here.
   */
  async pauseUntil(done: Promise<unknown>): Promise<void> {
    this.stream.pause();
    await done;
    this.stream.resume();
  }

  get isClosed(): boolean {
    return this.stream.destroyed;
  }

  close(): void {
    this.stream.destroy();
  }

  [Symbol.dispose](): void {
    this.close();
  }

  private writeRequest(request: Request): void {
    const line = JSON.stringify({ ...request, caller: this.caller });
    if (Buffer.byteLength(line) > MAX_REQUEST_BYTES) {
      throw new ApiError('request_too_large', `a request may be ${MAX_REQUEST_BYTES} bytes at most`);
    }
    this.stream.write(`${line}\n`);
  }

  private handleLine(line: string): void {
    let message: Reply | EventLine;
    try {
      message = JSON.parse(line);
    } catch {
      this.close();
      return;
    }
    if ('event' in message) {
      this.events.emit(message);
      return;
    }
    if (message.id === PROBE_ID) return;
    const call = this.pending.get(message.id);
    this.pending.delete(message.id);
    if ('result' in message) {
      call?.resolve(message.result);
      return;
    }
    const error = new ApiError(message.error.code, message.error.message, message.error.hint);
    if (call) call.reject(error);
    else this.errors.emit(error);
  }
}

/** Rejects with the system error, such as ENOENT or ECONNREFUSED, if no server is listening on `path`. */
export function openSocket(path: string): Promise<Duplex> {
  return new Promise((resolve, reject) => {
    const socket = createConnection(path, () => resolve(socket));
    socket.once('error', reject);
  });
}
