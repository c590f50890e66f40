import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { expect, onTestFinished, test } from 'vitest';
import { ManualClock } from '../../../src/base/clock.ts';
import { Outbox } from '../../../src/server/alerts/push/outbox.ts';
import { startMock } from '../../support/agents.ts';
import { startReconnectingSession } from '../../support/recovery.ts';
import { startSession } from '../../support/session.ts';

/** Starts an HTTP server that records posts and responds with each of `replies` in order, then with 200. */
async function startMockService(replies = []) {
  const posts = [];
  const server = createServer(async (request, response) => {
    posts.push({ path: request.url, headers: request.headers, body: await json(request), atMs: Date.now() });
    response.writeHead(...(replies.shift() ?? [200])).end();
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  return { posts, url: `http://127.0.0.1:${server.address().port}` };
}

const buildChannelConfig = (kind, url, extraLines = '') =>
  `[[push]]\nkind = "${kind}"\nurl = "${url}"\n${extraLines}\n`;

test('a blocked alert reaches each service in its format, with pane text only if include_text is set', async () => {
  const [{ posts, url }, rateLimitedService] = [
    await startMockService(),
    await startMockService([[429, { 'retry-after': '1.5' }]]),
  ];
  const config = [
    '[web]\nurl = "https://covey.example"\n',
    buildChannelConfig('ntfy', `${url}/topic`, 'token = "tk_1"'),
    buildChannelConfig('Discord', `${url}/discord`, 'include_text = true'),
    buildChannelConfig('slack', `${url}/slack`),
    buildChannelConfig('webhook', rateLimitedService.url),
  ].join('');
  const mock = await startMock(await startSession({ config }), [], { label: '<!here> @everyone *a*' });
  await mock.sendPrompt('ask');
  await expect.poll(() => [posts.length, rateLimitedService.posts.length]).toEqual([3, 2]);
  const findPost = (path) => posts.find((post) => post.path === path);
  expect(findPost('/').headers.authorization).toBe('Bearer tk_1');
  const clickUrl = 'https://covey.example/#pane=w1%3Ap1';
  expect(findPost('/').body).toMatchObject({ topic: 'topic', message: 'Pane w1:p1', priority: 4, click: clickUrl });
  expect(findPost('/discord?wait=true').body.allowed_mentions).toEqual({ parse: [] });
  expect(findPost('/discord?wait=true').body.content).toContain(
    '\\<!here\\> \\@everyone \\*a\\* needs permission**\nDo you want',
  );
  expect(JSON.stringify(findPost('/slack').body)).toContain('needs permission');
  expect(JSON.stringify(findPost('/slack').body)).not.toMatch(/<!here>|Do you want/);
  expect(rateLimitedService.posts[1].body).toEqual(rateLimitedService.posts[0].body);
  expect(rateLimitedService.posts[1].atMs - rateLimitedService.posts[0].atMs).toBeGreaterThan(1400);
});

test('`notify test` names the channel that failed, but not its secret URL', async () => {
  const [workingService, missingService] = [await startMockService(), await startMockService([[404]])];
  const session = await startSession({
    config:
      buildChannelConfig('webhook', workingService.url) + buildChannelConfig('slack', `${missingService.url}/secret`),
  });
  const { code, stdout } = await session.runCli(['notify', 'test']);
  expect(stdout).toMatch(
    /^desktop: sent\nwebhook at \S+ sent\nslack at [\d.:]+ not sent: the service returned HTTP 404\n$/,
  );
  expect(code).toBe(1);
});

test('a failing channel queues a bounded group, makes ten attempts, and reports one problem', async () => {
  const [clock, postedTitles, problems] = [new ManualClock(), [], []];
  const post = async ({ title }) => postedTitles.push(title) && { problem: 'down', isRetryable: true, retryAfterMs: 0 };
  const outbox = new Outbox('slack', clock, post, (problem) => problems.push(problem));
  const notices = Array.from({ length: 150 }, () => ({}));
  for (const notice of notices) outbox.add(notice, { event: 'blocked', title: 'a' });
  outbox.withdraw(notices.at(-1));
  for (let step = 0; step < 20; step++) {
    clock.advance(200_000);
    await new Promise(setImmediate);
  }
  expect(postedTitles).toEqual(Array(10).fill('99 need you'));
  expect(problems).toHaveLength(1);
});

test('a push that awaits a retry is sent after a crash, and is still withdrawn by an answer', async () => {
  const rateLimitReply = [429, { 'retry-after': '600' }];
  const { posts, url } = await startMockService([rateLimitReply, rateLimitReply]);
  const session = await startReconnectingSession({
    config: buildChannelConfig('webhook', url, 'events = ["blocked", "message"]'),
  });
  const mock = await startMock(session);
  await mock.sendPrompt('ask');
  await expect.poll(() => posts.length).toBe(1);
  await session.call('notification.show', { title: 'second' });
  await session.crashServer();
  await expect.poll(() => posts.length).toBe(2);
  expect(posts[1].body).toEqual(posts[0].body);

  await session.call('pane.mute', { pane_id: mock.target });
  await mock.pressKeys('enter');
  await mock.waitForStatus('done');
  await session.crashServer();
  await expect.poll(() => posts.map(({ body }) => body.event)).toEqual(['blocked', 'blocked', 'message']);
});

test('a push that a stop drops is reported at the next start', async () => {
  const { posts, url } = await startMockService([[429, { 'retry-after': '600' }]]);
  const session = await startReconnectingSession({
    config: buildChannelConfig('webhook', url, 'events = ["message"]'),
  });
  await session.call('notification.show', { title: 'first' });
  await expect.poll(() => posts.length).toBe(1);
  await session.signalServer('SIGTERM');
  await session.startServer();
  expect((await session.runCli(['doctor'])).stdout).toContain('push messages were not delivered');
});
