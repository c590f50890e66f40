import { once } from 'node:events';
import { statSync } from 'node:fs';
import { text } from 'node:stream/consumers';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { methods } from '../../../src/protocol/methods.ts';
import { createSeededRandom } from '../../support/random.ts';
import { getErrorCode, startSession } from '../../support/session.ts';

let session;
let pane_id;
beforeAll(async () => {
  session = await startSession({ shared: true });
  pane_id = await session.createPane({ command: ['sh', '-c', 'seq 5000; cat'] });
  await session.waitForText(pane_id, '5000');
});
afterAll(() => session.stop());

async function sendRawRequest(line) {
  const socket = await session.openRawSocket();
  socket.write(line);
  return JSON.parse(await text(socket));
}
const encodeRequest = (method, params) => `${JSON.stringify({ id: 'x', method, params })}\n`;

test('only the owner can access the socket', () => {
  expect(statSync(session.socket).mode & 0o777).toBe(0o600);
});

test('a plain connection gets one reply and is closed', async () => {
  expect(await sendRawRequest(encodeRequest('ping', {}) + encodeRequest('server.stop', {}))).toMatchObject({
    id: 'x',
    result: { version: '0.9.5', protocol: 22 },
  });
});

test.each([
  ['{not json\n', 'not JSON'],
  ['[]\n', 'request:'],
  [encodeRequest('pane.lst', {}), 'unknown variant `pane.lst`'],
  [encodeRequest('constructor', {}), 'unknown variant'],
  [encodeRequest('pane.read', {}), 'pane_id: is missing'],
  [encodeRequest('pane.read', { pane_id: 'w1:p1', source: 'all' }), 'source: unknown variant `all`'],
  [encodeRequest('pane.read', { pane_id: 'w1:p1', lines: 'many' }), 'lines:'],
  [encodeRequest('events.subscribe', { subscriptions: [{ type: 'nope' }] }), 'unknown variant `nope`'],
  [`{"id":"x","method":"ping","params":${'{"a":'.repeat(5000)}1${'}'.repeat(5000)}}\n`, 'nested'],
])('invalid request %# is rejected with its cause', async (line, cause) => {
  expect(await sendRawRequest(line)).toMatchObject({
    id: '',
    error: { code: 'invalid_request', message: expect.stringContaining(cause) },
  });
});

test('nulls and unknown keys are ignored, and Herdr-only methods fail with feature_disabled', async () => {
  expect(
    (await sendRawRequest(encodeRequest('pane.list', { workspace_id: null, extra: 1 }))).result.panes,
  ).toHaveLength(1);
  expect((await sendRawRequest(encodeRequest('pane.graphics.info', {}))).error.code).toBe('feature_disabled');
});

test('a line over the size limit is rejected', async () => {
  expect((await sendRawRequest('x'.repeat(9 * 1024 * 1024))).error.code).toBe('request_too_large');
});

test('a client that half-closes its socket still receives a late reply', async () => {
  const socket = await session.openRawSocket();
  socket.end(encodeRequest('pane.wait_for_output', { pane_id, match: { type: 'substring', value: 'late' } }));
  await session.call('pane.send_text', { pane_id, text: 'late\n' });
  expect(JSON.parse(await text(socket)).result.matched_line).toBe('late');
});

test('a nanosecond seq is compared exactly', async () => {
  const reportTitle = (seq, title) =>
    sendRawRequest(
      `{"id":"x","method":"pane.report_metadata","params":{"pane_id":"${pane_id}","source":"s","seq":${seq},"title":"${title}"}}\n`,
    );
  await reportTitle('1790000000000000001', 'first');
  await reportTitle('1790000000000000002', 'second');
  await reportTitle('1790000000000000002', 'stale');
  expect((await session.getPane(pane_id)).title).toBe('second');
});

test('a read-only connection cannot change state', async () => {
  const reader = await session.connect({ read_only: true });
  expect(await getErrorCode(reader.call('pane.close', { pane_id }))).toBe('read_only');
  expect((await reader.call('pane.list', {})).panes).toHaveLength(1);
});

test('500 connections, 1,000 waits and a client that never reads do not block other clients', async () => {
  const nonReadingSocket = await session.openRawSocket();
  nonReadingSocket
    .pause()
    .write(encodeRequest('hello', {}) + encodeRequest('pane.read', { pane_id, lines: 1000 }).repeat(20_000));
  const clients = await Promise.all(Array.from({ length: 500 }, () => session.connect()));
  const match = { type: 'substring', value: 'wake up' };
  const waits = [...clients, ...clients].map((client) => client.call('pane.wait_for_output', { pane_id, match }));
  await Promise.all(clients.map((client) => client.call('ping', {})));
  await session.call('pane.send_text', { pane_id, text: 'wake up\n' });
  expect(new Set((await Promise.all(waits)).map((reply) => reply.matched_line))).toEqual(new Set(['wake up']));
  await once(nonReadingSocket.destroy(), 'close');
});

test('random parameters never cause an internal error', async () => {
  const { call, createPane, connect } = await startSession();
  const random = createSeededRandom(7);
  const ids = ['w1', 'w1:t1', 'w1:p1', 'w1:p2', 'w2:p1', 'w2', 'right', 'down', 'tiled', 'idle', '', 'cat'];
  const values = [
    ...ids,
    ...ids,
    ...ids,
    0,
    1,
    -1,
    0.3,
    1e12,
    true,
    false,
    [],
    ['cat'],
    ['\0'],
    [true],
    {},
    { a: 'b' },
    '\0',
    '(',
    '__proto__',
  ];
  const methodNames = Object.keys(methods).filter(
    (name) => /^(workspace|tab|pane|layout|agent)\./.test(name) && !/wait|run|start|prompt|tap/.test(name),
  );
  const client = await connect();
  const errorCodes = new Set();
  for (let index = 0; index < 3000; index++) {
    if (index % 100 === 0 && (await call('pane.list')).panes.length < 3) await createPane({ command: ['cat'] });
    const name = random.pickItem(methodNames);
    const keys = Object.keys(methods[name].params.shape);
    const listValidValues = (key) => values.filter((value) => methods[name].params.shape[key].safeParse(value).success);
    const params = Object.fromEntries(
      keys
        .filter(() => random.nextBoolean(0.8))
        .map((key) => [key, random.pickItem(random.nextBoolean(0.95) ? listValidValues(key) : values)]),
    );
    errorCodes.add(await getErrorCode(client.call(name, params)));
  }
  expect(errorCodes).toContain('no error');
  expect(errorCodes).not.toContain('internal_error');
});
