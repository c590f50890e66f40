import { once } from 'node:events';
import { readlinkSync } from 'node:fs';
import { createServer } from 'node:net';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { startMock } from '../support/agents.ts';
import { getErrorCode, startSession } from '../support/session.ts';

let session;
beforeAll(async () => {
  session = await startSession({ shared: true });
});
afterAll(() => session.stop());

async function openPrintingPane(script) {
  const pane_id = await session.createPane({ command: ['bash', '-c', `${script}; printf END; exec cat`] });
  await session.waitForText(pane_id, 'END');
  return { pane_id, call: (method, params = {}) => session.call(method, { pane_id, ...params }) };
}
const createPoint = (row, col) => ({ row, col });

test('selections, motions and searches address the history by cell, at a revision', async () => {
  const { pane_id, call } = await openPrintingPane("echo '  foo.bar 日本'; seq 1200; echo Foo");
  const readSelection = async (anchor, cursor) => (await call('pane.selection.read', { anchor, cursor })).text;
  expect(await readSelection(createPoint(1, 0), createPoint(0, 6))).toBe('bar 日本\n1');
  expect(await readSelection(createPoint(1, 0), createPoint(1200, 99))).toBe(
    Array.from({ length: 1200 }, (_, index) => index + 1).join('\n'),
  );
  expect(await getErrorCode(readSelection(createPoint(0, 0), createPoint(9999, 0)))).toBe('selection_unavailable');

  const move = (motion) => call('pane.copy_motion', { cursor: createPoint(0, 2), motion });
  const moves = await Promise.all(['next_word_start', 'next_big_word_start', 'line_end'].map(move));
  expect(moves.map(({ cursor }) => cursor.col)).toEqual([5, 10, 12]);

  const { content_revision } = moves[0];
  const search = (query, direction) =>
    call('pane.copy_search', { query, direction, cursor: createPoint(5, 0), content_revision });
  expect(await search('foo', 'forward')).toMatchObject({
    total: 2,
    current: 1,
    matches: [{ end: createPoint(0, 4) }, { start: createPoint(1201, 0) }],
  });
  expect(await search('Foo', 'backward')).toMatchObject({ total: 1, current: 0 });
  expect(await search('absent', 'backward')).toEqual({
    type: 'pane_copy_search',
    pane_id,
    content_revision,
    total: 0,
    matches: [],
  });

  expect((await call('pane.scroll', { offset_from_bottom: 1e9 })).pane.scroll.offset_from_bottom).toBeGreaterThan(1000);
  expect(await session.readScreen(pane_id)).toMatch(/^ {2}foo\.bar 日本\n1\n/);
  await call('pane.send_text', { text: 'more' });
  await session.waitForText(pane_id, 'ENDmore');
  expect(await getErrorCode(search('foo', 'forward'))).toBe('stale_content');

  await call('pane.clear');
  expect((await session.readScreen(pane_id, { source: 'recent' })).trimEnd()).toBe('ENDmore');
  expect((await session.getPane(pane_id)).scroll).toMatchObject({ offset_from_bottom: 0, max_offset_from_bottom: 0 });
});

test('a link is resolved across wrapped rows, and runs the handler of a plugin for Herdr 0.9', async () => {
  const url = `https://example.com/${'a'.repeat(200)}`;
  const { pane_id, call } = await openPrintingPane(
    String.raw`printf '\e]8;;file:///x\e\\name\e]8;;\e\\ text\nsee ${url}.\n'`,
  );
  const { cols } = await session.getPane(pane_id);
  const resolveLink = async (viewport_row, col) => (await call('pane.link.resolve', { viewport_row, col })).regions;
  expect(await resolveLink(0, 1)).toEqual([{ row: 0, start_col: 0, end_col: 3 }]);
  expect(await resolveLink(0, 6)).toEqual([]);
  const regions = await resolveLink(2, 0);
  expect([regions[0], regions.at(-1).end_col]).toEqual([
    { row: 1, start_col: 4, end_col: cols - 1 },
    (url.length + 3) % cols,
  ]);

  const path = session.writeFile(
    'links/herdr-plugin.toml',
    `id = "links"\nname = "Links"\nversion = "1"\nmin_herdr_version = "0.9.5"
actions = [{ id = "open", title = "Open", command = ["true"] }]
link_handlers = [{ id = "web", title = "Web", pattern = "^https:", action = "open" }]`,
  );
  await session.call('plugin.link', { path });
  expect(await call('pane.link.activate', { viewport_row: 2, col: 0 })).toMatchObject({ url, handled: true });
  expect(await call('pane.link.activate', { viewport_row: 0, col: 0 })).toMatchObject({
    url: 'file:///x',
    handled: false,
  });
});

test('completion_seq marks the end of a turn, and a report may carry resume_argv', async () => {
  const { target } = await startMock(session);
  expect((await session.getPane(target)).completion_seq).toBeUndefined();
  const { agent } = await session.call('agent.prompt', { target, text: 'hello', wait: {} });
  expect(agent.completion_seq).toBe(agent.state_change_seq);
  const report = (...argv) =>
    session.runCli(['pane', 'report-agent-session', target, '--source', 's', '--agent', 'mock', '--', ...argv]);
  const [valid, invalid] = await Promise.all([report('mock', '--resume', 'a'), report('mock', 'a\nb')]);
  expect([valid.code, JSON.parse(invalid.stderr).error.code]).toEqual([0, 'invalid_resume_argv']);
});

test('a registered SSH agent serves the panes until its connection closes', async () => {
  const socket_path = `${session.home}/agent.sock`;
  const agent = createServer().listen(socket_path);
  onTestFinished(() => void agent.close());
  await once(agent, 'listening');
  const { pane_id } = await openPrintingPane('echo "$SSH_AUTH_SOCK"');
  const linkPath = (await session.readScreen(pane_id, { source: 'recent_unwrapped' })).split('\n')[0];
  const client = await session.connect();
  expect(await getErrorCode(client.call('server.ssh_agent.register', { socket_path: session.home }))).toBe(
    'invalid_ssh_agent',
  );
  await client.call('server.ssh_agent.register', { socket_path });
  expect(readlinkSync(linkPath)).toBe(socket_path);
  client.close();
  await expect.poll(() => getErrorCode(Promise.try(readlinkSync, linkPath))).toBe('ENOENT');
});

test("integration.list reports the hooks' state, and the methods of Herdr's own interface are disabled", async () => {
  const { integrations } = await session.call('integration.list');
  expect(integrations.find(({ target }) => target === 'claude')).toMatchObject({
    command: 'claude',
    state: 'not_installed',
  });
  for (const method of [
    'command.invoke',
    'client_shell.surface.set',
    'release_notes.dismiss',
    'product_announcement.dismiss',
  ])
    expect(await getErrorCode(session.call(method))).toBe('feature_disabled');
});
