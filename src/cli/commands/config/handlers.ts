import { readFileSync } from 'node:fs';
import * as z from 'zod';
import { toSingleLine } from '../../../base/text.ts';
import { parseToml } from '../../../base/toml.ts';
import { formatDefaultConfig } from '../../../config/default-file.ts';
import { applyHerdrKeys, readHerdrKeys } from '../../../config/herdr-keys.ts';
import { mergeKeys } from '../../../config/key-import.ts';
import { INEFFECTIVE_KEY_SETTINGS } from '../../../config/keys.ts';
import { parseConfig } from '../../../config/options.ts';
import { readTextIfPresent } from '../../../host/fs/files.ts';
import { getConfigPath, getHerdrConfigPath } from '../../../host/fs/paths.ts';
import { readHerdrConfigFiles } from '../../../host/plugins/herdr-config.ts';
import type { Invocation } from '../../invocation.ts';
import { print } from '../../output/print.ts';

/** Plugins check their edit of Herdr's config with `herdr config check`, often on a copy. */
function checkHerdrConfig(path: string, text: string): string[] {
  const { settings, skipped } = readHerdrKeys(path, text);
  const [invalidSetting] = mergeKeys({}, settings).skipped;
  if (invalidSetting) throw new Error(`${invalidSetting.source}: ${invalidSetting.reason}`);
  return skipped.map(({ source, reason }) => `${source}: ${reason}`);
}

async function checkConfig(path: string, text: string): Promise<string[]> {
  parseConfig(path, text);
  const herdrFiles = path === getConfigPath() ? await readHerdrConfigFiles() : [];
  const { keys = {} } = parseToml(path, text, z.object({ keys: z.looseObject({}).optional() }));
  return [
    ...INEFFECTIVE_KEY_SETTINGS.filter((name) => keys[name]).map(
      (name) => `${path}: keys.${name}: covey has no such action`,
    ),
    ...applyHerdrKeys(path, text, herdrFiles).problems,
  ];
}

export async function runConfigCheck(invocation: Invocation<{ file?: string }>): Promise<void> {
  const { file } = invocation.values;
  const { asHerdr } = invocation.program;
  const path = file ?? (asHerdr ? process.env.HERDR_CONFIG_PATH || getHerdrConfigPath() : getConfigPath());
  const text = file ? readFileSync(file, 'utf8') : (readTextIfPresent(path) ?? '');
  const ignored = asHerdr ? checkHerdrConfig(path, text) : await checkConfig(path, text);
  // Herdr's plugins compare the whole output with `config: ok`.
  for (const message of ignored) process.stderr.write(`no effect: ${toSingleLine(message, 500)}\n`);
  invocation.printTextOrJson('config: ok', { ok: true, path });
}

export const runConfigDefault = async (): Promise<void> => print(formatDefaultConfig());
