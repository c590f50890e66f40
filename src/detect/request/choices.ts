/** Describes a dialog's choices: their descriptions, check boxes, and whether they refuse or take text. */
import { toSingleLine } from '../../base/text.ts';
import type { DialogChoice } from '../../protocol/conversation.ts';
import { matchesPattern } from '../pattern.ts';
import type { Menu } from '../screen/menu.ts';
import { listRowRange, type ScreenScan, stripBorders } from '../screen/screen-scan.ts';

/** How text is entered for a choice. */
export type TextEntry =
  /** Into a field that `keys` open. Without `keys`, the screen shows whether the field must be opened. */
  | { type: 'field'; keys?: string[] }
  /** As the next prompt, after the choice has refused the request. */
  | { type: 'prompt' };

const REJECTION =
  /^(no|reject|deny|don['’]t|do not|refuse|decline|cancel|stop|skip|tell \w+ what|type your feedback)\b/i;
const TEXT_FIELD =
  /^(type (something|your|in\b|a\b)|enter a custom|write your own|custom (answer|response)|other\b(?! \w)|tell \w+ what)/i;
const CHECKBOX = /(☐|\[ \])|☑|\[[x✓✔]\]/;
const SUBMIT_ROW = /^\s*([❯›>→●]\s+)?(Submit|Done|Next)$/;
const MAX_DESCRIPTION_LENGTH = 4000;
const LABEL_PROBE_LENGTH = 12;

const readRow = (scan: ScreenScan, y: number): string => stripBorders(scan.getLine(y));

const hasLine = (scan: ScreenScan, pattern: string): boolean =>
  listRowRange(0, scan.end).some((y) => matchesPattern(pattern, scan.getLine(y)));

export function findTextEntry(scan: ScreenScan, label: string, isQuestion: boolean): TextEntry | undefined {
  const field = scan.manifest?.dialog?.text_fields?.find(
    ({ choice, hint }) => matchesPattern(choice, label) && (hint === undefined || hasLine(scan, hint)),
  );
  if (field) return { type: 'field', keys: field.keys };
  if (TEXT_FIELD.test(label)) return { type: 'field' };
  return !isQuestion && REJECTION.test(label) && !/\b(exit|quit)\b/i.test(label) ? { type: 'prompt' } : undefined;
}

/** Whether the selection mark is on the row that finishes a multi-select dialog. */
export const isSubmitRowSelected = (scan: ScreenScan): boolean =>
  listRowRange(0, scan.end).some((y) => SUBMIT_ROW.exec(readRow(scan, y))?.[1] !== undefined);

/** Returns the key that toggles a check box, according to the dialog's hints. */
export const getToggleKey = (scan: ScreenScan): string =>
  hasLine(scan, '(?i)\\bspace:? (to )?(toggle|select)') ? 'space' : 'enter';

export const hasSubmitHint = (scan: ScreenScan): boolean => hasLine(scan, '(?i)\\benter to submit');

/** Returns the rows of each choice as one line. Choices that share a row have no text besides their labels. */
function readChoiceTexts(scan: ScreenScan, menu: Menu): string[] {
  if (menu.layout === 'buttons' || menu.layout === 'inline') return menu.labels;
  const rows = listRowRange(menu.first, menu.end).map((y) => readRow(scan, y));
  let nextRow = 0;
  const starts = menu.labels.map((label) => {
    const probe = label.slice(0, LABEL_PROBE_LENGTH);
    const isStart = (row: string): boolean =>
      row.includes(probe) && !/\p{L}{2}/u.test(row.slice(0, row.indexOf(probe)));
    const start = rows.findIndex((row, index) => index >= nextRow && isStart(row));
    nextRow = Math.max(nextRow, start + 1);
    return start;
  });
  return starts.map((start, index) => {
    const choiceRows = start < 0 ? [] : rows.slice(start, starts[index + 1]);
    return toSingleLine(
      choiceRows.filter((row, y) => y === 0 || !SUBMIT_ROW.test(row)).join(' '),
      MAX_DESCRIPTION_LENGTH,
    );
  });
}

/** `choices` are those of `menu`. Only an agent (`isAgent`) can take text. */
export function describeChoices(
  scan: ScreenScan,
  menu: Menu,
  choices: readonly DialogChoice[],
  { isQuestion, isAgent }: { isQuestion: boolean; isAgent: boolean },
): DialogChoice[] {
  const texts = readChoiceTexts(scan, menu);
  return choices.map(({ label, selected }, index) => {
    const text = texts[index] ?? '';
    const labelIndex = text.indexOf(label);
    const checkbox = CHECKBOX.exec(text.slice(0, Math.max(labelIndex, 0)));
    const description = labelIndex < 0 ? '' : text.slice(labelIndex + label.length).replace(/^[\s✓✔]+/, '');
    return {
      label,
      selected,
      description: description || undefined,
      checked: checkbox ? checkbox[1] === undefined : undefined,
      takes_text: (isAgent && findTextEntry(scan, label, isQuestion) !== undefined) || undefined,
      rejects: (!isQuestion && REJECTION.test(label)) || undefined,
    };
  });
}
