/** The key hints that appear when no key follows the prefix within a short delay. */
import { clamp } from '../../base/numbers.ts';
import type { Action } from '../../config/bindings.ts';
import type { App } from '../app.ts';
import type { Canvas } from '../draw/canvas.ts';
import { createBoldSpan, createSpan } from '../draw/spans.ts';
import { formatKeyLabel } from '../labels.ts';
import { drawDialog } from '../overlays/overlay.ts';

const COLUMN_WIDTH = 20;
const MAX_COLUMNS = 4;
const KEY_WIDTH = 6;

const HINTS: [string, ...Action[]][] = [
  ['inbox', 'inbox'],
  ['next waiting', 'next_needing_you'],
  ['new task', 'new_task'],
  ['review, undo', 'review'],
  ['merge, PR', 'land_branch'],
  ['compare', 'compare_attempts'],
  ['start agent', 'agent_picker'],
  ['find', 'palette'],
  ['scroll, copy', 'copy_mode'],
  ['prompts', 'previous_prompt', 'next_prompt'],
  ['copy output', 'copy_output'],
  ['links, paths', 'pick_link'],
  ['scratch', 'scratch_popup'],
  ['sync input', 'synchronize_tab'],
  ['pass keys', 'toggle_direct_keys'],
  ['status row', 'toggle_status_row'],
  ['sidebar', 'toggle_sidebar'],
  ['split right', 'split_vertical'],
  ['split down', 'split_horizontal'],
  ['focus', 'focus_pane_left', 'focus_pane_down', 'focus_pane_up', 'focus_pane_right'],
  ['zoom', 'zoom'],
  ['resize', 'resize_mode'],
  ['close pane', 'close_pane'],
  ['new tab', 'new_tab'],
  ['switch tab', 'next_tab', 'previous_tab'],
  ['rename tab', 'rename_tab'],
  ['next layout', 'next_layout'],
  ['move pane', 'move_pane'],
  ['mute pane', 'toggle_mute'],
  ['new workspace', 'new_workspace'],
  ['workspaces', 'workspace_picker'],
  ['edit history', 'edit_scrollback'],
  ['settings', 'settings'],
  ['detach', 'detach'],
  ['all keys', 'help'],
];

export function drawPrefixHints({ settings, regions }: App, canvas: Canvas): void {
  const getKeyLabel = (action: Action): string =>
    formatKeyLabel(settings.listBindings(action).find(({ prefixed }) => prefixed)?.key ?? '');
  const hints = HINTS.map(([description, ...actions]) => ({
    description,
    keys: actions
      .map(getKeyLabel)
      .join(actions.length > 2 ? '' : ' ')
      .trim(),
  })).filter(({ keys }) => keys);
  const columnCount = clamp(Math.floor((canvas.bounds.width - 4) / COLUMN_WIDTH), 1, MAX_COLUMNS);
  const rowCount = Math.ceil(hints.length / columnCount);
  const bottom = regions.paneArea.y + regions.paneArea.height;
  const height = Math.min(rowCount + 2, bottom);
  const width = columnCount * COLUMN_WIDTH + 4;
  const horizontalBounds = width <= regions.paneArea.width ? regions.paneArea : canvas.bounds;
  const area = drawDialog(canvas, {
    title: settings.keys.prefix,
    width,
    height,
    bounds: { ...horizontalBounds, y: bottom - height, height },
  });
  for (const [index, { description, keys }] of hints.entries()) {
    const column = {
      ...area,
      x: area.x + Math.floor(index / rowCount) * COLUMN_WIDTH,
      width: Math.min(area.width, COLUMN_WIDTH),
    };
    canvas.drawLine(column, index % rowCount, [
      createBoldSpan(`${keys} `.padStart(KEY_WIDTH), 'accent'),
      createSpan(description),
    ]);
  }
}
