import { defineAttachedState, type Observed } from '../../base/observed.ts';
import * as s from '../../base/schema.ts';
import { withSecretsUnset } from '../../core/secrets.ts';
import { createFieldFactory, type PersistedField } from '../persistence/fields.ts';
import { ORIGIN_KEY } from '../persistence/record-types.ts';
import { EnvPatchSchema } from '../persistence/schemas.ts';
import { CommandRunSchema, restoreRuns } from './command-marks.ts';
import { MetadataSchema } from './live-metadata.ts';
import { getCwd, type Launch, type Pane, type PaneState } from './pane.ts';
import { StatusSchema } from './status-format.ts';

export const LaunchSchema = s.object<Launch>({
  command: ['command', s.optional(s.strings)],
  cwd: ['cwd', s.string],
  env: ['env', EnvPatchSchema],
  keepOpen: [
    'keepOpen',
    s.either((value) => typeof value === 'boolean', s.boolean, s.enumeration({ failed: 'failed' })),
  ],
});

/** Returns a getter for a feature's persisted state on a pane. */
export function definePaneState<State extends object>(initialState: State): (pane: Pane) => Observed<State> {
  const getState = defineAttachedState(initialState);
  return (pane) => getState(pane.persisted);
}

/** `originId` is the terminal id that a pane had before `layout.restore` first reopened it. */
export const getOriginState = definePaneState<{ originId?: string }>({});
export const getOriginId = (pane: Pane): string => getOriginState(pane).originId ?? pane.terminalId;

const paneFields = createFieldFactory<Pane, PaneState>((pane) => pane.persisted);

/** Defines a field for a component that marks its pane dirty itself. */
function defineComponentField<Saved>(
  key: string,
  schema: s.Schema<Saved>,
  getComponent: (pane: Pane) => { save(): NoInfer<Saved>; restore(saved: NonNullable<Saved>): void },
): PersistedField<Pane> {
  return {
    lifetime: 'crash',
    key,
    schema,
    save: (pane) => getComponent(pane).save(),
    load: (pane, saved) => getComponent(pane).restore(saved),
  };
}

export const PANE_FIELDS: PersistedField<Pane>[] = [
  paneFields.defineProperty('reboot', 'label', s.optionalString, 'label'),
  createFieldFactory(getOriginState).defineProperty('reboot', ORIGIN_KEY, s.optionalString, 'originId'),
  paneFields.defineProperty('reboot', 'muted', s.boolean, 'muted'),
  paneFields.defineProperty('reboot', 'mutedUnlessBlocked', s.boolean, 'mutedUnlessBlocked'),
  paneFields.defineField(
    'reboot',
    'env',
    EnvPatchSchema,
    ({ launch }) => withSecretsUnset({ ...launch.env, COVEY_AGENT: null }),
    (pane, env) => pane.updateLaunch({ env }),
  ),
  paneFields.defineField('reboot', 'cwd', s.string, getCwd, (pane, cwd) => pane.updateLaunch({ cwd })),
  paneFields.defineProperty('crash', 'launch', LaunchSchema, 'launch'),
  paneFields.defineField('crash', 'runs', s.readonlyArray(CommandRunSchema), ({ runs }) => runs, restoreRuns),
  paneFields.defineField(
    'crash',
    'minHistoryLines',
    s.optionalNumber,
    ({ minHistoryLines }) => minHistoryLines,
    (pane, lines) => pane.raiseHistoryLimit(lines),
  ),
  paneFields.defineProperty('crash', 'exitCode', s.optionalNumber, 'exitCode'),
  paneFields.defineProperty('crash', 'revision', s.number, 'revision'),
  paneFields.defineProperty('crash', 'strippedTitle', s.string, 'strippedTitle'),
  paneFields.defineProperty('crash', 'reportedCwd', s.optionalString, 'reportedCwd'),
  paneFields.defineProperty('crash', 'lastOutputAt', s.number, 'lastOutputAt'),
  paneFields.defineProperty('crash', 'unsentLength', s.number, 'unsentLength'),
  paneFields.defineProperty('crash', 'isLineEdited', s.optional(s.literal(true)), 'isLineEdited'),
  paneFields.defineProperty('crash', 'agentGroupId', s.optionalNumber, 'agentGroupId'),
  paneFields.defineProperty(
    'crash',
    'suspension',
    s.optional(s.enumeration({ stopped: 'stopped', orphaned: 'orphaned' })),
    'suspension',
  ),
  defineComponentField('status', StatusSchema, (pane) => pane.status),
  defineComponentField('metadata', s.optional(MetadataSchema), (pane) => pane.metadata),
];
