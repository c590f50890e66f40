import { expect, test } from 'vitest';
import { parseConfig } from '../../src/config/options.ts';
import { signalProcess } from '../../src/host/process/spawn.ts';
import { generateLabels } from '../../src/tui/overlays/link-hints.ts';
import { getClipboardText, startTuiFixture } from './fixture.ts';

test('the scratch popup hides, survives a restart, has its own history and closes with its workspace', async () => {
  const fixture = await startTuiFixture();
  await fixture.openWorkspace();
  const terminal = await fixture.attachTerminal();
  terminal.typePrefixed('`');
  await terminal.waitForText(/│\$/);
  terminal.type('echo $$ >pid; seq 100 160\r');
  await terminal.waitForText(/│160.*\n.*│\$/);
  terminal.typePrefixed('y');
  await expect.poll(() => getClipboardText(terminal)).toMatch(/^100\n[\d\n]+\n160$/);
  terminal.typePrefixed('{');
  await terminal.waitForText(/│\$ echo.*\n.*│100/);
  terminal.type('q');
  terminal.typePrefixed('`');
  await terminal.waitForNoText('Scratch: work');
  await fixture.call('popup.open', { command: ['cat'], title: 'Other' });
  await terminal.waitForText('Other');
  await fixture.call('popup.close');

  expect((await fixture.runCli(['server', 'restart'])).code).toBe(0);
  const client = await fixture.connect();
  expect((await client.call('pane.list', {})).panes).toHaveLength(1);
  await client.call('popup.scratch', {});
  await terminal.waitForText(/Scratch: work[\s\S]*│160/);
  await client.call('workspace.create', {});
  await client.call('workspace.close', { workspace_id: 'work' });
  await terminal.waitForNoText('Scratch: work');
  await expect.poll(() => signalProcess(Number(fixture.readHomeFile('pid')), 0)).toBe(false);
});

test('synchronized input is encoded for each pane, and skips dialogs and guarded panes', async () => {
  const fixture = await startTuiFixture();
  const source = await fixture.startInputRecorder();
  const openRecorder = async (name, prelude = '') => {
    const command = ['bash', '-c', `stty raw -echo; printf '${prelude}listening'; exec cat >${name}`];
    const { pane } = await fixture.call('pane.split', { target_pane_id: source.paneId, direction: 'down', command });
    await fixture.waitForText(pane.pane_id, 'listening');
    return pane.pane_id;
  };
  await openRecorder('kitty', '\\e[>1u\\e[?2004h');
  await openRecorder('dialog', '\\e]7501;state=blocked:kind=permission\\a');
  const guardedId = await openRecorder('guarded');
  const terminal = await fixture.attachTerminal({ rows: 50 });
  await fixture.call('pane.guard', { pane_id: guardedId, for: '5m' });
  terminal.typePrefixed('*');
  await terminal.waitForText(/sync paused[\s\S]*sync paused/);
  terminal.type('é\x03\x1b[200~a\nb\x1b[201~');
  await expect.poll(source.readInput).toBe('\xc3\xa9\x03a\rb');
  await expect.poll(() => fixture.readHomeFile('kitty')).toBe('\xc3\xa9\x1b[99;5u\x1b[200~a\nb\x1b[201~');
  terminal.typePrefixed('*');
  await terminal.waitForNoText('sync');
  terminal.type('z');
  await expect.poll(source.readInput).toMatch(/z$/);
  expect(['kitty', 'dialog', 'guarded'].map((name) => fixture.readHomeFile(name).slice(-1))).toEqual(['~', '', '']);
});

test('direct keys pass through to listed programs, hidden panes get marks, and the status row is configurable', async () => {
  const fixture = await startTuiFixture();
  fixture.writeFile(
    '.config/covey/config.toml',
    '[keys]\nfocus_pane_down = "ctrl+l"\npass_through_programs = ["tee"]\n[status_row]\nleft = "in {workspace}"\nright = "at {time}"\n',
  );
  const firstId = await fixture.openWorkspace('stty raw -echo; printf listening; cat | tee keys >/dev/null');
  const secondId = (await fixture.call('pane.split', { target_pane_id: firstId, direction: 'down' })).pane.pane_id;
  await expect.poll(async () => (await fixture.getPane(firstId)).foreground_programs).toContain('tee');
  const terminal = await fixture.attachTerminal();
  await terminal.waitForText(/in work +at \d\d:\d\d/);
  terminal.type('\x0c');
  await expect.poll(() => fixture.readHomeFile('keys')).toBe('\x0c');
  terminal.typePrefixed('B');
  await terminal.waitForNoText('in work');

  terminal.typePrefixed('с');
  await terminal.waitForText(' 2 bash');
  const printUntilMarked = async () => {
    await fixture.call('pane.send_text', { pane_id: secondId, text: '\r' });
    return terminal.getLines()[0];
  };
  await expect.poll(printUntilMarked, { interval: 200 }).toMatch(/1 \w+ •/);
  await fixture.call('pane.run', { pane_id: secondId, command: "printf '\\a'" });
  await terminal.waitForText(/1 \w+ ♪/);
  terminal.typePrefixed('p');
  await terminal.waitForNoText('♪');
});

test('hints copy a wrapped link, open a link and edit a path at its line', async () => {
  const fixture = await startTuiFixture();
  const url = `https://example.com/${'a'.repeat(90)}`;
  fixture.writeFile('bin/vi', '#!/bin/sh\necho "$@" >"$HOME/edited"\n', 0o755);
  fixture.writeFile('bin/xdg-open', '#!/bin/sh\necho "$@" >"$HOME/opened"\n', 0o755);
  fixture.writeFile('src/a.ts', '');
  await fixture.openWorkspace(`echo 'see (${url}).'; echo 'at src/a.ts:12:3, in 3ce2995'; exec cat`);
  const terminal = await fixture.attachTerminal({ env: { DISPLAY: ':none' } });
  await terminal.waitForText('3ce2995');
  terminal.typePrefixed('u');
  await terminal.waitForText('in ace2995');
  terminal.type('d');
  await expect.poll(() => getClipboardText(terminal)).toBe(url);
  terminal.typePrefixed('uD');
  await expect.poll(() => fixture.readHomeFile('opened')).toBe(`${url}\n`);
  terminal.typePrefixed('uS');
  await expect.poll(() => fixture.readHomeFile('edited')).toBe(`+12 ${fixture.home}/src/a.ts\n`);
});

test('no hint label is a prefix of another', () => {
  for (const count of [1, 25, 26, 700]) {
    const labels = generateLabels(count).toSorted();
    expect(labels.length).toBeGreaterThanOrEqual(count);
    expect(labels.filter((label, index) => labels[index + 1]?.startsWith(label))).toEqual([]);
  }
});

test('an unknown status row field is named in the error', () => {
  expect(() => parseConfig('config.toml', '[status_row]\nleft = "{brnch}"')).toThrow('{brnch} is not a field');
});
