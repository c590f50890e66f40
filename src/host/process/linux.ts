/** Reads processes from /proc. */
import { readdirSync, readlinkSync } from 'node:fs';
import { uptime } from 'node:os';
import { basename } from 'node:path';
import { listDirectory } from '../fs/files.ts';
import { buildPaneMarkCommands, readPaneMark } from './pane-mark.ts';
import { flatMapInBatches, readProc, readProcessCwd, readProcessStat, tryRead } from './proc.ts';
import { findConnectedPids, readListeners } from './proc-sockets.ts';
import {
  type Ancestor,
  type Environment,
  getAgentHint,
  type Job,
  type JobProcess,
  type ProcessReader,
  type ProcessRow,
} from './process-reader.ts';

// USER_HZ is 100 on every architecture that Node runs on.
const TICK_MS = 10;
const MAX_VISITED_PROCESSES = 64;
const MAX_THREADS = 16;

export function listChildPids(pid: number): number[] {
  const threads = tryRead(() => readdirSync(`/proc/${pid}/task`))?.slice(0, MAX_THREADS) ?? [];
  return threads.flatMap((thread) => readProc(`${pid}/task/${thread}/children`).split(' ').filter(Boolean).map(Number));
}

/** The kernel reports the name of the main thread, which Node renames. */
function getProgramName(pid: number, threadName: string): string {
  if (!threadName.endsWith('MainThread')) return threadName;
  const executablePath = tryRead(() => readlinkSync(`/proc/${pid}/exe`));
  return executablePath ? basename(executablePath).replace(/ \(deleted\)$/, '') : threadName;
}

/** A program that overwrites its argv pads it with NUL bytes. */
const readArgv = (pid: number): string[] => readProc(`${pid}/cmdline`).replace(/\0+$/, '').split('\0');

function readEnvironment(pid: number): Environment | undefined {
  const entries = Array.from(readProc(`${pid}/environ`).matchAll(/([^=\0]+)=([^\0]*)/g), (match) => match.slice(1));
  return entries.length > 0 ? Object.fromEntries(entries) : undefined;
}

function readProcRow(pid: number): ProcessRow[] {
  const stat = readProcessStat(pid);
  if (!stat) return [];
  const status = readProc(`${pid}/status`);
  const residentMatch = /^RssAnon:\s*(\d+)/m.exec(status) ?? /^VmRSS:\s*(\d+)/m.exec(status);
  const row = {
    pid,
    parent: stat.parent,
    session: stat.session,
    name: getProgramName(pid, stat.name),
    started: String(stat.startTicks),
    ageMs: Math.max(0, Math.round(uptime() * 1000 - stat.startTicks * TICK_MS)),
    cpuMs: stat.cpuTicks * TICK_MS,
    memoryBytes: Number(residentMatch?.[1] ?? 0) * 1024,
  };
  return [row];
}

function readTreeRows(rootPids: number[]): ProcessRow[] {
  const pids = new Set(rootPids);
  for (const pid of pids) for (const child of listChildPids(pid)) pids.add(child);
  return [...pids].flatMap(readProcRow);
}

function readAncestor(pid: number): Ancestor | undefined {
  const stat = readProcessStat(pid);
  if (!stat) return undefined;
  const terminalId = readEnvironment(pid)?.COVEY_TERMINAL_ID || undefined;
  return { ...stat, pid, argv: readArgv(pid), terminalId, paneMark: readPaneMark(pid) };
}

const describeProcess = (pid: number, threadName: string): JobProcess => ({
  pid,
  name: getProgramName(pid, threadName),
  argv: readArgv(pid),
  cwd: readProcessCwd(pid),
  agentHint: getAgentHint(readEnvironment(pid)),
});

function readForegroundGroup(pid: number): number | undefined {
  const group = readProcessStat(pid)?.terminalGroup;
  return group !== undefined && group > 0 ? group : undefined;
}

/** Only the pane's processes are read, never the whole process table. */
async function readForegroundJob(pid: number): Promise<Job | undefined> {
  const groupId = readForegroundGroup(pid);
  if (groupId === undefined) return undefined;
  // The other processes of a pipeline are siblings of the group leader. If the leader has exited, as in `echo | agent`,
  // their parent is unknown and may be a nested shell, so all descendants of `pid` are searched.
  const rootPid = groupId === pid ? pid : readProcessStat(groupId)?.parent;
  const candidates = new Set([groupId, rootPid ?? pid]);
  const processes: JobProcess[] = [];
  for (const candidate of candidates) {
    const stat = readProcessStat(candidate);
    const isMember = stat?.group === groupId;
    if (isMember) processes.push(describeProcess(candidate, stat.name));
    if (!isMember && rootPid !== undefined && candidate !== rootPid) continue;
    for (const child of listChildPids(candidate)) if (candidates.size < MAX_VISITED_PROCESSES) candidates.add(child);
  }
  return processes.length > 0 ? { groupId, processes } : undefined;
}

export const linuxProcessReader: ProcessReader = {
  // SOL_SOCKET and SO_PEERCRED.
  peerPidOption: [1, 17],
  isEnvironmentComplete: true,
  readProcesses: (pids) => flatMapInBatches(pids ?? listDirectory('/proc').map(Number).filter(Boolean), readProcRow),
  readTreeRowsSync: (rootPid) => readTreeRows([rootPid]),
  readTreeRows,
  readStartTime(pid) {
    const stat = readProcessStat(pid);
    return stat && `${stat.startTicks}.${readProc('sys/kernel/random/boot_id').slice(0, 8)}`;
  },
  readWorkingDirectories: (pids) => flatMapInBatches(pids, (pid) => [[pid, readProcessCwd(pid)]]),
  readListeners,
  findConnectedPids,
  buildPaneMarkCommands,
  readEnvironments: (pids) => flatMapInBatches(pids, (pid) => [[pid, readEnvironment(pid)]]),
  readEnvironment,
  readCommandLine: (pid) => readProc(`${pid}/cmdline`).replaceAll('\0', ' '),
  readForegroundGroup,
  readForegroundJob,
  createAncestorReader: () => readAncestor,
};
