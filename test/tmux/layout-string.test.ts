import { expect, test } from 'vitest';
import { countSpareCells, insertPane, listLeafCells } from '../../src/tmux/cells.ts';
import { formatLayout, parseLayout } from '../../src/tmux/layout-string.ts';
import { createSeededRandom } from '../support/random.ts';

test('a random layout is parsed back, fits fewer panes, and is refused if damaged or too small', () => {
  const { pickItem, nextInt } = createSeededRandom(1);
  for (let iteration = 0; iteration < 200; iteration++) {
    let root = { paneId: '0', width: 200, height: 100, children: [] };
    for (let id = 1; id < 8; id++) {
      const [target, axis, isFullSize] = [
        pickItem(listLeafCells(root)),
        pickItem(['width', 'height']),
        nextInt(0, 3) === 0,
      ];
      const spareCount = countSpareCells(isFullSize ? root : target, axis);
      if (spareCount < 4) continue;
      root = insertPane(root, target.paneId, String(id), {
        axis,
        isFullSize,
        isBefore: pickItem([true, false]),
        cells: nextInt(2, spareCount - 1),
      });
    }
    const paneIds = listLeafCells(root).map(({ paneId }) => paneId);
    const layout = formatLayout(root, Number);
    expect(formatLayout(parseLayout(layout, paneIds), Number)).toBe(layout);
    const fewerIds = paneIds.slice(0, nextInt(1, paneIds.length));
    const smallerLayout = formatLayout(parseLayout(layout, fewerIds), Number);
    expect(parseLayout(smallerLayout, fewerIds)).toMatchObject({ width: 200, height: 100 });
    expect(parseLayout(layout, [...paneIds, '9'])).toBeUndefined();
    expect(parseLayout(layout.replace('200x', '201x'), paneIds)).toBeUndefined();
  }
});
