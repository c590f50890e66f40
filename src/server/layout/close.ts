/** Closes panes, tabs and workspaces. As in Herdr, a child that closes with its parent emits no separate event. */

import type { PaneLocation, RemovalResult, TabLocation, Workspace } from '../../core/topology.ts';
import { listLeaves } from '../../core/tree.ts';
import { scheduleTreeTermination } from '../../host/process/terminate.ts';
import type { Pane } from '../pane/pane.ts';
import type { Session } from '../session/session.ts';

function removePanes(session: Session, terminalIds: string[], emitEvent: (removal: RemovalResult) => void): void {
  const panes = terminalIds.map((terminalId) => session.getPane(terminalId));
  const locations = panes.map((pane) => session.getLocation(pane));
  const removal = locations.map((location) => session.topology.removePane(location)).at(-1) ?? {};
  const lastLocation = locations.at(-1) as PaneLocation;
  for (const pane of panes) {
    session.panes.delete(pane.terminalId);
    pane.pty?.delayHangUp(scheduleTreeTermination(pane.terminalId, pane.pty.pid, session.settings.catalog));
    pane.scope.dispose();
  }
  emitEvent(removal);
  if (removal.workspace) session.events.add('workspace.closed', { workspace_id: removal.workspace.id });
  session.ensureFocus(lastLocation);
  if (!removal.tab) session.handleLayoutChange(lastLocation);
  for (const location of locations) session.paneDetached.emit(location);
}

export function closePane(session: Session, { workspace, slot, terminalId }: PaneLocation): void {
  removePanes(session, [terminalId], () =>
    session.events.add('pane.closed', { workspace_id: workspace.id, pane_id: slot.id }),
  );
}

export function closeTab(session: Session, { workspace, tab }: TabLocation): void {
  removePanes(session, listLeaves(tab.root), () =>
    session.events.add('tab.closed', { workspace_id: workspace.id, tab_id: tab.id }),
  );
}

export function closeWorkspace(session: Session, workspace: Workspace): void {
  removePanes(session, session.topology.listTerminalIds([workspace]), () => {});
}

export const shouldStayOpen = ({ persisted: { launch, exitCode } }: Pane): boolean =>
  launch.keepOpen === 'failed' ? exitCode !== 0 : launch.keepOpen;

export function handlePaneExit(session: Session, pane: Pane, code: number): void {
  const { workspace, slot } = session.getLocation(pane);
  const emitEvent = (): void =>
    session.events.add('pane.exited', { workspace_id: workspace.id, pane_id: slot.id, exit_code: code });
  if (pane.isAgentParked()) return;
  if (shouldStayOpen(pane)) emitEvent();
  else removePanes(session, [pane.terminalId], emitEvent);
}
