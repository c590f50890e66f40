import { existsSync, readFileSync, rmSync } from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { formatChord, listDefaultBindings, resolveBindings } from '../../src/config/bindings.ts';
import { readHerdrKeys } from '../../src/config/herdr-keys.ts';
import { mergeKeys } from '../../src/config/key-import.ts';
import { insertKeys } from '../../src/config/key-writer.ts';
import { parseConfig } from '../../src/config/options.ts';
import { readTmuxKeys } from '../../src/tmux/import/keys.ts';
import { createScratchHome, runCovey } from '../support/session.ts';

const TMUX_CONF = String.raw`# Keys
unbind C-b
set -g prefix C-a
bind C-a send-prefix
set -g base-index 1
set -g mouse on
unbind '"'
bind | split-window -h -c "#{pane_current_path}"
bind - splitw -v
bind r source-file ~/.tmux.conf \; display "Reloaded"
bind -r H resize-pane -L 5
bind -n M-1 select-window -t 1
bind -n M-2 selectw -t :2
bind -n F3 select-window -t 3
bind -n C-h if-shell "$is_vim" 'send-keys C-h' 'select-pane -L'
bind K confirm-before -p "Sure?" kill-session
bind S { setw synchronize-panes }
bind g display-popup -E -w 80% -h 30 lazygit
bind -T copy-mode-vi v send -X begin-selection
bind j join-pane -s !
%if #{==:a,b}
bind z kill-server
%endif
source-file -q conf.d/*.conf
run '~/.tmux/plugins/tpm/tpm'
`;

const HERDR_CONF = `onboarding = false
[keys]
prefix = ["ctrl+space", "f12"]
switch_workspace = "prefix+shift+1..9"
focus_agent = ["alt+3", "alt+nonsense"]
fullscreen = "prefix+f"
navigate_pane_left = "a"
close_tab = ""
[keys.indexed]
tabs = "ctrl"
[[keys.command]]
key = "prefix+alt+g"
type = "popup"
command = "lazygit"
width = "80%"
`;

function createHome(config = '') {
  const scratch = createScratchHome({ config });
  onTestFinished(() => rmSync(scratch.home, { recursive: true }));
  return scratch;
}

const describeBindings = (text) =>
  Object.fromEntries(
    resolveBindings(parseConfig('config.toml', text)).bindings.map((binding) => [
      formatChord(binding),
      binding.command?.command ??
        (/^switch|focus_agent/.test(binding.action) ? `${binding.action} ${binding.index + 1}` : binding.action),
    ]),
  );

test.each(['covey', 'tmux'])('the %s preset binds no key twice', (preset) => {
  const chords = listDefaultBindings(preset).map(formatChord);
  expect(chords.filter((chord, index) => chords.indexOf(chord) !== index)).toEqual([]);
});

test("the tmux preset replaces the conflicting defaults, and the user's keys replace the preset's", () => {
  expect(describeBindings('[keys]\npreset = "tmux"\nzoom = "prefix+w"')).toMatchObject({
    'prefix+l': 'last_tab',
    'prefix+o': 'cycle_pane_next',
    'prefix+q': 'goto',
    'prefix+w': 'zoom',
    'prefix+i': 'inbox',
  });
});

test("covey's config accepts Herdr's [keys] table, and rejects a range where it has no meaning", () => {
  expect(describeBindings(HERDR_CONF.replace(/^onboarding.*|^focus_agent.*/gm, ''))).toMatchObject({
    'prefix+#': 'switch_workspace 3',
    'ctrl+9': 'switch_tab 9',
    'prefix+f': 'zoom',
  });
  expect(describeBindings('[keys]\nswitch_tab = ["f1", "f2", "alt+4..5"]')).toMatchObject({
    f2: 'switch_tab 2',
    'alt+5': 'switch_tab 5',
  });
  expect(() => describeBindings('[keys]\nzoom = "alt+1..9"')).toThrow('config.toml:2: keys.zoom');
  expect(() => describeBindings('[keys]\nswitch_tab = "alt+9..1"')).toThrow('is not a key or a range');
  expect(() => describeBindings('[keys]\nswitch_tab = "alt+1..9"\nzoom = "alt+4"')).toThrow('alt+4 is taken by keys.');
});

test.each([TMUX_CONF, `\ufeff${TMUX_CONF.replaceAll('\n', '\r\n')}`])(
  'a tmux configuration becomes key settings (%#)',
  (text) => {
    const { writeFile } = createHome();
    writeFile('conf.d/more.conf', 'bind -n S-Left previous-window\nsource-file more.conf\n');
    const { settings, skipped } = readTmuxKeys([writeFile('.tmux.conf', text)]);
    const { additions, skipped: conflicts } = mergeKeys({}, settings);
    const bindings = describeBindings(insertKeys('', additions));
    expect([additions.prefix, conflicts]).toEqual(['ctrl+a', []]);
    expect(bindings).toMatchObject({
      'prefix+|': 'split_vertical',
      'prefix+%': 'split_vertical',
      'prefix+-': 'split_horizontal',
      'prefix+r': 'reload_config',
      'prefix+shift+h': 'resize_pane_left',
      'alt+2': 'switch_tab 2',
      f3: 'switch_tab 3',
      'prefix+7': 'switch_tab 7',
      'ctrl+h': 'focus_pane_left',
      'prefix+shift+k': 'close_workspace',
      'prefix+shift+s': 'synchronize_tab',
      'prefix+g': 'lazygit',
      'prefix+z': 'zoom',
      'shift+left': 'previous_tab',
    });
    expect(bindings['prefix+"']).toBeUndefined();
    expect(skipped.map(({ source }) => /conf:(\d+)/.exec(source)?.[1] ?? source)).toEqual([
      ...['6', '19', '20', '2', '25', '11'],
      ...['keys.resize_mode', 'keys.stack_pane'],
    ]);
  },
);

test('a key whose tmux binding is not carried over does not close a pane instead', () => {
  const { settings } = readTmuxKeys([createHome().writeFile('.tmux.conf', 'bind x clock-mode')]);
  expect(mergeKeys({}, settings).additions).toEqual({ preset: 'tmux', close_pane: [] });
});

test("Herdr's configuration becomes key settings, and an existing setting is kept", () => {
  const { settings, skipped } = readHerdrKeys('h.toml', HERDR_CONF);
  const merged = mergeKeys({ close_tab: 'f4', help: 'prefix+alt+g' }, settings);
  expect(merged.additions).toEqual({
    prefix: ['ctrl+space', 'f12'],
    switch_workspace: 'prefix+shift+1..9',
    focus_agent: ['alt+3..3'],
    zoom: 'prefix+f',
    switch_tab: ['ctrl+1..9'],
  });
  expect([...skipped, ...merged.skipped].map(({ source, reason }) => `${source}: ${reason}`)).toEqual([
    'h.toml: keys.navigate_pane_left: covey has no such action',
    'h.toml: onboarding: not a key setting',
    expect.stringContaining('"alt+nonsense" is not a key'),
    'h.toml: keys.close_tab: keys.close_tab is already set to "f4"',
    'h.toml: keys.command[1]: alt+g is taken by keys.help',
  ]);
});

test('inserting keys preserves every line of any arrangement of a config file', () => {
  const sections = [
    '# A comment\n',
    '[ keys ] # mine\nhelp = [\n  "f1", # why\n]\n',
    '[[keys.command]]\nkey = "f2"\ncommand = """\n[keys]\n"""\n',
    '[ui]\nmouse = false # no\n',
  ];
  const additions = { zoom: 'prefix+"', command: [{ key: 'f3', command: 'a\\b\n' }] };
  const texts = ['keys.help = "f1"\n[ui]', '[keys]'];
  for (let mask = 0; mask < 16; mask++) {
    const chosen = sections.filter((_, index) => mask & (1 << index));
    texts.push(chosen.join(''), `\ufeff${chosen.toReversed().join('').replaceAll('\n', '\r\n').trimEnd()}`);
  }
  for (const text of texts) {
    const newText = insertKeys(text, additions);
    const { keys } = parseConfig('config.toml', newText);
    expect([keys.zoom, keys.command.at(-1).command]).toEqual(['prefix+"', 'a\\b\n']);
    expect([...newText].reduce((index, character) => index + Number(text[index] === character), 0)).toBe(text.length);
  }
  expect(insertKeys('keys = { help = "f1" }\n', additions)).toBeUndefined();
});

test('config import finds the file, writes once, and changes nothing on an error', async () => {
  const config = '# Mine\n[keys] # keys\nzoom = "f9"\n';
  const { env, home, writeFile } = createHome(config);
  const runImport = (...args) => runCovey(env, ['config', 'import', ...args]);
  const readConfig = () => readFileSync(`${home}/.config/covey/config.toml`, 'utf8');
  writeFile('.tmux.conf', 'set -g prefix C-a\nrun "touch ~/ran"\n');
  writeFile('.config/herdr/config.toml', '[keys\n');
  const [ambiguous, invalid, dryRun] = await Promise.all([
    runImport(),
    runImport('--from', 'herdr'),
    runImport('--from', 'tmux', '--dry-run'),
  ]);
  expect([ambiguous.code, invalid.code, dryRun.code, readConfig()]).toEqual([2, 1, 0, config]);
  expect(invalid.stderr).toContain('herdr/config.toml:1:');
  expect(JSON.parse((await runImport('--from', 'tmux', '--json')).stdout).skipped).toHaveLength(1);
  expect(JSON.parse((await runImport('--from', 'tmux', '--json')).stdout).added).toEqual({});
  expect(readConfig()).toBe('# Mine\n[keys] # keys\nprefix = "ctrl+a"\npreset = "tmux"\nzoom = "f9"\n');
  expect(existsSync(`${home}/ran`)).toBe(false);
});
