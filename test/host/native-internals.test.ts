/** Asserts the assumptions of src/host about node-pty's native binding and Node's private members. */
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, constants, fstatSync, readFileSync, readSync, statSync, writeSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { isatty, ReadStream } from 'node:tty';
import { expect, onTestFinished, test, vi } from 'vitest';
import { loadNativePty } from '../../src/host/pty/native.ts';
import { findTypeMismatches } from '../support/declared-types.ts';
import { createScratchDirectory } from '../support/scratch.ts';

/** The returned stream owns `master`. */
function openPty(streamOptions = {}) {
  const descriptors = loadNativePty().open(91, 17);
  const stream = new ReadStream(descriptors.master, streamOptions);
  onTestFinished(() => {
    stream.destroy();
    closeSync(descriptors.slave);
  });
  return { ...descriptors, stream };
}

const getRowsAndColumns = (fd) =>
  execFileSync('stty', ['size'], { stdio: [fd, 'pipe', 'pipe'], encoding: 'utf8' }).trim();

test('the binding has every member declared in native.ts', () => {
  expect(findTypeMismatches('src/host/pty/native.ts', { NativePty: loadNativePty() })).toEqual([]);
});

test('open takes (cols, rows) and returns a non-blocking master, the slave and its path', () => {
  const { master, slave, pty } = loadNativePty().open(91, 17);
  onTestFinished(() => [master, slave].forEach((fd) => void closeSync(fd)));
  expect([isatty(master), isatty(slave)]).toEqual([true, true]);
  expect(statSync(pty).rdev).toBe(fstatSync(slave).rdev);
  expect(getRowsAndColumns(slave)).toBe('17 91');
  expect(() => readSync(master, Buffer.alloc(1))).toThrow(/EAGAIN/);
});

test('resize takes (fd, cols, rows, widthPixels, heightPixels)', () => {
  const { master, slave } = openPty();
  loadNativePty().resize(master, 50, 12, 0, 0);
  expect(getRowsAndColumns(slave)).toBe('12 50');
});

test('tty.ReadStream passes onread to net.Socket, which reads into the given buffer', async () => {
  const buffer = Buffer.alloc(16);
  const callback = vi.fn(() => true);
  const { slave, stream } = openPty({ onread: { buffer, callback } });
  stream.resume();
  writeSync(slave, 'a');
  await expect.poll(() => callback.mock.calls[0]?.[0]).toBe(1);
  expect(buffer.toString('utf8', 0, 1)).toBe('a');
});

test('_handle of a tty.ReadStream has the declared members, and is null once destroyed', () => {
  const { master, stream } = openPty();
  expect(findTypeMismatches('src/host/fs/descriptors.ts', { Handle: stream._handle })).toEqual([]);
  // libuv reopens a slave but not a master, so setBlocking applies to the descriptor that covey reads.
  expect(stream._handle.fd).toBe(master);
  expect(stream._handle.setBlocking(false)).toBe(0);
  stream.destroy();
  expect(stream._handle).toBeNull();
});

test('_handle of a Unix socket server has the declared members, and is null once closed', async () => {
  const server = createServer().listen(join(createScratchDirectory(), 'socket'));
  onTestFinished(() => void server.close());
  await once(server, 'listening');
  expect(findTypeMismatches('src/host/fs/descriptors.ts', { Handle: server._handle })).toEqual([]);
  expect(fstatSync(server._handle.fd).isSocket()).toBe(true);
  expect(server._handle.setBlocking(false)).toBe(0);
  server.close();
  expect(server._handle).toBeNull();
});

test.runIf(process.platform === 'linux')('_handle.setBlocking(false) sets O_NONBLOCK', () => {
  const { master, stream } = openPty();
  const getFlags = () =>
    Number.parseInt(/flags:\s*(\d+)/.exec(readFileSync(`/proc/self/fdinfo/${master}`, 'utf8'))[1], 8);
  stream._handle.setBlocking(true);
  expect(getFlags() & constants.O_NONBLOCK).toBe(0);
  stream._handle.setBlocking(false);
  expect(getFlags() & constants.O_NONBLOCK).toBe(constants.O_NONBLOCK);
});

test('findTypeMismatches reports missing members, wrong types and declarations without a sample', () => {
  const sourcePath = 'src/host/fs/descriptors.ts';
  expect(findTypeMismatches(sourcePath, { Handle: { fd: '3' } })).toEqual([
    'Handle.fd: expected number, got string',
    'Handle.setBlocking: missing',
  ]);
  expect(findTypeMismatches(sourcePath, {})).toEqual(['Handle: not reachable from any sample']);
});
