import type { Command } from '../../command.ts';

export const mcpCommands: Command[] = [
  {
    name: 'mcp',
    summary: 'Serve the tools for agents over MCP on standard input and output.',
    load: () => import('./run.ts'),
  },
];
