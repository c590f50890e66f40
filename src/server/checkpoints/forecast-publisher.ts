/** Puts the conflict forecast on the workspace records. */

import type { Workspace } from '../../core/topology.ts';
import type { Conflict } from '../../protocol/records.ts';
import { describeWorkspace } from '../session/describe.ts';
import type { Feature } from '../session/feature.ts';
import type { Session } from '../session/session.ts';
import { runSerialized } from '../worktrees/checkouts.ts';
import { getWorktreeState } from '../worktrees/feature.ts';
import type { Repository } from '../worktrees/repository.ts';
import { computeForecast, type Forecast } from './forecast.ts';

const MAX_RECORD_FILES = 20;
const conflictsByWorkspace = new WeakMap<Workspace, Conflict[] | undefined>();
/** The repositories with a forecast that is queued and has not started. */
const queuedKeys = new Set<string>();

export const forecastFeature: Feature = {
  describeWorkspace: (workspace) => ({ conflicts: conflictsByWorkspace.get(workspace) }),
};

async function updateForecast(session: Session, repository: Repository, isFresh: boolean): Promise<Forecast> {
  const forecast = await computeForecast(repository, isFresh);
  for (const workspace of session.topology.workspaces) {
    const checkoutPath = getWorktreeState(workspace).worktree?.checkout_path ?? workspace.cwd;
    const entry = forecast.find(({ path }) => path === checkoutPath);
    if (!entry) continue;
    const conflicts = entry.conflicts.map((conflict) => ({
      ...conflict,
      files: conflict.files.slice(0, MAX_RECORD_FILES),
      unlisted_count: Math.max(0, conflict.files.length - MAX_RECORD_FILES) || undefined,
    }));
    if (JSON.stringify(conflicts) === JSON.stringify(conflictsByWorkspace.get(workspace) ?? [])) continue;
    conflictsByWorkspace.set(workspace, conflicts.length > 0 ? conflicts : undefined);
    session.events.add('workspace.updated', { workspace: describeWorkspace(session, workspace) });
  }
  return forecast;
}

export const requestForecast = (session: Session, repository: Repository): Promise<Forecast> =>
  runSerialized(`forecast\0${repository.key}`, () => updateForecast(session, repository, true));

/** Requests that arrive during a forecast share the next one. */
export function scheduleForecast(session: Session, repository: Repository): void {
  const { key } = repository;
  if (queuedKeys.has(key)) return;
  queuedKeys.add(key);
  runSerialized(`forecast\0${key}`, () => {
    queuedKeys.delete(key);
    return updateForecast(session, repository, false);
    // The repository may have been deleted. `worktree.conflicts` reports any lasting error.
  }).catch(() => queuedKeys.delete(key));
}
