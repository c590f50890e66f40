import { expect, onTestFinished } from 'vitest';
import { SoakHarness } from '../../scripts/soak/harness.ts';
import { killRepeatedly } from '../../scripts/soak/kills.ts';
import { createOpenCloseActivity, createPanes, findLostPanes, startActivityLoops } from '../../scripts/soak/traffic.ts';
import { COVEY } from './session.ts';

/**
 * Kills the server `killCount` times with 20 busy panes while others open and close. Returns the recovery times in ms.
 */
export async function runRepeatedKills(killCount, maxIntervalMs) {
  const harness = new SoakHarness(COVEY);
  onTestFinished(() => harness.dispose());
  const longLivedPanes = await createPanes(harness, 20, 20);
  const getLayouts = async () => (await harness.call('session.snapshot', {})).snapshot.layouts.slice(0, 5);
  const layoutsBefore = await getLayouts();
  const stopLoad = startActivityLoops([0, 1].map(() => [createOpenCloseActivity(harness), 20]));
  const { recoveryMs, overlapCount } = await killRepeatedly(harness, killCount, maxIntervalMs);
  expect(await stopLoad()).toEqual([]);
  expect(overlapCount).toBe(0);
  expect(await findLostPanes(harness, longLivedPanes)).toEqual([]);
  expect(await getLayouts()).toEqual(layoutsBefore);
  expect(harness.log).not.toMatch(/internal error|problem/);
  return recoveryMs;
}
