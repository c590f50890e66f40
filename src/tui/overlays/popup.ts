/** The session's popup: a dialog that shows a program's screen and takes input as a pane does. */

import type { Cursor } from '../../protocol/frames.ts';
import type { Rect } from '../../protocol/records.ts';
import { POPUP_ID } from '../../protocol/view.ts';
import type { Key } from '../../screen/input/key.ts';
import type { App } from '../app.ts';
import type { Canvas } from '../draw/canvas.ts';
import { containsPoint } from '../draw/grid.ts';
import type { Hint } from '../draw/spans.ts';
import { buildTheme } from '../draw/theme.ts';
import { drawDialog, extendToBorder, type Overlay } from './overlay.ts';

export class Popup implements Overlay {
  rect: Rect = { x: 0, y: 0, width: 0, height: 0 };

  constructor(private readonly app: App) {}

  /** Shows the popup overlay whenever the session has a popup and no other overlay is open. */
  static syncOverlay(app: App): void {
    if (!app.connection.state.popup && app.overlay instanceof Popup) app.overlay = undefined;
    if (app.connection.state.popup) app.overlay ??= new Popup(app);
  }

  get cursor(): Cursor | undefined {
    const historyView = this.app.historyViews.get(POPUP_ID);
    if (historyView && !historyView.copyMode) return undefined;
    const { cursor } = historyView?.scrollback ?? this.app.connection.getScreen(POPUP_ID);
    const [x, y] = [this.rect.x + cursor.x, this.rect.y + cursor.y];
    return containsPoint(this.rect, x, y) ? { ...cursor, x, y } : undefined;
  }

  draw(canvas: Canvas): void {
    const { connection, settings, historyViews, terminal, input } = this.app;
    const { title = '', cols = 0, rows = 0, scratch } = connection.state.popup ?? {};
    const historyView = historyViews.get(POPUP_ID);
    const hints: Hint[] = historyView?.copyMode
      ? [['q', 'exit copy mode']]
      : [[settings.formatActionKey('close_pane'), 'close']];
    if (scratch) hints.unshift([settings.formatActionKey('scratch_popup'), 'hide']);
    const rect = extendToBorder(drawDialog(canvas, { title, width: cols + 2, height: rows + 2, hints }));
    const mirror = connection.getScreen(POPUP_ID);
    const historyRows = historyView?.scrollback.renderRows(buildTheme(settings.config.theme, terminal.traits.colours));
    this.rect = rect;
    canvas.addSurface({
      rect,
      getRows: () => historyRows ?? mirror.grid,
      images: connection.createImageSource(POPUP_ID),
    });
    canvas.addTarget({
      rect,
      onMouse: (event) => input.mouse.handlePaneEvent({ paneId: POPUP_ID, rect, mirror }, event),
    });
  }

  handleKey(chord: string, key: Key): unknown {
    return this.app.input.keyboard.handlePaneKey(chord, key);
  }

  paste(text: string): void {
    this.app.input.keyboard.pasteToPane(text);
  }
}
