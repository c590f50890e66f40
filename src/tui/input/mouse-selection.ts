/**
 * The selection of one button press in a pane: a drag selects a range, a double click a word and a triple click a line.
 * Releasing the button copies it.
 */
import { clamp } from '../../base/numbers.ts';
import type { MouseInput } from '../../screen/input/events.ts';
import { MAX_MOTION_LINES } from '../../screen/text/motions.ts';
import type { Point } from '../../screen/text/transcript.ts';
import { findWordRange } from '../../screen/text/words.ts';
import type { App } from '../app.ts';
import type { PaneView } from '../chrome/panes.ts';
import type { Scrollback } from '../history/scrollback.ts';

/** How long the copied text stays highlighted. */
const HIGHLIGHT_MS = 350;

export class MouseSelection {
  private scrollback: Scrollback | undefined;

  constructor(
    private readonly app: App,
    private readonly pane: PaneView,
    private readonly pressEvent: MouseInput,
    private readonly clickCount: number,
  ) {}

  readonly handleEvent = async (event: MouseInput): Promise<void> => {
    const hasMoved = event.x !== this.pressEvent.x || event.y !== this.pressEvent.y;
    if (!this.scrollback && !hasMoved && this.clickCount === 1) return;
    this.scrollback ??= await this.begin();
    if (event.action === 'move' || hasMoved) await this.scrollback.moveTo(this.toPoint(this.scrollback, event));
    if (event.action === 'release') await this.finish(this.scrollback);
  };

  private async begin(): Promise<Scrollback> {
    const { scrollback } = this.app.historyViews.open(this.pane.paneId);
    const point = this.toPoint(scrollback, this.pressEvent);
    await scrollback.transcript.loadLines(scrollback.top - 1, scrollback.top + scrollback.height);
    // A word or a line may wrap beyond the visible rows.
    if (this.clickCount > 1)
      await scrollback.transcript.loadLines(point.line - MAX_MOTION_LINES, point.line + MAX_MOTION_LINES);
    const [anchor, end] = this.clickCount === 2 ? findWordRange(scrollback.transcript, point) : [point, point];
    scrollback.selection = {
      anchor,
      kind: this.clickCount === 3 ? 'lines' : this.pressEvent.alt ? 'block' : 'characters',
    };
    await scrollback.moveTo(end);
    return scrollback;
  }

  private async finish(view: Scrollback): Promise<void> {
    const { app } = this;
    const { selection } = view;
    app.copyText(await view.getSelectedText());
    const cancel = app.scope.add(
      app.clock.after(HIGHLIGHT_MS, () => {
        cancel();
        if (view.selection === selection) view.selection = undefined;
        app.historyViews.closeIfUnused(this.pane.paneId);
        app.display.redraw();
      }),
    );
  }

  /** A position past the top or bottom edge maps to the adjacent line, so that dragging there scrolls. */
  private toPoint(view: Scrollback, { x, y }: MouseInput): Point {
    const { rect } = this.pane;
    return { line: view.top + clamp(y - rect.y, -1, view.height), x: clamp(x - rect.x, 0, view.transcript.cols - 1) };
  }
}
