import { expect, onTestFinished } from 'vitest';
import { systemClock } from '../../src/base/clock.ts';
import { Pty } from '../../src/host/pty/pty.ts';
import { getRowText, getTextWidth } from '../../src/screen/cells.ts';
import { Emulator } from '../../src/terminal/emulator.ts';
import { COVEY } from './session.ts';

export const PREFIX = '\x02';

export interface TerminalOptions {
  env: NodeJS.ProcessEnv;
  cwd?: string;
  cols?: number;
  rows?: number;
  colours?: { foreground: string; background: string };
  /** Returns whether the terminal sends `reply` in response to a query. */
  shouldReply?: (reply: string) => boolean;
}

/** Runs `argv` on a real PTY with an emulated screen. The PTY closes when the test finishes. */
export function openTerminal(argv: string[], options: TerminalOptions) {
  const { env, cwd = env.HOME, cols = 100, rows = 30, colours, shouldReply = () => true } = options;
  const pty = Pty.spawn({ argv, cwd, cols, rows, env: { TERM: 'xterm-256color', COLORTERM: 'truecolor', ...env } });
  const events = [];
  const emulator = new Emulator({
    cols,
    rows,
    clock: systemClock,
    historyLines: 1000,
    onEvent(event) {
      if (event.type !== 'reply') events.push(event);
      else if (shouldReply(event.data)) pty.write(event.data);
    },
  });
  if (colours) emulator.setColours(colours);
  let output = '';
  pty.output.on((chunk) => {
    output += chunk.toString('latin1');
    emulator.write(chunk);
  });
  const exited = new Promise<number>((resolve) => pty.exited.on(({ code }) => resolve(code)));
  onTestFinished(() => {
    pty.close();
    emulator.dispose();
  });

  const getStyledRows = () =>
    emulator.readLines(emulator.screenTop, emulator.screenTop + emulator.rows).map(({ row }) => row);
  const getLines = () => getStyledRows().map(getRowText);
  const getText = () => getLines().join('\n');
  const type = (keys: string | Buffer) => void pty.write(keys);
  const sendMouse = (button: number, { x, y }, finalByte = 'M') =>
    type(`\x1b[<${button};${x + 1};${y + 1}${finalByte}`);
  return {
    pty,
    emulator,
    /** Bells, notifications, titles and clipboard writes. */
    events,
    exited,
    getStyledRows,
    getLines,
    getText,
    type,
    sendMouse,
    /** Returns every byte written to the terminal, as Latin-1. */
    getOutput: () => output,
    /** Types the prefix key followed by `keys`. */
    typePrefixed: (keys: string) => type(PREFIX + keys),
    waitForText: (expected: string | RegExp) => expect.poll(getText).toMatch(expected),
    waitForNoText: (unexpected: string | RegExp) => expect.poll(getText).not.toMatch(unexpected),
    /** Waits until `expected` appears and returns the cell of its first occurrence. */
    async findText(expected: string) {
      await expect.poll(getText).toContain(expected);
      const y = getLines().findIndex((line) => line.includes(expected));
      return { x: getTextWidth(getLines()[y].split(expected)[0]), y };
    },
    click(cell: { x: number; y: number }) {
      sendMouse(0, cell);
      sendMouse(0, cell, 'm');
    },
    resize(newCols: number, newRows: number) {
      emulator.resize(newCols, newRows);
      pty.resize(newCols, newRows);
    },
  };
}

/** Runs `covey` with `args` and waits for its first frame. */
export async function attachClient(options: TerminalOptions & { covey?: string }, ...args: string[]) {
  const terminal = openTerminal([options.covey ?? COVEY, ...args], options);
  await terminal.waitForText(/─| keys |\d .+ \+/);
  return terminal;
}
