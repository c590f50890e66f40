/** `config import`: adds the keys of a tmux or Herdr configuration to covey's settings. */
import { existsSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, resolve } from 'node:path';
import { formatCount, toSingleLine } from '../../../base/text.ts';
import { readHerdrKeys } from '../../../config/herdr-keys.ts';
import { mergeKeys, readKeysTable } from '../../../config/key-import.ts';
import { formatKeysTable, insertKeys } from '../../../config/key-writer.ts';
import { parseConfig } from '../../../config/options.ts';
import { listTmuxConfigPaths } from '../../../config/tmux-script.ts';
import { ignoreMissingPath, writeFileAtomically } from '../../../host/fs/files.ts';
import { getConfigPath, getHerdrConfigPath, getHerdrDefaultConfigPath } from '../../../host/fs/paths.ts';
import { createUsageError } from '../../command.ts';
import type { Invocation } from '../../invocation.ts';

type Format = 'tmux' | 'herdr';
type Source = { format: Format; paths: string[] };

function findSource(file: string | undefined, format: Format | undefined): Source {
  if (file !== undefined)
    return { format: format ?? (/\.toml\b/i.test(basename(file)) ? 'herdr' : 'tmux'), paths: [resolve(file)] };
  // In a pane, HERDR_CONFIG_PATH names covey's file for plugins, whose keys already apply.
  const { HERDR_CONFIG_PATH: herdrPath, XDG_CONFIG_HOME } = process.env;
  const candidates: Source[] = [
    { format: 'tmux', paths: listTmuxConfigPaths(homedir(), XDG_CONFIG_HOME) },
    {
      format: 'herdr',
      paths: [herdrPath && herdrPath !== getHerdrConfigPath() ? herdrPath : getHerdrDefaultConfigPath()],
    },
  ];
  const requested = candidates.filter((candidate) => candidate.format === (format ?? candidate.format));
  const [source, otherSource] = requested
    .map((candidate) => ({ ...candidate, paths: candidate.paths.filter((path) => existsSync(path)) }))
    .filter(({ paths }) => paths.length > 0);
  if (!source) throw new Error(`found none of ${requested.flatMap(({ paths }) => paths).join(', ')}; name the file`);
  if (otherSource)
    throw createUsageError(
      `found ${source.paths.at(-1)} and ${otherSource.paths[0]}; pass --from tmux or --from herdr`,
    );
  return source;
}

export async function run(invocation: Invocation<{ file?: string; from?: Format; dry_run?: boolean }>): Promise<void> {
  const { file, from, dry_run = false } = invocation.values;
  const { format, paths } = findSource(file, from);
  const imported =
    format === 'tmux'
      ? await invocation.program.readTmuxKeys(paths)
      : readHerdrKeys(paths[0] as string, readFileSync(paths[0] as string, 'utf8'));
  const path = getConfigPath();
  const bytes = ignoreMissingPath(() => readFileSync(path)) ?? Buffer.alloc(0);
  const text = bytes.toString();
  parseConfig(path, text);
  const { additions, skipped: conflicts } = mergeKeys(readKeysTable(path, text), imported.settings);
  const { command: commands = [], ...namedSettings } = additions;
  const addedCount = Object.keys(namedSettings).length + (commands as unknown[]).length;
  if (addedCount > 0 && !dry_run) {
    const isUtf8 = bytes.equals(Buffer.from(text));
    const newText = isUtf8 ? insertKeys(text, additions) : undefined;
    if (newText === undefined) {
      const cause = isUtf8 ? 'defines keys or keys.command inline' : 'is not UTF-8 text';
      throw new Error(`${path} ${cause}, so it was not changed; --dry-run prints the settings to add`);
    }
    writeFileAtomically(path, newText);
  }
  const skipped = [...conflicts, ...imported.skipped];
  const summary = `${dry_run ? 'Would add' : 'Added'} ${formatCount(addedCount, 'setting')} from ${paths.join(', ')} to ${path}`;
  const paragraphs = [
    addedCount > 0 ? `${summary}:\n\n${formatKeysTable(additions).trimEnd()}` : `${summary}.`,
    skipped.length > 0 &&
      [
        'Not carried over:',
        ...skipped.map(({ source, reason }) => `  ${toSingleLine(`${source}: ${reason}`, 500)}`),
      ].join('\n'),
  ];
  invocation.printTextOrJson(paragraphs.filter(Boolean).join('\n\n'), {
    path,
    from: paths,
    dry_run,
    added: additions,
    skipped,
  });
}
