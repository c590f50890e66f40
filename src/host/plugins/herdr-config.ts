/** The files in Herdr's config format to which plugins write their keys. */
import { appendFileSync, mkdirSync } from 'node:fs';
import { dirname } from 'node:path';
import { readTextIfPresent } from '../fs/files.ts';
import { getHerdrConfigPath, getHerdrDefaultConfigPath } from '../fs/paths.ts';

/** Creates the file that `HERDR_CONFIG_PATH` names for plugins, many of which require it to exist. */
export function ensureHerdrConfig(): string {
  const path = getHerdrConfigPath();
  try {
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    appendFileSync(path, '', { mode: 0o600 });
  } catch {
    // A read-only config directory must not prevent a plugin from running.
  }
  return path;
}

const listFullyAppliedPaths = (): string[] => [
  ...new Set([getHerdrConfigPath(), process.env.HERDR_CONFIG_PATH || getHerdrConfigPath()]),
];

export const listHerdrConfigPaths = (): string[] => [
  ...new Set([...listFullyAppliedPaths(), getHerdrDefaultConfigPath()]),
];

/**
 * Some plugins ignore `HERDR_CONFIG_PATH` and write to Herdr's default file. The rest of that file configures a real
 * Herdr, so it is limited to the `pluginIds` that are enabled in covey.
 */
export async function readHerdrConfigFiles(): Promise<{ path: string; text: string; pluginIds?: string[] }[]> {
  const files = [];
  for (const path of listHerdrConfigPaths()) {
    const text = readTextIfPresent(path);
    if (!text) continue;
    if (listFullyAppliedPaths().includes(path)) files.push({ path, text });
    else if (text.includes('plugin_action')) {
      const plugins = (await import('./registry.ts')).readPlugins().filter(({ enabled }) => enabled);
      if (plugins.length > 0) files.push({ path, text, pluginIds: plugins.map(({ plugin_id }) => plugin_id) });
    }
  }
  return files;
}
