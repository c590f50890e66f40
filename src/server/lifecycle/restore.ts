/** Restores a saved session's panes: the same processes after a crash, and new shells after a reboot. */

import { homedir } from 'node:os';
import { getErrorMessage } from '../../base/text.ts';
import { isDirectory } from '../../host/fs/files.ts';
import { Pty, type PtyHandle } from '../../host/pty/pty.ts';
import { readProcessStartTime } from '../../host/session/lock.ts';
import { addWorkspace, buildLaunch, createPane, registerPane, startProgram } from '../layout/open.ts';
import { createInheritedPopup, isPopupId, registerPopup } from '../layout/popup.ts';
import type { Pane } from '../pane/pane.ts';
import { OMITTED_SECRETS_RECORD, SCREEN_KEY_RECORD, type StoredRecords } from '../persistence/record-types.ts';
import { restorePaneFields, restoreSessionFields } from '../persistence/records.ts';
import type { ScreenStore } from '../persistence/screen-store.ts';
import { getResumeState } from '../resume/state.ts';
import type { Session } from '../session/session.ts';
import { reloadEnvFiles } from '../session/workspace-env.ts';
import type { ServerRuntime } from './runtime.ts';

const SIGHUP_EXIT_CODE = 129;

/** Adds a tab for each running program that is missing from the saved state, instead of terminating the program. */
function adoptOrphanPanes(session: Session, terminals: Record<string, PtyHandle>): void {
  const { topology } = session;
  const orphans = Object.entries(terminals).filter(
    ([terminalId]) => !topology.findLocation(terminalId) && !session.popups.has(terminalId),
  );
  const runningOrphans = orphans.filter(([, { pid }]) => readProcessStartTime(pid));
  for (const orphan of orphans) if (!runningOrphans.includes(orphan)) Pty.adopt(orphan[1]).close();
  if (runningOrphans.length === 0) return;
  const workspace = addWorkspace(session, homedir(), 'recovered');
  for (const [terminalId] of runningOrphans) topology.addTab(workspace, terminalId, session.persisted.newTabSize);
}

function adoptPty(pane: Pane, handle: PtyHandle, { dirtyFlags }: ServerRuntime): void {
  pane.connect(Pty.adopt(handle));
  pane.pty?.resize(pane.size.cols, pane.size.rows);
  pane.lostOutput ||= dirtyFlags.previous.hadUnsavedOutput(handle.fd);
  pane.status.handleTakeover(pane.lostOutput);
  if (pane.lostOutput && (pane.status.isAgent || pane.emulator.screen.alternateScreen)) pane.forceRepaint();
  void pane.foreground.refresh();
}

function reattachPane(pane: Pane, handle: PtyHandle | undefined, runtime: ServerRuntime): void {
  const { exitCode, launch } = pane.persisted;
  // `handle` may predate the saved `exitCode`, or may belong to a program that started after that exit.
  if (handle && (exitCode === undefined || readProcessStartTime(handle.pid))) {
    adoptPty(pane, handle, runtime);
    return;
  }
  if (handle) Pty.adopt(handle).close();
  const isKeptOpen = exitCode !== undefined && launch.keepOpen;
  if (!isKeptOpen) setImmediate(() => pane.scope.disposed || pane.onExit(exitCode ?? SIGHUP_EXIT_CODE));
}

function restorePopups(session: Session, runtime: ServerRuntime, screens: ScreenStore): void {
  const terminals = Object.entries(runtime.inheritedState?.terminals ?? {});
  for (const [terminalId, handle] of terminals) {
    if (!isPopupId(terminalId) || !readProcessStartTime(handle.pid)) continue;
    const popup = createInheritedPopup(session, terminalId);
    const hasScreen = screens.restore(popup);
    adoptPty(popup, handle, runtime);
    if (!hasScreen) popup.forceRepaint();
    registerPopup(session, popup);
  }
}

export function startNewShell(session: Session, pane: Pane, records: StoredRecords, savedId = pane.terminalId): void {
  const withheldNames = records.read(OMITTED_SECRETS_RECORD, savedId) ?? [];
  const cwd = getResumeState(pane).resumePlan?.agent?.cwd ?? pane.launch.cwd;
  const { workspace } = session.getLocation(pane);
  const envFileError = reloadEnvFiles(workspace);
  if (envFileError) pane.printMessage(`the variables of this workspace's env files are unset: ${envFileError}`);
  const env = { ...workspace.env, ...pane.launch.env };
  const unsetNames = withheldNames.filter((name) => env[name] === null);
  if (unsetNames.length > 0)
    pane.printMessage(`possible secrets are not saved, so this shell was not given ${unsetNames.join(', ')}`);
  if (!isDirectory(cwd)) pane.printMessage(`${cwd} no longer exists, so this shell starts in your home directory`);
  try {
    startProgram(session, pane, { ...pane.launch, cwd: isDirectory(cwd) ? cwd : homedir() }, 'restore_failed');
  } catch (error) {
    // The pane stays open to preserve the layout.
    pane.printMessage(`no shell could be started: ${getErrorMessage(error)}`);
    pane.persisted.exitCode = 1;
    pane.updateLaunch({ keepOpen: true });
  }
}

export function restoreSession(
  session: Session,
  runtime: ServerRuntime,
  screens: ScreenStore,
  records: StoredRecords,
): void {
  const terminals = runtime.inheritedState?.terminals;
  const persistedScreenKey = records.read(SCREEN_KEY_RECORD);
  restoreSessionFields(session, records);
  restorePopups(session, runtime, screens);
  if (terminals) adoptOrphanPanes(session, terminals);
  const panes = session.topology.listTerminalIds().map((terminalId) => {
    const pane = createPane(session, { terminalId, launch: buildLaunch({}) }, session.persisted.newTabSize);
    session.panes.set(terminalId, pane);
    if (terminals) pane.lostOutput = !screens.restore(pane);
    else if (persistedScreenKey && screens.restore(pane, persistedScreenKey)) pane.emulator.resetModes();
    return pane;
  });
  const tabs = session.topology.listTabs();
  for (const location of tabs) session.resizePanes(location);
  for (const pane of panes) {
    restorePaneFields(session, pane, records);
    if (terminals) reattachPane(pane, terminals[pane.terminalId], runtime);
    else startNewShell(session, pane, records);
  }
  for (const pane of panes) registerPane(session, pane);
  for (const pane of panes) if (!terminals || pane.lostOutput) screens.markDirty(pane);
  if (tabs[0]) session.ensureFocus(tabs[0]);
  screens.removeOrphanFiles();
}
