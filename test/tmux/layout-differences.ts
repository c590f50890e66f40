/** The two known ways in which real tmux's `#{window_layout}` differs from covey's. */
import { isDeepStrictEqual } from 'node:util';
import { TMUX_RELEASE } from './support.ts';

/** Parses the width, height, left, top and id of each pane in a layout string. */
const parsePanes = (layout) =>
  Array.from(layout.matchAll(/(\d+)x(\d+),(\d+),(\d+),(\d+)(?![\dx])/g), (match) => match.slice(1).map(Number));

const removeGeometry = (layout) => layout.replace(/^\w+,|\d+x\d+,\d+,\d+/g, '');

/** After `kill-pane`, tmux may leave a row nested in a row, or a column in a column. covey lists the same panes flat. */
const isNestingDifference = (command, realLayout, coveyLayout) =>
  command.startsWith('killp ') && isDeepStrictEqual(parsePanes(realLayout), parsePanes(coveyLayout));

/** From 3.6 on, these presets give the remainder to the first panes, one cell each. 3.3a gives it all to the last. */
function isRemainderDifference(command, realLayout, coveyLayout) {
  if (TMUX_RELEASE < 3.6 || !/^selectl .* (even|main)-/.test(command)) return false;
  if (removeGeometry(realLayout) !== removeGeometry(coveyLayout)) return false;
  const [realPanes, coveyPanes] = [realLayout, coveyLayout].map(parsePanes);
  const coveyValues = coveyPanes.flat();
  return realPanes.flat().every((value, index) => Math.abs(value - coveyValues[index]) < coveyPanes.length);
}

/**
 * Applies covey's layout to real tmux where `command` caused a known difference, so that later steps compare exactly.
 */
export async function alignLayouts(tmuxPair, command) {
  const readLayouts = async (runCommand) => {
    const { stdout } = await runCommand(['lsw', '-a', '-F', '#{window_id} #{window_layout}']);
    return new Map(Array.from(stdout.matchAll(/(.+) (.+)/g), ([, windowId, layout]) => [windowId, layout]));
  };
  const [realLayouts, coveyLayouts] = await Promise.all([tmuxPair.runRealTmux, tmuxPair.runCoveyTmux].map(readLayouts));
  for (const [windowId, realLayout] of realLayouts) {
    const coveyLayout = coveyLayouts.get(windowId) ?? '';
    if (
      realLayout !== coveyLayout &&
      (isNestingDifference(command, realLayout, coveyLayout) || isRemainderDifference(command, realLayout, coveyLayout))
    )
      await tmuxPair.runRealTmux(['selectl', '-t', windowId, coveyLayout]);
  }
}
