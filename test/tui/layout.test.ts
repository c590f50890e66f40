import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { PREFIX } from '../support/terminal.ts';
import { startTuiFixture } from './fixture.ts';

test('the first start shows the main keys, and the first key press takes effect and permanently dismisses the welcome card', async () => {
  const fixture = await startTuiFixture();
  rmSync(join(fixture.home, '.local/state/covey/welcomed.json'));
  const first = await fixture.attachTerminal();
  await first.waitForText(/Welcome to covey[\s\S]*ctrl\+b i +see who needs you/);
  first.type('echo $((6 * 7))nd\r');
  await first.waitForText('42nd');
  expect(first.getText()).not.toContain('Welcome');
  first.typePrefixed('d');
  expect(await first.exited).toBe(0);

  const second = await fixture.attachTerminal();
  await second.waitForText('42nd');
  expect(second.getText()).not.toContain('Welcome');
  second.type('exit\r');
  expect(await second.exited).toBe(0);
});

test('panes, tabs and workspaces are opened, arranged, named and closed by key', async () => {
  const fixture = await startTuiFixture();
  const leftPaneId = await fixture.openWorkspace();
  const terminal = await fixture.attachTerminal();
  const fullWidth = (await fixture.getPane(leftPaneId)).cols;

  // The command follows the split key without a delay, so it reaches the new pane only if input waits for the split.
  terminal.type(`${PREFIX}vecho in-$COVEY_PANE_ID\r`);
  await terminal.waitForText('in-w1:p2');
  const halfWidth = (await fixture.getPane(leftPaneId)).cols;
  expect(halfWidth).toBe(Math.round((fullWidth - 1) / 2));

  terminal.type(`${PREFIX}h${PREFIX}rlll\r`);
  await expect.poll(async () => (await fixture.getPane(leftPaneId)).cols).toBeGreaterThan(halfWidth + 4);
  terminal.type(`${PREFIX}Pmain\r${PREFIX}z`);
  await terminal.waitForText(/main .* zoom/);
  expect(await fixture.getPane(leftPaneId)).toMatchObject({ label: 'main', cols: fullWidth, focused: true });

  terminal.type(`${PREFIX}z${PREFIX}L`);
  await terminal.waitForText(/┬─ main/);
  terminal.type(`${PREFIX}!${PREFIX},solo\r`);
  await terminal.waitForText(/2 solo/);
  terminal.typePrefixed('1');
  await terminal.waitForText('in-w1:p2');

  terminal.type(`${PREFIX}O~/.local\r${PREFIX}W\x15second\r${PREFIX}wwork\r${PREFIX}Msecond\r`);
  await expect
    .poll(async () => (await fixture.listPanes()).map((pane) => pane.workspace_id))
    .toEqual(['w1', 'w2', 'w2']);
  terminal.typePrefixed('D');
  await terminal.waitForText('Close the workspace?');
  terminal.type('y');
  await expect.poll(async () => (await fixture.listPanes()).map((pane) => pane.label)).toEqual(['main']);
});

test('the help, the hints and the palette show the key bindings, and update when the config is saved', async () => {
  const fixture = await startTuiFixture();
  await fixture.openWorkspace();
  const terminal = await fixture.attachTerminal({ cols: 200, rows: 50 });
  terminal.typePrefixed('?');
  await terminal.waitForText(/v % +Split to the right/);
  terminal.type(`q${PREFIX}`);
  await terminal.waitForText(/r resize/);
  terminal.type(':split down');
  await terminal.waitForText(/Split downwards +ctrl\+b -/);
  terminal.type('\r');
  await expect.poll(fixture.listPanes).toHaveLength(2);

  const command =
    '[[keys.command]]\nkey = "alt+g"\ntype = "popup"\ncommand = "echo from $HERDR_ACTIVE_PANE_ID; read a"';
  fixture.writeFile('.config/covey/config.toml', `[keys]\nprefix = "ctrl+a"\n${command}\n`);
  await terminal.waitForText('ctrl+a');
  fixture.writeFile('.config/covey/config.toml', '[sidebar]\nwidht = 30\n');
  await terminal.waitForText(/config.toml:2[\s\S]*width/);
  terminal.type('\x1bg');
  await terminal.waitForText('from w1:p2');
  terminal.type('\r');
  await expect.poll(fixture.listPanes).toHaveLength(2);
  terminal.type('\x01d');
  expect(await terminal.exited).toBe(0);
});

test('the settings open in the editor with every default, and apply when it closes', async () => {
  const fixture = await startTuiFixture();
  await fixture.openWorkspace();
  const editor = fixture.writeFile('edit', `sed 's/^# prefix = .*/prefix = "f5"/' "$1" >"$1.new" && mv "$1.new" "$1"`);
  const terminal = await fixture.attachTerminal({ env: { EDITOR: `sh ${editor}` } });
  terminal.typePrefixed('s');
  await terminal.waitForText(/f5 +i inbox/);
});

test('attaching a narrow client does not resize the panes, and the size follows the client that last typed', async () => {
  const fixture = await startTuiFixture();
  const paneId = await fixture.openWorkspace();
  const getColumnCount = async () => (await fixture.getPane(paneId)).cols;
  const desktop = await fixture.attachTerminal({ cols: 200, rows: 50 });
  desktop.type('seq 100 200\r');
  await desktop.waitForText('199');
  const desktopColumnCount = await getColumnCount();

  const phone = await fixture.attachTerminal({ cols: 36, rows: 20 });
  await phone.waitForText('199');
  expect(await getColumnCount()).toBe(desktopColumnCount);
  phone.type('a');
  await expect.poll(getColumnCount).toBe(36);
  desktop.type('b');
  await expect.poll(getColumnCount).toBe(desktopColumnCount);

  desktop.typePrefixed('c');
  await desktop.waitForNoText('199');
  await phone.waitForText('199');
});

test('a read-only client navigates but changes nothing, and a single-pane client stays on its pane', async () => {
  const fixture = await startTuiFixture();
  const { paneId, readInput } = await fixture.startInputRecorder();
  await fixture.openWorkspace('echo elsewhere; exec cat', 'other');
  const before = await fixture.getPane(paneId);

  const readOnlyClient = await fixture.attachTerminal({}, 'attach', '--read-only');
  readOnlyClient.type(`no${PREFIX}v${PREFIX})`);
  await readOnlyClient.waitForText('elsewhere');
  expect(await fixture.listPanes()).toHaveLength(2);
  expect(await fixture.getPane(paneId)).toMatchObject({ cols: before.cols, focused: true });

  const singlePaneClient = await fixture.attachTerminal({ cols: 90 }, 'terminal', 'attach', paneId);
  singlePaneClient.type(`${PREFIX})yes`);
  await expect.poll(readInput).toBe('yes');
  expect((await fixture.getPane(paneId)).cols).toBe(90);
  await fixture.call('pane.close', { pane_id: paneId });
  expect(await singlePaneClient.exited).toBe(0);
});

test('every dialog renders at every terminal size without a crash', async () => {
  const fixture = await startTuiFixture();
  const paneId = await fixture.openWorkspace();
  await fixture.call('pane.report_agent', { pane_id: paneId, source: 'test', agent: 'mock', state: 'blocked' });
  const terminal = await fixture.attachTerminal();
  for (const [index, [cols, rows]] of [
    [1, 1],
    [2, 4],
    [9, 5],
    [45, 20],
    [300, 3],
  ].entries()) {
    terminal.resize(Math.max(cols, 2), rows);
    await expect.poll(async () => (await fixture.getPane(paneId)).rows).toBe(rows < 4 ? rows : rows - 2);
    // The round trip after each key lets the dialog render before the next dialog replaces it.
    for (const key of ['?', 'i', ':', 'x', 'P', 'b', 'b']) {
      terminal.typePrefixed(key);
      await fixture.getPane(paneId);
    }
    terminal.type(`${PREFIX}P\x15size${index}\r`);
    await expect.poll(async () => (await fixture.getPane(paneId)).label).toBe(`size${index}`);
  }
  terminal.typePrefixed('d');
  expect(await terminal.exited).toBe(0);
});
