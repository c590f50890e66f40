import { mkdirSync, writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { attachUserViewer, readNotifications, startMock } from '../../support/agents.ts';
import { startReconnectingSession } from '../../support/recovery.ts';
import { listSessionDirectories } from '../../support/servers.ts';
import { COVEY, getErrorCode, startSession } from '../../support/session.ts';

const TOKEN = 'Ab-_'.repeat(8);

async function attachReadOnlyViewer(session, params) {
  const client = await session.connect({ origin: 'person', read_only: true });
  let received = '';
  client.events.on(({ event, data }) => {
    received += event === 'pane.output' ? atob(data.data) : JSON.stringify(data);
    if (data.ack) client.send('view.ack', {});
  });
  await client.call('view.attach', { cols: 100, rows: 30, ...params });
  return { client, getReceived: () => received };
}

test("a read-only viewer marks nothing as seen, withholds no alert and does not take a script's focus", async () => {
  const session = await startSession();
  const otherPane = await session.createPane({ command: ['cat'] });
  const { target, sendPrompt, waitForStatus } = await startMock(session);
  const owner = await attachUserViewer(session, { pane_id: otherPane });
  const { client } = await attachReadOnlyViewer(session, { pane_id: target });
  await sendPrompt('hello', { wait: {} });
  await client.call('view.update', { active: true, seen: target });
  expect((await session.getPane(target)).agent_status).toBe('done');
  await sendPrompt('ask');
  await waitForStatus('blocked');
  await expect.poll(() => owner.alerts.map(({ alert }) => alert.kind)).toContain('blocked');
  await expect.poll(() => readNotifications(session).length).toBeGreaterThan(0);
  await session.call('pane.focus', { pane_id: target });
  await expect.poll(() => owner.state.layout.focused_pane_id).toBe(target);
});

test('a link and its QR code are concealed from a read-only viewer until they are hidden', async () => {
  const session = await startSession();
  const pane_id = await session.createPane({ command: ['sh', '-c', `read go; ${COVEY} web --port 0`] });
  const viewer = await attachReadOnlyViewer(session, { pane_id });
  await viewer.client.call('pane.tap', { pane_id });
  await session.call('pane.send_keys', { pane_id, keys: ['enter'] });
  await session.waitForText(pane_id, 'Press Enter to hide it');
  const lateViewer = await attachReadOnlyViewer(session, { pane_id, single: true });
  for (const { getReceived } of [viewer, lateViewer]) {
    await expect.poll(getReceived).toContain('hidden from read-only viewers');
    expect(getReceived()).not.toMatch(/token=|[▀▄█]|\xe2\x96/);
  }
  await session.call('pane.send_keys', { pane_id, keys: ['enter'] });
  await expect.poll(lateViewer.getReceived).toContain('Serving session');
  expect(lateViewer.getReceived()).not.toMatch(/token=|[▀▄█]/);
});

test('a link in the history cannot be read through a read-only connection, also after a crash', async () => {
  const session = await startReconnectingSession();
  const script = `printf 'http://h/#tok'; read go; echo en=${TOKEN}; seq 200; cat`;
  const pane_id = await session.createPane({ command: ['sh', '-c', `stty -echo; ${script}`] });
  await session.waitForText(pane_id, '#tok');
  await session.call('pane.send_keys', { pane_id, keys: ['enter'] });
  await session.waitForText(pane_id, '200');
  expect(await session.readText(pane_id)).toContain(`#token=${TOKEN}`);
  await session.call('pane.rename', { pane_id, label: 'saved' });
  await session.crashServer();
  const { client } = await attachReadOnlyViewer(session, { pane_id });
  const match = { type: 'substring', value: TOKEN };
  for (const [method, params] of Object.entries({
    'view.lines': { pane_id, from: 0, count: 500 },
    'pane.read': { pane_id, source: 'recent', lines: 500 },
    'pane.capture': { pane_id },
    'pane.tap': { pane_id },
    'pane.wait_for_output': { pane_id, match },
    'events.subscribe': { subscriptions: [{ type: 'pane.output_matched', pane_id, match }] },
  }))
    expect(await getErrorCode(client.call(method, params)), method).toBe('read_only');
  expect((await client.call('pane.search', { text: TOKEN })).matches).toEqual([]);
});

test.each(['cat token', 'fold -w 20 token'])('the bare token that `%s` prints is concealed', async (command) => {
  const session = await startSession({ files: { token: TOKEN } });
  const [directory] = listSessionDirectories(session.home);
  mkdirSync(`${directory}/web`, { recursive: true });
  writeFileSync(`${directory}/web/full`, `v1 ${TOKEN}\n`);
  const pane_id = await session.createPane({ command: ['sh', '-c', `cd; ${command}; echo end; cat`] });
  await session.waitForText(pane_id, 'end');
  const client = await session.connect({ origin: 'person', read_only: true });
  expect(await getErrorCode(client.call('pane.capture', { pane_id }))).toBe('read_only');
});
