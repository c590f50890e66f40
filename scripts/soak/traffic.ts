/** The workloads of the soak test. Each `Activity` runs one iteration and is called repeatedly. */
import { setTimeout as delay } from 'node:timers/promises';
import { signalProcess } from '../../src/host/process/spawn.ts';
import { isApiError } from '../../src/protocol/errors.ts';
import type { SoakHarness } from './harness.ts';

export interface TrackedPane {
  paneId: string;
  pid: number;
}

export type Activity = () => Promise<unknown>;

// For each input line, the first script prints that number of lines. The second script prints continuously.
const PRINT_ON_REQUEST_SCRIPT =
  'while read -r count; do seq -f "line %g of a flood" "$count"; echo "flooded $count"; done';
const BUSY_SCRIPT =
  'n=0; while :; do n=$((n + 1)); printf "\\033[3%dmtick %d\\033[m\\n" $((n % 8)) $n; sleep 0.2; done';

export const getRandomInteger = (min: number, max: number): number => min + Math.floor(Math.random() * (max - min + 1));
const pickRandomItem = <T>(items: readonly T[]): T => items[getRandomInteger(0, items.length - 1)] as T;

export async function createPanes(
  harness: SoakHarness,
  paneCount: number,
  busyPaneCount: number,
): Promise<TrackedPane[]> {
  const trackedPanes: TrackedPane[] = [];
  for (let index = 0; index < paneCount; index++) {
    const command = ['sh', '-c', index < busyPaneCount ? BUSY_SCRIPT : PRINT_ON_REQUEST_SCRIPT];
    const target_pane_id = index % 4 === 0 ? undefined : trackedPanes.at(-1)?.paneId;
    const { pane_id } = target_pane_id
      ? (await harness.call('pane.split', { target_pane_id, direction: index % 2 ? 'right' : 'down', command })).pane
      : (await harness.call('workspace.create', { command })).root_pane;
    const { process_info } = await harness.call('pane.process_info', { pane_id });
    trackedPanes.push({ paneId: pane_id, pid: process_info.shell_pid as number });
  }
  return trackedPanes;
}

/** Returns the ids of the panes whose original process has exited or is no longer in the pane. */
export async function findLostPanes(harness: SoakHarness, trackedPanes: readonly TrackedPane[]): Promise<string[]> {
  const lostPaneIds: string[] = [];
  for (const { paneId, pid } of trackedPanes) {
    const reply = await harness.call('pane.process_info', { pane_id: paneId }).catch(() => undefined);
    if (reply?.process_info.shell_pid !== pid || !signalProcess(pid, 0)) lostPaneIds.push(paneId);
  }
  return lostPaneIds;
}

/** Opens a pane, checks that it echoes input, and then closes it or makes its program exit. */
export const createOpenCloseActivity =
  (harness: SoakHarness): Activity =>
  async () => {
    const { pane_id } = (await harness.call('workspace.create', { command: ['cat'] })).root_pane;
    await delay(getRandomInteger(0, 200));
    await harness.call('pane.send_text', { pane_id, text: 'alive\n' });
    await harness
      .call('pane.wait_for_output', { pane_id, match: { type: 'substring', value: 'alive' }, timeout_ms: 2000 })
      .catch((error) => {
        // A server crash may lose the last second of output.
        if (!isApiError(error, 'timeout')) throw error;
      });
    await (getRandomInteger(0, 1)
      ? harness.call('pane.close', { pane_id })
      : harness.call('pane.send_keys', { pane_id, keys: ['ctrl+d'] }));
    await harness.call('workspace.create', { command: ['no-such-program'] }).catch(() => {});
  };

export const createFloodActivity =
  (harness: SoakHarness, idlePanes: readonly TrackedPane[], lineCount: number): Activity =>
  () =>
    harness.call('pane.send_text', { pane_id: pickRandomItem(idlePanes).paneId, text: `${lineCount}\n` });

export const createQueryActivity =
  (harness: SoakHarness, trackedPanes: readonly TrackedPane[]): Activity =>
  async () => {
    const pane_id = pickRandomItem(trackedPanes).paneId;
    await harness.call('pane.read', { pane_id, source: 'recent', lines: getRandomInteger(1, 2000) });
    await harness.call('pane.rename', { pane_id, label: `pane ${getRandomInteger(0, 999)}` });
    await harness.call('pane.search', { pane_id, text: 'line 777 ' });
    await harness.call('session.snapshot', {});
    await harness.call('events.wait', { match_event: { event: 'tab_moved' }, timeout_ms: 5 }).catch(() => {});
  };

/** Subscribes to events, attaches, resizes, and disconnects without detaching. */
export const createAttachActivity =
  (harness: SoakHarness, trackedPanes: readonly TrackedPane[]): Activity =>
  async () => {
    const client = await harness.connect({ origin: 'person' });
    const getRandomSize = (): { cols: number; rows: number } => ({
      cols: getRandomInteger(80, 200),
      rows: getRandomInteger(24, 60),
    });
    try {
      client.onView('view.frames', () => client.send('view.ack', {}));
      await client.call('events.subscribe', { subscriptions: [{ type: 'layout.updated' }] });
      await client.call('view.attach', { ...getRandomSize(), pane_id: pickRandomItem(trackedPanes).paneId });
      for (let step = 0; step < 3; step++) {
        await delay(getRandomInteger(50, 300));
        await client.call('view.update', { ...getRandomSize(), active: true });
      }
    } finally {
      client.close();
    }
  };

/** Repeats each activity every `intervalMs`. The returned function stops the loops and resolves to their errors. */
export function startActivityLoops(activities: [activity: Activity, intervalMs: number][]): () => Promise<string[]> {
  let isRunning = true;
  const errors: string[] = [];
  const loops = activities.map(async ([activity, intervalMs]) => {
    for (; isRunning; await delay(intervalMs)) {
      await activity().catch((error) => {
        if (!isApiError(error, 'connection_lost') && !isApiError(error, 'outcome_unknown')) errors.push(String(error));
      });
    }
  });
  return async () => {
    isRunning = false;
    await Promise.all(loops);
    return errors;
  };
}
