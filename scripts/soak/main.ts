/** `npm run soak`. Exits with 1 if a process is lost, a call fails, or descriptors or memory grow. Needs Linux. */
import { spawnSync } from 'node:child_process';
import { randomInt } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { parseDuration } from '../../src/base/duration.ts';
import { SoakHarness } from './harness.ts';
import { killRepeatedly } from './kills.ts';
import {
  createAttachActivity,
  createFloodActivity,
  createOpenCloseActivity,
  createPanes,
  createQueryActivity,
  findLostPanes,
  startActivityLoops,
  type TrackedPane,
} from './traffic.ts';

type Sample = { descriptors: number; memoryMb: number; diskMb: number };

const SAMPLE_COUNT = 60;
const KILLS_PER_PHASE = 5;
const HISTORY_LINES = 10_000;
const ALLOWED_GROWTH: Sample = { descriptors: 1.02, memoryMb: 1.1, diskMb: 1.5 };

const computeMedian = (values: number[]): number => values.sort((a, b) => a - b)[values.length >> 1] as number;

function takeSample(harness: SoakHarness, pid: number): Sample {
  const kilobytes = /VmRSS:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))?.[1];
  const descriptors = readdirSync(`/proc/${pid}/fd`).length;
  return { descriptors, memoryMb: Math.round(Number(kilobytes) / 1024), diskMb: Math.round(harness.diskMegabytes) };
}

/** Fills the history first, because its growth up to the limit is expected and is not a leak. */
async function fillHistory(harness: SoakHarness, idlePanes: readonly TrackedPane[]): Promise<void> {
  for (const { paneId: pane_id } of idlePanes) {
    await harness.call('pane.send_text', { pane_id, text: `${HISTORY_LINES}\n` });
    await harness.call('pane.wait_for_output', { pane_id, match: { type: 'substring', value: 'flooded' } });
  }
}

/** Killing the server would hide a leak, so one server runs for all of `durationMs` and only its holder is killed. */
async function monitorResourceGrowth(harness: SoakHarness, durationMs: number): Promise<string[]> {
  const pid = harness.serverPid as number;
  const samples: Sample[] = [];
  while (samples.length < SAMPLE_COUNT) {
    await delay(durationMs / SAMPLE_COUNT);
    if (samples.push(takeSample(harness, pid)) % 6 !== 0) continue;
    console.log(`${(samples.length * 100) / SAMPLE_COUNT}%`, samples.at(-1));
    const holderPid = harness.holderPid;
    harness.killProcess(holderPid);
    // Waits for a new holder, because killing the server before then would terminate the panes.
    while ((harness.holderPid ?? holderPid) === holderPid) await delay(5);
  }
  return (Object.keys(ALLOWED_GROWTH) as (keyof Sample)[]).flatMap((name) => {
    const computeQuarterMedian = (quarter: number): number =>
      computeMedian(
        samples.slice((SAMPLE_COUNT * (quarter - 1)) / 4, (SAMPLE_COUNT * quarter) / 4).map((sample) => sample[name]),
      );
    const message = `${name}: median ${computeQuarterMedian(2)} in the second quarter, ${computeQuarterMedian(4)} in the last`;
    console.log(message);
    return computeQuarterMedian(4) > computeQuarterMedian(2) * ALLOWED_GROWTH[name] + 2 ? [message] : [];
  });
}

async function runSoakTest(
  harness: SoakHarness,
  paneCount: number,
  durationMs: number,
  intervalMs: number,
): Promise<string[]> {
  const busyPaneCount = Math.ceil(paneCount / 10);
  const trackedPanes = await createPanes(harness, paneCount, busyPaneCount);
  await fillHistory(harness, trackedPanes.slice(busyPaneCount));
  const stopActivities = startActivityLoops([
    [createFloodActivity(harness, trackedPanes.slice(busyPaneCount), 20_000), 2 * intervalMs],
    [createOpenCloseActivity(harness), intervalMs],
    [createQueryActivity(harness, trackedPanes), intervalMs],
    [createAttachActivity(harness, trackedPanes), intervalMs],
  ]);
  const kills = [await killRepeatedly(harness, KILLS_PER_PHASE, 1000)];
  const growthFailures = await monitorResourceGrowth(harness, durationMs);
  kills.push(await killRepeatedly(harness, KILLS_PER_PHASE, 1000));
  const errors = await stopActivities();
  console.log(
    `median time from a kill to a reply: ${Math.round(computeMedian(kills.flatMap((statistics) => statistics.recoveryMs)))} ms`,
  );
  return [
    ...growthFailures,
    ...new Set(errors),
    ...(await findLostPanes(harness, trackedPanes)).map((paneId) => `${paneId} was lost`),
    ...(kills.some(({ overlapCount }) => overlapCount > 0) ? ['two servers ran at once'] : []),
    ...(harness.log.match(/(internal error|problem): .*/g) ?? []),
  ];
}

/** Runs the model test with `runCount` new seeds. It prints the seed and the steps of each run that fails. */
function runModelTest(runCount: number): string[] {
  if (runCount === 0) return [];
  const env = { ...process.env, MODEL_SEED: `${randomInt(2 ** 30)}`, MODEL_RUNS: `${runCount}`, MODEL_STEPS: '200' };
  const args = ['test', '--', 'test/server/lifecycle/model.test.ts'];
  const { status } = spawnSync('npm', args, { cwd: resolve(__dirname, '../..'), env, stdio: 'inherit' });
  return status === 0 ? [] : ['the model test failed'];
}

async function main(): Promise<void> {
  const createStringOption = (defaultValue: string): { type: 'string'; default: string } => ({
    type: 'string',
    default: defaultValue,
  });
  const { values } = parseArgs({
    options: {
      for: createStringOption('10m'),
      panes: createStringOption('200'),
      pause: createStringOption('250'),
      seeds: createStringOption('10'),
    },
  });
  const [durationMs, paneCount, intervalMs] = [parseDuration(values.for), Number(values.panes), Number(values.pause)];
  if (
    !durationMs ||
    !(paneCount >= 2) ||
    !(intervalMs >= 0) ||
    !/^\d+$/.test(values.seeds) ||
    process.platform !== 'linux'
  ) {
    throw new Error('usage, on Linux: npm run soak -- [--for 10m] [--panes 200] [--pause MILLISECONDS] [--seeds 10]');
  }
  const harness = new SoakHarness(resolve(__dirname, '../../bin/covey'));
  process.on('SIGINT', () => void harness.dispose().finally(() => process.exit(130)));
  const failures = await runSoakTest(harness, paneCount, durationMs, intervalMs).finally(() => harness.dispose());
  failures.push(...runModelTest(Number(values.seeds)));
  console.log(failures.length > 0 ? `FAILED\n${failures.join('\n')}` : 'passed');
  process.exitCode = failures.length > 0 ? 1 : 0;
}

main().catch((error) => {
  console.error(error.message);
  process.exit(1);
});
