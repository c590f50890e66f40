/** Processes user input in order: input that follows a split waits for the split, and so reaches the new pane. */
import type { InputEvent } from '../../screen/input/events.ts';
import type { App } from '../app.ts';
import { Keyboard } from './keyboard.ts';
import { Mouse } from './mouse.ts';

/** Limits the wait for a job, so that a stalled server does not block the keyboard. */
const JOB_TIMEOUT_MS = 2000;
const MAX_QUEUED_JOBS = 100_000;
const ACTIVITY_INTERVAL_MS = 1000;

export class Input {
  readonly keyboard: Keyboard;
  readonly mouse: Mouse;
  private readonly queue: (() => unknown)[] = [];
  private isDraining = false;
  /** The number of pending jobs that have timed out. While it is above 0, no job is awaited. */
  private timedOutJobCount = 0;
  private lastActivityReportMs = Number.NEGATIVE_INFINITY;
  private hasWindowFocus = true;

  constructor(private readonly app: App) {
    this.keyboard = new Keyboard(app);
    this.mouse = new Mouse(app);
    app.terminal.input.on((event) => this.enqueue(() => this.handleEvent(event)));
  }

  /** Queues `job`, and shows its error if it fails. */
  enqueue(job: () => unknown): void {
    if (this.queue.length < MAX_QUEUED_JOBS) this.queue.push(job);
    else
      this.app.toasts.showError('the input queue is full because the server is not responding; some input was dropped');
    if (!this.isDraining) void this.drain();
  }

  /** Reports user activity to the server, for input that is not sent to a pane. */
  reportActivity(): void {
    const { clock, connection } = this.app;
    if (clock.now() - this.lastActivityReportMs < ACTIVITY_INTERVAL_MS) return;
    this.lastActivityReportMs = clock.now();
    connection.send('view.update', { active: true });
  }

  private async drain(): Promise<void> {
    this.isDraining = true;
    for (const job of this.queue) {
      try {
        const result = job();
        if (result instanceof Promise) await this.awaitWithTimeout(result);
      } catch (error) {
        this.app.toasts.showError(error);
      }
    }
    this.queue.length = 0;
    this.isDraining = false;
  }

  private awaitWithTimeout(result: Promise<unknown>): Promise<void> {
    const { clock, scope, toasts, display } = this.app;
    return new Promise((resolve) => {
      let hasTimedOut = false;
      const onTimeout = (): void => {
        hasTimedOut = true;
        this.timedOutJobCount++;
        resolve();
      };
      const cancel = scope.add(clock.after(JOB_TIMEOUT_MS, onTimeout));
      if (this.timedOutJobCount > 0) resolve();
      void result
        .catch((error) => toasts.showError(error))
        .finally(() => {
          cancel();
          if (hasTimedOut) this.timedOutJobCount--;
          display.redraw();
          resolve();
        });
    });
  }

  private handleEvent(event: InputEvent): unknown {
    const { app } = this;
    if (event.type === 'focus') return this.setWindowFocus(event.focused);
    if (event.type === 'mouse' && event.action === 'move') return this.mouse.handleEvent(event);
    // Only a focused window receives keys, regardless of the terminal's last focus report.
    if (event.type !== 'mouse' && !this.hasWindowFocus) this.setWindowFocus(true);
    if (app.welcome.isShown) {
      app.welcome.dismiss();
      app.display.redraw();
    }
    if (event.type === 'key') return this.keyboard.handleKey(event.key);
    if (event.type === 'mouse' && event.action === 'press') this.keyboard.cancelPrefix();
    if (event.type === 'mouse') return this.mouse.handleEvent(event);
    if (event.type === 'paste') return this.keyboard.paste(event.text);
    if (event.type === 'bytes') return this.keyboard.forwardBytes(event.raw);
    if (event.type === 'paste-refused')
      throw new Error(`the paste exceeds the limit of ${event.limitBytes >> 20} MiB; nothing was pasted`);
    return undefined;
  }

  private setWindowFocus(focused: boolean): void {
    this.hasWindowFocus = focused;
    this.app.connection.updateView({ focused });
  }
}
