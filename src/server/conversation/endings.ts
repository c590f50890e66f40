/** How a turn ended, in the words that rows and notifications show. */
import { getString, tryParseJson } from '../../base/json.ts';
import { toSingleLine } from '../../base/text.ts';
import type { DetectedStatus } from '../../detect/detected-status.ts';
import { MAX_SUMMARY_LENGTH } from '../../detect/request/request.ts';
import { MAX_MESSAGE_LENGTH } from '../../detect/screen/dialog.ts';
import type { TurnEnding } from '../../host/transcripts/turn.ts';
import type { Outcome } from '../../protocol/status.ts';
import type { Ending } from './state.ts';

const STOP_SUMMARIES: Partial<Record<Outcome, string>> = {
  interrupted: 'Interrupted before it finished',
  denied: 'Its request was denied',
};

/** Returns the provider's sentence if `message` quotes a JSON error body. */
function unwrapError(message: string): string {
  const body = tryParseJson(/\{.*\}/s.exec(message)?.[0] ?? '');
  return getString(body, 'error', 'message') ?? getString(body, 'message') ?? message;
}

export function buildEnding(turn: number, { outcome, message }: TurnEnding, answer = ''): Ending {
  const answerStart = answer.replace(/^[^\p{L}\p{N}`"'([]+/u, '');
  const text = outcome === 'success' ? answerStart : message ? unwrapError(message) : (STOP_SUMMARIES[outcome] ?? '');
  return {
    turn,
    outcome,
    message: toSingleLine(message ?? '', MAX_MESSAGE_LENGTH) || undefined,
    summary: toSingleLine(text, MAX_SUMMARY_LENGTH) || undefined,
  };
}

/** `stopOutcome` is what the last keys suggest. An error on the screen takes precedence over it. */
export function buildScreenEnding(
  turn: number,
  { reason, message }: DetectedStatus,
  stopOutcome: Outcome | undefined,
  answer: string,
): Ending {
  const isInterruptNotice = reason === 'error' && /^(Conversation )?interrupted\b/i.test(message ?? '');
  if ((reason === 'error' && !isInterruptNotice) || reason === 'limit')
    return buildEnding(turn, { outcome: reason, message });
  const reportedOutcome = isInterruptNotice
    ? 'interrupted'
    : reason === 'interrupted' || reason === 'denied'
      ? reason
      : undefined;
  return buildEnding(turn, { outcome: stopOutcome ?? reportedOutcome ?? 'success' }, answer);
}

/** After a success that only the screen showed (not `isRecorded`), an error that appears later still counts. */
export function applyEnding(
  status: DetectedStatus,
  { outcome, message, summary }: Ending,
  isRecorded: boolean,
): DetectedStatus {
  if (outcome !== 'success') return { ...status, reason: outcome, message, summary };
  if (status.reason && (!isRecorded || status.reason === 'limit')) return { ...status, summary: status.message };
  return { ...status, reason: undefined, message: status.reason ? undefined : status.message, summary };
}
