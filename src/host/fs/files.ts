import {
  closeSync,
  fsyncSync,
  mkdirSync,
  openSync,
  readdirSync,
  readFileSync,
  readSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { dirname } from 'node:path';

export const getErrnoCode = (error: unknown): string | undefined => (error as NodeJS.ErrnoException | undefined)?.code;

/** Returns the result of `read`, or undefined on ENOENT or ENOTDIR. Any other error is rethrown. */
export function ignoreMissingPath<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (getErrnoCode(error) === 'ENOENT' || getErrnoCode(error) === 'ENOTDIR') return undefined;
    throw error;
  }
}

export const readTextIfPresent = (path: string): string | undefined =>
  ignoreMissingPath(() => readFileSync(path, 'utf8'));

/** Returns the first `maxBytes` of the file as text, or an empty string if the file cannot be read. */
export function readHead(path: string, maxBytes: number): string {
  let fd: number | undefined;
  try {
    const head = Buffer.alloc(maxBytes);
    fd = openSync(path, 'r');
    return head.toString('utf8', 0, readSync(fd, head));
  } catch {
    return '';
  } finally {
    if (fd !== undefined) closeSync(fd);
  }
}

export const listDirectory = (directory: string): string[] => ignoreMissingPath(() => readdirSync(directory)) ?? [];

export const isDirectory = (path: string): boolean => ignoreMissingPath(() => statSync(path))?.isDirectory() ?? false;

/**
 * Replaces `path` by a rename, so readers never see partial content and a failure leaves the old content. Symlinks are
 * followed and an existing file keeps its mode; a new file gets 0600. `flush: false` skips fsync, for data that must
 * survive a killed process but not a power failure.
 */
export function writeFileAtomically(path: string, data: string | Uint8Array, { flush = true } = {}): void {
  const targetPath = ignoreMissingPath(() => realpathSync.native(path)) ?? path;
  const temporaryPath = `${targetPath}.${process.pid}.tmp`;
  mkdirSync(dirname(targetPath), { recursive: true, mode: 0o700 });
  const fd = openSync(temporaryPath, 'w', ignoreMissingPath(() => statSync(targetPath).mode) ?? 0o600);
  try {
    writeFileSync(fd, data);
    if (flush) fsyncSync(fd);
    renameSync(temporaryPath, targetPath);
  } catch (error) {
    rmSync(temporaryPath, { force: true });
    throw error;
  } finally {
    closeSync(fd);
  }
}
