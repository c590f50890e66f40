import type { Steps } from '../../base/steps.ts';
import { TextQuery } from '../../host/transcripts/text-query.ts';
import type { ConversationEntry, ConversationInfo, ConversationTurn } from '../../protocol/conversation.ts';
import { formatTurn } from '../../protocol/conversation-text.ts';
import { ApiError } from '../../protocol/errors.ts';
import { interruptAgent } from '../agents/interrupt.ts';
import type { Pane } from '../pane/pane.ts';
import { OK } from '../rpc/context.ts';
import { canReadPane, findAgent, findPane } from '../rpc/targets.ts';
import type { FeatureContext, FeatureHandlers } from '../services.ts';
import { describePane } from '../session/describe.ts';
import type { ConversationText } from './conversation-text.ts';
import { findLimitTracker } from './limits.ts';
import { findPaneConversation } from './pane-conversation.ts';
import { checkNoWebLink, openPaneText, runConversationRead } from './reading.ts';
import { searchConversations } from './search.ts';
import { getConversationState } from './state.ts';
import { forkAgent, handOffAgent } from './successors.ts';

const MAX_TOOL_TEXT_LENGTH = 64 * 1024;
const MAX_REPLY_CHARACTERS = 2_000_000;

const findOwnerPane = ({ session }: FeatureContext, { id }: ConversationText): Pane | undefined =>
  session.panes.values().find((pane) => findPaneConversation(pane)?.id === id);

function describeConversation(context: FeatureContext, text: ConversationText): ConversationInfo {
  const pane = findOwnerPane(context, text);
  const participant = pane ? context.conversations.archive.describeParticipant(pane) : text.participant;
  return {
    conversation_id: text.id,
    origin: text.origin,
    ...participant,
    pane_id: pane && context.session.getLocation(pane).slot.id,
  };
}

function canReadText(context: FeatureContext, text: ConversationText): boolean {
  const pane = context.peer.readOnly ? findOwnerPane(context, text) : undefined;
  // A read-only link shows what the panes show, which excludes closed conversations.
  return !context.peer.readOnly || (pane !== undefined && canReadPane(context.peer, pane));
}

function abridgeToolTexts(turn: ConversationTurn): ConversationTurn {
  const isLong = ({ role, text, output = '' }: ConversationEntry): boolean =>
    role === 'tool' && Math.max(text.length, output.length) > MAX_TOOL_TEXT_LENGTH;
  const abridge = (text: string): string =>
    text.length > MAX_TOOL_TEXT_LENGTH ? `${text.slice(0, MAX_TOOL_TEXT_LENGTH).toWellFormed()}…` : text;
  if (!turn.entries.some(isLong)) return turn;
  const entries = turn.entries.map((entry) =>
    isLong(entry) ? { ...entry, text: abridge(entry.text), output: entry.output && abridge(entry.output) } : entry,
  );
  return { ...turn, entries, truncated: true };
}

function* readTurns(
  text: ConversationText,
  lastNumber: number | undefined,
  count: number,
): Steps<{ turn_count: number; turns: ConversationTurn[] }> {
  const turn_count = yield* text.countTurns();
  if (lastNumber !== undefined && lastNumber > turn_count)
    throw new ApiError('invalid_params', `turn: is ${lastNumber}, but the conversation has ${turn_count}`);
  const turns: ConversationTurn[] = [];
  let characterCount = 0;
  for (
    let number = lastNumber ?? turn_count;
    number > 0 && turns.length < count && characterCount < MAX_REPLY_CHARACTERS;
    number--
  ) {
    const turn = abridgeToolTexts(yield* text.readTurn(number));
    characterCount += turn.entries.reduce((sum, entry) => sum + entry.text.length + (entry.output?.length ?? 0), 0);
    turns.push(turn);
  }
  return { turn_count, turns: turns.reverse() };
}

export const conversationHandlers = {
  'agent.conversation': async ({ target, turn, count }, context) => {
    const { session, conversations, peer } = context;
    const archivedText = conversations.archive.findBySuffix(target);
    const text =
      archivedText && canReadText(context, archivedText)
        ? archivedText
        : openPaneText(findAgent(context, target, true));
    const result = await runConversationRead(session, readTurns(text, turn, count));
    if (peer.readOnly) checkNoWebLink(session, result.turns.map(formatTurn));
    return { type: 'agent_conversation', conversation: describeConversation(context, text), ...result };
  },
  'agent.search': async ({ text, limit }, context) => {
    const { session, conversations, peer } = context;
    // A read-only viewer could otherwise find a secret of a transcript one character at a time.
    if (peer.readOnly) throw new ApiError('read_only', 'a read-only connection cannot search conversations');
    const steps = searchConversations(conversations.archive.list(), new TextQuery(text), limit + 1);
    const { matches, incompleteIds } = await runConversationRead(session, steps);
    const infos = new Map<ConversationText, ConversationInfo>();
    return {
      type: 'agent_search',
      matches: matches.slice(0, limit).map(({ conversation, match }) => ({
        ...infos.getOrInsertComputed(conversation, () => describeConversation(context, conversation)),
        ...match,
      })),
      truncated: matches.length > limit,
      ...(incompleteIds.length > 0 && { incomplete_conversation_ids: incompleteIds }),
    };
  },
  'agent.interrupt': async ({ target }, context) => {
    const pane = findAgent(context, target);
    await interruptAgent(pane, context.scope);
    return { type: 'agent_info', agent: describePane(context.session, pane) };
  },
  'agent.continue': ({ target, cancel }, context) => {
    const pane = findAgent(context, target);
    pane.input.checkControl();
    if (cancel) findLimitTracker(pane)?.cancelContinuation();
    else findLimitTracker(pane)?.scheduleContinuation();
    return { type: 'agent_info', agent: describePane(context.session, pane) };
  },
  'agent.handoff': (params, context) => handOffAgent(context, params),
  'agent.fork': (params, context) => forkAgent(context, params),
  'pane.report_usage': ({ pane_id, usage }, context) => {
    const pane = findPane(context, pane_id);
    const state = getConversationState(pane);
    if (JSON.stringify(usage) === JSON.stringify(state.reportedUsage)) return OK;
    state.reportedUsage = usage;
    pane.status.refresh();
    return OK;
  },
} satisfies FeatureHandlers;
