/** Reads the keys of Herdr's `config.toml`. */
import * as z from 'zod';
import { getErrorMessage } from '../base/text.ts';
import { parseToml } from '../base/toml.ts';
import { ACTIONS, isIndexedAction } from './bindings.ts';
import { type KeyImport, type KeySetting, mergeKeys, readKeysTable, type SkippedSetting } from './key-import.ts';
import { INEFFECTIVE_KEY_SETTINGS, type Keys, KeysSection, normaliseKeysTable } from './keys.ts';

const HerdrConfig = z.looseObject({
  keys: z.looseObject({ command: z.array(z.looseObject({})).default([]) }).prefault({}),
});
const COMMAND_FIELDS = ['key', 'type', 'command', 'description', 'width', 'height'];

/** In Herdr a digit selects the item with that number, wherever the key is in its list. */
const toDigitRange = (key: unknown): unknown =>
  typeof key === 'string' ? key.replace(/(?<=^|\+)[1-9]$/, '$&..$&') : key;

/** Throws `path:line: cause` if `text` is not TOML. */
export function readHerdrKeys(path: string, text: string): KeyImport {
  const { keys, ...otherSections } = parseToml(path, text, HerdrConfig);
  const { command: commands, ...namedKeys } = keys;
  const settings: KeySetting[] = [];
  const skipped: SkippedSetting[] = [];
  const skip = (name: string, reason: string): void => void skipped.push({ source: `${path}: ${name}`, reason });
  for (const name of INEFFECTIVE_KEY_SETTINGS) if (namedKeys[name]) skip(`keys.${name}`, 'covey has no such action');
  for (const [name, value] of Object.entries(normaliseKeysTable(namedKeys) as object)) {
    const source = `${path}: keys.${name}`;
    if (isIndexedAction(name))
      settings.push({ source, name, value: Array.isArray(value) ? value.map(toDigitRange) : toDigitRange(value) });
    else if (name === 'prefix' || Object.hasOwn(ACTIONS, name)) settings.push({ source, name, value });
    else skip(`keys.${name}`, 'covey has no such action');
  }
  for (const [index, command] of commands.entries()) {
    const name = `keys.command[${index + 1}]`;
    const fields = Object.entries(command).filter(([field]) => COMMAND_FIELDS.includes(field));
    settings.push({ source: `${path}: ${name}`, name: 'command', value: Object.fromEntries(fields) });
    for (const field of Object.keys(command))
      if (!COMMAND_FIELDS.includes(field)) skip(`${name}.${field}`, 'covey has no such field');
  }
  for (const name of Object.keys(otherSections)) skip(name, 'not a key setting');
  return { settings, skipped };
}

export interface HerdrConfigFile {
  path: string;
  text: string;
  /** If set, only the keys that run an action of one of these plugins apply. */
  pluginIds?: string[];
}

function isPluginKey({ name, value }: KeySetting, pluginIds: string[]): boolean {
  const { type, command } = value as Record<string, unknown>;
  return name === 'command' && type === 'plugin_action' && pluginIds.some((id) => String(command).startsWith(`${id}.`));
}

/** Adds the keys of `files` to those of covey's valid config, which take precedence. */
export function applyHerdrKeys(
  configPath: string,
  configText: string,
  files: HerdrConfigFile[],
): { keys: Keys; problems: string[] } {
  let table = readKeysTable(configPath, configText);
  const problems: string[] = [];
  for (const { path, text, pluginIds } of files) {
    try {
      const { settings } = readHerdrKeys(path, text);
      const merged = mergeKeys(
        table,
        pluginIds ? settings.filter((setting) => isPluginKey(setting, pluginIds)) : settings,
      );
      table = merged.table;
      problems.push(...merged.skipped.map(({ source, reason }) => `${source}: ${reason}`));
    } catch (error) {
      problems.push(getErrorMessage(error));
    }
  }
  return { keys: KeysSection.parse(table), problems };
}
