/** Adds settings to the `[keys]` table of a config file. It only inserts text, so comments and layout are preserved. */
import { isDeepStrictEqual } from 'node:util';
import { stringify } from 'smol-toml';
import * as z from 'zod';
import { parseToml } from '../base/toml.ts';

type Table = Record<string, unknown>;

const KEYS_HEADER = /^\ufeff?[ \t]*\[[ \t]*(["']?)keys\1[ \t]*\][^\n]*\n/gm;

const formatSettings = (settings: Table, namePrefix = ''): string =>
  Object.entries(settings)
    .map(([name, value]) => `${namePrefix}${stringify({ [name]: value }).trimEnd()}\n`)
    .join('');

const formatCommands = (commands: unknown): string =>
  ((commands ?? []) as Table[]).map((command) => `\n[[keys.command]]\n${formatSettings(command)}`).join('');

export const formatKeysTable = ({ command, ...settings }: Table): string =>
  `[keys]\n${formatSettings(settings)}${formatCommands(command)}`;

/** Returns plain objects, or undefined if `text` is not TOML. */
function tryParse(text: string): { keys?: Table } | undefined {
  try {
    return structuredClone(parseToml('', text, z.looseObject({})));
  } catch {
    return undefined;
  }
}

/** Returns undefined if `text` defines `keys` or `keys.command` inline, which TOML does not allow to be extended. */
export function insertKeys(text: string, { command, ...settings }: Table): string | undefined {
  const convertLineEnds = (lines: string): string => (text.includes('\r\n') ? lines.replaceAll('\n', '\r\n') : lines);
  const source = text === '' || text.endsWith('\n') ? text : text + convertLineEnds('\n');
  const document = tryParse(source);
  const commands = [document?.keys?.command ?? [], command ?? []].flat();
  const expected = structuredClone({
    ...document,
    keys: { ...document?.keys, ...settings, ...(command !== undefined && { command: commands }) },
  });
  const insertions: [number, string][] = [
    ...Array.from(source.matchAll(KEYS_HEADER), (match): [number, string] => [
      match.index + match[0].length,
      formatSettings(settings),
    ]),
    [source.length, `${source && '\n'}${formatKeysTable(settings)}`],
    [source.startsWith('\ufeff') ? 1 : 0, formatSettings(settings, 'keys.')],
  ];
  // A header may be part of a multi-line string, so each candidate is verified by parsing it.
  return insertions
    .values()
    .map(
      ([index, lines]) =>
        source.slice(0, index) +
        convertLineEnds(lines) +
        source.slice(index) +
        convertLineEnds(formatCommands(command)),
    )
    .find((candidate) => isDeepStrictEqual(tryParse(candidate), expected));
}
