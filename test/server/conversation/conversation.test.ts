import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { RECORDER_FILES, readNotifications, startRecorder } from '../../support/agents.ts';
import { startReconnectingSession } from '../../support/recovery.ts';
import { getErrorCode, startSession } from '../../support/session.ts';

let session;
beforeAll(async () => {
  session = await startSession({ files: RECORDER_FILES, shared: true });
});
afterAll(() => session.stop());

const searchText = async (text, target = session) => (await target.call('agent.search', { text })).matches;

test('a turn is read exactly, whatever the screen shows of it', async () => {
  const agent = await startRecorder(session);
  const answer = `Use \`a\`:\n\n\`\`\`js\n${'same();\n'.repeat(30)}\`\`\``;
  expect(await agent.runTurn(`echo ${answer}`)).toMatchObject({
    summary: expect.stringMatching(/^Use `a`:/),
    conversation: { origin: 'transcript' },
    usage: { model: 'mock-1', context_tokens: 1200, cost_usd: 0.25 },
  });
  expect(await agent.readText('turn')).toMatchObject({ text: `${answer}\n`, origin: 'transcript', truncated: false });
  expect((await agent.runTurn('echo second')).usage.cost_usd).toBe(0.5);
  expect((await agent.readText('conversation')).text).toMatch(/same\(\);.*echo second.*second/s);
  expect((await session.runCli(['agent', 'explain', agent.target])).stdout).toMatch(/transcript: .*\.jsonl\n/);
});

test('a request is whole, its id covers the part that is not on the screen, and a reason follows a rejection', async () => {
  const agent = await startRecorder(session);
  const { target } = agent;
  const { dialog, summary } = await agent.runTurn('script 60');
  expect(dialog.request).toMatchObject({ kind: 'command', complete: true, origin: 'transcript' });
  expect(dialog.request.text).toMatch(/^(echo .*\n){59}rm -rf precious$/);
  expect(summary).toMatch(/^\$ echo "this is step 1"/);
  await session.call('agent.answer', { target, text: 'echo keep\nit', dialog_id: dialog.id });
  await expect.poll(agent.readReceived).toEqual(['script 60', { answer: 'No' }, 'echo keep\nit']);
  await session.call('agent.wait', { target });

  expect((await agent.runTurn('script 61')).dialog.id).not.toBe(dialog.id);
  expect(await getErrorCode(session.call('agent.answer', { target, choice: 'Yes', dialog_id: dialog.id }))).toBe(
    'dialog_changed',
  );
});

test('several options are selected with one answer', async () => {
  const agent = await startRecorder(session);
  const { dialog } = await agent.runTurn('select');
  expect(dialog).toMatchObject({ multi_select: true, request: { kind: 'question', text: 'Which platforms?' } });
  expect(dialog.choices[1]).toMatchObject({ label: 'macOS', description: 'Builds for macOS', checked: false });
  expect((await session.runCli(['agent', 'answer', agent.target, '1,free'])).code).toBe(0);
  expect(agent.readReceived().at(-1)).toEqual({ answer: 'Linux,FreeBSD' });
});

test('an error, a denial, an interrupt and a limit never read as success', async () => {
  const agent = await startRecorder(session, { label: 'endings' });
  const { target } = agent;
  const getConditions = async () => {
    const { workspace_id } = (await session.call('agent.wait', { target })).agent;
    const { stdout } = await session.runCli(['top']);
    const { workspace } = await session.call('workspace.get', { workspace_id });
    return [workspace.condition, JSON.parse(stdout).result.panes.find(({ pane_id }) => pane_id === target).condition];
  };
  expect(await agent.runTurn('fail')).toMatchObject({ reason: 'error', summary: '500 overloaded' });
  expect(await getConditions()).toEqual(['failed', 'failed']);
  await agent.runTurn('script 3');
  await session.call('agent.answer', { target, choice: 'No' });
  expect(await getConditions()).toEqual(['denied', 'denied']);
  await agent.sendPrompt('hold');
  await session.call('agent.interrupt', { target });
  expect((await agent.getAgent()).reason).toBe('interrupted');

  const { limit } = await agent.runTurn('limit 3600');
  expect(limit.resets_at_ms - Date.now()).toBeGreaterThan(3_500_000);
  await expect.poll(() => readNotifications(session).join('\n')).toMatch(/limit.*Try again in 3600 seconds/);
  await session.call('agent.focus', { target });
  expect(await getConditions()).toEqual(['limited', 'limited']);
  expect((await agent.runTurn('go on')).limit).toBeUndefined();
});

test('panes in one directory that get the same prompt keep their own conversations', async () => {
  const agents = await Promise.all([0, 1, 2].map(() => startRecorder(session)));
  await Promise.all(agents.map((agent) => agent.runTurn('the same prompt')));
  for (const [index, agent] of agents.entries()) await agent.runTurn(`echo only for agent ${index}`);
  for (const [index, agent] of agents.entries()) {
    const { text, origin } = await agent.readText('conversation');
    expect(origin).toBe('transcript');
    expect(new Set(text.match(/only for agent \d/g))).toEqual(new Set([`only for agent ${index}`]));
  }
});

test('a transcript of an unknown format leaves the conversation to the screen', async () => {
  const agent = await startRecorder(session, {}, ['--unknown-format']);
  expect((await agent.runTurn('echo from the screen')).conversation.origin).toBe('screen');
  expect(await agent.readText('turn')).toMatchObject({ text: 'from the screen\n', origin: 'screen' });
  expect((await searchText('FROM THE SCREEN'))[0]).toMatchObject({ origin: 'screen', pane_id: agent.target, turn: 1 });
  expect((await agent.runTurn('script 60')).dialog.request.origin).toBe('screen');
});

test('a handoff gives the new agent the task and the recent turns', async () => {
  const agent = await startRecorder(session);
  await agent.runTurn('port the parser');
  await agent.runTurn('echo the lexer is done');
  const params = { target: agent.target, kind: 'recorder' };
  const successor = (await session.call('agent.handoff', params)).agent;
  expect(successor.cwd).toBe(session.home);
  const { turns } = await session.call('agent.conversation', { target: successor.pane_id });
  expect(turns[0].entries[0].text).toMatch(/port the parser.*the lexer is done/s);
  expect(await getErrorCode(session.call('agent.fork', { target: agent.target }))).toMatch(/unsupported/);
});

test('after a crash, a limited agent continues, a closed conversation is found, and no file has its text', async () => {
  const session = await startReconnectingSession({ files: RECORDER_FILES });
  const [limitedAgent, closedAgent] = await Promise.all([startRecorder(session), startRecorder(session)]);
  await closedAgent.runTurn('first');
  await closedAgent.runTurn('echo The Größe of the zebra is "large".');
  await session.call('pane.close', { pane_id: closedAgent.target });
  await limitedAgent.runTurn('limit 1');
  expect((await session.call('agent.continue', { target: limitedAgent.target })).agent.limit.continue_at_ms).toBeTypeOf(
    'number',
  );
  await session.crashServer();

  const [match] = await searchText('GRÖßE of the zebra is "l', session);
  expect(match).toMatchObject({ agent: 'recorder', role: 'assistant', turn: 2 });
  expect(match.pane_id).toBeUndefined();
  const { turns } = await session.call('agent.conversation', { target: match.conversation_id, turn: 1 });
  expect(turns[0].entries.map(({ text }) => text)).toEqual(['first', 'answer 1']);
  await expect.poll(limitedAgent.readReceived).toEqual(['limit 1', expect.stringMatching(/continue/i)]);
  const filesWithText = readdirSync(join(session.home, '.local'), { recursive: true, withFileTypes: true }).filter(
    (entry) => entry.isFile() && readFileSync(join(entry.parentPath, entry.name)).includes('zebra'),
  );
  expect(filesWithText).toEqual([]);
});

test("the status line reports the meters and runs the user's own command", async () => {
  const agent = await startRecorder(session);
  session.writeFile('.claude/settings.json', '\ufeff{"statusLine": {"command": "wc -c | tr -d \' \'"}}\r\n');
  const input = JSON.stringify({
    model: { id: 'large' },
    context_window: { context_window_size: 2000 },
    rate_limits: { five_hour: { used_percentage: 40, resets_at: 2_000_000_000 } },
  });
  await agent.runTurn('first');
  const { terminal_id } = await agent.getAgent();
  const env = { COVEY_PANE_ID: agent.target, COVEY_TERMINAL_ID: terminal_id };
  const { stdout } = await session.runCli(['integration', 'status-line', 'claude', '--chain'], { input, env });
  expect(stdout).toBe(`${input.length}\n`);
  await expect
    .poll(async () => (await agent.getAgent()).usage)
    .toMatchObject({
      context_window: 2000,
      context_percent: 60,
      limits: [{ name: '5h', used_percent: 40, resets_at_ms: 2_000_000_000_000 }],
    });
});
