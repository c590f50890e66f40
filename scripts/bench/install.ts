import { execFileSync } from 'node:child_process';
import { cpSync, existsSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { files } from '../../package.json';

export const repositoryRoot = join(__dirname, '../..');

/**
 * Copies the package to `directory` in npm's installed layout, since a checkout checks for changed sources before every
 * command.
 */
export function installCovey(directory: string): string {
  for (const path of [...files, 'package.json'].filter((path) => existsSync(join(repositoryRoot, path)))) {
    cpSync(join(repositoryRoot, path), join(directory, path), { recursive: true });
  }
  symlinkSync(join(repositoryRoot, 'node_modules'), join(directory, 'node_modules'));
  const launcher = join(directory, 'bin/covey');
  execFileSync(process.execPath, [launcher, '--version']);
  return launcher;
}
