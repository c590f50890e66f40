/** Detects work by how the screen changes: an animated indicator, or a transcript that keeps growing. */
import type { State } from '../protocol/status.ts';
import { isSameRow, sliceRow } from '../screen/cells.ts';
import { getSymbols, getWords, Indicator, TIMER_TIMEOUT_MS } from './indicator.ts';
import type { InputKind } from './keys.ts';
import { findTextEnd, type ScreenScan } from './screen/screen-scan.ts';
import { INTERRUPT_HINT, PROGRESS_LABEL, SPINNER_GLYPH } from './screen/wording.ts';
import { REPAINT_MS, TranscriptGrowth } from './transcript-growth.ts';

export interface Activity {
  id: 'animation' | 'growing-transcript';
  /** The rows that changed; empty for the title. */
  rows: number[];
  /** The time at which this evidence lapses unless the screen changes again. */
  expiresMs: number;
  hasInterruptHint?: boolean;
  /** An animation has been seen, not only a row that looks like one. */
  isRunning?: boolean;
}

const TURN_START_MS = 2500;
/** How long a spinner that is part of the box or its footer, and so cannot be a quotation, may stand still. */
const FROZEN_TIMEOUT_MS = 30_000;
const MAX_INDICATORS = 16;
/** If more rows than this change at once, the screen has scrolled, and only the lowest are examined. */
const MAX_EXAMINED_ROWS = 12;
const MIN_ECHO_LENGTH = 10;
const TOP_ROW_COUNT = 3;
const SHARED_PREFIX_LENGTH = 6;
const ELAPSED_TIME = /\d ?s\b/;
const TITLE_SPINNER = /^(?:\S )?[\u2801-\u28ff◐◑◒◓]/;
const PROMPT_GLYPH = /^\s*[│┃║]?\s*[^\s\p{L}\d](?= |$)/u;
/** Stands for the text of the input box, which the user changes. */
const PROMPT_WORDS = 'ǃprompt';

const TITLE_SPINNING = 'ǃspinning';

const getDigits = (line: string): string => line.replace(/\D/g, '');

export class ActivityTracker {
  /** The rows that the last observation added, apart from new frames of an indicator. */
  newLines: string[] = [];
  private hasSubmitted = false;
  private lines: string[] = [];
  private readonly indicators = new Map<string, Indicator>();
  readonly growth = new TranscriptGrowth();
  private submittedWords = '';
  private wordsAtSubmit: Set<string> | undefined;
  private wasTitleSpinning = false;
  private footerRow = 0;
  /** A busy agent can take seconds to react to Enter. */
  private isAwaitingPaint = false;
  private turnStartMs = -Infinity;
  private lastAnimationMs = -Infinity;
  private lastWorkMs = -Infinity;
  private lastRuleWorkMs = -Infinity;

  /** Whether `line` is the start of the last prompt. */
  isEcho(line: string): boolean {
    const words = getWords(line);
    return words.length >= MIN_ECHO_LENGTH && this.submittedWords.startsWith(words);
  }

  isTurnStarting(nowMs: number): boolean {
    return nowMs - this.turnStartMs < TURN_START_MS;
  }

  /** Whether a rule has shown work since the last prompt or answer. */
  get hasRuleShownWork(): boolean {
    return this.lastRuleWorkMs >= this.turnStartMs;
  }

  recordSubmit(text: string, state: State, nowMs: number): void {
    this.hasSubmitted = true;
    this.submittedWords = getWords(text);
    this.turnStartMs = nowMs;
    this.isAwaitingPaint = true;
    if (state !== 'idle') return;
    this.wasTitleSpinning = this.lines.at(-1) === TITLE_SPINNING;
    this.wordsAtSubmit = new Set(this.lines.map(getWords));
    for (const indicator of this.indicators.values())
      indicator.isAmbient = indicator.isRunning && indicator.expiresMs > nowMs;
  }

  recordInput(kind: InputKind, state: State, nowMs: number): void {
    // The last turn is over, so the changes that typed text causes in the box are not its animation.
    if (state === 'idle' && kind === 'text' && this.lastWorkMs > this.turnStartMs)
      this.turnStartMs = this.lastWorkMs = -Infinity;
    if (state === 'blocked' && kind !== 'navigation' && this.hasSubmitted) this.turnStartMs = nowMs;
    else if (state !== 'working' || kind === 'navigation' || kind === 'other') this.growth.recordRepaint(nowMs);
  }

  /** A cheaper `observe` for a screen on which a rule already shows work: it does not follow indicators. */
  observeDuringWork(scan: ScreenScan, nowMs: number): void {
    const previousLines = this.lines;
    const lines = readLines(scan);
    this.lines = lines;
    const end = scan.box?.top ?? scan.height;
    this.newLines = [];
    this.lastRuleWorkMs = nowMs;
    this.lastWorkMs = nowMs;
    this.isAwaitingPaint = false;
    for (let y = 0; y < end; y++) {
      const [line = '', previousLine = ''] = [lines[y], previousLines[y]];
      if (line === previousLine) continue;
      const isFrame = line.length === previousLine.length && SPINNER_GLYPH.test(line);
      if (!isFrame && !previousLines.includes(line)) this.newLines.push(line);
    }
    const isScrollingOut =
      this.newLines.length > 0 && lines.slice(0, TOP_ROW_COUNT).some((line) => SPINNER_GLYPH.test(line));
    if (isScrollingOut) this.growth.recordAddition(end - 1, nowMs);
    else if (this.newLines.length > 0) this.growth.endRun();
    else this.growth.endRunIfPaused(nowMs);
  }

  /** Compares the screen with the previous observation. */
  observe(scan: ScreenScan, nowMs: number): void {
    const lines = readLines(scan);
    const previousLines = this.lines;
    this.lines = lines;
    this.footerRow = scan.box?.end ?? scan.height;
    const addedRows: number[] = [];
    const removedLines: string[] = [];
    for (let y = Math.max(lines.length, previousLines.length) - 1; y >= 0; y--) {
      const [line, previousLine] = [lines[y], previousLines[y]];
      if (line === previousLine) continue;
      if (line && !previousLines.includes(line)) addedRows.push(y);
      if (previousLine && removedLines.length < MAX_EXAMINED_ROWS && !lines.includes(previousLine))
        removedLines.push(previousLine);
    }
    if (this.isAwaitingPaint && addedRows.length > 0) [this.turnStartMs, this.isAwaitingPaint] = [nowMs, false];
    this.newLines = addedRows.slice(MAX_EXAMINED_ROWS).map((y) => lines[y] as string);
    if (addedRows.length === 0) return;
    const removedWords = removedLines.map(getWords);
    let grownRow: number | undefined;
    for (const y of addedRows.slice(0, MAX_EXAMINED_ROWS)) {
      const line = lines[y] as string;
      const words = getWords(line);
      const previousLine = removedLines[removedWords.indexOf(words)];
      if (previousLine === undefined || !this.indicators.get(words)?.isAnimated) this.newLines.push(line);
      const isIndicator =
        previousLine === undefined
          ? this.recordNewRow(words, y, removedWords, nowMs)
          : this.recordChangedRow(words, y, previousLine, nowMs);
      const hasNewText = previousLine === undefined || getDigits(line) !== getDigits(previousLine);
      if (!isIndicator && words && hasNewText && y < (scan.box?.top ?? scan.height)) grownRow ??= y;
    }
    if (grownRow !== undefined) this.growth.recordAddition(grownRow, nowMs);
    if (addedRows.some((y) => y >= (scan.box?.bottom ?? Infinity) && y < scan.height))
      this.growth.recordFooterChange(nowMs);
  }

  /** Growth counts only while nothing else shows work, so that the end of an indicator is the end of the turn. */
  recordOtherEvidence(nowMs: number): void {
    this.lastWorkMs = nowMs;
    const isScrollingOut = this.indicators
      .values()
      .some(({ y, isRunning, changedAtMs }) => y < TOP_ROW_COUNT && isRunning && nowMs - changedAtMs < REPAINT_MS);
    if (!isScrollingOut) this.growth.endRun();
  }

  /** With `requiresHint`, only an indicator that offers an interrupt counts. */
  findAnimation(scan: ScreenScan, state: State, requiresHint: boolean, nowMs: number): Activity | undefined {
    const wasWorking = this.hasSubmitted && nowMs - this.lastWorkMs < TIMER_TIMEOUT_MS;
    const isInTurn = state === 'working' || wasWorking || this.isTurnStarting(nowMs);
    if (isInTurn && !requiresHint) this.sampleColours(scan, nowMs);
    let activity: Activity | undefined;
    for (const indicator of this.indicators.values()) {
      const y = indicator.isAmbient ? -1 : this.lines.lastIndexOf(indicator.line);
      if (y < 0) continue;
      const { hasInterruptHint, isRunning } = indicator;
      const isEvidence = isInTurn
        ? isRunning || indicator.isExpected
        : isRunning && (hasInterruptHint || (indicator.isSpinner && this.hasSubmitted));
      if (!isEvidence || (requiresHint && !hasInterruptHint)) continue;
      const expiresMs = this.getExpiryMs(scan, indicator, y);
      if (expiresMs > nowMs && (!activity?.isRunning || (isRunning && hasInterruptHint)))
        activity = { id: 'animation', rows: y < scan.height ? [y] : [], expiresMs, hasInterruptHint, isRunning };
    }
    if (!activity && isInTurn) activity = this.findFooterHint(scan);
    const hasTitleSpinner = isInTurn && !requiresHint && this.lines.at(-1) === TITLE_SPINNING && !this.wasTitleSpinning;
    return activity ?? (hasTitleSpinner ? { id: 'animation', rows: [], expiresMs: Infinity } : undefined);
  }

  findGrowth(state: State, nowMs: number): Activity | undefined {
    if (state !== 'working' && !this.hasSubmitted) return undefined;
    const { expiresMs, y } = this.growth;
    return expiresMs > nowMs ? { id: 'growing-transcript', rows: [y], expiresMs } : undefined;
  }

  private findFooterHint(scan: ScreenScan): Activity | undefined {
    for (let y = this.footerRow; y < scan.height; y++) {
      const hint = INTERRUPT_HINT.exec(scan.getLine(y))?.[0];
      // A menu's footer also offers to cancel.
      if (hint && !/cancel/i.test(hint) && this.wordsAtSubmit?.has(getWords(scan.getLine(y))) === false)
        return { id: 'animation', rows: [y], expiresMs: Infinity, hasInterruptHint: true };
    }
    return undefined;
  }

  private getExpiryMs(scan: ScreenScan, indicator: Indicator, y: number): number {
    const { hasInterruptHint, isExpected, hasChanged, changedAtMs, expiresMs } = indicator;
    // An answer cannot print below the box, so a hint there needs no animation.
    if (isExpected && hasInterruptHint && scan.box && y >= scan.box.end) return Infinity;
    if (indicator.isSpinner && indicator.isRunning && scan.box && y >= scan.box.top)
      return changedAtMs + FROZEN_TIMEOUT_MS;
    const hasNeverAnimated = this.lastAnimationMs === -Infinity;
    // A summary such as `Done in 0s` looks like a timer that has just started.
    const isLabel = hasInterruptHint || /…|\.\./.test(indicator.line);
    if (isExpected && isLabel && !hasChanged && hasNeverAnimated && y === findLastTextRow(scan)) return Infinity;
    // A row that later text has followed is finished as soon as it stands still.
    if (!indicator.canStall && hasChanged && y < findLastTextRow(scan) - 1)
      return Math.min(expiresMs, changedAtMs + REPAINT_MS);
    if (hasInterruptHint || indicator.isSpinner || indicator.isAnimated) return expiresMs;
    // A timer or a label can stay on the screen after the turn, so an animation that ran beside it overrules it.
    return changedAtMs <= this.lastAnimationMs + REPAINT_MS && this.lastAnimationMs > this.turnStartMs ? 0 : expiresMs;
  }

  /** Returns whether the row is an indicator. */
  private recordChangedRow(words: string, y: number, previousLine: string, nowMs: number): boolean {
    const line = this.lines[y] as string;
    const symbols = getSymbols(line);
    const [text, previousText] = [line, previousLine].map((row) => row.slice(0, findTextEnd(row))) as [string, string];
    // Streamed text is appended. So are the dots of an animated ellipsis, but one at a time.
    if (text.startsWith(previousText) && (text.length > previousText.length + 1 || !text.endsWith('.'))) {
      if (this.indicators.has(words)) this.updateIndicator(words, y, nowMs);
      return false;
    }
    const isFrame = symbols !== getSymbols(previousLine);
    const isTick = !isFrame && ELAPSED_TIME.test(line) && getDigits(line) !== getDigits(previousLine);
    if (!isFrame && !isTick && !this.indicators.has(words)) return false;
    const indicator = this.updateIndicator(words, y, nowMs);
    if (isTick) indicator.recordTick(nowMs);
    if (isFrame) this.recordFrame(indicator, symbols, nowMs);
    if (line.search(/\p{L}/u) !== previousLine.search(/\p{L}/u)) indicator.isConfirmed = false;
    return isFrame || isTick || indicator.isRunning;
  }

  /** Returns whether the row is an indicator: one whose words have changed, or one that appears as a turn starts. */
  private recordNewRow(words: string, y: number, removedWords: string[], nowMs: number): boolean {
    const line = this.lines[y] as string;
    const isSpinner = SPINNER_GLYPH.test(line);
    for (const previousWords of removedWords) {
      const indicator = this.indicators.get(previousWords);
      if (!indicator?.isRunning || indicator.expiresMs < nowMs) continue;
      const hasSameStart =
        words.length > SHARED_PREFIX_LENGTH && previousWords.startsWith(words.slice(0, SHARED_PREFIX_LENGTH));
      const isInPlace = Math.abs(y - indicator.y) <= 1;
      const hasInterruptHint = INTERRUPT_HINT.test(line);
      // A status row that gains or loses a message, as during a retry, keeps its row and its hint.
      const isReworded =
        isInPlace && hasInterruptHint && indicator.hasInterruptHint && isSpinner === indicator.isSpinner;
      if (!isReworded && (indicator.isSpinner ? !isSpinner || !isInPlace : !hasSameStart)) continue;
      if (indicator.hasInterruptHint && !hasInterruptHint) continue;
      this.indicators.delete(previousWords);
      this.indicators.set(words, indicator);
      this.updateIndicator(words, y, nowMs).isConfirmed = false;
      return true;
    }
    // A row that appears as a rule stops matching is the summary of a short turn, which may have a spinner's glyph.
    if (this.hasRuleShownWork) return false;
    const isTitle = y === this.lines.length - 1;
    if (isTitle || !this.isTurnStarting(nowMs) || this.lastAnimationMs > this.turnStartMs) return false;
    if (
      (words !== '' && this.submittedWords.includes(words)) ||
      !(isSpinner || INTERRUPT_HINT.test(line) || PROGRESS_LABEL.test(line))
    )
      return false;
    this.indicators.delete(words);
    this.updateIndicator(words, y, nowMs).isExpected = true;
    return true;
  }

  /** Some indicators animate only their colours: a known one, the prompt glyph, or the row above the box. */
  private sampleColours(scan: ScreenScan, nowMs: number): void {
    const rows = new Set([findLastTextRow(scan), scan.box?.first ?? -1]);
    for (const { line, isRunning } of this.indicators.values()) if (isRunning) rows.add(this.lines.lastIndexOf(line));
    for (const y of rows) {
      const line = this.lines[y];
      if (!line || y >= scan.height) continue;
      const indicator = this.updateIndicator(getWords(line), y, nowMs);
      const row =
        y === scan.box?.first ? sliceRow(scan.getRow(y), 0, line.length - PROMPT_WORDS.length) : scan.getRow(y);
      const { sampledRow, changedAtMs } = indicator;
      if (sampledRow && changedAtMs < nowMs && !isSameRow(sampledRow, row))
        this.recordFrame(indicator, undefined, nowMs);
      indicator.sampledRow = row;
    }
  }

  private recordFrame(indicator: Indicator, symbols: string | undefined, nowMs: number): void {
    indicator.recordFrame(symbols, nowMs);
    if (indicator.isAnimated && !indicator.isAmbient) this.lastAnimationMs = nowMs;
  }

  /** Returns the indicator with `words`, moved to row `y`. The least recently used one is dropped. */
  private updateIndicator(words: string, y: number, nowMs: number): Indicator {
    const line = this.lines[y] as string;
    const indicator = this.indicators.get(words) ?? new Indicator(line, y, nowMs);
    if (indicator.line !== line) indicator.sampledRow = undefined;
    indicator.line = line;
    indicator.y = y;
    indicator.isTransient = y < this.lines.length - 1 && this.wordsAtSubmit?.has(words) === false;
    indicator.isInFooter = y >= this.footerRow;
    this.indicators.delete(words);
    this.indicators.set(words, indicator);
    if (this.indicators.size > MAX_INDICATORS) this.indicators.delete(this.indicators.keys().next().value as string);
    return indicator;
  }
}

/** Returns the rows of the screen and then the title. Of the input box's text rows, only the prompt glyph is kept. */
function readLines(scan: ScreenScan): string[] {
  const { box, height } = scan;
  const lines: string[] = [];
  for (let y = 0; y < height; y++) lines.push(box && y >= box.first && y < box.end ? '' : scan.getLine(y));
  if (box) lines[box.first] = (PROMPT_GLYPH.exec(scan.getLine(box.first))?.[0] ?? '') + PROMPT_WORDS;
  // A spinner in the title is read without a comparison.
  lines.push(TITLE_SPINNER.test(scan.screen.title) ? TITLE_SPINNING : scan.screen.title);
  return lines;
}

/** Returns the last row with a letter above the input box, or -1. */
function findLastTextRow(scan: ScreenScan): number {
  let y = (scan.box?.top ?? scan.end) - 1;
  while (y >= 0 && !/\p{L}/u.test(scan.getLine(y))) y--;
  return y;
}
