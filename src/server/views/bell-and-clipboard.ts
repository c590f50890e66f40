import { Timer } from '../../base/clock.ts';
import { POPUP_ID } from '../../protocol/view.ts';
import type { Pane } from '../pane/pane.ts';
import type { Session } from '../session/session.ts';
import type { Viewers } from './viewers.ts';

const MIN_INTERVAL_MS = 200;

/**
 * Sends bells to every user and clipboard writes to the most recently active user, at most five per second. The last
 * write wins.
 */
export function forwardBellAndClipboardEvents(session: Session, viewers: Viewers, pane: Pane): void {
  let lastBellMs = Number.NEGATIVE_INFINITY;
  let pendingText: string | undefined;
  const sendClipboardText = (): void => {
    if (pendingText === undefined) return;
    const viewer = viewers.owners.find(({ peer, overview }) => !overview && !peer.isCongested);
    viewer?.push('view.clipboard', { text: pendingText });
    pendingText = undefined;
    throttleTimer.start(MIN_INTERVAL_MS);
  };
  const throttleTimer = new Timer(pane.clock, sendClipboardText);
  pane.terminalEvents.on((event) => {
    if (event.type === 'clipboard') {
      pendingText = event.text;
      if (!throttleTimer.pending) sendClipboardText();
    } else if (event.type === 'bell' && pane.clock.now() - lastBellMs > MIN_INTERVAL_MS && !pane.persisted.muted) {
      lastBellMs = pane.clock.now();
      const pane_id = session.popups.has(pane.terminalId) ? POPUP_ID : session.getLocation(pane).slot.id;
      for (const viewer of viewers.users) if (!viewer.peer.isCongested) viewer.push('view.bell', { pane_id });
    }
  });
}
