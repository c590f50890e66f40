import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { findExecutable, signalProcess } from '../../src/host/process/spawn.ts';
import { DEFAULT_MODES } from '../../src/screen/frames.ts';
import { COVEY } from '../support/session.ts';
import { openTerminal, PREFIX } from '../support/terminal.ts';
import { getClipboardText, startTuiFixture } from './fixture.ts';

test('the terminal is restored on every exit path, and the panes keep running', async () => {
  const fixture = await startTuiFixture();
  await fixture.openWorkspace('echo still here; exec cat');
  const loop = `while :; do sh -c 'echo $$ >pid; exec "$@"' sh ${COVEY}; echo "ended $?."; read a; done`;
  const terminal = openTerminal(['sh', '-c', `echo before; ${loop}`], { env: fixture.env });
  const readTtySettings = () => execFileSync('sh', ['-c', `stty -a <${terminal.pty.tty}`], { encoding: 'utf8' });
  const createSignalSender = (name) => () => process.kill(Number(fixture.readHomeFile('pid')), name);
  const exitCases = [
    [createSignalSender('SIGTERM'), 143],
    [createSignalSender('SIGINT'), 130],
    [createSignalSender('SIGHUP'), 129],
    [createSignalSender('SIGKILL'), 137],
    [() => terminal.typePrefixed('q'), 0],
    [() => fixture.call('server.stop', {}), 0],
  ] as const;
  for (const [index, [triggerExit, exitCode]] of exitCases.entries()) {
    if (index > 0) terminal.type('\r');
    await terminal.waitForText('still here');
    terminal.type(`way${index}`);
    await terminal.waitForText(`way${index}`);
    await triggerExit();
    await expect.poll(() => terminal.emulator.modes).toEqual(DEFAULT_MODES);
    await terminal.waitForText('before');
    // After SIGKILL, the shell's output may arrive before the terminal has been restored.
    if (exitCode !== 137) await terminal.waitForText(`ended ${exitCode}.`);
    await expect.poll(readTtySettings).toMatch(/ icanon .* echo /s);
    expect(terminal.emulator.captureState().cursor.visible).toBe(true);
  }
});

test('closing the terminal ends the client and nothing else', async () => {
  const fixture = await startTuiFixture();
  await fixture.openWorkspace();
  const terminal = await fixture.attachTerminal();
  terminal.pty.close();
  await expect.poll(() => signalProcess(terminal.pty.pid, 0)).toBe(false);
  expect(await fixture.listPanes()).toHaveLength(1);
});

test('when the connection drops the client reports it, discards input, and reconnects', async () => {
  const fixture = await startTuiFixture();
  const { readInput } = await fixture.startInputRecorder();
  const relay = await fixture.startRelay();
  const terminal = await fixture.attachTerminal({}, '--socket', relay.socket);
  await terminal.waitForText('listening');
  await relay.stop();
  await terminal.waitForText('reconnecting');
  terminal.type('lost');
  terminal.typePrefixed('?');
  await terminal.waitForText('Keys, after');
  terminal.type('q');
  await relay.start();
  await terminal.waitForNoText('reconnecting');
  terminal.type('kept');
  await expect.poll(readInput).toBe('kept');
});

test('the user can detach from a stalled server', async () => {
  const fixture = await startTuiFixture();
  await fixture.openWorkspace();
  const terminal = await fixture.attachTerminal();
  fixture.server.kill('SIGSTOP');
  try {
    terminal.type(`${`${PREFIX}z`.repeat(50)}${PREFIX}d`);
    expect(await terminal.exited).toBe(0);
  } finally {
    fixture.server.kill('SIGCONT');
  }
});

test('a synchronized repaint is shown atomically, and one that is never closed times out', async () => {
  const fixture = await startTuiFixture();
  const repaint =
    'printf "\\e[?2026h\\e[H\\e[2J"; sleep 0.02; printf "frame $n"; sleep 0.02; printf " whole\\e[?2026l"';
  await fixture.openWorkspace(
    `printf "frame 0 whole"; read a; for n in 1 2 3 4 5; do ${repaint}; sleep 0.03; done; read a; printf "\\e[?2026h open"; cat`,
  );
  const terminal = await fixture.attachTerminal();
  await terminal.waitForText('frame 0 whole');
  const frameCompleteness = new Set();
  terminal.pty.output.on(
    () => terminal.emulator.inFrame || frameCompleteness.add(/frame \d whole/.test(terminal.getText())),
  );
  terminal.type('\r');
  await terminal.waitForText('frame 5 whole');
  expect([...frameCompleteness]).toEqual([true]);
  terminal.type('\r');
  await terminal.waitForText(' open');
});

test("programs can query the outer terminal's colours and write to its clipboard; the chrome uses the light theme", async () => {
  const fixture = await startTuiFixture();
  await fixture.openWorkspace('read a; printf "\\e]52;c;aGk=\\a\\e]52;c;?\\a\\e]11;?\\a"; cat');
  const terminal = await fixture.attachTerminal({ colours: { foreground: '#000000', background: '#fdf6e3' } });
  await expect.poll(() => terminal.getStyledRows()[0][0].style).toMatch(/48;2;2\d\d;2\d\d;2\d\d/);
  terminal.type('\r');
  await terminal.waitForText('rgb:fdfd/f6f6/e3e3');
  expect(getClipboardText(terminal)).toBe('hi');
  expect(terminal.getText()).not.toContain(']52');
});

test('a 256-colour terminal that answers no queries receives no true colour', async () => {
  const fixture = await startTuiFixture();
  await fixture.openWorkspace('printf "\\e[38;2;255;0;0mred"; cat');
  const terminal = await fixture.attachTerminal({ env: { COLORTERM: '' }, shouldReply: () => false });
  await terminal.waitForText('red');
  const runs = terminal.getStyledRows().flat();
  expect(runs.find(({ text }) => text === 'red').style).toBe('38;5;196');
  expect(runs.filter(({ style = '' }) => /[34]8;2;/.test(style))).toEqual([]);
});

const STYLED_SCRIPT = String.raw`printf '\e[1;3;38;2;9;8;7mbold\e[0;4:3;58:2::1:2:3mcurl\e[0;2;9mgone\e[m \e]8;;https://example.com\a link\e]8;;\a\n漢字 👩‍👩‍👧 ❤️ é|\e[44m\e[K\e[m\n\e[5 qend'; cat`;

test.for([
  { program: 'printf', script: STYLED_SCRIPT, keys: '', last: 'end' },
  {
    program: 'vim',
    script: 'seq -f "int n%g = 1;" 200 >a.c; vim -n --clean +"set nu" a.c',
    keys: ':vs\r\x04\x04\x05\x19Vjj\x1b[27u:echo "the" "end"\r',
    last: 'the end',
  },
  { program: 'less', script: 'seq -f "line %g" 200 | less', keys: ' kk/line 9\r', last: 'line 99' },
  { program: 'htop', script: 'htop', keys: 'h', last: 'toggle merged' },
  { program: 'vttest', script: 'vttest 20x70.70', keys: '1\r', last: 'Push <RETURN>' },
])(
  '$program renders the same, cell by cell, as when it runs directly',
  async ({ program, script, keys, last }, { skip }) => {
    skip(!findExecutable(program, process.env.PATH), `${program} is not installed`);
    const fixture = await startTuiFixture();
    await fixture.openWorkspace(`read -sp ready a; ${script}`);
    const nested = await fixture.attachTerminal({ cols: 70, rows: 22 });
    const direct = openTerminal(['bash', '-c', `read -sp ready a; ${script}`], {
      env: fixture.env,
      cols: 70,
      rows: 20,
    });
    for (const terminal of [direct, nested]) {
      await terminal.waitForText('ready');
      terminal.type('\r');
      await terminal.waitForText(/end|n1 =|line 1|Help|Enter choice/);
      terminal.type(terminal === direct ? keys.replace('\x1b[27u', '\x1b') : keys);
      await terminal.waitForText(last);
    }
    const serializeScreen = ({ getStyledRows, emulator }, topRow) => {
      const { cursor } = emulator.captureState();
      return JSON.stringify([getStyledRows().slice(topRow), { ...cursor, y: cursor.y - topRow }], null, 1);
    };
    await expect.poll(() => [serializeScreen(nested, 2), serializeScreen(direct, 0)]).toSatisfy(([a, b]) => a === b);
  },
);
