/** A temporary checkout, in which a merge is made and checked before the target branch moves. */

import { mkdirSync, mkdtempSync, realpathSync } from 'node:fs';
import { open } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import type { Scope } from '../../base/scope.ts';
import { listDirectory } from '../../host/fs/files.ts';
import { getSessionDirectory } from '../../host/fs/paths.ts';
import { listProcessesInDirectory } from '../../host/process/open-files.ts';
import { getCommandOutput, startProcess } from '../../host/process/run.ts';
import { buildBashCommand, signalProcess } from '../../host/process/spawn.ts';
import { terminateProcesses } from '../../host/process/terminate.ts';
import type { Session } from '../session/session.ts';
import { runSerialized } from './checkouts.ts';
import { type Repository, TRIAL_DIRECTORY } from './repository.ts';

const COMMAND_TIMEOUT_MS = 60 * 60_000;
const OUTPUT_TAIL_BYTES = 6000;
const activeDirectories = new Set<string>();

function ensureTrialsDirectory({ address }: Session): string {
  const directory = join(getSessionDirectory(address.session), TRIAL_DIRECTORY);
  mkdirSync(directory, { recursive: true, mode: 0o700 });
  return realpathSync(directory);
}

/** Also removes the trial checkouts that a killed server left, and ends the commands that still run in them. */
export async function removeFinishedTrials(session: Session, repository: Repository): Promise<void> {
  const parent = ensureTrialsDirectory(session);
  const isFinished = (directory: string): boolean => dirname(directory) === parent && !activeDirectories.has(directory);
  for (const directory of listDirectory(parent)
    .map((name) => join(parent, name))
    .filter(isFinished)) {
    await terminateProcesses(await listProcessesInDirectory(directory), session.settings.catalog);
    // fs.rm would fill the server's event loop with a request for each file.
    await getCommandOutput(['rm', '-rf', '--', directory], {});
  }
  await runSerialized(repository.key, async () => {
    // An interrupted `git worktree add` leaves the checkout locked, which the second --force overrides.
    for (const { path } of await repository.readCheckouts())
      if (isFinished(dirname(path))) await repository.runGit(['worktree', 'remove', '-f', '-f', path], repository.key);
  });
}

export async function runInTrialCheckout<T>(
  session: Session,
  repository: Repository,
  commit: string,
  job: (path: string) => Promise<T>,
): Promise<T> {
  const directory = mkdtempSync(`${ensureTrialsDirectory(session)}/`);
  const path = join(directory, repository.name);
  activeDirectories.add(directory);
  try {
    await runSerialized(repository.key, () =>
      repository.runGit(['worktree', 'add', '-q', '--detach', '--', path, commit]),
    );
    return await job(path);
  } finally {
    activeDirectories.delete(directory);
    // The next merge repeats a clean-up that fails, which must not hide the result of this one.
    await removeFinishedTrials(session, repository).catch(() => {});
  }
}

async function readOutputTail(path: string): Promise<string> {
  await using file = await open(path);
  const position = Math.max(0, (await file.stat()).size - OUTPUT_TAIL_BYTES);
  const { buffer, bytesRead } = await file.read(Buffer.alloc(OUTPUT_TAIL_BYTES), { position });
  const text = stripVTControlCharacters(buffer.toString('utf8', 0, bytesRead))
    .replace(/\r\n?/g, '\n')
    .replace(/[^\P{Cc}\n\t]/gu, '');
  return `${position > 0 ? '[earlier output is omitted]\n' : ''}${text.trim()}`;
}

/** Returns why `argv` failed, with the end of its output, or undefined if it passed. Disposing `scope` kills it. */
export async function runTrialCommand(
  scope: Scope,
  argv: string[],
  path: string,
  env: NodeJS.ProcessEnv,
): Promise<string | undefined> {
  const outputPath = `${path}.output`;
  const command = buildBashCommand('exec "$@" >"$0" 2>&1', outputPath, ...argv);
  const { child, result } = startProcess(command, {
    cwd: path,
    env: { ...env, PWD: path },
    timeoutMs: COMMAND_TIMEOUT_MS,
  });
  const killCommand = scope.add(() => child.pid && child.exitCode === null && signalProcess(-child.pid, 'SIGKILL'));
  const { exitCode, error } = await result.finally(killCommand);
  if (exitCode === 0) return undefined;
  return `${error ?? `exit code ${exitCode}`}\n${await readOutputTail(outputPath).catch(() => '')}`.trim();
}
