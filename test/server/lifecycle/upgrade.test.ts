import { cpSync, mkdirSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { repositoryRoot } from '../../cli/support.ts';
import { startReconnectingSession } from '../../support/recovery.ts';
import { createScratchDirectory } from '../../support/scratch.ts';
import { killServers } from '../../support/servers.ts';
import { createScratchHome, runCovey } from '../../support/session.ts';

/** Installs a copy of this build in a scratch directory, with `transform` applied to the server's source. */
function installPackageCopy(transform = (source) => source) {
  const directory = createScratchDirectory();
  const ptyDirectory = realpathSync(join(repositoryRoot, 'node_modules/node-pty'));
  for (const relativePath of ['lib', 'package.json', 'build/Release/pty.node', 'prebuilds']) {
    try {
      cpSync(join(ptyDirectory, relativePath), join(directory, 'node-pty', relativePath), { recursive: true });
    } catch {
      // node-pty has either build/ or prebuilds/, so one of the copies may fail.
    }
  }
  cpSync(join(repositoryRoot, 'dist'), join(directory, 'dist'), { recursive: true });
  const serverPath = join(directory, 'dist/server-boot.cjs');
  writeFileSync(
    serverPath,
    transform(readFileSync(serverPath, 'utf8').replaceAll(ptyDirectory, join(directory, 'node-pty'))),
  );
  mkdirSync(join(directory, 'bin'));
  const command = join(directory, 'bin/covey');
  const launcherSource =
    "require('../dist/main.cjs').main({ launcher: __filename, calledAs: 'covey' }, process.argv.slice(2))";
  writeFileSync(command, `#!/usr/bin/env node\n${launcherSource}`, { mode: 0o755 });
  return { directory, command };
}

test('a restart during heavy output and a long paste loses no byte of either', async () => {
  const session = await startReconnectingSession({ config: '[terminal]\nhistory_lines = 1000000\n' });
  const outputScript = `for (let n = 1; !require('fs').existsSync('stop'); n++) {
    require('fs').writeSync(1, '\\x1b[31m' + n + ' é\\x1b['); Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1);
    require('fs').writeSync(1, 'm\\n'); Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 0.2);
  } console.log('end')`;
  const writerPane = await session.createPane({ command: ['node', '-e', outputScript], keep_open: true });
  const slowReaderScript = 'stty raw -echo; echo ready; until [ -e stop ]; do sleep 0.05; done; head -c 500000 | wc -c';
  const readerPane = await session.createPane({ command: ['sh', '-c', slowReaderScript], keep_open: true });
  await session.waitForText(readerPane, 'ready');
  await session.call('pane.send_text', { pane_id: readerPane, text: 'x'.repeat(500_000) });
  const pid = await session.getServerPid();

  expect(await session.runCli(['server', 'restart'])).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('2 panes'),
  });
  expect(await session.getServerPid()).not.toBe(pid);
  session.writeFile('stop', '');
  await session.waitForText(readerPane, '500000');
  await session.waitForText(writerPane, 'end');
  const lines = (await session.readText(writerPane)).trimEnd().split('\n');
  expect(lines).toEqual([...lines.slice(1).map((_, index) => `${index + 1} é`), 'end']);
});

test('a build that does not start, or cannot take over, leaves every pane running', async () => {
  const session = await startReconnectingSession();
  const shell = await session.createPane();
  const [pid, serverPid] = [await session.runCommand(shell, 'echo $$'), await session.getServerPid()];
  const brokenRestart = await session.runCli(
    ['server', 'restart'],
    installPackageCopy(() => 'throw new Error("half installed")'),
  );
  expect(brokenRestart).toMatchObject({ code: 1, stderr: expect.stringMatching(/does not start.*half installed/) });
  expect(await session.getServerPid()).toBe(serverPid);

  const takeoverFailingBuild = installPackageCopy((text) => `if (process.env.COVEY_HOLDING) process.exit(1);\n${text}`);
  expect((await session.runCli(['server', 'restart'], takeoverFailingBuild)).stderr).toContain(
    'the new build failed to start',
  );
  expect(await session.runCommand(shell, 'echo $$')).toBe(pid);
});

test('a server whose package has been deleted still recovers from a crash, with its manifests', async () => {
  const { home, env } = createScratchHome();
  onTestFinished(() => killServers(home).then(() => rmSync(home, { recursive: true, force: true, maxRetries: 10 })));
  const { directory, command } = installPackageCopy();
  const runCoveyJson = async (line, options = {}) => JSON.parse((await runCovey(env, line.split(' '), options)).stdout);
  await runCoveyJson('workspace create', { command });
  const { pid } = (await runCoveyJson('status --json')).server;
  const shellPidResult = await runCovey(env, ['pane', 'run', 'w1:p1', '--wait', 'echo $$']);
  rmSync(directory, { recursive: true });
  process.kill(pid, 'SIGKILL');
  expect(await runCovey(env, ['pane', 'run', 'w1:p1', '--wait', 'echo $$'])).toEqual(shellPidResult);
  expect((await runCoveyJson('workspace create')).result.root_pane.pane_id).toBe('w2:p1');
  expect((await runCoveyJson('agent kinds')).result.kinds).toContainEqual(expect.objectContaining({ kind: 'claude' }));
});
