import { readdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { connect } from 'node:net';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { readProcessStartTime } from '../../../src/host/session/lock.ts';
import { readNotifications, startMock } from '../../support/agents.ts';
import { isAlive, startReconnectingSession } from '../../support/recovery.ts';
import { runRepeatedKills } from '../../support/repeated-kills.ts';
import { getErrorCode } from '../../support/session.ts';

const waitUntilScreensPersisted = (session) =>
  expect.poll(() => readFileSync(join(session.directory, 'marks')).includes(1, 16)).toBe(false);

async function readShellPid(session, pane_id) {
  const output = await session.runCommand(pane_id, 'echo $$');
  expect(output).toMatch(/^\d+$/);
  return Number(output);
}

test('a new server has the same processes, layout, status, screens, modes and history', async () => {
  const session = await startReconnectingSession();
  const shell = await session.createPane({ label: 'work', env: { GIVEN: 'once' } });
  await session.call('pane.split', { target_pane_id: shell, direction: 'down', ratio: 0.3, command: ['cat'] });
  await session.call('pane.rename', { pane_id: shell, label: 'mine' });
  await session.call('pane.report_metadata', { pane_id: shell, source: 'test', tokens: { cost: '$3' } });
  await session.runCommand(shell, 'seq 3000');
  const pid = await readShellPid(session, shell);
  const agent = await startMock(session);
  await session.call('agent.rename', { target: agent.target, name: 'helper' });
  await agent.sendPrompt('first', { wait: {} });
  await agent.sendPrompt('ask', { wait: {} });
  await expect.poll(async () => (await session.getPane(agent.target)).dialog).toBeDefined();
  await waitUntilScreensPersisted(session);
  const [snapshotBefore, text] = [await session.getSnapshot(), await session.readText(shell, { format: 'ansi' })];
  expect(text).toMatch(/^1\s.*^3000\s/ms);

  await session.crashServer();
  expect(await session.getSnapshot()).toEqual(snapshotBefore);
  expect(await session.readText(shell, { format: 'ansi' })).toBe(text);
  expect(await readShellPid(session, shell)).toBe(pid);
  await session.call('agent.answer', { target: 'helper', choice: '1' });
  await agent.waitForStatus('done');
  // Two lines stay one prompt only if the bracketed paste mode was restored.
  expect(await agent.sendPrompt('two\nlines', { wait: {} })).toMatchObject({ turn: 3 });
  expect(agent.readReceived().at(-1)).toBe('two\nlines');
  const { pane } = await session.call('pane.split', { target_pane_id: shell, direction: 'right' });
  expect(await session.runCommand(pane.pane_id, 'echo $GIVEN; env | grep -c COVEY_HOLD')).toBe('once\n0');
});

test('event sequence numbers continue after a crash, and an adopted program still reports its exit code', async () => {
  const session = await startReconnectingSession();
  const pane_id = await session.createPane({ command: ['sh', '-c', 'read line; exit 42'], keep_open: true });
  const { seq } = await session.getSnapshot();
  await session.crashServer();
  const client = await session.connect();
  const lines = [];
  client.events.on((line) => lines.push(line));
  await client.call('events.subscribe', { subscriptions: [{ type: 'pane.exited' }], after_seq: seq });
  await session.call('pane.send_keys', { pane_id, keys: ['enter'] });
  await expect.poll(() => lines).toMatchObject([{ data: { exit_code: 42 } }]);
  expect(lines[0].seq).toBeGreaterThan(seq);
  await session.crashServer();
  expect(await session.getPane(pane_id)).toMatchObject({ exit_code: 42 });
});

test('a killed holder is replaced, and the next crash still loses nothing', async () => {
  const session = await startReconnectingSession();
  const shell = await session.createPane();
  const pid = await readShellPid(session, shell);
  const holderPid = session.getHolderPid();
  process.kill(holderPid, 'SIGKILL');
  await expect.poll(() => ![undefined, holderPid].includes(session.getHolderPid())).toBe(true);
  await session.crashServer();
  expect(await readShellPid(session, shell)).toBe(pid);
});

test('programs that are missing from the persisted state are adopted into a new workspace', async () => {
  const session = await startReconnectingSession();
  const pid = await readShellPid(session, await session.createPane());
  const serverPid = await session.getServerPid();
  process.kill(serverPid, 'SIGSTOP');
  for (const name of ['live/state', 'layout.json', 'layout.previous.json'])
    rmSync(join(session.directory, name), { force: true });
  process.kill(serverPid, 'SIGKILL');
  await expect.poll(() => isAlive(serverPid)).toBe(false);
  const { workspaces, panes } = await session.getSnapshot();
  expect(workspaces).toMatchObject([{ label: 'recovered' }]);
  expect(await readShellPid(session, panes[0].pane_id)).toBe(pid);
});

test('no file on disk contains screen text or a secret, and only the owner can read the files or connect', async () => {
  const session = await startReconnectingSession();
  const shell = await session.createPane({ env: { API_TOKEN: 'hunter2-secret' } });
  await session.runCommand(shell, 'printf "\\033]0;%s\\007" shown-$((40 + 2)); echo shown-$((40 + 2))');
  await waitUntilScreensPersisted(session);
  await session.crashServer();
  await session.waitForText(shell, 'shown-42');
  const files = readdirSync(session.directory, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile() && !/builds|exits/.test(entry.parentPath))
    .map((entry) => join(entry.parentPath, entry.name));
  expect(files.length).toBeGreaterThan(3);
  for (const file of files) expect(readFileSync(file, 'latin1'), file).not.toMatch(/hunter2|shown-/);
  for (const path of [...files, session.directory, session.socket]) expect(statSync(path).mode & 0o077, path).toBe(0);
});

test('server stop terminates the holder and the panes', async () => {
  const session = await startReconnectingSession();
  const pid = await readShellPid(session, await session.createPane());
  await session.crashServer();
  await session.getServerPid();
  const holderPid = session.getHolderPid();
  expect([holderPid, pid].map(readProcessStartTime)).toEqual([expect.any(String), expect.any(String)]);
  expect(await session.runCli(['server', 'stop'])).toMatchObject({ code: 0 });
  expect(session.getHolderPid()).toBeUndefined();
  await expect.poll(() => readProcessStartTime(holderPid)).toBeUndefined();
  await expect.poll(() => isAlive(pid)).toBe(false);
  expect((await session.runCli(['pane', 'list'])).stderr).toContain('server_not_running');
});

test('kills at random times, including during a takeover, lose no process and never leave two servers', async () => {
  expect(await runRepeatedKills(5, 150)).toHaveLength(4);
});

test('an agent that was blocked before a crash still gets its reminder', async () => {
  const session = await startReconnectingSession();
  await startMock(session, ['--trust']);
  await expect.poll(() => readNotifications(session)).toHaveLength(1);
  session.writeFile('.config/covey/config.toml', '[notifications]\nremind_after = 1\n');
  await session.crashServer();
  await expect.poll(() => readNotifications(session).slice(1)).toEqual([expect.stringContaining('is still waiting')]);
});

test('text that was typed without echo is still a draft after a crash', async () => {
  const session = await startReconnectingSession();
  const script = "stty -echo; printf '\\033]7501;state=idle:app=silent\\007'; exec cat >/dev/null";
  const pane_id = await session.createPane({ command: ['sh', '-c', script] });
  await expect.poll(async () => (await session.getPane(pane_id)).agent_status).toBe('idle');
  await session.call('pane.send_text', { pane_id, text: 'half a prompt' });
  await session.crashServer();
  expect(await getErrorCode(session.call('agent.prompt', { target: pane_id, text: 'next' }))).toBe('agent_has_draft');
});

test('a popup keeps its program, title, size and screen across crashes and a restart', async () => {
  const session = await startReconnectingSession();
  await session.createPane();
  const pidFile = join(session.home, 'popup.pid');
  const command = ['sh', '-c', `echo unsaved work; echo $$ > ${pidFile}; exec cat`];
  await session.call('popup.open', { command, title: 'notes', width: 42, height: 12 });
  const readPid = () => Number(readFileSync(pidFile, 'utf8'));
  await expect.poll(readPid).toBeGreaterThan(0);
  const expectPopupView = async () => {
    const socket = connect(session.socket).on('error', () => {});
    let received = '';
    socket.on('data', (chunk) => {
      received += chunk;
    });
    socket.write(`${JSON.stringify({ id: '0', method: 'hello', params: {} })}\n`);
    socket.write(`${JSON.stringify({ id: '1', method: 'view.attach', params: { cols: 100, rows: 30 } })}\n`);
    await expect.poll(() => received).toContain('unsaved work');
    expect(received).toContain('"popup":{"title":"notes","cols":40,"rows":10}');
    socket.destroy();
  };
  await expectPopupView();
  await waitUntilScreensPersisted(session);
  for (const replaceServer of [
    () => session.crashServer(),
    () => session.runCli(['server', 'restart']),
    () => session.crashServer(),
  ]) {
    await replaceServer();
    expect((await session.getSnapshot()).panes).toHaveLength(1);
    await expectPopupView();
    expect(isAlive(readPid())).toBe(true);
  }
  await session.call('popup.close', {});
  await expect.poll(() => isAlive(readPid())).toBe(false);
  await session.crashServer();
  expect(await getErrorCode(session.call('popup.close', {}))).toBe('popup_not_open');
});
