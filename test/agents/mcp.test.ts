import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { AGENT_LAB_CACHE, LAB, startLabSession } from './lab.ts';

/** The arguments that register the MCP server with each agent, as in docs/cli.md. */
const MCP_ARGS = {
  claude: [
    '--mcp-config',
    JSON.stringify({ mcpServers: { covey: { command: 'covey', args: ['mcp'] } } }),
    '--allowedTools',
    'mcp__covey',
  ],
  codex: [
    'command="covey"',
    'args=["mcp"]',
    'env_vars=["COVEY_SOCKET", "COVEY_PANE_ID"]',
    'tool_timeout_sec=3600',
    'required=true',
    'default_tools_approval_mode="approve"',
  ].flatMap((setting) => ['-c', `mcp_servers.covey.${setting}`]),
};

const TOOL_CALLS = {
  agent_start: { name: 'helper', kind: 'claude', timeout_ms: 120_000 },
  agent_prompt: { target: 'helper', text: 'stream 1' },
  agent_wait: { target: 'helper' },
  agent_read: { target: 'helper', source: 'turn' },
};

for (const [kind, args] of Object.entries(MCP_ARGS)) {
  test(`${kind} spawns, prompts and reads Claude Code through MCP`, async () => {
    const { call, home, project, readScreen, createPane } = await startLabSession({ claude: [], [kind]: [] });
    const logPath = join(home, 'model.log');
    const command = [LAB, 'run', kind, '--log', logPath, '--', ...args];
    const target = await createPane({ cwd: project, command, env: { AGENT_LAB_CACHE, COVEY_AGENT: kind } });
    await call('events.wait', {
      match_event: { event: 'pane_agent_status_changed', pane_id: target, agent_status: 'idle' },
    });

    const steps = Object.entries(TOOL_CALLS).map(
      ([name, input]) => `call-tool mcp__covey__${name} ${JSON.stringify(input)}`,
    );
    await call('agent.prompt', {
      target,
      text: [...steps, 'say collected'].join(' then '),
      wait: { timeout_ms: 180_000 },
    });
    const screenText = await readScreen(target);
    // The text streamed by the helper's model must reach the first agent's model as a tool result.
    expect(readFileSync(logPath, 'utf8').includes('The parser reads one token at a time'), screenText).toBe(true);
    const { agents } = await call('agent.list');
    expect(agents[1], screenText).toMatchObject({ name: 'helper', agent: 'claude', turn: 1, tab_id: agents[0].tab_id });
  });
}
