/** Opens workspaces, tabs and splits. If a program cannot start, the change is rolled back. */

import { randomBytes } from 'node:crypto';
import { homedir } from 'node:os';
import { basename, join, resolve } from 'node:path';
import { getErrorMessage } from '../../base/text.ts';
import { computeGeometry, type Size } from '../../core/geometry.ts';
import type { EnvPatch, PaneLocation, TabLocation, Workspace } from '../../core/topology.ts';
import { clampRatio, type SplitShape, type Tree } from '../../core/tree.ts';
import { isDirectory } from '../../host/fs/files.ts';
import { expandHome } from '../../host/fs/paths.ts';
import { buildPaneEnvironment } from '../../host/process/environment.ts';
import { MAX_VARIABLES } from '../../host/pty/launch.ts';
import { SessionFiles } from '../../host/session/files.ts';
import { ApiError, isApiError } from '../../protocol/errors.ts';
import type { LaunchParams } from '../../protocol/method.ts';
import type { SplitDirection } from '../../protocol/records.ts';
import { type Launch, Pane } from '../pane/pane.ts';
import { buildProgram, buildWorkspaceEnv } from '../profiles/profiles.ts';
import { renewResumeToken } from '../resume/reports.ts';
import { describePane, describeTab, describeWorkspace } from '../session/describe.ts';
import { publishPaneEvents } from '../session/pane-events.ts';
import type { Session } from '../session/session.ts';
import { getEnvSources } from '../session/workspace-env.ts';
import { closePane, handlePaneExit } from './close.ts';

export interface PaneSpec {
  terminalId: string;
  launch: Launch;
  label?: string;
  startupEnv?: EnvPatch;
}

export function checkEnv(env: EnvPatch = {}): EnvPatch {
  const variableCount = Object.keys(env).length;
  if (variableCount > MAX_VARIABLES)
    throw new ApiError('invalid_env', `env: has ${variableCount} variables; the limit is ${MAX_VARIABLES}`);
  const invalidEntry = Object.entries(env).find(([name, value]) => !/^[^=\0]+$/.test(name) || value?.includes('\0'));
  if (invalidEntry)
    throw new ApiError(
      'invalid_env',
      `env: "${invalidEntry[0].split('=')[0]}" has an invalid name or contains a NUL byte`,
    );
  return env;
}

/** If `inheritedCwd` has been deleted, the home directory is used instead. An explicit `cwd` has no such fallback. */
export function buildLaunch({ command, cwd, env, keep_open }: LaunchParams, inheritedCwd = homedir()): Launch {
  const baseDirectory = isDirectory(inheritedCwd) ? inheritedCwd : homedir();
  return {
    command: command?.length ? command : undefined,
    cwd: resolve(baseDirectory, expandHome(cwd ?? '.')),
    env: checkEnv(env),
    keepOpen: keep_open ?? false,
  };
}

export function createPaneSpec(launch: Launch, label?: string): PaneSpec {
  return { terminalId: `term_${randomBytes(8).toString('hex')}`, launch, label: label || undefined };
}

export function buildSplitShape(direction: SplitDirection, ratio: number | undefined): SplitShape {
  return ratio === undefined ? { direction, ratio: 0.5, auto: true } : { direction, ratio: clampRatio(ratio) };
}

/** `cells` is the new pane's size. */
export function buildExactSplitShape(
  { tab, terminalId }: PaneLocation,
  direction: SplitDirection,
  cells: number,
  before = false,
): SplitShape {
  const size =
    computeGeometry(tab.root, tab.size, tab.recent).panes.find((pane) => pane.terminalId === terminalId)?.size ??
    tab.size;
  const availableCells = (direction === 'right' ? size.cols : size.rows) - 1;
  if (cells >= availableCells) throw new ApiError('invalid_params', `cells: must be under ${availableCells}`);
  return { direction, ratio: (before ? cells : availableCells - cells) / availableCells };
}

export function startProgram(session: Session, pane: Pane, launch: Launch, failureCode: string): void {
  const { workspace, tab, slot } = session.getLocation(pane);
  const identity = { ...session.address, workspaceId: workspace.id, tabId: tab.id, paneId: slot.id };
  const exitFile = join(new SessionFiles(session.address.session).exits, randomBytes(6).toString('hex'));
  try {
    const env = buildPaneEnvironment(
      process.env,
      {
        ...session.persisted.desktopEnv,
        ...buildWorkspaceEnv(session, workspace, pane.startupEnv),
        ...launch.env,
        COVEY_TERMINAL_ID: pane.terminalId,
        OSC7577_TOKEN: renewResumeToken(pane),
      },
      identity,
      session.settings.catalog,
    );
    pane.start(launch, buildProgram(session, workspace, launch.command, env), exitFile);
  } catch (error) {
    throw isApiError(error) ? error : new ApiError(failureCode, getErrorMessage(error));
  }
}

export function createPane(
  session: Session,
  { terminalId, launch, label, startupEnv = {} }: PaneSpec,
  size: Size,
): Pane {
  const pane = new Pane(terminalId, launch, size, session.clock, session.settings);
  pane.persisted.label = label;
  pane.startupEnv = startupEnv;
  for (const feature of session.features) feature.initPane?.(pane, session);
  pane.emulator.images.graphics = session.graphics;
  if (session.persisted.colours) pane.emulator.setColours(session.persisted.colours);
  return pane;
}

/** Adds `pane` to the session. The pane must already have a location in the topology. */
export function registerPane(session: Session, pane: Pane): void {
  session.panes.set(pane.terminalId, pane);
  session.paneAdding.emit(pane);
  publishPaneEvents(session, pane);
  pane.exited.on((code) => handlePaneExit(session, pane, code));
  pane.closeRequested.on(() => closePane(session, session.getLocation(pane)));
  session.paneAdded.emit(pane);
}

function startPanes(
  session: Session,
  { workspace, tab }: TabLocation,
  paneSpecs: PaneSpec[],
  failureCode: string,
): Pane[] {
  const sizes = new Map(
    computeGeometry(tab.root, tab.size, tab.recent).panes.map((pane) => [pane.terminalId, pane.size]),
  );
  const panes = paneSpecs.map((paneSpec) => createPane(session, paneSpec, sizes.get(paneSpec.terminalId) ?? tab.size));
  try {
    for (const pane of panes) startProgram(session, pane, pane.launch, failureCode);
  } catch (error) {
    for (const pane of panes) {
      pane.scope.dispose();
      const removal = session.topology.removePane(session.getLocation(pane));
      // No client has seen these ids, so they can be reused.
      workspace.panesOpened--;
      if (removal.tab) workspace.tabsOpened--;
      if (removal.workspace) session.topology.data.workspacesOpened--;
    }
    throw error;
  }
  for (const pane of panes) registerPane(session, pane);
  return panes;
}

function emitPanesCreated(session: Session, location: TabLocation, panes: Pane[]): PaneLocation {
  for (const pane of panes) session.events.add('pane.created', { pane: describePane(session, pane) });
  session.handleLayoutChange(location);
  session.ensureFocus(location);
  return session.getLocation(panes[0] as Pane);
}

/** Returns the location of the first pane. */
export function openTab(
  session: Session,
  workspace: Workspace,
  paneSpecs: PaneSpec[],
  label?: string,
  root?: Tree,
  size = session.persisted.newTabSize,
): PaneLocation {
  const isFirstTab = workspace.tabs.length === 0;
  const tree = root ?? (paneSpecs[0] as PaneSpec).terminalId;
  const location = { workspace, tab: session.topology.addTab(workspace, tree, size, label || undefined) };
  const panes = startPanes(session, location, paneSpecs, isFirstTab ? 'workspace_create_failed' : 'tab_create_failed');
  if (isFirstTab) session.events.add('workspace.created', { workspace: describeWorkspace(session, workspace) });
  session.events.add('tab.created', { tab: describeTab(session, location) });
  return emitPanesCreated(session, location, panes);
}

export function addWorkspace(session: Session, cwd: string, label?: string, env: EnvPatch = {}): Workspace {
  return session.topology.addWorkspace({ label: label || (cwd === homedir() ? '~' : basename(cwd)) || '/', cwd, env });
}

/** Adds a workspace with the variables of `parent` and whatever else features inherit from it, such as its profile. */
export function deriveWorkspace(
  session: Session,
  parent: Workspace | undefined,
  cwd: string,
  label?: string,
): Workspace {
  const workspace = addWorkspace(session, cwd, label, parent?.env);
  if (parent) Object.assign(getEnvSources(workspace), getEnvSources(parent));
  if (parent) for (const feature of session.features) feature.inheritWorkspace?.(workspace, parent);
  return workspace;
}

export function openSplit(
  session: Session,
  targetLocation: PaneLocation,
  paneSpec: PaneSpec,
  shape: SplitShape,
): PaneLocation {
  session.topology.addSplit(targetLocation, paneSpec.terminalId, shape);
  return emitPanesCreated(
    session,
    targetLocation,
    startPanes(session, targetLocation, [paneSpec], 'pane_split_failed'),
  );
}
