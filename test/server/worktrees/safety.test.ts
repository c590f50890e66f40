import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { startSessionWithRepository } from '../../support/repositories.ts';
import { getErrorCode } from '../../support/session.ts';

test('removal names the data that git status hides, but not copies or regenerable files', async () => {
  const { call, cwd, runGit } = await startSessionWithRepository({
    files: { 'shop/.gitignore': '.env\nnode_modules\nvendor\n', 'shop/.env': 'A=1', 'shop/b.txt': 'b' },
  });
  const { path } = (await call('worktree.create', { cwd, branch: 'a' })).worktree;
  const writeFiles = (files) => {
    for (const [file, text] of Object.entries(files)) {
      mkdirSync(dirname(`${path}/${file}`), { recursive: true });
      writeFileSync(`${path}/${file}`, text);
    }
  };
  for (const argsLine of [
    'update-index --skip-worktree list.txt',
    'update-index --assume-unchanged b.txt',
    'init -q vendor/lib',
  ])
    runGit(argsLine, path);
  writeFiles({ '.env': 'A=2', 'list.txt': 'edit', 'b.txt': 'edit', 'node_modules/x/index.js': 'x' });
  await expect(call('worktree.remove', { workspace_id: 'w1' })).rejects.toThrow(
    /: b.txt, list.txt, .env, vendor\/lib\/ \(a repository\)$/,
  );
  writeFiles({ '.env': 'A=1', 'list.txt': 'one\ntwo\n', 'b.txt': 'b' });
  rmSync(`${path}/vendor`, { recursive: true });
  await call('worktree.remove', { workspace_id: 'w1' });
  expect(existsSync(path)).toBe(false);
});

test('removal is refused while a process of any workspace, or of none, runs in the checkout', async () => {
  const { call, cwd, createPane, waitForText, runCli } = await startSessionWithRepository();
  const { path } = (await call('worktree.create', { cwd, branch: 'a' })).worktree;
  const removeWorktree = () => getErrorCode(call('worktree.remove', { cwd, branch: 'a' }));
  const pane_id = await createPane({ cwd, command: ['sh', '-c', 'cd "$0"; echo ready; exec cat', path] });
  await waitForText(pane_id, 'ready');
  expect(await removeWorktree()).toBe('worktree_in_use');
  await call('pane.close', { pane_id });
  const child = spawn('cat', { cwd: path });
  onTestFinished(() => void child.kill());
  expect(await removeWorktree()).toBe('worktree_in_use');
  child.kill();
  await once(child, 'exit');
  expect((await runCli(['worktree', 'remove', '--branch', 'a'], { cwd: path })).stderr).toBe('');
  expect(existsSync(path)).toBe(false);
});

test('a failed set-up removes a clean checkout, and moves one with new files aside', async () => {
  const { call, cwd, runGit } = await startSessionWithRepository({
    config:
      '[[repository]]\npath = "~/shop"\nsetup = ["sh", "-c", "case $PWD in *dirty) echo data >.env; esac; exit 1"]',
  });
  await expect(call('worktree.create', { cwd, branch: 'clean' })).rejects.toThrow(/was removed/);
  const { message } = await call('worktree.create', { cwd, branch: 'dirty' }).catch((error) => error);
  expect(readFileSync(`${/moved to (\S+):/.exec(message)[1]}/.env`, 'utf8')).toBe('data\n');
  expect(runGit('branch --list clean dirty')).toBe('');
});

test('a remote branch is tracked, and the suggested base is the default branch although scripts get HEAD', async () => {
  const { call, cwd, runGit } = await startSessionWithRepository();
  for (const argsLine of [
    'remote add origin .',
    'switch -qc review',
    'commit -q --allow-empty -m reviewed',
    'fetch -q origin review:refs/remotes/origin/review',
    'switch -q main',
    'branch -qD review',
  ])
    runGit(argsLine);
  expect((await call('worktree.suggest_base', { cwd, branch: 'review' })).base).toBeUndefined();
  const { path } = (await call('worktree.create', { cwd, branch: 'review' })).worktree;
  expect(runGit('rev-parse --abbrev-ref @{upstream}', path)).toBe('origin/review');
  expect((await call('worktree.suggest_base', { cwd: path, branch: 'next' })).base).toBe('main');
  await call('worktree.create', { cwd: path, branch: 'next' });
  expect(runGit('log -1 --format=%s next')).toBe('reviewed');
});
