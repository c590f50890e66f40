/** A snapshot of the running build that survives a reinstall, so that the holder can start it. */
import { copyFileSync, existsSync, linkSync, mkdirSync, readdirSync, rmSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { listDirectory, readTextIfPresent, writeFileAtomically } from '../../host/fs/files.ts';
import { buildDirectory, setBuildDirectory } from '../../host/fs/paths.ts';
import { findNativePtyPath, NATIVE_BINDING_FILE_NAME } from '../../host/pty/native.ts';

const ENTRY_FILE_NAME = 'covey-server.cjs';
const SOURCES_FILE_NAME = 'sources.json';
/** The function of the server bundle that `ENTRY` calls. */
export const SERVER_EXPORT = 'runServer';
/** Prefixes of the bundles that only clients load, which a snapshot omits. */
export const CLIENT_BUNDLE_PREFIXES = ['cli-', 'tui-', 'mcp-'];

/** Build files are replaced and never modified in place, so a hard link is equivalent to a copy. */
function linkOrCopyFile(sourcePath: string, targetPath: string): void {
  mkdirSync(dirname(targetPath), { recursive: true, mode: 0o700 });
  try {
    linkSync(sourcePath, targetPath);
  } catch {
    copyFileSync(sourcePath, targetPath);
  }
}

/** The origin of a snapshot's files. Only the build that wrote it reads it. */
interface SnapshotSources {
  version: 1;
  files: { name: string; path: string; mtimeMs: number }[];
  entryScript: string;
}

let sources: SnapshotSources | undefined;

function writeMissingFiles(directory: string, snapshotSources: SnapshotSources): void {
  for (const { name, path, mtimeMs } of snapshotSources.files) {
    if (existsSync(join(directory, name))) continue;
    if (statSync(path, { throwIfNoEntry: false })?.mtimeMs !== mtimeMs)
      throw new Error(`${path} has changed since this server's build was copied; run \`covey server restart\``);
    linkOrCopyFile(path, join(directory, name));
  }
  const texts = {
    [SOURCES_FILE_NAME]: JSON.stringify(snapshotSources),
    [ENTRY_FILE_NAME]: snapshotSources.entryScript,
  };
  for (const [name, text] of Object.entries(texts))
    if (!existsSync(join(directory, name))) writeFileAtomically(join(directory, name), text, { flush: false });
}

/** Returns the path of a script that calls `runServer` of `bundle` with `options`. */
export function snapshotBuild(buildsDirectory: string, bundle: string, options: object): string {
  if (dirname(buildDirectory) === buildsDirectory) return join(buildDirectory, ENTRY_FILE_NAME);
  const snapshotDirectory = join(buildsDirectory, String(Date.now()));
  const files = readdirSync(buildDirectory, { recursive: true, encoding: 'utf8' })
    .filter((name) => !CLIENT_BUNDLE_PREFIXES.some((prefix) => name.startsWith(prefix)))
    .map((name) => ({ name, path: join(buildDirectory, name) }))
    .concat({ name: NATIVE_BINDING_FILE_NAME, path: findNativePtyPath() })
    .flatMap((file) => {
      const stats = statSync(file.path);
      return stats.isFile() ? { ...file, mtimeMs: stats.mtimeMs } : [];
    });
  const entryScript = `require(${JSON.stringify(`./${bundle}`)}).${SERVER_EXPORT}(${JSON.stringify(options)});\n`;
  writeMissingFiles(snapshotDirectory, { version: 1, files, entryScript });
  setBuildDirectory(snapshotDirectory);
  return join(snapshotDirectory, ENTRY_FILE_NAME);
}

/** Recreates the deleted files of the running snapshot. The first call reads their origin. */
export function repairSnapshot(): void {
  sources ??= JSON.parse(readTextIfPresent(join(buildDirectory, SOURCES_FILE_NAME)) ?? 'null');
  if (sources) writeMissingFiles(buildDirectory, sources);
}

/** Deletes every snapshot except the running one. Call it only when no holder refers to the others. */
export function deleteOtherSnapshots(buildsDirectory: string): void {
  if (!existsSync(join(buildDirectory, ENTRY_FILE_NAME))) return;
  for (const path of listDirectory(buildsDirectory).map((name) => join(buildsDirectory, name))) {
    if (path !== buildDirectory) rmSync(path, { recursive: true, force: true });
  }
}
