/** What the server is doing with each checkout, and what it last learned about its pull request. Not persisted. */

import { Emitter } from '../../base/emitter.ts';
import type { WorktreeStatus } from '../../protocol/records.ts';

export type Activity = Pick<WorktreeStatus, 'merge_stage' | 'pull_request'>;

const activities = new Map<string, Activity>();

/** Emitted with a checkout's path after its activity has changed. */
export const activityChanged = new Emitter<string>();
/** Emitted with a checkout's path after the server has changed its files, its branch or the branch's record. */
export const checkoutChanged = new Emitter<string>();
/** Emitted with a checkout's path after its numbers of commits ahead of and behind its base have changed. */
export const commitsChanged = new Emitter<string>();

export const getActivity = (path: string): Activity => activities.get(path) ?? {};

export function updateActivity(path: string, change: Activity): void {
  const activity = { ...getActivity(path), ...change };
  if (Object.values(activity).some(Boolean)) activities.set(path, activity);
  else activities.delete(path);
  activityChanged.emit(path);
}
