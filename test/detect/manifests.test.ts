import { describe, expect, test } from 'vitest';
import { Catalog } from '../../src/detect/catalog.ts';
import { buildResumeArgv } from '../../src/detect/resume.ts';
import { builtInManifestFiles, catalog, createCatalog, createFakePane, createUserManifestFile } from './support.ts';

const buildRule = (body, state = 'working') => `[[rules]]\nid = "r"\nstate = "${state}"\n${body}\n`;
const buildManifest = (body, state) => `id = "robot"\n${buildRule(body, state)}`;
const createPaneWithManifest = (text, kind = 'robot') => {
  const agents = createCatalog(text);
  expect(agents.problems).toEqual([]);
  return createFakePane(kind, { agents });
};

test('the built-in manifests pass every check, and cover the kinds that Herdr knows', () => {
  expect(new Catalog(builtInManifestFiles.map((file) => ({ ...file, builtIn: false }))).problems).toEqual([]);
  const kinds = `pi claude-code codex gemini cursor-agent devin-cli antigravity cline omp mastra-code open-code ghcs kimi-code
    kiro-cli droid amp-local grok-build hermes-agent kilo-code qoderclicn qwen-code maki`;
  expect(kinds.split(/\s+/).filter((kind) => !catalog.find(kind)?.rules.length)).toEqual([]);
});

describe("Herdr's format", () => {
  const SCREEN = ['one', '', '• block', 'two', '───', 'body', '─── label', '› prompt', '', 'last'];

  test.each([
    ['whole_recent', SCREEN],
    ['bottom_lines(2)', ['', 'last']],
    ['bottom_non_empty_lines(2)', ['› prompt', '', 'last']],
    ['top_non_empty_lines(2)', ['one', '', '• block']],
    ['after_last_horizontal_rule', ['› prompt', '', 'last']],
    ['prompt_box_body', ['body']],
    ['above_prompt_box', ['one', '', '• block', 'two']],
    ['last_non_empty_above_prompt_box', ['two']],
    ['after_last_prompt_marker', ['', 'last']],
    ['before_current_prompt_marker', SCREEN.slice(0, 7)],
    ['whole_recent_without_current_prompt_marker', []],
    ['current_prompt_block_marker', ['• block']],
    ['after_current_prompt_block_marker', SCREEN.slice(2)],
  ])('region %s', (region, lines) => {
    const exactPattern = `\\A${lines.join('\\n')}\\n?\\z`;
    expect(
      createPaneWithManifest(buildManifest(`region = "${region}"\nregex = ['${exactPattern}']`)).drawScreen(SCREEN)
        .state,
    ).toBe('working');
  });

  test('the title and the progress report are regions', () => {
    const pane = createPaneWithManifest(
      buildManifest(`region = "osc_progress"\nregex = ['^4;3']`) +
        buildRule(`region = "osc_title"\ncontains = ["HELP"]\npriority = 1`, 'blocked'),
    );
    pane.write('\x1b]9;4;3\x07');
    expect(pane.advanceClock(100).state).toBe('working');
    pane.setTitle('help me');
    expect(pane.advanceClock(100).state).toBe('blocked');
  });

  test('gates combine, and a screen that matches no rule is idle', () => {
    const pane = createPaneWithManifest(
      buildManifest(
        `contains = ["A"]\nline_regex = ['^b$']\nany = [{ contains = ["c"] }, { contains = ["d"] }]\nnot = [{ all = [{ regex = ['e'] }] }]`,
      ),
    );
    const states = ['a b d', 'a b', 'a b c', 'a b c e'].map(
      (screenText) => pane.drawScreen(screenText.split(' ')).state,
    );
    expect(states).toEqual(['working', 'idle', 'working', 'idle']);
    expect(pane.monitor.explain().fallback_reason).toBe('default_known_agent_idle_fallback');
  });

  test('a rule can leave the state unchanged', () => {
    const pane = createPaneWithManifest(
      buildManifest('contains = ["busy"]') + buildRule('contains = ["pager"]\nskip_state_update = true', 'unknown'),
    );
    pane.drawScreen(['busy']);
    expect(pane.drawScreen(['pager'], 60_000).state).toBe('working');
  });

  test("a user's file replaces an agent's rules and retains its start and resume commands", () => {
    const userManifest = createCatalog(
      `id = "Claude-Code"\nversion = "1.2"\nmin_engine_version = 3\n${buildRule('contains = ["x"]')}`,
    ).find('claude');
    expect(userManifest).toMatchObject({
      id: 'claude',
      builtIn: false,
      command: ['claude'],
      rules: [{ id: 'r' }],
      fallsBackToIdle: true,
    });
    expect(userManifest.resume).toEqual(catalog.find('claude').resume);
  });
});

describe('additions to the format', () => {
  test.each([
    [`style = "dim"\ncontains = ["busy"]`, ['\x1b[2mbusy\x1b[m'], ['busy']],
    [`style = "selected"\ncontains = ["busy"]`, ['\x1b[44mbusy\x1b[m'], ['busy']],
    [`join_lines = true\ncontains = ["is busy"]`, ['│ it is  │', '│ busy   │'], ['is', 'not busy']],
    [`region = "cursor_line"\ncontains = ["busy"]`, ['x', 'busy'], ['busy', 'x']],
  ])('%s', (body, matchingLines, nonMatchingLines) => {
    const pane = createPaneWithManifest(buildManifest(body));
    expect([pane.drawScreen(matchingLines).state, pane.drawScreen(nonMatchingLines, 3000).state]).toEqual([
      'working',
      'unknown',
    ]);
  });

  test('a rule can require that its rows changed recently', () => {
    const pane = createPaneWithManifest(
      buildManifest(`contains = ["tick"]\nchanged_within_ms = 1000`) + buildRule('contains = ["tick"]', 'idle'),
    );
    for (let tick = 0; tick < 5; tick++) pane.drawScreen([`tick ${tick}`], 700);
    expect([...pane.getStates(), pane.advanceClock(1000).state]).toEqual(['working', 'idle']);
  });

  test('a fork inherits its behaviour from another agent', () => {
    const fork = createCatalog('id = "fork"\nextends = "claude"').find('fork');
    expect(fork).toMatchObject({ command: ['fork'], aliases: ['fork'], rules: catalog.find('claude').rules });
  });
});

test.each([
  [buildManifest('contians = ["x"]'), '5: unknown key "rules[1].contians"; did you mean "contains"?'],
  [buildManifest(`regex = [\n'a',\n'(b',\n]`), '7: bad pattern "(b": a group is not closed'],
  [
    buildManifest('contains = ["x"]\nregion = "botom_lines(2)"'),
    '6: unknown region "botom_lines(2)"; did you mean "bottom_lines(N)"?',
  ],
  [buildManifest('not = [{ contains = ["x"] }]'), '2: nothing to match'],
  [buildManifest('contains = ["x"]\nskip_state_update = true'), '6: skip_state_update needs'],
  [buildManifest(`contains = ${JSON.stringify(Array(33).fill('x'))}`), '2: a gate may have 32 strings'],
  [buildManifest(`${'all = [{ '.repeat(9)}contains = ["x"]${' }]'.repeat(9)}`), '5: gates may be nested 8 deep'],
  ['id = "robot"\nextends = "nobody"', '2: extends names an unknown agent "nobody"'],
  [`id = "robot"\n[[input]]\nmargin = '['`, '3: bad pattern'],
  ['id = ', '1: '],
])('a manifest error is reported with its line (%#)', (text, expectedError) => {
  const { problems, manifests } = createCatalog(text);
  expect(problems).toEqual([expect.stringContaining(`0.toml:${expectedError}`)]);
  expect(manifests).toEqual(catalog.manifests);
});

test('a file that is saved with an error retains its last valid version', () => {
  const validCatalog = new Catalog([
    createUserManifestFile(`\ufeff${buildManifest('contains = ["x"]').replaceAll('\n', '\r\n')}`),
  ]);
  const invalidCatalog = new Catalog([createUserManifestFile('id = ')], validCatalog);
  expect([
    invalidCatalog.problems.length,
    new Catalog([createUserManifestFile('id =')], invalidCatalog).find('robot').rules.length,
  ]).toEqual([1, 1]);
  expect(new Catalog([], invalidCatalog).manifests).toEqual([]);
});

test.each([
  [['/opt/bin/claude.exe --verbose'], 'claude', ['--verbose']],
  [['node --max-old-space-size=1 /x/.bin/gemini -y'], 'gemini', ['-y']],
  [['node -r preload /x/@qwen-code/qwen-code/cli.js'], 'qwen', []],
  [['bun run /x/omp'], 'omp', []],
  [['python3.12 /x/bin/hermes --yolo'], 'hermes', ['--yolo']],
  [['bash -c codex', 'node /x/codex resume 1', 'codex resume 1'], 'codex', ['resume', '1']],
  [['claude', 'codex exec'], 'claude', []],
  [['vim claude'], undefined, undefined],
  [['node -e claude'], undefined, undefined],
  [['node build.js codex'], undefined, undefined],
])('the job %j runs %s', (commands, kind, args) => {
  const match = catalog.recogniseAgent(commands.map((command) => ({ name: 'MainThread', argv: command.split(' ') })));
  expect([match?.manifest.id, match?.args]).toEqual([kind, args]);
});

test('a hint identifies an agent that runs inside a wrapper', () => {
  const match = catalog.recogniseAgent([{ name: 'docker', argv: ['docker', 'run', 'box'], agentHint: 'Codex' }]);
  expect([match.manifest.id, match.args]).toEqual(['codex', []]);
});

test.each([
  ['claude', '--model opus --add-dir a b --verbose -c', 'claude --resume ID --model opus --add-dir a b --verbose', []],
  ['claude', '--resume old --effort=low fix-it', 'claude --resume ID --effort=low', ['its prompt']],
  ['claude', '--settings {"env":{"A":"b"}} --unheard-of value', 'claude --resume ID', ['--settings', '--unheard-of']],
  ['codex', '-c model=x resume old -s read-only', 'codex resume ID -c model=x -s read-only', []],
  ['codex', '-c provider.bearer_token=abc', 'codex resume ID', ['-c']],
  ['copilot', '--resume=old --yolo', 'copilot --resume=ID --yolo', []],
  ['pi', '--api-key secret -- --offline', 'pi --session ID', ['--api-key', 'its prompt']],
  ['kilo', '-m a/b', 'kilo --session ID -m a/b', []],
  ['cursor', '', 'cursor-agent --resume ID', []],
])('%s %s resumes as %s', (kind, args, argv, omittedArgs) => {
  const session = { source: 'covey', agent: kind, kind: 'id', value: 'ID' };
  expect(buildResumeArgv(catalog.find(kind), args.split(' '), session)).toEqual({
    argv: argv.split(' '),
    omitted: omittedArgs,
  });
});

test('without a reported conversation, only one named on the command line is resumed', () => {
  const getResumeArgv = (kind, ...args) => buildResumeArgv(catalog.find(kind), args, undefined)?.argv;
  expect(getResumeArgv('codex', 'resume', 'abc')).toEqual(['codex', 'resume', 'abc']);
  expect(getResumeArgv('mastracode')).toEqual(['mastracode']);
  expect([
    getResumeArgv('claude', '--continue'),
    getResumeArgv('codex', 'resume', '--last'),
    getResumeArgv('amp'),
  ]).toEqual([undefined, undefined, undefined]);
});
