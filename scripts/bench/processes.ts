/** Reads the CPU and memory usage of a multiplexer's processes from Linux's /proc. */
import { readdirSync, readFileSync, readlinkSync, statSync } from 'node:fs';

const TICK_MS = 10;

export interface Process {
  pid: number;
  parentPid: number;
  /** The device number of the controlling terminal, or 0. */
  tty: number;
  /** The CPU time of the process's reaped children. */
  reapedMs: number;
}

/** Returns the result of `read`, or undefined if it throws because the process has exited. */
function tryRead<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}

const readProcFile = (pid: number, file: string): string =>
  tryRead(() => readFileSync(`/proc/${pid}/${file}`, 'utf8')) ?? '';

/** Lists `clientPid`, every process with `directory` in its command line, and all their descendants. */
export function listProcesses(directory: string, clientPid: number | undefined): Process[] {
  const allProcesses = readdirSync('/proc')
    .map(Number)
    .filter(Boolean)
    .map((pid) => {
      const fields = readProcFile(pid, 'stat')
        .replace(/^.*\) /s, '')
        .split(' ')
        .map(Number);
      const [parentPid = 0, tty = 0, userTicks = 0, systemTicks = 0] = [1, 4, 13, 14].map((index) => fields[index]);
      return { pid, parentPid, tty, reapedMs: (userTicks + systemTicks) * TICK_MS };
    });
  const matches = new Set(
    allProcesses.filter(({ pid }) => pid === clientPid || readProcFile(pid, 'cmdline').includes(`${directory}/`)),
  );
  for (const { pid } of matches)
    for (const candidate of allProcesses) if (candidate.parentPid === pid) matches.add(candidate);
  return [...matches];
}

/** Excludes the programs in panes, whose controlling terminal is not `outerTty`. */
export function excludePanePrograms(processes: Process[], outerTty: string): Process[] {
  const outerDevice = statSync(outerTty).rdev;
  return processes.filter(({ tty }) => tty === 0 || tty === outerDevice);
}

export function readCpuMs(processes: Process[]): number {
  let totalMs = 0;
  for (const { pid, reapedMs } of processes) {
    totalMs += reapedMs;
    for (const thread of tryRead(() => readdirSync(`/proc/${pid}/task`)) ?? []) {
      totalMs += Number(readProcFile(pid, `task/${thread}/schedstat`).split(' ')[0]) / 1e6;
    }
  }
  return totalMs;
}

/** Sums each process's anonymous and shared memory (PSS), plus file-backed RSS counted once per executable. */
export function readMemoryMegabytes(processes: Process[]): number {
  const parseKilobytes = (text: string, field: string): number =>
    Number(new RegExp(`${field}:\\s*(\\d+)`).exec(text)?.[1] ?? 0);
  const fileKilobytesByProgram = new Map<string | undefined, number>();
  let processKilobytes = 0;
  for (const { pid } of processes) {
    const rollup = readProcFile(pid, 'smaps_rollup');
    processKilobytes += parseKilobytes(rollup, 'Pss_Anon') + parseKilobytes(rollup, 'Pss_Shmem');
    const program = tryRead(() => readlinkSync(`/proc/${pid}/exe`));
    fileKilobytesByProgram.set(
      program,
      Math.max(fileKilobytesByProgram.get(program) ?? 0, parseKilobytes(readProcFile(pid, 'status'), 'RssFile')),
    );
  }
  return [...fileKilobytesByProgram.values()].reduce((sum, size) => sum + size, processKilobytes) / 1000;
}
