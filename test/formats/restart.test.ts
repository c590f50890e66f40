/** `server restart` from a running server of release 0.1.0 into this build. */
import { existsSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { Client, openSocket } from '../../src/client/client.ts';
import { readServerLogs } from '../support/servers.ts';
import { COVEY, MOCK_AGENT, runCovey } from '../support/session.ts';
import { buildRelease, isReleaseInHistory } from './release.ts';
import { createUser } from './user.ts';

const CRASH_SCRIPT_PATH = join(import.meta.dirname, 'crash-at.cjs');

let releaseLauncher;

/** Starts the release's server with a shell, a tmux session, and agents that are done, working and blocked. */
async function startRelease() {
  const user = createUser();
  symlinkSync(MOCK_AGENT, join(user.home, 'bin/mock-agent'));
  const runRelease = async (args) => {
    const { code, stdout, stderr } = await runCovey(user.env, args.split(' '), { command: releaseLauncher });
    expect(code, stderr).toBe(0);
    return stdout;
  };
  await runRelease('server start');
  const socket = JSON.parse(await runRelease('session list --json')).sessions[0].socket_path;
  const connect = async () => {
    const client = new Client(await openSocket(socket));
    onTestFinished(() => client.close());
    await client.call('hello', {});
    return client;
  };
  const call = async (method, params = {}) => (await connect()).call(method, params);
  const getServerPid = async () => (await call('ping')).server.pid;
  const waitForAgent = (target, status) => call('agent.wait', { target, until: [status], timeout_ms: 30_000 });

  const { root_pane } = await call('workspace.create', { cwd: user.home, label: 'api', env: { API_TOKEN: 'hunter2' } });
  const shell = root_pane.pane_id;
  await call('pane.split', { target_pane_id: shell, direction: 'down', ratio: 0.3, label: 'log', command: ['cat'] });
  const prompts = { done: 'work 1', working: 'hold', blocked: 'ask' };
  await Promise.all(
    Object.entries(prompts).map(async ([name, prompt]) => {
      const { workspace_id } = (await call('workspace.create', { label: name, command: ['cat'] })).workspace;
      await call('agent.start', { name, argv: ['mock-agent'], workspace_id, prompt });
      await waitForAgent(name, name);
    }),
  );
  await expect.poll(async () => (await call('agent.get', { target: 'blocked' })).agent.dialog).toBeDefined();
  await runRelease('tmux new-session -d -s build cat');
  await call('pane.run', { pane_id: shell, command: 'seq 5000; printf "\\033[31mred\\033[m\\n"', wait: true });
  await call('pane.wait_for_output', { pane_id: shell, match: { type: 'regex', value: '^\\$ ?$' }, lines: 1 });
  await expect.poll(async () => (await call('pane.get', { pane_id: shell })).pane.command).toBe('bash');

  const describeSession = async () => {
    const { seq: _, version: __, protocol: ___, ...snapshot } = (await call('session.snapshot')).snapshot;
    const describePane = async ({ pane_id }) => ({
      processes: (await call('pane.process_info', { pane_id })).process_info,
      text: (await call('pane.read', { pane_id, source: 'recent', format: 'ansi', lines: 10_000 })).read.text,
    });
    const description = { panes: await Promise.all(snapshot.panes.map(describePane)), snapshot };
    // Since the release, a dialog's id covers its whole request, and Node's process is named `node`.
    return JSON.parse(JSON.stringify(description).replaceAll('node-MainThread', 'node'), (key, value) =>
      key === 'dialog' ? { ...value, id: typeof value.id } : value,
    );
  };
  const before = await describeSession();
  expect(before.snapshot.agents.map(({ agent_status }) => agent_status).sort()).toEqual(['blocked', 'done', 'working']);

  return {
    ...user,
    call,
    runRelease,
    getServerPid,
    /** Runs `action` and waits until the connection to the current server closes. */
    async replaceServer(action) {
      const client = await connect();
      const closed = new Promise((resolve) => client.closed.on(resolve));
      await action(client);
      await closed;
    },
    /** Identifies the build from the server's snapshot of it. A server deletes the snapshots of other builds. */
    getRunningBuild() {
      const builds = join(user.sessionDirectory, 'live/builds');
      const sources = readdirSync(builds).map((name) => readFileSync(join(builds, name, 'server-boot.cjs'), 'utf8'));
      expect(sources).toHaveLength(1);
      return sources[0] === readFileSync(join(COVEY, '../../dist/server-boot.cjs'), 'utf8') ? 'current' : 'release';
    },
    async expectUnchanged() {
      await expect.poll(describeSession, { interval: 500 }).toMatchObject(before);
      expect((await call('server.health')).problems).toEqual([]);
      expect(readServerLogs(user.home)).not.toMatch(/internal error:|problem:/);
    },
    async expectUsable(runCli = user.runCli) {
      expect((await call('pane.run', { pane_id: shell, command: 'echo $API_TOKEN', wait: true })).output).toBe(
        'hunter2\n',
      );
      await call('agent.send_keys', { target: 'working', keys: ['esc'] });
      await call('agent.answer', { target: 'blocked', choice: '1' });
      for (const name of ['working', 'blocked']) expect((await waitForAgent(name, 'done')).agent.turn).toBe(1);
      expect(await runCli('tmux list-sessions -F #{session_name}')).toBe('build\n');
    },
  };
}

describe.skipIf(!isReleaseInHistory)('from release 0.1.0 (needs commit 3ce2995 in the git history)', () => {
  beforeAll(() => {
    releaseLauncher = buildRelease();
  });

  test('processes, names, status, screens and layout survive a restart, a kill right after it, and a restart back', async () => {
    const session = await startRelease();
    expect(session.getRunningBuild()).toBe('release');
    expect(await session.runCli('server restart')).toContain('has taken over 9 panes');
    await session.replaceServer(async () => process.kill(await session.getServerPid(), 'SIGKILL'));
    await session.expectUnchanged();
    expect(session.getRunningBuild()).toBe('current');

    await session.runRelease('server restart');
    await session.expectUnchanged();
    expect(session.getRunningBuild()).toBe('release');

    await session.runCli('server restart');
    await session.expectUnchanged();
    expect(session.getRunningBuild()).toBe('current');
    await session.expectUsable();
  });

  test.each([
    ['before it has recorded its holder', 'before', '/holder', 'release'],
    ['while both holders are alive', 'after', '/holder', 'current'],
    ['when it has first saved the state', 'after', '/live/state', 'current'],
  ])('nothing is lost if the new server is killed %s', async (_, crashTiming, pathSuffix, expectedBuild) => {
    const session = await startRelease();
    const command = [process.execPath, CRASH_SCRIPT_PATH, crashTiming, pathSuffix, COVEY];
    await session.replaceServer((client) => client.call('server.restart', { command }));
    await session.expectUnchanged();
    expect(session.getRunningBuild()).toBe(expectedBuild);
    expect(existsSync(join(session.home, 'crashed'))).toBe(true);
    await session.expectUsable(expectedBuild === 'release' ? session.runRelease : session.runCli);
  });
});
