import type { PaneLocation, Tab, Workspace } from '../../core/topology.ts';
import { ApiError } from '../../protocol/errors.ts';
import type { ParsedParams, Result } from '../../protocol/methods.ts';
import { findPaneLocation, findTab, findWorkspace, resolveTargetLocation } from '../rpc/targets.ts';
import type { FeatureContext } from '../services.ts';
import { describeLayout, describePane, describeTab, describeWorkspace } from '../session/describe.ts';
import { buildSplitShape, deriveWorkspace } from './open.ts';

type Destination = ParsedParams<'pane.move'>['destination'];
type MoveResult = Result<'pane.move'>['move_result'];

/**
 * Resolves `destination` before any change is made. Returns a function that attaches the pane there, or undefined for
 * the same tab.
 */
function prepareAttachment(
  context: FeatureContext,
  source: PaneLocation,
  destination: Destination,
): (() => { tab?: Tab; workspace?: Workspace }) | undefined {
  const { session } = context;
  const { topology } = session;
  if (destination.type === 'tab') {
    const { tab } = findTab(context, destination.tab_id);
    if (tab === source.tab) return undefined;
    const targetLocation = resolveTargetLocation(context, {
      pane_id: destination.target_pane_id,
      tab_id: destination.tab_id,
    });
    if (targetLocation.tab !== tab)
      throw new ApiError('target_pane_not_found', `pane ${targetLocation.slot.id} is not in tab ${tab.id}`);
    return () => {
      topology.addSplit(
        targetLocation,
        source.terminalId,
        buildSplitShape(destination.split, destination.ratio),
        source,
      );
      return {};
    };
  }
  const addTab = (workspace: Workspace, label?: string): Tab =>
    topology.addTab(workspace, source.terminalId, source.tab.size, label || undefined, source);
  if (destination.type === 'new_tab') {
    const workspace =
      destination.workspace_id === undefined ? source.workspace : findWorkspace(context, destination.workspace_id);
    return () => ({ tab: addTab(workspace, destination.label) });
  }
  return () => {
    const workspace = deriveWorkspace(
      session,
      source.workspace,
      session.getPane(source.terminalId).cwd,
      destination.label,
    );
    return { workspace, tab: addTab(workspace, destination.tab_label) };
  };
}

export function movePane(
  context: FeatureContext,
  { pane_id, destination, focus }: ParsedParams<'pane.move'>,
): MoveResult {
  const { session, viewers, peer } = context;
  const source = findPaneLocation(context, pane_id);
  const pane = session.getPane(source.terminalId);
  const previousIds = {
    previous_pane_id: source.slot.id,
    previous_tab_id: source.tab.id,
    previous_workspace_id: source.workspace.id,
  };
  const describeMovedPane = (
    location: PaneLocation,
  ): Pick<MoveResult, 'pane' | 'focused_pane_id' | 'target_layout'> => {
    const target_layout = describeLayout(location, session.focusedLocation);
    return { pane: describePane(session, pane), focused_pane_id: target_layout.focused_pane_id, target_layout };
  };
  const attachPane = prepareAttachment(context, source, destination);
  if (!attachPane) return { ...previousIds, ...describeMovedPane(source), changed: false, reason: 'same_tab' };

  const hadFocus = session.focusedLocation === source;
  const closedTab = session.topology.detachPane(source);
  const created = attachPane();
  const closedWorkspace = session.topology.removeWorkspaceIfEmpty(source.workspace);
  const location = session.getLocation(pane);
  const moveEvent = {
    ...previousIds,
    pane: describePane(session, pane),
    created_tab: created.tab && describeTab(session, location),
    created_workspace: created.workspace && describeWorkspace(session, created.workspace),
    closed_tab_id: closedTab?.id,
    closed_workspace_id: closedWorkspace?.id,
  };
  session.events.add('pane.moved', moveEvent);
  if (!closedTab) session.handleLayoutChange(source);
  session.handleLayoutChange(location);
  if (focus) viewers.focus(location, peer);
  else if (hadFocus) session.setFocus(session.findNextFocus(source));
  if (!focus) session.paneDetached.emit(source);
  const source_layout = closedTab ? undefined : describeLayout(source, session.focusedLocation);
  return { ...moveEvent, ...describeMovedPane(location), changed: true, source_layout };
}
