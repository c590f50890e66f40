import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { attachUserViewer } from '../../support/agents.ts';
import { startReconnectingSession } from '../../support/recovery.ts';
import { MOCK_AGENT } from '../../support/session.ts';

test('a first prompt is kept during a startup dialog and a crash, and is sent once or reported', async () => {
  const session = await startReconnectingSession();
  const logPath = `${session.home}/agent.log`;
  const startAgent = (name) =>
    session.call('agent.start', { name, argv: [MOCK_AGENT, '--trust'], env: { MOCK_LOG: logPath }, prompt: 'hello' });
  expect(await startAgent('one')).toMatchObject({
    delivery: 'queued',
    agent: { agent_status: 'blocked', queued_prompts: 1 },
  });

  await session.crashServer();
  expect((await session.call('agent.get', { target: 'one' })).agent.queued_prompts).toBe(1);
  await session.call('agent.send_keys', { target: 'one', keys: ['1'] });
  await session.call('agent.wait', { target: 'one' });
  expect((await session.call('agent.read', { target: 'one', source: 'turn' })).read.text).toContain('answer: hello');
  await session.crashServer();
  await session.call('agent.prompt', { target: 'one', text: 'second', wait: {} });
  expect(readFileSync(logPath, 'utf8')).toBe('{"inDialog":"Yes"}\n"hello"\n"second"\n');

  const { agent } = await startAgent('two');
  const { alerts } = await attachUserViewer(session);
  const { process_info } = await session.call('pane.process_info', { pane_id: agent.pane_id });
  process.kill(process_info.foreground_process_group_id);
  await expect.poll(() => JSON.stringify(alerts)).toContain('The first prompt of two was not delivered');
});
