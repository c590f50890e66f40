/** Marks the panes that rang the bell or printed while no user had them on screen. */
import type { Pane } from '../pane/pane.ts';
import type { Feature } from '../session/feature.ts';
import type { Session } from '../session/session.ts';
import type { Viewers } from './viewers.ts';

/** A program draws itself after it starts and after a resize, which is not activity. */
const REDRAW_MS = 1000;

const marksByPane = new WeakMap<Pane, 'bell' | 'activity'>();

export const marksFeature: Feature = { describePane: (pane) => ({ mark: marksByPane.get(pane) }) };

export function trackMarks(session: Session, viewers: Viewers): void {
  let shownPanes = new Set<Pane>();
  viewers.visibilityChanged.on(() => {
    shownPanes = new Set(viewers.owners.flatMap((viewer) => viewer.shownPanes));
    for (const pane of shownPanes) marksByPane.delete(pane);
  });
  session.paneAdded.on((pane) => {
    let resizedMs = Number.NEGATIVE_INFINITY;
    const setMark = (mark: 'bell' | 'activity'): void => {
      marksByPane.set(pane, mark);
      session.changed.emit();
    };
    pane.resizing.on(() => {
      resizedMs = pane.clock.now();
    });
    pane.terminalEvents.on(({ type }) => {
      if (type === 'bell' && !shownPanes.has(pane) && !pane.persisted.muted && marksByPane.get(pane) !== 'bell')
        setMark('bell');
    });
    pane.receiving.on(() => {
      // An agent's status says more than its output does.
      if (shownPanes.has(pane) || marksByPane.has(pane) || pane.persisted.muted || pane.status.isAgent) return;
      const redrawMs = Math.max(resizedMs, pane.input.writeCount > 0 ? Number.NEGATIVE_INFINITY : pane.startedMs);
      if (pane.clock.now() - redrawMs > REDRAW_MS) setMark('activity');
    });
  });
}
