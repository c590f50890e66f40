import type { Rect } from '../../protocol/records.ts';

export interface Regions {
  sidebar: Rect | undefined;
  tabBar: Rect | undefined;
  /** Undefined while the status row is hidden; a mode's key hints then cover the top row. */
  keyBar: Rect | undefined;
  /** The row above this area holds the titles of the topmost panes. */
  paneArea: Rect;
}

const MIN_ROWS_FOR_TAB_BAR = 4;

export function computeRegions(
  { cols, rows }: { cols: number; rows: number },
  sidebarWidth: number,
  isSinglePane: boolean,
  hasKeyBar: boolean,
): Regions {
  const x = isSinglePane ? 0 : sidebarWidth;
  const width = cols - x;
  const hasTabBar = rows >= MIN_ROWS_FOR_TAB_BAR;
  const y = hasTabBar ? 2 : 0;
  // A blank column separates pane text from the sidebar.
  const gap = x > 0 ? 1 : 0;
  return {
    sidebar: x > 0 ? { x: 0, y: 0, width: x, height: rows - Number(hasKeyBar) } : undefined,
    tabBar: hasTabBar ? { x, y: 0, width, height: 1 } : undefined,
    keyBar: hasKeyBar ? { x: 0, y: rows - 1, width: cols, height: 1 } : undefined,
    paneArea: { x: x + gap, y, width: Math.max(1, width - gap), height: rows - y - Number(hasKeyBar) },
  };
}
