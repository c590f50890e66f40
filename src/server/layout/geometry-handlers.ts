import {
  computeGeometry,
  findDividerToMove,
  findNeighbour,
  type Geometry,
  getEffectiveRatio,
  isForward,
} from '../../core/geometry.ts';
import type { PaneLocation, TabLocation } from '../../core/topology.ts';
import {
  buildPresetTree,
  clampRatio,
  listAncestors,
  listLeaves,
  type Split,
  withRatio,
  withSplitsChanged,
  withSwapped,
} from '../../core/tree.ts';
import { ApiError } from '../../protocol/errors.ts';
import type { Direction, Layout } from '../../protocol/records.ts';
import { findPaneLocation, resolveTargetLocation } from '../rpc/targets.ts';
import type { FeatureContext, FeatureHandlers } from '../services.ts';
import { describeLayout } from '../session/describe.ts';

const MAX_RESIZE_RATIO = 0.5;

const computeTabGeometry = ({ tab }: TabLocation): Geometry => computeGeometry(tab.root, tab.size, tab.recent);
const describeViewerLayout = ({ session, peer }: FeatureContext, location: TabLocation): Layout =>
  describeLayout(location, peer.viewer?.location ?? session.focusedLocation);

function findAdjacentPane(
  { session }: FeatureContext,
  location: PaneLocation,
  direction: Direction,
): PaneLocation | undefined {
  const terminalId = findNeighbour(computeTabGeometry(location), location.terminalId, direction, location.tab.recent);
  return terminalId === undefined ? undefined : session.topology.findLocation(terminalId);
}

/** `reason` explains why nothing changed, and is undefined if the layout changed. */
function buildLayoutResult(
  context: FeatureContext,
  location: TabLocation,
  reason?: string,
): { changed: boolean; reason?: string; focused_pane_id: string; layout: Layout } {
  const layout = describeViewerLayout(context, location);
  return { changed: reason === undefined, reason, focused_pane_id: layout.focused_pane_id, layout };
}

export const layoutHandlers = {
  'pane.layout': ({ pane_id }, context) => ({
    type: 'pane_layout',
    layout: describeViewerLayout(context, findPaneLocation(context, pane_id)),
  }),
  'pane.neighbor': ({ pane_id, direction }, context) => {
    const location = findPaneLocation(context, pane_id);
    const neighbor_pane_id = findAdjacentPane(context, location, direction)?.slot.id;
    return {
      type: 'pane_neighbor',
      neighbor: {
        pane_id: location.slot.id,
        direction,
        neighbor_pane_id,
        layout: describeViewerLayout(context, location),
      },
    };
  },
  'pane.edges': ({ pane_id }, context) => {
    const location = findPaneLocation(context, pane_id);
    const isAtEdge = (direction: Direction): boolean => findAdjacentPane(context, location, direction) === undefined;
    const edges = { left: isAtEdge('left'), right: isAtEdge('right'), up: isAtEdge('up'), down: isAtEdge('down') };
    return {
      type: 'pane_edges',
      edges: { pane_id: location.slot.id, ...edges, layout: describeViewerLayout(context, location) },
    };
  },
  'pane.focus_direction': ({ pane_id, direction }, context) => {
    const location = findPaneLocation(context, pane_id);
    const neighbourLocation = findAdjacentPane(context, location, direction);
    if (neighbourLocation) context.viewers.focus(neighbourLocation, context.peer);
    return {
      type: 'pane_focus_direction',
      focus: {
        ...buildLayoutResult(context, location, neighbourLocation ? undefined : 'no_neighbor'),
        source_pane_id: location.slot.id,
      },
    };
  },
  'pane.resize': ({ pane_id, direction, amount }, context) => {
    const location = findPaneLocation(context, pane_id);
    const divider = findDividerToMove(computeTabGeometry(location), location.terminalId, direction);
    const ratioDelta = Math.min(amount, MAX_RESIZE_RATIO) * (isForward(direction) ? 1 : -1);
    const ratio = divider && clampRatio(getEffectiveRatio(divider) + ratioDelta);
    const hasRatioChanged = divider !== undefined && ratio !== getEffectiveRatio(divider);
    if (hasRatioChanged) {
      location.tab.root = withRatio(location.tab.root, divider.split, ratio as number);
      context.session.handleLayoutChange(location);
    }
    return {
      type: 'pane_resize',
      resize: {
        ...buildLayoutResult(context, location, hasRatioChanged ? undefined : 'unchanged'),
        pane_id: location.slot.id,
      },
    };
  },
  'pane.swap': ({ pane_id, direction, source_pane_id, target_pane_id }, context) => {
    if ((direction === undefined) === (target_pane_id === undefined)) {
      throw new ApiError('invalid_pane_swap', 'give either direction or target_pane_id');
    }
    const source = findPaneLocation(context, source_pane_id ?? pane_id);
    const target = direction ? findAdjacentPane(context, source, direction) : findPaneLocation(context, target_pane_id);
    const reason = !target
      ? 'no_neighbor'
      : target === source
        ? 'same_pane'
        : target.tab !== source.tab
          ? 'cross_tab'
          : undefined;
    if (target && !reason) {
      source.tab.root = withSwapped(source.tab.root, source.terminalId, target.terminalId);
      context.session.handleLayoutChange(source);
    }
    return {
      type: 'pane_swap',
      swap: {
        ...buildLayoutResult(context, source, reason),
        source_pane_id: source.slot.id,
        target_pane_id: target?.slot.id,
      },
    };
  },
  'pane.zoom': ({ pane_id, mode }, context) => {
    const { session, viewers, peer } = context;
    const location = findPaneLocation(context, pane_id);
    const { tab, terminalId } = location;
    const previousState = { zoomed: tab.zoomed, focus: describeViewerLayout(context, location).focused_pane_id };
    const isSinglePane = tab.recent.length === 1;
    const shouldZoom = !isSinglePane && (mode === 'toggle' ? tab.zoomed !== terminalId : mode === 'on');
    if (shouldZoom && (peer.viewer?.location ?? session.focusedLocation)?.tab === tab) viewers.focus(location, peer);
    tab.zoomed = shouldZoom ? terminalId : undefined;
    const changed = tab.zoomed !== previousState.zoomed;
    if (changed) {
      session.handleLayoutChange(location);
      viewers.reconcile();
    }
    const result = buildLayoutResult(
      context,
      location,
      changed ? undefined : isSinglePane ? 'single_pane' : shouldZoom ? 'already_zoomed' : 'already_unzoomed',
    );
    const focus_changed = result.focused_pane_id !== previousState.focus;
    return {
      type: 'pane_zoom',
      zoom: { ...result, pane_id: location.slot.id, zoomed: shouldZoom, zoom_changed: changed, focus_changed },
    };
  },
  'pane.stack': ({ pane_id }, context) => {
    const location = findPaneLocation(context, pane_id);
    const ancestorSplits = listAncestors(location.tab.root, location.terminalId) ?? [];
    const stackedSplits = ancestorSplits.filter(({ stacked }) => stacked);
    if (!ancestorSplits[0]) throw new ApiError('invalid_layout', 'the pane is the only pane in its tab');
    const changes = new Map<Split, Partial<Split>>([[ancestorSplits[0], { stacked: stackedSplits.length === 0 }]]);
    for (const split of stackedSplits) changes.set(split, { stacked: undefined });
    location.tab.root = withSplitsChanged(location.tab.root, changes);
    context.session.handleLayoutChange(location);
    return { type: 'pane_layout', layout: describeViewerLayout(context, location) };
  },
  'layout.preset': ({ preset, ...target }, context) => {
    const location = resolveTargetLocation(context, target);
    location.tab.root = buildPresetTree(listLeaves(location.tab.root), preset);
    location.tab.zoomed = undefined;
    context.session.handleLayoutChange(location);
    return { type: 'pane_layout', layout: describeViewerLayout(context, location) };
  },
} satisfies FeatureHandlers;
