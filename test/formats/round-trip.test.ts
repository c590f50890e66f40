/** Decoding a release's files into live objects and encoding those again reproduces every key and value. */

import { cpSync, readFileSync, readlinkSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { parseJson, stringifyJson, throwProblem } from '../../src/base/schema.ts';
import { Scope } from '../../src/base/scope.ts';
import { setBuildDirectory } from '../../src/host/fs/paths.ts';
import { RegistrySchema } from '../../src/host/plugins/registry-format.ts';
import { readClaimOwner, recordClaim } from '../../src/host/session/lock.ts';
import { FlagsSchema, LineSchema } from '../../src/queue/formats.ts';
import { FEATURES } from '../../src/server/features.ts';
import { AuditLineSchema } from '../../src/server/guard/audit-format.ts';
import { buildLaunch, createPane } from '../../src/server/layout/open.ts';
import {
  HOLDER_VERSION,
  HolderStateSchema,
  PtyHandleSchema,
  takeInheritedState,
} from '../../src/server/lifecycle/holder.ts';
import { DirtyFlagFile } from '../../src/server/persistence/dirty-flag-file.ts';
import { readLayout } from '../../src/server/persistence/layout-file.ts';
import { findRecordType } from '../../src/server/persistence/record-types.ts';
import {
  buildPaneRecords,
  buildSessionRecords,
  restorePaneFields,
  restoreSessionFields,
  restoreTopology,
} from '../../src/server/persistence/records.ts';
import { StateJournal } from '../../src/server/persistence/state-journal.ts';
import { IdempotencyStore } from '../../src/server/rpc/idempotency.ts';
import { describeLayout, listPanes, listTabs, listWorkspaces } from '../../src/server/session/describe.ts';
import { Session } from '../../src/server/session/session.ts';
import { Settings } from '../../src/server/session/settings.ts';
import { BuffersSchema, StateSchema } from '../../src/tmux/formats.ts';
import { repositoryRoot } from '../cli/support.ts';
import { createScratchDirectory } from '../support/scratch.ts';
import { createTestTerminal } from '../terminal/support.ts';
import { openFixture, RELEASES, splitSections } from './fixtures.ts';

/**
 * Round-trips `value` through JSON. `expiresMs` is rounded, because converting between clock origins loses precision.
 */
const normalizeJson = (value) =>
  JSON.parse(JSON.stringify(value, (key, item) => (key === 'expiresMs' && item ? Math.round(item) : item)));
const selectRecords = (records, pattern) =>
  Object.fromEntries(Object.entries(records).filter(([name]) => pattern.test(name)));
const omitKeys = (value, keys) =>
  JSON.parse(JSON.stringify(value, (key, item) => (keys.includes(key) ? undefined : item)));

function stubEnvironment(variables) {
  for (const [name, value] of Object.entries(variables)) vi.stubEnv(name, value);
  onTestFinished(() => void vi.unstubAllEnvs());
}

describe.each(RELEASES)('%s', (release) => {
  const fixture = openFixture(release);

  /** Loads `records` into a session with no processes, with the clock set to the time that the files were written. */
  function loadSession(records) {
    stubEnvironment({ HOME: createScratchDirectory(), XDG_CONFIG_HOME: '' });
    setBuildDirectory(repositoryRoot);
    const scope = new Scope();
    onTestFinished(() => scope.dispose());
    const clock = { now: () => fixture.expected.timeMs - performance.timeOrigin, after: () => () => {} };
    const session = new Session({ session: 'default' }, scope, clock, new Settings(scope), FEATURES);
    restoreTopology(session, records);
    restoreSessionFields(session, records);
    for (const terminalId of session.topology.listTerminalIds()) {
      const pane = createPane(session, { terminalId, launch: buildLaunch({}) }, session.persisted.newTabSize);
      session.panes.set(terminalId, pane);
      if (fixture.terminalIds.includes(terminalId)) {
        const { screen, history } = fixture.readScreen(terminalId);
        pane.emulator.restore(screen, history);
      }
    }
    for (const location of session.topology.listTabs()) session.resizePanes(location);
    for (const pane of session.panes.values()) restorePaneFields(session, pane, records);
    expect(records.problems).toEqual([]);
    return session;
  }

  const saveSession = (session) =>
    Object.assign(
      buildSessionRecords(session),
      ...session.listPanesInOrder().map((pane) => buildPaneRecords(session, pane)),
    );
  const readState = () => new StateJournal(fixture.getPath('session/live/state'), fixture.key).read();

  test('the state journal: session, workspaces, tabs and panes', () => {
    const expected = selectRecords(fixture.stateRecords, /\/(session|topology|workspace|pane|withheld)\b/);
    // A withheld variable is now saved as unset.
    for (const [name, { env, launch }] of Object.entries(selectRecords(expected, /^crash\/(workspace|pane)\//))) {
      const rebootName = name.replace('crash', 'reboot');
      const { env: savedEnv } = expected[rebootName];
      const withheldNames = Object.keys(env ?? launch.env).filter((variable) => !(variable in savedEnv));
      const unsetEnv = Object.fromEntries(withheldNames.map((variable) => [variable, null]));
      expected[rebootName] = { ...expected[rebootName], env: { ...savedEnv, ...unsetEnv } };
    }
    // `contradictedSinceMs` is on the monotonic clock of the process that wrote it, so loading resets it.
    expect(normalizeJson(saveSession(loadSession(readState())))).toEqual(
      omitKeys(normalizeJson(expected), ['contradictedSinceMs']),
    );
  });

  test('the state journal yields the same API values as in the release', () => {
    const session = loadSession(readState());
    const { workspaces, tabs, panes, layouts } = fixture.expected.snapshot;
    const actual = {
      workspaces: listWorkspaces(session),
      tabs: listTabs(session),
      panes: listPanes(session),
      layouts: session.topology.listTabs().map((location) => describeLayout(location, session.focusedLocation)),
    };
    const keysOfRunningProcesses = ['command', 'foreground_cwd', 'branch'];
    expect(omitKeys(actual, keysOfRunningProcesses)).toMatchObject(
      omitKeys({ workspaces, tabs, panes, layouts }, keysOfRunningProcesses),
    );
  });

  test('the state journal: idempotency records', async () => {
    const journal = new StateJournal(join(createScratchDirectory(), 'state'), fixture.key);
    const putEncoded = vi.spyOn(journal, 'putEncoded');
    const idempotencyStore = new IdempotencyStore(journal, vi.fn(), vi.fn());
    idempotencyStore.restore(readState(), true);
    expect(normalizeJson(Object.fromEntries(putEncoded.mock.calls))).toEqual(
      selectRecords(fixture.stateRecords, /^crash\/call/),
    );
    const repeatCall = (key) => idempotencyStore.begin({ key, sent_ms: 0, repeated: true }, 'pane.run', true);
    expect(repeatCall('run').result).toMatchObject({ exit_code: 3, output: 'ran\n' });
    expect(() => repeatCall('error')).toThrow(expect.objectContaining({ code: 'pane_not_found' }));
  });

  test('the state journal: every record that was ever written', () => {
    const records = fixture.stateChanges.flatMap(Object.entries).filter(([name, value]) => name !== 'version' && value);
    expect(records.length).toBeGreaterThan(100);
    for (const [name, stored] of records) {
      const { schema } = findRecordType(name);
      expect(normalizeJson(schema.encode(schema.decode(stored, name, throwProblem)))).toEqual(normalizeJson(stored));
    }
  });

  test.each(['layout.json', 'layout.previous.json', 'layout.before-exits.json'])('%s', (name) => {
    const layout = join(createScratchDirectory(), name);
    cpSync(fixture.getPath(`session/${name}`), layout);
    const saved = saveSession(loadSession(readLayout({ layout }, { report: throwProblem })));
    // The names of secrets cannot be saved again, since their values are not in a layout.
    const pattern = /^reboot\/(session|topology|workspace|pane)\b/;
    expect(normalizeJson(selectRecords(saved, pattern))).toEqual(
      selectRecords(fixture.readJson(`session/${name}`).records, pattern),
    );
  });

  test('screens and history', () => {
    expect(fixture.terminalIds.length).toBeGreaterThan(10);
    for (const terminalId of fixture.terminalIds) {
      const stored = fixture.readScreen(terminalId);
      const { emulator } = createTestTerminal();
      emulator.restore(stored.screen, stored.history);
      const saved = emulator.save(true);
      const [expectedPages, expectedTail] = splitSections(stored.screen);
      const [pages, tail] = splitSections(saved.screen);
      // Mode 2031 is newer than the fixtures.
      pages.header = JSON.parse(JSON.stringify(pages.header).replace('\\u001b[?2031l', ''));
      expect(pages).toEqual(expectedPages);
      // The last block is reopened for appending, under the next id.
      expect(omitKeys(tail, ['id'])).toEqual(omitKeys(expectedTail, ['id']));
      expect(splitSections(Buffer.concat(saved.history))).toEqual(splitSections(stored.history));
    }
  });

  test('terminal modes', () => {
    const { screen, history } = fixture.readScreen(fixture.findPanes('screen')[0].terminal_id);
    const terminal = createTestTerminal();
    terminal.emulator.restore(screen, history);
    expect(terminal.emulator.modes).toEqual({
      alternateScreen: true,
      applicationCursor: true,
      applicationKeypad: true,
      bracketedPaste: true,
      focusEvents: true,
      mouseTracking: 'drag',
      mouseEncoding: 'sgr',
      // The stored flags are 3, but flag 2 is no longer granted.
      kittyFlags: 1,
      modifyOtherKeys: 2,
    });
    expect(terminal.emulator.title).toBe('Editor');
    expect(terminal.emulator.screen).toMatchObject({ alternateScreen: true, progress: '4;1;50' });
    expect(terminal.emulator.captureState().cursor).toMatchObject({ x: 15, y: 4, visible: false, shape: 5 });
    expect(terminal.getScreenRows().slice(0, 5)).toEqual(['red 漢字 e\u0301 link', '', '', '', '      alternate']);
    expect(terminal.sendQuery('\x1b8\x1b[6n')).toBe('\x1b[3;4R');
    expect(terminal.sendQuery('\x1b[?1049l\x1b[?u')).toBe('\x1b[?1u');
  });

  test('the dirty flag file', () => {
    const path = join(createScratchDirectory(), 'marks');
    cpSync(fixture.getPath('session/marks'), path);
    const stored = readFileSync(path);
    const { previous } = new DirtyFlagFile(path);
    expect(previous).toMatchObject({ lastEvent: fixture.expected.snapshot.seq, isStateStale: false });
    const copy = new DirtyFlagFile(`${path}.new`);
    copy.setLastEvent(previous.lastEvent);
    copy.setStateStale(previous.isStateStale);
    for (let fd = 0; fd < stored.length - 16; fd++) copy.setUnsavedOutput(fd, previous.hadUnsavedOutput(fd));
    expect(readFileSync(`${path}.new`)).toEqual(stored);
  });

  test("the holder's environment", () => {
    const { environment } = fixture.holder;
    stubEnvironment(environment);
    const { key, socketFd, terminals, holderPid, upgradeFailed } = takeInheritedState(throwProblem);
    const { COVEY_HOLDING, COVEY_HOLDING_PID, ...handles } = environment;
    expect({ holderPid, upgradeFailed }).toEqual({ holderPid: Number(COVEY_HOLDING_PID), upgradeFailed: false });
    expect(stringifyJson(HolderStateSchema, { version: HOLDER_VERSION, key, socketFd })).toBe(COVEY_HOLDING);
    const encoded = Object.entries(terminals).map(([id, handle]) => [
      `COVEY_HOLDING_${id}`,
      stringifyJson(PtyHandleSchema, handle),
    ]);
    expect(Object.fromEntries(encoded)).toEqual(handles);
  });

  test.runIf(process.platform === 'linux')(
    'claims have the same format, and those of exited processes are invalid',
    () => {
      const directory = createScratchDirectory();
      recordClaim(join(directory, 'own'), process.pid);
      const normalizeClaim = (claim) => claim.replace(/ \d+ \d+\.[0-9a-f]{8}$/, ' PID TICKS.BOOT');
      expect(Object.keys(fixture.holder.claims).sort()).toEqual(['holder', 'lock.1']);
      for (const [name, claim] of Object.entries(fixture.holder.claims)) {
        expect(normalizeClaim(readlinkSync(join(directory, 'own')))).toBe(normalizeClaim(claim));
        symlinkSync(claim, join(directory, name));
        expect(readClaimOwner(join(directory, name))).toBeUndefined();
      }
    },
  );

  test('audit logs, byte for byte', () => {
    for (const line of readLines('audit.jsonl')) {
      expect(stringifyJson(AuditLineSchema, parseJson(AuditLineSchema, line, 'audit'))).toBe(line);
    }
  });

  const readLines = (name) => fixture.readText(name).trim().split('\n');
  const listQueueFiles = (file) =>
    Object.keys(fixture.expected.queues).map((name) => `queue/.covey-queue/${name}/${file}`);
  test.each([
    ['queue journals', LineSchema, listQueueFiles('journal.jsonl').flatMap(readLines)],
    ['queue flags', FlagsSchema, listQueueFiles('flags.json').map(fixture.readText)],
    ['the plugin registry', RegistrySchema, [fixture.readText('plugins.json')]],
    ['tmux state', StateSchema, fixture.findNotes('tmux:').map(({ value }) => value)],
    ['tmux buffers', BuffersSchema, fixture.findNotes('buffers-of-').map(({ value }) => value)],
  ])('%s', (name, schema, documents) => {
    expect(documents).not.toEqual([]);
    for (const json of documents) {
      expect(JSON.parse(stringifyJson(schema, parseJson(schema, json, name)))).toEqual(JSON.parse(json));
    }
  });
});
