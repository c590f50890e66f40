import { join } from 'node:path';
import { expect } from 'vitest';
import { signalProcess } from '../../src/host/process/spawn.ts';
import { readClaimOwner } from '../../src/host/session/lock.ts';
import { killServers, listSessionDirectories } from './servers.ts';
import { startSession } from './session.ts';

export const isAlive = (pid) => signalProcess(pid, 0);

/** Starts a session whose `call` opens a new connection each time, so that it works across server restarts. */
export async function startReconnectingSession(options = {}) {
  const session = await startSession(options);
  const call = async (method, params = {}) => {
    const client = await session.connect();
    return client.call(method, params).finally(() => client.close());
  };
  const directory = listSessionDirectories(session.home)[0];
  const getServerPid = async () => (await call('ping')).server.pid;
  const waitForText = (pane_id, value) =>
    call('pane.wait_for_output', { pane_id, match: { type: 'substring', value }, timeout_ms: 30_000 });
  const startServer = async (env = {}) => {
    const result = await session.runCli(['server', 'start'], { env });
    expect(result.code, result.stderr).toBe(0);
    return result;
  };
  const signalServer = async (signal) => {
    const client = await session.connect();
    const closed = new Promise((resolve) => client.closed.on(resolve));
    process.kill(await getServerPid(), signal);
    await closed;
  };
  return {
    ...session,
    call,
    directory,
    getServerPid,
    waitForText,
    startServer,
    signalServer,
    crashServer: () => signalServer('SIGKILL'),
    simulatePowerLoss: () => killServers(session.home),
    getHolderPid: () => readClaimOwner(join(directory, 'holder')),
    getSnapshot: async () => (await call('session.snapshot')).snapshot,
    createPane: async (params = {}) =>
      (await call('workspace.create', { cwd: session.home, ...params })).root_pane.pane_id,
    getPane: async (pane_id) => (await call('pane.get', { pane_id })).pane,
    readText: async (pane_id, extraParams = {}) =>
      (await call('pane.read', { pane_id, source: 'recent_unwrapped', lines: 100_000, ...extraParams })).read.text,
    runCommand: async (pane_id, command) => (await call('pane.run', { pane_id, command, wait: true })).output.trim(),
  };
}
