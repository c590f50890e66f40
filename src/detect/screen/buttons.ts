/** Finds choices that stand side by side in one row. */
import { getTextWidth } from '../../screen/cells.ts';
import { getCachedPattern, matchesPattern } from '../pattern.ts';
import { findDialogBounds } from './bounds.ts';
import type { Menu } from './menu.ts';
import { listRowRange, type ScreenScan, stripBorders } from './screen-scan.ts';
import { findHighlightedIndexes, getBackgroundAt } from './styles.ts';
import { AFFIRMATIVE, CONFIRM_HINT, NEGATIVE } from './wording.ts';

interface Button {
  text: string;
  /** The index in the row's text. */
  index: number;
}

const MAX_BUTTONS = 6;
const MAX_LABEL_LENGTH = 32;
const MAX_QUESTION_DISTANCE = 10;
/** Key hints on the same row are set apart by a wider gap than the buttons. */
const MAX_GAP = 8;
const KEY_PREFIX = /^[[(](\w)[\])] /;
const MARKER = /^[❯›>→▶▸●◉] /;

const splitButtons = (line: string, start: number, end?: number): Button[] =>
  [...line.slice(start, end).matchAll(/\S+(?: \S+)*/g)].map(({ 0: text, index }) => ({ text, index: start + index }));

function findHighlightedButtons(scan: ScreenScan, y: number, buttons: Button[]): number[] {
  const row = scan.getRow(y);
  const backgrounds = buttons.map(({ index }) => getBackgroundAt(row, index));
  return findHighlightedIndexes(backgrounds, getBackgroundAt(row, (buttons[0]?.index ?? 0) - 2));
}

function buildButtonMenu(scan: ScreenScan, y: number, buttons: Button[], selected: number, keys?: string[]): Menu {
  const choiceBounds = buttons.map(({ text, index }) => {
    const left = getTextWidth(scan.getLine(y).slice(0, index));
    return { top: y, bottom: y + 1, left, right: left + getTextWidth(text) };
  });
  return {
    first: y,
    end: y + 1,
    labels: buttons.map(({ text }) =>
      text
        .replace(MARKER, '')
        .replace(KEY_PREFIX, '')
        .replace(/^[[<] ?(.+?) ?[\]>]$/, '$1'),
    ),
    selected,
    layout: 'buttons',
    keys: keys?.map((key) => [key]),
    choiceBounds,
    bounds: findDialogBounds(scan, y, y + 1),
  };
}

/** Reads row `y` as the manifest's `dialog.buttons` describes it. */
export function parseDeclaredButtons(scan: ScreenScan, y: number): Menu | undefined {
  const line = scan.getLine(y);
  const shape = scan.manifest?.dialog?.buttons?.find(({ row }) => matchesPattern(row, line));
  if (!shape) return undefined;
  const [start = 0, end = -1] = [shape.after ?? '^[\\s│┃]*', shape.row].map((source) =>
    getCachedPattern(source).getPrefixLength(line),
  );
  const buttons = splitButtons(line, Math.max(start, 0), end < 0 ? undefined : end);
  return buildButtonMenu(scan, y, buttons, findHighlightedButtons(scan, y, buttons)[0] ?? -1, shape.keys);
}

/** Reads row `y` as short labels that offer a decision. A status bar and a row of tabs have the same layout. */
export function parseButtons(scan: ScreenScan, y: number): Menu | undefined {
  const line = stripBorders(scan.getLine(y));
  if (!line.trimStart().includes('  ')) return undefined;
  const questionEnd = /^\s*[^?]{1,60}\? /.exec(line)?.[0].length;
  const segments = splitButtons(line, questionEnd ?? 0);
  const gapIndex = segments.findIndex(
    ({ text, index }, position) => (segments[position + 1]?.index ?? 0) - index - text.length > MAX_GAP,
  );
  const buttons = gapIndex < 0 ? segments : segments.slice(0, gapIndex + 1);
  if (buttons.length < 2 || buttons.length > MAX_BUTTONS) return undefined;
  if (buttons.some(({ text }) => text.length > MAX_LABEL_LENGTH || !/\p{L}/u.test(text))) return undefined;
  const markedIndex = buttons.findIndex(({ text }) => MARKER.test(text));
  const highlightedIndexes = markedIndex < 0 ? findHighlightedButtons(scan, y, buttons) : [markedIndex];
  const keys = buttons.flatMap(({ text }) => KEY_PREFIX.exec(text)?.[1] ?? []);
  const hasKeys = keys.length === buttons.length;
  const isDecision = [AFFIRMATIVE, NEGATIVE].every((pattern) => buttons.some(({ text }) => pattern.test(text)));
  const hasNearbyRow = (from: number, to: number, pattern: RegExp): boolean =>
    listRowRange(from, to).some((row) => pattern.test(stripBorders(scan.getLine(row))));
  const isAsked = questionEnd !== undefined || hasNearbyRow(y - MAX_QUESTION_DISTANCE, y, /\?$/);
  const isHighlighted = highlightedIndexes.length > 0 && markedIndex < 0;
  const isMenu = isHighlighted
    ? isDecision ||
      hasKeys ||
      (highlightedIndexes.length === 1 && (!!scan.overlay || hasNearbyRow(y, y + 3, CONFIRM_HINT)))
    : isAsked && (isDecision || hasKeys) && (!scan.box || !!scan.overlay);
  if (!isMenu) return undefined;
  // If two buttons each have their own background, the screen does not say which is selected.
  const selected = highlightedIndexes.length === 1 ? (highlightedIndexes[0] as number) : -1;
  return buildButtonMenu(scan, y, buttons, selected, hasKeys ? keys : undefined);
}
