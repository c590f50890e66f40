/** Finds an input box without a manifest: by the caret, and by the frame or the prompt around it. */
import { type Caret, listCarets } from './caret.ts';
import { type InputBox, SELECTED_CHOICE } from './input-box.ts';
import { isBorderRow, type ScreenScan } from './screen-scan.ts';
import { getBackgroundAt } from './styles.ts';

export interface BoxStructure {
  /** `side` has a vertical border, `rules` has horizontal ones, and `band` has only a background. */
  frame: 'side' | 'rules' | 'band' | 'none';
  /** The frame has text above the prompt, as the text field of a dialog does. */
  hasHeader: boolean;
  /** The index at which text starts in the first row, and in the other rows. */
  textStart: number;
  marginEnd: number;
  /** Absent if the box was found by its borders alone. */
  caret?: Caret;
}

const SIDE_BORDER = /^\s*[│┃║▌▎▏▍╎┆┊|]/;
/** Inside a frame, any symbol may be the prompt. */
const FRAMED_PROMPT = /^\s{0,200}(?:[^\s\p{L}\d]{1,3}|λ|\w{1,12}[>❯›])(?:\s|$)/u;
const BARE_PROMPT = /^\s*(?:[❯›>»→➜▶▸➤λ]{1,3}|[╰└┗╚][─━═╌]+[❯›>]?|\w{1,12} ?[>❯›])(?:\s|$)/;
const MAX_HEADER_ROWS = 8;
const MAX_FOOTER_ROWS = 12;

const getIndent = (text: string): number => text.search(/\S/);

/** Returns the index after the prompt and its space. A symbol at or after the caret is text. */
function findPromptEnd(pattern: RegExp, text: string, caretIndex: number): number | undefined {
  const prompt = pattern.exec(text)?.[0].trimEnd();
  return prompt && prompt.length < caretIndex && !SELECTED_CHOICE.test(text) ? prompt.length + 1 : undefined;
}

function findBorderRow(scan: ScreenScan, from: number, step: 1 | -1, maxRows: number): number | undefined {
  for (let y = from; Math.abs(y - from) < maxRows && y >= 0 && y < scan.height; y += step)
    if (isBorderRow(scan.getLine(y))) return y;
  return undefined;
}

/** Finds the row with the prompt at or above the caret. The rows of a draft are indented at least as far as its text. */
function findPromptRow(
  getText: (y: number) => string | undefined,
  caret: Caret,
  pattern: RegExp,
): { first: number; textStart: number } | undefined {
  let promptRow: { first: number; textStart: number } | undefined;
  let minIndent = Infinity;
  for (let y = caret.y; y >= 0 && minIndent > 1; y--) {
    const text = getText(y);
    if (text === undefined || (text === '' && promptRow)) break;
    if (text === '') {
      if (y === caret.y) minIndent = caret.index;
      continue;
    }
    const textStart = findPromptEnd(pattern, text, y === caret.y ? caret.index : Infinity);
    if (textStart !== undefined && textStart <= minIndent) promptRow = { first: y, textStart };
    minIndent = Math.min(minIndent, getIndent(text));
  }
  return promptRow;
}

function matchSideFrame(scan: ScreenScan, caret: Caret, sidePrefix: string): InputBox | undefined {
  if (caret.index < sidePrefix.length) return undefined;
  const getText = (y: number): string | undefined => {
    const line = scan.getLine(y);
    if (!line.startsWith(sidePrefix)) return undefined;
    return (' '.repeat(sidePrefix.length) + line.slice(sidePrefix.length).replace(/[│┃║╎┆┊|]$/, '')).trimEnd();
  };
  let [frameTop, frameBottom] = [caret.y, caret.y + 1];
  while (getText(frameTop - 1) !== undefined) frameTop--;
  while (getText(frameBottom) !== undefined) frameBottom++;
  // Columns beyond the lower border belong to a sidebar.
  const isClosed = isBorderRow(scan.getLine(frameBottom));
  const rightEdge = isClosed
    ? /^\s*\S+$|^\s*[\u2500-\u259f]+(?= {2})/.exec(scan.getLine(frameBottom))?.[0].length
    : undefined;
  const hasText = (y: number): boolean => !!getText(y)?.slice(0, rightEdge).trim();
  let firstText = frameTop;
  while (firstText < caret.y && !hasText(firstText)) firstText++;
  const promptRow = findPromptRow(getText, caret, FRAMED_PROMPT);
  const first = promptRow?.first ?? firstText;
  let end = caret.y + 1;
  while (end < frameBottom && hasText(end)) end++;
  const textStart =
    promptRow?.textStart ?? Math.min(hasText(first) ? getIndent(getText(first) ?? '') : Infinity, caret.index);
  return {
    shape: {},
    first,
    end,
    top: isBorderRow(scan.getLine(frameTop - 1)) ? frameTop - 1 : frameTop,
    bottom: isClosed && end === frameBottom ? end + 1 : end,
    rightEdge,
    structure: { frame: 'side', hasHeader: first > firstText, textStart, marginEnd: textStart, caret },
  };
}

/** Whether row `y` has one background from its text to the middle of the screen or beyond. */
function isBand(scan: ScreenScan, y: number): boolean {
  const row = scan.getRow(y);
  const indent = Math.max(getIndent(scan.getLine(y)), 0);
  const background = getBackgroundAt(row, indent);
  return (
    background !== '' &&
    background !== 'inverse' &&
    background === getBackgroundAt(row, Math.max(scan.width >> 1, indent + 8))
  );
}

function matchPromptRows(scan: ScreenScan, caret: Caret): InputBox | undefined {
  const getText = (y: number): string | undefined =>
    y !== caret.y && isBorderRow(scan.getLine(y)) && !BARE_PROMPT.test(scan.getLine(y)) ? undefined : scan.getLine(y);
  for (const pattern of [FRAMED_PROMPT, BARE_PROMPT]) {
    const promptRow = findPromptRow(getText, caret, pattern);
    if (!promptRow) continue;
    const { first, textStart } = promptRow;
    let end = caret.y + 1;
    while (getIndent(getText(end) ?? '') >= textStart) end++;
    const topBorder = findBorderRow(scan, first - 1, -1, MAX_HEADER_ROWS);
    const bottomBorder = findBorderRow(scan, end, 1, MAX_HEADER_ROWS);
    const isUnderBorder = topBorder === first - 1 || (topBorder === first - 2 && scan.getLine(first - 1) === '');
    const isBetweenRules = topBorder !== undefined && bottomBorder !== undefined;
    const frame = isUnderBorder && isBetweenRules ? 'rules' : isBand(scan, first) ? 'band' : 'none';
    if (frame === 'none' && !BARE_PROMPT.test(scan.getLine(first))) continue;
    // A prompt that is a corner continues the status row above it.
    const isCorner = /^\s*[╰└┗╚]/.test(scan.getLine(first));
    if (isCorner && scan.getLine(first - 1) === '') continue;
    return {
      shape: {},
      first,
      end: frame === 'rules' ? (bottomBorder as number) : end,
      top: isUnderBorder ? (topBorder as number) : Math.max(first - Number(isCorner), 0),
      bottom: frame === 'rules' ? (bottomBorder as number) + 1 : end,
      structure: { frame, hasHeader: isBetweenRules && !isUnderBorder, textStart, marginEnd: textStart, caret },
    };
  }
  return undefined;
}

/** Matches a box that has no prompt, which takes two rules or a background to recognise. */
function matchPlainRows(scan: ScreenScan, caret: Caret): InputBox | undefined {
  const { y } = caret;
  const [top, lowerBorder] = [
    findBorderRow(scan, y - 1, -1, scan.height),
    findBorderRow(scan, y + 1, 1, MAX_FOOTER_ROWS),
  ];
  if (top !== undefined && lowerBorder !== undefined) {
    const textStart = Math.min(getIndent(scan.getLine(top)), caret.index);
    const structure = { frame: 'rules', hasHeader: false, textStart, marginEnd: textStart, caret } as const;
    return { shape: {}, first: top + 1, end: lowerBorder, top, bottom: lowerBorder + 1, structure };
  }
  let [first, end] = [y, y + 1];
  const isInBand = (row: number): boolean => row >= 0 && row < scan.height && isBand(scan, row);
  if (!isInBand(y)) return undefined;
  while (isInBand(first - 1) && scan.getLine(first - 1)) first--;
  while (isInBand(end) && scan.getLine(end)) end++;
  // A background that goes on for more than a row of padding is the screen's own.
  if (isInBand(first - 2) || isInBand(end + 1)) return undefined;
  const structure = { frame: 'band', hasHeader: false, textStart: 0, marginEnd: 0, caret } as const;
  return { shape: {}, first, end, top: first, bottom: end, structure };
}

/** Returns the input box that contains `caret`, if there is one. */
export function matchBoxAtCaret(scan: ScreenScan, caret: Caret): InputBox | undefined {
  const line = scan.getLine(caret.y);
  const sidePrefix = SIDE_BORDER.exec(line)?.[0];
  if (sidePrefix) return matchSideFrame(scan, caret, sidePrefix);
  if (isBorderRow(line) && !BARE_PROMPT.test(line)) return undefined;
  const promptBox = matchPromptRows(scan, caret);
  return promptBox ?? matchPlainRows(scan, caret);
}

export function findBoxByCaret(scan: ScreenScan): InputBox | undefined {
  for (const caret of listCarets(scan)) {
    const box = matchBoxAtCaret(scan, caret);
    if (box) return box;
  }
  return undefined;
}

/**
 * Finds a box that shows no caret: the lowest row that starts with `echoPrefix`, after which typed text has appeared
 * before, or that has a prompt and borders above and below.
 */
export function findBoxWithoutCaret(scan: ScreenScan, echoPrefix: string | undefined): InputBox | undefined {
  for (let y = scan.end - 1, textRowCount = 0; y >= 0 && textRowCount <= MAX_FOOTER_ROWS; y--) {
    const line = scan.getLine(y);
    if (line) textRowCount++;
    if (echoPrefix && `${line} `.startsWith(echoPrefix)) {
      const textStart = echoPrefix.length;
      const structure = { frame: 'none', hasHeader: false, textStart, marginEnd: textStart } as const;
      return { shape: {}, first: y, end: y + 1, top: y, bottom: y + 1, structure };
    }
    if (!isBorderRow(scan.getLine(y - 1)) || !BARE_PROMPT.test(line.replace(SIDE_BORDER, ''))) continue;
    const box = matchBoxAtCaret(scan, { y, index: line.length + 1 });
    if (box?.structure && box.first === y && box.bottom > box.end)
      return { ...box, structure: { ...box.structure, caret: undefined } };
  }
  return undefined;
}
