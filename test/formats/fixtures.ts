import { cpSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { crc32 } from 'node:zlib';
import { EncryptedFile } from '../../src/server/persistence/encrypted-file.ts';
import { deriveScreenKey } from '../../src/server/persistence/screen-store.ts';

const FIXTURES_DIRECTORY = process.env.FORMAT_FIXTURES ?? resolve(import.meta.dirname, '../fixtures/formats');
/** The home directory in which the files were written. */
const FIXTURE_HOME = '/tmp/covey-fixture';

export const RELEASES = readdirSync(FIXTURES_DIRECTORY);

export const parseLines = (text) =>
  text
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));

/** Returns the JSON header and the remaining bytes of each section of a saved terminal. */
export function splitSections(bytes) {
  const sections = [];
  for (let offset = 0; offset < bytes.length; offset += 8 + bytes.readUInt32LE(offset)) {
    const section = bytes.subarray(offset + 8, offset + 8 + bytes.readUInt32LE(offset));
    const headerEnd = section.indexOf('\n');
    sections.push({ header: JSON.parse(section.subarray(0, headerEnd)), body: section.toString('hex', headerEnd) });
  }
  return sections;
}

export function writeLayout(path, records, version = 1) {
  writeFileSync(path, JSON.stringify({ version, checksum: crc32(JSON.stringify(records)), records }));
}

/** Reads the files that `release` wrote, without using the schemas under test. */
export function openFixture(release) {
  const getPath = (name) => join(FIXTURES_DIRECTORY, release, name);
  const readText = (name) => readFileSync(getPath(name), 'utf8');
  const readJson = (name) => JSON.parse(readText(name));
  const holder = readJson('holder.json');
  const { key } = JSON.parse(holder.environment.COVEY_HOLDING);
  const stateChanges = new EncryptedFile(getPath('session/live/state'), key, 0).read().map((json) => JSON.parse(json));
  const { version: _, ...merged } = Object.assign({}, ...stateChanges);
  const stateRecords = Object.fromEntries(Object.entries(merged).filter(([, value]) => value !== null));
  const readScreen = (terminalId) => {
    const records = new EncryptedFile(getPath(`session/screens/${terminalId}`), deriveScreenKey(key), 0).read();
    const getScreenStart = (record) => 4 + record.readUInt32LE();
    return {
      screen: records.at(-1).subarray(getScreenStart(records.at(-1))),
      history: Buffer.concat(records.map((record) => record.subarray(4, getScreenStart(record)))),
    };
  };
  const expected = readJson('expected.json');
  return {
    getPath,
    readText,
    readJson,
    readScreen,
    holder,
    key,
    stateChanges,
    stateRecords,
    expected,
    terminalIds: readdirSync(getPath('session/screens')),
    findNotes: (prefix) => stateRecords['crash/session'].notes.filter((note) => note.key.startsWith(prefix)),
    /** Returns the panes in the workspace with this label. */
    findPanes(label) {
      const { workspace_id } = expected.snapshot.workspaces.find((workspace) => workspace.label === label);
      return expected.snapshot.panes.filter((pane) => pane.workspace_id === workspace_id);
    },
  };
}

export const relocatePaths = (value, home) => JSON.parse(JSON.stringify(value).replaceAll(FIXTURE_HOME, home));

/** Copies the release's session files, with the paths in its layout moved to `home` and `edit` applied to them. */
export function installSession(fixture, home, directory, edit = () => {}) {
  cpSync(fixture.getPath('session'), directory, { recursive: true });
  const records = relocatePaths(fixture.readJson('session/layout.json').records, home);
  edit(records);
  writeLayout(join(directory, 'layout.json'), records);
}
