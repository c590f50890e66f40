import { execFileSync, spawn } from 'node:child_process';
import { existsSync } from 'node:fs';
import { describe, expect, onTestFinished, test } from 'vitest';
import { readNotifications, startMock } from '../support/agents.ts';
import { COVEY } from '../support/session.ts';
import { attachClient, openTerminal } from '../support/terminal.ts';
import { getClipboardText, startTuiFixture } from '../tui/fixture.ts';
import { createMachine, isSshdMissing, startSshd } from './sshd.ts';

const STALE_NOTICE = 'box is not responding';

describe.skipIf(isSshdMissing)('through a real sshd', () => {
  test('a stalled connection is marked stale, its input is never replayed, and its missed alert is delivered', async () => {
    const [local, remote] = [createMachine(), await startTuiFixture()];
    const sshd = await startSshd(local, remote);
    const [agent, { paneId, readInput }] = [
      await startMock(remote),
      await remote.startInputRecorder('\\033]52;c;aGk=\\007'),
    ];
    const terminal = await attachClient({ env: local.env }, '--remote', 'box', 'attach', '--pane', paneId);
    await terminal.waitForText('listening');
    terminal.type('before ');
    await expect.poll(readInput).toBe('before ');

    sshd.suspend();
    terminal.type('buffered ');
    await agent.sendPrompt('ask');
    await terminal.waitForText(STALE_NOTICE);
    terminal.type('refused ');
    terminal.typePrefixed('?');
    await terminal.waitForText(/split/i);
    terminal.type('\x1b');
    sshd.resume();
    await terminal.waitForNoText(STALE_NOTICE);
    await expect.poll(() => readNotifications(local)).toEqual([expect.stringMatching(/box: mock .* needs permission/)]);
    terminal.type('after');
    await expect.poll(readInput).toBe('before after');
  });

  test('a restart of sshd mid-turn loses nothing, and open panes reach the newly forwarded ssh agent', async () => {
    const [local, remote] = [createMachine(), await startTuiFixture()];
    const sshd = await startSshd(local, remote);
    const env = { ...local.env, SSH_AUTH_SOCK: `${local.home}/agent` };
    const sshAgent = spawn('ssh-agent', ['-D', '-a', env.SSH_AUTH_SOCK], { stdio: 'ignore' });
    onTestFinished(() => void sshAgent.kill());
    await expect.poll(() => existsSync(env.SSH_AUTH_SOCK)).toBe(true);
    execFileSync('ssh-add', ['-q', `${local.home}/key`], { env });
    const [agent, shell] = [await startMock(remote), await remote.openWorkspace()];
    const terminal = await attachClient({ env }, '--remote', 'box', 'attach', '--pane', shell);

    await agent.sendPrompt('hold');
    sshd.kill();
    await terminal.waitForText(STALE_NOTICE);
    await agent.pressKeys('esc');
    await agent.waitForStatus('done');
    await sshd.start();
    await terminal.waitForNoText(STALE_NOTICE);
    await expect.poll(() => readNotifications(local)).toEqual([expect.stringMatching(/box: mock .* finished/)]);
    terminal.type("ssh-add -l; printf '\\033]52;c;aGk=\\007'\r");
    await terminal.waitForText('SHA256:');
    await expect.poll(() => getClipboardText(terminal)).toBe('hi');
  });

  test("ssh prompts on the first connection, and on a later one only at the user's request", async () => {
    const [local, remote] = [createMachine(), createMachine()];
    const sshd = await startSshd(local, remote, { passphrase: 'sesame', askAboutHost: true });
    const terminal = openTerminal([COVEY, '--remote', 'box'], { env: local.env });
    await terminal.waitForText('continue connecting');
    terminal.type('yes\r');
    await terminal.waitForText('Enter passphrase');
    terminal.type('sesame\r');
    await terminal.waitForText('box ─');

    sshd.kill();
    await sshd.start();
    await terminal.waitForText('sign in');
    expect(terminal.getOutput().match(/Enter passphrase/g)).toHaveLength(1);
    terminal.type('\r');
    await expect.poll(() => terminal.getOutput().match(/Enter passphrase/g)).toHaveLength(2);
    terminal.type('sesame\r');
    await terminal.waitForText(/box ─+ /);
    await terminal.waitForNoText(STALE_NOTICE);
    terminal.type('echo $((6 * 7))x\r');
    await terminal.waitForText('42x');
    terminal.typePrefixed('d');
    expect(await terminal.exited).toBe(0);
  });

  test('hosts share the sidebar, the attention count and the inbox, and an unresponsive host blocks nothing', async () => {
    const [local, remote] = await Promise.all([startTuiFixture(), startTuiFixture()]);
    const sshd = await startSshd(local, remote);
    // The two agents have the same pane id.
    const [localAgent, remoteAgent] = await Promise.all([startMock(local), startMock(remote, [], { label: 'yonder' })]);
    const { paneId, readInput } = await local.startInputRecorder();
    local.writeFile('.config/covey/config.toml', '[[hosts]]\nname = "box"\n');
    const getSize = ({ cols, rows }) => [cols, rows];
    const sizeBefore = getSize(await remote.getPane(remoteAgent.target));
    const terminal = await local.attachTerminal({}, 'attach', '--pane', paneId);
    await terminal.waitForText(/local ─.*box ─.*yonder/s);

    await remoteAgent.sendPrompt('ask');
    await remoteAgent.waitForStatus('blocked');
    await localAgent.sendPrompt('question');
    await terminal.waitForText('2 need you');
    terminal.typePrefixed('i');
    await terminal.waitForText(/box +yonder.*Do you want to run command 1\?.*3 No.*1-3 answer/s);
    terminal.type('3');
    await expect.poll(remoteAgent.readReceived).toContainEqual({ inDialog: 'No' });
    expect(localAgent.readReceived()).toEqual(['question']);
    expect(getSize(await remote.getPane(remoteAgent.target))).toEqual(sizeBefore);
    terminal.type('q');
    await terminal.waitForNoText('Inbox');
    // The inbox names the workspace too, so the sidebar must be fully painted before the search.
    await terminal.waitForText(/local ─.*box ─.*yonder/s);

    terminal.click(await terminal.findText('yonder  '));
    await terminal.waitForText('chose No');
    terminal.type('noop\r');
    await expect.poll(remoteAgent.readReceived).toContain('noop');
    sshd.suspend();
    terminal.click(await terminal.findText('work  '));
    await terminal.waitForText('listening');
    terminal.type('alive');
    await expect.poll(readInput).toBe('alive');
    await terminal.waitForText(/box ─+ stale/);
  });
});
