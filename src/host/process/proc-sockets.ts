/** Reads the sockets of processes from /proc. */
import { readdirSync, readlinkSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { flatMapInBatches, tryRead } from './proc.ts';
import type { Listener } from './process-reader.ts';

const TCP_LISTEN_STATE = '0A';
const TCP_ESTABLISHED_STATE = '01';
/** A connected socket that has a path, which is the server's end. An unnamed one may be a process's own socket pair. */
const UNIX_CONNECTION_PATTERN = /^(?:\S+ ){5}03 +(\d+) \S/gm;

const listDescriptorTargets = (pid: number): string[] =>
  (tryRead(() => readdirSync(`/proc/${pid}/fd`)) ?? []).flatMap(
    (fd) => tryRead(() => readlinkSync(`/proc/${pid}/fd/${fd}`)) ?? [],
  );

/** `socket` has the form of a descriptor's target in /proc. */
async function readTcpTable(): Promise<{ socket: string; state?: string; port: number }[]> {
  const tables = await Promise.all(
    ['tcp', 'tcp6'].map((name) => readFile(`/proc/net/${name}`, 'utf8').catch(() => '')),
  );
  return tables
    .join('\n')
    .split('\n')
    .map((line) => {
      const [, address = '', , state, , , , , , inode] = line.trim().split(/ +/);
      return { socket: `socket:[${inode}]`, state, port: Number.parseInt(address.slice(-4), 16) };
    });
}

export async function readListeners(pids: number[]): Promise<Listener[]> {
  const portsBySocket = new Map(
    (await readTcpTable()).filter(({ state }) => state === TCP_LISTEN_STATE).map(({ socket, port }) => [socket, port]),
  );
  return flatMapInBatches(pids, (pid) =>
    listDescriptorTargets(pid).flatMap((target) => {
      const port = portsBySocket.get(target);
      return port ? [{ pid, port }] : [];
    }),
  );
}

export async function findConnectedPids(pids: number[]): Promise<Set<number>> {
  if (pids.length === 0) return new Set();
  const unixTable = await readFile('/proc/net/unix', 'utf8').catch(() => '');
  const sockets = new Set([
    ...(await readTcpTable()).filter(({ state }) => state === TCP_ESTABLISHED_STATE).map(({ socket }) => socket),
    ...Array.from(unixTable.matchAll(UNIX_CONNECTION_PATTERN), ([, inode]) => `socket:[${inode}]`),
  ]);
  const isConnection = (target: string): boolean => sockets.has(target) || target.endsWith('/ptmx');
  return new Set(await flatMapInBatches(pids, (pid) => (listDescriptorTargets(pid).some(isConnection) ? [pid] : [])));
}
