/** Herdr's bridge for third-party interfaces: streams one pane as JSON lines. */
import { createInterface } from 'node:readline';
import * as z from 'zod';
import { getErrorMessage } from '../../../base/text.ts';
import type { Client } from '../../../client/client.ts';
import type { Frame, Row } from '../../../protocol/frames.ts';
import { Size } from '../../../protocol/method.ts';
import { ScreenMirror } from '../../../screen/frames.ts';
import type { Invocation } from '../../invocation.ts';
import { printError, printJson, printWithBackpressure } from '../../output/print.ts';
import { findPane } from '../pane/find-pane.ts';
import { AnsiRenderer } from './ansi-frames.ts';

const Instruction = z.discriminatedUnion('type', [
  z.object({ type: z.literal('terminal.input'), text: z.string().optional(), bytes: z.base64().optional() }),
  z.object({ type: z.literal('terminal.resize'), cols: Size, rows: Size }),
  z.object({ type: z.literal('terminal.scroll'), direction: z.enum(['up', 'down']), lines: z.int().min(1) }),
  z.object({ type: z.literal('terminal.release') }),
]);

class Bridge {
  private readonly screen = new ScreenMirror();
  /** While scrolled back, the number of the top line and the rows that start there. */
  private scrollback: { top: number; rows: Row[] } | undefined;
  private seq = 0;

  constructor(
    private readonly client: Client,
    private readonly paneId: string,
    private renderer: AnsiRenderer,
  ) {}

  applyFrame(frame: Frame): void {
    this.screen.apply(frame);
    if (!this.scrollback) this.printFrame();
  }

  /** Executes instructions until `terminal.release` or the end of `lines`. */
  async processInstructions(lines: AsyncIterable<string>): Promise<void> {
    for await (const line of lines) {
      if (!line.trim()) continue;
      try {
        const instruction = Instruction.parse(JSON.parse(line));
        if (instruction.type === 'terminal.release') return;
        await this.executeInstruction(instruction);
      } catch (error) {
        printError({
          message: `line ignored: ${error instanceof z.ZodError ? z.prettifyError(error) : getErrorMessage(error)}`,
        });
      }
    }
  }

  private async executeInstruction(instruction: z.infer<typeof Instruction>): Promise<void> {
    const { screenTop, first } = this.screen.lines;
    if (instruction.type === 'terminal.input') {
      const { bytes, text = '' } = instruction;
      const data = (bytes ? Buffer.from(bytes, 'base64') : Buffer.from(text)).toString('latin1');
      if (this.scrollback) await this.scrollTo(screenTop);
      await this.client.call('view.input', { pane_id: this.paneId, data });
    } else if (instruction.type === 'terminal.resize') {
      const { cols, rows } = instruction;
      this.renderer = new AnsiRenderer(cols, rows);
      this.scrollback = undefined;
      await this.client.call('view.update', { cols, rows, active: true });
    } else if (instruction.type === 'terminal.scroll') {
      const distance = instruction.direction === 'up' ? -instruction.lines : instruction.lines;
      await this.scrollTo(Math.max(first, (this.scrollback?.top ?? screenTop) + distance));
    }
  }

  private async scrollTo(top: number): Promise<void> {
    this.scrollback = undefined;
    if (top < this.screen.lines.screenTop) {
      const result = await this.client.call('view.lines', {
        pane_id: this.paneId,
        from: top,
        count: this.renderer.rows,
      });
      this.scrollback = { top: result.from, rows: result.lines.map(({ row }) => row) };
    }
    this.printFrame();
  }

  private printFrame(): void {
    const { renderer, screen, scrollback } = this;
    const { ansi, full } = scrollback
      ? renderer.render(scrollback.rows, { x: 0, y: 0, visible: false, shape: 0 })
      : renderer.render(screen.grid, screen.cursor);
    const size = { width: renderer.cols, height: renderer.rows };
    const bytes = Buffer.from(ansi).toString('base64');
    const line = { type: 'terminal.frame', seq: ++this.seq, encoding: 'ansi', ...size, full, bytes };
    printWithBackpressure(`${JSON.stringify(line)}\n`, this.client);
  }
}

export async function run(invocation: Invocation<{ target: string; cols?: number; rows?: number }>): Promise<void> {
  const isControlMode = invocation.command.name.endsWith('control');
  const client = await invocation.connect({ read_only: !isControlMode });
  const pane = await findPane(invocation, invocation.values.target);
  const { cols = pane.cols, rows = pane.rows } = invocation.values;
  const bridge = new Bridge(client, pane.terminal_id, new AnsiRenderer(cols, rows));
  client.onView('view.frames', ({ frames, ack }) => {
    for (const frame of Object.values(frames)) bridge.applyFrame(frame);
    if (ack) client.send('view.ack', {});
  });
  const { promise: closed, resolve } = Promise.withResolvers<string>();
  client.onView('view.closed', ({ reason }) => resolve(reason));
  client.closed.on(() => resolve('the server closed the connection'));
  await client.call('view.attach', {
    cols,
    rows,
    pane_id: pane.pane_id,
    single: true,
    sizing: isControlMode,
    remote: true,
  });
  const released = isControlMode
    ? [bridge.processInstructions(createInterface({ input: process.stdin })).then(() => 'released')]
    : [];
  const reason = await Promise.race([closed, ...released]);
  client.close();
  if (isControlMode) process.stdin.destroy();
  printJson({ type: 'terminal.closed', reason });
}
