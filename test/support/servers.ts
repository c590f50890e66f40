import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { Client, openSocket } from '../../src/client/client.ts';
import { listDirectory, readTextIfPresent } from '../../src/host/fs/files.ts';
import { readProc } from '../../src/host/process/proc.ts';
import { signalProcess } from '../../src/host/process/spawn.ts';
import { readClaimOwner, readLockOwner, readProcessStartTime } from '../../src/host/session/lock.ts';

const STOP_TIMEOUT_MS = 10_000;

const listChildPaths = (directory) => listDirectory(directory).map((name) => join(directory, name));

export const listSessionDirectories = (home) =>
  listChildPaths(join(home, '.local/state/covey/sessions')).flatMap(listChildPaths);

export const readServerLogs = (home) =>
  listSessionDirectories(home)
    .map((directory) => readTextIfPresent(join(directory, 'server.log')) ?? '')
    .join('');

/** Sends `server.stop` to the server listening on `socket` and waits at most STOP_TIMEOUT_MS for it to disconnect. */
export async function stopServer(socket) {
  const stream = await openSocket(socket).catch(() => undefined);
  if (!stream) return;
  const client = new Client(stream);
  const closed = new Promise((resolve) => client.closed.on(resolve));
  client.call('server.stop', {}).catch(() => {});
  await Promise.race([closed, delay(STOP_TIMEOUT_MS, undefined, { ref: false })]);
  client.close();
}

/**
 * Matches a holder, a server started by a holder, or `covey server`. A child has its parent's argv until it calls exec.
 */
const SERVER_COMMAND = / covey-holder |\/covey-server\.cjs$|\/covey server( --socket .+)?$/;

const runPs = (...args) => spawnSync('/bin/ps', ['-ww', ...args], { encoding: 'utf8' }).stdout;

const listCommandLines = () =>
  process.platform === 'linux'
    ? listDirectory('/proc')
        .filter(Number)
        .map((pid) => [pid, readProc(`${pid}/cmdline`).replaceAll('\0', ' ').trim()])
    : Array.from(runPs('-axo', 'pid=,command=').matchAll(/^ *(\d+) (.*)/gm), (match) => match.slice(1));

const hasHome = (pid, home) =>
  (process.platform === 'linux' ? readProc(`${pid}/environ`) : runPs('-E', '-o', 'command=', '-p', pid))
    .split(/[\0\s]/)
    .includes(`HOME=${home}`);

/** Also scans the process list, because a server or holder runs briefly before its pid is recorded on disk. */
function findServerPids(home) {
  const recordedPids = listSessionDirectories(home).flatMap((directory) => [
    readLockOwner(directory),
    readClaimOwner(join(directory, 'holder')),
  ]);
  const runningProcesses = listCommandLines().filter(
    ([pid, command]) => SERVER_COMMAND.test(command) && hasHome(pid, home),
  );
  return new Set([...recordedPids.filter(Boolean), ...runningProcesses.map(([pid]) => Number(pid))]);
}

/** Repeats until no new pid is found, because a process may have spawned another just before its SIGSTOP. */
function suspendServers(home, suspendedPids = new Set()) {
  const newPids = findServerPids(home).difference(suspendedPids);
  for (const pid of newPids) signalProcess(pid, 'SIGSTOP');
  return newPids.size > 0 ? suspendServers(home, suspendedPids.union(newPids)) : [...suspendedPids];
}

/** Kills every server and holder of `home` at once, to simulate a power loss. Their panes receive SIGHUP. */
export async function killServers(home) {
  // The processes are suspended first, because a server and its holder restart each other.
  for (let pids = suspendServers(home); pids.length > 0; pids = suspendServers(home)) {
    for (const pid of pids) signalProcess(pid, 'SIGKILL');
    while (pids.some(readProcessStartTime)) await delay(10);
  }
}
