import { expect, test } from 'vitest';
import { PasteEcho } from '../../src/core/paste-echo.ts';

const LONG_TEXT = 'Rename the parser module, update every import, and then run the complete test suite';

test.each([
  ['the text', 'fix the bug', 'fix the bug', 'complete'],
  ['wrapped text', LONG_TEXT, LONG_TEXT.replace('test suite', 'te\nst suite'), 'complete'],
  ['the end of a scrolled text', LONG_TEXT, LONG_TEXT.slice(40), 'complete'],
  ['a placeholder', LONG_TEXT, '[Pasted text #1]', 'complete'],
  ['a command whose prefix became the prompt glyph', '!ls -l', 'ls -l', 'complete'],
  ['text without letters', '???', '???', 'complete'],
  ['the start of a text that is still arriving', LONG_TEXT, LONG_TEXT.slice(0, 30), 'partial'],
  ['a short text whose start was discarded', 'do not delete it', 'delete it', 'partial'],
  ['nothing', 'fix the bug', '', 'absent'],
])('a box that shows %s', (_, text, draft, expected) => {
  expect(new PasteEcho(text, 'title\n> ').classify(draft, `title\n> ${draft}`)).toBe(expected);
});

test.each([
  ['a new copy of the text', undefined, 'title\ngo on\n> go on', 'complete'],
  ['only the earlier copy', undefined, 'title\ngo on\n> ', 'absent'],
  ['a dim placeholder in the box', '', 'title\ngo on\n> [Pasted 3 lines]', 'complete'],
  ['the text in a dialog above an empty box', '', 'title\ngo on\nOther: go on\n> ', 'absent'],
])('a screen that shows %s', (_, draft, screen, expected) => {
  expect(new PasteEcho('go on', 'title\ngo on\n> ').classify(draft, screen)).toBe(expected);
});

test('a numbered placeholder is complete even if its number occurs in the text', () => {
  const echo = new PasteEcho(`#1 of 13\n${'a line of context\n'.repeat(40)}`, '');
  expect([echo.classify('📄 #1', ''), echo.classify('#1', '')]).toEqual(['complete', 'partial']);
});
