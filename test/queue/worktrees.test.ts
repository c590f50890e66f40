import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { pollValue, startQueue } from './support.ts';

test('tasks build on the commits of their dependencies, and conflicts, dialogs and failures reach the inbox', async () => {
  const { runQueue, getTasksById, waitForDialog, listPanes, call, home, env } = await startQueue(
    'workers = 4\nworktree = true\ncwd = "shop"\nretries = 0',
    [
      { id: 'a', command: 'echo a >a; echo a >shared' },
      { id: 'b', command: 'echo b >b' },
      { id: 'plain', command: 'true', after: 'b', worktree: false },
      { id: 'joined', command: 'cat a b >joined', after: ['a', 'plain'] },
      { id: 'rival', command: 'echo rival >shared' },
      { id: 'resolver', prompt: 'do:ask', after: ['a', 'rival'], check: 'false' },
    ],
    { files: { '.gitconfig': '[user]\nname = User\nemail = user@example.com\n', 'shop/readme': '' } },
  );
  const runGit = (argsLine) => execFileSync('git', argsLine.split(' '), { cwd: `${home}/shop`, env, encoding: 'utf8' });
  for (const argsLine of ['init -qb main', 'add .', 'commit -qm first']) runGit(argsLine);
  const pendingRun = runQueue('run');
  const conflictPane = await waitForDialog('resolver');
  expect((await getTasksById()).resolver.detail).toBe(
    'queue/tasks/resolver conflicts with queue/tasks/rival in shared',
  );
  await call('agent.answer', { target: conflictPane.pane_id, choice: '1' });
  await pollValue(async () => (await getTasksById()).resolver.status).toBe('blocked');
  const workerPane = await waitForDialog('resolver');
  await call('pane.send_keys', { pane_id: workerPane.pane_id, keys: ['enter'] });
  expect((await pendingRun).stdout).toContain('5 of 6 done, 1 failed');
  expect(['joined:joined', 'resolver:shared'].map((path) => runGit(`show queue/tasks/${path}`))).toEqual([
    'a\nb\n',
    'rival\n',
  ]);
  expect([runGit('log --format=%s main'), runGit('status --short')]).toEqual(['first\n', '']);
  expect((await runQueue('report')).stdout).toMatch(/\| joined \| done \|.*\| queue\/tasks\/joined \|/);
  await pollValue(listPanes).toMatchObject([
    { pane_id: workerPane.pane_id, agent_status: 'done', title: expect.stringContaining('its check failed') },
  ]);
});
