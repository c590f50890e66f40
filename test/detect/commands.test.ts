import { execFileSync } from 'node:child_process';
import { existsSync, lstatSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'smol-toml';
import { describe, expect, onTestFinished, test } from 'vitest';
import { buildHookCommand } from '../../src/cli/commands/integration/hook-events.ts';
import {
  buildHermesPlugin,
  buildOpencodePlugin,
  buildPiExtension,
  buildTuiPlugin,
} from '../../src/cli/commands/integration/plugins.ts';
import { findSystemProgram } from '../../src/host/process/spawn.ts';
import { createScratchHome, runCovey, startSession } from '../support/session.ts';
import { CLAUDE_BUSY, CLAUDE_IDLE, CLAUDE_PERMISSION_DIALOG, catalog, RECORDING_DIRECTORY } from './support.ts';

function createUser() {
  const { home, env, writeFile } = createScratchHome();
  onTestFinished(() => rmSync(home, { recursive: true }));
  return {
    home,
    write: writeFile,
    execCovey: (...args) => runCovey(env, args),
    readHomeFile: (path) => readFileSync(join(home, path), 'utf8'),
  };
}

test('agent replay prints each change, and explains the status at a given time', async () => {
  const { execCovey, write } = createUser();
  const file = join(RECORDING_DIRECTORY, 'claude/shell-deny-100x30.cast.gz');
  const changes = (await execCovey('agent', 'replay', '--json', file)).stdout.trim().split('\n').map(JSON.parse);
  expect(changes.map(({ state }) => state).slice(0, 4)).toEqual(['idle', 'working', 'blocked', 'idle']);
  const explanation = JSON.parse((await execCovey('agent', 'replay', file, '--at', `${changes[2].t + 0.5}`)).stdout);
  expect(explanation).toMatchObject({ state: 'blocked', matched_rule: { id: 'permission' } });
  const truncatedPath = write('torn.cast', '\ufeff{"version":2,"width":9,"height":9}\r\n\r\n[1,"o"');
  expect(await execCovey('agent', 'replay', truncatedPath)).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('torn.cast:3: expected an event'),
  });
  expect((await execCovey('agent', 'replay', file, '--agent', 'nobody')).stderr).toContain('no manifest describes');
});

test('agent explain evaluates a saved screen, and manifest check reports an error', async () => {
  const { execCovey, write } = createUser();
  const { stdout } = await execCovey(
    'agent',
    'explain',
    '--file',
    write('screen', CLAUDE_PERMISSION_DIALOG.join('\n')),
    '--agent',
    'claude',
  );
  expect(stdout).toMatch(/^agent: claude\nstate: blocked\n.*\nrule: permission .*row 4: {2}Do you want to proceed\?/s);
  write('.config/covey/manifests/good.toml', 'id = "good"\nextends = "pi"');
  write('.config/covey/manifests/bad.toml', 'id = "bad"\ntitel = "Bad"');
  expect(await execCovey('manifest', 'check')).toMatchObject({
    code: 1,
    stdout: expect.stringContaining('good.toml: ok'),
    stderr: expect.stringContaining('bad.toml:2: unknown key "titel"'),
  });
});

describe('integration', () => {
  test("installing preserves the user's settings and hooks, through a symlink, and uninstalling restores them", async () => {
    const { execCovey, write, readHomeFile, home } = createUser();
    const userSettings = {
      model: 'opus',
      hooks: { SessionStart: [{ hooks: [{ type: 'command', command: 'mine' }] }] },
      z: [1],
    };
    const originalText = `${JSON.stringify(userSettings, null, '\t')}\n`;
    write('.claude/other', '');
    symlinkSync(write('dotfiles.json', originalText), join(home, '.claude/settings.json'));
    expect((await execCovey('integration', 'install', 'claude-code')).stdout).toContain('claude: installed');
    const installedText = readHomeFile('dotfiles.json');
    expect(JSON.parse(installedText)).toMatchObject({
      ...userSettings,
      hooks: { SessionStart: [userSettings.hooks.SessionStart[0], {}] },
    });
    await execCovey('integration', 'install', 'claude');
    expect(readHomeFile('dotfiles.json')).toBe(installedText);
    write('dotfiles.json', installedText.replace('--at', '--then'));
    expect((await execCovey('integration', 'status')).stdout).toMatch(/^claude: outdated.*\ncodex: not installed/);
    await execCovey('integration', 'uninstall', 'claude');
    expect([readHomeFile('dotfiles.json'), lstatSync(join(home, '.claude/settings.json')).isSymbolicLink()]).toEqual([
      originalText,
      true,
    ]);
  });

  test('a TOML file retains its comments and existing hooks', async () => {
    const { execCovey, write, readHomeFile } = createUser();
    const originalText = '# mine\r\nmodel = "k"\r\n\r\n[[hooks]]\r\nevent = "Stop"\r\ncommand = "mine"\r\n';
    write('.kimi-code/config.toml', originalText);
    await execCovey('integration', 'install', 'kimi');
    expect(parse(readHomeFile('.kimi-code/config.toml')).hooks.filter(({ event }) => event === 'Stop')).toHaveLength(2);
    await execCovey('integration', 'uninstall', 'kimi');
    expect(readHomeFile('.kimi-code/config.toml')).toBe(originalText);
  });

  test.each([
    ['codex', '.codex/hooks.json', '{"hooks": {'],
    ['claude', '.claude/settings.json', '{"hooks": []}'],
    ['kimi', '.kimi-code/config.toml', 'hooks = 3\n'],
    ['hermes', '.hermes/plugins/covey/__init__.py', 'print("mine")'],
  ])('%s: a file that cannot be changed safely is reported and left unmodified', async (kind, path, text) => {
    const { execCovey, write, readHomeFile, home } = createUser();
    write(path, text);
    expect(await execCovey('integration', 'install', kind)).toMatchObject({
      code: 1,
      stderr: expect.stringContaining(path),
    });
    expect([readHomeFile(path), existsSync(join(home, '.hermes/plugins/covey/plugin.yaml'))]).toEqual([text, false]);
  });

  test('a hook succeeds without output outside a pane, and with no server or no covey', () => {
    for (const env of [{}, { COVEY_PANE_ID: 'w1:p1' }]) {
      const options = { env: { ...env, PATH: '/usr/bin:/bin' }, input: 'not JSON', encoding: 'utf8' };
      expect(execFileSync('/bin/sh', ['-c', `${buildHookCommand('claude', 'SessionStart')} 2>&1`], options)).toBe('');
    }
  });

  async function runInPane(kind, files, command) {
    const session = await startSession({ files });
    const id = await session.createPane({ command: ['sh', '-c', command], env: { COVEY_AGENT: kind } });
    return (fields) => expect.poll(() => session.getPane(id)).toMatchObject(fields);
  }

  test('a hook reports the state and the conversation', async () => {
    const waitForPaneFields = await runInPane(
      'kimi',
      {},
      `echo '{"session_id":"abc"}' | ${buildHookCommand('kimi', 'PermissionRequest')}; cat`,
    );
    await waitForPaneFields({
      state: 'blocked',
      reason: 'permission',
      agent_session: { source: 'covey:kimi', value: 'abc' },
    });
  });

  const buildHostScript = (body) => `import * as plugin from './plugin.mjs';\n${body}\nprocess.stdin.resume();`;

  test("Pi's extension reports a dialog within a run", async () => {
    const hostScript = buildHostScript(`const on = {};
      plugin.default({ on: (name, handle) => (on[name] = handle) });
      const ctx = { hasUI: true, sessionManager: { getSessionId: () => 'abc' } };
      for (const name of ['session_start', 'agent_start', 'ui_prompt_start']) on[name]({ title: 'Sure?' }, ctx);
      on.agent_settled({}, { hasUI: false });`);
    const waitForPaneFields = await runInPane(
      'pi',
      { 'plugin.mjs': buildPiExtension('pi', catalog.find('pi').integration), 'host.mjs': hostScript },
      'node host.mjs',
    );
    await waitForPaneFields({ state: 'blocked', message: 'Sure?', agent_session: { value: 'abc' } });
  });

  test("OpenCode's plugin stays active while a sub-agent runs, and reports only the main conversation", async () => {
    const hostScript = buildHostScript(`const { event } = await plugin.default.server();
      const status = (sessionID, type) => event({ event: { type: 'session.status', properties: { sessionID, status: { type } } } });
      event({ event: { type: 'session.created', properties: { info: { id: 'child', parentID: 'main' } } } });
      status('main', 'busy'), status('child', 'busy'), status('main', 'idle');
      event({ event: { type: 'question.asked', properties: { id: 1, sessionID: 'child' } } });`);
    const waitForPaneFields = await runInPane(
      'opencode',
      { 'plugin.mjs': buildOpencodePlugin('opencode'), 'host.mjs': hostScript },
      'node host.mjs',
    );
    await waitForPaneFields({ state: 'blocked', reason: 'question', agent_session: { value: 'main' } });
  });

  test("OpenCode 2's plugin reports the displayed conversation, including a sub-agent's request", async () => {
    const hostScript =
      buildHostScript(`const requestsOf = (owner) => ({ list: (id) => (id === owner ? [{}] : undefined) });
      const session = { get: () => ({}), root: () => 'main', family: () => ['child'], status: () => 'running', permission: requestsOf('other'), form: requestsOf('child') };
      plugin.default.setup({ data: { session }, ui: { router: { current: () => ({ type: 'session', sessionID: 'child' }) } } });`);
    const files = {
      'plugin.mjs': buildTuiPlugin('opencode'),
      'host.mjs': hostScript,
      'node_modules/solid-js/index.js': 'exports.createEffect = exports.createRoot = (run) => run();',
    };
    const waitForPaneFields = await runInPane('opencode', files, 'node host.mjs');
    await waitForPaneFields({ state: 'blocked', reason: 'question', agent_session: { value: 'main' } });
    expect(catalog.isDaemonCommand('/usr/lib/node_modules/@opencode/cli/bin/opencode.exe serve --service')).toBe(true);
  });

  test.skipIf(!findSystemProgram('python3'))("Hermes's plugin reports an approval (needs python3)", async () => {
    const hostScript = `import plugin, types\nhooks = {}\nplugin.register(types.SimpleNamespace(register_hook=hooks.__setitem__))
hooks["pre_llm_call"](session_id="abc", model="m")\nhooks["pre_approval_request"](command="rm")\ninput()`;
    const command = `${findSystemProgram('python3')} host.py`;
    const waitForPaneFields = await runInPane(
      'hermes',
      { 'plugin.py': buildHermesPlugin('hermes'), 'host.py': hostScript },
      command,
    );
    await waitForPaneFields({ state: 'blocked', reason: 'permission', agent_session: { value: 'abc' } });
  });
});

test('a live pane handles a named agent, a stale hook, a reloaded manifest and a password prompt', async () => {
  const screens = { busy: CLAUDE_BUSY, asks: CLAUDE_PERMISSION_DIALOG, idle: CLAUDE_IDLE };
  const files = Object.fromEntries(Object.entries(screens).map(([name, lines]) => [name, lines.join('\n')]));
  const { call, createPane, getPane, writeFile } = await startSession({
    files: { ...files, '.config/covey/manifests/.keep': '' },
  });
  const pane_id = await createPane();
  const typeLine = (text) => call('pane.send_input', { pane_id, text, keys: ['enter'] });
  const waitForPaneFields = (fields) => expect.poll(() => getPane(pane_id)).toMatchObject(fields);
  await typeLine(
    `echo | COVEY_AGENT=claude sh -c 'while read name; do printf "\\033[H\\033[2J"; cat $name; done </dev/tty'`,
  );
  await waitForPaneFields({ agent: 'claude' });
  await typeLine('busy');
  await waitForPaneFields({ state: 'working' });
  await typeLine('asks');
  await waitForPaneFields({ state: 'blocked', message: 'Do you want to proceed? · Bash command · rm -r build' });
  await call('pane.report_agent', { pane_id, source: 'hook', agent: 'claude', state: 'blocked' });
  await typeLine('idle');
  await waitForPaneFields({ agent_status: 'done' });
  writeFile(
    '.config/covey/manifests/claude.toml',
    'id = "claude"\n[[rules]]\nid = "all"\nstate = "working"\ncontains = ["shortcuts"]',
  );
  await waitForPaneFields({ state: 'working' });
  await call('pane.send_keys', { pane_id, keys: ['ctrl+c'] });
  await waitForPaneFields({ state: 'unknown' });
  await typeLine(`sh -c 'printf "Password: "; read secret'`);
  await waitForPaneFields({ state: 'blocked', reason: 'auth' });
});
