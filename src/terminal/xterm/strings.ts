/** Collects OSC, DCS and image payloads up to a size limit. xterm.js's collectors use 34 bytes per character. */
import { MAX_IMAGE_BYTES } from '../../protocol/images.ts';
import type { Parser } from './internals.ts';

/** The maximum payload length, sized for clipboard text. A longer string is discarded. */
export const MAX_STRING_LENGTH = 2 * 1024 * 1024;

export const ESCAPE_STATE = 1;
export const IGNORED_STRING_STATE = 7;
/** After `ESC _`. xterm.js has no such state, and leaves this number unused. */
const APC_START_STATE = 14;
export const ANY_NON_ASCII = 0xa0;
const CHUNK_LENGTH = 4096;
/** The largest image in base64, and its control data. */
const MAX_IMAGE_LENGTH = Math.ceil(MAX_IMAGE_BYTES / 3) * 4 + 1024;
const SIXEL_KIND = '\0q';

export type ImageProtocol = 'kitty' | 'sixel';

export interface StringListener {
  onOsc(text: string): void;
  /** `kind` is the intermediates and the final character, such as `+q`. */
  onDcs(kind: string, text: string): void;
  /** Unless this returns true, the payload of an image is not collected. */
  acceptsImages?(): boolean;
  onImage?(protocol: ImageProtocol, text: string, isTruncated: boolean): void;
}

class PayloadCollector {
  private text = '';
  private protocol: ImageProtocol | undefined;
  private maxLength = MAX_STRING_LENGTH;

  constructor(private readonly listener: StringListener) {}

  /** `protocol` is set if the next payload is an image. */
  reset(protocol?: ImageProtocol): void {
    this.text = '';
    this.protocol = protocol;
    this.maxLength = !protocol ? MAX_STRING_LENGTH : this.listener.acceptsImages?.() ? MAX_IMAGE_LENGTH : -1;
  }

  put(codePoints: Uint32Array, start: number, end: number): void {
    for (let from = start; from < end && this.text.length <= this.maxLength; from += CHUNK_LENGTH) {
      const chunk = codePoints.subarray(from, Math.min(end, from + CHUNK_LENGTH));
      this.text += String.fromCodePoint.apply(null, chunk as unknown as number[]);
    }
  }

  finish(isTerminated: boolean, onPayload: (text: string) => void): void {
    const { text } = this;
    this.text = '';
    if (!isTerminated) return;
    if (this.protocol) this.listener.onImage?.(this.protocol, text, text.length > this.maxLength);
    else if (text.length <= this.maxLength) onPayload(text);
  }
}

let sharedTable: Uint8Array | undefined;

/** Ignores `ESC k title ST` (GNU screen's title sequence) like an APC string, including non-ASCII characters in it. */
function withIgnoredStrings(defaultTable: Uint8Array): Uint8Array {
  const table = defaultTable.slice();
  const getTableIndex = (state: number, character: string): number => (state << 8) | character.charCodeAt(0);
  table[getTableIndex(ESCAPE_STATE, 'k')] = table[getTableIndex(ESCAPE_STATE, '_')] as number;
  table[(IGNORED_STRING_STATE << 8) | ANY_NON_ASCII] = table[getTableIndex(IGNORED_STRING_STATE, 'a')] as number;
  // A kitty graphics command (`ESC _ G`) is collected as an OSC string. Any other APC string stays ignored.
  table.copyWithin(APC_START_STATE << 8, IGNORED_STRING_STATE << 8, (IGNORED_STRING_STATE + 1) << 8);
  table[getTableIndex(APC_START_STATE, 'G')] = table[getTableIndex(ESCAPE_STATE, ']')] as number;
  table[getTableIndex(ESCAPE_STATE, '_')] = APC_START_STATE;
  return table;
}

export function installStringCollectors(parser: Parser, listener: StringListener): void {
  const collector = new PayloadCollector(listener);
  const sharedMethods = { reset: () => collector.reset(), put: collector.put.bind(collector) };
  let kind = '';
  parser._oscParser = {
    ...sharedMethods,
    start: () => collector.reset(parser.currentState === APC_START_STATE ? 'kitty' : undefined),
    end: (isTerminated: boolean) => collector.finish(isTerminated, (text) => listener.onOsc(text)),
  };
  parser._dcsParser = {
    ...sharedMethods,
    hook: (identifier: number) => {
      kind = String.fromCharCode(identifier >> 8, identifier & 255);
      collector.reset(kind === SIXEL_KIND ? 'sixel' : undefined);
    },
    unhook: (isTerminated: boolean) => collector.finish(isTerminated, (text) => listener.onDcs(kind, text)),
  };
  sharedTable ??= withIgnoredStrings(parser._transitions.table);
  parser._transitions = { table: sharedTable };
}

const [LF, ESC] = [0x0a, 0x1b];
const HEADER_LENGTH = 32;
/** Kitty graphics, iTerm2 files and sixel. Their payload has any size, and may contain line breaks. */
const IMAGE_HEADER = /^\x1b(_G|\]1337;|P[\d;]*q)/;

/** Detects a string whose terminator was lost, which would otherwise hide all later plain text. */
export class StringLimit {
  private header = '';
  private byteCount = 0;

  /** Returns the index in `slice` at which the current string is abandoned, or -1. */
  findEnd(slice: Uint8Array): number {
    if (this.byteCount <= MAX_STRING_LENGTH || IMAGE_HEADER.test(this.header)) return -1;
    const [lineFeedIndex, escapeIndex] = [slice.indexOf(LF), slice.indexOf(ESC)];
    return escapeIndex >= 0 && escapeIndex < lineFeedIndex ? -1 : lineFeedIndex;
  }

  /** Call after `slice` has been parsed. */
  recordSlice(parser: Parser, slice: Uint8Array): void {
    const startIndex = parser.currentState === 0 ? slice.length : slice.lastIndexOf(ESC);
    if (startIndex >= 0) {
      this.header = '';
      this.byteCount = 0;
    }
    if (parser.currentState === 0) return;
    const from = Math.max(startIndex, 0);
    this.header += String.fromCharCode(...slice.subarray(from, from + HEADER_LENGTH - this.header.length));
    this.byteCount = isInString(parser) ? this.byteCount + slice.length - from : 0;
  }
}

export const isInString = (parser: Parser): boolean => parser.currentState >= IGNORED_STRING_STATE;
