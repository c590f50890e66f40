import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { startSession } from './session.ts';

/** Starts a session with a repository at `~/shop` that has one commit. */
export async function startSessionWithRepository({ files = {}, ...options } = {}) {
  const session = await startSession({
    ...options,
    files: {
      '.gitconfig': '[user]\nname = Global\nemail = global@example.com\n',
      'shop/.gitignore': '.env\n*.log\nready\n',
      'shop/list.txt': 'one\ntwo\n',
      ...files,
    },
  });
  const cwd = join(session.home, 'shop');
  const runGit = (argsLine, directory = cwd) =>
    execFileSync('git', argsLine.split(' '), { cwd: directory, env: session.env, encoding: 'utf8' }).trim();
  for (const argsLine of ['init -q -b main', 'add .', 'commit -qm first']) runGit(argsLine);
  return { ...session, cwd, runGit };
}

export function isRunning(pid) {
  try {
    return !/\) Z/.test(readFileSync(`/proc/${pid}/stat`, 'utf8'));
  } catch {
    return false;
  }
}

export const LONG_POLL_OPTIONS = { timeout: 30_000 };
