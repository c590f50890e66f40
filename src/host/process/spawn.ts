import { type ChildProcess, type SpawnOptions, spawn } from 'node:child_process';
import { accessSync, constants, statSync } from 'node:fs';
import { resolve } from 'node:path';

const SYSTEM_PATH = '/usr/bin:/bin:/usr/local/bin';

function isExecutable(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

export function findExecutable(name: string, pathVariable = SYSTEM_PATH, cwd = '.'): string | undefined {
  const directories = name.includes('/') ? [''] : pathVariable.split(':');
  return directories.map((directory) => resolve(cwd, directory, name)).find(isExecutable);
}

/** Finds a program that covey itself needs. SYSTEM_PATH is searched first, because PATH may be incomplete. */
export const findSystemProgram = (name: string): string | undefined =>
  findExecutable(name, `${SYSTEM_PATH}:${process.env.PATH ?? ''}`);

/** Uses bash because dash cannot close descriptors above 9. With `-p`, bash ignores start-up files and SHELLOPTS. */
export function buildBashCommand(script: string, ...args: string[]): [string, ...string[]] {
  const bash = findSystemProgram('bash');
  if (!bash) throw new Error('bash not found; covey requires it to start programs');
  return [bash, '--norc', '-pc', script, ...args];
}

/**
 * Returns bash commands that close every descriptor from `firstFd` (below 10) upwards. Node cannot mark a PTY
 * descriptor close-on-exec, so each child inherits the descriptors of all panes.
 */
export function buildCloseFdsScript(firstFd: number): string {
  const listFdsScript = `shopt -s nullglob; fds=(/dev/fd/[${'0123456789'.slice(firstFd)}] /dev/fd/??*)`;
  // Pattern substitution is avoided: since bash 5.2, `&` in the replacement expands to the matched text.
  return `${listFdsScript}; closing=; for fd in "\${fds[@]##*/}"; do closing+=" $fd>&-"; done; eval "exec $closing"`;
}

/** Like `spawn`, including the 'error' event for a missing program, but the child inherits no PTY descriptors. */
export function spawnWithoutPtyFds(
  [command = '', ...args]: readonly string[],
  options: SpawnOptions = {},
): ChildProcess {
  const executablePath = findExecutable(command, (options.env ?? process.env).PATH, options.cwd?.toString());
  if (!executablePath) return spawn(command, args, options);
  const closeFdsScript = buildCloseFdsScript(Array.isArray(options.stdio) ? options.stdio.length : 3);
  const [bash, ...bashArgs] = buildBashCommand(`${closeFdsScript}; exec "$@"`, 'covey', executablePath, ...args);
  return spawn(bash, bashArgs, options);
}

/** Returns false if `pid` does not exist or belongs to another user. Signal 0 only tests for existence. */
export function signalProcess(pid: number, signal: NodeJS.Signals | 0): boolean {
  try {
    return process.kill(pid, signal);
  } catch {
    return false;
  }
}
