import { existsSync, readFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { runProcess } from '../process/run.ts';
import { isDirectory } from './files.ts';

const MAX_CACHED_HEADS = 256;
const GIT_TIMEOUT_MS = 5000;
const reftableHeads = new Map<string, { tableList: string; head: Promise<string> }>();

function findGitDirectory(directory: string): string | undefined {
  const dotGit = join(directory, '.git');
  if (!existsSync(dotGit)) return dirname(directory) === directory ? undefined : findGitDirectory(dirname(directory));
  if (isDirectory(dotGit)) return dotGit;
  // In a worktree or submodule, .git is a file that contains the path of the git directory.
  return resolve(directory, readFileSync(dotGit, 'utf8').replace('gitdir:', '').trim());
}

async function queryHead(gitDirectory: string): Promise<string> {
  const runGit = async (...args: string[]): Promise<string> =>
    (await runProcess(['git', `--git-dir=${gitDirectory}`, ...args], { timeoutMs: GIT_TIMEOUT_MS })).stdout;
  const ref = await runGit('symbolic-ref', '-q', 'HEAD');
  return ref ? `ref: ${ref}` : runGit('rev-parse', 'HEAD');
}

/** Only git can read a reftable. It is run again only after a ref update, each of which rewrites the list of tables. */
function readReftableHead(gitDirectory: string): Promise<string> {
  const tableList = readFileSync(join(gitDirectory, 'reftable', 'tables.list'), 'utf8');
  const cached = reftableHeads.get(gitDirectory);
  if (cached?.tableList === tableList) return cached.head;
  if (reftableHeads.size >= MAX_CACHED_HEADS) reftableHeads.clear();
  const head = queryHead(gitDirectory);
  reftableHeads.set(gitDirectory, { tableList, head });
  return head;
}

/** Returns the branch checked out in or above `directory`, or the short commit id if HEAD is detached. */
export async function readGitBranch(directory: string): Promise<string | undefined> {
  try {
    const gitDirectory = findGitDirectory(directory);
    if (!gitDirectory) return undefined;
    const headFile = readFileSync(join(gitDirectory, 'HEAD'), 'utf8');
    const head = headFile.startsWith('ref: refs/heads/.invalid') ? await readReftableHead(gitDirectory) : headFile;
    return /^ref: refs\/heads\/(.+)/.exec(head)?.[1] ?? /^[0-9a-f]{7}/.exec(head)?.[0];
  } catch {
    return undefined;
  }
}
