import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { findExecutable } from '../../../src/host/process/spawn.ts';
import { getErrorCode, startSession } from '../../support/session.ts';
import { attachClient } from '../../support/terminal.ts';

const POSIX_STARTUP = `PS1='ready> '\nexport PATH="$HOME/tools:$PATH" STARTUP_TOKEN=personal\n`;
const SHELLS = {
  bash: { '.bashrc': POSIX_STARTUP },
  zsh: { '.zshrc': POSIX_STARTUP },
  fish: {
    '.config/fish/config.fish': `function fish_prompt; printf 'ready> '; end\nset -gx PATH ~/tools $PATH\nset -gx STARTUP_TOKEN personal\n`,
    '.local/share/fish/generated_completions/.keep': '',
  },
  nu: {
    '.config/nushell/config.nu': `$env.config.show_banner = false\n$env.PROMPT_COMMAND = 'ready'\n$env.PROMPT_COMMAND_RIGHT = ''\n$env.PATH = ($env.PATH | prepend $"($env.HOME)/tools")\n$env.STARTUP_TOKEN = 'personal'\n`,
  },
};
const RECORDER = `#!/bin/sh\nprintf '%s\\n' "$STARTUP_TOKEN" "$@" >"$HOME/arguments"; echo recorded; read line\n`;
const CRASHER = `#!/bin/sh\nprintf '\\033[?1003h\\033[?1006h\\033[?1004h\\033[>9u\\033[>4;2m'; echo started; [ -z "$1" ] || read line; kill -9 $$\n`;
const ARGUMENTS = ['a\\\\b', "it's", '\\', '$HOME "x" *', '007', '~', '%self', '{a,b}', ''];

const readArguments = ({ home }) => readFileSync(join(home, 'arguments'), 'utf8').split('\n').slice(0, -1);

for (const [name, files] of Object.entries(SHELLS)) {
  const shell = findExecutable(name, process.env.PATH);
  test.skipIf(!shell)(`${name}: start-up files, arguments, stale modes and prompt positions`, async () => {
    const session = await startSession({
      env: { SHELL: shell },
      files: { ...files, 'tools/recorder': RECORDER, 'tools/crasher': CRASHER },
    });
    const pane_id = await session.createPane();
    await session.waitForText(pane_id, 'ready>');
    const viewer = await session.connect({ origin: 'person' });
    let modes;
    viewer.onView('view.frames', ({ frames, ack }) => {
      modes = frames[pane_id]?.modes ?? modes;
      if (ack) viewer.send('view.ack', {});
    });
    await viewer.call('view.attach', { cols: 100, rows: 50, pane_id });
    const countPrompts = async () => (await session.readScreen(pane_id)).match(/^ready>/gm).length;
    const runCommand = (command) => session.call('pane.run', { pane_id, command });
    const resetModes = { mouseTracking: 'none', focusEvents: false, kittyFlags: 0, modifyOtherKeys: 0 };

    await runCommand('env seq 3');
    await expect.poll(countPrompts).toBe(2);
    const { commands } = await viewer.call('view.commands', { pane_id });
    const { output_start, output_end } = commands.findLast((command) => command.output_start);
    const range = { from: output_start.line, count: output_end.line - output_start.line };
    const { lines } = await viewer.call('view.lines', { pane_id, ...range });
    expect(lines.map(({ row }) => row[0]?.text)).toEqual(['1', '2', '3']);

    await runCommand('crasher wait');
    await expect.poll(() => modes).toMatchObject({ mouseTracking: 'any', kittyFlags: 9 });
    await session.call('pane.send_text', { pane_id, text: '\r' });
    await expect.poll(() => modes).toMatchObject(resetModes);
    await expect.poll(countPrompts).toBe(3);
    await runCommand('crasher');
    await expect.poll(countPrompts).toBe(4);
    await expect.poll(() => modes).toMatchObject(resetModes);

    await session.call('agent.start', { name: 'typed', pane_id, argv: ['recorder', ...ARGUMENTS] });
    await session.waitForText('typed', 'recorded');
    expect(readArguments(session)).toEqual(['personal', ...ARGUMENTS]);

    await session.call('agent.start', { name: 'direct', argv: ['recorder', 'x'] });
    await session.waitForText('direct', 'recorded');
    expect(readArguments(session)).toEqual(['personal', 'x']);
  });
}

test('an agent is found through .profile or an alias, and a profile takes no secret from the start-up files', async () => {
  const session = await startSession({
    config: '[[profile]]\nname = "work"\n',
    files: {
      '.bashrc': `${POSIX_STARTUP}alias aliased='~/tools/recorder from-alias'\n`,
      '.profile': 'export PATH="$HOME/login:$PATH"\n',
      'tools/recorder': RECORDER,
      'login/claude': RECORDER,
    },
  });
  const { kinds } = await session.call('agent.kinds');
  expect(kinds.find(({ kind }) => kind === 'claude').installed).toBe(true);
  await session.createPane({ label: 'own' });
  await session.createPane({ label: 'work', profile: 'work' });
  for (const [workspace_id, token] of [
    ['own', 'personal'],
    ['work', ''],
  ]) {
    for (const [program, ...expected] of [['recorder'], ['claude'], ['aliased', 'from-alias']]) {
      const { agent } = await session.call('agent.start', { name: program, workspace_id, argv: [program, 'x'] });
      await session.waitForText(agent.pane_id, 'recorded');
      expect(readArguments(session)).toEqual([token, ...expected, 'x']);
      await session.call('pane.close', { pane_id: agent.pane_id });
    }
  }
  await expect(session.call('agent.start', { name: 'x', argv: ['missing-program'] })).rejects.toThrow(
    'command not found',
  );
});

test('labels work as ids unless ambiguous, and the variables of a closed pane do not prevent attaching', async () => {
  const session = await startSession();
  const pane_id = await session.createPane({ label: 'shop' });
  await session.call('pane.rename', { pane_id, label: 'tax' });
  await session.call('tab.rename', { tab_id: 'w1:t1', label: 'build' });
  expect((await session.getPane('tax')).pane_id).toBe(pane_id);
  expect((await session.call('tab.get', { tab_id: 'build' })).tab.tab_id).toBe('w1:t1');
  expect((await session.call('workspace.focus', { workspace_id: 'shop' })).workspace.workspace_id).toBe('w1');
  const closedPaneId = await session.createPane({ label: 'shop' });
  expect(await getErrorCode(session.call('workspace.close', { workspace_id: 'shop' }))).toBe('target_ambiguous');
  expect((await session.runCli(['kill-server'])).stderr).toContain('`covey server stop`');

  const env = { ...session.env, COVEY_PANE_ID: closedPaneId };
  expect((await session.runCli(['attach'], { env })).stderr).toContain('already a pane');
  await session.call('pane.close', { pane_id: closedPaneId });
  await (await attachClient({ env })).waitForText('shop');
});
