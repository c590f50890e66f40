import { crc32 } from 'node:zlib';
import { expect, test } from 'vitest';
import { createTestTerminal } from './support.ts';

const buildLines = (from: number, to: number) =>
  Array.from({ length: to - from }, (_, index) => `line ${from + index}`);
const buildOutput = (from: number, to: number) => `${buildLines(from, to).join('\r\n')}\r\n`;

test.each([
  ['CSI S', '\x1b[2S'],
  ['line feeds', '\x1b[3H\n\n'],
])('lines that leave a region at the top by %s enter history', (_name, scroll) => {
  const { write, getHistoryRows, getScreenRows } = createTestTerminal();
  write(`a\r\nb\r\nc\r\ninput\r\nfooter\x1b[1;3r${scroll}`);
  expect([getHistoryRows(), getScreenRows()]).toEqual([
    ['a', 'b'],
    ['c', '', '', 'input', 'footer'],
  ]);
});

test('a scroll region below the top row and the alternate screen add no history', () => {
  const { write, getHistoryRows } = createTestTerminal();
  write(`a\r\nb\x1b[2;4r\x1b[9S\x1b[r\x1b[?1049h${buildOutput(0, 20)}\x1b[2J\x1b[?1049l`);
  expect(getHistoryRows()).toEqual([]);
});

test('clearing the screen moves its text to history, and CSI 3 J clears history but preserves line numbers', () => {
  const { write, getHistoryRows, emulator } = createTestTerminal();
  write('a\r\nb\x1b[H\x1b[2J');
  expect(getHistoryRows()).toEqual(['a', 'b']);
  write('\x1b[3J');
  expect([getHistoryRows(), emulator.firstLine, emulator.screenTop]).toEqual([[], 2, 2]);
});

test('the newest lines are retained up to the limit, and are unchanged by compression', () => {
  const { write, getHistoryRows, emulator, clock } = createTestTerminal(20, 1, 5000);
  write(buildOutput(0, 12_000));
  const getHistorySize = () => Buffer.concat(emulator.save(true).history).length;
  const uncompressedSize = getHistorySize();
  clock.advance(60_000);
  expect(getHistorySize()).toBeLessThan(uncompressedSize * 0.6);
  expect(getHistoryRows()).toEqual(buildLines(7000, 12_000));
  emulator.setHistoryLimit(3);
  expect(getHistoryRows()).toEqual(buildLines(11_997, 12_000));
  expect(emulator.readText(-5, 11_998)).toEqual([{ text: 'line 11997', wrapped: false }]);
});

test('temporarily narrowing a pane loses no history', () => {
  const { write, readAllText, emulator } = createTestTerminal(20, 5, 5000);
  write(buildOutput(0, 4000));
  emulator.resize(3, 5);
  write('x');
  emulator.resize(20, 5);
  expect(readAllText()).toBe([...buildLines(0, 4000), 'x'].join('\n'));
});

test('a very long line is retained in full', () => {
  const { write, readAllText, emulator } = createTestTerminal(80, 5);
  const line = 'abcdefg漢'.repeat(30_000);
  write(line);
  emulator.resize(53, 9);
  expect(readAllText() === line).toBe(true);
});

test("narrowing preserves the cursor's line and its position after the text", () => {
  const { write, emulator, getScreenRows } = createTestTerminal();
  write('$ echo abcdefghi ');
  emulator.resize(6, 5);
  write('!');
  expect(getScreenRows()).toEqual(['$ echo', ' abcde', 'fghi !', '', '']);
  emulator.resize(20, 5);
  write('?');
  expect(getScreenRows()[0]).toBe('$ echo abcdefghi !?');
});

test('enlarging a full screen restores lines from history; enlarging a cleared screen does not', () => {
  const { write, emulator, getScreenRows } = createTestTerminal(20, 2);
  write(buildOutput(0, 4));
  emulator.resize(20, 4);
  expect(getScreenRows()).toEqual([...buildLines(1, 4), '']);
  write('\x1b[H\x1b[2J$');
  emulator.resize(30, 5);
  expect(getScreenRows()).toEqual(['$', '', '', '', '']);
});

test('a coloured background is clipped at the right edge, not wrapped', () => {
  const { write, emulator } = createTestTerminal();
  write('\x1b[44mab\x1b[K\x1b[m\r\nc');
  emulator.resize(4, 5);
  expect(emulator.readLines(0, 2).map(({ row }) => row)).toEqual([
    [{ text: 'ab  ', width: 4, style: '44' }],
    [{ text: 'c', width: 1 }],
  ]);
});

test('a resize clips the alternate screen and rewraps the inactive main screen', () => {
  const { write, emulator, getScreenRows } = createTestTerminal(10, 3);
  write('abcdefgh\x1b[?1049h\x1b[H1234567漢');
  emulator.resize(8, 3);
  expect(getScreenRows()).toEqual(['1234567', '', '']);
  emulator.resize(5, 3);
  write('\x1b[?1049l!');
  expect(getScreenRows()).toEqual(['abcde', 'fgh!', '']);
});

test('a mark tracks its text through a rewrap', () => {
  const { write, emulator } = createTestTerminal(30, 3);
  write(`${buildOutput(0, 3000)}漢字 before `);
  const mark = emulator.createMark();
  write(`HERE\r\n${buildOutput(0, 3000)}`);
  for (const cols of [4, 7, 40]) {
    emulator.resize(cols, 3);
    const text = emulator
      .readText(mark.line, mark.line + 2)
      .map((row) => row.text)
      .join('');
    expect(text.replace(/[漢字]/g, '..').slice(mark.column)).toMatch(/^HERE/);
  }
});

test('a save adds only new history, and the journal stays bounded', () => {
  const { write, emulator } = createTestTerminal(20, 5, 10_000);
  write(buildOutput(0, 10_000));
  expect(emulator.save().restartHistory).toBe(true);
  write(buildOutput(0, 5));
  const secondSave = emulator.save();
  expect([secondSave.history, secondSave.restartHistory]).toEqual([[], false]);
  expect(secondSave.screen.length).toBeLessThan(30_000);
  const restarts = Array.from({ length: 20 }, () => {
    write(buildOutput(0, 10_000));
    return emulator.save().restartHistory;
  });
  expect(restarts.filter(Boolean).length).toBe(1);
  emulator.clearHistory();
  expect(emulator.save()).toMatchObject({ history: [], restartHistory: true });
});

test('a restored terminal continues from the saved state', () => {
  const [first, second] = [createTestTerminal(), createTestTerminal(50, 2)];
  first.write('main\x1b]2;title\x07\x1b[?1049h\x1b[>1u\x1b[2;3r\x1b[3;1H\x1b[31malt');
  const { screen, history } = first.emulator.save();
  second.emulator.restore(screen, Buffer.concat(history));
  for (const output of ['more\n!', '\x1b[?1049l?']) {
    first.write(output);
    second.write(output);
    expect(second.emulator.captureState()).toEqual(first.emulator.captureState());
  }
  expect(second.emulator.title).toBe('title');
});

test('a truncated journal loses only its last block; a corrupt screen or an unknown version is rejected', () => {
  const [first, second] = [createTestTerminal(), createTestTerminal()];
  first.write(buildOutput(0, 6000));
  const { screen, history } = first.emulator.save();
  second.write('untouched');
  expect(() => second.emulator.restore(screen.subarray(0, -1), Buffer.alloc(0))).toThrow('damaged');
  const newerVersionScreen = Buffer.from(screen.toString('latin1').replace('"version":1', '"version":9'), 'latin1');
  newerVersionScreen.writeUInt32LE(crc32(newerVersionScreen.subarray(8, 8 + newerVersionScreen.readUInt32LE(0))), 4);
  expect(() => second.emulator.restore(newerVersionScreen, Buffer.alloc(0))).toThrow('version 9');
  expect(second.readAllText()).toBe('untouched');
  second.emulator.restore(screen, Buffer.concat(history).subarray(0, -1));
  expect(second.readAllText()).toMatch(/^line 0\n.*\nline 5999$/s);
});

test('eviction is still reported after the limit is raised and after a restore, until the history is cleared', () => {
  const { write, emulator } = createTestTerminal(20, 5, 100);
  write('0123456789\r\n'.repeat(50_000));
  emulator.setHistoryLimit(100_000);
  expect(emulator.hasEvictedLines).toBe(true);
  const { screen, history } = emulator.save(true);
  emulator.restore(screen, Buffer.concat(history));
  expect(emulator.hasEvictedLines).toBe(true);
  emulator.clearHistory();
  expect(emulator.hasEvictedLines).toBe(false);
});
