import { readFileSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { expect, test } from 'vitest';
import { EVENT_NAMES } from '../../../src/protocol/events.ts';
import { startSession } from '../../support/session.ts';

const catParams = { command: ['cat'] };

async function subscribeToEvents(session, params) {
  const client = await session.connect();
  const lines = [];
  client.events.on((line) => lines.push(line));
  await client.call('events.subscribe', params);
  return lines;
}

test("events are numbered, and use Herdr's order and names", async () => {
  const session = await startSession();
  const lines = await subscribeToEvents(session, { subscriptions: EVENT_NAMES.map((type) => ({ type })) });
  await session.createPane({ command: ['true'] });
  await expect.poll(() => lines.at(-1)?.event).toBe('workspace_closed');
  expect(lines.map(({ event }) => event).join(' ')).toBe(
    'workspace_created tab_created pane_created layout_updated workspace_focused tab_focused pane_focused pane_exited workspace_closed',
  );
  expect(lines.map(({ seq }) => seq - lines[0].seq)).toEqual([0, 1, 2, 3, 4, 5, 6, 7, 8]);
});

test('a burst is delivered completely, a subscriber can resume, and a stalled subscriber receives events.gap', async () => {
  const session = await startSession();
  await session.createPane(catParams);
  const subscriptions = [{ type: 'tab.renamed' }];
  const lines = await subscribeToEvents(session, { subscriptions });
  const stalledSocket = await session.openRawSocket();
  stalledSocket.write(`${JSON.stringify({ id: '1', method: 'events.subscribe', params: { subscriptions } })}\n`);
  await new Promise((resolve) => stalledSocket.once('readable', resolve));
  const labels = Array.from({ length: 15_000 }, (_, index) => String(index).padEnd(200, '.'));
  for (let offset = 0; offset < labels.length; offset += 5000) {
    await Promise.all(
      labels.slice(offset, offset + 5000).map((label) => session.call('tab.rename', { tab_id: 'w1:t1', label })),
    );
  }
  await expect.poll(() => lines.length).toBe(labels.length);
  expect(lines.map(({ data }) => data.label).join()).toBe(labels.join());

  const resumedLines = await subscribeToEvents(session, { subscriptions, after_seq: lines.at(-3).seq });
  await expect.poll(() => resumedLines).toEqual(lines.slice(-2));

  let nextSeq = lines[0].seq;
  let gapCount = 0;
  for await (const line of createInterface({ input: stalledSocket })) {
    const { event, seq, data, id, error } = JSON.parse(line);
    if (!event) continue;
    if (event === 'events.gap') {
      gapCount++;
      expect([id, error.code]).toEqual(['1', 'events_lost']);
    }
    if ((seq ?? data.first_missed_seq) !== nextSeq) break;
    nextSeq = (seq ?? data.last_missed_seq) + 1;
    if (seq === lines.at(-1).seq) break;
  }
  expect([gapCount, nextSeq]).toEqual([1, lines.at(-1).seq + 1]);
});

test('an output subscription fires when a match appears, and again only after the match has disappeared', async () => {
  const session = await startSession();
  const pane_id = await session.createPane({ command: ['sh', '-c', 'stty -echo; echo ready; cat'] });
  await session.waitForText(pane_id, 'ready');
  const match = { type: 'substring', value: 'needle' };
  const lines = await subscribeToEvents(session, {
    subscriptions: [{ type: 'pane.output_matched', pane_id, match, source: 'visible' }],
  });
  const sendTextAndWait = async (text, marker) => {
    await session.call('pane.send_text', { pane_id, text: `${text}${marker}\n` });
    await session.waitForText(pane_id, marker);
  };
  await sendTextAndWait('needle 1\n', 'first');
  await sendTextAndWait('needle 2\n', 'second');
  await sendTextAndWait('\n'.repeat(50), 'third');
  await sendTextAndWait('needle 3\n', 'fourth');
  await expect.poll(() => lines.map(({ data }) => data.matched_line)).toEqual(['needle 1', 'needle 3']);
});

test('an on_event command runs on its event and receives the event as data', async () => {
  const config = `[[on_event]]\nevent = "tab.renamed"\ncommand = ["sh", "-c", "printenv COVEY_EVENT_JSON >seen"]\n`;
  const { call, createPane, home } = await startSession({ config });
  await createPane(catParams);
  await call('tab.rename', { tab_id: 'w1:t1', label: '$(touch x); `y`' });
  await expect.poll(() => JSON.parse(readFileSync(`${home}/seen`, 'utf8')).data.label).toBe('$(touch x); `y`');
});

test('an invalid config is reported with its line number, and the last valid config stays in effect', async () => {
  const { call, writeFile, createPane, waitForText } = await startSession({
    config: '[terminal]\nshell = ["sh", "-c", "echo mine; cat"]\n',
  });
  writeFile('.config/covey/config.toml', '[terminal]\nshel = "sh"\n');
  expect(await call('server.reload_config')).toMatchObject({
    status: 'failed',
    diagnostics: [expect.stringMatching(/config.toml:2: .*shell/)],
  });
  await waitForText(await createPane(), 'mine');
});

test('workspace.updated and pane.scroll_changed are sent', async () => {
  const session = await startSession();
  const pane_id = await session.createPane({ command: ['sh', '-c', 'read go; seq 200; cat'] });
  const subscriptions = [{ type: 'workspace.updated' }, { type: 'pane.scroll_changed', pane_id }];
  const lines = await subscribeToEvents(session, { subscriptions });
  await session.call('workspace.rename', { workspace_id: 'w1', label: 'renamed' });
  await session.call('pane.send_keys', { pane_id, keys: ['enter'] });
  const { rows } = await session.getPane(pane_id);
  const scroll = { offset_from_bottom: 0, max_offset_from_bottom: 202 - rows, viewport_rows: rows };
  await expect
    .poll(() => lines.at(-1))
    .toEqual({ event: 'pane.scroll_changed', data: { pane_id, workspace_id: 'w1', scroll } });
  expect(lines[0]).toMatchObject({ event: 'workspace_updated', data: { workspace: { label: 'renamed' } } });
});
