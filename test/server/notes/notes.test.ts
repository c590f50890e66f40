import { expect, test } from 'vitest';
import { startReconnectingSession } from '../../support/recovery.ts';
import { getErrorCode, startSession } from '../../support/session.ts';

test('notes on the session, a workspace, a tab and a pane are independent, and survive a crash', async () => {
  const { call, crashServer } = await startReconnectingSession();
  await call('workspace.create', {});
  const owners = [{}, { workspace_id: 'w1' }, { tab_id: 'w1:t1' }, { pane_id: 'w1:p1' }];
  for (const [index, owner] of owners.entries())
    await call('note.set', { ...owner, key: '__proto__', value: `${index}` });
  await crashServer();
  for (const [index, owner] of owners.entries()) {
    expect((await call('note.list', owner)).notes).toEqual([{ key: '__proto__', value: `${index}` }]);
  }
});

test('a wait ends when its note changes, and a lock passes to the next waiter when its owner disconnects', async () => {
  const { call, connect } = await startSession();
  const pendingWait = call('note.wait', { key: 'k' });
  await call('note.set', { key: 'k', value: 'v' });
  expect((await pendingWait).value).toBe('v');
  const lockOwner = await connect();
  await lockOwner.call('lock.acquire', { name: 'l' });
  expect(await getErrorCode(call('lock.acquire', { name: 'l', timeout_ms: 0 }))).toBe('timeout');
  const pendingAcquire = call('lock.acquire', { name: 'l' });
  lockOwner.close();
  await pendingAcquire;
  expect(await getErrorCode(call('lock.release', { name: 'l' }))).toBe('no error');
});
