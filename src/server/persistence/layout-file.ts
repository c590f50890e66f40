/** Reads and writes the layout file, which is restored after a reboot. The last valid layout is never overwritten. */

import { existsSync, linkSync, mkdirSync, renameSync, rmSync, statSync, utimesSync } from 'node:fs';
import { open } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { crc32 } from 'node:zlib';
import * as s from '../../base/schema.ts';
import { ignoreMissingPath, listDirectory, readTextIfPresent, writeFileAtomically } from '../../host/fs/files.ts';
import type { SessionFiles } from '../../host/session/files.ts';
import { maskDamagedLayout } from './damaged-layout.ts';
import { type Records, StoredRecords } from './record-types.ts';
import type { Problems, SessionStorage } from './storage.ts';

const VERSION = 1;

export const serialiseLayout = (records: string): string =>
  `{"version":${VERSION},"checksum":${crc32(records)},"records":${records}}\n`;

export const LayoutSchema = s.object<{ version: number; checksum?: number; records?: Records }>({
  version: ['version', s.number],
  // Optional, so that the version of a file with other keys can still be read.
  checksum: ['checksum', s.withFallback(s.optionalNumber, undefined)],
  records: ['records', s.withFallback(s.optional(s.opaqueObject), undefined)],
});

function parseLayout(path: string, text: string): StoredRecords | undefined {
  const loadProblems: string[] = [];
  let saved: ReturnType<typeof LayoutSchema.decode>;
  try {
    saved = s.parseJson(LayoutSchema, text.trim(), basename(path), (problem) => loadProblems.push(problem));
  } catch {
    return undefined;
  }
  const { version, checksum, records } = saved;
  if (version > VERSION) {
    const hint = 'Upgrade covey, or move the file to start with an empty layout';
    throw new Error(`${path} is of version ${version}, from a newer covey; this one reads version ${VERSION}. ${hint}`);
  }
  const isIntact = version === VERSION && records && checksum === crc32(JSON.stringify(records));
  return isIntact ? new StoredRecords(path, records, loadProblems) : undefined;
}

/**
 * If the layout file is missing or corrupt, reports it and falls back to the newest valid backup. Throws if the file is
 * unreadable or has a newer version.
 */
export function readLayout(files: SessionFiles, problems: Problems): StoredRecords {
  const { layout } = files;
  const text = readTextIfPresent(layout);
  const records = text === undefined ? undefined : parseLayout(layout, text);
  if (records) return records;
  const backup = listLayoutBackups(files)
    .toSorted((a, b) => statSync(b).mtimeMs - statSync(a).mtimeMs)
    .values()
    .map(readLayoutIfValid)
    .find((candidate) => candidate !== undefined);
  const damagedPath = `${layout}.damaged-${Date.now()}`;
  if (text !== undefined) renameSync(layout, damagedPath);
  const cause = text === undefined ? 'was missing' : `was damaged and was renamed to ${damagedPath}`;
  const outcome = backup ? `the backup ${backup.path} was restored` : 'no layout was restored';
  if (backup || text !== undefined) problems.report('damaged', `the saved layout ${cause}; ${outcome}`);
  return backup ?? new StoredRecords(layout, {});
}

/** `layoutBeforeExits` is written only by 0.1.0. */
export const listLayoutBackups = ({ previousLayout, layoutBeforeExits, generations }: SessionFiles): string[] =>
  [previousLayout, layoutBeforeExits, ...listPaths(generations)].filter(existsSync);

/** Returns undefined if the file is missing, corrupt or of another version. */
export function readLayoutIfValid(path: string): StoredRecords | undefined {
  try {
    return parseLayout(path, readTextIfPresent(path) ?? '');
  } catch {
    return undefined;
  }
}

const listPaths = (directory: string): string[] => listDirectory(directory).map((name) => join(directory, name));

/**
 * Replaces the records of every layout file, backup and generation with the result of `rewrite`. A file whose records
 * do not change is not written. A file that cannot be parsed is masked instead.
 */
export function rewriteLayoutFiles(files: SessionFiles, rewrite: (records: Records) => Records): void {
  const paths = [files.directory, files.unreadable]
    .flatMap(listPaths)
    .filter((path) => /^(\d+-)*(layout\.|\d+\.json$)/.test(basename(path)));
  for (const path of [...paths, ...listPaths(files.generations)]) {
    const records = readLayoutIfValid(path)?.records;
    if (!records) {
      maskDamagedLayout(path);
      continue;
    }
    const [oldJson, newJson] = [JSON.stringify(records), JSON.stringify(rewrite(records))];
    if (newJson === oldJson) continue;
    // Backups are ordered by modification time.
    const { atime, mtime } = statSync(path);
    writeFileAtomically(path, serialiseLayout(newJson));
    utimesSync(path, atime, mtime);
  }
}

/** Replaces the backup atomically, so that a crash cannot leave none. */
export function backUpFile(path: string, backupPath: string): void {
  const temporaryPath = `${backupPath}.new`;
  rmSync(temporaryPath, { force: true });
  try {
    ignoreMissingPath(() => {
      linkSync(path, temporaryPath);
      renameSync(temporaryPath, backupPath);
    });
  } catch {
    // Some file systems have no hard links.
    writeFileAtomically(backupPath, readTextIfPresent(path) ?? '');
  }
  // rename(2) does nothing if both paths are links to the same file.
  rmSync(temporaryPath, { force: true });
}

/** Also writes the backup, because this layout may be the last one. */
export function writeLayoutSync({ layout, previousLayout }: SessionFiles, records: string): void {
  writeFileAtomically(layout, serialiseLayout(records));
  writeFileAtomically(previousLayout, serialiseLayout(records), { flush: false });
}

/** Writes and syncs a temporary file asynchronously. Returns a function that renames it to `layout`. */
export async function prepareLayoutWrite(
  { layout, previousLayout }: SessionFiles,
  records: string,
): Promise<() => void> {
  const temporaryPath = `${layout}.new`;
  const file = await open(temporaryPath, 'w', 0o600);
  try {
    await file.writeFile(serialiseLayout(records));
    await file.sync();
  } finally {
    await file.close();
  }
  return () => {
    if (existsSync(layout)) backUpFile(layout, previousLayout);
    else writeFileAtomically(previousLayout, serialiseLayout(records), { flush: false });
    renameSync(temporaryPath, layout);
  };
}

const MAX_LISTED_PROBLEMS = 10;

/** Reports `loadProblems` for the file at `path`, and backs the file up before a save replaces it. */
export function reportUnreadable({ files, problems }: SessionStorage, path: string, loadProblems: string[]): void {
  if (loadProblems.length === 0) return;
  const copyPath = join(files.unreadable, `${Date.now()}-${basename(path)}`);
  const isCopied = problems.tryRun(`${path} could not be copied`, () => {
    mkdirSync(files.unreadable, { recursive: true, mode: 0o700 });
    backUpFile(path, copyPath);
  });
  const omittedCount = loadProblems.length - MAX_LISTED_PROBLEMS;
  const problemList =
    loadProblems.slice(0, MAX_LISTED_PROBLEMS).join('; ') + (omittedCount > 0 ? `; and ${omittedCount} more` : '');
  problems.report(
    path,
    `${path} was only partially loaded${isCopied ? ` and was copied to ${copyPath}` : ''}: ${problemList}`,
  );
}
