import { setTimeout as delay } from 'node:timers/promises';
import type { SoakHarness } from './harness.ts';
import { getRandomInteger } from './traffic.ts';

export interface KillStatistics {
  /** The time from each kill to the next reply, for the kills after which the server was allowed to recover. */
  recoveryMs: number[];
  /** The number of checks at which the count of running, fully started servers was not exactly one. */
  overlapCount: number;
}

/**
 * Kills the server `killCount` times at random intervals. One in four kills targets a server that is still recovering.
 */
export async function killRepeatedly(
  harness: SoakHarness,
  killCount: number,
  maxIntervalMs: number,
): Promise<KillStatistics> {
  const result: KillStatistics = { recoveryMs: [], overlapCount: 0 };
  let killedPid: number | undefined;
  for (let killIndex = 0; killIndex < killCount; killIndex++) {
    while (harness.serverPid === undefined || harness.serverPid === killedPid) await delay(1);
    await delay(getRandomInteger(0, killIndex % 4 === 3 ? 60 : maxIntervalMs));
    killedPid = harness.serverPid;
    harness.killProcess(killedPid);
    if (killIndex % 4 === 2 && killIndex < killCount - 1) continue;
    const startMs = performance.now();
    while ((await harness.call('ping', {})).server.pid === killedPid) await delay(1);
    result.recoveryMs.push(performance.now() - startMs);
    const startedPids = Array.from(harness.log.matchAll(/\[(\d+)\] covey /g), ([, pid]) => Number(pid));
    if (harness.findRunningServers(startedPids).length !== 1) result.overlapCount++;
  }
  return result;
}
