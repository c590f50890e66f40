import { appendFileSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { describe, expect, onTestFinished, test } from 'vitest';
import { runSynchronously } from '../../src/base/steps.ts';
import { FORMATS } from '../../src/host/transcripts/formats/index.ts';
import { LiveTranscript } from '../../src/host/transcripts/live-transcript.ts';
import { parseScriptActions } from '../../src/host/transcripts/script-actions.ts';
import { TextQuery } from '../../src/host/transcripts/text-query.ts';
import { TranscriptReader } from '../../src/host/transcripts/transcript-reader.ts';
import { createSeededRandom } from '../support/random.ts';
import { createScratchDirectory } from '../support/scratch.ts';

const getFixturePath = (kind) => join(import.meta.dirname, `../fixtures/transcripts/${kind}.jsonl`);
const readRecords = (kind) =>
  readFileSync(getFixturePath(kind), 'utf8')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));

function openFixture(kind) {
  if (kind !== 'opencode') return { format: `${kind}_jsonl`, id: 'fixture', path: getFixturePath(kind) };
  const path = join(createScratchDirectory(), 'opencode.db');
  const records = readRecords(kind);
  using database = new DatabaseSync(path);
  database.exec(
    'BEGIN; CREATE TABLE message (id, session_id, time_created, data); CREATE TABLE part (id, message_id, data)',
  );
  for (const { table, data, ...columns } of records) {
    const values = [...Object.values(columns), JSON.stringify(data)];
    database.prepare(`INSERT INTO ${table} VALUES (${values.map(() => '?')})`).run(...values);
  }
  database.exec('COMMIT');
  return { format: 'opencode_sqlite', id: records[0].session_id, path };
}

function readTurns(ref) {
  const reader = new TranscriptReader(ref);
  const length = runSynchronously(reader.countTurns());
  return Array.from({ length }, (_, index) => runSynchronously(reader.readTurn(index + 1)));
}

function openLive(ref) {
  const transcript = new LiveTranscript(ref);
  onTestFinished(() => transcript.dispose());
  return transcript;
}

// Gemini CLI waits at its limit in a dialog, and OpenCode was stopped during its countdown.
const LAST_OUTCOMES = { claude: 'limit', codex: 'limit', gemini: undefined, opencode: 'interrupted', pi: 'limit' };

describe.each(Object.entries(LAST_OUTCOMES))('a transcript of %s', (kind, lastOutcome) => {
  test('has the exact text, the calls and the outcome of each turn', () => {
    const turns = readTurns(openFixture(kind));
    expect(turns.map(({ outcome }) => outcome)).toEqual([
      ...['success', 'success', 'success', 'denied', 'interrupted', 'error'],
      lastOutcome,
    ]);
    expect(turns[0].entries.at(-1)).toMatchObject({ role: 'assistant', text: 'Use `zebra`:\n\n```js\nsame();\n```' });
    expect(turns[1].entries).toMatchObject([
      { role: 'user', text: 'run rm -rf old && echo cleaned' },
      { role: 'tool', text: '$ rm -rf old && echo cleaned', status: 'ok', output: expect.stringContaining('cleaned') },
      { role: 'assistant', text: 'All done.' },
    ]);
    expect(turns[2].entries[1].text).toContain('+export const item3 = 3;');
  });

  test('is searched with the same result as a plain scan of its turns', () => {
    const ref = openFixture(kind);
    const texts = readTurns(ref).map(({ entries, message = '' }) =>
      entries.flatMap(({ text, output = '' }) => [text, output, message]),
    );
    const random = createSeededRandom(1);
    for (let run = 0; run < 60; run++) {
      const line = random.pickItem(texts.flat().flatMap((text) => text.split('\n').filter((row) => row.length > 8)));
      const start = random.nextInt(0, line.length - 8);
      const query = line.slice(start, start + random.nextInt(8, 30)).toUpperCase();
      const matches = runSynchronously(new TranscriptReader(ref).search(new TextQuery(query), 100, 0));
      const expectedTurns = texts.flatMap((turnTexts, index) =>
        turnTexts.some((text) => text.toUpperCase().includes(query)) ? index + 1 : [],
      );
      expect(new Set(matches.map(({ turn }) => turn)), query).toEqual(new Set(expectedTurns));
    }
  });

  test('yields no exception if a value has another type', () => {
    const ref = openFixture(kind);
    const records = [];
    const visit = (_, readRecord) => records.push(readRecord()) > 0;
    runSynchronously(FORMATS[ref.format].store.scan(ref, { from: 0, visit }));
    const random = createSeededRandom(2);
    const mutate = (_, value) => (random.nextBoolean(0.1) ? random.pickItem([null, 1, 'x', [], [null], {}]) : value);
    for (let run = 0; run < 2000; run++) {
      const record = JSON.parse(JSON.stringify(random.pickItem(records), mutate));
      for (const { timeMs } of FORMATS[ref.format].parseRecord(record, ref)) expect(timeMs).not.toBeNaN();
    }
  });
});

test.each(['claude', 'codex', 'gemini', 'pi'])('%s: appends of any size give the same last turn and usage', (kind) => {
  const wholeTranscript = openLive(openFixture(kind));
  do wholeTranscript.update();
  while (wholeTranscript.isBehind);
  const bytes = readFileSync(getFixturePath(kind));
  const path = join(createScratchDirectory(), 'growing.jsonl');
  const transcript = openLive({ ...wholeTranscript.ref, path });
  const random = createSeededRandom(3);
  for (let position = 0; position < bytes.length;) {
    const end = position + random.nextInt(1, 900);
    appendFileSync(path, bytes.subarray(position, end));
    transcript.update();
    position = end;
  }
  for (let count = 0; count < 3; count++) transcript.update();
  expect(transcript.turn.describe(1)).toEqual(wholeTranscript.turn.describe(1));
  expect(transcript.usage).toEqual({ ...wholeTranscript.usage, model: expect.any(String) });
});

test('CRLF, blank lines, a damaged record and a record longer than a chunk leave the other turns whole', () => {
  const path = join(createScratchDirectory(), 'damaged.jsonl');
  const longRecord = JSON.stringify({ type: 'custom', data: 'x'.repeat(600_000) });
  const text = readFileSync(getFixturePath('pi'), 'utf8').replaceAll('\n', '\r\n\r\n');
  writeFileSync(path, `{"role":"user\n${longRecord}\n${text}{"unfinished`);
  expect(readTurns({ format: 'pi_jsonl', id: 'damaged', path })).toEqual(readTurns(openFixture('pi')));
});

test('a script is split into its calls only if every input is a constant', () => {
  const listCommands = (script) => parseScriptActions('exec', script).map(({ command }) => command);
  expect(
    listCommands(
      `const a = "x"; await tools.exec_command({ cmd: \`ls \${a}\` }); tools.exec_command({ cmd: "b" + a })`,
    ),
  ).toEqual(['ls x', 'bx']);
  for (const script of [
    'let a = "ls"; tools.exec_command({ cmd: a })',
    'const a = { cmd: "ls" }; a.cmd = "rm"; tools.exec_command(a)',
    'const a = "ls"; ((a) => tools.exec_command({ cmd: a }))("rm")',
    'const a = a; tools.exec_command({ cmd: a })',
    'tools.exec_command({ cmd: "ls", ...other })',
    'tools.exec_command({ cmd: "ls" ',
  ])
    expect(parseScriptActions('exec', script)).toEqual([{ kind: 'tool', name: 'exec', input: script }]);
});
