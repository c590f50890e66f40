import { existsSync, readFileSync, readlinkSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { COVEY, runCovey } from '../support/session.ts';
import { openTerminal } from '../support/terminal.ts';
import { startTmuxFixture } from './fixture.ts';

test('concurrent commands get distinct ids, and a duplicate session name is rejected', async () => {
  const { runTmux } = await startTmuxFixture();
  const results = await Promise.all([...'aabcd'].map((name) => runTmux('new', '-dP', '-F#D', '-s', name, 'cat')));
  expect(results.map(({ stdout, stderr }) => (stdout + stderr).trim()).sort()).toEqual([
    '%0',
    '%1',
    '%2',
    '%3',
    'duplicate session: a',
  ]);
});

test('ids, options and buffers survive a crash, and kill-server ends only the sessions of its socket', async () => {
  const { runTmuxChecked, runTmux, createPane, listLabels, crashServer } = await startTmuxFixture();
  await createPane({ label: 'mine' });
  await runTmuxChecked('-L one new -d -s a cat ; set @k v ; setb text');
  await runTmuxChecked('-L two new -d -s b cat');
  await crashServer();
  expect(await runTmuxChecked('-L one splitw -P -F #D#{@k} cat ; showb ; kill-server')).toBe('%1v\ntext');
  expect(await listLabels()).toEqual(['mine', 'b']);
  expect((await runTmux('-L', 'one', 'ls')).stderr).toMatch(/^no server running on .*\/one\n$/);
  expect(await runTmux('-L', 'two', 'bind', 'x', 'copy-mode')).toMatchObject({
    code: 1,
    stderr: 'copy-mode is not supported by covey\n',
  });
});

test("under the shim a pane is a tmux pane, and kill-server does not close the user's panes", async () => {
  const { createPane, call, getPane } = await startTmuxFixture();
  const userPaneId = await createPane();
  const script =
    'tmux splitw -d -P cat; tmux lsp -F "#D #{pane_active}"; echo $TMUX_PANE; tmux kill-server; herdr --version';
  const { output } = await call('pane.run', {
    pane_id: userPaneId,
    command: `covey tmux-shim -- sh -c '${script}'`,
    wait: true,
  });
  expect(output).toMatch(/^covey-w1:0.1\n%0 1\n%1 0\n%0\nherdr \d/);
  expect((await call('pane.list')).panes).toHaveLength(1);
  expect((await getPane(userPaneId)).exit_code).toBeUndefined();
});

test('wait-for returns on a signal from a pane or when the last session ends; a failed pane can remain', async () => {
  const { runTmuxChecked, listLabels } = await startTmuxFixture();
  await runTmuxChecked('new -d -s job', 'tmux wait-for -S done; read x', ';', 'wait-for', 'done');
  await runTmuxChecked('set -g remain-on-exit failed ; new -d -s bad', 'exit 3');
  await expect.poll(() => runTmuxChecked('display -p -t bad #{pane_dead}#{pane_dead_status}')).toBe('13');
  await runTmuxChecked('kill-session -t bad ; respawnp -k true ; wait never');
  expect(await listLabels()).toEqual([]);
});

test('pipe-pane pipes output to a command until it is stopped, and source-file runs a command file', async () => {
  const { runTmuxChecked, home, writeFile } = await startTmuxFixture();
  const file = writeFile(
    'conf',
    `\ufeff# comment\r\nset -g @a "x y" # more\r\nif 'tmux has' 'set -g @b 1' 'set -g @b 2'\r\n`,
  );
  await runTmuxChecked('new -d cat ; pipe-pane -o', 'cat >>log; touch ended', ';', 'send', 'hello', 'Enter');
  await expect.poll(() => readFileSync(join(home, 'log'), 'utf8')).toContain('hello');
  expect(await runTmuxChecked(`pipe-pane ; source ${file} ; display -p #{@a}#{@b}`)).toBe('x y1');
  await expect.poll(() => existsSync(join(home, 'ended'))).toBe(true);
});

test('an attached client sends input, switches sessions, and exits when its session ends', async () => {
  const { runTmuxChecked, env, createPane } = await startTmuxFixture();
  await createPane();
  await runTmuxChecked('new -d -s other', 'echo elsewhere; cat');
  const terminal = openTerminal([COVEY, 'tmux', 'new', '-A', '-s', 'agents'], { env });
  await expect.poll(() => runTmuxChecked('lsc -F #{client_session}')).toBe('agents');
  await terminal.waitForText('$');
  terminal.type('echo $((6*7))$TMUX_PANE\r');
  await terminal.waitForText('42%1');
  await runTmuxChecked('switchc -t other');
  await terminal.waitForText('elsewhere');
  await runTmuxChecked('kill-session -t other');
  expect(await terminal.exited).toBe(0);
});

test("shim install writes both programs, and does not replace files or sockets that are not covey's", async () => {
  const { runCli, home, env, writeFile, socket } = await startTmuxFixture();
  const herdrSocket = join(home, '.config/herdr/herdr.sock');
  writeFile('.config/herdr/config.toml', '');
  writeFile('taken/tmux', 'real');
  expect((await runCli(['shim', 'install', 'taken'])).stderr).toContain('shim_exists');
  const herdrServer = createServer((connection) => connection.destroy()).listen(herdrSocket);
  onTestFinished(() => void herdrServer.close());
  expect((await runCli(['shim', 'install', '--herdr-socket'])).stderr).toContain('herdr_socket_in_use');
  await new Promise((resolve) => herdrServer.close(resolve));
  expect((await runCli(['shim', 'install', 'shims', '--herdr-socket'])).code).toBe(0);
  expect(readlinkSync(herdrSocket)).toBe(socket);
  expect((await runCovey(env, ['-V'], { command: join(home, 'shims/tmux') })).stdout).toBe('tmux 3.3a\n');
  expect((await runCovey(env, ['--version'], { command: join(home, 'shims/herdr') })).stdout).toMatch(/^herdr /);
});

test('key bindings apply only in the sessions of their socket', async () => {
  const { runTmuxChecked, env, createPane, call } = await startTmuxFixture();
  const userPaneId = await createPane({ command: ['cat'] });
  await runTmuxChecked(
    '-L one new -d -s a cat ; bind -n M-Enter send-keys bound \\; send-keys Enter ; bind -n C-q detach',
  );
  await runTmuxChecked('-L one bind y', 'rename-window "by key"');
  const terminal = openTerminal([COVEY, 'tmux', '-L', 'one', 'attach'], { env });
  await terminal.waitForText('cat');
  terminal.type('\x1b\r\x02y');
  await terminal.waitForText(/by key.*bound.*bound/s);
  expect((await call('workspace.get', { workspace_id: userPaneId.split(':')[0] })).workspace.keys).toBeUndefined();
  await runTmuxChecked('-L one unbind y');
  expect((await call('workspace.get', { workspace_id: 'w2' })).workspace.keys).toEqual(['alt+enter', 'ctrl+q']);
  terminal.type('\x11');
  expect(await terminal.exited).toBe(0);
});

test('an option that covey would ignore is refused, unless it is cosmetic or set to its default', async () => {
  const { runTmux, runTmuxChecked } = await startTmuxFixture();
  await runTmuxChecked(
    'new -d cat ; set -g status off ; set -sa terminal-features xterm:RGB ; set -g window-size latest',
  );
  for (const setting of ['destroy-unattached on', 'window-size smallest', 'exit-unattached on'])
    expect(await runTmux('set', '-g', ...setting.split(' '))).toMatchObject({
      code: 1,
      stderr: `${setting} is not supported by covey\n`,
    });
});

test('history-limit keeps more history in a new pane, also after a restart', async () => {
  const { runTmuxChecked, waitForText, runCli } = await startTmuxFixture();
  await runTmuxChecked('set -g history-limit 30000 ; new -d', 'read go; seq 20000; cat');
  await runTmuxChecked('send Enter');
  await waitForText('w1:p1', '20000');
  expect((await runCli(['server', 'restart'])).code).toBe(0);
  expect((await runTmuxChecked('capturep -p -S -')).split('\n')).toHaveLength(20_000);
});

test('renumber-windows closes the gap that a closed window leaves', async () => {
  const { runTmuxChecked } = await startTmuxFixture();
  await runTmuxChecked('new -d -s a cat ; set -g renumber-windows on ; neww cat ; neww -t a:5 cat');
  expect(await runTmuxChecked('lsw -F #I')).toBe('0\n1\n5');
  expect(await runTmuxChecked('killw -t a:0 ; lsw -F #I#{window_id}')).toBe('0@1\n1@2');
});

test('time conversions and pane_pipe are expanded, and a buffer that is not UTF-8 is refused', async () => {
  const { runTmux, runTmuxChecked, writeFile } = await startTmuxFixture();
  expect(await runTmuxChecked('new -d cat ; display -p %Y|%%|#{pane_pipe}|#D')).toMatch(/^\d{4}\|%\|0\|%0$/);
  await runTmuxChecked('pipep', 'cat >/dev/null');
  expect(await runTmuxChecked('display -p #{pane_pipe}')).toBe('1');
  expect(await runTmux('loadb', writeFile('binary', Buffer.from([0xff, 0x41])))).toMatchObject({
    code: 1,
    stderr: 'a buffer that is not UTF-8 text is not supported by covey\n',
  });
});
