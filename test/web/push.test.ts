import { createDecipheriv, createECDH, createPublicKey, hkdfSync, randomBytes, verify } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { expect, onTestFinished, test } from 'vitest';
import { RECORDER_FILES, startRecorder } from '../support/agents.ts';
import { startReconnectingSession } from '../support/recovery.ts';
import { getErrorCode } from '../support/session.ts';
import { startWeb } from './support.ts';

const deriveKey = (secret, salt, info, length) => Buffer.from(hkdfSync('sha256', secret, salt, info, length));

/** Decrypts one record of the `aes128gcm` content coding, with the keys of RFC 8291. */
function decryptMessage(body, browserKeys, authSecret) {
  const [salt, senderKey, record] = [body.subarray(0, 16), body.subarray(21, 86), body.subarray(86)];
  const keyInfo = Buffer.concat([Buffer.from('WebPush: info\0'), browserKeys.getPublicKey(), senderKey]);
  const secret = deriveKey(browserKeys.computeSecret(senderKey), authSecret, keyInfo, 32);
  const decipher = createDecipheriv(
    'aes-128-gcm',
    deriveKey(secret, salt, 'Content-Encoding: aes128gcm\0', 16),
    deriveKey(secret, salt, 'Content-Encoding: nonce\0', 12),
  ).setAuthTag(record.subarray(-16));
  const padded = Buffer.concat([decipher.update(record.subarray(0, -16)), decipher.final()]);
  return JSON.parse(padded.subarray(0, padded.lastIndexOf(2)));
}

/** Returns the claims of the VAPID token in `authorization`, or undefined unless `publicKey` has signed it. */
function verifyToken(authorization, publicKey) {
  const [, signedPart, claims, signature] = /^vapid t=([\w-]+\.([\w-]+))\.([\w-]+)/.exec(authorization);
  const point = Buffer.from(publicKey, 'base64url');
  const [x, y] = [point.subarray(1, 33), point.subarray(33)].map((part) => part.toString('base64url'));
  const key = createPublicKey({ key: { kty: 'EC', crv: 'P-256', x, y }, format: 'jwk' });
  const isValid = verify('sha256', signedPart, { key, dsaEncoding: 'ieee-p1363' }, Buffer.from(signature, 'base64url'));
  return isValid ? JSON.parse(Buffer.from(claims, 'base64url')) : undefined;
}

async function startPushService() {
  const [browserKeys, authSecret] = [createECDH('prime256v1'), randomBytes(16)];
  const p256dh = browserKeys.generateKeys('base64url');
  const service = { requests: [], status: 201 };
  const server = createServer(async (request, response) => {
    const message = decryptMessage(await buffer(request), browserKeys, authSecret);
    service.requests.push({ headers: request.headers, message, status: service.status });
    response.writeHead(service.status).end();
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  const origin = `http://127.0.0.1:${server.address().port}`;
  const subscription = { endpoint: `${origin}/push/1`, p256dh, auth: authSecret.toString('base64url') };
  return Object.assign(service, { origin, subscription });
}

test('a subscribed browser gets signed, encrypted messages until its subscription or its link ends', async () => {
  const session = await startReconnectingSession({ files: RECORDER_FILES });
  const service = await startPushService();
  const subscribe = (fields) => session.call('web_push.subscribe', { ...service.subscription, ...fields });
  const listPushResults = async () =>
    (await session.call('notification.test')).channels.filter(({ channel }) => channel.startsWith('web push'));
  await (await startWeb(session)).getLink();
  expect(await getErrorCode(subscribe({ endpoint: 'file:///push' }))).toBe('invalid_params');
  await subscribe();
  const agent = await startRecorder(session);

  service.status = 503;
  await agent.runTurn('script 1');
  await expect.poll(() => service.requests.length).toBeGreaterThan(0);
  await session.crashServer();
  service.status = 201;
  await expect.poll(() => service.requests.at(-1).status).toBe(201);
  const { headers, message } = service.requests.at(-1);
  expect(message).toMatchObject({ body: expect.stringContaining('$ rm -rf precious'), pane_id: agent.target });
  expect(headers).toMatchObject({ 'content-encoding': 'aes128gcm', urgency: 'high' });
  const { public_key } = await session.call('web_push.get_key');
  expect(verifyToken(headers.authorization, public_key)).toMatchObject({ aud: service.origin });

  service.status = 410;
  expect(await listPushResults()).toMatchObject([{ sent: false, problem: expect.stringContaining('expired') }]);
  expect(await listPushResults()).toEqual([]);
  service.status = 201;
  await subscribe();
  expect(await listPushResults()).toMatchObject([{ sent: true }]);
  await session.runCli(['web', 'revoke']);
  expect(await listPushResults()).toEqual([]);
});
