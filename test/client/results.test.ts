import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { expect, onTestFinished, test } from 'vitest';
import { COVEY, startSession } from '../support/session.ts';

async function connectToMcp({ env, home }) {
  const mcp = new Client({ name: 'test', version: '1' });
  await mcp.connect(new StdioClientTransport({ command: COVEY, args: ['mcp'], env, cwd: home }));
  onTestFinished(() => mcp.close());
  return async (name, args) => (await mcp.callTool({ name, arguments: args })).content[0].text;
}

test('a read reports missing lines, unless it returned the last lines that were requested', async () => {
  const session = await startSession();
  const pane_id = await session.createPane({ command: ['sh', '-c', 'seq 15000; cat'] });
  await session.waitForText(pane_id, '15000');
  const callTool = await connectToMcp(session);
  const readStderr = async (...args) => (await session.runCli(['pane', 'read', pane_id, ...args])).stderr;
  expect(await readStderr('--lines', '5')).toBe('');
  expect(await readStderr()).toContain('truncated: these are only the last lines');
  expect(await readStderr('--lines', '15000', '--source', 'recent_unwrapped')).toContain('truncated: the start');
  expect(await callTool('pane_read', { pane_id, lines: 1 })).toBe('15000\n');
  expect(await callTool('pane_read', { pane_id, lines: 15_000 })).toMatch(/^\[truncated: the start/);
});

test('commands and MCP tools end with an error while the server is suspended', async () => {
  const session = await startSession();
  const pane_id = await session.createPane();
  const callTool = await connectToMcp(session);
  const { pid } = (await session.call('ping')).server;
  process.kill(pid, 'SIGSTOP');
  onTestFinished(() => void process.kill(pid, 'SIGCONT'));
  const [toolText, waitResult, ...results] = await Promise.all([
    callTool('agent_list', {}),
    ...[`pane wait-output ${pane_id} --match x --timeout 100`, 'status --line', 'tmux ls', 'server stop'].map((line) =>
      session.runCli(line.split(' ')),
    ),
  ]);
  expect(toolText).toContain('server_unresponsive');
  expect(waitResult).toMatchObject({ code: 1, stderr: expect.stringContaining('"code":"timeout"') });
  for (const result of results)
    expect(result).toMatchObject({ code: 1, stderr: expect.stringContaining('not responding') });
  process.kill(pid, 'SIGCONT');
  expect((await session.runCli(['pane', 'get', pane_id])).code).toBe(0);
});
