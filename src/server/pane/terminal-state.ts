import type { Result } from '../../protocol/methods.ts';
import type { Emulator } from '../../terminal/emulator.ts';

export function describeTerminal({ screen, modes, outputState }: Emulator): Result<'pane.capture'>['terminal'] {
  return {
    cursor_visible: screen.cursor.visible,
    cursor_column: outputState.column,
    cursor_character: outputState.character,
    application_cursor: modes.applicationCursor,
    application_keypad: modes.applicationKeypad,
    insert: outputState.insert,
    origin: outputState.origin,
    wraparound: outputState.wraparound,
    mouse_tracking: modes.mouseTracking,
    sgr_mouse: modes.mouseEncoding === 'sgr',
    scroll_top: outputState.scrollTop,
    scroll_bottom: outputState.scrollBottom,
  };
}
