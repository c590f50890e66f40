import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { get } from 'node:http';
import { expect, onTestFinished, test } from 'vitest';
import { WebSocket } from 'ws';
import { COVEY, startSession } from '../support/session.ts';
import { openTerminal } from '../support/terminal.ts';
import { startWeb } from './support.ts';

const parseToken = (link) => link.split('#token=')[1];
const fetchStatus = (url, headers = {}) =>
  new Promise((resolve) => get(url, { headers }, (response) => resolve(response.resume().statusCode)));

/** Resolves to the socket after the server's first message, or to the HTTP status of a rejected upgrade. */
function connectWebSocket(address, token, origin = address) {
  const socket = new WebSocket(`${address.replace('http', 'ws')}/socket`, ['covey.1', token].filter(Boolean), {
    origin,
  });
  onTestFinished(() => socket.terminate());
  return new Promise((resolve) => {
    socket.on('error', (error) => resolve(Number(/\d{3}/.exec(error.message))));
    socket.once('message', () => resolve(socket));
  });
}

async function callForErrorCode(socket, method, params) {
  socket.send(JSON.stringify({ id: 'a', method, params }));
  return JSON.parse((await once(socket, 'message'))[0]).error?.code;
}

test("only a current token from the page's origin is granted access", async () => {
  const session = await startSession();
  const pane_id = await session.createPane();
  const { origin, getLink, startupOutput } = await startWeb(session);
  const [token, readOnlyToken] = [parseToken(await getLink()), parseToken(await getLink('--read-only'))];
  const key = createHash('sha256').update(token).digest('hex');
  const scriptUrl = `${origin}/page.js?key=${key}`;
  expect(startupOutput).not.toContain('token');
  expect(await fetchStatus(scriptUrl)).toBe(200);
  for (const path of ['/', '/page.js', '/page.js?key=wrong']) expect(await fetchStatus(origin + path)).toBe(401);
  expect(await fetchStatus(scriptUrl, { host: 'other.example' })).toBe(403);
  expect(await fetchStatus(scriptUrl, { origin: 'https://other.example' })).toBe(403);
  for (const invalidToken of ['', 'wrong', key]) expect(await connectWebSocket(origin, invalidToken)).toBe(401);
  for (const foreignOrigin of ['https://other.example', 'null', ''])
    expect(await connectWebSocket(origin, token, foreignOrigin)).toBe(403);

  const [fullSocket, readOnlySocket] = [
    await connectWebSocket(origin, token),
    await connectWebSocket(origin, readOnlyToken),
  ];
  expect(await callForErrorCode(fullSocket, 'server.stop', {})).toBe('not_allowed');
  expect(await callForErrorCode(fullSocket, 'view.attach', { resumed: false, sizing: true })).toBe('not_allowed');
  expect(await callForErrorCode(fullSocket, 'agent.answer', { target: pane_id, choice: '1' })).toBe('not_allowed');
  expect(await callForErrorCode(readOnlySocket, 'view.input', { pane_id, data: 'x' })).toBe('read_only');

  const [oversizeSocket, floodSocket] = [await connectWebSocket(origin, token), await connectWebSocket(origin, token)];
  oversizeSocket.send('x'.repeat(300_000));
  expect((await once(oversizeSocket, 'close'))[0]).toBe(1009);
  for (let index = 0; index < 2000; index++) floodSocket.send('{');
  expect((await once(floodSocket, 'close'))[0]).toBe(1008);

  const closeEvents = [once(fullSocket, 'close'), once(readOnlySocket, 'close')];
  await session.runCli(['web', 'revoke']);
  expect((await Promise.all(closeEvents)).map(([code]) => code)).toEqual([4401, 4401]);
  expect(await connectWebSocket(origin, token)).toBe(401);
  expect(await connectWebSocket(origin, parseToken(await getLink()))).toBeInstanceOf(WebSocket);

  const nonLoopbackResult = await session.runCli(['web', '--host', '0.0.0.0']);
  expect(nonLoopbackResult).toMatchObject({ code: 2, stderr: expect.stringContaining('needs TLS') });
});

test("a terminal shows the link and its QR code; a pane's history retains neither", async () => {
  const session = await startSession();
  const terminal = openTerminal([COVEY, 'web', '--port', '0'], { env: session.env, rows: 40 });
  await terminal.waitForText(/█▀▀▀▀▀█[\s\S]*#token=/);
  const pane_id = await session.createPane();
  await session.call('pane.send_text', { pane_id, text: `${COVEY} web link; echo over$?\r` });
  await session.waitForText(pane_id, 'Press Enter');
  await session.call('pane.send_keys', { pane_id, keys: ['enter'] });
  await session.waitForText(pane_id, 'over0');
  expect(await session.readScreen(pane_id, { source: 'recent' })).not.toContain('token');
});
