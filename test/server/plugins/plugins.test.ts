import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { expect, test } from 'vitest';
import { startMock } from '../../support/agents.ts';
import { COVEY, createScratchHome, getErrorCode, runCovey, startSession } from '../../support/session.ts';
import { attachClient, openTerminal } from '../../support/terminal.ts';

const buildManifestHeader = (id) => `id = "${id}"\nname = "${id}"\nversion = "1"\nmin_herdr_version = "0.7.10"\n`;
const buildManifestEntry = (table, fields, script) =>
  `[[${table}]]\n${Object.entries({ ...fields, command: ['sh', '-c', script] })
    .map(([key, value]) => `${key} = ${JSON.stringify(value)}`)
    .join('\n')}\n`;
const buildActionEntry = (id, script) => buildManifestEntry('actions', { id, title: `Do ${id}` }, script);

async function startSessionWithPlugin(manifest, options = {}) {
  const session = await startSession({
    ...options,
    files: { 'one/herdr-plugin.toml': buildManifestHeader('one') + manifest },
  });
  await session.call('plugin.link', { path: `${session.home}/one` });
  const listFinishedLogs = async () =>
    (await session.call('plugin.log.list')).logs.filter(({ status }) => status !== 'running');
  return { ...session, listFinishedLogs };
}

test('an action and a hook run in the plugin directory, with the context in variables', async () => {
  const hook = buildManifestEntry(
    'events',
    { on: 'tab.renamed' },
    'echo "$HERDR_PLUGIN_EVENT $HERDR_TAB_ID"; printenv HERDR_PLUGIN_EVENT_JSON',
  );
  const { call, createPane, listFinishedLogs, home } = await startSessionWithPlugin(
    buildActionEntry('env', 'pwd; printenv HERDR_PLUGIN_CONTEXT_JSON; test -d "$HERDR_PLUGIN_STATE_DIR"') + hook,
  );
  await createPane({ label: 'shop' });
  await call('plugin.action.invoke', { action_id: 'one.env' });
  await call('tab.rename', { tab_id: 'w1:t1', label: '$(id)' });
  await expect.poll(listFinishedLogs).toMatchObject([
    {
      status: 'succeeded',
      stdout: expect.stringMatching(`^${home}/one\n.*"workspace_label":"shop".*"focused_pane_id":"w1:p1"`),
    },
    { event: 'tab.renamed', stdout: expect.stringMatching(/^tab.renamed w1:t1\n{"event":"tab_renamed".*"\$\(id\)"/) },
  ]);
  await call('plugin.disable', { plugin_id: 'one' });
  expect(await getErrorCode(call('plugin.action.invoke', { action_id: 'env' }))).toBe('plugin_disabled');
  expect(await getErrorCode(call('plugin.action.invoke', { action_id: 'none' }))).toBe('plugin_action_not_found');
});

test("HERDR_BIN_PATH prints Herdr's version", async () => {
  const { call, listFinishedLogs } = await startSessionWithPlugin(
    buildActionEntry('version', '"$HERDR_BIN_PATH" --version'),
  );
  await call('plugin.action.invoke', { action_id: 'version' });
  await expect.poll(listFinishedLogs).toMatchObject([{ stdout: 'herdr 0.9.5\n' }]);
});

test('a plugin that hangs, writes unbounded output or crashes does not affect other plugins', async () => {
  const { call, writeFile, home, listFinishedLogs } = await startSessionWithPlugin(
    buildActionEntry('hang', 'sleep 600') +
      buildActionEntry('flood', 'yes') +
      buildActionEntry('crash', 'kill -SEGV $$'),
  );
  writeFile('two/herdr-plugin.toml', buildManifestHeader('two') + buildActionEntry('fine', 'echo fine'));
  await call('plugin.link', { path: `${home}/two` });
  for (const action_id of ['crash', 'flood', ...Array(35).fill('hang'), 'fine'])
    await call('plugin.action.invoke', { action_id });
  await expect.poll(listFinishedLogs).toMatchObject([{ error: 'ended by SIGSEGV' }, { stdout: 'fine\n' }]);
  await call('plugin.unlink', { plugin_id: 'one' });
  await expect.poll(listFinishedLogs).toHaveLength(38);
  expect((await listFinishedLogs())[1].stdout.length).toBeLessThanOrEqual(64 * 1024);
  expect((await listFinishedLogs())[1].stdout).toMatch(/\[truncated: the output exceeded 65536 bytes\]$/);
});

test('closing an overlay restores the focus and zoom', async () => {
  const { call, createPane } = await startSessionWithPlugin(
    buildManifestEntry('panes', { id: 'top', title: 'Top' }, 'read line'),
  );
  const pane_id = await createPane({ command: ['cat'] });
  await call('pane.split', { command: ['cat'] });
  await call('pane.zoom', { pane_id });
  const { plugin_pane } = await call('plugin.pane.open', { plugin_id: 'one', entrypoint: 'top' });
  expect(plugin_pane.pane).toMatchObject({ label: 'Top', focused: true, cols: 120 });
  expect(await getErrorCode(call('plugin.pane.close', { pane_id }))).toBe('plugin_pane_not_found');
  await call('plugin.pane.close', { pane_id: plugin_pane.pane.pane_id });
  expect((await call('pane.layout')).layout).toMatchObject({ zoomed: true, focused_pane_id: pane_id });
});

test('the example works from the palette and a key, and a link handler from a click', async () => {
  const config = '[[keys.command]]\nkey = "prefix+y"\ntype = "plugin_action"\ncommand = "example.waiting-log.show"\n';
  const handler = '[[link_handlers]]\nid = "h"\ntitle = "H"\npattern = "^https://example"\naction = "open"\n';
  const session = await startSessionWithPlugin(
    buildActionEntry('open', 'printenv HERDR_PLUGIN_CLICKED_URL') + handler,
    { config },
  );
  await session.runCli(['plugin', 'link', resolve(import.meta.dirname, '../../../examples/plugins/waiting-log')]);
  await session.createPane({ command: ['sh', '-c', 'echo see https://example.com/a.; cat'] });
  await startMock(session, ['--trust']);
  await expect
    .poll(() => readFileSync(`${session.home}/.local/state/covey/plugins/example.waiting-log/waits`, 'utf8'))
    .toContain('trust');
  const terminal = await attachClient({ env: session.env, cols: 140 });
  terminal.typePrefixed(':who has waited\r');
  await terminal.waitForText(/w2:p1 +mock +Do you trust[^$]*Enter closes/);
  terminal.type('\r');
  await terminal.waitForNoText('Enter closes');
  terminal.typePrefixed('y');
  await terminal.waitForText('Enter closes');
  terminal.typePrefixed('x');
  await terminal.waitForNoText('Enter closes');
  terminal.sendMouse(16, await terminal.findText('example.com'));
  await expect.poll(async () => (await session.listFinishedLogs()).at(-1).stdout).toBe('https://example.com/a\n');
});

test('install lists the commands that will run and asks for confirmation; startup hooks run when the server starts', async () => {
  const { home, writeFile, env } = createScratchHome();
  writeFile(
    '.gitconfig',
    `[url "${home}/hub/"]\ninsteadOf = https://github.com/\n[user]\nname = Test\nemail = test@example.com\n`,
  );
  writeFile(
    'hub/me/repo.git/sub/herdr-plugin.toml',
    buildManifestHeader('far') +
      buildManifestEntry('build', {}, 'touch "$HOME/built"') +
      buildManifestEntry('startup', {}, 'touch "$HOME/started"'),
  );
  execFileSync('sh', ['-c', 'git init -q && git add . && git commit -qm first'], {
    env,
    cwd: `${home}/hub/me/repo.git`,
  });
  const runCli = (...args) => runCovey(env, args);
  const unconfirmedInstall = await runCli('plugin', 'install', 'me/repo/sub');
  expect([unconfirmedInstall.code, unconfirmedInstall.stdout, existsSync(`${home}/built`)]).toEqual([
    1,
    expect.stringContaining('to build it: sh -c'),
    false,
  ]);
  const terminal = openTerminal([COVEY, 'plugin', 'install', 'me/repo/sub'], { env });
  await terminal.waitForText('Install it?');
  terminal.type('y\r');
  expect([await terminal.exited, existsSync(`${home}/built`)]).toEqual([0, true]);

  const session = await startSession({ env: { XDG_CONFIG_HOME: `${home}/.config` } });
  await expect.poll(() => existsSync(`${session.home}/started`)).toBe(true);
  expect((await runCli('plugin', 'uninstall', 'far')).code).toBe(0);
  expect(readdirSync(`${home}/.local/state/covey/plugin-checkouts`)).toEqual([]);
});

test('an invalid manifest or registry is reported, and the registry is never overwritten', async () => {
  const { call, writeFile, home } = await startSession();
  const linkPlugin = (text) => call('plugin.link', { path: writeFile('p/herdr-plugin.toml', text) });
  await expect(
    linkPlugin(`${buildManifestHeader('p')}[[actions]]\nid = "a"\ntitle = "A"\ncommand = "ls"\n`),
  ).rejects.toThrow(/herdr-plugin.toml:8: .*command must be a list/);
  expect(await getErrorCode(linkPlugin(buildManifestHeader('p').replace('0.7.10', '0.10.0')))).toBe(
    'plugin_requires_newer_herdr',
  );
  expect(await getErrorCode(linkPlugin(buildManifestHeader('..')))).toBe('invalid_plugin_manifest');
  expect(
    (
      await linkPlugin(
        `\ufeff${buildManifestHeader('p')}${buildManifestEntry('events', { on: 'nope' }, 'true')}`.replaceAll(
          '\n',
          '\r\n',
        ),
      )
    ).plugin.warnings,
  ).toHaveLength(1);
  writeFile('.config/covey/plugins.json', '{"version":2}');
  await expect(linkPlugin(buildManifestHeader('p'))).rejects.toThrow('newer covey');
  expect(readFileSync(`${home}/.config/covey/plugins.json`, 'utf8')).toBe('{"version":2}');
});
