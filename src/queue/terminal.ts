/** Terminal output of the queue's commands. */
import type { Queue } from './queue.ts';
import { type RenderOptions, renderProgressLines } from './view.ts';

/** Replaces control and bidi characters other than line breaks, since `text` may quote paths and tasks. */
export function printLine(text: string): void {
  process.stdout.write(`${text.replace(/(?!\n)[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu, '\ufffd')}\n`);
}

/** Reports the pane's status to covey with OSC 7501. */
export function reportStatus(fields: string, message: string): void {
  process.stdout.write(`\x1b]7501;app=queue:${fields}:msg=${Buffer.from(message).toString('base64')}\x1b\\`);
}

export function buildRenderOptions(queue: Queue, rows: number): RenderOptions {
  const { isTTY = false, columns } = process.stdout;
  return {
    title: queue.name,
    nowMs: Date.now(),
    rows,
    columns: columns || 300,
    colour: isTTY && !process.env.NO_COLOR,
  };
}

/** Returns a function that redraws the progress view in place. Autowrap is disabled so that the line count is exact. */
export function createLiveView(queue: Queue): () => void {
  let drawnLineCount = 0;
  return () => {
    const lines = renderProgressLines(queue.state, buildRenderOptions(queue, (process.stdout.rows || 24) - 1));
    const body = lines.map((line) => `\x1b[2K${line}\n`).join('');
    process.stdout.write(`${drawnLineCount ? `\x1b[${drawnLineCount}F` : ''}\x1b[?7l${body}\x1b[?7h\x1b[J`);
    drawnLineCount = lines.length;
  };
}
