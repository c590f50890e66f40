import { randomUUID } from 'node:crypto';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { startReconnectingSession } from '../../support/recovery.ts';
import { getErrorCode, startSession } from '../../support/session.ts';

const BOXED_AGENT = resolve(import.meta.dirname, '../../support/boxed-agent.cjs');
const files = {
  '.config/covey/manifests/boxed.toml': 'id = "boxed"\nextends = "generic"\nenter_delay_ms = 10\n',
  'bin/boxed': `#!/usr/bin/env node\nrequire(${JSON.stringify(BOXED_AGENT)});\n`,
  // It leaves the agent's box and cursor on the screen, as an editor in another window does.
  'bin/vi': '#!/bin/sh\nprintf "\\033[HEDITING\\033[4;3H"; read line; echo "[\\"vi $line\\"]" >>"$MOCK_LOG"\n',
};
let sharedSession;
beforeAll(async () => {
  sharedSession = await startSession({ shared: true, files });
});
afterAll(() => sharedSession.stop());

async function startAgent({ args = [], shell, session = sharedSession } = {}) {
  const name = `a${randomUUID().slice(0, 8)}`;
  const env = { MOCK_LOG: `${session.home}/${name}.log` };
  writeFileSync(env.MOCK_LOG, '');
  const shellPaneId = await session.createPane({ env, command: shell });
  const location = shell ? { pane_id: shellPaneId } : { workspace_id: shellPaneId.split(':')[0], env };
  const { pane_id } = (await session.call('agent.start', { name, kind: 'boxed', args, wait: true, ...location })).agent;
  const { process_info } = await session.call('pane.process_info', { pane_id });
  return {
    name,
    pane_id,
    sendSignal: (signal) => process.kill(process_info.foreground_process_group_id, signal),
    getAgent: async () => (await session.call('agent.get', { target: name })).agent,
    sendPrompt: (text, params) => session.call('agent.prompt', { target: name, text, ...params }),
    pressKeys: (...keys) => session.call('pane.send_keys', { pane_id, keys }),
    waitForText: (text) => session.waitForText(pane_id, text),
    readReceived: () => readFileSync(env.MOCK_LOG, 'utf8').split('\n').slice(0, -1).map(JSON.parse),
  };
}

describe.concurrent('typing', () => {
  test.each([
    ['an editor', 'ctrl+g', 'EDITING', 'enter', /vi has the keyboard/, [['vi ']]],
    ['a viewer', 'ctrl+o', 'viewer', 'ctrl+o', /box is not on the screen/, []],
    ['a menu over the box', 'ctrl+p', 'Search', 'ctrl+p', /menu has the keyboard/, []],
  ])('nothing is typed into %s, and a queued prompt follows it', async (_, openKey, text, closeKey, error, logged) => {
    const { pane_id, pressKeys, waitForText, sendPrompt, readReceived } = await startAgent();
    await pressKeys(openKey);
    await waitForText(text);
    await expect(sharedSession.call('pane.run', { pane_id, command: 'run' })).rejects.toThrow(error);
    await expect(sendPrompt('refused')).rejects.toThrow(error);
    const queuedPrompt = sendPrompt('queued', { queue: true });
    await pressKeys(closeKey);
    expect((await queuedPrompt).delivery).toBe('began');
    expect(readReceived()).toEqual([...logged, 'queued']);
  });

  test('a prompt waits for the input box of an agent that reports idle before drawing it', async ({ expect }) => {
    const { sendPrompt, sendSignal, getAgent, readReceived } = await startAgent({ args: ['--late'] });
    const pendingPrompt = sendPrompt('first');
    await expect.poll(async () => (await getAgent()).queued_prompts).toBe(1);
    sendSignal('SIGUSR2');
    await pendingPrompt;
    expect(readReceived()).toEqual(['first']);
  });

  test('Enter is not pressed unless the text has appeared', async ({ expect }) => {
    const { sendPrompt, readReceived } = await startAgent({ args: ['--deaf'] });
    await expect(sendPrompt('lost')).rejects.toThrow('did not appear in the input box, and Enter was not pressed');
    expect(readReceived()).toEqual([]);
  });

  test('a collapsed paste is sent, and a slash command that starts no turn succeeds', async ({ expect }) => {
    const { sendPrompt, readReceived } = await startAgent({ shell: ['bash'] });
    expect((await sendPrompt('one\ntwo', { wait: {} })).delivery).toBe('began');
    expect(await sendPrompt('/clear', { wait: { until: ['done'] } })).toMatchObject({ delivery: 'command', turn: 1 });
    expect((await sendPrompt('/exit', { wait: {} })).delivery).toBe('command');
    expect(readReceived()).toEqual(['one\ntwo', '/clear', '/exit']);
  });

  test('a prompt does not reach the shell of an agent that exits while it is typed', async ({ expect }) => {
    const { pane_id, sendPrompt } = await startAgent({ args: ['--exit-on-paste'], shell: ['sh'] });
    const text = 'touch ran-first\n'.repeat(2000);
    expect(await getErrorCode(sendPrompt(text))).toMatch(/^agent_not_/);
    await sharedSession.call('pane.run', { pane_id, command: 'true', wait: true });
    expect(existsSync(`${sharedSession.home}/ran-first`)).toBe(false);
  });

  test('a prompt that an exiting agent leaves unread is removed from the command line', async ({ expect }) => {
    const { pane_id, sendPrompt, sendSignal } = await startAgent({ shell: ['bash'] });
    await sendPrompt('/hang');
    const errorCode = getErrorCode(sendPrompt('touch ran-second'));
    await expect.poll(async () => (await sharedSession.getPane(pane_id)).queued_prompts).toBe(1);
    sendSignal('SIGUSR2');
    expect(await errorCode).toMatch(/^agent_not_/);
    const { output } = await sharedSession.call('pane.run', { pane_id, command: 'echo alone', wait: true });
    expect([output.trim(), existsSync(`${sharedSession.home}/ran-second`)]).toEqual(['alone', false]);
  });
});

describe.concurrent('job control', () => {
  test.for([
    ['under a shell', ['bash']],
    ['without a shell', undefined],
  ])(
    'ctrl+z and fg keep the name and the turn %s, also across a crash',
    async ([, shell], { expect, onTestFinished }) => {
      const session = await startReconnectingSession({ files, shared: true });
      onTestFinished(() => session.stop());
      const { name, pane_id, pressKeys, getAgent, sendPrompt, readReceived } = await startAgent({ shell, session });
      await sendPrompt('first', { wait: {} });
      await pressKeys('ctrl+z');
      await expect.poll(getAgent).toMatchObject({ name, agent: 'boxed', state: 'unknown', suspended: true });
      await session.crashServer();
      await expect(sendPrompt('refused')).rejects.toThrow('the agent is suspended; nothing was written');
      const queuedPrompt = sendPrompt('second', { queue: true, wait: {} });
      await session.call('pane.run', { pane_id, command: 'fg' });
      expect(await queuedPrompt).toMatchObject({ turn: 2, agent: { name, agent_status: 'done' } });
      expect(readReceived()).toEqual(['first', 'second']);
    },
  );

  test('an agent that a signal has stopped is not idle until it continues', async ({ expect }) => {
    const { sendSignal, getAgent, sendPrompt, readReceived } = await startAgent();
    sendSignal('SIGSTOP');
    await expect.poll(getAgent).toMatchObject({ state: 'unknown', suspended: true });
    expect(await getErrorCode(sendPrompt('refused'))).toBe('agent_not_ready');
    const queuedPrompt = sendPrompt('queued', { queue: true });
    sendSignal('SIGCONT');
    await queuedPrompt;
    expect(readReceived()).toEqual(['queued']);
  });

  test.for([
    ['is killed', 'kill -9 %1'],
    ['is replaced by another agent', 'boxed'],
  ])('the name is released when a suspended agent %s', async ([, command], { expect }) => {
    const { pane_id, pressKeys, getAgent } = await startAgent({ shell: ['bash'] });
    await pressKeys('ctrl+z');
    await expect.poll(getAgent).toMatchObject({ suspended: true });
    const startParams = { name: 'other', kind: 'boxed', pane_id };
    expect(await getErrorCode(sharedSession.call('agent.start', startParams))).toBe('agent_pane_busy');
    await sharedSession.call('pane.run', { pane_id, command });
    await expect.poll(async () => (await sharedSession.getPane(pane_id)).name).toBeUndefined();
  });
});
