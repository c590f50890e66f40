/** Text prompt and confirmation dialogs. */
import type { App } from '../app.ts';
import { createBoldSpan, createSpan, wrapText } from '../draw/spans.ts';
import { drawDialog, isCancelKey } from './overlay.ts';
import { TextField } from './text-field.ts';

const WIDTH = 60;

export function promptForText(
  app: App,
  title: string,
  initialValue: string,
  placeholder: string,
  onAccept: (text: string) => unknown,
): void {
  const field = new TextField(initialValue);
  // If `onAccept` fails, the dialog reopens, so that the user's correction is not sent to the pane.
  const submit = async (): Promise<void> => {
    try {
      await onAccept(field.value.trim());
    } catch (error) {
      if (!app.overlay) promptForText(app, title, field.value, placeholder, onAccept);
      throw error;
    }
  };
  app.setOverlay({
    draw(canvas) {
      const area = drawDialog(canvas, {
        title,
        width: WIDTH,
        height: 5,
        hints: [
          ['enter', 'accept'],
          ['esc', 'cancel'],
        ],
      });
      field.draw(canvas, area, area.height >> 1, [createBoldSpan('› ', 'accent')], placeholder);
    },
    handleKey(chord, key) {
      if (chord !== 'enter' && !isCancelKey(chord)) return field.handleKey(key);
      app.setOverlay(undefined);
      return chord === 'enter' && submit();
    },
    paste: (text) => field.insert(text),
  });
}

/** Only `y` confirms, because Enter is easily pressed by accident. */
export function promptForConfirmation(app: App, title: string, question: string, onAccept: () => unknown): void {
  app.setOverlay({
    draw(canvas) {
      const lines = wrapText(question, Math.min(WIDTH, canvas.bounds.width) - 4);
      const area = drawDialog(canvas, {
        title,
        width: WIDTH,
        height: lines.length + 4,
        colour: 'blocked',
        hints: [
          ['y', 'yes'],
          ['n', 'no'],
        ],
      });
      for (const [row, line] of lines.entries()) canvas.drawLine(area, row + 1, [createSpan(line)]);
    },
    handleKey(chord) {
      if (!/^(shift\+)?[yn]$/.test(chord) && chord !== 'enter' && !isCancelKey(chord)) return undefined;
      app.setOverlay(undefined);
      return /^(shift\+)?y$/.test(chord) && onAccept();
    },
  });
}
