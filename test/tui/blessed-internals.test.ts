/** What src/tui/draw assumes about blessed's private parts, asserted on a screen with blessed's own Program. */
import { PassThrough } from 'node:stream';
import Box from 'blessed/lib/widgets/box.js';
import Screen from 'blessed/lib/widgets/screen.js';
import { expect, onTestFinished, test } from 'vitest';
import { DEFAULT_COLOUR, FIRST_SPARE_COLOUR, Offscreen, packAttribute } from '../../src/tui/draw/offscreen.ts';
import { findTypeMismatches } from '../support/declared-types.ts';

function createScreen() {
  const output = Object.assign(new PassThrough().resume(), { columns: 10, rows: 5 });
  const screen = new Screen({ input: new PassThrough(), output, terminal: 'xterm', ignoreDockContrast: true });
  onTestFinished(() => screen.destroy());
  return screen;
}

const createBox = (parent, options) => new Box({ parent, left: 0, top: 0, width: 4, height: 3, ...options });

test('every member declared in blessed-parts.d.ts exists and has its declared type', () => {
  const screen = createScreen();
  const box = createBox(screen);
  screen.render();
  expect(findTypeMismatches('src/tui/draw/blessed-parts.d.ts', { Screen: screen, Box: box })).toEqual([]);
});

test('Screen._bound prevents the installation of process handlers', () => {
  const countHandlers = () => ['uncaughtException', 'SIGINT', 'SIGTERM'].map((name) => process.listenerCount(name));
  const initialCounts = countHandlers();
  createScreen();
  const boundCounts = countHandlers();
  expect(boundCounts).toEqual(initialCounts.map((count) => count + 1));
  expect(Screen._bound).toBe(true);
  createScreen();
  expect(countHandlers()).toEqual(boundCounts);
});

test('a cell attribute is bold << 18 | foreground << 9 | background, and spare colour numbers pass through', () => {
  const screen = createScreen();
  expect(screen.lines[0][0]).toEqual([packAttribute(DEFAULT_COLOUR, DEFAULT_COLOUR), ' ']);
  createBox(screen, { ch: 'x', style: { fg: FIRST_SPARE_COLOUR, bg: DEFAULT_COLOUR - 1, bold: true } }).render();
  expect(screen.lines[0][0]).toEqual([packAttribute(FIRST_SPARE_COLOUR, DEFAULT_COLOUR - 1, true), 'x']);
});

test('a box is appended to children, and render returns bounds with exclusive ends', () => {
  const screen = createScreen();
  screen._borderStops = {};
  const box = createBox(screen, { left: 2, top: 1, border: 'line' });
  expect(screen.children.at(-1)).toBe(box);
  expect(box.render()).toMatchObject({ xi: 2, xl: 6, yi: 1, yl: 4 });
  expect([1, 3].flatMap((y) => [2, 5].map((x) => screen.lines[y][x][1]))).toEqual([...'┌┐└┘']);
});

test('fillRegion and clearRegion take (left, right, top, bottom), and negative attributes are stored', () => {
  const screen = createScreen();
  const findFilledCells = () =>
    screen.lines.flatMap((line, y) => line.flatMap(([attribute], x) => (attribute === -1 ? [[x, y]] : [])));
  screen.fillRegion(-1, ' ', 1, 3, 4, 5);
  expect(findFilledCells()).toEqual([
    [1, 4],
    [2, 4],
  ]);
  screen.clearRegion(2, 3, 4, 5);
  expect(findFilledCells()).toEqual([[1, 4]]);
});

test('_dockBorders joins lines only in the rows that are keys of _borderStops', () => {
  const screen = createScreen();
  for (const y of [1, 3]) screen.fillRegion(0, '─', 0, 5, y, y + 1);
  screen.fillRegion(0, '│', 2, 3, 0, 5);
  screen._borderStops = { 1: true };
  screen._dockBorders();
  expect([screen.lines[1][2][1], screen.lines[3][2][1]]).toEqual(['┼', '│']);
});

test('each member of the stub Program has the same type in a real Program', () => {
  const { program } = createScreen();
  const offscreen = new Offscreen();
  // destroy() needs a real Program, so the second screen is unregistered by hand.
  onTestFinished(() => {
    Screen.instances.pop();
    Screen.total--;
  });
  for (const [name, value] of Object.entries(offscreen.program))
    expect(typeof program[name], `Program.${name}`).toBe(typeof value);
  expect(program.tput.numbers).toBeTypeOf('object');
});
