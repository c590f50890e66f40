/** A search for literal text, ignoring case. */
import { toSingleLine } from '../../base/text.ts';
import type { ConversationMatch } from '../../protocol/conversation.ts';

export type TextMatch = Pick<ConversationMatch, 'turn' | 'time_ms' | 'role' | 'text'>;

const CONTEXT_BEFORE = 60;
const CONTEXT_AFTER = 160;
/**
 * JSON escapes the first three. The others also occur in what `formatAction` adds to a call, which no record contains.
 */
const UNSEARCHABLE = /["\\\p{Cc}\u2028\u2029]|^(?:w?r?i?t?e|e?d?i?t) (?=.{4})|^\$ |^[+-]/iu;

const escapeBytes = (text: string): string =>
  Array.from(Buffer.from(text), (byte) => `\\x${byte.toString(16).padStart(2, '0')}`).join('');

/** Matches the UTF-8 bytes of `character` in either case, if they are read as Latin-1 with the flag `i`. */
function buildBytePattern(character: string): string {
  const forms = new Set(
    character < '\x80' ? [character] : [character, character.toLowerCase(), character.toUpperCase()],
  );
  return forms.size === 1 ? escapeBytes(character) : `(?:${Array.from(forms, escapeBytes).join('|')})`;
}

export class TextQuery {
  /** Matches the raw bytes of every record that may contain the text, so that no other record is parsed. */
  readonly recordFilter: RegExp | undefined;
  private readonly pattern: RegExp;

  constructor(text: string) {
    this.pattern = new RegExp(RegExp.escape(text), 'iu');
    const [longestPart] = text.split(UNSEARCHABLE).sort((a, b) => b.length - a.length);
    this.recordFilter = longestPart
      ? new RegExp([...longestPart].slice(0, 64).map(buildBytePattern).join(''), 'gi')
      : undefined;
  }

  /** Returns the first matching line of `text`, shortened around the match. */
  findLine(text: string): string | undefined {
    const match = this.pattern.exec(text);
    if (!match) return undefined;
    const lineStart = text.lastIndexOf('\n', match.index - 1) + 1;
    const start = Math.max(lineStart, match.index - CONTEXT_BEFORE);
    const lineEnd = text.indexOf('\n', match.index + match[0].length);
    const line = text.slice(start, lineEnd < 0 ? undefined : lineEnd).toWellFormed();
    return (start > lineStart ? '…' : '') + toSingleLine(line, CONTEXT_BEFORE + match[0].length + CONTEXT_AFTER);
  }
}
