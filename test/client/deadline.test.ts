import { Duplex } from 'node:stream';
import { expect, onTestFinished, test, vi } from 'vitest';
import { systemClock } from '../../src/base/clock.ts';
import { Client } from '../../src/client/client.ts';

const DAY_MS = 86_400_000;

function useFakeTimers() {
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout', 'setImmediate', 'clearImmediate'] });
  onTestFinished(() => void vi.useRealTimers());
}

/** The mock server answers only `ping` and `hello`, and nothing while `isHung` is set. */
function connectToMockServer() {
  useFakeTimers();
  const server = { isHung: false, pingCount: 0 };
  const stream = new Duplex({
    read() {},
    write(chunk, _, done) {
      const { id, method } = JSON.parse(chunk);
      if (method === 'ping') server.pingCount++;
      if (!server.isHung && ['ping', 'hello'].includes(method))
        queueMicrotask(() => stream.push(`${JSON.stringify({ id, result: {} })}\n`));
      done();
    },
  });
  const client = new Client(stream, undefined, true);
  const errorCodes = [];
  const startCall = (method, params) => void client.call(method, params).catch(({ code }) => errorCodes.push(code));
  return { server, client, errorCodes, startCall };
}

test('a slow call continues while the server answers probes, and fails when it stops', async () => {
  const { server, errorCodes, startCall } = connectToMockServer();
  startCall('worktree.create', {});
  await vi.advanceTimersByTimeAsync(120_000);
  expect(errorCodes).toEqual([]);
  server.isHung = true;
  await vi.advanceTimersByTimeAsync(17_000);
  expect(errorCodes).toEqual(['server_unresponsive']);
});

test('a wait is not probed before its timeout, however long, and ends soon after it', async () => {
  const { server, client, errorCodes, startCall } = connectToMockServer();
  await client.call('hello', {});
  server.isHung = true;
  startCall('agent.wait', { target: 'a' });
  startCall('agent.prompt', { target: 'a', text: 'b', wait: { timeout_ms: 30 * DAY_MS } });
  await vi.advanceTimersByTimeAsync(30 * DAY_MS - 1);
  expect([errorCodes, server.pingCount]).toEqual([[], 0]);
  await vi.advanceTimersByTimeAsync(2100);
  expect(errorCodes).toEqual(['timeout']);
});

test('the system clock does not fire early for a delay beyond the limit of setTimeout', () => {
  useFakeTimers();
  const callback = vi.fn();
  systemClock.after(60 * DAY_MS, callback);
  vi.advanceTimersByTime(60 * DAY_MS - 1);
  expect(callback).not.toHaveBeenCalled();
  vi.advanceTimersByTime(1);
  expect(callback).toHaveBeenCalledOnce();
});
