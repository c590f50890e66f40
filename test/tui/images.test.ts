import {
  appendFileSync,
  chmodSync,
  existsSync,
  readdirSync,
  readFileSync,
  statSync,
  truncateSync,
  utimesSync,
} from 'node:fs';
import { dirname } from 'node:path';
import { PNG } from 'pngjs';
import { expect, test } from 'vitest';
import { MAX_UPLOAD_BYTES } from '../../src/protocol/uploads.ts';
import { decodeImage } from '../../src/tui/images/decode.ts';
import { parsePastedPaths } from '../../src/tui/input/pasted-paths.ts';
import { createMachine } from '../remote/sshd.ts';
import { attachUserViewer, startMock } from '../support/agents.ts';
import { COVEY } from '../support/session.ts';
import { attachClient, openTerminal } from '../support/terminal.ts';
import { getClipboardText, startTuiFixture } from './fixture.ts';

const RED = [255, 0, 0, 255];
const PNG_FILE = PNG.sync.write({ width: 2, height: 1, data: Buffer.from([...RED, ...RED]) });

test('an image is drawn by either protocol after a reattach, and is hidden under a dialog', async () => {
  const { openWorkspace, writeFile, env } = await startTuiFixture();
  writeFile('image', `\x1b_Ga=T,f=100,c=4,r=2;${PNG_FILE.toString('base64')}\x1b\\\r\nprinted`);
  await openWorkspace('echo ready; read; cat image; read');
  for (const format of ['rgba', 'sixel']) {
    const shouldReply = (reply) => format === 'rgba' || !reply.startsWith('\x1b_G');
    const terminal = openTerminal([COVEY], { env, shouldReply });
    const { images } = terminal.emulator;
    images.graphics = { cell: { width: 10, height: 20 }, images: true };
    await terminal.waitForText('ready');
    if (format === 'rgba') terminal.type('\r');
    const { x, y } = await terminal.findText('printed');
    const listDisplayed = () =>
      [...images.screen.findVisibleIds()].flatMap((id) => images.store.placements.get(id) ?? []);
    await expect.poll(listDisplayed).toMatchObject([{ layout: { columns: 4, rows: 2, image: { format } } }]);
    expect([images.screen.findVisibleIds(x, y - 2).size, images.screen.findVisibleIds(x + 3, y - 1).size]).toEqual([
      1, 1,
    ]);
    const [{ image }] = listDisplayed();
    expect([...(await decodeImage(image.info, image.data)).data]).toEqual(
      Array(40 * 40)
        .fill(RED)
        .flat(),
    );
    terminal.typePrefixed('?');
    await expect.poll(listDisplayed).toEqual([]);
    terminal.type('\x1b');
    await expect.poll(listDisplayed).toHaveLength(1);
    terminal.typePrefixed('q');
    await terminal.exited;
  }
});

test('a delayed graphics reply still precedes the next reply', async () => {
  const session = await startTuiFixture();
  const { client } = await attachUserViewer(session);
  await client.call('view.update', { graphics: { cell: { width: 10, height: 20 }, images: true } });
  const { readInput } = await session.startInputRecorder('\\033_Gi=1,a=q,f=24,s=1,v=1;AAAA\\033\\134\\033[c');
  await expect.poll(readInput).toBe('\x1b_Gi=1;OK\x1b\\\x1b[?62;4;22c');
});

test('corrupt image data is rejected', async () => {
  const info = { format: 'png', width: 2, height: 1, compressed: false };
  await expect(decodeImage(info, PNG_FILE.subarray(0, 50))).rejects.toThrow();
  await expect(decodeImage(info, Buffer.concat([PNG_FILE.subarray(0, 33), PNG_FILE.subarray(8)]))).rejects.toThrow(
    'two headers',
  );
  await expect(decodeImage({ ...info, compressed: true }, PNG_FILE)).rejects.toThrow('header');
});

test.each([
  ['/a b/c.png\r\n', ['/a b/c.png']],
  ['/a\\ b/c.png /d ', ['/a b/c.png', '/d']],
  [`'/it'\\''s' "/a b"`, ["/it's", '/a b']],
  ['file:///a%20b\r\nfile:///%C3%A9\r\n', ['/a b', '/é']],
])('the paste %j is a list of paths', (text, expected) => {
  expect(parsePastedPaths(text)).toContainEqual(expected);
});

test('files and clipboard images pasted to a remote agent are copied, within limits', async () => {
  const [local, remote] = [createMachine(), await startTuiFixture()];
  const agent = await startMock(remote);
  const content = 'x'.repeat(100_000);
  local.writeFile('my shot.png', content);
  local.writeFile('huge.png', '');
  truncateSync(`${local.home}/huge.png`, MAX_UPLOAD_BYTES + 1);
  local.writeFile('clipboard', '');
  local.writeFile('tools/xclip', `#!/bin/sh\ncase "$*" in *-out) cat ${local.home}/clipboard;; esac`);
  chmodSync(`${local.home}/tools/xclip`, 0o755);
  const env = { ...local.env, DISPLAY: 'mock', PATH: `${local.home}/tools:${local.env.PATH}` };
  const via = `env -i HOME=${remote.home} COVEY_SOCKET=${remote.socket} PATH=${dirname(COVEY)}:${remote.env.PATH}`;
  const terminal = await attachClient({ env, cols: 200 }, '--via', via, 'attach', '--pane', agent.target);
  const submitInput = async (input) => {
    const count = agent.readReceived().length;
    terminal.type(`${input}\r`);
    await expect.poll(() => agent.readReceived().length).toBe(count + 1);
    return agent.readReceived().at(-1);
  };
  const toPaste = (text) => `\x1b[200~${text}\x1b[201~`;

  const path = await submitInput(toPaste(`'${local.home}/my shot.png'`));
  expect(path).toMatch(new RegExp(`^${remote.home}/.*/my_shot.png$`));
  await terminal.waitForText('Copied my shot.png to');
  expect(readFileSync(path, 'utf8')).toBe(content);
  expect([path, dirname(path)].map((item) => statSync(item).mode & 0o777)).toEqual([0o600, 0o700]);

  local.writeFile('clipboard', PNG_FILE);
  expect(readFileSync(await submitInput('\x16'))).toEqual(PNG_FILE);

  // The agent's machine has this path too.
  expect(await submitInput(toPaste(`${local.home}/clipboard`))).toBe(`${local.home}/clipboard`);
  terminal.type(toPaste(`${local.home}/huge.png`));
  await terminal.waitForText('limited to 50 MiB');
  const plantedPath = `${local.home}/my shot.png`;
  const { tty } = await remote
    .call('pane.process_info', { pane_id: agent.target })
    .then(({ process_info }) => process_info);
  appendFileSync(tty, `\x1b]52;c;${btoa(plantedPath)}\x07`);
  await expect.poll(() => getClipboardText(terminal)).toBe(plantedPath);
  expect(await submitInput(toPaste(plantedPath))).toBe(plantedPath);
  expect(readdirSync(dirname(dirname(path)))).toHaveLength(2);

  utimesSync(path, 0, 0);
  const { client } = await attachUserViewer(remote);
  await expect.poll(() => existsSync(dirname(path))).toBe(false);
  const partial = await client.call('view.upload', { name: '../..', offset: 0, data: 'AAAA', last: false });
  expect(dirname(dirname(partial.path))).toBe(dirname(dirname(path)));
  client.close();
  await expect.poll(() => existsSync(partial.path)).toBe(false);
});
