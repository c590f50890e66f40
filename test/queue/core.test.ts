import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { buildApprovalEntries, buildResultEntries, findNextStart } from '../../src/queue/core/decide.ts';
import { parseLessons, parseVerdict } from '../../src/queue/core/prompts.ts';
import { fillCommand } from '../../src/queue/core/shell-template.ts';
import { QueueState } from '../../src/queue/core/state.ts';
import { readTasks } from '../../src/queue/input/read.ts';

const buildTaskTable = (id, extraKeys = '') => `[[task]]\nid = "${id}"\nprompt = "go"\n${extraKeys}\n`;

function simulateQueue(text) {
  const { settings, tasks } = readTasks('t.toml', text);
  const state = new QueueState(settings, tasks);
  const applyEntries = (entries, nowMs) => entries.map((entry) => state.apply({ ...entry, at: nowMs }));
  return {
    state,
    applyEntries,
    startNextTask(nowMs) {
      const entry = findNextStart(state, nowMs);
      if (entry) applyEntries([entry], nowMs);
      return entry && `${entry.id} ${entry.agent}`;
    },
    endTask: (id, type, nowMs) =>
      applyEntries(buildResultEntries(state, state.jobs.get(id), { type, reason: type }, nowMs), nowMs),
  };
}

test.each([
  [buildTaskTable('a', 'after = "b"') + buildTaskTable('b', 'after = ["a"]'), 't.toml:4: a cycle: a → b → a'],
  [
    buildTaskTable('build') + buildTaskTable('b', 'after = "biuld"'),
    't.toml:8: "b" is after "biuld", which is not a task id; did you mean "build"?',
  ],
  [buildTaskTable('a') + buildTaskTable('A'), 't.toml:6: duplicate id "A"'],
  [buildTaskTable('a', 'retrys = 1'), 't.toml:4: unknown key "task[1].retrys"; did you mean "retries"?'],
  [buildTaskTable('a', 'timeout = "soon"'), 't.toml:4: task[1].timeout: must be a time'],
  [buildTaskTable('a', 'command = "true"'), 't.toml:1: task[1]: give either prompt or command'],
  [buildTaskTable('../a'), 't.toml:2: task[1].id: must be up to 100'],
  [
    buildTaskTable('a') + buildTaskTable('b', 'check = "echo {{result.a}}"'),
    't.toml:8: "b" uses {{result.a}}, so it must be after "a"',
  ],
])('an invalid file is rejected with the line number: %#', (text, message) => {
  expect(() => readTasks('t.toml', text)).toThrow(message);
});

test('an item keeps its id when the file is edited, and may not appear twice', () => {
  const parseTaskIds = (text) => readTasks('items', text, { prompt: '{{item}}' }).tasks.map(({ id }) => id);
  expect(parseTaskIds('\ufeff b \r\n\r\na').reverse()).toEqual(parseTaskIds('a\nb\n'));
  expect(parseTaskIds('é'.normalize('NFD'))).toEqual(parseTaskIds('é'));
  expect(() => parseTaskIds('a\n\na')).toThrow('items:3: duplicate item "a"');
});

test('a value expands to one argument and is never shell syntax, however its placeholder is quoted', () => {
  const value = `a  'b' "c" $(echo d) \`echo e\` \\ * ; & \n $HOME {{id}} $&`;
  const placeholderForms = [
    '{{item}}',
    '"{{item}}"',
    "'{{item}}'",
    '"$(printf %s {{item}})"',
    `"$(printf %s '{{item}}')"`,
  ];
  const { script, env } = fillCommand(`# it's\n: \\" "'"; printf '%s\\0' ${placeholderForms.join(' ')}`, () => value);
  expect(execFileSync('/bin/sh', ['-c', script], { env, encoding: 'utf8' })).toBe(
    `${value}\0`.repeat(placeholderForms.length),
  );
});

test('an open circuit breaker fails tasks over to the next agent, and one task later retries the first agent', () => {
  const settingsToml = 'workers = 9\nagent = ["claude", "codex"]\nbackoff = "1s"\nbreaker_wait = "60s"\n';
  const { startNextTask, endTask } = simulateQueue(
    settingsToml + [...'abcdef'].map((id) => buildTaskTable(id)).join(''),
  );
  expect([startNextTask(0), startNextTask(0)]).toEqual(['a claude', 'b claude']);
  endTask('a', 'provider', 0);
  endTask('b', 'provider', 0);
  expect([startNextTask(999), startNextTask(1000), startNextTask(1000)]).toEqual(['c codex', 'a codex', 'b codex']);
  expect([startNextTask(60_000), startNextTask(60_000)]).toEqual(['d claude', 'e codex']);
  endTask('d', 'ok', 61_000);
  expect(startNextTask(61_000)).toBe('f claude');
  endTask('f', 'limit', 62_000);
  expect(startNextTask(62_000)).toBe('f codex');
});

test('backoff doubles until the retries are exhausted', () => {
  const { state, startNextTask, endTask } = simulateQueue(`backoff = "1s"\n${buildTaskTable('a')}`);
  for (const [beforeDueMs, dueMs] of [
    [undefined, 0],
    [999, 1000],
    [2999, 3000],
  ]) {
    expect([beforeDueMs && startNextTask(beforeDueMs), startNextTask(dueMs)]).toEqual([undefined, 'a claude']);
    endTask('a', 'broke', dueMs);
  }
  expect([state.jobs.get('a').phase, state.hasWork]).toEqual(['failed', false]);
});

test('a late result does not override a cancellation, and a retry requests approval again', () => {
  const { state, applyEntries, startNextTask } = simulateQueue(buildTaskTable('a', 'approve = true'));
  expect(startNextTask(0)).toBeUndefined();
  applyEntries([...buildApprovalEntries(state), { type: 'approve', id: 'a' }], 0);
  startNextTask(0);
  applyEntries([{ type: 'cancel', id: 'a' }, ...buildResultEntries(state, state.jobs.get('a'), { type: 'ok' }, 1)], 1);
  expect(state.jobs.get('a').phase).toBe('cancelled');
  applyEntries([{ type: 'retry', id: 'a' }], 2);
  expect([startNextTask(2), buildApprovalEntries(state).length]).toEqual([undefined, 1]);
});

test('a chain of 10,000 tasks runs in order', () => {
  const ids = Array.from({ length: 10_000 }, (_, index) => `t${index}`);
  const tables = ids.map((id, index) => buildTaskTable(id, index ? `after = "t${index - 1}"` : ''));
  const { state, startNextTask, endTask } = simulateQueue(tables.reverse().join(''));
  const order = ids.map((id) => {
    const startedTask = startNextTask(0);
    endTask(id, 'ok', 0);
    return startedTask;
  });
  expect([order, state.isComplete]).toEqual([ids.map((id) => `${id} claude`), true]);
});

test('verdicts and lessons are parsed in the forms that agents print', () => {
  expect(parseVerdict('I would not write VERDICT: PASS here.\n● **VERDICT:** REJECT')).toBe('REJECT');
  expect(parseVerdict('Looks fine.')).toBeUndefined();
  expect(parseLessons('• Done.\n\n  LESSON: use the\n  cache\n  LESSON: two\n\n  Bye')).toEqual([
    'use the\n  cache',
    'two',
  ]);
});
