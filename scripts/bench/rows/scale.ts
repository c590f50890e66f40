import { once } from 'node:events';
import { setTimeout as delay } from 'node:timers/promises';
import { Worker } from 'node:worker_threads';
import { ManualClock } from '../../../src/base/clock.ts';
import { Emulator } from '../../../src/terminal/emulator.ts';
import type { Measurement } from '../measurement.ts';
import { connectClient, FIRST_PANE_ID, getSocketPath } from '../multiplexers/covey.ts';
import { type Sandbox, waitUntil } from '../sandbox.ts';
import { collectSamples, computeMedian, measureDuration, measureMedianDuration } from '../statistics.ts';
import { COLS, ROWS } from '../terminal.ts';
import { generateLines } from '../workloads.ts';

const RUN_COUNT = 3;
const pane_id = FIRST_PANE_ID;

const SCALE_STEPS = [
  'List the panes',
  'Snapshot of the session',
  'Rename a workspace, until the sidebar shows it',
  'Search all history for text that is not there',
  "Read one pane's whole history",
  'Resize the terminal, until the program has drawn at the new width',
  "First save of every pane's screen and history (encoding only)",
  'Each later save (encoding only)',
  'Longest wait for a `ping` during all that',
  '`kill -9` of the server, until a new one lists every pane',
];
const STALL_STEP_INDEX = 8;

// Runs in a worker thread, so that the benchmark's parsing of large replies does not delay the pings.
const PING_WORKER_SOURCE = `
const { parentPort, workerData } = require('node:worker_threads');
const socket = require('node:net').createConnection(workerData);
let sentMs;
let longestMs = 0;
const send = (method) => {
  sentMs = performance.now();
  socket.write(JSON.stringify({ id: '1', method, params: {} }) + '\\n');
};
socket.once('data', () => parentPort.postMessage('ready')).on('data', () => {
  longestMs = Math.max(longestMs, performance.now() - sentMs);
  setTimeout(send, 2, 'ping');
});
parentPort.on('message', () => parentPort.postMessage(longestMs));
send('hello');`;

/**
 * Runs `task` while another client pings continuously. The longest ping latency is the server's longest event loop
 * stall.
 */
export async function runWithPings<T>(sandbox: Sandbox, task: () => Promise<T>): Promise<[T, number]> {
  const pingWorker = new Worker(PING_WORKER_SOURCE, { eval: true, workerData: getSocketPath(sandbox) });
  try {
    await once(pingWorker, 'message');
    const result = await task();
    pingWorker.postMessage('report');
    return [result, (await once(pingWorker, 'message'))[0]];
  } finally {
    await pingWorker.terminate();
  }
}

/** The server's periodic saves cannot be timed externally, so this function times the same code in process. */
async function measureSaveTimes(
  sandbox: Sandbox,
  paneCount: number,
  historyLines: number,
  text: string,
): Promise<number[]> {
  const emulators = Array.from({ length: paneCount }, () => {
    const emulator = new Emulator({ cols: COLS, rows: ROWS, clock: new ManualClock(), historyLines, onEvent() {} });
    emulator.write(Buffer.from(text.replaceAll('\n', '\r\n')));
    return emulator;
  });
  // Frees the emulators, whose memory would otherwise affect the next measurement.
  sandbox.scope.add(() => {
    for (const emulator of emulators) emulator.dispose();
  });
  const measureSave = (isFullSave: boolean): Promise<number> =>
    measureMedianDuration(RUN_COUNT, () => emulators.map((emulator) => emulator.save(isFullSave)));
  return [await measureSave(true), await measureSave(false)];
}

async function measureRecoveryTime(sandbox: Sandbox, paneCount: number): Promise<number> {
  const { server } = await (await connectClient(sandbox)).call('ping', {});
  process.kill(server.pid, 'SIGKILL');
  const hasRecovered = async (): Promise<boolean> =>
    (await (await connectClient(sandbox)).call('pane.list', {})).panes.length === paneCount;
  await delay(1);
  return measureDuration(() => waitUntil('a new server', () => hasRecovered().catch(() => false)));
}

const SCALES = [
  { name: 'scale-10', title: '10 panes of 1,000 lines', paneCount: 10, historyLines: 1000 },
  { name: 'scale-500', title: '500 panes of 1,000 lines', paneCount: 500, historyLines: 1000 },
  { name: 'scale-history', title: '1 pane of 100,000 lines', paneCount: 1, historyLines: 100_000 },
];

export const scaleMeasurements: Measurement[] = SCALES.map(({ name, title, paneCount, historyLines }) => ({
  name,
  table: 'scale',
  rows: SCALE_STEPS.map((label, stepIndex) => ({
    label,
    column: title,
    unit: 'ms',
    target: stepIndex === STALL_STEP_INDEX ? 50 : undefined,
  })),
  async run(sandbox, covey) {
    const text = generateLines('coloured', historyLines).join('');
    const fillCommand = `cat ${sandbox.writeFile('text', text)}; echo full >$READY_FILE`;
    const reportResizeCommand = `trap 'n=$((n + 1)); echo "RESIZED-$n."' WINCH; echo READY; while :; do read _; done`;
    const hidden = Array(paneCount - 1).fill(`${fillCommand}; exec sleep 3600`);
    await sandbox.startMultiplexer(covey, {
      visible: [`read _; ${fillCommand}; ${reportResizeCommand}`],
      hidden,
      historyLines,
    });
    const { terminal } = sandbox;
    await terminal.measureLatency('\r', 'READY');
    await collectSamples(paneCount, (paneIndex) => sandbox.waitForReadyFile(paneIndex));
    await delay(2000);
    const client = await connectClient(sandbox);
    const measureMedianWithDelay = async (task: (runIndex: number) => Promise<unknown>): Promise<number> =>
      computeMedian(
        await collectSamples(RUN_COUNT, (runIndex) => delay(150).then(() => measureDuration(() => task(runIndex)))),
      );
    const [durationsMs, stallMs] = await runWithPings(sandbox, async () => [
      await measureMedianWithDelay(() => client.call('pane.list', {})),
      await measureMedianWithDelay(() => client.call('session.snapshot', {})),
      await measureMedianWithDelay((runIndex) =>
        Promise.all([
          client.call('workspace.rename', { workspace_id: 'w1', label: `NAME-${runIndex}` }),
          terminal.waitForText(`NAME-${runIndex}`),
        ]),
      ),
      await measureMedianWithDelay(() => client.call('pane.search', { text: 'not there' })),
      await measureMedianWithDelay(() => client.call('pane.read', { pane_id, lines: historyLines })),
      await measureMedianWithDelay((runIndex) => {
        terminal.resize(runIndex % 2 ? COLS : 100);
        return terminal.waitForText(`RESIZED-${runIndex + 1}.`);
      }),
    ]);
    const recoveryMs = await measureRecoveryTime(sandbox, paneCount);
    return [...durationsMs, ...(await measureSaveTimes(sandbox, paneCount, historyLines, text)), stallMs, recoveryMs];
  },
}));
