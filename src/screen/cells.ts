import type { Row, Run } from '../protocol/frames.ts';
import { getCharacterWidth, getNextJoinState, isJoinedToPrevious, type JoinState } from './width.ts';

const PRINTABLE_ASCII = /^[ -~]*$/;

export function getRowText(row: Row): string {
  let text = '';
  for (const run of row) text += run.text;
  return text;
}

export function getRowWidth(row: Row): number {
  let width = 0;
  for (const run of row) width += run.width;
  return width;
}

/** Columns `from` up to `to`, without padding. Half of a wide character becomes a space. */
export function sliceRow(row: Row, from: number, to: number): Row {
  const slice: Run[] = [];
  let x = 0;
  for (const run of row) {
    if (x >= to) break;
    const start = Math.max(from - x, 0);
    const end = Math.min(to - x, run.width);
    x += run.width;
    if (start >= end) continue;
    if (end - start === run.width) {
      slice.push(run);
    } else {
      const { cluster, ...attributes } = run;
      if (run.image) attributes.image = { ...run.image, column: run.image.column + start };
      slice.push({ ...attributes, text: cluster ? ' ' : run.text.slice(start, end), width: end - start });
    }
  }
  return slice;
}

export function isSameRow(a: Row, b: Row): boolean {
  if (a === b) return true;
  if (a.length !== b.length) return false;
  return a.every((run, index) => {
    const other = b[index] as Run;
    if ((run.image || other.image) && JSON.stringify(run.image) !== JSON.stringify(other.image)) return false;
    return run.text === other.text && run.width === other.width && run.style === other.style && run.link === other.link;
  });
}

export function createRun(text: string, width: number, style?: string, link?: string, cluster?: boolean): Run {
  const run: Run = { text, width };
  if (style) run.style = style;
  if (link) run.link = link;
  if (cluster) run.cluster = true;
  return run;
}

function splitCharacters(text: string): { text: string; width: number }[] {
  const characters: { text: string; width: number }[] = [];
  let joinState: JoinState = 0;
  for (const codePoint of text.replace(/[\p{Cc}\p{Cs}]/gu, '')) {
    joinState = getNextJoinState(codePoint.codePointAt(0) as number, joinState);
    const lastCharacter = characters.at(-1);
    if (!isJoinedToPrevious(joinState)) {
      characters.push({ text: codePoint, width: getCharacterWidth(joinState) });
    } else if (lastCharacter) {
      lastCharacter.text += codePoint;
      lastCharacter.width = getCharacterWidth(joinState);
    }
  }
  return characters;
}

/** Converts `text` to runs with a pane's width rules. Control characters are dropped, so the row is safe to draw. */
export function textToRow(text: string, style?: string): Row {
  if (PRINTABLE_ASCII.test(text)) return text ? [createRun(text, text.length, style)] : [];
  const row: Run[] = [];
  for (const character of splitCharacters(text)) {
    const cluster = character.width > 1 || character.text.length > 1;
    const lastRun = row.at(-1);
    if (cluster || !lastRun || lastRun.cluster) {
      row.push(createRun(character.text, character.width, style, undefined, cluster));
    } else {
      lastRun.text += character.text;
      lastRun.width++;
    }
  }
  return row;
}

export function getTextWidth(text: string): number {
  return PRINTABLE_ASCII.test(text) ? text.length : getRowWidth(textToRow(text));
}
