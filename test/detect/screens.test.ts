/** Tests what is extracted from real agents' screens besides the state: dialogs, drafts and turn text. */
import { expect, test } from 'vitest';
import { createSeededRandom } from '../support/random.ts';
import {
  buildClaudeInputBox,
  catalog,
  createFakePane,
  getLabelledSpans,
  listRecordings,
  loadRecording,
  RECORDING_DIRECTORY,
  replayRecording,
} from './support.ts';

const AGENTS = ['claude', 'codex', 'copilot', 'gemini', 'qwen', 'opencode', 'pi', 'omp', 'kimi', 'cline', 'mastracode'];
const findSpansByLabel = (agentRecording, label) =>
  getLabelledSpans(agentRecording).filter((span) => span.label === label);
const replayToSpanEnd = (agentRecording, span, options) =>
  replayRecording(agentRecording, { until: span.end - 0.05, ...options });

test.each([
  ['claude/shell-deny-100x30', 'permission', 'rm README.md', 'No', 'down down down enter'],
  ['claude/trust-100x30', 'permission', 'Trust this folder?', 'Yes, I trust this folder', 'down enter'],
  ['claude/question-form-47x20', 'question', 'Which database', 'Type something else', 'down down enter'],
  [
    'codex/shell-approve-47x20',
    'permission',
    'touch build.log',
    'No, and tell Codex what to do differently (esc)',
    'down down enter',
  ],
  ['codex/question-form-47x20', 'question', 'Which database', 'None of the above', 'down down enter'],
  ['copilot/question-form-100x30', 'question', 'Which database', 'Other (type your answer)', 'down down enter'],
  ['gemini/shell-deny-47x20', 'permission', 'rm README.md', 'No, suggest changes (esc)', 'down down enter'],
  ['qwen/question-form-100x30', 'question', 'Which database', 'Type something...', 'down down enter'],
  ['opencode/shell-deny-47x20', 'permission', 'rm README.md', 'Reject', 'right right enter'],
  ['kilo/question-form-47x20', 'question', 'Which database', 'Type your own answer', 'down down enter'],
  ['pi/shell-deny-47x20', 'permission', 'rm -rf build', 'No', 'down enter'],
  ['omp/question-form-100x30', 'question', 'Which database', 'Other (type your own)', 'down down enter'],
  ['omp/question-form-80x24', 'question', 'Which database', 'Other: type your own', 'down down enter'],
  ['omp/shell-arrows-100x30', 'permission', 'Allow tool: bash · Command: rm -rf build', 'Deny', 'down down enter'],
  ['omp/dialog-draft-80x24', 'permission', 'rm -rf build', 'Deny and send message', 'enter'],
  ['qwen/trust-indented-100x30', 'permission', 'Do you trust this folder?', "Don't trust (esc)", 'down down enter'],
  ['kimi/question-form-47x20', 'question', 'Which database', 'Other', 'down down enter'],
  ['cline/shell-deny-100x30', 'permission', 'rm -rf build', 'Deny', 'n'],
  ['mastracode/shell-deny-100x30', 'permission', 'rm -rf build', 'Yolo', 'Y'],
  ['amp/sign-in-100x30', 'auth', 'log in to Amp?', 'No', 'n enter'],
  ['droid/sign-in-100x30', 'auth', 'Please login', 'Exit', 'down enter'],
])('%s: the reason, the subject, the last choice and its keys', (name, reason, subject, lastChoice, keys) => {
  const agentRecording = loadRecording(name);
  const { changes, monitor } = replayRecording(agentRecording, {
    until: findSpansByLabel(agentRecording, 'blocked')[0].start + 1,
  });
  const { dialog, ...detectedStatus } = changes.at(-1);
  expect(detectedStatus).toMatchObject({ reason, message: expect.stringContaining(subject) });
  expect(dialog.choices.at(-1).label).toBe(lastChoice);
  expect(monitor.getChoiceKeys(dialog.choices.length - 1).join(' ')).toBe(keys);
  expect(monitor.getChoiceKeys(dialog.choices.length)).toBeUndefined();
});

test.each([
  'gemini/question-form-100x30',
  'opencode/question-form-100x30',
  'omp/question-form-100x30',
  'omp/question-form-80x24',
  'kimi/question-form-47x20',
])('%s: the page that reviews the answers can be submitted', (name) => {
  const agentRecording = loadRecording(name);
  const { monitor, changes } = replayToSpanEnd(agentRecording, findSpansByLabel(agentRecording, 'blocked')[0]);
  expect([changes.at(-1).dialog.choices, monitor.getChoiceKeys(0)]).toEqual([
    [{ label: 'Submit', selected: true }],
    ['enter'],
  ]);
});

test("a dialog's id changes with its command, but not with its selection", () => {
  const pane = createFakePane('claude');
  const getDialogId = (command, firstMarker, secondMarker) =>
    pane.drawScreen([
      '───',
      ` ${command}`,
      ' Do you want to proceed?',
      ` ${firstMarker} 1. Yes`,
      ` ${secondMarker} 2. No`,
    ]).dialog.id;
  expect(getDialogId('ls', '❯', ' ')).toBe(getDialogId('ls', ' ', '❯'));
  expect(getDialogId('ls', '❯', ' ')).not.toBe(getDialogId('rm', '❯', ' '));
});

test.each(AGENTS)('%s: drafts, an error, and the text of a turn', (agent) => {
  const agentRecording = loadRecording(`${agent}/refused-72x24`);
  const idleReplays = findSpansByLabel(agentRecording, 'idle').map((span) => replayToSpanEnd(agentRecording, span));
  expect(idleReplays.map(({ monitor }) => monitor.readDraft())).toEqual([
    'think 2 then fail 400',
    'think 2 then say Fine again.',
    '',
  ]);
  expect(idleReplays[1].changes.at(-1)).toMatchObject({
    reason: 'error',
    message: expect.stringMatching(/rejected|invalid/),
  });
  const { emulator, monitor, changes } = idleReplays[2];
  expect(changes.at(-1).reason).toBeUndefined();
  const lines = emulator.readText(emulator.firstLine, emulator.screenTop + emulator.rows).map(({ text }) => text);
  for (const turn of [monitor.extractTurnText(lines, 'think 2 then say Fine again.'), monitor.extractTurnText(lines)]) {
    expect(turn.at(-1)).toMatch(/^\W*Fine again\.$/);
    expect(turn.join('\n')).not.toMatch(/think 2|rejected/);
  }
});

test.each(AGENTS)('%s: a multi-row draft is read completely', (agent) => {
  const agentRecording = loadRecording(`${agent}/tall-draft-72x24`);
  const draft = replayToSpanEnd(agentRecording, findSpansByLabel(agentRecording, 'idle').at(-1)).monitor.readDraft();
  expect(draft).toMatch(/^a draft that is long.*proceed\?\n❯ 1\. Yes\n {2}2\. No$/s);
});

test.each(AGENTS)('%s is recognised by its screen when its process is hidden', (agent) => {
  const agentRecording = loadRecording(`${agent}/refused-72x24`);
  const { changes } = replayToSpanEnd(agentRecording, findSpansByLabel(agentRecording, 'working').at(-1), {
    hidden: true,
  });
  expect(changes.at(-1)).toMatchObject({ agent, state: 'working' });
});

test('a dim suggestion is not a draft, even under a drawn cursor', () => {
  const pane = createFakePane('claude');
  pane.drawScreen(buildClaudeInputBox('\x1b[7mr\x1b[0;2mun the tests\x1b[m'));
  expect(pane.monitor.readDraft()).toBe('');
  pane.drawScreen(['no box here']);
  expect(pane.monitor.readDraft()).toBeUndefined();
});

test.each([
  ['a suggestion while the logo colour fades', 18.3, ''],
  ['a suggestion', 19, ''],
  ['a draft that a suggestion completes', 22.2, 'run the'],
  ['a draft with the cursor at its start', 23.2, 'run the'],
  ['a suggestion after the draft is deleted', 24.2, ''],
  ['a slash command with the cursor at its start', 26.3, '/model'],
  ['a coloured shell command with the cursor at its start', 29.3, '!ls'],
  ['a collapsed paste with the cursor at its start', 35.5, '📄 #1'],
  ['a multi-line draft with the cursor at its start', 38.8, 'one\ntwo'],
])('omp: the draft is read from %s', (_description, endSeconds, expectedDraft) => {
  expect(replayRecording(loadRecording('omp/suggestion-80x24'), { until: endSeconds }).monitor.readDraft()).toBe(
    expectedDraft,
  );
});

test('omp: choices are read from the open dialog, however many rows separate it from the input box', () => {
  const pane = createFakePane('omp');
  const choiceRows = ['│ ❯ Approve', '│   Deny', '╰───╯'];
  const boxRows = [...Array.from({ length: 8 }, (_, index) => ` task ${index}`), ' π > mock', '╰─ '];
  expect(pane.drawScreen(['╭─ Allow tool: bash ─╮', ...choiceRows, ...boxRows]).dialog.choices).toEqual([
    { label: 'Approve', selected: true },
    { label: 'Deny', selected: false },
  ]);
  const withQuotedChoices = pane.drawScreen(['╭─ Output ─╮', ...choiceRows, '╭─ Ask ─╮', '│ Which name?', ...boxRows]);
  expect([withQuotedChoices.state, withQuotedChoices.dialog]).toEqual(['blocked', undefined]);
});

test("omp: a turn's text excludes its usage row", () => {
  const { emulator, monitor } = replayRecording(loadRecording('omp/suggestion-80x24'), { until: 19 });
  const lines = emulator.readText(emulator.firstLine, emulator.screenTop + emulator.rows).map(({ text }) => text);
  expect(monitor.extractTurnText(lines).at(-1)).toBe(' Hello.');
});

test('qwen: an idle report counts only once the startup screen has an input box', () => {
  const pane = createFakePane('qwen');
  pane.sendOscReport('state=idle:app=qwen-code');
  expect(pane.drawScreen(['  ⠋ Initializing...'], 10_000).state).toBe('unknown');
  expect(pane.drawScreen(['  Initializing is a word in the transcript', '  ────', '  > ', '  ────']).state).toBe(
    'idle',
  );
});

test('no agent is working or idle before its first screen is complete', () => {
  const startupRecordingNames = listRecordings(RECORDING_DIRECTORY).filter((name) =>
    /trust|refused|startup/.test(name),
  );
  const prematureStates = startupRecordingNames.flatMap((name) => {
    const agentRecording = loadRecording(name);
    const { changes } = replayRecording(agentRecording, {
      until: getLabelledSpans(agentRecording).find(({ label }) => label !== 'any').start,
    });
    return changes
      .filter(({ state }) => state === 'working' || state === 'idle')
      .map(({ state }) => `${name} ${state}`);
  });
  expect(startupRecordingNames.length).toBeGreaterThan(10);
  expect(prematureStates).toEqual([]);
});

test('random screens of any size never make a manifest throw', () => {
  const random = createSeededRandom(3);
  const fragments = [
    '───',
    '❯ ',
    '› ',
    '1. ',
    '2. ',
    '│',
    '┃',
    '╹▀',
    '╭─',
    '╰─',
    '  ',
    'Allow once  Allow always  Reject',
    '?',
    '界',
    '[y/N]',
    '\x1b[7m',
    '\x1b[m',
    '\r\n',
    '\r\n',
    '\x1b[H',
  ];
  for (const { id } of catalog.manifests) {
    const pane = createFakePane(id, { cols: random.pickItem([2, 9, 50]), rows: random.pickItem([1, 3, 12]) });
    for (let iteration = 0; iteration < 25; iteration++) {
      pane.drawScreen([Array.from({ length: random.nextInt(0, 30) }, () => random.pickItem(fragments)).join('')]);
      pane.monitor.readDraft();
      pane.monitor.getChoiceKeys(1);
      expect(pane.monitor.explain().agent).toBe(id);
    }
  }
});

test('two choices that arrow keys select are a dialog with nothing selected', () => {
  const recording = loadRecording('claude/trust-unselected-100x30');
  const { end } = getLabelledSpans(recording).find(({ label }) => label === 'blocked');
  const { dialog } = replayRecording(recording, { until: end - 0.5 }).monitor.explain();
  expect(dialog.choices).toMatchObject([
    { label: 'No, exit', selected: false },
    { label: 'Yes, I trust this folder', selected: false },
  ]);
});
