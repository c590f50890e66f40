/** Lists saved layouts, and reopens their closed panes beside the open ones. */

import type { Workspace } from '../../core/topology.ts';
import { listLeaves, type Tree } from '../../core/tree.ts';
import { ApiError } from '../../protocol/errors.ts';
import { addWorkspace, buildLaunch, createPane, createPaneSpec, registerPane } from '../layout/open.ts';
import type { Pane } from '../pane/pane.ts';
import { getOriginId, getOriginState } from '../pane/persisted-fields.ts';
import { loadFields, saveFields } from '../persistence/fields.ts';
import { readLayoutIfValid } from '../persistence/layout-file.ts';
import { getGenerationId, listGenerations, readOriginId } from '../persistence/layout-generations.ts';
import type { StoredRecords } from '../persistence/record-types.ts';
import { loadTopology, restorePaneFields } from '../persistence/records.ts';
import { resumePanes } from '../resume/resume.ts';
import type { FeatureHandlers } from '../services.ts';
import { describePane, describeTab, describeWorkspace } from '../session/describe.ts';
import type { Session } from '../session/session.ts';
import { startNewShell } from './restore.ts';

/** A reopened workspace gets new values for these keys. */
const ID_KEYS = ['id', 'tabsOpened', 'panesOpened', 'activeTabId'];

const listOpenIds = (session: Session): Set<string> => new Set(Array.from(session.panes.values(), getOriginId));

/** Returns the part of `tree` whose leaves are keys of `newIds`, with each leaf replaced by its value. */
function mapTree(tree: Tree, newIds: Map<string, string>): Tree | undefined {
  if (typeof tree === 'string') return newIds.get(tree);
  const [first, second] = [mapTree(tree.first, newIds), mapTree(tree.second, newIds)];
  return first && second ? { ...tree, first, second } : (first ?? second);
}

function copyWorkspace(session: Session, saved: Workspace, records: StoredRecords): Workspace {
  const workspace = addWorkspace(session, saved.cwd);
  const fields = session.fields.workspace.filter(({ key }) => !ID_KEYS.includes(key));
  loadFields(fields, 'reboot', workspace, saveFields(fields, 'reboot', saved), saved.id, records.report);
  return workspace;
}

/** Panes get new terminal ids, because the processes of a closed pane are still found and terminated by the old id. */
function reopenTabs(session: Session, saved: Workspace, records: StoredRecords): Pane[] {
  const { topology, events } = session;
  const openIds = listOpenIds(session);
  const launch = buildLaunch({});
  const isSameWorkspace = ({ id, cwd, label }: Workspace): boolean =>
    id === saved.id && (cwd === saved.cwd || label === saved.label);
  let workspace = topology.workspaces.find(isSameWorkspace);
  return saved.tabs.flatMap(({ root, size, label }) => {
    const closedIds = listLeaves(root).filter((terminalId) => !openIds.has(readOriginId(records, terminalId)));
    const newIds = new Map(closedIds.map((terminalId) => [terminalId, createPaneSpec(launch).terminalId]));
    const tree = mapTree(root, newIds);
    if (!tree) return [];
    const isNewWorkspace = !workspace;
    workspace ??= copyWorkspace(session, saved, records);
    const location = { workspace, tab: topology.addTab(workspace, tree, size, label) };
    const panes = new Map(
      Array.from(newIds, ([savedId, terminalId]) => [savedId, createPane(session, { terminalId, launch }, size)]),
    );
    for (const pane of panes.values()) session.panes.set(pane.terminalId, pane);
    session.resizePanes(location);
    for (const [savedId, pane] of panes) {
      restorePaneFields(session, pane, records, savedId);
      getOriginState(pane).originId = readOriginId(records, savedId);
      startNewShell(session, pane, records, savedId);
    }
    for (const pane of panes.values()) registerPane(session, pane);
    if (isNewWorkspace) events.add('workspace.created', { workspace: describeWorkspace(session, workspace) });
    events.add('tab.created', { tab: describeTab(session, location) });
    for (const pane of panes.values()) events.add('pane.created', { pane: describePane(session, pane) });
    session.handleLayoutChange(location);
    session.ensureFocus(location);
    return [...panes.values()];
  });
}

export const generationHandlers = {
  'layout.history': (_, { session, recovery }) => {
    const openIds = listOpenIds(session);
    const generations = listGenerations(recovery.runtime.files).map(({ path, savedMs, originIds }) => {
      const records = readLayoutIfValid(path);
      return {
        generation: getGenerationId(path),
        saved_at: new Date(savedMs).toISOString(),
        pane_count: originIds.length,
        closed_pane_count: originIds.filter((id) => !openIds.has(id)).length,
        workspaces: (records ? loadTopology(session, records).workspaces : []).map(({ label }) => label).join(', '),
      };
    });
    return { type: 'layout_history', generations };
  },
  'layout.restore': ({ generation }, context) => {
    const { session, recovery } = context;
    const openIds = listOpenIds(session);
    const match = listGenerations(recovery.runtime.files).find(({ path, originIds }) =>
      generation === undefined ? originIds.some((id) => !openIds.has(id)) : getGenerationId(path) === generation,
    );
    const records = match && readLayoutIfValid(match.path);
    if (!records) {
      const message =
        generation === undefined ? 'no generation has a closed pane' : `generation "${generation}" not found`;
      throw new ApiError('generation_not_found', message, 'run `covey layout history`');
    }
    const panes = loadTopology(session, records).workspaces.flatMap((saved) => reopenTabs(session, saved, records));
    resumePanes(context, panes).catch(context.reportInternalError);
    return { type: 'layout_restored', panes: panes.map((pane) => describePane(session, pane)) };
  },
} satisfies FeatureHandlers;
