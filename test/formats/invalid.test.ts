/** An unknown key or an invalid value is reported, affects no other value, and never causes the file to be lost. */
import { appendFileSync, cpSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { crc32 } from 'node:zlib';
import { expect, onTestFinished, test, vi } from 'vitest';
import { takeInheritedState } from '../../src/server/lifecycle/holder.ts';
import { EncryptedFile } from '../../src/server/persistence/encrypted-file.ts';
import { StoredRecords } from '../../src/server/persistence/record-types.ts';
import { StateJournal } from '../../src/server/persistence/state-journal.ts';
import { IdempotencyStore } from '../../src/server/rpc/idempotency.ts';
import { createScratchDirectory } from '../support/scratch.ts';
import { createTestTerminal } from '../terminal/support.ts';
import { installSession, openFixture } from './fixtures.ts';
import { createUser } from './user.ts';

const fixture = openFixture('0.1.0');
const listIds = ({ panes }) => panes.map(({ pane_id }) => pane_id);

async function startWithLayout(edit) {
  const user = createUser();
  installSession(fixture, user.home, user.sessionDirectory, edit);
  const layout = readFileSync(join(user.sessionDirectory, 'layout.json'), 'utf8');
  const call = await user.startServer();
  const { problems } = await call('server.health');
  return { ...user, call, layout, problems };
}

test('a layout with unknown keys and invalid values loses only those, and a copy of it is kept', async () => {
  const server = fixture.findPanes('api').find(({ label }) => label === 'server');
  const { call, layout, problems, runCli, sessionDirectory } = await startWithLayout((records) => {
    records['reboot/future'] = {};
    records['reboot/workspace/w4'].color = 'red';
    records['reboot/workspace/w4'].tabs[0].root.ratio = 'wide';
    records['reboot/workspace/w4'].tabs[1].slots = 7;
    records[`reboot/pane/${server.terminal_id}`].muted = 'private-value';
    records[`reboot/pane/${server.terminal_id}`].comeback.future = 1;
  });
  expect(problems).toHaveLength(1);
  expect(problems[0].split(/json: |; /).slice(1)).toEqual([
    'reboot/future: unknown record',
    'reboot/workspace/w4.color: unknown key',
    'reboot/workspace/w4.tabs[0].root.ratio: expected a number',
    'reboot/workspace/w4.tabs[1].slots: expected an object',
    `reboot/pane/${server.terminal_id}.muted: expected a boolean`,
    `reboot/pane/${server.terminal_id}.comeback.future: unknown key`,
  ]);
  expect(listIds(await call('pane.list'))).toEqual(listIds(fixture.expected.snapshot).filter((id) => id !== 'w4:p4'));
  const { pane } = await call('pane.get', { pane_id: server.pane_id });
  expect(pane).toMatchObject({ label: 'server', on_offer: 'sleep 12345' });
  await runCli('server stop');
  const [copyName] = readdirSync(join(sessionDirectory, 'unreadable'));
  expect(problems[0]).toContain(copyName);
  const copy = readFileSync(join(sessionDirectory, 'unreadable', copyName), 'utf8');
  // The copy differs only in what is scrubbed of possible secrets: variables, their checksums and command lines.
  const parseUnscrubbed = (json) =>
    JSON.parse(json, (key, value) =>
      ['check', 'checksum', 'env', 'argv', 'leftOut'].includes(key) ? undefined : value,
    );
  expect(parseUnscrubbed(copy)).toEqual(parseUnscrubbed(layout));
});

test('an invalid list of workspaces is rebuilt, and no id is allocated twice', async () => {
  const { call, problems } = await startWithLayout((records) => {
    records['reboot/topology'].workspacesOpened = 'many';
  });
  expect(problems).toEqual([expect.stringContaining('reboot/topology.workspacesOpened: expected a number')]);
  expect(listIds(await call('pane.list'))).toEqual(listIds(fixture.expected.snapshot));
  expect((await call('workspace.create')).workspace.workspace_id).toBe('wE');
});

test('a screen file of another version is reported and preserved, and its pane still opens', async () => {
  const user = createUser();
  installSession(fixture, user.home, user.sessionDirectory);
  const [{ terminal_id, pane_id }] = fixture.findPanes('screen');
  writeFileSync(join(user.sessionDirectory, 'screens', terminal_id), 'covey sealed 2\nfuture');
  const call = await user.startServer();
  const { problems } = await call('server.health');
  expect(problems).toEqual([expect.stringContaining('is of version 2; this covey reads version 1')]);
  expect(readFileSync(/copied to (\S+):/.exec(problems[0])[1], 'utf8')).toBe('covey sealed 2\nfuture');
  expect((await call('pane.run', { pane_id, command: 'echo open', wait: true })).output).toBe('open\n');
});

test('an unknown key in a screen is reported, and the screen is restored', () => {
  const stored = fixture.readScreen(fixture.findPanes('screen')[0].terminal_id);
  const screen = Buffer.from(stored.screen.toString('latin1').replace('"progress"', '"progrexx"'), 'latin1');
  screen.writeUInt32LE(crc32(screen.subarray(8, 8 + screen.readUInt32LE(0))), 4);
  const [terminal, report] = [createTestTerminal(), vi.fn()];
  terminal.emulator.restore(screen, stored.history, report);
  expect(report.mock.calls.flat()).toEqual([
    'saved screen: $.state.progress: is missing',
    'saved screen: $.state.progrexx: unknown key',
  ]);
  expect(terminal.readAllText()).toContain('alternate');
});

test('a call whose idempotency record is invalid is not run again', () => {
  const journal = new StateJournal(join(createScratchDirectory(), 'state'), fixture.key);
  const records = new StoredRecords('state', { 'crash/calls-since': 1, 'crash/call/key': { sentMs: 'then' } });
  const idempotencyStore = new IdempotencyStore(journal, vi.fn(), vi.fn());
  idempotencyStore.restore(records, true);
  expect(records.problems).toEqual(['crash/call/key.sentMs: expected a number']);
  expect(() => idempotencyStore.begin({ key: 'key', sent_ms: 5, repeated: true }, 'pane.close', false)).toThrow(
    'not repeated',
  );
});

test('a state journal of another version is refused', () => {
  const path = join(createScratchDirectory(), 'state');
  new EncryptedFile(path, fixture.key, 0).write(Buffer.from('{"version":2}'), true);
  expect(() => new StateJournal(path, fixture.key).read()).toThrow('version 2');
});

test("an unknown key in the holder's environment is reported, and another version is refused", () => {
  onTestFinished(() => void vi.unstubAllEnvs());
  const report = vi.fn();
  vi.stubEnv('COVEY_HOLDING', '{"version":1,"key":"00","socketFd":20,"future":1}');
  expect(takeInheritedState(report)).toMatchObject({ key: '00', socketFd: 20 });
  expect(report.mock.calls).toEqual([['COVEY_HOLDING: $.future: unknown key']]);
  vi.stubEnv('COVEY_HOLDING', '{"version":2}');
  expect(() => takeInheritedState(report)).toThrow('found version 2, from a newer covey; this covey reads version 1');
});

test.each([
  ['{"at":1,"type":"pause"}', '$.type: expected one of journal, run'],
  ['{"at":1,"type":"retry","id":"shell","after":3}', '$.after: unknown key'],
  ['{"at":1,"type":"memory","low":"yes"}', '$.low: expected a boolean'],
])('a queue refuses the journal line %s, and writes nothing', async (line, problem) => {
  const user = createUser();
  cpSync(fixture.getPath('queue'), user.home, { recursive: true });
  const path = join(user.home, '.covey-queue/tasks.toml/journal.jsonl');
  appendFileSync(path, `${line}\n`);
  const before = readFileSync(path, 'utf8');
  const { code, stderr } = await user.execCovey('queue retry failing --file tasks.toml');
  expect(code).toBe(1);
  expect(stderr).toContain(`journal.jsonl:${before.split('\n').length - 1}: ${problem}`);
  expect(readFileSync(path, 'utf8')).toBe(before);
});

test('a plugin registry with an unknown key is not rewritten', async () => {
  const user = createUser();
  const text = fixture.readText('plugins.json').replace('"enabled"', '"pinned": true, "enabled"');
  const path = user.write('.config/covey/plugins.json', text);
  const { code, stderr } = await user.execCovey(['plugin', 'enable', JSON.parse(text).plugins[0].id]);
  expect({ code, stderr }).toEqual({ code: 1, stderr: expect.stringContaining('$.plugins[0].pinned: unknown key') });
  expect(readFileSync(path, 'utf8')).toBe(text);
});

test('a web token of another version is not replaced', async () => {
  const user = createUser();
  installSession(fixture, user.home, user.sessionDirectory);
  const path = join(user.sessionDirectory, 'web/full');
  writeFileSync(path, 'v2 future\n');
  expect(await user.execCovey('web link')).toMatchObject({ code: 1, stderr: expect.stringContaining(path) });
  expect(readFileSync(path, 'utf8')).toBe('v2 future\n');
});

test('tmux state with an unknown key is not rewritten', async () => {
  const user = createUser();
  const call = await user.startServer();
  await user.runCli('tmux new-session -d');
  const [{ key, value }] = (await call('note.list', { prefix: 'tmux:' })).notes;
  const edited = JSON.stringify({ ...JSON.parse(value), hooks: {} });
  await call('note.set', { key, value: edited });
  expect(await user.execCovey('tmux new-window')).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('$.hooks'),
  });
  expect((await call('note.get', { key })).value).toBe(edited);
});
