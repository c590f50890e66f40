import * as z from 'zod';
import { Argv, metadataParams, method, Ok, PaneRef, Seq, Tokens } from '../method.ts';
import { AgentState } from '../records.ts';
import { REASONS } from '../status.ts';

const ReportParams = z.object({
  pane_id: PaneRef,
  source: z.string().max(200).describe('The name of the reporting source.'),
  agent: z.string().max(200).describe('The kind of agent, or any label.'),
  seq: Seq,
  agent_pid: z
    .int()
    .positive()
    .optional()
    .describe('The agent process that ran the hook. A report from a nested agent is ignored.'),
});
const sessionParams = {
  agent_session_id: z.string().max(4096).optional().describe('The conversation to resume.'),
  agent_session_path: z.string().max(4096).optional(),
  resume_argv: Argv.optional().describe('The command that resumes the agent after a reboot.'),
};
const cli = { positional: ['pane_id'], flags: { agent_session_id: 'agent-session-id' }, prints: 'nothing' } as const;

export const reportMethods = {
  'pane.report_agent': method({
    summary: "Report an agent's state from a hook.",
    effect: 'write',
    params: ReportParams.extend({
      state: AgentState,
      reason: z.enum(REASONS).optional(),
      message: z.string().optional(),
      custom_status: z.string().optional(),
      ...sessionParams,
    }),
    result: Ok,
    cli: { ...cli, trailing: 'resume_argv' },
  }),
  'pane.report_agent_session': method({
    summary: "Report an agent's conversation from a hook.",
    effect: 'write',
    params: ReportParams.extend({ ...sessionParams, session_start_source: z.string().optional() }),
    result: Ok,
    cli: { ...cli, trailing: 'resume_argv' },
  }),
  'pane.release_agent': method({
    summary: "Withdraw a hook's reports.",
    effect: 'write',
    params: ReportParams,
    result: Ok,
    cli,
  }),
  'pane.clear_agent_authority': method({
    summary: 'Clear the reported state from every source, or only from `source` if it is set.',
    effect: 'write',
    params: z.object({ pane_id: PaneRef, source: z.string().optional(), seq: Seq }),
    result: Ok,
    cli,
  }),
  'pane.report_metadata': method({
    summary: 'Attach display texts to a pane. They do not affect waits.',
    effect: 'write',
    params: z.object({
      pane_id: PaneRef,
      ...metadataParams,
      agent: z.string().optional().describe('Show the texts only while this agent runs.'),
      applies_to_source: z.string().optional().describe('Show the texts only while this source reports the state.'),
      title: z.string().optional(),
      clear_title: z.boolean().optional(),
      display_agent: z.string().optional(),
      clear_display_agent: z.boolean().optional(),
      state_labels: z.record(z.string(), z.string()).optional().describe('Labels to show instead of status names.'),
      clear_state_labels: z.boolean().optional(),
      custom_status: z.string().optional(),
      clear_custom_status: z.boolean().optional(),
      tokens: Tokens.optional(),
    }),
    result: Ok,
    cli: { ...cli, flags: { tokens: 'token', state_labels: 'state-label', ttl_ms: 'ttl-ms' } },
  }),
};
