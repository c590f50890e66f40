/** One interface to the text of a conversation, whether a transcript or the screen recorded it. */
import { statSync } from 'node:fs';
import type { Steps } from '../../base/steps.ts';
import { FORMATS } from '../../host/transcripts/formats/index.ts';
import type { TextMatch, TextQuery } from '../../host/transcripts/text-query.ts';
import type { TranscriptReader } from '../../host/transcripts/transcript-reader.ts';
import type { ConversationEntry, ConversationTurn, TextOrigin } from '../../protocol/conversation.ts';
import type { IndexEntry, Participant, ScreenTurn } from './archive-format.ts';

export interface ConversationText {
  id: string;
  origin: TextOrigin;
  participant: Participant;
  /** Some of the text is missing. */
  isTruncated: boolean;
  /** No entry is later than this time. */
  getLastChangeMs(): number;
  countTurns(): Steps<number>;
  readTurn(number: number): Steps<ConversationTurn>;
  /** Returns at most `limit` matches, newest first. Those before `afterMs` may be omitted. */
  search(query: TextQuery, limit: number, afterMs: number): Steps<TextMatch[]>;
}

export const wrapTranscript = (
  { transcript, participant }: IndexEntry,
  reader: TranscriptReader,
): ConversationText => ({
  id: transcript.id,
  origin: 'transcript',
  participant,
  isTruncated: false,
  getLastChangeMs: () =>
    Math.max(
      ...[transcript.path, FORMATS[transcript.format].store.getWatchPath(transcript)].map(
        (path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0,
      ),
    ),
  countTurns: () => reader.countTurns(),
  readTurn: (number) => reader.readTurn(number),
  search: (query, limit, afterMs) => reader.search(query, limit, afterMs),
});

function listEntries({ prompt, answer, timeMs: time_ms }: ScreenTurn): ConversationEntry[] {
  const entries: ConversationEntry[] = [
    { role: 'user', text: prompt ?? '', time_ms },
    { role: 'assistant', text: answer, time_ms },
  ];
  return entries.filter(({ text }) => text);
}

/** `turns` are oldest first. The oldest turns of the conversation may have been evicted. */
export function wrapScreenTurns(id: string, participant: Participant, turns: readonly ScreenTurn[]): ConversationText {
  return {
    id,
    origin: 'screen',
    participant,
    isTruncated: turns.some(({ isTruncated }) => isTruncated) || turns.length < (turns.at(-1)?.number ?? 0),
    getLastChangeMs: () => turns.at(-1)?.timeMs ?? 0,
    *countTurns() {
      yield;
      return turns.at(-1)?.number ?? 0;
    },
    *readTurn(number) {
      yield;
      const turn = turns[number - (turns[0]?.number ?? 1)];
      return turn
        ? { number, entries: listEntries(turn), outcome: turn.outcome, truncated: turn.isTruncated }
        : { number, entries: [], truncated: true };
    },
    *search(query, limit) {
      const matches: TextMatch[] = [];
      for (const turn of turns.toReversed()) {
        for (const { role, text } of listEntries(turn).reverse()) {
          const line = query.findLine(text);
          if (line !== undefined) matches.push({ turn: turn.number, time_ms: turn.timeMs, role, text: line });
        }
        if (matches.length >= limit) break;
        yield;
      }
      return matches;
    },
  };
}
