/** Reads the difference between two revisions. git's plumbing ignores the user's prefixes, colours and diff programs. */

import type { ReviewFile } from '../../protocol/methods/review.ts';
import type { Store } from '../checkpoints/store.ts';
import { decodePath, decodeText } from '../checkpoints/trees.ts';
import { SUBMODULE_MODE } from '../worktrees/repository.ts';

const MAX_PATCH_BYTES = 4 * 2 ** 20;
/** Longer than the notice that ends truncated output. */
const TRUNCATION_MARGIN_BYTES = 100;
const DIFF_ARGS = ['diff-tree', '-r', '--find-renames', '--ignore-submodules=none'];
const STATUSES: Record<string, ReviewFile['status']> = { A: 'added', D: 'deleted', R: 'renamed' };

function describeModes(oldMode: string, newMode: string): string | undefined {
  if (oldMode === SUBMODULE_MODE || newMode === SUBMODULE_MODE) return 'submodule';
  if (Number(oldMode) && Number(newMode) && oldMode !== newMode) return `mode ${oldMode} → ${newMode}`;
  return newMode === '120000' ? 'symbolic link' : undefined;
}

/** Parses the output of `--raw --numstat -z`, which lists all files in the first format and then in the second. */
function parseFiles(output: string): ReviewFile[] {
  const records = output.split('\0');
  const files: ReviewFile[] = [];
  let index = 0;
  const readPath = (): string => decodePath(records[index++] ?? '');
  while (records[index]?.startsWith(':')) {
    const [oldMode = '', newMode = '', , , letters = ''] = (records[index++] as string).slice(1).split(' ');
    const status = STATUSES[letters[0] ?? ''] ?? 'modified';
    const old_path = status === 'renamed' ? readPath() : undefined;
    files.push({ path: readPath(), old_path, status, added: 0, removed: 0, note: describeModes(oldMode, newMode) });
  }
  for (const file of files) {
    const [added, removed] = (records[index] ?? '').split('\t');
    index += file.old_path === undefined ? 1 : 3;
    Object.assign(file, added === '-' ? { note: 'binary' } : { added: Number(added), removed: Number(removed) });
  }
  return files;
}

/** Returns each file's hunks, without those of a file that the size limit cut off. */
function splitPatches(output: string): string[] {
  const patches: string[] = [];
  let previousHeader: string | undefined;
  for (const section of `\n${output}`.split('\ndiff --git ').slice(1)) {
    const header = section.slice(0, section.indexOf('\n'));
    const start = section.indexOf('\n@@ ');
    const hunks = start < 0 ? '' : decodeText(section.slice(start + 1).replace(/\n?$/, '\n'));
    // A change of type is printed as a deletion and an addition with one header.
    patches.push((header === previousHeader ? patches.pop() : '') + hunks);
    previousHeader = header;
  }
  return output.length > MAX_PATCH_BYTES - TRUNCATION_MARGIN_BYTES ? patches.slice(0, -1) : patches;
}

export async function readDiff(store: Store, from: string, to: string, paths: string[] = []): Promise<ReviewFile[]> {
  const [summary, output] = await Promise.all([
    store.runGit([...DIFF_ARGS, '--raw', '--numstat', '-z', from, to, '--', ...paths]),
    store.runGit([...DIFF_ARGS, '--patch', from, to, '--', ...paths], { truncateAtBytes: MAX_PATCH_BYTES }),
  ]);
  const patches = splitPatches(output);
  return parseFiles(summary).map((file, index) => ({ ...file, patch: patches[index] }));
}

/** Reads the patch that the size limit omitted from a whole diff. */
export async function completeFile(store: Store, from: string, to: string, file: ReviewFile): Promise<ReviewFile> {
  if (file.patch !== undefined) return file;
  const files = await readDiff(store, from, to, [file.path, file.old_path ?? file.path]);
  return files.find(({ path }) => path === file.path) ?? file;
}
