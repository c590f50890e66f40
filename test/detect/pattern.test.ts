import { expect, test } from 'vitest';
import { compilePattern } from '../../src/detect/pattern.ts';
import { createSeededRandom } from '../support/random.ts';

const raw = String.raw;

test.each([
  ['(?i)allow', 'ALLOW', 'deny'],
  ['a(?i)b', 'aB', 'AB'],
  ['(?i:a)b', 'Ab', 'AB'],
  ['(?m)^b$', 'a\nb\nc', 'a\rb\rc'],
  ['(?s)a.b', 'a\nb', 'ab'],
  ['a.b', 'a\u2028b', 'a\nb'],
  [raw`(?m)\Aa\z`, 'a', 'a\n'],
  [raw`^[\x{2800}-\x{28FF}] `, '⠋ x', 'x ⠋ '],
  [raw`\u2800\u{1F311}`, '⠀🌑', '⠀🌒'],
  [raw`^\w+\b`, 'éclair', ' x'],
  [raw`\bclair`, 'a clair', 'éclair'],
  [raw`^\d$`, '٣', 'x'],
  [raw`\p{Greek}\pL\PL`, 'λa1', 'aa1'],
  ['[[:alpha:]&&[^x]]', 'a', 'x'],
  ['(?x) a b # comment', 'ab', 'a b'],
  [raw`(?P<n>\-\#)]}`, '-#]}', '-#'],
  ['(?U)^a{2,3}?$', 'aaa', 'aaaa'],
  ['^a|b', 'xb', 'xa'],
])('%s', (source, matchingText, nonMatchingText) => {
  const pattern = compilePattern(source);
  expect([pattern.test(matchingText), pattern.test(nonMatchingText)]).toEqual([true, false]);
});

test.each([
  ['(a', 'not closed'],
  ['[a', 'not closed'],
  ['a)', 'unmatched ")"'],
  ['*a', 'nothing to repeat'],
  ['(?=a)', 'look-ahead'],
  [raw`(a)\1`, 'back-references'],
  [raw`\p{Nonsense}`, 'unknown class'],
  ['(a{1000}){1000}', 'too large'],
  ['((){99999}){99999}', 'too large'],
  [`${'('.repeat(500)}a${')'.repeat(500)}`, 'nested too deeply'],
  ['a'.repeat(9000), 'at most'],
])('an invalid pattern is rejected with its cause (%#)', (source, cause) => {
  expect(() => compilePattern(source)).toThrow(cause);
});

test('patterns that cause catastrophic backtracking in other engines terminate', () => {
  for (const source of ['^(a+)+$', '(a|aa)*b', '(.*)*x']) {
    expect(compilePattern(source).test(`${'a'.repeat(100_000)}!`)).toBe(false);
  }
});

test('random patterns agree with RegExp', () => {
  const random = createSeededRandom(7);
  const generateAtom = (depth) =>
    depth > 0 && random.nextBoolean(0.3)
      ? `(?:${generateAlternation(depth - 1)})`
      : random.pickItem(['a', 'b', '.', '[ab]', '[^a]', raw`\s`]);
  const generateTerm = (depth) =>
    random.nextBoolean(0.15)
      ? random.pickItem(['^', '$', raw`\b`])
      : generateAtom(depth) + random.pickItem(['', '', '*', '+', '?', '{2}', '{1,2}']);
  const generateList = (maxLength, createItem) => Array.from({ length: random.nextInt(1, maxLength) }, createItem);
  const generateAlternation = (depth) =>
    generateList(2, () => generateList(3, () => generateTerm(depth)).join('')).join('|');
  for (let iteration = 0; iteration < 400; iteration++) {
    const source = generateAlternation(2);
    const pattern = compilePattern(source);
    for (const text of generateList(8, () =>
      generateList(6, () => random.pickItem(['a', 'b', ' ', '\n', ''])).join(''),
    )) {
      expect(pattern.test(text), JSON.stringify([source, text])).toBe(new RegExp(source).test(text));
    }
  }
});

test('a pattern that needs more DFA states than the budget allows still matches exactly', () => {
  const { pickItem } = createSeededRandom(1);
  const pattern = compilePattern('[a-f].{40}ERROR');
  for (let index = 0; index < 200; index++) {
    const line = `${Array.from({ length: 600 }, () => pickItem([...'0123456789abcdef'])).join('')}ERROR`;
    expect(pattern.test(line), line).toBe(/[a-f].{40}ERROR/.test(line));
  }
});
