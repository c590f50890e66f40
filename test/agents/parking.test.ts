import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { attachUserViewer } from '../support/agents.ts';
import { startLabSession } from './lab.ts';

describe('parking real agents', () => {
  test.each([
    ['claude', 'alone'],
    ['claude', 'under a shell'],
    ['codex', 'alone'],
    ['codex', 'under a shell'],
  ])('%s %s frees its memory when parked, and a prompt or a key resumes its conversation', async (kind, launchMode) => {
    const session = await startLabSession({ [kind]: ['--log', '~/model.log', '--home', '~/agent-home'] });
    const { call, project: cwd } = session;
    const location = launchMode === 'alone' ? { cwd } : { pane_id: await session.createPane({ cwd }) };
    const { pane_id } = (
      await call('agent.start', { name: 'worker', kind, ...location, wait: true, timeout_ms: 120_000 })
    ).agent;
    const sendPrompt = (text) => call('agent.prompt', { target: 'worker', text, wait: {} });
    const getMemoryMegabytes = async () => Math.round((await call('session.usage')).panes[0].memory_bytes / 2 ** 20);
    await sendPrompt('first-mark say one.');
    const parkAgent = async () => {
      expect(await getMemoryMegabytes()).toBeGreaterThan(20);
      expect((await call('agent.park', { target: 'worker' })).agent).toMatchObject({ parked: kind, name: 'worker' });
      // The lab now stops its model and Codex's daemon, which must finish before the lab runs the agent again.
      await expect.poll(getMemoryMegabytes, { timeout: 30_000 }).toBeLessThan(3);
    };
    await parkAgent();

    await sendPrompt('second-mark say two.');
    expect(readFileSync(`${session.home}/model.log`, 'utf8')).toMatch(/first-mark.*second-mark/);

    await parkAgent();
    const { client } = await attachUserViewer(session);
    await client.call('view.input', { pane_id, data: 'x' });
    await session.waitForText(pane_id, 'second-mark');
    await expect
      .poll(() => session.getPane(pane_id), { timeout: 60_000 })
      .toMatchObject({ name: 'worker', state: 'idle' });
    // Codex writes to its home directory during shutdown.
    await call('pane.close', { pane_id });
    await expect.poll(async () => (await call('session.usage')).leftovers, { timeout: 30_000 }).toEqual([]);
  });

  test('the daemon that Codex shares outlives the pane that started it, and is not pruned', async () => {
    const { call, runCli, project: cwd } = await startLabSession({ codex: ['--home', '~/agent-home'] });
    const { pane_id } = (await call('agent.start', { name: 'first', kind: 'codex', cwd, timeout_ms: 120_000 })).agent;
    await call('agent.prompt', { target: 'first', text: 'say one.', wait: {} });
    const [{ processes }] = (await call('session.usage')).panes;
    // The lab's mock process kills the daemon when the agent exits, so it is suspended for the test.
    const isMockProcess = ({ pid }) => readFileSync(`/proc/${pid}/cmdline`, 'utf8').includes('mock-process.ts');
    const mockPid = processes.find((entry) => entry.parent_pid === 1 && isMockProcess(entry)).pid;
    process.kill(mockPid, 'SIGSTOP');
    try {
      await call('agent.park', { target: 'first' });
      await call('pane.close', { pane_id });
      const prunableLeftovers = JSON.parse((await runCli(['prune', '--idle', '0s'])).stdout).result.leftovers;
      const sharedLeftovers = (await call('session.usage')).leftovers.filter((leftover) => leftover.shared);
      expect(sharedLeftovers.map(({ name }) => name)).toContain('codex');
      expect(prunableLeftovers.filter((leftover) => leftover.shared)).toEqual([]);
    } finally {
      process.kill(mockPid, 'SIGCONT');
    }
    await expect.poll(async () => (await call('session.usage')).leftovers, { timeout: 30_000 }).toEqual([]);
  });
});
