import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { buildResumeArgv } from '../../src/detect/resume.ts';
import { catalog } from '../detect/support.ts';
import { createScratchDirectory } from '../support/scratch.ts';
import { startSession } from '../support/session.ts';
import { AGENT_LAB_CACHE, LAB, prepareAgents, startLabSession } from './lab.ts';

// `denyLabel` is the prefix of the choice that denies a command; `args` are flags that a resume must preserve.
const AGENTS = {
  claude: { denyLabel: 'No', args: ['--verbose', '--effort', 'low'] },
  codex: { denyLabel: 'No', args: ['--no-daemon', '-a', 'on-request'] },
  copilot: { denyLabel: 'No', args: ['--no-custom-instructions'] },
  gemini: { denyLabel: 'No', args: ['--approval-mode', 'default'] },
  qwen: { denyLabel: 'No', args: ['--approval-mode', 'default'] },
  kimi: { denyLabel: 'Reject', hasState: true },
  mastracode: { denyLabel: 'no', hasState: true, hasSession: false },
  omp: { denyLabel: 'Deny', hasState: true, args: ['--no-lsp'] },
  opencode: { denyLabel: 'Reject', hasState: true },
  kilo: { denyLabel: 'Reject', hasState: true },
  pi: { denyLabel: 'No', hasState: true, args: ['--no-skills'], labFlags: ['--option', 'dialogs'] },
};

async function startSessionWithIntegration(kind, labFlags) {
  const session = await startLabSession({ [kind]: ['--home', '~/agent', ...labFlags] });
  const HOME = `${session.home}/agent`;
  // A first run writes the agent's settings, which the integration must then leave intact.
  const env = { ...process.env, AGENT_LAB_CACHE };
  execFileSync(LAB, ['run', kind, '--home', HOME, '--host', '--', 'true'], { cwd: session.project, env });
  expect(await session.runCli(['integration', 'install', kind], { env: { HOME } })).toMatchObject({ code: 0 });
  return session;
}

/** Closes the pane and waits for its processes to exit, because agents write to their home directory on exit. */
async function closePaneAndWaitForExit(call, pane_id) {
  const { foreground_processes } = (await call('pane.process_info', { pane_id })).process_info;
  await call('pane.close', { pane_id });
  await expect.poll(() => foreground_processes.filter(({ pid }) => existsSync(`/proc/${pid}/cwd`))).toEqual([]);
}

describe('integrations', () => {
  test.each(Object.entries(AGENTS))('%s reports, is answered and resumes', async (kind, agent) => {
    const { denyLabel, args = [], hasState = false, hasSession = true, labFlags = [] } = agent;
    const { call, project, createPane, readScreen, getPane, waitForText } = await startSessionWithIntegration(
      kind,
      labFlags,
    );
    const target = await createPane({ cwd: project, command: [kind, ...args] });
    const rethrowWithScreen = async (error) => {
      throw new Error(`${error.message}\n${JSON.stringify(await getPane(target))}\n${await readScreen(target)}`);
    };
    const waitForPaneFields = (fields) =>
      expect
        .poll(() => getPane(target))
        .toMatchObject(fields)
        .catch(rethrowWithScreen);
    const getReports = async () => (await call('agent.explain', { target })).explain.reports;
    const waitForHookState = (state) =>
      expect.poll(getReports).toContainEqual(expect.objectContaining({ source: `covey:${kind}`, state }));
    if (kind === 'codex') {
      await waitForPaneFields({ state: 'blocked' });
      await call('agent.answer', { target, choice: 'Trust all' });
    }
    await waitForPaneFields({ agent: kind, state: 'idle' });

    await call('agent.prompt', { target, text: 'think 3 then say remember-me' }).catch(rethrowWithScreen);
    if (hasState) await waitForHookState('working');
    await waitForPaneFields({ agent_status: 'done', turn: 1 });
    if (hasState) await waitForHookState('idle');

    await call('agent.prompt', { target, text: 'run rm -rf .git then say after' }).catch(rethrowWithScreen);
    await waitForPaneFields({
      state: 'blocked',
      reason: 'permission',
      message: expect.stringContaining('rm -rf .git'),
    });
    if (hasState) await waitForHookState('blocked');
    await call('agent.answer', { target, choice: denyLabel });
    // Kilo asks for a reason.
    if (kind === 'kilo') await call('agent.send_keys', { target, keys: ['enter'] });
    await waitForPaneFields({ agent_status: 'done', turn: 2 });
    expect(existsSync(`${project}/.git`)).toBe(true);

    if (hasSession) await waitForPaneFields({ agent_session: { source: `covey:${kind}`, agent: kind } });
    const { argv, omitted } = buildResumeArgv(catalog.find(kind), args, (await getPane(target)).agent_session);
    expect([argv.slice(argv.length - args.length), omitted]).toEqual([args, []]);
    await closePaneAndWaitForExit(call, target);
    const resumedPaneId = await createPane({ cwd: project, command: argv });
    await expect.poll(() => getPane(resumedPaneId)).toMatchObject({ agent: kind, state: 'idle' });
    await waitForText(resumedPaneId, 'remember-me');
    expect((await getPane(resumedPaneId)).turn ?? 0).toBe(0);
    await closePaneAndWaitForExit(call, resumedPaneId);
  });

  test('two Codex panes that share a daemon each get their own conversation', async () => {
    await prepareAgents('codex');
    const home = createScratchDirectory();
    const labWrapper = [
      'env',
      `AGENT_LAB_CACHE=${AGENT_LAB_CACHE}`,
      LAB,
      'run',
      'codex',
      '--home',
      home,
      '--host',
      '--',
    ];
    const { call, runCli, createPane, getPane } = await startSession({ wrapper: labWrapper });
    await runCli(['integration', 'install', 'codex'], { env: { HOME: home } });
    const targets = [];
    for (const state of ['blocked', 'idle']) {
      const target = await createPane({ command: ['codex'] });
      await expect.poll(() => getPane(target)).toMatchObject({ state });
      if (state === 'blocked') await call('agent.answer', { target, choice: 'Trust all' });
      targets.push(target);
    }
    const sessionIds = [];
    for (const target of targets.toReversed()) {
      await call('agent.prompt', { target, text: 'think 1 then say the same', wait: {} });
      await expect.poll(() => getPane(target)).toHaveProperty('agent_session');
      sessionIds.unshift((await getPane(target)).agent_session.value);
    }
    expect(await Promise.all(targets.map(async (target) => (await getPane(target)).agent_session.value))).toEqual(
      sessionIds,
    );
    // Codex's ids sort by time of creation.
    expect(sessionIds[0] < sessionIds[1]).toBe(true);
  });
});
