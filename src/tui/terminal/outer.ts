/** The user's terminal: acquires it, and restores it on every exit path. */

import { type ChildProcess, spawn } from 'node:child_process';
import { type Clock, Timer } from '../../base/clock.ts';
import { Emitter } from '../../base/emitter.ts';
import { Scope } from '../../base/scope.ts';
import { toSingleLine } from '../../base/text.ts';
import { readCellSize } from '../../host/pty/pixel-size.ts';
import type { Graphics } from '../../protocol/images.ts';
import { DISABLE_KEYBOARD_PROTOCOL, ENABLE_KEYBOARD_PROTOCOL, InputDecoder } from '../../screen/input/decoder.ts';
import type { InputEvent } from '../../screen/input/events.ts';
import { ImageSupport, PIXEL_SIZE_QUERIES } from '../images/support.ts';
import { CLEAR_STATUS_REPORT } from './status-report.ts';
import { COLOUR_QUERIES, TerminalTraits } from './traits.ts';

export type MouseMode = 'off' | 'drag' | 'any';

const MOUSE_OFF = '\x1b[?1003l\x1b[?1002l\x1b[?1000l\x1b[?1006l';
const MOUSE_SEQUENCES: Record<MouseMode, string> = {
  off: MOUSE_OFF,
  drag: '\x1b[?1003l\x1b[?1000h\x1b[?1002h\x1b[?1006h',
  any: '\x1b[?1000h\x1b[?1002h\x1b[?1003h\x1b[?1006h',
};

// Left and right margins, focus events, bracketed paste, reports of a changed colour scheme.
const MODES = [69, 1004, 2004, 2031];
const encodeModes = (finalByte: 'h' | 'l'): string => MODES.map((mode) => `\x1b[?${mode}${finalByte}`).join('');
// Kitty keeps keyboard flags for each screen, so they are pushed and popped on the alternate one.
const ENTER_SEQUENCE = `\x1b[22;0t\x1b[?1049h\x1b[?7l${encodeModes('h')}${ENABLE_KEYBOARD_PROTOCOL}`;
const LEAVE_SEQUENCE = `\x1b[?2026l${DISABLE_KEYBOARD_PROTOCOL}${MOUSE_OFF}${encodeModes('l')}\x1b[r\x1b[m\x1b[0 q\x1b[?7h\x1b[?25h\x1b[?1049l\x1b[23;0t`;

// A process killed with SIGKILL cannot clean up, so a shell restores the terminal when this process's end of a pipe
// closes. It skips `stty sane` if the user's shell has already restored its own line settings.
const WATCHDOG_SCRIPT = `trap '' INT QUIT TERM TTOU; raw=$(stty -g); read -r _ <&3; printf %s "$0"; [ "$(stty -g)" = "$raw" ] && stty sane`;

const MAX_TITLE_LENGTH = 200;
const MAX_DIMENSION = 2000;
const RESIZE_SETTLE_MS = 100;

export class OuterTerminal {
  readonly traits = new TerminalTraits(process.env);
  readonly input = new Emitter<InputEvent>();
  /** Emitted when the size changes or the displayed content is no longer known. */
  readonly invalidated = new Emitter();
  readonly coloursDetected = new Emitter();
  readonly graphicsDetected = new Emitter();
  /** Emitted before the terminal is restored. */
  readonly releasing = new Emitter();
  readonly imageSupport = new ImageSupport();
  /** Undefined until the terminal has answered its first queries. */
  graphics: Graphics | undefined;
  private acquiredScope: Scope | undefined;
  private watchdog: ChildProcess | undefined;
  private mouseMode: MouseMode = 'off';
  private title: string | undefined;
  private statusReport = CLEAR_STATUS_REPORT;
  private sentStatusReport = CLEAR_STATUS_REPORT;

  private readonly cellSizeTimer: Timer;

  constructor(private readonly clock: Clock) {
    this.cellSizeTimer = new Timer(clock, async () => {
      this.imageSupport.setCellSize(...(await readCellSize(process.stdout.fd)));
      this.updateGraphics();
    });
  }

  get cols(): number {
    return Math.min(process.stdout.columns || 80, MAX_DIMENSION);
  }

  get rows(): number {
    return Math.min(process.stdout.rows || 24, MAX_DIMENSION);
  }

  get isAcquired(): boolean {
    return this.acquiredScope !== undefined;
  }

  acquire(): void {
    if (this.acquiredScope) return;
    const scope = new Scope();
    const decoder = new InputDecoder(
      this.clock,
      (event) => this.handleEvent(event),
      (query) => this.write(query),
    );
    const onData = (chunk: Buffer): void => decoder.push(chunk);
    const onResize = (): void => {
      // The font size may have changed.
      if (this.imageSupport.needsCellSize) this.cellSizeTimer.restart(RESIZE_SETTLE_MS);
      else if (this.imageSupport.cell) this.write(PIXEL_SIZE_QUERIES);
      this.invalidated.emit();
    };
    process.stdin.setRawMode(true).on('data', onData).resume();
    process.stdout.on('resize', onResize);
    scope.add(() => {
      decoder.dispose();
      this.cellSizeTimer.cancel();
      process.stdout.off('resize', onResize).write(LEAVE_SEQUENCE);
      process.stdin.off('data', onData).pause().setRawMode(false);
      this.watchdog?.kill('SIGKILL');
      this.watchdog = undefined;
    });
    this.acquiredScope = scope;
    this.mouseMode = 'off';
    this.title = undefined;
    this.write(ENTER_SEQUENCE + this.traits.queries);
    this.invalidated.emit();
  }

  release(): void {
    this.releasing.emit();
    this.setStatusReport(CLEAR_STATUS_REPORT);
    const { acquiredScope } = this;
    this.acquiredScope = undefined;
    acquiredScope?.dispose();
  }

  /** Spawning takes a few milliseconds, so this is called after the first frame rather than before it. */
  startWatchdog(): void {
    if (this.watchdog || !this.acquiredScope) return;
    this.watchdog = spawn('/bin/sh', ['-c', WATCHDOG_SCRIPT, LEAVE_SEQUENCE], {
      stdio: ['inherit', 'inherit', 'ignore', 'pipe'],
      cwd: '/',
    });
    this.watchdog.on('error', () => {});
  }

  /** `onWritten` is called once `bytes` has been flushed to the terminal. */
  write(bytes: string, onWritten?: () => void): void {
    if (this.acquiredScope && bytes) process.stdout.write(bytes, onWritten);
    else onWritten?.();
  }

  /** For sequences that draw nothing, which may be written while the terminal is released to another program. */
  writeOutOfBand(bytes: string): void {
    process.stdout.write(bytes);
  }

  setMouse(mouseMode: MouseMode): void {
    if (mouseMode !== this.mouseMode) this.write(MOUSE_SEQUENCES[mouseMode]);
    this.mouseMode = mouseMode;
  }

  setTitle(title: string): void {
    if (title !== this.title) this.write(`\x1b]0;${toSingleLine(title, MAX_TITLE_LENGTH)}\x07`);
    this.title = title;
  }

  /** Sends `report` if it has changed, once the terminal has answered the OSC 7501 probe. */
  setStatusReport(report: string): void {
    this.statusReport = report;
    if (!this.isAcquired || !this.traits.acceptsStatus || report === this.sentStatusReport) return;
    this.sentStatusReport = report;
    this.write(`\x1b]7501;${report}\x1b\\`);
  }

  private updateGraphics(): void {
    const { graphics } = this.imageSupport;
    if (JSON.stringify(graphics) === JSON.stringify(this.graphics)) return;
    this.graphics = graphics;
    this.graphicsDetected.emit();
  }

  private handleEvent(event: InputEvent): void {
    if (event.type !== 'reply') {
      this.input.emit(event);
      return;
    }
    const action = this.traits.applyReply(event.text);
    this.setStatusReport(this.statusReport);
    this.imageSupport.applyReply(event.text, this.cols, this.rows);
    if (action === 'colours-known' && this.imageSupport.needsCellSize) this.cellSizeTimer.restart(0);
    else if (this.graphics || action === 'colours-known') this.updateGraphics();
    if (action === 'repaint') this.invalidated.emit();
    else if (action === 'ask-colours') this.write(COLOUR_QUERIES);
    else if (action === 'colours-known') this.coloursDetected.emit();
  }
}
