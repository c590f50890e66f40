import type { State } from '../protocol/status.ts';
import { type InputKind, PASTE_DELIMITER } from './keys.ts';
import { findBoxByCaret, findBoxWithoutCaret, matchBoxAtCaret } from './screen/box-structure.ts';
import type { Caret } from './screen/caret.ts';
import { DraftColours, extractDraft } from './screen/draft.ts';
import { Excerpt, matchesGate } from './screen/gates.ts';
import { findInputBox, type InputBox } from './screen/input-box.ts';
import { isDialogCue } from './screen/live-dialog.ts';
import { type BoxFinder, listRowRange, type ScreenScan } from './screen/screen-scan.ts';
import { findDialogShape, isTextField } from './screen/shapes.ts';

const MIN_ECHO_LENGTH = 4;
const MAX_ECHO_LENGTH = 24;

/** What stays the same while a box moves, is resized or changes its mode. */
const getSignature = ({ structure }: InputBox): string =>
  structure ? `${structure.frame}${structure.hasHeader ? ' with header' : ''}` : 'manifest';

/**
 * Finds one agent's input box on successive screens. A dialog or a menu can have a text field with the structure of a
 * box, so a box that differs from the previous one counts only if nothing else explains it.
 */
export class BoxTracker implements BoxFinder {
  readonly colours = new DraftColours();
  state: State = 'unknown';
  /** Whether a menu that the user requested may be on the screen. */
  isMenuExpected = false;
  /** Set for an agent behind a wrapper, where a different box may be the prompt of a remote shell. */
  requiresSameBox = false;
  /** The start of the text that was typed since any other key. */
  typedText = '';
  private signature: string | undefined;
  private lastCaret: { caret: Caret; line: string; box: InputBox } | undefined;
  private echoPrefix: string | undefined;

  get hasSeenBox(): boolean {
    return this.signature !== undefined;
  }

  /** Call before the input has had any effect on the screen. */
  recordInput(kind: InputKind, data: string, createScan: () => ScreenScan): void {
    if (kind === 'report') return;
    const mayMoveCaret = kind === 'navigation' || kind === 'other';
    // Reading the draft records the colours of typed and suggested text while the caret still separates them.
    if (!this.colours.mayHaveMovedCaret && (mayMoveCaret || (kind === 'text' && !this.typedText)))
      createScan().readDraft();
    if (mayMoveCaret && this.state !== 'blocked') this.colours.mayHaveMovedCaret = true;
    if (kind === 'enter') this.colours.mayHaveMovedCaret = false;
    if (kind === 'text')
      this.typedText = (this.typedText + data.replace(PASTE_DELIMITER, '')).slice(0, MAX_ECHO_LENGTH);
    else this.typedText = '';
  }

  findBox(scan: ScreenScan): InputBox | undefined {
    const box = findInputBox(scan, scan.manifest?.input ?? []) ?? this.findBoxByStructure(scan);
    if (!box) return undefined;
    // Text that has just been typed can grow the box until its borders leave the screen.
    if (!this.typedText || !this.hasSeenBox) this.signature = getSignature(box);
    const caret = box.structure?.caret;
    if (caret) this.lastCaret = { caret, line: scan.getLine(caret.y), box };
    if (this.colours.mayHaveMovedCaret && this.state === 'working' && extractDraft(scan, box, this.colours) === '')
      this.colours.mayHaveMovedCaret = false;
    return box;
  }

  private findBoxByStructure(scan: ScreenScan): InputBox | undefined {
    if (this.signature === 'manifest' && matchesDialogRule(scan)) return undefined;
    const caretBox = findBoxByCaret(scan);
    const isUsualBox = caretBox && getSignature(caretBox) === this.signature && !isTextField(scan, caretBox, false);
    // A caret that the program has drawn stays on the screen when a dialog opens below it.
    const mayHaveDialogBelow =
      caretBox && !scan.cursor.visible && this.state !== 'idle' && hasChoiceBelow(scan, caretBox);
    if (isUsualBox && !mayHaveDialogBelow) return caretBox;
    if (!caretBox && !this.hasSeenBox) this.learnEchoPrefix(scan);
    const box = caretBox ?? this.findBoxAtLastCaret(scan) ?? findBoxWithoutCaret(scan, this.echoPrefix);
    if (!box) return undefined;
    const isDifferent = this.hasSeenBox && getSignature(box) !== this.signature;
    if (caretBox && this.state === 'idle' && this.typedText && !this.isMenuExpected) return box;
    if (isDifferent && (this.isMenuExpected || this.requiresSameBox)) return undefined;
    return isPartOfDialog(scan, box, isDifferent) ? undefined : box;
  }

  /** A caret can blink, or be hidden while the pane is not focused. */
  private findBoxAtLastCaret(scan: ScreenScan): InputBox | undefined {
    const { lastCaret } = this;
    if (!lastCaret || scan.cursor.visible || scan.getLine(lastCaret.caret.y) !== lastCaret.line) return undefined;
    const box = matchBoxAtCaret(scan, lastCaret.caret);
    const isSameBox =
      box && (['top', 'first', 'end', 'bottom'] as const).every((key) => box[key] === lastCaret.box[key]);
    return isSameBox && getSignature(box) === this.signature ? box : undefined;
  }

  private learnEchoPrefix(scan: ScreenScan): void {
    const text = this.typedText.split('\n', 1)[0]?.trim() ?? '';
    if (text.length < MIN_ECHO_LENGTH) return;
    for (let y = scan.end - 1; y >= 0; y--) {
      const prefix = scan.getLine(y).slice(0, Math.max(scan.getLine(y).indexOf(text), 0));
      // Digits before the text are an editor's line number.
      if (!/[^\s\d]/.test(prefix) || prefix.trim().length > MAX_ECHO_LENGTH) continue;
      this.echoPrefix = prefix;
      return;
    }
  }
}

/** `scan` has no box yet, so its rules and shapes read the screen as if `box` were not one. */
function isPartOfDialog(scan: ScreenScan, box: InputBox, isDifferent: boolean): boolean {
  if (isTextField(scan, box, isDifferent)) return true;
  if (matchesDialogRule(scan)) return true;
  const dialog = findDialogShape(scan);
  if (!dialog) return false;
  if (!dialog.menu) return isDifferent || !box.structure?.caret;
  // A menu above the box is a quotation, or a dialog beside which the box stays active.
  return dialog.menu.end > box.first && (isDifferent || dialog.menu.first <= box.first || dialog.menu.first >= box.end);
}

const matchesDialogRule = (scan: ScreenScan): boolean =>
  !!scan.manifest?.rules.some(
    (rule) =>
      (rule.state === 'blocked' || rule.skip_state_update) &&
      rule.input_box === false &&
      matchesGate(rule, new Excerpt(scan, rule)),
  );

const hasChoiceBelow = (scan: ScreenScan, { end }: InputBox): boolean =>
  listRowRange(end, scan.end).some((y) => isDialogCue(scan.getLine(y)));
