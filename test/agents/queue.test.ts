import { expect, test } from 'vitest';
import { createQueueFixture, pollValue, runWithRandomKills } from '../queue/support.ts';
import { startLabSession } from './lab.ts';

test('50 random kills over 200 tasks repeat none and drop none', () => runWithRandomKills(200, 50, Math.random));

// The model fails twice for each outage task. Claude Code is configured not to retry, and Codex to retry.
const TASKS = `
workers = 2
agent = ["claude", "codex"]
backoff = "100ms"
check = "echo {{id}} >>checked"
task = [
  { id = "first", prompt = "say one\\\\n\\\\nLESSON: mind the gap" },
  { id = "second", prompt = "think 4 then say two and {{result.first}}", after = "first" },
  { id = "long", prompt = "stream 6", after = "first", agent = "codex" },
  { id = "outage", prompt = "fail 500 2 then say through", after = ["second", "long"] },
  { id = "gated", prompt = "say allowed", after = "outage", approve = true },
  { id = "passed", prompt = "say good", after = "outage", reviewer = "codex", review = "say VERDICT: PASS then" },
  { id = "disputed", prompt = "say mine", reviewer = "codex", review = "say VERDICT: REJECT too short then" },
  ${[1, 2, 3, 4, 5].map((n) => `{ id = "plain${n}", prompt = "say plain ${n}", ${n > 2 ? 'after = "outage"' : 'retries = 0'} },`).join('\n')}
]`;

test('12 tasks complete on Claude Code and Codex despite an outage, a review, an approval and a runner kill', async () => {
  const session = await startLabSession({ claude: ['--option', 'retries=0'], codex: ['--option', 'retries=5'] });
  session.writeFile('project/tasks.toml', TASKS);
  const { runQueue, readJournal, killRunner, waitForDialog, getTasksById, readLines, listDoneIds, listPanes } =
    createQueueFixture(session, session.project);
  const pollWithLongTimeout = (getValue) => expect.poll(getValue, { timeout: 400_000 });
  await runQueue('run', '--detach');
  await pollWithLongTimeout(async () =>
    (await listPanes()).some(({ name, turn }) => name?.startsWith('second') && turn),
  ).toBe(true);
  expect(await killRunner()).toBe(true);
  const runPromise = runQueue('run');
  await pollWithLongTimeout(() => readJournal().filter(({ type }) => type === 'ask').length).toBe(2);
  const disputedDialog = await waitForDialog('disputed');
  expect(disputedDialog.message).toMatch(/Worker: .*Reviewer: .*too short/);
  await session.call('agent.answer', { target: disputedDialog.pane_id, choice: 'Accept' });
  await waitForDialog('gated');
  await runQueue('approve', 'gated');
  const { code, stdout } = await runPromise;
  expect(code, stdout).toBe(0);

  const tasksById = await getTasksById();
  expect(tasksById, JSON.stringify(readJournal())).toMatchObject({
    second: { agent: 'claude', attempts: 1 },
    outage: { agent: 'codex', attempts: 3 },
    disputed: { status: 'done', rejections: 2 },
    passed: { agent: 'codex', rejections: 0 },
  });
  expect([...listDoneIds(), 'disputed'].sort()).toEqual(Object.keys(tasksById).sort());
  expect(readLines('checked').sort()).toEqual([...Object.keys(tasksById), 'disputed'].sort());
  expect(readLines('.covey-queue/tasks.toml/results/second.txt').join()).toMatch(/two and.*one/);
  expect(readLines('.covey-queue/tasks.toml/notes.md')).toEqual(['- mind the gap (first)']);
  await pollValue(listPanes).toEqual([]);
});
