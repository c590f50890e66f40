/** A multi-line text input that wraps and scrolls. Its owner handles Enter and Escape. */
import { clamp } from '../../base/numbers.ts';
import type { Rect } from '../../protocol/records.ts';
import { getRowText, getTextWidth, sliceRow, textToRow } from '../../screen/cells.ts';
import { formatKey, type Key } from '../../screen/input/key.ts';
import { wrapLine } from '../../screen/wrap.ts';
import type { Canvas } from '../draw/canvas.ts';
import { createMutedSpan, createSpan, type Hint } from '../draw/spans.ts';
import { TextField } from './text-field.ts';

interface EditorRow {
  text: string;
  /** The offset of the row's first character in the value. */
  start: number;
}

/** Every terminal can send ctrl+j. Shift+Enter and Alt+Enter work where the terminal distinguishes them. */
export const NEW_LINE_HINT: Hint = ['ctrl+j', 'new line'];
const NEW_LINE_CHORDS = ['shift+enter', 'alt+enter', 'ctrl+j'];
/** The columns at the right for the cursor and the scroll marks. */
const MARGIN_COLUMNS = 2;

export class TextEditor extends TextField {
  private layout = { value: '', width: 80, rows: [{ text: '', start: 0 }] };
  private scrollTop = 0;

  override insert(text: string): void {
    this.textBeforeCursor += text.replace(/\r\n?/g, '\n').replace(/[^\P{Cc}\n\t]/gu, '');
  }

  override handleKey(key: Key): void {
    const chord = formatKey(key);
    if (NEW_LINE_CHORDS.includes(chord)) this.insert('\n');
    else if (chord === 'up' || chord === 'down') this.moveVertically(chord === 'up' ? -1 : 1);
    else super.handleKey(key);
  }

  /** Returns the number of rows that the text occupies in an area of `width` columns. */
  countRows(width: number): number {
    return this.getRows(width).length;
  }

  /** Draws the rows around the cursor in `area`, with an arrow at each edge that hides text. */
  drawRows(canvas: Canvas, area: Rect, placeholder = ''): void {
    const rows = this.getRows(area.width);
    const cursor = this.findCursor(rows);
    this.scrollTop = clamp(this.scrollTop, cursor.y - area.height + 1, cursor.y);
    this.scrollTop = clamp(this.scrollTop, 0, Math.max(0, rows.length - area.height));
    for (const [y, { text }] of rows.slice(this.scrollTop, this.scrollTop + area.height).entries()) {
      const hidesBelow = y === area.height - 1 && this.scrollTop + area.height < rows.length;
      const scrollMark = hidesBelow ? '↓' : y === 0 && this.scrollTop > 0 ? '↑' : '';
      canvas.drawLine(area, y, [this.value ? createSpan(text) : createMutedSpan(placeholder)], {
        right: [createMutedSpan(scrollMark)],
      });
    }
    if (area.height > 0) canvas.caret = { x: area.x + cursor.x, y: area.y + cursor.y - this.scrollTop };
  }

  private getRows(width = this.layout.width): EditorRow[] {
    const { value } = this;
    if (value === this.layout.value && width === this.layout.width) return this.layout.rows;
    const rows: EditorRow[] = [];
    let start = 0;
    for (const line of value.replaceAll('\t', ' ').split('\n')) {
      for (const text of wrapLine(line, Math.max(2, width - MARGIN_COLUMNS))) {
        rows.push({ text, start });
        start += text.length;
      }
      start++;
    }
    this.layout = { value, width, rows };
    return rows;
  }

  private findCursor(rows: EditorRow[]): { x: number; y: number } {
    const offset = this.textBeforeCursor.length;
    const y = rows.findLastIndex(({ start }) => start <= offset);
    const { text, start } = rows[y] as EditorRow;
    return { x: getTextWidth(text.slice(0, offset - start)), y };
  }

  private moveVertically(step: number): void {
    const rows = this.getRows();
    const { x, y } = this.findCursor(rows);
    const row = rows[y + step];
    if (!row) return;
    // The end of a wrapped row is the start of the next, so the cursor stops one character earlier.
    const isWrapped = rows[y + step + 1]?.start === row.start + row.text.length;
    const prefix = getRowText(
      sliceRow(textToRow(row.text), 0, Math.min(x, getTextWidth(row.text) - Number(isWrapped))),
    );
    const length = row.text.startsWith(prefix) ? prefix.length : prefix.length - 1;
    this.moveCursor(row.start + length - this.textBeforeCursor.length);
  }
}
