/** Builds the invocation context that is passed to a plugin's command. */
import type { PaneLocation } from '../../core/topology.ts';
import { getActiveTab, getActiveTerminalId } from '../../core/topology.ts';
import { ensureHerdrConfig } from '../../host/plugins/herdr-config.ts';
import { ensurePluginConfigDirectory, ensurePluginStateDirectory } from '../../host/plugins/registry.ts';
import type { PluginContext, PluginInfo } from '../../protocol/methods/plugin.ts';
import type { EventFilter } from '../events/matching.ts';
import { describePane, describeTab, describeWorkspace } from '../session/describe.ts';
import type { Session } from '../session/session.ts';

export function buildLocationContext(session: Session, location: PaneLocation | undefined): PluginContext {
  if (!location) return {};
  const pane = describePane(session, session.getPane(location.terminalId));
  const workspace = describeWorkspace(session, location.workspace);
  return {
    workspace_id: workspace.workspace_id,
    workspace_label: workspace.label,
    workspace_cwd: workspace.cwd,
    worktree: (workspace as PluginContext).worktree,
    tab_id: pane.tab_id,
    tab_label: describeTab(session, location).label,
    focused_pane_id: pane.pane_id,
    focused_pane_cwd: pane.cwd,
    focused_pane_agent: pane.agent,
    focused_pane_status: pane.agent_status,
  };
}

/** If the subject has closed, the context contains only its ids. */
export function buildSubjectContext(session: Session, { pane_id, tab_id, workspace_id }: EventFilter): PluginContext {
  const { topology } = session;
  if ((pane_id ?? tab_id ?? workspace_id) === undefined) return buildLocationContext(session, session.focusedLocation);
  const workspace = topology.findWorkspace(workspace_id ?? '');
  const tab = tab_id === undefined ? workspace && getActiveTab(workspace) : topology.findTab(tab_id)?.tab;
  const location =
    pane_id === undefined ? tab && topology.findLocation(getActiveTerminalId(tab)) : topology.findPane(pane_id);
  if (location) return buildLocationContext(session, location);
  return {
    workspace_id,
    workspace_label: workspace?.label,
    workspace_cwd: workspace?.cwd,
    tab_id,
    focused_pane_id: pane_id,
  };
}

/** The keys of `extraVariables` omit the `HERDR_PLUGIN_` prefix. */
export function buildPluginVariables(
  plugin: PluginInfo,
  context: PluginContext,
  extraVariables: Record<string, string | undefined>,
): Record<string, string> {
  ensureHerdrConfig();
  const variables = {
    ID: plugin.plugin_id,
    ROOT: plugin.plugin_root,
    CONFIG_DIR: ensurePluginConfigDirectory(plugin.plugin_id),
    STATE_DIR: ensurePluginStateDirectory(plugin.plugin_id),
    CONTEXT_JSON: JSON.stringify(context),
    CLICKED_URL: context.clicked_url,
    LINK_HANDLER_ID: context.link_handler_id,
    ...extraVariables,
  };
  return Object.fromEntries(
    Object.entries(variables).flatMap(([name, value]) =>
      value === undefined ? [] : [[`HERDR_PLUGIN_${name}`, value]],
    ),
  );
}
