/** Styled text for the chrome. */
import { getRowText, getTextWidth, sliceRow, textToRow } from '../../screen/cells.ts';
import type { Colour } from './theme.ts';

export interface Span {
  text: string;
  fg?: Colour | undefined;
  bg?: Colour | undefined;
  bold?: boolean;
  /** If the handler returns a promise, later input waits for it. */
  onClick?: (() => unknown) | undefined;
}

const UNSAFE_CHARACTERS = /[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu;
const MAX_TEXT_LENGTH = 4000;

/** Replaces control characters. All text of the chrome passes through this function. */
export const createSpan = (text: string, fg?: Colour, options?: Omit<Span, 'text' | 'fg'>): Span => ({
  text: text.slice(0, MAX_TEXT_LENGTH).replace(UNSAFE_CHARACTERS, ' '),
  fg,
  ...options,
});

export const createBoldSpan = (text: string, fg?: Colour): Span => createSpan(text, fg, { bold: true });
export const createMutedSpan = (text: string): Span => createSpan(text, 'muted');
export const createBadge = (text: string, bg: Colour, onClick?: Span['onClick']): Span =>
  createSpan(` ${text} `, 'onAccent', { bg, bold: true, onClick });

export const measureSpans = (spans: Span[]): number => spans.reduce((sum, { text }) => sum + getTextWidth(text), 0);

const truncateToWidth = (text: string, width: number): string => getRowText(sliceRow(textToRow(text), 0, width));

/** Truncates `spans` to `width` columns, with an ellipsis if any text is removed. */
export function fitSpans(spans: Span[], width: number): Span[] {
  if (measureSpans(spans) <= width) return spans;
  const fittedSpans: Span[] = [];
  let remainingWidth = width - 1;
  for (const part of width > 0 ? spans : []) {
    const partWidth = getTextWidth(part.text);
    if (partWidth > remainingWidth)
      return [...fittedSpans, { ...part, text: `${truncateToWidth(part.text, remainingWidth)}…` }];
    fittedSpans.push(part);
    remainingWidth -= partWidth;
  }
  return fittedSpans;
}

/**
 * Breaks at spaces, and inside a word longer than `width`. Line `maxLines` takes the remaining text, which is truncated
 * when drawn.
 */
export function wrapText(text: string, width: number, maxLines = Number.POSITIVE_INFINITY): string[] {
  const lines: string[] = [];
  for (const word of text.slice(0, MAX_TEXT_LENGTH).match(new RegExp(`\\S{1,${Math.max(1, width)}}`, 'gu')) ?? []) {
    const lastLine = lines.at(-1);
    if (lastLine !== undefined && (lines.length >= maxLines || getTextWidth(`${lastLine} ${word}`) <= width))
      lines[lines.length - 1] = `${lastLine} ${word}`;
    else lines.push(word);
  }
  return lines;
}

export type Hint = readonly [key: string, description: string];

/** Formats as many complete hints as fit in `width`. */
export function formatKeyHints(hints: readonly Hint[], width: number): Span[] {
  const spans: Span[] = [];
  for (const [key, description] of hints) {
    const hint = [createBoldSpan(`${spans.length ? '  ' : ''}${key}`, 'accent'), createMutedSpan(` ${description}`)];
    if (measureSpans([...spans, ...hint]) <= width) spans.push(...hint);
  }
  return spans;
}
