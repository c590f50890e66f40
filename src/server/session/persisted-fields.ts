import * as s from '../../base/schema.ts';
import type { SavedMetadata } from '../../core/metadata.ts';
import type { Slot, Tab, TabData, Workspace, WorkspaceData } from '../../core/topology.ts';
import type { Split, Tree } from '../../core/tree.ts';
import { MetadataSchema } from '../pane/live-metadata.ts';
import { PANE_FIELDS } from '../pane/persisted-fields.ts';
import { createFieldFactory, markRequired, type PersistedField } from '../persistence/fields.ts';
import { ColoursSchema, EnvPatchSchema, EnvSchema, SizeSchema } from '../persistence/schemas.ts';
import type { PersistedFields } from './feature.ts';
import type { Session, SessionState } from './session.ts';
import { getEnvSources, getSavedWorkspaceEnv } from './workspace-env.ts';

const SubtreeSchema = s.lazy(() => TreeSchema);

export const TreeSchema: s.Schema<Tree> = s.either(
  (tree) => typeof tree === 'string',
  s.string,
  s.object<Split>({
    direction: ['direction', s.enumeration({ right: 'right', down: 'down' })],
    ratio: ['ratio', s.withFallback(s.number, 0.5)],
    first: ['first', SubtreeSchema],
    second: ['second', SubtreeSchema],
    auto: ['auto', s.withFallback(s.optionalBoolean, undefined)],
    stacked: ['stacked', s.withFallback(s.optionalBoolean, undefined)],
  }),
);

export const SlotSchema = s.object<Slot>({
  id: ['id', s.string],
  number: ['number', s.number],
  formerIds: ['formerIds', s.strings],
});

const tabFields = createFieldFactory<Tab, TabData>((tab) => tab);
const workspaceFields = createFieldFactory<Workspace, WorkspaceData>((workspace) => workspace);
const envSourceFields = createFieldFactory(getEnvSources);
const sessionFields = createFieldFactory<Session, SessionState>((session) => session.persisted);

/** Not observed: `Session.getWorkspaceMetadata` marks the session dirty. */
const WORKSPACE_METADATA_FIELD: PersistedField<Session> = {
  lifetime: 'crash',
  key: 'workspaceMetadata',
  schema: s.array(s.nullable(MetadataSchema)),
  save: (session) =>
    session.topology.workspaces.map((workspace) => session.getWorkspaceMetadata(workspace).save() ?? null),
  load(session, metadataList: (SavedMetadata | null)[]) {
    const { workspaces } = session.topology;
    // The list is indexed by position, which is invalid once a workspace has been skipped.
    if (metadataList.length !== workspaces.length)
      throw new Error(`workspaceMetadata: expected ${workspaces.length} items`);
    for (const [index, workspace] of workspaces.entries()) {
      if (metadataList[index]) session.getWorkspaceMetadata(workspace).restore(metadataList[index]);
    }
  },
};

/** The fields that belong to no feature. */
export const CORE_FIELDS: PersistedFields = {
  pane: PANE_FIELDS,
  tab: [
    markRequired(tabFields.defineProperty('reboot', 'id', s.string, 'id')),
    markRequired(tabFields.defineProperty('reboot', 'number', s.number, 'number')),
    markRequired(tabFields.defineProperty('reboot', 'root', TreeSchema, 'root')),
    markRequired(tabFields.defineProperty('reboot', 'slots', s.dictionary(SlotSchema), 'slots')),
    markRequired(tabFields.defineProperty('reboot', 'recent', s.readonlyArray(s.string), 'recent')),
    tabFields.defineProperty('reboot', 'size', SizeSchema, 'size'),
    tabFields.defineProperty('reboot', 'label', s.optionalString, 'label'),
    tabFields.defineProperty('reboot', 'zoomed', s.optionalString, 'zoomed'),
  ],
  workspace: [
    workspaceFields.defineProperty('reboot', 'id', s.string, 'id'),
    markRequired(workspaceFields.defineProperty('reboot', 'tabsOpened', s.number, 'tabsOpened')),
    markRequired(workspaceFields.defineProperty('reboot', 'panesOpened', s.number, 'panesOpened')),
    workspaceFields.defineProperty('reboot', 'activeTabId', s.string, 'activeTabId'),
    workspaceFields.defineProperty('reboot', 'label', s.string, 'label'),
    workspaceFields.defineProperty('reboot', 'cwd', s.string, 'cwd'),
    workspaceFields.defineField(
      'reboot',
      'env',
      EnvPatchSchema,
      (workspace) => getSavedWorkspaceEnv(workspace as Workspace),
      (workspace, env) => {
        workspace.env = env;
      },
    ),
    envSourceFields.defineProperty('reboot', 'envFiles', s.optional(s.strings), 'files'),
    envSourceFields.defineProperty('reboot', 'capturedNames', s.optional(s.strings), 'capturedNames'),
    workspaceFields.defineProperty('crash', 'env', EnvPatchSchema, 'env'),
  ],
  session: [
    sessionFields.defineProperty('reboot', 'newTabSize', SizeSchema, 'newTabSize'),
    // A resumed agent chooses its theme before any client has attached.
    sessionFields.defineProperty('reboot', 'colours', s.optional(ColoursSchema), 'colours'),
    sessionFields.defineProperty('reboot', 'focusedTerminal', s.optionalString, 'focusedTerminal'),
    sessionFields.defineProperty('crash', 'desktopEnv', EnvSchema, 'desktopEnv'),
    sessionFields.defineProperty('crash', 'stateChanges', s.number, 'stateChanges'),
    sessionFields.defineProperty('crash', 'popupTitle', s.optionalString, 'popupTitle'),
    sessionFields.defineProperty('crash', 'shownScratchId', s.optionalString, 'shownScratchId'),
    WORKSPACE_METADATA_FIELD,
  ],
};
