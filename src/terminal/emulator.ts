import { type Clock, Timer } from '../base/clock.ts';
import type { ReportProblem } from '../base/schema.ts';
import type { InputModes, Line, TerminalColours } from '../protocol/frames.ts';
import type { ScreenView } from '../screen/view.ts';
import { CommandLog, type ShellCommand } from './command-log.ts';
import { OscHandler, type TerminalEvent } from './commands.ts';
import { FrameDiffer, type ScreenState } from './frame-differ.ts';
import { History, type Position } from './history/history.ts';
import { PaneImages } from './images/images.ts';
import { KeyboardModes } from './keyboard-modes.ts';
import { LiveScreen } from './live-screen.ts';
import { answerCsiQueries, answerDcsQuery, formatColourSchemeReport } from './queries.ts';
import { ReportModes } from './report-modes.ts';
import { resizeGrid } from './resize.ts';
import { getLineRow, getLineText, getTextBetween } from './rows.ts';
import { type SavedTerminal, TerminalSerializer } from './snapshot.ts';
import { Xterm, type XtermListener } from './xterm/adapter.ts';
import type { GridLine } from './xterm/line.ts';

export type { SavedTerminal, TerminalEvent };

export const FRAME_TIMEOUT_MS = 1000;
/** A wide character needs two columns. */
const MIN_COLS = 2;
/** Every save rewrites these. */
const MAX_SAVED_COMMANDS = 100;
const ALTERNATE_SCREEN = 1049;
const BRACKETED_PASTE = 2004;

export interface EmulatorOptions {
  cols: number;
  rows: number;
  clock: Clock;
  historyLines: number;
  onEvent(event: TerminalEvent): void;
}

export interface Mark extends Readonly<Position> {
  dispose(): void;
}

/** A pane's terminal: its screens, history and query replies. Line numbers count from the start of the pane. */
export class Emulator {
  readonly screen: ScreenView;
  readonly reportModes: ReportModes;
  readonly images: PaneImages;
  private readonly sendReply: (data: string) => void;
  private readonly commandLog = new CommandLog(() => (this.xterm.grid.isAlternate ? undefined : this.cursorPosition));
  private readonly xterm: Xterm;
  private readonly history: History;
  private readonly oscHandler: OscHandler;
  private readonly keyboardModes: KeyboardModes;
  private readonly serializer: TerminalSerializer;
  private readonly frameTimer: Timer;
  private readonly marks = new Set<Position>();
  private frameDiffers: FrameDiffer[] = [];

  constructor({ cols, rows, clock, historyLines, onEvent }: EmulatorOptions) {
    const sendReply = (data: string): void => onEvent({ type: 'reply', data });
    this.xterm = new Xterm(Math.max(cols, MIN_COLS), Math.max(rows, 1), this.createListener(onEvent, sendReply));
    this.history = new History(this.xterm.grid.cols, historyLines, clock);
    this.oscHandler = new OscHandler(this.xterm, this.commandLog, onEvent);
    this.keyboardModes = new KeyboardModes(this.xterm, sendReply, (mode) => this.reportModes.recordKeyboardMode(mode));
    this.reportModes = new ReportModes(this.xterm, () => this.keyboardModes);
    this.sendReply = sendReply;
    this.serializer = new TerminalSerializer(this.xterm, this.history);
    this.screen = new LiveScreen(this.xterm, this.oscHandler, this.history);
    answerCsiQueries(this.xterm, sendReply, () => this.oscHandler.colours);
    this.images = new PaneImages(this.xterm, sendReply);
    this.frameTimer = new Timer(clock, () => {
      this.xterm.endFrame();
      onEvent({ type: 'frame-end' });
    });
  }

  get cols(): number {
    return this.screen.cols;
  }

  get rows(): number {
    return this.screen.rows;
  }

  get title(): string {
    return this.oscHandler.title;
  }

  get modes(): InputModes {
    const { kittyFlags, state } = this.keyboardModes;
    return Object.assign(this.xterm.modes, { kittyFlags, modifyOtherKeys: state.modifyOtherKeys });
  }

  /** The state that decides where the next character goes, and the `character` that is there. */
  get outputState(): Xterm['outputModes'] & Xterm['margins'] & { column: number; character: string } {
    const { outputModes, margins, column, cursor, grid } = this.xterm;
    const character = column < this.cols ? getTextBetween(grid.lines[cursor.y] as GridLine, column, column + 1) : '';
    return { ...outputModes, ...margins, column, character: character || ' ' };
  }

  /** The program is in the middle of a synchronized update (mode 2026). */
  get inFrame(): boolean {
    return this.xterm.inFrame;
  }

  /** Whether the output so far ends inside an escape sequence or a UTF-8 character. */
  get inSequence(): boolean {
    return this.xterm.inSequence;
  }

  get firstLine(): number {
    return this.history.first;
  }

  /** Whether the history is full and has lost its oldest lines, as opposed to having been cleared. */
  get hasEvictedLines(): boolean {
    return this.history.hasEvictedLines;
  }

  get screenTop(): number {
    return this.history.end;
  }

  private get cursorPosition(): Position {
    return { line: this.screenTop + this.xterm.cursor.y, column: this.xterm.column };
  }

  /** Lists the shell commands whose prompt or output is still retained, oldest first. */
  listCommands(): ShellCommand[] {
    return this.commandLog.commands.filter(
      ({ prompt, outputEnd }) => prompt.line >= this.firstLine || !outputEnd || outputEnd.line > this.firstLine,
    );
  }

  /** Never throws, and retains no reference to `chunk`. */
  write(chunk: Uint8Array): void {
    this.images.screen.resetBudget();
    this.xterm.parse(chunk);
    this.history.dropOldest();
    if (this.inFrame) this.frameTimer.start(FRAME_TIMEOUT_MS);
    else this.frameTimer.cancel();
  }

  resize(cols: number, rows: number): void {
    if (cols === this.cols && rows === this.rows) return;
    const oldCols = this.cols;
    resizeGrid(this.xterm.grid, this.history, Math.max(cols, MIN_COLS), Math.max(rows, 1), [
      ...this.marks,
      ...this.commandLog.listPositions(),
    ]);
    this.images.screen.extendClippedRows(oldCols);
  }

  /** Resets the terminal for a new program, but preserves the text. */
  resetModes(): void {
    this.xterm.abortSequence();
    this.commandLog.hasShellMarks = false;
    this.xterm.resetModes();
    this.keyboardModes.reset();
    this.oscHandler.reset();
    this.frameTimer.cancel();
  }

  setColours(colours: TerminalColours): void {
    const hasChanged = colours.background !== this.oscHandler.colours.background;
    this.oscHandler.colours = colours;
    if (hasChanged && this.xterm.reportsColourScheme) this.sendReply(formatColourSchemeReport(colours));
  }

  setHistoryLimit(lines: number): void {
    this.history.setLimit(lines);
  }

  clearHistory(): void {
    this.history.clear();
    this.images.screen.removeOffscreenPlacements();
  }

  /** Reads lines `from` up to but excluding `to`. A row that wraps into the next keeps its trailing spaces. */
  readText(from: number, to: number): { text: string; wrapped: boolean }[] {
    return this.mapLines(from, to, (line, wrapped, isContinued) => ({
      text: isContinued ? getTextBetween(line, 0, line.findTextEnd(true)) : getLineText(line),
      wrapped,
    }));
  }

  /** Returns the column after each line's last written cell, which may be a space. */
  readWrittenWidths(from: number, to: number): number[] {
    return this.mapLines(from, to, (line) => line.findTextEnd(true));
  }

  readLines(from: number, to: number): Line[] {
    return this.mapLines(from, to, (line, wrapped) => ({ row: getLineRow(line), wrapped }));
  }

  /** Marks a position, by default the cursor's. The mark moves with its text when lines are rewrapped. */
  createMark({ line, column } = this.cursorPosition): Mark {
    const mark = { line, column, dispose: () => void this.marks.delete(mark) };
    this.marks.add(mark);
    return mark;
  }

  /** Creates the differ for one viewer. While there is no differ, no row is rendered. */
  createFrameDiffer(): FrameDiffer {
    const differ = new FrameDiffer(this, () => {
      this.frameDiffers = this.frameDiffers.filter((other) => other !== differ);
    });
    this.frameDiffers.push(differ);
    return differ;
  }

  captureState(): ScreenState {
    const { cols, modes, firstLine: first, screenTop } = this;
    return {
      cols,
      grid: this.xterm.grid.lines.map(getLineRow),
      cursor: this.xterm.cursor,
      modes,
      lines: { first, screenTop },
      images: this.images.store.layouts,
    };
  }

  /** Returns only the history added since the last save, unless `isFullSave` is set, as after a failed write. */
  save(isFullSave = false): SavedTerminal {
    return this.serializer.save(
      {
        title: this.title,
        progress: this.oscHandler.progress,
        keyboard: this.keyboardModes.state,
        commands: this.commandLog.commands.length > 0 ? this.commandLog.commands.slice(-MAX_SAVED_COMMANDS) : undefined,
        hasShellMarks: this.commandLog.hasShellMarks || undefined,
      },
      isFullSave,
    );
  }

  /** Also restores the saved size. Throws, changing nothing, if `screen` is corrupt or has another version. */
  restore(screen: Buffer, history: Buffer, report?: ReportProblem): void {
    const {
      title,
      progress,
      keyboard,
      commands = [],
      hasShellMarks = false,
    } = this.serializer.restore(screen, history, report);
    this.oscHandler.title = title;
    this.oscHandler.progress = progress;
    this.keyboardModes.state = keyboard;
    Object.assign(this.commandLog, { commands, hasShellMarks });
  }

  dispose(): void {
    this.frameTimer.cancel();
    this.history.clear();
    this.images.reset();
    this.frameDiffers = [];
  }

  private mapLines<T>(
    from: number,
    to: number,
    convert: (line: GridLine, wrapped: boolean, isContinued: boolean) => T,
  ): T[] {
    const { screen, screenTop } = this;
    const rows: T[] = [];
    this.history.read(Math.max(from, this.firstLine), Math.min(to, screenTop), (line, isContinued) => {
      rows.push(convert(line, line.isWrapped, isContinued ?? screen.isWrapped(0)));
    });
    for (let y = Math.max(from - screenTop, 0); y < Math.min(to - screenTop, screen.rows); y++) {
      rows.push(convert(this.xterm.grid.lines[y] as GridLine, screen.isWrapped(y), screen.isWrapped(y + 1)));
    }
    return rows;
  }

  private createListener(onEvent: (event: TerminalEvent) => void, sendReply: (data: string) => void): XtermListener {
    return {
      onReply: sendReply,
      onBell: () => onEvent({ type: 'bell' }),
      onOsc: (text) => this.oscHandler.handleOsc(text),
      onDcs: (kind, text) => {
        for (const response of answerDcsQuery(this.xterm, kind, text)) sendReply(`\x1bP${response}\x1b\\`);
      },
      acceptsImages: () => this.images.isEnabled,
      onImage: (protocol, text, isTruncated) => this.images.handleImage(protocol, text, isTruncated),
      onReset: () => {
        this.images.reset();
        this.keyboardModes.reset();
        this.oscHandler.reset();
        onEvent({ type: 'reset' });
      },
      onMode: (mode, isSet) => {
        if (isSet) this.reportModes.recordPrivateMode(mode);
        else if (mode === ALTERNATE_SCREEN) this.keyboardModes.handleAlternateScreenExit();
        if (mode !== BRACKETED_PASTE) return;
        this.commandLog.recordBracketedPaste(isSet);
        if (isSet && this.reportModes.isAnySet) onEvent({ type: 'line-editor-start' });
      },
      onFrameStart: () => {
        this.frameTimer.cancel();
        for (const differ of this.frameDiffers) differ.recordFrameStart();
      },
      onLineScrolledOff: (line, isContinued) => this.history.push(line, isContinued),
      onScroll: (top, bottom, count) => {
        for (const differ of this.frameDiffers) differ.recordScroll(top, bottom, count);
      },
      onEraseHistory: () => this.clearHistory(),
    };
  }
}
