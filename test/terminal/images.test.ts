import { deflateSync } from 'node:zlib';
import { describe, expect, onTestFinished, test } from 'vitest';
import { MAX_IMAGE_BYTES } from '../../src/protocol/images.ts';
import { ScreenMirror } from '../../src/screen/frames.ts';
import { MAX_ENTRY_COUNT, MAX_PANE_BYTES } from '../../src/terminal/images/store.ts';
import { findTiles } from '../../src/tui/images/tiles.ts';
import { createSeededRandom } from '../support/random.ts';
import { createTestTerminal, generateOutput, SEEDS } from './support.ts';

const encodeCommand = (controls, payload = '') => `\x1b_G${controls};${payload}\x1b\\`;
const encodeImage = (controls) => encodeCommand(`a=T,f=24,s=1,v=1,${controls}`, 'AAAA');
/** 25 by 30 pixels, without raster attributes. */
const SIXEL = `\x1bPq#1;2;100;0;0${Array(5).fill('#1!25~').join('-\n')}\x1b\\`;

function createImageTerminal(cols = 20, rows = 5) {
  const terminal = createTestTerminal(cols, rows);
  const { emulator } = terminal;
  emulator.images.graphics = { cell: { width: 10, height: 20 }, images: true };
  onTestFinished(() => emulator.dispose());
  const [differ, mirror] = [emulator.createFrameDiffer(), new ScreenMirror()];
  /** Returns what a viewer displays, as [x, y, width, height, first column, first row]. */
  const listTiles = () => {
    mirror.apply(JSON.parse(JSON.stringify(differ.getNextFrame() ?? {})));
    const rect = { x: 0, y: 0, width: mirror.cols, height: mirror.rows };
    const surface = { rect, getRows: () => mirror.grid, images: { getPlacements: () => mirror.images } };
    return findTiles(mirror.grid.map(() => [{ surface, from: 0, to: mirror.cols }])).map((tile) => [
      ...Object.values(tile.rect),
      tile.column,
      tile.row,
    ]);
  };
  return { ...terminal, listTiles, mirror, store: emulator.images.store };
}

describe('queries', () => {
  const QUERIES = `${encodeCommand('a=q,i=7,f=24,s=1,v=1', 'AAAA')}\x1b[c\x1b[14t\x1b[16t\x1b[?1;1;0S\x1b[?2;1;0S`;

  test('report images and pixel sizes if the viewer has them', () => {
    expect(createImageTerminal().sendQuery(QUERIES)).toBe(
      '\x1b_Gi=7;OK\x1b\\\x1b[?62;4;22c\x1b[4;100;200t\x1b[6;20;10t\x1b[?1;0;256S\x1b[?2;0;200;100S',
    );
  });

  test('deny images otherwise, and images are discarded', () => {
    const { sendQuery, emulator } = createTestTerminal();
    expect(sendQuery(QUERIES + SIXEL + encodeImage('i=1'))).toBe('\x1b[?1;2c\x1b[?1;3;0S\x1b[?2;3;0S');
    expect(emulator.screen.cursor).toMatchObject({ x: 0, y: 0 });
  });

  test.each([
    ...['f', 't', 's'].map((medium) => [`t=${medium},f=100`, btoa('/tmp/tty-graphics-protocol-x'), 'EPERM']),
    ['f=100', 'AAAA', 'EBADPNG'],
    ['f=24,s=2,v=2', 'AAAA', 'ENODATA'],
    ['f=24,s=9999,v=9999', 'AAAA', 'EFBIG'],
    ['f=24,s=1,v=1,o=z', 'AAAA', 'EINVAL'],
    ['a=T,f=24,s=1,v=1,r=4000000000', 'AAAA', 'EFBIG'],
    ['a=p', '', 'ENOENT'],
    ['a=f', '', 'ENOTSUP'],
  ])('%s is refused', (controls, payload, code) => {
    const { sendQuery, listTiles } = createImageTerminal();
    expect(sendQuery(encodeCommand(`i=3,${controls}`, payload))).toMatch(`\x1b_Gi=3;${code}:`);
    expect(sendQuery(encodeCommand(`i=3,q=2,${controls}`, payload))).toBe('');
    expect(listTiles()).toEqual([]);
  });

  test('animation control gets no reply', () => {
    expect(createImageTerminal().sendQuery(encodeCommand('a=a,I=5,s=3'))).toBe('');
  });

  test('another APC string is not taken for an OSC string', () => {
    const { write, emulator, readAllText } = createImageTerminal();
    write('\x1b_2;title\x1b\\\x1b_G2;title\x1b\\\x1b_\x1b\\ok');
    expect([emulator.title, readAllText()]).toEqual(['', 'ok']);
  });
});

test('an image is clipped, scrolls with the text, is not text, and is freed by clear', () => {
  const { write, listTiles, readAllText, store } = createImageTerminal();
  write(`\r\nab${encodeImage('c=30,r=3')}`);
  expect(listTiles()).toEqual([[2, 1, 18, 3, 0, 0]]);
  write('\n\nend');
  expect(listTiles()).toEqual([[2, 0, 18, 2, 0, 1]]);
  expect(readAllText()).toBe('\nab\n\n\n\n\nend');
  write('\x1b[H\x1b[2J\x1b[3J');
  expect([listTiles(), store.images.size]).toEqual([[], 0]);
});

test('a narrower pane clips an image instead of wrapping it', () => {
  const { write, listTiles, emulator } = createImageTerminal();
  write(`${encodeImage('c=15,r=2')}\r\n$`);
  emulator.resize(6, 5);
  expect(listTiles()).toEqual([[0, 0, 6, 2, 0, 0]]);
  emulator.resize(20, 5);
  expect(listTiles()).toEqual([[0, 0, 15, 2, 0, 0]]);
});

test('a sixel image is measured, and survives the alternate screen', () => {
  const { write, listTiles } = createImageTerminal();
  write(`${SIXEL}\x1b[?1049h`);
  expect(listTiles()).toEqual([]);
  write('\x1b[?1049l');
  expect(listTiles()).toEqual([[0, 0, 3, 2, 0, 0]]);
});

test('chunks are joined, and placements are moved and deleted', () => {
  const { write, sendQuery, listTiles, store } = createImageTerminal();
  const data = deflateSync(Buffer.alloc(20 * 20 * 4));
  const base64 = data.toString('base64');
  write(encodeCommand('I=9,s=20,v=20,o=z,m=1', base64.slice(0, 6)));
  expect(sendQuery(encodeCommand('m=0', base64.slice(6)))).toBe('\x1b_Gi=1,I=9;OK\x1b\\');
  expect([...store.images][0].data).toEqual(data);
  write(`${encodeCommand('a=p,i=1,p=1')}\r\n${encodeCommand('a=p,i=1,p=1')}${encodeCommand('a=p,I=9,C=1')}`);
  expect(listTiles()).toEqual([
    [0, 1, 2, 1, 0, 0],
    [2, 1, 2, 1, 0, 0],
  ]);
  write(encodeCommand('a=d,d=c'));
  expect(listTiles()).toEqual([[0, 1, 2, 1, 0, 0]]);
  write(encodeCommand('a=d,d=A'));
  expect([listTiles(), store.images.size]).toEqual([[], 0]);
});

test('Unicode placeholders show a virtual placement', () => {
  const { write, listTiles } = createImageTerminal();
  write(
    `${encodeImage('i=42,U=1,c=2,r=2')}\x1b[38;5;42m \u{10eeee}\u0305\u{10eeee}\r\n \u{10eeee}\u030d\u0305\u{10eeee}\u030d\u030d`,
  );
  expect(listTiles()).toEqual([[1, 0, 2, 2, 0, 0]]);
});

test('the number and the bytes of images are limited', () => {
  const { write, store, emulator } = createImageTerminal();
  for (let id = 1; id <= MAX_ENTRY_COUNT + 5; id++) write(encodeImage(`i=${id}`));
  expect([store.images.size, store.placements.size]).toEqual([MAX_ENTRY_COUNT, MAX_ENTRY_COUNT]);
  const [info, data] = [{ format: 'rgb', width: 1, height: 1 }, Buffer.alloc(MAX_IMAGE_BYTES)];
  for (let index = 0; index < 3; index++) store.addImage(info, data);
  expect([store.images.size, store.placements.size]).toEqual([MAX_PANE_BYTES / MAX_IMAGE_BYTES, 0]);
  for (let index = 0; index < 8; index++) createImageTerminal().store.addImage(info, data);
  expect(store.images.size).toBe(0);
  emulator.images.handleImage('kitty', 'a=T,f=24,s=1,v=1;AAAA', true);
  expect(store.images.size).toBe(0);
});

test("a viewer's copy equals the screen after random output, images and resizes", () => {
  for (const seed of SEEDS) {
    const random = createSeededRandom(seed);
    const { write, listTiles, mirror, emulator } = createImageTerminal();
    const pickControl = () =>
      `${random.pickItem([...'CIUXcipqrwxyz'])}=${random.pickItem([0, 1, 2, 30, -1, 'x', 2 ** 32])}`;
    for (let step = 0; step < 10; step++) {
      const deletion = encodeCommand(`a=d,d=${random.pickItem([...'aAcIpRxz'])},${pickControl()}`);
      write(
        generateOutput(random, 3) +
          random.pickItem([SIXEL, encodeImage(`${pickControl()},${pickControl()}`), deletion]),
      );
      if (random.nextBoolean(0.2)) emulator.resize(random.pickItem([3, 20, 31]), 5);
      listTiles();
      const { grid, images } = emulator.captureState();
      expect([mirror.grid, mirror.images], `seed ${seed}`).toEqual([grid, images]);
    }
  }
});
