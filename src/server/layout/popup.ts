/** A popup runs a program in a window above the panes. It has no location in the layout, no pane id and no events. */

import { clamp } from '../../base/numbers.ts';
import { getErrorMessage } from '../../base/text.ts';
import type { Size } from '../../core/geometry.ts';
import type { PaneLocation, Tab, Workspace } from '../../core/topology.ts';
import { ApiError } from '../../protocol/errors.ts';
import type { Launch, Pane } from '../pane/pane.ts';
import { buildProgram, buildWorkspaceEnv } from '../profiles/profiles.ts';
import { buildHelperEnvironment } from '../session/environment.ts';
import type { Session } from '../session/session.ts';
import { buildLaunch, createPane, createPaneSpec, type PaneSpec } from './open.ts';

type Extent = number | string | undefined;

const BORDER_CELLS = 2;
/** Identifies the popup's PTY among those that the holder passes to the next server. */
const POPUP_ID_PREFIX = 'popup_';
const SCRATCH_ID_PREFIX = `${POPUP_ID_PREFIX}scratch_`;
const SCRATCH_EXTENT = '85%';

export const isPopupId = (terminalId: string): boolean => terminalId.startsWith(POPUP_ID_PREFIX);

function computeInnerCells(extent: Extent = '50%', availableCells: number): number {
  const cells = String(extent).endsWith('%')
    ? Math.round((availableCells * Number.parseInt(String(extent), 10)) / 100)
    : Number(extent);
  return Math.max(2, clamp(cells, 0, availableCells) - BORDER_CELLS);
}

const computeSize = (tab: Tab, width: Extent, height: Extent): Size => ({
  cols: computeInnerCells(width, tab.size.cols),
  rows: computeInnerCells(height, tab.size.rows),
});

/** A scratch popup belongs to one workspace, because its shell has that workspace's profile and variables. */
const getScratchPrefix = ({ id }: Workspace): string => `${SCRATCH_ID_PREFIX}${id}_`;

export const isScratch = ({ terminalId }: Pane): boolean => terminalId.startsWith(SCRATCH_ID_PREFIX);

function showPopup(session: Session, pane: Pane | undefined): void {
  session.popup = pane;
  session.persisted.shownScratchId = pane && isScratch(pane) ? pane.terminalId : undefined;
  session.changed.emit();
}

function startPopup(session: Session, { workspace, tab }: PaneLocation, paneSpec: PaneSpec, size: Size): Pane {
  const { launch } = paneSpec;
  const pane = createPane(session, paneSpec, size);
  try {
    const env = buildHelperEnvironment(
      session,
      { workspace_id: workspace.id, tab_id: tab.id },
      { ...buildWorkspaceEnv(session, workspace), ...launch.env },
    );
    pane.start(launch, buildProgram(session, workspace, launch.command, env));
  } catch (error) {
    pane.scope.dispose();
    throw new ApiError('popup_open_failed', getErrorMessage(error));
  }
  registerPopup(session, pane);
  return pane;
}

function checkNoPopup({ popup }: Session): void {
  if (popup && !isScratch(popup)) throw new ApiError('ui_busy', 'a popup is already open', 'run `covey popup close`');
}

export function openPopup(
  session: Session,
  location: PaneLocation,
  launch: Launch,
  options: { title?: string; width?: Extent; height?: Extent },
): void {
  checkNoPopup(session);
  const paneSpec = createPaneSpec(launch, options.title ?? launch.command?.[0]);
  const size = computeSize(location.tab, options.width, options.height);
  startPopup(session, location, { ...paneSpec, terminalId: POPUP_ID_PREFIX + paneSpec.terminalId }, size);
  session.persisted.popupTitle = paneSpec.label;
}

export function hideScratch(session: Session): void {
  if (session.popup && isScratch(session.popup)) showPopup(session, undefined);
}

export function showScratch(session: Session, location: PaneLocation): void {
  checkNoPopup(session);
  const prefix = getScratchPrefix(location.workspace);
  const size = computeSize(location.tab, SCRATCH_EXTENT, SCRATCH_EXTENT);
  let pane = session.popups.values().find(({ terminalId }) => terminalId.startsWith(prefix));
  if (!pane) {
    const paneSpec = createPaneSpec(buildLaunch({}, session.getPane(location.terminalId).cwd));
    pane = startPopup(session, location, { ...paneSpec, terminalId: prefix + paneSpec.terminalId }, size);
  }
  pane.resize(size);
  showPopup(session, pane);
}

/** Creates the pane for an inherited popup. Restoring its screen replaces the default size. */
export function createInheritedPopup(session: Session, terminalId: string): Pane {
  const { newTabSize, popupTitle } = session.persisted;
  return createPane(
    session,
    { terminalId, launch: buildLaunch({}), label: popupTitle },
    { cols: computeInnerCells(undefined, newTabSize.cols), rows: computeInnerCells(undefined, newTabSize.rows) },
  );
}

export function registerPopup(session: Session, pane: Pane): void {
  const closePopup = session.scope.add(() => pane.scope.dispose());
  pane.exited.on(closePopup);
  pane.scope.add(() => {
    closePopup();
    session.popups.delete(pane.terminalId);
    if (session.popup === pane) showPopup(session, undefined);
  });
  session.popups.set(pane.terminalId, pane);
  if (isScratch(pane)) {
    const findOwner = (): Workspace | undefined =>
      session.topology.workspaces.find((workspace) => pane.terminalId.startsWith(getScratchPrefix(workspace)));
    pane.persisted.label = `Scratch: ${findOwner()?.label ?? ''}`;
    pane.scope.add(session.events.added.on(({ name }) => name === 'workspace.closed' && !findOwner() && closePopup()));
  }
  session.popupOpened.emit(pane);
  if (!isScratch(pane) || session.persisted.shownScratchId === pane.terminalId) showPopup(session, pane);
}
