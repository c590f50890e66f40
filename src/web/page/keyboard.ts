import type { InputModes } from '../../protocol/frames.ts';
import { DEFAULT_MODES } from '../../screen/frames.ts';
import { encodeKey, encodePaste } from '../../screen/input/encode.ts';
import { ALT, CTRL, createKey, type Key, parseKey, SHIFT } from '../../screen/input/key.ts';
import { createButton, createElement, showError } from './dom.ts';
import type { Model } from './model.ts';

const KEYS = Object.entries({
  Esc: 'escape',
  Tab: 'tab',
  '^C': 'ctrl+c',
  '↑': 'up',
  '↓': 'down',
  '⏎': 'enter',
  '←': 'left',
  '→': 'right',
  '⇧Tab': 'shift+tab',
  '⌫': 'backspace',
  PgUp: 'pageup',
  PgDn: 'pagedown',
  Home: 'home',
  End: 'end',
});

/** Returns undefined for keys that the browser should handle: its shortcuts, copy and paste. */
function parseKeyboardEvent(event: KeyboardEvent): Key | undefined {
  const { key, ctrlKey, altKey, shiftKey, metaKey } = event;
  const isClipboard = ctrlKey && (/^[vVC]$/.test(key) || (key === 'c' && !getSelection()?.isCollapsed));
  if (metaKey || isClipboard) return undefined;
  const modifierBits = event.getModifierState('AltGraph') ? 0 : (ctrlKey ? CTRL : 0) | (altKey ? ALT : 0);
  if ([...key].length === 1) return createKey(key, modifierBits);
  const namedKey = parseKey(key.replace('Arrow', ''));
  return namedKey && createKey(namedKey.name, modifierBits | (shiftKey ? SHIFT : 0));
}

/** A field that always holds text reports Backspace on phones, whose keyboards do not identify keys. */
const RAW_FILLER = ' ';

/**
 * Input for one pane: buttons for the keys that phones lack, a field whose keys are sent as they are typed, and physical
 * keyboard events while the screen has focus.
 */
export class Keyboard {
  private readonly ctrlButton = createButton('', 'Ctrl', () => this.setCtrlHeld(!this.isCtrlHeld));
  private readonly rawButton = createButton('', 'Keys', () => this.rawField.focus());
  // A password field gets no suggestions, and so no text that is composed and replaced later.
  private readonly rawField = Object.assign(createElement('input', 'raw'), {
    type: 'password',
    autocomplete: 'off',
    value: RAW_FILLER,
    ariaLabel: 'Raw keys',
  });
  readonly root = createElement('div', 'keys writes', this.rawButton, this.ctrlButton, this.rawField);

  /** `sendKeyBytes` sends a button's key, which may have to follow text that is still in the prompt box. */
  constructor(
    private readonly model: Model,
    private readonly paneId: string,
    screen: HTMLElement,
    private readonly onInput: () => void,
    private readonly sendKeyBytes: (keyName: string, bytes: string) => Promise<unknown>,
  ) {
    for (const [label, name] of KEYS) {
      const sendKey = (): Promise<unknown> => this.sendKeyBytes(name, this.encodeChord(parseKey(name) as Key));
      this.root.append(Object.assign(createButton('', label, sendKey), { ariaLabel: name }));
    }
    // Prevents the focus change, which would close the phone's on-screen keyboard.
    this.root.onmousedown = (event) => event.preventDefault();
    for (const element of [screen, this.rawField]) {
      element.onkeydown = (event) => {
        const key = !model.readOnly && parseKeyboardEvent(event);
        if (!key) return;
        event.preventDefault();
        this.sendInput(this.encodeChord(key)).catch(showError);
      };
      element.onpaste = (event) => {
        event.preventDefault();
        this.sendInput(this.encodePaste(event.clipboardData?.getData('text') ?? '')).catch(showError);
      };
    }
    this.rawField.onfocus = this.rawField.onblur = () => {
      this.rawButton.ariaPressed = String(document.activeElement === this.rawField);
    };
    // Android does not identify the key in `keydown`, and `beforeinput` cannot be cancelled there.
    this.rawField.oninput = () => {
      const { value } = this.rawField;
      this.rawField.value = RAW_FILLER;
      const keys = value
        ? Array.from(value.replace(RAW_FILLER, ''), (character) => createKey(character))
        : [createKey('backspace')];
      this.sendInput(keys.map((key) => this.encodeChord(key)).join('')).catch(showError);
    };
  }

  encodePaste(text: string): string {
    return text && encodePaste(text, this.modes);
  }

  /** With `recipient_id`, the server refuses the input if the pane has another recipient by then. */
  sendInput(text: string, recipient_id?: string): Promise<unknown> {
    const data = Array.from(new TextEncoder().encode(text), (byte) => String.fromCharCode(byte)).join('');
    this.onInput();
    return this.model.connection.call('view.input', { pane_id: this.paneId, data, recipient_id });
  }

  private get modes(): InputModes {
    return this.model.screens.get(this.paneId)?.modes ?? DEFAULT_MODES;
  }

  private get isCtrlHeld(): boolean {
    return this.ctrlButton.ariaPressed === 'true';
  }

  private setCtrlHeld(isHeld: boolean): void {
    this.ctrlButton.ariaPressed = String(isHeld);
    if (isHeld) this.rawField.focus();
  }

  private encodeChord(key: Key): string {
    const chord = this.isCtrlHeld ? { ...key, ctrl: true, shift: key.shift && !key.text, text: undefined } : key;
    this.setCtrlHeld(false);
    return encodeKey(chord, this.modes);
  }
}
