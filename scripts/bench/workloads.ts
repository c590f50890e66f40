/** Generates the panes' output, which is identical on every run. */
import { createSeededRandom } from '../../test/support/random.ts';

type Random = ReturnType<typeof createSeededRandom>;

const WORDS =
  'const return await import error warning passed failed src/server/pane.ts 200 404 0x1f3a build test the of and to in value result function compiling module cache request 12ms ok -> => { } = 2027-01-03'.split(
    ' ',
  );
const WIDE_WORDS = '漢字 端末 多重化 テスト 日本語の文章 한국어 中文输出 😀 🚀 ✅ 🎉 done 42'.split(' ');
const LINE_LENGTH = 100;
const FLOOD_BYTES = 12 * 1024 * 1024;
/** A size that fits in the pane of every multiplexer. */
const REDRAW_SIZE = { cols: 160, rows: 45 };

function generateLine(
  random: Random,
  words: string[],
  length: number,
  applyStyle = (word: string): string => word,
): string {
  const parts: string[] = [];
  for (let usedLength = 0; usedLength < length - 20;) {
    const word = random.pickItem(words);
    usedLength += word.length + 1;
    parts.push(applyStyle(word));
  }
  return parts.join(' ');
}

/** Generates a line in which 40% of the words have a 16-colour, 256-colour or 24-bit style. */
function generateColouredLine(random: Random, length = LINE_LENGTH): string {
  return generateLine(random, WORDS, length, (word) => {
    if (random.nextBoolean(0.6)) return word;
    const colourValue = random.nextInt(16, 231);
    const styles = [
      `3${random.nextInt(1, 6)}`,
      `1;3${random.nextInt(1, 6)}`,
      `38;5;${colourValue}`,
      `38;2;${colourValue};120;200`,
    ];
    return `\x1b[${random.pickItem(styles)}m${word}\x1b[0m`;
  });
}

const CHUNK_GENERATORS = {
  plain: (random: Random) => `${generateLine(random, WORDS, LINE_LENGTH)}\n`,
  coloured: (random: Random) => `${generateColouredLine(random)}\n`,
  wide: (random: Random) => `${generateLine(random, WIDE_WORDS, LINE_LENGTH * 0.7)}\n`,
  redraws: (random: Random) =>
    Array.from(
      { length: REDRAW_SIZE.rows },
      (_, y) => `\x1b[${y + 1};1H${generateColouredLine(random, REDRAW_SIZE.cols)}\x1b[K`,
    ).join(''),
};
export type TextKind = keyof typeof CHUNK_GENERATORS;

export function generateLines(kind: TextKind, lineCount: number): string[] {
  const random = createSeededRandom(lineCount);
  return Array.from({ length: lineCount }, () => CHUNK_GENERATORS[kind](random));
}

const floodCache = new Map<TextKind, Buffer>();

export function generateFlood(kind: TextKind): Buffer {
  const cached = floodCache.get(kind);
  if (cached) return cached;
  const random = createSeededRandom(1);
  const chunks: Buffer[] = [];
  for (let size = 0; size < FLOOD_BYTES; size += chunks.at(-1)?.length ?? 0)
    chunks.push(Buffer.from(CHUNK_GENERATORS[kind](random)));
  floodCache.set(kind, Buffer.concat(chunks));
  return generateFlood(kind);
}

/** The command of an idle pane. */
export const IDLE_COMMAND = 'exec sleep 3600';
