/** What the screen shows of a dialog's request, and whether that may be only a part of it. */
import { DIFF_ROW, extractSentences, findBodyRows, isDialogTop } from '../screen/dialog.ts';
import type { Menu } from '../screen/menu.ts';
import { isDecoration, listRowRange, type ScreenScan, stripBorders } from '../screen/screen-scan.ts';

export interface DialogView {
  /** The rows above the choices, trimmed. A row without text of the request is empty. */
  rows: string[];
  /** The same text, with wrapped rows joined. */
  sentences: string[];
  screenText: string;
  isCut: boolean;
}

const HIDDEN_LINES_MARK =
  /^\W*(?:(?:first|last) \d+ lines? hidden|[↑↓] \d+ more lines?|(?:…|\.{3}) ?\+?\d+ (?:more )?lines?|\+?\d+ (?:more|hidden) lines?)\b/i;
const SCROLL_MARK = /^[▲▼]$/;
const ELLIPSIS = /(…|\.{3})$/;
/** A dialog that clips its request without a mark shows at least this many rows. */
const MIN_CLIPPED_ROWS = 6;
/** For an agent without rules, which may or may not clip. */
const MIN_UNVERIFIED_ROWS = 12;
const MAX_FOOTER_ROWS = 6;

export const isDiffRow = (row: string): boolean => DIFF_ROW.test(row) || /^\d+ +\S/.test(row);

function readRow(scan: ScreenScan, y: number): string {
  const text = stripBorders(scan.getLine(y))
    .replace(/ {2,}[▀▄]$/, '')
    .trim();
  return isDecoration(text) || SCROLL_MARK.test(text) ? '' : text;
}

export function readDialogView(scan: ScreenScan, menu: Menu): DialogView {
  const allRows = findBodyRows(scan, menu.first, scan.height);
  const isInline = menu.layout === 'inline';
  const isTopVisible = allRows.slice(0, 2).some((y) => isDialogTop(scan, y));
  const bodyRows = isInline && !isTopVisible ? findBodyRows(scan, menu.first) : allRows;
  const isMark = (y: number): boolean => HIDDEN_LINES_MARK.test(readRow(scan, y));
  const rows = bodyRows.map((y) => (isMark(y) ? '' : readRow(scan, y)));
  const textRowCount = rows.filter(Boolean).length;
  const { manifest } = scan;
  const isUnverified = manifest !== undefined && manifest.rules.length === 0;
  const isCut =
    listRowRange(bodyRows[0] ?? 0, scan.end).some(isMark) ||
    rows.some((row) => ELLIPSIS.test(row)) ||
    (!isTopVisible && !isInline && rows[0] !== '' && menu.end + MAX_FOOTER_ROWS >= scan.height) ||
    textRowCount >= (manifest?.dialog?.clips ? MIN_CLIPPED_ROWS : isUnverified ? MIN_UNVERIFIED_ROWS : Infinity);
  return {
    rows,
    sentences: extractSentences(
      scan,
      bodyRows.filter((y) => !isMark(y)),
    ),
    screenText: listRowRange(0, scan.end)
      .map((y) => scan.getLine(y))
      .join('\n'),
    isCut,
  };
}
