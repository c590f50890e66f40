import { expect, test } from 'vitest';
import { rowToAnsi } from '../../src/screen/ansi.ts';
import { getRowText, getTextWidth, sliceRow, textToRow } from '../../src/screen/cells.ts';
import { ScreenMirror } from '../../src/screen/frames.ts';
import { parseStyle } from '../../src/screen/style.ts';
import { FRAME_TIMEOUT_MS } from '../../src/terminal/emulator.ts';
import { createSeededRandom } from '../support/random.ts';
import { createTestTerminal, generateText, SEEDS } from './support.ts';

test.each([
  ...['😀', '🫠', '❤️', '👨‍👩‍👧', '👍🏽', '🇯🇵', '1️⃣', '漢', '\u1112\u1161\u11ab'].map((text) => [text, 2] as const),
  ...['e\u0301', '❤', '─', '…', '𝒳'].map((text) => [text, 1] as const),
])('%s occupies %i cells, both in a pane and in the chrome', (text, width) => {
  const { emulator } = createTestTerminal();
  for (const byte of Buffer.from(text)) emulator.write(Uint8Array.of(byte));
  expect([emulator.screen.cursor.x, getTextWidth(text)]).toEqual([width, width]);
  expect(emulator.screen.getRow(0)).toEqual(textToRow(text));
});

test('half of a wide character is sliced as a space', () => {
  expect(getRowText(sliceRow(textToRow('漢a字'), 1, 4))).toBe(' a ');
});

test('undercurl and its colour are preserved, and a link is not an underline', () => {
  const { write, emulator } = createTestTerminal();
  write('\x1b[31;4:3;58;2;1;2;3ma\x1b[59mb\x1b[m\x1b]8;id=1;https://a.example/?b;c\x07c\x1b[4md\x1b[m\x1b]8;;\x07e');
  const link = 'https://a.example/?b;c';
  expect(emulator.screen.getRow(0)).toEqual([
    { text: 'a', width: 1, style: '4:3;58:2::1:2:3;31' },
    { text: 'b', width: 1, style: '4:3;31' },
    { text: 'c', width: 1, link },
    { text: 'd', width: 1, style: '4', link },
    { text: 'e', width: 1 },
  ]);
  expect(parseStyle(emulator.screen.getRow(0)[0].style)).toMatchObject({
    underline: 3,
    underlineColour: '#010203',
    fg: 1,
  });
});

test('a row serialised as ANSI renders the same row', () => {
  for (const seed of SEEDS) {
    const [first, second] = [createTestTerminal(300, 2), createTestTerminal(300, 2)];
    first.write(generateText(createSeededRandom(seed), 14).replaceAll('\r\n', ''));
    second.write(rowToAnsi(first.emulator.screen.getRow(0)));
    expect(second.emulator.screen.getRow(0), `seed ${seed}`).toEqual(first.emulator.screen.getRow(0));
  }
});

test('scrolling by one line produces one scroll and one row update', () => {
  const { write, emulator } = createTestTerminal(20, 3);
  const differ = emulator.createFrameDiffer();
  write('a\r\nb\r\nc');
  differ.getNextFrame();
  write('\r\nd');
  expect(differ.getNextFrame()).toEqual({
    scroll: { top: 0, bottom: 2, count: 1 },
    rows: [[2, [{ text: 'd', width: 1 }]]],
    lines: { first: 0, screenTop: 1 },
  });
  write('\rd');
  expect(differ.getNextFrame()).toBeUndefined();
});

function createMirroredTerminal() {
  const terminal = createTestTerminal();
  const differ = terminal.emulator.createFrameDiffer();
  const mirror = new ScreenMirror();
  const syncMirror = () => {
    mirror.apply(differ.getNextFrame() ?? {});
    return `${getRowText(mirror.grid[0])}@${mirror.cursor.x}`;
  };
  terminal.write('old');
  syncMirror();
  return { ...terminal, syncMirror };
}

test('a viewer receives only complete frames', () => {
  const { write, syncMirror, clock, events } = createMirroredTerminal();
  for (const chunk of ['\x1b[?2026h\x1b[2J', '\x1b[Hne', 'wer']) {
    write(chunk);
    expect(syncMirror()).toBe('old@3');
  }
  write('\x1b[?2026l');
  expect(syncMirror()).toBe('newer@5');
  clock.advance(FRAME_TIMEOUT_MS);
  expect(events).toEqual([]);
});

test('a frame that is never closed times out, however often it is opened', () => {
  const { write, syncMirror, clock, events } = createMirroredTerminal();
  write('\x1b[?2026h\rnew');
  clock.advance(FRAME_TIMEOUT_MS - 1);
  write('\x1b[?2026h!');
  clock.advance(1);
  expect(events).toEqual([{ type: 'frame-end' }]);
  expect(syncMirror()).toBe('new!@4');
});

test('completed frames are shown even if every write ends inside a frame', () => {
  const { write, syncMirror } = createMirroredTerminal();
  write('\x1b[?2026h\ron');
  expect(syncMirror()).toBe('old@3');
  write('e\x1b[?2026l\x1b[?2026h\rtw');
  expect(syncMirror()).toBe('one@3');
});
