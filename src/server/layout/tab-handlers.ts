import { type TabLocation, withItemMoved } from '../../core/topology.ts';
import { ApiError } from '../../protocol/errors.ts';
import type { Result } from '../../protocol/methods.ts';
import { OK } from '../rpc/context.ts';
import { findOptionalWorkspace, findTab, findWorkspace, resolveTargetLocation } from '../rpc/targets.ts';
import type { FeatureContext, FeatureHandlers } from '../services.ts';
import { describePane, describeTab, listTabs } from '../session/describe.ts';
import { closeTab } from './close.ts';
import { buildLaunch, createPaneSpec, openTab } from './open.ts';

const buildTabReply = ({ session }: FeatureContext, location: TabLocation): Result<'tab.get'> => ({
  type: 'tab_info',
  tab: describeTab(session, location),
});

export const tabHandlers = {
  'tab.create': (params, context) => {
    const { session, viewers, peer } = context;
    const workspace = findWorkspace(context, params.workspace_id);
    const location = openTab(
      session,
      workspace,
      [createPaneSpec(buildLaunch(params, workspace.cwd))],
      params.label,
      undefined,
      params.size,
    );
    if (params.focus) viewers.focus(location, peer);
    return {
      type: 'tab_created',
      tab: describeTab(session, location),
      root_pane: describePane(session, session.getPane(location.terminalId)),
    };
  },
  'tab.list': ({ workspace_id }, context) => ({
    type: 'tab_list',
    tabs: listTabs(context.session, findOptionalWorkspace(context, workspace_id)),
  }),
  'tab.get': ({ tab_id }, context) => buildTabReply(context, findTab(context, tab_id)),
  'tab.focus': (params, context) => {
    const location = resolveTargetLocation(context, params);
    context.viewers.focus(location, context.peer);
    return buildTabReply(context, location);
  },
  'tab.rename': ({ tab_id, label }, context) => {
    const location = findTab(context, tab_id);
    location.tab.label = label.trim() ? label : undefined;
    const result = buildTabReply(context, location);
    context.session.events.add('tab.renamed', {
      workspace_id: location.workspace.id,
      tab_id: location.tab.id,
      label: result.tab.label,
    });
    return result;
  },
  'tab.move': ({ tab_id, insert_index }, context) => {
    const { workspace, tab } = findTab(context, tab_id);
    const tabCount = workspace.tabs.length;
    if (insert_index > tabCount) throw new ApiError('tab_move_failed', `insert_index: must be from 0 to ${tabCount}`);
    workspace.tabs = withItemMoved(workspace.tabs, tab, insert_index);
    const tabs = listTabs(context.session, workspace);
    context.session.events.add('tab.moved', { workspace_id: workspace.id, tab_id: tab.id, insert_index, tabs });
    return { type: 'tab_list', tabs };
  },
  'tab.close': ({ tab_id }, context) => {
    closeTab(context.session, findTab(context, tab_id));
    return OK;
  },
} satisfies FeatureHandlers;
