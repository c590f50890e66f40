import { expect, test } from 'vitest';
import { findShownRequest } from '../../src/detect/request/match.ts';
import { parseResetTimeMs } from '../../src/detect/usage/limit-message.ts';
import { buildActionRequests } from '../../src/host/transcripts/action-requests.ts';
import { getTextWidth } from '../../src/screen/cells.ts';
import { toVisibleLines, wrapLine } from '../../src/screen/wrap.ts';
import { createSeededRandom } from '../support/random.ts';

const createText = (random, parts, length) => Array.from({ length }, () => random.pickItem(parts)).join('');

function findCommand(commands, rows, isCut = false) {
  const candidates = commands.map((command) => ({
    request: buildActionRequests({ kind: 'command', command, details: [] }, '/')[0],
  }));
  const dialog = { rows, sentences: rows, screenText: rows.join('\n'), isCut, question: 'Run?', labels: ['Yes', 'No'] };
  return findShownRequest(candidates, dialog)?.candidate.request.text;
}

test('wrapped rows fit the width and concatenate to the line', () => {
  const random = createSeededRandom(1);
  for (let run = 0; run < 500; run++) {
    const line = createText(random, ['a', 'word', ' ', ' ', '世', 'e\u0301', '👍', '👩‍💻'], random.nextInt(0, 80));
    const width = random.nextInt(2, 40);
    const rows = wrapLine(line, width, random.nextBoolean(0.5));
    expect(rows.join('')).toBe(line);
    expect(rows.filter((row) => getTextWidth(row) > width)).toEqual([]);
  }
});

test('characters that would hide or reorder a request are shown as code points', () => {
  expect(toVisibleLines('rm\r\x1b[2K\u202els\r\nb')).toEqual(['rm<U+000D><U+001B>[2K<U+202E>ls', 'b']);
});

test('among pending commands, a dialog gets the one that it shows at any width', () => {
  const random = createSeededRandom(2);
  const createCommand = () =>
    `run ${createText(random, ['make ', 'test ', '&& ', '-f ', '"a b" '], random.nextInt(1, 30))}x`;
  for (let run = 0; run < 300; run++) {
    const command = createCommand();
    const commands = [`${command} && rm -rf precious`, createCommand(), command, `sudo ${command}`];
    const rows = wrapLine(`$ ${command}`, random.nextInt(10, 80)).map((row) => row.trim());
    expect(findCommand(commands, ['', ...rows, ''])).toBe(command);
  }
});

test('a dialog gets no recorded request if it could show another one', () => {
  const start = 'npm run build --workspace packages/server';
  expect(findCommand([start, `${start} && rm -rf precious`], [`$ ${start}`], true)).toBeUndefined();
  expect(findCommand([start], [`$ ${start}`, '&& rm -rf precious'])).toBeUndefined();
  expect(findCommand(['ls'], ['$ ls -R'])).toBeUndefined();
});

test.each([
  ['Please try again in 1h59m44s.', '2027-01-07T21:59:44Z'],
  ['Your quota will reset after 2 hours and 5 minutes', '2027-01-07T22:05:00Z'],
  ['retrying in ~2 days attempt #1', '2027-01-09T20:00:00Z'],
  ['try again at 10:41 PM.', '2027-01-07T21:42:00Z'],
  ["You've hit your limit · resets 3pm (America/New_York)", '2027-01-07T20:01:00Z'],
  ['resets 12am', '2027-01-07T23:01:00Z'],
  ['try again at Jan 9th, 2027 8:05 AM', '2027-01-09T07:06:00Z'],
  ['Retrying in 8s (attempt 2)', undefined],
  ['resets Feb 31 at 3pm', undefined],
  ['resets 3pm (No/Where)', undefined],
  ['Please try again later.', undefined],
])('the reset time in "%s"', (message, expectedTime) => {
  expect(parseResetTimeMs(message, Date.parse('2027-01-07T20:00:00Z'), 'Europe/Berlin')).toBe(
    expectedTime && Date.parse(expectedTime),
  );
});
