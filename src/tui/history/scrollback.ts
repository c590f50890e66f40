/** A snapshot of a pane for browsing: the scroll position, cursor, selection and search query. */

import { clamp } from '../../base/numbers.ts';
import type { Cursor, Row } from '../../protocol/frames.ts';
import { createRun, getRowWidth, sliceRow } from '../../screen/cells.ts';
import type { ScreenMirror } from '../../screen/frames.ts';
import { findLineMatches } from '../../screen/text/search.ts';
import { type FetchLines, isBefore, type Point, Transcript } from '../../screen/text/transcript.ts';
import { findLineEdge } from '../../screen/text/words.ts';
import type { Colour, Theme } from '../draw/theme.ts';

export type SelectionKind = 'characters' | 'lines' | 'block';

export class Scrollback {
  readonly transcript: Transcript;
  readonly height: number;
  top: number;
  point: Point;
  selection: { anchor: Point; kind: SelectionKind } | undefined;
  query = '';

  constructor(mirror: ScreenMirror, fetchLines: FetchLines) {
    this.transcript = new Transcript(mirror, fetchLines);
    this.height = mirror.rows;
    this.top = this.transcript.screenTop;
    this.point = { line: this.top + mirror.cursor.y, x: Math.min(mirror.cursor.x, mirror.cols - 1) };
  }

  /** How many lines the view is above the live screen. */
  get offset(): number {
    return this.transcript.screenTop - this.top;
  }

  /** The total line count of history and screen. */
  get length(): number {
    return Math.max(1, this.transcript.lastLine + 1 - this.transcript.firstLine);
  }

  get cursor(): Cursor {
    return { x: this.point.x, y: this.point.line - this.top, visible: true, shape: 2 };
  }

  /** Positive `lines` scroll towards the end. The cursor is clamped to the visible lines. */
  async scroll(lines: number): Promise<void> {
    await this.transcript.loadLines(this.top + lines, this.top + lines + this.height);
    this.top = clamp(this.top + lines, this.transcript.firstLine, this.transcript.screenTop);
    this.point = { ...this.point, line: clamp(this.point.line, this.top, this.top + this.height - 1) };
  }

  async moveTo(target: Point): Promise<void> {
    const targetLine = clamp(target.line, this.transcript.firstLine, this.transcript.lastLine);
    await this.scroll(clamp(this.top, targetLine - this.height + 1, targetLine) - this.top);
    const line = Math.max(targetLine, this.top);
    const x = clamp(target.x, 0, this.transcript.cols - 1);
    this.point = { line, x: this.transcript.getCells(line)[x] === '' ? x - 1 : x };
  }

  async getSelectedText(): Promise<string> {
    const range = this.getSelectionRange();
    return range ? this.transcript.readText(...range, this.selection?.kind === 'block') : '';
  }

  renderRows(theme: Theme): Row[] {
    const getHighlightStyle = (colour: Colour): string => `38;2;${theme.onAccent};48;2;${theme[colour]}`;
    const rows = Array.from({ length: this.height }, (_, y) => this.transcript.getRow(this.top + y));
    const highlightRange = (start: Point, end: Point, style: string, isBlock: boolean): void => {
      for (let line = Math.max(start.line, this.top); line <= end.line && line < this.top + this.height; line++) {
        const cells = this.transcript.getCells(line);
        const from = isBlock || line === start.line ? start.x : 0;
        const to = isBlock || line === end.line ? end.x + 1 : this.transcript.cols;
        const [left, right] = [cells[from] === '' ? from - 1 : from, cells[to] === '' ? to + 1 : to];
        rows[line - this.top] = restyleRange(rows[line - this.top] as Row, left, right, style);
      }
    };
    for (let line = this.top - 1; line < this.top + this.height; line++) {
      for (const { start, end } of findLineMatches(this.transcript, line, this.query))
        highlightRange(start, end, getHighlightStyle('working'), false);
    }
    const range = this.getSelectionRange();
    if (range) highlightRange(...range, getHighlightStyle('accent'), this.selection?.kind === 'block');
    return rows;
  }

  private getSelectionRange(): [Point, Point] | undefined {
    if (!this.selection) return undefined;
    const { anchor, kind } = this.selection;
    const [start, end] = isBefore(anchor, this.point) ? [anchor, this.point] : [this.point, anchor];
    if (kind === 'characters') return [start, end];
    if (kind === 'lines')
      return [
        { line: findLineEdge(this.transcript, start.line, -1), x: 0 },
        { line: findLineEdge(this.transcript, end.line, 1), x: this.transcript.cols - 1 },
      ];
    const [left, right] = [Math.min(start.x, end.x), Math.max(start.x, end.x)];
    return [
      { line: start.line, x: left },
      { line: end.line, x: right },
    ];
  }
}

function restyleRange(row: Row, from: number, to: number, style: string): Row {
  const paddingWidth = to - getRowWidth(row);
  const paddedRow = paddingWidth > 0 ? [...row, createRun(' '.repeat(paddingWidth), paddingWidth)] : row;
  const styledRuns = sliceRow(paddedRow, from, to).map((run) => ({ ...run, style }));
  return [...sliceRow(paddedRow, 0, from), ...styledRuns, ...sliceRow(paddedRow, to, Number.POSITIVE_INFINITY)];
}
