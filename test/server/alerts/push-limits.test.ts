import { once } from 'node:events';
import { createServer } from 'node:http';
import { expect, onTestFinished, test, vi } from 'vitest';
import { ManualClock } from '../../../src/base/clock.ts';
import { Outbox } from '../../../src/server/alerts/push/outbox.ts';
import { postRequest } from '../../../src/server/alerts/push/post.ts';
import { createPostBudget } from '../../../src/server/alerts/push/quota.ts';

async function listenOnLoopback(onRequest) {
  const server = createServer(onRequest).listen(0, '127.0.0.1');
  onTestFinished(() => void server.close().closeAllConnections());
  await once(server, 'listening');
  return { server, url: `http://127.0.0.1:${server.address().port}` };
}

test('a day of finished turns leaves quota at ntfy.sh for blocks, which are not delayed', async () => {
  const [clock, posts] = [new ManualClock(), []];
  const budget = createPostBudget({ kind: 'ntfy', url: 'https://ntfy.sh/topic' });
  const post = async (message) => posts.push(message) && { retryAfterMs: 0 };
  const outbox = new Outbox('ntfy', clock, post, expect.unreachable, new Map(), budget);
  for (let minute = 0; minute < 24 * 60; minute++) {
    outbox.add(`finished-${minute}`, { event: 'finished', title: 'finished' });
    clock.advance(60_000);
    await new Promise(setImmediate);
  }
  expect(posts.length).toBeGreaterThan(130);
  expect(posts.length).toBeLessThanOrEqual(146);
  outbox.add('blocked', { event: 'blocked', title: 'blocked' });
  clock.advance(5000);
  await new Promise(setImmediate);
  expect([posts.at(-1).event, outbox.queue.size]).toEqual(['blocked', 0]);
  expect(createPostBudget({ kind: 'ntfy', url: 'https://ntfy.example.com/topic' })).toBeUndefined();
});

test('HTTPS_PROXY carries posts except to loopback, and an exhausted quota is named and not retried', async () => {
  const [proxy, service] = await Promise.all([
    listenOnLoopback(),
    listenOnLoopback((_, response) => response.writeHead(429).end('{"code":42908,"http":429}')),
  ]);
  const tunnelTargets = [];
  proxy.server.on('connect', (request, socket) => {
    tunnelTargets.push(request.url);
    socket.end('HTTP/1.1 403 Forbidden\r\n\r\n');
  });
  for (const name of ['HTTPS_PROXY', 'https_proxy', 'HTTP_PROXY', 'http_proxy']) vi.stubEnv(name, proxy.url);
  vi.stubEnv('NO_PROXY', undefined).stubEnv('no_proxy', undefined);
  onTestFinished(() => void vi.unstubAllEnvs());

  expect(await postRequest(service.url, {}, '')).toEqual({
    problem: 'the daily message quota is exhausted',
    status: 429,
    retryAfterMs: 0,
  });
  // This is a loopback address that is not exempt, so the post stays on this machine with or without the proxy.
  const target = `[::ffff:7f00:1]:${service.server.address().port}`;
  expect(await postRequest(`https://${target}`, {}, '')).toMatchObject({ isRetryable: true });
  expect(tunnelTargets).toEqual([target]);
});
