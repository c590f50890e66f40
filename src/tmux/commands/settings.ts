/** Commands that set and show options and hooks. */
import { type Arguments, createUnsupportedError, TmuxCommandError } from '../arguments.ts';
import type { Command, Commands, ParsedCommand, ScriptRunner } from '../command.ts';
import { ARRAY_SEPARATORS, DEFAULT_OPTIONS } from '../default-options.ts';
import { findHookLevel, HOOK_NAMES, UNSUPPORTED_HOOK } from '../hook-names.ts';
import type { Options, Window } from '../model.ts';
import { checkOptionSupport, normaliseOptionValue } from '../option-support.ts';
import {
  findOptionLevel,
  getBaseName,
  getDefaultValue,
  isArrayOption,
  type Level,
  readArray,
  readGlobalArray,
  resolveOptionName,
  writeArray,
} from '../options.ts';
import { quoteValue, serializeCommands } from '../quoting.ts';
import { renderFormat } from '../render.ts';
import type { Server } from '../server.ts';
import { requireTarget, tryFindTarget } from '../targets.ts';
import { getWindowName } from '../variables.ts';

/** The window options that a pane can override. */
const PANE_OPTION =
  /^(@|pane-(?!base|border-(status|lines|indicators))|(remain-on-exit|allow|cursor)\b|alternate-screen|scroll-on-clear|synchronize-panes|window-(active-)?style)/;

interface OptionScope {
  level: Level;
  local: Options;
  /** The options that `local` inherits from, nearest first. Empty if `local` is global. */
  parents: Options[];
  window?: Window;
}

/** Returns the scope that the flags and the option's `name` select. */
function selectOptionScope(server: Server, args: Arguments, name: string | undefined): OptionScope {
  const isWindowLevel = args.command.includes('window') || args.has('w') || args.has('p');
  const level = findOptionLevel(name ?? '') ?? (args.has('s') ? 'server' : isWindowLevel ? 'window' : 'session');
  const globalOptions = server.state.options[level];
  if (level === 'server' || args.has('g')) return { level, local: globalOptions, parents: [] };
  const isPaneLevel = level === 'window' && args.has('p') && (name === undefined || PANE_OPTION.test(name));
  const { state, window } = requireTarget(server, args, args.has('p') ? 'pane' : level);
  if (level === 'session') return { level, local: window.session.state.options, parents: [globalOptions] };
  if (isPaneLevel) return { level, local: state.options, parents: [window.state.options, globalOptions] };
  return { level, local: window.state.options, parents: [globalOptions], window };
}

/** Returns undefined for an unknown name with `-q`. */
async function resolveNameArgument(server: Server, args: Arguments): Promise<string | undefined> {
  const typedName = await renderFormat(
    server,
    args.positionals[0] as string,
    tryFindTarget(server, args.get('t'), 'pane'),
  );
  try {
    return resolveOptionName(typedName);
  } catch (error) {
    if (args.has('q')) return undefined;
    throw error;
  }
}

const toArgv = ({ name, args }: ParsedCommand): string[] => [name, ...args.toArgv()];

function setArrayOption(
  server: Server,
  args: Arguments,
  runner: ScriptRunner,
  { local, parents }: OptionScope,
  name: string,
  value: string | undefined,
): void {
  const baseName = getBaseName(name);
  const index = name === baseName ? undefined : Number(name.slice(baseName.length + 1, -1));
  const items =
    (parents.length > 0 ? readArray(local, baseName) : readGlobalArray(server.state, baseName)) ??
    new Map<number, string>();
  if (args.has('u') || args.has('U')) {
    if (index === undefined) writeArray(local, baseName, undefined);
    else if (items.delete(index)) writeArray(local, baseName, items);
    return;
  }
  if (value === undefined) throw new TmuxCommandError('empty value');
  if (UNSUPPORTED_HOOK.test(baseName)) throw createUnsupportedError(`the hook ${baseName}`);
  const separator = ARRAY_SEPARATORS.get(baseName);
  const text = separator ? value : serializeCommands(runner.parseCommands(runner.splitScript(value)).map(toArgv));
  if (index !== undefined) items.set(index, ((separator && args.has('a') && items.get(index)) || '') + text);
  else {
    if (!args.has('a')) items.clear();
    let freeIndex = 0;
    for (const item of (separator ? text.split(separator) : [text]).filter(Boolean)) {
      while (items.has(freeIndex)) freeIndex++;
      items.set(freeIndex, item);
    }
  }
  writeArray(local, baseName, items);
}

/** A tab without a label is named after its program, as a window with `automatic-rename` is. */
async function applyAutomaticRename(server: Server, window: Window): Promise<void> {
  const isAutomatic =
    (window.state.options['automatic-rename'] ?? server.state.options.window['automatic-rename']) !== 'off';
  await server.call('tab.rename', { tab_id: window.tab.tab_id, label: isAutomatic ? '' : getWindowName(window) });
  await server.refresh();
}

async function setOption(server: Server, args: Arguments, runner: ScriptRunner): Promise<void> {
  const name = await resolveNameArgument(server, args);
  if (name === undefined) return;
  const targetPane = tryFindTarget(server, args.get('t'), 'pane');
  if (args.has('R')) return runner.runHook(name, targetPane?.state.id);
  const scope = selectOptionScope(server, args, name);
  const { local, parents, window } = scope;
  const [, rawValue] = args.positionals;
  const value = rawValue && args.has('F') ? await renderFormat(server, rawValue, targetPane) : rawValue;
  const isUnset = args.has('u') || args.has('U');
  const isSet = local[name] !== undefined || (parents.length === 0 && getDefaultValue(name) !== undefined);
  if (args.has('o') && isSet && !isUnset) {
    if (args.has('q')) return;
    throw new TmuxCommandError(`already set: ${name}`);
  }
  if (args.has('U')) for (const { state } of window?.panes ?? []) delete state.options[name];
  if (isArrayOption(getBaseName(name))) return setArrayOption(server, args, runner, scope, name, value);
  if (name !== getBaseName(name)) throw new TmuxCommandError(`not an array: ${name}`);
  if (isUnset) delete local[name];
  else {
    const currentValue = [local, ...parents].find((options) => name in options)?.[name] ?? getDefaultValue(name);
    const prefix = (args.has('a') && (parents.length > 0 ? local[name] : currentValue)) || '';
    const newValue = normaliseOptionValue(name, value, currentValue, prefix);
    checkOptionSupport(name, newValue);
    local[name] = newValue;
  }
  if (name === 'automatic-rename' && window) await applyAutomaticRename(server, window);
}

function formatOption(
  server: Server,
  args: Arguments,
  runner: ScriptRunner,
  { local, parents }: OptionScope,
  name: string,
): string {
  const baseName = getBaseName(name);
  const isGlobal = parents.length === 0;
  const layers = args.has('A') ? [local, ...parents] : [local];
  const hasDefault = isGlobal || args.has('A');
  const source = layers.find((options) =>
    isArrayOption(baseName) ? readArray(options, baseName) : baseName in options,
  );
  const formatLine = (key: string, value: string, shownValue = quoteValue(value)): string =>
    `${args.has('v') ? value : `${key}${isGlobal || source === local ? '' : '*'} ${shownValue}`}\n`;
  if (!isArrayOption(baseName)) {
    const value = source?.[baseName] ?? (hasDefault ? getDefaultValue(baseName) : undefined);
    if (value === undefined && name.startsWith('@') && !args.has('q'))
      throw new TmuxCommandError(`invalid option: ${name}`);
    return value === undefined ? '' : formatLine(name, value);
  }
  if (!source && !hasDefault) return '';
  const items = readArray(source, baseName) ?? readGlobalArray(server.state, baseName);
  const formatItem = (index: number): string => {
    const item = items.get(index) ?? '';
    if (!findHookLevel(baseName)) return formatLine(`${baseName}[${index}]`, item);
    const commands = runner
      .splitScript(item)
      .map((argv) => argv.map(quoteValue).join(' '))
      .join(' ; ');
    return formatLine(`${baseName}[${index}]`, commands, commands);
  };
  if (name !== baseName) return formatItem(Number(name.slice(baseName.length + 1, -1)));
  return items.size === 0 && !args.has('v') ? `${name}\n` : Array.from(items.keys(), formatItem).join('');
}

async function showOptions(server: Server, args: Arguments, runner: ScriptRunner): Promise<void> {
  const isListing = args.positionals.length === 0;
  const name = isListing ? undefined : await resolveNameArgument(server, args);
  if (!isListing && name === undefined) return;
  if (args.has('q') && args.has('t') && !args.has('g') && !tryFindTarget(server, args.get('t'), 'pane')) return;
  const scope = selectOptionScope(server, args, name);
  const isHookListing = args.command === 'show-hooks';
  const userNames = Object.keys(scope.local).filter((key) => key.startsWith('@'));
  const allNames = [
    ...(isHookListing ? [] : [...userNames.sort(), ...Object.keys(DEFAULT_OPTIONS[scope.level])]),
    ...(isHookListing || args.has('H')
      ? HOOK_NAMES.values().filter((hook) => findHookLevel(hook) === scope.level)
      : []),
  ];
  server.print(
    (name === undefined ? allNames : [name]).map((key) => formatOption(server, args, runner, scope, key)).join(''),
  );
}

const createSetCommand = (alias: string | undefined, flags: string): Command => ({
  alias,
  flags,
  argCountRange: [1, 2],
  run: setOption,
});
const createShowCommand = (alias: string | undefined, flags: string): Command => ({
  alias,
  flags,
  argCountRange: [0, 1],
  run: showOptions,
});

export const settingCommands: Commands = {
  'set-option': createSetCommand('set', 'aFgopqst:uUw'),
  'set-window-option': createSetCommand('setw', 'aFgopqst:uUw'),
  'set-hook': createSetCommand(undefined, 'agpRt:uw'),
  'show-options': createShowCommand('show', 'AgHpqst:vw'),
  'show-window-options': createShowCommand('showw', 'AgHpqst:vw'),
  'show-hooks': createShowCommand(undefined, 'gpt:w'),
};
