import { createHash } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, readlinkSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { expect, onTestFinished, test } from 'vitest';
import { spawnWithoutPtyFds } from '../../src/host/process/spawn.ts';
import { MAX_QUEUED_INPUT_BYTES } from '../../src/host/pty/input-queue.ts';
import { Pty } from '../../src/host/pty/pty.ts';
import { createScratchDirectory } from '../support/scratch.ts';

const testOnLinux = test.runIf(process.platform === 'linux');

function spawnPty(script, options = {}) {
  const argv = Array.isArray(script) ? script : ['bash', '--norc', '-c', script];
  const pty = Pty.spawn({ argv, cwd: '/', env: { PATH: process.env.PATH }, cols: 80, rows: 24, ...options });
  onTestFinished(() => pty.close());
  let receivedOutput = '';
  pty.output.on((chunk) => {
    receivedOutput += chunk.toString('latin1');
  });
  const exitResult = new Promise((resolve) => pty.exited.on(({ code }) => resolve({ code, output: receivedOutput })));
  return { pty, exitResult, waitForOutput: (expected) => expect.poll(() => receivedOutput).toContain(expected) };
}

const isRunning = (pid) => existsSync(`/proc/${pid}`);
const getParentPid = (pid) => Number(/PPid:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))[1]);

test('the program has the expected pid, directory, size, variables and arguments', async () => {
  const cwd = createScratchDirectory();
  const argv = ['sh', '-c', 'echo $$ $PWD $PS1 $(stty size) $(tty); printf "[%s]" "$@"; env', 'sh', '', "a 'b' $c\n"];
  const { pty, exitResult } = spawnPty(argv, { cwd, env: { PATH: process.env.PATH, PS1: "it's" } });
  const { output } = await exitResult;
  expect(output).toContain(`${pty.pid} ${cwd} it's 24 80 ${pty.tty}\r\n[][a 'b' $c\r\n]`);
  expect(output).not.toContain('COVEY_');
});

test('the program has a controlling terminal in UTF-8 mode, and receives ctrl+c and resizes', async () => {
  const { pty, waitForOutput, exitResult } = spawnPty(
    'trap "stty size" WINCH; stty -a >/dev/tty; echo ready; while :; do sleep .02; done',
  );
  await waitForOutput('ready');
  await waitForOutput(' iutf8');
  pty.resize(100, 30);
  await waitForOutput('30 100');
  pty.write('\x03');
  expect((await exitResult).code).toBe(130);
});

test('exit codes and signals are reported', async () => {
  expect((await spawnPty('exit 42').exitResult).code).toBe(42);
  expect(await spawnPty('kill -9 $$').exitResult).toEqual({ code: 137, output: '' });
});

test('a missing command or directory is an error that names it', () => {
  expect(() => spawnPty(['no-such-program'])).toThrow('command not found: no-such-program');
  expect(() => spawnPty('true', { cwd: '/no/such' })).toThrow('no such directory: /no/such');
  expect(() => spawnPty(['true', 'x'.repeat(3_000_000)])).toThrow('longer than the system allows');
});

test('20 KB printed just before exit is all read first, 100 times, paused or not', async () => {
  const runs = Array.from({ length: 100 }, (_, index) => {
    const run = spawnPty(`printf "%0${index % 2 ? 20_000 : 1000}d" 0`);
    if (index % 2 === 0) run.pty.pause();
    return run.exitResult;
  });
  for (const [index, { output }] of (await Promise.all(runs)).entries())
    expect(output.length).toBe(index % 2 ? 20_000 : 1000);
});

test('the exit is reported although a background job holds the terminal open', async () => {
  const { code, output } = await spawnPty('trap "" HUP; sleep 100 & echo $!; exit 3').exitResult;
  process.kill(Number(output));
  expect(code).toBe(3);
});

testOnLinux("no pane and no other child inherits a pane's terminal", async () => {
  for (let index = 0; index < 12; index++) spawnPty('read');
  const { pty, waitForOutput } = spawnPty('echo ready; read');
  await waitForOutput('ready');
  const listDescriptorTargets = (pid) =>
    readdirSync(`/proc/${pid}/fd`).map((fd) => readlinkSync(`/proc/${pid}/fd/${fd}`));
  expect(listDescriptorTargets(pty.pid)).toEqual([pty.tty, pty.tty, pty.tty]);
  expect(listDescriptorTargets(getParentPid(pty.pid)).join()).not.toContain('ptmx');
  expect(await text(spawnWithoutPtyFds(['ls', '-l', '/proc/self/fd']).stdout)).toMatch(/^(?![\s\S]*ptmx)total/);
});

testOnLinux('closing sends SIGHUP to the program and leaks no process or file', async () => {
  const exitFile = join(createScratchDirectory(), 'exit');
  const { pty } = spawnPty(['sleep', '100'], { exitFile });
  const waiterPid = getParentPid(pty.pid);
  pty.close();
  await expect.poll(() => isRunning(pty.pid) || isRunning(waiterPid)).toBe(false);
  expect(existsSync(exitFile)).toBe(false);
});

testOnLinux('the program outlives its waiter', async () => {
  const { pty, exitResult } = spawnPty('read line; echo got $line');
  const waiterPid = getParentPid(pty.pid);
  process.kill(waiterPid, 'SIGKILL');
  await expect.poll(() => isRunning(waiterPid)).toBe(false);
  pty.write('this\r');
  expect((await exitResult).output).toContain('got this');
});

testOnLinux('600 panes, some failing to start, leave the descriptor count unchanged', async () => {
  const countDescriptors = () => readdirSync('/proc/self/fd').length;
  await spawnPty('true').exitResult;
  const initialCount = countDescriptors();
  for (let index = 0; index < 200; index++) {
    expect(() => spawnPty(['true', '\0'])).toThrow();
    spawnPty(['cat']).pty.close();
    await spawnPty(['true']).exitResult;
  }
  expect(countDescriptors()).toBe(initialCount);
});

test("a closed pane's input and size never reach the pane that reuses its descriptor", async () => {
  const closedPane = spawnPty('stty raw -echo; echo ready; sleep 100');
  await closedPane.waitForOutput('ready');
  closedPane.pty.write('x'.repeat(1_000_000));
  closedPane.pty.close();
  const nextPane = spawnPty('read line; echo "[$line]" $(stty size)');
  expect(nextPane.pty.fd).toBe(closedPane.pty.fd);
  expect(closedPane.pty.write('y')).toBe(false);
  closedPane.pty.resize(10, 10);
  nextPane.pty.write('\r');
  expect((await nextPane.exitResult).output).toContain('[] 24 80');
});

test('megabytes written to a program that echoes them are read back in order', async () => {
  const input = Array.from({ length: 500_000 }, (_, index) => `${index},`).join('');
  const { pty, waitForOutput, exitResult } = spawnPty(`stty raw -echo; printf ready; head -c ${input.length}`);
  await waitForOutput('ready');
  expect(pty.write(input)).toBe(true);
  await pty.waitForDrain();
  const computeDigest = (content) => createHash('sha1').update(content).digest('hex');
  expect(computeDigest((await exitResult).output)).toBe(computeDigest(`ready${input}`));
});

test('a program that never reads has a bounded queue, and neither it nor continuous output blocks another pane', async () => {
  const nonReadingPane = spawnPty('stty raw -echo; echo ready; sleep 100');
  await nonReadingPane.waitForOutput('ready');
  expect(nonReadingPane.pty.write(Buffer.alloc(MAX_QUEUED_INPUT_BYTES, 'x'))).toBe(true);
  expect(nonReadingPane.pty.write(Buffer.alloc(1_000_000, 'x'))).toBe(false);
  const highOutputPty = Pty.spawn({ argv: ['yes'], cwd: '/', env: process.env, cols: 80, rows: 24 });
  onTestFinished(() => highOutputPty.close());
  const otherPane = spawnPty('read line; echo got $line');
  otherPane.pty.write('this\r');
  expect((await otherPane.exitResult).output).toContain('got this');
});
