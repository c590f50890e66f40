import { expect, test, vi } from 'vitest';
import { ManualClock } from '../../src/base/clock.ts';
import { Emulator } from '../../src/terminal/emulator.ts';
import { MAX_STRING_LENGTH } from '../../src/terminal/xterm/strings.ts';
import { createSeededRandom } from '../support/random.ts';
import { createTestTerminal, generateOutput, SEEDS } from './support.ts';

test.each([...'LMSTIZ@PX'])('a count of two billion for CSI %s is clamped to the screen size', (finalByte) => {
  const { write, getScreenRows, emulator } = createTestTerminal();
  write(`x\x1b[2147483647${finalByte}\x1b[H\x1b[Jok`);
  expect(getScreenRows()[0]).toBe('ok');
  expect(emulator.screenTop).toBeLessThanOrEqual(5);
});

test.each(['\x1b]0;', '\x1b]52;c;', '\x1bP+q', '\x1b_', '\x1bk'])(
  'an unterminated %j string is abandoned at the length limit',
  (introducer) => {
    const { write, getScreenRows, events } = createTestTerminal();
    write(introducer + 'A'.repeat(MAX_STRING_LENGTH + 40_000));
    write('\r\nalive\x07');
    expect(getScreenRows()).toContain('alive');
    expect(events).toEqual([{ type: 'bell' }]);
  },
);

test.each(['x', '漢', 'e\u0301'])('REP for %s prints up to 65,535 copies', (character) => {
  const { write, readAllText } = createTestTerminal(21, 5);
  write(`${character}\x1b[2147483647b`);
  expect(readAllText()).toBe(character.repeat(65_536));
});

test.each(['', '\x1b[2;4r', '\x1b[4h', '\x1b[?7l', '\x1b[4:3;41m'])(
  'many REP sequences in one chunk after %j give the same screen as literal text',
  (setup) => {
    const [actual, expected] = [createTestTerminal(21, 5), createTestTerminal(21, 5)];
    let output = `${setup}a\x1b[65535b`;
    expected.write(setup + 'a'.repeat(65_536));
    for (const [character, count] of [
      ['b', 1000],
      ['漢', 777],
      ['c', 50],
      ['d', 3001],
    ] as const) {
      output += `\x1b[1;3H${character}\x1b[${count}b`;
      expected.write(`\x1b[1;3H${character}`);
      expected.write(character.repeat(count));
      actual.write(`\x1bc${output}`);
      expect(actual.emulator.captureState().grid).toEqual(expected.emulator.captureState().grid);
      expect(actual.emulator.screen.cursor).toEqual(expected.emulator.screen.cursor);
    }
  },
);

test.each([
  ['x', 11],
  ['e\u0301', 2],
])('after the budget of a chunk, each REP sequence for %s prints at most %i rows', (character, rowCount) => {
  const { write, emulator } = createTestTerminal(20, 5);
  write(`${character}\x1b[99999b`.repeat(100));
  expect(emulator.screenTop).toBeLessThan(65_536 / 20 + 100 * rowCount);
});

test('a title is truncated to a single short line', () => {
  const { write, emulator } = createTestTerminal();
  write(`\x1b]2;a\u202eb${'c'.repeat(1_000_000)}\x07`);
  expect(emulator.title).toMatch(/^a bc{500,510}…$/);
});

test('combining marks per cell are limited, and an orphan mark occupies a column', () => {
  const { write, getScreenRows } = createTestTerminal();
  write(`e${'\u0301'.repeat(100_000)}!\r\n\x1b[3G\u0301`);
  expect(getScreenRows().slice(0, 2)).toEqual([`e${'\u0301'.repeat(31)}!`, '  \u0301']);
});

test('links that are too long or contain control characters are dropped', () => {
  const { write, emulator } = createTestTerminal();
  write(`\x1b]8;;https://${'a'.repeat(3000)}\x07x\x1b]8;;https://a\x7fb\x07y`);
  expect(emulator.screen.getRow(0)).toEqual([{ text: 'xy', width: 2 }]);
});

test('frames and history stay bounded for rows with many links', () => {
  const { write, emulator } = createTestTerminal(200, 5, 100);
  const row = Array.from({ length: 200 }, (_, x) => `\x1b]8;;https://${x}${'a'.repeat(2000)}\x07x`).join('');
  write(row);
  expect(JSON.stringify(emulator.screen.getRow(0)).length).toBeLessThan(25_000);
  write(`\r\n${row.slice(0, 30_000)}\x18`.repeat(100));
  expect(Buffer.concat(emulator.save().history).length).toBeLessThan(600_000);
});

test('redrawing a link many times leaks no link entries', () => {
  const { write, emulator } = createTestTerminal();
  const redrawSequence = '\r\x1b]8;;https://example.com\x1b\\link\x1b]8;;\x1b\\';
  write(redrawSequence.repeat(20_000) + '\n'.repeat(10));
  expect(emulator.readLines(0, 1)[0].row).toEqual([{ text: 'link', width: 4, link: 'https://example.com' }]);
  expect(emulator.xterm.core._oscLinkService._dataByLinkId.size).toBe(0);
});

test('screen titles and APC strings print nothing', () => {
  const { write, getScreenRows } = createTestTerminal();
  write('a\x1bktítle\x1b\\b\x1b_Gé=1\x1b\\c');
  expect(getScreenRows()[0]).toBe('abc');
});

test('parsing continues after an exception, which is reported', () => {
  const warningSpy = vi.spyOn(process, 'emitWarning').mockImplementation(() => {});
  const onEvent = () => {
    throw new Error('broken listener');
  };
  const emulator = new Emulator({ cols: 20, rows: 2, clock: new ManualClock(), historyLines: 0, onEvent });
  emulator.write(Buffer.from('a\x07'));
  emulator.write(Buffer.from('b'));
  expect(emulator.screen.getText(0)).toBe('ab');
  expect(warningSpy).toHaveBeenCalledOnce();
  warningSpy.mockRestore();
});

test('random bytes and resizes on tiny grids throw no error and leave no control character in any cell', () => {
  const warningSpy = vi.spyOn(process, 'emitWarning');
  for (const seed of SEEDS) {
    const random = createSeededRandom(seed);
    const { emulator, readAllText } = createTestTerminal(
      random.nextInt(1, 4),
      random.nextInt(1, 3),
      random.pickItem([0, 3, 1000]),
    );
    for (let step = 0; step < 20; step++) {
      emulator.write(
        Buffer.from(generateOutput(random, 10)).map((byte) =>
          random.nextBoolean(0.05) ? random.nextInt(0, 255) : byte,
        ),
      );
      emulator.resize(random.nextInt(1, 5), random.nextInt(1, 4));
    }
    expect(readAllText(), `seed ${seed}`).not.toMatch(/[^\P{Cc}\n]/u);
  }
  expect(warningSpy).not.toHaveBeenCalled();
  warningSpy.mockRestore();
});
