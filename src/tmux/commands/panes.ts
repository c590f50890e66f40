import { type Arguments, parseCellCount, TmuxCommandError } from '../arguments.ts';
import {
  type Axis,
  buildCellTree,
  countSpareCells,
  DIRECTION,
  insertPane,
  MIN_CELLS,
  removePane,
  type Split,
} from '../cells.ts';
import { ANY_ARG_COUNT, type Commands } from '../command.ts';
import { buildLaunchParams, finishPaneCommand, registerPane, resolveStartDirectory } from '../launch.ts';
import { getActivePane, listSessionPanes, type Pane, setActivePane, type Window } from '../model.ts';
import { findAdjacentPane } from '../positions.ts';
import { printPanes, renderFormat } from '../render.ts';
import type { Server } from '../server.ts';
import { findPane, findWindow } from '../targets.ts';
import { getLayoutRect } from '../variables.ts';
import { applyLayout, DIRECTION_FLAGS } from './layouts.ts';

const LIST_FORMAT =
  '#{pane_index}: [#{pane_width}x#{pane_height}] [history #{history_size}/#{history_limit}, ? bytes] #{pane_id}#{?pane_active, (active),}#{?pane_dead, (dead),}';

export function planSplit(target: Pane, args: Arguments): Split {
  const { layout } = target.window;
  const axis: Axis = args.has('h') ? 'width' : 'height';
  const isFullSize = args.has('f');
  const paneCells = getLayoutRect(target)[axis] || target.info.rows;
  const availableCells = (isFullSize ? layout.area[axis] : paneCells) - 1;
  const sizeArgument = args.get('l') ?? (args.has('p') ? `${args.get('p')}%` : undefined);
  const requestedCells =
    sizeArgument === undefined
      ? (args.has('b') ? Math.ceil : Math.floor)(availableCells / 2)
      : parseCellCount(sizeArgument, 'lines', availableCells + 1);
  const maxCells = isFullSize ? countSpareCells(buildCellTree(layout), axis) - 1 : availableCells - MIN_CELLS[axis];
  if (maxCells < MIN_CELLS[axis]) throw new TmuxCommandError('no space for new pane');
  return {
    axis,
    isFullSize,
    isBefore: args.has('b'),
    cells: Math.max(MIN_CELLS[axis], Math.min(requestedCells, maxCells)),
  };
}

/** Calls `detachPane` to remove the pane from its window, then redistributes its space as tmux does. */
export async function removeFromLayout(
  server: Server,
  { window, info }: Pane,
  detachPane: () => Promise<unknown>,
): Promise<void> {
  const root = buildCellTree(window.layout);
  await detachPane();
  if (window.panes.length > 2) {
    removePane(root, info.pane_id);
    await applyLayout(server, window, root);
  } else await server.refresh();
}

/** Zooms the active pane of the window that has the pane `paneId`. */
export async function zoomWindow(server: Server, paneId: number): Promise<void> {
  const pane = server.findPaneById(paneId);
  if (pane) await server.call('pane.zoom', { pane_id: getActivePane(pane.window).info.pane_id, mode: 'on' });
  await server.refresh();
}

async function selectPane(server: Server, pane: Pane, keepsZoom: boolean): Promise<void> {
  const { window, info, state } = pane;
  const changesZoom = window.layout.zoomed && state.id !== window.state.recent[0];
  setActivePane(pane);
  if (changesZoom) await server.call('pane.zoom', { pane_id: info.pane_id, mode: keepsZoom ? 'on' : 'off' });
  await server.showCurrentPane(window.session);
  if (changesZoom) await server.refresh();
}

function selectLastPane(server: Server, { panes, state }: Window, args: Arguments): Promise<void> {
  const otherPanes = panes.filter((pane) => pane.state.id !== state.recent[0]);
  const pane = otherPanes.find((other) => otherPanes.length === 1 || other.state.id === state.recent[1]);
  if (!pane) throw new TmuxCommandError('no last pane');
  return args.has('e') ? Promise.resolve() : selectPane(server, pane, args.has('Z'));
}

export async function respawnPane(server: Server, pane: Pane, args: Arguments): Promise<void> {
  const { pane_id } = pane.info;
  const launch = buildLaunchParams(server, pane.window.session.state, args, pane.state.id);
  const cwd = args.has('c') ? await resolveStartDirectory(server, args, pane) : undefined;
  const command = args.positionals.length > 0 ? launch.command : undefined;
  // A script that waits for output must not find that of the previous program.
  await server.call('pane.reset', { pane_id });
  await server.call('pane.respawn', { ...launch, command, cwd, pane_id, kill: true });
  Object.assign(
    pane.state,
    { keepOpenMode: '' },
    command && { command: args.positionals },
    cwd && { startDirectory: cwd },
  );
  await server.refresh();
}

export async function closeOtherPanes(server: Server, pane: Pane): Promise<void> {
  const otherPanes = pane.window.panes.filter((other) => other !== pane);
  await Promise.all(otherPanes.map(({ info }) => server.call('pane.close', { pane_id: info.pane_id })));
}

export const paneCommands: Commands = {
  'split-window': {
    alias: 'splitw',
    flags: 'bc:de:fF:hl:p:Pt:vZ',
    unsupportedFlags: 'I',
    argCountRange: ANY_ARG_COUNT,
    async run(server, args) {
      const targetPane = findPane(server, args);
      const {
        window,
        info: { pane_id },
      } = targetPane;
      const split = planSplit(targetPane, args);
      if (window.layout.zoomed) await server.call('pane.zoom', { pane_id, mode: 'off' });
      const { pane } = await server.call('pane.split', {
        ...buildLaunchParams(server, window.session.state, args),
        cwd: await resolveStartDirectory(server, args, targetPane),
        target_pane_id: pane_id,
        direction: DIRECTION[split.axis],
        cells: split.isFullSize ? undefined : split.cells,
        before: split.isBefore,
      });
      registerPane(server, pane, args);
      if (split.isFullSize)
        await applyLayout(server, window, insertPane(buildCellTree(window.layout), pane_id, pane.pane_id, split));
      const { state } = await finishPaneCommand(server, pane, args, undefined, 'pane');
      if (args.has('Z')) await zoomWindow(server, state.id);
    },
  },
  'list-panes': {
    alias: 'lsp',
    flags: 'asF:f:t:',
    run(server, args) {
      const panes = args.has('a')
        ? server.panes
        : args.has('s')
          ? listSessionPanes(findWindow(server, args).session)
          : findWindow(server, args).panes;
      const prefix = args.has('a') ? '#{session_name}:#{window_index}.' : args.has('s') ? '#{window_index}.' : '';
      return printPanes(server, args.get('F') ?? prefix + LIST_FORMAT, panes, args.get('f'));
    },
  },
  'select-pane': {
    alias: 'selectp',
    flags: 'DegLlMmP:RT:t:UZ',
    unsupportedFlags: 'd',
    async run(server, args) {
      const pane = findPane(server, args);
      const { pane_id, terminal_title } = pane.info;
      const [style, title] = [args.get('P'), args.get('T')];
      if (args.has('l')) return selectLastPane(server, pane.window, args);
      if (args.has('m') || args.has('M')) {
        server.state.markedPane = args.has('M') || server.markedPane === pane ? undefined : pane.state.id;
        return;
      }
      if (style !== undefined)
        Object.assign(pane.state.options, { 'window-style': style, 'window-active-style': style });
      if (args.has('g')) return printPanes(server, '#{window-style}', [pane]);
      // Input is always enabled.
      if (args.has('e')) return;
      if (title !== undefined) {
        pane.state.title = { text: await renderFormat(server, title, pane), replacedTitle: terminal_title };
        await server.call('pane.rename', { pane_id, label: pane.state.title.text });
        return;
      }
      const direction = DIRECTION_FLAGS.find(([flag]) => args.has(flag))?.[1];
      const selectedPane = direction ? findAdjacentPane(pane, direction) : pane;
      if (selectedPane) await selectPane(server, selectedPane, args.has('Z'));
    },
  },
  'last-pane': {
    alias: 'lastp',
    flags: 'et:Z',
    unsupportedFlags: 'd',
    run: (server, args) => selectLastPane(server, findWindow(server, args), args),
  },
  'kill-pane': {
    alias: 'killp',
    flags: 'at:',
    async run(server, args) {
      const pane = findPane(server, args);
      if (!args.has('a'))
        return removeFromLayout(server, pane, () => server.call('pane.close', { pane_id: pane.info.pane_id }));
      await closeOtherPanes(server, pane);
      return server.refresh();
    },
  },
  'respawn-pane': {
    alias: 'respawnp',
    flags: 'c:e:kt:',
    argCountRange: ANY_ARG_COUNT,
    async run(server, args) {
      const pane = findPane(server, args);
      if (pane.info.exit_code === undefined && !args.has('k'))
        throw new TmuxCommandError(await renderFormat(server, 'respawn pane failed: pane #S:#I.#P still active', pane));
      await respawnPane(server, pane, args);
    },
  },
};
