import { type Clock, Timer } from '../../base/clock.ts';
import type { InputEvent } from './events.ts';
import { KITTY_FLAGS } from './key-codes.ts';
import { readCharacter, readCsi, readLegacyMouse, readSs3 } from './sequences.ts';

/** Enables reporting of all key chords (kitty protocol, else modifyOtherKeys) and queries kitty protocol support. */
export const ENABLE_KEYBOARD_PROTOCOL = `\x1b[>4;2m\x1b[>${KITTY_FLAGS.disambiguate | KITTY_FLAGS.alternateKeys}u\x1b[?u`;
export const DISABLE_KEYBOARD_PROTOCOL = '\x1b[<u\x1b[>4m';

const MAX_PASTE_BYTES = 32 * 1024 * 1024;
const MAX_SEQUENCE_BYTES = 64 * 1024;

const AMBIGUOUS_TIMEOUT_MS = 130; // A slow connection may delay part of a sequence by 100 ms.
const INCOMPLETE_TIMEOUT_MS = 1000;
const PASTE_TIMEOUT_MS = 10_000;
const SAME_KEYSTROKE_MS = 10;
const MOUSE_ACTIVE_MS = 1000;

const ESC = '\x1b';
const PASTE_START = '\x1b[200~';
const PASTE_END = '\x1b[201~';
const STATUS_QUERY = '\x1b[5n';
const STATUS_REPLY = '\x1b[0n';

const UTF8 = '[\\xc2-\\xdf][\\x80-\\xbf]|[\\xe0-\\xef][\\x80-\\xbf]{2}|[\\xf0-\\xf4][\\x80-\\xbf]{3}';
const UTF8_START = '[\\xc2-\\xdf]|[\\xe0-\\xef][\\x80-\\xbf]?|[\\xf0-\\xf4][\\x80-\\xbf]{0,2}';
// The third byte distinguishes an OSC, DCS or APC reply from alt+], alt+P or alt+_ followed by typed text.
const STRING_START = '\\x1b(?:\\]\\d|P[01>!]|_G)[^\\x07\\x1b]*';
const CSI_START = '\\x1b\\[[ -?]*';

const INCOMPLETE_SEQUENCE = new RegExp(
  `(?:\\x1b[OP\\]_]?|\\x1b\\[M[^]{0,2}|${CSI_START}|${STRING_START}\\x1b?|\\x1b?(?:${UTF8_START}))$`,
  'y',
);
const SEQUENCE_PARSERS: [RegExp, (sequence: string) => InputEvent | undefined][] = [
  [/\x1b\[M[\s\S]{3}/y, readLegacyMouse],
  [new RegExp(`${CSI_START}[@-~]`, 'y'), readCsi],
  [/\x1bO[A-DFHMP-SXj-y]/y, readSs3],
  [
    new RegExp(`${STRING_START}(?:\\x07|\\x1b\\\\)`, 'y'),
    (sequence) => ({ type: 'reply', text: Buffer.from(sequence, 'latin1').toString() }),
  ],
  // Discards a CSI sequence that another sequence interrupted, instead of treating it as typed text.
  [/\x1b\[[ -?]+/y, () => undefined],
  [new RegExp(`(?:\\x1b(?!\\x1b))?(?:${UTF8}|[^])`, 'y'), readCharacter],
];

function matchPattern(pattern: RegExp, text: string, index: number): string | undefined {
  pattern.lastIndex = index;
  return pattern.exec(text)?.[0];
}

/**
 * Decodes the outer terminal's bytes into events, regardless of chunk boundaries.
 *
 * A lone ESC is either the Escape key or the start of a sequence split by a slow connection. If `queryTerminal` is
 * passed, the decoder sends a status query. The reply is ordered after all bytes that the terminal had already sent, so
 * if it arrives next, the key was Escape. This takes one round trip instead of a timeout.
 */
export class InputDecoder {
  /** The bytes not yet decoded, as Latin-1. */
  private pendingBytes = '';
  private paste: { parts: string[]; bytes: number } | undefined;
  private lastChunkMs = 0;
  private lastMouseMs = Number.NEGATIVE_INFINITY;
  private isEscapeDisambiguated = false;
  private readonly timer: Timer;

  constructor(
    private readonly clock: Clock,
    private readonly onEvent: (event: InputEvent) => void,
    private readonly queryTerminal?: (query: string) => void,
  ) {
    this.timer = new Timer(clock, () => this.flushPending());
  }

  push(chunk: Buffer): void {
    this.timer.cancel();
    const isEscapeSeparate = this.pendingBytes[0] === ESC && this.clock.now() - this.lastChunkMs > SAME_KEYSTROKE_MS;
    const startsWithEscapeKey = isEscapeSeparate && this.pendingBytes.length === 1;
    const text = this.pendingBytes + chunk.toString('latin1');
    this.lastChunkMs = this.clock.now();
    let index = 0;
    while (index < text.length) {
      const consumedLength = this.paste
        ? this.consumePaste(text, index)
        : this.consumeSequence(text, index, index === 0 && startsWithEscapeKey);
      if (!consumedLength) break;
      index += consumedLength;
    }
    this.pendingBytes = text.length - index > MAX_SEQUENCE_BYTES ? text.slice(index, index + 3) : text.slice(index);
    this.scheduleTimeout();
  }

  dispose(): void {
    this.timer.cancel();
  }

  private consumeSequence(text: string, index: number, isEscapeSeparate: boolean): number {
    if (matchPattern(INCOMPLETE_SEQUENCE, text, index)) return 0;
    if (text.startsWith(PASTE_START, index)) {
      this.paste = { parts: [], bytes: 0 };
      return PASTE_START.length;
    }
    for (const [pattern, parseSequence] of SEQUENCE_PARSERS) {
      const match = matchPattern(pattern, text, index);
      if (!match) continue;
      // An ESC that arrived separately and a following letter are two keys, not alt with the letter.
      const sequence = isEscapeSeparate && parseSequence === readCharacter ? ESC : match;
      if (sequence !== STATUS_REPLY) this.emitEvent(parseSequence(sequence));
      return sequence.length;
    }
    return 0;
  }

  private consumePaste(text: string, index: number): number {
    const end = text.indexOf(PASTE_END, index);
    const stopIndex = end >= 0 ? end : Math.max(index, text.length - PASTE_END.length + 1);
    this.addToPaste(text.slice(index, stopIndex));
    if (end < 0) return stopIndex - index;
    this.endPaste();
    return end + PASTE_END.length - index;
  }

  private addToPaste(part: string): void {
    if (!this.paste) return;
    this.paste.bytes += part.length;
    if (this.paste.bytes <= MAX_PASTE_BYTES) this.paste.parts.push(part);
  }

  private endPaste(): void {
    const { parts = [], bytes = 0 } = this.paste ?? {};
    this.paste = undefined;
    if (bytes > MAX_PASTE_BYTES) this.emitEvent({ type: 'paste-refused', limitBytes: MAX_PASTE_BYTES });
    else this.emitEvent({ type: 'paste', text: Buffer.from(parts.join(''), 'latin1').toString() });
  }

  private emitEvent(event: InputEvent | undefined): void {
    if (!event) return;
    if (event.type === 'mouse') this.lastMouseMs = this.clock.now();
    const kittyFlags = event.type === 'reply' && /^\x1b\[\?(\d+)u$/.exec(event.text)?.[1];
    if (kittyFlags) this.isEscapeDisambiguated = (Number(kittyFlags) & KITTY_FLAGS.disambiguate) > 0;
    this.onEvent(event);
  }

  private get isPossibleKey(): boolean {
    return this.pendingBytes[0] === ESC && this.pendingBytes.length <= 2;
  }

  private scheduleTimeout(): void {
    if (this.paste) this.timer.start(PASTE_TIMEOUT_MS);
    else if (this.pendingBytes) this.timer.start(this.isPossibleKey ? AMBIGUOUS_TIMEOUT_MS : INCOMPLETE_TIMEOUT_MS);
    // An intermediate program may reply out of order, so skip the query when a sequence is more likely than Escape.
    const isSequenceLikely = this.isEscapeDisambiguated || this.clock.now() - this.lastMouseMs < MOUSE_ACTIVE_MS;
    if (!this.paste && this.pendingBytes === ESC && !isSequenceLikely) this.queryTerminal?.(STATUS_QUERY);
  }

  private flushPending(): void {
    const { pendingBytes, isPossibleKey } = this;
    this.pendingBytes = '';
    if (this.paste) {
      this.addToPaste(pendingBytes);
      this.endPaste();
    } else if (isPossibleKey || pendingBytes[0] !== ESC) this.emitEvent(readCharacter(pendingBytes));
  }
}
