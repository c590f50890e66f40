/** A profile's XDG_DATA_HOME. It links to the user's data, except to the subdirectories that hold agents' logins. */
import { existsSync, lstatSync, symlinkSync, unlinkSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import type { Catalog } from '../../detect/catalog.ts';
import { listDirectory } from '../../host/fs/files.ts';
import { ensurePrivateDirectory } from '../../host/fs/paths.ts';

export function ensureDataDirectory(directory: string, catalog: Catalog): string {
  const userDirectory = process.env.XDG_DATA_HOME || join(homedir(), '.local/share');
  const privateNames = catalog.manifests.flatMap(({ config_directory }) => config_directory?.data_subdirectory ?? []);
  const existingNames = new Set(listDirectory(ensurePrivateDirectory(directory)));
  for (const name of listDirectory(userDirectory))
    if (!existingNames.has(name) && !privateNames.includes(name))
      symlinkSync(join(userDirectory, name), join(directory, name));
  // A link may predate the manifest that names its subdirectory, and a dangling one would make mkdir fail.
  for (const name of existingNames) {
    const path = join(directory, name);
    const isStale = privateNames.includes(name) || !existsSync(path);
    if (isStale && lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink()) unlinkSync(path);
  }
  return directory;
}
