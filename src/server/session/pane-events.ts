import type { Pane } from '../pane/pane.ts';
import { describePane, describeStatus, withAbridgedRequest } from './describe.ts';
import type { Session } from './session.ts';

/** Publishes changes of `pane` as session events. */
export function publishPaneEvents(session: Session, pane: Pane): void {
  const { status } = pane;
  const { events } = session;
  const getStatusKey = (): string => {
    const { agent_status, reason, dialog, title, display_agent, state_labels } = describePane(session, pane);
    return JSON.stringify([agent_status, reason, dialog?.id, title, display_agent, state_labels]);
  };
  let lastPublishedKey = getStatusKey();
  const publishStatus = (): void => {
    const key = getStatusKey();
    if (key === lastPublishedKey) return;
    lastPublishedKey = key;
    events.add('pane.agent_status_changed', describeStatus(session, pane));
  };

  status.updated.on(({ previousStatus, turn, hasAgentExited }) => {
    const { workspace, slot } = session.getLocation(pane);
    const paneIds = { workspace_id: workspace.id, pane_id: slot.id };
    const { agent, state } = status.detectedStatus;
    if (state !== previousStatus.state) status.persisted.changeSeq = ++session.persisted.stateChanges;
    if (turn === 'ended' && session.isWatched(pane)) status.markSeen();
    if (agent !== undefined && agent !== previousStatus.agent) events.add('pane.agent_detected', { ...paneIds, agent });
    publishStatus();
    if (hasAgentExited)
      events.add('pane.agent_detected', { ...paneIds, agent, released: true, final_status: status.current });
    session.changed.emit();
  });
  status.waitStateChanged.on(publishStatus);
  pane.revised.on(() => {
    events.add('pane.updated', { pane: withAbridgedRequest(describePane(session, pane)) });
    publishStatus();
  });
  pane.changed.on(() => session.changed.emit());
}
