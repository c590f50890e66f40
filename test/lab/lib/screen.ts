/** A headless terminal with plain-text snapshots. */
import xterm from '@xterm/headless';
import type { Options } from './types.ts';

export interface Snapshot {
  text: string;
  title: string;
  /** True inside a synchronized update (DECSET 2026). */
  isPartial: boolean;
}

export class Screen {
  readonly terminal: xterm.Terminal;
  #title = '';

  constructor(cols: number, rows: number) {
    this.terminal = new xterm.Terminal({ cols, rows, allowProposedApi: true, logLevel: 'off' });
    this.terminal.onTitleChange((title) => {
      this.#title = title;
    });
  }

  /** Passes xterm's replies to `sendReply`, and adds replies to OSC 10, OSC 11 and, with `programStatus`, OSC 7501. */
  answerQueries(sendReply: (reply: string) => void, { programStatus }: Options): void {
    this.terminal.onData(sendReply);
    const replies = { 10: 'rgb:e5e5/e5e5/e5e5', 11: 'rgb:0000/0000/0000', ...(programStatus && { 7501: '?' }) };
    for (const [code, reply] of Object.entries(replies)) {
      this.terminal.parser.registerOscHandler(Number(code), (data) => {
        if (data === '?') sendReply(`\x1b]${code};${reply}\x1b\\`);
        return true;
      });
    }
  }

  takeSnapshot(): Snapshot {
    const { buffer, rows, modes } = this.terminal;
    const readRow = (row: number) => buffer.active.getLine(buffer.active.baseY + row)?.translateToString(true);
    const lines = Array.from({ length: rows }, (_, row) => readRow(row)?.trimEnd());
    return { text: lines.join('\n').trimEnd(), title: this.#title, isPartial: modes.synchronizedOutputMode };
  }
}
