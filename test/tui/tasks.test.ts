import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { buildTaskTitle } from '../../src/server/worktrees/task-title.ts';
import { groupWorkspaces } from '../../src/tui/workspace-groups.ts';
import { startSessionWithRepository } from '../support/repositories.ts';
import { MOCK_AGENT } from '../support/session.ts';
import { attachClient } from '../support/terminal.ts';

test("a task's title is its first line, without possible secrets", () => {
  expect(buildTaskTitle('\r\n  Fix the\x1b login\r\nDetails')).toBe('Fix the login');
  expect(buildTaskTitle('Use sk-ant-abcdef123456 and password: hunter2 here')).toBe('Use … and password: … here');
  expect(buildTaskTitle('word '.repeat(100_000))).toHaveLength(72);
});

test('worktrees are grouped under the first workspace of their repository, or under its name', () => {
  const createWorktree = (id, repo_root) => ({ id, cwd: `/${id}`, worktree: { repo_root, is_linked_worktree: true } });
  const workspaces = [
    createWorktree(1, '/a'),
    createWorktree(2, '/b'),
    { id: 3, cwd: '/a' },
    createWorktree(4, '/b'),
    { id: 5, cwd: '/a' },
  ];
  const groups = groupWorkspaces(workspaces).map(({ parent, worktrees }) => [
    parent?.id,
    ...worktrees.map(({ id }) => id),
  ]);
  expect(groups).toEqual([[undefined, 2, 4], [3, 1], [5]]);
});

test('a task fans out through a trust dialog, and one attempt is kept, sent back, merged and removed', async () => {
  const buildShim = (name, flags) =>
    `#!/bin/sh\necho from ${name} >list.txt\nMOCK_LOG=~/${name}.log exec ${MOCK_AGENT} ${flags}\n`;
  const { call, env, cwd, home, createPane, runGit } = await startSessionWithRepository({
    config: '[[repository]]\npath = "~/shop"\ncheck = "test -e fixed || { echo not fixed; exit 1; }"',
    files: {
      'bin/aaa': buildShim('aaa', ''),
      'bin/aab': buildShim('aab', '--trust'),
      ...Object.fromEntries(['aaa', 'aab'].map((id) => [`.config/covey/manifests/${id}.toml`, `id = "${id}"\n`])),
    },
  });
  const readPrompts = (name) => readFileSync(`${home}/${name}.log`, 'utf8');
  runGit('checkout -qb elsewhere');
  await createPane({ cwd });
  const client = await attachClient({ env, cols: 120, rows: 30 });
  client.typePrefixed('t');
  await client.waitForText(/Repository +~\/shop[\s\S]*Base +main/);
  runGit('checkout -q main');
  client.type(`Fix the list\nin two lines\t${'\x1b[D'.repeat(9)} \x1b[C \t\t\tx\r`);
  await client.waitForText('mainx does not resolve to a commit');
  client.type('\x7f\r');
  await client.waitForText(/shop[\s\S]*├ fix-the-list-aa. +\*[\s\S]*Fix the list +\+1 -2[\s\S]*└ fix-the-list-aa./);
  await call('agent.wait', { target: 'aab', until: ['blocked'] });
  await call('agent.answer', { target: 'aab', choice: '1' });
  await expect.poll(() => readPrompts('aab')).toContain('Fix the list\\nin two lines');
  for (const target of ['aaa', 'aab']) await call('agent.wait', { target });

  client.typePrefixed('=');
  await client.waitForText(/1 file changed.*1 file changed/);
  client.type('\t');
  await client.waitForText(/\+from aaa.*\+from aab/);
  client.type('\x1b[CKy');
  await client.waitForText('Kept fix-the-list-aab');
  expect(runGit('show fix-the-list-aaa:list.txt')).toBe('from aaa');

  client.typePrefixed('F');
  await client.waitForText(/fix-the-list-aab → main[\s\S]*Message +Fix the list/);
  client.type('!\r');
  await client.waitForText(/not fixed[\s\S]*main is unchanged/);
  client.type('s');
  await expect.poll(() => readPrompts('aab')).toContain('not fixed');
  const { agent } = await call('agent.wait', { target: 'aab' });
  runGit('commit -q --allow-empty -m other');
  await client.waitForText('↑1↓1');
  writeFileSync(`${agent.cwd}/fixed`, '');
  client.typePrefixed('F\r');
  await client.waitForText(/The check passed[\s\S]*Remove its checkout/);
  await client.waitForText('└ fix-the-lis…aab merged');
  client.type('y');
  await client.waitForText('Removed fix-the-list-aab');
  expect([readFileSync(`${cwd}/list.txt`, 'utf8'), existsSync(agent.cwd)]).toEqual(['from aab\n', false]);
  expect(runGit('log --format=%s').split('\n')).toContain('Fix the list!');
});

test('a prompt that is typed while the dialog loads reaches the dialog, not the shell', async () => {
  const { env, cwd, createPane, server } = await startSessionWithRepository();
  await createPane({ cwd });
  const client = await attachClient({ env });
  await client.waitForText('~/shop');
  process.kill(server.pid, 'SIGSTOP');
  client.typePrefixed('tdelete the logs');
  await client.waitForText('Loading…').finally(() => process.kill(server.pid, 'SIGCONT'));
  await client.waitForText(/New task[\s\S]*delete the logs/);
});
