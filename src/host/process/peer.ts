/** Identifies the process at the other end of a Unix socket, and its ancestors. */
import { spawnSync } from 'node:child_process';
import type { Socket } from 'node:net';
import { getDescriptor, setNonBlocking } from '../fs/descriptors.ts';
import { processReader } from './platform.ts';
import type { Ancestor } from './process-reader.ts';
import { findSystemProgram } from './spawn.ts';

export type { Ancestor };

const HELPER_OPTIONS = { env: { LC_ALL: 'C' }, cwd: '/', timeout: 5000, encoding: 'utf8' } as const;
const PEER_PID_SCRIPT = `open S, "<&=3"; print unpack "i", getsockopt S, ${processReader.peerPidOption.join(', ')}`;

/** Node has no getsockopt, so perl calls it. Returns undefined if the socket has closed or perl is not installed. */
export function readPeerPid(socket: Socket): number | undefined {
  const [perl, fd] = [findSystemProgram('perl'), getDescriptor(socket)];
  if (!perl || fd === undefined) return undefined;
  const { stdout } = spawnSync(perl, ['-e', PEER_PID_SCRIPT], {
    ...HELPER_OPTIONS,
    stdio: ['ignore', 'pipe', 'ignore', fd],
  });
  setNonBlocking(socket);
  return Number(stdout) || undefined;
}

/** Returns `pid` and its ancestors, nearest first, without those of this process. Empty if `pid` has exited. */
export function readAncestry(pid: number): Ancestor[] {
  const readAncestor = processReader.createAncestorReader();
  const ownPids = new Set([process.pid]);
  for (const ownPid of ownPids) ownPids.add(readAncestor(ownPid)?.parent ?? 1);
  const ancestry: Ancestor[] = [];
  for (let row = readAncestor(pid); row; row = ownPids.has(row.parent) ? undefined : readAncestor(row.parent))
    ancestry.push(row);
  return ancestry;
}
