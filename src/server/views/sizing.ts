import { defineAttachedState } from '../../base/observed.ts';
import * as s from '../../base/schema.ts';
import type { Size } from '../../core/geometry.ts';
import type { Tab } from '../../core/topology.ts';
import type { Pane } from '../pane/pane.ts';
import { createFieldFactory } from '../persistence/fields.ts';
import type { Feature } from '../session/feature.ts';
import type { Session } from '../session/session.ts';
import type { Viewer } from './viewer.ts';

/** Viewers do not resize a tab whose size is pinned. */
export const getSizingState = defineAttachedState<{ isSizePinned?: boolean }>({});

export const sizingFeature: Feature = {
  fields: {
    tab: [createFieldFactory(getSizingState).defineProperty('crash', 'sizePinned', s.optionalBoolean, 'isSizePinned')],
  },
};

/**
 * Agents hard-wrap their output, so viewing a pane must not resize it: a viewer sets sizes only if it is the only
 * viewer or has typed. Among several viewers of one tab, the last one to type sets the size.
 */
export function fitToViewers(session: Session, viewers: readonly Viewer[]): void {
  const eligibleViewers = viewers.filter(
    ({ options, peer, overview }) => options.sizing && !overview && !peer.readOnly,
  );
  const sizingViewers = eligibleViewers
    .filter(({ lastTypedMs }) => eligibleViewers.length === 1 || Number.isFinite(lastTypedMs))
    .sort((a, b) => b.lastTypedMs - a.lastTypedMs);
  const resizedTabs = new Set<Tab>();
  const soloSizes = new Map<Pane, Size>();
  for (const { location, size, options } of sizingViewers) {
    if (!location || resizedTabs.has(location.tab)) continue;
    const pane = session.getPane(location.terminalId);
    if (options.single) {
      if (!soloSizes.has(pane)) soloSizes.set(pane, size);
      continue;
    }
    resizedTabs.add(location.tab);
    if (!getSizingState(location.tab).isSizePinned) session.resizeTab(location, size);
  }
  session.persisted.newTabSize =
    sizingViewers.find(({ options }) => !options.single)?.size ?? session.persisted.newTabSize;
  for (const pane of session.panes.values()) {
    if (pane.sizeOverride === soloSizes.get(pane)) continue;
    pane.sizeOverride = soloSizes.get(pane);
    session.resizePanes(session.getLocation(pane));
  }
}
