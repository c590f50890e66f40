import * as z from 'zod';
import { AgentRef, method, NoParams, Ok, reply } from '../method.ts';
import { AgentStatus, PaneInfo } from '../records.ts';

const usageFields = {
  memory_bytes: z.number().describe('Resident memory; on Linux, without mapped files.'),
  cpu_percent: z.number().describe('The percentage of one core, over a short sampling interval.'),
  ports: z.array(z.int()).describe('The TCP ports listened on.'),
  age_ms: z.number(),
};
const ProcessUsage = z.object({
  pid: z.int(),
  parent_pid: z.int(),
  name: z.string(),
  started: z.string().describe('The start time, which distinguishes the process from a later one with the same pid.'),
  ...usageFields,
});
export type ProcessUsage = z.infer<typeof ProcessUsage>;

export const resourceMethods = {
  'session.usage': method({
    summary: "Measure each pane's processes, largest first, and list those that have outlived their pane.",
    effect: 'read',
    params: NoParams,
    result: reply('session_usage', {
      memory: z.object({ total_bytes: z.number(), available_bytes: z.number() }),
      panes: z.array(
        z.object({
          pane_id: z.string(),
          name: z.string(),
          agent_status: AgentStatus,
          condition: z
            .string()
            .describe('`agent_status`, or a more exact word such as `failed`, `limited` or `parked`.'),
          guarded: z.boolean(),
          parked: z.boolean(),
          hosts_session: z.boolean().describe('The server of another session runs in the pane.'),
          quiet_ms: z.number().describe("Milliseconds since the pane's last output."),
          ...usageFields,
          processes: z.array(ProcessUsage),
        }),
      ),
      leftovers: z.array(
        ProcessUsage.extend({
          origin_pane_id: z.string(),
          shared: z.boolean().describe('The process also serves other agents, so covey never terminates it.'),
          active: z
            .boolean()
            .describe('The process, or a related leftover, uses CPU, has a connection or hosts terminals.'),
          cwd: z.string().optional(),
        }),
      ),
    }),
    cli: false,
  }),
  'session.end_leftover': method({
    summary: 'End a process that `session.usage` lists as a leftover.',
    effect: 'write',
    params: ProcessUsage.pick({ pid: true, started: true }),
    result: Ok,
    cli: false,
  }),
  'agent.park': method({
    summary: 'Stop an idle agent to free its memory. The next prompt or key resumes its conversation.',
    effect: 'write',
    params: z.object({ target: AgentRef }),
    result: reply('agent_info', { agent: PaneInfo }),
    cli: { positional: ['target'] },
  }),
};
