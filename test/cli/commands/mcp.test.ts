import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { expect, onTestFinished, test } from 'vitest';
import { methods } from '../../../src/protocol/methods.ts';
import { createCliUserWithSession } from '../support.ts';

test("the SDK's client spawns, prompts, waits for and reads an agent", async () => {
  const user = await createCliUserWithSession();
  const mcp = new Client({ name: 'test', version: '1' });
  await mcp.connect(new StdioClientTransport({ command: 'covey', args: ['mcp'], env: user.env, cwd: user.home }));
  onTestFinished(() => mcp.close());
  const callTool = async (name, args) => {
    const { content, isError } = await mcp.callTool({ name, arguments: args });
    return `${isError ? 'failed: ' : ''}${content[0].text}`;
  };

  const { tools } = await mcp.listTools();
  const toolMethodNames = Object.keys(methods).filter((name) => methods[name].tool);
  expect(tools.map(({ name }) => name)).toEqual(toolMethodNames.map((name) => name.replace('.', '_')));
  expect(JSON.parse(await callTool('agent_start', { name: 'polly', kind: 'claude', cwd: 'bin' })).agent.cwd).toBe(
    `${user.home}/bin`,
  );
  expect(await callTool('agent_prompt', { target: 'polly', text: 'hello' })).toContain('"delivery":"began"');
  expect(await callTool('agent_wait', { target: 'polly' })).toContain('"state":"idle"');
  expect(await callTool('agent_read', { target: 'polly', source: 'turn' })).toMatch(/^answer: hello/m);
  expect(await callTool('agent_read', { target: 'nobody' })).toMatch(/^failed: .*agent_not_found.*default\.sock/);
  expect(await callTool('agent_wait', { target: 'polly', timeout: 5 })).toMatch(/^failed: .*timeout/s);

  const progressValues = [];
  const onprogress = ({ progress }) => progressValues.push(progress);
  await mcp.callTool({ name: 'agent_wait', arguments: { target: 'polly' } }, { onprogress });
  expect(progressValues[0]).toBe(0);

  await user.execCovey('server stop');
  expect(await callTool('agent_list', {})).toMatch(/^failed: .*server_not_running/);
});

test('the MCP server exits when its stdin closes, even during a wait', async () => {
  const user = await createCliUserWithSession();
  const waitParams = { name: 'pane_run', arguments: { pane_id: 'w1:p1', command: 'cat', wait: true } };
  const input = `${JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'tools/call', params: waitParams })}\n`;
  expect(await user.execCovey('mcp', { input })).toMatchObject({ code: 0, stderr: '' });
});
