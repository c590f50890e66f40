import { once } from 'node:events';
import { createServer } from 'node:net';
import { expect, onTestFinished, test } from 'vitest';
import { hasSecretArg, isSecret, withoutSecretOptions } from '../../../src/core/secrets.ts';
import { withoutParentVariables } from '../../../src/host/process/environment.ts';
import { catalog } from '../../detect/support.ts';
import { attachUserViewer } from '../../support/agents.ts';
import { startReconnectingSession } from '../../support/recovery.ts';

const AGENT_ENV = {
  CLAUDECODE: '1',
  CLAUDE_CODE_SESSION_ID: 'a',
  CODEX_THREAD_ID: 'b',
  GIT_EDITOR: 'true',
  NO_COLOR: '1',
};
const TERMINAL_ENV = { TMUX: '/tmp/t,1,0', TERM_PROGRAM: 'iTerm.app', KITTY_WINDOW_ID: '3', SSH_TTY: '/dev/pts/9' };
const NPM_ENV = { npm_execpath: '/npm', npm_config_prefix: '/p', NODE: '/node', INIT_CWD: '/here' };

test('a pane inherits no variables of the program that started the server, before or after a crash', async () => {
  const userEnv = { CLAUDE_CODE_USE_BEDROCK: '1', EDITOR: 'vi' };
  const session = await startReconnectingSession({ env: { ...AGENT_ENV, ...TERMINAL_ENV, ...NPM_ENV, ...userEnv } });
  const readPaneEnv = async () => {
    const lines = (await session.runCommand(await session.createPane(), 'env')).split('\n');
    return Object.fromEntries(lines.map((line) => line.split('=')));
  };
  const envBefore = await readPaneEnv();
  expect(envBefore).toMatchObject(userEnv);
  expect(Object.keys({ ...AGENT_ENV, ...TERMINAL_ENV, ...NPM_ENV }).filter((name) => name in envBefore)).toEqual([]);
  await session.crashServer();
  expect(Object.keys(await readPaneEnv()).sort()).toEqual(Object.keys(envBefore).sort());
});

test("the user's variables are preserved, and npm's directories are removed from PATH", () => {
  const userEnv = { NO_COLOR: '1', PAGER: 'cat', NODE: 'mine', PATH: '/p/node_modules/.bin:/bin' };
  expect(withoutParentVariables(userEnv, catalog)).toEqual(userEnv);
  expect(withoutParentVariables({ ...NPM_ENV, PATH: userEnv.PATH }, catalog)).toEqual({ PATH: '/bin' });
});

test("an open pane uses the newest client's ssh agent, and the previous one after that client disconnects", async () => {
  const session = await startReconnectingSession();
  const attachWithSshAgent = async (name, extraParams = {}) => {
    const agent = createServer((socket) => socket.end(name)).listen(`${session.home}/${name}`);
    onTestFinished(() => void agent.close());
    await once(agent, 'listening');
    return attachUserViewer(session, { env: { SSH_AUTH_SOCK: agent.address() }, ...extraParams });
  };
  const shell = await session.createPane();
  const querySshAgent = () =>
    session.runCommand(shell, `node -e 'net.connect(process.env.SSH_AUTH_SOCK).pipe(process.stdout)'`);
  await attachWithSshAgent('desk');
  expect(await querySshAgent()).toBe('desk');
  await session.crashServer();
  const laptop = await attachWithSshAgent('laptop', { remote: true });
  expect(await querySshAgent()).toBe('laptop');
  laptop.client.close();
  await expect.poll(querySshAgent).toBe('desk');
});

test.each([
  ['OPENAI_API_KEY', 'abc', true],
  ['db_password', '1234', true],
  ['DATABASE_URL', 'postgres://me:pw@db/app', true],
  ['ANYTHING', 'ghp_abcdef123456', true],
  ['ANYTHING', '9f8e7d6c5b4a39281706f5e4d3c2b1a0', true],
  ['ANTHROPIC_CUSTOM_HEADERS', 'X-Team: blue', true],
  ['OPTIONS', 'mode=fast token=abc', true],
  ['MAX_THINKING_TOKENS', '8000', false],
  ['GIT_AUTHOR_NAME', 'A Name', false],
  ['GOOGLE_APPLICATION_CREDENTIALS', '/keys/account.json', false],
  ['ANTHROPIC_MODEL', 'claude-opus-4-5-20251101', false],
  ['PATH', '/nix/store/0a1b2c3d4e5f6g7h8i9j0k1l2m3n4o5p-git/bin:/bin', false],
])('%s=%s is a secret: %s', (name, value, expected) => expect(isSecret(name, value)).toBe(expected));

test('secrets are found in command lines too', () => {
  const secretLines = ['mysql -phunter2', 'deploy --token abc', 'curl -u me:pw host', 'git clone https://me:pw@host/x'];
  const plainLines = ['npm run dev', 'ssh -p 22 host', 'vim -u NONE x', 'tail -f /var/log/auth.log'];
  expect([...secretLines, ...plainLines].filter((line) => hasSecretArg(line.split(' ')))).toEqual(secretLines);
  expect(withoutSecretOptions(['--model', 'opus', '--settings', '{"apiKey":"abc"}', '--verbose'])).toEqual({
    safeArgs: ['--model', 'opus', '--verbose'],
    droppedNames: ['--settings'],
  });
});

test("no pane inherits the server's GLIBC_TUNABLES, before or after a crash", async () => {
  const session = await startReconnectingSession();
  await session.signalServer('SIGTERM');
  await session.startServer();
  const readTunables = async () => session.runCommand(await session.createPane(), 'echo "[$GLIBC_TUNABLES]"');
  expect(await readTunables()).toBe('[]');
  await session.crashServer();
  expect(await readTunables()).toBe('[]');
});
