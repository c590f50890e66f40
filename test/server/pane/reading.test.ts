import { existsSync, readFileSync } from 'node:fs';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { getErrorCode, runCovey, startSession } from '../../support/session.ts';

let session;
beforeAll(async () => {
  session = await startSession({ shared: true, files: { '.zshrc': '' } });
});
afterAll(() => session.stop());

const runCommand = (pane_id, command, extraParams = {}) =>
  session.call('pane.run', { pane_id, command, wait: true, ...extraParams });

describe.each(['bash', 'dash', 'zsh', 'fish'])('pane run --wait in %s', (shell) => {
  test.skipIf(!existsSync(`/usr/bin/${shell}`))(
    'returns the output and exit code, whatever the command contains',
    async () => {
      const pane = await session.createPane({ command: [shell] });
      expect(await runCommand(pane, `echo "it's"; printf 'no newline'; sh -c 'exit 42' # comment`)).toMatchObject({
        exit_code: 42,
        output: "it's\nno newline",
      });
      expect(await runCommand(pane, 'true')).toMatchObject({ exit_code: 0, output: '' });
      expect((await runCommand(pane, 'echo one\necho two')).output).toBe('one\ntwo\n');
      expect((await runCommand(pane, 'echo )')).exit_code).not.toBe(0);
      const interruptedRun = runCommand(pane, "sh -c 'echo st''arted; read line'");
      await session.waitForText(pane, 'started');
      await session.call('pane.send_keys', { pane_id: pane, keys: ['ctrl+c'] });
      expect((await interruptedRun).exit_code).toBe(130);
      expect((await runCommand(pane, 'exit 5')).exit_code).toBe(5);
    },
  );
});

test('pane run --wait returns long output complete, times out, and types only into a shell', async () => {
  const pane = await session.createPane();
  expect((await runCommand(pane, 'seq 5000')).output).toBe(
    `${Array.from({ length: 5000 }, (_, index) => index + 1).join('\n')}\n`,
  );
  expect(await runCommand(pane, 'seq 30000')).toMatchObject({ truncated: true });
  expect(await getErrorCode(runCommand(pane, 'cat', { timeout_ms: 300 }))).toBe('timeout');
  await expect.poll(async () => (await session.getPane(pane)).command).toBe('cat');
  expect(await getErrorCode(runCommand(pane, 'echo hello'))).toBe('pane_busy');
});

test.each([
  ['a shell that is still starting', ['bash', '--rcfile', 'slow']],
  ['a shell with no line editor', ['sh']],
])('a 6,000-byte command reaches %s untruncated', async (_, command) => {
  session.writeFile('slow', 'sleep 0.5\n');
  const pane_id = await session.createPane({ command });
  await session.call('pane.run', {
    pane_id,
    command: `printf %s ${'é'.repeat(3000)} | wc -c | sed 's/ *\\(.*\\)/got \\1 bytes/'`,
  });
  await session.waitForText(pane_id, 'got 6000 bytes');
  expect(await session.readScreen(pane_id)).toContain('got 6000 bytes');
});

test('reads return the screen, recent lines, unwrapped lines and styles', async () => {
  const pane_id = await session.createPane({
    command: ['sh', '-c', `seq 3000; printf '%0200d\\n\\033[31mred\\n' 0; cat`],
  });
  await session.waitForText(pane_id, 'red');
  const readPane = async (extraParams) => (await session.call('pane.read', { pane_id, ...extraParams })).read;
  expect(await readPane({ lines: 3 })).toMatchObject({
    text: `${'0'.repeat(120)}\n${'0'.repeat(80)}\nred\n`,
    truncated: true,
  });
  expect((await readPane({ lines: 3, source: 'recent_unwrapped' })).text).toBe(`${'0'.repeat(200)}\nred`);
  expect((await readPane({ lines: 1, format: 'ansi' })).text).toBe('\x1b[0;31mred\x1b[0m\n');
  expect(await readPane({ lines: 100_000 })).toMatchObject({
    text: expect.stringMatching(/^1\n2\n/),
    truncated: false,
  });
  const { matches } = await session.call('pane.search', { pane_id, text: '^(12|0{200})$', regex: true });
  expect(matches.map(({ line }) => line)).toEqual([3000, 11]);
});

test("an output wait matches lines that scroll off the screen, and a program's final output", async () => {
  const pane_id = await session.createPane({ command: ['sh', '-c', 'read go; seq 100000; echo last words'] });
  const waits = ['^54321$', '^last words$'].map((value) =>
    session.call('pane.wait_for_output', { pane_id, match: { type: 'regex', value } }),
  );
  const unmatchedWait = getErrorCode(
    session.call('pane.wait_for_output', { pane_id, match: { type: 'substring', value: 'never' } }),
  );
  await session.call('pane.send_keys', { pane_id, keys: ['enter'] });
  expect((await Promise.all(waits)).map((reply) => reply.matched_line)).toEqual(['54321', 'last words']);
  expect(await unmatchedWait).toBe('pane_not_found');
});

test('an invalid key or pattern is rejected, and nothing is written', async () => {
  const pane_id = await session.createPane({ command: ['sh', '-c', 'cat >typed'] });
  expect(await getErrorCode(session.call('pane.send_input', { pane_id, text: 'lost', keys: ['enter', 'nokey'] }))).toBe(
    'invalid_key',
  );
  expect(
    await getErrorCode(session.call('pane.wait_for_output', { pane_id, match: { type: 'regex', value: '(' } })),
  ).toBe('invalid_regex');
  await session.call('pane.send_input', { pane_id, text: 'kept', keys: ['enter'] });
  await expect.poll(() => readFileSync(`${session.home}/typed`, 'utf8')).toBe('kept\n');
});

test('a tap streams the raw output', async () => {
  const pane_id = await session.createPane({
    command: ['sh', '-c', String.raw`stty -echo; echo ready; read go; printf '\033[1mraw'`],
  });
  await session.waitForText(pane_id, 'ready');
  const client = await session.connect();
  const lines = [];
  client.events.on((line) => lines.push(line));
  expect((await client.call('pane.tap', { pane_id })).screen).toContain('ready');
  await session.call('pane.send_keys', { pane_id, keys: ['enter'] });
  await expect.poll(() => lines.at(-1)?.event).toBe('pane.tap_ended');
  expect(atob(lines[0].data.data)).toBe('\x1b[1mraw');
});

test('a search reports the panes whose oldest lines were evicted', async () => {
  const limitedSession = await startSession({ config: '[terminal]\nhistory_lines = 100\n' });
  const shortPaneId = await limitedSession.createPane({ command: ['sh', '-c', 'echo needle; cat'] });
  const longPaneId = await limitedSession.createPane({ command: ['sh', '-c', 'echo needle; seq 9000; echo end; cat'] });
  await limitedSession.waitForText(shortPaneId, 'needle');
  await limitedSession.waitForText(longPaneId, 'end');
  expect(await limitedSession.call('pane.search', { text: 'needle' })).toMatchObject({
    matches: [{ pane_id: shortPaneId }],
    incomplete_pane_ids: [longPaneId],
  });
  const completeResult = await limitedSession.call('pane.search', { text: 'needle', pane_id: shortPaneId });
  expect(completeResult).not.toHaveProperty('incomplete_pane_ids');
  const { stderr } = await runCovey(limitedSession.env, ['pane', 'search', 'needle']);
  expect(stderr).toContain(`the oldest lines of ${longPaneId} were evicted`);
});
