import type { Row } from '../../protocol/frames.ts';
import { parseStyle, type Style } from '../../screen/style.ts';
import type { CellStyle } from '../manifest/schema.ts';

/** A cursor drawn by the program is an inverse cell. It counts as dim if the next run is a dim suggestion. */
const isDim = (style: Style, next: Style | undefined): boolean => style.dim || (style.inverse && next?.dim === true);

const STYLE_PREDICATES: Record<CellStyle, (style: Style, next: Style | undefined) => boolean> = {
  dim: isDim,
  not_dim: (style, next) => !isDim(style, next),
  bold: (style) => style.bold,
  italic: (style) => style.italic,
  selected: (style) => style.inverse || style.bg !== undefined,
  coloured: (style) => style.fg !== undefined,
};

/** Returns the text of `row`, with spaces replacing the cells that lack `requiredStyle`. */
export function filterTextByStyle(row: Row, requiredStyle: CellStyle): string {
  const styles = row.map((run) => parseStyle(run.style));
  const runTexts = row.map(({ text }, index) =>
    STYLE_PREDICATES[requiredStyle](styles[index] as Style, styles[index + 1]) ? text : ' '.repeat(text.length),
  );
  return runTexts.join('').trimEnd();
}

export const hasDrawnCursor = (row: Row): boolean => row.some((run) => run.width <= 2 && parseStyle(run.style).inverse);

/** The style of the character at `index` of the row's text; the default style past its end. */
export function getStyleAt(row: Row, index: number): Readonly<Style> {
  let end = 0;
  for (const run of row) {
    end += run.text.length;
    if (index < end) return parseStyle(run.style);
  }
  return parseStyle();
}

/** Returns the background of the character at `index` of the row's text. */
export function getBackgroundAt(row: Row, index: number): string {
  const { inverse, bg } = getStyleAt(row, index);
  return inverse ? 'inverse' : `${bg ?? ''}`;
}

/** Returns the index in the row's text of the cell at `column`. */
export function getIndexAtColumn(row: Row, column: number): number {
  let [index, remaining] = [0, column];
  for (const { text, width, cluster } of row) {
    if (remaining < width) return cluster ? index : index + remaining;
    index += text.length;
    remaining -= width;
  }
  return index + remaining;
}

/** Returns the indexes of the backgrounds that are unique and differ from `surroundingBackground`. */
export const findHighlightedIndexes = (backgrounds: string[], surroundingBackground: string): number[] =>
  backgrounds.flatMap((colour, index) =>
    colour !== surroundingBackground && backgrounds.indexOf(colour) === backgrounds.lastIndexOf(colour) ? index : [],
  );
