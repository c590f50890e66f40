import { getErrorMessage } from '../../../base/text.ts';
import type { LaunchParams } from '../../../protocol/method.ts';
import type { PaneInfo } from '../../../protocol/records.ts';
import type { Invocation } from '../../invocation.ts';
import { buildEnvFileParams } from '../workspace/env-file.ts';
import type { DeclaredPane, DeclaredWorkspace } from './file.ts';

type Caller = Pick<Invocation, 'call'>;

interface OpenedPane {
  declared: DeclaredPane;
  pane: PaneInfo;
}

// `keep_open` preserves the pane of a program that exits immediately, so that its error is readable and the next pane
// can split it.
const buildLaunchParams = ({ cwd, env, command }: DeclaredPane): LaunchParams => ({
  cwd,
  env: { PATH: process.env.PATH ?? null, ...env },
  command,
  keep_open: command !== undefined,
});

/** Appends each pane to `openedPanes` as it opens, so that the caller can roll back after a failure. */
async function createLayout(
  api: Caller,
  { label, envFiles, tabs }: DeclaredWorkspace,
  openedPanes: OpenedPane[],
): Promise<void> {
  for (const tab of tabs) {
    let previousPane: PaneInfo | undefined;
    const openPane = async (declared: DeclaredPane): Promise<PaneInfo> => {
      const launch = buildLaunchParams(declared);
      const { split: direction, ratio } = declared;
      const workspace_id = openedPanes[0]?.pane.workspace_id;
      if (previousPane)
        return (await api.call('pane.split', { ...launch, target_pane_id: previousPane.pane_id, direction, ratio }))
          .pane;
      if (workspace_id) return (await api.call('tab.create', { ...launch, workspace_id })).root_pane;
      const envFileParams = envFiles.length > 0 ? buildEnvFileParams(envFiles) : {};
      return (await api.call('workspace.create', { ...launch, ...envFileParams, label })).root_pane;
    };
    for (const declared of tab.panes) {
      previousPane = await openPane(declared);
      openedPanes.push({ declared, pane: previousPane });
      if (declared.label) await api.call('pane.rename', { pane_id: previousPane.pane_id, label: declared.label });
    }
    const { tab_id } = previousPane as PaneInfo;
    if (tab.label) await api.call('tab.rename', { tab_id, label: tab.label });
    if (tab.layout) await api.call('layout.preset', { tab_id, preset: tab.layout });
  }
}

async function startPaneProgram(api: Caller, { declared, pane: { pane_id } }: OpenedPane): Promise<void> {
  const { run, agent, args, prompt } = declared;
  if (run) await api.call('pane.run', { pane_id, command: run });
  if (!agent) return;
  const name = declared.name ?? `${agent}-${pane_id.replace(':', '')}`.toLowerCase();
  await api.call('agent.start', { pane_id, name, kind: agent, args, prompt });
}

/**
 * Opens all panes, or closes the workspace and throws. Commands and agents that then fail to start are listed in
 * `problems`.
 */
export async function openWorkspace(
  api: Caller,
  declared: DeclaredWorkspace,
): Promise<{ workspace_id: string; problems: string[] }> {
  const openedPanes: OpenedPane[] = [];
  try {
    await createLayout(api, declared, openedPanes);
  } catch (error) {
    if (openedPanes[0]) await api.call('workspace.close', { workspace_id: openedPanes[0].pane.workspace_id });
    throw error;
  }
  const startErrors = await Promise.all(
    openedPanes.map((openedPane) =>
      startPaneProgram(api, openedPane).then(
        () => [],
        (error) => [`${openedPane.pane.pane_id}: ${getErrorMessage(error)}`],
      ),
    ),
  );
  return { workspace_id: (openedPanes[0] as OpenedPane).pane.workspace_id, problems: startErrors.flat() };
}
