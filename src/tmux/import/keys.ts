/** Converts the prefix and key bindings of a tmux configuration into key settings. No command is run. */
import { globSync, readFileSync } from 'node:fs';
import { homedir, hostname } from 'node:os';
import { dirname, resolve } from 'node:path';
import { getErrorMessage, toSingleLine } from '../../base/text.ts';
import { ACTION_NAMES, ACTIONS, type Action, formatChord, listDefaultBindings } from '../../config/bindings.ts';
import type { KeyImport, KeySetting, SkippedSetting } from '../../config/key-import.ts';
import { TMUX_KEYS } from '../../config/tmux-preset.ts';
import { parseTmuxScript, type TmuxSequence, TmuxSyntaxError } from '../../config/tmux-script.ts';
import { expandHome } from '../../host/fs/paths.ts';
import { type Arguments, TmuxCommandError } from '../arguments.ts';
import { getTablePrefix, parseBoundChord, parseKeyName } from '../commands/bindings.ts';
import { expandFormat, isTrue } from '../format.ts';
import { TMUX_VERSION } from '../variables.ts';
import { type KeyTarget, parseArguments, resolveCommand, splitBoundCommands, translateBinding } from './actions.ts';

const MAX_FILE_COUNT = 100;
const MAX_FILE_LENGTH = 4 * 1024 * 1024;

/** `source` is unset for a binding of the preset. */
type BoundKey = KeyTarget & { source?: string; tabIndex?: number };

const PRESET_KEYS: ReadonlyMap<string, BoundKey> = new Map(
  listDefaultBindings('tmux').map(({ action, index, ...chord }) => [formatChord(chord), { action, tabIndex: index }]),
);

const listActionKeys = (keys: ReadonlyMap<string, BoundKey>, action: Action): [string, BoundKey][] =>
  [...keys].filter(([, target]) => 'action' in target && target.action === action);

function expandStaticFormat(format: string, path: string): string {
  const variables: Record<string, string | undefined> = {
    ...process.env,
    version: TMUX_VERSION,
    host: hostname(),
    host_short: hostname().split('.')[0],
    current_file: path,
  };
  return expandFormat(format, { lookup: (name) => variables[name], listScopes: () => [], readScreenLines: () => [] });
}

class KeyImporter {
  private readonly keys = new Map(PRESET_KEYS);
  private readonly prefixes = new Map<string, { source: string; key: string | undefined }>();
  private readonly skipped: SkippedSetting[] = [];
  private readonly openPaths = new Set<string>();
  private baseIndex = 0;
  private fileCount = 0;

  readFile(path: string): void {
    if (this.openPaths.has(path)) throw new Error(`${path} includes itself`);
    if (++this.fileCount > MAX_FILE_COUNT) throw new Error(`more than ${MAX_FILE_COUNT} files are included`);
    const sequences = this.parseFile(path);
    this.openPaths.add(path);
    for (const { line, commands } of sequences) {
      for (const argv of commands) {
        const source = `${path}:${line}: ${toSingleLine(argv.join(' '), 70)}`;
        try {
          this.applyCommand(argv, source, path);
        } catch (error) {
          this.skipped.push({ source, reason: getErrorMessage(error) });
        }
      }
    }
    this.openPaths.delete(path);
  }

  buildImport(): KeyImport {
    const settings: KeySetting[] = [{ source: "tmux's default keys", name: 'preset', value: 'tmux' }];
    const [prefix = { source: '', key: 'ctrl+b' }, prefix2] = [
      this.prefixes.get('prefix'),
      this.prefixes.get('prefix2'),
    ];
    const prefixKeys = [...new Set([prefix.key, prefix2?.key].filter((key) => key !== undefined))];
    if (prefixKeys.length === 0) this.skipped.push({ source: prefix.source, reason: 'covey needs a prefix key' });
    else if (this.prefixes.size > 0)
      settings.push({
        source: prefix.source || (prefix2?.source ?? ''),
        name: 'prefix',
        value: simplifyList(prefixKeys),
      });
    for (const [key, target] of this.keys) {
      const { source = '', note } = target;
      const isPrefixKey = prefixKeys.includes(key.replace(/^prefix\+/, ''));
      if (isPrefixKey) this.keys.delete(key);
      if (!source) continue;
      if (isPrefixKey !== 'isPrefix' in target)
        this.skipped.push({ source, reason: 'pressing the prefix twice, and nothing else, sends it to the pane' });
      else if (note) this.skipped.push({ source, reason: note });
      else if ('command' in target) settings.push({ source, name: 'command', value: { key, ...target.command } });
    }
    for (const action of ACTION_NAMES) settings.push(...this.buildActionSetting(action));
    return { settings, skipped: this.skipped };
  }

  private buildActionSetting(action: Action): KeySetting[] {
    const entries = listActionKeys(this.keys, action);
    const presetEntries = listActionKeys(PRESET_KEYS, action);
    const isUnchanged =
      entries.length === presetEntries.length &&
      entries.every(
        ([key, { source }]) => !source || (action !== 'switch_tab' && presetEntries.some(([other]) => other === key)),
      );
    if (isUnchanged) return [];
    if (entries.length === 0) {
      const reason = `no key is left for "${ACTIONS[action].summary}"; it stays in the palette`;
      this.skipped.push({ source: `keys.${action}`, reason });
    }
    // The user's own keys come first, because hints show an action's first key.
    const sortedEntries = entries.toSorted(([, a], [, b]) => Number(!a.source) - Number(!b.source));
    const keys = action === 'switch_tab' ? this.listTabKeys(sortedEntries) : sortedEntries.map(([key]) => key);
    return [{ source: sortedEntries[0]?.[1].source ?? `keys.${action}`, name: action, value: simplifyList(keys) }];
  }

  /** A digit that is its tab's number becomes a range. Any other key selects a tab by its position in the list. */
  private listTabKeys(entries: [string, BoundKey][]): string[] {
    const positionalKeys: string[] = [];
    const ranges: string[] = [];
    for (const [key, target] of entries) {
      const index = target.tabIndex ?? ('action' in target ? (target.windowIndex ?? 0) - this.baseIndex : 0);
      const stem = key.slice(0, -1);
      if (/(^|\+)[1-9]$/.test(key) && key.endsWith(String(index + 1))) {
        const lastRange = ranges.at(-1) ?? '';
        if (lastRange.slice(0, -4) === stem && lastRange.endsWith(`..${index}`))
          ranges[ranges.length - 1] = lastRange.slice(0, -1) + (index + 1);
        else ranges.push(`${key}..${index + 1}`);
      } else if (index >= 0 && index < 100 && !positionalKeys[index]) positionalKeys[index] = key;
      else this.skipped.push({ source: target.source ?? key, reason: 'that tab is out of range or already has a key' });
    }
    return [...Array.from(positionalKeys, (key) => key ?? ''), ...ranges];
  }

  private parseFile(path: string): TmuxSequence[] {
    const text = readFileSync(path, 'utf8');
    if (text.length > MAX_FILE_LENGTH) throw new Error(`${path}:1: the file is larger than 4 MiB`);
    if (text.includes('\0')) throw new Error(`${path}:1: the file is not UTF-8 text; save it as UTF-8`);
    try {
      return parseTmuxScript(text, {
        getVariable: (name) => (name === 'HOME' ? homedir() : process.env[name]),
        isConditionTrue: (format) => isTrue(expandStaticFormat(format, path)),
      });
    } catch (error) {
      throw error instanceof TmuxSyntaxError ? new Error(`${path}:${error.line}: ${error.message}`) : error;
    }
  }

  private applyCommand(argv: string[], source: string, path: string): void {
    const [name, ...commandArgs] = resolveCommand(argv);
    if (name === 'if-shell' || name === 'run-shell') throw new TmuxCommandError('the import runs no shell commands');
    if (!/^((un)?bind-key|set(-window)?-option|source-file)$/.test(name))
      throw new TmuxCommandError('not a key setting');
    const args = parseArguments(name, commandArgs);
    if (name === 'bind-key') this.bindKey(args, source);
    else if (name === 'unbind-key') this.unbindKey(args);
    else if (name === 'source-file') this.includeFiles(args, path);
    else this.setOption(args.positionals, source);
  }

  private bindKey(args: Arguments, source: string): void {
    const key = parseBoundChord(args);
    // If the translation fails, the key must not keep an overridden binding, or close something instead.
    const previousTarget = this.keys.get(key);
    if (
      previousTarget?.source ||
      (previousTarget && 'action' in previousTarget && previousTarget.action.startsWith('close_'))
    )
      this.keys.delete(key);
    const target = translateBinding(splitBoundCommands(args.positionals.slice(1)));
    const repeatNote =
      args.has('r') && 'action' in target && `bound to ${target.action}, but each press needs the prefix`;
    this.keys.delete(key);
    this.keys.set(key, { ...target, source, ...(repeatNote && { note: target.note ?? repeatNote }) } as BoundKey);
  }

  private unbindKey(args: Arguments): void {
    if (!args.has('a')) return void this.keys.delete(parseBoundChord(args));
    const isPrefixTable = getTablePrefix(args) !== '';
    for (const [key, target] of this.keys) {
      // The keys of covey's own actions are not tmux's to remove.
      const isTmuxKey =
        target.source || ('action' in target && (target.action in TMUX_KEYS || target.action === 'switch_tab'));
      if (isTmuxKey && key.startsWith('prefix+') === isPrefixTable) this.keys.delete(key);
    }
  }

  private includeFiles(args: Arguments, path: string): void {
    for (const argument of args.positionals) {
      const pattern = expandHome(args.has('F') ? expandStaticFormat(argument, path) : argument);
      const paths = globSync(resolve(dirname(path), pattern)).sort();
      if (paths.length === 0 && !args.has('q')) throw new Error(`${pattern} does not exist`);
      for (const includedPath of paths) this.readFile(includedPath);
    }
  }

  private setOption([name = '', value = '']: string[], source: string): void {
    if (name === 'prefix' || name === 'prefix2') {
      this.prefixes.set(name, { source, key: /^none$/i.test(value) ? undefined : parseKeyName(value) });
      return;
    }
    if (name === 'base-index') this.baseIndex = Number(value) || 0;
    if (name === 'base-index' && this.baseIndex === 1) return;
    throw new TmuxCommandError(name === '@plugin' ? 'tmux plugins do not run in covey' : 'not a key setting');
  }
}

const simplifyList = (keys: string[]): string | string[] => (keys.length === 1 ? (keys[0] as string) : keys);

/** Throws `path:line: cause` if one of `paths` has a syntax error. */
export function readTmuxKeys(paths: string[]): KeyImport {
  const importer = new KeyImporter();
  for (const path of paths) importer.readFile(path);
  return importer.buildImport();
}
