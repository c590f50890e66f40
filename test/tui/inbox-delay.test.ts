import { expect, test, vi } from 'vitest';
import { ManualClock } from '../../src/base/clock.ts';
import { Scope } from '../../src/base/scope.ts';
import { GUARD_DIALOG_PREFIX } from '../../src/protocol/status.ts';
import { parseKey } from '../../src/screen/input/key.ts';
import { Canvas } from '../../src/tui/draw/canvas.ts';
import { Inbox } from '../../src/tui/overlays/inbox.ts';

vi.mock('../../src/tui/connection.ts', () => ({ getPaneConnection: (pane) => pane.link }));

/** Creates an inbox on a manual clock, whose calls to the server stay pending. */
function openInbox() {
  const [clock, redraw, call] = [new ManualClock(), vi.fn(), vi.fn(() => new Promise(() => {}))];
  const link = { call, state: { panes: [] }, findPane: () => link.state.panes[0] };
  const toasts = { dismissAlerts() {} };
  const inbox = new Inbox({ clock, scope: new Scope(), toasts, display: { redraw }, hosts: { connections: [link] } });
  const showDialog = (id) => {
    const request = { kind: 'command', text: 'rm precious', complete: true };
    const dialog = { id, question: 'rm precious', request, choices: [{ label: 'Run it' }, { label: 'Refuse' }] };
    link.state.panes = [{ link, pane_id: 'w1:p1', agent_status: 'blocked', dialog }];
  };
  const canvas = new Canvas();
  const press = (chord) => {
    canvas.beginFrame(80, 24);
    inbox.content?.getView(false).draw(canvas, canvas.bounds);
    inbox.handleKey(chord, parseKey(chord));
  };
  return { inbox, clock, redraw, call, showDialog, press };
}

test.each(['1', 'enter'])('%s is reported as ignored for 350 ms after a dialog appears or changes', (chord) => {
  const { inbox, clock, redraw, call, showDialog, press } = openInbox();
  for (const id of ['first', 'second']) {
    showDialog(GUARD_DIALOG_PREFIX + id);
    press(chord);
    clock.advance(349);
    press(chord);
    expect(inbox.ignoredNotice).toBe(`Ignored ${chord}: the question had just changed`);
    redraw.mockClear();
    clock.advance(1);
    expect([inbox.inactiveReason, redraw.mock.calls.length]).toEqual([undefined, 1]);
  }
  expect(call).not.toHaveBeenCalled();
  press(chord);
  expect(inbox.ignoredNotice).toBeUndefined();
  press(chord);
  expect(inbox.ignoredNotice).toBe(`Ignored ${chord}: earlier input was still being sent`);
  expect(call.mock.calls).toEqual([
    ['agent.answer', { target: 'w1:p1', choice: '1', dialog_id: `${GUARD_DIALOG_PREFIX}second` }],
  ]);
});

test('a new dialog does not shorten the delay after unrelated typing', () => {
  const { inbox, clock, call, showDialog, press } = openInbox();
  showDialog('first');
  press('x');
  showDialog('second');
  press('1');
  clock.advance(1499);
  press('1');
  expect(inbox.ignoredNotice).toBe('Ignored 1: it followed other typing');
  expect(call).not.toHaveBeenCalled();
  clock.advance(1);
  press('1');
  expect(call).toHaveBeenCalledOnce();
});
