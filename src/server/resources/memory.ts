/** Rejects scripted spawns and notifies the user when memory is low or a budget is exceeded. No process is killed. */

import { Timer } from '../../base/clock.ts';
import { formatBytes, MEGABYTE, sumBy } from '../../base/numbers.ts';
import type { Workspace } from '../../core/topology.ts';
import { readMachineMemory } from '../../host/system/resources.ts';
import { ApiError } from '../../protocol/errors.ts';
import type { Method } from '../../protocol/method.ts';
import { methods } from '../../protocol/methods.ts';
import type { Context } from '../rpc/context.ts';
import { resolveTargetLocation } from '../rpc/targets.ts';
import type { Services } from '../services.ts';
import type { Session } from '../session/session.ts';
import { sleep } from '../session/waiting.ts';
import { getBudgetState } from './feature.ts';
import { listReservations, type Reservation, reserveForAgent, trackPaneStarts } from './reservations.ts';
import { buildProcessInventory, getPaneName, type ProcessInventory } from './usage.ts';

interface SpawnParams {
  name?: string;
  pane_id?: string;
  target_pane_id?: string;
  tab_id?: string;
  workspace_id?: string;
  worktree?: string;
  wait_for_memory_ms?: number;
}

const RETRY_INTERVAL_MS = 500;
const CHECK_INTERVAL_MS = 10_000;
const MAX_LISTED_PANES = 3;

const sumBytes = (items: { bytes: number }[]): number => sumBy(items, ({ bytes }) => bytes);

const formatReserved = (reservations: Reservation[]): string =>
  sumBytes(reservations) > 0 ? `, with ${formatBytes(sumBytes(reservations))} reserved for starting agents` : '';

function checkMachineMemory({ settings }: Session, reservations: Reservation[]): string | undefined {
  const availableBytes = Math.max(0, readMachineMemory().available_bytes - sumBytes(reservations));
  if (availableBytes >= settings.config.memory.min_available_mb * MEGABYTE) return undefined;
  return `only ${formatBytes(availableBytes)} of memory is available${formatReserved(reservations)}`;
}

const getWorkspaceBudgetMb = ({ settings }: Session, workspace: Workspace): number =>
  getBudgetState(workspace).memoryBudgetMb ?? settings.config.memory.workspace_budget_mb;

/** A cheap precheck of a few small reads. If it returns false, the process table need not be read. */
const needsMemoryCheck = (session: Session, workspaces: readonly Workspace[]): boolean =>
  session.settings.config.memory.session_budget_mb > 0 ||
  workspaces.some((workspace) => getWorkspaceBudgetMb(session, workspace) > 0) ||
  checkMachineMemory(session, listReservations(session, [])) !== undefined;

let pendingInventory: Promise<ProcessInventory> | undefined;

async function measurePanes(session: Session): Promise<ProcessInventory['panes']> {
  pendingInventory ??= buildProcessInventory(session).finally(() => {
    pendingInventory = undefined;
  });
  return (await pendingInventory).panes;
}

function checkMemoryPressure(
  session: Session,
  workspaces: readonly Workspace[],
  measuredPanes: ProcessInventory['panes'],
  allReservations: Reservation[],
): string | undefined {
  const openPanes = measuredPanes.filter(({ pane }) => !pane.scope.disposed);
  const appendLargestPanes = (cause: string | undefined, panes: ProcessInventory['panes']): string | undefined => {
    const largestPanes = panes
      .slice(0, MAX_LISTED_PANES)
      .map(({ pane, bytes }) => `${session.getLocation(pane).slot.id} ${getPaneName(pane)} ${formatBytes(bytes)}`);
    return cause && largestPanes.length > 0 ? `${cause}; largest: ${largestPanes.join(', ')}` : cause;
  };
  const checkBudget = (
    ownerName: string,
    budgetMb: number,
    panes: ProcessInventory['panes'],
    reservations: Reservation[],
  ): string | undefined => {
    const usedBytes = sumBytes(panes) + sumBytes(reservations);
    if (budgetMb === 0 || usedBytes < budgetMb * MEGABYTE) return undefined;
    return appendLargestPanes(
      `${ownerName} uses ${formatBytes(usedBytes)} of a budget of ${formatBytes(budgetMb * MEGABYTE)}${formatReserved(reservations)}`,
      panes,
    );
  };
  const panesByWorkspace = Map.groupBy(openPanes, ({ pane }) => session.getLocation(pane).workspace);
  return [
    appendLargestPanes(checkMachineMemory(session, allReservations), openPanes),
    checkBudget('the session', session.settings.config.memory.session_budget_mb, openPanes, allReservations),
    ...workspaces.map((workspace) =>
      checkBudget(
        `workspace ${workspace.id}`,
        getWorkspaceBudgetMb(session, workspace),
        panesByWorkspace.get(workspace) ?? [],
        allReservations.filter((reservation) => reservation.workspace === workspace),
      ),
    ),
  ].find(Boolean);
}

function findTargetWorkspaces(context: Context, method: Method, params: SpawnParams): Workspace[] {
  if (method.opensPane === 'new-workspace' || params.worktree !== undefined) return [];
  try {
    return [resolveTargetLocation(context, { ...params, pane_id: params.pane_id ?? params.target_pane_id }).workspace];
  } catch {
    // The method's handler reports a missing target with a more specific error.
    return [];
  }
}

async function waitForMemory(
  { session, scope }: Context,
  workspaces: readonly Workspace[],
  reserveMemory: () => void,
  timeoutMs = 0,
): Promise<void> {
  const deadlineMs = session.clock.now() + timeoutMs;
  for (;;) {
    const panes = await measurePanes(session);
    // No await separates the check from the reservation, so concurrent calls see each other's reservations.
    const cause = checkMemoryPressure(session, workspaces, panes, listReservations(session, panes));
    if (!cause) return reserveMemory();
    const remainingMs = deadlineMs - session.clock.now();
    if (remainingMs <= 0)
      throw new ApiError('memory_pressure', cause, 'see `covey top`, park an agent, or add --wait-for-memory MS');
    await sleep(session.clock, scope, Math.min(remainingMs, RETRY_INTERVAL_MS));
  }
}

/** Returns undefined if the request can proceed immediately. */
export function checkMemoryGate(context: Context, method: Method, params: SpawnParams): Promise<void> | undefined {
  if (!method.opensPane || context.peer.origin === 'person' || context.progress.checkpoint) return undefined;
  const workspaces = findTargetWorkspaces(context, method, params);
  const reserveMemory = (): void => {
    if (method === methods['agent.start']) reserveForAgent(context, params.name, workspaces[0]);
  };
  if (needsMemoryCheck(context.session, workspaces))
    return waitForMemory(context, workspaces, reserveMemory, params.wait_for_memory_ms);
  reserveMemory();
  return undefined;
}

/** Checks memory only after pane output, and notifies once per period of low memory. */
export function watchMemory({ session, alerts }: Services): void {
  let wasMemoryLow = false;
  const timer = new Timer(session.clock, async () => {
    const { workspaces } = session.topology;
    const body = needsMemoryCheck(session, workspaces)
      ? checkMemoryPressure(session, workspaces, await measurePanes(session), [])
      : undefined;
    if (body && !wasMemoryLow) void alerts.raise({ kind: 'message', title: 'Memory is short', body });
    wasMemoryLow = body !== undefined;
  });
  trackPaneStarts(session);
  session.scope.add(() => timer.cancel());
  session.paneAdded.on((pane) => pane.damaged.on(() => timer.start(CHECK_INTERVAL_MS)));
}
