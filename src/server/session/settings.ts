import { userInfo } from 'node:os';
import { Emitter } from '../../base/emitter.ts';
import type { Scope } from '../../base/scope.ts';
import { getErrorMessage } from '../../base/text.ts';
import { type Config, DEFAULT_CONFIG, parseConfig } from '../../config/options.ts';
import { Catalog } from '../../detect/catalog.ts';
import { readManifestFiles } from '../../host/agents/manifest-files.ts';
import { readTextIfPresent } from '../../host/fs/files.ts';
import { getConfigPath, getManifestDirectory } from '../../host/fs/paths.ts';
import { watchPath } from '../../host/fs/watch.ts';
import { findExecutable } from '../../host/process/spawn.ts';

function getLoginShell(): string | undefined {
  try {
    return userInfo().shell ?? undefined;
  } catch {
    // A container's user may have no entry in the password file.
    return undefined;
  }
}

/**
 * The user's config and manifests, reloaded when their files change. An invalid file leaves the last valid version
 * active.
 */
export class Settings {
  config: Config = DEFAULT_CONFIG;
  configProblem: string | undefined;
  catalog = new Catalog(readManifestFiles());
  readonly reloaded = new Emitter();
  readonly problemFound = new Emitter<string>();

  constructor(scope: Scope) {
    this.reloadConfig();
    scope.add(watchPath(getConfigPath(), () => this.reloadConfig()));
    scope.add(watchPath(getManifestDirectory(), () => this.reloadManifests()));
  }

  get problems(): string[] {
    return [...(this.configProblem ? [this.configProblem] : []), ...this.catalog.problems];
  }

  reloadConfig(): void {
    this.reload(() => {
      try {
        this.config = parseConfig(getConfigPath(), readTextIfPresent(getConfigPath()) ?? '');
        this.configProblem = undefined;
      } catch (error) {
        this.configProblem = getErrorMessage(error);
      }
    });
  }

  reloadManifests(): void {
    this.reload(() => {
      this.catalog = new Catalog(readManifestFiles(), this.catalog);
    });
  }

  getShellCommand(env: Record<string, string>): string[] {
    if (this.config.terminal.shell) return this.config.terminal.shell;
    const shell = [env.SHELL, getLoginShell()].find((path) => path && findExecutable(path, env.PATH)) ?? '/bin/sh';
    // Terminals on macOS start login shells, and users' PATH depends on that.
    return process.platform === 'darwin' ? [shell, '-l'] : [shell];
  }

  private reload(loadFiles: () => void): void {
    const previousProblems = this.problems;
    loadFiles();
    this.reloaded.emit();
    for (const problem of this.problems) if (!previousProblems.includes(problem)) this.problemFound.emit(problem);
  }
}
