import { cpSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { EncryptedFile, generateKey } from '../../../src/server/persistence/encrypted-file.ts';
import { MAX_GENERATIONS, selectRetained } from '../../../src/server/persistence/layout-generations.ts';
import { pollValue, startQueue } from '../../queue/support.ts';
import { isAlive, startReconnectingSession } from '../../support/recovery.ts';
import { createScratchDirectory } from '../../support/scratch.ts';
import { MOCK_AGENT } from '../../support/session.ts';

const listLabels = async (session) => (await session.getSnapshot()).workspaces.map(({ label }) => label);
const waitForLabels = (session, labels) => expect.poll(() => listLabels(session)).toEqual(labels);
const getPid = async (session, pane_id) =>
  (await session.call('pane.process_info', { pane_id })).process_info.shell_pid;
const readLayoutText = ({ directory }) => readFileSync(join(directory, 'layout.json'), 'utf8');

/** Opens a pane whose program exits with 0 without receiving input, and returns a function that triggers the exit. */
async function openExitingPane(session, label) {
  const script = 'trap "exit 0" TERM; echo ready; while :; do sleep 0.05; done';
  const pane = await session.createPane({ label, command: ['sh', '-c', script] });
  await session.waitForText(pane, 'ready');
  const pid = await getPid(session, pane);
  return () => process.kill(pid, 'SIGTERM');
}

async function startWithExitedPane() {
  const session = await startReconnectingSession();
  const pane_id = await session.createPane({ label: 'open' });
  (await openExitingPane(session, 'exited'))();
  await waitForLabels(session, ['open']);
  return { session, pane_id };
}

async function restartAfterSignal(session) {
  await session.signalServer('SIGTERM');
  await session.startServer();
}

test('panes that exit immediately after opening are restored after a crash and a power loss', async () => {
  const { session } = await startWithExitedPane();
  await session.crashServer();
  await session.call('ping');
  await restartAfterSignal(session);
  expect(await listLabels(session)).toEqual(['open', 'exited']);
  (await openExitingPane(session, 'third'))();
  await waitForLabels(session, ['open', 'exited']);
  await session.simulatePowerLoss();
  await session.startServer();
  expect(await listLabels(session)).toEqual(['open', 'exited', 'third']);
});

test('reports and requests that change nothing do not discard an exited pane', async () => {
  const { session, pane_id } = await startWithExitedPane();
  await session.call('workspace.rename', { workspace_id: 'w1', label: 'open' });
  await session.call('pane.report_agent', { pane_id, source: 'test', agent: 'claude', state: 'idle' });
  await restartAfterSignal(session);
  expect(await listLabels(session)).toEqual(['open', 'exited']);
});

test.each([
  ['pane.rename', { label: 'renamed' }],
  ['pane.send_text', { text: 'x' }],
])('an exited pane is not restored after a later %s, also across a crash', async (method, params) => {
  const { session, pane_id } = await startWithExitedPane();
  await session.call(method, { pane_id, ...params });
  await session.crashServer();
  await restartAfterSignal(session);
  expect(await listLabels(session)).toEqual(['open']);
});

test('a pane that exits in response to input is not restored, but one killed just after a command is', async () => {
  const session = await startReconnectingSession();
  const panes = [];
  for (const label of ['killed', 'exit', 'eof']) panes.push(await session.createPane({ label }));
  for (const pane of panes) await session.runCommand(pane, 'true');
  await session.call('pane.run', { pane_id: panes[1], command: 'exit 3' });
  await waitForLabels(session, ['killed', 'eof']);
  await session.call('pane.send_keys', { pane_id: panes[2], keys: ['ctrl+d'] });
  await waitForLabels(session, ['killed']);
  await session.runCommand(panes[0], 'trap "exit 0" HUP');
  process.kill(await getPid(session, panes[0]), 'SIGHUP');
  await waitForLabels(session, []);
  await restartAfterSignal(session);
  expect(await listLabels(session)).toEqual(['killed']);
});

test('an agent that is killed under its shell is resumed after its resume plan has expired', async () => {
  const script = `#!/usr/bin/env node\nconsole.log('started', process.argv[3]);require(${JSON.stringify(MOCK_AGENT)});\nrequire('fs').writeFileSync(process.env.HOME + '/pid', '' + process.pid);`;
  const session = await startReconnectingSession({ files: { 'bin/claude': script } });
  const pane_id = await session.createPane();
  await session.call('pane.run', { pane_id, command: 'claude --resume talk-1' });
  await expect.poll(() => readLayoutText(session)).toContain('talk-1');
  await expect.poll(() => process.kill(Number(readFileSync(join(session.home, 'pid'), 'utf8')), 'SIGKILL')).toBe(true);
  await expect.poll(async () => (await session.getPane(pane_id)).agent).toBeUndefined();
  // No event announces that the plan has expired, so this wait times out after the 5-second grace period.
  await session
    .call('events.wait', { match_event: { event: 'pane_closed', pane_id }, timeout_ms: 5500 })
    .catch(() => {});
  await restartAfterSignal(session);
  await expect.poll(async () => (await session.getPane(pane_id)).agent).toBe('claude');
});

test('server stop saves exactly the current layout, and the exited panes stay restorable', async () => {
  const session = await startReconnectingSession();
  const pane = await session.createPane({ label: 'open' });
  for (const label of ['a', 'b']) await session.createPane({ label });
  for (const exited of ['w2:p1', 'w3:p1']) process.kill(await getPid(session, exited), 'SIGKILL');
  await waitForLabels(session, ['open']);
  await session.runCli(['server', 'stop']);
  await session.startServer();
  expect(await listLabels(session)).toEqual(['open']);
  const pid = await getPid(session, pane);
  expect((await session.runCli(['layout', 'restore'])).code).toBe(0);
  expect(await listLabels(session)).toEqual(['open', 'a', 'b']);
  expect(await getPid(session, pane)).toBe(pid);
});

test('layout.restore reopens a closed workspace with its splits and variables, once', async () => {
  const session = await startReconnectingSession();
  const target_pane_id = await session.createPane({ label: 'api', env: { FLAVOUR: 'mint' } });
  const { pane } = await session.call('pane.split', { target_pane_id, direction: 'down', ratio: 0.3 });
  await session.call('pane.rename', { pane_id: pane.pane_id, label: 'logs' });
  await session.call('workspace.close', { workspace_id: 'w1' });
  const { generations } = await session.call('layout.history');
  const { generation, ...summary } = generations.find((entry) => entry.generation !== 'previous');
  expect(summary).toMatchObject({ pane_count: 2, closed_pane_count: 2, workspaces: 'api' });
  const { panes } = await session.call('layout.restore', { generation });
  expect(panes.map(({ label }) => label)).toEqual([undefined, 'logs']);
  expect((await session.call('layout.export', { tab_id: panes[0].tab_id })).layout.root).toMatchObject({
    direction: 'down',
    ratio: 0.3,
  });
  expect(await session.runCommand(panes[0].pane_id, 'echo $FLAVOUR')).toBe('mint');
  await restartAfterSignal(session);
  expect((await session.call('layout.restore', { generation })).panes).toEqual([]);
  await expect(session.call('layout.restore', { generation: '../layout' })).rejects.toMatchObject({
    code: 'generation_not_found',
  });
});

test("0.1.0's backups are listed", async () => {
  const session = await startReconnectingSession();
  const name = 'layout.before-exits.json';
  cpSync(join(import.meta.dirname, '../../fixtures/formats/0.1.0/session', name), join(session.directory, name));
  const { generations } = await session.call('layout.history');
  expect(generations.find(({ generation }) => generation === 'before-exits').closed_pane_count).toBe(1);
});

test('short-lived panes evict neither a large generation nor one with a long-lived pane', () => {
  const buildGeneration = (savedMs, paneAgeMs, originIds) => ({ savedMs, paneAgeMs, originIds, sizeBytes: 1 });
  const valuable = [buildGeneration(1, 0, ['a', 'b', 'c']), buildGeneration(0, 3600_000, ['d'])];
  let generations = valuable;
  for (let index = 2; index < 200; index++) {
    const churn = buildGeneration(index, 100 + index, ['open', `x${index}`, `y${index}`]);
    generations = selectRetained([churn, ...generations], new Set(['open']), index).sort(
      (a, b) => b.savedMs - a.savedMs,
    );
    expect(generations).toEqual(expect.arrayContaining([churn, ...valuable]));
  }
  expect(generations).toHaveLength(MAX_GENERATIONS);
});

test('a missing layout file is restored from the backup and reported', async () => {
  const session = await startReconnectingSession();
  await session.createPane({ label: 'only' });
  await session.runCli(['server', 'stop']);
  rmSync(join(session.directory, 'layout.json'));
  expect((await session.startServer()).stderr).toMatch(/layout was missing; the backup .* was restored/);
  expect(await listLabels(session)).toEqual(['only']);
});

test('a changed byte anywhere in an encrypted file is damage, and a truncated last record is not', () => {
  const path = join(createScratchDirectory(), 'state');
  const file = new EncryptedFile(path, generateKey(), 1000);
  for (const record of ['one', 'two', 'three']) file.write(Buffer.from(record), file.shouldCompact);
  const bytes = readFileSync(path);
  const isDamaged = (content) => {
    writeFileSync(path, content);
    file.read();
    return file.isDamaged;
  };
  for (const [index, byte] of bytes.entries()) expect(isDamaged(bytes.with(index, byte ^ 0x81)), `${index}`).toBe(true);
  for (let cut = 0; cut <= 37; cut++) expect(isDamaged(bytes.subarray(0, bytes.length - cut))).toBe(false);
});

test('a damaged state journal is reported, and the layout file places the running programs', async () => {
  const session = await startReconnectingSession();
  const pane = await session.createPane({ label: 'first' });
  const [pid, serverPid] = [await getPid(session, pane), await session.getServerPid()];
  const path = join(session.directory, 'live/state');
  const damagedIndex = readFileSync(path).length - 1;
  await session.call('workspace.rename', { workspace_id: 'w1', label: 'second' });
  await session.call('pane.guard', { pane_id: pane, for: '1h' });
  await expect.poll(() => readLayoutText(session)).toContain('second');
  process.kill(serverPid, 'SIGSTOP');
  const bytes = readFileSync(path);
  writeFileSync(path, bytes.with(damagedIndex, bytes[damagedIndex] ^ 1));
  process.kill(serverPid, 'SIGKILL');
  await expect.poll(() => isAlive(serverPid)).toBe(false);
  expect(await listLabels(session)).toEqual(['second']);
  expect((await session.getPane(pane)).guard).toBeDefined();
  expect(await getPid(session, pane)).toBe(pid);
  expect((await session.call('server.health')).problems.join()).toContain('live/state was damaged');
});

test.each([[[]], [['--detach']]])('the panes of a finished queue run %j are not restored', async (flags) => {
  const session = await startQueue('', [{ id: 'a', command: 'sleep 0.3; echo a >>ran' }]);
  await session.createPane({ label: 'open' });
  await session.runQueue('run', ...flags);
  await pollValue(session.listDoneIds).toEqual(['a']);
  await pollValue(session.listPanes).toHaveLength(1);
  await restartAfterSignal(session);
  expect(await session.listPanes()).toHaveLength(1);
});
