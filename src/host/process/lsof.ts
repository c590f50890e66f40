/** Reads the open files of processes with `lsof`. */
import type { Listener } from './process-reader.ts';
import { getCommandOutput } from './run.ts';
import { findSystemProgram } from './spawn.ts';

export const findLsof = (): string => findSystemProgram('lsof') ?? '/usr/sbin/lsof';

/** Lists the open files that `args` select. */
async function runLsof(...args: string[]): Promise<{ pid: number; name: string }[]> {
  const output = await getCommandOutput(
    [findLsof(), '-nP', ...args, '-Fpn'],
    { cwd: '/', env: { LC_ALL: 'en_US.UTF-8' } },
    [0, 1],
  );
  return output
    .split(/^p/m)
    .flatMap((entry) =>
      Array.from(entry.matchAll(/^n(.*)$/gm), ([, name = '']) => ({ pid: Number.parseInt(entry, 10), name })),
    );
}

export const readAllWorkingDirectories = async (): Promise<[number, string][]> =>
  (await runLsof('-d', 'cwd')).map(({ pid, name }) => [pid, name]);

export const readListeners = async (): Promise<Listener[]> =>
  (await runLsof('-iTCP', '-sTCP:LISTEN')).map(({ pid, name }) => ({ pid, port: Number(name.split(':').at(-1)) }));

export async function findConnectedPids(pids: number[]): Promise<Set<number>> {
  if (pids.length === 0) return new Set();
  const openFiles = await runLsof('-p', pids.join(','));
  return new Set(openFiles.filter(({ name }) => /->|\/ptmx$/.test(name)).map(({ pid }) => pid));
}
