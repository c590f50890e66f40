/** Key bindings. They apply only in this socket's sessions, where they take precedence over covey's bindings. */
import { splitTmuxCommands } from '../../config/tmux-script.ts';
import { createKey, formatKey } from '../../screen/input/key.ts';
import { type Arguments, createUnsupportedError, TmuxCommandError } from '../arguments.ts';
import type { Commands } from '../command.ts';
import { parseKeyArgument } from '../keys.ts';

const KEY_NAMES_BY_CHARACTER: Record<string, string> = { '\r': 'enter', '\t': 'tab', ' ': 'space', '\n': 'ctrl+j' };

export function getTablePrefix(args: Arguments): string {
  const table = args.get('T') ?? (args.has('n') ? 'root' : 'prefix');
  if (table !== 'root' && table !== 'prefix') throw createUnsupportedError(`the key table ${table}`);
  return table === 'prefix' ? 'prefix+' : '';
}

export function parseKeyName(keyName: string): string {
  if (/Mouse|Wheel|Click/.test(keyName)) throw createUnsupportedError('binding the mouse');
  const parsedKey = parseKeyArgument(keyName);
  if ('key' in parsedKey) return parsedKey.key;
  if ([...parsedKey.text].length !== 1) throw new TmuxCommandError(`unknown key: ${keyName}`);
  return KEY_NAMES_BY_CHARACTER[parsedKey.text] ?? formatKey(createKey(parsedKey.text));
}

export const parseBoundChord = (args: Arguments): string =>
  getTablePrefix(args) + parseKeyName(args.positionals[0] ?? '');

export const bindingCommands: Commands = {
  'bind-key': {
    alias: 'bind',
    flags: 'nN:rT:',
    argCountRange: [2, Number.POSITIVE_INFINITY],
    run({ state }, args, runner) {
      const [, firstArg = '', ...remainingArgs] = args.positionals;
      const commands =
        remainingArgs.length > 0 ? splitTmuxCommands([firstArg, ...remainingArgs]) : runner.splitScript(firstArg);
      runner.parseCommands(commands);
      const boundArgs = commands.flatMap((argv) => [...argv.map((arg) => arg.replace(/;$/, '\\;')), ';']);
      state.keys = { ...state.keys, [parseBoundChord(args)]: boundArgs };
    },
  },
  'unbind-key': {
    alias: 'unbind',
    flags: 'anqT:',
    argCountRange: [0, 1],
    run({ state }, args) {
      if (!args.has('a') && args.positionals.length === 0) throw new TmuxCommandError('missing key');
      const isInTable = (chord: string): boolean => chord.startsWith('prefix+') === (getTablePrefix(args) !== '');
      const shouldUnbind = (chord: string): boolean =>
        args.has('a') ? isInTable(chord) : chord === parseBoundChord(args);
      state.keys = Object.fromEntries(Object.entries(state.keys ?? {}).filter(([chord]) => !shouldUnbind(chord)));
    },
  },
};
