/** The plain text of a turn, as `--source conversation` prints it. */
import type { ConversationEntry, ConversationTurn, Dialog, DialogChoice } from './conversation.ts';

const prefixLines = (prefix: string, text: string): string => text.replace(/^/gm, prefix);

function formatEntry({ role, text, output, status }: ConversationEntry): string {
  if (role !== 'tool') return role === 'user' ? prefixLines('> ', text) : text;
  const statusLines = status === 'failed' || status === 'denied' ? [`[${status}]`] : [];
  return [text, ...(output ? [prefixLines('  ', output.trimEnd())] : []), ...statusLines].join('\n');
}

/** Returns how the turn ended, unless it succeeded or still runs. */
export const formatTurnEnding = ({ outcome, message }: ConversationTurn): string | undefined =>
  outcome && outcome !== 'success' ? `[${[outcome, message].filter(Boolean).join(': ')}]` : undefined;

export const TRUNCATED_TURN_NOTICE = '[part of this turn is missing]';

export const formatTurn = (turn: ConversationTurn): string =>
  [turn.truncated && TRUNCATED_TURN_NOTICE, ...turn.entries.map(formatEntry), formatTurnEnding(turn)]
    .filter(Boolean)
    .join('\n\n');

export const INCOMPLETE_REQUEST_NOTICE = 'This may be only part of the request';

/** A plain refusal takes a reason too, but is complete without one. */
export const needsText = ({ takes_text, rejects, label }: DialogChoice): boolean =>
  takes_text === true && (!rejects || /\b(tell|suggest|feedback|stay in)\b/i.test(label));

export const takesReason = (choices: readonly DialogChoice[]): boolean =>
  choices.some(({ takes_text, rejects }) => takes_text && rejects);

/** Labels the field for the text that `dialog` takes. */
export function describeTextAnswer({ request, choices }: Dialog, agentName: string): string {
  if (request?.kind === 'plan') return `What ${agentName} should change`;
  return takesReason(choices) ? `Reject, and tell ${agentName} why` : `Your answer to ${agentName}`;
}
