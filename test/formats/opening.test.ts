/** The files of each release, opened by the real server and command line. */
import { cpSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { parseJson, stringifyJson } from '../../src/base/schema.ts';
import { BridgeRequestSchema, GreetingSchema } from '../../src/protocol/bridge-format.ts';
import { installSession, openFixture, RELEASES, relocatePaths } from './fixtures.ts';
import { createUser } from './user.ts';

const pickKeys = (objects, keys) => objects.map((object) => Object.fromEntries(keys.map((key) => [key, object[key]])));

describe.each(RELEASES)('%s', (release) => {
  const fixture = openFixture(release);

  test('after a reboot, the layout, screens, offers and parked agent are restored', async () => {
    const user = createUser();
    user.write('.bashrc', "PS1='$ '\nunset HISTFILE\nexport ANTHROPIC_API_KEY=sk-ant-fixture-123456\n");
    mkdirSync(join(user.home, 'shop-fix'));
    installSession(fixture, user.home, user.sessionDirectory);
    const call = await user.startServer();
    const expected = relocatePaths(fixture.expected.snapshot, user.home);
    const { snapshot } = await call('session.snapshot');
    const comparedKeys = {
      workspaces: ['workspace_id', 'label', 'cwd', 'active_tab_id', 'profile', 'worktree', 'changed_lines'],
      tabs: ['tab_id', 'label', 'number', 'active_pane_id'],
      panes: ['pane_id', 'terminal_id', 'label', 'cwd', 'muted', 'cols', 'rows', 'focused'],
    };
    for (const [list, keys] of Object.entries(comparedKeys)) {
      expect(pickKeys(snapshot[list], keys)).toEqual(pickKeys(expected[list], keys));
    }
    expect(snapshot.layouts).toEqual(expected.layouts);
    expect(snapshot.seq).toBeGreaterThanOrEqual(expected.seq);
    expect((await call('server.health')).problems).toEqual([]);

    const getPane = async ({ pane_id }) => (await call('pane.get', { pane_id })).pane;
    const readText = async ({ pane_id }) =>
      (await call('pane.read', { pane_id, source: 'recent_unwrapped', lines: 1000 })).read.text;
    const [shell, , server, moved] = fixture.findPanes('api');
    expect(await getPane({ pane_id: 'w5:p1' })).toMatchObject({ terminal_id: moved.terminal_id });
    expect(await getPane(server)).toMatchObject({ label: 'server', on_offer: 'sleep 12345' });
    expect(await readText(shell)).toMatch(/^ran$.*was not given DB_PASSWORD/ms);
    const command = 'echo "$FLAVOUR/$DB_PASSWORD"';
    expect((await call('pane.run', { pane_id: shell.pane_id, command, wait: true })).output).toBe('mint/\n');
    await expect
      .poll(() => getPane(fixture.findPanes('parked')[0]))
      .toMatchObject({
        parked: 'claude',
        name: 'parked',
        on_offer: expect.stringMatching(/ claude --resume talk-1 --model opus$/),
      });
    await expect.poll(() => readText(fixture.findPanes('finished')[0])).toContain('its conversation is not known');
    const history = Array.from({ length: 700 }, (_, index) => `line ${index} ${'.'.repeat(40)}`).join('\n');
    expect(await readText(fixture.findPanes('screen')[0])).toContain(`red 漢字 e\u0301 link\n${history}\nwrapped `);
  });

  test("tmux's state and buffers", async () => {
    const user = createUser();
    installSession(fixture, user.home, user.sessionDirectory);
    const call = await user.startServer();
    for (const note of relocatePaths(fixture.findNotes(''), user.home)) await call('note.set', note);
    const runTmux = (...args) => user.runCli(['tmux', '-S', 'fixture', ...args]);
    const format = '#{session_name} #{window_name} #{pane_id} #{@owner} #{@window} #{@pane} #{pane_start_command}';
    expect(await runTmux('list-panes', '-a', '-F', format)).toBe('build make %0 ci 1 2 cat\n');
    expect(await runTmux('show-options', '-gv', 'history-limit')).toBe('500\n');
    expect(await runTmux('show-environment', '-g', 'REGION')).toBe('REGION=north\n');
    expect(await runTmux('show-buffer', '-b', 'clip')).toBe('copied');
    await runTmux('wait-for', 'ready');
    await runTmux('wait-for', '-U', 'mutex');
  });

  test('queues have the status that the release reported', async () => {
    const user = createUser();
    const cwd = join(user.home, 'queue');
    cpSync(fixture.getPath('queue'), cwd, { recursive: true });
    for (const [name, expected] of Object.entries(relocatePaths(fixture.expected.queues, user.home))) {
      const status = JSON.parse(await user.runCli(['queue', 'status', name, '--json'], { cwd }));
      // A breaker closes with time.
      expect({ ...status, open_breakers: [] }).toEqual({
        ...expected,
        counts: { blocked: 0, ...expected.counts },
        open_breakers: [],
      });
      expect(status.counts.done).toBeGreaterThan(0);
    }
  });

  test('the plugin registry is listed, and rewritten byte for byte', async () => {
    const user = createUser();
    const stored = fixture.readText('plugins.json');
    const path = user.write('.config/covey/plugins.json', stored);
    const [{ id, root, source }] = JSON.parse(stored).plugins;
    const { plugins } = JSON.parse(await user.runCli('plugin list --json')).result;
    expect(plugins).toMatchObject([{ plugin_id: id, plugin_root: root, enabled: false, source }]);
    writeFileSync(path, stored.replace('"enabled": false', '"enabled": true'));
    await user.runCli(['plugin', 'disable', id]);
    expect(readFileSync(path, 'utf8')).toBe(stored);
  });

  test('web links stay the same', async () => {
    const user = createUser();
    installSession(fixture, user.home, user.sessionDirectory);
    expect([await user.runCli('web link'), await user.runCli('web link --read-only')]).toEqual(
      fixture.expected.webLinks,
    );
  });
});

test("a bridge's request and greeting have the keys of wire version 1", () => {
  const request = '{"words":["ls"],"terminals":[1],"session":"a","socket":"/s","start":true,"target":"w1:p1"}';
  const greeting =
    '{"build":{"version":"0.1.0","wire":1},"home":"/h","now_ms":1,"ssh_agent":"/a","pane_id":"w1:p1",' +
    '"error":{"code":"c","message":"m","hint":"h"}}';
  expect(stringifyJson(BridgeRequestSchema, parseJson(BridgeRequestSchema, request, 'request'))).toBe(request);
  expect(stringifyJson(GreetingSchema, parseJson(GreetingSchema, greeting, 'greeting'))).toBe(greeting);
});
