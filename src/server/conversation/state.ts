/** The conversation state of a pane that survives a crash. Of it, only the times of a limit survive a reboot. */
import * as s from '../../base/schema.ts';
import type { TranscriptFormatName } from '../../detect/manifest/host-schema.ts';
import type { TranscriptRef } from '../../host/transcripts/format.ts';
import type { Usage, UsageLimit } from '../../protocol/conversation.ts';
import type { Outcome } from '../../protocol/status.ts';
import type { Pane } from '../pane/pane.ts';
import { definePaneState } from '../pane/persisted-fields.ts';
import { createFieldFactory, type PersistedField } from '../persistence/fields.ts';

/** An Enter in the input box, whose prompt should appear in the pane's transcript. */
export interface Submission {
  timeMs: number;
  /** What the prompt may be, from `compactPrompt`. */
  texts: string[];
  turnsBefore: number;
}

export interface Ending {
  /** The pane's number of the turn that ended. */
  turn: number;
  outcome: Outcome;
  message?: string;
  summary?: string;
}

export interface Limit {
  resetsAtMs?: number;
  continueAtMs?: number;
  isDismissed?: boolean;
}

export interface ConversationState {
  transcript?: TranscriptRef;
  /** The last submission, until a transcript is seen to contain it. */
  unconfirmed?: Submission;
  /** Identifies the conversation of the agent's process, as far as only the screen recorded it. */
  screenId?: string;
  turnStartMs?: number;
  ending?: Ending;
  reportedUsage?: Usage;
  limit?: Limit;
  /** Set while continuations follow one another: the number that met the limit again. */
  continueAttempts?: number;
}

export const getConversationState = definePaneState<ConversationState>({});

export const OutcomeSchema = s.enumeration<Outcome>({
  success: 'success',
  error: 'error',
  limit: 'limit',
  interrupted: 'interrupted',
  denied: 'denied',
});

export const TranscriptRefSchema = s.object<TranscriptRef>({
  format: [
    'format',
    s.enumeration<TranscriptFormatName>({
      claude_jsonl: 'claude_jsonl',
      codex_jsonl: 'codex_jsonl',
      gemini_jsonl: 'gemini_jsonl',
      opencode_sqlite: 'opencode_sqlite',
      pi_jsonl: 'pi_jsonl',
    }),
  ],
  id: ['id', s.string],
  path: ['path', s.string],
});

const SubmissionSchema = s.object<Submission>({
  timeMs: ['timeMs', s.number],
  texts: ['texts', s.strings],
  turnsBefore: ['turnsBefore', s.number],
});

const EndingSchema = s.object<Ending>({
  turn: ['turn', s.number],
  outcome: ['outcome', OutcomeSchema],
  message: ['message', s.optionalString],
  summary: ['summary', s.optionalString],
});

const UsageLimitSchema = s.object<UsageLimit>({
  name: ['name', s.string],
  used_percent: ['usedPercent', s.optionalNumber],
  resets_at_ms: ['resetsAtMs', s.optionalNumber],
});

const UsageSchema = s.object<Usage>({
  model: ['model', s.optionalString],
  context_tokens: ['contextTokens', s.optionalNumber],
  context_window: ['contextWindow', s.optionalNumber],
  context_percent: ['contextPercent', s.optionalNumber],
  cost_usd: ['costUsd', s.optionalNumber],
  limits: ['limits', s.optional(s.array(UsageLimitSchema))],
});

const LimitSchema = s.object<Limit>({
  resetsAtMs: ['resetsAtMs', s.optionalNumber],
  continueAtMs: ['continueAtMs', s.optionalNumber],
  isDismissed: ['dismissed', s.optionalBoolean],
});

const fields = createFieldFactory(getConversationState);
export const CONVERSATION_FIELDS: PersistedField<Pane>[] = [
  fields.defineProperty('reboot', 'limit', s.optional(LimitSchema), 'limit'),
  fields.defineProperty('reboot', 'continueAttempts', s.optionalNumber, 'continueAttempts'),
  fields.defineProperty('crash', 'transcript', s.optional(TranscriptRefSchema), 'transcript'),
  fields.defineProperty('crash', 'submission', s.optional(SubmissionSchema), 'unconfirmed'),
  fields.defineProperty('crash', 'screenConversation', s.optionalString, 'screenId'),
  fields.defineProperty('crash', 'turnStartMs', s.optionalNumber, 'turnStartMs'),
  fields.defineProperty('crash', 'turnEnding', s.optional(EndingSchema), 'ending'),
  fields.defineProperty('crash', 'reportedUsage', s.optional(UsageSchema), 'reportedUsage'),
];
