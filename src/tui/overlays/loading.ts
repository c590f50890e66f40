/** Buffers the input that follows a key whose dialog is slow to load, so that it does not reach the focused pane. */
import type { App } from '../app.ts';
import type { Overlay } from './overlay.ts';

/** `openDialog` sets the overlay, which then receives the buffered input. If it sets none, the input is discarded. */
export async function openWithInputBuffered(app: App, openDialog: () => Promise<void>): Promise<void> {
  const inputs: ((dialog: Overlay) => unknown)[] = [];
  const bufferInput = (input: (dialog: Overlay) => unknown): void => {
    if (inputs.push(input) === 1) app.toasts.showNotice('Loading…');
  };
  const placeholder: Overlay = {
    draw: () => {},
    handleKey: (chord, key) => bufferInput((dialog) => dialog.handleKey(chord, key)),
    paste: (text) => bufferInput((dialog) => dialog.paste?.(text)),
  };
  app.setOverlay(placeholder);
  try {
    await openDialog();
  } finally {
    if (app.overlay === placeholder) app.setOverlay(undefined);
  }
  const dialog = app.overlay;
  if (!dialog) return;
  for (const input of inputs) app.input.enqueue(() => app.overlay === dialog && input(dialog));
  if (inputs.length > 0) app.input.enqueue(() => app.display.redraw());
}
