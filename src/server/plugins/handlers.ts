import type { PaneLocation } from '../../core/topology.ts';
import { isPlatformSupported } from '../../host/plugins/manifest.ts';
import { registryHandlers } from '../../host/plugins/registry.ts';
import { ApiError } from '../../protocol/errors.ts';
import type { ActionInfo, PluginContext, PluginInfo } from '../../protocol/methods/plugin.ts';
import type { Result } from '../../protocol/methods.ts';
import { closePane } from '../layout/close.ts';
import { createLinePredicate } from '../pane/search.ts';
import { OK } from '../rpc/context.ts';
import { findDefaultLocation, findPaneLocation } from '../rpc/targets.ts';
import type { FeatureContext, FeatureHandlers } from '../services.ts';
import { describePane } from '../session/describe.ts';
import { buildLocationContext } from './context.ts';
import { openPluginPane } from './panes.ts';

const listActions = ({ plugin_id, actions }: PluginInfo): ActionInfo[] =>
  actions.map(({ id, ...action }) => ({ plugin_id, action_id: id, ...action }));

function findAction({ plugins }: FeatureContext, name: string, pluginId: string | undefined): ActionInfo {
  plugins.reload();
  const candidatePlugins = pluginId === undefined ? plugins.installed : [plugins.getUsablePlugin(pluginId)];
  const matchingActions = candidatePlugins
    .flatMap(listActions)
    .filter(({ plugin_id, action_id }) => name === action_id || name === `${plugin_id}.${action_id}`);
  const usableActions = matchingActions.filter(
    (action) => isPlatformSupported(action) && plugins.active.some(({ plugin_id }) => plugin_id === action.plugin_id),
  );
  if (usableActions.length > 1) {
    throw new ApiError(
      'ambiguous_plugin_action',
      `several plugins have ${name}: ${usableActions.map(({ plugin_id }) => plugin_id).join(', ')}`,
    );
  }
  if (usableActions[0]) return usableActions[0];
  if (!matchingActions[0])
    throw new ApiError('plugin_action_not_found', `plugin action ${name} not found`, 'run `covey plugin action list`');
  plugins.getUsablePlugin(matchingActions[0].plugin_id);
  throw new ApiError('platform_unsupported', `action ${name} is not for this platform`);
}

function invokeAction(
  { plugins }: FeatureContext,
  action: ActionInfo,
  context: PluginContext,
): Result<'plugin.action.invoke'> {
  const log = plugins.runCommand(plugins.getUsablePlugin(action.plugin_id), action.command, context, {
    action_id: action.action_id,
  });
  return { type: 'plugin_action_invoked', action, context, log };
}

function describePluginPane(
  { session }: FeatureContext,
  location: PaneLocation,
): Result<'plugin.pane.focus'>['plugin_pane'] {
  const pane = session.getPane(location.terminalId);
  const { HERDR_PLUGIN_ID: plugin_id, HERDR_PLUGIN_ENTRYPOINT_ID: entrypoint } = pane.launch.env;
  if (!plugin_id || !entrypoint)
    throw new ApiError('plugin_pane_not_found', `pane ${location.slot.id} does not belong to a plugin`);
  return { plugin_id, entrypoint, pane: describePane(session, pane) };
}

const wrapWithReload =
  <Params, Reply>(handler: (params: Params) => Reply) =>
  (params: Params, { plugins }: FeatureContext): Reply => {
    const reply = handler(params);
    plugins.reload();
    return reply;
  };

export const pluginHandlers = {
  'plugin.link': wrapWithReload(registryHandlers['plugin.link']),
  'plugin.unlink': wrapWithReload(registryHandlers['plugin.unlink']),
  'plugin.enable': wrapWithReload(registryHandlers['plugin.enable']),
  'plugin.disable': wrapWithReload(registryHandlers['plugin.disable']),
  'plugin.list': wrapWithReload(registryHandlers['plugin.list']),
  'plugin.action.list': ({ plugin_id }, { plugins }) => {
    plugins.reload();
    const candidatePlugins = plugins.active.filter((plugin) => (plugin_id ?? plugin.plugin_id) === plugin.plugin_id);
    return { type: 'plugin_action_list', actions: candidatePlugins.flatMap(listActions).filter(isPlatformSupported) };
  },
  'plugin.action.invoke': ({ action_id, plugin_id, context: explicitContext }, context) => {
    const action = findAction(context, action_id, plugin_id);
    const { session } = context;
    // A hook's pane may have closed, which is not an error.
    const location =
      session.topology.findPane(explicitContext?.focused_pane_id ?? context.caller ?? '') ??
      findDefaultLocation({ ...context, caller: undefined });
    return invokeAction(context, action, {
      ...buildLocationContext(session, location),
      invocation_source: 'api',
      ...explicitContext,
    });
  },
  'plugin.follow_link': ({ url, pane_id }, context) => {
    const paneContext = buildLocationContext(context.session, findPaneLocation(context, pane_id));
    for (const { plugin_id, link_handlers } of context.plugins.active) {
      const handler = link_handlers
        .filter(isPlatformSupported)
        .find(({ pattern }) => createLinePredicate({ type: 'regex', value: pattern })(url));
      if (!handler) continue;
      const clickContext = { invocation_source: 'link_click', clicked_url: url, link_handler_id: handler.id };
      return invokeAction(context, findAction(context, handler.action, plugin_id), { ...paneContext, ...clickContext });
    }
    return OK;
  },
  'plugin.log.list': ({ plugin_id, limit }, { plugins }) => {
    const logs = plugins.logs.filter((log) => (plugin_id ?? log.plugin_id) === log.plugin_id);
    return { type: 'plugin_log_list', logs: logs.slice(Math.max(0, logs.length - limit)) };
  },
  'plugin.pane.open': (params, context) => {
    context.plugins.reload();
    const location = openPluginPane(context, params);
    return location ? { type: 'plugin_pane_opened', plugin_pane: describePluginPane(context, location) } : OK;
  },
  'plugin.pane.focus': ({ pane_id }, context) => {
    const location = findPaneLocation(context, pane_id);
    describePluginPane(context, location);
    context.viewers.focus(location, context.peer);
    return { type: 'plugin_pane_focused', plugin_pane: describePluginPane(context, location) };
  },
  'plugin.pane.close': ({ pane_id }, context) => {
    const location = findPaneLocation(context, pane_id);
    describePluginPane(context, location);
    closePane(context.session, location);
    return { type: 'plugin_pane_closed', pane_id: location.slot.id };
  },
} satisfies FeatureHandlers;
