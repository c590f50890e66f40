/** Option lookup. An array option is stored as one `name[index]` key for each item. */
import { TmuxCommandError } from './arguments.ts';
import { ARRAY_SEPARATORS, DEFAULT_ARRAY_ITEMS, DEFAULT_OPTIONS, OPTION_CHOICES } from './default-options.ts';
import { findHookLevel, HOOK_NAMES } from './hook-names.ts';
import type { Options, Pane, SessionState, State } from './model.ts';

export type Level = keyof typeof DEFAULT_OPTIONS;

const LEVELS = ['server', 'session', 'window'] as const;

export const getBaseName = (name: string): string => name.replace(/\[\d+\]$/, '');

export const findOptionLevel = (name: string): Level | undefined =>
  LEVELS.find((level) => Object.hasOwn(DEFAULT_OPTIONS[level], getBaseName(name))) ?? findHookLevel(getBaseName(name));

export const isArrayOption = (name: string): boolean => ARRAY_SEPARATORS.has(name) || findHookLevel(name) !== undefined;

/** Expands a unique prefix, and accepts American spellings. */
export function resolveOptionName(typedName: string): string {
  if (typedName.startsWith('@') || findOptionLevel(typedName)) return typedName;
  const prefix = getBaseName(typedName).replace('color', 'colour');
  const allNames = [...LEVELS.flatMap((level) => Object.keys(DEFAULT_OPTIONS[level])), ...HOOK_NAMES];
  const [name, otherName] = allNames.filter((candidate) => candidate.startsWith(prefix));
  if (!name || otherName) throw new TmuxCommandError(`${name ? 'ambiguous' : 'invalid'} option: ${typedName}`);
  return name + typedName.slice(getBaseName(typedName).length);
}

/** Returns the items in index order, or undefined if `options` does not define the array. */
export function readArray(options: Options | undefined, name: string): Map<number, string> | undefined {
  if (!options) return undefined;
  const items = Object.entries(options).flatMap(([key, value]): [number, string][] =>
    key.startsWith(`${name}[`) ? [[Number(key.slice(name.length + 1, -1)), value]] : [],
  );
  // The key without an index marks an empty array. 0.1.0 stored the whole value in it.
  if (items.length === 0 && options[name]) items.push([0, options[name]]);
  return items.length > 0 || name in options ? new Map(items.sort(([a], [b]) => a - b)) : undefined;
}

/** Removes the array if `items` is undefined. */
export function writeArray(options: Options, name: string, items: Map<number, string> | undefined): void {
  for (const key of Object.keys(options)) if (getBaseName(key) === name) delete options[key];
  if (items) options[name] = '';
  for (const [index, value] of items ?? []) options[`${name}[${index}]`] = value;
}

export const readGlobalArray = (state: State, name: string): Map<number, string> =>
  readArray(state.options[findOptionLevel(name) as Level], name) ?? new Map(DEFAULT_ARRAY_ITEMS[name]?.entries());

export function getDefaultValue(name: string): string | undefined {
  const level = findOptionLevel(name);
  return name === 'default-shell' ? (process.env.SHELL ?? '/bin/sh') : level && DEFAULT_OPTIONS[level][name];
}

/** Returns the options that apply to `pane`, highest precedence first. */
const listOptionLayers = ({ options }: State, pane: Pane | undefined): (Options | undefined)[] => [
  options.server,
  pane?.state.options,
  pane?.window.state.options,
  options.window,
  pane?.window.session.state.options,
  options.session,
];

export const getArrayItems = (state: State, pane: Pane | undefined, name: string): Map<number, string> =>
  listOptionLayers(state, pane)
    .values()
    .map((options) => readArray(options, name))
    .find(Boolean) ?? readGlobalArray(state, name);

/** Returns the effective value of option `name` for `pane`. */
export function getOptionValue(state: State, pane: Pane | undefined, name: string): string | undefined {
  if (!findOptionLevel(name) && !name.startsWith('@')) return undefined;
  const baseName = getBaseName(name);
  if (isArrayOption(baseName))
    return getArrayItems(state, pane, baseName).get(Number.parseInt(name.slice(baseName.length + 1), 10)) ?? '';
  return (
    listOptionLayers(state, pane).find((options) => options?.[name] !== undefined)?.[name] ?? getDefaultValue(name)
  );
}

export const getSessionOption = (state: State, session: SessionState, name: string): string | undefined =>
  session.options[name] ?? state.options.session[name];

export const isBooleanOption = (name: string): boolean =>
  /^(on|off)$/.test(getDefaultValue(name) ?? '') && !OPTION_CHOICES.has(name);
