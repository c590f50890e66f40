/** Options and partial declarations that several command groups share. */
import {
  type Command,
  type CommandPatch,
  createSwitch,
  createUsageError,
  type Option,
  type Options,
  type Values,
} from '../command.ts';

export const TARGET_OPTION: Option = { required: true, help: "A pane id, a terminal id or an agent's name." };

export const READ_ONLY_OPTION = createSwitch('Watch without being able to type or change anything.');

const IGNORED_OPTION = createSwitch("Accepted for Herdr's scripts; has no effect.");

export const TAKEOVER_OPTIONS: Options = { takeover: IGNORED_OPTION };

export const OUTPUT_WAIT_EXTRAS: Options = { raw: IGNORED_OPTION };

/** Returns the one key of `keys` that is set in `values`. Throws a usage error unless exactly one is set. */
export function requireOneOption(values: Values, keys: string[], usage: string): string {
  const [selectedKey, ...otherKeys] = keys.filter((key) => values[key] !== undefined && values[key] !== false);
  if (!selectedKey || otherKeys.length > 0) throw createUsageError(`specify exactly one of ${usage}`);
  return selectedKey;
}

export const readPatch: CommandPatch = {
  options: { ansi: createSwitch('The same as --format ansi.'), raw: createSwitch('The same as --format ansi.') },
  toRequest: ({ ansi, raw, ...params }) => ({ params: ansi || raw ? { ...params, format: 'ansi' } : params }),
};

export const createRenamePatch = (key: string): CommandPatch => ({
  options: { clear: createSwitch(`Remove the ${key}.`) },
  toRequest(values) {
    requireOneOption(values, [key, 'clear'], `${key.toUpperCase()} and --clear`);
    return { params: values };
  },
});

export const reportMetadataPatch: CommandPatch = {
  options: {
    tokens: { type: 'pairs', flag: 'token', help: 'A text to show.' },
    clear_token: { list: true, help: 'A token to delete.' },
  },
  toRequest({ clear_token, tokens, ...params }) {
    const clearedTokens = Object.fromEntries(((clear_token as string[] | undefined) ?? []).map((name) => [name, null]));
    return { params: { ...params, tokens: { ...clearedTokens, ...(tokens as object) } } };
  },
};

export const createPaneAttachCommand = (name: string, summary: string): Command => ({
  name,
  summary,
  positional: ['target'],
  options: { target: TARGET_OPTION, read_only: READ_ONLY_OPTION, ...TAKEOVER_OPTIONS },
  load: () => import('./attach/run.ts'),
});

export const STOP_OPTIONS = { yes: createSwitch('Do not ask on a terminal before interrupting agents.') };
