import { execFileSync, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, rmSync, symlinkSync } from 'node:fs';
import { createServer } from 'node:net';
import { dirname } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { findExecutable, signalProcess } from '../../src/host/process/spawn.ts';
import { killServers } from '../support/servers.ts';
import { COVEY, createScratchHome } from '../support/session.ts';

const SSHD = findExecutable('sshd', '/usr/sbin:/usr/local/sbin:/usr/bin');
const SSH = findExecutable('ssh', process.env.PATH);

export const isSshdMissing = !SSHD || !SSH;

/** Creates a scratch home directory with no server, which is removed when the test ends. */
export function createMachine() {
  const machine = createScratchHome();
  machine.writeFile('.local/state/covey/welcomed.json', '{"version":1}');
  onTestFinished(async () => {
    await killServers(machine.home);
    rmSync(machine.home, { recursive: true, force: true, maxRetries: 10 });
  });
  return machine;
}

async function findFreePort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return port;
}

const listSshdPids = (pid) => [
  pid,
  ...(spawnSync('pgrep', ['-P', String(pid), '^sshd'], { encoding: 'utf8' }).stdout.match(/\d+/g) ?? [])
    .map(Number)
    .flatMap(listSshdPids),
];

/** Starts an sshd on loopback whose logins use the home directory of `remote`. `local` reaches it as host `box`. */
export async function startSshd(local, remote, { passphrase = '', askAboutHost = false } = {}) {
  // As root, sshd needs the privilege separation directory that its service would create.
  if (process.platform === 'linux' && process.getuid() === 0) mkdirSync('/run/sshd', { recursive: true, mode: 0o755 });
  const port = await findFreePort();
  const generateKey = (path, keyPassphrase) =>
    execFileSync('ssh-keygen', ['-q', '-t', 'ed25519', '-N', keyPassphrase, '-f', path]);
  generateKey(`${remote.home}/host-key`, '');
  generateKey(`${local.home}/key`, passphrase);
  // This directory is not on the PATH of a login shell.
  const launcherPath = `${dirname(remote.writeFile('.npm-global/bin/.keep', ''))}/covey`;
  symlinkSync(COVEY, launcherPath);
  const socketVariable = remote.env.COVEY_SOCKET ? `COVEY_SOCKET=${remote.env.COVEY_SOCKET}` : '';
  const config = remote.writeFile(
    'sshd_config',
    `ListenAddress 127.0.0.1:${port}\nHostKey ${remote.home}/host-key\nAuthorizedKeysFile ${local.home}/key.pub
    PidFile none\nStrictModes no\nUsePAM no\nPasswordAuthentication no\nKbdInteractiveAuthentication no\nPermitUserRC no
    ForceCommand cd && eval "$SSH_ORIGINAL_COMMAND"
    SetEnv HOME=${remote.home} PATH=${remote.env.PATH} SHELL=/bin/bash ${socketVariable}\n`,
  );
  const clientConfig = local.writeFile(
    'ssh_config',
    `Host *\nHostName 127.0.0.1\nPort ${port}\nIdentityFile ${local.home}/key\nIdentitiesOnly yes\nForwardAgent yes
    UserKnownHostsFile ${local.home}/known_hosts\nStrictHostKeyChecking ${askAboutHost ? 'ask' : 'accept-new'}\n`,
  );
  // ssh locates its config through the passwd database and ignores HOME.
  local.writeFile('bin/ssh', `#!/bin/sh\nexec ${SSH} -F ${clientConfig} "$@"\n`, 0o755);

  let sshd;
  const signalSshd = (name) => {
    if (sshd.signalCode === null) for (const pid of listSshdPids(sshd.pid)) signalProcess(pid, name);
  };
  const start = async () => {
    let log = '';
    sshd = spawn(SSHD, ['-D', '-e', '-f', config], { stdio: ['ignore', 'ignore', 'pipe'] });
    sshd.stderr.on('data', (chunk) => (log += chunk));
    await expect.poll(() => log).toContain('Server listening');
  };
  await start();
  onTestFinished(() => signalSshd('SIGKILL'));
  return {
    start,
    kill: () => signalSshd('SIGKILL'),
    suspend: () => signalSshd('SIGSTOP'),
    resume: () => signalSshd('SIGCONT'),
  };
}
