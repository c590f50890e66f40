import { clamp } from '../../base/numbers.ts';
import { type TabLocation, withItemMoved } from '../../core/topology.ts';
import { clampRatio, findSplitAtPath, listLeaves, mapLeaves, type Tree, withRatio } from '../../core/tree.ts';
import { ApiError } from '../../protocol/errors.ts';
import type { LayoutNode } from '../../protocol/methods/layout.ts';
import type { Result } from '../../protocol/methods.ts';
import { OK } from '../rpc/context.ts';
import { findPaneLocation, findTab, findWorkspace, resolveTargetLocation } from '../rpc/targets.ts';
import type { FeatureHandlers } from '../services.ts';
import { describeLayout } from '../session/describe.ts';
import type { Session } from '../session/session.ts';
import { closeTab } from './close.ts';
import { buildLaunch, createPaneSpec, openTab, type PaneSpec } from './open.ts';

const MAX_PANES_PER_LAYOUT = 100;

function describeTree(session: Session, location: TabLocation): Result<'layout.export'>['layout'] {
  const describeNode = (tree: Tree): LayoutNode => {
    if (typeof tree !== 'string') {
      return {
        type: 'split',
        direction: tree.direction,
        ratio: tree.ratio,
        first: describeNode(tree.first),
        second: describeNode(tree.second),
      };
    }
    const { persisted, cwd, launch } = session.getPane(tree);
    return {
      type: 'pane',
      pane_id: location.tab.slots[tree]?.id,
      label: persisted.label,
      cwd,
      command: launch.command,
    };
  };
  const { workspace_id, tab_id, zoomed, focused_pane_id } = describeLayout(location, session.focusedLocation);
  return { workspace_id, tab_id, zoomed, focused_pane_id, root: describeNode(location.tab.root) };
}

export const layoutTreeHandlers = {
  'layout.export': (target, context) => ({
    type: 'layout_export',
    layout: describeTree(context.session, resolveTargetLocation(context, target)),
  }),
  'layout.apply': ({ root, workspace_id, tab_id, tab_label, focus }, context) => {
    const { session, viewers, peer } = context;
    const replacedLocation = tab_id === undefined ? undefined : findTab(context, tab_id);
    const workspace = replacedLocation?.workspace ?? findWorkspace(context, workspace_id);
    const paneSpecs: PaneSpec[] = [];
    const buildTree = (node: LayoutNode): Tree => {
      if (node.type === 'split') {
        return {
          direction: node.direction,
          ratio: clampRatio(node.ratio),
          first: buildTree(node.first),
          second: buildTree(node.second),
        };
      }
      const paneSpec = createPaneSpec(buildLaunch(node, workspace.cwd), node.label);
      if (paneSpecs.push(paneSpec) > MAX_PANES_PER_LAYOUT)
        throw new ApiError('invalid_layout', `root: may hold ${MAX_PANES_PER_LAYOUT} panes at most`);
      return paneSpec.terminalId;
    };
    const location = openTab(session, workspace, paneSpecs, tab_label ?? replacedLocation?.tab.label, buildTree(root));
    if (focus || (replacedLocation && session.focusedLocation?.tab === replacedLocation.tab))
      viewers.focus(location, peer);
    if (replacedLocation) {
      workspace.tabs = withItemMoved(workspace.tabs, location.tab, workspace.tabs.indexOf(replacedLocation.tab));
      closeTab(session, replacedLocation);
    }
    return { type: 'layout_apply', layout: describeTree(session, location) };
  },
  'layout.set_split_ratio': ({ path, ratio, ...target }, context) => {
    const location = resolveTargetLocation(context, target);
    const split = findSplitAtPath(location.tab.root, path);
    if (!split) throw new ApiError('split_not_found', `path: tab ${location.tab.id} has no split at that path`);
    location.tab.root = withRatio(location.tab.root, split, clamp(ratio, 0.001, 0.999));
    context.session.handleLayoutChange(location);
    return { type: 'layout_split_ratio_set', layout: describeTree(context.session, location) };
  },

  'layout.arrange': ({ tab_id, root, size }, context) => {
    const location = findTab(context, tab_id);
    const { tab } = location;
    const tree = mapLeaves(root, (id) => findPaneLocation(context, id).terminalId);
    if (listLeaves(tree).sort().join() !== tab.recent.toSorted().join()) {
      throw new ApiError('invalid_layout', `root: must name each pane of tab ${tab.id} once`);
    }
    Object.assign(tab, { root: tree, size: size ?? tab.size, zoomed: undefined });
    context.session.handleLayoutChange(location);
    context.viewers.reconcile();
    return OK;
  },
} satisfies FeatureHandlers;
