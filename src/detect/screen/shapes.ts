/** Detects dialogs, password prompts and usage-limit notices without agent-specific rules. */
import { toSingleLine } from '../../base/text.ts';
import { getPaletteColour, parseHexColour } from '../../screen/style.ts';
import { matchesPattern } from '../pattern.ts';
import { parseButtons } from './buttons.ts';
import { MAX_MESSAGE_LENGTH } from './dialog.ts';
import { Excerpt } from './gates.ts';
import { hasKeyHints, type InputBox, SELECTED_CHOICE } from './input-box.ts';
import { findInlineQuestion, findMenu, findReviewPage, type Menu } from './menu.ts';
import { isDecoration, listRowRange, type ScreenScan, stripBorders } from './screen-scan.ts';
import { getStyleAt } from './styles.ts';
import { CONFIRM_HINT, KEY_HINT } from './wording.ts';

export interface DialogShape {
  id: string;
  rows: number[];
  menu?: Menu;
  /** The scan to read the dialog's text from, if it is not the whole screen's. */
  scan?: ScreenScan;
}

const MAX_ROWS_UNDER_MENU = 10;
const MAX_HEADER_ROWS = 4;
const CREDENTIAL_LABEL = /\b(enter|paste|provide)\b.{0,40}\b(API key|token|password|code)\b/i;
/** A prompt glyph that starts a horizontal rule is a border, not a prompt. */
const EMPTY_PROMPT = /^\s*[❯›>$](\s(?!─{3})|$)/;
const SECRET = /\b(pass(word|phrase|code)|PIN|(verification|one-time|2FA) code)\b[^\n]{0,160}[:：]$/i;
const ERROR = /^[^\p{L}\d]*(?:API |Request )?(?:error|failed)\b/iu;
const SHELL_PROMPT = /[$#%>❯➜] /;
const LIMIT =
  /^[^\p{L}\d❯›>"'`]*(you(['’]ve| have) (hit|reached|exceeded) your [\w -]{0,30}(limit|quota)|you['’]re out of (extra )?usage|([\w-]+ ){0,3}(usage|hour|weekly|session|daily) limit (reached|exceeded|hit))/iu;

/**
 * Returns a menu that is open rather than quoted, which requires that at most MAX_ROWS_UNDER_MENU text rows follow it.
 */
export function findOpenMenu(scan: ScreenScan): Menu | undefined {
  const menu = findInlineQuestion(scan) ?? findMenu(scan);
  if (!menu || (menu.layout === 'buttons' && (menu.selected >= 0 || menu.keys)) || scan.overlay) return menu;
  const linesBelow = listRowRange(menu.end, scan.dialogEnd).map((y) => stripBorders(scan.getLine(y)));
  const top = scan.manifest?.dialog?.top;
  // Any number of panels can lie between a dialog and the input box. The menu belongs to the dialog if it is below the
  // `top` row.
  if (scan.box && !scan.isDialogInBox && top !== undefined)
    return linesBelow.some((line) => matchesPattern(top, line)) ? undefined : menu;
  const textLines = linesBelow.filter((line) => !isDecoration(line));
  if (textLines.length > MAX_ROWS_UNDER_MENU || textLines.some((line) => EMPTY_PROMPT.test(line))) return undefined;
  return menu;
}

/** Rejects prose that resembles a list, such as `> a quotation` and its second line. */
function isPlausibleMenu(scan: ScreenScan, menu: Menu): boolean {
  if (menu.layout !== 'list') return true;
  const nearbyLines = listRowRange(menu.first - 12, scan.end).map((y) => stripBorders(scan.getLine(y)));
  return nearbyLines.some((line) => KEY_HINT.test(line) || /(\?|to continue\.?)$/.test(line));
}

/** Whether `box` is the text field of a dialog. `isDifferent` means that it is unlike the agent's usual box. */
export function isTextField(scan: ScreenScan, { first, end, top, structure }: InputBox, isDifferent: boolean): boolean {
  if (SELECTED_CHOICE.test(scan.getLine(first))) return true;
  if (structure?.caret && (parseButtons(scan, structure.caret.y)?.selected ?? -1) >= 0) return true;
  if (structure?.frame === 'rules' && hasKeyHints(scan, first, end)) return true;
  if (!isDifferent && !structure?.hasHeader) return false;
  const headerLines = listRowRange(top - MAX_HEADER_ROWS, first).map((y) => stripBorders(scan.getLine(y)));
  return headerLines.some((line) => CREDENTIAL_LABEL.test(line));
}

/** Finds a question near the bottom of a screen. It is a dialog if it has replaced the input box during a turn. */
export function findQuestion(scan: ScreenScan): DialogShape | undefined {
  const { rows, lines } = new Excerpt(scan, { region: 'bottom_non_empty_lines(14)' });
  const isAsked = (line: string): boolean => stripBorders(line).endsWith('?') || CONFIRM_HINT.test(line);
  const questionRow = rows[lines.findLastIndex(isAsked)];
  return questionRow === undefined ? undefined : { id: 'question', rows: [questionRow] };
}

export function findReviewShape(scan: ScreenScan): DialogShape | undefined {
  const menu = findReviewPage(scan);
  return menu && { id: 'review-page', rows: [menu.first - 1], menu };
}

export function findDialogShape(scan: ScreenScan): DialogShape | undefined {
  if (scan.box) return undefined;
  const menu = findOpenMenu(scan);
  if (menu && isPlausibleMenu(scan, menu)) {
    const isInline = menu.layout === 'inline';
    return { id: isInline ? 'yes-or-no' : 'menu', rows: listRowRange(menu.first - Number(isInline), menu.end), menu };
  }
  const footer = new Excerpt(scan, { region: 'bottom_non_empty_lines(6)', join_lines: true });
  return findReviewShape(scan) ?? (CONFIRM_HINT.test(footer.text) ? { id: 'key-hints', rows: footer.rows } : undefined);
}

/** Returns the text of a password prompt if the cursor is directly after one. */
export function findPasswordPrompt(scan: ScreenScan): string | undefined {
  const { x, y } = scan.cursor;
  const line = scan.getLine(y);
  if (!/[:：]$/.test(line) || x < line.length || x > line.length + 8) return undefined;
  const prompt = (scan.screen.isWrapped(y) ? scan.getLine(y - 1) : '') + line;
  const match = SECRET.exec(prompt);
  if (!match || SHELL_PROMPT.test(prompt.slice(0, match.index))) return undefined;
  // In a full-screen program, such a line is more likely a file being edited.
  return scan.screen.alternateScreen && y < scan.end - 2 ? undefined : toSingleLine(prompt, MAX_MESSAGE_LENGTH);
}

/** Returns the usage-limit notice, including any reset time, if it is in the last paragraph of the conversation. */
export function findLimitNotice(scan: ScreenScan): string | undefined {
  const { lines } = new Excerpt(scan, { region: 'last_paragraph' });
  const noticeIndex = lines.findIndex((line, index) => (index === 0 || /^\s*[⎿└]/.test(line)) && LIMIT.test(line));
  return noticeIndex < 0 ? undefined : formatNotice(lines.slice(noticeIndex));
}

/** Returns the error that ends the conversation. It is red, which distinguishes it from an answer about an error. */
export function findErrorNotice(scan: ScreenScan): string | undefined {
  const { lines, rows } = new Excerpt(scan, { region: 'last_paragraph' });
  const index = lines.findIndex((line) => ERROR.test(line));
  const y = rows[index];
  if (y === undefined) return undefined;
  const { fg } = getStyleAt(scan.getRow(y), scan.getLine(y).search(/\p{L}/u));
  const [red = 0, green = 0, blue = 0] =
    fg === undefined ? [] : parseHexColour(typeof fg === 'number' ? getPaletteColour(fg) : fg);
  return red > 1.4 * green && red > 1.2 * blue ? formatNotice(lines.slice(index)) : undefined;
}

export const formatNotice = (lines: readonly string[]): string =>
  toSingleLine(
    lines
      .map(stripBorders)
      .join(' ')
      .replace(/^[^\p{L}\d[{]+/u, ''),
    MAX_MESSAGE_LENGTH,
  );
