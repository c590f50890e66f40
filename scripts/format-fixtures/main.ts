/**
 * Makes a release write every stored format, and saves the files with the matching API replies (`expected.json`).
 * Usage, on Linux: node scripts/run.cjs format-fixtures PACKAGE_DIRECTORY [FIXTURES_DIRECTORY]
 */
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, mkdirSync, readdirSync, readFileSync, readlinkSync, rmSync, writeFileSync } from 'node:fs';
import { hostname } from 'node:os';
import { join, resolve } from 'node:path';
import { recordAuditLines } from './audit.ts';
import { populateSession } from './panes.ts';
import { runQueues } from './queues.ts';
import { FixtureSession, HOME, SERVER_ENV, SESSION_DIRECTORY, waitUntil, writeHomeFile } from './session.ts';

const CONFIG = '[recovery]\nkeep_screens = true\n[[profile]]\nname = "work"\n';
const CAPTURE_DIRECTORY = `${HOME}/capture`;
const SESSION_FILES = [
  'layout.json',
  'layout.previous.json',
  'layout.before-exits.json',
  'marks',
  'live/state',
  'screens',
];

const testDirectory = resolve(__dirname, '../../test');
const packageDirectory = resolve(process.argv[2] ?? '.');
const { version } = JSON.parse(readFileSync(join(packageDirectory, 'package.json'), 'utf8'));
const outputDirectory = resolve(process.argv[3] ?? join(testDirectory, 'fixtures/formats'), version);
const session = new FixtureSession(join(packageDirectory, 'bin/covey'));

function writeOutput(name: string, text: string): void {
  writeFileSync(join(outputDirectory, name), text.replaceAll(`/${hostname()}/`, '/host/'));
}

const writeJsonOutput = (name: string, value: unknown): void => writeOutput(name, `${JSON.stringify(value)}\n`);

/** Copies the session files and the environment exactly as the next build receives them during a restart. */
async function captureHandOver(): Promise<void> {
  const script = `#!/bin/sh
if [ -n "$COVEY_HOLDING" ]; then
  cp -a ${SESSION_DIRECTORY} ${CAPTURE_DIRECTORY}
  env | grep ^COVEY_HOLDING >${CAPTURE_DIRECTORY}/environment
fi
exec ${session.launcher} "$@"`;
  const client = await session.connect();
  const closed = new Promise((onClosed) => client.closed.on(onClosed));
  await client.call('server.restart', { command: [writeHomeFile('bin/capture', script)] });
  await closed;
  await session.call('ping', {});
  for (const name of SESSION_FILES)
    cpSync(join(CAPTURE_DIRECTORY, name), join(outputDirectory, 'session', name), { recursive: true });
  const variables = readFileSync(`${CAPTURE_DIRECTORY}/environment`, 'utf8').trim().split('\n');
  const claimNames = readdirSync(CAPTURE_DIRECTORY).filter((name) => /^(holder|lock\.\d+)$/.test(name));
  writeJsonOutput('holder.json', {
    environment: Object.fromEntries(variables.map((line) => line.split(/=(.*)/, 2))),
    claims: Object.fromEntries(claimNames.map((name) => [name, readlinkSync(join(CAPTURE_DIRECTORY, name))])),
  });
}

async function describeSession(): Promise<object> {
  const { snapshot } = await session.call('session.snapshot', {});
  return { timeMs: Date.now(), snapshot };
}

async function recordPlugins(): Promise<void> {
  const path = `${HOME}/plugin`;
  cpSync(join(packageDirectory, 'examples/plugins/waiting-log'), path, { recursive: true });
  const source = {
    kind: 'github',
    owner: 'example',
    repo: 'plugins',
    subdir: 'waiting-log',
    requested_ref: 'main',
    resolved_commit: '0123abc',
    managed_path: path,
    installed_unix_ms: 1_700_000_000_000,
  } as const;
  await session.call('plugin.link', { path, enabled: false, source });
  cpSync(`${HOME}/.config/covey/plugins.json`, join(outputDirectory, 'plugins.json'));
}

async function recordWebLinks(): Promise<string[]> {
  const gateway = spawn(session.launcher, ['web', '--port', '0'], { env: SERVER_ENV });
  await once(gateway.stdout, 'data');
  const links = [await session.runCli(['web', 'link']), await session.runCli(['web', 'link', '--read-only'])];
  gateway.kill();
  cpSync(`${SESSION_DIRECTORY}/web`, join(outputDirectory, 'session/web'), { recursive: true });
  return links;
}

async function recordQueues(): Promise<object> {
  await runQueues(session, join(testDirectory, 'queue/agent.cjs'), CONFIG);
  const statuses: Record<string, unknown> = {};
  for (const name of readdirSync(`${HOME}/queue/.covey-queue`).filter((name) => name !== '.gitignore')) {
    const getStatus = async (): Promise<{ runner_pid?: number }> =>
      JSON.parse(await session.runCli(['queue', 'status', name, '--json'], `${HOME}/queue`));
    await waitUntil(async () => !(await getStatus()).runner_pid);
    statuses[name] = await getStatus();
    for (const path of [name, `.covey-queue/${name}/journal.jsonl`, `.covey-queue/${name}/flags.json`]) {
      cpSync(join(HOME, 'queue', path), join(outputDirectory, 'queue', path));
    }
  }
  return statuses;
}

async function recordFormats(): Promise<void> {
  // Fails if the directory exists: the fixtures of a release never change.
  mkdirSync(outputDirectory);
  writeHomeFile('.bashrc', "PS1='$ '\nunset HISTFILE\n");
  writeHomeFile('.gitconfig', '[user]\nname = Fixture\nemail = fixture@example.com\n');
  writeHomeFile('.config/covey/config.toml', CONFIG);
  writeHomeFile('bin/notify-send', '#!/bin/sh\n');
  await session.start();
  await populateSession(session, join(testDirectory, 'support/mock-agent.cjs'));
  const sessionDescription = await describeSession();
  await captureHandOver();
  writeOutput('audit.jsonl', await recordAuditLines(session));
  await recordPlugins();
  writeJsonOutput('expected.json', {
    ...sessionDescription,
    webLinks: await recordWebLinks(),
    queues: await recordQueues(),
  });
}

recordFormats()
  .catch((error) => {
    console.error(error);
    process.exitCode = 1;
  })
  .finally(async () => {
    await session.runCli(['server', 'stop']);
    rmSync(HOME, { recursive: true, maxRetries: 10 });
  });
