/**
 * Builds the shell script for `lab run`: it clears the environment, enters a loopback-only network namespace, starts
 * the mock server in the background and execs the agent.
 */
import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, readlinkSync, realpathSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { CACHE_DIRECTORY, installAgent } from './install.ts';
import type { Agent, Named, Options } from './types.ts';

/** Always free, because every run has its own network namespace. */
export const MOCK_PORT = 8399;
const DEMO_DIRECTORY = '/tmp/demo';
const INHERITED_VARIABLES = /^(TERM|COLORTERM|TMUX|TMUX_PANE|PATH|COVEY_.*|HERDR_.*)$/;

export interface RunSettings {
  args: string[];
  env: Options;
  options: Options;
  home?: string;
  log?: string;
  demo?: boolean;
  host?: boolean;
}

export interface MockProcessSettings {
  agentName: string;
  cwd: string;
  runDirectory: string;
  logFile?: string;
  parentNamespace: string;
}

export const quoteArgs = (...args: string[]): string =>
  args.map((arg) => `'${arg.replaceAll("'", `'\\''`)}'`).join(' ');

function writeFileIfMissing(file: string, content: string | object): void {
  if (existsSync(file)) return;
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, typeof content === 'string' ? content : JSON.stringify(content, null, 2));
}

/** Returns the shell commands that mount the project at DEMO_DIRECTORY and enter it. */
function createDemoProject(directory: string): string[] {
  writeFileIfMissing(join(directory, 'README.md'), '# demo\n\nA tiny project to try coding agents on.\n');
  writeFileIfMissing(join(directory, 'src/greet.js'), `export const greet = (name) => \`Hello, \${name}!\`;\n`);
  execFileSync('git', ['init', '--quiet', '--initial-branch=main', directory], { env: { PATH: process.env.PATH } });
  mkdirSync(DEMO_DIRECTORY, { recursive: true });
  return [`mount --bind ${quoteArgs(directory, DEMO_DIRECTORY)}`, `cd ${DEMO_DIRECTORY}`, 'unset OLDPWD'];
}

/** The mock process closes its stdout once it listens, and exits after the shell's pid does. */
function buildMockCommand(settings: MockProcessSettings): string {
  const command = quoteArgs(process.execPath, join(import.meta.dirname, 'mock-process.ts'), JSON.stringify(settings));
  const errorFile = quoteArgs(join(settings.runDirectory, 'mock.err'));
  return `[ "$(setsid -f ${command} $$ </dev/null 2>${errorFile})" = ready ] || { cat ${errorFile} >&2; exit 1; }`;
}

export function buildLaunchScript(agent: Named<Agent>, settings: RunSettings): string {
  const { args, env, options, demo, log, host } = settings;
  const installDirectory = installAgent(agent);
  mkdirSync(join(CACHE_DIRECTORY, 'runs'), { recursive: true });
  const runDirectory = mkdtempSync(join(CACHE_DIRECTORY, 'runs', `${agent.name}-`));
  const home = resolve(settings.home ?? join(runDirectory, 'home'));
  const TMPDIR = join(runDirectory, 'tmp');
  for (const directory of [home, TMPDIR]) mkdirSync(directory, { recursive: true });
  const cwd = demo ? DEMO_DIRECTORY : realpathSync('.');

  const config = agent.buildLaunchConfig({
    home,
    cwd,
    installDirectory,
    options,
    url: `http://127.0.0.1:${MOCK_PORT}`,
  });
  for (const [path, content] of Object.entries(config.files ?? {})) writeFileIfMissing(join(home, path), content);

  const inherited = Object.fromEntries(Object.entries(process.env).filter(([name]) => INHERITED_VARIABLES.test(name)));
  const environment = { ...inherited, HOME: home, TMPDIR, SHELL: '/bin/bash', LANG: 'C.UTF-8', ...config.env, ...env };
  const binDirectory = join(installDirectory, 'node_modules', '.bin');
  const agentCommand = [...(config.command ?? [join(binDirectory, agent.bin ?? agent.name)]), ...(config.args ?? [])];
  const parentNamespace = readlinkSync('/proc/self/ns/net');

  const namespaceScript = [
    'set -e',
    'PATH="$PATH:/usr/sbin:/sbin" ip link set lo up',
    ...(demo ? createDemoProject(join(runDirectory, 'demo')) : []),
    buildMockCommand({ agentName: agent.name, cwd, runDirectory, logFile: log && resolve(log), parentNamespace }),
    ...(host ? [`PATH=${quoteArgs(binDirectory)}:"$PATH"`] : []),
    `exec ${quoteArgs(...(host ? [] : agentCommand), ...args)}`,
  ].join('\n');
  const unshareFlags = [
    '--net',
    ...(demo ? ['--mount'] : []),
    ...(process.getuid?.() === 0 ? [] : ['--map-root-user']),
  ];
  const assignments = Object.entries(environment).map(([name, value]) => `${name}=${value}`);
  return `exec env -i ${quoteArgs(...assignments, 'unshare', ...unshareFlags, 'sh', '-c', namespaceScript)}`;
}
