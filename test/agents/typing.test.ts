import { existsSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { getErrorCode } from '../support/session.ts';
import { startLabSession } from './lab.ts';

const POLL_OPTIONS = { timeout: 30_000 };

/** `suspends` is false where ctrl+z is undo. Nanocoder has no manifest. */
const AGENTS = [
  { kind: 'claude', suspends: true, editorKeys: ['ctrl+g'], picker: '/model' },
  { kind: 'claude', suspends: true, hasShell: true },
  { kind: 'codex', suspends: true, editorKeys: ['ctrl+g'], picker: '/model', hasShell: true },
  { kind: 'opencode', suspends: true, editorKeys: ['ctrl+x', 'e'], picker: '/models' },
  { kind: 'pi', suspends: true, editorKeys: ['ctrl+g'], picker: '/model', hasShell: true },
  { kind: 'gemini', editorKeys: ['ctrl+g'], picker: '/model', hasShell: true },
  { kind: 'nanocoder', argv: ['nanocoder'], picker: '/model', hasShell: true },
];

async function startAgent({ kind, argv, hasShell }, flags = [], params = {}) {
  const session = await startLabSession({ [kind]: ['--log', '~/model.log', '--env', 'EDITOR=vi', ...flags] });
  const cwd = session.project;
  const location = hasShell ? { pane_id: await session.createPane({ cwd }) } : { cwd };
  const startParams = { name: 'worker', ...(argv ? { argv } : { kind }), wait: true, timeout_ms: 120_000 };
  const reply = await session.call('agent.start', { ...startParams, ...location, ...params });
  const { pane_id } = reply.agent;
  const logPath = `${session.home}/model.log`;
  return {
    ...session,
    reply,
    pane_id,
    getAgent: async () => (await session.call('agent.get', { target: 'worker' })).agent,
    sendPrompt: (text) => session.call('agent.prompt', { target: 'worker', text, wait: {} }),
    pressKeys: (...keys) => session.call('pane.send_keys', { pane_id, keys }),
    /** Lists the prompts that began a turn, as the model received them. */
    listPrompts: () =>
      (existsSync(logPath) ? readFileSync(logPath, 'utf8').split('\n').slice(0, -1) : [])
        .map((line) => JSON.parse(line))
        .filter(({ type, step }) => type === 'request' && step === 0)
        .map(({ prompt }) => prompt.trim()),
  };
}

test.each(AGENTS)('$kind (shell: $hasShell) gets a prompt only in its input box', async (agent) => {
  const { call, pane_id, getAgent, sendPrompt, pressKeys, listPrompts, waitForText } = await startAgent(agent);
  const expectedPrompts = [];
  const deliverPrompt = async (text) => {
    expect((await call('agent.prompt', { target: 'worker', text, queue: true, wait: {} })).delivery).toBe('began');
    expectedPrompts.push(text);
    expect(listPrompts()).toEqual(expectedPrompts);
  };
  await deliverPrompt('say short');
  await deliverPrompt('two\nlines say multi-line');
  await deliverPrompt(`${'a line of context\n'.repeat(60)}say collapsed`);
  await deliverPrompt(`${'word '.repeat(150)}say wrapped`);

  if (agent.suspends) {
    await pressKeys('ctrl+z');
    await expect.poll(getAgent, POLL_OPTIONS).toMatchObject({ name: 'worker', state: 'unknown', suspended: true });
    expect(await getErrorCode(sendPrompt('say suspended'))).toBe('agent_not_ready');
    await call('pane.run', { pane_id, command: 'fg' });
    await deliverPrompt('say resumed');
  }
  if (agent.editorKeys) {
    await pressKeys(...agent.editorKeys);
    await waitForText(pane_id, '0L, 0B');
    await expect(sendPrompt('say edited')).rejects.toThrow('vi has the keyboard; nothing was written');
    await call('pane.send_text', { pane_id, text: ':q\r' });
    await deliverPrompt('say after the editor');
  }
  if (agent.picker) {
    await sendPrompt(agent.picker);
    await expect(sendPrompt('say picked')).rejects.toThrow('nothing was written');
    await pressKeys('esc');
    await deliverPrompt('say after the picker');
  }
});

test.each(['claude', 'codex'])('%s: /clear succeeds without a turn', async (kind) => {
  const { sendPrompt, listPrompts } = await startAgent({ kind });
  await sendPrompt('say one');
  expect(await sendPrompt('/clear')).toMatchObject({ delivery: 'command', turn: 1 });
  await sendPrompt('say two');
  expect(listPrompts()).toEqual(['say one', 'say two']);
});

test.each([
  ['claude', 'Yes, I trust this folder'],
  ['codex', '1'],
])('%s gets its first prompt after the trust dialog', async (kind, choice) => {
  const { call, reply, getAgent, listPrompts } = await startAgent({ kind }, ['--option', 'untrusted'], {
    prompt: 'say first',
  });
  expect(reply).toMatchObject({ delivery: 'queued', agent: { agent_status: 'blocked' } });
  await expect.poll(async () => (await getAgent()).dialog, POLL_OPTIONS).toBeDefined();
  await call('agent.answer', { target: 'worker', choice });
  expect((await call('agent.wait', { target: 'worker' })).agent).toMatchObject({ agent_status: 'done', turn: 1 });
  expect(listPrompts()).toEqual(['say first']);
});

test.each(['omp', 'pi'])('%s: a prompt does not answer a question whose selection has moved', async (kind) => {
  const { pane_id, sendPrompt, pressKeys, readScreen, listPrompts } = await startAgent({ kind }, [
    '--option',
    'dialogs',
  ]);
  expect((await sendPrompt('ask 1')).agent.agent_status).toBe('blocked');
  const screen = await readScreen(pane_id);
  await pressKeys('down');
  await expect.poll(() => readScreen(pane_id), POLL_OPTIONS).not.toBe(screen);
  await expect(sendPrompt('say too early')).rejects.toThrow('nothing was written');
  expect(listPrompts()).toEqual(['ask 1']);
});

test('a prompt to Codex while it exits does not run in the shell', async () => {
  const { call, pane_id, project, sendPrompt, getPane } = await startAgent({ kind: 'codex', hasShell: true });
  await sendPrompt('say one');
  await call('agent.prompt', { target: 'worker', text: '/exit' });
  await expect(sendPrompt('touch first\ntouch second\ntouch third')).rejects.toThrow();
  await expect.poll(async () => (await getPane(pane_id)).name, POLL_OPTIONS).toBeUndefined();
  await call('pane.send_keys', { pane_id, keys: ['enter'] });
  const { output } = await call('pane.run', { pane_id, command: `ls ${project}`, wait: true });
  expect(output.trim()).toBe('');
});
