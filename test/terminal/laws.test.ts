import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { getRowText, getRowWidth } from '../../src/screen/cells.ts';
import { ScreenMirror } from '../../src/screen/frames.ts';
import { createSeededRandom } from '../support/random.ts';
import { createTestTerminal, findDifference, generateOutput, generateText, SEEDS } from './support.ts';

// The emulator catches exceptions and emits a warning, which would otherwise go undetected here.
beforeEach(() => void vi.spyOn(process, 'emitWarning'));
afterEach(() => expect(process.emitWarning).not.toHaveBeenCalled());

test('a mirror that applies the frames equals the screen', () => {
  for (const seed of SEEDS) {
    const random = createSeededRandom(seed);
    const { emulator, write } = createTestTerminal(random.nextInt(2, 30), random.nextInt(1, 10), 20);
    const differ = emulator.createFrameDiffer();
    const mirror = new ScreenMirror();
    const copy = createTestTerminal().emulator;
    for (let step = 0; step < 30; step++) {
      write(generateOutput(random, random.nextInt(0, 6)));
      if (random.nextBoolean(0.1)) emulator.resize(random.nextInt(2, 30), random.nextInt(1, 10));
      if (random.nextBoolean(0.3)) continue;
      mirror.apply(JSON.parse(JSON.stringify(differ.getNextFrame() ?? {})));
      // A restored copy has no cached rows, so the comparison detects a missed cache invalidation.

      const saved = emulator.save(true);
      copy.restore(saved.screen, Buffer.concat(saved.history));
      const { grid, cursor, modes, cols } = copy.captureState();
      const mirrorState = [mirror.grid, mirror.cursor, mirror.modes, mirror.cols];
      expect(findDifference(mirrorState, [grid, cursor, modes, cols]), `seed ${seed}`).toBeUndefined();
      expect(mirror.lines).toEqual({ first: emulator.firstLine, screenTop: emulator.screenTop });
      expect(
        grid.every(
          (row) => getRowWidth(row) <= cols && row.every((run) => run.cluster || run.text.length === run.width),
        ),
      ).toBe(true);
      expect(grid.map((row) => getRowText(row).replace(/ +$/, ''))).toEqual(
        grid.map((_, y) => emulator.screen.getText(y).replace(/ +$/, '')),
      );
      expect(differ.getNextFrame()).toBeUndefined();
    }
  }
});

test('rows are the same in history as they were on the screen', () => {
  for (const seed of SEEDS) {
    const random = createSeededRandom(seed);
    const { emulator, write } = createTestTerminal(random.nextInt(2, 30), 8);
    write(`${generateOutput(random, 40)}\x18\x1b[?1049l\x1b[r`);
    const top = emulator.screenTop;
    const before = emulator.readLines(top, top + 8);
    write('\x1b[8S');
    const after = emulator.readLines(top, top + 8);
    expect(findDifference(after, before), `seed ${seed}`).toBeUndefined();
  }
});

test('text is the same after any resizes, and is laid out as if printed at the last width', () => {
  for (const seed of SEEDS) {
    const random = createSeededRandom(seed);
    const output = `${generateText(random, seed % 20 === 0 ? 8000 : 100)}\r\n`;
    const resized = createTestTerminal(random.nextInt(2, 30), random.nextInt(2, 10), 100_000);
    resized.write(output);
    resized.clock.advance(60_000);
    const text = resized.readAllText();
    for (let step = 0; step < 4; step++) {
      resized.emulator.resize(random.nextInt(2, 30), random.nextInt(2, 10));
      expect(findDifference(resized.readAllText(), text), `seed ${seed}`).toBeUndefined();
    }
    const neverResized = createTestTerminal(resized.emulator.cols, resized.emulator.rows, 100_000);
    neverResized.write(output);
    const getRowTexts = ({ readAllLines }) =>
      readAllLines()
        .map(({ row }) => getRowText(row).trimEnd())
        .filter(Boolean);
    expect(findDifference(getRowTexts(resized), getRowTexts(neverResized)), `seed ${seed}`).toBeUndefined();
  }
});

test('a terminal restored from its journal equals the original', () => {
  for (const seed of SEEDS.slice(0, SEEDS.length / 5)) {
    const random = createSeededRandom(seed);
    const original = createTestTerminal(40, 6, random.pickItem([0, 50, 700, 10_000]));
    let journal: Buffer[] = [];
    let screen: Buffer = Buffer.alloc(0);
    for (let step = 0; step < 6; step++) {
      original.write(generateText(random, random.nextInt(0, 3000)) + generateOutput(random, 5));
      if (random.nextBoolean(0.3)) original.emulator.resize(random.nextInt(20, 60), random.nextInt(2, 200));
      if (random.nextBoolean(0.5)) original.clock.advance(60_000);
      const saved = original.emulator.save();
      journal = [...(saved.restartHistory ? [] : journal), Buffer.concat(saved.history)];
      screen = saved.screen;
    }
    const copy = createTestTerminal();
    copy.emulator.restore(screen, Buffer.concat(journal));
    const { firstLine, screenTop, rows } = original.emulator;
    expect(
      findDifference(copy.emulator.readLines(firstLine, screenTop + rows), original.readAllLines()),
      `seed ${seed}`,
    ).toBeUndefined();
    expect([copy.emulator.title, copy.emulator.modes]).toEqual([original.emulator.title, original.emulator.modes]);
  }
});
