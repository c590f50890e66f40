import { expect, test } from 'vitest';
import { RECORDER_FILES, startRecorder } from '../support/agents.ts';
import { startTuiFixture } from './fixture.ts';

async function startFixture(size, ...labels) {
  const fixture = await startTuiFixture({ files: RECORDER_FILES });
  await fixture.openWorkspace();
  const agents = await Promise.all(labels.map((label) => startRecorder(fixture, { label })));
  return { fixture, agents, terminal: await fixture.attachTerminal(size) };
}

test('at 45x20, approving a request takes a second step until all of it has been shown', async () => {
  const { agents, terminal } = await startFixture({ cols: 45, rows: 20 }, 'api');
  const [agent] = agents;
  await agent.runTurn('script 40');
  terminal.typePrefixed('i');
  await terminal.waitForText(/this is step 1".*↓ \d+ more rows.*1-2 answer/s);
  terminal.type('1');
  await terminal.waitForText('not shown yet');
  terminal.type('1');
  await terminal.waitForNoText('not shown yet');
  expect(agent.readReceived()).toEqual(['script 40']);
  while (/↓ \d+ more row/.test(terminal.getText())) {
    const mark = /↓ \d+ more row/.exec(terminal.getText())[0];
    terminal.type(' ');
    await terminal.waitForNoText(mark);
  }
  await terminal.waitForText(/↑ \d+ more rows.*rm -rf precious/s);
  terminal.type('1');
  await expect.poll(agent.readReceived).toEqual(['script 40', { answer: 'Yes' }]);

  await agent.waitForStatus('done');
  await agent.runTurn('script 41');
  await terminal.waitForText(/↓ \d+ more rows.*1-2 answer/s);
  terminal.type('1y');
  await expect.poll(() => agent.readReceived().slice(2)).toEqual(['script 41', { answer: 'Yes' }]);
});

test('the inbox orders by urgency, keeps a draft, and prompts several agents', async () => {
  const labels = ['finished', 'quota', 'broken', 'asking'];
  const { agents, terminal } = await startFixture({ cols: 80, rows: 30 }, ...labels);
  for (const [index, prompt] of ['echo All tests pass.', 'limit 3600', 'fail', 'select'].entries())
    await agents[index].runTurn(prompt);
  await terminal.waitForText('4 need you');
  terminal.typePrefixed('i');
  await terminal.waitForText(/asking +blocked.*\n.*broken +failed.*\n.*quota +limited.*\n.*finished +done.*All tests/);
  await terminal.waitForText(/Builds for macOS.*1-3 toggle/s);
  terminal.type('13\r');
  await expect.poll(() => agents[3].readReceived().at(-1)).toEqual({ answer: 'Linux,FreeBSD' });
  await terminal.waitForText(/asking +done/);
  await terminal.waitForNoText(/sending…|not active yet/);

  terminal.type('jjjrone\nthree\x1b[A\ntwo\x03');
  await terminal.waitForText('edit draft');
  terminal.type('r\r');
  await terminal.waitForText('Sent to');
  await expect.poll(() => agents[3].readReceived().at(-1)).toBe('one\ntwo\nthree');
  await terminal.waitForNoText('keep as a draft');

  terminal.type('akkkxxrgo on\r');
  await expect
    .poll(() => agents.map((agent) => agent.readReceived().includes('go on')))
    .toEqual([false, true, true, false]);
});

test('the search finds a closed conversation and opens it at the turn', async () => {
  const { fixture, agents, terminal } = await startFixture({ cols: 80, rows: 24 }, 'api');
  const [agent] = agents;
  await agent.runTurn('echo Nothing here is on the screen, not even the zebra');
  await agent.runTurn(`echo ${'later\n'.repeat(50)}`);
  await fixture.call('pane.close', { pane_id: agent.target });
  terminal.typePrefixed('\x06ZEBRA');
  await terminal.waitForText(/2 matches.*api · turn 1 · closed/s);
  terminal.type('\r');
  await terminal.waitForNoText('Search conversations');
  await terminal.waitForText('not even the zebra');
});

test('in a full-screen agent, copy mode and the pane search reach earlier turns', async () => {
  const fixture = await startTuiFixture({ files: RECORDER_FILES });
  const agent = await startRecorder(fixture, {}, ['--full-screen']);
  await agent.runTurn('echo an earlier answer');
  await agent.runTurn('echo the last answer');
  const terminal = await fixture.attachTerminal();
  await terminal.waitForText('the last answer');
  expect(terminal.getText()).not.toContain('an earlier answer');
  terminal.typePrefixed('[g');
  await terminal.waitForText('an earlier answer');
  expect((await fixture.runCli(['pane', 'search', 'an earlier answer'])).stdout).toContain(agent.target);
});
