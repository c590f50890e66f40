import type { Socket } from 'node:net';
import { Timer } from '../../base/clock.ts';
import { Emitter } from '../../base/emitter.ts';
import type { Scope } from '../../base/scope.ts';
import { type Ancestor, readAncestry, readPeerPid } from '../../host/process/peer.ts';
import { ApiError } from '../../protocol/errors.ts';
import type { EventLine } from '../../protocol/events.ts';
import { LineSplitter, MAX_REQUEST_BYTES } from '../../protocol/wire.ts';
import type { Session } from '../session/session.ts';
import type { Peer } from './context.ts';

const FIRST_LINE_TIMEOUT_MS = 30_000;
const DISCONNECT_CHECK_INTERVAL_MS = 1000;
const SLICE_MS = 8;
const HIGH_WATER_MARK_BYTES = 256 * 1024;
const MAX_UNREAD_BYTES = 128 * 1024 * 1024;

/** Splits a socket's input into requests, and applies backpressure if the client is not reading its replies. */
export class Connection implements Peer {
  readonly scope: Scope;
  readonly drained = new Emitter();
  origin: Peer['origin'] = 'script';
  readOnly = false;
  build: Peer['build'];
  isPersistent = false;
  isStreaming = false;
  viewer: Peer['viewer'];
  pendingRequestCount = 0;
  private identity: { ancestry: Ancestor[] | undefined } | undefined;
  private pendingLines: string[] = [];
  private nextLineIndex = 0;
  private hasReceivedRequest = false;
  private hasInputEnded = false;
  private readonly disconnectCheckTimer: Timer;
  private idleTimeout: { timeoutMs: number; deadlineMs: number } | undefined;

  constructor(
    private readonly socket: Socket,
    private readonly session: Session,
    private readonly dispatch: (line: string, peer: Peer, onAnswered: () => void) => void,
  ) {
    const { clock } = session;
    this.scope = session.scope.createChild();
    this.scope.add(() => socket.destroy());
    this.disconnectCheckTimer = new Timer(clock, () => this.closeIfDone());
    this.scope.add(() => this.disconnectCheckTimer.cancel());
    const cancelFirstLineTimeout = this.scope.add(clock.after(FIRST_LINE_TIMEOUT_MS, () => socket.destroy()));
    const splitter = new LineSplitter(MAX_REQUEST_BYTES, (line) => {
      cancelFirstLineTimeout();
      if (line.trim()) this.pendingLines.push(line);
    });
    socket.on('data', (chunk: Buffer) => {
      if (this.hasInputEnded) return;
      if (this.idleTimeout) {
        // After this process resumes from SIGSTOP, data may arrive before the timer fires.
        if (clock.now() > this.idleTimeout.deadlineMs) return void socket.destroy();
        this.idleTimeout.deadlineMs = clock.now() + this.idleTimeout.timeoutMs;
      }
      if (splitter.push(chunk)) this.processPendingLines();
      else this.rejectOversizedRequest();
    });
    socket.on('end', () => {
      if (!this.hasInputEnded) splitter.push(Buffer.from('\n'));
      this.hasInputEnded = true;
      this.processPendingLines();
    });
    socket.on('drain', () => {
      this.drained.emit();
      this.processPendingLines();
    });
    // 'close' follows every error.
    socket.on('error', () => {});
    socket.on('close', () => this.scope.dispose());
  }

  get isCongested(): boolean {
    return this.socket.writableLength > HIGH_WATER_MARK_BYTES;
  }

  readAncestry(): Ancestor[] | undefined {
    if (!this.identity) {
      const pid = readPeerPid(this.socket);
      this.identity = { ancestry: pid ? readAncestry(pid) : this.socket.destroyed ? [] : undefined };
    }
    return this.identity.ancestry;
  }

  setIdleTimeout(timeoutMs: number): void {
    const { clock } = this.session;
    const idleTimeout = { timeoutMs, deadlineMs: clock.now() + timeoutMs };
    const idleTimer = new Timer(clock, () => {
      if (clock.now() >= idleTimeout.deadlineMs) this.socket.destroy();
      else idleTimer.start(idleTimeout.deadlineMs - clock.now());
    });
    this.idleTimeout = idleTimeout;
    this.scope.add(() => idleTimer.cancel());
    idleTimer.start(timeoutMs);
  }

  push(line: EventLine): void {
    this.send(JSON.stringify(line));
  }

  send(json: string | Buffer[]): void {
    if (this.socket.writableLength > MAX_UNREAD_BYTES) this.socket.destroy();
    if (!this.socket.writable) return;
    if (typeof json === 'string') this.socket.write(`${json}\n`);
    else for (const chunk of json) this.socket.write(chunk);
  }

  private processPendingLines(): void {
    const sliceEndMs = performance.now() + SLICE_MS;
    while (this.nextLineIndex < this.pendingLines.length && !this.scope.disposed) {
      const isSliceExpired = performance.now() > sliceEndMs;
      if (this.isCongested || isSliceExpired) {
        this.socket.pause();
        if (isSliceExpired) setImmediate(() => this.processPendingLines());
        return;
      }
      const line = this.pendingLines[this.nextLineIndex++] as string;
      if (this.hasReceivedRequest && !this.isPersistent) continue;
      this.hasReceivedRequest = true;
      this.dispatch(line, this, () => this.closeIfDone());
    }
    this.pendingLines = [];
    this.nextLineIndex = 0;
    this.socket.resume();
    this.closeIfDone();
  }

  private closeIfDone(): void {
    if (this.scope.disposed || this.socket.writableEnded || this.nextLineIndex < this.pendingLines.length) return;
    const expectsRequests = !this.hasInputEnded && (this.isPersistent || !this.hasReceivedRequest);
    if (expectsRequests) return;
    if (this.pendingRequestCount === 0 && !this.isStreaming) {
      this.socket.destroySoon();
    } else if (this.hasInputEnded && !this.disconnectCheckTimer.pending) {
      // A half-closed client still expects the reply. An empty write fails if the client has fully disconnected.
      this.socket.write('');
      this.disconnectCheckTimer.start(DISCONNECT_CHECK_INTERVAL_MS);
    }
  }

  /** The remaining input is read and discarded, so that the client receives the error. */
  private rejectOversizedRequest(): void {
    this.hasInputEnded = true;
    this.pendingLines = [];
    const error = new ApiError('request_too_large', `a request may be ${MAX_REQUEST_BYTES} bytes at most`);
    this.socket.end(`${JSON.stringify({ id: '', error })}\n`);
    this.scope.add(this.session.clock.after(DISCONNECT_CHECK_INTERVAL_MS, () => this.socket.destroy()));
  }
}
