import type { InputModes } from '../../protocol/frames.ts';
import { MOUSE_BITS, MOUSE_BUTTON_CODES, type MouseInput } from './events.ts';
import { ALT, CTRL, createKey, getModifierBits, type Key, SHIFT } from './key.ts';
import { CODE_POINT_KEYS, KITTY_F13, KITTY_FLAGS, LETTER_KEYS, TILDE_KEYS } from './key-codes.ts';

const CSI = '\x1b[';
const getCodePoint = (name: string): number => CODE_POINT_KEYS[name] ?? name.codePointAt(0) ?? 0;
const formatModifierSuffix = (bits: number): string => (bits ? `;${bits + 1}` : '');

/** The bytes that a terminal in these modes would send for the key. */
export function encodeKey(key: Key, modes: InputModes): string {
  const bits = getModifierBits(key);
  const useKittyProtocol = (modes.kittyFlags & (KITTY_FLAGS.disambiguate | KITTY_FLAGS.allKeys)) > 0;
  const functionKey = encodeFunctionKey(key.name, bits, useKittyProtocol, modes.applicationCursor);
  if (functionKey) return functionKey;
  if (useKittyProtocol) return encodeKitty(key, bits, modes.kittyFlags);
  // No legacy encoding has super or hyper, and dropping those modifiers would send a different key.
  if (key.super || key.hyper) return encodeKitty(key, bits, KITTY_FLAGS.disambiguate);
  if (needsModifyOtherKeys(key, bits, modes.modifyOtherKeys)) {
    return `${CSI}27;${bits + 1};${getCodePoint(key.shifted ?? key.name)}~`;
  }
  return (key.alt ? '\x1b' : '') + encodeLegacy(key);
}

function encodeFunctionKey(
  name: string,
  bits: number,
  useKittyProtocol: boolean,
  applicationCursor: boolean,
): string | undefined {
  const functionKeyNumber = /^f\d/.test(name) ? Number(name.slice(1)) : 0;
  if (functionKeyNumber > 12) {
    if (useKittyProtocol) return `${CSI}${KITTY_F13 + functionKeyNumber - 13}${formatModifierSuffix(bits)}u`;
    // As in xterm's terminfo entry: F13 is shift+F1 and F25 is ctrl+F1.
    return encodeFunctionKey(
      `f${((functionKeyNumber - 1) % 12) + 1}`,
      bits | (functionKeyNumber > 24 ? CTRL : SHIFT),
      false,
      false,
    );
  }
  // Kitty avoids `CSI R`, which is also a cursor position report.
  const letter = useKittyProtocol && name === 'f3' ? undefined : LETTER_KEYS[name];
  if (!letter) return name in TILDE_KEYS ? `${CSI}${TILDE_KEYS[name]}${formatModifierSuffix(bits)}~` : undefined;
  if (bits) return `${CSI}1${formatModifierSuffix(bits)}${letter}`;
  return !useKittyProtocol && (functionKeyNumber || applicationCursor) ? `\x1bO${letter}` : CSI + letter;
}

function encodeKitty(key: Key, bits: number, flags: number): string {
  if (!(flags & KITTY_FLAGS.allKeys)) {
    if (key.text) return key.text;
    if (!bits && key.name !== 'escape') return encodeLegacy(key);
  }
  const code = getCodePoint(key.name);
  const shifted = getCodePoint(key.shifted ?? key.name);
  const alternate = flags & KITTY_FLAGS.alternateKeys && shifted !== code ? `:${shifted}` : '';
  const text = flags & KITTY_FLAGS.associatedText && key.text ? [...key.text].map(getCodePoint).join(':') : '';
  return `${CSI}${code}${alternate}${text ? `${formatModifierSuffix(bits) || ';'};${text}` : formatModifierSuffix(bits)}u`;
}

/** Level 1 applies to chords without a well-known encoding; level 2 applies to all except plain text and back-tab. */
function needsModifyOtherKeys(key: Key, bits: number, level: number): boolean {
  if (!level || !bits || key.text || (key.name === 'tab' && bits === SHIFT)) return false;
  if (level >= 2) return true;
  return bits !== ALT && encodeLegacy(key) === encodeLegacy(createKey(key.name)) && key.name !== 'backspace';
}

// The non-letter keys that produce each of `CONTROL_BYTES` with ctrl, as on a VT220.
const CONTROL_KEYS = [' @2', '[3', '\\4', ']5', '^6~', '_7/-', '?8'];
const CONTROL_BYTES = '\x00\x1b\x1c\x1d\x1e\x1f\x7f';

function encodeLegacy(key: Key): string {
  if (key.text) return key.text;
  if (key.name === 'tab' && key.shift) return `${CSI}Z`;
  if (key.name === 'backspace' && key.ctrl) return '\b';
  const character = key.shifted ?? String.fromCodePoint(getCodePoint(key.name));
  if (!key.ctrl) return character;
  if (/^[a-z]$/.test(key.name)) return String.fromCharCode(getCodePoint(key.name) & 0x1f);
  return CONTROL_BYTES[CONTROL_KEYS.findIndex((keys) => keys.includes(character))] ?? character;
}

/**
 * ctlseqs, "Bracketed Paste Mode". ESC is dropped so that the text cannot end the paste early. Without the mode, line
 * endings are sent as CR, as terminals do.
 */
export function encodePaste(text: string, modes: InputModes): string {
  return modes.bracketedPaste ? `${CSI}200~${text.replaceAll('\x1b', '')}${CSI}201~` : text.replace(/\r?\n/g, '\r');
}

function isTracked({ action, button }: Omit<MouseInput, 'type'>, tracking: InputModes['mouseTracking']): boolean {
  if (tracking === 'x10') return action === 'press';
  if (action !== 'move') return tracking !== 'none';
  return tracking === 'any' || (tracking === 'drag' && button !== 'none');
}

const LEGACY_OFFSET = 32;

/** Returns a Latin-1 string (one character per byte), or undefined if the program has not enabled such events. */
export function encodeMouse(event: Omit<MouseInput, 'type'>, modes: InputModes): string | undefined {
  if (!isTracked(event, modes.mouseTracking)) return undefined;
  const { action, button, x, y } = event;
  const modifierMask = (['shift', 'alt', 'ctrl'] as const).reduce(
    (sum, name) => sum + (event[name] ? MOUSE_BITS[name] : 0),
    0,
  );
  const flags = (modes.mouseTracking === 'x10' ? 0 : modifierMask) + (action === 'move' ? MOUSE_BITS.motion : 0);
  if (modes.mouseEncoding === 'sgr') {
    return `${CSI}<${MOUSE_BUTTON_CODES[button] + flags};${x + 1};${y + 1}${action === 'release' ? 'm' : 'M'}`;
  }
  const code = MOUSE_BUTTON_CODES[action === 'release' ? 'none' : button] + flags;
  const bytes = [code, x + 1, y + 1].map((value) => value + LEGACY_OFFSET);
  return bytes.every((byte) => byte <= 0xff) ? `${CSI}M${String.fromCharCode(...bytes)}` : undefined;
}
