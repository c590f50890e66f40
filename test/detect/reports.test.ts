import { describe, expect, test } from 'vitest';
import { createSeededRandom } from '../support/random.ts';
import { CLAUDE_BUSY, CLAUDE_IDLE, CLAUDE_PERMISSION_DIALOG, catalog, createFakePane } from './support.ts';

const encodeBase64 = (text) => Buffer.from(text).toString('base64');

describe('OSC 7501', () => {
  test('sets the status and message of any program immediately', () => {
    const pane = createFakePane(undefined);
    expect(pane.sendOscReport('state=working:app=make')).toMatchObject({ agent: 'make', state: 'working' });
    const blockedStatus = pane.sendOscReport(
      `state=idle:junk:later=1:state=blocked:kind=auth:msg=${encodeBase64('Token? é').replaceAll('=', '')}`,
    );
    expect(blockedStatus).toMatchObject({ state: 'blocked', reason: 'auth', message: 'Token? é' });
    expect(pane.sendOscReport(`state=error:title=${encodeBase64('Build')}`)).toMatchObject({
      state: 'idle',
      reason: 'error',
      message: 'Build',
    });
    expect(pane.sendOscReport('state=clear').state).toBe('unknown');
  });

  test.each([
    'state=sleeping',
    'app=make',
    'state=done:id=a//b',
    `state=done:id=${'a/'.repeat(8)}a`,
    `state=done:id=${'a'.repeat(33)}`,
    `state=done:app=${'a'.repeat(33)}`,
    `state=done:msg=${encodeBase64('two\nlines')}`,
    `state=done:msg=${encodeBase64('a'.repeat(2049))}`,
    `state=done:title=${encodeBase64('a'.repeat(193))}`,
    'state=done:msg=/w==',
    `state=done:other=${'a'.repeat(4096)}`,
  ])('drops an invalid report (%#)', (fields) => {
    const pane = createFakePane(undefined);
    pane.sendOscReport('state=idle');
    pane.sendOscReport(fields.replace('state=done', 'state=blocked'));
    expect(pane.getStates()).toEqual(['idle']);
  });

  test('the most urgent record sets the state, with the outermost label', () => {
    const pane = createFakePane(undefined);
    for (const fields of ['state=working:app=ci', 'state=working:id=a:app=tests', 'state=blocked:id=a/b'])
      pane.sendOscReport(fields);
    expect(pane.getStatus()).toMatchObject({ state: 'blocked', agent: 'ci' });
    expect(pane.sendOscReport('state=clear:id=a')).toMatchObject({ state: 'working', agent: 'ci' });
  });

  test('beyond 256 records, the oldest is evicted', () => {
    const pane = createFakePane(undefined);
    pane.sendOscReport('state=blocked:id=first');
    for (let index = 1; index < 256; index++) pane.sendOscReport(`state=working:id=${index}`);
    expect(pane.advanceClock(1000).state).toBe('blocked');
    expect(pane.sendOscReport('state=working:id=last').state).toBe('working');
  });

  test.each([
    ['an exit', (pane) => pane.monitor.setProcess(undefined, 'shell')],
    ['a shell prompt', (pane) => pane.write('\x1b]133;A\x07')],
  ])('%s clears working, while done persists until it is seen', (_, endProgram) => {
    const [workingPane, donePane] = [createFakePane(undefined), createFakePane(undefined)];
    workingPane.sendOscReport('state=working');
    donePane.sendOscReport('state=done');
    for (const pane of [workingPane, donePane]) endProgram(pane);
    expect([workingPane.getStatus().state, donePane.getStatus().state]).toEqual(['unknown', 'idle']);
    donePane.monitor.markSeen();
    expect(donePane.getStatus().state).toBe('unknown');
  });

  test('an agent that reports idle is not ready until it has drawn its input box', () => {
    const pane = createFakePane('claude');
    pane.sendOscReport('state=idle');
    expect([pane.advanceClock(1000).state, pane.drawScreen(CLAUDE_IDLE).state]).toEqual(['unknown', 'idle']);
  });

  test('the end of a turn is deferred until the screen confirms it or a timeout expires', () => {
    const pane = createFakePane('claude');
    pane.drawScreen(CLAUDE_BUSY);
    pane.sendOscReport('state=done');
    expect([pane.advanceClock(1000).state, pane.advanceClock(2000).state]).toEqual(['working', 'idle']);
  });

  test('a terminal reset clears all records', () => {
    const pane = createFakePane(undefined);
    pane.sendOscReport('state=done');
    pane.write('\x1bc');
    expect(pane.advanceClock(100).state).toBe('unknown');
  });

  test('random payloads never throw, and never put a control character in a detected status', () => {
    const random = createSeededRandom(1);
    const pane = createFakePane(undefined);
    const parts = [
      'state=blocked',
      'state=done',
      'state=clear',
      'id=a',
      'id=a/b',
      'id=',
      'app=\x9b',
      'msg=G1sySg',
      'msg=%',
      '=',
      'title=4oCu',
    ];
    for (let iteration = 0; iteration < 2000; iteration++) {
      pane.monitor.recordProgramStatus(
        Array.from({ length: random.nextInt(0, 4) }, () => random.pickItem(parts)).join(':'),
      );
    }
    expect(pane.changes.length).toBeGreaterThan(10);
    expect(pane.changes.filter(({ agent, message }) => /[\p{Cc}\u202e]/u.test(`${agent}${message}`))).toEqual([]);
  });
});

describe('hooks', () => {
  const buildSessionReport = (id, overrides = {}) => ({
    source: 'covey:claude',
    agent: 'claude-code',
    agent_session_id: id,
    ...overrides,
  });

  test('a report overrides a screen that never matched it, until the report is released', () => {
    const pane = createFakePane('claude');
    pane.drawScreen(CLAUDE_IDLE);
    pane.sendHookReport('working');
    expect(pane.advanceClock(600_000).state).toBe('working');
    pane.monitor.releaseAgent({ source: 'other', agent: 'claude' });
    expect(pane.monitor.authority).toBe('script');
    pane.monitor.releaseAgent({ source: 'script', agent: 'claude' });
    expect(pane.advanceClock(500).state).toBe('idle');
  });

  test('a dialog on screen overrides any report', () => {
    const pane = createFakePane('claude');
    pane.sendHookReport('working');
    pane.sendOscReport('state=done');
    expect(pane.drawScreen(CLAUDE_PERMISSION_DIALOG, 100)).toMatchObject({ state: 'blocked', reason: 'permission' });
  });

  test('any reported label marks a pane as an agent, and outlives the reporting command', () => {
    const pane = createFakePane(undefined);
    pane.sendHookReport('blocked', { reason: 'question', message: 'which\x1b[2J\none?' });
    pane.monitor.setProcess(undefined, 'shell');
    expect(pane.getStatus()).toMatchObject({ agent: 'robot', state: 'blocked', message: 'which [2J one?' });
    pane.monitor.clearAuthority({});
    expect(pane.getStatus().agent).toBeUndefined();
  });

  test('reports are ordered by sequence number, with nanosecond precision', () => {
    const pane = createFakePane(undefined);
    pane.sendHookReport('working', { seq: '1800000000000000002' });
    pane.sendHookReport('blocked', { seq: '1800000000000000001' });
    pane.sendHookReport('blocked');
    pane.sendHookReport('idle', { seq: '1800000000000000003' });
    expect(pane.getStates()).toEqual(['working', 'idle']);
  });

  test("Herdr's hook for Claude Code sets the conversation but not the state", () => {
    const pane = createFakePane('claude');
    pane.drawScreen(CLAUDE_IDLE);
    expect(pane.sendHookReport('working', buildSessionReport('one', { source: 'herdr:claude' })).state).toBe('idle');
    expect(pane.monitor.session).toEqual({ source: 'herdr:claude', agent: 'claude', kind: 'id', value: 'one' });
  });

  test("Herdr's extension for Pi is authoritative, and reports from a previous conversation are ignored", () => {
    const pane = createFakePane('pi');
    const buildPiReport = (path) => ({ source: 'herdr:pi', agent_session_path: path });
    pane.sendHookReport('idle', buildPiReport('/one'));
    pane.sendHookReport('working', buildPiReport('/two'));
    expect(pane.sendHookReport('idle', buildPiReport('/one')).state).toBe('working');
    expect([pane.monitor.session.kind, pane.monitor.session.value, pane.monitor.screenSkipped]).toEqual([
      'path',
      '/two',
      true,
    ]);
  });

  test('an agent that the agent runs as a tool changes neither state nor conversation', () => {
    const pane = createFakePane('claude');
    pane.monitor.reportSession(buildSessionReport('mine', { session_start_source: 'startup' }));
    pane.drawScreen(CLAUDE_BUSY);
    pane.monitor.reportSession(buildSessionReport('nested', { session_start_source: 'startup' }));
    pane.sendHookReport('idle', { source: 'covey:pi', agent: 'pi', agent_session_id: 'other' });
    expect([pane.advanceClock(1000).state, pane.monitor.session.value]).toEqual(['working', 'mine']);
  });

  test('all reports are cleared when the agent exits, and a late hook is ignored', () => {
    const pane = createFakePane('claude');
    pane.sendHookReport('working', buildSessionReport('one'));
    pane.sendOscReport('state=done');
    pane.monitor.setProcess(undefined, 'shell');
    pane.sendHookReport('idle', buildSessionReport('one'));
    expect([pane.getStatus().agent, pane.getStatus().state, pane.monitor.session]).toEqual([
      undefined,
      'unknown',
      undefined,
    ]);
  });

  test('a report that arrives before the process is detected is retained', () => {
    const pane = createFakePane(undefined);
    pane.monitor.setProcess(undefined, 'shell');
    pane.monitor.reportSession(buildSessionReport('early'));
    pane.monitor.setProcess(catalog.find('claude'), 'program');
    expect(pane.monitor.session.value).toBe('early');
  });

  test('reports survive save and restore', () => {
    const [originalPane, restoredPane] = [createFakePane('claude'), createFakePane(undefined)];
    originalPane.sendHookReport('working', buildSessionReport('one', { seq: '1800000000000000002' }));
    restoredPane.monitor.restore(JSON.parse(JSON.stringify(originalPane.monitor.save())));
    restoredPane.sendHookReport('idle', buildSessionReport('one', { seq: '1800000000000000001' }));
    expect(restoredPane.advanceClock(10_000)).toMatchObject({ agent: 'claude', state: 'working' });
    expect(restoredPane.monitor.session).toEqual(originalPane.monitor.session);
  });
});

test("an engine that starts at the first prompt does not end that prompt's turn", () => {
  const pane = createFakePane('kimi');
  const box = [` ╭${'─'.repeat(40)}╮`, ` │ > ${' '.repeat(37)}│`, ` ╰${'─'.repeat(40)}╯`];
  pane.drawScreen(box);
  pane.monitor.recordInput('hello\r');
  for (const frame of '⠋⠙⠹⠸⠼⠴') pane.drawScreen([`${frame} Preparing…`, ...box], 80);
  pane.drawScreen(box, 3000);
  for (const state of ['idle', 'working', 'idle']) {
    pane.sendOscReport(`state=${state}`);
    pane.advanceClock(1000);
  }
  expect(pane.getStates()).toEqual(['idle', 'working', 'idle']);
});
