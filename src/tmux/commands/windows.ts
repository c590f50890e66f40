import { type Arguments, TmuxCommandError } from '../arguments.ts';
import { ANY_ARG_COUNT, type Command, type Commands } from '../command.ts';
import { buildLaunchParams, finishPaneCommand, registerPane, resolveStartDirectory } from '../launch.ts';
import {
  getActivePane,
  getActiveWindow,
  getCurrentPane,
  type Pane,
  type Session,
  setActiveWindow,
  type Window,
} from '../model.ts';
import { escapeControls } from '../quoting.ts';
import { printPanes, renderFormat } from '../render.ts';
import type { Server } from '../server.ts';
import { findSession, findTarget, findWindow, resolveWindowLocation } from '../targets.ts';
import { getWindowName } from '../variables.ts';
import { allocateWindowIndex, registerWindow, sortTabs } from '../window-indexes.ts';
import { closeOtherPanes, respawnPane } from './panes.ts';

const LIST_FORMAT =
  '#{window_index}: #{window_name}#{window_raw_flags} (#{window_panes} panes) [#{window_width}x#{window_height}] ';
const DIRECTION_TARGETS = { next: '+', previous: '-', last: '!' };

type Direction = keyof typeof DIRECTION_TARGETS;

function selectWindow(server: Server, window: Window): Promise<void> {
  setActiveWindow(window);
  if (server.currentPaneId !== undefined) server.currentPaneId = getActivePane(window).state.id;
  return server.showCurrentPane(window.session);
}

function switchWindow(server: Server, { state, windows }: Session, direction: Direction): Promise<void> {
  if ((direction === 'last' ? state.recent : windows).length < 2) throw new TmuxCommandError(`no ${direction} window`);
  return selectWindow(server, findTarget(server, `$${state.id}:${DIRECTION_TARGETS[direction]}`, 'window').window);
}

const createWindowSwitchCommand = (direction: Direction, alias: string): Command => ({
  alias,
  flags: 't:',
  unsupportedFlags: direction === 'last' ? '' : 'a',
  run: (server, args) => switchWindow(server, findSession(server, args), direction),
});

async function closeWindows(server: Server, windows: Window[]): Promise<void> {
  await Promise.all(windows.map(({ tab }) => server.call('tab.close', { tab_id: tab.tab_id })));
  await server.refresh();
}

async function createWindow(server: Server, args: Arguments): Promise<void> {
  const location = resolveWindowLocation(server, args.get('t'));
  const contextPane = getCurrentPane(location.session);
  const label = await renderFormat(server, args.get('n') ?? '', contextPane);
  if (args.has('S') && label && location.index === undefined) {
    const [match, otherMatch] = location.session.windows.filter((window) => getWindowName(window) === label);
    if (otherMatch) throw new TmuxCommandError(`multiple windows named ${label}`);
    if (match) return args.has('d') ? undefined : selectWindow(server, match);
  }
  const { session, index, replacedWindow } = allocateWindowIndex(
    server,
    args,
    (usedIndex) => `create window failed: index ${usedIndex} in use`,
  );
  const { area } = getActiveWindow(session).layout;
  const { tab, root_pane } = await server.call('tab.create', {
    ...buildLaunchParams(server, session.state, args),
    workspace_id: session.workspaceId,
    cwd: await resolveStartDirectory(server, args, contextPane),
    label,
    size: { cols: area.width, rows: area.height },
  });
  registerWindow(server, tab.tab_id, index, args.has('n'));
  registerPane(server, root_pane, args);
  if (replacedWindow) {
    // The new window is current if the replaced one was, and the session is not renumbered.
    if (session.state.recent[0] === replacedWindow.state.id) session.state.recent[0] = server.state.next.window - 1;
    delete server.state.windows[replacedWindow.tab.tab_id];
    await server.call('tab.close', { tab_id: replacedWindow.tab.tab_id });
  }
  await finishPaneCommand(server, root_pane, args, undefined, 'window');
  if (session.windows.some(({ state }) => state.index > index)) await sortTabs(server, session);
}

export const windowCommands: Commands = {
  'new-window': { alias: 'neww', flags: 'abc:de:F:kn:PSt:', argCountRange: ANY_ARG_COUNT, run: createWindow },
  'list-windows': {
    alias: 'lsw',
    flags: 'aF:f:t:',
    run(server, args) {
      const windows = (args.has('a') ? server.sessions : [findSession(server, args)]).flatMap(
        (session) => session.windows,
      );
      const defaultFormat = args.has('a')
        ? `#{session_name}:${LIST_FORMAT}`
        : `${LIST_FORMAT}[layout #{window_layout}] #{window_id}#{?window_active, (active),}`;
      return printPanes(server, args.get('F') ?? defaultFormat, windows.map(getActivePane), args.get('f'), 'window');
    },
  },
  'select-window': {
    alias: 'selectw',
    flags: 'lnpTt:',
    run(server, args) {
      const window = findWindow(server, args);
      const togglesBack = args.has('T') && window === getActiveWindow(window.session);
      const direction = args.has('n')
        ? 'next'
        : args.has('p')
          ? 'previous'
          : args.has('l') || togglesBack
            ? 'last'
            : undefined;
      return direction ? switchWindow(server, window.session, direction) : selectWindow(server, window);
    },
  },
  'next-window': createWindowSwitchCommand('next', 'next'),
  'previous-window': createWindowSwitchCommand('previous', 'prev'),
  'last-window': createWindowSwitchCommand('last', 'last'),
  'rename-window': {
    alias: 'renamew',
    flags: 't:',
    argCountRange: [1, 1],
    async run(server, args) {
      const window = findWindow(server, args);
      await server.call('tab.rename', {
        tab_id: window.tab.tab_id,
        label: escapeControls(await renderFormat(server, args.positionals[0] as string, getActivePane(window))),
      });
      window.state.options['automatic-rename'] = 'off';
      await server.refresh();
    },
  },
  'kill-window': {
    alias: 'killw',
    flags: 'at:',
    run(server, args) {
      const target = findWindow(server, args);
      return closeWindows(
        server,
        target.session.windows.filter((window) => (window === target) !== args.has('a')),
      );
    },
  },
  'unlink-window': {
    alias: 'unlinkw',
    flags: 'kt:',
    run(server, args) {
      const window = findWindow(server, args);
      if (!args.has('k')) throw new TmuxCommandError('window only linked to one session');
      return closeWindows(server, [window]);
    },
  },
  'respawn-window': {
    alias: 'respawnw',
    flags: 'c:e:kt:',
    argCountRange: ANY_ARG_COUNT,
    async run(server, args) {
      const { panes } = findWindow(server, args);
      const firstPane = panes[0] as Pane;
      if (!args.has('k') && panes.some(({ info }) => info.exit_code === undefined))
        throw new TmuxCommandError(
          await renderFormat(server, 'respawn window failed: window #S:#I still active', firstPane),
        );
      await closeOtherPanes(server, firstPane);
      await respawnPane(server, firstPane, args);
    },
  },
};
