import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { killServers, listSessionDirectories } from '../support/servers.ts';
import { COVEY, createScratchHome, runCovey } from '../support/session.ts';
import { AGENT_LAB_CACHE, LAB, prepareAgents } from './lab.ts';

const FLAGS = { claude: ['--verbose', '--effort', 'low'], codex: ['-a', 'on-request'] };

/**
 * Starts the server inside the lab, where only the scripted model is reachable. Returns a function that simulates a
 * power loss.
 */
async function bootServer(kind, { home, env }, project) {
  const hostCommand = ['sh', '-c', '"$0" server start && echo up && exec cat', COVEY];
  const flags = ['--home', home, '--log', `${home}/model.log`, '--env', 'SHELL=/bin/bash', '--host'];
  const lab = spawn(LAB, ['run', kind, ...flags, '--', ...hostCommand], {
    cwd: project,
    env: { ...env, AGENT_LAB_CACHE },
  });
  const labClosed = once(lab, 'close');
  const simulatePowerLoss = async () => {
    await killServers(home);
    lab.stdin.end();
    await labClosed;
    // Codex's daemons outlive the agent process, and the lab terminates them.
    await expect.poll(() => execFileSync('ps', ['-eo', 'args']).includes(`${home}/.codex`)).toBe(false);
  };
  onTestFinished(simulatePowerLoss);
  await once(lab.stdout, 'data');
  return simulatePowerLoss;
}

describe('real agents', () => {
  test.each(Object.keys(FLAGS))(
    '%s, with no hooks, survives a server crash and resumes after a reboot',
    async (kind) => {
      await prepareAgents(kind);
      const user = createScratchHome();
      const project = join(user.home, 'project');
      mkdirSync(project);
      onTestFinished(() => rmSync(user.home, { recursive: true, force: true, maxRetries: 10 }));
      const runForText = async (...args) => (await runCovey(user.env, args, { cwd: project })).stdout;
      const runForJson = async (...args) => JSON.parse(await runForText(...args));
      const simulatePowerLoss = await bootServer(kind, user, project);

      await runForJson('workspace', 'create');
      await runForJson(
        'agent',
        'start',
        'worker',
        '--kind',
        kind,
        '--pane',
        'w1:p1',
        '--timeout',
        '120000',
        '--',
        ...FLAGS[kind],
      );
      const turnPromise = runForJson(
        'agent',
        'prompt',
        'worker',
        'remember-quince think 5 then say first-answer',
        '--wait',
      );
      await runForJson('agent', 'wait', 'worker', '--until', 'working');
      process.kill((await runForJson('status', '--json')).server.pid, 'SIGKILL');
      expect((await turnPromise).result.agent).toMatchObject({ agent_status: 'done', turn: 1 });
      const layoutPath = join(listSessionDirectories(user.home)[0], 'layout.json');
      await expect.poll(() => readFileSync(layoutPath, 'utf8')).toMatch(/resume","\w{8}-/);
      expect(readFileSync(layoutPath, 'utf8')).not.toContain('dummy-key');

      await simulatePowerLoss();
      await bootServer(kind, user, project);
      await expect.poll(() => runForText('pane', 'read', 'w1:p1'), { timeout: 30_000 }).toContain('first-answer');
      const resumedAgent = (await runForJson('agent', 'wait', 'worker')).result.agent;
      expect(resumedAgent).toMatchObject({ pane_id: 'w1:p1', agent: kind, state: 'idle', cwd: project });
      const { process_info } = (await runForJson('pane', 'process-info', '--pane', 'w1:p1')).result;
      expect(process_info.foreground_processes[0].argv.slice(-FLAGS[kind].length)).toEqual(FLAGS[kind]);
      await runForJson('agent', 'prompt', 'worker', 'after-the-reboot say second-answer', '--wait');
      const requests = readFileSync(join(user.home, 'model.log'), 'utf8').split('\n');
      expect(requests.some((line) => line.includes('after-the-reboot') && line.includes('remember-quince'))).toBe(true);
    },
  );
});
