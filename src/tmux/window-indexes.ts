import { type Arguments, TmuxCommandError } from './arguments.ts';
import { findFreeIndex, getActiveWindow, getBaseIndex, type Session, type Window } from './model.ts';
import type { Server } from './server.ts';
import { resolveWindowLocation } from './targets.ts';

/**
 * Applies `-t`, `-a`, `-b` and `-k`. `formatInUseError` builds the command's error message for an index that is in
 * use. The caller must close `replacedWindow`.
 */
export function allocateWindowIndex(
  server: Server,
  args: Arguments,
  formatInUseError: (index: number) => string,
): { session: Session; index: number; replacedWindow?: Window } {
  const { session, index } = resolveWindowLocation(server, args.get('t'));
  const usedIndexes = session.windows.map(({ state }) => state.index);
  const replacedWindow = session.windows.find(({ state }) => state.index === index);
  const isRelative = args.has('a') || args.has('b');
  // `new-window` takes an unused index as it is.
  if (isRelative && (replacedWindow || index === undefined || args.command !== 'new-window')) {
    const insertIndex = (replacedWindow ?? getActiveWindow(session)).state.index + (args.has('b') ? 0 : 1);
    const freeIndex = findFreeIndex(usedIndexes, insertIndex);
    for (const { state } of session.windows) if (state.index >= insertIndex && state.index < freeIndex) state.index++;
    return { session, index: insertIndex };
  }
  if (replacedWindow && !args.has('k')) throw new TmuxCommandError(formatInUseError(replacedWindow.state.index));
  return {
    session,
    index: index ?? findFreeIndex(usedIndexes, getBaseIndex(server.state, session.state)),
    replacedWindow,
  };
}

export function registerWindow({ state }: Server, tabId: string, index: number, isNamed: boolean): void {
  state.windows[tabId] = {
    id: state.next.window++,
    index,
    options: isNamed ? { 'automatic-rename': 'off' } : {},
    recent: [],
    order: [],
  };
}

/** Puts the tabs of the session's workspace in the order of their window indexes. */
export async function sortTabs(server: Server, { workspaceId }: Session): Promise<void> {
  const tabIds = server.snapshot?.tabs.flatMap((tab) => (tab.workspace_id === workspaceId ? tab.tab_id : [])) ?? [];
  const windows = server.sessions.find((session) => session.workspaceId === workspaceId)?.windows ?? [];
  let hasMoved = false;
  for (const [
    index,
    {
      tab: { tab_id },
    },
  ] of windows.entries()) {
    if (tabIds[index] === tab_id) continue;
    tabIds.splice(index, 0, ...tabIds.splice(tabIds.indexOf(tab_id), 1));
    await server.call('tab.move', { tab_id, insert_index: index });
    hasMoved = true;
  }
  if (hasMoved) await server.refresh();
}
