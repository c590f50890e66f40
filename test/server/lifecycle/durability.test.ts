import { existsSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { callWithRetry } from '../../../src/client/retry.ts';
import { attachUserViewer, readNotifications, startMock } from '../../support/agents.ts';
import { isAlive, startReconnectingSession } from '../../support/recovery.ts';
import { killServers } from '../../support/servers.ts';
import { createScratchHome, runCovey } from '../../support/session.ts';

test('grouped alerts, and alerts that a client has missed, survive a crash', async () => {
  const session = await startReconnectingSession();
  await session.createPane();
  const alerts_after = Date.now() - 1;
  for (const title of ['one', 'two', 'three', 'four']) await session.call('notification.show', { title });
  await session.crashServer();
  const viewer = await attachUserViewer(session, { resumed: true, alerts_after });
  await expect.poll(() => readNotifications(session).join()).toContain('four');
  await expect.poll(() => JSON.stringify(viewer.alerts)).toMatch(/one.*two.*three.*four/);
  expect(readFileSync(join(session.directory, 'live/state'), 'latin1')).not.toContain('three');
});

test('a block that was not announced, because a user was watching, is announced after a crash', async () => {
  const session = await startReconnectingSession();
  const mock = await startMock(session);
  await attachUserViewer(session, { pane_id: mock.target });
  await mock.sendPrompt('ask');
  await mock.waitForStatus('blocked');
  expect(readNotifications(session)).toEqual([]);
  await session.crashServer();
  await expect.poll(() => readNotifications(session).join()).toContain('needs permission');
});

test('a deleted live directory is rebuilt, also by a server that runs from it', async () => {
  const session = await startReconnectingSession();
  const pane_id = await session.createPane();
  await session.call('note.set', { pane_id, key: 'k', value: 'kept' });
  const live = join(session.directory, 'live');
  for (let round = 0; round < 2; round++) {
    const paths = readdirSync(live, { recursive: true });
    const pid = await session.getServerPid();
    process.kill(pid, 'SIGSTOP');
    rmSync(live, { recursive: true });
    process.kill(pid, 'SIGCONT');
    await expect.poll(() => paths.filter((path) => !existsSync(join(live, path)))).toEqual([]);
    await session.crashServer();
    expect((await session.call('note.list', { pane_id })).notes).toEqual([{ key: 'k', value: 'kept' }]);
  }
});

test('the holder starts the installed build if the live directory is deleted at the crash', async () => {
  const session = await startReconnectingSession();
  const pane_id = await session.createPane();
  const { shell_pid } = (await session.call('pane.process_info', { pane_id })).process_info;
  const pid = await session.getServerPid();
  process.kill(pid, 'SIGSTOP');
  rmSync(join(session.directory, 'live'), { recursive: true });
  process.kill(pid, 'SIGKILL');
  expect((await session.getSnapshot()).panes).toHaveLength(1);
  expect(isAlive(shell_pid)).toBe(true);
});

test('a repeated events.wait gets the exit of a pane that ended during the takeover', async () => {
  const session = await startReconnectingSession();
  await session.createPane();
  const pane_id = await session.createPane({ command: ['cat'] });
  const { shell_pid } = (await session.call('pane.process_info', { pane_id })).process_info;
  const client = await session.connect();
  const { promise: reconnection, resolve: reconnect } = Promise.withResolvers();
  const connections = [client, reconnection];
  const params = { match_event: { event: 'pane_exited', pane_id }, timeout_ms: 30_000 };
  const waiting = callWithRetry(async () => connections.shift(), 'events.wait', params);
  await client.call('ping', {});
  await client.call('ping', {});
  const pid = await session.getServerPid();
  process.kill(pid, 'SIGSTOP');
  process.kill(shell_pid, 'SIGKILL');
  process.kill(pid, 'SIGKILL');
  await expect.poll(async () => (await session.getSnapshot()).panes.length).toBe(1);
  await session.crashServer();
  reconnect(await session.connect());
  expect((await waiting).event.data).toMatchObject({ pane_id, exit_code: 137 });
});

/** Returns options whose server kills itself after it has parsed output that contains `text`, before it saves. */
const buildCrashOptions = (text) => ({
  files: {
    'crash.cjs': `const { toString } = Buffer.prototype;
      const { ReadStream } = require('node:tty');
      require('node:tty').ReadStream = function (fd, { onread, ...options }) {
        const callback = (length, buffer) => {
          const result = onread.callback(length, buffer);
          if (toString.call(buffer, 'latin1', 0, length).includes('${text}')) process.kill(process.pid, 'SIGKILL');
          return result;
        };
        return new ReadStream(fd, { ...options, onread: { ...onread, callback } });
      };`,
  },
  wrapper: [process.execPath, '--require', './crash.cjs'],
});

test('a turn whose done report is lost in a crash becomes unknown, and its text is marked as truncated', async () => {
  const session = await startReconnectingSession(buildCrashOptions('state=done'));
  const mock = await startMock(session);
  await mock.sendPrompt('hold');
  await mock.waitForStatus('working');
  const closed = new Promise((resolve) => session.server.on('exit', resolve));
  await mock.pressKeys('esc').catch(() => {});
  await closed;
  await expect.poll(async () => (await session.getPane(mock.target)).agent_status).toBe('unknown');
  await session.crashServer();
  expect((await session.call('pane.read', { pane_id: mock.target, source: 'turn' })).read.truncated).toBe(true);
  await mock.pressKeys('x', 'enter');
  await mock.waitForStatus('done');
});

test("a turn's answer survives a crash immediately after its end", async () => {
  const session = await startReconnectingSession();
  const mock = await startMock(session);
  const pid = await session.getServerPid();
  await mock.sendPrompt('work 150', { wait: {} });
  process.kill(pid, 'SIGKILL');
  expect(await session.readText(mock.target, { source: 'turn' })).toContain('answer: work 150');
});

test.each(['screens', 'marks'])('a turn is marked as truncated if %s is missing after a crash', async (name) => {
  const session = await startReconnectingSession();
  const mock = await startMock(session);
  await mock.sendPrompt('work 0', { wait: {} });
  const pid = await session.getServerPid();
  process.kill(pid, 'SIGSTOP');
  rmSync(join(session.directory, name), { recursive: true });
  process.kill(pid, 'SIGKILL');
  expect((await session.call('pane.read', { pane_id: mock.target, source: 'turn' })).read.truncated).toBe(true);
});

test.runIf(process.platform === 'linux')(
  'a server is found after the host is renamed, and its layout after a reboot',
  async () => {
    const { home, env, writeFile } = createScratchHome();
    onTestFinished(() => killServers(home).then(() => rmSync(home, { recursive: true, maxRetries: 10 })));
    const script = `require('node:os').hostname = () => require('node:fs').readFileSync('${home}/hostname', 'utf8');`;
    const runCli = (...args) => runCovey({ ...env, NODE_OPTIONS: `--require ${writeFile('host.cjs', script)}` }, args);
    writeFile('hostname', 'before');
    await runCli('workspace', 'create', '--label', 'kept');
    writeFile('hostname', 'after');
    expect((await runCli('workspace', 'list')).stdout).toContain('kept');
    await runCli('server', 'stop');
    const links = join(home, '.local/state/covey/run/.hosts');
    for (const name of readdirSync(links)) if (name.startsWith('boot.')) rmSync(join(links, name));
    await runCli('server', 'start');
    expect((await runCli('workspace', 'list')).stdout).toContain('kept');
  },
);
