import { expect, test } from 'vitest';
import { ACTION_NAMES, ACTIONS } from '../../src/config/bindings.ts';
import { getTextWidth } from '../../src/screen/cells.ts';
import { ScreenMirror } from '../../src/screen/frames.ts';
import { formatKey } from '../../src/screen/input/key.ts';
import { toPhysicalKey } from '../../src/screen/input/layouts.ts';
import { readCharacter, readCsi } from '../../src/screen/input/sequences.ts';
import { Transcript } from '../../src/screen/text/transcript.ts';
import { findWordRange, listTokens } from '../../src/screen/text/words.ts';
import { getActionAlias } from '../../src/tui/actions/synonyms.ts';
import { rankItems } from '../../src/tui/overlays/fuzzy.ts';
import { createSeededRandom } from '../support/random.ts';
import { createTestTerminal } from '../terminal/support.ts';

test.each([
  ['コミット3ce2995を確認してください。', '3ce2995'],
  ['コミット3ce2995を確認してください。', '確認'],
  ['(see 3ce2995), then', '3ce2995'],
  ['failed in "src/a-b/c.test.ts:12:3".', 'src/a-b/c.test.ts:12:3'],
  ['[x](https://example.com/a_(b)?c=1,2).', 'https://example.com/a_(b)?c=1,2'],
  ['詳細はhttps://example.com/abcを参照', 'https://example.com/abc'],
  ['open ~/文書/メモ.txt now', '~/文書/メモ.txt'],
  ["│it's done.│", "it's"],
])('a double click in %s selects %s', async (line, expected) => {
  const { write, emulator } = createTestTerminal(30, 5);
  write(line);
  const mirror = new ScreenMirror();
  mirror.apply(emulator.createFrameDiffer().getNextFrame());
  const transcript = new Transcript(mirror, async (from, count) => ({
    from,
    lines: emulator.readLines(from, from + count),
  }));
  await transcript.loadLines(0, 4);
  const x = getTextWidth(line.split(expected)[0]) + 1;
  expect(await transcript.readText(...findWordRange(transcript, { line: 0, x }))).toBe(expected);
});

test('tokens are ordered, disjoint substrings of their line', () => {
  const random = createSeededRandom(1);
  const fragments = ['http://', 'a', '/', '.', '(', ')', ' ', '漢', "'", ':', '1', '😀'];
  for (let iteration = 0; iteration < 300; iteration++) {
    const line = Array.from({ length: 30 }, () => random.pickItem(fragments)).join('');
    let end = 0;
    for (const { text, index } of listTokens(line)) {
      expect(index >= end && text.length > 0 && line.startsWith(text, index)).toBe(true);
      end = index + text.length;
    }
  }
});

test.each([
  ['с', 'c'],
  ['Ч', 'shift+x'],
  ['х', '['],
  ['ψ', 'c'],
  ['ב', 'c'],
  ['ㅊ', 'c'],
  ['é', 'é'],
  ['\x1b[1089::99u', 'c'],
  ['\x1b[2350::99u', 'c'],
  ['\x1b[27;5;1080~', 'ctrl+b'],
])('the physical key of %j is %s', (input, expected) => {
  const { key } = (input[0] === '\x1b' ? readCsi : readCharacter)(Buffer.from(input).toString('latin1'));
  expect(formatKey(toPhysicalKey(key))).toBe(expected);
});

test('the palette finds commands by their usual terms, and matches no scattered letters', () => {
  const search = (query) =>
    rankItems(ACTION_NAMES, query, (name) => `${ACTIONS[name].summary} ${getActionAlias(name)}`);
  expect(search('merge')[0]).toBe('land_branch');
  expect(search('merge')).not.toContain('toggle_mute');
  expect(search('review')).toContain('show_diff');
  expect(search('review')).not.toContain('previous_workspace');
  expect(search('kill window')).toEqual(['close_tab']);
  expect(search('newtab')).toEqual(['new_tab']);
  expect(search('splt')).toContain('split_vertical');
});
