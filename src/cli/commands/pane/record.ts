/** Records a pane as asciicast v2. `agent replay` selects a manifest by the header's `agent` field. */
import { closeSync, openSync, writeFileSync } from 'node:fs';
import { StringDecoder } from 'node:string_decoder';
import { toSingleLine } from '../../../base/text.ts';
import type { Client } from '../../../client/client.ts';
import { getErrnoCode } from '../../../host/fs/files.ts';
import { ApiError } from '../../../protocol/errors.ts';
import { createUsageError } from '../../command.ts';
import type { Invocation } from '../../invocation.ts';
import { isTerminal, printError, printWithBackpressure } from '../../output/print.ts';
import { findPane } from './find-pane.ts';

type TapData = { data: string; cols: number; rows: number; bytes: number };

/** The file has mode 0600, because the pane's output may contain secrets. */
function createFile(path: string, shouldReplace: boolean | undefined): number {
  try {
    return openSync(path, shouldReplace ? 'w' : 'wx', 0o600);
  } catch (error) {
    throw getErrnoCode(error) === 'EEXIST'
      ? new ApiError('file_exists', `${path} exists`, '--force replaces it')
      : error;
  }
}

/** Records until the pane closes or the process receives SIGINT or SIGTERM. */
async function recordPane(client: Client, pane_id: string, writeRecord: (value: unknown) => void): Promise<void> {
  const lines = client.eventLines();
  const { pane, screen } = await client.call('pane.tap', { pane_id });
  const startMs = performance.now();
  const writeEvent = (code: string, text: string): void =>
    writeRecord([Math.round(performance.now() - startMs) / 1000, code, text]);
  let isInterrupted = false;
  for (const signal of ['SIGINT', 'SIGTERM']) {
    process.once(signal, () => {
      isInterrupted = true;
      client.close();
    });
  }
  writeRecord({
    version: 2,
    width: pane.cols,
    height: pane.rows,
    timestamp: Math.floor(Date.now() / 1000),
    agent: pane.agent,
  });
  writeEvent('o', pane.terminal_title ? `\x1b]2;${toSingleLine(pane.terminal_title, 256)}\x07${screen}` : screen);
  if (isTerminal(2)) process.stderr.write(`recording ${pane_id}; Ctrl-C stops\n`);

  const decoder = new StringDecoder();
  for await (const line of lines) {
    const { data, cols, rows, bytes } = line.data as TapData;
    if (line.event === 'pane.output') writeEvent('o', decoder.write(Buffer.from(data, 'base64')));
    else if (line.event === 'pane.resized') writeEvent('r', `${cols}x${rows}`);
    else if (line.event === 'pane.output_gap')
      printError({ message: `${bytes} bytes were dropped: the output rate was too high` });
    else if (line.event === 'pane.tap_ended') return;
  }
  if (!isInterrupted) throw new ApiError('connection_lost', 'the server closed the connection');
}

export async function run(invocation: Invocation<{ target: string; output?: string; force?: boolean }>): Promise<void> {
  const { target, output, force } = invocation.values;
  if (!output && isTerminal(1)) throw createUsageError('specify OUTPUT, or redirect standard output');
  const { pane_id } = await findPane(invocation, target);
  const client = await invocation.connect();
  const fd = output ? createFile(output, force) : undefined;
  using cleanup = new DisposableStack();
  if (fd !== undefined) cleanup.adopt(fd, closeSync);
  const writeRecord = (value: unknown): void => {
    const line = `${JSON.stringify(value)}\n`;
    if (fd === undefined) printWithBackpressure(line, client);
    else writeFileSync(fd, line);
  };

  await recordPane(client, pane_id, writeRecord);
}
