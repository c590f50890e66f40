/** `lab show`: prints a recording's screen at the given times, or else at each marker other than `any`. */
import { readFileSync } from 'node:fs';
import { gunzipSync } from 'node:zlib';
import { Screen } from './screen.ts';
import type { CastEvent } from './types.ts';

function readRecording(file: string): { header: { width: number; height: number }; events: CastEvent[] } {
  const bytes = readFileSync(file);
  const lines = String(file.endsWith('.gz') ? gunzipSync(bytes) : bytes)
    .trim()
    .split('\n');
  const [header, ...events] = lines.map((line) => JSON.parse(line));
  return { header, events };
}

export async function showRecording(file: string, times: number[], lineCount: number): Promise<void> {
  const { header, events } = readRecording(file);
  const screen = new Screen(header.width, header.height);
  const printEvents = times.map((time) => [time, 'print', ''] as const);
  let label = 'any';
  for (const [time, code, data] of [...events, ...printEvents].sort((a, b) => a[0] - b[0])) {
    if (code === 'o') await new Promise<void>((resolve) => screen.terminal.write(data, resolve));
    if (code === 'r') screen.terminal.resize(...(data.split('x').map(Number) as [number, number]));
    if (code === 'm') label = data;
    if (times.length ? code === 'print' : code === 'm' && label !== 'any') {
      const { text, title } = screen.takeSnapshot();
      console.log(`===== ${time.toFixed(2)}s ${label} title=${JSON.stringify(title)}`);
      console.log(text.split('\n').slice(-lineCount).join('\n'));
    }
  }
}
