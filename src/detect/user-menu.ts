import type { State } from '../protocol/status.ts';
import type { ScreenScan } from './screen/screen-scan.ts';

const OPENS_WITHIN_MS = 2500;
/** Control and Alt keys, Escape and function keys, in their legacy, kitty and modifyOtherKeys forms. */
const SHORTCUT = /^([\x00-\x08\x0b\x0c\x0e-\x1f]|\x1b[a-z\x1b]|\x1bO[P-S]|\x1b\[(27u|\d+;[3-8](:\d)?u|27;[3-8];\d+~))$/;

/**
 * Tracks menus opened by the user. A model picker has the same layout as a permission dialog, so a menu that replaces
 * the input box just after a slash command or a shortcut is attributed to the user until the box reappears.
 */
export class UserMenu {
  isOpen = false;
  /** The menu is drawn while the input box stays on the screen. */
  isOverBox = false;
  private requestedAtMs = Number.NEGATIVE_INFINITY;

  recordKey(data: string, state: State, nowMs: number): void {
    // The command list that "/" opens can itself scroll the input box off a small screen.
    if (state === 'idle' && (SHORTCUT.test(data) || data.startsWith('/'))) this.requestedAtMs = nowMs;
  }

  recordSubmit(text: string, nowMs: number): void {
    if (!this.isOpen) this.requestedAtMs = text.startsWith('/') ? nowMs : Number.NEGATIVE_INFINITY;
  }

  /** A menu that opens after a command has started a turn is attributed to the agent. */
  recordTurnStart(): void {
    this.isOpen = false;
    this.requestedAtMs = Number.NEGATIVE_INFINITY;
  }

  isExpected(nowMs: number): boolean {
    return nowMs - this.requestedAtMs < OPENS_WITHIN_MS;
  }

  updateOpenState(scan: ScreenScan, nowMs: number): boolean {
    this.isOpen = (!scan.box || this.isOverBox) && (this.isOpen || this.isExpected(nowMs));
    return this.isOpen && !scan.box;
  }
}
