import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { rmSync, symlinkSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { createInterface } from 'node:readline';
import { expect, onTestFinished } from 'vitest';
import { killServers } from '../support/servers.ts';
import { COVEY, createScratchHome, MOCK_AGENT, runCovey } from '../support/session.ts';

export const repositoryRoot = resolve(import.meta.dirname, '../..');

/** Creates a user with no server, whose PATH has `covey`, `herdr`, and the mock agent as `claude`. */
export function createCliUser() {
  const { home, env, writeFile } = createScratchHome();
  onTestFinished(async () => {
    await killServers(home);
    rmSync(home, { recursive: true, force: true, maxRetries: 10 });
  });
  for (const [name, program] of Object.entries({ covey: COVEY, herdr: COVEY, claude: MOCK_AGENT })) {
    symlinkSync(program, join(home, 'bin', name));
  }
  const createRunner =
    (command) =>
    (args, options = {}) =>
      runCovey({ ...env, ...options.env }, typeof args === 'string' ? (args.match(/\S+/g) ?? []) : args, {
        ...options,
        command,
      });
  return { home, env, write: writeFile, execCovey: createRunner('covey'), execHerdr: createRunner('herdr') };
}

/** Creates a user whose default session, started by the CLI, has the pane w1:p1. */
export async function createCliUserWithSession() {
  const user = createCliUser();
  onTestFinished(() => user.execCovey('server stop'));
  const fetchResult = async (args, options = {}) => {
    const { code, stdout, stderr } = await user.execCovey(args, options);
    expect(code, stderr).toBe(0);
    return JSON.parse(stdout).result;
  };
  await fetchResult('workspace create');
  return { ...user, fetchResult };
}

/** Spawns a long-running covey command and collects the JSON lines that it prints in `lines`. */
export function spawnJsonStream(user, args) {
  const child = spawn('covey', args.split(' '), { env: user.env, cwd: user.home });
  const lines = [];
  createInterface({ input: child.stdout }).on('line', (line) => lines.push(JSON.parse(line)));
  onTestFinished(() => void child.kill());
  return { child, lines, exited: once(child, 'close').then(([code]) => code) };
}
