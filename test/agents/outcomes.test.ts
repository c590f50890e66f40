import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { readNotifications } from '../support/agents.ts';
import { startLabSession } from './lab.ts';

const AGENTS = {
  claude: { usage: { context_tokens: 1200, context_window: 1_000_000, cost_usd: expect.any(Number) } },
  codex: { usage: { context_tokens: 1240, context_window: 258_400 }, hasResetTime: true },
  gemini: { usage: { context_tokens: 1200, model: 'gemini-2.5-pro' } },
  opencode: { usage: { context_tokens: 1240, context_percent: 1, cost_usd: 0 }, hasResetTime: true },
  pi: {
    usage: { context_tokens: 1240, context_window: 128_000, cost_usd: 0 },
    flags: ['--option', 'dialogs'],
    hasResetTime: true,
  },
};
const TWO_HOURS_MS = 2 * 60 * 60 * 1000;

async function startAgents(kinds) {
  const session = await startLabSession(
    Object.fromEntries(
      kinds.map((kind) => [kind, [...(AGENTS[kind].flags ?? []), '--home', `~/${kind}`, '--log', `~/${kind}.log`]]),
    ),
  );
  const { call, project } = session;
  await call('agent.start', { name: 'worker', kind: kinds[0], cwd: project, timeout_ms: 120_000 });
  return {
    ...session,
    getAgent: async (target = 'worker') => (await call('agent.get', { target })).agent,
    runTurn: async (text, target = 'worker') => (await call('agent.prompt', { target, text, wait: {} })).agent,
    readText: async (source, target = 'worker') => (await call('agent.read', { target, source })).read,
  };
}

describe.each(Object.entries(AGENTS))('%s', (kind, { usage, hasResetTime }) => {
  test('exact text, usage, each unsuccessful ending, and search after the pane has closed', async () => {
    const session = await startAgents([kind]);
    const { call, getAgent, runTurn, readText } = session;
    const answer = `Use \`zebra\`:\n\n\`\`\`js\n${'same();\n'.repeat(30)}\`\`\`\n\n**Done**`;
    expect(await runTurn(`say ${answer.replaceAll('\n', '\\n')}`)).toMatchObject({
      summary: expect.stringMatching(/^Use `zebra`/),
    });
    expect(await readText('turn')).toMatchObject({ text: `${answer}\n`, origin: 'transcript', truncated: false });
    await expect.poll(async () => (await getAgent()).usage).toMatchObject(usage);

    expect(await runTurn('fail 400')).toMatchObject({ state: 'idle', reason: 'error' });
    expect(await runTurn('run rm -rf other')).toMatchObject({ state: 'blocked', summary: '$ rm -rf other' });
    const { choices } = (await getAgent()).dialog;
    await call('agent.answer', { target: 'worker', choice: String(choices.findIndex(({ rejects }) => rejects) + 1) });
    expect((await call('agent.wait', { target: 'worker', until: ['idle'] })).agent.reason).toBe('denied');
    await call('agent.prompt', { target: 'worker', text: 'stream 30' });
    await expect.poll(async () => (await readText('visible')).text).toContain('Each token');
    expect((await call('agent.interrupt', { target: 'worker' })).agent).toMatchObject({
      state: 'idle',
      reason: 'interrupted',
    });

    await call('agent.prompt', { target: 'worker', text: 'limit' });
    await expect.poll(async () => (await getAgent()).limit).toBeDefined();
    if (hasResetTime) {
      await expect
        .poll(async () => (await getAgent()).limit.resets_at_ms)
        .toBeGreaterThan(Date.now() + TWO_HOURS_MS - 180_000);
      expect((await getAgent()).limit.resets_at_ms).toBeLessThan(Date.now() + TWO_HOURS_MS + 180_000);
    }
    await expect.poll(() => readNotifications(session).at(-1)).toContain('hit a usage limit');
    expect(readNotifications(session).filter((line) => line.includes('finished|'))).toHaveLength(1);

    expect((await readText('conversation')).text).toMatch(
      /^> say Use.*\*\*Done\*\*.*> fail 400.*\[error: .*\$ rm -rf other.*\[denied\].*> stream 30.*\[interrupted\]/s,
    );
    await call('pane.close', { pane_id: (await getAgent()).pane_id });
    const { matches } = await call('agent.search', { text: 'RM -RF other' });
    expect(matches.map(({ role, turn, name, pane_id }) => [role, turn, name, pane_id])).toContainEqual([
      'tool',
      3,
      'worker',
      undefined,
    ]);
  });

  test('a fork has the earlier turns, and each agent keeps its own conversation', async () => {
    const { call, getAgent, runTurn, readText } = await startAgents([kind]);
    await runTurn('say first answer');
    await call('agent.fork', { target: 'worker', timeout_ms: 120_000 });
    await runTurn('say only in the fork', 'worker-fork');
    await runTurn('say only in the original');
    expect((await readText('conversation', 'worker-fork')).text).toMatch(/^> say first answer.*only in the fork\n$/s);
    expect((await readText('conversation')).text).not.toContain('fork');
    expect((await getAgent('worker-fork')).conversation.conversation_id).not.toBe(
      (await getAgent()).conversation.conversation_id,
    );
  });
});

test('a limited Codex continues at its reset time, and another is handed off to Claude Code', async () => {
  const { call, getAgent, runTurn, home } = await startAgents(['codex', 'claude']);
  const { limit } = await runTurn('limit 6');
  await call('agent.continue', { target: 'worker' });
  await expect.poll(() => getAgent()).toMatchObject({ turn: 2, state: 'idle' });
  expect((await getAgent()).limit).toBeUndefined();
  expect((await getAgent()).status_since_ms).toBeGreaterThan(limit.resets_at_ms);

  await runTurn('say the zebra module is half done');
  const { agent } = await call('agent.handoff', { target: 'worker', kind: 'claude', timeout_ms: 120_000 });
  expect(agent).toMatchObject({ name: 'worker-claude', cwd: (await getAgent()).cwd });
  await expect
    .poll(() => readFileSync(join(home, 'claude.log'), 'utf8'))
    .toMatch(/taking over from Codex.*zebra module is half done.*Uncommitted/);
});
