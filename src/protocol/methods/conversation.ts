import { z } from 'zod';
import { ConversationInfo, ConversationMatch, ConversationTurn, Usage } from '../conversation.ts';
import { AgentRef, Focus, method, Ok, PaneRef, reply, TimeoutMs } from '../method.ts';
import { PaneInfo } from '../records.ts';
import { agentMethods } from './agent.ts';

const AgentReply = reply('agent_info', { agent: PaneInfo });
const StartedReply = agentMethods['agent.start'].result;
const successorParams = {
  target: AgentRef,
  name: z.string().optional().describe("The new agent's name. By default it is derived from the target's."),
  focus: Focus,
  timeout_ms: TimeoutMs,
};

export const conversationMethods = {
  'agent.conversation': method({
    summary: 'Read turns of a conversation, open or closed, with their prompts and tool calls.',
    effect: 'read',
    params: z.object({
      target: z.string().describe("An agent's name or pane id, or a conversation id from `agent search`."),
      turn: z.int().min(1).optional().describe('The last turn to return; by default the latest.'),
      count: z.int().min(1).max(1000).default(1).describe('How many turns to return. Very long turns reduce it.'),
    }),
    result: reply('agent_conversation', {
      conversation: ConversationInfo,
      turn_count: z.int(),
      turns: z.array(ConversationTurn),
    }),
    cli: { positional: ['target'] },
    tool: true,
  }),
  'agent.search': method({
    summary: "Find text in every agent's conversation, closed ones too, newest first and ignoring case.",
    effect: 'read',
    params: z.object({
      text: z.string().min(1).max(4096),
      limit: z.int().min(1).max(10_000).default(50).describe('The maximum number of matches.'),
    }),
    result: reply('agent_search', {
      matches: z.array(ConversationMatch),
      truncated: z.boolean(),
      incomplete_conversation_ids: z
        .array(z.string())
        .optional()
        .describe('Conversations that could not be read, or of which the screen showed only a part.'),
    }),
    cli: { positional: ['text...'] },
    tool: true,
  }),
  'agent.interrupt': method({
    summary: "Interrupt an agent's turn, or cancel its dialog. An idle agent is left as it is.",
    effect: 'write',
    params: z.object({ target: AgentRef }),
    result: AgentReply,
    cli: { positional: ['target'] },
    tool: true,
  }),
  'agent.continue': method({
    summary: 'Have a limited agent continue when its usage limit resets.',
    effect: 'write',
    params: z.object({ target: AgentRef, cancel: z.boolean().optional().describe('Cancel the planned continuation.') }),
    result: AgentReply,
    cli: { positional: ['target'] },
    tool: true,
  }),
  'agent.handoff': method({
    summary: 'Start another agent in the same directory with the task, the recent turns and the diff stat.',
    effect: 'write',
    longRunning: true,
    restartsTimeout: true,
    params: z.object({ ...successorParams, kind: z.string().describe('The kind of the new agent.') }),
    result: StartedReply,
    cli: { positional: ['target'] },
    tool: true,
  }),
  'agent.fork': method({
    summary: "Start a second agent from a copy of an agent's conversation.",
    effect: 'write',
    longRunning: true,
    restartsTimeout: true,
    params: z.object(successorParams),
    result: StartedReply,
    cli: { positional: ['target'] },
    tool: true,
  }),
  'pane.report_usage': method({
    summary: "Report an agent's model, context, cost and limits from a hook or a status line.",
    effect: 'write',
    params: z.object({ pane_id: PaneRef, usage: Usage }),
    result: Ok,
    cli: false,
  }),
};
