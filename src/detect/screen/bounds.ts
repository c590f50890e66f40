/** The rectangles that a dialog and its choices occupy on the screen. */
import type { Row } from '../../protocol/frames.ts';
import { createRun, getRowText, getTextWidth, sliceRow } from '../../screen/cells.ts';
import { parseStyle } from '../../screen/style.ts';
import { matchesPattern } from '../pattern.ts';
import { isBorderRow, listRowRange, ScreenScan, stripBorders } from './screen-scan.ts';
import { getBackgroundAt, getIndexAtColumn } from './styles.ts';
import { KEY_HINT } from './wording.ts';

/** Screen rows and cell columns, counted from 0; `bottom` and `right` are exclusive. */
export interface Bounds {
  top: number;
  bottom: number;
  left: number;
  right: number;
}

const NARROW_TEXT = /^[ -~·…←-↓─-▟❯›]*$/;
const MAX_BODY_ROWS = 40;
const MAX_FOOTER_ROWS = 4;
const MIN_OVERLAY_ROWS = 3;
const MIN_OVERLAY_MARGIN = 2;
const MAX_OFF_CENTRE_COLUMNS = 4;

/** Returns the rectangle of the text in rows `top` to `bottom`; with `includesBorders`, of their side borders too. */
export function measureRows(scan: ScreenScan, top: number, bottom: number, includesBorders = false): Bounds {
  const lines = listRowRange(top, bottom)
    .map((y) => (includesBorders ? scan.getLine(y) : stripBorders(scan.getLine(y))))
    .filter((line) => line.trim());
  const right = Math.max(0, ...lines.map((line) => (NARROW_TEXT.test(line) ? line.length : getTextWidth(line))));
  return { top, bottom, left: Math.min(right, ...lines.map((line) => line.search(/\S/))), right };
}

/** Returns the rectangle of the dialog whose choices are in rows `first` to `end`. */
export function findDialogBounds(scan: ScreenScan, first: number, end: number): Bounds {
  if (scan.overlay) return scan.overlay;
  const topPattern = scan.manifest?.dialog?.top;
  const isTopRow = (y: number): boolean =>
    topPattern === undefined ? isBorderRow(scan.getLine(y)) : matchesPattern(topPattern, scan.getLine(y));
  const bodyRows = listRowRange(Math.max(first - MAX_BODY_ROWS, 0), first);
  const top = bodyRows.findLast(isTopRow) ?? bodyRows.findLast((y) => stripBorders(scan.getLine(y)).endsWith('?'));
  const lastRow = listRowRange(end, Math.min(end + MAX_FOOTER_ROWS, scan.dialogEnd)).findLast(
    (y) => isBorderRow(scan.getLine(y)) || KEY_HINT.test(scan.getLine(y)),
  );
  return measureRows(scan, top ?? Math.max(first - 1, 0), lastRow === undefined ? end : lastRow + 1, true);
}

const getCellText = (row: Row, column: number): string => getRowText(sliceRow(row, column, column + 1));
const getCellBackground = (row: Row, column: number): string => getBackgroundAt(row, getIndexAtColumn(row, column));

/** Lists the column ranges of `row` that lie between two vertical borders or have one background at both ends. */
function listPanelColumns(row: Row): [number, number][] {
  const borderColumns: number[] = [];
  const rangeByBackground = new Map<unknown, [number, number]>();
  let column = 0;
  for (const { text, width, style } of row) {
    for (const { index } of text.matchAll(/[│┃║]/g)) borderColumns.push(column + index);
    const { bg } = parseStyle(style);
    if (bg !== undefined) rangeByBackground.set(bg, [rangeByBackground.get(bg)?.[0] ?? column, column + width]);
    column += width;
  }
  const borderPairs = borderColumns
    .slice(1)
    .map((right, index): [number, number] => [borderColumns[index] ?? 0, right + 1]);
  return [...borderPairs, ...rangeByBackground.values()];
}

/** Finds a horizontally centred panel that includes row `y`. */
export function findOverlay(scan: ScreenScan, y: number): Bounds | undefined {
  for (const [left, right] of listPanelColumns(scan.getRow(y))) {
    if (
      Math.min(left, scan.width - right) < MIN_OVERLAY_MARGIN ||
      Math.abs(left - (scan.width - right)) > MAX_OFF_CENTRE_COLUMNS
    )
      continue;
    const isBorderCell = (row: Row): boolean => /[\u2500-\u257f]/.test(getCellText(row, left));
    const isFramed = isBorderCell(scan.getRow(y));
    const background = getCellBackground(scan.getRow(y), left);
    const isInPanel = (rowIndex: number): boolean => {
      const row = scan.getRow(rowIndex);
      if (isFramed) return isBorderCell(row) && getCellText(row, left) !== '─';
      return getCellBackground(row, left) === background && getCellBackground(row, left - 1) !== background;
    };
    let [top, bottom] = [y, y + 1];
    while (top > 0 && isInPanel(top - 1)) top--;
    while (bottom < scan.height && isInPanel(bottom)) bottom++;
    if (bottom - top >= MIN_OVERLAY_ROWS) return { top, bottom, left, right };
  }
  return undefined;
}

/** Returns a scan of the same screen in which everything outside `overlay` is blank. */
export function cropScan({ screen, manifest }: ScreenScan, overlay: Bounds): ScreenScan {
  const { top, bottom, left, right } = overlay;
  const getRow = (y: number): Row =>
    y < top || y >= bottom ? [] : [createRun(' '.repeat(left), left), ...sliceRow(screen.getRow(y), left, right)];
  const { rows, cursor, title, progress, alternateScreen } = screen;
  const view = { cols: right, rows, cursor, title, progress, alternateScreen, getRow };
  const scan = new ScreenScan(
    { ...view, getText: (y) => getRowText(getRow(y)), isWrapped: () => false },
    manifest,
    null,
  );
  scan.overlay = overlay;
  return scan;
}
