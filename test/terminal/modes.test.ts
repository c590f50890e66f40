import { expect, test } from 'vitest';
import { getRowText } from '../../src/screen/cells.ts';
import { createTestTerminal } from './support.ts';

test.each([
  ['38:2:255:0:1', '38;2;255;0;1'],
  ['38:2::255:0:1', '38;2;255;0;1'],
  ['1;48:2:1:2:3;38:2:0:4:5:6', '1;38;2;4;5;6;48;2;1;2;3'],
  ['4:3;58:2:1:2:3', '4:3;58:2::1:2:3'],
])('SGR %s gives the style %s', (parameters, expected) => {
  const { write, readAllLines } = createTestTerminal();
  write(`\x1b[${parameters}mA`);
  expect(readAllLines()[0].row[0].style).toBe(expected);
});

test('mode 2031 reports each change of the background, also after a restore', () => {
  const [first, second] = [createTestTerminal(), createTestTerminal()];
  expect(first.sendQuery('\x1b[?2031$p\x1b[?2031h\x1b[?2031$p')).toBe('\x1b[?2031;2$y\x1b[?2031;1$y');
  second.emulator.restore(first.emulator.save().screen, Buffer.alloc(0));
  for (const background of ['#ffffff', '#ffffff', '#000000']) second.emulator.setColours({ background });
  second.write('\x1b[?2031l');
  second.emulator.setColours({ background: '#ffffff' });
  expect(second.events.map(({ data }) => data)).toEqual(['\x1b[?997;2n', '\x1b[?997;1n']);
});

test('kitty flag 2 is never reported as in force', () => {
  expect(createTestTerminal().sendQuery('\x1b[>3u\x1b[?u\x1b[=31u\x1b[?u')).toBe('\x1b[?1u\x1b[?29u');
});

test.each([
  ['\x1b]1337;File=inline=1:', '\r\n', '\x07'],
  ['\x1b_Gf=100,a=T;', '\r\n', '\x1b\\'],
  ['\x1bP0;1;0q', '\r\n', '\x1b\\'],
  ['\x1b]52;c;', '', '\x07'],
])('a 3 MiB string that starts with %j leaves nothing on screen', (header, lineBreak, terminator) => {
  const { write, readAllText } = createTestTerminal();
  for (const character of `a${header}`) write(character);
  write(`${'QUJD'.repeat(19)}${lineBreak}`.repeat(42_000));
  write(`${terminator}b`);
  expect(readAllText()).toBe('ab');
});

test("the cells of a kitty image's Unicode placeholder are blank", () => {
  const { write, readAllLines } = createTestTerminal();
  write('a\u{10eeee}\u0305\u0305\u{10eeee}b');
  expect(getRowText(readAllLines()[0].row)).toBe('a  b');
});

test('a line editor keeps its own modes when those of the previous program are reset', () => {
  const { write, emulator } = createTestTerminal();
  write('\x1b[?2004h\x1b[?1003h\x1b[?1004h\x1b[>9u\x1b[>4;2m');
  write('\x1b[?2004h\x1b[=5u');
  emulator.reportModes.reset(true);
  expect(emulator.modes).toMatchObject({
    mouseTracking: 'none',
    focusEvents: false,
    kittyFlags: 5,
    modifyOtherKeys: 0,
  });
});

test('OSC 133 positions follow their text through a resize and a restore', () => {
  const [first, second] = [createTestTerminal(), createTestTerminal()];
  const prompt = '\x1b]133;A\x07$ \x1b]133;B\x07';
  first.write(`${prompt}one\r\n\x1b]133;C\x07${'x'.repeat(30)}\r\n\x1b]133;D;0\x07${prompt}\r${prompt}`);
  first.emulator.resize(10, 8);
  second.emulator.restore(first.emulator.save().screen, Buffer.alloc(0));
  expect(second.emulator.listCommands()).toEqual([
    { prompt: { line: 0, column: 0 }, outputStart: { line: 1, column: 0 }, outputEnd: { line: 4, column: 0 } },
    { prompt: { line: 4, column: 0 } },
  ]);
});
