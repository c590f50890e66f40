import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { startMock } from '../../support/agents.ts';
import { startSessionWithRepository } from '../../support/repositories.ts';
import { getErrorCode } from '../../support/session.ts';
import { attachClient } from '../../support/terminal.ts';

const LINES = Array.from({ length: 30 }, (_, index) => `line number ${index + 1}\n`).join('');

async function startCheckout(options = {}) {
  const session = await startSessionWithRepository({ files: { 'shop/long.txt': LINES }, ...options });
  const { worktree, workspace } = await session.call('worktree.create', { cwd: session.cwd, branch: 'work' });
  const { path } = worktree;
  const agent = await startMock(session, [], { cwd: path });
  const runShell = (script, cwd = path) =>
    execFileSync('bash', ['-ec', script], { cwd, env: session.env, encoding: 'utf8' });
  const callInCheckout = (method, params = {}) => session.call(method, { cwd: path, ...params });
  const runTurn = async (script) => {
    await agent.sendPrompt('hold');
    runShell(script);
    await agent.pressKeys('escape');
    await session.call('agent.wait', { target: agent.target });
  };
  const readFile = (name) => readFileSync(`${path}/${name}`, 'utf8');
  return { ...session, path, workspace, agent, runShell, callInCheckout, runTurn, readFile };
}

test('undo and redo keep later edits, ignored and oversized files, the index and the refs', async () => {
  const { runTurn, runShell, callInCheckout, readFile, path, agent, home, call } = await startCheckout({
    config: '[worktrees]\ncheckpoints = 2',
  });
  runShell('echo secret >.env; echo private-token >untracked; echo staged >>list.txt; git add list.txt');
  const readGitState = () => runShell('cksum <"$(git rev-parse --git-path index)"; git for-each-ref');
  const gitState = readGitState();
  await runTurn(`sed -i 's/number 2$/two/' long.txt; rm list.txt; mkdir list.txt; echo x >list.txt/inner; : >.gitignore
    printf '\\0\\1' >$'-odd\\n\\xff'; ln -s long.txt link; head -c 11000000 /dev/zero >huge; git init -q nested`);
  runShell("sed -i 's/number 29$/mine/' long.txt");
  expect((await callInCheckout('checkpoint.list')).checkpoints).toMatchObject([{ number: 1, title: 'hold' }]);
  const hashFiles = () => runShell('find . -type f -not -path "*.git/*" -print0 | sort -z | xargs -0 cksum; ls -A');
  const files = hashFiles();

  expect((await callInCheckout('checkpoint.undo')).skipped).toEqual(['.env', 'huge', 'nested']);
  expect(runShell('ls -A').split('\n').sort().join(' ')).toBe(
    ' .env .git .gitignore huge list.txt long.txt nested untracked',
  );
  expect([readFile('long.txt'), readFile('list.txt')]).toEqual([
    LINES.replace('number 29', 'mine'),
    'one\ntwo\nstaged\n',
  ]);
  expect(await getErrorCode(callInCheckout('checkpoint.undo'))).toBe('nothing_to_undo');
  await callInCheckout('checkpoint.redo');
  expect([hashFiles(), readGitState()]).toEqual([files, gitState]);

  runShell(`git init -q --bare ${home}/mirror; git push -q --mirror ${home}/mirror`);
  for (const directory of [`${home}/mirror`, path])
    expect(runShell('git cat-file --batch-all-objects --batch', directory)).not.toContain('private-token');

  runShell("sed -i 's/line two/line too/' long.txt");
  expect(await getErrorCode(callInCheckout('checkpoint.undo'))).toBe('undo_conflict');
  expect(existsSync(`${path}/link`)).toBe(true);
  await agent.sendPrompt('hold');
  expect(await getErrorCode(callInCheckout('checkpoint.undo'))).toBe('agent_not_idle');
  await agent.pressKeys('escape');
  await call('agent.wait', { target: agent.target });
  for (const name of ['a', 'b']) await runTurn(`touch ${name}`);
  expect((await callInCheckout('checkpoint.list')).checkpoints.map(({ number }) => number)).toEqual([2, 3]);
  await runTurn('mkdir generated; cd generated; seq 30 | xargs truncate -s 9M');
  await expect(callInCheckout('checkpoint.undo')).rejects.toThrow('the last turn was not recorded');
});

test("a diff does not depend on the user's git configuration, and comments follow their lines", async () => {
  const { runShell, callInCheckout, agent, writeFile, connect, path, runCli } = await startCheckout();
  runShell(`git mv long.txt moved.txt; sed -i 's/number 10$/ten/' moved.txt; rm list.txt; ln -s x list.txt
    printf '\\0' >binary; printf 'a\\r diff --git \\e[2J\\n' >$'-odd\\n\\xff'; git update-index --add --cacheinfo 160000,$(git rev-parse HEAD),sub; mkdir sub`);
  writeFile('hooks/post-index-change', '#!/bin/sh\ntouch ~/hook-ran\n', 0o755);
  writeFile(
    '.gitconfig',
    '[diff]\nexternal=false\nnoprefix=true\n[color]\nui=always\n[user]\nuseConfigOnly=true\n[commit]\ngpgsign=true\n[core]\nhooksPath=~/hooks\n',
  );
  const { files, from } = await callInCheckout('review.diff');
  expect(files).toMatchObject([
    { path: '-odd\n\\xff', status: 'added', patch: '@@ -0,0 +1 @@\n+a\r diff --git \x1b[2J\n' },
    { path: 'binary', note: 'binary', patch: '' },
    { path: 'list.txt', note: 'mode 100644 → 120000', patch: expect.stringMatching(/-two\n@@.*\n\+x/) },
    { path: 'moved.txt', old_path: 'long.txt', added: 1, removed: 1, patch: expect.stringContaining('+line ten') },
    { path: 'sub', note: 'submodule' },
  ]);
  expect((await callInCheckout('review.diff', { file: `${path}/moved.txt` })).files).toEqual([files[3]]);
  expect(runShell('ls ~')).not.toContain('hook-ran');

  await callInCheckout('review.comment', { file: files[0].path, line: 1, text: 'Odd' });
  await callInCheckout('review.comment', { file: 'long.txt', line: 10, revision: from, text: 'Keep this' });
  expect((await runCli(['review', 'comment', './moved.txt', '20', 'Why', 'twenty?'], { cwd: path })).code).toBe(0);
  for (const [file, line] of [
    ['moved.txt', 31],
    ['../shop/list.txt', 1],
    ['missing', 1],
  ])
    expect(await getErrorCode(callInCheckout('review.comment', { file, line, text: 'x' }))).toMatch(
      /invalid_params|file_not_found/,
    );
  runShell("sed -i '1i new\\nnew' moved.txt; mv moved.txt again.txt");
  expect((await callInCheckout('review.diff')).comments.slice(1)).toMatchObject([
    { file: 'again.txt', line: 10, side: 'old' },
    { file: 'again.txt', line: 22, side: 'new', outdated: false },
  ]);
  const { prompt } = await callInCheckout('review.send');
  expect(prompt).toContain(
    'again.txt:12 (the quoted line has been changed or removed)\n> line number 10\nKeep this\n\nagain.txt:22\n> line number 20\nWhy twenty?',
  );
  expect(agent.readReceived()).toHaveLength(1);
  expect(await callInCheckout('review.diff', { scope: 'unreviewed' })).toMatchObject({ files: [], comments: [] });
  const readOnlyClient = await connect({ read_only: true });
  for (const method of ['review.diff', 'task.compare'])
    expect(await getErrorCode(readOnlyClient.call(method, { cwd: path }))).toBe('read_only');
});

test('conflicts are forecast when a turn ends, and reviewed, commented on and undone by keyboard', async () => {
  const { call, cwd, env, runShell, runTurn, callInCheckout, agent, readFile, server, connect } = await startCheckout();
  const { worktree } = await call('worktree.create', { cwd, branch: 'other' });
  runShell("sed -i 's/number 5$/five/' long.txt; echo other >list.txt", worktree.path);
  runShell('echo main >list.txt; git commit -qam second', cwd);
  runShell('for branch in work other; do git config branch.$branch.covey-group task; done');
  await call('pane.focus', { pane_id: agent.target });
  let client = await attachClient({ env, cols: 120, rows: 30 });
  await runTurn("sed -i 's/number 5$/number 55\\x1b[2J/' long.txt");
  await client.waitForText(/work .*✗[\s\S]*conflict: long.txt/);
  expect((await callInCheckout('worktree.conflicts', { branch: 'other' })).worktrees[0].conflicts).toEqual([
    { with: 'main', is_base: true, files: ['list.txt'] },
    { with: 'work', is_base: false, files: ['long.txt'] },
  ]);

  client.typePrefixed('I');
  await client.waitForText('e review');
  client.type('e');
  await client.waitForText('Review work (1 of 2)');
  client.type('a');
  await client.waitForText(/Review other \(2 of 2\)[\s\S]*\+ line five/);
  client.type('a');
  await client.waitForText(
    /5 +- line number 5 [\s\S]*5 \+ line number 55<U\+001B>\[2J[\s\S]*Conflicts with other in long.txt/,
  );
  client.type('njcNot 55\nplease\r');
  await client.waitForText(/┃ Not 55[\s\S]*┃ please[\s\S]*s send 1/);
  process.kill(server.pid, 'SIGKILL');
  await expect.poll(() => connect().then((other) => other.call('agent.get', { target: agent.target }))).toBeTruthy();
  client = await attachClient({ env, cols: 45, rows: 20 });
  client.typePrefixed('Es');
  await client.waitForText('Sent 1 comment');
  expect(agent.readReceived().at(-1)).toMatch(/long.txt:5\s> line number 55 \[2J\sNot 55\splease/);
  await (await connect()).call('agent.wait', { target: agent.target });
  client.typePrefixed('Euy');
  await client.waitForText(/No changes[\s\S]*Undid turn 1 in 1 file/);
  expect(readFile('long.txt')).toBe(LINES);
  client.type('Uy');
  await client.waitForText('Redid turn 1');
});
