/** Routes clicks, drags and wheel events to the chrome, to a program with mouse tracking, or to text selection. */

import { clamp } from '../../base/numbers.ts';
import type { Layout, Rect } from '../../protocol/records.ts';
import { encodeKey, encodeMouse } from '../../screen/input/encode.ts';
import type { MouseInput } from '../../screen/input/events.ts';
import { createKey } from '../../screen/input/key.ts';
import { findUrl } from '../actions/plugins.ts';
import type { App } from '../app.ts';
import type { PaneView } from '../chrome/panes.ts';
import { MouseSelection } from './mouse-selection.ts';

type MouseHandler = (event: MouseInput) => unknown;

const WHEEL_LINES = 3;
const DOUBLE_CLICK_MS = 400;

const getWheelStep = ({ button }: MouseInput): number => (button === 'up' ? -1 : button === 'down' ? 1 : 0);

export class Mouse {
  /** Receives every event until the button is released, regardless of the pointer position. */
  private captureHandler: MouseHandler | undefined;
  private lastClick = { x: -1, y: -1, timeMs: 0, count: 0 };

  constructor(private readonly app: App) {}

  handleEvent(event: MouseInput): unknown {
    const { display, input } = this.app;
    const { captureHandler } = this;
    if (event.action !== 'move') input.reportActivity();
    if (event.action === 'press' || event.action === 'release') this.captureHandler = undefined;
    if (captureHandler && (event.action === 'move' || event.action === 'release')) return captureHandler(event);

    const targets = display.canvas.findTargets(event.x, event.y);
    if (targets[0]?.onMouse) return targets[0].onMouse(event);
    if (event.action === 'move' || event.action === 'release') return undefined;
    display.redraw();
    if (event.action === 'wheel') return targets.find((target) => target.onWheel)?.onWheel?.(getWheelStep(event));
    return event.button === 'left' && targets[0]?.onClick?.();
  }

  /** `rect` is the rectangle of the entire split, in outer terminal coordinates. */
  createDividerHandler({ path, direction, ratio: initialRatio }: Layout['splits'][number], rect: Rect): MouseHandler {
    const { connection } = this.app;
    let lastRatio = initialRatio;
    const handleDrag: MouseHandler = ({ action, x, y }) => {
      const ratio = clamp(
        direction === 'right' ? (x - rect.x) / (rect.width - 1) : (y - rect.y) / (rect.height - 1),
        0.1,
        0.9,
      );
      if (action === 'move' && ratio !== lastRatio)
        connection.send('layout.set_split_ratio', { tab_id: connection.tab?.tab_id, path, ratio });
      lastRatio = ratio;
    };
    return ({ action, button }) => {
      if (action === 'press' && button === 'left') this.captureHandler = handleDrag;
    };
  }

  handlePaneEvent(view: PaneView, event: MouseInput): unknown {
    const { connection, historyViews, options } = this.app;
    const { paneId, mirror } = view;
    const isForProgram =
      mirror.modes.mouseTracking !== 'none' && !event.shift && !options.readOnly && !historyViews.get(paneId);
    const isCtrlClick = event.action === 'press' && event.ctrl && !options.readOnly && !historyViews.get(paneId);
    const url = isCtrlClick && findUrl(mirror.grid[event.y - view.rect.y] ?? [], event.x - view.rect.x);
    if (url && connection.findPane(paneId)) connection.send('plugin.follow_link', { url, pane_id: paneId });
    if (event.action === 'press') {
      if (isForProgram) this.captureHandler = (nextEvent) => this.forwardEvent(view, nextEvent);
      else if (event.button === 'left')
        this.captureHandler = new MouseSelection(this.app, view, event, this.countClicks(event)).handleEvent;
    }
    if (isForProgram && event.action !== 'release') this.forwardEvent(view, event);
    else if (event.action === 'wheel') return this.handleWheel(view, getWheelStep(event));
    return event.action === 'press' && paneId !== connection.inputPaneId && connection.showPane(paneId);
  }

  private forwardEvent({ paneId, rect, mirror }: PaneView, event: MouseInput): void {
    const [x, y] = [clamp(event.x - rect.x, 0, rect.width - 1), clamp(event.y - rect.y, 0, rect.height - 1)];
    const report = encodeMouse({ ...event, x, y }, mirror.modes);
    if (report) this.app.connection.sendInput(paneId, report, event.action !== 'press');
  }

  /** The alternate screen has no history, so its program receives arrow keys, as it would from a terminal. */
  private handleWheel({ paneId, mirror }: PaneView, step: number): unknown {
    const { connection, historyViews } = this.app;
    if (step === 0 || (step > 0 && !historyViews.get(paneId) && !mirror.modes.alternateScreen)) return undefined;
    if (historyViews.get(paneId) || !mirror.modes.alternateScreen)
      return historyViews.scroll(paneId, step * WHEEL_LINES);
    // In an agent's dialog, arrow keys would change the selected choice.
    if (connection.findPane(paneId)?.state === 'blocked') return undefined;
    return connection.sendInput(
      paneId,
      encodeKey(createKey(step < 0 ? 'up' : 'down'), mirror.modes).repeat(WHEEL_LINES),
      true,
    );
  }

  private countClicks({ x, y }: MouseInput): number {
    const timeMs = this.app.clock.now();
    const lastClick = this.lastClick;
    const isRepeat = lastClick.x === x && lastClick.y === y && timeMs - lastClick.timeMs < DOUBLE_CLICK_MS;
    this.lastClick = { x, y, timeMs, count: isRepeat ? (lastClick.count % 3) + 1 : 1 };
    return this.lastClick.count;
  }
}
