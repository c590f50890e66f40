import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { expect, test } from 'vitest';
import { readProcessStartTime } from '../../src/host/session/lock.ts';
import { startMock } from '../support/agents.ts';
import { startReconnectingSession } from '../support/recovery.ts';
import { COVEY, MOCK_AGENT, SEARCH_PATH, startSession } from '../support/session.ts';

const env = { NODE_OPTIONS: `--require ${resolve(import.meta.dirname, '../support/simulate-macos.cjs')}` };
const files = {
  '.bash_profile': `PATH=$HOME/bin:${SEARCH_PATH}; . ~/.bashrc; export ANTHROPIC_API_KEY=from-profile\n`,
  'bin/claude': `#!/usr/bin/env node
const { CLAUDE_CONFIG_DIR: configDirectory, ANTHROPIC_API_KEY: key } = process.env;
require('fs').appendFileSync(process.env.HOME + '/starts', JSON.stringify({ args: process.argv.slice(2), configDirectory, key }) + '\\n');
require(${JSON.stringify(MOCK_AGENT)});
`,
};

const readFile = (path) => (existsSync(path) ? readFileSync(path, 'utf8') : '');

test('on simulated macOS, an agent is prompted, survives a crash and resumes only with exact arguments', async () => {
  const session = await startReconnectingSession({ env, files });
  const startAgent = async (command, agent_session_id) => {
    const pane_id = await session.createPane();
    if (Array.isArray(command))
      await session.call('agent.start', { pane_id, name: 'typed', kind: 'claude', args: command });
    else await session.call('pane.send_input', { pane_id, text: command, keys: ['enter'] });
    await expect.poll(() => session.getPane(pane_id)).toMatchObject({ agent: 'claude', state: 'idle' });
    await session.call('pane.report_agent_session', {
      pane_id,
      source: 'herdr:claude',
      agent: 'claude',
      agent_session_id,
    });
    await expect.poll(() => readFile(`${session.directory}/layout.json`)).toContain(agent_session_id);
    return pane_id;
  };
  const [target, splitPane] = await Promise.all([
    startAgent('CLAUDE_CONFIG_DIR=/tmp/claude-config claude --verbose', 'conversation-1'),
    startAgent("claude 'why is --dangerously-skip-permissions unsafe'", 'conversation-2'),
    startAgent(['--disallowedTools', 'Bash(git push *)'], 'conversation-3'),
  ]);

  const serverPid = await session.getServerPid();
  await session.crashServer();
  await expect.poll(() => session.getServerPid().catch(() => serverPid)).not.toBe(serverPid);
  await session.call('agent.prompt', { target, text: 'hello' });
  await expect.poll(() => session.readText(target)).toContain('answer: hello');

  await session.simulatePowerLoss();
  await session.startServer();
  await expect
    .poll(() => readFile(`${session.home}/starts`).trim().split('\n').slice(3).sort().map(JSON.parse))
    .toEqual([
      { args: ['--resume', 'conversation-1', '--verbose'], configDirectory: '/tmp/claude-config', key: 'from-profile' },
      {
        args: expect.arrayContaining(['conversation-3', '--disallowedTools', 'Bash(git push *)']),
        key: 'from-profile',
      },
    ]);
  await expect.poll(async () => (await session.getPane(splitPane)).on_offer).toMatch(/claude --resume conversation-2$/);
});

test('on simulated macOS, an untraceable orphan cannot approve, a close ends detached children, and a logout is reported', async () => {
  const launchctl =
    '#!/bin/sh\n[ -e "$HOME/logged-out" ] || exec echo Aqua\necho "Could not get manager name." >&2; exit 1\n';
  const session = await startSession({ env, files: { 'bin/launchctl': launchctl } });
  const { home, socket, call } = session;
  const { target, sendPrompt, readReceived } = await startMock(session);
  await sendPrompt('ask', { wait: {} });
  const answerAsOrphan = async (name, variables) => {
    const command = `${COVEY} --socket ${socket} agent answer ${target} Yes >${home}/${name} 2>&1; echo "exit $?" >>${home}/${name}`;
    const orphanEnv = { HOME: home, PATH: SEARCH_PATH, ...variables };
    execFileSync('/bin/sh', ['-c', '/bin/sh -c "$0" &', command], { env: orphanEnv, stdio: 'ignore' });
    await expect.poll(() => readFile(`${home}/${name}`)).toContain('exit ');
    return readFile(`${home}/${name}`);
  };
  expect(await answerAsOrphan('cleared', {})).toMatch(/permission.*exit 1/s);
  expect(readReceived()).toEqual(['ask']);
  expect(await answerAsOrphan('login', { LOGNAME: 'user' })).toContain('exit 0');

  const script = 'setsid sh -c "echo \\$\\$ >child.pid; exec sleep 600" & wait';
  const pane_id = await session.createPane({ cwd: home, command: ['sh', '-c', script] });
  await expect.poll(() => readFile(`${home}/child.pid`)).toContain('\n');
  await call('pane.close', { pane_id });

  expect((await call('server.health', {})).problems).toEqual([]);
  session.writeFile('logged-out', '');
  expect((await call('server.health', {})).problems).toEqual([expect.stringContaining('DNS and user lookups fail')]);
  await expect.poll(() => readProcessStartTime(Number(readFile(`${home}/child.pid`)))).toBeUndefined();
});
