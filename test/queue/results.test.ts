import { mkdirSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { startQueue } from './support.ts';

test('a done task runs again, with its dependents, when its definition changes', async () => {
  const session = await startQueue('', [
    { id: 'a', command: 'echo first' },
    { id: 'b', command: 'echo {{result.a}} >>ran', after: ['a'] },
    { id: 'c', command: 'echo c >>other' },
  ]);
  expect((await session.runQueue('run', '--check', 'true')).code).toBe(0);
  const toml = readFileSync(`${session.home}/tasks.toml`, 'utf8');
  session.writeFile('tasks.toml', `workers = 1\n${toml.replace('first', 'second')}`);
  expect(await session.getTasksById()).toMatchObject({
    a: { status: 'waiting', detail: 'its definition has changed' },
    b: { status: 'waiting' },
    c: { status: 'done' },
  });
  for (let runCount = 0; runCount < 2; runCount++) expect((await session.runQueue('run')).code).toBe(0);
  expect([session.readLines('ran'), session.readLines('other')]).toEqual([['first', 'second'], ['c']]);
});

test('the report prints escape sequences, HTML and Markdown as text', async () => {
  const session = await startQueue('', []);
  const directory = 'a\x1b]0;title\x07\x9b<i>';
  const file = `${directory}/<b>.toml`;
  mkdirSync(`${session.home}/${directory}`);
  session.writeFile(file, `[[task]]\nid = "a"\nretries = 0\ncommand = "echo '<img src=x> [a](b)'; false"`);
  const outputs = [await session.runQueue('run', file), await session.runQueue('check', file)];
  outputs.push(await session.runQueue('report', '--json', '--file', file));
  const report = await session.runQueue('report', '--file', file);
  for (const { stdout } of [...outputs, report]) expect(stdout).toMatch(/^(\P{Cc}|\n)+$/u);
  expect(report.stdout).toContain('&lt;img src=x&gt; \\[a\\](b)');
  expect(report.stdout).not.toContain('<');
});

test('a turn that exceeds the history is marked as truncated in its result and in the status', async () => {
  const session = await startQueue('', [
    { id: 'a', prompt: 'do:flood', check: 'true' },
    { id: 'b', command: 'echo {{result.a}} >received', after: ['a'] },
  ]);
  expect((await session.runQueue('run')).stdout).toContain('result truncated');
  expect(session.readLines('received')[0]).toMatch(/^\[truncated: /);
});

test('a result that is missing or not UTF-8 fails the task that uses it', async () => {
  const session = await startQueue('retries = 0', [
    { id: 'a', command: "printf '\\351'" },
    { id: 'b', command: 'echo {{result.a}}', after: ['a'] },
    { id: 'c', command: 'echo x', check: 'rm "$COVEY_RESULTS/c.txt"' },
    { id: 'd', command: 'echo {{result.c}}', after: ['c'] },
  ]);
  expect((await session.runQueue('run')).code).toBe(1);
  expect(await session.getTasksById()).toMatchObject({
    b: { status: 'failed', detail: expect.stringContaining('not UTF-8') },
    d: { status: 'failed', detail: expect.stringContaining('is missing') },
  });
});

test('retry also runs the done tasks that depend on the task', async () => {
  const session = await startQueue('', [
    { id: 'a', command: 'echo x >>count; grep -c x count' },
    { id: 'b', command: 'echo {{result.a}}', after: ['a'] },
    { id: 'c', command: 'echo {{result.b}} >>ran', after: ['b'] },
  ]);
  await session.runQueue('run');
  expect((await session.runQueue('retry', 'a')).stdout).toContain('c: waiting');
  await session.runQueue('run');
  expect(session.readLines('ran')).toEqual(['1', '2']);
});

test('an edit is noticed for a task that finished without a fingerprint', async () => {
  const session = await startQueue('', [{ id: 'a', command: 'echo first' }]);
  await session.runQueue('run');
  const editFile = (file, pattern, text) =>
    session.writeFile(file, readFileSync(`${session.home}/${file}`, 'utf8').replace(pattern, text));
  editFile('.covey-queue/tasks.toml/journal.jsonl', /,"fingerprint":"[^"]*"/g, '');
  expect((await session.getTasksById()).a.status).toBe('done');
  editFile('tasks.toml', 'first', 'second');
  expect((await session.getTasksById()).a.status).toBe('waiting');
});
