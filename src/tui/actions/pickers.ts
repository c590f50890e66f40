/** The choices of the palette and the other pickers. */

import { formatCount } from '../../base/text.ts';
import { ACTIONS, type Action, type Binding, isIndexedAction } from '../../config/bindings.ts';
import type { Preset } from '../../protocol/methods/layout.ts';
import type { Params } from '../../protocol/methods.ts';
import { getPaneDirectory, getPaneName, isAgent, joinLabelParts } from '../../protocol/naming.ts';
import type { PaneInfo } from '../../protocol/records.ts';
import type { App } from '../app.ts';
import type { ServerConnection } from '../connection.ts';
import { createMutedSpan, createSpan } from '../draw/spans.ts';
import {
  abbreviatePath,
  buildAggregateIcon,
  buildPaneIcon,
  findActivePane,
  getPaneTopic,
  getStatusStyle,
  getTabName,
  getWorkspaceName,
} from '../labels.ts';
import { type Choice, Picker } from '../overlays/picker.ts';
import { applyPreset, PRESET_LABELS } from './layout.ts';
import { listPluginChoices } from './plugins.ts';
import { getActionAlias } from './synonyms.ts';

/** Passed in by actions.ts, which imports this module. */
interface ActionRunner {
  performAction(app: App, action: Action): unknown;
  runBinding(app: App, binding: Binding): unknown;
}

function listWorkspaceChoices({ hosts }: App, connection: ServerConnection): Choice[] {
  if (connection.state.workspaces.length === 0)
    return [
      { label: hosts.getName(connection), annotation: createMutedSpan('host'), onSelect: () => hosts.show(connection) },
    ];
  return connection.state.workspaces.map((workspace) => {
    const pane = findActivePane(connection, workspace);
    return {
      label: workspace.label,
      icon: buildAggregateIcon(workspace),
      detail: joinLabelParts(
        hosts.getName(connection),
        pane?.branch,
        abbreviatePath(connection, getPaneDirectory(pane) ?? workspace.cwd),
      ),
      annotation: createMutedSpan('workspace'),
      onSelect: () => hosts.show(connection, pane?.pane_id),
    };
  });
}

function listLocationChoices(app: App, connection: ServerConnection): Choice[] {
  const { hosts } = app;
  const createPaneChoice = (pane: PaneInfo): Choice => ({
    label: getPaneName(pane),
    icon: buildPaneIcon(pane),
    detail: joinLabelParts(
      hosts.getName(connection),
      getWorkspaceName(connection, pane),
      isAgent(pane) ? getPaneTopic(pane) : abbreviatePath(connection, getPaneDirectory(pane)),
    ),
    annotation: isAgent(pane)
      ? createSpan(getStatusStyle(pane).label, getStatusStyle(pane).colour)
      : createMutedSpan(pane.mark ?? 'pane'),
    alias: joinLabelParts(
      pane.pane_id,
      pane.agent,
      isAgent(pane) ? getStatusStyle(pane).label : pane.command,
      pane.mark,
    ),
    onSelect: () => hosts.show(connection, pane.pane_id),
  });
  const tabChoices = connection.state.tabs
    .filter((tab) => tab.named)
    .map((tab) => ({
      label: tab.label,
      icon: buildAggregateIcon(tab),
      detail: joinLabelParts(hosts.getName(connection), getWorkspaceName(connection, tab)),
      annotation: createMutedSpan('tab'),
      onSelect: () => hosts.show(connection, tab.active_pane_id),
    }));
  const { panes } = connection.state;
  return [
    ...panes.filter(isAgent).map(createPaneChoice),
    ...listWorkspaceChoices(app, connection),
    ...tabChoices,
    ...panes.filter((pane) => !isAgent(pane)).map(createPaneChoice),
  ];
}

const listChoicesOnAllHosts = (app: App, listChoices: (app: App, connection: ServerConnection) => Choice[]): Choice[] =>
  app.hosts.connections.flatMap((connection) => listChoices(app, connection));

function listCommandChoices(app: App, pane: PaneInfo, { performAction, runBinding }: ActionRunner): Choice[] {
  const { settings } = app;
  const actions = (Object.keys(ACTIONS) as Action[]).filter(
    (action) => !isIndexedAction(action) && action !== 'palette',
  );
  return [
    ...actions.map((action) => ({
      label: ACTIONS[action].summary,
      alias: getActionAlias(action),
      annotation: createSpan(settings.formatActionKey(action), 'accent'),
      onSelect: () => performAction(app, action),
    })),
    ...Object.entries(PRESET_LABELS).map(([preset, name]) => ({
      label: `Layout: ${name}`,
      alias: preset,
      onSelect: () => applyPreset(app, pane, preset as Preset),
    })),
    ...settings.keys.bindings.flatMap((binding) => {
      if (!('command' in binding) || binding.command.type === 'plugin_action') return [];
      const { description, command } = binding.command;
      return {
        label: description ?? command,
        annotation: createSpan(settings.formatBinding(binding), 'accent'),
        onSelect: () => runBinding(app, binding),
      };
    }),
  ];
}

export const openPalette = async (app: App, pane: PaneInfo, runner: ActionRunner): Promise<void> =>
  app.setOverlay(
    new Picker(app, 'Find', [
      ...listChoicesOnAllHosts(app, listLocationChoices),
      ...listCommandChoices(app, pane, runner),
      ...(await listPluginChoices(app)),
    ]),
  );

export const pickLocation = (app: App): void =>
  app.setOverlay(new Picker(app, 'Go to', listChoicesOnAllHosts(app, listLocationChoices)));

export const pickWorkspace = (app: App): void =>
  app.setOverlay(new Picker(app, 'Workspaces', listChoicesOnAllHosts(app, listWorkspaceChoices)));

export function pickDestination(app: App, { pane_id, tab_id }: PaneInfo): void {
  const { connection } = app;
  const movePane = (destination: Params<'pane.move'>['destination']): Promise<unknown> =>
    connection.call('pane.move', { pane_id, destination, focus: true });
  const choices: Choice[] = [
    ...connection.state.tabs
      .filter((tab) => tab.tab_id !== tab_id)
      .map((tab) => ({
        label: getTabName(connection, tab),
        icon: buildAggregateIcon(tab),
        detail: joinLabelParts(getWorkspaceName(connection, tab), formatCount(tab.pane_count, 'pane')),
        annotation: createMutedSpan('tab'),
        onSelect: () => movePane({ type: 'tab', tab_id: tab.tab_id, split: 'right', ratio: 0.5 }),
      })),
    ...connection.state.workspaces.map(({ label, workspace_id }) => ({
      label: `A new tab in ${label}`,
      onSelect: () => movePane({ type: 'new_tab', workspace_id }),
    })),
    { label: 'A new workspace', onSelect: () => movePane({ type: 'new_workspace' }) },
  ];
  app.setOverlay(new Picker(app, 'Move the pane to', choices));
}

export async function pickAgent(app: App, pane: PaneInfo): Promise<void> {
  const { connection } = app;
  const { kinds } = await connection.call('agent.kinds', {});
  const startAgent = (kind: string): Promise<unknown> => {
    const usedNames = new Set(connection.state.panes.map(({ name }) => name));
    let name = kind;
    for (let suffix = 2; usedNames.has(name); suffix++) name = `${kind}-${suffix}`;
    return connection.call('agent.start', {
      name,
      kind,
      tab_id: pane.tab_id,
      cwd: getPaneDirectory(pane),
      focus: true,
      wait: false,
    });
  };
  const choices = kinds
    .filter(({ installed }) => installed)
    .map(({ kind, title }) => ({
      label: title,
      alias: kind,
      annotation: createMutedSpan(kind),
      onSelect: () => startAgent(kind),
    }));
  app.setOverlay(
    new Picker(
      app,
      `Start an agent in ${abbreviatePath(connection, getPaneDirectory(pane))}`,
      choices,
      'No supported agent was found on PATH.',
    ),
  );
}
