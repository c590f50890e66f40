/** Property tests for the small parsers, on seeded random input. */
import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { ManualClock } from '../src/base/clock.ts';
import { parseConfig } from '../src/config/options.ts';
import { parseTmuxScript } from '../src/config/tmux-script.ts';
import { readEnvFile } from '../src/host/fs/env-file.ts';
import { LineSplitter } from '../src/protocol/wire.ts';
import { fillCommand } from '../src/queue/core/shell-template.ts';
import { DEFAULT_MODES } from '../src/screen/frames.ts';
import { InputDecoder } from '../src/screen/input/decoder.ts';
import { encodeKey } from '../src/screen/input/encode.ts';
import { formatKey, parseKey } from '../src/screen/input/key.ts';
import { findShift } from '../src/server/agents/transcript.ts';
import { createSeededRandom } from './support/random.ts';
import { createScratchDirectory } from './support/scratch.ts';

const SPECIAL_CHARACTERS = [...'ab é😀 \t\'"\\$`#;&|(){}[]=*\n'];
const generateList = (random, maxLength, createItem) =>
  Array.from({ length: random.nextInt(0, maxLength) }, createItem);
const generateText = (random, maxLength = 20) =>
  generateList(random, maxLength, () => random.pickItem(SPECIAL_CHARACTERS)).join('');
const forEachSeed = (seedCount, checkProperty) => {
  for (let seed = 0; seed < seedCount; seed++) checkProperty(createSeededRandom(seed));
};

function splitIntoChunks(random, bytes) {
  const offsets = [0, ...generateList(random, 8, () => random.nextInt(0, bytes.length)), bytes.length].sort(
    (a, b) => a - b,
  );
  return offsets.slice(1).map((end, index) => bytes.subarray(offsets[index], end));
}

function decodeChunks(chunks) {
  const events = [];
  const clock = new ManualClock();
  const decoder = new InputDecoder(clock, (event) => events.push(event));
  for (const chunk of chunks) decoder.push(chunk);
  clock.advance(10_000);
  return events;
}

test('terminal input decodes identically for any chunk boundaries', () => {
  const inputs = [
    'a',
    'é',
    '😀',
    '\r',
    '\x1b[A',
    '\x1bOP',
    '\x1b[13;2u',
    '\x1b[27;5;9~',
    '\x1b[<0;12;7M',
    '\x1b[I',
    '\x1b[200~x\ny\x1b[201~',
  ];
  forEachSeed(300, (random) => {
    const sentInputs = generateList(random, 12, () => random.pickItem(inputs));
    const bytes = Buffer.from(sentInputs.join(''));
    expect(decodeChunks([bytes])).toHaveLength(sentInputs.length);
    expect(decodeChunks(splitIntoChunks(random, bytes))).toEqual(decodeChunks([bytes]));
  });
});

test('a key sent in the kitty protocol is read back as that key', () => {
  forEachSeed(300, (random) => {
    const modifiers = ['ctrl+', 'alt+', 'shift+'].filter(() => random.nextBoolean(0.4)).join('');
    const key = parseKey(
      modifiers + random.pickItem(['a', 'z', 'enter', 'tab', 'up', 'home', 'pagedown', 'f5', 'backspace']),
    );
    const events = decodeChunks([Buffer.from(encodeKey(key, { ...DEFAULT_MODES, kittyFlags: 1 }))]);
    expect(events.map((event) => formatKey(event.key))).toEqual([formatKey(key)]);
  });
});

test('lines are identical for any chunk boundaries', () => {
  forEachSeed(200, (random) => {
    const text = generateText(random, 60);
    const lines = [];
    const splitter = new LineSplitter(1000, (line) => lines.push(line));
    for (const chunk of splitIntoChunks(random, Buffer.from(`${text}\n`))) splitter.push(chunk);
    expect(lines).toEqual(text.split('\n'));
  });
});

test('an env file round-trips its values, and other input is parsed or rejected with a line number', () => {
  const path = join(createScratchDirectory(), 'env');
  const parseEnvText = (text) => {
    writeFileSync(path, text);
    return readEnvFile(path);
  };
  forEachSeed(200, (random) => {
    const env = Object.fromEntries(generateList(random, 5, (_, index) => [`V${index}`, generateText(random)]));
    const lines = Object.entries(env).map(
      ([name, value]) => `${random.pickItem(['', 'export '])}${name}="${value.replace(/["\\$]/g, '\\$&')}" # note`,
    );
    expect(
      parseEnvText(random.pickItem(['', '\ufeff']) + lines.join(random.pickItem(['\n', '\r\n', '\n \n']))),
    ).toEqual(env);
    try {
      parseEnvText(`A=${generateText(random)}`);
    } catch (error) {
      expect(error.message).toMatch(/env:\d+: /);
    }
  });
  for (const filler of [' ', 'a ', '\\']) expect(() => parseEnvText(`A=${filler.repeat(400_000)}\n"`)).toThrow('env:2');
});

test('a corrupted config is parsed or rejected with a line number', () => {
  const validConfig =
    '[terminal]\nshell = ["zsh", "-l"]\n[keys]\nzoom = "alt+z"\n[[on_event]]\nevent = "tab.closed"\ncommand = ["a"]\n';
  const errorMessages = [];
  forEachSeed(500, (random) => {
    const offset = random.nextInt(0, validConfig.length);
    try {
      parseConfig(
        'config',
        validConfig.slice(0, offset) + generateText(random, 3) + validConfig.slice(offset + random.nextInt(0, 3)),
      );
    } catch (error) {
      errorMessages.push(error.message);
    }
  });
  expect(errorMessages.length).toBeGreaterThan(200);
  expect(errorMessages.filter((message) => !/^config:\d+: /.test(message))).toEqual([]);
});

test("a queue's item reaches a command as one argument, however the placeholder is quoted", () => {
  forEachSeed(40, (random) => {
    const item = generateText(random);
    const { script, env } = fillCommand(`printf '<%s>' {{item}} "{{item}}" '{{item}}'`, () => item);
    expect(execFileSync('/bin/sh', ['-c', script], { env, encoding: 'utf8' })).toBe(`<${item}>`.repeat(3));
  });
});

test('a quoted argument of a tmux script round-trips', () => {
  forEachSeed(200, (random) => {
    const args = ['set', ...generateList(random, 4, () => generateText(random))];
    const quotedArgs = args.map((arg) => `"${arg.replace(/["\\$]/g, '\\$&').replaceAll('\n', '\\n')}"`);
    const context = { getVariable: () => undefined, isConditionTrue: () => false };
    expect(parseTmuxScript(quotedArgs.join(' '), context)).toEqual([{ line: 1, commands: [args] }]);
  });
});

test('the distance that a transcript has scrolled is found between a fixed header and footer', () => {
  forEachSeed(200, (random) => {
    const transcript = Array.from({ length: 60 }, (_, index) =>
      index % 2 && random.nextBoolean(0.5) ? '' : `line ${index}`,
    );
    const buildScreen = (top) => ['header', ...transcript.slice(top, top + 20), '', '> input'];
    const rows = random.nextInt(1, 10);
    expect(findShift(buildScreen(30), buildScreen(30 - rows))?.rows).toBe(rows);
  });
});
