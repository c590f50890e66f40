import type { Manifest } from '../manifest/manifest.ts';
import { matchesPattern } from '../pattern.ts';
import { findBoxInText, findRightEdge } from './input-box.ts';
import { isDecoration } from './screen-scan.ts';

const ECHO_PROBE_LENGTH = 12;
const HEADER_ROWS = 3;
/** Some agents render the Markdown in a prompt's echo, so its markers are removed too. */
const stripWhitespaceAndBorders = (text: string): string => text.replace(/[\s\u2500-\u259f`*_]+/g, '');

/**
 * Counts the lines from `startIndex` that echo `prompt`. The first line may have a leading glyph and a trailing
 * timestamp.
 */
function countEchoLines(lines: readonly string[], startIndex: number, prompt: string): number {
  const probe = prompt.slice(0, ECHO_PROBE_LENGTH);
  const start = stripWhitespaceAndBorders(lines.slice(startIndex, startIndex + 3).join('')).indexOf(probe);
  if (start < 0 || start > 1 || stripWhitespaceAndBorders(lines[startIndex] ?? '').length <= start) return 0;
  let remaining = prompt;
  let lineCount = 0;
  for (; remaining !== '' && startIndex + lineCount < lines.length; lineCount++) {
    const text = stripWhitespaceAndBorders((lines[startIndex + lineCount] ?? '').replace(/ {2,}\d\d:\d\d$/, '')).slice(
      lineCount === 0 ? start : 0,
    );
    if (!remaining.startsWith(text)) return lineCount === 0 && text.startsWith(remaining) ? 0 : Math.max(lineCount, 1);
    remaining = remaining.slice(text.length);
  }
  return lineCount;
}

function stripIgnoredLines(manifest: Manifest, lines: readonly string[]): string[] {
  const isIgnoredLine = (line = ''): boolean =>
    manifest.transcript?.ignore?.some((source) => matchesPattern(source, line)) ?? false;
  const contentLines = lines.filter(
    (line, index, allLines) => !isIgnoredLine(line) && (line !== '' || !isIgnoredLine(allLines[index - 1])),
  );
  const start = contentLines.findIndex((line) => !isDecoration(line) || line.includes('╭'));
  return contentLines.slice(
    Math.max(start, 0),
    contentLines.findLastIndex((line) => !isDecoration(line) || line.includes('╰')) + 1,
  );
}

/**
 * Returns the index after a prompt echo whose start has scrolled out of `lines`, ignoring header rows; 0 if there is
 * none.
 */
function findTruncatedEchoEnd(manifest: Manifest, lines: readonly string[], prompt: string): number {
  const texts = lines.map(stripWhitespaceAndBorders);
  const end = texts.findIndex((text) => text !== '' && prompt.endsWith(text));
  let remaining = prompt;
  let top = end;
  for (; top >= 0 && remaining.endsWith(texts[top] ?? ''); top--) {
    remaining = remaining.slice(0, remaining.length - (texts[top]?.length ?? 0));
  }
  // If no text follows, the match is more likely an answer that repeats the prompt.
  const isAnswered = stripIgnoredLines(manifest, lines.slice(end + 1)).length > 0;
  return top < HEADER_ROWS && end - top > 1 && isAnswered ? end + 1 : 0;
}

/** Returns the index of the line after the last prompt echo. */
function findAnswerStart(manifest: Manifest, lines: readonly string[], prompt: string | undefined): number {
  const marker = manifest.transcript?.prompt;
  const markerIndexes = lines.flatMap((line, index) =>
    marker === undefined || matchesPattern(marker, line) ? [index] : [],
  );
  const normalisedPrompt = stripWhitespaceAndBorders(prompt ?? '');
  const truncatedEchoEnd = findTruncatedEchoEnd(manifest, lines, normalisedPrompt);
  for (const lineIndex of normalisedPrompt ? markerIndexes.toReversed() : []) {
    const length = countEchoLines(lines, lineIndex, normalisedPrompt);
    if (length > 0) return Math.max(lineIndex + length, lineIndex < HEADER_ROWS ? truncatedEchoEnd : 0);
  }
  if (truncatedEchoEnd > 0) return truncatedEchoEnd;
  // The prompt was typed by the user or is shown as "[Pasted text]", so the echo is the paragraph that starts at
  // `marker`.
  let end = marker === undefined ? undefined : markerIndexes.at(-1);
  if (end === undefined) return 0;
  while (end < lines.length && !isDecoration(lines[end] ?? '')) end++;
  return end;
}

export function getLinesAboveInputBox(manifest: Manifest, allLines: readonly string[], hasBox: boolean): string[] {
  const lineSource = { height: allLines.length, getLine: (y: number): string => allLines[y]?.trimEnd() ?? '' };
  const box = hasBox ? findBoxInText(lineSource, manifest.input) : undefined;
  const rightEdgeColumn = box && findRightEdge(lineSource, box);
  return allLines.slice(0, box?.top).map((line) =>
    line
      .slice(0, rightEdgeColumn)
      .trimEnd()
      .replace(/(^| )[┃█]$|(?<=^[^│]*) {2}│$/, '')
      .trimEnd(),
  );
}

/** Whether `allLines` includes the echo of the last prompt. */
export const includesTurnStart = (manifest: Manifest, allLines: readonly string[], prompt?: string): boolean =>
  findAnswerStart(manifest, getLinesAboveInputBox(manifest, allLines, true), prompt) > 0;

/**
 * Returns the output of the last turn: the lines between the prompt echo and the input box, except those that match
 * `transcript.ignore`.
 */
export function extractTurnText(
  manifest: Manifest,
  allLines: readonly string[],
  prompt?: string,
  hasBox = true,
): string[] {
  const lines = getLinesAboveInputBox(manifest, allLines, hasBox);
  return stripIgnoredLines(manifest, lines.slice(findAnswerStart(manifest, lines, prompt)));
}
