/** Compares what an agent shows with the text that was pasted into it. */

/**
 * - `complete`: the end of the text, or a placeholder such as "[Pasted 40 lines]", is shown.
 * - `partial`: only some other part of the text is shown.
 */
export type Echo = 'complete' | 'partial' | 'absent';

const TAIL_LENGTH = 24;
// A text of this length fits into any input box, so all of it must be visible.
const SHORT_TEXT_LENGTH = 40;
const PASTE_PLACEHOLDER = /\bpast(?:e|ed)\b|\d+ (?:lines?|char(?:acter)?s)\b/gi;

/** Removes what wrapping, borders and input modes add or consume. */
const stripLayout = (text: string): string => text.normalize('NFC').replace(/[^\p{L}\p{N}]+/gu, '');

const countOccurrences = (text: string, part: string): number => text.split(part).length - 1;
const countPlaceholders = (text: string): number => text.match(PASTE_PLACEHOLDER)?.length ?? 0;

export class PasteEcho {
  private readonly content: string;
  private readonly tail: string;

  /** `previousScreen` is the screen's text before the paste. */
  constructor(
    private readonly text: string,
    private readonly previousScreen: string,
  ) {
    this.content = stripLayout(text);
    const isShort = text.length <= SHORT_TEXT_LENGTH && !text.includes('\n');
    this.tail = isShort ? this.content : this.content.slice(-TAIL_LENGTH);
  }

  /** `draft` is the text in the input box, which was empty before the paste, or undefined if no box is visible. */
  classify(draft: string | undefined, screen: string): Echo {
    if (!draft) {
      // A dim placeholder is not part of the draft.
      if (countPlaceholders(screen) > countPlaceholders(this.previousScreen)) return 'complete';
      return draft === undefined && this.hasAppeared(screen) ? 'complete' : 'absent';
    }
    const shownContent = stripLayout(draft);
    if (shownContent.includes(this.tail)) return 'complete';
    // A placeholder may be only a symbol and a number, and that number may occur in the text.
    const isPlaceholder = /^\d+$/.test(shownContent) && /#\d/.test(draft) && !this.text.includes(draft.trim());
    return isPlaceholder || !this.content.includes(shownContent) ? 'complete' : 'partial';
  }

  private hasAppeared(screen: string): boolean {
    const count = (lines: string): number =>
      this.tail ? countOccurrences(stripLayout(lines), this.tail) : countOccurrences(lines, this.text.trim());
    return count(screen) > count(this.previousScreen) || (count(screen) > 0 && this.hasScrolled(screen));
  }

  /** An earlier copy of the text may have left the screen as the new one appeared. */
  private hasScrolled(screen: string): boolean {
    return screen.slice(0, screen.indexOf('\n')) !== this.previousScreen.slice(0, this.previousScreen.indexOf('\n'));
  }
}
