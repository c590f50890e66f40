import { expect, test } from 'vitest';
import { computeGeometry, findNeighbour, MIN_USABLE_SIZE } from '../../src/core/geometry.ts';
import { buildPresetTree, listLeaves, withoutLeaf, withSplit } from '../../src/core/tree.ts';
import { encodeNumber } from '../../src/protocol/ids.ts';
import { createSeededRandom } from '../support/random.ts';

function createRandomTree(random, isAutoSized) {
  let tree = 't0';
  for (let index = 1; index < random.nextInt(1, 60); index++) {
    const splitOptions = {
      direction: random.pickItem(['right', 'down']),
      ratio: isAutoSized ? 0.5 : 0.1 + random.nextFloat() * 0.8,
      auto: isAutoSized,
    };
    tree = withSplit(tree, random.pickItem(listLeaves(tree)), `t${index}`, splitOptions);
    if (random.nextBoolean(0.1)) tree = withoutLeaf(tree, random.pickItem(listLeaves(tree)));
  }
  return tree;
}

test('every pane is placed once, inside the area, and no two overlap', () => {
  for (let seed = 0; seed < 300; seed++) {
    const random = createSeededRandom(seed);
    const tree = createRandomTree(random, random.nextBoolean(0.5));
    const size = { cols: random.nextInt(2, 250), rows: random.nextInt(1, 70) };
    const { panes } = computeGeometry(tree, size, [random.pickItem(listLeaves(tree))]);
    expect(panes.map((pane) => pane.terminalId)).toEqual(listLeaves(tree));
    const cells = panes.flatMap(({ rect }) =>
      Array.from({ length: rect.width * rect.height }, (_, cellIndex) => [
        rect.x + (cellIndex % rect.width),
        rect.y + Math.floor(cellIndex / rect.width),
      ]),
    );
    expect(cells.length, `seed ${seed}`).toBeGreaterThan(0);
    expect(new Set(cells.map(([x, y]) => y * 1000 + x)).size, `seed ${seed}`).toBe(cells.length);
    expect(cells.every(([x, y]) => x >= 0 && y >= 0 && x < size.cols && y < size.rows)).toBe(true);
    expect(panes.every((pane) => pane.size.cols >= 2 && pane.size.rows >= 1)).toBe(true);
  }
});

test('automatically sized splits never make a pane smaller than USABLE_SIZE', () => {
  for (let seed = 0; seed < 300; seed++) {
    const random = createSeededRandom(seed);
    const { panes } = computeGeometry(
      createRandomTree(random, true),
      { cols: random.nextInt(40, 250), rows: random.nextInt(10, 70) },
      [],
    );
    expect(panes.filter(({ size }) => size.cols < MIN_USABLE_SIZE.cols || size.rows < MIN_USABLE_SIZE.rows)).toEqual(
      [],
    );
  }
});

test('every pane can be reached from the first by moving the focus', () => {
  for (let seed = 0; seed < 40; seed++) {
    const tree = createRandomTree(createSeededRandom(seed), true);
    const reachablePanes = new Set([listLeaves(tree)[0]]);
    for (const sourcePane of reachablePanes) {
      const geometry = computeGeometry(tree, { cols: 200, rows: 50 }, [sourcePane]);
      for (const direction of ['left', 'right', 'up', 'down'])
        reachablePanes.add(findNeighbour(geometry, sourcePane, direction, [sourcePane]) ?? sourcePane);
    }
    expect([...reachablePanes].sort(), `seed ${seed}`).toEqual(listLeaves(tree).sort());
  }
});

test.each(['even-horizontal', 'even-vertical', 'main-vertical', 'main-horizontal', 'tiled', 'stacked'])(
  'the %s preset keeps every pane, in order',
  (preset) => {
    for (let paneCount = 1; paneCount < 12; paneCount++) {
      const panes = Array.from({ length: paneCount }, (_, index) => `t${index}`);
      expect(listLeaves(buildPresetTree(panes, preset))).toEqual(panes);
    }
  },
);

test('ids are encoded in bijective base 32', () => {
  expect([9, 10, 17, 18, 31, 32, 33, 64, 65].map(encodeNumber)).toEqual([
    '9',
    'A',
    'H',
    'J',
    'Z',
    '0',
    '11',
    '10',
    '21',
  ]);
});
