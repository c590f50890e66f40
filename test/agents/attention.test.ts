import { expect, test } from 'vitest';
import { readNotifications, startMock } from '../support/agents.ts';
import { startSession } from '../support/session.ts';
import { attachClient } from '../support/terminal.ts';

test('a visible blocked pane notifies after 30 seconds without terminal input', async () => {
  const session = await startSession();
  const { waitForStatus } = await startMock(session);
  const terminal = await attachClient({ env: session.env });
  const typedAtMs = Date.now();
  terminal.type('ask\r');
  await waitForStatus('blocked');
  await expect.poll(() => readNotifications(session)).toEqual([expect.stringContaining('needs permission')]);
  expect(Date.now() - typedAtMs).toBeGreaterThan(29_000);
});
