import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { attachClient } from '../support/terminal.ts';
import { startLabSession } from './lab.ts';

const AGENT_POLL_OPTIONS = { timeout: 90_000 };
const [TAB, ENTER, DOWN, LEFT] = ['\t', '\r', '\x1b[B', '\x1b[D'];

// Every action is a key. The socket and git are only read.
test('three real agents are started, forecast to collide, corrected, undone, merged and cleaned up, by keyboard alone', async () => {
  const { call, env, project, createPane } = await startLabSession(
    { claude: ['--option', 'untrusted', '--option', 'mode=acceptEdits'], codex: [], pi: [] },
    {
      config: `[[repository]]\npath = "~/project"\ncheck = "! git grep -q '^<<<<<<<'"`,
    },
  );
  const runGit = (argsLine) => execFileSync('git', argsLine.split(' '), { cwd: project, env, encoding: 'utf8' }).trim();
  writeFileSync(`${project}/cart.js`, 'export const cart = [];\n');
  // The identity is in the repository, because each agent has a home of its own.
  for (const argsLine of ['config user.name User', 'config user.email user@example.com', 'add .', 'commit -qm first'])
    runGit(argsLine);
  await createPane({ cwd: project });
  const client = await attachClient({ env, cols: 160, rows: 45 });
  const waitForText = (expected) => expect.poll(client.getText, AGENT_POLL_OPTIONS).toMatch(expected);
  const waitForAgent = (target, expected) =>
    expect.poll(async () => (await call('agent.get', { target })).agent, AGENT_POLL_OPTIONS).toMatchObject(expected);

  async function startTask(agentKeys, branch, prompt) {
    client.typePrefixed('t');
    await waitForText(/New task[\s\S]*Base +main/);
    client.type(`${prompt}${TAB}${agentKeys}${TAB}${TAB}${branch}${ENTER}`);
    await waitForText(`Started ${branch}`);
  }
  async function showWorkspace(label) {
    client.typePrefixed(`w${label}${ENTER}`);
    await waitForText(new RegExp(`▎[├└] ${label}`));
  }
  async function mergeAndRemove(branch) {
    await showWorkspace(branch);
    client.typePrefixed(`F${ENTER}`);
    await waitForText(`Merged ${branch} into main. The check passed.`);
    client.type('y');
    await waitForText(`Removed ${branch}`);
  }

  await startTask(LEFT.repeat(3), 'totals', 'edit cart.js 2');
  await waitForAgent('claude', { state: 'blocked', turn: 0 });
  // The dialog ignores keys just after it opens, so the key is repeated until it selects the choice.
  const selectTrust = () => client.getText().includes('❯ Yes, I trust') || client.type(DOWN);
  await expect.poll(selectTrust, { ...AGENT_POLL_OPTIONS, interval: 3000 }).toBe(true);
  client.type(ENTER);
  await waitForAgent('claude', { state: 'idle', turn: 1 });

  await startTask('c', 'notes', 'edit notes.js 1');
  await waitForAgent('codex', { state: 'blocked', turn: 1 });
  await waitForText('Yes, proceed');
  client.type(ENTER);
  await waitForAgent('codex', { state: 'idle', turn: 1 });

  await startTask('p', 'discounts', 'run echo "export const discount = 1;" >>cart.js');
  await waitForAgent('pi', { state: 'idle', turn: 1 });
  await waitForText(/├ totals +\* ?✗[\s\S]*conflict: cart.js[\s\S]*├ notes +\*(?! ?✗)[\s\S]*└ discounts +\* ?✗/);

  await showWorkspace('totals');
  client.typePrefixed('E');
  await waitForText('c comment');
  client.type('Gc');
  await waitForText('Comment on cart.js:3');
  client.type(`edit tax.js 1${ENTER}s`);
  await waitForAgent('claude', { state: 'idle', turn: 2 });
  await waitForText('cart.js:3');

  client.type('edit extra.js 1');
  await waitForText('edit extra.js 1');
  client.type(ENTER);
  await waitForAgent('claude', { state: 'idle', turn: 3 });
  client.typePrefixed('E');
  await waitForText(/extra\.js[\s\S]*u undo turn/);
  client.type('u');
  await waitForText(/Undo turn 3.* in 1 file/);
  client.type('y');
  await waitForText('U redo');

  await mergeAndRemove('totals');
  await mergeAndRemove('notes');
  const mainCommit = runGit('rev-parse main');
  await showWorkspace('discounts');
  client.typePrefixed(`F${ENTER}`);
  await waitForText('discounts conflicts with main in cart.js');
  expect([runGit('rev-parse main'), runGit('status --short')]).toEqual([mainCommit, '']);
  // The scripted model starts the merge that the prompt names, and needs a second prompt to resolve it.
  client.type('s');
  await waitForAgent('pi', { state: 'idle', turn: 2 });
  await client.waitForNoText('discounts → main');
  client.type(`run sed -i '/^[<=>]\\{7\\}/d' cart.js && git add cart.js${ENTER}`);
  await waitForAgent('pi', { state: 'idle', turn: 3 });
  await mergeAndRemove('discounts');

  expect(readFileSync(`${project}/cart.js`, 'utf8').match(/(?<=const )\w+/g)).toEqual([
    'cart',
    'discount',
    'item1',
    'item2',
  ]);
  expect([runGit('ls-files'), runGit('status --short')]).toEqual(['cart.js\nnotes.js\ntax.js', '']);
  expect([runGit('branch'), runGit('worktree list').split('\n').length]).toEqual(['* main', 1]);
  expect((await call('workspace.list')).workspaces).toHaveLength(1);
});
