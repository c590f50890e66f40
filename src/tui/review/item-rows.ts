/** Lays out one item of a review. Only the items on the screen are laid out. */
import type { ReviewFile } from '../../protocol/methods/review.ts';
import { markChangedWords, type ReviewItem, STATUS_LETTERS } from '../../protocol/review-items.ts';
import { revealInvisibleCharacters, toVisibleLines, wrapLine } from '../../screen/wrap.ts';
import { createBoldSpan, createMutedSpan, createSpan, type Span } from '../draw/spans.ts';
import type { Colour } from '../draw/theme.ts';
import { buildLineCounts } from '../tasks/marks.ts';

export interface Row {
  left: Span[];
  right?: Span[];
  bg?: Colour;
}

const MAX_LINE_LENGTH = 50_000;
/** A narrower diff has one column of line numbers. */
const MIN_WIDTH_FOR_BOTH_NUMBERS = 70;
const STATUS_COLOURS = { added: 'done', deleted: 'blocked', modified: 'working', renamed: 'accent' } as const;
const LINE_STYLES = {
  added: { sign: '+', fg: 'done', bg: 'addedLine', wordBg: 'addedWord' },
  removed: { sign: '-', fg: 'blocked', bg: 'removedLine', wordBg: 'removedWord' },
  context: { sign: ' ', fg: 'muted', bg: undefined, wordBg: undefined },
} as const;

export const formatPath = (path: string): string => toVisibleLines(path).join('<U+000A>');

export const buildStatusLetter = ({ status }: ReviewFile): Span =>
  createBoldSpan(`${STATUS_LETTERS[status]} `, STATUS_COLOURS[status]);

/** Splits `spans` at the ends of the rows into which their text wraps. */
function wrapSpans(spans: { text: string; bg?: Colour }[], width: number): Span[][] {
  const pending = spans.map((span) => ({ ...span }));
  return wrapLine(spans.map(({ text }) => text).join(''), width).map((text) => {
    const row: Span[] = [];
    for (let length = text.length, span = pending[0]; length > 0 && span; span = pending[0]) {
      const part = span.text.slice(0, length);
      row.push(createSpan(part, undefined, { bg: span.bg, bold: span.bg !== undefined }));
      span.text = span.text.slice(part.length);
      length -= part.length;
      if (!span.text) pending.shift();
    }
    return row;
  });
}

function buildLineRows({ line, counterpart }: ReviewItem & { type: 'line' }, width: number, digits: number): Row[] {
  const { kind, oldLine, newLine } = line;
  if (kind === 'hunk' || kind === 'note')
    return [{ left: [createSpan(revealInvisibleCharacters(line.text), kind === 'hunk' ? 'accent' : 'muted')] }];
  const { sign, fg, bg, wordBg } = LINE_STYLES[kind];
  const numbers =
    width < MIN_WIDTH_FOR_BOTH_NUMBERS
      ? [kind === 'removed' ? oldLine : newLine]
      : [kind === 'added' ? '' : oldLine, kind === 'removed' ? '' : newLine];
  const gutter = numbers.map((number) => `${number} `.padStart(digits + 1)).join('');
  const spans = markChangedWords(line, counterpart).map(({ text, isChanged }, index, { length }) => {
    // The CR of a CRLF file is shown only if it is the change.
    const shownText = index === length - 1 && !isChanged ? text.replace(/\r$/, '') : text;
    const suffix = text.length > MAX_LINE_LENGTH ? ` … ${text.length - MAX_LINE_LENGTH} more characters` : '';
    return {
      text: toVisibleLines(shownText.slice(0, MAX_LINE_LENGTH)).join('') + suffix,
      bg: isChanged ? wordBg : undefined,
    };
  });
  return wrapSpans(spans, Math.max(2, width - gutter.length - 2)).map((row, index) => ({
    left: [
      createMutedSpan(index ? ' '.repeat(gutter.length) : gutter),
      createBoldSpan(index ? '  ' : `${sign} `, fg),
      ...row,
    ],
    bg,
  }));
}

/** `digits` is the width of the highest line number. */
export function buildItemRows(item: ReviewItem, width: number, digits: number): Row[] {
  const wrapText = (text: string, margin: number): string[] =>
    toVisibleLines(text).flatMap((line) => wrapLine(line, Math.max(2, width - margin)));
  if (item.type === 'line') return buildLineRows(item, width, digits);
  if (item.type === 'note') return wrapText(item.text, 2).map((text) => ({ left: [createMutedSpan(`  ${text}`)] }));
  if (item.type === 'file') {
    const right = buildLineCounts(item.file);
    return wrapText(formatPath(item.file.path), 2 * digits + 8).map((text, index) => ({
      left: [index ? createSpan('  ') : buildStatusLetter(item.file), createBoldSpan(text)],
      right: index ? undefined : right,
      bg: 'surface',
    }));
  }
  const { line, outdated, quote, text } = item.comment;
  const context = outdated || item.isDetached ? wrapText(`line ${line}${outdated ? ' was' : ''}: ${quote}`, 4) : [];
  return [...context.map(createMutedSpan), ...wrapText(text, 4).map((row) => createSpan(row))].map((span) => ({
    left: [createSpan('  ┃ ', 'working'), span],
    bg: 'surface',
  }));
}
