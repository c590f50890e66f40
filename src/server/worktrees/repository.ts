/** Manages a repository's checkouts by running git. */
import { existsSync } from 'node:fs';
import { cp } from 'node:fs/promises';
import { basename, dirname, join, resolve } from 'node:path';
import { getCommandOutput, runProcess } from '../../host/process/run.ts';
import type { WorkspaceInfo, WorktreeInfo } from '../../protocol/records.ts';

export type Checkout = Omit<WorktreeInfo, 'open_workspace_id' | 'status'>;

/** The directory of a session that holds the temporary checkouts of its merges. */
export const TRIAL_DIRECTORY = 'trial-merges';
export const SUBMODULE_MODE = '160000';
const INCLUDE_FILE = '.worktreeinclude';

export const joinRecords = (records: readonly string[]): string => records.map((record) => `${record}\0`).join('');

function parseCheckout(record: string, index: number): Checkout {
  const lines = record.split('\0');
  const getField = (name: string): string | undefined =>
    lines.find((line) => line === name || line.startsWith(`${name} `))?.slice(name.length + 1);
  const [path = '', branch] = [getField('worktree'), getField('branch')?.replace('refs/heads/', '')];
  return {
    path,
    branch,
    label: branch ?? basename(path),
    is_bare: getField('bare') !== undefined,
    is_detached: getField('detached') !== undefined,
    is_prunable: getField('prunable') !== undefined,
    is_linked_worktree: index > 0,
  };
}

export class Repository {
  private constructor(
    /** The common git directory, which all checkouts share. */
    readonly key: string,
    readonly root: string,
    /** The path of the checkout from which the repository was discovered. */
    readonly source: string,
    readonly env: NodeJS.ProcessEnv,
  ) {}

  static async discover(cwd: string, env: NodeJS.ProcessEnv): Promise<Repository> {
    const revParseArgv = ['git', 'rev-parse', '--path-format=absolute', '--git-common-dir', '--show-toplevel'];
    // In a bare repository --show-toplevel fails, but only after git has printed --git-common-dir.
    const { stdout, stderr, error } = await runProcess(revParseArgv, { cwd, env });
    const [key, source] = stdout.split('\n');
    if (!key) throw new Error(`${cwd} is not in a git repository that can be used: ${error ?? stderr.trim()}`);
    return new Repository(key, await new Repository(key, key, key, env).findRoot(source), source || key, env);
  }

  static fromRecord(record: NonNullable<WorkspaceInfo['worktree']>, env: NodeJS.ProcessEnv): Repository {
    return new Repository(record.repo_key, record.repo_root, record.checkout_path, env);
  }

  /** Returns the same repository with another source checkout. */
  at(source: string, env = this.env): Repository {
    return new Repository(this.key, this.root, source, env);
  }

  private async findRoot(source: string | undefined): Promise<string> {
    const [mainCheckout] = await this.readCheckouts();
    if (mainCheckout?.is_bare) {
      // A bare repository may be inside the project's directory, as `.git` or as `.bare` with a `.git` file beside it.
      const parentArgs = ['rev-parse', '--resolve-git-dir', join(dirname(this.key), '.git')];
      const parentGitDirectory = (await this.runGit(parentArgs, this.key, [0, 128])).trimEnd();
      return parentGitDirectory === this.key ? dirname(this.key) : this.key;
    }
    if (mainCheckout && mainCheckout.path !== this.key) return mainCheckout.path;
    // For a submodule or a separate git directory, git lists that directory instead of the main checkout.
    const configuredPath = await this.readGitLine('config', 'core.worktree');
    if (configuredPath) return resolve(this.key, configuredPath);
    const gitDirectory = source && (await this.runGit(['rev-parse', '--absolute-git-dir'], source)).trimEnd();
    return source && gitDirectory === this.key ? source : this.key;
  }

  get name(): string {
    return basename(this.root).replace(/(?<=.)\.git$/, '');
  }

  /** With `safe.bareRepository=explicit`, git runs inside a git directory only if that directory is named. */
  runGit(args: string[], cwd = this.source, allowedCodes = [0], input?: string): Promise<string> {
    const argv = ['git', ...(cwd === this.key ? [`--git-dir=${cwd}`] : []), ...args];
    return getCommandOutput(argv, { cwd, env: this.env, input }, allowedCodes);
  }

  /** Returns git's own list, which includes trial checkouts. */
  async readCheckouts(): Promise<Checkout[]> {
    const output = await this.runGit(['worktree', 'list', '--porcelain', '-z'], this.key);
    return output.split('\0\0').filter(Boolean).map(parseCheckout);
  }

  async listCheckouts(): Promise<Checkout[]> {
    const checkouts = (await this.readCheckouts()).filter(({ path }) => path.split('/').at(-3) !== TRIAL_DIRECTORY);
    return checkouts.map((checkout) =>
      checkout.is_linked_worktree || checkout.is_bare ? checkout : { ...checkout, path: this.root },
    );
  }

  /** Returns an empty string if `ref` is not a commit. */
  async resolveCommit(ref: string): Promise<string> {
    const args = ['rev-parse', '--verify', '-q', '--end-of-options', `${ref}^{commit}`];
    return (await this.runGit(args, this.source, [0, 1])).trim();
  }

  async isAncestor(ancestor: string, descendant: string): Promise<boolean> {
    return !(await this.runGit(['rev-list', '-1', ancestor, `^${descendant}`, '--']));
  }

  async readGitLine(...args: string[]): Promise<string> {
    return (await this.runGit(args, this.source, [0, 1])).trim();
  }

  async listRemotes(): Promise<string[]> {
    return (await this.readGitLine('remote')).split('\n').filter(Boolean);
  }

  /** Returns the ref of the local branch named `branch` if there is one, and otherwise those of the remote branches. */
  async findBranchRefs(branch: string): Promise<string[]> {
    const normalisedBranch = await this.runGit(['check-ref-format', '--branch', branch]);
    if (normalisedBranch.trim() !== branch) throw new Error(`${branch} is not a branch name`);
    if (await this.resolveCommit(`refs/heads/${branch}`)) return [`refs/heads/${branch}`];
    const refs: string[] = [];
    for (const remote of await this.listRemotes())
      if (await this.resolveCommit(`refs/remotes/${remote}/${branch}`)) refs.push(`refs/remotes/${remote}/${branch}`);
    const defaultRef = `refs/remotes/${await this.readGitLine('config', 'checkout.defaultRemote')}/${branch}`;
    return refs.includes(defaultRef) ? [defaultRef] : refs;
  }

  /** Prefers the branch that a remote's HEAD names, then the conventional names, then the main checkout's branch. */
  async findDefaultBranch(): Promise<string> {
    const candidates: (string | undefined)[] = [];
    for (const remote of new Set(['origin', ...(await this.listRemotes())])) {
      const remoteBranch = await this.readGitLine('symbolic-ref', '-q', '--short', `refs/remotes/${remote}/HEAD`);
      candidates.push(remoteBranch.slice(remote.length + 1), remoteBranch);
    }
    candidates.push(await this.readGitLine('config', 'init.defaultBranch'), 'main', 'master');
    candidates.push((await this.runGit(['symbolic-ref', '-q', '--short', 'HEAD'], this.key, [0, 1])).trim());
    for (const candidate of candidates) if (candidate && (await this.resolveCommit(candidate))) return candidate;
    return 'HEAD';
  }

  /** Copies to `target` the git-ignored files that match `patterns` or the repository's INCLUDE_FILE. */
  async copyIgnoredFiles(target: string, patterns: string[]): Promise<void> {
    const includeFilePath = join(this.source, INCLUDE_FILE);
    const patternArgs = [
      ...patterns.map((pattern) => `--exclude=${pattern}`),
      ...(existsSync(includeFilePath) ? ['-X', includeFilePath] : []),
    ];
    if (patternArgs.length === 0 || this.source === this.key) return;
    const matchedFiles = await this.runGit(['ls-files', '-z', '--others', '--ignored', ...patternArgs]);
    // check-ignore runs in the new checkout, where git also rejects a path that traverses a symlink.
    const ignoredFiles = await this.runGit(['check-ignore', '-z', '--stdin'], target, [0, 1], matchedFiles);
    for (const file of ignoredFiles.split('\0').filter(Boolean)) {
      await cp(join(this.source, file), join(target, file), { recursive: true, force: false, verbatimSymlinks: true });
    }
  }
}
