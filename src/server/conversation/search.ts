/** Searches every conversation of the session. */
import type { Steps } from '../../base/steps.ts';
import type { TextMatch, TextQuery } from '../../host/transcripts/text-query.ts';
import type { ConversationText } from './conversation-text.ts';

export interface SearchResult {
  /** Newest first. */
  matches: { conversation: ConversationText; match: TextMatch }[];
  incompleteIds: string[];
}

export function* searchConversations(
  conversations: ConversationText[],
  query: TextQuery,
  limit: number,
): Steps<SearchResult> {
  const incompleteIds: string[] = [];
  const datedConversations: { conversation: ConversationText; changedMs: number }[] = [];
  for (const conversation of conversations) {
    try {
      datedConversations.push({ conversation, changedMs: conversation.getLastChangeMs() });
    } catch {
      incompleteIds.push(conversation.id);
    }
    yield;
  }
  let matches: SearchResult['matches'] = [];
  // An agent deletes its old transcripts, which then have no time of change.
  for (const { conversation, changedMs } of datedConversations
    .filter(({ changedMs }) => changedMs > 0)
    .sort((a, b) => b.changedMs - a.changedMs)) {
    const afterMs = matches[limit - 1]?.match.time_ms ?? 0;
    if (changedMs < afterMs) break;
    try {
      const getKey = ({ time_ms, role, text }: TextMatch): string => `${time_ms} ${role} ${text}`;
      // A fork repeats the turns of its original.
      const knownKeys = new Set(matches.map(({ match }) => getKey(match)));
      const newMatches = (yield* conversation.search(query, limit, afterMs)).filter(
        (match) => !knownKeys.has(getKey(match)),
      );
      matches = [...matches, ...newMatches.map((match) => ({ conversation, match }))]
        .sort((a, b) => b.match.time_ms - a.match.time_ms)
        .slice(0, limit);
      if (conversation.isTruncated) incompleteIds.push(conversation.id);
    } catch {
      incompleteIds.push(conversation.id);
    }
  }
  return { matches, incompleteIds };
}
