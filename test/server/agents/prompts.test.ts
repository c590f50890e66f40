import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { attachUserViewer, startMock } from '../../support/agents.ts';
import { getErrorCode, MOCK_AGENT, startSession } from '../../support/session.ts';

const buildManifest = (id, command) => `id = "${id}"\ncommand = ${JSON.stringify(command)}\n`;
let session;
beforeAll(async () => {
  const files = {
    '.config/covey/manifests/mock.toml': buildManifest('mock', [MOCK_AGENT]),
    '.config/covey/manifests/broken.toml': buildManifest('broken', ['sh', '-c', 'echo no licence; exit 9']),
  };
  session = await startSession({ shared: true, files });
});
afterAll(() => session.stop());

describe.concurrent('prompts', () => {
  test('a wait applies to the turn that its prompt began, and the turn can be read', async () => {
    const { sendPrompt, target } = await startMock(session);
    await sendPrompt('first', { wait: {} });
    expect(await sendPrompt('work 300', { wait: {} })).toMatchObject({
      delivery: 'began',
      turn: 2,
      agent: { agent_status: 'done', turn: 2 },
    });
    expect((await session.call('agent.read', { target, source: 'turn' })).read.text).toBe('answer: work 300 (8)\n');
  });

  test('a wait matches a turn that ended before the wait began', async () => {
    const { sendPrompt, waitForStatus, target } = await startMock(session);
    expect(await getErrorCode(session.call('agent.wait', { target, until: ['done'], timeout_ms: 50 }))).toBe('timeout');
    await sendPrompt('quick', { wait: {} });
    expect((await waitForStatus('done')).event.data.agent_status).toBe('done');
  });

  test.each([[[]], [['--no-paste']]])(
    'a multi-line prompt of one megabyte arrives complete and once (%j)',
    async (flags) => {
      const { sendPrompt, readReceived } = await startMock(session, flags);
      const text = 'é a line of a long prompt\n'.repeat(40_000).trim();
      await sendPrompt(`${text}\r\n`, { wait: {} });
      expect(readReceived().map((received) => received === text)).toEqual([true]);
    },
  );

  test('a program in line mode receives a long line complete, and a multi-line prompt is rejected', async () => {
    const { sendPrompt, readReceived } = await startMock(session, ['--line-mode']);
    expect(await getErrorCode(sendPrompt('one\ntwo'))).toBe('multiline_unsupported');
    await sendPrompt('x'.repeat(9000), { wait: {} });
    expect(readReceived()).toEqual(['x'.repeat(9000)]);
  });

  test('concurrent prompts are delivered sequentially, in order', async () => {
    const { sendPrompt, readReceived } = await startMock(session);
    const texts = ['work 50 a', 'work 50 b', 'work 50 c', 'work 50 d'];
    const replies = await Promise.all(texts.map((text) => sendPrompt(text, { wait: {} })));
    expect(readReceived()).toEqual(texts);
    expect(replies.map(({ agent }) => agent.turn)).toEqual([1, 2, 3, 4]);
  });

  test('a prompt is not written into a dialog, and a queued prompt is sent after the answer', async () => {
    const { sendPrompt, readReceived, target } = await startMock(session);
    expect((await sendPrompt('ask', { wait: {} })).agent).toMatchObject({
      agent_status: 'blocked',
      reason: 'permission',
    });
    expect(await getErrorCode(sendPrompt('next'))).toBe('agent_blocked');
    expect(await getErrorCode(session.call('pane.run', { pane_id: target, command: 'next' }))).toBe('agent_blocked');
    const queuedPrompt = sendPrompt('later', { queue: true, wait: {} });
    expect((await session.call('agent.answer', { target, choice: 'no' })).choice).toBe('No');
    await queuedPrompt;
    expect(readReceived()).toEqual(['ask', { inDialog: 'No' }, 'later']);
  });

  test("a user's draft is never sent, merged or erased", async () => {
    const { sendPrompt, readReceived, target } = await startMock(session);
    const { client } = await attachUserViewer(session, { pane_id: target, sizing: false });
    await client.call('view.input', { pane_id: target, data: 'half a mess' });
    expect(await getErrorCode(sendPrompt('script'))).toBe('agent_has_draft');
    const queuedPrompt = sendPrompt('script', { queue: true, wait: {} });
    await client.call('view.input', { pane_id: target, data: 'age\r' });
    await queuedPrompt;
    expect(readReceived()).toEqual(['half a message', 'script']);
  });

  test('a prompt that begins no turn is not reported as delivered', async () => {
    const { sendPrompt, readReceived } = await startMock(session, ['--ignore-enter']);
    expect(await getErrorCode(sendPrompt('hello'))).toBe('agent_prompt_stalled');
    expect(await getErrorCode(sendPrompt(' \n'))).toBe('empty_agent_prompt');
    expect(readReceived()).toEqual([]);
  });

  test('a prompt is never typed at a shell', async () => {
    const target = await session.createPane();
    await session.waitForText(target, '$');
    expect(await getErrorCode(session.call('agent.prompt', { target, text: 'rm -rf x' }))).toBe('agent_not_found');
    await session.call('pane.report_agent', { pane_id: target, source: 'test', agent: 'ghost', state: 'idle' });
    expect(await getErrorCode(session.call('agent.prompt', { target, text: 'rm -rf x' }))).toBe('agent_not_ready');
  });

  test('a wait ends when its agent exits', async () => {
    const { sendPrompt, target } = await startMock(session);
    const pendingWait = getErrorCode(session.call('agent.wait', { target, until: ['blocked'] }));
    await sendPrompt('quit');
    expect(await pendingWait).toBe('agent_not_running');
  });
});

describe.concurrent('answers', () => {
  test('a dialog that changed since it was read is not answered', async () => {
    const { sendPrompt, pressKeys, waitForStatus, readReceived, target } = await startMock(session);
    const { agent } = await sendPrompt('ask', { wait: {} });
    const otherClient = await session.connect({}, target);
    await pressKeys('3');
    await waitForStatus('done');
    await otherClient.call('agent.prompt', { target, text: 'ask', wait: {} });
    expect(await getErrorCode(session.call('agent.answer', { target, choice: '1' }))).toBe('dialog_changed');
    expect(await getErrorCode(session.call('agent.answer', { target, choice: '1', dialog_id: agent.dialog.id }))).toBe(
      'dialog_changed',
    );
    expect(await getErrorCode(session.call('agent.answer', { target, choice: 'y' }))).toBe('invalid_choice');
    expect(readReceived()).toEqual(['ask', { inDialog: 'No' }, 'ask']);
  });

  test('an agent may answer a question, but no permission dialog', async () => {
    const { sendPrompt, waitForStatus, target } = await startMock(session);
    const agentClient = await session.connect({ origin: 'agent' });
    await sendPrompt('question', { wait: {} });
    await agentClient.call('agent.answer', { target, choice: '2' });
    await waitForStatus('done');
    await sendPrompt('ask', { wait: {} });
    expect(await getErrorCode(agentClient.call('agent.answer', { target, choice: '1' }))).toBe('permission_denied');
  });
});

describe.concurrent('starting', () => {
  test('agent.start creates the pane, waits for the agent and prompts it', async () => {
    await session.createPane();
    const { agent } = await session.call('agent.start', { name: 'one', kind: 'mock', prompt: 'hello' });
    expect(agent).toMatchObject({ name: 'one', agent: 'mock', turn: 1 });
    await session.call('agent.wait', { target: 'one' });
    expect((await session.call('agent.read', { target: 'one' })).read.text).toContain('answer: hello');
    expect(await getErrorCode(session.call('agent.start', { name: 'one', kind: 'mock' }))).toBe('agent_name_taken');
  });

  test('agent.start reports what the agent is blocked on, or why it did not start', async () => {
    await expect(session.call('agent.start', { name: 'two', kind: 'mock', args: ['--trust'] })).rejects.toThrow(
      'Do you trust this folder?',
    );
    expect((await session.call('agent.get', { target: 'two' })).agent.state).toBe('blocked');
    await expect(session.call('agent.start', { name: 'three', kind: 'broken' })).rejects.toThrow(/code 9.*no licence/);
    expect(await getErrorCode(session.call('agent.start', { name: 'four', kind: 'nope' }))).toBe(
      'unsupported_agent_kind',
    );
    expect(await getErrorCode(session.call('agent.start', { name: 'Five', kind: 'mock' }))).toBe('invalid_agent_name');
  });

  test('with a pane_id, agent.start types the command at the shell and replies immediately', async () => {
    const pane_id = await session.createPane();
    expect((await session.call('agent.start', { name: 'six', kind: 'mock', pane_id })).agent.launch_pending).toBe(true);
    await expect.poll(async () => (await session.getPane(pane_id)).interactive_ready).toBe(true);
    expect(await getErrorCode(session.call('agent.start', { name: 'seven', kind: 'mock', pane_id }))).toBe(
      'agent_pane_busy',
    );
    expect((await session.getPane(pane_id)).name).toBe('six');
    await session.call('agent.prompt', { target: 'six', text: 'quit' });
    await expect.poll(async () => (await session.getPane(pane_id)).name).toBeUndefined();
  });
});
