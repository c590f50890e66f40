import { systemClock } from '../../src/base/clock.ts';
import { Pty } from '../../src/host/pty/pty.ts';
import { Emulator } from '../../src/terminal/emulator.ts';

export const COLS = 200;
export const ROWS = 50;
const WAIT_TIMEOUT_MS = 60_000;
const MARGINS_UNKNOWN = '\x1b[?69;0$y';
const MARGINS_ON = '\x1b[?69;1$y';

/** Simulates the user's terminal: runs a client on a real PTY and answers its terminal queries. */
export class Terminal {
  readonly pty: Pty;
  /** The time at which the PTY was allocated and the client was about to start. */
  readonly startMs: number;
  receivedBytes = 0;
  private readonly emulator: Emulator;

  /** `claimsMargins` is only for counting bytes: this terminal cannot render left and right margins. */
  constructor(argv: string[], env: NodeJS.ProcessEnv, claimsMargins = false) {
    this.pty = Pty.spawn({ argv, env, cwd: '/', cols: COLS, rows: ROWS });
    this.startMs = performance.now();
    this.emulator = new Emulator({
      cols: COLS,
      rows: ROWS,
      clock: systemClock,
      historyLines: 0,
      onEvent: (event) => {
        if (event.type === 'reply')
          this.sendKeys(claimsMargins && event.data === MARGINS_UNKNOWN ? MARGINS_ON : event.data);
      },
    });
    this.pty.output.on((chunk) => {
      this.receivedBytes += chunk.length;
      this.emulator.write(chunk);
    });
  }

  get clientPid(): number | undefined {
    return this.pty.isOpen ? this.pty.pid : undefined;
  }

  private get lines(): string[] {
    return Array.from({ length: this.emulator.rows }, (_, y) => this.emulator.screen.getText(y));
  }

  sendKeys(keys: string): void {
    this.pty.write(keys);
  }

  resize(cols: number): void {
    this.emulator.resize(cols, ROWS);
    this.pty.resize(cols, ROWS);
  }

  /** Resolves to the time of the first complete frame that contains `text`, or that lacks it if `expected` is false. */
  waitForText(text: string, expected = true): Promise<number> {
    return new Promise((resolve, reject) => {
      const checkScreen = (): void => {
        const nowMs = performance.now();
        if (this.emulator.inFrame || this.lines.some((line) => line.includes(text)) !== expected) return;
        unsubscribe();
        clearTimeout(timer);
        resolve(nowMs);
      };
      const unsubscribe = this.pty.output.on(checkScreen);
      const timer = setTimeout(() => {
        const screen = this.lines.join('\n').trimEnd();
        reject(
          new Error(
            `timed out waiting for "${text}" to ${expected ? 'appear' : 'disappear'} on this screen:\n${screen}`,
          ),
        );
      }, WAIT_TIMEOUT_MS);
      checkScreen();
    });
  }

  /** Returns the milliseconds from sending `keys` until `text` appears. */
  async measureLatency(keys: string, text: string): Promise<number> {
    const textAppeared = this.waitForText(text);
    const startMs = performance.now();
    this.sendKeys(keys);
    return (await textAppeared) - startMs;
  }

  close(): void {
    this.pty.close();
    this.emulator.dispose();
  }
}
