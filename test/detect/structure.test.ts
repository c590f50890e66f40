/** Tests what is read from a screen that no manifest describes. */
import { expect, test } from 'vitest';
import { CLAUDE_BUSY, CLAUDE_IDLE, CLAUDE_PERMISSION_DIALOG, createFakePane, HORIZONTAL_RULE } from './support.ts';

const CARET = '\x1b[7m \x1b[m';
const HIDE_CURSOR = '\x1b[?25l';
const SPINNER_FRAMES = '⠋⠙⠹⠸⠼⠴⠦⠧';
const buildBox = (text = '') => [`${HIDE_CURSOR}╭${'─'.repeat(38)}╮`, `│ > ${text}${CARET}`, `╰${'─'.repeat(38)}╯`];

function submitPrompt(pane, text = 'fix the failing test') {
  pane.monitor.recordInput(text);
  pane.drawScreen(buildBox(text));
  pane.monitor.recordInput('\r');
}

function startTurn(kind = 'generic', boxLines = buildBox()) {
  const pane = createFakePane(kind || undefined);
  pane.drawScreen(buildBox(), 600);
  submitPrompt(pane);
  for (const glyph of SPINNER_FRAMES) pane.drawScreen([`${glyph} Pondering`, ...boxLines], 80);
  return pane;
}

test.each([
  ['rules at a margin', ['      ══════════', `      λ hello${CARET}`, '      ══════════', '  footer']],
  ['rules without a prompt', [HORIZONTAL_RULE, `hello${CARET}`, HORIZONTAL_RULE]],
  ['an ASCII frame', ['+------------+', `| > hello${CARET}   |`.replace(/ +\|$/, ''), '+------------+']],
  ['a side bar', ['  ▌', `  ▌ hello${CARET}`, '  ▌', '  ▌ some model']],
  ['a background', ['earlier text', '', `\x1b[44m hello\x1b[7m \x1b[27m${' '.repeat(60)}\x1b[m`]],
  ['a block character as its caret', ['┌──────────┐', '│ hello▋   │', '└──────────┘']],
  ["a word as its prompt, and the terminal's cursor", ['earlier text', '\x1b[?25hrobot> hello']],
  ['borders and no caret', ['  ┏━━━━━━━━━━┓', '  ┃ › hello  ┃', '  ┗━━━━━━━━━━┛', '']],
])('an input box with %s is found and read', (_, lines) => {
  const pane = createFakePane('generic');
  pane.write(HIDE_CURSOR);
  expect(pane.drawScreen(lines).state).toBe('idle');
  expect(pane.monitor.readDraft()).toBe('hello');
});

test('a box with no border, prompt glyph or caret is found by where typed text echoes', () => {
  const pane = createFakePane('generic');
  expect(pane.drawScreen([`${HIDE_CURSOR}You say: `, '']).state).toBe('unknown');
  pane.monitor.recordInput('hello');
  expect(pane.drawScreen(['You say: hello', '']).state).toBe('idle');
  expect(pane.monitor.readDraft()).toBe('hello');
});

test.each(['38;2;141;148;163', '35', '3'])(
  'text in style %s after the caret is a suggestion, unless it was typed',
  (style) => {
    const pane = createFakePane('generic');
    const drawText = (text, caretOffset) =>
      pane.drawScreen([HORIZONTAL_RULE, `> ${text}`, HORIZONTAL_RULE, `\x1b[2;${3 + caretOffset}H`]);
    drawText(`\x1b[${style}mrun the tests\x1b[m`, 0);
    expect(pane.monitor.readDraft()).toBe('');
    pane.monitor.recordInput('run');
    drawText(`\x1b[36mrun\x1b[0;${style}m the tests\x1b[m`, 3);
    expect(pane.monitor.readDraft()).toBe('run');
    pane.monitor.recordInput('\x1b[H');
    drawText('\x1b[36mrun\x1b[m', 0);
    expect(pane.monitor.readDraft()).toBe('run');
  },
);

test('coloured text that a key recalls from history is a draft, even with the caret at its start', () => {
  const pane = createFakePane('generic');
  pane.drawScreen([HORIZONTAL_RULE, '> ', HORIZONTAL_RULE, '\x1b[2;3H']);
  pane.monitor.recordInput('\x1b[A');
  pane.drawScreen([HORIZONTAL_RULE, '> \x1b[36mearlier\x1b[m', HORIZONTAL_RULE, '\x1b[2;3H']);
  expect(pane.monitor.readDraft()).toBe('earlier');
});

const MENU_LINES = ['Frobnicate the widget?', '\x1b[36m❯ Certainly\x1b[m', '  Perhaps not', '↑↓ move · enter select'];
const frameLines = (lines, left) => [
  `${left}╭${'─'.repeat(38)}╮`,
  ...lines.map((line) => `${left}│ ${line}\x1b[60G│`),
  `${left}╰${'─'.repeat(38)}╯`,
];

test.each([
  ['above a live box', [...MENU_LINES, '⠋ Pondering', ...buildBox()], ['down', 'enter']],
  ['in a centred overlay', [...frameLines(MENU_LINES, 'the transcript text '), ...buildBox()], ['down', 'enter']],
  [
    'with buttons in an overlay',
    [
      ...frameLines(
        [MENU_LINES[0], '', ' \x1b[44mCertainly\x1b[m   Perhaps not', 'enter confirm'],
        'the transcript text ',
      ),
      ...buildBox(),
    ],
    ['right', 'enter'],
  ],
  ['with buttons that name their keys', [MENU_LINES[0], '', '  [c] Certainly   [p] Perhaps not'], ['p']],
])('a dialog %s blocks', (_, lines, expectedKeys) => {
  const pane = startTurn();
  const { state, dialog } = pane.drawScreen(lines, 60);
  expect([state, dialog.question]).toEqual(['blocked', 'Frobnicate the widget?']);
  expect(dialog.choices.map(({ label }) => label)).toEqual(['Certainly', 'Perhaps not']);
  expect(pane.monitor.getChoiceKeys(1)).toEqual(expectedKeys);
  expect(pane.advanceClock(60_000).state).toBe('blocked');
});

test('a menu gives the cells of each choice and of its dialog', () => {
  const pane = startTurn();
  pane.drawScreen(['', ...frameLines(MENU_LINES, 'the transcript text '), ...buildBox()]);
  expect(pane.monitor.inspectDialog().menu).toMatchObject({
    bounds: { top: 1, bottom: 7, left: 20, right: 60 },
    choiceBounds: [
      { top: 3, bottom: 4, left: 22, right: 33 },
      { top: 4, bottom: 5, left: 24, right: 35 },
    ],
  });
});

test('if two buttons each have a background, neither is taken for the selected one', () => {
  const pane = startTurn();
  const { state } = pane.drawScreen(['Run it?', '', '  \x1b[41m Yes \x1b[m  \x1b[42m No \x1b[m']);
  expect([state, pane.monitor.getChoiceKeys(0)]).toEqual(['blocked', undefined]);
});

test('a question that replaces the box during a turn blocks, whatever follows it', () => {
  expect(startTurn().drawScreen(['What should the widget be called?', '', '  some footer']).state).toBe('blocked');
});

test('a question that replaces the box blocks, although the spinner goes on', () => {
  const pane = startTurn();
  for (const glyph of SPINNER_FRAMES) pane.drawScreen([`${glyph} Pondering`, '', 'What should it be called?'], 80);
  expect(pane.getStates()).toEqual(['idle', 'working', 'blocked']);
});

test('a quoted menu above the box does not block', () => {
  const pane = startTurn();
  pane.drawScreen([...MENU_LINES.map((line) => line.replace(/\x1b\[\d*m/g, '')), ...buildBox()], 5000);
  expect(pane.getStates()).toEqual(['idle', 'working', 'idle']);
});

test.each(['generic', 'claude'])('%s is working for as long as its transcript grows', (kind) => {
  const pane = kind === 'generic' ? startTurn() : createFakePane(kind);
  if (kind === 'claude') pane.drawScreen(CLAUDE_BUSY);
  const boxLines = kind === 'generic' ? buildBox() : CLAUDE_IDLE;
  // The pauses lengthen to more than the settle time.
  for (let count = 1; count <= 20; count++) {
    const text = `● ${Array.from({ length: count }, (_, index) => 'abcdefghijklmnopqrst'[index]).join(' ')}`;
    expect(pane.drawScreen([text, ...boxLines], 100 + count * 40).state).toBe('working');
  }
  expect(pane.advanceClock(3000).state).toBe('idle');
});

test('the summary of an instant turn does not keep it running', () => {
  const pane = createFakePane('generic');
  submitPrompt(pane);
  expect(pane.drawScreen(['Hello.', 'Done in 0s', ...buildBox()], 3000).state).toBe('idle');
});

test('a timer that ran before the turn does not keep it running', () => {
  const pane = createFakePane('generic');
  let seconds = 0;
  const drawWithTimer = (lines) => pane.drawScreen([...lines, `session ${++seconds}s`], 1000);
  for (let count = 0; count < 4; count++) drawWithTimer(buildBox('go'));
  pane.monitor.recordInput('\r');
  drawWithTimer(['⠋ Pondering', ...buildBox()]);
  for (let count = 0; count < 4; count++) drawWithTimer(['Done.', ...buildBox()]);
  expect(pane.getStates()).toEqual(['idle', 'working', 'idle']);
});

test.each([
  ['claude', ['  ⎿  API Error: 400 The request was rejected', '', '     Run /rewind to recover the conversation.']],
  ['claude', ['● API Error: 400 The request was rejected', '', '  Run /rewind to recover the conversation.']],
  ['generic', ['\x1b[31m✗ Error: The request was rejected\x1b[m', '', '\x1b[2mPress r to retry.\x1b[m']],
])('%s: an error keeps its reason when a hint follows it', (kind, lines) => {
  const status = createFakePane(kind).drawScreen([...lines, '', ...CLAUDE_IDLE]);
  expect(status).toMatchObject({ state: 'idle', reason: 'error', message: expect.stringContaining('rejected') });
});

test('an error that an answer follows did not end the turn', () => {
  const lines = ['  ⎿  API Error: 500', '', '● It works now.', '', ...CLAUDE_IDLE];
  expect(createFakePane('claude').drawScreen(lines).reason).toBeUndefined();
});

test.each(['\x1b[B', '\x1bOA', '\t', '\x1b[I', '\x1b[<65;1;1M', 'j'])(
  'input %j does not answer a reported dialog',
  (input) => {
    for (const lines of [CLAUDE_IDLE, CLAUDE_PERMISSION_DIALOG]) {
      if (lines !== CLAUDE_IDLE && !/^\x1b(\[B|OA|\[<)|\t/.test(input)) continue;
      const pane = createFakePane('claude');
      pane.drawScreen(lines);
      pane.sendHookReport('blocked');
      pane.monitor.recordInput(input);
      expect(pane.drawScreen(CLAUDE_IDLE, 60_000).state).toBe('blocked');
      pane.monitor.recordInput('\x1b');
      expect(pane.drawScreen(CLAUDE_IDLE, 1000).state).toBe('idle');
    }
  },
);

test("a program's own blocked report stands on a screen that never showed a dialog, whatever is typed", () => {
  const pane = createFakePane('claude');
  pane.drawScreen(CLAUDE_IDLE);
  pane.sendOscReport('state=blocked');
  pane.monitor.recordInput('\r');
  expect(pane.drawScreen(CLAUDE_IDLE, 60_000).state).toBe('blocked');
});

test('a program that keeps its box open beside a spinner is an agent, until a shell prompt replaces it', () => {
  const pane = startTurn('');
  expect(pane.getStatus()).toMatchObject({ agent: 'generic', state: 'working' });
  expect(pane.drawScreen(['some viewer'], 10_000).agent).toBe('generic');
  expect(pane.drawScreen(['\x1b[?25hyou@remote $ '], 10_000).agent).toBeUndefined();
});

test.each([
  ['an installer, whose field is gone', ['│ fix the failing test', '']],
  ['a finder, which keeps its query', buildBox('fix the failing test')],
])('a spinner after Enter does not make an agent of %s', (_, lines) => {
  expect(startTurn('', lines).changes).toEqual([]);
});
