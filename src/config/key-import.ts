/** Merges key settings from another program's file into the user's `[keys]` table. */
import { isDeepStrictEqual } from 'node:util';
import * as z from 'zod';
import { parseToml } from '../base/toml.ts';
import { ACTIONS } from './bindings.ts';
import { KeysSection, normaliseKeysTable } from './keys.ts';

export interface KeySetting {
  /** Where the setting comes from, for messages. */
  source: string;
  /** A key of `[keys]`. For `command`, `value` is one block. */
  name: string;
  value: unknown;
}

export interface SkippedSetting {
  source: string;
  reason: string;
}

export interface KeyImport {
  settings: KeySetting[];
  skipped: SkippedSetting[];
}

type Table = Record<string, unknown>;

const MAX_SETTING_COUNT = 500;

/** Returns the file's `[keys]` table as written, without defaults. */
export const readKeysTable = (path: string, text: string): Table =>
  normaliseKeysTable(parseToml(path, text, z.object({ keys: z.looseObject({}).default({}) })).keys) as Table;

const listCommands = ({ command = [] }: Table): unknown[] => command as unknown[];

/** Returns the merged `table` and the `additions` to `existingTable`, none of whose settings is changed. */
export function mergeKeys(
  existingTable: Table,
  settings: KeySetting[],
): { table: Table; additions: Table; skipped: SkippedSetting[] } {
  if (settings.length > MAX_SETTING_COUNT) throw new Error(`the file has more than ${MAX_SETTING_COUNT} key settings`);
  const table = { ...existingTable };
  const additions: Table = {};
  const skipped: SkippedSetting[] = [];
  const trySet = (source: string, name: string, value: unknown): boolean => {
    const issue = KeysSection.safeParse({ ...table, [name]: value }).error?.issues[0];
    if (!issue) table[name] = value;
    else {
      // A conflict is reported at the later of two bindings, which may be the existing one.
      const isOwnIssue = issue.path[0] === name;
      const field = issue.code === 'custom' ? '' : `${String(issue.path.at(-1))}: `;
      skipped.push({
        source,
        reason: isOwnIssue
          ? field + issue.message
          : issue.message.replace(/keys\.\w+$/, `keys.${String(issue.path[0])}`),
      });
    }
    return !issue;
  };
  const getPriority = ({ name }: KeySetting): number => (name === 'prefix' ? 0 : name === 'command' ? 2 : 1);
  for (const { source, name, value } of settings.toSorted((a, b) => getPriority(a) - getPriority(b))) {
    if (name === 'command') {
      if (listCommands(table).some((command) => isDeepStrictEqual({ ...(command as Table) }, { ...(value as Table) })))
        continue;
      if (trySet(source, name, [...listCommands(table), value])) additions[name] = [...listCommands(additions), value];
    } else if (Object.hasOwn(table, name)) {
      if (!isDeepStrictEqual([table[name]].flat(), [value].flat()))
        skipped.push({ source, reason: `keys.${name} is already set to ${JSON.stringify(table[name])}` });
    } else {
      // One unusable key in a list does not discard the others.
      if (Array.isArray(value) && value.length > 0 && name in ACTIONS) {
        for (const key of value) trySet(source, name, [...((table[name] ?? []) as unknown[]), key]);
      } else trySet(source, name, value);
      if (Object.hasOwn(table, name)) additions[name] = table[name];
    }
  }
  return { table, additions, skipped };
}
