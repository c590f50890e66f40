import { readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { getErrorCode, startSession } from '../../support/session.ts';

const catParams = { command: ['cat'] };

test('workspaces, tabs and panes open and close, and closing the last child closes its parent', async () => {
  const { call, createPane, home } = await startSession();
  expect(await createPane(catParams)).toBe('w1:p1');
  const { tab, root_pane } = await call('tab.create', { ...catParams, label: 'logs' });
  expect([tab.tab_id, tab.label, root_pane.pane_id, root_pane.cwd]).toEqual(['w1:t2', 'logs', 'w1:p2', home]);
  const { pane } = await call('pane.split', { ...catParams, target_pane_id: 'w1-2', direction: 'down' });
  expect(pane).toMatchObject({ pane_id: 'w1:p3', tab_id: 'w1:t2', focused: false, cols: 120, rows: 19 });
  expect((await call('tab.move', { tab_id: 'w1:t2', insert_index: 0 })).tabs.map(({ label }) => label)).toEqual([
    'logs',
    '2',
  ]);
  await call('pane.close', { pane_id: 'w1:p1' });
  expect((await call('pane.current')).pane.pane_id).toBe('w1:p2');
  await call('tab.close', { tab_id: 'w1:t2' });
  expect((await call('workspace.list')).workspaces).toEqual([]);
  expect(await createPane(catParams)).toBe('w2:p1');
});

test('the error names a missing command, directory or pane, and no pane is created', async () => {
  const { call, createPane } = await startSession();
  await expect(createPane({ command: ['no-such-program'] })).rejects.toThrow('command not found: no-such-program');
  await expect(createPane({ cwd: '/no/such/folder' })).rejects.toThrow('no such directory: /no/such/folder');
  expect(await getErrorCode(createPane({ env: { 'A=B': 'c' } }))).toBe('invalid_env');
  expect(await createPane(catParams)).toBe('w1:p1');
  expect(await getErrorCode(call('pane.split', { command: ['no-such-program'] }))).toBe('pane_split_failed');
  await expect(call('pane.get', { pane_id: 'w1:p9' })).rejects.toThrow('pane w1:p9 not found');
  expect((await call('pane.list')).panes).toMatchObject([{ pane_id: 'w1:p1', cols: 120, rows: 40 }]);
});

test('a split from inside a pane opens beside the caller, and does not move the focus', async () => {
  const { call, connect, createPane } = await startSession();
  const caller = await createPane(catParams);
  const focusedPane = await createPane({ ...catParams, focus: true });
  const agentClient = await connect({ origin: 'agent' }, caller);
  expect((await agentClient.call('pane.split', catParams)).pane.workspace_id).toBe('w1');
  expect((await call('pane.current')).pane.pane_id).toBe(focusedPane);
});

test('40 scripted splits all succeed with no pane smaller than 40x10, and an explicit ratio is applied', async () => {
  const { call, createPane } = await startSession();
  let target_pane_id = await createPane(catParams);
  for (let index = 0; index < 40; index++) {
    const { pane } = await call('pane.split', {
      ...catParams,
      target_pane_id,
      direction: index % 3 ? 'right' : 'down',
    });
    if (index % 2) target_pane_id = pane.pane_id;
  }
  const { panes } = await call('pane.list');
  expect(panes).toHaveLength(41);
  expect(panes.filter(({ cols, rows }) => cols < 40 || rows < 10)).toEqual([]);
  const otherPane = await createPane(catParams);
  expect((await call('pane.split', { ...catParams, target_pane_id: otherPane, ratio: 0.9 })).pane.cols).toBe(12);
});

test('a moved pane keeps its terminal, and its old id still works', async () => {
  const { call, createPane, getPane } = await startSession();
  const [firstPane, secondPane] = [await createPane(catParams), await createPane(catParams)];
  const paneBefore = await getPane(firstPane);
  const { move_result } = await call('pane.move', {
    pane_id: firstPane,
    destination: { type: 'tab', tab_id: 'w2:t1', split: 'down' },
  });
  expect(move_result).toMatchObject({
    changed: true,
    closed_workspace_id: 'w1',
    pane: { pane_id: 'w2:p2', terminal_id: paneBefore.terminal_id },
  });
  expect((await getPane(firstPane)).pane_id).toBe('w2:p2');
  expect((await getPane(secondPane)).rows).toBe(20);
});

test('resize, swap and zoom change the sizes of the terminals', async () => {
  const { call, createPane, getPane } = await startSession();
  const leftPane = await createPane(catParams);
  const rightPane = (await call('pane.split', catParams)).pane.pane_id;
  await call('pane.resize', { pane_id: leftPane, direction: 'right', amount: 0.25 });
  expect([(await getPane(leftPane)).cols, (await getPane(rightPane)).cols]).toEqual([89, 30]);
  await call('pane.swap', { pane_id: leftPane, direction: 'right' });
  expect((await getPane(leftPane)).cols).toBe(30);
  await call('pane.zoom', { pane_id: leftPane });
  expect((await getPane(leftPane)).cols).toBe(120);
  await call('pane.focus', { pane_id: rightPane });
  expect((await getPane(leftPane)).cols).toBe(30);
});

test("a workspace's variables reach all its panes and no others, and a variable can be unset", async () => {
  const { call, createPane } = await startSession({ env: { INHERITED: 'yes' } });
  await createPane({ env: { SECRET: 'one', INHERITED: null } });
  const splitPane = (await call('pane.split', {})).pane.pane_id;
  const echoVariables = async (pane_id) =>
    (await call('pane.run', { pane_id, command: 'echo "$SECRET/$INHERITED/$COVEY_PANE_ID"', wait: true })).output;
  expect(await echoVariables(splitPane)).toBe('one//w1:p2\n');
  expect(await echoVariables(await createPane())).toBe('/yes/w2:p1\n');
});

test('a keep_open pane reports its exit code and can be respawned', async () => {
  const { call, createPane, getPane, waitForText } = await startSession();
  const pane_id = await createPane({ command: ['sh', '-c', 'exit 7'], keep_open: true });
  await expect.poll(async () => (await getPane(pane_id)).exit_code).toBe(7);
  await call('pane.respawn', { pane_id, command: ['sh', '-c', 'echo again; cat'] });
  await waitForText(pane_id, 'again');
  expect(await getErrorCode(call('pane.respawn', { pane_id }))).toBe('pane_busy');
});

test.skipIf(process.platform !== 'linux')('opening and closing panes, some failing, leaks no descriptor', async () => {
  const { call, createPane, server } = await startSession();
  const countOpenDescriptors = () => readdirSync(`/proc/${server.pid}/fd`).length;
  const openAndClosePanes = async () => {
    await call('pane.close', { pane_id: await createPane(catParams) });
    await getErrorCode(createPane({ command: ['no-such-program'] }));
  };
  await openAndClosePanes();
  const initialCount = countOpenDescriptors();
  for (let index = 0; index < 60; index++) await openAndClosePanes();
  await expect.poll(countOpenDescriptors).toBeLessThanOrEqual(initialCount);
});

test('a program that starts late and prints nothing is detected', async () => {
  const { call, createPane, getPane, waitForText } = await startSession();
  const pane_id = await createPane();
  await waitForText(pane_id, '$');
  await call('pane.run', { pane_id, command: 'read -t 0.7; cat' });
  await expect.poll(async () => (await getPane(pane_id)).command).toBe('cat');
});
