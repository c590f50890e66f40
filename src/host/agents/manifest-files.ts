import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { getErrorMessage } from '../../base/text.ts';
import type { ManifestFile } from '../../protocol/manifest-file.ts';
import { listDirectory } from '../fs/files.ts';
import { buildDirectory, getManifestDirectory } from '../fs/paths.ts';

const MAX_MANIFEST_BYTES = 1024 * 1024;

export function readManifestFile(path: string, builtIn = false): ManifestFile {
  try {
    const stats = statSync(path);
    if (!stats.isFile()) throw new Error('not a file');
    if (stats.size > MAX_MANIFEST_BYTES) throw new Error('the file is larger than 1 MiB');
    return { path, builtIn, text: readFileSync(path, 'utf8') };
  } catch (error) {
    return { path, builtIn, text: '', error: getErrorMessage(error) };
  }
}

export function readManifestDirectory(directory: string, builtIn: boolean): ManifestFile[] {
  try {
    // Names that start with a dot are editors' lock and swap files.
    const names = listDirectory(directory).filter((name) => /^[^.].*\.toml$/i.test(name));
    return names.sort().map((name) => readManifestFile(join(directory, name), builtIn));
  } catch (error) {
    return [{ path: directory, builtIn, text: '', error: getErrorMessage(error) }];
  }
}

export const readBuiltInManifests = (): ManifestFile[] =>
  readManifestDirectory(join(buildDirectory, 'manifests'), true);

export const readManifestFiles = (): ManifestFile[] => [
  ...readBuiltInManifests(),
  ...readManifestDirectory(getManifestDirectory(), false),
];

/** Whether one of the user's manifests may set `key`. If none does, the built-in values apply without parsing. */
export const mayUserManifestSet = (key: string): boolean =>
  readManifestDirectory(getManifestDirectory(), false).some(({ text }) => text.includes(key));
