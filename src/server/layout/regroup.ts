/** Moves panes between tabs in one step, so that no pane is resized twice and no workspace closes in between. */

import type { PaneLocation, TabLocation } from '../../core/topology.ts';
import { listLeaves, mapLeaves } from '../../core/tree.ts';
import { ApiError } from '../../protocol/errors.ts';
import type { ParsedParams } from '../../protocol/methods.ts';
import { findPaneLocation, findTab, findWorkspace } from '../rpc/targets.ts';
import type { FeatureContext } from '../services.ts';
import { describePane, describeTab } from '../session/describe.ts';

/** Returns the tab ids, in the order of `tabs`. */
export function regroupPanes(context: FeatureContext, { tabs }: ParsedParams<'layout.regroup'>): string[] {
  const { session, viewers } = context;
  const { topology } = session;
  const plans = tabs.map(({ tab_id, workspace_id, root, size }) => ({
    ...(tab_id === undefined
      ? { workspace: findWorkspace(context, workspace_id), tab: undefined }
      : findTab(context, tab_id)),
    root: mapLeaves(root, (id) => findPaneLocation(context, id).terminalId),
    size,
  }));
  const terminalIds = plans.flatMap(({ root }) => listLeaves(root));
  const sources = terminalIds.map((terminalId) => topology.findLocation(terminalId) as PaneLocation);
  const listedTabs = plans.flatMap(({ tab }) => tab ?? []);
  const affectedTabs = new Set([...listedTabs, ...sources.map(({ tab }) => tab)]);
  const expectedIds = [...affectedTabs].flatMap(({ recent }) => recent);
  if (new Set(listedTabs).size < listedTabs.length || expectedIds.sort().join() !== terminalIds.toSorted().join())
    throw new ApiError('invalid_layout', 'tabs: must name each affected tab at most once, and each of its panes once');

  const previousFocus = session.focusedLocation;
  const destinations: TabLocation[] = topology.regroup(plans);
  const movedSources = sources.filter((source) => topology.findLocation(source.terminalId) !== source);
  for (const source of movedSources) {
    const pane = session.getPane(source.terminalId);
    const location = session.getLocation(pane);
    const isFirstArrival = location.tab.recent[0] === source.terminalId && !affectedTabs.has(location.tab);
    const isLastDeparture = movedSources.findLast(({ tab }) => tab === source.tab) === source;
    session.events.add('pane.moved', {
      previous_pane_id: source.slot.id,
      previous_tab_id: source.tab.id,
      previous_workspace_id: source.workspace.id,
      pane: describePane(session, pane),
      created_tab: isFirstArrival ? describeTab(session, location) : undefined,
      closed_tab_id: isLastDeparture && source.tab.recent.length === 0 ? source.tab.id : undefined,
      closed_workspace_id: isLastDeparture && source.workspace.tabs.length === 0 ? source.workspace.id : undefined,
    });
  }
  for (const location of destinations) session.handleLayoutChange(location);
  if (previousFocus && movedSources.includes(previousFocus)) session.setFocus(session.findNextFocus(previousFocus));
  for (const source of movedSources) session.paneDetached.emit(source);
  viewers.reconcile();
  return destinations.map(({ tab }) => tab.id);
}
