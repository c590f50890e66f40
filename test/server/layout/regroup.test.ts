import { expect, test } from 'vitest';
import { startReconnectingSession } from '../../support/recovery.ts';

test('layout.regroup exchanges the only panes of two workspaces, and refuses a plan that would lose a pane', async () => {
  const { call, createPane, getPane } = await startReconnectingSession();
  const size = { cols: 80, rows: 24 };
  const [first, second] = [await createPane({ command: ['cat'] }), await createPane({ command: ['cat'] })];
  const regroup = (...tabs) => call('layout.regroup', { tabs: tabs.map(([tab_id, root]) => ({ tab_id, root, size })) });
  const { fingerprint } = await call('layout.wait');
  const change = call('layout.wait', { fingerprint });
  await expect(regroup(['w1:t1', second])).rejects.toMatchObject({ code: 'invalid_layout' });
  await expect(regroup(['w1:t1', first], ['w1:t1', second])).rejects.toMatchObject({ code: 'invalid_layout' });
  await regroup(['w1:t1', second], ['w2:t1', first]);
  expect([(await getPane(first)).tab_id, (await getPane(second)).tab_id]).toEqual(['w2:t1', 'w1:t1']);
  expect((await change).fingerprint).not.toBe(fingerprint);
  await regroup(['w1:t1', { direction: 'right', ratio: 0.5, first, second }]);
  expect((await call('workspace.list')).workspaces).toMatchObject([{ workspace_id: 'w1', pane_count: 2 }]);
});
