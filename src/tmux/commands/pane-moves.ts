/** Commands that move panes within and between windows. */
import { type Arguments, TmuxCommandError } from '../arguments.ts';
import { buildCellTree, type Cell, insertPane, listLeafCells, removePane } from '../cells.ts';
import type { Command, Commands } from '../command.ts';
import { finishPaneCommand } from '../launch.ts';
import { getActivePane, type Pane, setActivePane, type Window } from '../model.ts';
import type { Server } from '../server.ts';
import { findPane, findSource, findWindow } from '../targets.ts';
import { allocateWindowIndex, registerWindow, sortTabs } from '../window-indexes.ts';
import { applyLayout, describeCells } from './layouts.ts';
import { planSplit, removeFromLayout, zoomWindow } from './panes.ts';
import { moveWindow } from './window-moves.ts';

/** Stands for a pane's new cell while its old cell is still in the same tree. */
const NEW_CELL_ID = 'new';

async function regroupWindows(server: Server, roots: Map<Window, Cell>): Promise<void> {
  await server.call('layout.regroup', {
    tabs: Array.from(roots, ([{ tab }, root]) => ({ tab_id: tab.tab_id, ...describeCells(root) })),
  });
  await server.refresh();
}

function replacePanes(root: Cell, replacements: Record<string, string | undefined>): Cell {
  for (const leaf of listLeafCells(root)) leaf.paneId = replacements[leaf.paneId as string] ?? leaf.paneId;
  return root;
}

/** Activates each of `panes`, which may have moved, in the window where it is now. */
async function activatePanes(server: Server, panes: Pane[]): Promise<void> {
  for (const { state } of panes) {
    const pane = server.findPaneById(state.id);
    if (!pane) continue;
    setActivePane(pane);
    await server.showCurrentPane(pane.window.session);
  }
}

async function swapPanes(server: Server, args: Arguments): Promise<void> {
  const namedSource = findSource(server, args, 'pane');
  const target = findPane(server, args);
  const { panes } = target.window;
  const step = args.has('D') ? 1 : args.has('U') ? -1 : 0;
  const source = step ? (panes.at((panes.indexOf(target) + step) % panes.length) as Pane) : namedSource;
  if (source === target) return;
  const [sourceId, targetId] = [source.info.pane_id, target.info.pane_id];
  const windows = [...new Set([source.window, target.window])];
  const previousActivePanes = windows.map(getActivePane);
  const previousRecent = windows.map(({ state }) => state.recent);
  const replacements = { [sourceId]: targetId, [targetId]: sourceId };
  await regroupWindows(
    server,
    new Map(windows.map((window) => [window, replacePanes(buildCellTree(window.layout), replacements)])),
  );
  const getCounterpart = (pane: Pane): Pane => (pane === source ? target : pane === target ? source : pane);
  if (windows.length === 1) {
    const wasInvolved = [source, target].includes(previousActivePanes[0] as Pane);
    await activatePanes(
      server,
      args.has('d') ? (wasInvolved ? (previousActivePanes[0] === source ? [target, source] : [source]) : []) : [target],
    );
  } else {
    // A window's active pane is replaced by the pane that arrives, so that its last pane is not promoted.
    for (const [index, { state }] of windows.entries()) {
      const activePane = previousActivePanes[index] as Pane;
      const lastIds =
        previousRecent[index]?.slice(1).filter((id) => id !== source.state.id && id !== target.state.id) ?? [];
      state.recent = [
        getCounterpart(activePane).state.id,
        ...(getCounterpart(activePane) === activePane ? lastIds : []),
      ];
    }
    await activatePanes(server, args.has('d') ? previousActivePanes.map(getCounterpart) : [target, source]);
  }
  for (const [index, window] of windows.entries())
    if (args.has('Z') && window.layout.zoomed) await zoomWindow(server, (index === 0 ? target : source).state.id);
}

const createJoinCommand = (alias: string): Command => ({
  alias,
  flags: 'bdfhl:p:s:t:v',
  async run(server, args) {
    const [source, target] = [findSource(server, args, 'pane'), findPane(server, args)];
    if (source === target) throw new TmuxCommandError('source and target panes must be different');
    const sourceId = source.info.pane_id;
    const targetRoot = insertPane(
      buildCellTree(target.window.layout),
      target.info.pane_id,
      NEW_CELL_ID,
      planSplit(target, args),
    );
    const roots = new Map([[target.window, targetRoot]]);
    if (source.window.panes.length > 1) {
      const sourceRoot = roots.get(source.window) ?? buildCellTree(source.window.layout);
      removePane(sourceRoot, sourceId);
      roots.set(source.window, sourceRoot);
    }
    replacePanes(targetRoot, { [NEW_CELL_ID]: sourceId });
    if (source.window === target.window) {
      // The pane leaves the window before it returns, so another one becomes active meanwhile.
      const { state, panes } = source.window;
      const remainingIds = state.recent.filter((id) => id !== source.state.id);
      state.recent =
        remainingIds.length > 0 ? remainingIds : [(panes[panes.indexOf(source) - 1] ?? (panes[1] as Pane)).state.id];
    }
    await regroupWindows(server, roots);
    await finishPaneCommand(server, source.info, args, undefined, 'both');
  },
});

export const paneMoveCommands: Commands = {
  'swap-pane': { alias: 'swapp', flags: 'dDs:t:UZ', run: swapPanes },
  'rotate-window': {
    alias: 'rotatew',
    flags: 'Dt:UZ',
    async run(server, args) {
      const window = findWindow(server, args);
      const { panes, layout } = window;
      const getReplacement = (pane: Pane): Pane =>
        panes.at((panes.indexOf(pane) + (args.has('D') ? -1 : 1)) % panes.length) as Pane;
      const activePane = getReplacement(getActivePane(window));
      const replacements = Object.fromEntries(
        panes.map((pane) => [pane.info.pane_id, getReplacement(pane).info.pane_id]),
      );
      await applyLayout(server, window, replacePanes(buildCellTree(layout), replacements));
      await activatePanes(server, [activePane]);
      if (args.has('Z') && layout.zoomed) await zoomWindow(server, activePane.state.id);
    },
  },
  'join-pane': createJoinCommand('joinp'),
  'move-pane': createJoinCommand('movep'),
  'break-pane': {
    alias: 'breakp',
    flags: 'abdF:n:Ps:t:',
    async run(server, args) {
      const source = findPane(server, args, 's');
      const { window, info } = source;
      const label = args.get('n');
      if (window.panes.length === 1) {
        const tab_id = await moveWindow(server, window, args);
        if (label) await server.call('tab.rename', { tab_id, label });
      } else {
        const { session, index } = allocateWindowIndex(server, args, (usedIndex) => `index in use: ${usedIndex}`);
        const destination = { type: 'new_tab', workspace_id: session.workspaceId, label } as const;
        await removeFromLayout(server, source, async () => {
          const { move_result } = await server.call('pane.move', { pane_id: info.pane_id, destination });
          registerWindow(server, move_result.pane.tab_id, index, Boolean(label));
        });
      }
      const pane = await finishPaneCommand(server, info, args, undefined, 'window');
      await sortTabs(server, pane.window.session);
    },
  },
};
