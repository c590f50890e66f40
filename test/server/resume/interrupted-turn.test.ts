import { expect, test } from 'vitest';
import { startReconnectingSession } from '../../support/recovery.ts';
import { COVEY, MOCK_AGENT } from '../../support/session.ts';
import { attachClient, openTerminal } from '../../support/terminal.ts';

const files = {
  'bin/claude': `#!/usr/bin/env node\nrequire(${JSON.stringify(MOCK_AGENT)});\n`,
  '.local/state/covey/welcomed.json': '{"version":1}',
};

async function startAgent(session, prompt, state) {
  const pane_id = await session.createPane({ command: ['claude'] });
  await expect.poll(() => session.getPane(pane_id)).toMatchObject({ agent: 'claude', state: 'idle' });
  const report = { pane_id, source: 'herdr:claude', agent: 'claude', agent_session_id: `conversation-${prompt}` };
  await session.call('pane.report_agent_session', report);
  await session.call('agent.prompt', { target: pane_id, text: prompt });
  await expect.poll(async () => (await session.getPane(pane_id)).state).toBe(state);
  return pane_id;
}

test('a stop asks on a terminal, and the inbox then offers to continue the interrupted turns', async () => {
  const session = await startReconnectingSession({ files });
  const paneIds = [
    await startAgent(session, 'hello', 'idle'),
    await startAgent(session, 'hold', 'working'),
    await startAgent(session, 'ask', 'blocked'),
  ];
  for (const [answer, exitCode] of Object.entries({ n: 1, y: 0 })) {
    const terminal = openTerminal([COVEY, 'server', 'stop'], { env: session.env });
    await terminal.waitForText(/is working\n.*is blocked\nStop the server and interrupt 2 agents\?/);
    terminal.type(`${answer}\r`);
    expect(await terminal.exited).toBe(exitCode);
  }
  await session.startServer();
  const listPanes = async () => (await session.call('pane.list')).panes;
  const listInterrupted = async () => (await listPanes()).flatMap((pane) => (pane.interrupted ? pane.pane_id : []));
  await expect.poll(async () => (await listPanes()).map(({ state }) => state)).toEqual(['idle', 'idle', 'idle']);
  expect(await listInterrupted()).toEqual(paneIds.slice(1));

  const terminal = await attachClient({ env: session.env });
  terminal.typePrefixed('i');
  await terminal.waitForText(/Inbox · 2 need you.*interrupted.*c continue/s);
  terminal.type('d');
  await terminal.waitForText(/Inbox · 1 needs you.*c not active yet|Inbox · 1 needs you.*c continue/s);
  await terminal.waitForText('c continue');
  const [remainingPane] = await listInterrupted();
  terminal.type('c');
  await session.waitForText(remainingPane, 'answer: continue');
  expect(await listInterrupted()).toEqual([]);
});

test('a script stops the server without a question, and doctor names an agent that was not resumed', async () => {
  const session = await startReconnectingSession({ files, config: '[recovery]\nresume_agents = false\n' });
  const paneId = await startAgent(session, 'hold', 'working');
  expect(await session.runCli(['server', 'stop'])).toMatchObject({ code: 0, stderr: '' });
  await session.startServer();
  expect((await session.runCli(['doctor'])).stdout).toContain(`Claude Code in ${paneId} has not been resumed`);
});
