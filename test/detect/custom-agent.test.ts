import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { runCovey, startSession } from '../support/session.ts';
import { catalog, createCatalog } from './support.ts';

const HOST_KEYS = ['child_variables', 'title_spinner', 'daemon', 'config_directory', 'integration'];
// The id contains a space to test quoting in the hook's shell command.
const MANIFEST = `id = "robot two"
child_variables = ["ROBOT_*_ID"]
title_spinner = "🌑🌒"
daemon = 'robot-daemon$'
[config_directory]
path = ".robot"
variable = "ROBOT_HOME"
profile_subdirectory = "robot"
skills = "abilities"
[integration]
format = "json_commands"
path = "hooks.json"
id_keys = ["thread"]
events = { "tool.ask" = { state = "blocked", reason = "permission" } }
`;

const startRobotSession = (options) =>
  startSession({ ...options, files: { '.config/covey/manifests/robot.toml': MANIFEST } });
const readText = (session, path) => readFileSync(join(session.home, path), 'utf8');

function isRunning(pid) {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}

test("a user's manifest scrubs variables, gets a profile directory and strips its title spinner", async () => {
  const session = await startRobotSession({
    config: '[[profile]]\nname = "work"\nallow_env = ["ROBOT_*"]',
    env: { ROBOT_RUN_ID: '1', ROBOT_MODEL: 'small', NO_COLOR: '1' },
  });
  const command = ['sh', '-c', "env | grep -E '^(ROBOT_|NO_COLOR)' | sort >env.txt; cat"];
  await session.createPane({ profile: 'work', command });
  const directory = join(session.home, '.config/covey/profiles/work/robot');
  await expect.poll(() => readText(session, 'env.txt')).toBe(`ROBOT_HOME=${directory}\nROBOT_MODEL=small\n`);
  expect(existsSync(directory)).toBe(true);
  const titledPaneId = await session.createPane({ command: ['sh', '-c', "printf '\\033]0;🌒 Build\\007'; cat"] });
  await expect.poll(() => session.getPane(titledPaneId)).toMatchObject({ terminal_title_stripped: 'Build' });
});

test("a user's manifest keeps its daemon running when the pane closes", async () => {
  const session = await startRobotSession();
  session.writeFile(
    'spawn.cjs',
    `const pids = ['robot-daemon', 'robot-job'].map((name) => require('node:child_process')
      .spawn(process.execPath, ['-e', 'setInterval(() => {}, 1000)', name], { detached: true, stdio: 'ignore' }).pid);
    require('node:fs').writeFileSync('pids.json', JSON.stringify(pids));
    process.stdin.resume();`,
  );
  const paneId = await session.createPane({ command: ['node', 'spawn.cjs'] });
  await expect.poll(() => JSON.parse(readText(session, 'pids.json'))).toHaveLength(2);
  const [daemonPid, jobPid] = JSON.parse(readText(session, 'pids.json'));
  onTestFinished(() => {
    for (const pid of [daemonPid, jobPid].filter(isRunning)) process.kill(pid);
  });
  await session.call('pane.close', { pane_id: paneId });
  await expect.poll(() => isRunning(jobPid), { timeout: 10_000 }).toBe(false);
  expect(isRunning(daemonPid)).toBe(true);
});

test("a user's manifest installs a skill and a hook that reports, and uninstalls the hook", async () => {
  const session = await startRobotSession();
  await runCovey(session.env, ['skill', 'install']);
  expect(readText(session, '.robot/abilities/covey/SKILL.md')).toContain('covey agent start');
  expect((await runCovey(session.env, ['integration', 'install', 'robot two'])).stdout).toContain(
    'robot two: installed',
  );
  const [{ command }] = JSON.parse(readText(session, '.robot/hooks.json'))['tool.ask'];
  const paneId = await session.createPane({
    command: ['sh', '-c', `echo '{"thread":"abc"}' | ${command}; cat`],
    env: { COVEY_AGENT: 'robot two' },
  });
  await expect
    .poll(() => session.getPane(paneId))
    .toMatchObject({ state: 'blocked', reason: 'permission', agent_session: { value: 'abc' } });
  await runCovey(session.env, ['integration', 'uninstall', 'robot two']);
  expect(existsSync(join(session.home, '.robot/hooks.json'))).toBe(false);
});

test.each(['claude', 'codex'])("extends inherits none of %s's processes or files", (parent) => {
  const fork = createCatalog(`id = "fork"\nextends = "${parent}"`).find('fork');
  expect(HOST_KEYS.filter((key) => key in fork)).toEqual([]);
  expect(fork.resume).toEqual(catalog.find(parent).resume);
});

test.each(['command = ["wrapper"]', 'extends = "claude"', '[[rules]]\nid = "a"\nstate = "idle"\ncontains = ["a"]'])(
  'an override keeps the built-in processes and files: %s',
  (text) => {
    const override = createCatalog(`id = "codex"\n${text}`).find('codex');
    expect(override.builtIn).toBe(false);
    for (const key of HOST_KEYS) expect(override[key]).toEqual(catalog.find('codex')[key]);
  },
);

test.each([
  ['"ROBOT_*_ID"', '"*"', ':2: child_variables[1]: must be a variable name'],
  ['robot-daemon$', '(', ':4: bad pattern'],
  ['variable = "ROBOT_HOME"', '', ':8: config_directory.profile_subdirectory: requires config_directory.variable'],
  ['subdirectory = "robot"', 'subdirectory = "gitconfig"', ':8: config_directory.profile_subdirectory: must not be'],
  ['"json_commands"', '"yaml"', ':11: integration.format'],
  ['"hooks.json"', '"../hooks.json"', ':12: integration.path: must be a relative path'],
  ['tool.ask', '$(date)', ':14: integration.events: an event name must be'],
])('replacing %s with %s is rejected', (validText, invalidText, expectedError) => {
  expect(createCatalog(MANIFEST.replace(validText, () => invalidText)).problems).toEqual([
    expect.stringContaining(expectedError),
  ]);
});

test.each([
  ['/opt/codex app-server daemon', true],
  ['codex app-server --listen unix:// --managed-daemon', true],
  ['codex app-server', false],
])('the built-in daemon pattern on "%s" gives %s', (commandLine, expected) => {
  expect(catalog.isDaemonCommand(commandLine)).toBe(expected);
});
