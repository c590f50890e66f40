/** Passes the options and key bindings that the covey server carries out to it, when they have changed. */
import { ignoreNotFound } from '../protocol/errors.ts';
import type { Params } from '../protocol/methods.ts';
import { getActivePane } from './model.ts';
import { getOptionValue } from './options.ts';
import type { Server } from './server.ts';
import { getWindowName } from './variables.ts';

const KEEP_OPEN_MODES: Record<string, Params<'pane.keep_open'>['when']> = {
  on: 'always',
  failed: 'failed',
  off: 'never',
};

/** Records the `remain-on-exit` of each pane, and returns the requests that apply it. */
export const takeKeepOpenChanges = ({ panes, state }: Server): Params<'pane.keep_open'>[] =>
  panes.flatMap((pane) => {
    const keepOpenMode = KEEP_OPEN_MODES[getOptionValue(state, pane, 'remain-on-exit') as string];
    const previousMode = pane.state.keepOpenMode ?? (pane.state.isTmuxOwned ? undefined : 'never');
    if (previousMode === keepOpenMode || (previousMode && pane.info.exit_code !== undefined)) return [];
    pane.state.keepOpenMode = keepOpenMode;
    return [{ pane_id: pane.info.pane_id, when: keepOpenMode }];
  });

export async function applyKeyBindings(server: Server): Promise<void> {
  const boundKeys = JSON.stringify(server.state.keys);
  const tmuxArgv = [process.execPath, server.host.launcher, 'tmux', '-S', server.socket];
  const keys = Object.fromEntries(
    Object.entries(server.state.keys ?? {}).map(([key, commandArgs]) => [key, [...tmuxArgv, ...commandArgs]]),
  );
  for (const { state, workspaceId } of server.sessions.filter((session) => session.state.boundKeys !== boundKeys)) {
    await server.call('workspace.bind_keys', { workspace_id: workspaceId, keys }).catch(ignoreNotFound);
    state.boundKeys = boundKeys;
  }
}

export async function applyWindowOptions(server: Server): Promise<void> {
  for (const window of server.sessions.flatMap(({ windows }) => windows)) {
    const {
      state,
      tab: { tab_id },
    } = window;
    const getOption = (name: string): string | undefined => getOptionValue(server.state, getActivePane(window), name);
    if (!window.tab.named && !window.session.state.isUserWorkspace && getOption('automatic-rename') === 'off')
      await server.call('tab.rename', { tab_id, label: getWindowName(window) }).catch(ignoreNotFound);
    const pinned = getOption('window-size') === 'manual';
    // A window that has moved to another session has another tab.
    if (state.pinnedTabId !== (pinned ? tab_id : undefined))
      await server.call('tab.pin_size', { tab_id, pinned }).catch(ignoreNotFound);
    state.pinnedTabId = pinned ? tab_id : undefined;
  }
}

export async function applySynchronization(server: Server): Promise<void> {
  for (const pane of server.panes) {
    const enabled = getOptionValue(server.state, pane, 'synchronize-panes') === 'on';
    if (enabled === Boolean(pane.state.isSynchronized)) continue;
    await server.call('pane.synchronize', { pane_id: pane.info.pane_id, enabled }).catch(ignoreNotFound);
    pane.state.isSynchronized = enabled || undefined;
  }
}
