/** Encodes the session as named JSON records, so that a change rewrites only the affected records. */

import { homedir } from 'node:os';
import * as s from '../../base/schema.ts';
import { listWithheldNames } from '../../core/secrets.ts';
import type { Tab, TabData, TopologyData, Workspace, WorkspaceData } from '../../core/topology.ts';
import { decodeNumber } from '../../protocol/ids.ts';
import type { Pane } from '../pane/pane.ts';
import { HEADLESS_SIZE, type Session } from '../session/session.ts';
import { getEnvSources } from '../session/workspace-env.ts';
import { type Lifetime, loadFields, type PersistedField, saveFields } from './fields.ts';
import {
  type FieldRecordTypes,
  OMITTED_SECRETS_RECORD,
  PANE_RECORDS,
  type Records,
  SESSION_RECORDS,
  type StoredRecords,
  TOPOLOGY_RECORD,
  WORKSPACE_RECORDS,
  type WorkspaceIndex,
} from './record-types.ts';

const LIFETIMES: Lifetime[] = ['reboot', 'crash'];
/** Both records of a workspace list its tabs under this key, in the same order. */
const TABS_KEY = 'tabs';
const TabListSchema = s.withFallback(s.array(s.withFallback(s.opaqueObject, {})), []);

export const getPaneRecordNames = (terminalId: string): string[] =>
  [PANE_RECORDS.reboot, PANE_RECORDS.crash, OMITTED_SECRETS_RECORD].map(({ name }) => name + terminalId);

function saveOwner<Owner>(types: FieldRecordTypes, fields: PersistedField<Owner>[], owner: Owner, id = ''): Records {
  return Object.fromEntries(
    LIFETIMES.map((lifetime) => [types[lifetime].name + id, saveFields(fields, lifetime, owner)]),
  );
}

function loadOwner<Owner>(
  records: StoredRecords,
  types: FieldRecordTypes,
  fields: PersistedField<Owner>[],
  owner: Owner,
  id = '',
): void {
  for (const lifetime of LIFETIMES) {
    const stored = records.read(types[lifetime], id);
    if (stored) loadFields(fields, lifetime, owner, stored, types[lifetime].name + id, records.report);
  }
}

export function buildPaneRecords(session: Session, pane: Pane): Records {
  const { workspace } = session.getLocation(pane);
  const omittedNames = listWithheldNames(
    { ...workspace.env, ...pane.launch.env },
    getEnvSources(workspace).capturedNames,
  );
  const records = saveOwner(PANE_RECORDS, session.fields.pane, pane, pane.terminalId);
  records[OMITTED_SECRETS_RECORD.name + pane.terminalId] =
    omittedNames.length > 0 ? OMITTED_SECRETS_RECORD.schema.encode(omittedNames) : undefined;
  return records;
}

export function buildSessionRecords(session: Session): Records {
  const { workspaces, workspacesOpened } = session.topology.data;
  const records = saveOwner(SESSION_RECORDS, session.fields.session, session);
  const workspaceIds = workspaces.map(({ id }) => id);
  records[TOPOLOGY_RECORD.name] = TOPOLOGY_RECORD.schema.encode({ workspacesOpened, workspaceIds });
  for (const workspace of workspaces) {
    for (const lifetime of LIFETIMES) {
      const stored = saveFields(session.fields.workspace, lifetime, workspace);
      stored[TABS_KEY] = workspace.tabs.map((tab) => saveFields(session.fields.tab, lifetime, tab));
      records[WORKSPACE_RECORDS[lifetime].name + workspace.id] = stored;
    }
  }
  return records;
}

/** Omits a tab that lacks a required field. Returns undefined if the workspace lacks one or has no valid tab. */
function loadWorkspace(session: Session, records: StoredRecords, id: string): Workspace | undefined {
  const { report } = records;
  const workspace = session.topology.observe<WorkspaceData>({
    id,
    label: id,
    cwd: homedir(),
    env: {},
    tabs: [],
    activeTabId: '',
    tabsOpened: 0,
    panesOpened: 0,
  });
  const createTab = (): Tab =>
    session.topology.observe<TabData>({ id: '', number: 0, root: '', slots: {}, recent: [], size: HEADLESS_SIZE });
  const invalidTabs = new Set<Tab>();
  for (const lifetime of LIFETIMES) {
    const path = WORKSPACE_RECORDS[lifetime].name + id;
    const record = records.read(WORKSPACE_RECORDS[lifetime], id);
    if (!record) continue;
    const { [TABS_KEY]: tabList, ...stored } = record;
    if (!loadFields(session.fields.workspace, lifetime, workspace, stored, path, report)) return undefined;
    const storedTabs = TabListSchema.decode(tabList, `${path}.${TABS_KEY}`, report);
    if (lifetime === 'reboot') workspace.tabs = storedTabs.map(createTab);
    for (const [index, tab] of workspace.tabs.entries()) {
      const tabPath = `${path}.${TABS_KEY}[${index}]`;
      if (!loadFields(session.fields.tab, lifetime, tab, storedTabs[index] ?? {}, tabPath, report))
        invalidTabs.add(tab);
    }
  }
  workspace.tabs = workspace.tabs.filter((tab) => !invalidTabs.has(tab));
  return workspace.tabs.length > 0 ? workspace : undefined;
}

/** Rebuilds the index from the workspace records. Only the order of the workspaces is lost. */
function rebuildIndex(records: StoredRecords): WorkspaceIndex {
  const workspaceIds = records.listIds(WORKSPACE_RECORDS.reboot);
  return { workspaceIds, workspacesOpened: Math.max(0, ...workspaceIds.map((id) => decodeNumber(id.slice(1)))) };
}

export function loadTopology(session: Session, records: StoredRecords): TopologyData {
  const { workspaceIds, workspacesOpened } = records.read(TOPOLOGY_RECORD) ?? rebuildIndex(records);
  const workspaces = workspaceIds.flatMap((id) => {
    const workspace = loadWorkspace(session, records, id);
    if (!workspace) records.report(`workspace ${id} was not restored`);
    return workspace ?? [];
  });
  return { workspaces, workspacesOpened };
}

export function restoreTopology(session: Session, records: StoredRecords): void {
  session.topology.restore(loadTopology(session, records));
}

export function restorePaneFields(
  session: Session,
  pane: Pane,
  records: StoredRecords,
  savedId = pane.terminalId,
): void {
  loadOwner(records, PANE_RECORDS, session.fields.pane, pane, savedId);
}

export function restoreSessionFields(session: Session, records: StoredRecords): void {
  loadOwner(records, SESSION_RECORDS, session.fields.session, session);
}
