import { describe, expect, test } from 'vitest';
import { findCommand } from '../../../src/cli/args/find-command.ts';
import { CALLING_PANE, getCommandOptions, parseValues } from '../../../src/cli/args/parse.ts';
import { commands } from '../../../src/cli/catalog.ts';
import { GLOBAL_OPTIONS, getFlagName, getPositionalKey } from '../../../src/cli/command.ts';
import { formatHelp } from '../../../src/cli/reference/help.ts';
import { methods } from '../../../src/protocol/methods.ts';
import { createSeededRandom } from '../../support/random.ts';

const splitArgs = (line) => [...line.matchAll(/"([^"]*)"|\S+/g)].map(([token, quotedText]) => quotedText ?? token);

function parseCommandLine(line, asHerdr = false) {
  const { command, remainingArgs } = findCommand(commands, typeof line === 'string' ? splitArgs(line) : line);
  return { command, values: parseValues(command, remainingArgs, asHerdr) };
}

/** Returns the method and params as the server would see them after validation. */
function buildRequest(line) {
  const { command, values } = parseCommandLine(line);
  const { method = command.method, params } = command.toRequest?.(values) ?? { params: values };
  return [method, methods[method].params.parse(params)];
}

const pane_id = 'w1:p1';

test.each([
  [
    'workspace create --cwd /a --label "my app" --env A=1=2 --env B --no-focus',
    'workspace.create',
    { cwd: '/a', label: 'my app', env: { A: '1=2', B: null }, focus: false },
  ],
  ['workspace rename w1 two words', 'workspace.rename', { workspace_id: 'w1', label: 'two words' }],
  ['workspace move w2 0', 'workspace.move', { workspace_id: 'w2', insert_index: 0 }],
  [
    'tab create --workspace w1 --focus -- vim -u NONE --json',
    'tab.create',
    { workspace_id: 'w1', focus: true, command: ['vim', '-u', 'NONE', '--json'] },
  ],
  [
    'pane split w1:p1 --direction down --ratio .3 --right-click pane',
    'pane.split',
    { target_pane_id: pane_id, direction: 'down', ratio: 0.3, right_click: 'pane' },
  ],
  ['pane split --pane w1:p1', 'pane.split', { target_pane_id: pane_id, direction: 'right' }],
  ['pane rename w1:p1 --clear', 'pane.rename', { pane_id }],
  ['pane focus w1:p1', 'pane.focus', { pane_id }],
  ['pane focus --direction left --pane w1:p1', 'pane.focus_direction', { pane_id, direction: 'left' }],
  ['pane resize --direction up --amount 0.1', 'pane.resize', { direction: 'up', amount: 0.1 }],
  ['pane zoom w1:p1 --off', 'pane.zoom', { pane_id, mode: 'off' }],
  ['pane zoom', 'pane.zoom', { mode: 'toggle' }],
  [
    'pane swap --source-pane w1:p1 --target-pane w1:p2',
    'pane.swap',
    { source_pane_id: pane_id, target_pane_id: 'w1:p2' },
  ],
  [
    'pane move w1:p1 --tab w1:t2 --split down --target-pane w1:p3 --ratio 0.4',
    'pane.move',
    { pane_id, destination: { type: 'tab', tab_id: 'w1:t2', split: 'down', target_pane_id: 'w1:p3', ratio: 0.4 } },
  ],
  [
    'pane move w1:p1 --new-tab --workspace w2 --label a',
    'pane.move',
    { pane_id, destination: { type: 'new_tab', workspace_id: 'w2', label: 'a' } },
  ],
  [
    'pane move w1:p1 --new-workspace --tab-label a --no-focus',
    'pane.move',
    { pane_id, focus: false, destination: { type: 'new_workspace', tab_label: 'a' } },
  ],
  [
    'pane read --source=recent-unwrapped w1:p1 --lines=5 --raw',
    'pane.read',
    { pane_id, source: 'recent_unwrapped', lines: 5, format: 'ansi' },
  ],
  ['pane send-keys w1:p1 ctrl+c - enter', 'pane.send_keys', { pane_id, keys: ['ctrl+c', '-', 'enter'] }],
  [
    'pane wait-output --regex --a+ w1:p1 --timeout 5 --raw',
    'pane.wait_for_output',
    { pane_id, source: 'recent', timeout_ms: 5, match: { type: 'regex', value: '--a+' } },
  ],
  [
    'wait output w1:p1 --match a+ --regex',
    'pane.wait_for_output',
    { pane_id, source: 'recent', match: { type: 'regex', value: 'a+' } },
  ],
  [
    'pane report-agent w1:p1 --source s --agent a --state idle --seq 1700000000123456789 --agent-session-id x --custom-status c',
    'pane.report_agent',
    {
      pane_id,
      source: 's',
      agent: 'a',
      state: 'idle',
      seq: '1700000000123456789',
      agent_session_id: 'x',
      custom_status: 'c',
    },
  ],
  [
    'pane report-metadata w1:p1 --source s --token a=1 --clear-token b --state-label idle=zzz --clear-title --ttl-ms 9',
    'pane.report_metadata',
    { pane_id, source: 's', tokens: { a: '1', b: null }, state_labels: { idle: 'zzz' }, clear_title: true, ttl_ms: 9 },
  ],
  [
    'workspace report-metadata w1 --source s --clear-token b',
    'workspace.report_metadata',
    { workspace_id: 'w1', source: 's', tokens: { b: null } },
  ],
  [
    'agent start a --kind codex --pane w1:p1 --timeout 4000 -- -m x',
    'agent.start',
    { name: 'a', kind: 'codex', pane_id, timeout_ms: 4000, args: ['-m', 'x'] },
  ],
  [
    'agent start "my job" --split down --tab w1:t1 -- python a.py',
    'agent.start',
    { name: 'my job', split: 'down', tab_id: 'w1:t1', argv: ['python', 'a.py'] },
  ],
  ['agent start claude', 'agent.start', { name: 'claude', kind: 'claude' }],
  ['agent wait a --until idle --until blocked', 'agent.wait', { target: 'a', until: ['idle', 'blocked'] }],
  ['agent answer a Yes please --dialog d1', 'agent.answer', { target: 'a', choice: 'Yes please', dialog_id: 'd1' }],
  ['agent rename a --clear', 'agent.rename', { target: 'a' }],
  [
    'notification show Hi --body there --sound done',
    'notification.show',
    { title: 'Hi', body: 'there', sound: 'done' },
  ],
  ['terminal title set a b', 'client.window_title.set', { title: 'a b' }],
  [
    'layout set-split-ratio --path true --path=false --ratio 0.2',
    'layout.set_split_ratio',
    { path: [true, false], ratio: 0.2 },
  ],
])('%s', (line, method, params) => {
  expect(buildRequest(line)).toEqual([method, params]);
});

describe('text typed into a pane', () => {
  test.each([
    ['pane run w1:p1 ls -la --json --help', { command: 'ls -la --json --help' }],
    ['pane run w1:p1 pytest --timeout 5', { command: 'pytest --timeout 5' }],
    ['pane run w1:p1 npm test -- --watch', { command: 'npm test -- --watch' }],
    ['pane run w1:p1 mysql --socket /s', { command: 'mysql --socket /s' }],
    ['pane run w1:p1 "npm test" --wait --timeout 5', { command: 'npm test', wait: true, timeout_ms: 5 }],
    ['pane run w1:p1 make --wait', { command: 'make', wait: true }],
    ['pane run --wait w1:p1 make --timeout 1m30s', { command: 'make', wait: true, timeout_ms: 90_000 }],
    ['pane run --wait w1:p1 make --timeout 5', { command: 'make', wait: true, timeout_ms: 5 }],
    ['pane run w1:p1 --wait make -j 2', { command: 'make -j 2', wait: true }],
    ['pane run w1:p1 -- docker compose up --wait', { command: 'docker compose up --wait' }],
    ['pane run w1:p1 echo a --session s b', { command: 'echo a b', session: 's' }],
    ['pane run --pane w1:p1 ls -l', { command: 'ls -l' }],
    ['pane send-text w1:p1 --force -x', { text: '--force -x' }],
    ['pane send-text w1:p1 ""', { text: '' }],
    ['pane send-text w1:p1 --help', { text: '--help' }],
    ['pane send-text --help', { help: true, pane_id: undefined }],
  ])('%s', (line, values) => {
    expect(parseCommandLine(line).values).toEqual({ pane_id, ...values });
  });

  test('a flag that could belong to covey or to the text is rejected, except in Herdr mode', () => {
    const line = 'pane run w1:p1 docker compose up --wait';
    expect(() => parseCommandLine(line)).toThrow('--wait is ambiguous: a covey flag or part of the text');
    expect(parseCommandLine(line, true).values.command).toBe('docker compose up --wait');
  });

  test('arguments after -- are passed through unchanged', () => {
    const random = createSeededRandom(1);
    const candidateArgs = [
      '--',
      '-',
      '-h',
      '--help',
      '--wait',
      '--session',
      'a b',
      '--x=1',
      '-1',
      '',
      'é',
      '--current',
    ];
    for (let iteration = 0; iteration < 200; iteration++) {
      const args = Array.from({ length: random.nextInt(1, 6) }, () => random.pickItem(candidateArgs));
      expect(parseCommandLine(['pane', 'run', pane_id, '--', ...args]).values).toEqual({
        pane_id,
        command: args.join(' '),
      });
    }
  });
});

test('a prompt may begin with dashes', () => {
  for (const text of ['- first\n- second', '--- a/file', '--fix is broken', '-1']) {
    expect(parseCommandLine(['agent', 'prompt', 'a', text, '--wait']).values).toEqual({
      target: 'a',
      text,
      wait: true,
    });
  }
});

test('global flags are accepted at any position, and --current sets the pane option', () => {
  for (const line of ['--session s pane list', 'pane --session=s list', 'pane list --session s']) {
    expect(parseCommandLine(line)).toMatchObject({ command: { name: 'pane list' }, values: { session: 's' } });
  }
  expect(parseCommandLine('pane split --current').values).toEqual({ target_pane_id: CALLING_PANE });
  expect(parseCommandLine('pane run --current ls -l').values).toEqual({ pane_id: CALLING_PANE, command: 'ls -l' });
});

test.each([
  ['pane read', 'PANE is missing'],
  ['pane neighbor', '--direction is missing'],
  ['pane read p --lnes 3', 'unknown flag --lnes; did you mean --lines?'],
  ['pane read p -lines 3', 'unknown flag -lines; did you mean --lines?'],
  ['pane run p --wiat ls', 'did you mean --wait?'],
  ['pane run p "npm test" --wiat', 'did you mean --wait?'],
  ['pane read p --lines', '--lines needs a value'],
  ['pane read p --lines 1.5', '--lines must be an integer, not "1.5"'],
  ['pane read p --source recnt', 'did you mean recent?'],
  ['pane read p q', 'unexpected argument "q"'],
  ['pane list --constructor', 'unknown flag --constructor'],
  ['layout apply --root {', '--root must be JSON'],
  ['pane rename p', 'specify exactly one of LABEL and --clear'],
  ['pane zoom --on --off', 'specify exactly one of'],
  ['pane move p', 'specify exactly one of --tab, --new-tab and --new-workspace'],
  ['pane wait-output p --match a --regex b', 'specify exactly one of --match and --regex'],
])('%s is a usage error', (line, message) => {
  expect(() => buildRequest(line)).toThrow(
    expect.objectContaining({ name: 'UsageError', message: expect.stringContaining(message) }),
  );
});

test('random arguments produce values or a usage error, for every command', () => {
  const random = createSeededRandom(2);
  for (const command of commands) {
    const flags = Object.entries(getCommandOptions(command)).map(([key, option]) => `--${getFlagName(key, option)}`);
    const candidateArgs = [...flags, '--', '-x', '--no-json', '--json=3', 'w1:p1', '5', '', 'a=b', '__proto__=1', '[]'];
    for (let iteration = 0; iteration < 30; iteration++) {
      const args = Array.from({ length: random.nextInt(0, 6) }, () => random.pickItem(candidateArgs));
      try {
        const values = parseValues(command, args);
        command.toRequest?.(values);
      } catch (error) {
        expect(error.name, `${command.name} ${args.join(' ')}: ${error.message}`).toBe('UsageError');
      }
    }
  }
});

test('every command has a unique name, distinct flags, declared positional arguments, and help', () => {
  expect(new Set(commands.map(({ name }) => name)).size).toBe(commands.length);
  for (const command of commands) {
    const options = { ...GLOBAL_OPTIONS, ...getCommandOptions(command) };
    const flags = Object.entries(options).map(([key, option]) => getFlagName(key, option));
    expect(flags, command.name).toEqual([...new Set(flags)]);
    expect(Object.keys(options)).toEqual(expect.arrayContaining((command.positional ?? []).map(getPositionalKey)));
    expect(command.method ?? command.load, command.name).toBeDefined();
    expect(formatHelp('covey', commands, command.name)).toContain(command.summary);
  }
});
