/** Finds an input box by the shapes in a manifest. */
import type { Cursor, Row } from '../../protocol/frames.ts';
import type { InputShape } from '../manifest/schema.ts';
import { getCachedPattern, matchesPattern } from '../pattern.ts';
import type { BoxStructure } from './box-structure.ts';
import { filterTextByStyle, getStyleAt, hasDrawnCursor } from './styles.ts';
import { KEY_HINT } from './wording.ts';

/** Lines to search. Only a live screen has a cursor and styles. */
export interface LineSource {
  readonly height: number;
  readonly width?: number;
  readonly cursor?: Cursor;
  getLine(y: number): string;
  getRow?(y: number): Row;
}

export interface InputBox {
  shape: InputShape;
  /** The range of text rows; `end` is exclusive. */
  first: number;
  end: number;
  /** The range of rows including the borders; `bottom` is exclusive. */
  top: number;
  bottom: number;
  /** Set, with an empty `shape`, for a box that no manifest describes. */
  structure?: BoxStructure;
  rightEdge?: number;
}

export const SELECTED_CHOICE = /^[\s│┃║]*[❯›>→▶●]\s*\d+[.)]\s/;

/** Some agents draw animated braille characters in the blank cells of their input box. */
export const stripSparkles = (shape: InputShape, text: string): string =>
  shape.sparkles ? text.replace(/[\u2800-\u28ff]/g, ' ').trimEnd() : text;

const isBoxContinuation = ({ margin }: InputShape, line: string): boolean =>
  margin !== undefined && matchesPattern(margin, line);

/** If `shape` has no prompt glyph, `y` is treated as the last row of the box. */
function findFirstRow(lineSource: LineSource, shape: InputShape, y: number): number | undefined {
  if (shape.prompt !== undefined) {
    const hasTopBorder = shape.top === undefined || (y > 0 && matchesPattern(shape.top, lineSource.getLine(y - 1)));
    return hasTopBorder && matchesPattern(shape.prompt, stripSparkles(shape, lineSource.getLine(y))) ? y : undefined;
  }
  if (y + 1 >= lineSource.height || !matchesPattern(shape.bottom ?? '^$', lineSource.getLine(y + 1))) return undefined;
  let first = y + 1;
  while (first > 0 && isBoxContinuation(shape, lineSource.getLine(first - 1))) first--;
  return first <= y ? first : undefined;
}

function matchInputBox(lineSource: LineSource, shape: InputShape, y: number): InputBox | undefined {
  const first = findFirstRow(lineSource, shape, y);
  if (first === undefined) return undefined;
  const top = shape.top === undefined ? first : first - 1;
  for (let end = first + 1; ; end++) {
    const line = end < lineSource.height ? stripSparkles(shape, lineSource.getLine(end)) : undefined;
    if (line !== undefined && shape.bottom !== undefined && matchesPattern(shape.bottom, line)) {
      return { shape, first, end, top, bottom: end + 1 };
    }
    // Without a bottom border, an empty line is part of the text only if the cursor is on or below it.
    const isBlankInside =
      line === '' && (shape.bottom !== undefined || (lineSource.cursor?.visible && lineSource.cursor.y >= end));
    if (isBlankInside || (line && isBoxContinuation(shape, line))) continue;
    return shape.bottom === undefined ? { shape, first, end, top, bottom: end } : undefined;
  }
}

/** Typed text has no colour of its own, so coloured key hints between the borders belong to a dialog. */
export function hasKeyHints(lineSource: LineSource, first: number, end: number): boolean {
  for (let y = first + 1; y < end; y++) {
    const row = KEY_HINT.test(lineSource.getLine(y)) && lineSource.getRow?.(y);
    const textStyle = row && getStyleAt(row, lineSource.getLine(y).search(KEY_HINT));
    if (!textStyle || (textStyle.fg === undefined && !textStyle.dim)) continue;
    const firstStyle = getStyleAt(lineSource.getRow?.(first) ?? [], lineSource.getLine(first).search(/[\p{L}\d]/u));
    if (textStyle.fg !== firstStyle.fg || textStyle.dim !== firstStyle.dim) return true;
  }
  return false;
}

/** Distinguishes the active input box from transcript prompts and dialogs with the same layout. */
function isActiveBox(lineSource: LineSource, { shape, first, end }: InputBox): boolean {
  const { cursor } = lineSource;
  if (!cursor || !lineSource.getRow) return true;
  if (shape.dim_prompt_is_history && /^\s*\S/.test(filterTextByStyle(lineSource.getRow(first), 'dim').slice(0, 1)))
    return false;
  if (shape.cursor === 'visible' && !cursor.visible) return false;
  // A hidden cursor stays where rendering stopped: in the last column, or after a choice that was repainted alone.
  const cursorRow = lineSource.getRow(cursor.y);
  const isAfterText =
    cursor.x + 1 < (lineSource.width ?? 0) && !(shape.cursor === 'inside' && hasKeyHints(lineSource, first, end));
  const isCursorPositioned = cursor.visible || isAfterText || hasDrawnCursor(cursorRow);
  const isBareRow = shape.top === undefined && shape.margin === undefined;
  if (isBareRow && SELECTED_CHOICE.test(lineSource.getLine(first))) return false;
  if (cursor.y >= first && cursor.y < end && isCursorPositioned) return true;
  if (shape.cursor === 'inside') {
    // An agent that has opened a field without focusing it draws a caret there, but does not move its hidden cursor.
    for (let y = first; y < end && !cursor.visible; y++) if (hasDrawnCursor(lineSource.getRow(y))) return true;
    return false;
  }
  if (SELECTED_CHOICE.test(lineSource.getLine(first))) return false;
  for (let y = end; y < lineSource.height; y++) if (SELECTED_CHOICE.test(lineSource.getLine(y))) return false;
  return true;
}

/** Returns the lowest active input box in `lineSource`. */
export function findInputBox(lineSource: LineSource, shapes: readonly InputShape[]): InputBox | undefined {
  for (let y = lineSource.height - 1; y >= 0 && shapes.length > 0; y--) {
    for (const shape of shapes) {
      const box = matchInputBox(lineSource, shape, y);
      if (box && isActiveBox(lineSource, box)) return box;
    }
  }
  return undefined;
}

/** Boxes as they appear in plain text, which has no caret to find them by. */
const TEXT_SHAPES: InputShape[] = [
  { top: '^\\s*[─━═▄]{2}', prompt: '^', margin: '^', bottom: '^\\s*[─━═▀]{2}' },
  { top: '^\\s*[╭┌┏╔╻]', prompt: '^\\s*[│┃║]', margin: '^\\s*[│┃║]', bottom: '^\\s*[╰└┗╚╹]' },
  { margin: '^\\s*[┃▌]', bottom: '^$|^\\s*╹' },
  { prompt: '^\\s*([❯›>]|╰─)(\\s|$)' },
];

/** Returns the input box in lines of text that are known to end with one. */
export function findBoxInText(lineSource: LineSource, shapes: readonly InputShape[]): InputBox | undefined {
  return findInputBox(lineSource, shapes) ?? findInputBox(lineSource, TEXT_SHAPES);
}

/** Returns the column where the conversation ends, for an agent that draws a sidebar to its right. */
export function findRightEdge(lineSource: LineSource, { shape, end, rightEdge }: InputBox): number | undefined {
  return shape.beside_sidebar && shape.bottom
    ? getCachedPattern(shape.bottom).getPrefixLength(lineSource.getLine(end))
    : rightEdge;
}
