import { expect, test } from 'vitest';
import { getLineRow } from '../../src/terminal/rows.ts';
import { Xterm } from '../../src/terminal/xterm/adapter.ts';
import { createTerminal } from '../../src/terminal/xterm/internals.ts';
import { createSeededRandom } from '../support/random.ts';
import { createTestTerminal, findDifference, generateOutput, SEEDS } from './support.ts';

function createParser(cols: number, rows: number, useFastPaths: boolean) {
  const calls: unknown[] = [];
  const recordCall = (...args: unknown[]) => void calls.push(args);
  const listener = {
    onLineScrolledOff: (line, isContinued) => recordCall(getLineRow(line), line.isWrapped, isContinued),
    onScroll: recordCall,
    onMode: recordCall,
    onEraseHistory: recordCall,
    onOsc: recordCall,
    onDcs: recordCall,
    onReply: recordCall,
    onBell: recordCall,
    onReset: recordCall,
    onFrameStart: recordCall,
  };
  const xterm = new Xterm(cols, rows, listener, useFastPaths);
  const getLines = () => xterm.grid.lines.map((line) => [getLineRow(line), line.isWrapped, line.findTextEnd(true)]);
  return {
    xterm,
    takeState: () => [calls.splice(0), getLines(), xterm.cursor, xterm.column, xterm.modes, xterm.penStyle],
  };
}

test('the fast paths produce the same screen and history as the general paths, wherever the input is split', () => {
  for (const seed of SEEDS) {
    const random = createSeededRandom(seed);
    const [cols, rows] = [random.nextInt(2, 40), random.nextInt(1, 8)];
    const [fastParser, generalParser] = [createParser(cols, rows, true), createParser(cols, rows, false)];
    const bytes = Buffer.from(generateOutput(random, 150));
    for (let corruptedCount = 0; corruptedCount < seed % 10; corruptedCount++)
      bytes[random.nextInt(0, bytes.length - 1)] = random.nextInt(0, 255);
    for (let offset = 0; offset < bytes.length;) {
      const chunk = bytes.subarray(offset, offset + random.pickItem([1, 2, 7, 50, 300]));
      offset += chunk.length;
      fastParser.xterm.parse(chunk);
      generalParser.xterm.parse(chunk);
      expect(
        findDifference(fastParser.takeState(), generalParser.takeState()),
        `seed ${seed}, byte ${offset}`,
      ).toBeUndefined();
    }
  }
});

test("covey's lines and scrolling produce the same text and cursor as unpatched xterm.js", () => {
  for (const seed of SEEDS) {
    const random = createSeededRandom(seed);
    const patched = createTestTerminal(random.nextInt(4, 40), random.nextInt(2, 8));
    const unpatched = createTerminal();
    unpatched.resize(patched.emulator.cols, patched.emulator.rows);
    for (let step = 0; step < 40; step++) {
      // covey deliberately differs for orphan combining marks and long repeats, and its reset ends newline mode.
      const output = generateOutput(random, 3).replace(/[^\0-\x7f漢字é]|\x1b\[(20h|\d*b)/g, '');
      patched.write(output);
      unpatched._core._inputHandler.parse(output);
      const { active } = unpatched.buffer;
      const rows = Array.from({ length: unpatched.rows }, (_, y) => {
        const line = active.getLine(y);
        const isWideCharClipped = line.getCell(unpatched.cols - 1).getWidth() === 2;
        return line.translateToString(false, 0, unpatched.cols - Number(isWideCharClipped)).trimEnd();
      });
      const { x, y } = patched.emulator.screen.cursor;
      const expected = [rows, Math.min(active.cursorX, unpatched.cols - 1), active.cursorY];
      expect(
        findDifference([patched.getScreenRows(), x, y], expected),
        `seed ${seed} ${JSON.stringify(output)}`,
      ).toBeUndefined();
    }
  }
});
