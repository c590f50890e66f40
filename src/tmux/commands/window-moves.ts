/** Commands that move windows within and between sessions. */
import { type Arguments, TmuxCommandError } from '../arguments.ts';
import { buildCellTree } from '../cells.ts';
import type { Commands } from '../command.ts';
import { renumberWindows, type Session, setActiveWindow, type Window } from '../model.ts';
import { getSessionOption } from '../options.ts';
import type { Server } from '../server.ts';
import { findSession, findSource, findWindow } from '../targets.ts';
import { allocateWindowIndex, sortTabs } from '../window-indexes.ts';
import { describeCells } from './layouts.ts';

const getTabLabel = ({ tab }: Window): string => (tab.named ? tab.label : '');

/** Reads the changed sessions and shows their current windows. `recentIds` overrides the focus of attached clients. */
async function finishMove(server: Server, sessions: Session[]): Promise<void> {
  const recentIds = new Map(sessions.map(({ state }) => [state, state.recent]));
  await server.refresh();
  for (const session of server.sessions) {
    const ids = recentIds.get(session.state)?.filter((id) => session.windows.some(({ state }) => state.id === id));
    if (!ids) continue;
    if (ids.length > 0) session.state.recent = ids;
    await server.showCurrentPane(session);
    await sortTabs(server, session);
  }
}

/** Moves `window` to the index that `args` select, and returns its tab id. */
export async function moveWindow(server: Server, window: Window, args: Arguments): Promise<string> {
  const { state, session: sourceSession } = window;
  const formatInUseError = (index: number): string =>
    `${findWindow(server, args) === window ? 'same index' : 'index in use'}: ${index}`;
  const { session, index, replacedWindow } = allocateWindowIndex(server, args, formatInUseError);
  if (replacedWindow === window) throw new TmuxCommandError(`same index: ${index}`);
  const previousIndex = state.index;
  const replacesCurrent = replacedWindow?.state.id === session.state.recent[0];
  let tab_id = window.tab.tab_id;
  if (session !== sourceSession) {
    const tabs = [{ workspace_id: session.workspaceId, ...describeCells(buildCellTree(window.layout)) }];
    delete server.state.windows[tab_id];
    tab_id = (await server.call('layout.regroup', { tabs })).tab_ids[0] as string;
    server.state.windows[tab_id] = state;
    await server.call('tab.rename', { tab_id, label: getTabLabel(window) });
  }
  state.index = index;
  if (replacedWindow) {
    delete server.state.windows[replacedWindow.tab.tab_id];
    await server.call('tab.close', { tab_id: replacedWindow.tab.tab_id });
  }
  const remainingWindows = sourceSession.windows
    .filter((other) => other !== replacedWindow && (other !== window || session === sourceSession))
    .sort((a, b) => a.state.index - b.state.index);
  const recentIds = sourceSession.state.recent.filter((id) => id !== state.id);
  const isSelected = !args.has('d') || replacesCurrent;
  const fallbackWindow =
    remainingWindows.findLast((other) => other.state.index < previousIndex) ?? remainingWindows.at(-1);
  const needsFallback = recentIds.length === 0 && !(isSelected && session === sourceSession);
  sourceSession.state.recent = needsFallback && fallbackWindow ? [fallbackWindow.state.id] : recentIds;
  if (isSelected) setActiveWindow({ ...window, session });
  if (!args.has('s') && getSessionOption(server.state, sourceSession.state, 'renumber-windows') === 'on')
    renumberWindows(server.state, { ...sourceSession, windows: remainingWindows });
  await finishMove(server, [sourceSession, session]);
  return tab_id;
}

async function swapWindows(server: Server, args: Arguments): Promise<void> {
  const [source, target] = [findSource(server, args, 'window').window, findWindow(server, args)];
  if (source === target) return;
  const pairs = [
    [source, target],
    [target, source],
  ] as const;
  if (source.session !== target.session) {
    const tabs = pairs.map(([{ tab }, { layout }]) => ({
      tab_id: tab.tab_id,
      ...describeCells(buildCellTree(layout)),
    }));
    await server.call('layout.regroup', { tabs });
    for (const [
      {
        tab: { tab_id },
      },
      arrivingWindow,
    ] of pairs) {
      server.state.windows[tab_id] = arrivingWindow.state;
      await server.call('tab.rename', { tab_id, label: getTabLabel(arrivingWindow) });
    }
  }
  [source.state.index, target.state.index] = [target.state.index, source.state.index];
  // A session stays on the same index, unless `-d` selects the swapped one.
  const sessions = [...new Set([source.session, target.session])];
  for (const { state } of sessions)
    state.recent = state.recent.map((id) => pairs.find(([window]) => window.state.id === id)?.[1].state.id ?? id);
  if (args.has('d')) {
    setActiveWindow({ ...source, session: target.session });
    if (sessions.length > 1) setActiveWindow({ ...target, session: source.session });
  }
  await finishMove(server, sessions);
}

export const windowMoveCommands: Commands = {
  'move-window': {
    alias: 'movew',
    flags: 'abdkrs:t:',
    run: (server, args) =>
      args.has('r')
        ? renumberWindows(server.state, findSession(server, args))
        : moveWindow(server, findWindow(server, args, 's'), args),
  },
  'swap-window': { alias: 'swapw', flags: 'ds:t:', run: swapWindows },
};
