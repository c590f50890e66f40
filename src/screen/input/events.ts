import type { Key } from './key.ts';

export type MouseButton =
  'left' | 'middle' | 'right' | 'none' | 'up' | 'down' | 'wheel-left' | 'wheel-right' | 'back' | 'forward';

/** The button bits of an xterm mouse report. `up` and `down` are wheel directions. */
export const MOUSE_BUTTON_CODES: Record<MouseButton, number> = {
  left: 0,
  middle: 1,
  right: 2,
  none: 3,
  up: 64,
  down: 65,
  'wheel-left': 66,
  'wheel-right': 67,
  back: 128,
  forward: 129,
};
export const MOUSE_BITS = { shift: 4, alt: 8, ctrl: 16, motion: 32, wheel: 64 };

export interface MouseInput {
  type: 'mouse';
  /** A drag is a `move` with a button. */
  action: 'press' | 'release' | 'move' | 'wheel';
  button: MouseButton;
  /** Zero-based. */
  x: number;
  y: number;
  ctrl: boolean;
  alt: boolean;
  shift: boolean;
}

export type InputEvent =
  | { type: 'key'; key: Key; raw: Buffer }
  | { type: 'paste'; text: string }
  /** A paste that exceeded `limitBytes` and was discarded entirely. */
  | { type: 'paste-refused'; limitBytes: number }
  | MouseInput
  | { type: 'focus'; focused: boolean }
  /** The terminal's complete reply to a query: OSC, DCS, DA, DECRPM, kitty flags and so on. */
  | { type: 'reply'; text: string }
  | { type: 'bytes'; raw: Buffer };
