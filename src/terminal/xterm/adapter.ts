import type { Cursor, InputModes } from '../../protocol/frames.ts';
import { getCharacterWidth } from '../../screen/width.ts';
import { COLOUR, getStyle, HAS_EXTRA } from '../attributes.ts';
import { printCodePoints } from './fast-print.ts';
import { FastScanner, GROUND_STATE } from './fast-scan.ts';
import { Grid, type GridListener } from './grid.ts';
import {
  type Core,
  createTerminal,
  type InputHandler,
  type Params,
  type ParsedParams,
  type SequenceIdentifier,
} from './internals.ts';
import { installStringCollectors, StringLimit, type StringListener } from './strings.ts';
import { Utf8Buffer } from './utf8-buffer.ts';

export interface XtermListener extends GridListener, StringListener {
  onReply(data: string): void;
  onBell(): void;
  onReset(): void;
  /** Mode 2026 is about to be set. */
  onFrameStart(): void;
  /** A DEC private mode is about to be set or reset. */
  onMode(mode: number, isSet: boolean): void;
}

const MOUSE_TRACKING = { NONE: 'none', X10: 'x10', VT200: 'click', DRAG: 'drag', ANY: 'any' } as const;
const SYNCHRONIZED_OUTPUT = 2026;
const PIXEL_MOUSE = 1016;
const MAX_REPEAT_COUNT = 65_535;
const COLOUR_SCHEME_REPORTS = 2031;
const COLOUR_PARAMETERS = [38, 48, 58];
const SLICE_BYTES = 16 * 1024;

// Shared by all panes. The extra capacity is for a character carried over from the previous slice, and for lookahead.
let sharedCodePoints: Uint32Array | undefined;

/** ITU-T T.416 has a colour space in `38:2::R:G:B`. Many programs omit it, and xterm.js then reads R as that field. */
function insertColourSpaces(params: ParsedParams): void {
  // `_subParamsLength` is the total of all parameters. The short form has 4, and the full form 5.
  if (params._subParamsLength < 4 || (params._subParamsLength === 5 && params.length === 1)) return;
  const values = params.toArray();
  params.reset();
  for (const [index, value] of values.entries()) {
    if (!Array.isArray(value)) {
      params.addParam(value);
      continue;
    }
    const isShortForm = value.length === 4 && value[0] === 2 && COLOUR_PARAMETERS.includes(values[index - 1] as number);
    for (const subParam of isShortForm ? value.toSpliced(1, 0, 0) : value) params.addSubParam(subParam);
  }
}

/** Wraps xterm.js to parse synchronously and to work around its known defects. */
export class Xterm {
  readonly grid: Grid;
  /** Mode 2031. */
  reportsColourScheme = false;
  private readonly core: Core = createTerminal()._core;
  private readonly input: InputHandler = this.core._inputHandler;
  private readonly scanner: Pick<FastScanner, 'parse'>;
  private readonly utf8Buffer = new Utf8Buffer();
  private cursorShape = 0;
  private readonly stringLimit = new StringLimit();
  private remainingRepeats = 0;

  constructor(
    cols: number,
    rows: number,
    private readonly listener: XtermListener,
    useFastPaths = true,
  ) {
    const parser = this.input._parser;
    this.grid = new Grid(this.core, cols, rows, listener);
    installStringCollectors(parser, listener);
    this.scanner = useFastPaths ? new FastScanner(this.core, this.grid) : parser;
    this.core.coreService.triggerDataEvent = (data) => listener.onReply(data);
    parser.setExecuteHandler('\x07', () => listener.onBell());
    parser.registerEscHandler({ final: 'c' }, () => this.handleFullReset());
    parser.registerEscHandler({ final: 'M' }, () => this.handleReverseIndex());
    parser.registerCsiHandler({ final: 'm' }, (params) => this.setAttributes(params));
    parser.registerCsiHandler({ prefix: '?', final: 'h' }, (params) => this.interceptSetMode(params));
    parser.registerCsiHandler({ prefix: '?', final: 'l' }, ({ params, length }) => {
      for (let index = 0; index < length; index++) this.recordMode(params[index] as number, false);
      return false;
    });
    this.onCsi({ intermediates: ' ', final: 'q' }, ([shape = 0]) => {
      if (shape <= 6) this.cursorShape = shape;
    });
    this.clampCount('I', () => this.grid.cols);
    this.clampCount('Z', () => this.grid.cols);
    parser.registerCsiHandler({ final: 'b' }, (params) => this.repeatCharacter(params));
  }

  get cursor(): Cursor {
    const { x, y } = this.input._activeBuffer;
    return {
      x: Math.min(x, this.grid.cols - 1),
      y,
      visible: !this.core.coreService.isCursorHidden,
      shape: this.cursorShape,
    };
  }

  /** The column of the next character, which is `cols` on a full row. */
  get column(): number {
    return this.input._activeBuffer.x;
  }

  get modes(): Omit<InputModes, 'kittyFlags' | 'modifyOtherKeys'> {
    const modes = this.core.coreService.decPrivateModes;
    const mouse = this.core.coreMouseService;
    return {
      applicationCursor: modes.applicationCursorKeys,
      applicationKeypad: modes.applicationKeypad,
      bracketedPaste: modes.bracketedPasteMode,
      focusEvents: modes.sendFocus,
      alternateScreen: this.grid.isAlternate,
      mouseTracking: MOUSE_TRACKING[mouse.activeProtocol],
      mouseEncoding: mouse.activeEncoding === 'SGR' ? 'sgr' : 'legacy',
    };
  }

  /** The modes that affect the position of output. */
  get margins(): { scrollTop: number; scrollBottom: number } {
    const { scrollTop, scrollBottom } = this.input._activeBuffer;
    return { scrollTop, scrollBottom };
  }

  get outputModes(): { origin: boolean; wraparound: boolean; insert: boolean } {
    const { decPrivateModes, modes } = this.core.coreService;
    return { origin: decPrivateModes.origin, wraparound: decPrivateModes.wraparound, insert: modes.insertMode };
  }

  /** The current SGR attributes, in the format of a run's `style`. */
  get penStyle(): string {
    const { fg, bg, extended } = this.input._curAttrData;
    return getStyle(fg, bg, bg & HAS_EXTRA ? extended._ext : 0);
  }

  get inSequence(): boolean {
    return this.input._parser.currentState !== GROUND_STATE || this.input._utf8Decoder.interim[0] !== 0;
  }

  get inFrame(): boolean {
    return this.core.coreService.decPrivateModes.synchronizedOutput;
  }

  endFrame(): void {
    this.core.coreService.decPrivateModes.synchronizedOutput = false;
  }

  /** Replaces xterm.js's `write`, which waits for a timer and never parses again after an exception. */
  parse(bytes: Uint8Array): void {
    const codePoints = sharedCodePoints ?? new Uint32Array(SLICE_BYTES + 8);
    sharedCodePoints = undefined;
    this.remainingRepeats = MAX_REPEAT_COUNT;
    for (let from = 0; from < bytes.length; from += SLICE_BYTES) {
      const slice = this.utf8Buffer.takeCompleteBytes(
        bytes.length > SLICE_BYTES ? bytes.subarray(from, from + SLICE_BYTES) : bytes,
      );
      const stringEndIndex = this.stringLimit.findEnd(slice);
      if (stringEndIndex >= 0) this.input._parser.reset();
      try {
        const keptBytes = stringEndIndex > 0 ? slice.subarray(stringEndIndex) : slice;
        this.scanner.parse(codePoints, this.input._utf8Decoder.decode(keptBytes, codePoints));
      } catch (error) {
        process.emitWarning(error as Error);
        this.abortSequence();
      }
      this.stringLimit.recordSlice(this.input._parser, slice);
    }
    sharedCodePoints = codePoints;
  }

  /** Overrides xterm.js's handling of a CSI sequence, unless `handler` returns false. */
  onCsi(identifier: SequenceIdentifier, handler: (params: number[]) => unknown): void {
    this.input._parser.registerCsiHandler(
      identifier,
      ({ params, length }) => handler([...params.subarray(0, length)]) !== false,
    );
  }

  setLink(target: string | undefined): void {
    const pen = this.input._curAttrData;
    pen.extended = pen.extended.clone();
    pen.extended._urlId = target ?? 0;
    pen.updateExtended();
  }

  /** Resets all state except the main screen's text and cursor position. */
  resetModes(): void {
    const { buffers } = this.core._bufferService;
    if (this.grid.isAlternate) {
      const { x, y } = buffers.normal;
      buffers.activateNormalBuffer();
      this.grid.setCursor({ x, y });
    }
    this.input.softReset();
    this.core.coreMouseService.reset();
    this.core.optionsService.rawOptions.convertEol = false;
    this.reportsColourScheme = false;
    this.cursorShape = 0;
    buffers.normal.setupTabStops();
    buffers.alt.setupTabStops();
  }

  resetMouse(): void {
    this.core.coreMouseService.reset();
  }

  resetFocusEvents(): void {
    this.core.coreService.decPrivateModes.sendFocus = false;
  }

  abortSequence(): void {
    this.input._parser.reset();
    this.stringLimit.recordSlice(this.input._parser, new Uint8Array());
    this.input._utf8Decoder.clear();
    this.utf8Buffer.clear();
  }

  // Replaces xterm.js's full reset, which allocates new buffers, discards the text and leaves the cursor hidden.
  private handleFullReset(): boolean {
    this.resetModes();
    this.grid.clearScreen();
    this.grid.setCursor({ x: 0, y: 0 });
    this.listener.onReset();
    return true;
  }

  private handleReverseIndex(): boolean {
    this.input._restrictCursor();
    const { y, scrollTop } = this.input._activeBuffer;
    if (y === scrollTop) this.grid.moveRows(scrollTop, -1);
    return y === scrollTop;
  }

  // In xterm.js, SGR 59 (default underline colour) incorrectly sets the colour to white.
  private setAttributes(params: ParsedParams): boolean {
    insertColourSpaces(params);
    this.input.charAttributes(params);
    const { extended } = this.input._curAttrData;
    if ((extended._ext & COLOUR) === COLOUR && params.params.subarray(0, params.length).includes(59))
      extended._ext &= ~COLOUR;
    return true;
  }

  private recordMode(mode: number, isSet: boolean): void {
    if (mode === COLOUR_SCHEME_REPORTS) this.reportsColourScheme = isSet;
    this.listener.onMode(mode, isSet);
  }

  private interceptSetMode({ params, length }: Params): boolean {
    for (let index = 0; index < length; index++) {
      if (params[index] === SYNCHRONIZED_OUTPUT && !this.inFrame) this.listener.onFrameStart();
      this.recordMode(params[index] as number, true);
      // Viewers report cells, not pixels.
      if (params[index] === PIXEL_MOUSE) params[index] = 0;
    }
    return false;
  }

  /**
   * Handles REP, or returns false to pass the adjusted count to xterm.js. Once a `parse` call has used its budget, whole
   * rows that would only scroll off the screen are skipped, so the cost of a sequence depends on the screen size.
   */
  private repeatCharacter({ params }: Params): boolean {
    const { _activeBuffer: buffer, _parser: parser } = this.input;
    if (!parser.precedingJoinState) return true;
    const { cols, rows, lines } = this.grid;
    const width = getCharacterWidth(parser.precedingJoinState) || 1;
    const text = lines[buffer.y]?.getCellText(Math.max(0, buffer.x - width)) ?? ' ';
    const isCluster = [...text].length > 1;
    const countPerRow = Math.max(1, Math.floor(cols / width));
    let count = Math.min(params[0] || 1, MAX_REPEAT_COUNT);
    if (this.remainingRepeats <= 0) {
      // One screen moves the cursor to the last row, and another scrolls out the old rows. Clusters have no fast path.
      const minCount = countPerRow * (isCluster ? 1 : 2 * rows);
      if (count > minCount) count = minCount + (count % countPerRow);
    }
    this.remainingRepeats -= count * text.length;
    params[0] = count;
    if (isCluster) return false;
    const codePoints = new Uint32Array(count).fill(text.codePointAt(0) as number);
    // Insert mode shifts the row for each character, but affects the result only on the last row.
    const { modes } = this.core.coreService;
    const overwriteCount = modes.insertMode && count > 2 * countPerRow ? count - countPerRow : 0;
    if (overwriteCount > 0) {
      modes.insertMode = false;
      printCodePoints(this.core, codePoints, 0, overwriteCount);
      modes.insertMode = true;
    }
    printCodePoints(this.core, codePoints, overwriteCount, count);
    return true;
  }

  // xterm.js would loop or allocate as many times as the count parameter requests, without a limit.
  private clampCount(final: string, getMaxCount: () => number): void {
    this.input._parser.registerCsiHandler({ final }, ({ params }) => {
      params[0] = Math.min(params[0] as number, getMaxCount());
      return false;
    });
  }
}
