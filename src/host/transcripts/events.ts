/** The records of every transcript format, reduced to one vocabulary. */
import type { Action } from '../../detect/request/action.ts';
import type { ConversationEntry, Usage } from '../../protocol/conversation.ts';
import type { Outcome } from '../../protocol/status.ts';

/** An event replaces an earlier one of the same type and `id`, because some agents write a record again. */
export type TranscriptEvent = { timeMs: number } & (
  | { type: 'prompt'; id: string; text: string }
  | { type: 'text'; id: string; text: string }
  /** A plan in the answer itself, which the agent then asks to have approved. */
  | { type: 'plan'; id: string; text: string }
  /** A script may hold several actions, each with its own dialog. */
  | { type: 'call'; id: string; actions: Action[] }
  /** Without `id`, it applies to the last call. */
  | { type: 'result'; id?: string; text: string; status: NonNullable<ConversationEntry['status']> }
  | { type: 'end'; outcome: Outcome; message?: string }
  | { type: 'usage'; usage: Usage }
  /** The cost of one message. */
  | { type: 'cost'; id: string; usd: number }
  | { type: 'directory'; cwd: string }
);
