/** Wrapped, scrollable text that records which of its rows have been on the screen. */
import { clamp } from '../../base/numbers.ts';
import { formatCount } from '../../base/text.ts';
import type { Rect } from '../../protocol/records.ts';
import { toVisibleLines, wrapLine } from '../../screen/wrap.ts';
import type { Canvas } from '../draw/canvas.ts';
import { createMutedSpan, createSpan, type Span } from '../draw/spans.ts';
import type { Colour } from '../draw/theme.ts';

export interface TextBlock {
  text: string;
  colour?: Colour | ((line: string) => Colour | undefined);
  bold?: boolean;
  /** Drawn before the first line. Its width indents the other lines. */
  marker?: Span;
  /** Marks the rows that continue a line, because a line break changes what code does. */
  isCode?: boolean;
  /** The view opens at this block or, if it contains `query`, at the match. */
  isAnchor?: boolean;
}

interface TextRow {
  gutter: Span;
  text: string;
  colour?: Colour;
  bold?: boolean;
}

const WHEEL_ROWS = 3;
const ROWS_ABOVE_MATCH = 3;
const CONTINUATION = createMutedSpan('↳ ');

/** The pages that each key scrolls by. */
const PAGE_KEYS: Record<string, number> = {
  space: 1,
  pagedown: 1,
  'ctrl+f': 1,
  'ctrl+d': 0.5,
  pageup: -1,
  'ctrl+u': -0.5,
  end: Number.MAX_SAFE_INTEGER,
  home: -Number.MAX_SAFE_INTEGER,
};

function layOutBlock({ text, colour, bold, marker, isCode }: TextBlock, width: number): TextRow[] {
  const indent = createSpan(' '.repeat(marker?.text.length ?? (isCode ? CONTINUATION.text.length : 0)));
  return toVisibleLines(text).flatMap((line, lineIndex) =>
    wrapLine(line, Math.max(2, width - indent.text.length)).map((row, rowIndex) => ({
      gutter: rowIndex > 0 ? (isCode ? CONTINUATION : indent) : (lineIndex === 0 && marker) || indent,
      text: row,
      colour: typeof colour === 'function' ? colour(line) : colour,
      bold,
    })),
  );
}

export class ScrollView {
  private rows: TextRow[] = [];
  private seenRows = new Uint8Array();
  private top = 0;
  private height = 1;
  private width = 0;
  private readonly highlight: RegExp | undefined;

  constructor(
    private readonly blocks: readonly TextBlock[],
    query = '',
  ) {
    this.highlight = query ? new RegExp(`(${RegExp.escape(query)})`, 'iu') : undefined;
  }

  get unseenRowCount(): number {
    return this.width === 0
      ? this.blocks.length
      : this.seenRows.reduce((count, isSeen) => count - isSeen, this.rows.length);
  }

  get rowsAbove(): number {
    return this.top;
  }

  get rowsBelow(): number {
    return Math.max(0, this.rows.length - this.top - this.height);
  }

  /** Such as `↓ 12 more rows`; empty if nothing is hidden in that direction. */
  formatHidden(direction: 'above' | 'below'): string {
    const rowCount = direction === 'above' ? this.rowsAbove : this.rowsBelow;
    return rowCount > 0 ? `${direction === 'above' ? '↑' : '↓'} ${formatCount(rowCount, 'more row')}` : '';
  }

  countRows(width: number): number {
    this.layOut(width);
    return this.rows.length;
  }

  scroll(rowCount: number): void {
    this.top = clamp(this.top + rowCount, 0, Math.max(0, this.rows.length - this.height));
  }

  /** Returns false if `chord` is not a paging key. */
  handleKey(chord: string): boolean {
    const pageCount = PAGE_KEYS[chord];
    if (pageCount) this.scroll(Math.sign(pageCount) * Math.ceil(Math.abs(pageCount) * Math.max(1, this.height - 1)));
    return pageCount !== undefined;
  }

  draw(canvas: Canvas, area: Rect): void {
    this.layOut(area.width);
    this.height = area.height;
    this.scroll(0);
    canvas.addTarget({ rect: area, onWheel: (step) => this.scroll(step * WHEEL_ROWS) });
    for (const [y, { gutter, text, colour, bold }] of this.rows.slice(this.top, this.top + area.height).entries()) {
      const parts = this.highlight ? text.split(this.highlight) : [text];
      const spans = parts.map((part, index) =>
        index % 2 ? createSpan(part, 'onAccent', { bg: 'working' }) : createSpan(part, colour, { bold }),
      );
      canvas.drawLine(area, y, [gutter, ...spans]);
      this.seenRows[this.top + y] = 1;
    }
  }

  private layOut(width: number): void {
    if (width === this.width) return;
    const blockRows = this.blocks.map((block) => layOutBlock(block, width));
    const [wasAllSeen, previousRowCount] = [this.width > 0 && this.unseenRowCount === 0, this.rows.length];
    this.rows = blockRows.flat();
    this.seenRows = new Uint8Array(this.rows.length).fill(Number(wasAllSeen));
    this.top =
      this.width > 0
        ? Math.floor((this.top * this.rows.length) / Math.max(1, previousRowCount))
        : this.findAnchorRow(blockRows);
    this.width = width;
  }

  private findAnchorRow(blockRows: TextRow[][]): number {
    const anchorIndex = this.blocks.findIndex(({ isAnchor }) => isAnchor);
    const anchorRow = blockRows.slice(0, Math.max(0, anchorIndex)).flat().length;
    const isMatch = ({ text }: TextRow, index: number): boolean =>
      index >= anchorRow && this.highlight?.test(text + (this.rows[index + 1]?.text ?? '')) === true;
    const matchRow = this.rows.findIndex(isMatch);
    return matchRow < 0 ? anchorRow : Math.max(anchorRow, matchRow - ROWS_ABOVE_MATCH);
  }
}
