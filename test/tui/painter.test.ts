import { expect, test } from 'vitest';
import { ManualClock } from '../../src/base/clock.ts';
import { rowToAnsi } from '../../src/screen/ansi.ts';
import { sliceRow, textToRow } from '../../src/screen/cells.ts';
import { applyScroll, BLANK_ROW } from '../../src/screen/frames.ts';
import { Emulator } from '../../src/terminal/emulator.ts';
import { Canvas } from '../../src/tui/draw/canvas.ts';
import { Compositor } from '../../src/tui/draw/compositor.ts';
import { createBlankRow, writeRow } from '../../src/tui/draw/grid.ts';
import { Painter } from '../../src/tui/draw/painter.ts';
import { reduceStyle } from '../../src/tui/draw/reduce-style.ts';
import { createSpan } from '../../src/tui/draw/spans.ts';
import { buildTheme } from '../../src/tui/draw/theme.ts';
import { rankItems } from '../../src/tui/overlays/fuzzy.ts';
import { createSeededRandom } from '../support/random.ts';

const [COLS, ROWS] = [40, 12];
const TEXT_SAMPLES = ['a', 'word ', '   ', '            ', '漢字', '😀', '👩‍👩‍👧', 'e\u0301', '❤️', '─'];
const STYLES = [undefined, undefined, '1', '31', '7', '38;2;1;2;3', '48;5;200'];

const canvas = new Canvas();

function renderChrome(drawChrome) {
  canvas.beginFrame(COLS, ROWS);
  drawChrome(canvas);
  return canvas.finishFrame(buildTheme({ mode: 'dark' }, {}));
}

function createScene(margins: boolean) {
  const outer = new Emulator({ cols: COLS, rows: ROWS, clock: new ManualClock(), historyLines: 0, onEvent() {} });
  outer.write(Buffer.from('\x1b[?1049h\x1b[?7l'));
  let region = { top: 0, bottom: ROWS - 1 };
  // The emulator has no left and right margins, so a scroll between them is simulated here.
  const write = (bytes) => {
    const [, top, bottom] = [...bytes.matchAll(/\x1b\[(\d+);(\d+)r/g)].at(-1) ?? [];
    if (top) region = { top: top - 1, bottom: bottom - 1 };
    const [, left, right, lineCount, direction] = /^\x1b\[(\d+);(\d+)s\x1b\[(\d*)([ST])/.exec(bytes) ?? [];
    if (!direction) return outer.write(Buffer.from(bytes));
    const parts = outer
      .readLines(outer.screenTop, outer.screenTop + ROWS)
      .map(({ row }) => sliceRow(row, left - 1, Number(right)));
    applyScroll(parts, { ...region, count: (lineCount || 1) * (direction === 'S' ? 1 : -1) }, BLANK_ROW);
    const redrawnRows = parts.map((row, y) => `\x1b[${y + 1};${left}H\x1b[${right - left + 1}X${rowToAnsi(row)}`);
    outer.write(Buffer.from(`${redrawnRows.join('')}\x1b[H`));
  };
  const [compositor, painter] = [new Compositor(), new Painter({ trueColour: true, margins })];
  return {
    setChrome: (drawChrome) => compositor.setChrome(renderChrome(drawChrome)),
    paint() {
      const bytes = painter.paint(compositor.compose(), undefined);
      for (const part of bytes.split(/(\x1b\[\d+;\d+s\x1b\[\d*[ST]\x1b\[s)/)) write(part);
      return bytes;
    },
    readCells: () =>
      outer.readLines(outer.screenTop, outer.screenTop + ROWS).map(({ row }) => {
        const cells = createBlankRow(COLS);
        writeRow(cells, row, 0, 0, COLS);
        return cells;
      }),
  };
}

test('after any scroll, change or overlay, the terminal shows the composed frame', () => {
  for (let seed = 0; seed < 60; seed++) {
    const random = createSeededRandom(seed);
    const generateRow = () =>
      Array.from({ length: random.nextInt(0, 9) }, () =>
        textToRow(random.pickItem(TEXT_SAMPLES), random.pickItem(STYLES)),
      ).flat();
    const x = random.pickItem([0, 0, 9]);
    const widths = random.pickItem([[COLS - x], [COLS - x - 5], [14, COLS - x - 15]]);
    const panes = widths.map((width, index) => ({
      rect: { x: x + index * 15, y: 1, width, height: ROWS - 2 },
      grid: Array.from({ length: ROWS - 2 }, generateRow),
    }));
    const { setChrome, paint, readCells } = createScene(seed % 2 === 0);
    let box;
    const drawChrome = (canvas) => {
      for (let y = 0; y < ROWS; y++) canvas.drawLine(canvas.bounds, y, [createSpan(`漢${y}`)]);
      for (const pane of panes) canvas.addSurface({ rect: pane.rect, getRows: () => pane.grid });
      if (box) canvas.drawPanel(box, { bg: 'surface', border: 'accent' });
    };
    for (let step = 0; step < 20; step++) {
      if (step === 0 || random.nextBoolean(0.2)) {
        box = random.nextBoolean(0.4) && {
          left: random.nextInt(0, 20),
          top: random.nextInt(0, 6),
          width: random.nextInt(3, 15),
          height: 4,
        };
        setChrome(drawChrome);
      }
      for (const { grid } of panes) {
        const scroll = {
          top: random.nextInt(0, 2),
          bottom: grid.length - random.nextInt(1, 3),
          count: random.nextInt(-3, 3),
        };
        applyScroll(grid, scroll, BLANK_ROW);
        for (const y of grid.keys()) if (random.nextBoolean(grid[y].length ? 0.05 : 0.7)) grid[y] = generateRow();
      }
      paint();
      const referenceCompositor = new Compositor();
      referenceCompositor.setChrome(renderChrome(drawChrome));
      expect(JSON.stringify(readCells()), `seed ${seed}, step ${step}`).toBe(
        JSON.stringify(referenceCompositor.compose().cells),
      );
    }
  }
});

test.each([
  ['across the whole width', 0, false],
  ['beside a sidebar, with margins', 10, true],
])("scrolling by one line writes few more bytes than the line's text %s", (_, x, margins) => {
  const buildRow = (lineNumber) => textToRow(`${lineNumber} `.repeat(8));
  let rows = Array.from({ length: ROWS - 2 }, (_, index) => buildRow(index));
  const { setChrome, paint } = createScene(margins);
  setChrome((canvas) => {
    for (let y = 0; y < ROWS; y++) canvas.drawLine(canvas.bounds, y, [createSpan(`side ${y}`)]);
    canvas.addSurface({ rect: { x, y: 1, width: COLS - x, height: ROWS - 2 }, getRows: () => rows });
  });
  const byteCounts = [10, 11, 12].map((lineNumber) => {
    rows = [...rows.slice(1), buildRow(lineNumber)];
    return paint().length;
  });
  expect(byteCounts[2]).toBeLessThan(24 + 25);
  expect(paint()).toBe('');
});

test('styles fall back to 256 colours and plain underlines', () => {
  expect(reduceStyle('1;38;2;255;0;0;48;2;18;18;18')).toBe('1;38;5;196;48;5;233');
  expect(reduceStyle('4:3;58:2::1:2:3;38;5;4')).toBe('4;38;5;4');
});

test('a search matches words in any order, and no scattered letters', () => {
  const items = ['Close the workspace', 'Zoom the pane', 'Close the pane', 'claude'];
  expect(rankItems(items, 'pane CLOSE', String)).toEqual(['Close the pane']);
  expect(rankItems(items, 'cla', String)).toEqual(['claude']);
  expect(rankItems(items, '', String)).toEqual(items);
});
