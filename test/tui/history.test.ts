import { expect, test } from 'vitest';
import { PREFIX } from '../support/terminal.ts';
import { getClipboardText, startTuiFixture } from './fixture.ts';

test('the wheel scrolls, the viewport stays fixed while output arrives, and Escape only leaves the scrollback', async () => {
  const fixture = await startTuiFixture();
  const paneId = await fixture.openWorkspace(
    'seq -f "old %g." 200; read a; seq -f "new %g." 200; read -rn1 key; echo "got $key"; cat',
  );
  const terminal = await fixture.attachTerminal();
  const cell = await terminal.findText('old 200.');
  for (let step = 0; step < 10; step++) terminal.sendMouse(64, cell);
  await terminal.waitForText('↑ 30/');
  const linesBefore = terminal.getLines().slice(2);
  await fixture.call('pane.send_keys', { pane_id: paneId, keys: ['enter'] });
  await fixture.call('pane.wait_for_output', { pane_id: paneId, match: { type: 'substring', value: 'new 200.' } });
  await fixture.call('pane.rename', { pane_id: paneId, label: 'renamed' });
  await terminal.waitForText('renamed');
  expect(terminal.getLines().slice(2)).toEqual(linesBefore);
  terminal.type('\x1b[27uz');
  await terminal.waitForText('got z');
});

test('copy mode searches old history, selects with vi motions, and joins lines that wrapped at any width', async () => {
  const fixture = await startTuiFixture();
  const longLine = 'long '.repeat(30).trim();
  await fixture.openWorkspace(`echo "one needle two three"; echo ${longLine}; seq 3000; echo end; exec cat`);
  const terminal = await fixture.attachTerminal({
    env: { EDITOR: 'sh -c \'head -2 "$0" >~/edited; echo editor-ran\'' },
  });
  await terminal.waitForText('end');
  terminal.type(`${PREFIX}[?needle\rv2ey`);
  await expect.poll(() => getClipboardText(terminal)).toBe('needle two');
  terminal.typePrefixed(']');
  await terminal.waitForText(/end.*\n.*needle two/);

  terminal.type(`${PREFIX}[g`);
  await terminal.waitForText('one needle');
  terminal.resize(60, 30);
  await terminal.waitForText(/^one needle two three\n(long ?){12}\n(long ?){12}\n/m);
  terminal.type('gjV2jy');
  await expect.poll(() => getClipboardText(terminal)).toBe(longLine);

  terminal.type(`${PREFIX}e`);
  await expect.poll(() => fixture.readHomeFile('edited')).toBe(`one needle two three\n${longLine}\n`);
  await expect.poll(terminal.getOutput).toMatch(/editor-ran.*needle two/s);
  await terminal.waitForText('needle two');
});

test('lines that leave the top of a scroll region can be scrolled back to', async () => {
  const fixture = await startTuiFixture();
  await fixture.openWorkspace(
    'read a; printf "\\e[H\\e[1;3rfirst\\r\\nsecond\\e[S\\e[3H\\n\\n\\n\\e[r\\e[9Hfooter"; cat',
  );
  const terminal = await fixture.attachTerminal();
  terminal.type('\r');
  await terminal.waitForText('footer');
  expect(terminal.getText()).not.toMatch(/first|second/);
  terminal.typePrefixed('\x1b[5~');
  await terminal.waitForText(/first.*\n.*second/);
});
