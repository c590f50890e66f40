/** Installs agents into the cache directory. */
import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempDisposableSync, renameSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import type { Agent, Named } from './types.ts';

export const CACHE_DIRECTORY = resolve(process.env.AGENT_LAB_CACHE || join(tmpdir(), 'agent-lab'));

export function installPackage(directory: string, specifier: string): void {
  // An install script could start the agent while the network is reachable.
  const flags = ['--ignore-scripts', '--no-audit', '--no-fund', '--loglevel=error'];
  execFileSync('npm', ['install', '--prefix', directory, ...flags, specifier], { stdio: ['ignore', 2, 2] });
}

/** Returns the install directory. It is created by a rename, so concurrent calls never see a partial install. */
export function installAgent(agent: Named<Agent>): string {
  if (agent.installWithoutNpm) return agent.installWithoutNpm(CACHE_DIRECTORY);
  const directory = join(CACHE_DIRECTORY, 'packages', `${agent.name}@${agent.version}`);
  if (existsSync(directory)) return directory;

  const specifier = `${agent.package}@${agent.version}`;
  console.error(`lab: installing ${specifier} into ${directory}`);
  mkdirSync(dirname(directory), { recursive: true });
  using staging = mkdtempDisposableSync(`${directory}.partial-`);
  installPackage(staging.path, specifier);
  agent.completeInstall?.(staging.path);
  try {
    renameSync(staging.path, directory);
  } catch (error) {
    // ENOTEMPTY: a concurrent install finished first.
    if ((error as NodeJS.ErrnoException).code !== 'ENOTEMPTY') throw error;
  }
  return directory;
}
