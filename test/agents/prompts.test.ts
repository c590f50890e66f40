import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { getErrorCode } from '../support/session.ts';
import { startLabSession } from './lab.ts';

const PROMPT_COUNTS = {
  claude: 100,
  codex: 100,
  copilot: 20,
  gemini: 20,
  qwen: 20,
  opencode: 20,
  pi: 20,
  omp: 20,
  kimi: 20,
  cline: 20,
  kilo: 20,
  mastracode: 20,
};

async function startAgentSession(kind, flags = []) {
  const session = await startLabSession({ [kind]: ['--log', '~/model.log', ...flags] });
  await session.call('agent.start', { name: 'worker', kind, cwd: session.project, timeout_ms: 120_000 });
  const sendPrompt = (text, extraParams = { wait: {} }) =>
    session.call('agent.prompt', { target: 'worker', text, ...extraParams });
  const readLastTurn = async () => (await session.call('agent.read', { target: 'worker', source: 'turn' })).read.text;
  /** Returns the logged model requests that contain `text`. */
  const findModelRequests = (text) =>
    readFileSync(`${session.home}/model.log`, 'utf8')
      .split('\n')
      .filter((line) => line.includes(text));
  return { ...session, sendPrompt, readLastTurn, findModelRequests };
}

describe('real agents', () => {
  test.each(Object.entries(PROMPT_COUNTS))('%s receives %i prompts, each exactly once', async (kind, promptCount) => {
    const { sendPrompt, readLastTurn, findModelRequests, readScreen } = await startAgentSession(kind);
    const markers = Array.from({ length: promptCount }, (_, index) => `mark-${index}-end`);
    for (const [index, marker] of markers.entries()) {
      const filler = index % 10 === 3 ? 'a line of context\n'.repeat(40) : index % 10 === 6 ? 'two\nlines ' : '';
      const { agent } = await sendPrompt(`${marker} ${filler}say answer-${index}.`);
      expect([agent.agent_status, agent.turn]).toEqual(['done', index + 1]);
      expect((await readLastTurn()).match(/answer-\d+\./g), await readScreen(agent.pane_id)).toEqual([
        `answer-${index}.`,
      ]);
    }
    // Each log line contains the prompt followed by the whole conversation.
    const histories = findModelRequests(markers.at(-1)).map((line) => line.match(/mark-\d+-end/g).slice(1));
    expect(histories).toContainEqual(markers);
  });

  test.each(['claude', 'codex'])('%s handles a dialog, a queued prompt, a draft and a 1 MB prompt', async (kind) => {
    const { call, sendPrompt, readLastTurn, findModelRequests, getPane } = await startAgentSession(kind);
    const { agent } = await sendPrompt('run touch made then say touched');
    expect(agent).toMatchObject({ agent_status: 'blocked', reason: 'permission' });
    expect(await getErrorCode(sendPrompt('say too early'))).toBe('agent_blocked');
    const queuedPrompt = sendPrompt('say queued', { queue: true, wait: {} });
    await call('agent.answer', { target: 'worker', choice: '1' });
    expect((await queuedPrompt).agent.turn).toBe(2);
    expect(await readLastTurn()).toContain('queued');

    await call('agent.send', { target: 'worker', text: 'my draft' });
    await call('pane.wait_for_output', { pane_id: agent.pane_id, match: { type: 'substring', value: 'my draft' } });
    expect(await getErrorCode(sendPrompt('say over the draft'))).toBe('agent_has_draft');
    await call('agent.send_keys', { target: 'worker', keys: ['ctrl+u'] });

    await sendPrompt('stream 3', { queue: true });
    expect((await sendPrompt('say joined', {})).delivery).toBe('joined');
    await call('agent.wait', { target: 'worker' });
    expect(await readLastTurn()).toContain('joined');
    expect((await getPane(agent.pane_id)).state).toBe('idle');

    await sendPrompt(`first-word ${'lorem ipsum dolor sit amet\n'.repeat(37_000)} last-word say big`);
    expect(findModelRequests('first-word').some((line) => line.includes('last-word') && line.length > 1e6)).toBe(true);
  });

  test.each([
    ['codex', []],
    ['claude', []],
    ['claude', ['--option', 'tui=fullscreen']],
    ['opencode', []],
  ])('%s %j: a turn longer than the screen is read completely', async (kind, flags) => {
    const { sendPrompt, readLastTurn, readScreen } = await startAgentSession(kind, flags);
    await sendPrompt('say line 999');
    const lines = Array.from({ length: 120 }, (_, index) => `line ${index}`);
    const { agent } = await sendPrompt(`say ${lines.join('\\n\\n')}`);
    expect((await readLastTurn()).match(/line \d+/g)).toEqual(lines);
    expect(await readScreen(agent.pane_id)).toContain('line 119');
  });
});
