import { createInterface } from 'node:readline/promises';

/** Prompts on standard error, so that redirected output does not hide `question`. Ctrl-C and Ctrl-D return false. */
export async function confirm(question: string): Promise<boolean> {
  const reader = createInterface({ input: process.stdin, output: process.stderr });
  // Closing `reader` rejects a pending question in newer Node versions, and leaves it pending in older ones.
  const closed = new Promise<string>((resolve) => reader.once('close', () => resolve('')));
  const answer = await Promise.race([reader.question(`${question} [y/N] `).catch(() => ''), closed]);
  reader.close();
  return /^y(es)?$/i.test(answer.trim());
}
