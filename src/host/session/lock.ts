/**
 * Session locks. A claim is a symlink that identifies a process; it is created atomically and is stale once that
 * process exits.
 */

import { readlinkSync, renameSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { getErrnoCode, ignoreMissingPath, listDirectory } from '../fs/files.ts';
import { processReader } from '../process/platform.ts';

const VERSION = 'v1';

export const { readStartTime: readProcessStartTime } = processReader;

const formatClaim = (pid: number): string => `${VERSION} ${pid} ${readProcessStartTime(pid) ?? 'dead'}`;

/** Returns the pid in the claim at `path` if that process is still running. */
export function readClaimOwner(path: string): number | undefined {
  const claim = ignoreMissingPath(() => readlinkSync(path));
  const pid = Number(claim?.split(' ')[1]);
  return pid > 0 && !claim?.endsWith(' dead') && claim === formatClaim(pid) ? pid : undefined;
}

export function recordClaim(path: string, pid: number): void {
  const temporaryPath = `${path}.new`;
  rmSync(temporaryPath, { force: true });
  symlinkSync(formatClaim(pid), temporaryPath);
  renameSync(temporaryPath, path);
}

const getLockPath = (directory: string, lockNumber: number): string => join(directory, `lock.${lockNumber}`);
const listLockNumbers = (directory: string): number[] =>
  listDirectory(directory).flatMap((name) => (/^lock\.\d+$/.test(name) ? Number(name.slice(5)) : []));
const findLatestLockNumber = (directory: string): number => Math.max(0, ...listLockNumbers(directory));

/** Returns the pid of the server that holds the session lock. */
export const readLockOwner = (directory: string): number | undefined =>
  readClaimOwner(getLockPath(directory, findLatestLockNumber(directory)));

/**
 * Returns a function that releases the lock, or undefined if another process holds it. Locks are numbered, so an
 * existing lock is never overwritten.
 */
export function acquireLock(directory: string): (() => void) | undefined {
  for (;;) {
    const latestNumber = findLatestLockNumber(directory);
    if (readClaimOwner(getLockPath(directory, latestNumber))) return undefined;
    const path = getLockPath(directory, latestNumber + 1);
    try {
      symlinkSync(formatClaim(process.pid), path);
    } catch (error) {
      if (getErrnoCode(error) === 'EEXIST') continue;
      throw error;
    }
    // A higher lock number exists, so this number was free only because a later owner deleted its lock.
    if (findLatestLockNumber(directory) > latestNumber + 1) continue;
    for (const lockNumber of listLockNumbers(directory))
      if (lockNumber <= latestNumber) rmSync(getLockPath(directory, lockNumber), { force: true });
    return () => recordClaim(path, 0);
  }
}
