/** tmux's key names. */
import { ALT, CTRL, createKey, formatKey, SHIFT } from '../screen/input/key.ts';

const MODIFIER_BITS: Record<string, number> = { c: CTRL, m: ALT, s: SHIFT };
const KEY_ALIASES = new Map(
  Object.entries({
    bspace: 'backspace',
    ppage: 'pageup',
    pgup: 'pageup',
    npage: 'pagedown',
    pgdn: 'pagedown',
    ic: 'insert',
    dc: 'delete',
  }),
);
const SHARED_KEY_NAME = /^(up|down|left|right|home|end|pageup|pagedown|enter|escape|tab|space|f[1-9]|f1[0-2])$/;
/** tmux sends the same bytes for these keys regardless of the keyboard modes that the program has set. */
const LITERAL_KEYS = new Map(
  Object.entries({ enter: '\r', tab: '\t', space: ' ', 'c-m': '\r', 'c-j': '\n', 'c-i': '\t' }),
);

/** Parses one argument of `send-keys` into a covey key name or literal text. */
export function parseKeyArgument(arg: string): { key: string } | { text: string } {
  const literalText = LITERAL_KEYS.get(arg.toLowerCase());
  if (literalText) return { text: literalText };
  if (/^0x[\da-f]{1,5}$/i.test(arg)) return { text: String.fromCodePoint(Number(arg)) };
  const [, prefixes = '', baseKey = ''] = /^((?:[cms]-)*)(.+)$/is.exec(arg.replace(/^\^(?=.)/, 'C-')) ?? [];
  const modifierBits = [...prefixes.toLowerCase()].reduce((mask, letter) => mask | (MODIFIER_BITS[letter] ?? 0), 0);
  const lowerCaseKey = baseKey.toLowerCase();
  if (lowerCaseKey === 'btab') return { key: formatKey(createKey('tab', modifierBits | SHIFT)) };
  const character =
    modifierBits && /^\P{Cc}$/u.test(baseKey) ? (modifierBits & CTRL ? lowerCaseKey : baseKey) : undefined;
  const name = KEY_ALIASES.get(lowerCaseKey) ?? (SHARED_KEY_NAME.test(lowerCaseKey) ? lowerCaseKey : character);
  return name ? { key: formatKey(createKey(name, modifierBits)) } : { text: arg };
}
