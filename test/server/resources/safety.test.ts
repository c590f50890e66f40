import { once } from 'node:events';
import { globSync, readFileSync } from 'node:fs';
import { connect } from 'node:net';
import { resolve } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { methods } from '../../../src/protocol/methods.ts';
import { isRunning, LONG_POLL_OPTIONS } from '../../support/repositories.ts';
import { getErrorCode, startSession } from '../../support/session.ts';

const testOnLinux = test.skipIf(process.platform !== 'linux');

testOnLinux("another session's server survives prune and the closing of its parent's pane (Linux)", async () => {
  const { call, runCli, home, createPane } = await startSession();
  // The server is a child of the attached client. The end of `sleep` shows that the pane's tree has been terminated.
  const script = `(trap '' HUP; exec sleep 600) & echo $! >pid; covey --session other`;
  const pane_id = await createPane({ command: ['sh', '-c', script] });
  onTestFinished(async () => void (await runCli(['--session', 'other', 'server', 'stop'])));
  await expect
    .poll(async () => (await runCli(['--session', 'other', 'pane', 'list'])).stdout, LONG_POLL_OPTIONS)
    .toContain('w1:p1');
  const sleepPid = Number(readFileSync(`${home}/pid`, 'utf8'));
  await call('pane.close', { pane_id });
  await expect.poll(() => isRunning(sleepPid), LONG_POLL_OPTIONS).toBe(false);
  expect(JSON.parse((await runCli(['prune', '--idle', '0s', '--yes'])).stdout).result.leftovers).toEqual([]);
  expect(JSON.parse((await runCli(['--session', 'other', 'pane', 'list'])).stdout).result.panes).toHaveLength(1);
});

testOnLinux('prune spares leftovers that use CPU or have a connection (Linux)', async () => {
  const { call, runCli, home, createPane, waitForText } = await startSession();
  const listenScript = `require('net').createServer().listen('socket', () => console.log('ready'))`;
  const script = `(setsid sh -c 'while :; do :; done' & echo $! >>pids; setsid node -e "$0" & echo $! >>pids); cat`;
  const pane_id = await createPane({ command: ['sh', '-c', script, listenScript] });
  await waitForText(pane_id, 'ready');
  const pids = readFileSync(`${home}/pids`, 'utf8').trim().split('\n').map(Number);
  onTestFinished(() => pids.filter(isRunning).forEach((pid) => void process.kill(pid, 'SIGKILL')));
  const socket = connect(`${home}/socket`).on('error', () => {});
  await once(socket, 'connect');
  await call('pane.close', { pane_id });
  await runCli(['prune', '--idle', '0s', '--yes']);
  expect(pids.map(isRunning)).toEqual([true, true]);
});

test('too many variables or arguments are rejected with the limit', async () => {
  const { createPane } = await startSession();
  const names = Array.from({ length: 5000 }, (_, index) => `V${index}`);
  for (const params of [{ env: Object.fromEntries(names.map((name) => [name, '1'])) }, { command: ['echo', ...names] }])
    await expect(createPane(params)).rejects.toThrow(/the limit is 4096/);
});

test('agents that start together count against a budget before they have grown', async () => {
  const { call, createPane } = await startSession({ config: '[memory]\nsession_budget_mb = 300' });
  await createPane();
  const startAgent = (name) => getErrorCode(call('agent.start', { name, argv: ['cat'] }));
  const errorCodes = await Promise.all(['a', 'b', 'c', 'd'].map(startAgent));
  expect(errorCodes.sort()).toEqual(['memory_pressure', 'memory_pressure', 'no error', 'no error']);
  expect(await getErrorCode(call('popup.open', { command: ['cat'] }))).toBe('memory_pressure');
});

test('every method that starts a pane or a popup declares opensPane', () => {
  // The methods that reach the calls which are outside a handler table.
  const methodsByFile = {
    'agents/start.ts': ['agent.start'],
    'layout/open.ts': [],
    'layout/popup.ts': [],
    'lifecycle/restore.ts': [],
    'plugins/panes.ts': ['plugin.pane.open'],
    'resume/parking.ts': ['pane.resume'],
    'worktrees/checkouts.ts': [],
  };
  const cwd = resolve(import.meta.dirname, '../../../src/server');
  const methodNames = globSync('**/*.ts', { cwd }).flatMap((file) => {
    const source = readFileSync(`${cwd}/${file}`, 'utf8');
    return [...source.matchAll(/\b(openTab|openSplit|openPopup|openCheckout|startProgram)\(/g)].flatMap(
      ({ index }) =>
        methodsByFile[file] ?? [...source.slice(0, index).matchAll(/^ {2}'(\w+\.[\w.]+)'[:(]/gm)].at(-1)?.[1] ?? file,
    );
  });
  expect(methodNames).toContain('pane.split');
  expect(methodNames.filter((name) => !methods[name]?.opensPane)).toEqual([]);
});
