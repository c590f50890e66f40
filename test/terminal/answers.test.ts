import { hostname } from 'node:os';
import { expect, test } from 'vitest';
import { VERSION } from '../../src/protocol/version.ts';
import { DEFAULT_MODES } from '../../src/screen/frames.ts';
import { createTestTerminal } from './support.ts';

const ST = '\x1b\\';
const toHex = (text: string) => Buffer.from(text).toString('hex').toUpperCase();
const toBase64 = (text: string) => Buffer.from(text).toString('base64');

test.each([
  [
    'the status probe, before the device attributes query that follows it',
    `\x1b]7501;?${ST}\x1b[c`,
    `\x1b]7501;?:states=idle,working,done,blocked,error:kinds=permission,question,auth${ST}\x1b[?1;2c`,
  ],
  ['the version', '\x1b[>q', `\x1bP>|covey ${VERSION}${ST}`],
  ['the size', '\x1b[18t\x1b[19t', '\x1b[8;5;20t\x1b[9;5;20t'],
  ['the cursor position on a full row', `${'x'.repeat(20)}\x1b[6n`, '\x1b[1;20R'],
  ['the cursor position within a scroll region', '\x1b[2;4r\x1b[?6h\x1b[2;3H\x1b[6n', '\x1b[2;3R'],
  ['modes', '\x1b[?2026$p\x1b[?2027$p\x1b[?1016$p', '\x1b[?2026;2$y\x1b[?2027;3$y\x1b[?1016;4$y'],
  ['the current SGR attributes', `\x1b[1;4:3;48;2;1;2;3m\x1bP$qm${ST}`, `\x1bP1$r0;1;4:3;48;2;1;2;3m${ST}`],
  [
    'the scroll region and cursor shape',
    `\x1b[2;4r\x1b[5 q\x1bP$qr${ST}\x1bP$q q${ST}`,
    `\x1bP1$r2;4r${ST}\x1bP1$r5 q${ST}`,
  ],
  [
    'capabilities',
    `\x1bP+q${toHex('Co')};${toHex('Tc')};${toHex('zz')}${ST}`,
    `\x1bP1+r${toHex('Co')}=${toHex('256')}${ST}\x1bP1+r${toHex('Tc')}${ST}\x1bP0+r${toHex('zz')}${ST}`,
  ],
  ['invalid requests, without echoing them', `\x1bP+q\rls\r${ST}\x1bP$q\rls\r${ST}`, `\x1bP0+r${ST}\x1bP0$r${ST}`],
  ['nothing to a clipboard read', '\x1b]52;c;c2VjcmV0\x07\x1b]52;c;?\x07', ''],
  ['nothing to a request for the title', '\x1b]2;ls\x07\x1b[21t', ''],
  [
    'default colours until a viewer reports its colours',
    '\x1b]11;?\x07\x1b]4;196;?\x07',
    `\x1b]11;rgb:0000/0000/0000${ST}\x1b]4;196;rgb:ffff/0000/0000${ST}`,
  ],
])('replies: %s', (_name, query, expectedReply) => {
  expect(createTestTerminal().sendQuery(query)).toBe(expectedReply);
});

test("colour queries are answered with the viewer's colours", () => {
  const { emulator, sendQuery } = createTestTerminal();
  emulator.setColours({ foreground: '#102030', background: '#fdf6e3', palette: { 1: '#dc322f' } });
  expect(sendQuery('\x1b]10;?;?\x07')).toBe(`\x1b]10;rgb:1010/2020/3030${ST}\x1b]11;rgb:fdfd/f6f6/e3e3${ST}`);
  expect(sendQuery('\x1b]4;1;?;999;?\x07')).toBe(`\x1b]4;1;rgb:dcdc/3232/2f2f${ST}`);
  expect(sendQuery('\x1b[?996n')).toBe('\x1b[?997;2n');
});

test.each([
  ['\x1b]0;hi\x07', [{ type: 'title' }]],
  ['\x1b]7;file:///a%20b/100%\x07', [{ type: 'cwd', path: '/a b/100%' }]],
  [`\x1b]7;file://${hostname()}/a\x07`, [{ type: 'cwd', path: '/a' }]],
  ['\x1b]7;file://another-machine/a\x07\x1b]7;file:///a%1b\x07', []],
  ['\x1b]7501;state=idle\x07', [{ type: 'program-status', payload: 'state=idle' }]],
  [
    '\x1b]133;D;0\x07\x1b]7502;x;1\x07',
    [
      { type: 'shell-mark', mark: 'D' },
      { type: 'command-mark', payload: 'x;1' },
    ],
  ],
  ['\x1b]9;Done; 3 files\x07', [{ type: 'notification', body: 'Done; 3 files' }]],
  ['\x1b]9;4;3\x07\x1b]99;i=1:p=?;\x07', []],
  ['\x1b]777;notify;Build;a;b\x07', [{ type: 'notification', title: 'Build', body: 'a;b' }]],
  [
    `\x1b]99;i=1:d=0;Hi${ST}\x1b]99;i=1:p=body:e=1;${toBase64('é\x1b!')}${ST}`,
    [{ type: 'notification', title: 'Hi', body: 'é !' }],
  ],
  [`\x1b]52;c;${toBase64('é\n')}\x07`, [{ type: 'clipboard', text: 'é\n' }]],
  ['\x1b]2;cancelled\x18\x1bc', [{ type: 'reset' }]],
])('events: %j', (output, expected) => {
  const { emulator, events } = createTestTerminal();
  for (const byte of Buffer.from(output)) emulator.write(Uint8Array.of(byte));
  expect(events).toEqual(expected);
});

test('titles can be pushed and popped, and progress is stored', () => {
  const { write, emulator } = createTestTerminal();
  write('\x1b]2;shell\x07\x1b[22;0t\x1b]2;vim\x07\x1b[23;0t\x1b]9;4;3\x07');
  expect([emulator.title, emulator.screen.progress]).toEqual(['shell', '4;3']);
});

test('kitty keyboard flags are a stack for each screen', () => {
  const { sendQuery } = createTestTerminal();
  expect(sendQuery('\x1b[>1u\x1b[>5u\x1b[=8;2u\x1b[?u')).toBe('\x1b[?13u');
  expect(sendQuery('\x1b[?1049h\x1b[?u\x1b[>8u\x1b[?1049l\x1b[<u\x1b[?u')).toBe('\x1b[?0u\x1b[?1u');
  expect(sendQuery('\x1b[<99u\x1b[?u\x1b[?1049h\x1b[?u')).toBe('\x1b[?0u\x1b[?0u');
});

test('modifyOtherKeys is set, reported and reset, and is not parsed as an underline', () => {
  const { sendQuery, emulator } = createTestTerminal();
  expect(sendQuery('\x1b[>4;2mx\x1b[?4m\x1b[>4m\x1b[?4m')).toBe('\x1b[>4;2m\x1b[>4;0m');
  expect(emulator.screen.getRow(0)).toEqual([{ text: 'x', width: 1 }]);
});

test.each([
  ['a full reset', ({ write }) => write('\x1bc')],
  ['a respawn', ({ emulator }) => emulator.resetModes()],
])('%s resets every mode and preserves the text', (_name, reset) => {
  const terminal = createTestTerminal();
  terminal.write(
    'kept\r\n\x1b[?1;25;1003;1004;1006;1049;2004h\x1b[?25l\x1b=\x1b[>1u\x1b[>4;2m\x1b[3 q\x1b[31m\x1b[?2026h',
  );
  expect(terminal.emulator.modes).toEqual({
    applicationCursor: true,
    applicationKeypad: true,
    bracketedPaste: true,
    focusEvents: true,
    alternateScreen: true,
    mouseTracking: 'any',
    mouseEncoding: 'sgr',
    kittyFlags: 1,
    modifyOtherKeys: 2,
  });
  expect(terminal.emulator.screen.cursor).toMatchObject({ visible: false, shape: 3 });
  reset(terminal);
  terminal.write('new');
  expect(terminal.emulator.modes).toEqual(DEFAULT_MODES);
  expect(terminal.emulator.inFrame).toBe(false);
  expect(terminal.emulator.screen.cursor).toMatchObject({ visible: true, shape: 0 });
  expect(terminal.readAllLines().flatMap(({ row }) => row)).toEqual([
    { text: 'kept', width: 4 },
    { text: 'new', width: 3 },
  ]);
});
