/** Reads the last turn from what the terminal showed, for an agent without a transcript. */
import { runSynchronously } from '../../base/steps.ts';
import { includesTurnStart } from '../../detect/screen/turn-text.ts';
import { hasInternalScrollback } from '../agents/transcript.ts';
import type { Pane } from '../pane/pane.ts';
import { getScreenLines, readPane } from '../pane/reading.ts';

const MAX_TURN_LINES = 2000;
const MAX_ANSWER_LENGTH = 64 * 1024;

export function readScreenTurn(pane: Pane): { answer: string; isTruncated?: boolean } {
  const { emulator, status } = pane;
  const { span, monitor } = status;
  // A turn that began and ended between two scans has no span yet.
  if (!span) return { answer: '', isTruncated: true };
  const isLong = emulator.screenTop - span.start.line > MAX_TURN_LINES;
  const request = isLong
    ? ({ source: 'recent_unwrapped', lines: MAX_TURN_LINES } as const)
    : ({ source: 'turn' } as const);
  const { lines, truncated } = runSynchronously(readPane(pane, request));
  const text = lines.join('\n').trim();
  const hasScrolledAway =
    hasInternalScrollback(pane) &&
    !!monitor.manifest &&
    !includesTurnStart(monitor.manifest, getScreenLines(pane).slice(1), span.prompt);
  const isTruncated = isLong || truncated || hasScrolledAway || text.length > MAX_ANSWER_LENGTH;
  return { answer: text.slice(-MAX_ANSWER_LENGTH).toWellFormed(), isTruncated: isTruncated || undefined };
}
