import { readFileSync } from 'node:fs';
import { buffer as readAll } from 'node:stream/consumers';
import { TmuxCommandError } from './arguments.ts';
import type { ScriptRunner } from './command.ts';
import type { Server } from './server.ts';

export function readFile(path: string): Buffer {
  try {
    return readFileSync(path);
  } catch (error) {
    throw (error as NodeJS.ErrnoException).code === 'ENOENT'
      ? new TmuxCommandError(`${path}: No such file or directory`)
      : error;
  }
}

/** Reads a file, or standard input for `-`. Releases the lock meanwhile, as another tmux command may feed a pipe. */
export async function readInput(server: Server, runner: ScriptRunner, path: string): Promise<Buffer> {
  await server.suspend();
  const bytes = path === '-' ? await readAll(process.stdin) : readFile(path);
  await runner.open();
  return bytes;
}
