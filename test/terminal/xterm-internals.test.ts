/** What src/terminal assumes about xterm.js's private parts, asserted on a terminal that covey has not patched. */
import { Terminal } from '@xterm/headless';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import {
  BG,
  CELL_WORDS,
  CODE_POINT,
  COLOUR,
  COMBINED,
  FG,
  getStyle,
  HAS_EXTRA,
  NARROW,
  PALETTE_16,
  PALETTE_256,
  RGB,
  WIDE,
} from '../../src/terminal/attributes.ts';
import { GROUND_STATE } from '../../src/terminal/xterm/fast-scan.ts';
import { ANY_NON_ASCII, ESCAPE_STATE, IGNORED_STRING_STATE, isInString } from '../../src/terminal/xterm/strings.ts';
import { findTypeMismatches } from '../support/declared-types.ts';

function createTerminal(output = '') {
  const terminal = new Terminal({ cols: 10, rows: 4, scrollback: 0, allowProposedApi: true, logLevel: 'off' });
  onTestFinished(() => terminal.dispose());
  const core = terminal._core;
  const input = core._inputHandler;
  const write = (data) => input.parse(data);
  const getLine = (y = 0) => input._activeBuffer.lines._array[y];
  const getCellWords = (x) => [...new Int32Array(getLine()._data).subarray(x * CELL_WORDS, (x + 1) * CELL_WORDS)];
  write(output);
  return { terminal, core, input, parser: input._parser, write, getLine, getCellWords };
}

test('every member declared in internals.ts exists and has its declared type', () => {
  const { terminal, core, parser, write, getLine } = createTerminal();
  const onCsi = vi.fn(() => true);
  const identifier = { prefix: '?', intermediates: '$', final: 'z' };
  parser.registerCsiHandler(identifier, onCsi);
  write('\x1b[?1$z\x1b[4:3me\u0301');
  // The alternate buffer has lines only while it is active, and `charset` exists only once one is designated.
  write('\x1b[?47h\x1b(0');
  const samples = {
    Core: core,
    Cell: terminal.buffer.active.getNullCell(),
    Params: onCsi.mock.calls[0][0],
    ParsedParams: onCsi.mock.calls[0][0],
    SequenceIdentifier: identifier,
    BufferLine: getLine(),
  };
  // xterm.js declares BufferLine._data unsigned; GridLine replaces it with a signed array of the same layout.
  expect(getLine()._data).toBeInstanceOf(Uint32Array);
  const { normal, alt } = core._bufferService.buffers;
  for (const line of [...normal.lines._array, ...alt.lines._array]) line._data = new Int32Array(line._data);
  expect(findTypeMismatches('src/terminal/xterm/internals.ts', samples)).toEqual([]);
});

describe('cell layout', () => {
  test('the content word holds the code point, the combined flag and the width', () => {
    const { getCellWords, getLine } = createTerminal('a漢e\u0301');
    expect(getLine()._data).toHaveLength(10 * CELL_WORDS);
    expect([0, 1, 2, 4].map((x) => getCellWords(x)[0])).toEqual([NARROW | 0x61, WIDE | 0x6f22, 0, NARROW]);
    expect(getCellWords(3)[0]).toBe(NARROW | COMBINED);
    expect(getLine()._combined).toEqual({ 3: 'e\u0301' });
    expect(createTerminal('\u{10fffd}').getCellWords(0)[0] & CODE_POINT).toBe(0x10fffd);
  });

  test.each([
    ['1', FG.bold, 0],
    ['2', 0, BG.dim],
    ['3', 0, BG.italic],
    ['4', FG.underline, HAS_EXTRA],
    ['5', FG.blink, 0],
    ['7', FG.inverse, 0],
    ['8', FG.hidden, 0],
    ['9', FG.strike, 0],
    ['53', 0, BG.overline],
    ['31;42', PALETTE_16 | 1, PALETTE_16 | 2],
    ['91;102', PALETTE_16 | 9, PALETTE_16 | 10],
    ['38;5;200;48;5;17', PALETTE_256 | 200, PALETTE_256 | 17],
    ['38;2;1;2;3;48;2;255;255;255', RGB | 0x010203, COLOUR],
  ])('SGR %s sets the expected bits of the foreground and background words', (sgr, fg, bg) => {
    const { input, getCellWords } = createTerminal(`\x1b[${sgr}ma`);
    expect(getCellWords(0).slice(1)).toEqual([fg, bg]);
    expect([input._curAttrData.fg | 0, input._curAttrData.bg | 0]).toEqual([fg, bg]);
  });

  test.each(['4:2', '4:5', '4:3;58:5:200', '4;58:2::1:2:3'])('_ext holds the underline of SGR %s', (sgr) => {
    const { getCellWords, getLine } = createTerminal(`\x1b[${sgr}ma`);
    const [, fg, bg] = getCellWords(0);
    expect(getStyle(fg, bg, getLine()._extendedAttrs[0]._ext)).toBe(sgr);
  });

  test('a string in _urlId sets HAS_EXTRA and reaches the cell unchanged', () => {
    const { input, write, getCellWords, getLine } = createTerminal();
    const pen = input._curAttrData;
    expect([pen.extended._ext, pen.extended._urlId]).toEqual([0, 0]);
    pen.extended._urlId = 'file:///a';
    pen.extended = pen.extended.clone();
    pen.updateExtended();
    write('a');
    expect(getCellWords(0)[2]).toBe(HAS_EXTRA);
    expect(getLine()._extendedAttrs[0]._urlId).toBe('file:///a');
  });

  test('charProperties returns kind << 3 | width << 1 | joins, which is stored in precedingJoinState', () => {
    const { terminal, parser, write, getCellWords, getLine } = createTerminal();
    const properties = { 97: (5 << 3) | (2 << 1), 98: (6 << 3) | (2 << 1) | 1 };
    const charProperties = vi.fn((codePoint) => properties[codePoint]);
    terminal.unicode.register({ version: 'test', charProperties, wcwidth: () => 1 });
    terminal.unicode.activeVersion = 'test';
    write('ab');
    expect(charProperties).toHaveBeenLastCalledWith(98, properties[97]);
    expect([getCellWords(0)[0], getLine()._combined[0]]).toEqual([WIDE | COMBINED, 'ab']);
    expect(parser.precedingJoinState).toBe(properties[98]);
    write('\r');
    expect(parser.precedingJoinState).toBe(0);
  });
});

describe('parser', () => {
  test.each([
    ['', GROUND_STATE],
    ['\x1b', ESCAPE_STATE],
    ['\x1bXa', IGNORED_STRING_STATE],
    ['\x1b^a', IGNORED_STRING_STATE],
    ['\x1b_', IGNORED_STRING_STATE],
    ['\x1b_Ga', IGNORED_STRING_STATE],
  ])('%j leads to state %i', (output, expectedState) => {
    expect(createTerminal(output).parser.currentState).toBe(expectedState);
  });

  test('the states from IGNORED_STRING_STATE up are exactly those of OSC, DCS, SOS, PM and APC', () => {
    const getStates = (outputs) => outputs.map((output) => createTerminal(output).parser.currentState);
    const otherStates = getStates(['', '\x1b', '\x1b(', '\x1b[', '\x1b[1', '\x1b[1 ', '\x1b[1?']);
    const stringStates = getStates(['\x1b_', '\x1b]', '\x1bP', '\x1bP1', '\x1bP1?', '\x1bP+', '\x1bP+q']);
    expect(otherStates.filter((currentState) => isInString({ currentState }))).toEqual([]);
    expect(stringStates.filter((currentState) => !isInString({ currentState }))).toEqual([]);
    const reachableStates = new Set(createTerminal().parser._transitions.table.map((entry) => entry & 15));
    expect(reachableStates).toEqual(new Set([...otherStates, ...stringStates]));
  });

  test('the transition table is indexed by state << 8 | code, with ANY_NON_ASCII for higher code points', () => {
    const { parser, write } = createTerminal();
    const table = parser._transitions.table.slice();
    table[(GROUND_STATE << 8) | ANY_NON_ASCII] = table[(ESCAPE_STATE << 8) | '_'.charCodeAt(0)];
    parser._transitions = { table };
    write('漢');
    expect(parser.currentState).toBe(IGNORED_STRING_STATE);
  });

  test.each([
    ['_oscParser', '\x1b]2;a\x07', [['start'], ['put', '2;a'], ['end', true]]],
    ['_oscParser', '\x1b]2;a\x18', [['start'], ['put', '2;a'], ['end', false]]],
    [
      '_dcsParser',
      '\x1bP+qa\x1b\\',
      [
        ['hook', 0x2b71],
        ['put', 'a'],
        ['unhook', true],
      ],
    ],
    [
      '_dcsParser',
      '\x1bPqa\x18',
      [
        ['hook', 0x71],
        ['put', 'a'],
        ['unhook', false],
      ],
    ],
  ])('%s receives the expected calls for %j', (member, output, expectedCalls) => {
    const { parser, write } = createTerminal();
    const calls = [];
    parser[member] = {
      start: () => void calls.push(['start']),
      hook: (identifier) => void calls.push(['hook', identifier]),
      put: (data, start, end) => void calls.push(['put', String.fromCodePoint(...data.subarray(start, end))]),
      end: (isComplete) => void calls.push(['end', isComplete]),
      unhook: (isComplete) => void calls.push(['unhook', isComplete]),
      reset: () => void calls.push(['reset']),
      dispose() {},
    };
    write(output);
    parser.reset();
    expect(calls).toEqual([...expectedCalls, ['reset']]);
  });

  test('the newest CSI handler runs first, and its changes to params reach the next handler', () => {
    const { input, parser, write } = createTerminal();
    parser.registerCsiHandler({ final: 'C' }, ({ params }) => {
      params[0] = 2;
      return false;
    });
    write('\x1b[7C');
    expect(input._activeBuffer.x).toBe(2);
  });

  test('cursorPosition and eraseInLine accept a plain Params object and return true', () => {
    const { input, getLine } = createTerminal('\r\nabcd');
    expect(input.cursorPosition({ params: Int32Array.of(2, 3), length: 2 })).toBe(true);
    expect(input.eraseInLine({ params: Int32Array.of(0), length: 1 })).toBe(true);
    expect(getLine(1).translateToString(true)).toBe('ab');
  });

  test('interim[0] of the UTF-8 decoder is nonzero only inside a character', () => {
    const decoder = createTerminal().input._utf8Decoder;
    const codePoints = new Uint32Array(4);
    expect([decoder.decode(Uint8Array.of(0x61, 0xc3), codePoints), decoder.interim[0]]).toEqual([1, 0xc3]);
    expect([decoder.decode(Uint8Array.of(0xa9), codePoints), decoder.interim[0]]).toEqual([1, 0]);
    expect(codePoints[0]).toBe(0xe9);
  });
});

describe('methods that covey replaces', () => {
  test('line feed and wrapping scroll through _bufferService.scroll', () => {
    const { core, write } = createTerminal('\x1b[4H');
    const scroll = vi.spyOn(core._bufferService, 'scroll');
    write(`\n${'a'.repeat(11)}`);
    expect(scroll.mock.calls.map(([, isWrapped = false]) => isWrapped)).toEqual([false, true]);
  });

  test('the alternate buffer is filled by fillViewportRows and emptied by clear', () => {
    const { core, write } = createTerminal();
    const { alt } = core._bufferService.buffers;
    const [fill, clear] = [vi.spyOn(alt, 'fillViewportRows'), vi.spyOn(alt, 'clear')];
    write('\x1b[41m\x1b[?1049h');
    expect(fill).toHaveBeenCalledExactlyOnceWith(expect.objectContaining({ bg: PALETTE_16 | 1 }));
    write('\x1b[?1049l');
    expect(clear).toHaveBeenCalledOnce();
  });

  test('replies go through triggerDataEvent', () => {
    const { core, write } = createTerminal();
    core.coreService.triggerDataEvent = vi.fn();
    write('\x1b[6n');
    expect(core.coreService.triggerDataEvent).toHaveBeenCalledExactlyOnceWith('\x1b[1;1R');
  });

  test.each(['b', '\u0301', '\x1b[K', '\x1b[2J', '\x1b[D\x1b[X', '\r\x1b[@', '\r\x1b[P', '\x1b#8', '\r\x1b[4hb'])(
    '%j writes cells only through the methods that GridLine overrides',
    (output) => {
      const { write, getLine } = createTerminal('abc\x1b[2D');
      const line = getLine();
      const initialCells = line._data.slice();
      for (const name of [
        'setCell',
        'setCellFromCodepoint',
        'addCodepointToCell',
        'replaceCells',
        'fill',
        'copyCellsFrom',
      ])
        line[name] = vi.fn();
      write(output);
      expect(line._data).toEqual(initialCells);
      expect(Object.values(line).some((member) => member?.mock?.calls.length > 0)).toBe(true);
    },
  );

  test('the line constructor takes the column count as its only required argument', () => {
    const BufferLine = createTerminal().getLine().constructor;
    expect(new BufferLine(3)).toMatchObject({ length: 3, isWrapped: false, _data: { length: 3 * CELL_WORDS } });
  });
});

test.each([
  ['\x1b[?1h', 'coreService.decPrivateModes.applicationCursorKeys', true],
  ['\x1b=', 'coreService.decPrivateModes.applicationKeypad', true],
  ['\x1b[?2004h', 'coreService.decPrivateModes.bracketedPasteMode', true],
  ['\x1b[?6h', 'coreService.decPrivateModes.origin', true],
  ['\x1b[?1004h', 'coreService.decPrivateModes.sendFocus', true],
  ['\x1b[?2026h', 'coreService.decPrivateModes.synchronizedOutput', true],
  ['\x1b[?7l', 'coreService.decPrivateModes.wraparound', false],
  ['\x1b[?25l', 'coreService.isCursorHidden', true],
  ['\x1b[4h', 'coreService.modes.insertMode', true],
  ['\x1b[20h', 'optionsService.rawOptions.convertEol', true],
  ['\x1b[?9h', 'coreMouseService.activeProtocol', 'X10'],
  ['\x1b[?1000h', 'coreMouseService.activeProtocol', 'VT200'],
  ['\x1b[?1002h', 'coreMouseService.activeProtocol', 'DRAG'],
  ['\x1b[?1003h', 'coreMouseService.activeProtocol', 'ANY'],
  ['\x1b[?1006h', 'coreMouseService.activeEncoding', 'SGR'],
  ['\x1b(0', '_charsetService.charset.q', '─'],
  ['0123456789', '_inputHandler._activeBuffer.x', 10],
  ['\x1b[2;3r', '_inputHandler._activeBuffer.scrollTop', 1],
  ['\x1b[2;3r', '_inputHandler._activeBuffer.scrollBottom', 2],
  ['\x1b[2;3H\x1b7', '_inputHandler._activeBuffer.savedX', 2],
  ['\x1b[2;3H\x1b7', '_inputHandler._activeBuffer.savedY', 1],
])('%j sets %s to %j', (output, path, expectedValue) => {
  const { core, write } = createTerminal();
  const getValue = () => path.split('.').reduce((object, key) => object?.[key], core);
  expect(getValue()).not.toBe(expectedValue);
  write(output);
  expect(getValue()).toBe(expectedValue);
});
