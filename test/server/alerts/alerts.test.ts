import { expect, test } from 'vitest';
import { attachUserViewer, readNotifications, startMock } from '../../support/agents.ts';
import { startSession } from '../../support/session.ts';

/** Sends a marker notification and returns those before it. The marker's arrival shows that none is pending. */
async function flushNotifications(session) {
  await session.call('notification.show', { title: 'marker' });
  await expect.poll(() => readNotifications(session).join()).toContain('marker');
  return readNotifications(session).filter((line) => !line.includes('marker'));
}

test('with no client attached, blocking and finishing each notify once, naming agent, workspace and question', async () => {
  const session = await startSession();
  const { sendPrompt, pressKeys, waitForStatus } = await startMock(session, [], { label: 'shop' });
  await sendPrompt('ask', { wait: {} });
  await expect.poll(() => readNotifications(session)).toHaveLength(1);
  await pressKeys('down', 'enter');
  await waitForStatus('done');
  await expect.poll(() => readNotifications(session)).toHaveLength(2);
  expect(await flushNotifications(session)).toEqual([
    expect.stringMatching(/mock in shop needs permission.*Do you want to run command 1/),
    expect.stringContaining('mock in shop finished'),
  ]);
});

test('the focused pane of an active user does not notify until the terminal loses focus', async () => {
  const session = await startSession();
  const { sendPrompt } = await startMock(session);
  const { client } = await attachUserViewer(session);
  expect((await sendPrompt('seen', { wait: {} })).agent.agent_status).toBe('idle');
  await sendPrompt('ask', { wait: {} });
  expect(await flushNotifications(session)).toEqual([]);
  client.send('view.update', { focused: false });
  await expect.poll(() => readNotifications(session).join()).toContain('needs permission');
});

test('an inactive viewer does not clear the done status until it becomes active', async () => {
  const session = await startSession();
  const { sendPrompt, target } = await startMock(session);
  const { client } = await attachUserViewer(session, { resumed: true });
  expect((await sendPrompt('unseen', { wait: {} })).agent.agent_status).toBe('done');
  await client.call('view.update', { active: true });
  expect((await session.getPane(target)).agent_status).toBe('idle');
});

test('an agent that notifies and then finishes produces one alert, with its text', async () => {
  const session = await startSession();
  const { sendPrompt } = await startMock(session);
  await sendPrompt('notify', { wait: {} });
  await expect.poll(() => readNotifications(session)).toHaveLength(1);
  expect(await flushNotifications(session)).toEqual([expect.stringMatching(/finished.*all done here/)]);
});

test("a program's notification reaches a remote user with the pane's name", async () => {
  const session = await startSession();
  await session.createPane({ command: ['cat'] });
  const viewer = await attachUserViewer(session, { remote: true });
  const pane_id = await session.createPane({
    label: 'site',
    command: ['sh', '-c', String.raw`printf '\033]777;notify;Build;passed\007'; cat`],
  });
  await expect
    .poll(() => viewer.alerts)
    .toMatchObject([
      { announce: true, alert: { pane_id, title: expect.stringContaining('in site'), body: 'Build: passed' } },
    ]);
});

test('without a desktop notifier, the client is asked to announce the alert', async () => {
  const session = await startSession({ files: { 'no-desktop': '' } });
  await session.createPane({ command: ['cat'] });
  const viewer = await attachUserViewer(session);
  await (await startMock(session)).sendPrompt('fail');
  await expect
    .poll(() => viewer.alerts.at(-1))
    .toMatchObject({ announce: true, alert: { kind: 'failed', body: 'it broke' } });
});

test('a burst is grouped, a muted pane does not notify, and a pane that stays blocked sends a reminder', async () => {
  const session = await startSession({ config: '[notifications]\nremind_after = 1\n' });
  await Promise.all(
    Array.from({ length: 8 }, (_, index) => session.call('notification.show', { title: `note ${index}` })),
  );
  await expect.poll(() => readNotifications(session).at(-1)).toContain('5 more');
  const mutedAgent = await startMock(session, [], { label: 'quiet' });
  await session.call('pane.mute', { pane_id: mutedAgent.target });
  await mutedAgent.sendPrompt('ask', { wait: {} });
  await startMock(session, ['--trust']);
  await expect.poll(() => readNotifications(session).join()).toContain('is still waiting');
  expect(readNotifications(session).join()).not.toContain('quiet');
});
