/** Finds what deleting a checkout would lose. Commits on its branch are not affected. */

import { createHash } from 'node:crypto';
import { createReadStream, existsSync } from 'node:fs';
import { lstat, readdir, realpath } from 'node:fs/promises';
import { basename, join, resolve } from 'node:path';
import { type Checkout, type Repository, SUBMODULE_MODE } from './repository.ts';

/** The names of ignored files and directories that a tool recreates. Every other ignored file counts as data. */
const REGENERABLE_NAME_PATTERN =
  /^(node_modules|__pycache__|\.(pytest_cache|mypy_cache|ruff_cache|tox|next|nuxt|turbo|parcel-cache|svelte-kit|eslintcache|DS_Store)|.*\.(pyc|tsbuildinfo))$/;
/** The files that mark their directory as a cache, such as Cargo's `target`, or as a Python virtual environment. */
const REGENERABLE_MARKERS = ['CACHEDIR.TAG', 'pyvenv.cfg'];
/** These entries of the checkout's git directory may hold stashed changes or the repositories of submodules. */
const PRIVATE_GIT_ENTRIES = {
  'rebase-merge': 'an unfinished rebase',
  'rebase-apply': 'an unfinished rebase',
  MERGE_AUTOSTASH: 'an unfinished merge',
  modules: 'submodule repositories',
};
const MAX_LISTED_PATHS = 10;

const splitRecords = (output: string): string[] => output.split('\0').filter(Boolean);

async function hashFile(path: string): Promise<string> {
  const hash = createHash('sha256');
  for await (const chunk of createReadStream(path)) hash.update(chunk);
  return hash.digest('hex');
}

async function hasIdenticalCopy(root: string, file: string, otherRoots: string[]): Promise<boolean> {
  const path = join(root, file);
  for (const otherRoot of otherRoots) {
    const copyPath = await realpath(join(otherRoot, file)).catch(() => undefined);
    // A symlink into `root` is not a copy.
    if (!copyPath || copyPath.startsWith(`${root}/`)) continue;
    const [stats, copyStats] = [await lstat(path), await lstat(copyPath)];
    if (copyStats.isFile() && copyStats.size === stats.size && (await hashFile(path)) === (await hashFile(copyPath)))
      return true;
  }
  return false;
}

/** Yields the nested repositories, and the files that are neither regenerable nor copies, at or below `file`. */
async function* listUniquePaths(
  root: string,
  file: string,
  otherRoots: string[],
  isInRegenerableDirectory = false,
): AsyncGenerator<string> {
  const stats = await lstat(join(root, file));
  const hasRegenerableName = isInRegenerableDirectory || REGENERABLE_NAME_PATTERN.test(basename(file));
  if (stats.isFile() && !hasRegenerableName && !(await hasIdenticalCopy(root, file, otherRoots))) yield file;
  if (!stats.isDirectory()) return;
  const entries = await readdir(join(root, file), { withFileTypes: true });
  if (entries.some(({ name }) => name === '.git')) return yield `${join(file, '/')} (a repository)`;
  const isRegenerable = hasRegenerableName || entries.some(({ name }) => REGENERABLE_MARKERS.includes(name));
  for (const entry of entries)
    if (entry.isDirectory() || !isRegenerable)
      yield* listUniquePaths(root, join(file, entry.name), otherRoots, isRegenerable);
}

/** Lists the data that `git status` omits: edits under assume-unchanged or skip-worktree, submodules, ignored files. */
async function listHiddenPaths(repository: Repository, root: string): Promise<string[]> {
  const indexEntries = splitRecords(await repository.runGit(['ls-files', '-z', '--stage', '-v'], root))
    .map((record) => {
      const [tag, mode, objectId] = record.split(' ', 3);
      return { tag, isSubmodule: mode === SUBMODULE_MODE, objectId, file: record.slice(record.indexOf('\t') + 1) };
    })
    .filter(({ tag, isSubmodule, file }) => (tag !== 'H' || isSubmodule) && existsSync(join(root, file)));
  const flaggedEntries = indexEntries.filter(({ isSubmodule }) => !isSubmodule);
  const hashInput = flaggedEntries.map(({ file }) => `./${file}\n`).join('');
  const objectIds = (await repository.runGit(['hash-object', '--stdin-paths'], root, [0], hashInput)).split('\n');
  const paths = new Set(
    flaggedEntries.filter(({ objectId }, index) => objectId !== objectIds[index]).map(({ file }) => file),
  );
  const ignoredArgs = ['ls-files', '-z', '--others', '--ignored', '--exclude-standard', '--directory'];
  const otherRoots = (await repository.listCheckouts()).map(({ path }) => path).filter((path) => path !== root);
  for (const file of [
    ...indexEntries.filter(({ isSubmodule }) => isSubmodule).map(({ file }) => file),
    ...splitRecords(await repository.runGit(ignoredArgs, root)),
  ]) {
    for await (const path of listUniquePaths(root, file, otherRoots))
      if (paths.add(path).size > MAX_LISTED_PATHS) return [...paths];
  }
  return [...paths];
}

/** Returns a description of the work, or undefined if deleting the checkout loses nothing. */
export async function findUnsavedWork(
  repository: Repository,
  { path, is_prunable, is_detached }: Checkout,
): Promise<string | undefined> {
  if (is_prunable) return is_detached ? 'a detached HEAD, which may hold commits' : undefined;
  const statusArgs = ['status', '--porcelain', '--untracked-files=normal', '--ignore-submodules=none'];
  if (await repository.runGit(statusArgs, path)) return 'uncommitted changes';
  if (await repository.runGit(['rev-list', '-1', 'HEAD', '--not', '--branches', '--tags', '--remotes'], path))
    return 'commits that are on no branch';
  const hiddenPaths = await listHiddenPaths(repository, path);
  if (hiddenPaths.length > 0) {
    const suffix = hiddenPaths.length > MAX_LISTED_PATHS ? ' and more' : '';
    return `files that git has no copy of: ${hiddenPaths.slice(0, MAX_LISTED_PATHS).join(', ')}${suffix}`;
  }
  const gitDirectory = (await repository.runGit(['rev-parse', '--git-dir'], path)).trimEnd();
  return Object.entries(PRIVATE_GIT_ENTRIES).find(([name]) => existsSync(resolve(path, gitDirectory, name)))?.[1];
}
