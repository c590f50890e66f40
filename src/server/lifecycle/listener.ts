import { once } from 'node:events';
import { existsSync, rmSync, statSync, symlinkSync } from 'node:fs';
import { createServer, type Server, type Socket } from 'node:net';
import { dirname } from 'node:path';
import { ignoreMissingPath, isDirectory } from '../../host/fs/files.ts';
import { ensurePrivateDirectory, listSocketDirectories, MAX_SOCKET_PATH_BYTES } from '../../host/fs/paths.ts';
import { watchPath } from '../../host/fs/watch.ts';
import { isListening } from '../../host/session/sessions.ts';
import type { Services } from '../services.ts';

const MAX_CONNECTIONS = 4096;

async function prepareSocketPath(path: string): Promise<void> {
  if (Buffer.byteLength(path) > MAX_SOCKET_PATH_BYTES) {
    throw new Error(`the socket path ${path} is longer than the ${MAX_SOCKET_PATH_BYTES} bytes that the system allows`);
  }
  if (listSocketDirectories().includes(dirname(path))) ensurePrivateDirectory(dirname(path));
  const stats = ignoreMissingPath(() => statSync(path));
  if (!stats) return;
  if (!stats.isSocket()) throw new Error(`${path} is not a socket`);
  if (await isListening(path)) throw new Error(`a server is already running on ${path}`);
  rmSync(path, { force: true });
}

/**
 * Listens on the inherited socket `fd`, on which clients may be queued, or else replaces a stale socket at `path`. Only
 * the socket's owner can connect.
 */
async function listenOnSocket(path: string, onConnection: (socket: Socket) => void, fd?: number): Promise<Server> {
  if (fd === undefined) await prepareSocketPath(path);
  const server = createServer({ allowHalfOpen: true }, onConnection);
  server.maxConnections = MAX_CONNECTIONS;
  const umask = process.umask(0o177);
  server.listen(fd === undefined ? { path } : { fd }, MAX_CONNECTIONS);
  process.umask(umask);
  await once(server, 'listening');
  return server;
}

/**
 * scripts/run-on-server-node.cjs follows this link in a pane whose PATH leads to an older Node. It is not a variable,
 * because a pane's environment cannot change when a restart moves the server to another Node.
 */
function linkNode(linkPath: string): void {
  rmSync(linkPath, { force: true });
  symlinkSync(process.execPath, linkPath);
}

/** Starts listening, and recreates the socket if it is deleted, for example by a /tmp cleaner. */
export async function maintainListener(services: Services, onConnection: (socket: Socket) => void): Promise<void> {
  const { session, recovery, reportInternalError } = services;
  const path = session.address.socket;
  const nodeLinkPath = `${path}.covey-node`;
  const startListening = async (fd?: number): Promise<Server> => {
    const listener = await listenOnSocket(path, onConnection, fd);
    recovery.holderSupervisor.setListener(listener);
    recovery.runtime.problems.tryRun('panes with an older Node cannot run covey', () => linkNode(nodeLinkPath));
    return listener;
  };
  let server = await startListening(recovery.runtime.inheritedState?.socketFd);
  session.scope.add(() => rmSync(nodeLinkPath, { force: true }));
  const recreateSocket = async (): Promise<void> => {
    if (existsSync(path) || !isDirectory(recovery.runtime.files.directory)) return;
    // Close first, because closing unlinks `path`.
    server.close();
    recovery.holderSupervisor.setListener(undefined);
    server = await startListening();
    recovery.holderSupervisor.replaceHolderIfStale();
  };
  const checkSocket = (): void => void recreateSocket().catch(reportInternalError);
  session.scope.add(watchPath(path, checkSocket));
  setImmediate(checkSocket);
}
