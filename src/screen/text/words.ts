/** Finds words, links and paths in logical lines, which consist of all the rows that a line wraps onto. */
import { MAX_MOTION_LINES } from './motions.ts';
import { isBefore, type Point, type Transcript } from './transcript.ts';

export interface LogicalLine {
  text: string;
  /** The cell of each UTF-16 unit of `text`. */
  points: Point[];
}

export interface Token {
  kind: 'url' | 'path' | 'word';
  text: string;
  index: number;
}

const UNSPACED_SCRIPTS = String.raw`\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}\p{sc=Hangul}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}`;
/** White space, quotes, separators, box drawing and full-width punctuation. */
const SEPARATORS = String.raw`\s<>"\x60\|\p{Initial_Punctuation}\p{Final_Punctuation}\u2014\u2026\u2500-\u259f\u3000-\u3003\u3008-\u301f\u30fb\uff01-\uff0f\uff1a-\uff20`;
const URL_CHARACTER = String.raw`[^${SEPARATORS}${UNSPACED_SCRIPTS}'\(\)\[\]]`;
const URL_PATTERN = String.raw`\b[a-z][a-z\d+]{1,15}://(?:${URL_CHARACTER}|(?<=[\/=#][${UNSPACED_SCRIPTS}]{0,63})[[${UNSPACED_SCRIPTS}]--[${SEPARATORS}]]|\(${URL_CHARACTER}*\)|\[${URL_CHARACTER}*\])+`;
const WORD_CHARACTER = String.raw`[^${SEPARATORS}${UNSPACED_SCRIPTS}\p{Ps}\p{Pe}',;]`;
// Text in an unspaced script belongs to a path only directly after a slash.
const WORD_PATTERN = String.raw`(?:${WORD_CHARACTER}|(?<=/)[\p{L}&&[${UNSPACED_SCRIPTS}]]+|(?<=\p{L})'(?=\p{L}))+`;
const PATH = /^(?:[~.\p{L}\p{N}_@+-]*\/[^:]*[\p{L}_][^:]*|[\p{L}\p{N}_.-]{2,}\.[a-z][a-z\d]{0,7})(?::\d+){0,2}$/u;

let tokenPattern: RegExp | undefined;

/** Returns the last row of the logical line for a positive `step`, or else the first. */
export function findLineEdge(transcript: Transcript, line: number, step: 1 | -1): number {
  let edge = line;
  while (Math.abs(edge - line) < MAX_MOTION_LINES && transcript.isWrapped(step > 0 ? edge + 1 : edge)) edge += step;
  return Math.max(edge, transcript.firstLine);
}

export function readLogicalLine(transcript: Transcript, line: number): LogicalLine {
  const logicalLine: LogicalLine = { text: '', points: [] };
  const lastLine = findLineEdge(transcript, line, 1);
  for (let row = findLineEdge(transcript, line, -1); row <= lastLine; row++) {
    for (const [x, cell] of transcript.getCells(row).entries()) {
      logicalLine.text += cell;
      while (logicalLine.points.length < logicalLine.text.length) logicalLine.points.push({ line: row, x });
    }
  }
  return logicalLine;
}

export function listTokens(line: string): Token[] {
  tokenPattern ??= new RegExp(`(${URL_PATTERN})|${WORD_PATTERN}`, 'gv');
  return [...line.matchAll(tokenPattern)].map(({ 0: match, 1: url, index }) => {
    // Punctuation that ends a sentence is not part of the token.
    const text = match.replace(/(?<=[^.,;:!?/])[.,;:!?]+$/, '');
    return { kind: url ? 'url' : PATH.test(text) ? 'path' : 'word', text, index };
  });
}

/** Finds the range that a double click selects. URLs and paths stay complete. */
export function findWordRange(transcript: Transcript, point: Point): [Point, Point] {
  const { text, points } = readLogicalLine(transcript, point.line);
  const offset = points.findLastIndex((other) => !isBefore(point, other));
  if (point.x >= transcript.getCells(point.line).length || !text[offset]?.trim()) return [point, point];
  const token = listTokens(text).find(({ index, text }) => index <= offset && offset < index + text.length);
  const { index, segment } = token
    ? { index: token.index, segment: token.text }
    : (new Intl.Segmenter(undefined, { granularity: 'word' }).segment(text).containing(offset) as Intl.SegmentData);
  return [points[index] as Point, points[index + segment.length - 1] as Point];
}
