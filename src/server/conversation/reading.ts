/** Serves reads and searches of a pane from its conversation. */

import { runInSlices, type Steps } from '../../base/steps.ts';
import { getErrorMessage } from '../../base/text.ts';
import type { ConversationTurn } from '../../protocol/conversation.ts';
import { formatTurn } from '../../protocol/conversation-text.ts';
import { ApiError, isApiError } from '../../protocol/errors.ts';
import { revealControlCharacters } from '../../screen/wrap.ts';
import { hasInternalScrollback, hasUserScrolled } from '../agents/transcript.ts';
import type { Pane } from '../pane/pane.ts';
import { getScreenLines, type Lines, type ReadRequest, takeLastLines } from '../pane/reading.ts';
import type { HiddenMatches } from '../session/feature.ts';
import type { Session } from '../session/session.ts';
import { containsWebLink } from '../views/web-link.ts';
import { type ConversationText, wrapScreenTurns } from './conversation-text.ts';
import { findPaneConversation, type PaneConversation } from './pane-conversation.ts';

const MAX_READ_CHARACTERS = 32_000_000;

/** Returns the conversation of the agent in `pane`, which has no turns if the agent has had none. */
export function openPaneText(pane: Pane): ConversationText {
  const conversation = findPaneConversation(pane);
  if (!conversation || !(pane.status.isAgent || conversation.id))
    throw new ApiError(
      'agent_not_found',
      'the pane holds no agent, so it has no conversation',
      'read it with --source recent',
    );
  conversation.synchronise();
  const { archive } = conversation.conversations;
  return (
    archive.find(conversation.id ?? '') ?? wrapScreenTurns(conversation.id ?? '', archive.describeParticipant(pane), [])
  );
}

/** Runs `steps` without stalling the server. A failure to read the agent's file becomes an error that names it. */
export function runConversationRead<T>(session: Session, steps: Steps<T>): Promise<T> {
  return session.longReads
    .run(() => runInSlices(steps))
    .catch((error) => {
      throw isApiError(error) ? error : new ApiError('transcript_unreadable', getErrorMessage(error));
    });
}

/** A transcript may hold a web link that the screen never showed. */
export function checkNoWebLink(session: Session, texts: string[]): void {
  if (containsWebLink(session, texts.join('\n')))
    throw new ApiError('read_only', 'this conversation contains a web link, so it is hidden from read-only viewers');
}

const toLines = (text: string): string[] => revealControlCharacters(text).split('\n');

function formatAnswer({ entries, message }: ConversationTurn): string {
  const texts = entries.flatMap(({ role, text }) => (role === 'assistant' ? text : []));
  return [...texts, ...(message ? [message] : [])].join('\n\n');
}

function* readLastAnswer(text: ConversationText): Steps<Lines> {
  const turnCount = yield* text.countTurns();
  return { lines: turnCount > 0 ? toLines(formatAnswer(yield* text.readTurn(turnCount))) : [], truncated: false };
}

/** Reads turns from the last one backwards, until there are `lineCount` lines. */
function* readAllTurns(text: ConversationText, lineCount = Number.POSITIVE_INFINITY): Steps<Lines> {
  const turnLines: string[][] = [];
  let [number, readLineCount, characterCount] = [yield* text.countTurns(), 0, 0];
  for (; number > 0 && readLineCount <= lineCount && characterCount < MAX_READ_CHARACTERS; number--) {
    const turnText = formatTurn(yield* text.readTurn(number));
    readLineCount += turnLines[turnLines.push(toLines(`${turnText}\n`)) - 1]?.length ?? 0;
    characterCount += turnText.length;
  }
  const incomplete = text.isTruncated || characterCount >= MAX_READ_CHARACTERS;
  return { lines: turnLines.reverse().flat(), truncated: number > 0 || incomplete, incomplete };
}

/** Paging through a full-screen agent would undo a user's scrolling. */
function shouldReplacePaging(
  { pane, trustedTranscript }: PaneConversation,
  { source, lines = 0, format }: ReadRequest,
): boolean {
  const isAboveScreen = source.startsWith('recent') && format !== 'ansi' && lines > pane.emulator.rows;
  return isAboveScreen && hasInternalScrollback(pane) && hasUserScrolled(pane) && trustedTranscript !== undefined;
}

export function readConversationLines(
  pane: Pane,
  request: ReadRequest,
  isReadOnly: boolean,
): Promise<Lines> | undefined {
  const conversation = findPaneConversation(pane);
  if (!conversation) return undefined;
  if (request.source === 'turn' && pane.status.isAgent) conversation.synchronise();
  const isRecordedTurn = request.source === 'turn' && request.format !== 'ansi' && conversation.currentTranscript;
  if (!isRecordedTurn && request.source !== 'conversation' && !shouldReplacePaging(conversation, request))
    return undefined;
  const text = openPaneText(pane);
  const { session } = conversation.conversations;
  return runConversationRead(session, isRecordedTurn ? readLastAnswer(text) : readAllTurns(text, request.lines)).then(
    (result) => {
      const lastLines = takeLastLines(result, request.lines);
      if (isReadOnly) checkNoWebLink(session, lastLines.lines);
      return { ...lastLines, origin: text.origin };
    },
  );
}

/** Finds the lines that a full-screen agent showed earlier, which are in no history. */
export function* searchHiddenLines(
  pane: Pane,
  matchesLine: (line: string) => boolean,
  limit: number,
): Steps<HiddenMatches | undefined> {
  if (!pane.status.isAgent || !pane.emulator.modes.alternateScreen) return undefined;
  const matches: HiddenMatches['matches'] = [];
  try {
    const text = openPaneText(pane);
    const visibleLines = getScreenLines(pane);
    for (let turn = yield* text.countTurns(); turn > 0 && matches.length < limit; turn--) {
      for (const line of toLines(formatTurn(yield* text.readTurn(turn))).reverse()) {
        if (
          matchesLine(line) &&
          !visibleLines.some((visibleLine) => visibleLine.includes(line.replace(/^[>$] /, '').trim()))
        )
          matches.push({ turn, text: line });
        yield;
      }
    }
    return {
      matches: matches.slice(0, limit),
      isIncomplete: text.origin === 'screen' && (text.isTruncated || pane.status.turns.running),
    };
  } catch {
    return { matches, isIncomplete: true };
  }
}
