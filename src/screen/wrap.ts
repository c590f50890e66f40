/** Wraps text for reading in full: no character is dropped, collapsed or left invisible. */
import { getCharacterWidth, getNextJoinState, isJoinedToPrevious, type JoinState } from './width.ts';

/** Characters that a terminal would not show, or that would reorder their neighbours. U+200C and U+200D join letters. */
const INVISIBLE_CHARACTER = /(?![\n\t\u200c\u200d])[\p{Cc}\p{Cf}\p{Cs}\p{Zl}\p{Zp}]/gu;
const TAB_SPACES = '    ';

const formatCodePoint = (character: string): string =>
  `<U+${(character.codePointAt(0) as number).toString(16).toUpperCase().padStart(4, '0')}>`;

/** Replaces each invisible character with its code point, as in `<U+001B>`. A CR before a line feed is dropped. */
export const revealInvisibleCharacters = (text: string): string =>
  text.replaceAll('\r\n', '\n').replace(INVISIBLE_CHARACTER, formatCodePoint);

/** The same for only the characters that a terminal would act on, so that all other text stays exact. */
export const revealControlCharacters = (text: string): string =>
  text.replaceAll('\r\n', '\n').replace(/[^\P{Cc}\n\t]/gu, formatCodePoint);

export const toVisibleLines = (text: string): string[] =>
  revealInvisibleCharacters(text).replaceAll('\t', TAB_SPACES).split('\n');

/**
 * Splits `line` into rows of at most `width` columns, which concatenate to `line`. With `prefersSpaces`, a row ends
 * after a space if there is one in its second half.
 */
export function wrapLine(line: string, width: number, prefersSpaces = true): string[] {
  const rows: string[] = [];
  let [rowStart, rowWidth, index, characterStart] = [0, 0, 0, 0];
  let lastBreak = { index: 0, width: 0 };
  let joinState: JoinState = 0;
  for (const codePoint of line) {
    const previousWidth = getCharacterWidth(joinState);
    joinState = getNextJoinState(codePoint.codePointAt(0) as number, joinState);
    const isJoined = isJoinedToPrevious(joinState);
    if (!isJoined) characterStart = index;
    rowWidth += getCharacterWidth(joinState) - (isJoined ? previousWidth : 0);
    if (rowWidth > width && characterStart > rowStart) {
      const breaksAtSpace = lastBreak.index > rowStart && lastBreak.width * 2 > width;
      const rowEnd = breaksAtSpace ? lastBreak.index : characterStart;
      rows.push(line.slice(rowStart, rowEnd));
      rowWidth = breaksAtSpace ? rowWidth - lastBreak.width : getCharacterWidth(joinState);
      rowStart = rowEnd;
    }
    index += codePoint.length;
    if (prefersSpaces && codePoint === ' ') lastBreak = { index, width: rowWidth };
  }
  rows.push(line.slice(rowStart));
  return rows;
}
