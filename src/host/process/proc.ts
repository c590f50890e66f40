/** Reads Linux's /proc. */
import { existsSync, readFileSync, readlinkSync } from 'node:fs';
import { setImmediate } from 'node:timers/promises';

const ROWS_PER_BATCH = 50;

/** Returns undefined if `read` throws: a process may exit at any time, or belong to another user. */
export function tryRead<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}

export async function flatMapInBatches<T>(pids: number[], read: (pid: number) => T[]): Promise<T[]> {
  const results: T[] = [];
  for (const [index, pid] of pids.entries()) {
    if (index % ROWS_PER_BATCH === 0) await setImmediate();
    results.push(...read(pid));
  }
  return results;
}

export const readProc = (path: string): string => tryRead(() => readFileSync(`/proc/${path}`, 'utf8')) ?? '';

/** The kernel appends " (deleted)" to the path of a removed directory, even if the path has been created again. */
export function readProcessCwd(pid: number): string | undefined {
  const path = tryRead(() => readlinkSync(`/proc/${pid}/cwd`));
  return path?.endsWith(' (deleted)') && !existsSync(path) ? path.replace(/ \(deleted\)$/, '') : path;
}

export const readStandardInputPath = (pid: number): string | undefined =>
  tryRead(() => readlinkSync(`/proc/${pid}/fd/0`));

export interface ProcessStat {
  name: string;
  /** Stopped by a job-control signal. */
  isStopped: boolean;
  parent: number;
  group: number;
  session: number;
  terminalGroup: number;
  cpuTicks: number;
  /** The start time, in clock ticks since boot. */
  startTicks: number;
}

/** Returns undefined if process `pid` has exited or is a zombie. */
export function readProcessStat(pid: number): ProcessStat | undefined {
  const stat = readProc(`${pid}/stat`);
  // proc(5): the name is in parentheses and may contain any character. Field numbers are those of that manual page.
  const nameEnd = stat.lastIndexOf(')');
  const fields = stat.slice(nameEnd + 2).split(' ', 20);
  if (!stat || fields[0] === 'Z') return undefined;
  const getField = (fieldNumber: number): number => Number(fields[fieldNumber - 3]);
  return {
    name: stat.slice(stat.indexOf('(') + 1, nameEnd),
    isStopped: fields[0] === 'T',
    parent: getField(4),
    group: getField(5),
    session: getField(6),
    terminalGroup: getField(8),
    cpuTicks: getField(14) + getField(15),
    startTicks: getField(22),
  };
}
