/** Extracts the question, the choices and the reason from a dialog on the screen. */
import { toSingleLine } from '../../base/text.ts';
import type { Dialog } from '../../protocol/records.ts';
import type { Reason } from '../../protocol/status.ts';
import { matchesPattern } from '../pattern.ts';
import { isWrappedContinuation, type Menu } from './menu.ts';
import { isDecoration, listRowRange, type ScreenScan, stripBorders } from './screen-scan.ts';
import { filterTextByStyle } from './styles.ts';

export interface DialogDescription {
  reason: Reason;
  message?: string;
  dialog?: Dialog;
}

export const MAX_MESSAGE_LENGTH = 400;
const MAX_BODY_ROWS = 40;
const MAX_LABEL_LENGTH = 2000;
const LIMIT_HEADING = /^(usage|rate) limit reached\b/i;
const MAX_PADDING = 8;
const MAX_SUBJECT_SENTENCES = 6;
const DEFAULT_TOP_PATTERN = '^ ?[╭┌]─|^ ?[─━]{3}';
/** Matches a spinner or a row of key hints. */
const NON_CONTENT_ROW = /^[\u2800-\u28ff]|^↑\/?↓|^(Press )?(esc|enter|tab) to /i;
/** A title in a top border fills its row, but does not wrap onto the next. */
const TOP_BORDER_END = /─[╮┐]$/;
export const DIFF_ROW = /^\d+( [+-]| {2})/;
const REASON_PATTERNS: [Reason, RegExp][] = [
  ['auth', /\b(sign|log) ?in\b|\bauthenticat|\bAPI key\b|\bpass(word|phrase)\b/i],
  ['limit', /\b(usage|rate) limit\b|\blimit to reset\b/i],
  ['permission', /\b(allow|approve|permi(t|ssion)|trust|proceed|deny|reject|grant)\b|^Yes\b/im],
];

export const isDialogTop = (scan: ScreenScan, y: number): boolean =>
  matchesPattern(scan.manifest?.dialog?.top ?? DEFAULT_TOP_PATTERN, scan.getLine(y));

/** Returns the rows from the top of the dialog to `end`, including a question just above its top border. */
export function findBodyRows(scan: ScreenScan, end: number, maxRowCount = MAX_BODY_ROWS): number[] {
  let top = end - 1;
  while (top > 0 && end - top < maxRowCount && !isDialogTop(scan, top)) top--;
  return listRowRange(Math.max(scan.getLine(top - 1).endsWith('?') && top !== end - 1 ? top - 1 : top, 0), end);
}

/** Returns the sentences in `rows`, with wrapped rows joined. */
export function extractSentences(scan: ScreenScan, rows: number[]): string[] {
  const sentences: string[] = [];
  let canContinue = false;
  for (const y of rows) {
    const text = stripBorders(
      scan.manifest?.dialog?.overlay ? filterTextByStyle(scan.getRow(y), 'selected') : scan.getLine(y),
    )
      .replace(/[\u2500-\u259f]+/g, ' ')
      .replace(/^(?:[\s▶△⚠?]|\ufe0f)+/, '')
      .trim();
    const isText = !isDecoration(text) && !NON_CONTENT_ROW.test(text);
    const isWrapped = isWrappedContinuation(scan, y, /^\p{Ll}/u.test(text) ? MAX_PADDING : 1);
    if (isText && canContinue && isWrapped && !DIFF_ROW.test(text)) sentences.push(`${sentences.pop()} ${text}`);
    else if (isText) sentences.push(text);
    canContinue = isText && !text.endsWith('?') && !TOP_BORDER_END.test(scan.getLine(y));
  }
  return sentences.flatMap((text) => (DIFF_ROW.test(text) ? text : text.split(/(?<=^[^?$]*\p{L}\?) (?=\p{Lu})/u)));
}

function findQuestionIndex(sentences: string[], pattern: string | undefined): number {
  const candidates = [
    sentences.findLastIndex((text) => pattern !== undefined && matchesPattern(pattern, text)),
    sentences.findLastIndex((text) => /\?:?$/.test(text) && !DIFF_ROW.test(text)),
  ];
  return candidates.find((index) => index >= 0) ?? sentences.length - 1;
}

/** FNV-1a. Whitespace is skipped, so that rewrapping does not change the hash. */
function computeFingerprint(texts: string[]): string {
  let hash = 0x811c9dc5;
  for (const character of texts.join('').replace(/\s/g, ''))
    hash = Math.imul(hash ^ character.charCodeAt(0), 0x01000193);
  return (hash >>> 0).toString(36);
}

/** For a permission dialog, `message` is the question followed by its subject, such as the command. */
export function describeDialog(scan: ScreenScan, menu: Menu | undefined, explicitReason?: Reason): DialogDescription {
  const findLastTextRow = (): number =>
    listRowRange(0, scan.dialogEnd).findLast((y) => !isDecoration(scan.getLine(y))) ?? -1;
  const sentences = extractSentences(scan, findBodyRows(scan, menu?.first ?? findLastTextRow() + 1));
  if (menu?.layout === 'inline') sentences.splice(0, sentences.length - 1);
  const questionIndex = LIMIT_HEADING.test(sentences[0] ?? '')
    ? 0
    : findQuestionIndex(sentences, scan.manifest?.dialog?.question);
  const question = toSingleLine(sentences[questionIndex]?.replace(/\?:$/, '?') ?? '', MAX_MESSAGE_LENGTH);
  const labels = menu?.labels.map((label) => toSingleLine(label, MAX_LABEL_LENGTH)) ?? [];
  const reason =
    explicitReason ??
    REASON_PATTERNS.find(([, pattern]) => pattern.test([question, ...labels].join('\n')))?.[0] ??
    'question';
  const subject = sentences.filter((_, index) => index !== questionIndex);
  const subjectSummary =
    reason === 'permission' ? subject.filter((text) => !DIFF_ROW.test(text)).slice(0, MAX_SUBJECT_SENTENCES) : [];
  const choices = labels.map((label, index) => ({ label, selected: index === menu?.selected }));
  return {
    reason,
    message: toSingleLine([question, ...subjectSummary].join(' · '), MAX_MESSAGE_LENGTH) || undefined,
    dialog: menu && {
      id: computeFingerprint([question, ...(reason === 'permission' ? subject : []), ...labels]),
      question,
      choices,
    },
  };
}
