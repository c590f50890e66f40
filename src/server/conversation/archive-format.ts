/** The stored forms of the conversation index and of turns read from the screen. */
import * as s from '../../base/schema.ts';
import type { TranscriptRef } from '../../host/transcripts/format.ts';
import type { Outcome } from '../../protocol/status.ts';
import { SCREEN_TURN_RECORD } from '../persistence/record-types.ts';
import { OutcomeSchema, TranscriptRefSchema } from './state.ts';

/** Who had a conversation, and where. It holds no text of the conversation. */
export interface Participant {
  agent: string;
  name?: string;
  workspace: string;
  cwd: string;
}

export interface IndexEntry {
  transcript: TranscriptRef;
  participant: Participant;
}

export interface ScreenTurn {
  conversationId: string;
  number: number;
  participant: Participant;
  timeMs: number;
  prompt?: string;
  answer: string;
  outcome: Outcome;
  isTruncated?: boolean;
}

const ParticipantSchema = s.object<Participant>({
  agent: ['agent', s.string],
  name: ['name', s.optionalString],
  workspace: ['workspace', s.string],
  cwd: ['cwd', s.string],
});

/** `conversations.json`, oldest first. */
export const IndexSchema = s.object<{ version: number; entries: IndexEntry[] }>({
  version: ['version', s.version(1)],
  entries: [
    'conversations',
    s.array(
      s.object<IndexEntry>({
        transcript: ['transcript', TranscriptRefSchema],
        participant: ['participant', ParticipantSchema],
      }),
    ),
  ],
});

export const SCREEN_TURN_FORMAT = {
  name: SCREEN_TURN_RECORD.name,
  schema: s.object<ScreenTurn>({
    conversationId: ['conversation', s.string],
    number: ['number', s.number],
    participant: ['participant', ParticipantSchema],
    timeMs: ['timeMs', s.number],
    prompt: ['prompt', s.optionalString],
    answer: ['answer', s.string],
    outcome: ['outcome', OutcomeSchema],
    isTruncated: ['truncated', s.optionalBoolean],
  }),
};
