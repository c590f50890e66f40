/** The recordings that have not finished. A request waits for them, so that it sees the turn that has just ended. */

import { startTimeout } from '../../base/clock.ts';
import type { Pane } from '../pane/pane.ts';

const SNAPSHOT_TIMEOUT_MS = 5000;
const directoriesByJob = new Map<Promise<unknown>, string>();

/** The snapshot of the end of each pane's last turn. */
export const turnEndSnapshots = new WeakMap<Pane, Promise<unknown>>();

export const isInDirectory = (path: string, directory: string): boolean => `${path}/`.startsWith(`${directory}/`);

export function addPendingRecording(directory: string, job: Promise<unknown>): void {
  directoriesByJob.set(job, directory);
  const deleteJob = (): boolean => directoriesByJob.delete(job);
  job.then(deleteJob, deleteJob);
}

export async function waitForRecordings(checkoutPath: string): Promise<void> {
  await Promise.allSettled(
    [...directoriesByJob].flatMap(([job, path]) => (isInDirectory(path, checkoutPath) ? [job] : [])),
  );
}

/** A slow repository delays a prompt or a wait by at most SNAPSHOT_TIMEOUT_MS. */
export async function waitForSnapshot(job: Promise<unknown> | undefined): Promise<void> {
  if (!job) return;
  const timeout = Promise.withResolvers<void>();
  await Promise.race([job, timeout.promise]).finally(startTimeout(SNAPSHOT_TIMEOUT_MS, timeout.resolve));
}

/** Keeps the edits that the caller makes next out of the turn that has ended. */
export const waitForTurnEndSnapshot = (pane: Pane): Promise<void> => waitForSnapshot(turnEndSnapshots.get(pane));
