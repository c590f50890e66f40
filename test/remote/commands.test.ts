import { existsSync, mkdirSync, rmSync } from 'node:fs';
import { dirname } from 'node:path';
import { expect, test } from 'vitest';
import { GREETING_PREFIX } from '../../src/protocol/bridge.ts';
import { startMock } from '../support/agents.ts';
import { COVEY, runCovey, startSession } from '../support/session.ts';
import { openTerminal } from '../support/terminal.ts';
import { createMachine, isSshdMissing, startSshd } from './sshd.ts';

const buildViaCommand = ({ env }, path = `${dirname(COVEY)}:${env.PATH}`) =>
  `env -i HOME=${env.HOME} COVEY_SOCKET=${env.COVEY_SOCKET ?? ''} PATH=${path}`;
const parseError = ({ stderr }) => JSON.parse(stderr).error;

test.skipIf(isSshdMissing)(
  'over sshd a command runs remotely despite output from a start-up file, and only some commands start a server',
  async () => {
    const [local, remote] = [createMachine(), createMachine()];
    await startSshd(local, remote);
    remote.writeFile('.bashrc', 'echo \'{"noise"\'; printf "no line end"; echo grumble >&2\n');
    mkdirSync(`${remote.home}/project`);
    const runRemote = (...args) => runCovey(local.env, ['--remote', 'box', ...args]);

    const query = await runRemote('agent', 'list');
    expect(query).toMatchObject({ code: 1, stdout: '' });
    expect(parseError(query).code).toBe('server_not_running');
    const label = 'it\'s "$(touch pwned)" \\ `é` !';
    const created = await runRemote('workspace', 'create', '--cwd', 'project', '--label', label);
    expect(JSON.parse(created.stdout).result.workspace).toMatchObject({ label, cwd: `${remote.home}/project` });
    expect(existsSync(`${remote.home}/pwned`)).toBe(false);

    const terminal = openTerminal([COVEY, '--via', 'ssh box', 'workspace', 'list'], { env: local.env });
    await terminal.waitForText(/WORKSPACE +LABEL/);
    expect(await terminal.exited).toBe(0);
  },
);

test.skipIf(isSshdMissing)('a waiting command fails when its connection is lost', async () => {
  const [local, remote] = [createMachine(), await startSession()];
  const sshd = await startSshd(local, remote);
  const terminal = openTerminal([COVEY, '--remote', 'box', 'events'], { env: local.env });
  const pane_id = await remote.createPane();
  await expect
    .poll(() => remote.call('pane.rename', { pane_id, label: `${Date.now()}` }).then(terminal.getText))
    .toContain('pane');
  sshd.kill();
  expect(await terminal.exited).toBe(1);
  await terminal.waitForText('the connection to box was lost');
});

test('a host name never becomes an option or shell syntax', async () => {
  const local = createMachine();
  local.writeFile('bin/ssh', '#!/bin/sh\ntouch "$HOME/ran"\n', 0o755);
  for (const host of ['-oProxyCommand=true', 'a;b', '$(id)', 'a b', '']) {
    expect(parseError(await runCovey(local.env, [`--remote=${host}`, 'status'])).code).toBe('invalid_host');
  }
  expect(existsSync(`${local.home}/ran`)).toBe(false);
});

test('a remote covey that is missing, not on PATH or too old is identified as such', async () => {
  const [local, remote] = [createMachine(), createMachine()];
  const queryVersion = () =>
    runCovey(local.env, ['--via', `${buildViaCommand(remote, remote.env.PATH)} SHELL=/bin/bash`, 'version']);
  expect(parseError(await queryVersion())).toMatchObject({
    code: 'remote_missing',
    hint: expect.stringContaining('install'),
  });

  remote.writeFile('.bash_profile', `echo hello; PATH=${dirname(COVEY)}:${remote.env.PATH}\n`);
  expect(await queryVersion()).toMatchObject({ code: 0, stdout: expect.stringContaining('covey') });
  rmSync(`${remote.home}/.bash_profile`);

  remote.writeFile('bin/covey', '#!/bin/sh\necho \'covey: unknown command "bridge"\' >&2; exit 2\n', 0o755);
  expect(parseError(await queryVersion()).message).toContain('too old');

  const greeting = JSON.stringify({ build: { version: '0.0.1', wire: 0 } });
  remote.writeFile('bin/covey', `#!/bin/sh\necho '${GREETING_PREFIX}${greeting}'; cat\n`, 0o755);
  const terminal = openTerminal([COVEY, '--via', buildViaCommand(remote, remote.env.PATH)], {
    env: local.env,
    cols: 400,
  });
  await terminal.waitForText(/covey 0\.0\.1 on .* is too old/);
  expect(await terminal.exited).toBe(1);
});

test('standard input reaches the command, and --all-hosts lists every reachable host', async () => {
  const [local, remote] = await Promise.all([startSession(), startSession()]);
  const [, agent] = await Promise.all([startMock(local), startMock(remote)]);
  local.writeFile(
    '.config/covey/config.toml',
    `[[hosts]]\nname = "far"\nvia = "${buildViaCommand(remote)}"\n[[hosts]]\nname = "gone"\nvia = "echo no route >&2; false"\n`,
  );
  const promptResult = await local.runCli(['agent', 'prompt', agent.target, '--remote', 'far'], {
    input: 'from a pipe',
  });
  expect(promptResult).toMatchObject({ code: 0, stderr: '' });
  expect(agent.readReceived()).toEqual(['from a pipe']);

  const { result } = JSON.parse((await local.runCli(['agent', 'list', '--all-hosts'])).stdout);
  expect(result.agents.map(({ host }) => host)).toEqual(['local', 'far']);
  expect(result.unreachable).toEqual([{ host: 'gone', message: 'cannot reach gone: no route' }]);
});
