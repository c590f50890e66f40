import type { EnvPatch } from '../../core/topology.ts';
import { buildPaneEnvironment } from '../../host/process/environment.ts';
import type { Session } from './session.ts';

/**
 * Builds the environment of a helper process that runs outside a pane: a pane's environment without the empty id
 * variables.
 */
export function buildHelperEnvironment(
  { address, settings }: Session,
  { workspace_id = '', tab_id = '', pane_id = '' }: { workspace_id?: string; tab_id?: string; pane_id?: string },
  patch: EnvPatch,
): Record<string, string> {
  const env = buildPaneEnvironment(
    process.env,
    patch,
    {
      ...address,
      workspaceId: workspace_id,
      tabId: tab_id,
      paneId: pane_id,
    },
    settings.catalog,
  );
  return Object.fromEntries(
    Object.entries(env).filter(([name, value]) => value || !/^(HERDR|COVEY)_\w+_ID$/.test(name)),
  );
}
