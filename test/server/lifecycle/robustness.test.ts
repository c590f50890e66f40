import { spawn } from 'node:child_process';
import { existsSync, readdirSync, readFileSync, rmSync, statSync, truncateSync } from 'node:fs';
import { createConnection } from 'node:net';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { setTimeout as delay } from 'node:timers/promises';
import { expect, onTestFinished, test } from 'vitest';
import { EncryptedFile, generateKey } from '../../../src/server/persistence/encrypted-file.ts';
import { describeInternalError, Log, MAX_LOG_BYTES } from '../../../src/server/session/log.ts';
import { createCliUser } from '../../cli/support.ts';
import { startMock } from '../../support/agents.ts';
import { startReconnectingSession } from '../../support/recovery.ts';
import { createScratchDirectory } from '../../support/scratch.ts';
import { readServerLogs } from '../../support/servers.ts';

const TIMER_PROBE = join(import.meta.dirname, '../../support/timer-probe.cjs');
/** The time to watch for wake-ups that no timer causes, because no event can signal their absence. */
const OBSERVATION_MS = 1500;

const testOnLinux = test.skipIf(process.platform !== 'linux');

test("an exception in one pane's output handling or in a method handler is isolated, and logs no pane text", async () => {
  const user = createCliUser();
  const errorInjectionScript = `
    const tty = require('tty');
    tty.ReadStream = class extends tty.ReadStream {
      constructor(fd, { onread }) {
        const callback = (length, buffer) => {
          const text = buffer.toString('utf8', 0, length);
          if (text.includes('private-42')) throw new Error(text);
          return onread.callback(length, buffer);
        };
        super(fd, { onread: { ...onread, callback } });
      }
    };
    const { stringify } = JSON;
    JSON.stringify = (value, ...more) => {
      if (value?.result?.type === 'workspace_list') throw new Error('private-42');
      return stringify(value, ...more);
    };`;
  await user.execCovey('workspace create', {
    env: { NODE_OPTIONS: `--require ${user.write('sabotage.cjs', errorInjectionScript)}` },
  });
  await user.execCovey('workspace create');
  const getServerPid = async () => JSON.parse((await user.execCovey('status --json')).stdout).server.pid;
  const pidBefore = await getServerPid();
  await user.execCovey(['pane', 'run', 'w1:p1', 'echo private-$((40 + 2))']);
  await expect.poll(() => readServerLogs(user.home)).toContain('internal error: Error');
  expect((await user.execCovey('workspace list')).stderr).toContain('internal_error');
  for (const pane of ['w1:p1', 'w2:p1']) {
    expect((await user.execCovey(['pane', 'run', pane, '--wait', 'echo fine'])).stdout).toBe('fine\n');
  }
  expect(await getServerPid()).toBe(pidBefore);
  expect(readServerLogs(user.home)).not.toContain('private-42');
});

test('the log size is bounded, and only messages that cannot contain pane text are logged', () => {
  const path = join(createScratchDirectory(), 'log');
  const log = new Log(path);
  for (let line = 0; line < 3000; line++) log.writeLine('x'.repeat(1000));
  for (const file of [path, `${path}.1`]) expect(statSync(file).size).toBeLessThan(MAX_LOG_BYTES + 2000);
  expect(describeInternalError(new SyntaxError('secret\n    at secret'))).not.toContain('secret');
  expect(describeInternalError(new TypeError("Cannot create property 'x' on string 'secret'"))).not.toContain('secret');
  expect(describeInternalError(new RangeError('Invalid array length'))).toMatch(
    /^RangeError: Invalid array length\n {4}at /,
  );
});

test('an encrypted file truncated at any byte yields only whole records, and none with another key', () => {
  const [path, key] = [join(createScratchDirectory(), 'sealed'), generateKey()];
  const file = new EncryptedFile(path, key, 1000);
  const records = ['one', 'two', 'three'];
  for (const record of records) file.write(Buffer.from(record), file.shouldCompact);
  expect(file.read().map(String)).toEqual(records);
  expect(new EncryptedFile(path, generateKey(), 0).read()).toEqual([]);
  for (let size = statSync(path).size - 1; size >= 0; size--) {
    truncateSync(path, size);
    const readRecords = file.read().map(String);
    expect(readRecords).toEqual(records.slice(0, Math.min(readRecords.length, 2)));
  }
});

test('commands that race to start a server all reach the same one, which survives SIGHUP', async () => {
  const user = createCliUser();
  const startServersConcurrently = async (commandCount) => {
    const results = await Promise.all(
      Array.from({ length: commandCount }, () => user.execCovey('server start --json')),
    );
    return new Set(results.map(({ stdout }) => JSON.parse(stdout).result.server.pid));
  };
  const [pid, ...otherPids] = await startServersConcurrently(4);
  expect(otherPids).toEqual([]);
  process.kill(pid, 'SIGHUP');
  expect(await startServersConcurrently(1)).toEqual(new Set([pid]));
});

test('a deleted socket is recreated, and survives a crash', async () => {
  const session = await startReconnectingSession();
  const shell = await session.createPane();
  rmSync(session.socket);
  await expect.poll(() => existsSync(session.socket)).toBe(true);
  await session.crashServer();
  expect(await session.runCommand(shell, 'echo here')).toBe('here');
});

testOnLinux('among many unrelated processes, an idle session has no timer, and neither writes nor wakes', async () => {
  const unrelatedProcesses = spawn('sh', ['-c', 'exec 3<&0; for n in $(seq 100); do cat <&3 & done; wait']);
  onTestFinished(() => void unrelatedProcesses.stdin.end());
  const session = await startReconnectingSession({ wrapper: [process.execPath, '--require', TIMER_PROBE] });
  for (let index = 0; index < 3; index++) await session.runCommand(await session.createPane(), 'true');
  await startMock(session);
  const pid = await session.getServerPid();
  const readActivity = () => [
    readFileSync(`/proc/${pid}/status`, 'utf8').match(/^voluntary_ctxt.*/m)[0],
    readdirSync(session.directory, { recursive: true }).map(
      (name) => statSync(join(session.directory, name), { throwIfNoEntry: false })?.mtimeMs,
    ),
  ];
  const readTimers = () => json(createConnection(join(session.home, 'timers.sock')));
  // A loop of any period has a timer armed, except while it awaits I/O; the second reading catches that case.
  const observeServer = async () => {
    const { armed, createdCount } = await readTimers();
    if (armed.length > 0) return { armed };
    const activityBefore = JSON.stringify(readActivity());
    await delay(OBSERVATION_MS);
    const hasWoken = JSON.stringify(readActivity()) !== activityBefore;
    return { armed, hasWoken, newTimerCount: (await readTimers()).createdCount - createdCount };
  };
  await expect
    .poll(observeServer, { timeout: 45_000, interval: 250 })
    .toEqual({ armed: [], hasWoken: false, newTimerCount: 0 });
});

test('all output that a command printed before exiting is readable when pane.exited is emitted', async () => {
  const session = await startReconnectingSession();
  const client = await session.connect();
  const reads = [];
  const readParams = { source: 'recent', lines: 5000 };
  client.events.on(({ data: { pane_id } }) => reads.push(client.call('pane.read', { pane_id, ...readParams })));
  await client.call('events.subscribe', { subscriptions: [{ type: 'pane.exited' }] });
  for (let index = 0; index < 100; index++)
    await client.call('workspace.create', { command: ['seq', '4300'], keep_open: true });
  await expect.poll(() => reads.length).toBe(100);
  const expectedText = Array.from({ length: 4300 }, (_, index) => index + 1).join('\n');
  for (const { read } of await Promise.all(reads)) expect(read.text.trimEnd()).toBe(expectedText);
});
