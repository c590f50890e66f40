import { existsSync, readFileSync, statSync, symlinkSync } from 'node:fs';
import { expect, test } from 'vitest';
import { findExecutable } from '../../../src/host/process/spawn.ts';
import { attachUserViewer, readNotifications } from '../../support/agents.ts';
import { startReconnectingSession } from '../../support/recovery.ts';
import { getErrorCode } from '../../support/session.ts';
import { attachClient } from '../../support/terminal.ts';

async function startGuardedPane(guardOptions = {}) {
  const session = await startReconnectingSession();
  const pane_id = await session.createPane();
  await session.waitForText(pane_id, '$');
  const { pane } = await session.call('pane.guard', { pane_id, for: '30m', ...guardOptions });
  const readAuditLog = () => readFileSync(pane.guard.audit_log, 'utf8');
  const runCommand = (command, extraParams = {}) => session.call('pane.run', { pane_id, command, ...extraParams });
  return { ...session, pane_id, readAuditLog, runCommand, auditFile: pane.guard.audit_log };
}

test('scripts may send input only while a user is attached, only as whole lines, and by no other method', async () => {
  const session = await startGuardedPane();
  const { call, runCommand, pane_id, readAuditLog } = session;
  expect(await getErrorCode(runCommand('id'))).toBe('pane_guarded');
  await attachUserViewer(session);
  expect((await runCommand('echo lent-out', { wait: true })).output).toBe('lent-out\n');
  const scriptClient = await session.connect();
  await scriptClient.call('view.attach', { cols: 80, rows: 24, sizing: false });
  const inputAttempts = [
    () => runCommand('id\nid'),
    () => runCommand('ls \u202egol'),
    () => call('pane.send_text', { pane_id, text: 'r' }),
    () => call('pane.send_text', { pane_id, text: 'id\rid\r' }),
    () => call('pane.send_keys', { pane_id, keys: ['up', 'enter'] }),
    () => call('agent.send', { target: pane_id, text: 'r' }),
    () => call('agent.start', { name: 'a', kind: 'claude', pane_id }),
    () => call('pane.respawn', { pane_id, kill: true }),
    () => call('pane.guard', { pane_id, for: '24h' }),
    () => call('pane.unguard', { pane_id }),
    () => scriptClient.call('view.input', { pane_id, data: 'id\r' }),
  ];
  for (const attemptInput of inputAttempts)
    expect(await getErrorCode(attemptInput()), String(attemptInput)).toBe('pane_guarded');
  await expect.poll(readAuditLog).toMatch(/"sender":"a script","line":"echo lent-out".*"event":"output".*lent-out\\n/s);
  expect(statSync(session.auditFile).mode & 0o777).toBe(0o600);
});

test("a destructive line waits in the inbox for the user's Enter, and no script can approve it", async () => {
  const session = await startGuardedPane();
  const { call, runCommand, pane_id, writeFile, env } = session;
  const file = writeFile('precious', '');
  await session.createPane({ focus: true });
  const terminal = await attachClient({ env });
  const rejectedRun = getErrorCode(runCommand('rm precious'));
  await expect.poll(() => readNotifications(session).join()).toContain('rm precious');
  expect(await getErrorCode(call('agent.answer', { target: pane_id, choice: '1' }))).toBe('pane_guarded');
  terminal.typePrefixed('i');
  await terminal.waitForText('1-2 answer');
  terminal.type('2');
  expect([await rejectedRun, existsSync(file)]).toEqual(['pane_guarded', true]);
  await terminal.waitForText('Nothing needs you');
  terminal.type('q');
  await terminal.waitForNoText('Inbox');

  const approvedRun = runCommand('rm precious', { wait: true });
  await terminal.waitForText('1 needs you');
  terminal.typePrefixed('i');
  await terminal.waitForText('enter run it');
  terminal.type('\r');
  expect([(await approvedRun).exit_code, existsSync(file)]).toEqual([0, false]);
  expect(session.readAuditLog()).toContain('"approved":true');
});

test('a typed password is not logged, and no script may type at its prompt', async () => {
  const session = await startGuardedPane();
  const { client } = await attachUserViewer(session);
  const { pane_id, getPane, runCommand, readAuditLog } = session;
  await client.call('view.input', { pane_id, data: "read -s -p Pass'word: ' x; echo got $(printf %s $x | wc -c)\r" });
  await expect.poll(async () => (await getPane(pane_id)).reason).toBe('auth');
  expect(await getErrorCode(runCommand('guessed'))).toBe('pane_guarded');
  await client.call('view.input', { pane_id, data: 'hunter2\r' });
  await expect.poll(readAuditLog).toContain('got 7');
  expect(readAuditLog()).not.toMatch(/hunter2|guessed/);
});

test('the guard survives a crash, and the pane closes when the guard expires', async () => {
  const session = await startGuardedPane({ confirm: 'all' });
  const shortLivedPane = await session.createPane();
  await session.call('pane.guard', { pane_id: shortLivedPane, for: '1s' });
  await session.crashServer();
  expect((await session.getPane(session.pane_id)).guard.confirm).toBe('all');
  expect(await getErrorCode(session.runCommand('id'))).toBe('pane_guarded');
  await expect.poll(() => getErrorCode(session.getPane(shortLivedPane))).toBe('pane_not_found');
});

test('a line that awaited approval when the server crashed does not block the next line', async () => {
  const session = await startGuardedPane();
  await attachUserViewer(session);
  const pendingRun = getErrorCode(session.runCommand('rm nothing'));
  await expect.poll(async () => (await session.getPane(session.pane_id)).state).toBe('blocked');
  await session.crashServer();
  await pendingRun;
  expect((await session.getPane(session.pane_id)).agent_status).not.toBe('blocked');
  await attachUserViewer(session);
  expect((await session.runCommand('echo next', { wait: true })).output).toBe('next\n');
});

test('a read-only line is held if a program other than a shell would read it', async () => {
  const session = await startGuardedPane();
  const { client } = await attachUserViewer(session);
  const { pane_id } = session;
  await client.call('view.input', { pane_id, data: 'cat\r' });
  await expect
    .poll(async () => JSON.stringify(await session.call('pane.process_info', { pane_id })))
    .toContain('"cat"');
  void getErrorCode(session.runCommand('ls'));
  await expect.poll(session.readAuditLog).toMatch(/"event":"held".*would be read by cat/);
});

test.skipIf(process.platform !== 'linux')(
  "the program on sudo's second terminal decides whether a line is held",
  async () => {
    const session = await startGuardedPane();
    const { client } = await attachUserViewer(session);
    const { pane_id, home } = session;
    // Like sudo with use_pty, script(1) runs its command on a new terminal.
    symlinkSync(findExecutable('script'), `${home}/sudo`);
    await client.call('view.input', { pane_id, data: `~/sudo -qc 'PS1=in""ner: exec bash --norc' /dev/null\r` });
    await session.waitForText(pane_id, 'inner:');
    expect((await session.runCommand('echo passed', { wait: true })).output).toBe('passed\n');
    void getErrorCode(session.runCommand('cat'));
    await expect.poll(session.readAuditLog).toContain('"line":"cat"');
    await client.call('view.input', { pane_id, data: 'copied\r' });
    await expect.poll(() => session.readScreen(pane_id)).toContain('copied\ncopied');
    void getErrorCode(session.runCommand('ls'));
    await expect.poll(session.readAuditLog).toMatch(/"event":"held".*would be read by cat/);
  },
);
