/**
 * `OLD_NODE` is the path of a real older Node to test with. If it is unset, the current Node is patched to report an
 * older version.
 */
import { existsSync, mkdirSync, readlinkSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { quoteShellArg } from '../../src/base/text.ts';
import { buildHookCommand } from '../../src/cli/commands/integration/hook-events.ts';
import { buildStartScript, EXIT_NO_NODE } from '../../src/client/remote/start-script.ts';
import { MINIMUM_NODE_MAJOR } from '../../src/protocol/version.ts';
import { startMock } from '../support/agents.ts';
import { startReconnectingSession } from '../support/recovery.ts';
import { createScratchDirectory } from '../support/scratch.ts';
import { COVEY, runCovey } from '../support/session.ts';
import { repositoryRoot } from './support.ts';

const VERSION_ERROR_PATTERN = `covey needs Node ${MINIMUM_NODE_MAJOR} or later, but \\S+ is Node [\\d.]+\n`;
const VERSION_ERROR_RESULT = { code: 1, stdout: '', stderr: expect.stringMatching(`^${VERSION_ERROR_PATTERN}$`) };

/** Returns a directory whose `node` is too old. */
function createOldNodeDirectory() {
  const directory = createScratchDirectory();
  const nodePath = join(directory, 'node');
  if (process.env.OLD_NODE) {
    symlinkSync(process.env.OLD_NODE, nodePath);
    return directory;
  }
  const version = `${MINIMUM_NODE_MAJOR - 1}.9.0`;
  const preload = `Object.defineProperty(process.versions, 'node', { value: '${version}' });
    process.execPath = ${JSON.stringify(nodePath)};`;
  writeFileSync(join(directory, 'preload.cjs'), preload);
  const script = `#!/bin/sh
    case $1 in -v|--version) exec echo v${version} ;; esac
    exec ${quoteShellArg(process.execPath)} --require ${directory}/preload.cjs "$@"\n`;
  writeFileSync(nodePath, script, { mode: 0o755 });
  return directory;
}

const createOldNodeEnv = () => ({ HOME: createScratchDirectory(), PATH: `${createOldNodeDirectory()}:/usr/bin:/bin` });

test('on an older Node the commands, the npm scripts and the client report the required Node version', async () => {
  const env = createOldNodeEnv();
  for (const path of ['bin/covey', 'bin/shims/herdr/herdr', 'bin/shims/tmux/tmux']) {
    expect(await runCovey(env, ['--version'], { command: join(repositoryRoot, path) })).toEqual(VERSION_ERROR_RESULT);
  }
  const runNode = (...args) => runCovey(env, args, { command: 'node' });
  expect(await runNode(join(repositoryRoot, 'scripts/install-if-needed.cjs'))).toEqual(VERSION_ERROR_RESULT);
  const client = await runNode(join(repositoryRoot, 'src/client/package/index.cjs'));
  expect(client).toMatchObject({ code: 1, stderr: expect.stringMatching(`Error: ${VERSION_ERROR_PATTERN}`) });
});

test("in a pane whose PATH resolves to an older Node, covey, the shims and hooks run on the server's Node", async () => {
  const session = await startReconnectingSession();
  const paneId = await session.createPane();
  const pathAssignment = `PATH=${createOldNodeDirectory()}:$PATH`;
  await session.runCommand(paneId, pathAssignment);
  await session.crashServer();
  expect(JSON.parse(await session.runCommand(paneId, 'covey pane current')).pane.pane_id).toBe(paneId);
  expect(await session.runCommand(paneId, 'herdr --version')).toMatch(/^herdr \d/);
  expect(await session.runCommand(paneId, 'covey tmux-shim -- tmux -V')).toMatch(/^tmux \d/);
  expect(await session.runCommand(paneId, 'covey no-such-command 2>/dev/null; echo $?')).toBe('2');
  expect(await session.runCommand(paneId, 'covey doctor | cat')).toMatch(
    /note +node +covey runs on Node .* on PATH is \d/,
  );

  const { target: agentPaneId } = await startMock(session);
  const hook = `COVEY_PANE_ID=${agentPaneId} ${buildHookCommand('claude', 'SessionStart')}`;
  await session.runCommand(paneId, `echo '{"session_id":"conversation-1"}' | ${hook}`);
  await expect.poll(async () => (await session.getPane(agentPaneId)).agent_session?.value).toBe('conversation-1');
});

test("the symlink to the server's Node is removed when the server stops, and a symlink to an older Node is rejected", async () => {
  const session = await startReconnectingSession();
  const linkPath = `${session.socket}.covey-node`;
  expect(readlinkSync(linkPath)).toBe(process.execPath);
  await session.runCli(['server', 'stop']);
  await expect.poll(() => existsSync(linkPath)).toBe(false);

  const env = { ...createOldNodeEnv(), COVEY_SOCKET: session.socket };
  symlinkSync(join(createOldNodeDirectory(), 'node'), linkPath);
  expect(await runCovey(env, ['--version'])).toEqual(VERSION_ERROR_RESULT);
});

test('a remote host with an older Node is rejected, unless a version manager has a newer one', async () => {
  const remoteEnv = createOldNodeEnv();
  const viaCommand = `env -i HOME=${remoteEnv.HOME} PATH=${remoteEnv.PATH} SHELL=/bin/bash`;
  const localEnv = { HOME: createScratchDirectory(), PATH: `${dirname(process.execPath)}:/usr/bin:/bin` };
  const getRemoteVersion = () => runCovey(localEnv, ['--via', viaCommand, 'version']);
  // Only the login shell finds covey, and it puts the older Node first.
  writeFileSync(join(remoteEnv.HOME, '.bash_profile'), `PATH=${dirname(COVEY)}:${remoteEnv.PATH}\n`);
  const versionDirectory = join(remoteEnv.HOME, '.nvm/versions/node/v100.0.0/bin');
  mkdirSync(versionDirectory, { recursive: true });
  symlinkSync(process.execPath, join(versionDirectory, 'node'));
  expect(await getRemoteVersion()).toMatchObject({ code: 0, stdout: expect.stringContaining('covey') });

  // The script also searches system directories, where this machine may have a supported Node.
  const script = buildStartScript({}).replace(/for directory in .*; do/, 'for directory in ~/bin; do');
  expect((await runCovey({ ...remoteEnv, SHELL: '/bin/bash' }, [], { command: 'sh', input: script })).code).toBe(
    EXIT_NO_NODE,
  );
  expect(
    JSON.parse((await runCovey(localEnv, ['--via', `exit ${EXIT_NO_NODE};`, 'version'])).stderr).error,
  ).toMatchObject({
    code: 'remote_missing',
    message: expect.stringContaining(`no Node ${MINIMUM_NODE_MAJOR} or later`),
  });
});
