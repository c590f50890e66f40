import { expect, test } from 'vitest';
import { startMock } from '../support/agents.ts';
import { PREFIX } from '../support/terminal.ts';
import { startTuiFixture } from './fixture.ts';

async function startBlockedAgents(...names: string[]) {
  const fixture = await startTuiFixture();
  const recorder = await fixture.startInputRecorder();
  const agents = [];
  for (const label of names) {
    const { target } = await startMock(fixture, ['--trust'], { label });
    await expect.poll(async () => (await fixture.getPane(target)).dialog?.choices).toHaveLength(3);
    agents.push(target);
  }
  return { fixture, recorder, agents };
}

test('the inbox lists the longest wait first, and answers and prompts without leaving the pane', async () => {
  const { fixture, recorder, agents } = await startBlockedAgents('api', 'web');
  const terminal = await fixture.attachTerminal();
  await terminal.waitForText(/2 need you[\s\S]*◆ mock +blocked +\d+s/);
  expect(terminal.emulator.title).toMatch(/^2 need you/);

  terminal.typePrefixed('i');
  await terminal.waitForText(/mock +api +blocked.*\n.*mock +web +blocked[\s\S]*1 Yes/);
  await terminal.waitForText('1-3 answer');
  // The second press must not reach the next agent's dialog.
  terminal.type('33');
  await terminal.waitForText(/mock +web +blocked.*\n.*mock +api +done/);
  await terminal.waitForText('Ignored 3: ');
  terminal.type('j');
  await terminal.waitForText('chose No');
  const { turn } = await fixture.getPane(agents[0]);
  terminal.type('rship it');
  await terminal.waitForText(/The next prompt for mock.*\n.*ship it/);
  terminal.type('\r');
  await expect.poll(() => fixture.getPane(agents[0])).toMatchObject({ agent_status: 'done', turn: turn + 1 });
  await terminal.waitForNoText('The next prompt for');
  expect(await fixture.readScreen(agents[0])).toContain('answer: ship it');
  expect((await fixture.getPane(agents[1])).state).toBe('blocked');
  expect((await fixture.getPane(recorder.paneId)).focused).toBe(true);
  expect(recorder.readInput()).toBe('');

  await terminal.waitForText(/mock +api +done/);
  terminal.type('jd');
  await terminal.waitForText('Inbox · 1 needs you');
  terminal.type('\r');
  await expect.poll(async () => (await fixture.getPane(agents[1])).focused).toBe(true);
});

test('a prompt typed or pasted into the list approves nothing, and the inbox reports the ignored input', async () => {
  const { fixture, agents } = await startBlockedAgents('api');
  const terminal = await fixture.attachTerminal();
  await terminal.waitForText('1 needs you');
  terminal.typePrefixed('itest 1');
  await terminal.waitForText(/Ignored 1: it followed other typing.*1-3 not active yet/s);
  await terminal.waitForText('1-3 answer');
  terminal.type('7');
  await terminal.waitForText('Ignored 7: there is no choice 7');
  terminal.type('\x1b[200~1\x1b[201~');
  await terminal.waitForText(/Ignored the paste: no prompt is being written.*1-3 answer/s);
  terminal.click(await terminal.findText('3 No'));
  await expect.poll(() => fixture.readScreen(agents[0])).toContain('chose No');
});

test('the jump key cycles through agents that need attention, and closing an agent requires confirmation', async () => {
  const { fixture, agents } = await startBlockedAgents('api', 'web');
  const terminal = await fixture.attachTerminal();
  await terminal.waitForText('2 need you');
  for (const name of ['api', 'web', 'api']) {
    terminal.typePrefixed('a');
    await expect.poll(() => terminal.emulator.title).toBe(`2 need you · ${name} · covey`);
  }
  terminal.typePrefixed('x');
  await terminal.waitForText('This terminates mock (blocked).');
  terminal.type('\r');
  await terminal.waitForNoText('This terminates');
  expect((await fixture.getPane(agents[0])).state).toBe('blocked');
  terminal.type(`${PREFIX}xy`);
  await terminal.waitForText('1 needs you');
});

test("over ssh an alert uses the terminal's notification sequence, as plain text, and a key focuses its pane", async () => {
  const fixture = await startTuiFixture();
  await fixture.openWorkspace();
  const paneId = await fixture.openWorkspace('read a; printf "\\e]777;notify;Build;it passed\\a"; cat', 'hidden');
  await fixture.call('workspace.rename', { workspace_id: 'w1', label: 'a\x1b]2;owned\x07\x1b[2J{red-fg}b' });
  const terminal = await fixture.attachTerminal({ env: { SSH_CONNECTION: '127.0.0.1 1 127.0.0.1 22' } });
  await fixture.call('pane.send_keys', { pane_id: paneId, keys: ['enter'] });
  await expect.poll(() => terminal.events.map(({ type }) => type)).toContain('bell');
  expect(terminal.events.filter(({ type }) => type === 'notification')).toMatchObject([
    { body: expect.stringContaining('it passed') },
  ]);
  expect(terminal.getOutput()).not.toContain('\x1b]2;owned');
  await terminal.waitForText('it passed');
  terminal.typePrefixed('o');
  await expect.poll(async () => (await fixture.getPane(paneId)).focused).toBe(true);
});
