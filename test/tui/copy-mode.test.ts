import { expect, test } from 'vitest';
import { ManualClock } from '../../src/base/clock.ts';
import { ScreenMirror } from '../../src/screen/frames.ts';
import { parseKey } from '../../src/screen/input/key.ts';
import { Emulator } from '../../src/terminal/emulator.ts';
import { CopyMode } from '../../src/tui/history/copy-mode.ts';
import { Scrollback } from '../../src/tui/history/scrollback.ts';
import { TextField } from '../../src/tui/overlays/text-field.ts';

const PANE_LINES = [
  'foo.bar  baz',
  '  漢字 and 😀 here',
  '',
  'a line that is long enough to wrap',
  'One two',
  'one more',
  'last',
];

/** Presses `keys` in copy mode in a 20x3 pane, and returns the copied text and the notices. */
async function runCopyMode(keys: string) {
  const emulator = new Emulator({ cols: 20, rows: 3, clock: new ManualClock(), historyLines: 100, onEvent() {} });
  emulator.write(Buffer.from(PANE_LINES.join('\r\n')));
  const mirror = new ScreenMirror();
  mirror.apply(emulator.createFrameDiffer().getNextFrame());
  const view = new Scrollback(mirror, async (from, lineCount) => ({
    from,
    lines: emulator.readLines(from, from + lineCount),
  }));
  const outputs = [];
  const mode = new CopyMode({
    exit() {},
    copy: (text) => outputs.push(text),
    showNotice: (text) => outputs.push(text),
  });
  for (const key of keys.split(' ')) await mode.handleKey(view, parseKey(key));
  return outputs.join('|');
}

test.each([
  ['g v e y', 'foo'],
  ['g v E y', 'foo.bar'],
  ['g 3 w v $ y', 'baz'],
  ['g j ^ v l y', '漢字'],
  ['g j $ v b b y', '😀 here'],
  ['g v t b y', 'foo.'],
  ['g } j V j y', PANE_LINES[3]],
  ['g } j 4 w v e y', 'long'],
  ['g ctrl+v j 2 l y', 'foo\n  漢'],
  ['G 0 v 2 k y', 'One two\none more\nl'],
  ['? o n e enter n y', 'One two'],
  ['? O n e enter n y', 'One two'],
  ['g / g space e n o u g h enter v 3 e y', 'g enough to wrap'],
  ['/ z z enter', 'No match for “zz”'],
  ['g V G y', PANE_LINES.join('\n')],
])('%s', async (keys, expected) => {
  expect(await runCopyMode(keys)).toBe(expected);
});

test('a text field edits whole graphemes, and strips control characters from a paste', () => {
  const field = new TextField();
  field.insert('one\x1b\r\ntwo 👩‍👩‍👧e\u0301');
  for (const key of 'left backspace ctrl+w x ctrl+a delete'.split(' ')) field.handleKey(parseKey(key));
  expect(field.value).toBe('ne xe\u0301');
});
