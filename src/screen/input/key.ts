export interface Key {
  /** One character, with letters in lower case, or a name such as `enter`, `escape`, `space`, `pageup` or `f5`. */
  name: string;
  ctrl: boolean;
  alt: boolean;
  shift: boolean;
  super: boolean;
  hyper: boolean;
  /** The text that the key inserts into a text field. Absent for chords and for keys such as `enter`. */
  text?: string;
  /** The character that the key produces with shift on the user's keyboard layout. */
  shifted?: string;
  /** The US key at the same position, if the terminal reported it. */
  baseName?: string;
}

/** In the order of their bits in both xterm's and kitty's modifier parameter. */
const MODIFIERS = ['shift', 'alt', 'ctrl', 'super', 'hyper'] as const;
export const [SHIFT, ALT, CTRL, SUPER, HYPER] = [1, 2, 4, 8, 16];

const MODIFIER_BITS = new Map(
  Object.entries({
    shift: SHIFT,
    alt: ALT,
    option: ALT,
    meta: ALT,
    ctrl: CTRL,
    control: CTRL,
    super: SUPER,
    cmd: SUPER,
    command: SUPER,
    hyper: HYPER,
  }),
);

const ALIASES = new Map(
  Object.entries({
    return: 'enter',
    esc: 'escape',
    bs: 'backspace',
    del: 'delete',
    ins: 'insert',
    pgup: 'pageup',
    pgdn: 'pagedown',
    page_up: 'pageup',
    page_down: 'pagedown',
    minus: '-',
    plus: '+',
    comma: ',',
    period: '.',
    slash: '/',
    backslash: '\\',
    quote: "'",
    double_quote: '"',
    'double-quote': '"',
    semicolon: ';',
    colon: ':',
    percent: '%',
    ampersand: '&',
    backtick: '`',
  }),
);

const NAMED_KEY_PATTERN =
  /^(enter|escape|tab|backspace|space|up|down|left|right|home|end|pageup|pagedown|insert|delete|f([1-9]|[12]\d|3[0-5]))$/;

// Used only when the terminal does not report the shifted character.
const US_UNSHIFTED = "`1234567890-=[]\\;',./";
const US_SHIFTED = '~!@#$%^&*()_+{}|:"<>?';

export const isCharacter = (name: string): boolean => /^\P{Cc}$/u.test(name);

export const getModifierBits = (key: Key): number =>
  MODIFIERS.reduce((bits, modifier, index) => bits | (key[modifier] ? 1 << index : 0), 0);

/** Normalizes an upper-case letter to lower case with shift, so that each chord has a single representation. */
export function createKey(nameOrCharacter: string, bits = 0, shiftedOnLayout?: string): Key {
  const lower = nameOrCharacter.toLowerCase();
  const isUpperCase = lower !== nameOrCharacter && lower.length === nameOrCharacter.length;
  const name = isUpperCase ? lower : nameOrCharacter;
  const key: Key = {
    name: name === ' ' ? 'space' : name,
    shift: isUpperCase || (bits & SHIFT) > 0,
    alt: (bits & ALT) > 0,
    ctrl: (bits & CTRL) > 0,
    super: (bits & SUPER) > 0,
    hyper: (bits & HYPER) > 0,
  };
  const character = name === 'space' ? ' ' : name;
  if (!isCharacter(character)) return key;
  if (key.shift) key.shifted = isUpperCase ? nameOrCharacter : (shiftedOnLayout ?? guessShifted(character));
  if (bits <= SHIFT) key.text = key.shifted ?? character;
  return key;
}

function guessShifted(character: string): string {
  const upper = character.toUpperCase();
  return US_SHIFTED[US_UNSHIFTED.indexOf(character)] ?? (isCharacter(upper) ? upper : character);
}

/** Parses a key name such as `ctrl+b`, `shift+enter`, `A` or `+`. */
export function parseKey(text: string): Key | undefined {
  if (/^[Cc]-c$/.test(text)) return createKey('c', CTRL);
  const [, modifiers = '', keyName = ''] = /^((?:[a-z]+\+){0,8})(.+)$/is.exec(text) ?? [];
  let bits = 0;
  for (const modifier of modifiers.toLowerCase().split('+').slice(0, -1)) {
    const bit = MODIFIER_BITS.get(modifier);
    if (!bit) return undefined;
    bits |= bit;
  }
  // With ctrl, an upper-case letter does not imply shift: `Ctrl+C` means `ctrl+c`.
  if (isCharacter(keyName)) return createKey(bits & CTRL ? keyName.toLowerCase() : keyName, bits);
  const name = ALIASES.get(keyName.toLowerCase()) ?? keyName.toLowerCase();
  return isCharacter(name) || NAMED_KEY_PATTERN.test(name) ? createKey(name, bits) : undefined;
}

/** Returns the canonical name: `%` whether or not the terminal reported shift, and `shift+a` for `A`. */
export function formatKey(key: Key): string {
  const symbol = key.shifted !== ' ' && key.shifted?.toUpperCase() === key.shifted?.toLowerCase() && key.shifted;
  const activeModifiers = (['ctrl', 'alt', 'shift', 'super', 'hyper'] as const).filter(
    (modifier) => key[modifier] && !(symbol && modifier === 'shift'),
  );
  return [...activeModifiers, symbol || key.name].join('+');
}
