/**
 * The private API of @xterm/headless 6.0.0 that this directory relies on. Code outside the directory must not use it.
 */
import { Terminal } from '@xterm/headless';
import { getCharacterWidth, getNextJoinState } from '../../screen/width.ts';

export interface ExtendedAttributes {
  _ext: number;
  /** xterm.js stores a link id here, which refers to a table that leaks memory. covey stores the target URL instead. */
  _urlId: string | 0;
}

export interface Attributes {
  fg: number;
  bg: number;
  extended: ExtendedAttributes;
}

export interface Pen extends Attributes {
  extended: ExtendedAttributes & { clone(): Pen['extended'] };
  updateExtended(): void;
}

export interface Cell extends Attributes {
  content: number;
}

export declare class BufferLine {
  constructor(cols: number);
  _data: Int32Array;
  _combined: Record<number, string>;
  _extendedAttrs: Record<number, ExtendedAttributes>;
  length: number;
  isWrapped: boolean;
  getWidth(x: number): number;
  setCell(x: number, cell: Cell): void;
  setCellFromCodepoint(x: number, codePoint: number, width: number, attributes: Attributes): void;
  addCodepointToCell(x: number, codePoint: number, width: number): void;
  replaceCells(from: number, to: number, cell: Cell, respectProtection?: boolean): void;
  fill(cell: Cell, respectProtection?: boolean): void;
  copyCellsFrom(source: BufferLine, from: number, to: number, count: number, inReverse: boolean): void;
}

export interface ScreenBuffer {
  /** `cols` when the next character will wrap. */
  x: number;
  y: number;
  savedX: number;
  savedY: number;
  scrollTop: number;
  scrollBottom: number;
  lines: { _array: BufferLine[]; _length: number; _maxLength: number };
  setupTabStops(): void;
  clear(): void;
  fillViewportRows(erase?: Attributes): void;
}

export interface Params {
  params: Int32Array;
  length: number;
}

/** The parser's own parameters. In array form, a parameter's sub-parameters follow it as a nested array. */
export interface ParsedParams extends Params {
  _subParamsLength: number;
  toArray(): (number | number[])[];
  reset(): void;
  addParam(value: number): void;
  addSubParam(value: number): void;
}

export interface SequenceIdentifier {
  prefix?: string;
  intermediates?: string;
  final: string;
}

export interface Parser {
  currentState: number;
  precedingJoinState: number;
  _transitions: { table: Uint8Array };
  _oscParser: object;
  _dcsParser: object;
  parse(codePoints: Uint32Array, length: number): void;
  reset(): void;
  setPrintHandler(handler: (codePoints: Uint32Array, start: number, end: number) => void): void;
  setExecuteHandler(control: string, handler: () => void): void;
  /** The most recently registered handler runs first, and returns false to fall through to the next. */
  registerCsiHandler(identifier: SequenceIdentifier, handler: (params: ParsedParams) => boolean): void;
  registerEscHandler(identifier: SequenceIdentifier, handler: () => boolean): void;
}

export interface InputHandler {
  _parser: Parser;
  _curAttrData: Pen;
  _activeBuffer: ScreenBuffer;
  _utf8Decoder: { decode(bytes: Uint8Array, codePoints: Uint32Array): number; clear(): void; interim: Uint8Array };
  _restrictCursor(): void;
  print(codePoints: Uint32Array, start: number, end: number): void;
  charAttributes(params: Params): boolean;
  cursorPosition(params: Params): boolean;
  eraseInLine(params: Params): boolean;
  lineFeed(): void;
  softReset(): void;
}

export interface Core {
  _inputHandler: InputHandler;
  _charsetService: { charset: object | undefined };
  _bufferService: {
    cols: number;
    rows: number;
    scroll(erase: Attributes, isWrapped?: boolean): void;
    resize(cols: number, rows: number): void;
    buffers: { normal: ScreenBuffer; alt: ScreenBuffer; activateNormalBuffer(): void; activateAltBuffer(): void };
  };
  coreService: {
    isCursorHidden: boolean;
    modes: { insertMode: boolean };
    decPrivateModes: {
      applicationCursorKeys: boolean;
      applicationKeypad: boolean;
      bracketedPasteMode: boolean;
      origin: boolean;
      sendFocus: boolean;
      synchronizedOutput: boolean;
      wraparound: boolean;
    };
    triggerDataEvent(data: string): void;
  };
  coreMouseService: {
    activeProtocol: 'NONE' | 'X10' | 'VT200' | 'DRAG' | 'ANY';
    activeEncoding: 'DEFAULT' | 'SGR';
    reset(): void;
  };
  optionsService: { rawOptions: { convertEol: boolean } };
}

/** Creates a minimal xterm.js terminal with covey's width provider. `Grid` sets its size and lines. */
export function createTerminal(): Terminal & { _core: Core } {
  const terminal = new Terminal({ cols: 2, rows: 1, scrollback: 0, allowProposedApi: true, logLevel: 'off' });
  terminal.unicode.register({
    version: 'covey',
    charProperties: getNextJoinState,
    wcwidth: (codePoint) => getCharacterWidth(getNextJoinState(codePoint, 0)) as 0 | 1 | 2,
  });
  terminal.unicode.activeVersion = 'covey';
  return terminal as Terminal & { _core: Core };
}

export const XtermBufferLine = createTerminal()._core._bufferService.buffers.normal.lines._array[0]
  ?.constructor as typeof BufferLine;
