import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { LONG_POLL_OPTIONS } from '../../support/repositories.ts';
import { getErrorCode, MOCK_AGENT, startSession } from '../../support/session.ts';

const CHECKED_REPOSITORIES = ['checked', 'moving', 'killed'];
const CONFIG = `
[[profile]]
name = "work"
git_name = "Work"
git_email = "work@example.com"
${CHECKED_REPOSITORIES.map((name) => `[[repository]]\npath = "~/${name}"\nsetup = ["touch", "installed"]\ncheck = "sh ~/${name}.sh"`).join('\n')}`;

let session;
beforeAll(async () => {
  const files = { '.gitconfig': '[user]\nname = Global\nemail = global@example.com\n[merge]\nautoStash = true\n' };
  session = await startSession({ shared: true, config: CONFIG, files });
  await session.createPane();
});
afterAll(() => session.stop());

function openDirectory(path) {
  const runGit = (argsLine) =>
    execFileSync('git', argsLine.split(' '), { cwd: path, env: session.env, encoding: 'utf8', stdio: 'pipe' }).trim();
  const writeFiles = (files) => {
    for (const [name, content] of Object.entries(files)) {
      mkdirSync(dirname(join(path, name)), { recursive: true });
      writeFileSync(join(path, name), content, { mode: String(content).startsWith('#!') ? 0o755 : 0o644 });
    }
  };
  const commitFiles = (files) => {
    writeFiles(files);
    for (const argsLine of ['add -A', 'commit -qm change']) runGit(argsLine);
  };
  return { path, runGit, writeFiles, commitFiles, readFile: (name) => readFileSync(join(path, name), 'utf8') };
}

function createRepository(name) {
  const cwd = join(session.home, name);
  mkdirSync(cwd);
  const main = openDirectory(cwd);
  main.runGit('init -q -b main');
  main.commitFiles({ '.gitignore': 'installed\n*.log\n', 'list.txt': 'one\ntwo\n', 'other.txt': 'other\n' });
  const addWorktree = async (branch, params = {}) => {
    const { worktree, workspace, root_pane } = await session.call('worktree.create', { cwd, branch, ...params });
    return { ...openDirectory(worktree.path), workspace_id: workspace.workspace_id, pane_id: root_pane.pane_id };
  };
  const callMethod = (verb, branch, params = {}) => session.call(`worktree.${verb}`, { cwd, branch, ...params });
  return { cwd, main, addWorktree, callMethod };
}

test('a merge carries renames, binary files and odd names, and keeps unrelated changes in the target', async () => {
  const { cwd, main, addWorktree } = createRepository('plain');
  const work = await addWorktree('fix/a');
  const oddFiles = { '-a "b"\n*é.txt': 'odd', ':(glob)x': 'magic', 'image.bin': '\0\x01\x02' };
  work.runGit('mv list.txt renamed.txt');
  work.writeFiles(oddFiles);
  main.commitFiles({ 'list.txt': 'one\ntwo\nthree\n' });
  main.writeFiles({ 'other.txt': 'staged\n' });
  main.runGit('add other.txt');
  main.writeFiles({ 'other.txt': 'unstaged\n', 'notes.txt': 'untracked' });
  const { stdout } = await session.runCli(
    ['worktree', 'merge', '--branch', 'fix/a', '--message', '#1 Rename', '--remove'],
    { cwd },
  );
  expect(JSON.parse(stdout).result).toMatchObject({ into: 'main', committed: true, checked: false, removed: true });
  expect(Object.keys(oddFiles).map(main.readFile)).toEqual(Object.values(oddFiles));
  expect(main.readFile('renamed.txt')).toBe('one\ntwo\nthree\n');
  expect(main.runGit('status --short')).toBe('MM other.txt\n?? notes.txt');
  expect([main.runGit('log -1 --format=%s'), main.runGit('log -1 --format=%s HEAD^2')]).toEqual([
    "Merge branch 'fix/a' into main",
    '#1 Rename',
  ]);
  expect([main.runGit('branch --format=%(refname:short)'), existsSync(work.path)]).toEqual(['main', false]);
  expect(main.runGit('worktree list').split('\n')).toHaveLength(1);
  expect(await getErrorCode(session.call('workspace.get', { workspace_id: work.workspace_id }))).toBe(
    'workspace_not_found',
  );
});

test('a conflict, a hook or a dirty target changes nothing there, and a conflict can be sent back', async () => {
  const { cwd, main, addWorktree, callMethod } = createRepository('conflicting');
  const work = await addWorktree('a');
  work.writeFiles({ 'list.txt': 'branch\n' });
  main.commitFiles({ 'list.txt': 'main\n' });
  const mainCommit = main.runGit('rev-parse HEAD');
  await session.call('agent.start', { name: 'fixer', argv: [MOCK_AGENT], cwd, worktree: 'a', wait: true });
  const { code, stderr } = await session.runCli(['worktree', 'merge', '--send-back'], { cwd: work.path });
  expect([code, stderr]).toEqual([1, expect.stringMatching(/a conflicts with main in list.txt[\s\S]*sent to fixer/)]);
  expect((await session.call('agent.wait', { target: 'fixer' })).agent.turn).toBe(1);

  expect(() => work.runGit('merge main')).toThrow();
  await expect(callMethod('merge', 'a')).rejects.toThrow('unresolved conflicts: list.txt');
  work.writeFiles({ 'list.txt': 'both\n' });
  work.runGit('add list.txt');
  main.writeFiles({ '.git/hooks/pre-commit': '#!/bin/sh\necho lint failed; exit 1' });
  await expect(callMethod('merge', 'a')).rejects.toMatchObject({
    code: 'commit_failed',
    message: expect.stringContaining('lint failed'),
  });
  rmSync(join(cwd, '.git/hooks/pre-commit'));
  main.writeFiles({ 'list.txt': 'precious\n' });
  expect(await getErrorCode(callMethod('merge', 'a'))).toBe('target_dirty');
  expect(main.readFile('list.txt')).toBe('precious\n');

  main.runGit('checkout list.txt');
  main.writeFiles({ 'run.log': 'ignored, and precious' });
  work.writeFiles({ 'run.log': 'tracked' });
  work.runGit('add -f run.log');
  await expect(callMethod('merge', 'a')).rejects.toThrow('run.log');
  work.runGit('rm -qf run.log');
  main.writeFiles({ '.git/hooks/pre-merge-commit': '#!/bin/sh\necho no merges; exit 1' });
  main.runGit('config merge.ff false');
  await expect(callMethod('merge', 'a')).rejects.toThrow('no merges');
  expect([main.runGit('rev-parse HEAD'), main.runGit('status --short'), main.readFile('run.log')]).toEqual([
    mainCommit,
    '',
    'ignored, and precious',
  ]);
});

test('a working agent, a dirty submodule and a nested repository are not committed, and a submodule commit reaches the target', async () => {
  const { cwd, main, addWorktree, callMethod } = createRepository('nested');
  const work = await addWorktree('a');
  const report = { pane_id: work.pane_id, source: 'test', agent: 'mock' };
  await session.call('pane.report_agent', { ...report, state: 'working' });
  expect(await getErrorCode(callMethod('merge', 'a'))).toBe('agent_not_idle');
  await session.call('pane.report_agent', { ...report, state: 'idle' });
  work.runGit(`clone -q ${cwd} lib`);
  await expect(callMethod('merge', 'a')).rejects.toThrow('untracked repositories: lib');
  work.runGit(`submodule -q add ${cwd} lib`);
  work.writeFiles({ 'lib/list.txt': 'edited' });
  await expect(callMethod('merge', 'a')).rejects.toThrow('submodules have uncommitted changes: lib');
  work.runGit('-C lib checkout list.txt');
  expect(await callMethod('merge', 'a')).toMatchObject({ committed: true, up_to_date: false });
  main.runGit('-c protocol.file.allow=always submodule -q update --init');
  work.runGit('-C lib commit -q --allow-empty -m unpushed');
  await callMethod('merge', 'a');
  main.runGit('submodule -q update --no-fetch');
  expect(main.runGit('-C lib log -1 --format=%s')).toBe('unpushed');
});

test("the check runs on the merged result, under the checkout's profile", async () => {
  const { cwd, main, addWorktree, callMethod } = createRepository('checked');
  session.writeFile(
    'checked.sh',
    'test -e installed || exit 9\nif [ -e a ] && [ -e b ]; then echo "a and b as $COVEY_PROFILE"; exit 3; fi',
  );
  const { workspace } = await session.call('workspace.create', { cwd, profile: 'work' });
  const work = await addWorktree('a', { workspace_id: workspace.workspace_id });
  work.writeFiles({ a: '' });
  main.commitFiles({ b: '' });
  await expect(callMethod('merge', 'a')).rejects.toMatchObject({
    code: 'check_failed',
    message: expect.stringContaining('exit code 3\na and b as work'),
  });
  expect(readdirSync(cwd)).not.toContain('a');
  work.runGit('mv a c');
  main.runGit('checkout -qb elsewhere');
  expect(await callMethod('merge', 'a')).toMatchObject({ checked: true, commit: expect.any(String) });
  expect([main.runGit('log -2 --topo-order --format=%an/%cn main'), readdirSync(cwd).includes('c')]).toEqual([
    'Work/Work\nWork/Work',
    false,
  ]);
});

test('a target that moves during the check is merged and checked again, and a cancelled merge changes nothing', async () => {
  const { cwd, main, addWorktree, callMethod } = createRepository('moving');
  const work = await addWorktree('a');
  work.writeFiles({ a: '' });
  session.writeFile('moving.sh', 'exec sleep 600');
  const cancelledMerge = getErrorCode(callMethod('merge', 'a'));
  await expect
    .poll(async () => (await callMethod('status', 'a')).status.merge_stage, LONG_POLL_OPTIONS)
    .toBe('checking');
  expect((await session.call('worktree.list', { cwd })).worktrees).toHaveLength(2);
  expect(await getErrorCode(callMethod('remove', 'a'))).toBe('worktree_in_use');
  await callMethod('cancel_merge', 'a');
  expect([await cancelledMerge, existsSync(join(cwd, 'a'))]).toEqual(['cancelled', false]);

  session.writeFile(
    'moving.sh',
    `echo [ab] >>~/checks; test -e b || { cd ${cwd}; touch b; git add b; git commit -qm b; }`,
  );
  await callMethod('merge', 'a');
  expect([readFileSync(join(session.home, 'checks'), 'utf8'), main.runGit('ls-files a b')]).toEqual([
    'a\na b\n',
    'a\nb',
  ]);
});

test('a merge that needs a commit fails without an identity, and changes nothing', async () => {
  const { main, addWorktree, callMethod } = createRepository('anonymous');
  const work = await addWorktree('a');
  work.commitFiles({ 'a.txt': 'a' });
  main.commitFiles({ 'b.txt': 'b' });
  main.runGit('config --add include.path anonymous');
  main.writeFiles({ '.git/anonymous': '[user]\nname =\n' });
  const refs = main.runGit('for-each-ref');
  expect(await getErrorCode(callMethod('merge', 'a'))).toBe('git_identity_missing');
  work.writeFiles({ 'c.txt': 'c' });
  expect(await getErrorCode(callMethod('merge', 'a'))).toBe('git_identity_missing');
  expect([main.runGit('for-each-ref'), work.runGit('status --short')]).toEqual([refs, '?? c.txt']);
});

test('prune removes only what is merged and loses nothing', async () => {
  const { cwd, main, addWorktree, callMethod } = createRepository('pruned');
  const worktrees = {};
  for (const branch of ['fresh', 'open', 'merged', 'squashed', 'edited', 'data', 'develop']) {
    worktrees[branch] = await addWorktree(branch);
    if (branch !== 'fresh') worktrees[branch].commitFiles({ [branch]: branch });
  }
  await addWorktree('stacked', { base: 'develop' });
  for (const argsLine of ['merge -q merged edited data develop', 'merge --squash squashed', 'commit -qm squash'])
    main.runGit(argsLine);
  await callMethod('update', 'fresh');
  worktrees.edited.writeFiles({ more: '' });
  worktrees.data.writeFiles({ 'results.log': 'unique' });
  expect((await callMethod('status', 'open')).status).toMatchObject({
    base: 'main',
    ahead: 1,
    behind: 6,
    dirty: 0,
    merged: false,
  });
  expect(await getErrorCode(callMethod('remove', 'open', { delete_branch: true, force: true }))).toBe(
    'branch_not_merged',
  );
  const { checkouts } = JSON.parse((await session.runCli(['worktree', 'prune', '--merged'], { cwd })).stdout).result;
  expect(Object.fromEntries(checkouts.map(({ branch, outcome }) => [branch, outcome]))).toEqual({
    merged: 'removed',
    squashed: 'removed',
    data: 'kept',
    develop: 'kept',
  });
  expect(main.runGit('branch --format=%(refname:short)').split('\n')).toEqual([
    'data',
    'develop',
    'edited',
    'fresh',
    'main',
    'open',
    'stacked',
  ]);
});

test('a merge completes after the server is killed in its check, and after a half-finished fast-forward', async () => {
  const { cwd, main, addWorktree } = createRepository('killed');
  const work = await addWorktree('a');
  work.writeFiles({ 'list.txt': 'new\n', added: 'added', 'other.txt': 'new\n' });
  main.writeFiles({ 'list.txt': 'new\n', added: 'added' });
  rmSync(join(cwd, 'other.txt'));
  const { pid } = JSON.parse((await session.runCli(['status', '--json'])).stdout).server;
  session.writeFile('killed.sh', `test -e ~/once || { touch ~/once; kill -9 ${pid}; exec sleep 600; }`);
  expect(await session.runCli(['worktree', 'merge', 'a'], { cwd })).toMatchObject({ code: 0, stderr: '' });
  expect([main.runGit('status --short'), main.readFile('other.txt')]).toEqual(['', 'new\n']);
  expect(main.runGit('worktree list').split('\n')).toHaveLength(2);
});
