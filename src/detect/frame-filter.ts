import type { ScreenView } from '../screen/view.ts';
import { isDialogCue } from './screen/live-dialog.ts';
import { SPINNER_GLYPH } from './screen/wording.ts';
import type { Evaluation } from './status-evaluator.ts';

/** A skipped change is read no later than this after the last full scan. */
const MAX_SKIP_MS = 240;
const INPUT_EFFECT_MS = 400;

const isWordCharacter = (code: number): boolean => code === 32 || ((code | 32) >= 97 && (code | 32) <= 122);

function differsOnlyInSymbols(a: string, b: string): boolean {
  if (a.length !== b.length) return false;
  for (let index = 0; index < a.length; index++) {
    const [codeA, codeB] = [a.charCodeAt(index), b.charCodeAt(index)];
    if (codeA !== codeB && (isWordCharacter(codeA) || isWordCharacter(codeB))) return false;
  }
  return true;
}

/** Most of a busy agent's output is the next frame of a spinner or more of an answer, and needs no full scan. */
export class FrameFilter {
  /** The time of the next full scan. */
  dueMs = -Infinity;
  private inputAtMs = -Infinity;
  private title = '';
  private transcriptEnd = 0;
  private readonly texts: string[] = [];

  constructor(private readonly screen: ScreenView) {}

  recordInput(nowMs: number): void {
    this.inputAtMs = nowMs;
    this.dueMs = -Infinity;
  }

  /** `stableEvaluation` is absent if the status may be about to change. `dueMs` is the scan's own deadline. */
  recordScan(stableEvaluation: Evaluation | undefined, nowMs: number, dueMs: number): void {
    const { state, rule } = stableEvaluation?.reading ?? {};
    // A key can move a dialog's selection by changing only a symbol or a colour.
    const isWaiting = (state === 'blocked' || state === 'unknown') && stableEvaluation?.scan.manifest !== undefined;
    const canSkip = rule?.state === 'working' || (isWaiting && nowMs - this.inputAtMs > INPUT_EFFECT_MS);
    this.dueMs = canSkip ? Math.min(nowMs + MAX_SKIP_MS, dueMs) : -Infinity;
    if (!canSkip) return;
    this.transcriptEnd = state === 'working' ? (stableEvaluation?.scan.box?.top ?? 0) : 0;
    this.title = this.screen.title;
    this.texts.length = this.screen.rows;
    for (let y = 0; y < this.texts.length; y++) this.texts[y] = this.screen.getText(y);
  }

  /** Whether only symbols, digits, colours and a transcript without choices have changed since the last full scan. */
  canSkipScan(nowMs: number): boolean {
    if (nowMs >= this.dueMs - 1) return false;
    const { title } = this.screen;
    if (title !== this.title && !(SPINNER_GLYPH.test(title) && differsOnlyInSymbols(title, this.title))) return false;
    for (let y = this.texts.length - 1; y >= 0; y--) {
      const [text, previousText] = [this.screen.getText(y), this.texts[y] as string];
      if (text === previousText || differsOnlyInSymbols(text, previousText)) continue;
      if (y >= this.transcriptEnd || (!this.texts.includes(text) && isDialogCue(text))) return false;
    }
    return true;
  }
}
