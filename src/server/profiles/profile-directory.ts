/** The directory and the environment variables that give a profile separate credentials. */
import { execFileSync } from 'node:child_process';
import { appendFileSync, existsSync, mkdirSync, mkdtempSync, renameSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { quoteShellArg } from '../../base/text.ts';
import type { Catalog } from '../../detect/catalog.ts';
import { listDirectory } from '../../host/fs/files.ts';
import { ensurePrivateDirectory, expandHome, getConfigDirectory } from '../../host/fs/paths.ts';
import { findExecutable } from '../../host/process/spawn.ts';
import { buildAllowlistPattern } from './allowlist.ts';
import { ensureDataDirectory } from './data-directory.ts';
import { writeScriptIfChanged, writeToolLaunchers } from './launchers.ts';

export interface Profile {
  name: string;
  git_name?: string;
  git_email?: string;
  ssh_key?: string;
  allow_env?: string[];
  shared_logins?: string[];
}

const TOOL_DIRECTORIES = {
  GH_CONFIG_DIR: 'gh',
  GLAB_CONFIG_DIR: 'glab',
  CLOUDSDK_CONFIG: 'gcloud',
  AZURE_CONFIG_DIR: 'azure',
  DOCKER_CONFIG: 'docker',
};
const TOOL_FILES = {
  AWS_CONFIG_FILE: 'aws_config',
  AWS_SHARED_CREDENTIALS_FILE: 'aws_credentials',
  KUBECONFIG: 'kubeconfig',
  // Google's client libraries do not all honour CLOUDSDK_CONFIG.
  GOOGLE_APPLICATION_CREDENTIALS: 'gcloud/application_default_credentials.json',
  NPM_CONFIG_USERCONFIG: 'npmrc',
  NETRC: '.netrc',
  PGPASSFILE: 'pgpass',
};

export const getProfileDirectory = (name: string): string => join(getConfigDirectory(), 'profiles', name);

export const getLauncherDirectory = (name: string): string => join(getProfileDirectory(name), '.startup/bin');

let gitExecPath: string | undefined;

/**
 * Git makes curl read ~/.netrc, and no setting disables that, so its HTTP helpers are wrapped to run with HOME set to
 * `directory`.
 */
function ensureGitHelperDirectory(directory: string): string | null {
  const git = findExecutable('git', process.env.PATH);
  if (!git) return null;
  gitExecPath ??= execFileSync(git, ['--exec-path'], { env: {}, encoding: 'utf8' }).trim();
  const helperDirectory = join(directory, `.git${gitExecPath.replaceAll('/', '-')}`);
  if (existsSync(helperDirectory)) return helperDirectory;
  const temporaryDirectory = mkdtempSync(helperDirectory);
  for (const name of listDirectory(gitExecPath)) {
    const [originalPath, profileHelperPath] = [join(gitExecPath, name), join(temporaryDirectory, name)];
    const wrapper = `#!/bin/sh\nHOME=${quoteShellArg(directory)} exec ${quoteShellArg(originalPath)} "$@"\n`;
    if (/^git-remote-(ht|f)tps?$/.test(name)) writeFileSync(profileHelperPath, wrapper, { mode: 0o700 });
    else symlinkSync(originalPath, profileHelperPath);
  }
  renameSync(temporaryDirectory, helperDirectory);
  return helperDirectory;
}

/** Returns the variable that a profile sets to move the agent's login. */
export function getLoginVariable({ config_directory }: Catalog['manifests'][number]): string | undefined {
  const variable = config_directory?.login_variable ?? config_directory?.variable;
  // A variable such as XDG_CONFIG_HOME is shared with the shell and with covey itself.
  const isShared = variable && !config_directory?.profile_subdirectory && buildAllowlistPattern().test(variable);
  return isShared ? undefined : variable;
}

/** Returns pairs of a variable name and the profile subdirectory that the variable points to. */
function listSubdirectories(catalog: Catalog): [string, string][] {
  const agentEntries = catalog.manifests.flatMap((manifest): [string, string][] => {
    const variable = getLoginVariable(manifest);
    return variable ? [[variable, manifest.config_directory?.profile_subdirectory ?? manifest.id]] : [];
  });
  return [...Object.entries(TOOL_DIRECTORIES), ...agentEntries];
}

/** Returns the file's path. ssh passes its config file on to a ProxyJump connection, but not its `-o` options. */
function writeSshConfig(directory: string, keyPath: string): string {
  const path = join(directory, '.startup/ssh_config');
  const lines = [
    // Unlike -i, this does not fall back to the user's default keys if the key is missing.
    `IdentityFile ${JSON.stringify(keyPath)}`,
    'IdentitiesOnly yes',
    'IdentityAgent none',
    'ControlPath none',
    `Include ${JSON.stringify(join(directory, 'ssh_config'))}`,
  ];
  writeScriptIfChanged(path, `${lines.join('\n')}\n`);
  return path;
}

export function buildProfileVariables(
  { name, git_name, git_email, ssh_key }: Profile,
  catalog: Catalog,
): Record<string, string | null> {
  const directory = ensurePrivateDirectory(getProfileDirectory(name));
  const getProfilePath = (file: string): string => join(directory, file);
  const subdirectories = listSubdirectories(catalog);
  for (const [, subdirectory] of subdirectories) mkdirSync(getProfilePath(subdirectory), { recursive: true });
  for (const file of ['gitconfig', 'ssh_config']) appendFileSync(getProfilePath(file), '', { mode: 0o600 });
  const sshArgs = ['-F', writeSshConfig(directory, expandHome(ssh_key ?? getProfilePath('ssh_key')))];
  writeToolLaunchers(getLauncherDirectory(name), sshArgs);
  return {
    XDG_DATA_HOME: ensureDataDirectory(getProfilePath('.data'), catalog),
    // Other panes get the session's ssh agent.
    SSH_AUTH_SOCK: null,
    ...Object.fromEntries(
      [...subdirectories, ...Object.entries(TOOL_FILES)].map(([variable, path]) => [variable, getProfilePath(path)]),
    ),
    COVEY_PROFILE: name,
    GIT_AUTHOR_NAME: git_name ?? null,
    GIT_COMMITTER_NAME: git_name ?? null,
    GIT_AUTHOR_EMAIL: git_email ?? null,
    GIT_COMMITTER_EMAIL: git_email ?? null,
    GIT_CONFIG_GLOBAL: getProfilePath('gitconfig'),
    GIT_CONFIG_NOSYSTEM: '1',
    GIT_ASKPASS: '',
    // The empty credential.helper value clears the helpers that a repository configures, which may be the user's.
    GIT_CONFIG_COUNT: '2',
    GIT_CONFIG_KEY_0: 'credential.helper',
    GIT_CONFIG_VALUE_0: '',
    GIT_CONFIG_KEY_1: 'credential.helper',
    GIT_CONFIG_VALUE_1: `store --file ${quoteShellArg(getProfilePath('git-credentials'))}`,
    GIT_EXEC_PATH: ensureGitHelperDirectory(directory),
    GIT_SSH_COMMAND: ['ssh', ...sshArgs].map(quoteShellArg).join(' '),
  };
}
