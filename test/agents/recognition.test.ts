/** Tests which real programs are recognised as agents when no manifest names them. */
import { dirname } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { findExecutable } from '../../src/host/process/spawn.ts';
import { getErrorCode } from '../support/session.ts';
import { startLabSession } from './lab.ts';
import { requirePrograms } from './prerequisites.ts';

const PROGRAMS = ['vim', 'htop', 'less', 'fzf', 'python3', 'sqlite3', 'fish', 'npm'];
const SENTENCE = 'please fix the failing test';
const SPINNER = `for (const glyph of '⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏') { process.stdout.write('\\r' + glyph + ' Installing all packages…'); await new Promise((resolve) => setTimeout(resolve, 100)); } console.log('DONE'.repeat(2))`;
const files = {
  // The text of an agent's screen, for the programs that show files.
  'screen.txt': [
    '⠋ Working (esc to interrupt)',
    '─'.repeat(40),
    '> ',
    '─'.repeat(40),
    '/ for commands · @ for files · plan mode',
    '',
  ].join('\n'),
};
let session;
beforeAll(async () => {
  requirePrograms(PROGRAMS);
  session = await startLabSession({ cn: [], nanocoder: [] }, { shared: true, files });
});
afterAll(() => session.stop());

async function startProgram(commandLine, cwd = session.home) {
  const searchPath = PROGRAMS.map((name) => dirname(findExecutable(name, process.env.PATH))).join(':');
  const pane_id = await session.createPane({
    cwd,
    command: ['bash', '--norc'],
    env: { PATH: `${session.env.PATH}:${searchPath}` },
  });
  await session.call('pane.send_input', { pane_id, text: commandLine, keys: ['enter'] });
  return pane_id;
}

const getAgentKind = async (pane_id) => (await session.call('agent.explain', { target: pane_id })).explain.agent;

test.each([
  ['vim screen.txt', 'plan mode', ['jjA', SENTENCE, '\r', 'typed'], 'typed'],
  ['less screen.txt', 'plan mode', [`/${SENTENCE}`, '\r'], 'not found'],
  ['htop -d 1', 'Load average', ['\\', SENTENCE, '\r'], 'FILTER'],
  [
    `(echo ${SENTENCE}; sleep 2; echo ${SENTENCE} now; sleep 9) | fzf --border --multi --bind enter:toggle`,
    '1/1',
    [SENTENCE, '\r'],
    '2/2',
  ],
  [
    'fzf --border --disabled --bind "enter:clear-query+reload:sleep 1; echo LOAD$((1+1))" <screen.txt',
    '5/5',
    [SENTENCE, '\r'],
    'LOAD2',
  ],
  ['python3', '>>>', ['import time; time.sleep(1); print("DONE" * 2)', '\r'], 'DONEDONE'],
  ['node', 'Welcome to Node', [SPINNER, '\r'], 'DONEDONE'],
  ['sqlite3', 'sqlite>', ["select 'DONE' || 'DONE';", '\r'], 'DONEDONE'],
  ['script -qc fish /dev/null', 'Welcome to fish', ['sleep 1; string repeat -n 2 DONE', '\r'], 'DONEDONE'],
  ['npm init', 'package name:', ['demo', '\r'], 'version:'],
])('%s is not an agent', async (commandLine, readyText, inputs, finalText) => {
  const pane_id = await startProgram(commandLine);
  await session.waitForText(pane_id, readyText);
  for (const text of inputs) {
    await session.call('pane.send_text', { pane_id, text });
    if (text.endsWith(SENTENCE)) await session.waitForText(pane_id, text);
  }
  await session.waitForText(pane_id, finalText);
  expect(await getAgentKind(pane_id)).toBeNull();
  await session.call('pane.close', { pane_id });
});

test.each(['cn', 'nanocoder'])('%s is recognised, and takes a prompt through a dialog', async (program) => {
  const target = await startProgram(program, session.project);
  await expect.poll(() => getAgentKind(target), { timeout: 60_000 }).toBe('generic');
  const waitForStatus = (...until) => session.call('agent.wait', { target, until, timeout_ms: 30_000 });
  await waitForStatus('idle');
  await session.call('agent.prompt', {
    target,
    text: 'think 1 then run rm -rf build then think 1 then say Finished it.',
  });
  expect((await waitForStatus('blocked')).agent.dialog.choices.length).toBeGreaterThan(1);
  await session.call('agent.answer', { target, choice: '1' });
  await waitForStatus('done', 'idle');
  expect((await session.call('agent.read', { target, source: 'turn' })).read.text).toContain('Finished it.');
  await session.call('pane.close', { pane_id: target });
});

test('agent.adopt makes an agent of a program until it exits, and refuses a shell', async () => {
  const target = await startProgram('python3');
  await session.waitForText(target, '>>>');
  expect((await session.call('agent.adopt', { target })).agent.agent).toBe('generic');
  await session.call('agent.wait', { target, until: ['idle'] });
  await session.call('pane.send_keys', { pane_id: target, keys: ['ctrl+d'] });
  await expect.poll(() => getAgentKind(target)).toBeNull();
  expect(await getErrorCode(session.call('agent.adopt', { target }))).toBe('agent_not_running');
});
