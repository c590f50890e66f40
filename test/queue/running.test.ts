import { execFileSync } from 'node:child_process';
import { appendFileSync, cpSync, existsSync, readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { expect, test } from 'vitest';
import { readTextIfPresent } from '../../src/host/fs/files.ts';
import { readNotifications } from '../support/agents.ts';
import { createSeededRandom } from '../support/random.ts';
import { COVEY, getErrorCode } from '../support/session.ts';
import { pollValue, runWithRandomKills, startQueue } from './support.ts';

const EXAMPLES_DIRECTORY = resolve(import.meta.dirname, '../../examples/queue');

test('the queue recovers from failed checks, crashes, stalls, an outage and a rejected review', async () => {
  const { runQueue, getTasksById, readPrompts, writeFile, listPanes, ...session } = await startQueue(
    'workers = 4\nbreaker_errors = 1',
    [
      { id: 'learn', prompt: 'do:learn' },
      { id: 'checked', prompt: '!use {{result.learn}}', after: 'learn', check: 'ls fixed-{{id}}' },
      { id: 'crash', prompt: 'do:crash' },
      { id: 'stall', prompt: 'do:stall', stall: '400ms' },
      { id: 'outage', prompt: 'go', agent: ['down', 'plain'] },
      { id: 'reviewed', prompt: 'go', reviewer: 'picky' },
      { id: 'slow', command: 'sleep 100', timeout: '100ms', retries: 1 },
      { id: 'stuck', command: 'true', after: 'slow' },
    ],
  );
  writeFile('outage', '');
  const { code, stdout } = await runQueue('run');
  expect([code, stdout]).toEqual([1, expect.stringContaining('6 of 8 done, 1 waiting, 1 failed')]);
  const getTaskPrompts = (id) =>
    readPrompts().flatMap(({ task, role, prompt }) => (task === id ? `${role}: ${prompt}` : []));
  expect(getTaskPrompts('checked')).toEqual([
    expect.stringMatching(/^plain: This is.*- mind the gap \(learn\).*!use result of learn/s),
    expect.stringMatching(/^plain: Fix this.*exit code \d.*fixed-checked/s),
  ]);
  expect(getTaskPrompts('crash')[1]).toContain('exited in its turn');
  expect(getTaskPrompts('stall')[1]).toContain('stalled for 0.4s');
  expect(getTaskPrompts('outage')).toEqual([
    expect.stringMatching(/^down/),
    expect.stringMatching(/^plain.*got half way/s),
  ]);
  expect(getTaskPrompts('reviewed').map((text) => text.slice(0, 10))).toEqual([
    'plain: Thi',
    'picky: Rev',
    'plain: Fix',
    'picky: Rev',
  ]);
  expect(await getTasksById()).toMatchObject({
    slow: { attempts: 2, detail: 'timed out after 0.1s' },
    stuck: { detail: 'after slow (failed)' },
  });
  expect((await runQueue('report')).stdout).toMatch(/tasks an hour.*\| crash \| done \| [\d.]+s \| 2 \|/s);
  await pollValue(listPanes).toMatchObject([
    { agent_status: 'done', reason: 'error', message: 'slow failed: timed out after 0.1s' },
  ]);
  await pollValue(() => readNotifications(session)).toEqual([expect.stringContaining('6 of 8 done')]);
});

test('a task leaves an agent that waits at its usage limit, which is not tried again before its reset', async () => {
  const { runQueue, readPrompts } = await startQueue('workers = 1\nbreaker_wait = "1ms"', [
    { id: 'first', prompt: 'go', agent: ['limited', 'plain'] },
    { id: 'second', prompt: 'go', agent: ['limited', 'plain'], after: 'first' },
  ]);
  expect((await runQueue('run')).stdout).toContain('2 of 2 done');
  expect(readPrompts().map(({ task, role }) => `${task} ${role}`)).toEqual([
    'first limited',
    'first plain',
    'second plain',
  ]);
});

test('a user can approve through the inbox or the command line, and an agent cannot', async () => {
  const { runQueue, getTasksById, waitForDialog, call, connect, listDoneIds, readLines, ...session } = await startQueue(
    'workers = 3',
    [
      { id: 'gated', command: 'true', approve: true },
      { id: 'unsure', command: 'echo >ran', confidence: 0.3 },
      { id: 'disputed', prompt: 'go', reviewer: 'never', review_rounds: 1 },
      { id: 'blocked', prompt: 'do:ask', stall: '1s' },
      { id: 'sly', command: `${COVEY} queue approve gated 2>refusal; true` },
      { id: 'long', command: 'sleep 100' },
    ],
  );
  const pendingRun = runQueue('run');
  const [gated, disputed, blocked] = await Promise.all(['gated', 'disputed', 'blocked'].map(waitForDialog));
  expect(disputed.message).toMatch(/Worker: result of disputed · Reviewer: too sloppy/);
  await pollValue(listDoneIds).toEqual(['sly']);
  expect(readLines('refusal')[0]).toContain('permission_denied');
  const agent = await connect({ origin: 'agent' });
  expect(await getErrorCode(agent.call('agent.answer', { target: gated.pane_id, choice: '1' }))).toBe(
    'permission_denied',
  );
  await pollValue(() => readNotifications(session).filter((line) => line.includes('needs permission'))).toHaveLength(4);

  expect((await runQueue('add', 'extra', '--command', 'echo {{result.gated}}', '--after', 'gated')).code).toBe(0);
  await Promise.all([runQueue('reject', 'unsure'), runQueue('cancel', 'long')]);
  for (const { pane_id } of [gated, disputed, blocked]) await call('agent.answer', { target: pane_id, choice: '1' });
  expect((await pendingRun).code).toBe(1);
  expect(await getTasksById()).toMatchObject({
    extra: { status: 'done' },
    disputed: { status: 'done' },
    blocked: { status: 'done', attempts: 1 },
    unsure: { status: 'rejected', attempts: 0 },
    long: { status: 'cancelled' },
  });
});

test('no task is repeated or dropped when the runner and the server are killed', () =>
  runWithRandomKills(8, 3, createSeededRandom(1).nextFloat));

test('after a power failure the same command resumes, ignoring a truncated journal line', async () => {
  const { runQueue, readLines, simulatePowerLoss, killRunner, writeFile, home, listPanes, directory } =
    await startQueue('', [
      { id: 'a', command: 'echo a >>ran' },
      { id: 'b', command: 'echo b >>ran; test -e back || sleep 100', after: 'a', retries: 0 },
    ]);
  await runQueue('run', '--detach');
  await pollValue(() => readLines('ran')).toEqual(['a', 'b']);
  // The layout is saved after a delay, and the runner cannot identify and close a pane restored without its label.
  await pollValue(() => readTextIfPresent(`${directory}/layout.json`) ?? '').toMatch(/"queue-\w+-0".*"b-\w+-\w+"/s);
  await killRunner();
  await simulatePowerLoss();
  appendFileSync(`${home}/.covey-queue/tasks.toml/journal.jsonl`, '{"at":1,"type":"do');
  writeFile('back', '');
  const results = await Promise.all([runQueue('run'), runQueue('run')]);
  expect(results.map(({ code, stderr }) => stderr || code)).toEqual([0, 0]);
  expect(readLines('ran')).toEqual(['a', 'b', 'b']);
  await pollValue(listPanes).toEqual([]);
});

test('items are never interpreted as shell syntax, and each gets a worktree', async () => {
  const { runQueue, writeFile, home, env } = await startQueue('', []);
  const runGit = (...args) => execFileSync('git', args, { cwd: `${home}/repo`, env, encoding: 'utf8' });
  const item = `$(touch ~/ran) '; touch ~/ran; " *`;
  writeFile('repo/items.txt', `\ufeff${item}\r\n\r\n`);
  runGit('init', '-q');
  runGit('-c', 'user.name=a', '-c', 'user.email=a@example.com', 'commit', '-qm', 'first', '--allow-empty');
  const command = 'printf "%s\\n" {{item}} >made; git branch --show-current';
  const runResult = await runQueue(
    'run',
    'repo/items.txt',
    '--worktree',
    '--command',
    command,
    '--check',
    'cat made',
    '--json',
  );
  expect(runResult.code, runResult.stdout + runResult.stderr).toBe(0);
  const { results, tasks } = JSON.parse(runResult.stdout);
  expect(readFileSync(`${results}/${tasks[0].id}.txt`, 'utf8')).toBe(`queue/items/${tasks[0].id}\n`);
  const checkout = /^(\S+) .*\[queue/m.exec(runGit('worktree', 'list'))[1];
  expect(readFileSync(`${checkout}/made`, 'utf8')).toBe(`${item}\n`);
  expect(existsSync(`${home}/ran`)).toBe(false);
});

test('workers do not start while memory is low', async () => {
  const config = '[memory]\nworkspace_budget_mb = 1';
  const { runQueue, readJournal, listDoneIds, writeFile, call } = await startQueue(
    '',
    [{ id: 'a', command: 'true', retries: 0 }],
    {
      config,
    },
  );
  const pendingRun = runQueue('run');
  await pollValue(readJournal).toContainEqual(expect.objectContaining({ type: 'memory', low: true }));
  expect(listDoneIds()).toEqual([]);
  writeFile('.config/covey/config.toml', '');
  await call('server.reload_config');
  expect((await pendingRun).code).toBe(0);
});

test('an agent writes a plan, and its low-confidence tasks require approval', async () => {
  const config = { files: { 'bin/pi': `#!/bin/sh\nexec ${resolve(import.meta.dirname, 'agent.cjs')} planner\n` } };
  const { runQueue } = await startQueue('', [], config);
  const { stdout, stderr } = await runQueue('plan', 'tidy', 'up', '--agent', 'pi', '--file', 'planned.toml');
  expect(stdout, stderr).toContain('planned.toml has 1 tasks, of which 1 will wait');
  expect((await runQueue('run')).stderr).toContain('there are no tasks');
  expect((await runQueue('plan', 'again')).stderr).toContain('tasks.toml exists');
});

test('the examples are valid, and the one that needs no agent runs', async () => {
  const { runQueue, home } = await startQueue('', []);
  cpSync(EXAMPLES_DIRECTORY, home, { recursive: true });
  const results = await Promise.all([
    runQueue('check', 'agents.toml'),
    runQueue('check', 'topics.txt', '--prompt', 'Explain {{item}}'),
    runQueue('run', 'shell.toml'),
  ]);
  expect(results.map(({ code, stderr }) => stderr || code)).toEqual([0, 0, 0]);
  expect(readFileSync(`${home}/.covey-queue/shell.toml/results/summary.txt`, 'utf8')).toMatch(/^3 topics in \d+ words/);
});
