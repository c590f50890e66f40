import type { KeyboardModes } from './keyboard-modes.ts';
import type { Xterm } from './xterm/adapter.ts';

type ReportMode = 'focus' | 'colourScheme' | 'kitty' | 'modifyOtherKeys';

const MODES_BY_NUMBER = new Map<number, ReportMode>([
  [1004, 'focus'],
  [2031, 'colourScheme'],
]);

/** The modes that make the terminal send sequences which a shell would insert as text. */
export class ReportModes {
  /** The modes set since bracketed paste was last enabled, which is the first mode that a line editor sets. */
  private readonly lineEditorModes = new Set<ReportMode | 'mouse'>();

  constructor(
    private readonly xterm: Xterm,
    private readonly getKeyboard: () => KeyboardModes,
  ) {}

  get isAnySet(): boolean {
    const [{ mouseTracking, focusEvents }, { kittyFlags, state }] = [this.xterm.modes, this.getKeyboard()];
    return (
      mouseTracking !== 'none' ||
      focusEvents ||
      this.xterm.reportsColourScheme ||
      kittyFlags + state.modifyOtherKeys > 0
    );
  }

  recordPrivateMode(mode: number): void {
    const name = mode === 9 || (mode >= 1000 && mode <= 1003) ? 'mouse' : MODES_BY_NUMBER.get(mode);
    if (name) this.lineEditorModes.add(name);
    else if (mode === 2004) this.lineEditorModes.clear();
  }

  recordKeyboardMode(mode: ReportMode): void {
    this.lineEditorModes.add(mode);
  }

  /** With `keepsLineEditorModes`, resets only the modes that were set before the current line editor started. */
  reset(keepsLineEditorModes: boolean): void {
    if (!keepsLineEditorModes) this.lineEditorModes.clear();
    const [keptModes, keyboard] = [this.lineEditorModes, this.getKeyboard()];
    if (!keptModes.has('mouse')) this.xterm.resetMouse();
    if (!keptModes.has('focus')) this.xterm.resetFocusEvents();
    if (!keptModes.has('colourScheme')) this.xterm.reportsColourScheme = false;
    if (!keptModes.has('modifyOtherKeys')) keyboard.state.modifyOtherKeys = 0;
    keyboard.resetKittyFlags(keptModes.has('kitty') ? keyboard.kittyFlags : 0);
  }
}
