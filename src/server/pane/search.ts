import type { Steps } from '../../base/steps.ts';
import { getErrorMessage } from '../../base/text.ts';
import { compilePattern } from '../../detect/pattern.ts';
import { ApiError } from '../../protocol/errors.ts';
import type { OutputMatch } from '../../protocol/methods/pane-io.ts';
import type { Pane } from './pane.ts';
import { findTextEnd, ROWS_PER_STEP } from './reading.ts';

const MAX_LINE_LENGTH = 1_000_000;
/** Small, because a pattern such as `a.{500}b` costs hundreds of operations per character. */
const LINES_PER_MATCH_STEP = 32;

export interface SearchMatch {
  line: number;
  text: string;
}

/** Returns up to `limit` matches, newest first, with wrapped rows joined. */
export function* searchPane(pane: Pane, matchesLine: (line: string) => boolean, limit: number): Steps<SearchMatch[]> {
  const { emulator } = pane;
  const matches: SearchMatch[] = [];
  let continuation = '';
  for (
    let endLine = findTextEnd(emulator);
    endLine > emulator.firstLine && !pane.scope.disposed;
    endLine -= ROWS_PER_STEP
  ) {
    const startLine = Math.max(emulator.firstLine, endLine - ROWS_PER_STEP);
    const rows = emulator.readText(startLine, endLine);
    for (let index = rows.length - 1; index >= 0; index--) {
      const row = rows[index];
      const text = (row?.text ?? '') + continuation;
      const continuesPreviousRow =
        row?.wrapped && startLine + index > emulator.firstLine && text.length < MAX_LINE_LENGTH;
      continuation = continuesPreviousRow ? text : '';
      if (
        !continuesPreviousRow &&
        matchesLine(text) &&
        matches.push({ line: startLine + index, text: text.trimEnd() }) >= limit
      )
        return matches;
      if (index % LINES_PER_MATCH_STEP === 0) yield;
    }
  }
  return matches;
}

export function createLinePredicate({ type, value }: OutputMatch, ignoreCase = false): (line: string) => boolean {
  if (type === 'substring') {
    const lowerCaseValue = value.toLowerCase();
    return ignoreCase ? (line) => line.toLowerCase().includes(lowerCaseValue) : (line) => line.includes(value);
  }
  try {
    const pattern = compilePattern(value, { ignoreCase });
    return (line) => pattern.test(line);
  } catch (error) {
    throw new ApiError('invalid_regex', getErrorMessage(error));
  }
}

/** Returns a function that finds the first line that satisfies `match`. */
export function createLineMatcher(match: OutputMatch): (lines: readonly string[]) => string | undefined {
  const matchesLine = createLinePredicate(match);
  return (lines) => lines.find(matchesLine);
}

/** Applies `findFirstMatch` to `lines` in steps. */
export function* findFirstMatchInSteps(
  lines: readonly string[],
  findFirstMatch: ReturnType<typeof createLineMatcher>,
): Steps<string | undefined> {
  for (let start = 0; start < lines.length; start += LINES_PER_MATCH_STEP) {
    const line = findFirstMatch(lines.slice(start, start + LINES_PER_MATCH_STEP));
    if (line !== undefined) return line;
    yield;
  }
  return undefined;
}
