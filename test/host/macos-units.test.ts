import { mkdirSync, readFileSync, rmSync } from 'node:fs';
import { afterAll, expect, test, vi } from 'vitest';
import { Connector } from '../../src/cli/connection.ts';
import { openServerSocket } from '../../src/cli/open-server.ts';
import { openSocket } from '../../src/client/client.ts';
import { getSessionDirectory, getSessionName } from '../../src/host/fs/paths.ts';
import { ReadBatcher } from '../../src/host/pty/read-batcher.ts';
import { acquireLock } from '../../src/host/session/lock.ts';
import { notifyDesktop } from '../../src/host/system/notifier.ts';
import { createScratchHome } from '../support/session.ts';

const platform = vi.hoisted(() => {
  const { platform } = process;
  Object.defineProperty(process, 'platform', { value: 'darwin' });
  return platform;
});
vi.mock('../../src/client/client.ts', async (importOriginal) => ({ ...(await importOriginal()), openSocket: vi.fn() }));
vi.mock('../../src/base/clock.ts', async (importOriginal) => ({
  ...(await importOriginal()),
  systemClock: { now: () => 0, after: () => () => {} },
}));

const { home, env } = createScratchHome();
vi.stubEnv('HOME', home).stubEnv('XDG_STATE_HOME', undefined);
afterAll(() => {
  Object.defineProperty(process, 'platform', { value: platform });
  vi.unstubAllEnvs();
  rmSync(home, { recursive: true });
});

const socket = `${home}/covey.sock`;
const createSystemError = (code) => Object.assign(new Error(code), { code });
const openConnection = () => new Connector({ socket }, '').open();

test.each([
  [100, true],
  [1024, false],
])('after consecutive reads of %i bytes, batching is %s', (length, expected) => {
  const batcher = new ReadBatcher({ stream: { pause() {}, resume() {} } });
  for (let index = 0; index < 20; index++) batcher.recordRead(length);
  expect(batcher.isActive).toBe(expected);
});

test('a refused connection is retried only while a server holds the session lock', async () => {
  openSocket.mockRejectedValue(createSystemError('ECONNREFUSED'));
  await expect(openConnection()).rejects.toMatchObject({ code: 'server_not_running' });

  const directory = getSessionDirectory(getSessionName(socket));
  mkdirSync(directory, { recursive: true });
  acquireLock(directory);
  await expect(openServerSocket(socket, 0)).rejects.toMatchObject({ code: 'server_unreachable' });
  openSocket.mockRejectedValueOnce(createSystemError('ECONNREFUSED')).mockResolvedValueOnce('stream');
  expect(await openConnection()).toBe('stream');
});

test('a socket that a sandbox denies gets a hint', async () => {
  openSocket.mockRejectedValue(createSystemError('EPERM'));
  await expect(openConnection()).rejects.toMatchObject({
    code: 'server_unreachable',
    hint: expect.stringContaining('sandbox'),
  });
});

test('terminal-notifier is preferred to osascript, gets text as values, and neither counts as delivery', async () => {
  const readNotifications = () => readFileSync(`${home}/notifications`, 'utf8');
  const notification = { title: '-help', body: '(a, b)', env: { ...env, PATH: `${home}/bin:/usr/bin:/bin` } };
  expect(await notifyDesktop(notification).shown).toBe(false);
  await expect.poll(readNotifications).toContain('-title|\\-help|-message|\\(a, b)');
  rmSync(`${home}/bin/terminal-notifier`);
  expect(await notifyDesktop(notification).shown).toBe(false);
  await expect.poll(readNotifications).toContain('end run|--|-help|(a, b)');
});
