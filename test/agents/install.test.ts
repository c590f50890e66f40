/** Installs as a user would, outside the checkout. Slow: each package manager downloads the dependencies. */
import { execFileSync } from 'node:child_process';
import {
  copyFileSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  realpathSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { readNotifications } from '../support/agents.ts';
import { createScratchDirectory } from '../support/scratch.ts';
import { killServers } from '../support/servers.ts';
import { createScratchHome, MOCK_AGENT } from '../support/session.ts';
import { openTerminal } from '../support/terminal.ts';
import { runMainJob } from './main-job.ts';
import { createGlobalPrefix, execFileAsync, PACKAGE_MANAGERS, preparePackageManagers } from './package-managers.ts';
import { requirePrograms } from './prerequisites.ts';

const repositoryRoot = resolve(import.meta.dirname, '../..');
const NOBODY_ID = 65534;

let toolDirectory;
let tarball;
let olderTarball;

beforeAll(async () => {
  toolDirectory = realpathSync(mkdtempSync(join(tmpdir(), 'covey-')));
  await preparePackageManagers(toolDirectory);
  const { stdout } = await execFileAsync('npm', ['pack', '--silent', '--pack-destination', toolDirectory], {
    cwd: repositoryRoot,
  });
  tarball = join(toolDirectory, stdout.trim());

  // Only a source file differs, so a store gives both tarballs the same inode for package.json.
  await execFileAsync('tar', ['-xf', tarball], { cwd: toolDirectory });
  const versionSource = join(toolDirectory, 'package/src/cli/commands/version/run.ts');
  writeFileSync(versionSource, readFileSync(versionSource, 'utf8').replace("'covey'", "'older'"));
  olderTarball = join(toolDirectory, 'older.tgz');
  await execFileAsync('tar', ['-czf', olderTarball, 'package'], { cwd: toolDirectory });
});
afterAll(() => rmSync(toolDirectory, { recursive: true, force: true }));

/** Creates a user whose PATH is that of `globalPrefix`. With `unprivileged`, a test run by root acts as `nobody`. */
function createUser(globalPrefix, { unprivileged = false } = {}) {
  const { home, env } = createScratchHome({ searchPath: globalPrefix.env.PATH });
  copyFileSync(MOCK_AGENT, join(home, 'bin/claude'));
  const dropsPrivileges = unprivileged && process.getuid() === 0;
  const userCommandPrefix = dropsPrivileges
    ? ['setpriv', `--reuid=${NOBODY_ID}`, `--regid=${NOBODY_ID}`, '--clear-groups']
    : ['env'];
  if (dropsPrivileges) execFileSync('chown', ['-R', `${NOBODY_ID}:${NOBODY_ID}`, home]);
  const execCommand = async (...argv) =>
    (await execFileAsync(userCommandPrefix[0], [...userCommandPrefix.slice(1), ...argv], { env, cwd: home })).stdout;
  onTestFinished(async () => {
    await killServers(home);
    rmSync(home, { recursive: true, force: true, maxRetries: 10 });
  });
  return {
    home,
    execCommand,
    openCovey: () => openTerminal([...userCommandPrefix, 'covey'], { env, cols: 1000 }),
    runInPane: async (command) => (await execCommand('covey', 'pane', 'run', 'w1:p1', '--wait', command)).trim(),
    getStatus: async () => JSON.parse(await execCommand('covey', 'status', '--json')),
  };
}

/** Starts a mock agent, closes the terminal, is notified of its question, reattaches and answers. */
async function runMockJob(user) {
  const firstTerminal = user.openCovey();
  await firstTerminal.waitForText(/ \$\s/);
  firstTerminal.type('claude\r');
  await user.execCommand('covey', 'wait', 'agent-status', 'w1:p1', '--status', 'idle', '--timeout', '60000');
  firstTerminal.pty.close();
  await user.execCommand('covey', 'agent', 'prompt', 'claude', 'ask');
  await expect.poll(() => readNotifications(user).join()).toContain('Do you want to run command 1?');
  const secondTerminal = user.openCovey();
  await secondTerminal.waitForText('1. Yes');
  secondTerminal.type('\r');
  await secondTerminal.waitForText('chose Yes');
  secondTerminal.typePrefixed('d');
  expect(await secondTerminal.exited).toBe(0);
}

async function findPrebuild(user) {
  const launcher = JSON.parse(await user.execCommand('covey', 'status', 'client', '--json')).binary;
  // Resolves in a new process, because Node caches module resolution.
  const script = `require('node:module').createRequire(process.argv[1]).resolve('node-pty/package.json')`;
  const packageDirectory = dirname(await user.execCommand('node', '-p', script, launcher));
  return join(packageDirectory, 'prebuilds', `${process.platform}-${process.arch}`, 'pty.node');
}

/** Clones the last commit into a scratch directory. */
async function cloneRepository(...flags) {
  const directory = join(createScratchDirectory(), 'covey');
  await execFileAsync('git', ['clone', '--quiet', ...flags, repositoryRoot, directory]);
  return directory;
}

describe.each(Object.keys(PACKAGE_MANAGERS))('%s, with no compiler and no install scripts', (name) => {
  test('a tarball installs over an older one, recovers from a crash, takes over and runs an agent', async () => {
    const globalPrefix = createGlobalPrefix(toolDirectory, name);
    expect(
      (await globalPrefix.runShell('for name in cc c++ g++ make python3; do command -v $name; done; :')).stdout,
    ).toBe('');
    await globalPrefix.installPackage(olderTarball);
    const user = createUser(globalPrefix);
    expect(await user.execCommand('covey', '--version')).toMatch(/^older /);
    await user.execCommand('covey', 'workspace', 'create');
    const shellPid = await user.runInPane('echo $$');

    await globalPrefix.installPackage(tarball);
    expect(await user.execCommand('covey', '--version')).toMatch(/^covey /);
    process.kill((await user.getStatus()).server.pid, 'SIGKILL');
    expect(await user.runInPane('echo $$')).toBe(shellPid);
    expect(await user.execCommand('covey', 'server', 'restart')).toContain('1 pane');
    expect(await user.runInPane('echo $$')).toBe(shellPid);
    expect(await user.runInPane('herdr --version && covey tmux-shim -- tmux -V')).toMatch(/^herdr .*\ntmux /);
    await runMockJob(user);
  });

  test('without a prebuilt binary that loads, the printed command compiles one', async () => {
    requirePrograms(['npx', 'python3', 'make', 'c++']);
    const globalPrefix = createGlobalPrefix(toolDirectory, name);
    await globalPrefix.installPackage(tarball);
    const user = createUser(globalPrefix);
    const prebuild = await findPrebuild(user);
    const getDoctorOutput = () => user.execCommand('covey', 'doctor').catch((error) => error.stdout);

    rmSync(prebuild);
    const [, command] = /no prebuilt binary.*\n.*run `(.*)`/.exec(await getDoctorOutput());
    // Simulates musl, where the prebuilt file exists but fails to load.
    writeFileSync(prebuild, 'not a library');
    expect(await getDoctorOutput()).toMatch(/problem +native module .*pty\.node/);
    expect(await getDoctorOutput()).toContain(command);
    const terminal = user.openCovey();
    expect(await terminal.exited).toBe(1);
    expect(terminal.getText()).toContain(command);

    const env = {
      ...globalPrefix.env,
      PATH: `${globalPrefix.env.PATH}:${process.env.PATH}`,
      npm_config_ignore_scripts: 'true',
    };
    await execFileAsync('sh', ['-c', command], { env, cwd: user.home });
    await user.execCommand('covey', 'workspace', 'create');
    process.kill((await user.getStatus()).server.pid, 'SIGKILL');
    expect(await user.runInPane('echo compiled')).toBe('compiled');
  });
});

test('covey still starts after bun relocates node-pty to hoist another version', async () => {
  const globalPrefix = createGlobalPrefix(toolDirectory, 'bun');
  await globalPrefix.installPackage(tarball);
  const user = createUser(globalPrefix);
  const hoistedPrebuild = await findPrebuild(user);
  await globalPrefix.installPackage('node-pty@1.0.0');
  expect(await findPrebuild(user)).not.toBe(hoistedPrebuild);
  await user.execCommand('covey', 'workspace', 'create');
  expect(await user.runInPane('echo started')).toBe('started');
});

describe.each(['npm 11', 'npm 12'])("the README's commands under %s, with no compiler", (name) => {
  const readmeLines = readFileSync(join(repositoryRoot, 'README.md'), 'utf8').split('\n');
  const findCommand = (text) => readmeLines.find((line) => line.startsWith('npm install') && line.includes(text));

  test('a git URL installs', async () => {
    const globalPrefix = createGlobalPrefix(toolDirectory, name);
    const url = `git+file://${await cloneRepository('--bare')}`;
    const { stderr } = await globalPrefix.runShell(findCommand('git+URL').replace('git+URL', url));
    expect(stderr).not.toMatch(/install.scripts/);
    await runMockJob(createUser(globalPrefix));
  });

  test('a fresh clone starts, runs tests and installs, with no warning and no changed file', async () => {
    const globalPrefix = createGlobalPrefix(toolDirectory, name);
    const clone = await cloneRepository();
    const startResult = await globalPrefix.runShell('npm start -- --version', clone);
    expect(startResult.stdout).toMatch(/^covey \d/m);
    expect(startResult.stderr).not.toMatch(/warn/);
    rmSync(join(clone, 'node_modules'), { recursive: true });
    const testResult = await globalPrefix.runShell('NO_COLOR=1 npm test -- test/layers.test.ts', clone);
    expect(testResult.stdout).toMatch(/Test Files +1 passed/);
    expect(testResult.stderr).not.toMatch(/npm warn/);
    expect((await globalPrefix.runShell(findCommand('npm pack'), clone)).stderr).not.toMatch(/warn/);
    expect(await createUser(globalPrefix).execCommand('covey', '--version')).toMatch(/^covey \d/);
    expect((await globalPrefix.runShell('git status --porcelain', clone)).stdout).toBe('');
  });
});

test('a tarball installed by npm 12 with no compiler runs the main job with Claude Code and Codex', async () => {
  const { prefix, env, installPackage } = createGlobalPrefix(toolDirectory, 'npm 12');
  await installPackage(tarball);
  await runMainJob({ covey: join(prefix, 'bin/covey'), searchPath: env.PATH });
});

const CLIENT_PROGRAM = `import { connect } from 'covey';
const covey = await connect();
const { agents } = await covey.call('agent.list', {});
console.log(agents.map((agent) => agent.agent).join());
// @ts-expect-error pane_id is a string
await covey.call('pane.close', { pane_id: 1 }).catch((error) => console.log(error.code));
covey.close();
`;

test('a read-only installation works for a user who is not root, with its man page and its typed client', async () => {
  const globalPrefix = createGlobalPrefix(toolDirectory, 'npm 12');
  const { prefix } = globalPrefix;
  await globalPrefix.installPackage(tarball);
  const installDirectory = join(prefix, 'lib/node_modules/covey');
  await execFileAsync('chmod', ['-R', 'a-w', prefix]);
  onTestFinished(() => execFileAsync('chmod', ['-R', 'u+w', prefix]));
  const user = createUser(globalPrefix, { unprivileged: true });
  await runMockJob(user);
  expect(existsSync(join(installDirectory, 'dist'))).toBe(false);
  expect(existsSync(join(installDirectory, 'docs/covey.1'))).toBe(true);

  mkdirSync(join(user.home, 'node_modules'));
  symlinkSync(installDirectory, join(user.home, 'node_modules/covey'));
  writeFileSync(join(user.home, 'program.mjs'), CLIENT_PROGRAM);
  expect(await user.execCommand('node', 'program.mjs')).toBe('claude\ninvalid_request\n');
  const tscArgs = '--noEmit --strict --checkJs --allowJs --module nodenext --target es2022 program.mjs'.split(' ');
  expect(
    (
      await execFileAsync(join(repositoryRoot, 'node_modules/.bin/tsc'), tscArgs, { cwd: user.home }).catch(
        (error) => error,
      )
    ).stdout,
  ).toBe('');
});
