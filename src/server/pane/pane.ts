import type { Clock } from '../../base/clock.ts';
import { Emitter } from '../../base/emitter.ts';
import { type Observed, observe } from '../../base/observed.ts';
import { type Dispose, Scope } from '../../base/scope.ts';
import { toSingleLine } from '../../base/text.ts';
import type { Size } from '../../core/geometry.ts';
import type { EnvPatch } from '../../core/topology.ts';
import { Pty } from '../../host/pty/pty.ts';
import { Emulator, type TerminalEvent } from '../../terminal/emulator.ts';
import type { Settings } from '../session/settings.ts';
import type { CommandRun } from './command-marks.ts';
import { ForegroundTracker } from './foreground.ts';
import { PaneInput } from './input.ts';
import { JobControl, type Suspension } from './job-control.ts';
import { LiveMetadata } from './live-metadata.ts';
import { OutputLines } from './output-lines.ts';
import { StaleModes } from './stale-modes.ts';
import { PaneStatus } from './status.ts';
import { createTerminalEventHandler } from './terminal-events.ts';

/** The command, directory and environment that a pane was requested to run with. */
export interface Launch {
  /** Absent for the user's shell. */
  readonly command?: string[];
  readonly cwd: string;
  /** May contain secrets. */
  readonly env: EnvPatch;
  readonly keepOpen: boolean | 'failed';
}

/** The arguments and the complete environment of a process. */
export interface Program {
  argv: string[];
  env: Record<string, string>;
}

/** The pane's core persisted state. Features attach their state with `definePaneState`. */
export interface PaneState {
  launch: Launch;
  exitCode?: number;
  label?: string;
  muted: boolean;
  /** Set when a script handles the pane's finished turns. */
  mutedUnlessBlocked: boolean;
  revision: number;
  strippedTitle: string;
  /** Wall-clock time, accurate to a second. */
  lastOutputAt: number;
  runs: readonly CommandRun[];
  foregroundCwd?: string;
  /** From the shell's last OSC 7. */
  reportedCwd?: string;
  /** The number of characters typed since the last Enter. */
  unsentLength: number;
  /** A key that may have edited a shell's command line was typed since the last Enter. */
  isLineEdited?: true;
  /** The process group of the agent's job. */
  agentGroupId?: number;
  suspension?: Suspension;
  /** Overrides a lower `terminal.history_lines`. */
  minHistoryLines?: number;
}

export const getCwd = (state: PaneState): string => state.foregroundCwd ?? state.reportedCwd ?? state.launch.cwd;

const SHORT_READ_BYTES = 1024;
const REPAINT_DELAY_MS = 100;
const LINE_FEED = 0x0a;

/** A terminal and the program running in it. `Topology` stores its location. */
export class Pane {
  readonly scope = new Scope();
  readonly emulator: Emulator;
  readonly foreground: ForegroundTracker;
  readonly jobControl: JobControl;
  readonly status: PaneStatus;
  readonly input: PaneInput;
  readonly lines: OutputLines;
  readonly metadata: LiveMetadata;
  readonly staleModes = new StaleModes(this);

  /** Emitted before the emulator processes output. */
  readonly receiving = new Emitter();
  /** Emits raw output after the emulator has processed it. */
  readonly output = new Emitter<Buffer>();
  /** Emitted when the screen contents may have changed. */
  readonly damaged = new Emitter();
  readonly terminalEvents = new Emitter<TerminalEvent>();
  readonly resizing = new Emitter<Size>();
  /** Emitted when the program has exited, before the pane is removed from the layout. */
  readonly ending = new Emitter<number>();
  /** A new program has been started. */
  readonly started = new Emitter();
  readonly closeRequested = new Emitter();
  readonly exited = new Emitter<number>();
  /** Emitted when a field of the pane's record has changed. */
  readonly changed = new Emitter();
  /** Emitted when the pane's title, name or tokens have changed. */
  readonly revised = new Emitter();

  pty: Pty | undefined;
  /** Persisted state or `pty` has changed. */
  readonly dirty = new Emitter();
  readonly persisted: Observed<PaneState>;
  /** Whether the pane's agent is parked, in which case it still counts as present. */
  isAgentParked = (): boolean => false;
  /** Whether the pane's contents are withheld from read-only connections. */
  isConcealed = (): boolean => false;
  /** Receives each chunk of output before the emulator does. */
  inspectOutput = (_chunk: Buffer): void => {};
  /** The variables that the user's shell sets at start-up, for a program that starts without that shell. */
  startupEnv: EnvPatch = {};
  startedMs = 0;
  /** The last output before a crash was not saved. */
  lostOutput = false;
  /** Set while a single-pane viewer determines the pane's size. */
  sizeOverride: Size | undefined;
  /** Whether the last output was a short chunk of complete lines, as opposed to part of a repaint. */
  endedLine = false;
  outputBytes = 0;
  /** Set while a dialog needs more rows than the layout gives the pane. */
  minRows = 0;
  /** Set while a read pages through the program's own view, so that viewers keep seeing the screen as it was. */
  isViewFrozen = false;
  private watcherCount = 0;
  private programScope = this.scope.createChild();

  constructor(
    readonly terminalId: string,
    launch: Launch,
    size: Size,
    readonly clock: Clock,
    readonly settings: Settings,
  ) {
    this.persisted = observe<PaneState>(
      {
        launch,
        muted: false,
        mutedUnlessBlocked: false,
        revision: 0,
        strippedTitle: '',
        lastOutputAt: Date.now(),
        runs: [],
        unsentLength: 0,
      },
      () => this.dirty.emit(),
    );
    this.emulator = new Emulator({
      ...size,
      clock,
      historyLines: settings.config.terminal.history_lines,
      onEvent: createTerminalEventHandler(this),
    });
    this.scope.add(() => this.emulator.dispose());
    this.foreground = new ForegroundTracker(
      clock,
      () => this.pty?.pid,
      () => this.onForegroundChange(),
    );
    this.scope.add(() => this.foreground.dispose());
    this.metadata = new LiveMetadata(clock, () => this.incrementRevision(), this.scope);
    this.jobControl = new JobControl(this);
    this.status = new PaneStatus(this);
    this.input = new PaneInput(this);
    this.lines = new OutputLines(this);
  }

  get size(): Size {
    return { cols: this.emulator.cols, rows: this.emulator.rows };
  }

  get cwd(): string {
    return getCwd(this.persisted);
  }

  get launch(): Launch {
    return this.persisted.launch;
  }

  updateLaunch(changes: Partial<Launch>): void {
    this.persisted.launch = { ...this.launch, ...changes };
  }

  /** Throws if `launch.command` or `launch.cwd` does not exist, leaving any running program unchanged. */
  start(launch: Launch, { argv, env }: Program, exitFile?: string): void {
    const pty = Pty.spawn({
      argv,
      cwd: launch.cwd,
      env: { ...env, PWD: launch.cwd },
      exitFile,
      ...this.size,
      cell: this.emulator.images.graphics.cell,
    });
    if (this.startedMs) this.emulator.resetModes();
    this.persisted.launch = launch;
    this.persisted.isLineEdited = undefined;
    this.jobControl.handleProgramExit();
    this.connect(pty);
    this.started.emit();
  }

  connect(pty: Pty): void {
    this.programScope.dispose();
    const scope = this.scope.createChild();
    this.programScope = scope;
    this.pty = pty;
    this.persisted.exitCode = undefined;
    this.startedMs = this.clock.now();
    scope.add(() => {
      this.pty = undefined;
      pty.close();
    });
    pty.canBatch = () => this.watcherCount === 0 && !this.output.hasListeners;
    scope.add(pty.output.on((chunk) => this.onOutput(chunk)));
    scope.add(pty.exited.on(({ code }) => this.onExit(code)));
    this.foreground.expectChange();
    this.dirty.emit();
  }

  resize({ cols, rows }: Size): void {
    const size = { cols, rows: Math.max(rows, this.minRows) };
    if (size.cols === this.emulator.cols && size.rows === this.emulator.rows) return;
    this.pty?.flushOutput();
    this.resizing.emit(size);
    this.emulator.resize(size.cols, size.rows);
    this.pty?.resize(size.cols, size.rows, this.emulator.images.graphics.cell);
    this.status.monitor.recordResize();
    this.damaged.emit();
  }

  /** Resizes the PTY briefly, because only a size change makes a program repaint the whole screen. */
  forceRepaint(): void {
    const { pty, size, emulator } = this;
    pty?.resize(size.cols, size.rows + 1, emulator.images.graphics.cell);
    this.scope.add(
      this.clock.after(REPAINT_DELAY_MS, () =>
        pty?.resize(emulator.cols, emulator.rows, emulator.images.graphics.cell),
      ),
    );
  }

  raiseHistoryLimit(lines: number | undefined): void {
    if (lines) this.persisted.minHistoryLines = Math.max(lines, this.persisted.minHistoryLines ?? 0);
    this.emulator.setHistoryLimit(
      Math.max(this.settings.config.terminal.history_lines, this.persisted.minHistoryLines ?? 0),
    );
  }

  applySettings(): void {
    this.raiseHistoryLimit(undefined);
    if (!this.pty) return;
    this.status.recogniseAgent();
    this.status.monitor.scan();
  }

  /** Prints a message from covey to the pane's screen without sending it to the program. */
  printMessage(text: string): void {
    const { screen } = this.emulator;
    const { x, y } = screen.cursor;
    const line = `\x1b[0;2mcovey: ${toSingleLine(text, 8000)}\x1b[m\r\n`;
    // An existing prompt is redrawn below the message, because the shell relies on the cursor column.
    this.onOutput(Buffer.from(x > 0 ? `\r\x1b[K${line}${screen.getText(y)}\x1b[${x + 1}G` : line));
  }

  /** The previous screen contents remain in the scrollback. */
  clearScreen(): void {
    this.onOutput(Buffer.from('\x1b[2J\x1b[H'));
  }

  /** Disables output batching until the returned function is called. */
  watch(): Dispose {
    this.watcherCount++;
    this.pty?.flushOutput();
    return () => void this.watcherCount--;
  }

  incrementRevision(): void {
    this.persisted.revision++;
    this.revised.emit();
    this.changed.emit();
  }

  private onOutput(chunk: Buffer): void {
    this.receiving.emit();
    this.inspectOutput(chunk);
    this.emulator.write(chunk);
    this.outputBytes += chunk.length;
    this.endedLine = chunk.length < SHORT_READ_BYTES && chunk[chunk.length - 1] === LINE_FEED;
    this.damaged.emit();
    this.status.monitor.recordOutput(this.emulator.inFrame, this.pty?.isBatching);
    this.foreground.recordOutput();
    this.output.emit(chunk);
  }

  onExit(code: number): void {
    this.programScope.dispose();
    this.persisted.exitCode = code;
    this.foreground.job = undefined;
    this.persisted.foregroundCwd = undefined;
    this.dirty.emit();
    this.jobControl.handleProgramExit();
    this.status.handleProgramExit();
    this.ending.emit(code);
    this.exited.emit(code);
  }

  private onForegroundChange(): void {
    this.persisted.foregroundCwd = this.foreground.cwd;
    if (this.scope.disposed || !this.pty) return;
    this.staleModes.handleForegroundChange();
    this.jobControl.updateSuspension();
    this.status.recogniseAgent();
    this.changed.emit();
  }
}
