/** vi motions over a transcript. They read only loaded lines, and move at most `MAX_MOTION_LINES` lines. */
import type { Point, Transcript } from './transcript.ts';

export const MAX_MOTION_LINES = 500;

type CellKind = 'blank' | 'word' | 'mark';
type Step = 1 | -1;

/** Iterates cell by cell; the end of a line that does not wrap counts as one blank. */
class CellIterator {
  private cells: string[];

  constructor(
    private readonly transcript: Transcript,
    public point: Point,
    private readonly isBigWord: boolean,
    private readonly originLine = point.line,
  ) {
    this.cells = transcript.getCells(point.line);
  }

  get kind(): CellKind {
    const cell = this.cells[this.point.x] === '' ? this.cells[this.point.x - 1] : this.cells[this.point.x];
    if (!cell?.trim()) return 'blank';
    return this.isBigWord || /[\p{L}\p{N}_]/u.test(cell) ? 'word' : 'mark';
  }

  advance(step: Step): boolean {
    const { line, x } = this.point;
    const nextLine = line + step;
    if (x + step >= 0 && (step < 0 || x + step <= this.getLastColumn(line))) {
      this.point = { line, x: x + step };
    } else if (
      nextLine < this.transcript.firstLine ||
      nextLine > this.transcript.lastLine ||
      Math.abs(nextLine - this.originLine) > MAX_MOTION_LINES
    ) {
      return false;
    } else {
      this.cells = this.transcript.getCells(nextLine);
      this.point = { line: nextLine, x: step > 0 ? 0 : this.getLastColumn(nextLine) };
    }
    return true;
  }

  skip(kind: CellKind, step: Step): boolean {
    while (this.kind === kind) if (!this.advance(step)) return false;
    return true;
  }

  moveToEdge(step: Step): Point {
    if (this.skip(this.kind, step)) this.advance(-step as Step);
    return this.point;
  }

  private getLastColumn(line: number): number {
    return this.cells.length - (this.transcript.isWrapped(line + 1) ? 1 : 0);
  }
}

export function findNextWord(transcript: Transcript, from: Point, isBigWord: boolean): Point {
  const iterator = new CellIterator(transcript, from, isBigWord);
  return iterator.skip(iterator.kind, 1) && iterator.skip('blank', 1) ? iterator.point : from;
}

/** Finds the end of a word for a positive `step`, or the start of one for a negative `step`. */
export function findWordEdge(transcript: Transcript, from: Point, isBigWord: boolean, step: Step): Point {
  const iterator = new CellIterator(transcript, from, isBigWord);
  if (step > 0 && transcript.getCells(from.line)[from.x + 1] === '') iterator.advance(step);
  return iterator.advance(step) && iterator.skip('blank', step) ? iterator.moveToEdge(step) : from;
}

export function findParagraphEdge(transcript: Transcript, from: Point, step: Step): Point {
  const isBlank = (line: number): boolean => transcript.getCells(line).every((cell) => !cell.trim());
  const limit =
    step > 0
      ? Math.min(transcript.lastLine, from.line + MAX_MOTION_LINES)
      : Math.max(transcript.firstLine, from.line - MAX_MOTION_LINES);
  let { line } = from;
  while (line !== limit && isBlank(line)) line += step;
  while (line !== limit && !isBlank(line)) line += step;
  return { line, x: 0 };
}

/** Finds the last non-blank character of the line for a positive `step`, or else the first. */
export function findTextEdge(transcript: Transcript, { line }: Point, step: Step): Point {
  const cells = transcript.getCells(line);
  const isText = (cell: string): boolean => cell.trim() !== '';
  return { line, x: Math.max(0, step > 0 ? cells.findLastIndex(isText) : cells.findIndex(isText)) };
}

/** Implements `f` and `F`, or `t` and `T` if `stopsBefore` is set. */
export function findCharacterInLine(
  transcript: Transcript,
  from: Point,
  character: string,
  step: Step,
  stopsBefore: boolean,
): Point {
  const cells = transcript.getCells(from.line);
  const x = step > 0 ? cells.indexOf(character, from.x + 1) : cells.slice(0, from.x).lastIndexOf(character);
  return x < 0 ? from : { line: from.line, x: stopsBefore ? x - step : x };
}
