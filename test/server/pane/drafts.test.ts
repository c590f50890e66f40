import { existsSync } from 'node:fs';
import { expect, test } from 'vitest';
import { getErrorCode, startSession } from '../../support/session.ts';

async function startShell() {
  const session = await startSession({ files: { 'notes.txt': 'keep' } });
  const pane_id = await session.createPane();
  const runCommand = (command, wait = true) => session.call('pane.run', { pane_id, command, wait });
  const waitForPrompt = () => expect.poll(() => session.readScreen(pane_id), { timeout: 30_000 }).toMatch(/\$\s*$/);
  await waitForPrompt();
  const pressKeys = (...keys) => session.call('pane.send_keys', { pane_id, keys });
  return { session, pane_id, runCommand, waitForPrompt, pressKeys };
}

test('pane.run refuses a half-typed or recalled line, and runs once it is cleared', async () => {
  const { session, pane_id, runCommand, waitForPrompt, pressKeys } = await startShell();
  await session.call('pane.send_text', { pane_id, text: 'rm -f notes.txt' });
  await session.waitForText(pane_id, 'notes.txt');
  for (const wait of [true, false]) expect(await getErrorCode(runCommand('echo hi', wait))).toBe('pane_busy');
  await pressKeys('ctrl+u');
  await waitForPrompt();
  await runCommand('echo $((6 * 7))', false);
  await session.waitForText(pane_id, '42');
  await waitForPrompt();
  await pressKeys('up');
  await expect.poll(() => session.readScreen(pane_id), { timeout: 30_000 }).toMatch(/\)\s*$/);
  expect(await getErrorCode(runCommand('echo hi'))).toBe('pane_busy');
  expect(existsSync(`${session.home}/notes.txt`)).toBe(true);
});

test('a key that a program consumed is no draft', async () => {
  const { session, pane_id, runCommand, waitForPrompt, pressKeys } = await startShell();
  await runCommand('read -n1 -p "key$((1 + 1))"; echo', false);
  await session.waitForText(pane_id, 'key2');
  await pressKeys('q');
  await waitForPrompt();
  expect(await runCommand('echo hi')).toMatchObject({ output: 'hi\n' });
});

test('an end mark without a start mark is an error', async () => {
  const { session, pane_id, runCommand } = await startShell();
  await runCommand(`printf() { case $1 in *%d*) builtin printf "$@";; esac; }; echo $((6 * 7))`, false);
  await session.waitForText(pane_id, '42');
  await expect(runCommand('echo hi')).rejects.toThrow('without its start mark');
});

test('pane send-text types --help after the pane', async () => {
  const { session, pane_id } = await startShell();
  expect(await session.runCli(['pane', 'send-text', pane_id, '--help'])).toMatchObject({ code: 0, stdout: '' });
  await session.waitForText(pane_id, '$ --help');
  expect((await session.runCli(['pane', 'send-text', '--help'])).stdout).toContain('send-text');
});

test('a prompt that was pasted just before a crash is a draft afterwards', async () => {
  const session = await startSession();
  // The agent kills the server when the first byte of the paste arrives.
  const script = `stty raw; printf '\\033]7501;app=mock:state=idle\\007'; head -c1; kill -9 ${session.server.pid}; cat`;
  const target = await session.createPane({ command: ['sh', '-c', script] });
  await expect.poll(async () => (await session.getPane(target)).agent_status, { timeout: 30_000 }).toBe('idle');
  await getErrorCode(session.call('agent.prompt', { target, text: 'FIRST' }));
  const client = await session.connect();
  expect(await getErrorCode(client.call('agent.prompt', { target, text: 'SECOND' }))).toBe('agent_has_draft');
});
