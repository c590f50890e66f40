import { setTimeout as delay } from 'node:timers/promises';
import type { Measurement, Row } from '../measurement.ts';
import {
  buildReplayTargetCommand,
  generateFixedRateEvents,
  loadRecordings,
  type Recording,
  replayEvents,
} from '../player.ts';
import type { Multiplexer, PaneSetup, Sandbox } from '../sandbox.ts';
import { collectSamples } from '../statistics.ts';
import { generateLines, IDLE_COMMAND } from '../workloads.ts';

/**
 * covey needs a longer warm-up, because V8 still compiles and collects garbage after the other multiplexers are idle.
 */
const getWarmUpMs = ({ name }: Multiplexer): number => (name === 'covey' ? 12_000 : 2000);
/** In an idle process, V8's last garbage collection after start-up runs at about 30 s. */
const IDLE_EXTRA_MS = 23_000;
const WINDOW_MS = 6000;

async function measureSteadyStateCpu(sandbox: Sandbox, multiplexer: Multiplexer): Promise<number> {
  await delay(getWarmUpMs(multiplexer));
  return sandbox.measureCpu(WINDOW_MS);
}

/** Starts `paneCount` hidden panes that replay the recordings with staggered start times. */
export async function replayAgents(
  sandbox: Sandbox,
  multiplexer: Multiplexer,
  paneCount: number,
  onEvent?: (paneIndex: number, kind: string, text: string) => void,
): Promise<void> {
  const allRecordings = loadRecordings();
  const paneRecordings = Array.from(
    { length: paneCount },
    (_, index) => allRecordings[index % allRecordings.length] as Recording,
  );
  await sandbox.startMultiplexer(multiplexer, {
    visible: [IDLE_COMMAND],
    hidden: paneRecordings.map(({ agent }) => buildReplayTargetCommand(agent)),
  });
  for (const [index, { events }] of paneRecordings.entries()) {
    await replayEvents(sandbox, index + 1, events, index * 97, ([, kind, text]) => onEvent?.(index + 1, kind, text));
  }
}

/** Returns the CPU percentage and the output bytes per line while a full screen scrolls. */
async function measureScrolling(
  sandbox: Sandbox,
  multiplexer: Multiplexer,
  options: Partial<PaneSetup>,
  windowMs: number,
): Promise<number[]> {
  const file = sandbox.writeFile('text', generateLines('plain', 60).join(''));
  await sandbox.startMultiplexer(multiplexer, { ...options, visible: [`cat ${file}; ${buildReplayTargetCommand()}`] });
  let lineCount = 0;
  await replayEvents(sandbox, 0, generateFixedRateEvents(), 0, () => lineCount++);
  await delay(windowMs === WINDOW_MS ? getWarmUpMs(multiplexer) : 1000);
  const baseline = { lineCount, bytes: sandbox.terminal.receivedBytes };
  const cpu = await sandbox.measureCpu(windowMs);
  return [cpu, (sandbox.terminal.receivedBytes - baseline.bytes) / (lineCount - baseline.lineCount)];
}

const createBytesRow = (description: string): Row => ({
  label: `Bytes to the terminal per scrolled line, ${description}`,
  unit: 'bytes',
});

const createSidebarMeasurement = (name: string, description: string, claimMargins: boolean): Measurement => ({
  name,
  table: 'own',
  rows: [createBytesRow(`beside the sidebar, ${description}`)],
  run: async (sandbox, multiplexer) => (await measureScrolling(sandbox, multiplexer, { claimMargins }, 2000)).slice(1),
});

export const resourceMeasurements: Measurement[] = [
  {
    name: 'memory',
    table: 'peers',
    rows: [{ label: 'Memory, 50 panes with full coloured history', unit: 'MB', target: [0.5, 'tmux'] }],
    async run(sandbox, multiplexer) {
      const fillCommand = `cat ${sandbox.writeFile('text', generateLines('coloured', 10_100).join(''))}; echo full >$READY_FILE; ${IDLE_COMMAND}`;
      await sandbox.startMultiplexer(multiplexer, { visible: [fillCommand], hidden: Array(49).fill(fillCommand) });
      await collectSamples(50, (paneIndex) => sandbox.waitForReadyFile(paneIndex));
      await delay(getWarmUpMs(multiplexer));
      return [sandbox.memoryMegabytes];
    },
  },
  {
    name: 'cpu-agents',
    table: 'peers',
    rows: [{ label: 'CPU, 30 hidden panes replaying agent recordings, status on', unit: '%', target: [1, 'tmux'] }],
    async run(sandbox, multiplexer) {
      await replayAgents(sandbox, multiplexer, 30);
      return [await measureSteadyStateCpu(sandbox, multiplexer)];
    },
  },
  {
    name: 'cpu-idle',
    table: 'peers',
    rows: [{ label: 'CPU, 10 idle panes', unit: '%', target: 0.05 }],
    async run(sandbox, multiplexer) {
      await sandbox.startMultiplexer(multiplexer, { visible: ['exec sh -i'], hidden: Array(9).fill('exec sh -i') });
      if (multiplexer.name === 'covey') await delay(IDLE_EXTRA_MS);
      return [await measureSteadyStateCpu(sandbox, multiplexer)];
    },
  },
  {
    name: 'cpu-visible',
    table: 'peers',
    rows: [{ label: 'CPU, 30 visible lines a second', unit: '%', target: [6, 'tmux'] }],
    run: async (sandbox, multiplexer) => (await measureScrolling(sandbox, multiplexer, {}, WINDOW_MS)).slice(0, 1),
  },
  {
    name: 'cpu-hidden',
    table: 'peers',
    rows: [{ label: 'CPU, 10 hidden panes at 30 lines a second', unit: '%', target: [2, 'tmux'] }],
    async run(sandbox, multiplexer) {
      await sandbox.startMultiplexer(multiplexer, {
        visible: [IDLE_COMMAND],
        hidden: Array(10).fill(buildReplayTargetCommand()),
      });
      await collectSamples(10, (index) => replayEvents(sandbox, index + 1, generateFixedRateEvents(), index * 3.3));
      return [await measureSteadyStateCpu(sandbox, multiplexer)];
    },
  },
  {
    name: 'bytes-no-sidebar',
    table: 'peers',
    rows: [{ ...createBytesRow('sidebar hidden'), target: [1.25, 'tmux'] }],
    run: async (sandbox, multiplexer) =>
      (await measureScrolling(sandbox, multiplexer, { hideSidebar: true }, 2000)).slice(1),
  },
  createSidebarMeasurement('bytes-margins', 'with left and right margins', true),
  createSidebarMeasurement('bytes-no-margins', 'without them', false),
];
