import { closeSync, constants, openSync } from 'node:fs';
import { runProcess } from '../process/run.ts';
import { findSystemProgram } from '../process/spawn.ts';

/** Whether `tty` is in canonical mode, in which the kernel buffers input by line and truncates long lines. */
export async function isInCanonicalMode(tty: string): Promise<boolean> {
  const input = openSync(tty, constants.O_RDONLY | constants.O_NOCTTY);
  // Close the descriptor immediately: an open copy of the terminal would prevent its hang-up.
  const result = runProcess([findSystemProgram('stty') ?? 'stty', '-a'], { input });
  closeSync(input);
  const { error, stdout } = await result;
  if (error) throw new Error(`stty -a: ${error}`);
  return /\sicanon\b/.test(stdout);
}
