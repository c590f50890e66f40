import { fstatSync, writeSync } from 'node:fs';
import { toJson, toSingleLine } from '../../base/text.ts';
import type { Client } from '../../client/client.ts';
import type { ErrorBody } from '../../protocol/errors.ts';

let assumedTerminalFds: number[] = [];

/** Treats `fds` as terminals, for output that a bridge forwards to a remote terminal. */
export function assumeTerminals(fds: number[]): void {
  assumedTerminalFds = fds;
}

/** Avoids initialising `process.stdout`, and loads node:tty only if `fd` is a character device. */
export function isTerminal(fd: number): boolean {
  if (assumedTerminalFds.includes(fd)) return true;
  const isDevice = fstatSync(fd).isCharacterDevice();
  return isDevice && process.getBuiltinModule('node:tty').isatty(fd);
}

/** EPIPE, as in `covey events | head`, exits with code 0 and no message. */
function onOutputError(error: NodeJS.ErrnoException): void {
  if (error.code !== 'EPIPE') printError({ message: `cannot write the output: ${error.message}` });
  process.exit(error.code === 'EPIPE' ? 0 : 1);
}

export function print(text: string | Buffer): void {
  if (process.stdout.listenerCount('error') === 0) process.stdout.on('error', onOutputError);
  process.stdout.write(text);
}

let needsStream = false;

/**
 * Writes a command's complete output. Initialising `process.stdout` takes a millisecond, so it is used only after a
 * partial write.
 */
export function printSync(text: string): void {
  const bytes = Buffer.from(text);
  let writtenBytes = 0;
  try {
    if (!needsStream) writtenBytes = writeSync(1, bytes);
  } catch {
    // The stream fallback below waits if the pipe is full, and reports any other error.
  }
  needsStream ||= writtenBytes < bytes.length;
  if (needsStream) print(bytes.subarray(writtenBytes));
}

let pendingDrain: Promise<unknown> | undefined;

/** Prints streamed output, and pauses `source` until standard output has drained. */
export function printWithBackpressure(text: string, source: Client): void {
  print(text);
  if (pendingDrain || !process.stdout.writableNeedDrain) return;
  pendingDrain = source.pauseUntil(new Promise((resolve) => process.stdout.once('drain', resolve))).then(() => {
    pendingDrain = undefined;
  });
}

export const printLine = (line: string): void => print(`${line}\n`);

export { toJson };

export const printJson = (value: unknown): void => printLine(toJson(value));

export function printError({ message, hint }: Omit<ErrorBody, 'code'>): void {
  const lines = [`covey: ${message}`, ...(hint ? [hint] : [])].flatMap((text) => text.split('\n'));
  process.stderr.write(lines.map((line) => `${toSingleLine(line, 2000)}\n`).join(''));
}
