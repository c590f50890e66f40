import { readSync, rmSync, watch } from 'node:fs';
import { constants } from 'node:os';
import { ReadStream } from 'node:tty';
import { systemClock, Timer } from '../../base/clock.ts';
import { Emitter } from '../../base/emitter.ts';
import { Scope } from '../../base/scope.ts';
import type { CellSize } from '../../protocol/images.ts';
import { setNonBlocking } from '../fs/descriptors.ts';
import { readTextIfPresent } from '../fs/files.ts';
import { signalProcess } from '../process/spawn.ts';
import { InputQueue } from './input-queue.ts';
import { type LaunchOptions, launchProgram } from './launch.ts';
import { setWindowSize } from './native.ts';
import { ReadBatcher } from './read-batcher.ts';

/** The data that a process which has inherited `fd` needs to adopt the PTY. */
export interface PtyHandle {
  fd: number;
  tty: string;
  pid: number;
  exitFile?: string;
}

const MAX_TAIL_BYTES = 1024 * 1024; // exceeds the kernel buffer, so only a background job's output is truncated
const EXIT_CODE_TIMEOUT_MS = 200;

// One read returns at most a few kilobytes, so the event loop serves every pane and socket between reads of heavy
// output.
const readBuffer = Buffer.allocUnsafeSlow(64 * 1024);

export class Pty {
  /** The chunk is valid only during the listener call; copy it to retain it. */
  readonly output = new Emitter<Buffer>();
  /** Emitted after the last byte of output, and never after `close`. For a signal, `code` is 128 plus its number. */
  readonly exited = new Emitter<{ code: number }>();
  /** The pid of the program, which is the terminal's session leader. */
  readonly pid: number;
  readonly fd: number;
  readonly tty: string;
  /** Whether output may be delayed by up to one tick. Call `flushOutput` when the result becomes false. */
  canBatch = (): boolean => false;
  private readonly scope = new Scope();
  private readonly stream: ReadStream;
  private readonly input: InputQueue;
  private readonly batcher: ReadBatcher;
  private hangUpDelay: Promise<void> | undefined;

  /**
   * Throws an error that names a missing command or directory. An adopting process can read the exit code only with
   * `exitFile`.
   */
  static spawn(options: LaunchOptions & { exitFile?: string }): Pty {
    const { exitFile } = options;
    const { waiter, ...launchResult } = launchProgram(options, exitFile);
    const pty = new Pty({ ...launchResult, exitFile });
    waiter.on('exit', (code) => {
      // A null `code` means that the waiter was killed; the program is still running.
      if (code !== null) pty.handleExit(code);
    });
    return pty;
  }

  static adopt(handle: PtyHandle): Pty {
    const pty = new Pty(handle);
    const checkForExit = (): void => {
      const code = pty.readExitCode();
      if (code !== undefined) pty.handleExit(code);
    };
    try {
      // Watch `exitFile`, because a background job may keep the terminal open after the program exits.
      const watcher = watch(handle.exitFile ?? '', { persistent: false }, checkForExit);
      pty.scope.add(() => watcher.close());
    } catch {
      // Without a watcher, the exit is detected at the end of output.
    }
    setImmediate(checkForExit);
    return pty;
  }

  private constructor(readonly handle: PtyHandle) {
    ({ pid: this.pid, fd: this.fd, tty: this.tty } = handle);
    this.input = new InputQueue(this.fd);
    const emitOutput = (length: number): void => {
      this.output.emit(readBuffer.subarray(0, length));
      // A program that writes output has probably consumed input, so retry the queued input.
      this.input.flush();
    };
    const onRead = (length: number): boolean => {
      emitOutput(length);
      if (this.isOpen && this.canBatch()) this.batcher.recordRead(length);
      return true;
    };
    this.stream = new ReadStream(this.fd, { onread: { buffer: readBuffer, callback: onRead } } as object);
    this.batcher = new ReadBatcher({ fd: this.fd, buffer: readBuffer, stream: this.stream, emitOutput });
    this.stream.on('end', () => this.handleOutputEnd());
    this.stream.on('error', () => this.handleOutputEnd());
    this.restoreNonBlocking();
    this.stream.resume();
  }

  /** Returns false and queues nothing if the PTY is closed or the queue would exceed MAX_QUEUED_INPUT_BYTES. */
  write(data: Uint8Array | string): boolean {
    this.batcher.stop();
    return !this.stream.destroyed && this.input.write(typeof data === 'string' ? Buffer.from(data) : data);
  }

  /** Resolves when all queued input has been written to the PTY, or when the PTY closes. */
  waitForDrain(): Promise<void> {
    return this.input.waitForDrain();
  }

  /** Drops the input that has not been written to the PTY yet. */
  discardInput(): void {
    this.input.clear();
  }

  /** Queued input that has not been written to the PTY yet. */
  get pendingInput(): Buffer {
    return this.input.pendingInput;
  }

  resize(cols: number, rows: number, cell?: CellSize): void {
    // The number of a closed descriptor may already have been reused by another pane.
    if (!this.stream.destroyed) setWindowSize(this.fd, cols, rows, cell);
  }

  pause(): void {
    this.batcher.stop();
    this.stream.pause();
  }

  resume(): void {
    this.stream.resume();
  }

  /** Emits the output that is pending for the next batch. */
  flushOutput(): void {
    this.batcher.flush();
  }

  /** Whether each emitted chunk contains the output accumulated during one tick. */
  get isBatching(): boolean {
    return this.batcher.isActive;
  }

  get isOpen(): boolean {
    return !this.stream.destroyed;
  }

  /** Call after passing `fd` to a child. */
  restoreNonBlocking(): void {
    setNonBlocking(this.stream);
  }

  /**
   * Hangs up. Sends SIGHUP and SIGCONT explicitly, because the kernel does not send them while another process has `fd`
   * open.
   */
  close(): void {
    if (this.scope.disposed) return;
    const hangUp = (): void => {
      this.closeTerminal();
      for (const signal of ['SIGHUP', 'SIGCONT'] as const) signalProcess(this.pid, signal);
    };
    this.releaseResources();
    if (this.hangUpDelay) {
      this.input.clear();
      this.pause();
      void this.hangUpDelay.then(hangUp);
    } else hangUp();
  }

  /** Makes `close` keep the terminal open until `delay` resolves. */
  delayHangUp(delay: Promise<void> | undefined): void {
    this.hangUpDelay = delay;
  }

  private readExitCode(): number | undefined {
    const text = this.handle.exitFile && readTextIfPresent(this.handle.exitFile);
    return text ? Number(text) : undefined;
  }

  /**
   * Node can report the end of the stream while the kernel still buffers output, and a paused stream has read none of
   * it.
   */
  private readRemainingOutput(): void {
    const buffer = Buffer.allocUnsafe(readBuffer.length);
    for (let totalBytes = 0; totalBytes < MAX_TAIL_BYTES && !this.stream.destroyed;) {
      let length = 0;
      try {
        length = readSync(this.fd, buffer);
      } catch {
        // EAGAIN or EIO: no output remains.
      }
      if (length === 0) return;
      totalBytes += length;
      this.output.emit(buffer.subarray(0, length));
    }
  }

  private handleOutputEnd(): void {
    if (this.scope.disposed) return;
    this.readRemainingOutput();
    this.closeTerminal();
    const hangUpExitCode = 128 + constants.signals.SIGHUP;
    // The exit code normally arrives first. It is lost only if the waiter was killed or the disk is full.
    const exitCodeTimer = new Timer(systemClock, () =>
      setImmediate(() => this.handleExit(this.readExitCode() ?? hangUpExitCode)),
    );
    exitCodeTimer.start(EXIT_CODE_TIMEOUT_MS);
    this.scope.add(() => exitCodeTimer.cancel());
  }

  private handleExit(code: number): void {
    this.readRemainingOutput();
    if (this.scope.disposed) return;
    this.closeTerminal();
    this.releaseResources();
    this.exited.emit({ code });
  }

  private closeTerminal(): void {
    this.batcher.stop();
    this.input.clear();
    this.stream.destroy();
  }

  private releaseResources(): void {
    this.scope.dispose();
    if (this.handle.exitFile) rmSync(this.handle.exitFile, { force: true });
  }
}
