import { expect, test } from 'vitest';
import { parseTmuxScript, TmuxSyntaxError } from '../../src/config/tmux-script.ts';
import { createSeededRandom } from '../support/random.ts';

const CONTEXT = {
  getVariable: (name) => ({ HOME: '/home/user', EDITOR: 'vi' })[name],
  isConditionTrue: (format) => format.includes('yes'),
};
const parseCommands = (source) => parseTmuxScript(source, CONTEXT).flatMap(({ commands }) => commands);

test.each([
  ['set -g a#b c # comment', [['set', '-g', 'a#b', 'c']]],
  ['a;b ; c', [['a'], ['b'], ['c']]],
  ['bind r source ~/x \\; display "a;b"', [['bind', 'r', 'source', '/home/user/x', ';', 'display', 'a;b']]],
  [`bind '"' a '' "$EDITOR"'$EDITOR' \\$x $1 a~`, [['bind', '"', 'a', '', 'vi$EDITOR', '$x', '$1', 'a~']]],
  ['bind % a %1 \\\\ \\{', [['bind', '%', 'a', '%1', '\\', '{']]],
  ['a \\\n  b "c\\\nd" "e\n   f"', [['a', 'b', 'cd', 'e\nf']]],
  ['a "\\e\\101\\u00e9\\U0001F600\\q"', [['a', '\x1bAé😀q']]],
  ['if x { a "}" { b } # }\n} {c}', [['if', 'x', ' a "}" { b } # }\n', 'c']]],
  ['is_vim="ps | grep"\n%hidden N=2\nif "$is_vim" $N', [['if', 'ps | grep', '2']]],
  ['%if #{==:#{a},no}\na\n%elif "yes"\nb\n%if no\nc\n%endif\n%else\nd\n%endif', [['b']]],
  ['%if no\nN=1\n%if yes\na\n%endif\n%endif\n%if yes b "$N" %else c %endif', [['b', '']]],
  ['\ufeffa \\\r\n b\r\n\r\nc\r\n', [['a', 'b'], ['c']]],
])('%j is parsed', (source, expected) => expect(parseCommands(source)).toEqual(expected));

test('a sequence has the line on which it starts', () => {
  const sequences = parseTmuxScript('# a\\\nb\nc {\n}; d\ne', CONTEXT);
  expect(sequences.map(({ line, commands }) => [line, commands.length])).toEqual([
    [3, 2],
    [5, 1],
  ]);
});

test.each(['a {', 'a }', '%if yes\na', '%endif', 'a \\8\\1', 'a \\u12', '{'.repeat(5000)])(
  'syntax error %# is thrown',
  (source) => expect(() => parseCommands(source)).toThrow(TmuxSyntaxError),
);

test('escaped arguments are parsed back, and random text is parsed or refused', () => {
  const { pickItem, nextInt } = createSeededRandom(1);
  const tokens = [...' \n;{}"\'\\#$~=%x', '%if', '%endif', '#{', 'é'];
  const generateText = () => Array.from({ length: nextInt(1, 12) }, () => pickItem(tokens)).join('');
  for (let iteration = 0; iteration < 2000; iteration++) {
    const text = generateText();
    const escaped = text.replace(/\W/g, (character) => (character === '\n' ? '\\n' : `\\${character}`));
    expect(parseCommands(`a ${escaped} "${escaped}"`)).toEqual([['a', text, text]]);
    try {
      parseCommands(text);
    } catch (error) {
      expect(error).toBeInstanceOf(TmuxSyntaxError);
    }
  }
});
