/** Counts the memory that agents which have just started will use, before they have allocated it. */

import { MEGABYTE } from '../../base/numbers.ts';
import type { Workspace } from '../../core/topology.ts';
import type { Pane } from '../pane/pane.ts';
import type { Context } from '../rpc/context.ts';
import type { Session } from '../session/session.ts';
import type { ProcessInventory } from './usage.ts';

export interface Reservation {
  workspace?: Workspace;
  bytes: number;
}

const RESERVATION_MS = 15_000;

const startTimes = new WeakMap<Pane, number>();
/** The `agent.start` calls that have passed the memory check and have not been answered. */
const pendingStarts = new Set<{ name?: string; workspace?: Workspace }>();

const findAgentPane = (session: Session, name: string | undefined): Pane | undefined =>
  session.panes.values().find(({ status }) => name !== undefined && status.name === name);

export function trackPaneStarts(session: Session): void {
  session.paneAdded.on((pane) => startTimes.set(pane, session.clock.now()));
}

export function reserveForAgent({ session, scope }: Context, name: string | undefined, workspace?: Workspace): void {
  const pendingStart = { name, workspace };
  pendingStarts.add(pendingStart);
  scope.add(() => {
    pendingStarts.delete(pendingStart);
    // The agent may have been started at the prompt of an older pane.
    const pane = findAgentPane(session, name);
    if (pane) startTimes.set(pane, session.clock.now());
  });
}

/** Each reservation is `memory.agent_reserve_mb` minus the agent's use in `measuredPanes`. */
export function listReservations(session: Session, measuredPanes: ProcessInventory['panes']): Reservation[] {
  const reserveBytes = session.settings.config.memory.agent_reserve_mb * MEGABYTE;
  const pendingPanes = new Set<Pane>();
  const reservations: Reservation[] = [];
  for (const { name, workspace } of pendingStarts) {
    const pane = findAgentPane(session, name);
    if (pane) pendingPanes.add(pane);
    else reservations.push({ workspace, bytes: reserveBytes });
  }
  for (const pane of session.panes.values()) {
    const isAgent = pane.status.name ?? pane.status.detectedStatus.agent ?? pane.launch.env.COVEY_AGENT;
    const isRecent = session.clock.now() - (startTimes.get(pane) ?? -Infinity) < RESERVATION_MS;
    if (!isAgent || !(isRecent || pendingPanes.has(pane))) continue;
    const usedBytes = measuredPanes.find((measured) => measured.pane === pane)?.bytes ?? 0;
    reservations.push({ workspace: session.getLocation(pane).workspace, bytes: Math.max(0, reserveBytes - usedBytes) });
  }
  return reservations;
}
