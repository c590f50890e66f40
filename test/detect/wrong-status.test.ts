/** Regression tests for status detection bugs seen in other multiplexers. */
import { expect, test } from 'vitest';
import {
  buildClaudeInputBox,
  CLAUDE_BUSY,
  CLAUDE_IDLE,
  CLAUDE_PERMISSION_DIALOG,
  createCatalog,
  createFakePane,
  HORIZONTAL_RULE,
} from './support.ts';

const HERDR_STYLE_MANIFEST = `id = "robot"\n[[rules]]\nid = "busy"\nstate = "working"\ncontains = ["whirring"]`;

test('a busy agent in a narrow pane, with nine footer lines and an idle title, is working for the whole turn', () => {
  const pane = createFakePane('claude', { cols: 47 });
  const footer = Array.from({ length: 9 }, (_, index) => `  status line ${index}`);
  pane.setTitle('✳ Claude Code');
  for (const glyph of '·✢✳✶✻✽'.repeat(4))
    pane.drawScreen([`${glyph} Musing… (3s)`, '', ...buildClaudeInputBox('', footer)], 300);
  pane.advanceClock(60_000);
  expect(pane.getStates()).toEqual(['working']);
  expect(pane.drawScreen(['● Done.', '', ...buildClaudeInputBox('', footer)]).state).toBe('idle');
});

test.each([
  ['numbered', ['Frobnicate the widget?', '', '❯ 1. Certainly', '  2. Perhaps not'], 0],
  [
    'framed',
    [
      '╭──────────────────────────╮',
      '│ Frobnicate the widget?   │',
      '│   1) Certainly           │',
      '│ › 2) Perhaps not         │',
      '╰──────────────────────────╯',
    ],
    1,
  ],
  ['unnumbered', ['Frobnicate the widget?', '', ' → Certainly', '   Perhaps not', '', ' enter to pick'], 0],
  ['radio buttons', ['Frobnicate the widget?', '  ○ Certainly', '  ● Perhaps not'], 1],
  ['highlighted', ['Frobnicate the widget?', '  1. Certainly', '  \x1b[7m2. Perhaps not\x1b[m'], 1],
])('a menu whose text matches no rule is detected as blocked by its structure: %s', (_, lines, selectedIndex) => {
  for (const kind of ['claude', 'codex', 'gemini', 'pi', 'cursor', 'robot']) {
    const pane = createFakePane(kind, { agents: createCatalog(HERDR_STYLE_MANIFEST) });
    const { state, dialog } = pane.drawScreen(lines, 100);
    expect([kind, state, dialog?.question]).toEqual([kind, 'blocked', 'Frobnicate the widget?']);
    expect(dialog.choices).toEqual(
      ['Certainly', 'Perhaps not'].map((label, index) => ({ label, selected: index === selectedIndex })),
    );
    expect(pane.monitor.getChoiceKeys(1)).toEqual(selectedIndex === 1 ? ['enter'] : ['down', 'enter']);
  }
});

test('an unknown dialog is blocked although the title still shows a spinner', () => {
  const pane = createFakePane('claude');
  pane.setTitle('◐ Task');
  pane.drawScreen(CLAUDE_BUSY);
  expect(pane.drawScreen([HORIZONTAL_RULE, ' Frobnicate?', ' ❯ 1. Aye', '   2. Nay'], 100).state).toBe('blocked');
});

test('a screen that matches no rule is unknown, never idle', () => {
  const pane = createFakePane('claude');
  pane.setTitle('✳ Task');
  pane.drawScreen(CLAUDE_BUSY);
  pane.drawScreen(['Something new is going on here'], 10_000);
  expect(pane.getStates()).toEqual(['working', 'unknown']);
});

test.each([
  ['Overwrite the file? [y/N]'],
  ['Do you want to proceed?', '❯ 1. Yes', '  2. No', 'Enter to confirm · Esc to cancel'],
  ['✻ Pondering… (12s · esc to interrupt)'],
  ['Password:'],
  ['The log says: usage limit reached'],
])('an answer or a draft that quotes %s is idle', (...quotedLines) => {
  const indentedLines = quotedLines.map((line) => `  ${line}`);
  const pane = createFakePane('claude');
  pane.drawScreen(['● It reads:', ...indentedLines, '', ...CLAUDE_IDLE]);
  pane.drawScreen([HORIZONTAL_RULE, '❯ what about', ...indentedLines, HORIZONTAL_RULE, '  ? for shortcuts']);
  expect(pane.changes.filter(({ state }) => state !== 'unknown')).toEqual([
    { t: expect.any(Number), agent: 'claude', state: 'idle' },
  ]);
});

test.each([
  ['it showed the dialog', CLAUDE_PERMISSION_DIALOG],
  ['no rule could read the dialog', ['(a dialog that nothing reads)']],
])(
  'a hook reported blocked, the user denied and no hook follows: the screen corrects the state when %s',
  (_, dialog) => {
    const pane = createFakePane('claude');
    pane.drawScreen(dialog, 0);
    pane.sendHookReport('blocked');
    expect(pane.advanceClock(60_000).state).toBe('blocked');
    pane.monitor.recordInput('\x1b');
    expect(pane.drawScreen(CLAUDE_IDLE, 1000).state).toBe('idle');
    expect(pane.monitor.explain().reports).toMatchObject([{ stale: true, in_force: false }]);
  },
);

test('a hook reported working and an interrupt fires no hook: the screen corrects the state within 3 s', () => {
  const pane = createFakePane('claude');
  pane.sendHookReport('working');
  pane.drawScreen(CLAUDE_BUSY);
  expect(pane.drawScreen(CLAUDE_IDLE, 3000).state).toBe('idle');
});

test('an idle main agent is not finished while its sub-agents run', () => {
  const pane = createFakePane('claude');
  pane.drawScreen(CLAUDE_BUSY);
  pane.sendOscReport('state=working');
  pane.sendOscReport('state=working:id=task/one');
  pane.sendOscReport('state=done');
  pane.drawScreen(CLAUDE_IDLE, 60_000);
  expect(pane.getStates()).toEqual(['working']);
  pane.sendOscReport('state=clear:id=task');
  expect(pane.advanceClock(500)).toMatchObject({ state: 'idle', finished: true });
});

test('inside a wrapper, an agent is identified by its reports, or otherwise by its screen', () => {
  const reportingPane = createFakePane(undefined);
  expect(reportingPane.sendOscReport('state=working:app=claude-code')).toMatchObject({
    agent: 'claude',
    state: 'working',
  });
  const nonReportingPane = createFakePane(undefined);
  expect(nonReportingPane.drawScreen(CLAUDE_BUSY, 1000)).toMatchObject({ agent: 'claude', state: 'working' });
  expect(nonReportingPane.drawScreen(CLAUDE_PERMISSION_DIALOG).state).toBe('blocked');
  nonReportingPane.drawScreen(['you@remote $ '], 5000);
  expect(nonReportingPane.getStatus()).toEqual({ t: expect.any(Number), state: 'unknown' });
});

test("an agent's last screen and title do not make the next program an agent", () => {
  const pane = createFakePane('claude');
  pane.setTitle('✳ Claude Code');
  pane.drawScreen(CLAUDE_IDLE);
  pane.monitor.setProcess(undefined, 'shell');
  pane.write('\r\n$ make\r\n');
  pane.monitor.setProcess(undefined, 'program');
  expect(pane.advanceClock(5000).agent).toBeUndefined();
});

test('an agent over ssh is cleared once the cursor is at the remote shell prompt', () => {
  const pane = createFakePane(undefined);
  expect(pane.drawScreen([...CLAUDE_IDLE, '\x1b[2;3H'], 1000)).toMatchObject({ agent: 'claude', state: 'idle' });
  pane.write('\x1b[6;1Hyou@remote $ ');
  expect(pane.advanceClock(100).agent).toBeUndefined();
});

test("at a shell, text that resembles an agent's screen is not detected as an agent", () => {
  const pane = createFakePane(undefined);
  pane.monitor.setProcess(undefined, 'shell');
  pane.drawScreen(CLAUDE_BUSY, 5000);
  expect(pane.changes).toEqual([]);
});

test.each([
  ['a spinning title', (pane) => pane.setTitle('◐ Task')],
  ['a hook', (pane) => pane.sendHookReport('working')],
  ['its own report', (pane) => pane.sendOscReport('state=working')],
])('a usage limit ends the turn and gives the reset time, although %s still indicates working', (_, signalWorking) => {
  const pane = createFakePane('claude');
  signalWorking(pane);
  pane.drawScreen(CLAUDE_BUSY);
  const notice = "You've hit your session limit · resets 3pm (Europe/Paris)";
  const detectedStatus = pane.drawScreen(['❯ go on', `  ⎿  ${notice}`, '', ...CLAUDE_IDLE], 3000);
  expect(detectedStatus).toMatchObject({ state: 'idle', reason: 'limit', message: notice });
});

test('a brief idle screen between two steps does not end the turn', () => {
  const pane = createFakePane('claude');
  for (const screen of [CLAUDE_BUSY, CLAUDE_IDLE, CLAUDE_BUSY, [], CLAUDE_BUSY]) pane.drawScreen(screen, 150);
  expect(pane.getStates()).toEqual(['working']);
});

test('a menu that the user opened preserves the previous state, but the same menu after a prompt blocks', () => {
  const menu = [HORIZONTAL_RULE, ' Pick a colour', ' ❯ 1. Red', '   2. Blue'];
  for (const [typedText, state] of [
    ['/colour', 'idle'],
    ['paint it', 'blocked'],
  ]) {
    const pane = createFakePane('claude');
    pane.drawScreen(buildClaudeInputBox(typedText));
    pane.monitor.recordInput('\r');
    expect(pane.drawScreen(menu, 60_000).state).toBe(state);
  }
});

test.each([
  '[sudo] password for ada: ',
  "ada@example.org's password: ",
  "Enter passphrase for key '/home/ada/.ssh/id_ed25519': ",
  "Password for 'https://ada@example.org': ",
])('in any pane, %s is blocked until it is answered', (prompt) => {
  const pane = createFakePane(undefined);
  expect(pane.drawScreen(['$ run', prompt], 100)).toMatchObject({
    state: 'blocked',
    reason: 'auth',
    message: prompt.trim(),
  });
  pane.write('\r\n');
  expect(pane.advanceClock(100).state).toBe('unknown');
});

test.each([[['$ grep password:']], [['password:', '$ ']], [['Overwrite? [y/N] ']]])(
  '%j is not a password prompt',
  (lines) => {
    expect(createFakePane(undefined).drawScreen(lines).state).toBe('unknown');
  },
);

test('an idle pane schedules no timer', () => {
  const pane = createFakePane('claude');
  pane.drawScreen(CLAUDE_IDLE, 5000);
  const { scan } = pane.monitor;
  let scanCount = 0;
  pane.monitor.scan = () => scan.call(pane.monitor, scanCount++);
  pane.advanceClock(3_600_000);
  expect(scanCount).toBe(0);
});
