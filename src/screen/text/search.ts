/** Text search in a transcript. The search is case-sensitive only if the query has an upper-case letter. */
import { getRowText } from '../cells.ts';
import { isBefore, type Point, type Transcript } from './transcript.ts';

export interface Match {
  start: Point;
  /** Inclusive. */
  end: Point;
}

/** Finds the matches that begin on `line`; they may extend into its wrapped continuation rows. */
export function findLineMatches(transcript: Transcript, line: number, query: string): Match[] {
  const foldCase = (part: string): string => (query === query.toLowerCase() ? part.toLowerCase() : part);
  if (!query || (!transcript.isWrapped(line + 1) && !foldCase(getRowText(transcript.getRow(line))).includes(query)))
    return [];
  let joinedText = '';
  const points: Point[] = [];
  const lastLine = line + Math.ceil((2 * query.length) / transcript.cols);
  for (
    let currentLine = line;
    currentLine <= lastLine && (currentLine === line || transcript.isWrapped(currentLine));
    currentLine++
  ) {
    for (const [x, cell] of transcript.getCells(currentLine).entries()) {
      joinedText += foldCase(cell);
      while (points.length < joinedText.length) points.push({ line: currentLine, x });
    }
  }
  const matches: Match[] = [];
  for (
    let index = joinedText.indexOf(query);
    points[index]?.line === line;
    index = joinedText.indexOf(query, index + query.length)
  ) {
    matches.push({ start: points[index] as Point, end: points[index + query.length - 1] as Point });
  }
  return matches;
}

/** Finds the nearest match past `from` in the direction of `step`, wrapping around at either end. */
export async function findMatch(
  transcript: Transcript,
  from: Point,
  query: string,
  step: 1 | -1,
): Promise<Point | undefined> {
  let { line } = from;
  for (
    let remainingLines = transcript.lastLine - transcript.firstLine + 1, isStart = true;
    remainingLines >= 0;
    remainingLines--, isStart = false
  ) {
    await transcript.loadLines(line, line + 1);
    const starts = findLineMatches(transcript, line, query)
      .map((match) => match.start)
      .filter((start) => !isStart || (step > 0 ? isBefore(from, start) : isBefore(start, from)));
    if (starts.length > 0) return starts.at(step > 0 ? 0 : -1);
    line += step;
    if (line < transcript.firstLine) line = transcript.lastLine;
    else if (line > transcript.lastLine) line = transcript.firstLine;
  }
  return undefined;
}
