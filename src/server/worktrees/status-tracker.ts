/**
 * Keeps the status of each worktree's workspace current while a user is attached. git runs only after pane output, the
 * end of a turn, or a change to the base's ref.
 */

import { join } from 'node:path';
import { Timer } from '../../base/clock.ts';
import type { Dispose } from '../../base/scope.ts';
import type { Workspace } from '../../core/topology.ts';
import { watchPath } from '../../host/fs/watch.ts';
import type { Services } from '../services.ts';
import { activityChanged, checkoutChanged, commitsChanged, getActivity } from './activity.ts';
import { buildGitEnvironment } from './checkouts.ts';
import { countChangedLines } from './diff.ts';
import { getWorktreeState } from './feature.ts';
import { Repository } from './repository.ts';
import { readStatus } from './status.ts';

const EVENT_DELAY_MS = 100;
const OUTPUT_DELAY_MS = 1000;
/** After output, the delay is this multiple of the last update's duration, so git runs for a tenth of the time at most. */
const IDLE_TIME_FACTOR = 9;

export function trackWorktreeStatus({ session, viewers }: Services): void {
  /** Workspaces with output since their last update, oldest first. */
  const staleWorkspaces = new Set<Workspace>();
  /** Workspaces that are known to have changed. They do not wait for `nextOutputUpdateMs`. */
  const changedWorkspaces = new Set<Workspace>();
  const refWatches = new Map<Workspace, { ref: string; disposers: Dispose[] }>();
  let nextOutputUpdateMs = 0;
  let isUpdating = false;

  const scheduleUpdate = (): void => {
    if (isUpdating || viewers.users.length === 0) return;
    if (changedWorkspaces.size > 0) changeTimer.start(EVENT_DELAY_MS);
    if (staleWorkspaces.size > 0)
      outputTimer.start(Math.max(OUTPUT_DELAY_MS, nextOutputUpdateMs - session.clock.now()));
  };
  const addWorkspace = (workspaces: Set<Workspace>, workspace: Workspace | undefined): void => {
    if (!workspace || !getWorktreeState(workspace).worktree) return;
    workspaces.add(workspace);
    scheduleUpdate();
  };
  const stopWatching = (workspace: Workspace): void => {
    for (const dispose of refWatches.get(workspace)?.disposers ?? []) dispose();
    refWatches.delete(workspace);
  };
  const watchBase = (workspace: Workspace, gitDirectory: string, ref: string): void => {
    if (refWatches.get(workspace)?.ref === ref) return;
    stopWatching(workspace);
    const paths = [join(gitDirectory, ref), join(gitDirectory, 'reftable', 'tables.list')];
    const disposers = paths.map((path) => watchPath(path, () => addWorkspace(changedWorkspaces, workspace)));
    refWatches.set(workspace, { ref, disposers });
  };

  async function readWorkspaceStatus(workspace: Workspace) {
    const { worktree } = getWorktreeState(workspace);
    if (!worktree) return undefined;
    const path = worktree.checkout_path;
    const repository = Repository.fromRecord(worktree, buildGitEnvironment(session, workspace));
    const branch = await repository.readGitLine('branch', '--show-current');
    const result = await readStatus(repository, { path, branch: branch || undefined });
    if (!result) return undefined;
    const changedLines = await countChangedLines(path, repository.env, result.base.commit);
    if (workspace.tabs.length > 0) watchBase(workspace, repository.key, result.base.ref);
    return { changedLines, status: { ...result.status, merge_stage: undefined, ...getActivity(path) } };
  }

  async function updateWorkspace(workspace: Workspace): Promise<void> {
    staleWorkspaces.delete(workspace);
    changedWorkspaces.delete(workspace);
    if (workspace.tabs.length === 0) return;
    const { changedLines, status } = (await readWorkspaceStatus(workspace).catch(() => undefined)) ?? {};
    const state = getWorktreeState(workspace);
    if (JSON.stringify([changedLines, status]) === JSON.stringify([state.changedLines, state.status])) return;
    if (state.worktree && (status?.ahead !== state.status?.ahead || status?.behind !== state.status?.behind))
      commitsChanged.emit(state.worktree.checkout_path);
    Object.assign(state, { changedLines, status });
    session.changed.emit();
  }

  async function updateWorkspaces(workspaces: Set<Workspace>): Promise<void> {
    if (isUpdating) return;
    isUpdating = true;
    const startMs = session.clock.now();
    for (const workspace of [...workspaces]) {
      // A changed workspace does not wait for a long pass over the stale ones.
      const [changedWorkspace] = workspaces === staleWorkspaces ? changedWorkspaces : [];
      if (changedWorkspace) await updateWorkspace(changedWorkspace);
      if (workspaces.has(workspace)) await updateWorkspace(workspace);
    }
    const endMs = session.clock.now();
    if (workspaces === staleWorkspaces) nextOutputUpdateMs = endMs + (endMs - startMs) * IDLE_TIME_FACTOR;
    isUpdating = false;
    scheduleUpdate();
  }

  const changeTimer = new Timer(session.clock, () => void updateWorkspaces(changedWorkspaces));
  const outputTimer = new Timer(session.clock, () => void updateWorkspaces(staleWorkspaces));
  session.scope.add(() => {
    for (const timer of [changeTimer, outputTimer]) timer.cancel();
    for (const workspace of refWatches.keys()) stopWatching(workspace);
  });

  const listWorkspaces = (path: string): Workspace[] =>
    session.topology.workspaces.filter((workspace) => getWorktreeState(workspace).worktree?.checkout_path === path);
  checkoutChanged.on((path) => {
    for (const workspace of listWorkspaces(path)) addWorkspace(changedWorkspaces, workspace);
  });
  activityChanged.on((path) => {
    for (const state of listWorkspaces(path).map(getWorktreeState))
      state.status &&= { ...state.status, merge_stage: undefined, ...getActivity(path) };
    session.changed.emit();
  });
  session.changed.on(scheduleUpdate);
  session.paneDetached.on(({ workspace }) => {
    if (workspace.tabs.length > 0) return;
    staleWorkspaces.delete(workspace);
    changedWorkspaces.delete(workspace);
    stopWatching(workspace);
  });
  session.paneAdded.on((pane) => {
    const findWorkspace = (): Workspace | undefined => session.topology.findLocation(pane.terminalId)?.workspace;
    pane.damaged.on(() => addWorkspace(staleWorkspaces, findWorkspace()));
    pane.status.updated.on(({ turn }) => turn === 'ended' && addWorkspace(changedWorkspaces, findWorkspace()));
    addWorkspace(changedWorkspaces, findWorkspace());
  });
}
