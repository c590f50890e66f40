import * as z from 'zod';
import { Argv, memoryParams, method, NoParams, Ok, OptionalPaneRef, reply } from '../method.ts';

export const lifecycleMethods = {
  'server.restart': method({
    summary: 'Restart on the installed build, after checking that it starts. Every pane keeps running.',
    effect: 'write',
    longRunning: true,
    versionIndependent: true,
    params: z.object({
      command: Argv.min(1)
        .optional()
        .describe('The command that starts the new server; by default the one that started the current server.'),
    }),
    result: Ok,
    cli: false,
  }),
  'server.health': method({
    summary: 'Report whether the session would survive a crash.',
    effect: 'read',
    versionIndependent: true,
    params: NoParams,
    result: reply('server_health', {
      holder_pid: z.int().optional(),
      upgrade_failed: z.boolean().describe('The last restart fell back to the previous build.'),
      log: z.string(),
      problems: z.array(z.string()),
      open_files_limit: z.int().optional(),
      panes: z.array(
        z.object({
          pane_id: z.string(),
          last_output_ms: z.number(),
          unresumed_agent: z.string().optional(),
          drift: z
            .object({
              agent: z.string(),
              unmatched_ms: z.int(),
              agent_version: z.string().optional(),
              manifest_version: z.string().optional(),
            })
            .optional()
            .describe("The agent's screen has matched no rule of its manifest for a while."),
        }),
      ),
    }),
    cli: false,
  }),
  'pane.resume': method({
    summary: 'Run the command or agent that ran in a pane before a reboot.',
    effect: 'write',
    opensPane: 'target-workspace',
    params: z.object({ pane_id: OptionalPaneRef, ...memoryParams }),
    result: Ok,
    cli: { positional: ['pane_id'], prints: 'nothing' },
  }),
};
