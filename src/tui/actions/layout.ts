/** Actions that open, close and resize panes. */

import { resolve } from 'node:path';
import { formatCount } from '../../base/text.ts';
import type { LaunchParams } from '../../protocol/method.ts';
import type { Preset } from '../../protocol/methods/layout.ts';
import { getPaneDirectory, getPaneName, isAgent, isShellName } from '../../protocol/naming.ts';
import type { Direction, PaneInfo, SplitDirection } from '../../protocol/records.ts';
import type { App } from '../app.ts';
import { abbreviatePath, getStatusStyle } from '../labels.ts';
import { isCancelKey } from '../overlays/overlay.ts';
import { promptForConfirmation, promptForText } from '../overlays/questions.ts';

export const PRESET_LABELS: Record<Preset, string> = {
  'even-horizontal': 'side by side',
  'even-vertical': 'one above another',
  'main-vertical': 'main pane on the left',
  'main-horizontal': 'main pane on top',
  tiled: 'tiled',
  stacked: 'stacked',
};
const DIRECTIONS: Record<string, Direction> = {
  h: 'left',
  j: 'down',
  k: 'up',
  l: 'right',
  left: 'left',
  down: 'down',
  up: 'up',
  right: 'right',
};
export const RESIZE_STEP = 0.03;
const MAX_LISTED_PANES = 4;

/** Passes an explicit `ratio`, because without one the server stacks panes that would be too small. */
export async function splitPane(
  { connection }: App,
  pane: PaneInfo,
  direction: SplitDirection,
  launch?: LaunchParams,
): Promise<PaneInfo> {
  return (
    await connection.call('pane.split', { target_pane_id: pane.pane_id, direction, ratio: 0.5, focus: true, ...launch })
  ).pane;
}

export function createTab({ connection }: App, pane: PaneInfo): Promise<unknown> {
  return connection.call('tab.create', { workspace_id: pane.workspace_id, focus: true });
}

export function openDirectory(app: App, pane: PaneInfo): void {
  const baseDirectory = getPaneDirectory(pane) ?? app.connection.home;
  promptForText(app, 'Open a workspace in directory', '', abbreviatePath(app.connection, baseDirectory), (path) =>
    app.connection.call('workspace.create', {
      cwd: resolve(baseDirectory, path.replace(/^~(?=\/|$)/, app.connection.home)),
      focus: true,
    }),
  );
}

export async function applyPreset(
  { connection, toasts, focusHistory }: App,
  { pane_id }: PaneInfo,
  preset: Preset,
): Promise<void> {
  await connection.call('layout.preset', { pane_id, preset });
  focusHistory.lastPreset = preset;
  toasts.showNotice(`Layout: ${PRESET_LABELS[preset]}`);
}

export function applyNextLayout(app: App, pane: PaneInfo): Promise<void> {
  const presets = Object.keys(PRESET_LABELS) as Preset[];
  const lastIndex = presets.indexOf(app.focusHistory.lastPreset as Preset);
  return applyPreset(app, pane, presets[(lastIndex + 1) % presets.length] as Preset);
}

export function enterResizeMode(app: App, { pane_id }: PaneInfo): void {
  app.setOverlay({
    mode: {
      name: 'resize',
      hints: [
        ['←↓↑→', 'move the border'],
        ['enter', 'done'],
      ],
    },
    draw: () => {},
    handleKey(chord) {
      const direction = DIRECTIONS[chord];
      if (isCancelKey(chord) || ['enter', 'q', 'r'].includes(chord)) app.setOverlay(undefined);
      return direction && app.connection.call('pane.resize', { pane_id, direction, amount: RESIZE_STEP });
    },
  });
}

/** Asks for confirmation unless at most one pane is still running and that pane is a shell at its prompt. */
export function closeWithConfirmation(app: App, targetKind: string, panes: PaneInfo[], close: () => unknown): unknown {
  const runningPanes = panes.filter((pane) => pane.exit_code === undefined);
  const busyPanes = runningPanes.filter((pane) => isAgent(pane) || !isShellName(pane.command ?? 'sh'));
  if (busyPanes.length === 0 && runningPanes.length <= 1) return close();
  const names = busyPanes
    .slice(0, MAX_LISTED_PANES)
    .map((pane) => (isAgent(pane) ? `${getPaneName(pane)} (${getStatusStyle(pane).label})` : pane.command));
  const unlistedCount = runningPanes.length - names.length;
  const unlistedLabels =
    unlistedCount > 0 ? [formatCount(unlistedCount, names.length > 0 ? 'other pane' : 'pane')] : [];
  return promptForConfirmation(
    app,
    `Close the ${targetKind}?`,
    `This terminates ${[...names, ...unlistedLabels].join(', ')}.`,
    close,
  );
}
