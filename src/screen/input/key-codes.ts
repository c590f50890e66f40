/** The encodings of named keys: xterm's ctlseqs, "PC-Style Function Keys", and kitty's keyboard protocol. */

/** `CSI 1 ; modifiers letter`, or `SS3 letter`. */
export const LETTER_KEYS: Record<string, string> = {
  up: 'A',
  down: 'B',
  right: 'C',
  left: 'D',
  end: 'F',
  home: 'H',
  f1: 'P',
  f2: 'Q',
  f3: 'R',
  f4: 'S',
};

/** `CSI number ; modifiers ~`. */
export const TILDE_KEYS: Record<string, number> = {
  insert: 2,
  delete: 3,
  pageup: 5,
  pagedown: 6,
  f3: 13,
  f5: 15,
  f6: 17,
  f7: 18,
  f8: 19,
  f9: 20,
  f10: 21,
  f11: 23,
  f12: 24,
};

/** Named keys that have a code point, which `CSI u` and modifyOtherKeys use. */
export const CODE_POINT_KEYS: Record<string, number> = { tab: 9, enter: 13, escape: 27, space: 32, backspace: 127 };

export const KITTY_F13 = 57376;

export const KITTY_FLAGS = { disambiguate: 1, alternateKeys: 4, allKeys: 8, associatedText: 16 };
