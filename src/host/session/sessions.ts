/** The named sessions of this user on this machine. */
import { createConnection } from 'node:net';
import { listDirectory } from '../fs/files.ts';
import {
  getSessionDirectory,
  getSessionName,
  getSessionsDirectory,
  getSocketPath,
  listSocketDirectories,
} from '../fs/paths.ts';
import { KERNEL } from '../system/traits.ts';
import { isSessionName } from './server-choice.ts';

/** Matches the output format of Herdr's `session list --json`. */
export interface SessionEntry {
  name: string;
  default: boolean;
  running: boolean;
  socket_path: string;
  session_dir: string;
}

/** Resolves to the error code of connecting to `socket`, or to undefined on success. */
function probeSocket(socket: string): Promise<string | undefined> {
  return new Promise((resolve) => {
    const probe = createConnection(socket, () => {
      probe.destroy();
      resolve(undefined);
    });
    probe.on('error', (error: NodeJS.ErrnoException) => resolve(error.code ?? 'UNKNOWN'));
  });
}

/** EAGAIN means that the accept queue is full. */
export const isListening = async (socket: string): Promise<boolean> =>
  [undefined, 'EAGAIN'].includes(await probeSocket(socket));

/** macOS reports a full accept queue and a stale socket by the same `errorCode`, so the session lock decides. */
export async function isBacklogFull(socket: string, errorCode: string | undefined): Promise<boolean> {
  if (errorCode !== KERNEL.fullBacklogCode) return false;
  if (errorCode === 'EAGAIN') return true;
  const { readLockOwner } = await import('./lock.ts');
  return readLockOwner(getSessionDirectory(getSessionName(socket))) !== undefined;
}

export async function isServerRunning(socket: string): Promise<boolean> {
  const errorCode = await probeSocket(socket);
  return errorCode === undefined || isBacklogFull(socket, errorCode);
}

export async function describeSession(name: string): Promise<SessionEntry> {
  const socket = getSocketPath(name);
  const running = await isServerRunning(socket);
  return { name, default: name === 'default', running, socket_path: socket, session_dir: getSessionDirectory(name) };
}

/**
 * Lists running and saved sessions. Servers on a custom socket are omitted, because their name does not resolve to the
 * socket.
 */
export function listSessions(): Promise<SessionEntry[]> {
  const socketNames = listSocketDirectories()
    .flatMap(listDirectory)
    .flatMap((name) => name.match(/^(.+)\.sock$/)?.[1] ?? []);
  const savedNames = listDirectory(getSessionsDirectory()).filter((name) => !/^socket-[0-9a-f]{10}$/.test(name));
  const names = new Set(['default', ...[...socketNames, ...savedNames].filter(isSessionName).sort()]);
  return Promise.all([...names].map(describeSession));
}

export interface SessionAddress {
  socket: string;
  session: string;
  /** The `covey` executable. */
  launcher: string;
}
