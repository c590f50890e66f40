/** A text input with the common readline keys. It holds one line. */
import type { Rect } from '../../protocol/records.ts';
import { getRowText, getTextWidth, sliceRow, textToRow } from '../../screen/cells.ts';
import { formatKey, type Key } from '../../screen/input/key.ts';
import type { Canvas } from '../draw/canvas.ts';
import { createMutedSpan, createSpan, measureSpans, type Span } from '../draw/spans.ts';

/** The maximum number of UTF-16 code units drawn on either side of the cursor. */
const MAX_DISPLAY_UNITS = 2000;
const LAST_CHARACTER = /(?:\P{M}\p{M}*\u200d)*\P{M}\p{M}*$/u;
const FIRST_CHARACTER = /^\P{M}\p{M}*(?:\u200d\P{M}\p{M}*)*/u;
const LAST_WORD = /\S*\s*$/;
const FIRST_WORD = /^\s*\S*/;
const REST_OF_LINE = /^[^\n]*/;

export class TextField {
  private textAfterCursor = '';

  constructor(protected textBeforeCursor = '') {}

  get value(): string {
    return this.textBeforeCursor + this.textAfterCursor;
  }

  insert(text: string): void {
    this.textBeforeCursor += text.replace(/[\r\n\t]+/g, ' ').replace(/\p{Cc}/gu, '');
  }

  handleKey(key: Key): void {
    const getBackwardOffset = (pattern: RegExp): number =>
      -(pattern.exec(this.textBeforeCursor.slice(-200))?.[0].length ?? 0);
    const getForwardOffset = (pattern: RegExp): number => pattern.exec(this.textAfterCursor)?.[0].length ?? 0;
    const lineStartOffset = this.textBeforeCursor.lastIndexOf('\n') + 1 - this.textBeforeCursor.length;
    const edits: [chords: string, edit: () => void][] = [
      ['left ctrl+b', () => this.moveCursor(getBackwardOffset(LAST_CHARACTER))],
      ['right ctrl+f', () => this.moveCursor(getForwardOffset(FIRST_CHARACTER))],
      ['ctrl+left alt+left alt+b', () => this.moveCursor(getBackwardOffset(LAST_WORD))],
      ['ctrl+right alt+right alt+f', () => this.moveCursor(getForwardOffset(FIRST_WORD))],
      ['home ctrl+a', () => this.moveCursor(lineStartOffset)],
      ['end ctrl+e', () => this.moveCursor(getForwardOffset(REST_OF_LINE))],
      ['backspace shift+backspace ctrl+h', () => this.deleteText(getBackwardOffset(LAST_CHARACTER))],
      ['delete ctrl+d', () => this.deleteText(getForwardOffset(FIRST_CHARACTER))],
      ['ctrl+w alt+backspace ctrl+backspace', () => this.deleteText(getBackwardOffset(LAST_WORD))],
      ['ctrl+u', () => this.deleteText(lineStartOffset)],
      ['ctrl+k', () => this.deleteText(getForwardOffset(REST_OF_LINE))],
    ];
    if (key.text) this.insert(key.text);
    else edits.find(([chords]) => chords.split(' ').includes(formatKey(key)))?.[1]();
  }

  draw(canvas: Canvas, area: Rect, row: number, label: Span[], placeholder = ''): void {
    const availableWidth = Math.max(1, area.width - measureSpans(label) - 1);
    const displayPrefix = this.textBeforeCursor.slice(-MAX_DISPLAY_UNITS);
    const hiddenColumns = Math.max(0, getTextWidth(displayPrefix) - availableWidth);
    const text = getRowText(
      sliceRow(
        textToRow(displayPrefix + this.textAfterCursor.slice(0, MAX_DISPLAY_UNITS)),
        hiddenColumns,
        hiddenColumns + availableWidth,
      ),
    );
    canvas.drawLine(area, row, [...label, text ? createSpan(text) : createMutedSpan(placeholder)]);
    canvas.caret = { x: area.x + measureSpans(label) + getTextWidth(displayPrefix) - hiddenColumns, y: area.y + row };
  }

  protected moveCursor(units: number): void {
    const { value } = this;
    const cursorIndex = this.textBeforeCursor.length + units;
    this.textBeforeCursor = value.slice(0, cursorIndex);
    this.textAfterCursor = value.slice(cursorIndex);
  }

  private deleteText(units: number): void {
    if (units < 0) this.textBeforeCursor = this.textBeforeCursor.slice(0, units);
    else this.textAfterCursor = this.textAfterCursor.slice(units);
  }
}
