import type { Usage } from '../../protocol/conversation.ts';
import type { PaneInfo } from '../../protocol/records.ts';
import type { Notice } from '../alerts/alerts.ts';
import type { Recovery } from '../lifecycle/recovery.ts';
import type { Pane } from '../pane/pane.ts';
import type { Feature } from '../session/feature.ts';
import type { Session } from '../session/session.ts';
import { Archive } from './archive.ts';
import { LimitTracker } from './limits.ts';
import { Linker } from './links.ts';
import { type Conversations, findPaneConversation, PaneConversation } from './pane-conversation.ts';
import { readConversationLines, searchHiddenLines } from './reading.ts';
import { CONVERSATION_FIELDS, getConversationState } from './state.ts';

/** A reset time that the agent gave only in a message is listed as a limit too. */
function withActiveLimit(usage: Usage | undefined, resets_at_ms: number | undefined): Usage | undefined {
  if (resets_at_ms === undefined || usage?.limits?.some((limit) => limit.resets_at_ms === resets_at_ms)) return usage;
  return { ...usage, limits: [...(usage?.limits ?? []), { name: 'usage', used_percent: 100, resets_at_ms }] };
}

function describeConversation(pane: Pane): Partial<PaneInfo> {
  const conversation = pane.status.isAgent ? findPaneConversation(pane) : undefined;
  if (!conversation) return {};
  const { id, trustedTranscript, meter } = conversation;
  const { limit } = getConversationState(pane);
  return {
    conversation:
      id === undefined ? undefined : { conversation_id: id, origin: trustedTranscript ? 'transcript' : 'screen' },
    usage: withActiveLimit(meter.usage, limit?.resetsAtMs),
    limit: limit && {
      resets_at_ms: limit.resetsAtMs,
      continue_at_ms: limit.continueAtMs,
      dismissed: limit.isDismissed,
    },
  };
}

export const conversationFeature: Feature = {
  fields: { pane: CONVERSATION_FIELDS },
  describePane: describeConversation,
  readLines: readConversationLines,
  searchHiddenLines,
};

export function trackConversations(
  session: Session,
  recovery: Recovery,
  raiseNotice: (notice: Notice) => void,
): Conversations {
  const conversations = { session, linker: new Linker(), archive: new Archive(session, recovery) };
  session.scope.add(() => conversations.linker.releaseCandidates());
  session.paneAdding.on((pane) => {
    new LimitTracker(session, pane, (body) =>
      raiseNotice({
        kind: 'failed',
        pane,
        title: `${pane.status.name ?? 'An agent'} was not continued after its usage limit`,
        body,
      }),
    );
    new PaneConversation(pane, conversations);
  });
  return conversations;
}
