import { expect, test } from 'vitest';
import { getRowText } from '../../../src/screen/cells.ts';
import { ScreenMirror } from '../../../src/screen/frames.ts';
import { attachUserViewer } from '../../support/agents.ts';
import { startSession } from '../../support/session.ts';

const catParams = { command: ['cat'] };

function renderMirroredScreen({ frames }, pane_id) {
  const mirror = new ScreenMirror();
  for (const message of frames) if (message.frames[pane_id]) mirror.apply(message.frames[pane_id]);
  return mirror.grid.map(getRowText).join('\n').trimEnd();
}

test('a viewer that stops acknowledging frames blocks nothing, and resynchronises in one frame', async () => {
  const session = await startSession();
  const pane_id = await session.createPane({ command: ['sh', '-c', 'read go; seq -f "%090g" 100000; echo end; cat'] });
  const viewer = await attachUserViewer(session);
  await session.call('pane.send_keys', { pane_id, keys: ['enter'] });
  await session.waitForText(pane_id, 'end');
  expect(viewer.frames.length).toBeLessThan(10);
  viewer.client.send('view.ack', {});
  await expect.poll(() => renderMirroredScreen(viewer, pane_id)).toBe((await session.readScreen(pane_id)).trimEnd());
});

test('hidden panes send no frames', async () => {
  const session = await startSession();
  const visiblePane = await session.createPane(catParams);
  const viewer = await attachUserViewer(session);
  await session.waitForText(await session.createPane({ command: ['sh', '-c', 'seq 1000; cat'] }), '1000');
  expect(new Set(viewer.frames.flatMap(({ frames }) => Object.keys(frames)))).toEqual(new Set([visiblePane]));
});

test('attaching does not resize a pane: the size follows the viewer that sent input last', async () => {
  const session = await startSession();
  const pane_id = await session.createPane(catParams);
  const getColumnCount = async () => (await session.getPane(pane_id)).cols;
  const desktop = await attachUserViewer(session, { cols: 200, rows: 50 });
  const phone = await attachUserViewer(session, { cols: 36, rows: 20 });
  expect(await getColumnCount()).toBe(200);
  await phone.client.call('view.input', { pane_id, data: 'x' });
  expect(await getColumnCount()).toBe(36);
  await desktop.client.call('view.input', { pane_id, data: 'x' });
  expect(await getColumnCount()).toBe(200);
});

test('each viewer has its own focus, which moves when the focused pane closes', async () => {
  const session = await startSession();
  const [firstPane, secondPane] = [await session.createPane(catParams), await session.createPane(catParams)];
  const [firstViewer, secondViewer] = [await attachUserViewer(session), await attachUserViewer(session)];
  await secondViewer.client.call('pane.focus', { pane_id: secondPane });
  await firstViewer.client.call('ping', {});
  expect([firstViewer, secondViewer].map(({ state }) => state.layout.focused_pane_id)).toEqual([firstPane, secondPane]);
  await session.call('pane.close', { pane_id: secondPane });
  await expect.poll(() => secondViewer.state.layout.focused_pane_id).toBe(firstPane);
});

test('a single-pane viewer sets the size of that pane while attached', async () => {
  const session = await startSession();
  const pane_id = await session.createPane(catParams);
  await session.call('pane.split', catParams);
  const viewer = await attachUserViewer(session, { pane_id, single: true, cols: 90, rows: 20 });
  expect(viewer.state.layout.panes).toMatchObject([{ pane_id, rect: { width: 90, height: 20 } }]);
  viewer.client.close();
  await expect.poll(async () => (await session.getPane(pane_id)).cols).toBe(60);
});

test('bursts of clipboard writes and status reports are throttled, and the last of each is applied', async () => {
  const session = await startSession();
  await session.createPane(catParams);
  const { client } = await attachUserViewer(session);
  const clipboardWrites = [];
  client.onView('view.clipboard', ({ text }) => clipboardWrites.push(text));
  const buildSequences = (text, state) =>
    `\x1b]52;c;${btoa(text)}\x07\x1b]7501;state=working\x07\x1b]7501;state=${state}\x07`;
  const file = session.writeFile(
    'flood',
    buildSequences('early', 'done').repeat(5000) + buildSequences('last', 'blocked'),
  );
  const pane_id = await session.createPane({ command: ['cat', file, '-'] });
  await expect
    .poll(async () => [clipboardWrites.at(-1), (await session.getPane(pane_id)).state])
    .toEqual(['last', 'blocked']);
  expect(clipboardWrites.length + (await session.getPane(pane_id)).turn).toBeLessThan(1000);
});
