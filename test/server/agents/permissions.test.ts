import { existsSync, readFileSync } from 'node:fs';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { buildHookCommand } from '../../../src/cli/commands/integration/hook-events.ts';
import { startMock } from '../../support/agents.ts';
import { COVEY, getErrorCode, startSession } from '../../support/session.ts';

// Named like a built-in agent, so that it is recognised by its process. It runs its arguments, or each line, as a tool.
const TOOL_RUNNER = `#!/usr/bin/env node
const runTool = (line) => require('node:child_process').spawnSync('sh', ['-c', line], { stdio: ['ignore', 1, 2] });
if (process.argv[2]) runTool(process.argv[2]);
else require('node:readline').createInterface({ input: process.stdin }).on('line', runTool);
`;

let session;
let fileCount = 0;
beforeAll(async () => {
  session = await startSession({ shared: true, files: { 'bin/claude': TOOL_RUNNER } });
});
afterAll(() => session.stop());

const pollValue = (read) => expect.poll(read, { timeout: 30_000 });

async function openDialog(owner = session) {
  const mock = await startMock(owner);
  await mock.sendPrompt('ask', { wait: {} });
  return mock;
}

async function startToolRunner() {
  const pane_id = await session.createPane({ command: ['claude'] });
  await pollValue(async () => (await session.getPane(pane_id)).agent).toBe('claude');
  return { pane_id, runTool: (line) => session.call('pane.send_text', { pane_id, text: `${line}\n` }) };
}

/** Passes `start` the path of a script that runs `covey ARGS`, and returns its output followed by its exit code. */
async function runScript(args, start) {
  const path = `${session.home}/script-${++fileCount}`;
  const command = `PATH='${session.env.PATH}' HOME=${session.home} ${COVEY} --socket ${session.socket} ${args}`;
  session.writeFile(
    `script-${fileCount}`,
    `${command} >${path}.tmp 2>&1; echo $? >>${path}.tmp; mv ${path}.tmp ${path}.out`,
  );
  await start(`/bin/sh ${path}`);
  await pollValue(() => existsSync(`${path}.out`)).toBe(true);
  return readFileSync(`${path}.out`, 'utf8');
}

test('no method lets an agent type in a permission dialog, but it may interrupt', async () => {
  const { target, readReceived } = await openDialog();
  const agent = await session.connect({ origin: 'agent' });
  await agent.call('view.attach', { cols: 100, rows: 30 });
  for (const [method, params] of [
    ['pane.send_keys', { pane_id: target, keys: ['esc', 'enter'] }],
    ['pane.send_text', { pane_id: target, text: '2' }],
    ['pane.send_input', { pane_id: target, keys: ['1'] }],
    ['agent.send', { target, text: '1' }],
    ['agent.send_keys', { target, keys: ['down'] }],
    ['view.input', { pane_id: target, data: '\r' }],
    ['agent.check_approver', {}],
  ])
    expect(await getErrorCode(agent.call(method, params)), method).toBe('permission_denied');
  await agent.call('pane.send_keys', { pane_id: target, keys: ['esc'] });
  await pollValue(readReceived).toEqual(['ask', { inDialog: '\x1b' }]);
});

test("an agent's process is refused without its variables, and when detached", async () => {
  const [{ target, readReceived }, { runTool }] = await Promise.all([openDialog(), startToolRunner()]);
  const wrappers = ['env -i', ...(process.platform === 'linux' ? ['setsid -f env -i'] : [])];
  for (const wrapper of wrappers) {
    const output = await runScript(`pane send-keys ${target} 1`, (script) => runTool(`${wrapper} ${script}`));
    expect(output, wrapper).toContain('permission_denied');
  }
  expect(readReceived()).toEqual(['ask']);
});

test("an agent's process gains nothing by claiming to be a person", async () => {
  const [{ target, readReceived }, { pane_id, runTool }] = await Promise.all([openDialog(), startToolRunner()]);
  const requests = [
    ['hello', { origin: 'person' }],
    ['view.attach', { cols: 80, rows: 24 }],
    ['view.input', { pane_id: target, data: '1' }],
  ].map(([method, params]) => `${JSON.stringify({ id: method, method, params })}\n`);
  const client = `require('node:net').connect(${JSON.stringify(session.socket)}).setEncoding('utf8')
    .on('data', (text) => text.includes('permission_denied') && (console.log('was refused'), process.exit()))
    .write(${JSON.stringify(requests.join(''))});`;
  await runTool(`node ${session.writeFile('client.cjs', client)}`);
  await session.waitForText(pane_id, 'was refused');
  expect(readReceived()).toEqual(['ask']);
});

test('a command that an agent typed or started is refused, and one that the user then types is not', async () => {
  const { target, readReceived } = await openDialog();
  const agent = await session.connect({ origin: 'agent' });
  const pane_id = await session.createPane();
  const args = `agent answer ${target} 3`;
  for (const start of [
    (script) => agent.call('workspace.create', { cwd: session.home, command: script.split(' ') }),
    (command) => agent.call('pane.run', { pane_id, command, wait: true }),
  ])
    expect(await runScript(args, start)).toContain('permission_denied');
  expect(await runScript(args, (command) => session.call('pane.run', { pane_id, command }))).toMatch(/^0$/m);
  expect(readReceived()).toEqual(['ask', { inDialog: 'No' }]);
});

test('agents.may_answer_permissions lets an agent send keys', async () => {
  const permissive = await startSession({ config: '[agents]\nmay_answer_permissions = true\n' });
  const { target, readReceived } = await openDialog(permissive);
  await (await permissive.connect({ origin: 'agent' })).call('agent.send', { target, text: '1' });
  await pollValue(readReceived).toEqual(['ask', { inDialog: 'Yes' }]);
});

test("a nested agent's report does not replace the pane's conversation", async () => {
  const { pane_id, runTool } = await startToolRunner();
  const getConversation = async () => (await session.getPane(pane_id)).agent_session?.value;
  const hook = `echo '{"session_id":"outer","source":"resume"}' | ${buildHookCommand('claude', 'SessionStart')}`;
  session.writeFile('bin/covey', `#!/bin/sh\nexec ${COVEY} "$@"\n`, 0o755);
  await runTool(hook);
  await pollValue(getConversation).toBe('outer');
  const report = `pane report-agent-session ${pane_id} --source covey:claude --agent claude --session-start-source resume`;
  for (const pidFlag of ['', '--agent-pid $(cat nested.pid)']) {
    const args = `${report} --seq ${Date.now() + 60_000}000000 --agent-session-id nested ${pidFlag}`;
    // The second report arrives after the nested agent has exited.
    const start = (script) => runTool(pidFlag ? script : `claude 'echo $PPID >nested.pid; ${script}'`);
    expect(await runScript(args, start)).toBe('0\n');
    expect(await getConversation()).toBe('outer');
  }
});
