import { closeSync, fstatSync, openSync, readFileSync } from 'node:fs';
import { setTimeout as delay } from 'node:timers/promises';
import { ApiError } from '../../protocol/errors.ts';
import { ensurePrivateDirectory } from '../fs/paths.ts';
import { spawnWithoutPtyFds } from '../process/spawn.ts';
import { buildSystemdRunCommand, needsDedicatedScope, readCgroupKind, readLogoutPolicy } from '../system/logout.ts';
import { withTunedAllocator } from '../system/runtime-tuning.ts';
import { SessionFiles } from './files.ts';
import { readLockOwner } from './lock.ts';
import { isListening, type SessionAddress } from './sessions.ts';

const START_TIMEOUT_MS = 30_000;
const POLL_INTERVAL_MS = 5;
/**
 * A server that loses a start-up race exits, and the server that holds the lock may need this long to start listening.
 */
const CONCURRENT_START_GRACE_MS = 5000;

/** Spawns `argv`. Returns whether `socket` accepted a connection before the deadline, and the text logged meanwhile. */
async function spawnServer(
  argv: string[],
  socket: string,
  files: SessionFiles,
): Promise<{ isReady: boolean; logText: string }> {
  const logFd = openSync(files.log, 'a', 0o600);
  const logStartOffset = fstatSync(logFd).size;
  const server = spawnWithoutPtyFds(argv, {
    cwd: '/',
    // With COVEY_TERMINAL_ID, the server would count as a process of the pane that started it.
    env: { ...withTunedAllocator(process.env), COVEY_TERMINAL_ID: undefined },
    detached: true,
    stdio: ['ignore', logFd, logFd],
  });
  closeSync(logFd);
  server.unref();
  let deadlineMs = performance.now() + START_TIMEOUT_MS;
  const onServerExit = (): void => {
    deadlineMs = readLockOwner(files.directory) ? performance.now() + CONCURRENT_START_GRACE_MS : 0;
  };
  server.on('exit', onServerExit).on('error', onServerExit);
  for (; ; await delay(POLL_INTERVAL_MS)) {
    const isReady = await isListening(socket);
    if (isReady || performance.now() > deadlineMs)
      return { isReady, logText: readFileSync(files.log).subarray(logStartOffset).toString() };
  }
}

/**
 * Starts a server in the background. Resolves with the problems that the server logged, once `socket` accepts
 * connections.
 */
export async function startServer({ socket, session, launcher }: SessionAddress): Promise<string[]> {
  const files = new SessionFiles(session);
  ensurePrivateDirectory(files.directory);
  const serverArgv = [process.execPath, launcher, 'server', '--socket', socket];
  const shouldUseScope =
    process.env.XDG_RUNTIME_DIR && needsDedicatedScope(readCgroupKind(process.pid), readLogoutPolicy);
  const scopedAttempt = shouldUseScope
    ? await spawnServer(buildSystemdRunCommand(session, serverArgv), socket, files)
    : undefined;
  const { isReady, logText } = scopedAttempt?.isReady ? scopedAttempt : await spawnServer(serverArgv, socket, files);
  if (!isReady) {
    const cause = logText.trim() && `: ${logText.trim().slice(-1000)}`;
    throw new ApiError('server_start_failed', `the server did not start${cause}`, `see ${files.log}`);
  }
  const scopeWarnings =
    scopedAttempt?.isReady === false
      ? ['systemd-run could not create a scope for the server, so a logout may terminate it']
      : [];
  return [...scopeWarnings, ...Array.from(logText.matchAll(/\] problem: (.*)/g), ([, problem]) => problem as string)];
}
