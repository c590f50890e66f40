/** The handler of each named action. */

import type { Action, Binding } from '../../config/bindings.ts';
import { getPaneDirectory, isAgent } from '../../protocol/naming.ts';
import type { Direction, PaneInfo, WorkspaceInfo } from '../../protocol/records.ts';
import type { App } from '../app.ts';
import { getPaneConnection } from '../connection.ts';
import { findActivePane, listWaitingPanes } from '../labels.ts';
import { Help } from '../overlays/help.ts';
import { Inbox } from '../overlays/inbox.ts';
import { openWithInputBuffered } from '../overlays/loading.ts';
import { promptForConfirmation, promptForText } from '../overlays/questions.ts';
import { ConversationSearch } from '../reading/conversation-search.ts';
import { ConversationViewer } from '../reading/conversation-viewer.ts';
import { openReview } from '../review/review.ts';
import { openComparison } from '../tasks/comparison.ts';
import { openLanding } from '../tasks/landing.ts';
import { openNewTaskDialog } from '../tasks/new-task.ts';
import { confirmPrune } from '../tasks/prune.ts';
import { listGroupedWorkspaces } from '../workspace-groups.ts';
import { forkAgent, pickHandoffKind, toggleContinuation } from './agents.ts';
import { editSettings, runCommand } from './external-programs.ts';
import { HISTORY_HANDLERS } from './history.ts';
import {
  applyNextLayout,
  closeWithConfirmation,
  createTab,
  enterResizeMode,
  openDirectory,
  RESIZE_STEP,
  splitPane,
} from './layout.ts';
import { openPalette, pickAgent, pickDestination, pickLocation, pickWorkspace } from './pickers.ts';
import { confirmWorktreeRemoval, pickWorktree } from './worktrees.ts';

/** `pane` is the focused pane; `index` is the position that the key of an indexed action selects. */
type ActionHandler = (app: App, pane: PaneInfo, index: number) => unknown;

type HistoryAction = keyof typeof HISTORY_HANDLERS;

/**
 * Wraps around at both ends. If no item is current, a forward `step` gives the first item and a backward one the last.
 */
function findAdjacentItem<T>(items: readonly T[], isCurrent: (item: T) => boolean, step: number): T | undefined {
  const index = items.findIndex(isCurrent);
  return items.at((index < 0 ? Math.min(step, 0) : index + step) % items.length);
}

const hasFocus = ({ focused }: { focused: boolean }): boolean => focused;

const createFocusHandler =
  (direction: Direction): ActionHandler =>
  ({ connection }, { pane_id }) =>
    connection.call('pane.focus_direction', { pane_id, direction });
const createSwapHandler =
  (direction: Direction): ActionHandler =>
  ({ connection }, { pane_id }) =>
    connection.call('pane.swap', { pane_id, direction });
const createResizeHandler =
  (direction: Direction): ActionHandler =>
  ({ connection }, { pane_id }) =>
    connection.call('pane.resize', { pane_id, direction, amount: RESIZE_STEP });
const findAdjacentPane = ({ connection }: App, pane: PaneInfo, step: number): PaneInfo | undefined =>
  findAdjacentItem(
    connection.state.panes.filter(({ tab_id }) => tab_id === pane.tab_id),
    hasFocus,
    step,
  );
const createSwapCycleHandler =
  (step: number): ActionHandler =>
  (app, pane) =>
    app.connection.call('pane.swap', {
      source_pane_id: pane.pane_id,
      target_pane_id: findAdjacentPane(app, pane, step)?.pane_id,
    });
const createTabMoveHandler =
  (step: number): ActionHandler =>
  ({ connection }, { tab_id }) => {
    const index = (connection.tabs.findIndex(hasFocus) + step + connection.tabs.length) % connection.tabs.length;
    // `insert_index` counts the tab at its old position.
    return connection.call('tab.move', {
      tab_id,
      insert_index: index > connection.tabs.findIndex(hasFocus) ? index + 1 : index,
    });
  };
const listAgents = ({ hosts }: App): PaneInfo[] =>
  hosts.connections.flatMap(({ state }) => state.panes).filter(isAgent);
const showWorkspace = ({ connection }: App, workspace: WorkspaceInfo | undefined): unknown =>
  connection.showPane(workspace && findActivePane(connection, workspace)?.pane_id);
const createPaneCycleHandler =
  (step: number): ActionHandler =>
  (app, pane) =>
    app.connection.showPane(findAdjacentPane(app, pane, step)?.pane_id);
const createAgentCycleHandler =
  (step: number): ActionHandler =>
  (app) => {
    const agents = listAgents(app);
    return showPaneOrNotice(
      app,
      findAdjacentItem(agents, (pane) => pane === app.connection.focusedPane, step),
      'No agent is running',
    );
  };
const createTabCycleHandler =
  (step: number): ActionHandler =>
  ({ connection }) =>
    connection.showPane(findAdjacentItem(connection.tabs, hasFocus, step)?.active_pane_id);
const createWorkspaceCycleHandler =
  (step: number): ActionHandler =>
  (app) =>
    showWorkspace(app, findAdjacentItem(listGroupedWorkspaces(app.connection.state.workspaces), hasFocus, step));

function showPaneOrNotice(app: App, pane: PaneInfo | undefined, fallbackNotice: string): unknown {
  return pane ? app.hosts.show(getPaneConnection(pane), pane.pane_id) : app.toasts.showNotice(fallbackNotice);
}

/** Actions that need no focused pane. */
const CLIENT_HANDLERS = {
  detach: (app: App) => app.detach(),
  help: (app: App) => app.setOverlay(new Help(app)),
  inbox: (app: App) => app.setOverlay(new Inbox(app)),
  list_agents: (app: App) => app.setOverlay(new Inbox(app, true)),
  search_conversations: (app: App) => app.setOverlay(new ConversationSearch(app)),
  toggle_sidebar: (app: App) => app.sidebar.toggle(),
  toggle_status_row: (app: App) => app.statusRow.toggle(),
  toggle_direct_keys: ({ input: { keyboard } }: App) => {
    keyboard.passesDirectKeys = !keyboard.passesDirectKeys;
  },
  settings: editSettings,
  reload_config: async ({ settings, connection, toasts, options }: App) => {
    await settings.reload();
    if (!options.readOnly) await connection.call('server.reload_config', {});
    if (!settings.loadError) toasts.showNotice('Settings applied');
  },
} satisfies Partial<Record<Action, ActionHandler>>;

const PANE_HANDLERS = {
  guard_pane: toggleGuard,
  clear_pane: ({ connection }, { pane_id }) => connection.call('pane.clear', { pane_id }),
  adopt_agent: ({ connection }, { pane_id }) => connection.call('agent.adopt', { target: pane_id }),
  toggle_mute: ({ connection }, { pane_id, muted }) => connection.call('pane.mute', { pane_id, muted: !muted }),
  rename_pane: (app, { pane_id, label = '' }) =>
    promptForText(app, 'Rename pane', label, 'Leave empty to use the program name', (text) =>
      app.connection.call('pane.rename', { pane_id, label: text || undefined }),
    ),
  close_pane: (app, pane) =>
    closeWithConfirmation(app, 'pane', [pane], () => app.connection.call('pane.close', { pane_id: pane.pane_id })),
} satisfies Partial<Record<Action, ActionHandler>>;

const HANDLERS: Record<Exclude<Action, HistoryAction>, ActionHandler> = {
  ...CLIENT_HANDLERS,
  ...PANE_HANDLERS,
  palette: (app, pane) => openPalette(app, pane, { performAction, runBinding }),
  goto: pickLocation,
  scratch_popup: ({ connection }) => connection.call('popup.scratch', {}),
  synchronize_tab: ({ connection }, { pane_id, tab_id }) => {
    const enabled = !connection.state.panes.some((pane) => pane.tab_id === tab_id && pane.synchronized);
    return connection.call('pane.synchronize', { pane_id, enabled, whole_tab: true });
  },
  synchronize_pane: ({ connection }, { pane_id, synchronized }) =>
    connection.call('pane.synchronize', { pane_id, enabled: !synchronized }),
  agent_picker: pickAgent,
  new_task: (app, pane) => openWithInputBuffered(app, () => openNewTaskDialog(app, pane)),
  land_branch: (app, pane) =>
    openWithInputBuffered(app, () =>
      openLanding(app, pane.workspace_id, app.connection.workspace?.worktree?.checkout_path ?? getPaneDirectory(pane)),
    ),
  review: (app, pane) => openWithInputBuffered(app, () => openReview(app, pane)),
  compare_attempts: (app, pane) => openWithInputBuffered(app, () => openComparison(app, pane)),
  prune_worktrees: confirmPrune,
  show_conversation: (app, pane) => app.setOverlay(new ConversationViewer(app, app.connection, pane.pane_id)),
  continue_at_reset: toggleContinuation,
  handoff_agent: pickHandoffKind,
  fork_agent: forkAgent,
  workspace_picker: pickWorkspace,
  move_pane: pickDestination,
  next_needing_you: (app) =>
    showPaneOrNotice(
      app,
      findAdjacentItem(listWaitingPanes(app.hosts.connections), (pane) => pane === app.connection.focusedPane, 1),
      'Nothing needs you',
    ),
  open_notification_target: (app) =>
    showPaneOrNotice(
      app,
      app.focusHistory.lastAlertTarget?.connection.findPane(app.focusHistory.lastAlertTarget.paneId),
      'No recent notification',
    ),
  next_agent: createAgentCycleHandler(1),
  previous_agent: createAgentCycleHandler(-1),
  focus_agent: (app, _, index) => showPaneOrNotice(app, listAgents(app)[index], `There is no agent ${index + 1}`),

  split_vertical: (app, pane) => splitPane(app, pane, 'right'),
  split_horizontal: (app, pane) => splitPane(app, pane, 'down'),
  zoom: ({ connection }, { pane_id }) => connection.call('pane.zoom', { pane_id }),
  resize_mode: enterResizeMode,
  focus_pane_left: createFocusHandler('left'),
  focus_pane_down: createFocusHandler('down'),
  focus_pane_up: createFocusHandler('up'),
  focus_pane_right: createFocusHandler('right'),
  swap_pane_left: createSwapHandler('left'),
  swap_pane_down: createSwapHandler('down'),
  swap_pane_up: createSwapHandler('up'),
  swap_pane_right: createSwapHandler('right'),
  swap_pane_previous: createSwapCycleHandler(-1),
  swap_pane_next: createSwapCycleHandler(1),
  resize_pane_left: createResizeHandler('left'),
  resize_pane_down: createResizeHandler('down'),
  resize_pane_up: createResizeHandler('up'),
  resize_pane_right: createResizeHandler('right'),
  cycle_pane_next: createPaneCycleHandler(1),
  cycle_pane_previous: createPaneCycleHandler(-1),
  last_pane: (app) => showPaneOrNotice(app, app.connection.findPane(app.focusHistory.lastPaneId), 'No previous pane'),
  next_layout: applyNextLayout,
  stack_pane: ({ connection }, { pane_id }) => connection.call('pane.stack', { pane_id }),
  break_pane: ({ connection }, { pane_id }) =>
    connection.call('pane.move', { pane_id, destination: { type: 'new_tab' }, focus: true }),

  new_tab: createTab,
  next_tab: createTabCycleHandler(1),
  previous_tab: createTabCycleHandler(-1),
  last_tab: ({ connection, focusHistory }) =>
    connection.showPane(connection.state.tabs.find(({ tab_id }) => tab_id === focusHistory.lastTabId)?.active_pane_id),
  switch_tab: ({ connection }, _, index) => connection.showPane(connection.tabs[index]?.active_pane_id),
  move_tab_previous: createTabMoveHandler(-1),
  move_tab_next: createTabMoveHandler(1),
  rename_tab: (app, { tab_id }) =>
    promptForText(
      app,
      'Rename tab',
      app.connection.tab?.named ? app.connection.tab.label : '',
      'Leave empty to use the program name',
      (label) => app.connection.call('tab.rename', { tab_id, label }),
    ),
  close_tab: (app, { tab_id }) =>
    closeWithConfirmation(
      app,
      'tab',
      app.connection.state.panes.filter((pane) => pane.tab_id === tab_id),
      () => app.connection.call('tab.close', { tab_id }),
    ),

  new_workspace: ({ connection }, pane) =>
    connection.call('workspace.create', { cwd: getPaneDirectory(pane), focus: true }),
  open_folder: openDirectory,
  new_worktree: (app, { workspace_id }) =>
    promptForText(app, 'Branch of the new worktree', '', 'Leave empty to generate a name', async (text) => {
      const params = { workspace_id, branch: text || undefined };
      const createWorktree = (base?: string): Promise<unknown> =>
        app.connection.call('worktree.create', { ...params, base, focus: true });
      const { base } = await app.connection.call('worktree.suggest_base', params);
      if (base === undefined) await createWorktree();
      else promptForText(app, 'Base of the new branch', base, base, (baseText) => createWorktree(baseText || base));
    }),
  open_worktree: pickWorktree,
  remove_worktree: confirmWorktreeRemoval,
  show_diff: ({ connection }, { pane_id }) => connection.call('worktree.diff', { pane_id }),
  next_workspace: createWorkspaceCycleHandler(1),
  previous_workspace: createWorkspaceCycleHandler(-1),
  last_workspace: (app) =>
    showWorkspace(
      app,
      app.connection.state.workspaces.find(({ workspace_id }) => workspace_id === app.focusHistory.lastWorkspaceId),
    ),
  switch_workspace: (app, _, index) =>
    showWorkspace(app, listGroupedWorkspaces(app.connection.state.workspaces)[index]),
  rename_workspace: (app, { workspace_id }) =>
    promptForText(
      app,
      'Rename workspace',
      app.connection.workspace?.label ?? '',
      '',
      (label) => label && app.connection.call('workspace.rename', { workspace_id, label }),
    ),
  close_workspace: (app, { workspace_id }) =>
    closeWithConfirmation(
      app,
      'workspace',
      app.connection.state.panes.filter((pane) => pane.workspace_id === workspace_id),
      () => app.connection.call('workspace.close', { workspace_id }),
    ),
};

const isHistoryAction = (action: Action): action is HistoryAction => action in HISTORY_HANDLERS;

/** Whether `action` applies to the popup while one is shown. */
export const isPopupAction = (action: Action): boolean => isHistoryAction(action) || action === 'scratch_popup';

export function performAction(app: App, action: Action, index = 0): unknown {
  const pane = app.connection.focusedPane;
  if (action === 'close_pane' && app.connection.state.popup) return app.connection.call('popup.close', {});
  if (action in CLIENT_HANDLERS) return CLIENT_HANDLERS[action as keyof typeof CLIENT_HANDLERS](app);
  const { inputPaneId, state } = app.connection;
  if (isHistoryAction(action)) return inputPaneId && HISTORY_HANDLERS[action](app, inputPaneId);
  // The scratch popup would cover the result of an action on the panes.
  if (state.popup?.scratch && !['scratch_popup', 'palette'].includes(action) && !app.options.readOnly)
    app.connection.send('popup.scratch', { hide: true });
  if (app.options.single && !(action in PANE_HANDLERS)) return app.toasts.showNotice('Attached to one pane only');
  if (pane) return HANDLERS[action](app, pane, index);
  if (app.hosts.connections.length > 1 && action !== 'new_workspace') return pickWorkspace(app);
  return app.connection.call('workspace.create', { focus: true });
}

export function runBinding(app: App, binding: Binding): unknown {
  return 'action' in binding ? performAction(app, binding.action, binding.index) : runCommand(app, binding.command);
}

function toggleGuard(app: App, { pane_id, guard }: PaneInfo): void {
  if (guard) {
    const question = 'Scripts will have unrestricted input to this pane, and it will stay open. Lift the guard?';
    promptForConfirmation(app, 'Lift the guard', question, () => app.connection.call('pane.unguard', { pane_id }));
    return;
  }
  promptForText(app, 'Guard pane: duration until it closes', '30m', 'Such as 30m or 2h', (text) =>
    app.connection.call('pane.guard', { pane_id, for: text }),
  );
}
