import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { expect, onTestFinished, test } from 'vitest';
import { readEnvFile } from '../../../src/host/fs/env-file.ts';
import { findExecutable } from '../../../src/host/process/spawn.ts';
import { startSessionWithRepository } from '../../support/repositories.ts';
import { readServerLogs } from '../../support/servers.ts';
import { createScratchHome, getErrorCode, startSession } from '../../support/session.ts';

const runInWorkspace = async ({ call, waitForText, readScreen }, workspace_id, script) => {
  const command = ['sh', '-c', `${script}; echo finished`];
  const { pane_id } = (await call('tab.create', { workspace_id, command, keep_open: true })).root_pane;
  await waitForText(pane_id, 'finished');
  return readScreen(pane_id);
};

test("a workspace's variables reach only its panes, and appear in no listing, log or command line", async () => {
  const files = { 'a.env': '\ufeff# note\r\nexport TOKEN="hush hush"\r\n\r\nB=file\r\n', 'bad.env': 'A=1\nhush\n' };
  const session = await startSession({ files, env: { GONE: 'here' } });
  await session.runCli(['workspace', 'create', '--env-file', 'a.env', '--env', 'B=flag', '--env', 'GONE']);
  await session.createPane();
  const script = 'echo "[$TOKEN|$B|$GONE]"';
  expect(await runInWorkspace(session, 'w1', script)).toContain('[hush hush|flag|]');
  expect(await runInWorkspace(session, 'w2', script)).toContain('[||here]');
  const listings = JSON.stringify([await session.call('session.snapshot'), await session.call('session.usage')]);
  const errorOutput = (await session.runCli(['workspace', 'create', '--env-file', 'bad.env'])).stderr;
  expect(errorOutput).toContain('bad.env:2');
  expect(listings + readServerLogs(session.home) + errorOutput).not.toContain('hush');
  expect(execFileSync('ps', ['-axww', '-o', 'args']).includes('TOKEN=hush')).toBe(false);
});

/**
 * Serves `git http-backend` on loopback. It accepts any password and records each request's credentials and repository.
 */
async function startGitServer(env) {
  const requests = new Set();
  const server = createServer((request, response) => {
    const [PATH_INFO, QUERY_STRING = ''] = request.url.split('?');
    const credentials = atob(request.headers.authorization?.slice('Basic '.length) ?? '');
    if (!credentials) return response.writeHead(401, { 'WWW-Authenticate': 'Basic realm="git"' }).end();
    requests.add(`${credentials} ${PATH_INFO.split('/')[1]}`);
    const cgiEnv = {
      PATH_INFO,
      QUERY_STRING,
      REQUEST_METHOD: request.method,
      CONTENT_TYPE: request.headers['content-type'],
    };
    const backend = spawn('git', ['http-backend'], {
      env: { ...env, ...cgiEnv, REMOTE_USER: 'user', GIT_PROJECT_ROOT: env.HOME, GIT_HTTP_EXPORT_ALL: '1' },
    });
    request.pipe(backend.stdin.on('error', () => {}));
    backend.stdout.toArray().then((chunks) => {
      const reply = Buffer.concat(chunks);
      response.writeHead(200, { 'Content-Type': /Content-Type: (.*)/.exec(reply.toString())[1] });
      response.end(reply.subarray(reply.indexOf('\r\n\r\n') + 4));
    });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  return { requests, host: `127.0.0.1:${server.address().port}` };
}

test("profiles that push concurrently use neither each other's credentials nor the user's", async () => {
  const names = ['work', 'home', 'empty'];
  const session = await startSessionWithRepository({
    config: names
      .map((name) => `[[profile]]\nname = "${name}"\ngit_name = "${name}"\ngit_email = "${name}@example.com"\n`)
      .join(''),
    env: { GH_TOKEN: 'global-token', GIT_TERMINAL_PROMPT: '0' },
    files: { '.netrc': 'machine 127.0.0.1 login global password netrc\n' },
  });
  const { call, cwd, runGit, writeFile, home } = session;
  const { requests, host } = await startGitServer(session.env);
  writeFile('.git-credentials', `http://global:store@${host}\n`);
  for (const scope of ['--global', '--local']) runGit(`config ${scope} credential.helper store`);
  for (const name of [...names, 'plain']) runGit(`init -q --bare ${home}/${name}.git`);
  for (const profile of [...names, undefined]) await call('workspace.create', { cwd, profile });
  for (const name of ['work', 'home'])
    writeFile(`.config/covey/profiles/${name}/git-credentials`, `http://${name}:own@${host}\n`);

  const buildPushScript = (name) =>
    `for n in 1 2 3; do git push -q http://${host}/${name}.git $(git commit-tree -m $n HEAD^{tree}):refs/heads/b$n; done`;
  await Promise.all(
    [...names, 'plain'].map((name, index) => runInWorkspace(session, `w${index + 1}`, buildPushScript(name))),
  );
  expect([...requests].sort()).toEqual(['global:netrc plain.git', 'home:own home.git', 'work:own work.git']);
  const authors = [...names, 'plain'].map((name) => runGit('log --all --format=%an', `${home}/${name}.git`));
  expect(authors).toEqual(['work\nwork\nwork', 'home\nhome\nhome', '', 'Global\nGlobal\nGlobal']);

  const { workspace } = await call('worktree.create', { workspace_id: 'w1' });
  await runInWorkspace(session, workspace.workspace_id, 'echo "[$GH_TOKEN$SSH_AUTH_SOCK] $GH_CONFIG_DIR" >~/seen');
  expect(readFileSync(`${home}/seen`, 'utf8')).toBe(`[] ${home}/.config/covey/profiles/work/gh\n`);
  expect(await getErrorCode(call('workspace.create', { profile: 'other' }))).toBe('profile_not_found');
});

test('an env file may contain spaces, comments, quotes and export prefixes', () => {
  const path = createScratchHome().writeFile(
    '.env',
    'A = pa#ss # note\n   \nexport  B="x\\"\ny"\nC=\'\\n\'\nD= # none\n# E=1',
  );
  expect(readEnvFile(path)).toEqual({ A: 'pa#ss', B: 'x"\ny', C: '\\n', D: '' });
});

test.skipIf(!findExecutable('ssh'))("a profile's ssh offers only its key, even a missing one (needs ssh)", async () => {
  const session = await startSession({ config: '[[profile]]\nname = "work"\nssh_key = "~/my key"' });
  await session.createPane({ profile: 'work' });
  const settings = await runInWorkspace(session, 'w1', 'eval "$GIT_SSH_COMMAND -G localhost" | grep ^identit');
  expect(settings.match(/identit.*/g).sort()).toEqual([
    'identitiesonly yes',
    'identityagent none',
    `identityfile ${session.home}/my key`,
  ]);
});

test('a workspace created by moving a pane inherits the profile and variables of the source workspace', async () => {
  const session = await startSession({ config: '[[profile]]\nname = "work"', env: { GH_TOKEN: 'personal' } });
  const pane_id = await session.createPane({ profile: 'work', env: { STAGE: 'test' } });
  const { move_result } = await session.call('pane.move', { pane_id, destination: { type: 'new_workspace' } });
  const { workspace_id, profile } = move_result.created_workspace;
  expect(profile).toBe('work');
  expect(await runInWorkspace(session, workspace_id, 'echo "[$GH_TOKEN|$STAGE|$COVEY_PROFILE]"')).toContain(
    '[|test|work]',
  );
});
