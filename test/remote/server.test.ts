import { expect, test } from 'vitest';
import { attachUserViewer, startMock } from '../support/agents.ts';
import { getErrorCode, startSession } from '../support/session.ts';

test("during continuous output, at most one unacknowledged frame precedes the response to a remote viewer's input", async () => {
  const session = await startSession();
  const script = 'trap "echo interrupted; exec cat" INT; while :; do head -c 9000 /dev/urandom | base64; done';
  const pane_id = await session.createPane({ command: ['bash', '-c', script] });
  const { client, frames } = await attachUserViewer(session, { pane_id, remote: true });
  const countUnacknowledged = () => frames.filter(({ ack }) => ack).length;
  await expect.poll(countUnacknowledged).toBe(1);
  const readScreen = async () => (await session.call('pane.read', { pane_id, source: 'visible' })).read.text;
  for (let keyCount = 0; keyCount < 10; keyCount++) {
    const before = await readScreen();
    await expect.poll(readScreen).not.toBe(before);
    await client.call('view.input', { pane_id, data: 'x' });
  }
  await client.call('view.input', { pane_id, data: '\x03' });
  await session.waitForText(pane_id, 'interrupted');
  await client.call('view.beat', {});
  expect(countUnacknowledged()).toBe(1);
  client.send('view.ack', {});
  await expect.poll(() => JSON.stringify(frames.at(-1))).toContain('interrupted');
});

test('a connection that sends nothing for silence_ms is closed', async () => {
  const session = await startSession();
  const client = await session.connect({ silence_ms: 100 });
  await expect.poll(() => client.isClosed).toBe(true);
  expect(await getErrorCode(client.call('ping', {}))).toBe('connection_lost');
});

test('a reconnecting viewer receives only the missed alerts that are still active', async () => {
  const session = await startSession();
  const [notified, answered, missed] = await Promise.all([1, 2, 3].map(() => startMock(session)));
  const firstViewer = await attachUserViewer(session, { overview: true });
  for (const [index, agent] of [notified, answered, missed].entries()) {
    await agent.sendPrompt('ask');
    await expect.poll(() => firstViewer.alerts.length).toBe(index + 1);
  }
  await session.call('pane.close', { pane_id: answered.target });
  const reconnectedViewer = await attachUserViewer(session, {
    overview: true,
    remote: true,
    alerts_after: firstViewer.alerts[0].alert.id,
  });
  expect(reconnectedViewer.alerts).toMatchObject([{ alert: { pane_id: missed.target }, announce: true }]);
});
