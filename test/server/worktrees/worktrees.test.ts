import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { resolve } from 'node:path';
import Ajv from 'ajv/dist/2020.js';
import { expect, test } from 'vitest';
import { startSessionWithRepository } from '../../support/repositories.ts';
import { getErrorCode, MOCK_AGENT } from '../../support/session.ts';
import { attachClient } from '../../support/terminal.ts';

const SCHEMA_PATH =
  process.env.HERDR_SCHEMA ?? resolve(import.meta.dirname, '../../../../shared/compat/herdr-api.schema.json');

test.skipIf(!existsSync(SCHEMA_PATH))(
  "worktree replies and events match Herdr's schema (needs herdr-api.schema.json)",
  async () => {
    const ajv = new Ajv({ strict: false, validateFormats: false }).addSchema(
      JSON.parse(readFileSync(SCHEMA_PATH, 'utf8')),
      'herdr',
    );
    const { call, cwd, connect } = await startSessionWithRepository();
    const [listener, events] = [await connect(), []];
    listener.events.on((line) => events.push(line));
    await listener.call('events.subscribe', {
      subscriptions: ['created', 'opened', 'removed'].map((verb) => ({ type: `worktree.${verb}` })),
    });
    const results = [
      await call('worktree.create', { cwd, branch: 'fix/a' }),
      await call('worktree.open', { cwd, branch: 'fix/a' }),
      await call('worktree.open', { cwd, path: cwd }),
      await call('worktree.list', { workspace_id: 'w1' }),
      await call('worktree.remove', { workspace_id: 'w1' }),
    ];
    await listener.call('ping', {});
    expect(results.filter((result) => !ajv.validate('herdr#/schemas/success_response', { id: '1', result }))).toEqual(
      [],
    );
    expect(events.filter((event) => !ajv.validate('herdr#/schemas/event', event))).toEqual([]);
    expect(events.map(({ event }) => event.slice(9))).toEqual(['created', 'opened', 'opened', 'removed']);
    expect(results.slice(1, 3).map(({ already_open }) => already_open)).toEqual([true, false]);
    expect(results[3].worktrees.map(({ open_workspace_id }) => open_workspace_id)).toEqual(['w2', 'w1']);
  },
);

test('removal loses no work unless forced, and keeps the branch', async () => {
  const { call, runCli, cwd, runGit } = await startSessionWithRepository();
  const { path } = JSON.parse((await runCli(['worktree', 'create', '--branch', 'a'], { cwd })).stdout).result.worktree;
  const removeWorktree = (extraParams = {}) =>
    getErrorCode(call('worktree.remove', { workspace_id: 'w1', ...extraParams }));
  writeFileSync(`${path}/new.txt`, 'work');
  runGit('config status.showUntrackedFiles no');
  expect(await removeWorktree()).toBe('dirty_worktree_requires_force');
  for (const argsLine of ['add .', 'commit -qm kept', 'checkout -q --detach', 'commit -q --allow-empty -m stranded'])
    runGit(argsLine, path);
  expect(await removeWorktree()).toBe('dirty_worktree_requires_force');
  expect(await removeWorktree({ force: true })).toBe('no error');
  expect([existsSync(path), runGit('log -1 --format=%s a')]).toEqual([false, 'kept']);

  expect(await getErrorCode(call('worktree.remove', { cwd, branch: 'main' }))).toBe('not_linked_worktree');
  expect(await getErrorCode(call('worktree.open', { cwd, branch: 'a' }))).toBe('worktree_not_found');
  expect(await getErrorCode(call('worktree.list', { cwd: '/' }))).toBe('not_git_worktree');
  for (const invalidParams of [{ branch: '--detach' }, { branch: 'a b' }, { branch: 'main' }, { base: 'nowhere' }]) {
    expect(await getErrorCode(call('worktree.create', { cwd, ...invalidParams }))).toBe('worktree_create_failed');
  }
  const recreated = await call('worktree.create', { cwd, branch: 'a' });
  const reportParams = { pane_id: recreated.root_pane.pane_id, source: 'test', agent: 'mock' };
  await call('pane.report_agent', { ...reportParams, state: 'working' });
  expect(await removeWorktree({ workspace_id: recreated.workspace.workspace_id })).toBe('agent_not_idle');
  await call('pane.report_agent', { ...reportParams, state: 'idle' });
  rmSync(recreated.worktree.path, { recursive: true });
  expect(await removeWorktree({ workspace_id: recreated.workspace.workspace_id })).toBe('no error');
});

test('agents started concurrently get set-up checkouts, and a failed setup is rolled back', async () => {
  const setup = 'cat .env >ready; case $PWD in *bad) echo no luck >&2; exit 1; esac';
  const { call, cwd, runGit } = await startSessionWithRepository({
    config: `[[repository]]\npath = "~/shop"\ncopy = ["*.log"]\nsetup = ["sh", "-c", "${setup}"]`,
    files: { 'shop/.worktreeinclude': '\ufeff.env\r\n', 'shop/.env': 'A=1', 'shop/deep/a.log': 'log' },
  });
  const startAgent = (worktree, index) => call('agent.start', { name: `a${index}`, argv: [MOCK_AGENT], cwd, worktree });
  const agents = (await Promise.all(['x/y', 'x-y', 'x/y'].map(startAgent))).map(({ agent }) => agent);
  expect(agents[0].workspace_id).toBe(agents[2].workspace_id);
  expect(agents.map((agent) => runGit('branch --show-current', agent.cwd))).toEqual(['x/y', 'x-y', 'x/y']);
  expect(['ready', 'deep/a.log'].map((file) => readFileSync(`${agents[1].cwd}/${file}`, 'utf8'))).toEqual([
    'A=1',
    'log',
  ]);
  await expect(startAgent('bad', 9)).rejects.toThrow(/no luck/);
  expect(runGit('branch --list bad')).toBe('');
});

test('key bindings create a worktree and page its diff, and the sidebar shows its changed line counts', async () => {
  const { env, cwd, createPane } = await startSessionWithRepository({
    env: { GIT_PAGER: 'sed s/^/paged:/; read key </dev/tty' },
  });
  await createPane({ cwd });
  const client = await attachClient({ env, cols: 120, rows: 40 });
  await client.waitForText('shop');
  client.typePrefixed('G');
  await client.waitForText('Branch of the new worktree');
  client.type('topic?\r');
  await client.waitForText(/not a valid branch name[\s\S]*› topic\?/);
  client.type('\x7f\r');
  await client.waitForText(/Base of the new branch[\s\S]*› main/);
  client.type('\r');
  await client.waitForText(/└ topic[\s\S]*from main/);
  client.type('echo three >list.txt; git commit -qam x; seq 4 >new.txt\r');
  await client.waitForText('+5 -2');
  client.typePrefixed('C');
  await client.waitForText('paged:');
  await client.waitForText('+three');
});
