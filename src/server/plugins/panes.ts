import type { PaneLocation } from '../../core/topology.ts';
import { isPlatformSupported } from '../../host/plugins/manifest.ts';
import { ApiError } from '../../protocol/errors.ts';
import type { ParsedParams } from '../../protocol/methods.ts';
import { buildLaunch, buildSplitShape, createPaneSpec, openSplit, openTab } from '../layout/open.ts';
import { openPopup } from '../layout/popup.ts';
import { resolveTargetLocation } from '../rpc/targets.ts';
import type { FeatureContext } from '../services.ts';
import { buildLocationContext, buildPluginVariables } from './context.ts';

/** Restores the zoom of the terminal `zoomedTerminalId` when the overlay pane closes. */
function restoreZoomOnClose(
  { session, viewers }: FeatureContext,
  { tab, workspace, terminalId }: PaneLocation,
  zoomedTerminalId: string | undefined,
): void {
  const unsubscribe = session.paneDetached.on((vacatedLocation) => {
    if (vacatedLocation.terminalId !== terminalId) return;
    unsubscribe();
    if (zoomedTerminalId === undefined || !tab.slots[zoomedTerminalId] || tab.recent.length < 2) return;
    tab.zoomed = zoomedTerminalId;
    session.handleLayoutChange({ workspace, tab });
    viewers.reconcile();
  });
}

/** Returns the new pane's location, or undefined for a popup, which has none. */
export function openPluginPane(
  context: FeatureContext,
  params: ParsedParams<'plugin.pane.open'>,
): PaneLocation | undefined {
  const { session, viewers, peer, plugins } = context;
  const plugin = plugins.getUsablePlugin(params.plugin_id);
  const entries = plugin.panes.filter(({ id }) => id === params.entrypoint);
  const entry = entries.find(isPlatformSupported);
  if (!entry) {
    const code = entries.length > 0 ? 'platform_unsupported' : 'plugin_pane_not_found';
    throw new ApiError(code, `plugin ${plugin.plugin_id} has no pane ${params.entrypoint} for this platform`);
  }
  const neighbourLocation = resolveTargetLocation(context, {
    pane_id: params.target_pane_id,
    workspace_id: params.workspace_id,
  });
  const variables = buildPluginVariables(
    plugin,
    { ...buildLocationContext(session, neighbourLocation), invocation_source: 'api' },
    { ENTRYPOINT_ID: entry.id },
  );
  const [program = '', ...args] = entry.command;
  // A relative program path is resolved against `plugin_root`, regardless of the pane's cwd.
  const command = [/^[^/].*\//.test(program) ? `${plugin.plugin_root}/${program}` : program, ...args];
  const launch = buildLaunch({ command, cwd: params.cwd, env: { ...params.env, ...variables } }, plugin.plugin_root);
  const { placement = entry.placement, width = entry.width, height = entry.height } = params;
  if (placement === 'popup') {
    openPopup(session, neighbourLocation, launch, { title: entry.title, width, height });
    return undefined;
  }
  const paneSpec = createPaneSpec(launch, entry.title);
  const previousZoomedId = neighbourLocation.tab.zoomed;
  const location =
    placement === 'tab'
      ? openTab(session, neighbourLocation.workspace, [paneSpec], entry.title)
      : openSplit(session, neighbourLocation, paneSpec, buildSplitShape(params.direction, undefined));
  if (params.focus || placement === 'overlay') viewers.focus(location, peer);
  if (placement === 'overlay') restoreZoomOnClose(context, location, previousZoomedId);
  if (placement === 'overlay' || placement === 'zoomed') {
    location.tab.zoomed = location.terminalId;
    session.handleLayoutChange(location);
    viewers.reconcile();
  }
  return location;
}
