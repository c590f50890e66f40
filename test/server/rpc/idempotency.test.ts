import { existsSync, readFileSync } from 'node:fs';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { WIRE_VERSION } from '../../../src/protocol/version.ts';
import { spawnJsonStream } from '../../cli/support.ts';
import { startMock } from '../../support/agents.ts';
import { startReconnectingSession } from '../../support/recovery.ts';
import { COVEY, getErrorCode } from '../../support/session.ts';

let session;
beforeAll(async () => {
  session = await startReconnectingSession({ shared: true });
  session.writeFile('bin/covey', `#!/bin/sh\nexec ${COVEY} "$@"\n`, 0o755);
});
afterAll(() => session.stop());

const createIdempotencyToken = (key) => ({ key, sent_ms: Date.now() });

test('a prompt, a queued prompt, a command and an event stream all survive a crash, and nothing is typed twice', async () => {
  const shell = await session.createPane();
  const agent = await startMock(session);
  const { seq } = await session.getSnapshot();
  const events = spawnJsonStream(session, `events pane.agent_status_changed --pane ${agent.target} --after ${seq}`);
  const firstPrompt = session.runCli(['agent', 'prompt', agent.target, 'hold', '--wait']);
  const line = 'echo ran >>runs; until [ -e go ]; do sleep 0.05; done; echo finished; (exit 7)';
  const command = session.runCli(['pane', 'run', shell, '--wait', line]);
  await agent.waitForStatus('working');
  const secondPrompt = session.runCli(['agent', 'prompt', agent.target, 'next', '--wait', '--queue']);
  await expect.poll(async () => (await session.getPane(agent.target)).queued_prompts).toBe(1);
  await expect.poll(() => existsSync(`${session.home}/runs`) && events.lines.length).toBe(1);

  await session.crashServer();
  session.writeFile('go', '');
  await agent.pressKeys('esc');
  expect(await command).toMatchObject({ code: 7, stdout: 'finished\n' });
  expect(JSON.parse((await firstPrompt).stdout).result).toMatchObject({ delivery: 'began', turn: 1 });
  expect(JSON.parse((await secondPrompt).stdout).result).toMatchObject({ delivery: 'began', turn: 2 });
  expect(agent.readReceived()).toEqual(['hold', 'next']);
  expect(readFileSync(`${session.home}/runs`, 'utf8')).toBe('ran\n');
  await expect.poll(() => events.lines.at(-1).data).toMatchObject({ agent_status: 'done', turn: 2 });
  const sequenceNumbers = events.lines.flatMap((event) => event.seq ?? []);
  expect(sequenceNumbers).toEqual([...new Set(sequenceNumbers)].sort((a, b) => a - b));
});

test('a prompt that was typed but began no turn before a crash fails with outcome_unknown', async () => {
  const agent = await startMock(session, ['--ignore-enter']);
  const prompt = session.runCli(['agent', 'prompt', agent.target, 'typed-once']);
  const getQueuedPromptCount = () => session.getPane(agent.target).then((pane) => pane.queued_prompts);
  await expect.poll(getQueuedPromptCount).toBe(1);
  await session.call('pane.process_info', { pane_id: agent.target });
  await session.crashServer();
  const { error } = JSON.parse((await prompt).stderr);
  expect(error).toMatchObject({ code: 'outcome_unknown', message: expect.stringContaining('no turn was seen') });
});

test('a repeated call returns the first reply, and one whose outcome is unknown is rejected', async () => {
  const token = createIdempotencyToken('split');
  const params = { cwd: session.home, command: ['cat'] };
  const reply = await (await session.connect()).call('workspace.create', params, token);
  await session.crashServer();
  const client = await session.connect();
  expect(await client.call('workspace.create', params, { ...token, repeated: true })).toEqual(reply);
  const preBootToken = { key: 'older', sent_ms: 1, repeated: true };
  expect(await getErrorCode(client.call('workspace.create', params, preBootToken))).toBe('outcome_unknown');
  const firstDeliveryReply = await client.call('workspace.create', params, {
    ...createIdempotencyToken('lost'),
    repeated: true,
  });
  expect(firstDeliveryReply.workspace.number).toBe(reply.workspace.number + 1);
});

test('a client of another version is served, or receives an error that names the older side and the fix', async () => {
  const connectWithVersion = (version, wire = WIRE_VERSION) => session.connect({ build: { version, wire } });
  const [newerClient, olderClient, incompatibleClient] = [
    await connectWithVersion('10.0.0'),
    await connectWithVersion('0.0.1'),
    await connectWithVersion('10.0.0', WIRE_VERSION + 1),
  ];
  for (const client of [newerClient, olderClient])
    expect(await getErrorCode(client.call('pane.list', {}))).toBe('no error');
  const olderServerError = {
    code: 'version_mismatch',
    message: expect.stringMatching(/^the server .* is older/),
    hint: expect.stringContaining('covey server restart'),
  };
  await expect(newerClient.call('pane.teleport', {})).rejects.toMatchObject(olderServerError);
  await expect(newerClient.call('pane.close', { pane_id: 'w1:p1', dry_run: true })).rejects.toMatchObject(
    olderServerError,
  );
  await expect(incompatibleClient.call('pane.list', {})).rejects.toMatchObject(olderServerError);
  await expect(olderClient.call('pane.retired', {})).rejects.toThrow(/^this command .* is older/);
  expect(await getErrorCode(incompatibleClient.call('server.health', {}))).toBe('no error');
});
