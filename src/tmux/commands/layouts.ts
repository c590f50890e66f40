/** Commands that change the sizes of panes and windows. */
import type { Params } from '../../protocol/methods.ts';
import { type Arguments, parseCellCount, TmuxCommandError } from '../arguments.ts';
import {
  type Axis,
  buildCellTree,
  buildPresetCells,
  type Cell,
  MAX_CELLS,
  PRESETS,
  resizeCell,
  resizePane,
  spreadPane,
  toArrangement,
} from '../cells.ts';
import type { Command, Commands } from '../command.ts';
import { parseLayout } from '../layout-string.ts';
import { type Pane, setActivePane, type Window } from '../model.ts';
import { getOptionValue } from '../options.ts';
import type { Server } from '../server.ts';
import { findPane, findWindow } from '../targets.ts';
import { getWindowLayout } from '../variables.ts';

export const DIRECTION_FLAGS = [
  ['L', 'left', 'width', -1],
  ['R', 'right', 'width', 1],
  ['U', 'up', 'height', -1],
  ['D', 'down', 'height', 1],
] as const;
const SIZE_FLAGS = [
  ['x', 'width'],
  ['y', 'height'],
] as const;

export const describeCells = (root: Cell): Pick<Params<'layout.regroup'>['tabs'][number], 'root' | 'size'> => ({
  root: toArrangement(root),
  size: { cols: root.width, rows: root.height },
});

export async function applyLayout(server: Server, { tab }: Window, root: Cell): Promise<void> {
  await server.call('layout.arrange', { tab_id: tab.tab_id, ...describeCells(root) });
  await server.refresh();
}

/** Returns the axis and signed cell count of `-L`, `-R`, `-U` or `-D`. */
function parseAdjustment(args: Arguments): { axis: Axis; change: number } | undefined {
  const [, , axis, sign = 0] = DIRECTION_FLAGS.find(([flag]) => args.has(flag)) ?? [];
  return axis && { axis, change: sign * parseCellCount(args.positionals[0] ?? '1', 'adjustment') };
}

function buildPreset({ state }: Server, pane: Pane, preset: string): Cell {
  const { panes, layout } = pane.window;
  const getMainPaneSize = (axis: Axis): number => {
    const availableCells = layout.area[axis] - 1;
    const [mainSize = 0, otherSize] = [`main-pane-${axis}`, `other-pane-${axis}`].map((name) =>
      parseCellCount(getOptionValue(state, pane, name) as string, name, availableCells),
    );
    return otherSize ? Math.max(mainSize, availableCells - otherSize) : mainSize;
  };
  pane.window.state.preset = preset;
  return buildPresetCells(
    preset,
    panes.map(({ info }) => info.pane_id),
    layout.area,
    getMainPaneSize,
  );
}

/** `step` is 1 for the next preset and -1 for the previous one. */
function selectCells(server: Server, pane: Pane, args: Arguments, step: number): Cell {
  const { state, layout, panes } = pane.window;
  if (step !== 0) {
    const index = state.preset ? PRESETS.indexOf(state.preset) + step : Math.min(step, 0);
    return buildPreset(server, pane, PRESETS.at(index % PRESETS.length) as string);
  }
  const name = args.positionals[0] ?? (args.has('o') ? state.previousLayout : state.preset);
  if (args.has('E') || name === undefined) {
    const root = buildCellTree(layout);
    if (args.has('E')) spreadPane(root, pane.info.pane_id);
    return root;
  }
  const [preset, otherMatch] = PRESETS.filter((presetName) => presetName.startsWith(name));
  if (preset && !otherMatch) return buildPreset(server, pane, preset);
  const root = parseLayout(
    name,
    panes.map(({ info }) => info.pane_id),
  );
  if (!root) throw new TmuxCommandError(`invalid layout: ${name}`);
  // The window takes the size of the layout only if nothing else determines its size.
  if (pane.window.session.clients.length > 0 || getOptionValue(server.state, pane, 'window-size') === 'manual')
    for (const [, axis] of SIZE_FLAGS) resizeCell(root, axis, layout.area[axis] - root[axis]);
  return root;
}

function selectLayout(server: Server, pane: Pane, args: Arguments, step: number): Promise<void> {
  const root = selectCells(server, pane, args, step);
  pane.window.state.previousLayout = getWindowLayout(pane.window);
  return applyLayout(server, pane.window, root);
}

const createLayoutStepCommand = (alias: string, step: number): Command => ({
  alias,
  flags: 't:',
  run: (server, args) => selectLayout(server, findWindow(server, args).panes[0] as Pane, args, step),
});

export const layoutCommands: Commands = {
  'select-layout': {
    alias: 'selectl',
    flags: 'Enopt:',
    argCountRange: [0, 1],
    run: (server, args) =>
      selectLayout(server, findPane(server, args), args, args.has('n') ? 1 : args.has('p') ? -1 : 0),
  },
  'next-layout': createLayoutStepCommand('nextl', 1),
  'previous-layout': createLayoutStepCommand('prevl', -1),
  'resize-pane': {
    alias: 'resizep',
    flags: 'DLRt:Ux:y:Z',
    unsupportedFlags: 'MT',
    argCountRange: [0, 1],
    async run(server, args) {
      const pane = findPane(server, args);
      const {
        window,
        info: { pane_id },
      } = pane;
      if (args.has('Z')) {
        if (!window.layout.zoomed) setActivePane(pane);
        await server.call('pane.zoom', { pane_id, mode: window.layout.zoomed ? 'off' : 'on' });
        return server.refresh();
      }
      const root = buildCellTree(window.layout);
      for (const [flag, axis] of SIZE_FLAGS) {
        const size = args.get(flag);
        if (size !== undefined) resizePane(root, pane_id, axis, { to: parseCellCount(size, axis, root[axis]) });
      }
      const adjustment = parseAdjustment(args);
      if (adjustment) resizePane(root, pane_id, adjustment.axis, { by: adjustment.change });
      return applyLayout(server, window, root);
    },
  },
  'resize-window': {
    alias: 'resizew',
    flags: 'aADLRt:Ux:y:',
    argCountRange: [0, 1],
    run(server, args) {
      const window = findWindow(server, args);
      const root = buildCellTree(window.layout);
      const adjustment = parseAdjustment(args);
      const followsClients = args.has('a') || args.has('A');
      const defaultSize = (getOptionValue(server.state, window.panes[0], 'default-size') as string).split('x');
      // An attached client has sized the window already.
      const fittedSize = followsClients && window.session.clients.length === 0 ? defaultSize : [];
      for (const [index, [flag, axis]] of SIZE_FLAGS.entries()) {
        const change = adjustment?.axis === axis ? adjustment.change : 0;
        const requestedCells = parseCellCount(fittedSize[index] ?? args.get(flag) ?? String(root[axis]), axis);
        const cells = requestedCells + (requestedCells + change > 0 ? change : 0);
        if (cells < 1 || cells > MAX_CELLS) throw new TmuxCommandError(`${axis} too ${cells < 1 ? 'small' : 'large'}`);
        resizeCell(root, axis, cells - root[axis]);
      }
      return applyLayout(server, window, root);
    },
  },
};
