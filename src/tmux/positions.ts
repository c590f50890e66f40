/** Finds panes by where they are in their window. */
import type { Pane, Window } from './model.ts';
import { getLayoutRect } from './variables.ts';

export type Direction = 'left' | 'right' | 'up' | 'down';

/** `position` is `top`, `bottom`, `left`, `right` or a corner such as `top-left`. A divider belongs to the pane before it. */
export function findPaneAtPosition({ layout: { area }, panes }: Window, position: string): Pane | undefined {
  const pickCoordinate = (start: string, end: string, length: number): number =>
    position.includes(start) ? 0 : position.includes(end) ? length - 1 : length >> 1;
  const [x, y] = [pickCoordinate('left', 'right', area.width), pickCoordinate('top', 'bottom', area.height)];
  return panes.find((pane) => {
    const rect = getLayoutRect(pane);
    return x >= rect.x && x <= rect.x + rect.width && y >= rect.y && y <= rect.y + rect.height;
  });
}

/** Wraps around the window's edge. Among several neighbours, returns the one that was active last. */
export function findAdjacentPane(origin: Pane, direction: Direction): Pane | undefined {
  const { layout, panes, state } = origin.window;
  const [start, length, crossStart, crossLength] =
    direction === 'left' || direction === 'right'
      ? (['x', 'width', 'y', 'height'] as const)
      : (['y', 'height', 'x', 'width'] as const);
  const originRect = getLayoutRect(origin);
  const neighbours = panes.filter((pane) => {
    const rect = getLayoutRect(pane);
    const [first, second] = direction === 'right' || direction === 'down' ? [originRect, rect] : [rect, originRect];
    return (
      pane !== origin &&
      (first[start] + first[length] + 1) % (layout.area[length] + 1) === second[start] &&
      rect[crossStart] <= originRect[crossStart] + originRect[crossLength] &&
      rect[crossStart] + rect[crossLength] > originRect[crossStart]
    );
  });
  const getRecency = (pane: Pane): number => state.activations?.indexOf(pane.state.id) ?? -1;
  return neighbours.toSorted((a, b) => getRecency(b) - getRecency(a))[0];
}
