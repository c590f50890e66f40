/** Tests the CLI against a real server. */
import { existsSync, mkdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { runCovey } from '../support/session.ts';
import { createCliUser, createCliUserWithSession, repositoryRoot, spawnJsonStream } from './support.ts';

const parseError = ({ stderr }) => JSON.parse(stderr).error;

test('concurrent requests start one session, which is listed, named in errors, stopped and deleted', async () => {
  const { execCovey, execHerdr } = createCliUser();
  onTestFinished(() => execCovey('session stop work'));
  const createResults = await Promise.all([1, 2].map(() => execCovey('--session work workspace create')));
  expect(createResults.map(({ stdout }) => JSON.parse(stdout).result.workspace.workspace_id).sort()).toEqual([
    'w1',
    'w2',
  ]);

  const [listResult, noServerResult, noPaneResult, deleteResult, statusResult] = await Promise.all([
    execCovey('session list'),
    execCovey('pane list'),
    execCovey('pane get w1:p9 --session work'),
    execCovey('session delete work'),
    execHerdr('status server', { env: { HERDR_SESSION: 'work' } }),
  ]);
  const { sessions } = JSON.parse(listResult.stdout);
  expect(sessions).toMatchObject([
    { name: 'default', running: false },
    { name: 'work', running: true },
  ]);
  expect(parseError(noServerResult).message).toMatch(/default\.sock, chosen by default; other running sessions: work$/);
  expect(parseError(noPaneResult)).toMatchObject({
    message: 'pane w1:p9 not found',
    hint: expect.stringContaining('work.sock, chosen by name'),
  });
  expect(parseError(deleteResult).code).toBe('session_running');
  expect(statusResult.stdout).toMatch(/^status: running$/m);

  expect(JSON.parse((await execCovey('session stop work --json')).stdout)).toMatchObject({
    stopped: true,
    session: { running: false },
  });
  expect(await execCovey('session delete work')).toMatchObject({ code: 0 });
  expect(existsSync(sessions[1].session_dir)).toBe(false);
});

test('a server that fails to start reports the cause', async () => {
  const { execCovey, home } = createCliUser();
  writeFileSync(join(home, 'file'), 'mine');
  const startResult = await execCovey(`workspace create --socket ${home}/file/x.sock`);
  expect(parseError(startResult)).toMatchObject({
    code: 'server_start_failed',
    message: expect.stringContaining('file'),
  });
});

test('panes are split, run and read, from outside and from inside', async () => {
  const { execCovey, fetchResult, home } = await createCliUserWithSession();
  mkdirSync(join(home, 'sub'));
  const { pane } = await fetchResult('pane split w1:p1 --direction down --cwd sub --env A=1');
  expect(pane).toMatchObject({ pane_id: 'w1:p2', cwd: join(home, 'sub') });
  const runInPane = (command) => execCovey(['pane', 'run', 'w1:p2', command, '--wait']);
  expect(await runInPane('echo "a$A"; (exit 7)')).toEqual({ code: 7, stdout: 'a1\n', stderr: '' });
  expect((await runInPane('covey pane get --current | cat')).stdout).toContain('"pane_id":"w1:p2"');
  expect((await runInPane('covey')).stdout).toContain('this is already a pane of session default');
  expect((await runInPane('covey pane list')).stdout).toMatch(/^PANE +TAB .*\nw1:p1\*? +w1:t1 /);

  expect(await execCovey('pane run w1:p1 echo -n b$((1+1))')).toEqual({ code: 0, stdout: '', stderr: '' });
  expect((await fetchResult('wait output w1:p1 --match ^b\\d --regex')).type).toBe('output_matched');
  expect((await execCovey('pane read w1:p1 --source recent --lines 50')).stdout).toMatch(/^b2/m);
});

test("Herdr's legacy waits print an event, and a plain line on timeout", async () => {
  const { execCovey, execHerdr } = await createCliUserWithSession();
  const reportState = (state) => execCovey(`pane report-agent w1:p1 --source test --agent bot --state ${state}`);
  await reportState('working');
  const timeoutResult = { code: 1, stdout: '', stderr: 'timed out waiting for agent status change\n' };
  const waitPromise = execCovey('wait agent-status w1:p1 --status blocked');
  const [paneTimeoutResult, agentTimeoutResult, workingResult, doneResult] = await Promise.all([
    execCovey('wait agent-status w1:p1 --status idle --timeout 1'),
    execCovey('agent wait bot --status idle --timeout 1'),
    execHerdr('agent wait bot --status working'),
    execHerdr('agent wait bot --status done'),
  ]);
  expect([paneTimeoutResult, agentTimeoutResult]).toEqual([timeoutResult, timeoutResult]);
  expect(JSON.parse(workingResult.stdout).result.agent.agent_status).toBe('working');
  expect(doneResult.code).toBe(1);
  await reportState('blocked');
  expect(JSON.parse((await waitPromise).stdout)).toEqual({
    event: 'pane.agent_status_changed',
    data: expect.objectContaining({ pane_id: 'w1:p1', workspace_id: 'w1', agent_status: 'blocked', agent: 'bot' }),
  });
  expect((await execCovey('status --line')).stdout).toBe('1 needs you\n');
});

test("the skill's commands work as written, and a prompt comes from a file or standard input", async () => {
  const { execCovey, fetchResult, home } = await createCliUserWithSession();
  const skill = readFileSync(join(repositoryRoot, 'src/cli/commands/skill/skill.md'), 'utf8');
  writeFileSync(join(home, 'skill.sh'), [...skill.matchAll(/```sh\n([^`]+)```/g)].map(([, block]) => block).join(''));
  const scriptResult = await execCovey(['pane', 'run', 'w1:p1', 'sh -e skill.sh > out.txt', '--wait']);
  expect(scriptResult).toMatchObject({ code: 0 });
  expect(readFileSync(join(home, 'out.txt'), 'utf8')).toMatch(
    /^answer: Summarise README.md in one line[\s\S]*skill\.sh/m,
  );
  expect((await fetchResult('pane list')).panes).toHaveLength(1);

  await fetchResult('agent start polly --kind claude');
  writeFileSync(join(home, 'task.md'), '\ufefffrom a file\r\n');
  await fetchResult('agent prompt polly --file task.md --wait');
  await fetchResult('agent prompt polly --wait --queue', { input: 'from a pipe\n' });
  expect((await execCovey('agent read polly')).stdout.match(/^answer:.*/gm)).toEqual([
    'answer: from a file (11)',
    'answer: from a pipe (11)',
  ]);
  const binaryInputResult = await execCovey('agent prompt polly', { input: Buffer.from('x', 'utf16le') });
  expect(parseError(binaryInputResult).message).toBe('standard input is not UTF-8 text');
});

test('events resume from a sequence number, and the command exits 0 when its stdout is closed', async () => {
  const user = await createCliUserWithSession();
  const events = spawnJsonStream(user, 'events tab.renamed tab.created --after 0');
  await user.fetchResult('tab rename w1:t1 one');
  await expect.poll(() => events.lines.map(({ event }) => event)).toEqual(['tab_created', 'tab_renamed']);
  const resumeResult = await user.execCovey(`events tab.renamed tab.created --after ${events.lines[0].seq} --count 1`);
  expect(JSON.parse(resumeResult.stdout)).toEqual(events.lines[1]);
  events.child.stdout.destroy();
  await user.fetchResult('tab rename w1:t1 two');
  expect(await events.exited).toBe(0);
});

test('a recording contains the initial screen, then output split at character boundaries', async () => {
  const user = await createCliUserWithSession();
  const path = join(user.home, 'a.cast');
  await user.execCovey(['pane', 'run', 'w1:p1', 'echo be""fore', '--wait']);
  const recorder = spawnJsonStream(user, 'pane record w1:p1 a.cast');
  await expect.poll(() => existsSync(path) && readFileSync(path, 'utf8')).toContain('before');
  await user.execCovey(['pane', 'run', 'w1:p1', String.raw`printf 'caf\303'; /bin/printf '\251'; exit`]);
  expect(await recorder.exited).toBe(0);
  const [header, ...events] = readFileSync(path, 'utf8')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  expect(header).toMatchObject({ version: 2, width: 120 });
  expect(events.map(([, , text]) => text).join('')).toContain('café');
  expect(statSync(path).mode & 0o777).toBe(0o600);
});

test('terminal session control types, resizes and scrolls, while observe does not resize the pane', async () => {
  const user = await createCliUserWithSession();
  const decodeFrames = ({ lines }, startIndex = 0) =>
    lines
      .slice(startIndex)
      .map(({ bytes = '' }) => Buffer.from(bytes, 'base64'))
      .join('');
  const observer = spawnJsonStream(user, 'terminal session observe w1:p1 --cols 20 --rows 5');
  const controller = spawnJsonStream(user, 'terminal session control w1:p1 --cols 60 --rows 12');
  const sendMessage = (line) => controller.child.stdin.write(`${JSON.stringify(line)}\n`);
  sendMessage({ type: 'nonsense' });
  sendMessage({ type: 'terminal.resize', cols: 50, rows: 10 });
  sendMessage({ type: 'terminal.input', text: 'seq -f é%g 100 140; stty size\r' });
  await expect.poll(() => decodeFrames(controller)).toContain('10 50');
  await expect.poll(() => decodeFrames(observer)).toContain('10 50');
  expect(observer.lines[0]).toMatchObject({
    type: 'terminal.frame',
    seq: 1,
    encoding: 'ansi',
    width: 20,
    height: 5,
    full: true,
  });
  const previousLineCount = controller.lines.length;
  sendMessage({ type: 'terminal.scroll', direction: 'up', lines: 1000 });
  await expect.poll(() => decodeFrames(controller, previousLineCount)).toContain('é100');
  sendMessage({ type: 'terminal.release' });
  expect(await controller.exited).toBe(0);
  await user.fetchResult('pane close w1:p1');
  expect(await observer.exited).toBe(0);
  expect([controller, observer].map(({ lines }) => lines.at(-1).type)).toEqual(['terminal.closed', 'terminal.closed']);
});

test('a plain Node program uses the client that the package exports', async () => {
  const user = await createCliUserWithSession();
  const program = `import { connect } from 'covey';
    const covey = await connect();
    console.log((await covey.call('pane.list', {})).panes[0].pane_id);
    console.log(await covey.call('pane.get', { pane_id: 'w9:p9' }).catch((error) => error.code));
    covey.close();`;
  const programResult = await runCovey(user.env, ['--input-type=module', '-e', program], {
    command: process.execPath,
    cwd: repositoryRoot,
  });
  expect(programResult).toEqual({ code: 0, stdout: 'w1:p1\npane_not_found\n', stderr: '' });
});

test('an answer is rejected once the dialog that was read has been replaced', async () => {
  const { execCovey, fetchResult } = await createCliUserWithSession();
  await fetchResult('agent start polly --kind claude');
  const { agent } = await fetchResult('agent prompt polly ask --wait');
  expect(agent.dialog.question).toContain('command 1');
  await execCovey(['pane', 'send-text', agent.pane_id, '\r']);
  await execCovey(['pane', 'wait-output', agent.pane_id, '--match', 'chose Yes']);
  await execCovey(['pane', 'send-text', agent.pane_id, 'ask\r']);
  await execCovey(['pane', 'wait-output', agent.pane_id, '--match', 'command 2']);
  expect(parseError(await execCovey('agent answer polly No')).code).toBe('dialog_changed');
  const { dialog } = (await fetchResult('agent wait polly --until blocked')).agent;
  expect((await fetchResult(['agent', 'answer', 'polly', 'No', '--dialog', dialog.id])).choice).toBe('No');
});

test('a reply larger than the pipe buffer is not truncated', async () => {
  const { execCovey, env } = await createCliUserWithSession();
  await execCovey(['pane', 'run', 'w1:p1', 'seq -f %080g 5000', '--wait']);
  // Creating process.stdout makes the pipe non-blocking, as another program that shares the pipe may have done.
  const preload = { NODE_OPTIONS: '--import=data:text/javascript,process.stdout' };
  const { stdout } = await runCovey({ ...env, ...preload }, ['pane', 'read', 'w1:p1', '--lines', '6000']);
  expect(stdout.match(/^\d{80}$/gm)).toHaveLength(5000);
});

test('an agent that reports immediately under a different label retains its name', async () => {
  const { fetchResult, write } = await createCliUserWithSession();
  write('bin/codex', "#!/bin/sh\nprintf '\\033]7501;app=other:state=idle\\033\\\\'; exec cat\n", 0o755);
  await fetchResult('agent start quick --kind codex');
  expect((await fetchResult('agent get quick')).agent).toMatchObject({ name: 'quick', agent: 'codex' });
});
