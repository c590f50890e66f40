/**
 * A checkout's private repository. It is inside the checkout's git directory, so git deletes it with the checkout. It
 * borrows the objects of the user's repository, which cannot see its refs or objects, so no push can include them.
 */

import { existsSync, renameSync, writeFileSync } from 'node:fs';
import { mkdtemp, rename, rm, stat, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { stringifyJson } from '../../base/schema.ts';
import { listDirectory, readTextIfPresent } from '../../host/fs/files.ts';
import { getCommandOutput, type RunOptions } from '../../host/process/run.ts';
import { ApiError } from '../../protocol/errors.ts';
import { runSerialized } from '../worktrees/checkouts.ts';
import type { Repository } from '../worktrees/repository.ts';
import { listRevisions, parseState, StateSchema, type StoreState } from './state.ts';

const STORE_DIRECTORY = 'covey';
const SCRATCH_PREFIX = 'scratch-';
const SCRATCH_LIFETIME_MS = 60 * 60_000;
const REF_PREFIX = 'refs/checkpoints/';

const CONFIG_ARGS = [
  'core.hooksPath=/dev/null',
  'core.splitIndex=false',
  'core.safecrlf=false',
  'diff.suppressBlankEmpty=false',
  'merge.directoryRenames=false',
  'i18n.commitEncoding=UTF-8',
].flatMap((setting) => ['-c', setting]);

/** With a fixed identity and date, equal contents give an equal commit id. */
const IDENTITY = Object.fromEntries(
  ['AUTHOR', 'COMMITTER'].flatMap((role) => [
    [`GIT_${role}_NAME`, 'covey'],
    [`GIT_${role}_EMAIL`, 'covey@localhost'],
    [`GIT_${role}_DATE`, '@1000000000 +0000'],
  ]),
);

export interface GitOptions extends Pick<RunOptions, 'input' | 'truncateAtBytes' | 'encoding'> {
  indexFile?: string;
  allowedCodes?: number[];
  /** Another checkout's store, whose objects the command also reads. */
  otherStore?: Store;
}

export class Store {
  readonly directory: string;
  /** The root of the checkout. */
  readonly path: string;

  private constructor(
    readonly repository: Repository,
    readonly gitDirectory: string,
  ) {
    this.directory = join(gitDirectory, STORE_DIRECTORY);
    this.path = repository.source;
  }

  static async open(repository: Repository): Promise<Store> {
    if (repository.source === repository.key)
      throw new ApiError('not_git_worktree', `${repository.key} is a git directory, not a checkout`);
    const output = await repository.runGit(['rev-parse', '--show-object-format', '--absolute-git-dir']);
    const [, objectFormat = '', gitDirectory = ''] = /^(\w+)\n(.*)\n$/s.exec(output) ?? [];
    const store = new Store(repository, gitDirectory);
    if (!existsSync(store.directory)) await store.runExclusively(() => store.create(objectFormat));
    return store;
  }

  private async create(objectFormat: string): Promise<void> {
    if (existsSync(this.directory)) return;
    const directory = await mkdtemp(`${this.directory}-`);
    try {
      await this.repository.runGit([
        'init',
        '-q',
        '--bare',
        '--template=',
        `--object-format=${objectFormat}`,
        directory,
      ]);
      // A relative path stays valid if the repository moves.
      const commonDirectory = this.gitDirectory === this.repository.key ? '../..' : '../../../..';
      writeFileSync(join(directory, 'objects/info/alternates'), `${commonDirectory}/objects\n`);
      await rename(directory, this.directory);
    } catch (error) {
      await rm(directory, { recursive: true, force: true });
      // Another session may have created it.
      if (!existsSync(this.directory)) throw error;
    }
  }

  runExclusively<T>(job: () => Promise<T>): Promise<T> {
    return runSerialized(this.directory, job);
  }

  /** Runs in the checkout, with its configuration, but writes objects to the store. Text is one character per byte. */
  runGit(args: string[], { indexFile, allowedCodes, otherStore, ...options }: GitOptions = {}): Promise<string> {
    const env = {
      ...this.repository.env,
      ...IDENTITY,
      GIT_OBJECT_DIRECTORY: join(this.directory, 'objects'),
      GIT_ALTERNATE_OBJECT_DIRECTORIES: otherStore && JSON.stringify(join(otherStore.directory, 'objects')),
      GIT_INDEX_FILE: indexFile,
      GIT_DIFF_OPTS: undefined,
    };
    const argv = ['git', '--literal-pathspecs', ...CONFIG_ARGS, ...args];
    return getCommandOutput(argv, { cwd: this.path, env, encoding: 'latin1', ...options }, allowedCodes);
  }

  async readGitLine(args: string[], options?: GitOptions): Promise<string> {
    return (await this.runGit(args, options)).trim();
  }

  /** Runs on the store's own refs. */
  runPrivateGit(args: string[], input?: string): Promise<string> {
    const argv = ['git', `--git-dir=${this.directory}`, ...CONFIG_ARGS, ...args];
    return getCommandOutput(argv, { cwd: this.directory, env: { ...this.repository.env, LC_ALL: 'C' }, input });
  }

  commitTree(tree: string, parent?: string, message = ''): Promise<string> {
    return this.readGitLine(['commit-tree', '--no-gpg-sign', ...(parent ? ['-p', parent] : []), tree], {
      input: message,
    });
  }

  /** Runs `job` with the path of an index file that does not exist yet. */
  async runWithIndex<T>(job: (indexFile: string) => Promise<T>): Promise<T> {
    const directory = await mkdtemp(join(this.directory, SCRATCH_PREFIX));
    return job(join(directory, 'index')).finally(() => rm(directory, { recursive: true, force: true }));
  }

  /** Removes the index files that a killed server left. */
  async removeStaleIndexes(): Promise<void> {
    for (const name of listDirectory(this.directory).filter((entry) => entry.startsWith(SCRATCH_PREFIX))) {
      const path = join(this.directory, name);
      const stats = await stat(path).catch(() => undefined);
      if (stats && Date.now() - stats.mtimeMs > SCRATCH_LIFETIME_MS) await rm(path, { recursive: true, force: true });
    }
  }

  private get statePath(): string {
    return join(this.directory, 'state.json');
  }

  readState(): StoreState {
    return parseState(readTextIfPresent(this.statePath), this.statePath);
  }

  /** `update` runs again if another session changes the state during the write, which must not block the server. */
  updateState<T>(update: (state: StoreState) => T): Promise<T> {
    const { statePath } = this;
    const temporaryPath = `${statePath}.${process.pid}.tmp`;
    return runSerialized(statePath, async () => {
      for (;;) {
        const text = readTextIfPresent(statePath);
        const state = parseState(text, statePath);
        const result = update(state);
        await writeFile(temporaryPath, stringifyJson(StateSchema, state), { mode: 0o600, flush: true });
        if (readTextIfPresent(statePath) !== text) continue;
        renameSync(temporaryPath, statePath);
        return result;
      }
    });
  }

  /** Gives each revision of the state a ref, and deletes all other refs. */
  updateRefs(): Promise<void> {
    return runSerialized(`refs\0${this.directory}`, () => this.writeRefs());
  }

  private async writeRefs(): Promise<void> {
    const refs = await this.runPrivateGit(['for-each-ref', '--format=%(refname:lstrip=2)', REF_PREFIX]);
    const [existing, expected] = [new Set(refs.split('\n').filter(Boolean)), listRevisions(this.readState())];
    const commands = [
      ...[...expected.difference(existing)].map((revision) => `update ${REF_PREFIX}${revision} ${revision}\n`),
      ...[...existing.difference(expected)].map((revision) => `delete ${REF_PREFIX}${revision}\n`),
    ];
    if (commands.length > 0) await this.runPrivateGit(['update-ref', '--stdin'], commands.join(''));
  }
}
