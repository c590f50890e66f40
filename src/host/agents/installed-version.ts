/** Finds the version of a running program from its installation's files. Nothing is executed. */

import { readFileSync, realpathSync, statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { isInterpreter, listCandidateCommands } from '../../detect/recognise.ts';
import { type JobProcess, readProcessEnvironment } from '../process/foreground-job.ts';
import { tryRead } from '../process/proc.ts';
import { findExecutable } from '../process/spawn.ts';

const VERSION = /^\d+\.\d+[\w.+-]{0,40}$/;
const PACKAGE_DIRECTORY = /^.*\/node_modules\/(?:@[^/]+\/)?[^/]+(?=\/)/;
// The layouts of self-updating installers and of Homebrew.
const VERSION_IN_PATH = /\/(?:versions|releases|(?:Cellar|Caskroom)\/[^/]+)\/v?(\d[^/]*)/;
// A package of native binaries may have one version per platform.
const PLATFORM_SUFFIX = /-(linux|darwin)-.*/;
const MAX_PACKAGE_FILE_BYTES = 1024 * 1024;

/** A package that changed after `startTimeMs` has been updated, and no longer describes the running program. */
function readPackageVersion(directory: string, startTimeMs: number): unknown {
  const path = join(directory, 'package.json');
  const stats = statSync(path);
  if (!stats.isFile() || stats.size > MAX_PACKAGE_FILE_BYTES || stats.ctimeMs > startTimeMs) return undefined;
  return JSON.parse(readFileSync(path, 'utf8')).version;
}

export function readVersionOfFile(path: string, startTimeMs: number): string | undefined {
  const realPath = tryRead(() => realpathSync(path));
  if (!realPath || isInterpreter(realPath)) return undefined;
  const packageDirectory = PACKAGE_DIRECTORY.exec(realPath)?.[0];
  const version = packageDirectory
    ? tryRead(() => readPackageVersion(packageDirectory, startTimeMs))
    : VERSION_IN_PATH.exec(realPath)?.[1];
  return typeof version === 'string' && VERSION.test(version) ? version.replace(PLATFORM_SUFFIX, '') : undefined;
}

/** `startTimeMs` is the wall-clock time at which the process was first seen. */
export function findProcessVersion(agentProcess: JobProcess, startTimeMs: number): string | undefined {
  const { pid, cwd = '/' } = agentProcess;
  const executablePath = `/proc/${pid}/exe`;
  const program = listCandidateCommands(agentProcess)[0]?.program ?? '';
  const env = readProcessEnvironment(pid);
  // A script that has overwritten its argv leaves only its name, and the path that the shell put in `_`.
  const scriptPaths = program.includes('/')
    ? [resolve(cwd, program)]
    : [findExecutable(program, env?.PATH ?? process.env.PATH, cwd), env?._?.endsWith(`/${program}`) && env._];
  return [executablePath, ...scriptPaths]
    .values()
    .map((path) => (path ? readVersionOfFile(path, startTimeMs) : undefined))
    .find(Boolean);
}
