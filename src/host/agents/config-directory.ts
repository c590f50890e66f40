import { homedir } from 'node:os';
import { join } from 'node:path';

/** Resolves a manifest's `config_directory`. Without one, the agent's files are relative to the home directory. */
export function resolveConfigDirectory({ path = '.', variable }: { path?: string; variable?: string } = {}): string {
  return (variable && process.env[variable]) || join(homedir(), path);
}
