import { expect, test } from 'vitest';
import { startTuiFixture } from './fixture.ts';

const MANIFEST = String.raw`id = "demo"
name = "Demo"
version = "1"
min_herdr_version = "0.9.0"
panes = [{ id = "broken", title = "Picker", placement = "popup", command = ["sh", "-c", "echo no fzf here; exit 3"] }]
actions = [
  { id = "setup", title = "Set up", command = ["sh", "-c", "cat keys.toml >>\"$HERDR_CONFIG_PATH\" && herdr config check"] },
  { id = "open", title = "Open", command = ["herdr", "plugin", "pane", "open", "--plugin", "demo", "--entrypoint", "broken"] },
  { id = "fail", title = "Fail", command = ["sh", "-c", "echo no token >&2; exit 4"] },
]`;
const formatKeyCommand = (key, command) =>
  `[[keys.command]]\nkey = "${key}"\ntype = "plugin_action"\ncommand = "${command}"\ndescription = "Run ${command}"\n`;

test("ranges, a second prefix and a plugin's keys take effect, and a plugin's failures are shown", async () => {
  const fixture = await startTuiFixture();
  const { call, writeFile } = fixture;
  writeFile(
    '.config/covey/config.toml',
    '[keys]\npreset = "tmux"\nprefix = ["ctrl+b", "ctrl+a"]\nswitch_workspace = "alt+1..9"\nmove_tab_next = "prefix+."',
  );
  writeFile(
    '.config/herdr/config.toml',
    `[keys]\nprefix = "f1"\n${formatKeyCommand('prefix+Y', 'demo.fail')}${formatKeyCommand('prefix+L', 'absent.run')}`,
  );
  writeFile('demo/keys.toml', formatKeyCommand('prefix+y', 'demo.open'));
  const firstPaneId = await fixture.openWorkspace('seq -f row-%g 300; exec cat', 'first');
  await fixture.openWorkspace('echo in-second; exec cat', 'second');
  const terminal = await fixture.attachTerminal();
  terminal.type('\x1b2');
  await terminal.waitForText('in-second');
  terminal.type('\x01L');
  await terminal.waitForText('row-300');
  await call('pane.scroll', { pane_id: firstPaneId, offset_from_bottom: 200 });
  await terminal.waitForText('row-100');
  await call('tab.create', { workspace_id: 'w1' });
  await terminal.waitForText(/ 2 /);

  await call('plugin.link', { path: writeFile('demo/herdr-plugin.toml', MANIFEST) });
  await call('plugin.action.invoke', { action_id: 'setup' });
  await expect
    .poll(async () => (await call('plugin.log.list')).logs)
    .toMatchObject([{ status: 'succeeded', stdout: 'config: ok\n' }]);
  terminal.typePrefixed('?');
  terminal.type(' '.repeat(20));
  await terminal.waitForText(/Run demo\.open[\s\S]*Run demo\.fail/);
  terminal.typePrefixed('y');
  await terminal.waitForText(/Picker failed[\s\S]*exit code 3: no fzf here/);
  terminal.typePrefixed('Y');
  await terminal.waitForText(/demo\.fail failed[\s\S]*exit code 4: no token/);
  terminal.typePrefixed('.');
  await expect
    .poll(async () => (await call('tab.list', { workspace_id: 'w1' })).tabs.map(({ tab_id }) => tab_id))
    .toEqual(['w1:t2', 'w1:t1']);
});
