import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { findExecutable } from '../../src/host/process/spawn.ts';
import { COVEY, runCovey } from '../support/session.ts';
import { openTerminal } from '../support/terminal.ts';
import { startTmuxFixture } from './fixture.ts';

const USER_CONFIG = String.raw`# Numbering
set -g prefix C-a; unbind C-b
set-option -g base-index 1   # from 1
setw -g pane-base-index \
  1
set -g status-right "#(uptime) %H:%M"
set -g default-terminal "screen-256color"
set -g mouse-select-pane on
set -g destroy-unattached on
bind -T copy-mode-vi v send -X begin-selection
bind '"' split-window -c "#{pane_current_path}"
bind r { source ~/.tmux.conf ; display "Reloaded" }
limit=4321
%if #{>=:#{version},3.0}
if-shell 'tmux show -g base-index' { set -g history-limit $limit }
%else
set -g history-limit 1
%endif
source -q ~/.tmux.local ~/.tmux/*.conf
new-session -s unexpected
run 'touch ~/plugin-ran'
`;

test('~/.tmux.conf sets options, and what is left out is listed by show-messages', async () => {
  const files = { '.tmux.conf': `\ufeff${USER_CONFIG.replaceAll('\n', '\r\n')}`, '.tmux/a.conf': 'set -g @theme dark' };
  const { runTmux, runTmuxChecked, home } = await startTmuxFixture({ files });
  expect(await runTmux('new', '-dP', '-F#I.#P #{history_limit} #{@theme}', 'cat')).toEqual({
    code: 0,
    stdout: '1.1 4321 dark\n',
    stderr: '',
  });
  const messages = await runTmuxChecked('ls -F #S ; show-messages');
  expect(messages).toMatch(/^0\n.*\.tmux\.conf:2: unbind-key was skipped\n.*:8: invalid option: mouse-select-pane\n/);
  expect(messages).toContain(':9: destroy-unattached on is not supported');
  expect(existsSync(join(home, 'plugin-ran'))).toBe(false);
  expect(await runTmuxChecked('-L other -f /dev/null new -dP -F #I.#P cat')).toBe('0.0');
});

test('a -f file opens detached sessions, and its run-shell can call tmux on this socket and on another', async () => {
  const { runTmux, runTmuxChecked, writeFile } = await startTmuxFixture();
  const path = writeFile(
    'conf',
    `run 'tmux set -g base-index 5; tmux -L other new -d cat'\nnew -s a cat\nbogus\nneww cat`,
  );
  expect(await runTmux('-f', path, 'start')).toEqual({
    code: 0,
    stdout: '',
    stderr: `${path}:3: unknown command: bogus\n`,
  });
  expect(await runTmuxChecked('lsw -t a -F #I')).toBe('5\n6');
  await runTmuxChecked('-L other set -s exit-empty off ; kill-session');
  expect(await runTmuxChecked('-L other ls ; kill-server')).toBe('');
  expect((await runTmux('-L', 'other', 'ls')).code).toBe(1);
});

test('hooks run when a program exits or a client attaches, with no tmux command running', async () => {
  const { runTmuxChecked, home, env, call } = await startTmuxFixture();
  const readLog = () => readFileSync(join(home, 'log'), 'utf8');
  const hookArgs = ['pane-died', 'client-attached', 'session-closed'].flatMap((name) => [
    ';',
    'set-hook',
    '-g',
    name,
    `run 'echo #{hook}#{hook_pane} >>~/log'`,
  ]);
  await runTmuxChecked('new -d cat ; splitw cat ; set -p remain-on-exit on', ...hookArgs);
  await call('pane.send_keys', { pane_id: 'w1:p2', keys: ['ctrl+d'] });
  await expect.poll(readLog).toBe('pane-died%1\n');
  const terminal = openTerminal([COVEY, 'tmux', 'attach'], { env });
  await expect.poll(readLog).toContain('client-attached');
  await call('workspace.close', { workspace_id: 'w1' });
  await terminal.exited;
  await expect.poll(readLog).toBe('pane-died%1\nclient-attached\nsession-closed\n');
});

test('sessions survive a reboot, and no free text of theirs is in a readable file', async () => {
  const files = { '.tmux.conf': 'set -g @from-file yes\nset -g base-index 1' };
  const { runTmuxChecked, runCli, home } = await startTmuxFixture({ files });
  const listPanes = 'lsp -a -F #S:#I.#P#{session_id}#{window_id}#D#W#F#{window_layout}#{base-index}#{@from-file}';
  await runTmuxChecked('-L one new -d -s work -n a cat ; neww -t :7 -n b cat ; splitw -h cat ; set -g base-index 3');
  await runTmuxChecked(
    '-L one set @k hunter1 ; setenv -g A hunter2 ; setb hunter3 ; set status-left hunter4 ; send hunter5',
  );
  await runTmuxChecked('-L one set-hook after-new-window', 'display hunter6');
  const expected = await runTmuxChecked(`-L one ${listPanes}`);
  await runCli(['server', 'stop']);
  const paths = readdirSync(home, { recursive: true }).map((name) => join(home, name));
  const regularFiles = paths.filter(
    (path) => statSync(path, { throwIfNoEntry: false })?.isFile() && !path.endsWith('covey-node'),
  );
  expect(regularFiles.filter((path) => /hunter\d/.test(readFileSync(path, 'latin1')))).toEqual([]);
  expect(await runTmuxChecked(`-L one ${listPanes}`)).toBe(expected);
  await runTmuxChecked('-L one send -t work:7.0', 'tmux set -p @seen $TMUX_PANE; tmux wait -S done', 'Enter');
  expect(await runTmuxChecked('-L one wait done ; neww -dP -F #I#D cat ; show -pv -t %1 @seen')).toBe('3%3\n%1');
});

test('an unknown format variable is reported, and fails the command if the format has no other', async () => {
  const { runTmux, runTmuxChecked } = await startTmuxFixture();
  const stderr = 'format variable unknown to covey: nope\n';
  expect(await runTmux('new', '-dP', '-F#{nope}', 'cat')).toEqual({ code: 1, stdout: '', stderr });
  expect(await runTmuxChecked('new -dP -F #D cat')).toBe('%0');
  expect(await runTmux('lsp', '-F#D,#{nope}')).toEqual({ code: 0, stdout: '%0,\n', stderr });
  expect((await runTmux('set-hook', '-g', 'alert-bell', 'ls')).stderr).toBe(
    'the hook alert-bell is not supported by covey\n',
  );
});

const TMUXP = findExecutable('tmuxp', process.env.PATH);

test.skipIf(!TMUXP)('tmuxp loads a workspace, freezes it and loads the result (needs tmuxp)', async () => {
  const { runTmuxChecked, runCli, env, writeFile } = await startTmuxFixture();
  await runCli(['shim', 'install', 'bin']);
  const runTmuxp = async (line) => {
    const { code, stdout, stderr } = await runCovey(env, line.split(' '), { command: TMUXP });
    expect(code, stdout + stderr).toBe(0);
  };
  const windows = [
    { window_name: 'edit', layout: 'main-vertical', options: { 'main-pane-width': 30 }, panes: [null, null] },
  ];
  writeFile('first.json', JSON.stringify({ session_name: 'work', windows }));
  await runTmuxp('load -d first.json');
  const listPanes = 'lsp -s -t work -F #W:#{pane_width}x#{pane_height}';
  expect(await runTmuxChecked(listPanes)).toBe('edit:30x600\nedit:769x600');
  await runTmuxp('freeze -y -q -f json -o frozen.json work');
  await runTmuxChecked('kill-server');
  await runTmuxp('load -d frozen.json');
  expect(await runTmuxChecked(listPanes)).toBe('edit:30x600\nedit:769x600');
});
