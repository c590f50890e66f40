import { beforeEach, expect, test, vi } from 'vitest';
import { getSocketPath } from '../../src/host/fs/paths.ts';
import { chooseServer } from '../../src/host/session/server-choice.ts';
import { createScratchDirectory } from '../support/scratch.ts';

beforeEach(() => {
  vi.stubEnv('HOME', createScratchDirectory());
  return vi.unstubAllEnvs;
});

test('explicit settings override those inherited from a pane, and the calling pane applies only on its own server', () => {
  const paneEnv = { COVEY_SOCKET: getSocketPath('own'), COVEY_PANE_ID: 'w1:p2' };
  expect(chooseServer({}, {})).toMatchObject({ session: 'default', reason: 'by default', insidePane: false });
  expect(chooseServer({}, paneEnv)).toMatchObject({ session: 'own', caller: 'w1:p2', reason: 'by COVEY_SOCKET' });
  expect(chooseServer({ session: 'own' }, paneEnv).caller).toBe('w1:p2');
  const otherSessionEnv = { ...paneEnv, COVEY_SESSION: 'set' };
  expect(chooseServer({}, otherSessionEnv)).toMatchObject({ session: 'set', caller: undefined, insidePane: true });
  expect(chooseServer({ session: 'flag' }, otherSessionEnv).session).toBe('flag');
  expect(chooseServer({ socket: 'a.sock' }, otherSessionEnv).socket).toBe(`${process.cwd()}/a.sock`);
});

test("invoked as herdr, Herdr's variables select the server with Herdr's precedence", () => {
  const env = { COVEY_SESSION: 'ours', HERDR_SESSION: 'named', HERDR_PANE_ID: 'w1:p3' };
  expect(chooseServer({ asHerdr: true }, env)).toMatchObject({ session: 'named', caller: undefined });
  const herdrPaneEnv = { ...env, HERDR_SOCKET_PATH: getSocketPath('own') };
  expect(chooseServer({ asHerdr: true }, herdrPaneEnv)).toMatchObject({ session: 'own', caller: 'w1:p3' });
  expect(chooseServer({}, herdrPaneEnv).session).toBe('ours');
});

test.each([
  { session: '..' },
  { session: 'a/b' },
  { session: '' },
  { socket: '' },
  { socket: `/${'a'.repeat(200)}` },
  { socket: '/a', session: 'b' },
])('%j is rejected', (request) =>
  expect(() => chooseServer(request, {})).toThrow(expect.objectContaining({ name: 'ApiError' })),
);
