/** Finds a dialog that is drawn while the input box stays on the screen: above the box, or as an overlay. */
import { cropScan, findOverlay } from './bounds.ts';
import { findMenu, type Menu } from './menu.ts';
import { isBorderRow, isDecoration, listRowRange, type ScreenScan, stripBorders } from './screen-scan.ts';
import type { DialogShape } from './shapes.ts';
import { getStyleAt } from './styles.ts';
import { AFFIRMATIVE, CONFIRM_HINT, KEY_HINT, NEGATIVE } from './wording.ts';

const MAX_ROWS_UNDER_DIALOG = 8;
const MAX_OVERLAY_CUES = 8;
const MAX_HINT_DISTANCE = 4;
const MARKED_CHOICE = /(?:^\s*|[│┃║] *| {2})[❯›>→▶▸►➜➤◉] +\S|[│┃║] +● /;
const APPROVAL = /\b(approval|permission|confirmation) (required|needed|request)/i;
/** A draft for which an agent lists completions. */
const COMPLETED_DRAFT = /^\/|(^|\s)[@#$]\S*$/;

/** Whether `line` could be a dialog's choices or key hints. It is a cheap test that precedes the search. */
export const isDialogCue = (line: string): boolean =>
  MARKED_CHOICE.test(line) ||
  CONFIRM_HINT.test(line) ||
  APPROVAL.test(line) ||
  (/\S {2}/.test(line) && AFFIRMATIVE.test(line) && NEGATIVE.test(line));

/** Quoted choices all have one style. With `includesMarker`, a styled marker before a plain label is enough. */
function hasStyledSelection(scan: ScreenScan, { selected, choiceBounds }: Menu, includesMarker: boolean): boolean {
  const getStyles = (getIndex: (top: number, left: number) => number): string[] =>
    choiceBounds.map(({ top, left }) => {
      const { fg, bg, inverse, bold, dim } = getStyleAt(scan.getRow(top), getIndex(top, left));
      return `${fg} ${bg} ${inverse} ${bold} ${dim}`;
    });
  const isDistinct = (styles: string[]): boolean => styles.some((style) => style !== styles[selected]);
  const findLabel = (top: number, left: number): number => left + scan.getLine(top).slice(left).search(/\p{L}/u);
  return (
    selected >= 0 && (isDistinct(getStyles(findLabel)) || (includesMarker && isDistinct(getStyles((_, left) => left))))
  );
}

/** An answered question stays in the transcript with its radio button set, but without a pointer. */
const hasOnlyRadioButton = (scan: ScreenScan, { choiceBounds, selected }: Menu): boolean =>
  /^[\s│┃║]*[●◉]/.test(scan.getLine(choiceBounds[selected]?.top ?? -1));

export function findOverlayDialog(scan: ScreenScan): DialogShape | undefined {
  for (let y = scan.end - 1, cueCount = 0; y >= 0 && cueCount < MAX_OVERLAY_CUES; y--) {
    if (scan.box && y >= scan.box.first && y < scan.box.end) continue;
    if (!isDialogCue(scan.getLine(y))) continue;
    cueCount++;
    const overlay = findOverlay(scan, y);
    if (!overlay) continue;
    const overlayScan = cropScan(scan, overlay);
    const rows = listRowRange(overlay.top, overlay.bottom);
    const menu = findMenu(overlayScan);
    const coversText = rows.some(
      (row) => stripBorders(scan.getLine(row)).trim() !== stripBorders(overlayScan.getLine(row)).trim(),
    );
    const isCentred = Math.abs(overlay.top - (scan.height - overlay.bottom)) <= MAX_HINT_DISTANCE;
    const isOpen = menu
      ? menu.layout === 'buttons' || hasStyledSelection(overlayScan, menu, true)
      : coversText && [CONFIRM_HINT, APPROVAL].some((pattern) => pattern.test(overlayScan.getLine(y)));
    if (isOpen && (coversText || (isCentred && !(menu && hasOnlyRadioButton(overlayScan, menu)))))
      return { id: 'overlay', rows, menu, scan: overlayScan };
    y = overlay.top;
  }
  return undefined;
}

export function findDialogAboveBox(scan: ScreenScan): DialogShape | undefined {
  const menu = findMenu(scan, 2 * MAX_ROWS_UNDER_DIALOG);
  if (!menu) return undefined;
  const linesBelow = listRowRange(menu.end, scan.dialogEnd).map((y) => scan.getLine(y));
  if (linesBelow.filter((line) => !isDecoration(line)).length > MAX_ROWS_UNDER_DIALOG) return undefined;
  const footerLines = linesBelow.slice(0, MAX_HINT_DISTANCE);
  const hasHints = footerLines.some((line) => KEY_HINT.test(line) && /[↑↓↵⏎]|\benter\b/i.test(line));
  const isFramed = /^\s*[│┃║]/.test(scan.getLine(menu.first)) && linesBelow.some(isBorderRow);
  // A bullet with its indented rows has the layout of a list.
  if (menu.layout === 'list' && !hasHints && !isFramed) return undefined;
  if (menu.layout !== 'buttons' && !hasStyledSelection(scan, menu, hasHints)) return undefined;
  const isAsked = listRowRange(menu.bounds.top - 1, menu.first).some((y) =>
    stripBorders(scan.getLine(y)).endsWith('?'),
  );
  const isDecision = [AFFIRMATIVE, NEGATIVE].every((pattern) =>
    menu.labels.some((label) => pattern.test(label.slice(0, 12))),
  );
  if (!hasHints && hasOnlyRadioButton(scan, menu)) return undefined;
  const cueCount = [hasHints, isFramed, isAsked, isDecision, menu.layout === 'buttons'].filter(Boolean).length;
  if (cueCount < 2 || COMPLETED_DRAFT.test(scan.readDraft() ?? '')) return undefined;
  return { id: 'menu-above-input', rows: listRowRange(menu.first, menu.end), menu };
}
