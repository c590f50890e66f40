import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { Client, openSocket } from '../../src/client/client.ts';
import { killServers, readServerLogs, stopServer } from './servers.ts';

export const COVEY = resolve(import.meta.dirname, '../../bin/covey');
export const MOCK_AGENT = resolve(import.meta.dirname, 'mock-agent.cjs');
export const SEARCH_PATH = `${dirname(process.execPath)}:/usr/local/bin:/usr/bin:/bin`;

/** Creates a temporary home directory and an environment that is isolated from the real user's. */
export function createScratchHome({ config = '', env = {}, searchPath = SEARCH_PATH } = {}) {
  const home = realpathSync(mkdtempSync(join(tmpdir(), 'covey-')));
  const writeFile = (path, text, mode = 0o644) => {
    mkdirSync(dirname(join(home, path)), { recursive: true });
    writeFileSync(join(home, path), text, { mode });
    return join(home, path);
  };
  writeFile('.bashrc', "PS1='$ '\nunset HISTFILE\n");
  if (config) writeFile('.config/covey/config.toml', config);
  // Mocks the desktop notifiers, so that no test sends a real notification.
  const recorderScript = `#!/bin/sh\n[ -e "$HOME/no-desktop" ] && exit 1\n(IFS='|'; echo "$*" | tr '\\n' ' '; echo) >>"$HOME/notifications"\n`;
  for (const name of ['notify-send', 'osascript', 'terminal-notifier']) writeFile(`bin/${name}`, recorderScript, 0o755);
  const PATH = `${home}/bin:${searchPath}`;
  return {
    home,
    writeFile,
    env: { HOME: home, PATH, SHELL: '/bin/bash', LANG: 'C.UTF-8', TERM: 'xterm-256color', ...env },
  };
}

/** Runs the real CLI with `args` and resolves with its exit code and output. */
export function runCovey(env, args, { input = '', cwd = env.HOME, command = COVEY } = {}) {
  return new Promise((resolvePromise) => {
    const child = execFile(command, args, { env, cwd, maxBuffer: 2 ** 28 }, (error, stdout, stderr) =>
      resolvePromise({ code: error ? error.code : 0, stdout, stderr }),
    );
    child.stdin.on('error', () => {}).end(input);
  });
}

/** Starts a real server in a scratch home. It stops when the test finishes or, if `shared`, when `stop` is called. */
export async function startSession({
  config = '',
  env: extraEnv = {},
  files = {},
  shared = false,
  wrapper = [],
  covey = COVEY,
  searchPath = SEARCH_PATH,
} = {}) {
  const { home, writeFile, env } = createScratchHome({ config, env: extraEnv, searchPath });
  for (const [path, text] of Object.entries(files)) writeFile(path, text, text.startsWith('#!') ? 0o755 : 0o644);
  const socket = join(home, 'covey.sock');
  env.COVEY_SOCKET = socket;
  const [program, ...args] = [...wrapper, covey, 'server'];
  const server = spawn(program, args, { env, cwd: home, stdio: ['ignore', 'ignore', 'pipe'] });
  const exited = once(server, 'exit');
  let stderr = '';
  server.stderr.on('data', (chunk) => {
    stderr += chunk;
  });
  const clients = [];
  const openRawSocket = async () => {
    for (;;) {
      const stream = await openSocket(socket).catch(() => undefined);
      if (stream) return stream;
      if (server.exitCode !== null) throw new Error(`the server has exited: ${stderr}`);
      await new Promise((resolvePromise) => setTimeout(resolvePromise, 10));
    }
  };
  const connect = async (hello = {}, caller = undefined) => {
    const client = new Client(await openRawSocket(), caller);
    clients.push(client);
    await client.call('hello', hello);
    return client;
  };
  const stop = async () => {
    await stopServer(socket);
    const loggedErrors = readServerLogs(home).match(/internal error: .*(\n {4}at .*)*/g) ?? [];
    server.kill('SIGKILL');
    await Promise.all([killServers(home), exited]);
    for (const client of clients) client.close();
    rmSync(home, { recursive: true, force: true, maxRetries: 10 });
    expect(stderr || loggedErrors.join('\n')).toBe('');
  };
  if (!shared) onTestFinished(stop);

  const client = await connect();
  const call = (method, params = {}) => client.call(method, params);
  const readScreen = async (pane_id, extraParams = {}) =>
    (await call('pane.read', { pane_id, source: 'visible', ...extraParams })).read.text;
  const waitForText = (pane_id, value) =>
    call('pane.wait_for_output', { pane_id, match: { type: 'substring', value }, timeout_ms: 30_000 });
  return {
    home,
    env,
    socket,
    server,
    writeFile,
    openRawSocket,
    connect,
    call,
    readScreen,
    waitForText,
    stop,
    runCli: (args, options = {}) => runCovey({ ...env, ...options.env }, args, options),
    /** Creates a workspace and returns the id of its root pane. */
    createPane: async (params = {}) => (await call('workspace.create', { cwd: home, ...params })).root_pane.pane_id,
    getPane: async (pane_id) => (await call('pane.get', { pane_id })).pane,
  };
}

/** Resolves with the error code that `call` rejects with, or with 'no error'. */
export const getErrorCode = (call) =>
  call.then(
    () => 'no error',
    (error) => error.code,
  );
