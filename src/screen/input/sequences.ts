/** Parses one complete sequence from the outer terminal. Strings are Latin-1 here: one character per byte. */

import { type InputEvent, MOUSE_BITS, MOUSE_BUTTON_CODES, type MouseButton } from './events.ts';
import { ALT, CTRL, createKey, isCharacter, type Key, SHIFT } from './key.ts';
import { CODE_POINT_KEYS, KITTY_F13, LETTER_KEYS, TILDE_KEYS } from './key-codes.ts';
import { toPhysicalKey } from './layouts.ts';

const invertTable = <Code>(table: Record<string, Code>): Map<Code, string> =>
  new Map(Object.entries(table).map(([name, code]) => [code, name]));

const KEYS_BY_LETTER = invertTable(LETTER_KEYS);
// The additional codes are those that the Linux console, tmux and rxvt send.
const KEYS_BY_TILDE_CODE = new Map([
  ...invertTable(TILDE_KEYS),
  ...invertTable({ home: 1, end: 4, f1: 11, f2: 12, f4: 14 }),
  ...invertTable({ home: 7, end: 8 }),
]);
const KEYS_BY_CODE_POINT = invertTable(CODE_POINT_KEYS);
const BUTTONS_BY_CODE = invertTable(MOUSE_BUTTON_CODES) as Map<number, MouseButton>;

const KITTY_PRIVATE = { first: 57344, last: 63743 };
const KITTY_KEYPAD_0 = 57399;
const KITTY_KEYPAD =
  '0 1 2 3 4 5 6 7 8 9 . / * - + enter = , left right up down pageup pagedown home end insert delete';
const KITTY_RELEASE = 3;
const KITTY_META = 32;
const KITTY_CAPS_LOCK = 64;

const createKeyEvent = (key: Key, sequence: string): InputEvent => ({
  type: 'key',
  key,
  raw: Buffer.from(sequence, 'latin1'),
});
const createBytesEvent = (sequence: string): InputEvent => ({ type: 'bytes', raw: Buffer.from(sequence, 'latin1') });
const toCharacter = (code: number | undefined): string | undefined =>
  code && code <= 0x10ffff && isCharacter(String.fromCodePoint(code)) ? String.fromCodePoint(code) : undefined;

/** One control byte or UTF-8 character, after an ESC if alt was held. */
export function readCharacter(sequence: string): InputEvent {
  const alt = sequence.length > 1 && sequence[0] === '\x1b';
  const bytes = alt ? sequence.slice(1) : sequence;
  const bits = alt ? ALT : 0;
  const byte = bytes.charCodeAt(0);
  const keyName = KEYS_BY_CODE_POINT.get(byte);
  if (keyName) return createKeyEvent(createKey(keyName, bits), sequence);
  if (byte < 0x20) {
    return createKeyEvent(
      createKey(byte ? String.fromCharCode(byte + 0x40).toLowerCase() : ' ', bits | CTRL),
      sequence,
    );
  }
  const character = byte < 0x80 ? bytes : Buffer.from(bytes, 'latin1').toString();
  const isValid = isCharacter(character) && Buffer.byteLength(character) === bytes.length;
  return isValid ? createKeyEvent(createKey(character, bits), sequence) : createBytesEvent(sequence);
}

export function readSs3(sequence: string): InputEvent {
  const final = sequence.slice(-1);
  // An application keypad sends its character plus 0x40.
  const keypad = final === 'M' ? 'enter' : final === 'X' ? '=' : String.fromCharCode(final.charCodeAt(0) - 0x40);
  return createKeyEvent(createKey(KEYS_BY_LETTER.get(final) ?? keypad), sequence);
}

function readMouse(code: number, column: number, row: number, released: boolean): InputEvent | undefined {
  const { shift, alt, ctrl, motion, wheel } = MOUSE_BITS;
  const button = BUTTONS_BY_CODE.get(code & ~(shift | alt | ctrl | motion));
  if (!button || (released && code & wheel)) return undefined;
  const clickAction = released || button === 'none' ? 'release' : 'press';
  return {
    type: 'mouse',
    action: code & wheel ? 'wheel' : code & motion ? 'move' : clickAction,
    button,
    x: Math.max(0, column - 1),
    y: Math.max(0, row - 1),
    shift: (code & shift) > 0,
    alt: (code & alt) > 0,
    ctrl: (code & ctrl) > 0,
  };
}

export function readLegacyMouse(sequence: string): InputEvent | undefined {
  const readValue = (index: number): number => sequence.charCodeAt(index) - 32;
  return readMouse(readValue(3), readValue(4), readValue(5), false);
}

function getKittyKeyName(code: number): string | undefined {
  if (code >= KITTY_F13 && code < KITTY_KEYPAD_0) return `f${code - KITTY_F13 + 13}`;
  if (code >= KITTY_PRIVATE.first && code <= KITTY_PRIVATE.last) return KITTY_KEYPAD.split(' ')[code - KITTY_KEYPAD_0];
  return KEYS_BY_CODE_POINT.get(code) ?? (code === 8 ? 'backspace' : toCharacter(code));
}

function readKittyKey(
  [code = 0, shifted, base]: number[],
  bits: number,
  capsLock: boolean,
  text: number[],
): Key | undefined {
  const name = getKittyKeyName(code) ?? toCharacter(text[0]);
  if (!name) return undefined;
  const key = createKey(name, bits, toCharacter(shifted));
  if (base) key.baseName = toCharacter(base);
  // On a Cyrillic or Greek layout, ctrl+c is the key at the physical position of c.
  if (bits & CTRL) return toPhysicalKey(key);
  if (key.text && text[0]) key.text = text.map(toCharacter).join('');
  else if (key.text && capsLock) key.text = key.shift ? key.text.toLowerCase() : key.text.toUpperCase();
  return key;
}

/** Returns undefined for events that must not reach a pane: key releases, lone modifiers and media keys. */
export function readCsi(sequence: string): InputEvent | undefined {
  const body = sequence.slice(2);
  const mouse = /^<(\d+);(-?\d+);(-?\d+)([Mm])$/.exec(body);
  if (mouse) return readMouse(Number(mouse[1]), Number(mouse[2]), Number(mouse[3]), mouse[4] === 'm');
  if (body === 'I' || body === 'O') return { type: 'focus', focused: body === 'I' };
  // `CSI 1 ; n R` is both F3 with modifiers and a cursor report from the first row; the key is more likely.
  if (/^[?>=]|[cnty]$|^(?!1;[2-8]R)\d+;\d+R$/.test(body)) return { type: 'reply', text: sequence };
  if (!/^[\d:;]*[A-Zu~]$/.test(body)) return createBytesEvent(sequence);

  const final = body.slice(-1);
  const fields = body.slice(0, -1).split(';');
  const [codes = [], [modifiers = 1, eventType] = [], extra = []] = fields.map((field) => field.split(':').map(Number));
  if (eventType === KITTY_RELEASE) return undefined;
  const modifierMask = Math.max(0, modifiers - 1);
  const bits = (modifierMask % KITTY_META) | (modifierMask & KITTY_META ? ALT : 0);
  if (final === 'Z') return createKeyEvent(createKey('tab', bits | SHIFT), sequence);
  if (final === 'u' || (final === '~' && codes[0] === 27)) {
    // modifyOtherKeys gives the character with shift already applied.
    const key =
      final === 'u'
        ? readKittyKey(codes, bits, (modifierMask & KITTY_CAPS_LOCK) > 0, extra)
        : readKittyKey([extra[0] ?? 0, extra[0] ?? 0], bits, false, []);
    return key && createKeyEvent(key, sequence);
  }
  const name = final === '~' ? KEYS_BY_TILDE_CODE.get(codes[0] ?? 0) : KEYS_BY_LETTER.get(final);
  return name ? createKeyEvent(createKey(name, bits), sequence) : createBytesEvent(sequence);
}
