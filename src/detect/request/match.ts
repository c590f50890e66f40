/** Decides which recorded request a dialog shows. Neither the oldest nor the newest call is reliably the one on screen. */
import { type DialogView, isDiffRow } from './dialog-view.ts';
import type { Request } from './request.ts';

export interface VisibleDialog extends DialogView {
  question: string;
  labels: string[];
}

interface Match {
  /** Comparable among requests of one kind. */
  score: number;
  /** Whether the request accounts for the row at `index`. */
  explainsRow(row: string, index: number): boolean;
}

/** Fewer characters are a common start of different commands. */
const MIN_PARTIAL_LENGTH = 24;
const MIN_ROW_SHARE = 0.6;
const PROBE_LENGTH = 60;
const MAX_COMPARED_ROWS = 60;

/** Agents wrap and indent a command, and draw borders around it, but change no other character. */
const compactCommand = (text: string): string => text.replace(/[\s\u2500-\u259f]+/g, '');
/** Agents render Markdown, and add line numbers and signs to a diff. */
export const compactProse = (text: string): string => text.toLowerCase().replace(/[^\p{L}\p{N}]+/gu, '');

/** Returns how many characters of `command` the rows from `start` on spell out, from its start or (`step` -1) its end. */
function measureRun(rows: string[], start: number, step: 1 | -1, command: string): { length: number; end: number } {
  let [length, end] = [0, start];
  for (let index = start; rows[index] !== undefined && length < command.length; index += step) {
    const row = rows[index] as string;
    const variants = [row, row.replace(/^\$/, ''), row.replace(/^\$|(…|\.{3})$/g, '')];
    const part = variants.find((text) =>
      step > 0 ? command.startsWith(text, length) : command.endsWith(text, command.length - length),
    );
    if (part === undefined) break;
    length += part.length;
    if (part) end = index;
  }
  return { length, end };
}

function matchCommand(
  { text, description = '' }: Request,
  { rows, question, isCut }: VisibleDialog,
): Match | undefined {
  const command = compactCommand(text);
  const compactRows = rows.map(compactCommand);
  const surroundingText = compactCommand(question + description);
  // A row of unknown text directly beside the run belongs to another command.
  const isBoundary = (index: number): boolean => surroundingText.includes(compactRows[index] ?? '');
  const matches = compactRows.flatMap((row, start) =>
    (row ? ([1, -1] as const) : []).flatMap((step): Match[] => {
      const { length, end } = measureRun(compactRows, start, step, command);
      const [first, last] = [Math.min(start, end), Math.max(start, end)];
      const isWhole = length === command.length;
      const hasStart = (isWhole || step > 0) && compactRows[first]?.startsWith('$');
      const isIsolated = (hasStart || isBoundary(first - 1)) && isBoundary(last + 1);
      if (!isIsolated || (!isWhole && length < MIN_PARTIAL_LENGTH)) return [];
      // If the dialog may be cut, a longer command that starts alike is as likely as one that is wholly visible.
      const score = length + (isWhole && !isCut ? 0.5 : 0);
      return [{ score, explainsRow: (_, index) => index >= first && index <= last }];
    }),
  );
  return matches.sort((a, b) => b.score - a.score)[0];
}

/** A diff may be drawn in two columns, each with its line number. */
const splitDiffRow = (row: string): string[] =>
  row
    .split(/(?:^| {2,})\d+ /)
    .map(compactProse)
    .filter(Boolean);

function matchEdit({ names = [], contents = '' }: Request, { rows, question }: VisibleDialog): Match | undefined {
  const dialogText = compactCommand([question, ...rows].join(''));
  const compactContents = compactProse(contents);
  const isInContents = (text: string): boolean => compactContents.includes(text);
  const lines = rows.filter(isDiffRow).slice(0, MAX_COMPARED_ROWS).flatMap(splitDiffRow);
  const foundCount = lines.filter(isInContents).length;
  const isNameVisible = names.some((name) => dialogText.includes(compactCommand(name)));
  if (
    foundCount < lines.length * MIN_ROW_SHARE ||
    (!isNameVisible && (lines.length === 0 || foundCount < lines.length))
  )
    return undefined;
  return {
    score: foundCount + Number(isNameVisible),
    explainsRow: (row) => /^\d+( |$)/.test(row) || isInContents(compactProse(row)),
  };
}

function matchPlan({ text }: Request, { screenText, question, labels }: VisibleDialog): Match | undefined {
  const lines = text.split('\n').map(compactProse).filter(Boolean);
  const compactScreen = compactProse(screenText);
  const probes = [lines[0]?.slice(0, PROBE_LENGTH), lines.at(-1)?.slice(-PROBE_LENGTH)];
  const isPlanDialog = /\b(plan|implementation|edits|what to change)\b/i.test([question, ...labels].join('\n'));
  if (!isPlanDialog || !probes.some((probe) => probe && compactScreen.includes(probe))) return undefined;
  const compactPlan = lines.join('');
  return { score: 1, explainsRow: (row) => compactPlan.includes(compactProse(row)) };
}

export const isSameLabel = (a: string, b: string): boolean => (compactProse(a) || a) === (compactProse(b) || b);

function matchQuestion({ text, options = [] }: Request, { rows, labels }: VisibleDialog): Match | undefined {
  const compactQuestion = compactProse(text);
  const compactRows = compactProse(rows.join(''));
  const probes = [compactQuestion.slice(0, PROBE_LENGTH), compactQuestion.slice(-PROBE_LENGTH)];
  const labelCount = options.filter((option) => labels.some((label) => isSameLabel(label, option.label))).length;
  // The last page of a form repeats every question, but has none of their options.
  if (!probes.some((probe) => compactRows.includes(probe)) || (options.length > 0 && labelCount === 0))
    return undefined;
  const score = labelCount + (compactRows.includes(compactQuestion) ? compactQuestion.length : 0);
  return { score, explainsRow: (row) => compactQuestion.includes(compactProse(row)) };
}

function matchTool({ text, names = [] }: Request, { rows, question }: VisibleDialog): Match | undefined {
  const dialogText = compactProse([question, ...rows].join(''));
  const [isNameVisible, ...valueFlags] = names.map((name) =>
    dialogText.includes(compactProse(name).slice(0, PROBE_LENGTH)),
  );
  const valueCount = valueFlags.filter(Boolean).length;
  if (!(isNameVisible ? valueCount > 0 || valueFlags.length === 0 : valueCount > 0 && valueCount === valueFlags.length))
    return undefined;
  const compactText = compactProse(text);
  return { score: valueCount, explainsRow: (row) => compactText.includes(compactProse(row)) };
}

/** In the order of how exact a match is. */
const MATCHERS: [accepts: (request: Request) => boolean, match: typeof matchCommand][] = [
  [({ kind, names }) => kind === 'command' && !names, matchCommand],
  [({ kind }) => kind === 'question', matchQuestion],
  [({ kind }) => kind === 'edit', matchEdit],
  [({ kind }) => kind === 'plan', matchPlan],
  [({ kind, names }) => kind === 'command' && !!names, matchTool],
];

/**
 * Returns the one candidate that `dialog` shows, and the dialog's rows that the candidate does not account for. Returns
 * undefined if none matches, or if several different ones match equally well.
 */
export function findShownRequest<Candidate extends { request: Request }>(
  candidates: readonly Candidate[],
  dialog: VisibleDialog,
): { candidate: Candidate; otherRows: string[] } | undefined {
  for (const [accepts, matchRequest] of MATCHERS) {
    const matches = candidates
      .filter(({ request }) => accepts(request))
      .flatMap((candidate) => {
        const match = matchRequest(candidate.request, dialog);
        return match ? [{ candidate, ...match }] : [];
      })
      .sort((a, b) => b.score - a.score);
    const [best] = matches;
    if (!best) continue;
    const isRival = ({ score, candidate }: typeof best): boolean =>
      score === best.score && candidate.request.text !== best.candidate.request.text;
    if (matches.some(isRival)) return undefined;
    const compactQuestion = compactProse(dialog.question);
    const otherRows = dialog.rows.filter(
      (row, index) => row && !best.explainsRow(row, index) && compactProse(row) !== compactQuestion,
    );
    return { candidate: best.candidate, otherRows };
  }
  return undefined;
}
