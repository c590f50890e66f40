import { setTimeout as pause } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { PREFIX } from '../support/terminal.ts';
import { getClipboardText, startTuiFixture } from './fixture.ts';

test('Shift+Enter reaches each pane in the encoding it requested, from either outer encoding and from the API', async () => {
  const fixture = await startTuiFixture();
  const panes = [];
  for (const [mode, expected] of [
    ['\\e[>1u', '\x1b[13;2u'],
    ['\\e[>4;2m', '\x1b[27;2;13~'],
    ['', '\r'],
  ]) {
    panes.push({ expected, ...(await fixture.startInputRecorder(`${mode}pane${panes.length} `)) });
  }
  const terminal = await fixture.attachTerminal();
  for (const [index, { paneId, readInput, expected }] of panes.entries()) {
    await terminal.waitForText(`pane${index} listening`);
    terminal.type('\x1b[13;2u\x1b[27;2;13~');
    await expect.poll(readInput).toBe(expected.repeat(2));
    await fixture.call('pane.send_keys', { pane_id: paneId, keys: ['shift+enter'] });
    await expect.poll(readInput).toBe(expected.repeat(3));
    terminal.type('\x1b[98;5u)');
  }
});

test('Escape, text, a doubled prefix and focus changes arrive as typed', async () => {
  const fixture = await startTuiFixture();
  const { readInput } = await fixture.startInputRecorder('\\e[?1004h');
  const terminal = await fixture.attachTerminal({ shouldReply: (reply) => !reply.endsWith('u') });
  await terminal.waitForText('listening');
  terminal.type('.');
  await expect.poll(readInput).toMatch(/\.$/);
  const startOffset = readInput().length;
  const readNewInput = () => Buffer.from(readInput().slice(startOffset), 'latin1').toString();
  terminal.type('\x1b');
  await expect.poll(readNewInput).toBe('\x1b');
  terminal.type(`é漢😀\x1bx${PREFIX}${PREFIX}\x1b[O\x1b[I`);
  await expect.poll(readNewInput).toBe(`\x1bé漢😀\x1bx${PREFIX}\x1b[O\x1b[I`);
});

test('a mouse report split at any byte by a slow connection is one event, not text or Escape', async () => {
  const fixture = await startTuiFixture();
  const { readInput } = await fixture.startInputRecorder('\\e[?1000h\\e[?1006h');
  const terminal = await fixture.attachTerminal();
  const { x, y } = await terminal.findText('listening');
  const report = `\x1b[<64;${x + 3};${y + 2}M`;
  for (let splitIndex = 1; splitIndex < report.length; splitIndex++) {
    terminal.type(report.slice(0, splitIndex));
    // The delay between the two chunks is the input under test.
    await pause(40);
    terminal.type(report.slice(splitIndex));
    await expect.poll(readInput).toBe('\x1b[<64;3;2M'.repeat(splitIndex));
  }
});

test('a multi-megabyte paste arrives in full at a program that echoes or is not reading, while other panes stay responsive', async () => {
  const fixture = await startTuiFixture();
  const text = Array.from({ length: 150_000 }, (_, index) => `${index} é漢 line`).join('\n');
  const byteCount = Buffer.byteLength(text) + 12;
  const waitCommand = 'until [ -e go ]; do sleep 0.05; done';
  await fixture.openWorkspace(
    `stty raw -echo; printf '\\e[?2004hlistening'; ${waitCommand}; head -c ${byteCount} | tee got; cmp got sent && echo SAME; cat`,
  );
  await fixture.openWorkspace(undefined, 'other');
  fixture.writeFile('sent', `\x1b[200~${text}\x1b[201~`);
  const terminal = await fixture.attachTerminal();
  await terminal.waitForText('listening');
  terminal.type(`\x1b[200~${text}\x1b[201~${PREFIX})touch go; echo $((6 * 7))nd\r`);
  await terminal.waitForText('42nd');
  terminal.typePrefixed('(');
  await terminal.waitForText(/S\s*A\s*M\s*E/);
});

test('the mouse focuses, drags a border, selects, and switches tabs', async () => {
  const fixture = await startTuiFixture();
  const leftPaneId = await fixture.openWorkspace('printf "alpha /some/path\\n漢字 beta"; exec cat');
  const terminal = await fixture.attachTerminal();
  terminal.typePrefixed('v');
  const borderCell = await terminal.findText('┬');
  const alphaCell = await terminal.findText('alpha');
  terminal.click({ x: alphaCell.x, y: alphaCell.y + 5 });
  await expect.poll(async () => (await fixture.getPane(leftPaneId)).focused).toBe(true);

  const dragMouse = (from, to) => {
    terminal.sendMouse(0, from);
    terminal.sendMouse(32, to);
    terminal.sendMouse(0, to, 'm');
  };
  dragMouse({ x: borderCell.x, y: 10 }, { x: borderCell.x - 7, y: 12 });
  await expect.poll(async () => (await terminal.findText('┬')).x).toBe(borderCell.x - 7);

  dragMouse({ x: alphaCell.x + 2, y: alphaCell.y }, { x: alphaCell.x + 2, y: alphaCell.y + 1 });
  await expect.poll(() => getClipboardText(terminal)).toBe('pha /some/path\n漢字');
  const pathCell = await terminal.findText('me/pa');
  terminal.click(pathCell);
  terminal.click(pathCell);
  await expect.poll(() => getClipboardText(terminal)).toBe('/some/path');

  terminal.click(await terminal.findText(' + '));
  await terminal.waitForNoText('alpha');
  terminal.click(await terminal.findText(' 1 '));
  await terminal.waitForText('alpha');
});
