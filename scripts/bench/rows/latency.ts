import { setTimeout as delay } from 'node:timers/promises';
import type { Measurement } from '../measurement.ts';
import type { Multiplexer, Sandbox } from '../sandbox.ts';
import { collectSamples, computeMedian, computePercentile, measureMedianDuration } from '../statistics.ts';
import { generateFlood, generateLines, IDLE_COMMAND } from '../workloads.ts';

const KEY_COUNT = 120;
const KEY_INTERVAL_MS = 10;

/** Types and erases a character `KEY_COUNT` times, and returns the latency of each echo from the terminal driver. */
async function measureEchoLatencies(
  sandbox: Sandbox,
  multiplexer: Multiplexer,
  otherPaneCommands: string[],
): Promise<number[]> {
  await sandbox.startMultiplexer(multiplexer, {
    visible: ['stty echoe; printf READY; exec cat', ...otherPaneCommands],
  });
  const { terminal } = sandbox;
  await terminal.waitForText('READY');
  await delay(1000);
  return collectSamples(KEY_COUNT, async () => {
    const latencyMs = await terminal.measureLatency('Z', 'READYZ');
    await delay(KEY_INTERVAL_MS);
    terminal.sendKeys('\x7f');
    await terminal.waitForText('READYZ', false);
    await delay(KEY_INTERVAL_MS);
    return latencyMs;
  });
}

async function startWithFullScreen(sandbox: Sandbox, multiplexer: Multiplexer): Promise<void> {
  const file = sandbox.writeFile('text', generateLines('coloured', 10_100).join(''));
  await sandbox.startMultiplexer(multiplexer, { visible: [`cat ${file}; echo READY; ${IDLE_COMMAND}`] });
  await sandbox.terminal.waitForText('READY');
}

export const latencyMeasurements: Measurement[] = [
  {
    name: 'echo-quiet',
    table: 'peers',
    rows: [{ label: 'Key to echo, median', unit: 'ms', target: [5, 'tmux'] }],
    run: async (sandbox, multiplexer) => [computeMedian(await measureEchoLatencies(sandbox, multiplexer, []))],
  },
  {
    name: 'echo-flooded',
    table: 'peers',
    rows: [{ label: 'Key to echo beside 4 flooding panes, p95', unit: 'ms', target: [0.5, 'tmux'] }],
    async run(sandbox, multiplexer) {
      const floodCommand = `while cat ${sandbox.writeFile('flood', generateFlood('coloured'))}; do :; done`;
      return [computePercentile(await measureEchoLatencies(sandbox, multiplexer, Array(4).fill(floodCommand)), 0.95)];
    },
  },
  {
    name: 'reattach',
    table: 'peers',
    rows: [{ label: 'Reattach, to first full frame', unit: 'ms', target: [0.25, 'zellij'] }],
    async run(sandbox, multiplexer) {
      await startWithFullScreen(sandbox, multiplexer);
      const durationsMs = await collectSamples(7, async () => {
        sandbox.terminal.close();
        await delay(300);
        const terminal = sandbox.attachClient(sandbox.multiplexer.attachCommand);
        return (await terminal.waitForText('READY')) - terminal.startMs;
      });
      return [computeMedian(durationsMs)];
    },
  },
  {
    name: 'read',
    table: 'peers',
    rows: [{ label: 'Read a screen from a script (covey: by socket)', unit: 'ms', target: [0.5, 'tmux'] }],
    async run(sandbox, multiplexer) {
      await startWithFullScreen(sandbox, multiplexer);
      return [await measureMedianDuration(50, () => sandbox.multiplexer.readScreen())];
    },
  },
];
