/** Reads the text of an input box, and separates what the user typed from what the agent suggests. */
import { type Colour, parseStyle, type Style } from '../../screen/style.ts';
import { getCachedPattern, matchesPattern } from '../pattern.ts';
import { type Caret, findCaretInRows } from './caret.ts';
import { findRightEdge, type InputBox, stripSparkles } from './input-box.ts';
import type { ScreenScan } from './screen-scan.ts';
import { filterTextByStyle } from './styles.ts';

const MAX_COLOURS = 32;

/**
 * Typing leaves text before the caret, so coloured text after it is a suggestion unless a key has moved the caret.
 * After such a key, only a colour that was seen on a suggestion before marks one.
 */
export class DraftColours {
  mayHaveMovedCaret = false;
  private readonly typedColours = new Set<Colour | undefined>();
  private readonly suggestionColours = new Set<Colour | undefined>();

  recordTypedStyle({ fg }: Style): void {
    if (this.typedColours.size < MAX_COLOURS) this.typedColours.add(fg);
  }

  isSuggestion({ fg, italic }: Style): boolean {
    if (!italic && (fg === undefined || this.typedColours.has(fg))) return false;
    if (!this.mayHaveMovedCaret && this.suggestionColours.size < MAX_COLOURS) this.suggestionColours.add(fg);
    return !this.mayHaveMovedCaret || this.suggestionColours.has(fg);
  }
}

function findTextStart(scan: ScreenScan, { shape, first, structure }: InputBox, y: number): number {
  if (structure) return y === first ? structure.textStart : structure.marginEnd;
  const pattern = getCachedPattern((y === first && shape.prompt) || (shape.margin ?? ''));
  return Math.max(pattern.getPrefixLength(stripSparkles(shape, scan.getLine(y))), 0);
}

/** Returns row `y` from index `start`, with spaces in place of dim text and suggestions. */
function readTypedText(
  scan: ScreenScan,
  y: number,
  start: number,
  caret: Caret | undefined,
  colours: DraftColours,
): string {
  const row = scan.getRow(y);
  const caretIndex = !caret || y < caret.y ? Infinity : y === caret.y ? caret.index : 0;
  let end = 0;
  const typedRuns = row.map((run, runIndex) => {
    const index = end;
    end += run.text.length;
    const style = parseStyle(run.style);
    if (
      index < caretIndex &&
      caret &&
      /[\p{L}\d]/u.test(run.text.slice(Math.max(start - index, 0), caretIndex - index))
    )
      colours.recordTypedStyle(style);
    if (end <= caretIndex || run.text.trim() === '') return run;
    const isCaretCell = y === caret?.y && index === caretIndex && (run.width === 1 || run.cluster);
    const nextRun = row[runIndex + 1];
    // A drawn caret covers the first character of a suggestion, and hides its colour.
    const textStyle = isCaretCell && style.inverse && nextRun?.text.trim() ? parseStyle(nextRun.style) : style;
    const isAfterGlyph = caret?.isGlyph && !colours.mayHaveMovedCaret;
    const isSuggestion = isAfterGlyph || colours.isSuggestion(textStyle);
    return isSuggestion
      ? { ...run, text: run.text.slice(0, Math.max(caretIndex - index, 0)).padEnd(run.text.length) }
      : run;
  });
  const text = filterTextByStyle(typedRuns, 'not_dim');
  return (caret?.isGlyph && y === caret.y ? text.slice(0, caretIndex) + text.slice(caretIndex + 1) : text).slice(start);
}

/** Returns the text that the user typed, without dim text, placeholders and suggestions. */
export function extractDraft(scan: ScreenScan, box: InputBox, colours: DraftColours): string {
  const { shape, first, end, structure } = box;
  const caret = structure?.caret ?? findCaretInRows(scan, first, end);
  const rightEdge = findRightEdge(scan, box);
  const hasSideBorders = structure?.frame === 'side' || /[│┃]/.test(shape.margin ?? '');
  const lines: string[] = [];
  for (let y = first; y < end; y++) {
    const start = findTextStart(scan, box, y);
    const text = stripSparkles(shape, readTypedText(scan, y, start, caret, colours)).slice(
      0,
      rightEdge && Math.max(rightEdge - start, 0),
    );
    lines.push((hasSideBorders ? text.replace(/[│┃║╎┆┊]\s*$/, '') : text).trimEnd());
  }
  if (shape.ends_with_status) lines.length = Math.max(lines.lastIndexOf(''), 0);
  const draft = lines.join('\n').replaceAll('\u200b', '').trim();
  const shapes = structure ? (scan.manifest?.input ?? []) : [shape];
  return shapes.some(({ placeholder }) => placeholder !== undefined && matchesPattern(placeholder, draft)) ? '' : draft;
}
