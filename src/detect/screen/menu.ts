/** Finds a list of choices by its layout, without agent-specific text. */
import { type Bounds, findDialogBounds, measureRows } from './bounds.ts';
import { parseButtons, parseDeclaredButtons } from './buttons.ts';
import { findTextEnd, isBorderRow, isDecoration, listRowRange, type ScreenScan, stripBorders } from './screen-scan.ts';
import { findHighlightedIndexes, getBackgroundAt } from './styles.ts';
import { CONFIRM_HINT, KEY_HINT } from './wording.ts';

export interface Menu {
  /** The range of rows; `end` is exclusive. */
  first: number;
  end: number;
  labels: string[];
  /** -1 if nothing is selected. */
  selected: number;
  layout: 'numbered' | 'list' | 'buttons' | 'inline';
  /** The keys that select each choice, for menus that do not use arrow keys. */
  keys?: string[][];
  /** Each choice with its marker and description. The choices of an `inline` menu share the rows of the question. */
  choiceBounds: Bounds[];
  /** The whole dialog, with its borders. */
  bounds: Bounds;
}

interface MenuItem {
  y: number;
  column: number;
  isMarked: boolean;
  number?: number;
  label: string;
}

const ITEM = /^(\s*(?:([❯›>→▶▸►➜➤●◉])\s+|[↑↓]\s+)?(?:[○◯●◉]\s+)?)(?:(\d{1,2})[.)]\s+|\[(\d{1,2})\]\s+)?(\S.*)/;
const CHECKBOX = /^(?:[☐☑]|\[[ x✓✔]\]|\([ •○●]\))\s+/;
const YES_OR_NO = /[[(]\s*\(?y\)?(?:es)?\s*[/,|]\s*\(?n\)?o?\s*(?:[/,|][^\])]{1,24})?[\])]\s*[:?>]?$/i;
const REVIEW = /^\s*Review( (your )?answers?\b.*)?$|^╭─.* (\d+) of \3 answered ─/;
const SUBMIT = /\b[Ee]nter (to )?submit\b|[❯→›] (\[1\] )?Submit\b/;
const MAX_ROWS_UNDER_BUTTONS = 12;
const MAX_REVIEW_ROWS = 30;
const MAX_ROWS_PER_CHOICE = 8;

function parseItem(scan: ScreenScan, y: number): MenuItem | undefined {
  const line = stripBorders(scan.getLine(y));
  const [, prefix, marker, dottedNumber, bracketedNumber, label = ''] = (!isDecoration(line) && ITEM.exec(line)) || [];
  if (prefix === undefined) return undefined;
  const number = dottedNumber ?? bracketedNumber;
  return {
    y,
    column: prefix.length,
    isMarked: marker !== undefined,
    number: number ? Number(number) : undefined,
    label,
  };
}

/** Whether row `y` may be a wrapped continuation: its first word would not have fitted on the row above. */
export function isWrappedContinuation(scan: ScreenScan, y: number, padding = 1): boolean {
  const [word = ''] = stripBorders(scan.getLine(y)).trim().split(' ', 1);
  const previousLine = scan.getLine(y - 1);
  const usedWidth = findTextEnd(previousLine);
  const hasRightBorder = usedWidth > 0 && usedWidth < previousLine.length;
  const availableWidth = (hasRightBorder ? previousLine.length - 1 : scan.width) - padding;
  return word !== '' && usedWidth + 1 + word.length >= availableWidth;
}

function readLabel(scan: ScreenScan, item: MenuItem, nextItemRow: number): string {
  // A second column describes the choice.
  const [label = '', description] = item.label.replace(CHECKBOX, '').split(/ {2,}/);
  const parts = [label.replace(/ [✓✔]$/, '')];
  for (let y = item.y + 1; y < nextItemRow && !description && isWrappedContinuation(scan, y); y++) {
    parts.push(stripBorders(scan.getLine(y)).trim());
  }
  return parts.join(' ');
}

function buildMenu(scan: ScreenScan, items: MenuItem[], layout: Menu['layout']): Menu | undefined {
  const [first, last] = [items[0], items.at(-1)];
  if (!first || !last || first === last || items.filter(({ isMarked }) => isMarked).length > 1) return undefined;
  let end = last.y + 1;
  const isPartOfLastItem = (item: MenuItem | undefined): boolean =>
    item !== undefined &&
    (item.column > last.column || (item.column === last.column && isWrappedContinuation(scan, item.y)));
  while (end - last.y < MAX_ROWS_PER_CHOICE && isPartOfLastItem(parseItem(scan, end))) end++;
  let selected = items.findIndex(({ isMarked }) => isMarked);
  if (selected < 0) {
    const backgrounds = items.map(({ y, column }) => getBackgroundAt(scan.getRow(y), column));
    const surroundingBackground = first.y > 0 ? getBackgroundAt(scan.getRow(first.y - 1), first.column) : '';
    selected = findHighlightedIndexes(backgrounds, surroundingBackground)[0] ?? -1;
  }
  if (selected < 0) return undefined;
  const labels = items.map((item, index) => readLabel(scan, item, items[index + 1]?.y ?? end));
  const choiceBounds = items.map(({ y }, index) => measureRows(scan, y, items[index + 1]?.y ?? end));
  return { first: first.y, end, labels, selected, layout, choiceBounds, bounds: findDialogBounds(scan, first.y, end) };
}

/** Scans upwards from the `last` choice to choice 1, skipping the description rows between choices. */
function parseNumberedMenu(scan: ScreenScan, last: MenuItem): Menu | undefined {
  const items = [last];
  for (let y = last.y - 1, top = last; y >= 0 && top.number !== 1 && top.y - y <= MAX_ROWS_PER_CHOICE; y--) {
    const item = parseItem(scan, y);
    if (item?.number !== (top.number ?? 0) - 1 || Math.abs(item.column - top.column) > 1) continue;
    items.unshift(item);
    top = item;
  }
  return buildMenu(scan, items, 'numbered');
}

/** Builds a menu from the rows around `markedItem` whose text starts in the same column. */
function parsePlainMenu(scan: ScreenScan, markedItem: MenuItem): Menu | undefined {
  const isInList = (y: number): boolean => (parseItem(scan, y)?.column ?? -1) >= markedItem.column;
  let [first, end] = [markedItem.y, markedItem.y + 1];
  while (isInList(first - 1) && !/[?:]$/.test(stripBorders(scan.getLine(first - 1)))) first--;
  while (isInList(end)) end++;
  const items = listRowRange(first, end)
    .map((y) => parseItem(scan, y) as MenuItem)
    .filter(
      ({ y, column }) =>
        column === markedItem.column && (y === first || y === markedItem.y || !isWrappedContinuation(scan, y)),
    );
  return buildMenu(scan, items.length > 1 ? items : listSpacedItems(scan, markedItem), 'list');
}

/** Lists the one-row choices around `markedItem` that a blank row separates from each other. */
function listSpacedItems(scan: ScreenScan, markedItem: MenuItem): MenuItem[] {
  const items = [markedItem];
  for (const step of [-1, 1]) {
    for (let y = markedItem.y + 2 * step; isDecoration(scan.getLine(y - step)); y += 2 * step) {
      const item = y < scan.dialogEnd ? parseItem(scan, y) : undefined;
      const isChoice = item?.column === markedItem.column && !/[?:.]$/.test(item.label) && !KEY_HINT.test(item.label);
      if (!isChoice || item.isMarked || isBorderRow(scan.getLine(y - step)) || !isDecoration(scan.getLine(y + step)))
        break;
      items.push(item);
    }
  }
  const lastRow = Math.max(...items.map(({ y }) => y));
  // Paragraphs after a bullet have the same layout, but no key hints.
  const hasHints = listRowRange(lastRow + 1, lastRow + 4).some((y) => CONFIRM_HINT.test(scan.getLine(y)));
  return hasHints ? items.sort((a, b) => a.y - b.y) : [];
}

/** Parses two choices of which neither is selected until the arrow key shown before it is pressed. */
function parseArrowChoices(scan: ScreenScan, last: MenuItem): Menu | undefined {
  const hasArrow = (y: number, arrow: string): boolean => stripBorders(scan.getLine(y)).trim().startsWith(`${arrow} `);
  const first = hasArrow(last.y, '↓') && hasArrow(last.y - 1, '↑') ? parseItem(scan, last.y - 1) : undefined;
  if (!first || !listRowRange(last.y + 1, last.y + 3).some((y) => CONFIRM_HINT.test(scan.getLine(y)))) return undefined;
  return {
    first: first.y,
    end: last.y + 1,
    labels: [first.label, last.label],
    selected: -1,
    layout: 'list',
    keys: [
      ['up', 'enter'],
      ['down', 'enter'],
    ],
    choiceBounds: [first, last].map(({ y }) => measureRows(scan, y, y + 1)),
    bounds: findDialogBounds(scan, first.y, last.y + 1),
  };
}

/** Finds a question such as `Overwrite? [y/N]` that is followed by the cursor. */
export function findInlineQuestion(scan: ScreenScan): Menu | undefined {
  const { x, y } = scan.cursor;
  const isWrapped = scan.screen.isWrapped(y);
  if (x < scan.getLine(y).length || !YES_OR_NO.test((isWrapped ? scan.getLine(y - 1) : '') + scan.getLine(y)))
    return undefined;
  const keys = ['y', 'n'].map((key) => [key, 'enter']);
  const bounds = measureRows(scan, y - Number(isWrapped && y > 0), y + 1);
  const choiceBounds = [bounds, bounds];
  return {
    first: y + 1,
    end: y + 1,
    labels: ['Yes', 'No'],
    selected: -1,
    layout: 'inline',
    keys,
    choiceBounds,
    bounds,
  };
}

/** Finds the last page of a form, which lists the answers and accepts only Enter. */
export function findReviewPage(scan: ScreenScan): Menu | undefined {
  const rows = listRowRange(scan.dialogEnd - MAX_REVIEW_ROWS, scan.dialogEnd);
  const heading = rows.findLast((y) => REVIEW.test(stripBorders(scan.getLine(y))));
  if (heading === undefined || !rows.some((y) => y > heading && SUBMIT.test(scan.getLine(y)))) return undefined;
  return {
    first: heading + 1,
    end: scan.dialogEnd,
    labels: ['Submit'],
    selected: 0,
    layout: 'inline',
    keys: [['enter']],
    choiceBounds: [measureRows(scan, heading + 1, scan.dialogEnd)],
    bounds: findDialogBounds(scan, heading + 1, scan.dialogEnd),
  };
}

/** Returns the lowest menu in the last `maxTextRows` rows with text that a dialog can occupy. */
export function findMenu(scan: ScreenScan, maxTextRows = Infinity): Menu | undefined {
  for (let y = scan.dialogEnd - 1, textRowCount = 0; y >= 0 && textRowCount < maxTextRows; y--) {
    const item = scan.getLine(y) === '' ? undefined : parseItem(scan, y);
    if (!item) continue;
    textRowCount++;
    const menu =
      parseDeclaredButtons(scan, y) ??
      (item.number ? parseNumberedMenu(scan, item) : item.isMarked ? parsePlainMenu(scan, item) : undefined) ??
      parseArrowChoices(scan, item) ??
      (textRowCount <= MAX_ROWS_UNDER_BUTTONS && item.label.includes('  ') ? parseButtons(scan, y) : undefined);
    if (menu) return menu;
  }
  return undefined;
}

export function getSelectionKeys({ labels, selected, layout, keys }: Menu, index: number): string[] | undefined {
  if (labels[index] === undefined) return undefined;
  if (keys) return keys[index];
  // A choice with this suffix can be a text field, which Enter alone does not close.
  if (/\(Esc to stop\)$/.test(labels[index])) return ['esc'];
  if (selected < 0) return undefined;
  const [previousKey, nextKey] = layout === 'buttons' ? ['left', 'right'] : ['up', 'down'];
  return [...new Array<string>(Math.abs(index - selected)).fill(index < selected ? previousKey : nextKey), 'enter'];
}
