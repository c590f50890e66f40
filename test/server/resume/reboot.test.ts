import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { formatStatusLineSettings } from '../../../src/core/status-line.ts';
import { readProcessStartTime } from '../../../src/host/session/lock.ts';
import { attachUserViewer } from '../../support/agents.ts';
import { startReconnectingSession } from '../../support/recovery.ts';
import { MOCK_AGENT } from '../../support/session.ts';

/** A mock of Claude Code that appends its arguments, cwd and variables to ~/starts. */
const MOCK_CLAUDE_SCRIPT = `#!/usr/bin/env node
const { FLAVOUR, TYPED, ANTHROPIC_API_KEY: key } = process.env;
const start = { args: process.argv.slice(2), cwd: process.cwd(), FLAVOUR, TYPED, key };
require('fs').appendFileSync(process.env.HOME + '/starts', JSON.stringify(start) + '\\n');
require(${JSON.stringify(MOCK_AGENT)});
`;
const files = { 'bin/claude': MOCK_CLAUDE_SCRIPT };

const readLayoutFile = ({ directory }) =>
  existsSync(`${directory}/layout.json`) ? readFileSync(`${directory}/layout.json`, 'utf8') : '';
const waitUntilPersisted = (session, text) => expect.poll(() => readLayoutFile(session)).toContain(text);
const readAgentStarts = ({ home }) => readFileSync(`${home}/starts`, 'utf8').trim().split('\n').map(JSON.parse);
const summariseLayout = ({ workspaces, tabs, layouts, panes, focused_pane_id }) => ({
  names: [...workspaces, ...tabs].map(({ label }) => label),
  panes: panes.map(({ pane_id, label, cwd }) => ({ pane_id, label, cwd })),
  layouts,
  focused_pane_id,
});

async function reportConversation(session, pane_id, agent_session_id) {
  await expect.poll(async () => (await session.getPane(pane_id)).agent).toBe('claude');
  await session.call('pane.report_agent_session', {
    pane_id,
    source: 'herdr:claude',
    agent: 'claude',
    agent_session_id,
  });
  await waitUntilPersisted(session, agent_session_id);
}

async function simulateReboot(session, env = {}) {
  await session.simulatePowerLoss();
  return session.startServer(env);
}

test('a simulated power loss kills a holder that is not recorded yet, and no process of another home', async () => {
  const sessions = [await startReconnectingSession(), await startReconnectingSession()];
  const pids = [];
  for (const session of sessions) pids.push(await session.getServerPid(), session.getHolderPid());
  const listRunning = () => pids.filter(readProcessStartTime);
  expect(listRunning()).toHaveLength(4);
  rmSync(join(sessions[0].directory, 'holder'));
  await sessions[0].simulatePowerLoss();
  expect(listRunning()).toEqual(pids.slice(2));
  expect(await sessions[1].getServerPid()).toBe(pids[2]);
});

test('a reboot restores the layout, resumes an agent with its flags, cwd and variables, and offers a command', async () => {
  const session = await startReconnectingSession({ files, config: '[recovery]\nkeep_variables = ["TYP*"]\n' });
  const project = join(session.home, 'project');
  mkdirSync(project);
  const agent = await session.createPane({ label: 'api', env: { FLAVOUR: 'mint' } });
  const splitParams = {
    target_pane_id: agent,
    direction: 'down',
    ratio: 0.3,
    focus: true,
    env: { DB_PASSWORD: 'hunter2' },
  };
  const otherPane = (await session.call('pane.split', splitParams)).pane.pane_id;
  await session.call('tab.create', { workspace_id: 'w1', label: 'logs' });
  await session.call('pane.rename', { pane_id: otherPane, label: 'server' });
  await session.call('pane.run', { pane_id: otherPane, command: 'echo shown-$((40 + 2)); sleep 12345' });
  const command = 'cd project; TYPED=yes claude --model opus --debug-file x.log "the first prompt"';
  await session.call('pane.run', { pane_id: agent, command });
  await reportConversation(session, agent, 'talk-1');
  await session.call('agent.rename', { target: agent, name: 'coder' });
  for (const text of ['coder', '12345']) await waitUntilPersisted(session, text);
  const snapshotBefore = await session.getSnapshot();
  expect(readLayoutFile(session)).not.toMatch(/hunter2|first prompt|shown-/);

  await simulateReboot(session, { ANTHROPIC_API_KEY: 'somebody-elses' });
  await expect
    .poll(() => readAgentStarts(session)[1])
    .toEqual({
      args: ['--resume', 'talk-1', '--model', 'opus'],
      cwd: project,
      FLAVOUR: 'mint',
      TYPED: 'yes',
    });
  await expect.poll(() => session.getPane(agent)).toMatchObject({ agent: 'claude', name: 'coder' });
  expect(summariseLayout(await session.getSnapshot())).toEqual(summariseLayout(snapshotBefore));
  expect((await session.getSnapshot()).seq).toBeGreaterThan(snapshotBefore.seq);
  expect(await session.readText(agent)).toContain('Left out: --debug-file, its prompt');
  expect(await session.readText(otherPane)).toContain('not given DB_PASSWORD');
  expect(await session.readText(otherPane)).not.toContain('shown-42');
  expect(await session.getPane(otherPane)).toMatchObject({ command: 'bash', on_offer: 'sleep 12345' });
  await session.call('pane.run', { pane_id: otherPane, command: 'covey pane resume' });
  await expect.poll(async () => (await session.getPane(otherPane)).command).toBe('sleep');
});

test('an agent does not resume without its original credentials, across reboots, and resumes once its shell has them', async () => {
  const session = await startReconnectingSession({ files });
  const agent = await session.createPane({ command: ['claude'], env: { ANTHROPIC_API_KEY: 'sk-ant-mine-123456' } });
  await reportConversation(session, agent, 'talk-2');
  expect(readLayoutFile(session)).not.toContain('sk-ant');
  await simulateReboot(session, { ANTHROPIC_API_KEY: 'sk-ant-other-654321' });
  await session.waitForText(agent, 'waits: it needs ANTHROPIC_API_KEY');
  await session.signalServer('SIGTERM');
  expect(readAgentStarts(session)).toHaveLength(1);

  session.writeFile('.bashrc', 'unset HISTFILE\nexport ANTHROPIC_API_KEY=sk-ant-mine-123456\n');
  await session.startServer();
  await expect
    .poll(() => readAgentStarts(session)[1])
    .toMatchObject({ args: ['--resume', 'talk-2'], key: 'sk-ant-mine-123456' });
});

test('an agent whose wrapper supplies its key resumes, unless the wrapper now supplies a different key', async () => {
  const buildWrapperScript = (key) => `#!/bin/sh\nANTHROPIC_API_KEY=${key} exec "$HOME/real/claude" "$@"\n`;
  const session = await startReconnectingSession({
    files: { 'real/claude': MOCK_CLAUDE_SCRIPT, 'bin/claude': buildWrapperScript('mine') },
  });
  const agent = await session.createPane({ command: ['claude'] });
  await reportConversation(session, agent, 'talk-3');
  await simulateReboot(session);
  await expect.poll(() => readAgentStarts(session)[1]).toMatchObject({ args: ['--resume', 'talk-3'], key: 'mine' });
  await reportConversation(session, agent, 'talk-4');
  session.writeFile('bin/claude', buildWrapperScript('another'));
  await simulateReboot(session);
  await session.waitForText(agent, 'waits: it needs ANTHROPIC_API_KEY');
  expect(await session.getPane(agent)).toMatchObject({ command: 'bash', on_offer: expect.stringContaining('talk-4') });
});

test("without hooks, the conversation id is read from the agent's session files", async () => {
  const session = await startReconnectingSession({ files });
  const target = await session.createPane({ command: ['claude'] });
  await session.call('events.wait', {
    match_event: { event: 'pane_agent_status_changed', pane_id: target, agent_status: 'idle' },
  });
  const { shell_pid } = (await session.call('pane.process_info', { pane_id: target })).process_info;
  session.writeFile('.claude/sessions/1.json', '{"sessionId":"not-mine"}');
  await session.call('pane.run', { pane_id: target, command: 'hold' });
  await session.call('agent.wait', { target, until: ['working'] });
  session.writeFile(`.claude/sessions/${shell_pid}.json`, '{"sessionId":"talk-5"}');
  await session.call('pane.send_keys', { pane_id: target, keys: ['esc'] });
  await waitUntilPersisted(session, '"--resume","talk-5"');
});

test.each(['SIGTERM', 'SIGKILL, then SIGTERM', 'power loss'])(
  'panes that exit just before the server (%s) are all restored',
  async (shutdownSteps) => {
    const session = await startReconnectingSession();
    const script = ['sh', '-c', 'trap "exit 1" TERM; while :; do sleep 0.05; done'];
    const panes = [
      await session.createPane(),
      await session.createPane({ command: script }),
      await session.createPane(),
    ];
    await session.call('pane.close', { pane_id: await session.createPane({ label: 'closed' }) });
    await session.call('workspace.rename', { workspace_id: 'w1', label: 'last-change' });
    const layoutBefore = summariseLayout(await session.getSnapshot());
    for (const pane_id of panes) {
      const { shell_pid } = (await session.call('pane.process_info', { pane_id })).process_info;
      process.kill(shell_pid, pane_id === panes[1] ? 'SIGTERM' : 'SIGHUP');
    }
    await expect.poll(async () => (await session.getSnapshot()).panes).toEqual([]);
    await waitUntilPersisted(session, 'last-change');
    for (const step of shutdownSteps.split(', then '))
      await (step === 'power loss' ? session.simulatePowerLoss() : session.signalServer(step));
    await session.startServer();
    expect(summariseLayout(await session.getSnapshot())).toEqual(layoutBefore);
  },
);

test('screens are restored after a reboot if keep_screens is set', async () => {
  const session = await startReconnectingSession({ config: '[recovery]\nkeep_screens = true\n' });
  const shell = await session.createPane();
  await session.runCommand(shell, 'echo shown-$((40 + 2))');
  await session.signalServer('SIGTERM');
  await session.startServer();
  expect(await session.readText(shell)).toContain('shown-42');
});

test('a full disk, a corrupt file and a newer file are each reported, and the last valid layout is preserved', async () => {
  const session = await startReconnectingSession();
  const path = join(session.directory, 'layout.json');
  await session.createPane({ label: 'first' });
  await waitUntilPersisted(session, 'first');
  await session.call('workspace.rename', { workspace_id: 'w1', label: 'second' });
  await waitUntilPersisted(session, 'second');
  if (existsSync('/dev/full')) {
    symlinkSync('/dev/full', `${path}.new`);
    await session.call('workspace.rename', { workspace_id: 'w1', label: 'third' });
    await expect.poll(async () => (await session.call('server.health')).problems.join()).toMatch(/layout.*no space/);
    expect(readLayoutFile(session)).toContain('second');
  }
  await session.simulatePowerLoss();
  rmSync(`${path}.new`, { force: true });
  const validLayout = readLayoutFile(session);

  const newerLayout = validLayout.replace('"version":1', '"version":2');
  writeFileSync(path, newerLayout);
  expect((await session.runCli(['server', 'start'])).stderr).toContain('from a newer covey');
  expect(readLayoutFile(session)).toBe(newerLayout);

  writeFileSync(path, validLayout.slice(0, -40));
  expect((await session.startServer()).stderr).toContain('the saved layout was damaged');
  expect((await session.getSnapshot()).workspaces).toMatchObject([{ label: 'first' }]);
  expect(readdirSync(session.directory).filter((name) => name.includes('damaged'))).toHaveLength(1);
});

test('parked agents stay parked across a server stop, and a prompt resumes each', async () => {
  const session = await startReconnectingSession({ files });
  await session.createPane();
  for (const name of ['one', 'two']) {
    const { agent } = await session.call('agent.start', { name, kind: 'claude' });
    await reportConversation(session, agent.pane_id, `talk-${name}`);
    await session.call('agent.park', { target: name });
  }
  await session.runCli(['server', 'stop']);
  await session.startServer();
  const listParkedAgents = async () =>
    (await session.call('agent.list')).agents.map(({ name, parked }) => `${name} ${parked}`);
  await expect.poll(listParkedAgents).toEqual(expect.arrayContaining(['one claude', 'two claude']));
  expect(readAgentStarts(session)).toHaveLength(2);
  await session.call('agent.prompt', { target: 'two', text: 'hello' });
  expect(readAgentStarts(session)[2].args).toEqual([
    '--resume',
    'talk-two',
    '--settings',
    formatStatusLineSettings('claude'),
  ]);
});

test("after a reboot, colour queries return the last terminal's colours before any client attaches", async () => {
  const session = await startReconnectingSession();
  const pane = await session.createPane();
  await attachUserViewer(session, { colours: { foreground: '#000000', background: '#fdf6e3' } });
  await waitUntilPersisted(session, 'colours');
  await simulateReboot(session);
  await session.call('pane.run', { pane_id: pane, command: "printf '\\033]11;?\\007'; cat -v" });
  await session.waitForText(pane, 'fdfd/f6f6/e3e3');
});

test("an agent in a profile does not resume with a credential from the user's start-up files", async () => {
  const session = await startReconnectingSession({
    config: '[[profile]]\nname = "work"',
    files: { ...files, '.bashrc': 'export ANTHROPIC_API_KEY=sk-ant-personal-123456 FLAVOUR=personal' },
  });
  const pane_id = await session.createPane({ profile: 'work' });
  await session.call('pane.run', { pane_id, command: 'claude' });
  await reportConversation(session, pane_id, 'talk-9');
  await simulateReboot(session, { TYPED: 'personal' });
  await expect.poll(() => readAgentStarts(session)[1]).toEqual({ args: ['--resume', 'talk-9'], cwd: session.home });
});
