/** Groups code points into characters and computes their cell widths, identically for panes and for covey's own UI. */
import { eastAsianWidth } from 'get-east-asian-width';

/**
 * The state after a code point, in the layout that xterm.js requires of a Unicode provider: `kind << 3 | width << 1 |
 * joins`. The width is that of the whole character so far. 0 means no preceding code point.
 */
export type JoinState = number;

const LETTER = 1;
const PICTOGRAPH = 2;
/** A digit, `#` or `*`, which U+FE0F widens. */
const KEYCAP_BASE = 3;
const MARK = 4;
const SKIN_TONE = 5;
const REGIONAL_INDICATOR = 6;
/** A pictograph and U+200D, which the next pictograph joins. */
const OPEN_SEQUENCE = 7;

const ZERO_WIDTH_JOINER = 0x200d;
const EMOJI_PRESENTATION = 0xfe0f;
const SOFT_HYPHEN = 0xad;

const packJoinState = (kind: number, width: number, joins = 0): JoinState => (kind << 3) | (width << 1) | joins;
export const getCharacterWidth = (state: JoinState): number => (state >> 1) & 3;
export const isJoinedToPrevious = (state: JoinState): boolean => (state & 1) === 1;

function classifyCodePoint(codePoint: number): JoinState {
  const character = String.fromCodePoint(codePoint);
  if (codePoint < 0x80) return packJoinState(/[\d#*]/.test(character) ? KEYCAP_BASE : LETTER, 1);
  if (codePoint === SOFT_HYPHEN) return packJoinState(LETTER, 1);
  // The ranges are Hangul vowels and finals, which combine with the leading consonant.
  if (/[\p{Mn}\p{Me}\p{Cf}\p{Zl}\p{Zp}]|[\u1160-\u11ff]|[\ud7b0-\ud7ff]/u.test(character))
    return packJoinState(MARK, 0);
  if (/\p{Regional_Indicator}/u.test(character)) return packJoinState(REGIONAL_INDICATOR, 1);
  if (/\p{Emoji_Modifier}/u.test(character)) return packJoinState(SKIN_TONE, 2);
  return packJoinState(/\p{Emoji}/u.test(character) ? PICTOGRAPH : LETTER, eastAsianWidth(codePoint));
}

// Filled on demand; memory pages that are never written are not allocated.
const classCache = new Uint8Array(0x110000);

function getCodePointClass(codePoint: number): JoinState {
  const cached = classCache[codePoint];
  if (cached) return cached;
  classCache[codePoint] = classifyCodePoint(codePoint);
  return classCache[codePoint];
}

export function getNextJoinState(codePoint: number, previous: JoinState): JoinState {
  const standaloneState = getCodePointClass(codePoint);
  const kind = standaloneState >> 3;
  const previousKind = previous >> 3;
  if (kind < MARK)
    return kind === PICTOGRAPH && previousKind === OPEN_SEQUENCE ? packJoinState(PICTOGRAPH, 2, 1) : standaloneState;
  if (kind === SKIN_TONE) return packJoinState(PICTOGRAPH, 2, previousKind === PICTOGRAPH ? 1 : 0);
  if (kind === REGIONAL_INDICATOR)
    return previousKind === REGIONAL_INDICATOR ? packJoinState(LETTER, 2, 1) : standaloneState;
  if (codePoint === EMOJI_PRESENTATION && (previousKind === PICTOGRAPH || previousKind === KEYCAP_BASE))
    return packJoinState(previousKind, 2, 1);
  if (previousKind !== PICTOGRAPH) return packJoinState(LETTER, getCharacterWidth(previous), 1);
  return packJoinState(codePoint === ZERO_WIDTH_JOINER ? OPEN_SEQUENCE : PICTOGRAPH, getCharacterWidth(previous), 1);
}
