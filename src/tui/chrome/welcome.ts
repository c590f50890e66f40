/** The welcome card of the first start. The first key press is handled as usual and dismisses the card permanently. */
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Action } from '../../config/bindings.ts';
import { writeFileAtomically } from '../../host/fs/files.ts';
import { getStateDirectory } from '../../host/fs/paths.ts';
import type { App } from '../app.ts';
import type { Canvas } from '../draw/canvas.ts';
import { createBoldSpan, createMutedSpan, createSpan } from '../draw/spans.ts';
import { drawDialog } from '../overlays/overlay.ts';

const INTRO_HINTS: [Action, string][] = [
  ['agent_picker', 'start an agent'],
  ['new_task', 'start a task in a worktree'],
  ['split_vertical', 'split the pane'],
  ['inbox', 'see who needs you'],
  ['help', 'list every key'],
  ['detach', 'detach; agents keep running'],
];
const WIDTH = 45;
const HEIGHT = INTRO_HINTS.length + 6;

export class Welcome {
  private readonly markerPath = join(getStateDirectory(), 'welcomed.json');
  isShown = !existsSync(this.markerPath);

  dismiss(): void {
    this.isShown = false;
    try {
      writeFileAtomically(this.markerPath, '{"version":1}\n', { flush: false });
    } catch {
      // Without the marker file, the card appears again on the next start.
    }
  }

  draw({ settings, options, regions, connection }: App, canvas: Canvas): void {
    // With several panes, the card would cover the work of a user who no longer needs it.
    if (!this.isShown || options.readOnly || options.single || connection.state.panes.length > 1) return;
    const { x, y, width, height } = regions.paneArea;
    if (height < HEIGHT + 3) return;
    const bounds = { x, y: y + height - HEIGHT - 1, width, height: HEIGHT };
    const area = drawDialog(canvas, { title: 'Welcome to covey', width: WIDTH, height: HEIGHT, bounds });
    canvas.drawLine(area, 0, [
      createSpan('Press '),
      createBoldSpan(settings.keys.prefix, 'accent'),
      createSpan(', release, then one key:'),
    ]);
    for (const [row, [action, description]] of INTRO_HINTS.entries()) {
      canvas.drawLine(area, row + 2, [
        createBoldSpan(settings.formatActionKey(action).padEnd(11), 'accent'),
        createSpan(description),
      ]);
    }
    canvas.drawLine(area, INTRO_HINTS.length + 3, [createMutedSpan('Press any key to dismiss.')]);
  }
}
