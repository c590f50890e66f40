import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { readGitBranch } from '../../../src/host/fs/git-branch.ts';
import { findBase } from '../../../src/server/worktrees/base.ts';
import { Repository } from '../../../src/server/worktrees/repository.ts';
import { startSessionWithRepository } from '../../support/repositories.ts';
import { createScratchHome, getErrorCode, MOCK_AGENT } from '../../support/session.ts';

test('a branch keeps its base through a rename, and falls back to the default branch', async () => {
  const { call, cwd, env, runGit } = await startSessionWithRepository();
  const repository = await Repository.discover(cwd, env);
  const findBaseRef = async (branch) => (await findBase(repository, branch)).ref;
  for (const argsLine of ['checkout -qb release', 'commit -q --allow-empty -m two', 'tag release main'])
    runGit(argsLine);
  await call('worktree.create', { cwd, branch: 'from-head' });
  runGit('checkout -q main');
  await call('agent.start', { name: 'a', argv: [MOCK_AGENT], cwd, worktree: 'fix/a.b', base: 'release' });
  runGit('branch -m fix/a.b renamed');
  expect(runGit('log -1 --format=%s renamed')).toBe('two');
  expect([await findBaseRef('from-head'), await findBaseRef('renamed')]).toEqual(Array(2).fill('refs/heads/release'));
  runGit('branch -D release');
  expect(await findBaseRef('renamed')).toBe('refs/heads/main');
  expect(await getErrorCode(call('worktree.merge', { cwd, branch: 'renamed' }))).toBe('base_not_found');
  expect(await getErrorCode(call('agent.start', { name: 'b', argv: [MOCK_AGENT], base: 'main' }))).toBe(
    'invalid_params',
  );
});

test('worktrees work in bare layouts and submodules, also with safe.bareRepository=explicit', async () => {
  const { call, cwd, home, runGit, writeFile } = await startSessionWithRepository();
  runGit(`clone -q --bare ${cwd} ${home}/store/.bare`);
  writeFile('store/.git', 'gitdir: ./.bare\n');
  runGit('worktree add -q main', join(home, 'store'));
  runGit(`-c protocol.file.allow=always submodule -q add ${home}/store/.bare lib`);
  runGit('config --global safe.bareRepository explicit');
  const roots = { shop: 'shop', store: 'store', 'store/main': 'store', 'shop/lib': 'shop/lib' };
  for (const [directory, root] of Object.entries(roots)) {
    const params = { cwd: join(home, directory), branch: 'topic' };
    const { workspace } = await call('worktree.create', params);
    expect(workspace.worktree).toMatchObject({ repo_name: root.split('/').at(-1), repo_root: join(home, root) });
    await call('worktree.remove', params);
  }
});

// git is mocked, because reftables need git 2.45.
test('the branch of a reftable repository comes from git, once for each ref update', async () => {
  const { home, writeFile, env } = createScratchHome();
  onTestFinished(() => vi.unstubAllEnvs() && rmSync(home, { recursive: true }));
  vi.stubEnv('PATH', env.PATH);
  const setMockBranch = (branch) => writeFile('bin/git', `#!/bin/sh\necho refs/heads/${branch}\n`, 0o755);
  writeFile('.git/HEAD', 'ref: refs/heads/.invalid\n');
  writeFile('.git/reftable/tables.list', '1.ref\n');
  setMockBranch('main');
  expect(await readGitBranch(home)).toBe('main');
  setMockBranch('topic');
  expect(await readGitBranch(home)).toBe('main');
  writeFile('.git/reftable/tables.list', '2.ref\n');
  expect(await readGitBranch(home)).toBe('topic');
});
