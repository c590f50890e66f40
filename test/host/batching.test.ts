import { expect, onTestFinished, test } from 'vitest';
import { Pty } from '../../src/host/pty/pty.ts';
import { createSeededRandom } from '../support/random.ts';

// Prints numbered lines, with periodic bursts, until stdin ends. The exit code is the line count modulo 100.
const PROGRAM = `
let count = 0;
const printLines = (lines) => require('fs').writeSync(1, Array.from({ length: lines }, () => count++ + '\\n').join(''));
setInterval(() => printLines(count % 50 === 49 ? 1001 : 1), 2);
require('fs').readFile(process.argv[1], () => { printLines(1); process.exit(count % 100); });`;

test('batched output is unchanged, and is complete when the exit is reported', async () => {
  const random = createSeededRandom(1);
  const pty = Pty.spawn({
    argv: ['sh', '-c', 'stty -echo; head -1 | "$@"', 'sh', process.execPath, '-e', PROGRAM, '/dev/stdin'],
    cwd: '/',
    env: { PATH: process.env.PATH },
    cols: 80,
    rows: 24,
  });
  onTestFinished(() => pty.close());
  pty.canBatch = () => true;
  let output = '';
  let batchCount = 0;
  pty.output.on((chunk) => {
    output += chunk;
    if (!pty.isBatching) return;
    if (++batchCount === 8) pty.write('\n');
    else if (random.nextBoolean(0.3)) setImmediate(() => pty.flushOutput());
  });
  const { code } = await new Promise<{ code: number }>((resolve) => pty.exited.on(resolve));
  const lines = output.trimEnd().split('\r\n');
  expect(lines.findIndex((line, index) => line !== String(index))).toBe(-1);
  expect(lines.length % 100).toBe(code);
});
