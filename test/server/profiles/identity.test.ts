import { existsSync, readFileSync, rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import { findExecutable } from '../../../src/host/process/spawn.ts';
import { getErrorCode, startSession } from '../../support/session.ts';

const config = '[[profile]]\nname = "work"\nallow_env = ["SHARED_*"]';
const env = { AWS_PROFILE: 'personal', KUBECONFIG: '/personal', ANTHROPIC_BASE_URL: 'personal', SHARED_A: 'server' };
const POSIX_STARTUP = `export GH_TOKEN=personal GH_CONFIG_DIR=/personal STAGE=personal SHARED_B=startup TOOLS=/usr
export XDG_DATA_HOME=/personal
export PATH="$PATH:/added"
alias greet='echo hello $TOOLS'
`;
const files = {
  '.bashrc': POSIX_STARTUP,
  '.profile': POSIX_STARTUP,
  '.exports': POSIX_STARTUP,
  '.zshenv': 'export FROM_ZSHENV=personal\nZDOTDIR=~/zsh',
  'zsh/.zshrc': POSIX_STARTUP,
  'zsh/.zlogin': 'export FROM_ZLOGIN=personal',
  '.config/fish/config.fish': `${POSIX_STARTUP}set -Ux UNIVERSAL personal`,
};
const DUMP_COMMAND = 'env >~/env.tmp; mv ~/env.tmp ~/env.txt';

async function expectProfileEnvironment({ home }) {
  await expect.poll(() => existsSync(`${home}/env.txt`)).toBe(true);
  const text = readFileSync(`${home}/env.txt`, 'utf8');
  expect(text).not.toMatch(/personal|COVEY_SAVED/);
  const directory = `${home}/.config/covey/profiles/work`;
  expect(text.split('\n')).toEqual(
    expect.arrayContaining([
      'STAGE=a b',
      'SHARED_A=server',
      `GH_CONFIG_DIR=${directory}/gh`,
      `KUBECONFIG=${directory}/kubeconfig`,
      `QWEN_HOME=${directory}/qwen`,
    ]),
  );
  return text;
}

for (const shell of ['bash', 'bash -l', 'zsh', 'zsh -l', 'fish', 'fish -l']) {
  const argv = shell.split(' ');
  test.skipIf(!findExecutable(argv[0]))(`the start-up files of ${shell} add no identity to a profile`, async () => {
    const session = await startSession({ config, env, files });
    const pane_id = await session.createPane({ profile: 'work', env: { STAGE: 'a b' }, command: argv });
    const command = `${DUMP_COMMAND}; greet "[$GH_TOKEN]"`;
    expect((await session.call('pane.run', { pane_id, command, wait: true })).output).toContain('hello /usr []');
    const text = await expectProfileEnvironment(session);
    expect(text).toMatch(/^PATH=.*:\/added/m);
    expect(text).toContain('SHARED_B=startup');
  });
}

test.each(['bash', 'sh'])('a command of a login %s has only the identity of the profile', async (shell) => {
  const session = await startSession({ config, env, files });
  await session.createPane({ profile: 'work', env: { STAGE: 'a b' }, command: [shell, '-lc', DUMP_COMMAND] });
  await expectProfileEnvironment(session);
});

for (const shell of ['bash -lc', 'zsh -lic']) {
  const isSupported = shell.startsWith('zsh') ? findExecutable('zsh') : existsSync('/proc/self');
  test.skipIf(!isSupported)(`a nested ${shell} keeps its caller's variables and adds no identity`, async () => {
    const session = await startSession({ config, env, files });
    await session.createPane({ profile: 'work', command: ['env', 'STAGE=a b', ...shell.split(' '), DUMP_COMMAND] });
    expect(await expectProfileEnvironment(session)).toContain('SHARED_B=startup');
  });
}

test("a workspace's key command has only the identity of the profile", async () => {
  const session = await startSession({ config, env });
  const pane_id = await session.createPane({ profile: 'work', env: { STAGE: 'a b' } });
  await session.call('workspace.bind_keys', { workspace_id: 'w1', keys: { 'ctrl+g': ['sh', '-c', DUMP_COMMAND] } });
  await session.call('workspace.run_key', { pane_id, key: 'ctrl+g' });
  await expectProfileEnvironment(session);
});

test('a shell whose variables cannot be reset is rejected in a profile', async () => {
  const session = await startSession({ config });
  expect(await getErrorCode(session.createPane({ profile: 'work', command: ['tcsh'] }))).toBe('unsupported_shell');
});

test.each([
  ['workspace create', `covey workspace create -- sh -c '${DUMP_COMMAND}'`],
  ['tmux new-session', `covey tmux new-session -d '${DUMP_COMMAND}'`],
  ['queue run', 'covey queue run ~/tasks.toml --detach'],
])("%s in a profile's pane keeps the profile and the workspace's variables", async (_, command) => {
  const tasks = `[[task]]\nid = "dump"\ncommand = "${DUMP_COMMAND}"`;
  const session = await startSession({ config, env, files: { 'tasks.toml': tasks } });
  const pane_id = await session.createPane({ profile: 'work', env: { STAGE: 'a b' } });
  expect(await session.call('pane.run', { pane_id, command, wait: true })).toMatchObject({ exit_code: 0 });
  await expectProfileEnvironment(session);
});

for (const [shell, line] of [
  ['bash', 'bash'],
  ['bash', 'exec bash'],
  ['bash', 'exec $SHELL -l'],
  ['bash', 'true && source ~/.bashrc'],
  ['bash', 'fish'],
  ['bash', '/bin/bash'],
  ['zsh', '/bin/bash'],
  ['bash', 'source ~/.exports'],
  ['zsh', '. ~/zsh/.zshrc'],
  ['fish', 'source ~/.config/fish/config.fish'],
]) {
  const isInstalled = findExecutable(shell) && (line !== 'fish' || findExecutable(line));
  test.skipIf(!isInstalled)(`"${line}" in ${shell} adds no identity and keeps exported variables`, async () => {
    const session = await startSession({ config, env: { ...env, SHELL: findExecutable('bash') }, files });
    const pane_id = await session.createPane({ profile: 'work', env: { STAGE: 'a b' }, command: [shell] });
    await session.call('pane.run', { pane_id, command: 'export GH_TOKEN=manual', wait: true });
    await session.call('pane.send_text', { pane_id, text: `${line}\n${DUMP_COMMAND}\n` });
    expect(await expectProfileEnvironment(session)).toContain('GH_TOKEN=manual');
  });
}

test('the bash launcher passes on exported functions and piped scripts', async () => {
  const session = await startSession({ config, env, files });
  const pane_id = await session.createPane({ profile: 'work', command: ['bash'] });
  const command = 'add() { echo sum$(($1 + 1)); }; export -f add; bash -c "add 1"; echo add 2 | bash';
  expect((await session.call('pane.run', { pane_id, command, wait: true })).output).toMatch(/sum2\s+sum3/);
});

test.each(['bash', 'zsh'].filter((shell) => findExecutable(shell)))(
  'source in %s passes only its arguments',
  async (shell) => {
    const session = await startSession({ config, env, files: { ...files, script: 'typeset seen="$seen($#:$1)"' } });
    const pane_id = await session.createPane({ profile: 'work', command: [shell] });
    const command = 'source ~/script; . ~/script a; echo "$seen"';
    expect((await session.call('pane.run', { pane_id, command, wait: true })).output).toContain('(0:)(1:a)');
  },
);

test.each(['workspace.created', 'workspace.closed'])('a plugin hook for %s has the profile', async (event) => {
  const manifest = `id = "dump"\nname = "dump"\nversion = "1.0.0"\nmin_herdr_version = "0.1.0"\n[[events]]\non = "${event}"
command = ["sh", "-c", '[ -z "$STAGE" ] || { ${DUMP_COMMAND}; }']`;
  const session = await startSession({ config, env, files: { 'plugin/herdr-plugin.toml': manifest } });
  await session.call('plugin.link', { path: `${session.home}/plugin` });
  await session.createPane({ profile: 'work', env: { STAGE: 'a b' } });
  await session.call('workspace.close', { workspace_id: 'w1' });
  await expectProfileEnvironment(session);
});

test.each(['workspace.created', 'workspace.closed'])('an on_event command for %s has the profile', async (event) => {
  const hook = `[[on_event]]\nevent = "${event}"\ncommand = ["sh", "-c", '[ -z "$STAGE" ] || { ${DUMP_COMMAND}; }']`;
  const session = await startSession({ config: `${config}\n${hook}`, env });
  await session.createPane({ profile: 'work', env: { STAGE: 'a b' } });
  await session.call('workspace.close', { workspace_id: 'w1' });
  await expectProfileEnvironment(session);
});

test("a shell binding, ssh, gh and agents' data directories use the profile", async () => {
  const dataFiles = Object.fromEntries(
    ['opencode', 'kilo', 'editor'].map((name) => [`.local/share/${name}/file`, name]),
  );
  const session = await startSession({ config, env, files: { ...files, ...dataFiles } });
  const pane_id = await session.createPane({ profile: 'work', env: { STAGE: 'a b' }, command: ['bash'] });
  await session.call('workspace.run_command', { pane_id, command: DUMP_COMMAND });
  await expectProfileEnvironment(session);
  const readOutput = async (command) => (await session.call('pane.run', { pane_id, command, wait: true })).output;
  expect((await readOutput('cat "$XDG_DATA_HOME"/*/file; echo')).trim()).toBe('editor');
  if (findExecutable('ssh'))
    expect((await readOutput('ssh -G host | grep ^identityfile')).replaceAll('\n', '')).toBe(
      `identityfile ${session.home}/.config/covey/profiles/work/ssh_key`,
    );
  rmSync(`${session.home}/.local/share/editor`, { recursive: true });
  await session.createPane({ profile: 'work' });
  expect((await readOutput('mkdir "$XDG_DATA_HOME/editor" && echo created')).trim()).toBe('created');
  if (findExecutable('gh'))
    expect(await readOutput(`gh alias set -s bus 'echo $DBUS_SESSION_BUS_ADDRESS'; gh bus`)).toContain('=/dev/null');
});
