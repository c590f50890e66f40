/** A snapshot of a pane's history and screen, fetched one page at a time. */
import type { Line, Row } from '../../protocol/frames.ts';
import { getRowText, getRowWidth, sliceRow } from '../cells.ts';
import { BLANK_ROW, type ScreenMirror } from '../frames.ts';

export type FetchLines = (from: number, count: number) => Promise<{ from: number; lines: Line[] }>;

export interface Point {
  line: number;
  x: number;
}

export const isBefore = (a: Point, b: Point): boolean => a.line < b.line || (a.line === b.line && a.x < b.x);

const PAGE_LINES = 500;

export class Transcript {
  /** The number of the oldest line; it increases if the pane discards lines before they are fetched. */
  firstLine: number;
  readonly screenTop: number;
  readonly lastLine: number;
  readonly cols: number;
  private readonly screen: readonly Row[];
  private readonly lines = new Map<number, Line>();
  private readonly loadedPages = new Set<number>();

  constructor(
    mirror: Pick<ScreenMirror, 'lines' | 'rows' | 'cols'> & { grid: readonly Row[] },
    private readonly fetchLines: FetchLines,
  ) {
    ({ first: this.firstLine, screenTop: this.screenTop } = mirror.lines);
    this.screen = [...mirror.grid];
    this.lastLine = this.screenTop + mirror.rows - 1;
    this.cols = mirror.cols;
  }

  getRow(line: number): Row {
    return this.screen[line - this.screenTop] ?? this.lines.get(line)?.row ?? BLANK_ROW;
  }

  /** Whether the line continues the one above. */
  isWrapped(line: number): boolean {
    return this.lines.get(line)?.wrapped ?? false;
  }

  /** A line's characters by column; the second column of a wide one is empty. */
  getCells(line: number): string[] {
    const cells = this.getRow(line).flatMap((run) =>
      run.cluster ? [run.text, ...Array<string>(Math.max(0, run.width - 1)).fill('')] : run.text.split(''),
    );
    return [...cells, ...' '.repeat(this.countTrimmedSpaces(line))];
  }

  /** Fetches lines `from` to `to`, inclusive. Pages are numbered backwards from the last line. */
  async loadLines(from: number, to: number): Promise<void> {
    const getPageIndex = (line: number): number => Math.floor((this.lastLine - line) / PAGE_LINES);
    for (
      let page = getPageIndex(Math.min(to, this.lastLine));
      page <= getPageIndex(Math.max(from, this.firstLine));
      page++
    ) {
      if (this.loadedPages.has(page)) continue;
      const end = this.lastLine + 1 - page * PAGE_LINES;
      const start = Math.max(this.firstLine, end - PAGE_LINES);
      const reply = await this.fetchLines(start, end - start);
      if (reply.from > start) this.firstLine = Math.min(reply.from, end, this.screenTop);
      for (const [index, line] of reply.lines.entries()) {
        if (reply.from + index < end) this.lines.set(reply.from + index, line);
      }
      this.loadedPages.add(page);
    }
  }

  /** Returns the text from `start` to `end`, inclusive. Wrapped lines are joined unless `isBlock` is set. */
  async readText(start: Point, end: Point, isBlock = false): Promise<string> {
    await this.loadLines(start.line, end.line);
    const parts: string[] = [];
    for (let line = Math.max(start.line, this.firstLine); line <= end.line; line++) {
      const from = isBlock || line === start.line ? start.x : 0;
      const to = isBlock || line === end.line ? end.x + 1 : this.cols;
      const text = from === 0 && to >= this.cols ? getRowText(this.getRow(line)) : this.getTextRange(line, from, to);
      if (line === end.line) parts.push(text.trimEnd());
      else if (!isBlock && this.isWrapped(line + 1)) parts.push(text, ' '.repeat(this.countTrimmedSpaces(line)));
      else parts.push(text.trimEnd(), '\n');
    }
    return parts.join('');
  }

  private getTextRange(line: number, from: number, to: number): string {
    const cells = this.getCells(line);
    return getRowText(
      sliceRow(this.getRow(line), cells[from] === '' ? from - 1 : from, cells[to] === '' ? to + 1 : to),
    );
  }

  /** Rows are sent without trailing blanks, which are significant when the line wraps into the next row. */
  private countTrimmedSpaces(line: number): number {
    if (!this.isWrapped(line + 1)) return 0;
    const missingColumns = Math.max(0, this.cols - getRowWidth(this.getRow(line)));
    const nextRun = this.getRow(line + 1)[0];
    // A wide character that did not fit leaves the last column unused.
    return missingColumns > 0 && nextRun?.cluster && nextRun.width > 1 ? missingColumns - 1 : missingColumns;
  }
}
