/** Schemas of what covey knows of an agent's conversation: its requests, turns and usage. */
import { z } from 'zod';
import { OUTCOMES } from './status.ts';

export const TextOrigin = z
  .enum(['transcript', 'screen'])
  .describe("`transcript` is the agent's own record; `screen` is what its terminal showed.");
export type TextOrigin = z.infer<typeof TextOrigin>;

export const DialogRequest = z.object({
  kind: z.enum(['command', 'edit', 'plan', 'question']).describe('A call of any other tool is a `command`.'),
  text: z.string().describe('The command, the edit as a diff, the plan or the question.'),
  complete: z.boolean().describe('`text` is the whole request.'),
  origin: TextOrigin,
  details: z.array(z.string()).optional().describe("The call's other arguments, and the rest of the dialog's text."),
  abridged: z.boolean().optional().describe('`text` was shortened for an event or a view; `agent.get` has all of it.'),
});
export type DialogRequest = z.infer<typeof DialogRequest>;

export const DialogChoice = z.object({
  label: z.string(),
  selected: z.boolean(),
  description: z.string().optional(),
  checked: z.boolean().optional().describe('Set in a multi-select dialog.'),
  takes_text: z.boolean().optional().describe('The choice accepts `text`: a free answer, feedback or a reason.'),
  rejects: z.boolean().optional().describe('The choice refuses the request.'),
});
export type DialogChoice = z.infer<typeof DialogChoice>;

export const Dialog = z.object({
  id: z.string().describe('Changes when any part of the request does, but not when the selection moves.'),
  question: z.string(),
  choices: z.array(DialogChoice),
  request: DialogRequest.optional(),
  multi_select: z.boolean().optional(),
  takes_text: z.boolean().optional().describe('`agent.answer` accepts `text` without a choice.'),
});
export type Dialog = z.infer<typeof Dialog>;

export const UsageLimit = z.object({
  name: z.string().describe('The period, such as 5h or 7d, where the agent gives one.'),
  used_percent: z.number().optional(),
  resets_at_ms: z.number().optional().describe('In Unix milliseconds.'),
});
export type UsageLimit = z.infer<typeof UsageLimit>;

export const Usage = z
  .object({
    model: z.string().max(200).optional(),
    context_tokens: z.number().optional(),
    context_window: z.number().optional(),
    context_percent: z.number().optional().describe('The share of the context window in use.'),
    cost_usd: z.number().optional(),
    limits: z.array(UsageLimit).max(16).optional(),
  })
  .describe('Each field is present only if the agent supplies it.');
export type Usage = z.infer<typeof Usage>;

export const ActiveLimit = z
  .object({
    resets_at_ms: z.number().optional().describe('In Unix milliseconds.'),
    continue_at_ms: z.number().optional().describe('When covey prompts the agent to continue.'),
    dismissed: z.boolean().optional().describe('A user has removed the agent from the inbox.'),
  })
  .describe('Present from a usage limit until the next turn.');
export type ActiveLimit = z.infer<typeof ActiveLimit>;

export const ConversationEntry = z.object({
  role: z.enum(['user', 'assistant', 'tool']),
  text: z.string().describe('For a tool, the call.'),
  time_ms: z.number().optional(),
  output: z.string().optional().describe("A tool's result."),
  status: z.enum(['ok', 'failed', 'denied']).optional().describe('Set once a tool has a result.'),
});
export type ConversationEntry = z.infer<typeof ConversationEntry>;

export const ConversationTurn = z.object({
  number: z.int().describe('From 1, in this conversation.'),
  entries: z.array(ConversationEntry),
  outcome: z.enum(OUTCOMES).optional().describe('Absent while the turn runs.'),
  message: z.string().optional().describe('The error that ended the turn.'),
  truncated: z.boolean().optional().describe('Part of the text is missing.'),
});
export type ConversationTurn = z.infer<typeof ConversationTurn>;

export const ConversationInfo = z.object({
  conversation_id: z.string(),
  origin: TextOrigin,
  agent: z.string().describe('The kind of agent.'),
  name: z.string().optional(),
  workspace: z.string().describe("The workspace's label."),
  cwd: z.string(),
  pane_id: z.string().optional().describe('Absent once the conversation is closed.'),
});
export type ConversationInfo = z.infer<typeof ConversationInfo>;

export const ConversationMatch = ConversationInfo.extend({
  turn: z.int(),
  time_ms: z.number(),
  role: ConversationEntry.shape.role,
  text: z.string().describe('The line that matches, shortened around the match.'),
});
export type ConversationMatch = z.infer<typeof ConversationMatch>;
