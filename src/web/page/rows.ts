/** Screen rows as DOM text. */
import type { Row, Run } from '../../protocol/frames.ts';
import { getRowText, getRowWidth, sliceRow } from '../../screen/cells.ts';
import { type Colour, getPaletteColour, parseStyle } from '../../screen/style.ts';
import { createElement, setChildren } from './dom.ts';

const FLAGS = ['bold', 'dim', 'italic', 'hidden', 'strike', 'underline'] as const;
const HORIZONTAL_RULE_PATTERN = /[─━═╌▀▄]{20}/;

function toCssColour(colour: Colour | undefined): string | undefined {
  if (typeof colour !== 'number') return colour;
  return colour < 16 ? `var(--c${colour})` : getPaletteColour(colour);
}

function drawRun({ text, style, cluster, width }: Run): Node | string {
  if (!style && !cluster) return text;
  const parsedStyle = parseStyle(style);
  const span = createElement(
    'span',
    FLAGS.filter((flag) => parsedStyle[flag])
      .map((flag) => `is-${flag}`)
      .join(' '),
    text,
  );
  const [fg, bg] = [toCssColour(parsedStyle.fg), toCssColour(parsedStyle.bg)];
  span.style.color = (parsedStyle.inverse ? (bg ?? 'var(--screen)') : fg) ?? '';
  span.style.backgroundColor = (parsedStyle.inverse ? (fg ?? 'var(--screen-text)') : bg) ?? '';
  // A fallback font may render such a character at any width.
  if (cluster) Object.assign(span.style, { display: 'inline-block', width: `${width}ch` });
  return span;
}

export function drawRow(row: Row, cursorX?: number): HTMLElement {
  const rowElement = createElement('div', HORIZONTAL_RULE_PATTERN.test(getRowText(row)) ? 'rule' : '');
  if (cursorX === undefined) {
    rowElement.append(...row.map(drawRun));
    return rowElement;
  }
  let end = 0;
  const cursorRun = row.find(({ width }) => {
    end += width;
    return end > cursorX;
  });
  const [from, to] = cursorRun?.cluster ? [end - cursorRun.width, end] : [cursorX, cursorX + 1];
  rowElement.append(
    ...sliceRow(row, 0, from).map(drawRun),
    ' '.repeat(Math.max(0, from - getRowWidth(row))),
    createElement('span', 'cursor', getRowText(sliceRow(row, from, to)) || ' '),
    ...sliceRow(row, to, Number.POSITIVE_INFINITY).map(drawRun),
  );
  return rowElement;
}

export const isBlankRow = (row: Row): boolean => getRowText(row).trim() === '';

/** Re-renders only the rows whose object identity has changed. */
export class RowList {
  readonly root = createElement('div', 'rows');
  private elementsByRow = new Map<Row, HTMLElement>();

  render(rows: readonly Row[], cursor?: { x: number; y: number }): void {
    const previousElements = this.elementsByRow;
    this.elementsByRow = new Map();
    const lines = rows.map((row, y) => {
      if (y === cursor?.y) return drawRow(row, cursor.x);
      const line = (!this.elementsByRow.has(row) && previousElements.get(row)) || drawRow(row);
      this.elementsByRow.set(row, line);
      return line;
    });
    setChildren(this.root, lines);
  }
}
