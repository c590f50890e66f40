import { ManualClock } from '../../src/base/clock.ts';
import { Emulator, type TerminalEvent } from '../../src/terminal/emulator.ts';
import type { createSeededRandom } from '../support/random.ts';

export function createTestTerminal(cols = 20, rows = 5, historyLines = 10_000) {
  const clock = new ManualClock();
  const events: TerminalEvent[] = [];
  const emulator = new Emulator({ cols, rows, clock, historyLines, onEvent: (event) => events.push(event) });
  const write = (text: string) => emulator.write(Buffer.from(text));
  const getLineRange = () => [emulator.firstLine, emulator.screenTop + emulator.rows] as const;
  return {
    emulator,
    clock,
    events,
    write,
    /** Writes `query` to the emulator and returns its replies. */
    sendQuery(query: string) {
      events.length = 0;
      write(query);
      return events.map((event) => (event.type === 'reply' ? event.data : '')).join('');
    },
    getScreenRows: () => Array.from({ length: emulator.rows }, (_, y) => emulator.screen.getText(y)),
    getHistoryRows: () => emulator.readText(emulator.firstLine, emulator.screenTop).map(({ text }) => text),
    readAllLines: () => emulator.readLines(...getLineRange()),
    /** Returns the text of the history and the screen, with wrapped rows joined. */
    readAllText: () =>
      emulator
        .readText(...getLineRange())
        .map(({ text, wrapped }, index) => (wrapped || index === 0 ? text : `\n${text}`))
        .join('')
        .replace(/ +$/gm, '')
        .trimEnd(),
  };
}

type Random = ReturnType<typeof createSeededRandom>;

const TEXT_SAMPLES = [
  'a',
  'word ',
  '   ',
  'some longer text 12',
  '漢字',
  '한',
  'é',
  'e\u0301',
  '😀',
  '❤️',
  '👨‍👩‍👧',
  '🇯🇵',
  '1️⃣',
  '𝒳',
  '─',
];
const STYLES = [
  '',
  '0',
  '1',
  '2;3',
  '22',
  '31',
  '92',
  '44',
  '105',
  '7',
  '9;53',
  '39',
  '49',
  '38;5;200',
  '48;5;17',
  '38;2;1;2;3',
  '1;48;2;250;128;0;3',
  '4',
  '4:3',
  '24',
  '58;5;9',
  '59',
  '38:2::9:8:7',
  '38;5',
  '38;2;300;1',
  '0;1;35',
  '23;27',
  '48;2;1;2;300;1',
  '38;5;999;48;5',
  '99999999999',
  '1;'.repeat(20),
  '98',
  ';31',
];

/** Generates styled text and line endings, like the output of a shell command. */
export function generateText(random: Random, fragmentCount: number): string {
  return Array.from({ length: fragmentCount }, () => {
    if (random.nextBoolean(0.15)) return '\r\n';
    if (random.nextBoolean(0.2)) return `\x1b[${random.pickItem(STYLES)}m`;
    if (random.nextBoolean(0.03)) return `\x1b]8;;${random.pickItem(['', '', 'https://example.com/é'])}\x1b\\`;
    return random.pickItem(TEXT_SAMPLES);
  }).join('');
}

/** Generates a mix of text, control characters and escape sequences. */
export function generateOutput(random: Random, fragmentCount: number): string {
  const pickCount = () => random.pickItem(['', '0', '1', '2', '3', '7', '40']);
  const generators = [
    () => generateText(random, 6),
    () => generateText(random, 12),
    () => random.pickItem(['\n', '\r', '\b', '\t', '\u0301', '\u200d', '\x7f', '\x0e', '\x0f', '\x18']),
    () => `\x1b[${pickCount()}${random.pickItem([...'@ABCDEFGIJKLMPSTXZbd'])}`,
    () => `\x1b[${pickCount()};${pickCount()}${random.pickItem([...'HHr'])}`,
    () =>
      `\x1b${random.pickItem(['7', '8', 'D', 'E', 'M', 'M', '(0', '(B', '(B', '[r', '[4h', '[4l', '[4l', '[20h', '[20l', '[2 @', '[1"q', '[0"q', '[?K'])}`,
    () => `\x1b[?${random.pickItem([1, 6, 7, 7, 25, 45, 1000, 1006, 1049, 47, 2004])}${random.pickItem([...'hl'])}`,
    () =>
      random.nextBoolean(0.1)
        ? `\x1b${random.pickItem(['c', '#8', '[!p', '[>1u', '[<u', '[5 q', ']2;title\x07'])}`
        : '',
  ];
  return Array.from({ length: fragmentCount }, () => random.pickItem(generators)()).join('');
}

/** Returns the context of the first difference, if any, because a full diff of long values takes minutes. */
export function findDifference(actual: unknown, expected: unknown) {
  const [a, b] = [JSON.stringify(actual), JSON.stringify(expected)];
  if (a === b) return undefined;
  let index = 0;
  while (a[index] === b[index]) index++;
  const getContext = (text: string) => text.slice(Math.max(0, index - 150), index + 150);
  return { actual: getContext(a), expected: getContext(b) };
}

export const SEEDS = Array.from({ length: Number(process.env.SEEDS ?? 60) }, (_, seed) => seed);
