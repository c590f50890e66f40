/** Runs a program in a PTY, and records its input, its output and the screen after each output chunk. */
import { setTimeout as sleep } from 'node:timers/promises';
import { type IPty, spawn } from 'node-pty';
import { Screen, type Snapshot } from './screen.ts';
import type { CastEvent, Options, StateLabel } from './types.ts';

const EXIT_TIMEOUT_MS = 1500;

export interface Frame extends Snapshot {
  time: number;
}

interface RecorderSettings {
  cols: number;
  rows: number;
  env: Record<string, string>;
  options: Options;
}

/** Times are in seconds since the start of the recording. */
export class Recorder {
  readonly frames: Frame[] = [];
  hasExited = false;
  lastMarker: { time: number; label: StateLabel } = { time: 0, label: 'any' };
  readonly #startMs = Date.now();
  readonly #ioEvents: CastEvent[] = [];
  readonly #markers: CastEvent[] = [[0, 'm', 'any']];
  readonly #exit = Promise.withResolvers<void>();
  readonly #screen: Screen;
  readonly #pty: IPty;
  #lastTime = 0;

  constructor(file: string, args: string[], { cols, rows, env, options }: RecorderSettings) {
    this.#screen = new Screen(cols, rows);
    this.#screen.answerQueries((reply) => this.sendInput(reply), options);
    this.#pty = spawn(file, args, { name: env.TERM, cols, rows, env });
    this.#pty.onExit(() => {
      this.hasExited = true;
      this.#exit.resolve();
    });
    this.#pty.onData((data) => {
      const time = this.#appendEvent('o', data);
      this.#screen.terminal.write(data, () => this.frames.push({ time, ...this.#screen.takeSnapshot() }));
    });
  }

  convertEpochTime(epochMs: number): number {
    return (epochMs - this.#startMs) / 1000;
  }

  /** Strictly increasing, so that a time identifies one event. */
  getTime(): number {
    this.#lastTime = Number(Math.max(this.convertEpochTime(Date.now()), this.#lastTime + 0.00001).toFixed(5));
    return this.#lastTime;
  }

  #appendEvent(code: CastEvent[1], data: string): number {
    const time = this.getTime();
    this.#ioEvents.push([time, code, data]);
    return time;
  }

  sendInput(data: string): void {
    this.#appendEvent('i', data);
    this.#pty.write(data);
  }

  resizeTerminal(cols: number, rows: number): void {
    this.#appendEvent('r', `${cols}x${rows}`);
    this.#screen.terminal.resize(cols, rows);
    this.#pty.resize(cols, rows);
  }

  addMarker(label: StateLabel, time = this.getTime()): void {
    if (label === this.lastMarker.label) return;
    this.lastMarker = { time: Math.max(time, this.lastMarker.time), label };
    this.#markers.push([this.lastMarker.time, 'm', label]);
  }

  /** In time order. A marker follows the output that has the same time. */
  listEvents(): CastEvent[] {
    return [...this.#ioEvents, ...this.#markers].sort((a, b) => a[0] - b[0]);
  }

  async stopProgram(): Promise<void> {
    for (const signal of ['SIGTERM', 'SIGKILL']) {
      if (this.hasExited) return;
      process.kill(-this.#pty.pid, signal);
      await Promise.race([this.#exit.promise, sleep(EXIT_TIMEOUT_MS)]);
    }
  }
}
