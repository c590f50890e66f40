import * as z from 'zod';
import {
  AgentRef,
  Argv,
  Focus,
  launchParams,
  memoryParams,
  method,
  NoParams,
  Ok,
  PaneRef,
  RecipientId,
  reply,
  TabRef,
  TimeoutMs,
  WorkspaceRef,
} from '../method.ts';
import { AgentStatus, PaneInfo, SplitDirection } from '../records.ts';
import { Keys, ReadReply, readParams } from './pane-io.ts';

const AgentReply = reply('agent_info', { agent: PaneInfo });
const AgentParams = z.object({ target: AgentRef });
const positionalTarget = { positional: ['target'] };

const waitParams = {
  until: z.array(AgentStatus).optional().describe('The statuses to wait for; by default idle, done and blocked.'),
  timeout_ms: TimeoutMs,
};

export const agentMethods = {
  'agent.list': method({
    summary: 'List agents with their status.',
    effect: 'read',
    params: NoParams,
    result: reply('agent_list', { agents: z.array(PaneInfo) }),
    tool: true,
  }),
  'agent.get': method({
    summary: 'Describe an agent.',
    effect: 'read',
    params: AgentParams,
    result: AgentReply,
    cli: positionalTarget,
  }),
  'agent.kinds': method({
    summary: 'List the supported kinds of agent, and which are installed.',
    effect: 'read',
    params: NoParams,
    result: reply('agent_kinds', {
      kinds: z.array(z.object({ kind: z.string(), title: z.string(), installed: z.boolean() })),
    }),
  }),
  'agent.start': method({
    summary: 'Start an agent in a new pane, or at the shell prompt of the specified pane, and wait until it is ready.',
    effect: 'write',
    resumable: true,
    longRunning: true,
    restartsTimeout: true,
    opensPane: 'target-workspace',
    usesCallerCwd: true,
    params: z.object({
      name: z.string().describe('A unique name: a lower-case letter, then letters, digits, _ or -.'),
      kind: z.string().optional().describe('The kind of agent, such as claude or codex.'),
      args: Argv.optional().describe("The agent's arguments."),
      argv: Argv.optional().describe('Without a kind: any program and its arguments.'),
      prompt: z.string().optional().describe('A first prompt, sent once the agent is ready.'),
      pane_id: PaneRef.optional(),
      workspace_id: WorkspaceRef.optional(),
      tab_id: TabRef.optional(),
      split: SplitDirection.optional(),
      cwd: launchParams.cwd,
      env: launchParams.env,
      worktree: z
        .string()
        .min(1)
        .optional()
        .describe("Start in this branch's worktree, which is created if it does not exist."),
      base: z
        .string()
        .min(1)
        .optional()
        .describe('With `worktree`: the branch to start from and merge into. Default: HEAD.'),
      ...memoryParams,
      focus: Focus,
      wait: z
        .boolean()
        .optional()
        .describe('Reply when the agent is ready. On the socket, off by default if `pane_id` is set.'),
      timeout_ms: TimeoutMs,
    }),
    result: reply('agent_started', {
      agent: PaneInfo,
      argv: z.array(z.string()),
      delivery: z
        .enum(['began', 'joined', 'command', 'queued'])
        .optional()
        .describe('With `prompt`. `queued`: a dialog is open, and the prompt is sent once it has been answered.'),
    }),
    cli: { positional: ['name'], trailing: 'args', startsServer: true },
    tool: true,
  }),
  'agent.prompt': method({
    summary: 'Send a prompt to an agent. Succeeds only after the agent has been seen to accept it.',
    effect: 'write',
    resumable: true,
    longRunning: true,
    params: AgentParams.extend({
      text: z.string(),
      recipient_id: RecipientId,
      queue: z.boolean().optional().describe('Queue the prompt until the agent is idle, instead of rejecting it.'),
      wait: z.object(waitParams).optional().describe('Reply when that turn ends or blocks.'),
    }),
    result: reply('agent_prompted', {
      agent: PaneInfo,
      delivery: z
        .enum(['began', 'joined', 'command'])
        .describe(
          '`joined`: a working agent added the prompt to its internal queue. `command`: a slash command started no turn.',
        ),
      turn: z.int().optional(),
    }),
    cli: { positional: ['target', 'text...'] },
    tool: true,
  }),
  'agent.wait': method({
    summary: "Wait for a status. Ignores the idle state that precedes a prompt's turn.",
    effect: 'read',
    longRunning: true,
    params: AgentParams.extend({
      ...waitParams,
      or_limited: z
        .boolean()
        .optional()
        .describe('Also end at a usage limit, which some agents wait out as `working`.'),
    }),
    result: AgentReply,
    cli: positionalTarget,
    tool: true,
  }),
  'agent.check_approver': method({
    summary: 'Fail with `permission_denied` if the caller may not grant a permission.',
    effect: 'read',
    params: NoParams,
    result: Ok,
    cli: false,
  }),
  'agent.answer': method({
    summary: "Answer an agent's open dialog.",
    effect: 'write',
    params: AgentParams.extend({
      choice: z
        .string()
        .min(1)
        .optional()
        .describe(
          'A number from 1, or the start of a label. A multi-select dialog takes several, separated by commas.',
        ),
      text: z.string().optional().describe('A free answer, feedback on a plan, or the reason for a rejection.'),
      dialog_id: z.string().optional().describe('Fail unless this is still the id of the open dialog.'),
    }),
    result: reply('agent_answered', { agent: PaneInfo, choice: z.string() }),
    cli: { positional: ['target', 'choice...'] },
    tool: true,
  }),
  'agent.read': method({
    summary: "Read an agent's screen, its last turn's answer, or its conversation.",
    effect: 'read',
    params: AgentParams.extend(readParams),
    result: ReadReply,
    cli: { ...positionalTarget, prints: 'text' },
    tool: true,
  }),
  'agent.send': method({
    summary: 'Send text to an agent, without Enter.',
    effect: 'write',
    params: AgentParams.extend({ text: z.string() }),
    result: Ok,
    cli: { positional: ['target', 'text...'], verbatim: true },
  }),
  'agent.send_keys': method({
    summary: 'Send keys to an agent.',
    effect: 'write',
    params: AgentParams.extend({ keys: Keys }),
    result: Ok,
    cli: { positional: ['target', 'keys...'] },
  }),
  'agent.adopt': method({
    summary: 'Treat the program in a pane as an agent until it exits, if covey has not recognised it.',
    effect: 'write',
    params: AgentParams,
    result: AgentReply,
    cli: positionalTarget,
  }),
  'agent.rename': method({
    summary: 'Name an agent, or remove its name.',
    effect: 'write',
    params: AgentParams.extend({ name: z.string().optional() }),
    result: AgentReply,
    cli: { positional: ['target', 'name'] },
  }),
  'agent.focus': method({
    summary: "Show an agent's pane.",
    effect: 'write',
    params: AgentParams,
    result: AgentReply,
    cli: positionalTarget,
  }),
  'agent.explain': method({
    summary: "Show the evidence for an agent's detected status.",
    effect: 'read',
    params: AgentParams,
    result: reply('agent_explain', { explain: z.record(z.string(), z.unknown()) }),
    cli: positionalTarget,
  }),
};
