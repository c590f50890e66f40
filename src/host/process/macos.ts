/** Reads processes with `ps` and `lsof`. */
import { setTimeout as delay } from 'node:timers/promises';
import { findConnectedPids, findLsof, readAllWorkingDirectories, readListeners } from './lsof.ts';
import { type Environment, getAgentHint, type Job, type ProcessReader, type ProcessRow } from './process-reader.ts';
import {
  COMMAND_COLUMNS,
  parseCommandRows,
  parseEnvironment,
  parsePsOutput,
  readStartTime,
  runPs,
  runPsSync,
  splitCommand,
  USAGE_COLUMNS,
} from './ps.ts';
import { runProcess } from './run.ts';
import { signalProcess } from './spawn.ts';

const LSOF_TIMEOUT_MS = 2000;
const MIN_JOB_READ_INTERVAL_MS = 150;
/** covey sets the first variable. login, sshd, cron and launchd each set one of the others. */
const ORIGIN_VARIABLES = ['COVEY_TERMINAL_ID', 'LOGNAME', 'USER', 'XPC_SERVICE_NAME'];

/** The environments of the processes that have been in a foreground job and are still running. */
const jobEnvironments = new Map<number, Environment | undefined>();

async function readWorkingDirectories(pidList: string): Promise<Map<number, string | undefined>> {
  const argv = [findLsof(), '-a', '-d', 'cwd', '-Fn', '-p', pidList];
  const { stdout } = await runProcess(argv, { timeoutMs: LSOF_TIMEOUT_MS }).catch(() => ({ stdout: '' }));
  return new Map(Array.from(stdout.matchAll(/^p(\d+)\n(?:f.*\n)?n(\/.*)/gm), ([, pid, cwd]) => [Number(pid), cwd]));
}

/** Runs three subprocesses, whatever the number of `pids`. */
async function readForegroundJobs(pids: Set<number>): Promise<Map<number, Job>> {
  const rows = new Map(parseCommandRows(await runPs('-ax', ...COMMAND_COLUMNS)).map((row) => [row.pid, row]));
  for (const pid of jobEnvironments.keys()) if (!rows.has(pid)) jobEnvironments.delete(pid);
  const groups = Map.groupBy(rows.values(), ({ group }) => group);
  const jobs = [...pids].flatMap((pid) => {
    const groupId = rows.get(pid)?.terminalGroup ?? 0;
    const members = groups.get(groupId)?.toSorted((a, b) => Number(b.pid === groupId) - Number(a.pid === groupId));
    return groupId > 0 && members ? [{ pid, groupId, members }] : [];
  });
  if (jobs.length === 0) return new Map();
  const pidList = jobs.flatMap(({ members }) => members.map(({ pid }) => pid)).join(',');
  const [environmentOutput, directories] = await Promise.all([
    runPs('-E', ...COMMAND_COLUMNS, '-p', pidList),
    readWorkingDirectories(pidList),
  ]);
  for (const { pid, command } of parseCommandRows(environmentOutput)) {
    // An argument of the form `NAME=value` is not a variable.
    const args = rows.get(pid)?.command ?? '';
    jobEnvironments.set(pid, command.startsWith(args) ? parseEnvironment(command.slice(args.length)) : undefined);
  }
  return new Map(
    jobs.map(({ pid, groupId, members }) => {
      const processes = members.map((member) => ({
        pid: member.pid,
        ...splitCommand(member.command),
        isArgvSplit: member.command.trim().includes(' '),
        isArgvTruncated: parseEnvironment(member.command) !== undefined,
        cwd: directories.get(member.pid),
        agentHint: getAgentHint(jobEnvironments.get(member.pid)),
      }));
      return [pid, { groupId, processes }];
    }),
  );
}

let nextBatch: { pids: Set<number>; jobs: Promise<Map<number, Job>> } | undefined;
let previousBatchDone: Promise<unknown> = Promise.resolve();

/** One read is in flight at a time. The calls made meanwhile share the next read, so no result predates its call. */
async function readForegroundJob(pid: number): Promise<Job | undefined> {
  if (!nextBatch) {
    const pids = new Set<number>();
    const jobs = previousBatchDone.then(() => {
      nextBatch = undefined;
      return readForegroundJobs(pids);
    });
    nextBatch = { pids, jobs };
    previousBatchDone = Promise.allSettled([jobs]).then(() => delay(MIN_JOB_READ_INTERVAL_MS));
  }
  nextBatch.pids.add(pid);
  return (await nextBatch.jobs).get(pid);
}

/** The command lines of the rows that were read last, so that classifying those rows runs no blocking `ps`. */
let commandLines = new Map<number, string>();
let nextTable: Promise<ProcessRow[]> | undefined;

/** The calls made in one turn of the event loop share a read. */
function readTable(): Promise<ProcessRow[]> {
  nextTable ??= Promise.resolve().then(async () => {
    nextTable = undefined;
    const [usage, commands] = await Promise.all([runPs('-ax', ...USAGE_COLUMNS), runPs('-ax', ...COMMAND_COLUMNS)]);
    commandLines = new Map(parseCommandRows(commands).map(({ pid, command }) => [pid, command]));
    return parsePsOutput(usage);
  });
  return nextTable;
}

export const macosProcessReader: ProcessReader = {
  // SOL_LOCAL and LOCAL_PEERPID.
  peerPidOption: [0, 2],
  isEnvironmentComplete: false,
  readProcesses: async (pids) => (await readTable()).filter(({ pid }) => pids?.includes(pid) ?? true),
  readTreeRowsSync() {
    commandLines.clear();
    return parsePsOutput(runPsSync('-ax', ...USAGE_COLUMNS));
  },
  readTreeRows: readTable,
  readStartTime,
  readWorkingDirectories: readAllWorkingDirectories,
  readListeners,
  findConnectedPids,
  // macOS does not report the resource limits of another process.
  buildPaneMarkCommands: () => [],
  readEnvironments: async () =>
    parseCommandRows(await runPs('-x', '-E', ...COMMAND_COLUMNS)).map(({ pid, command }) => [
      pid,
      parseEnvironment(command),
    ]),
  readEnvironment: (pid) => jobEnvironments.get(pid),
  readCommandLine: (pid) =>
    commandLines.get(pid) ?? parseCommandRows(runPsSync(...COMMAND_COLUMNS, '-p', String(pid)))[0]?.command ?? '',
  readForegroundGroup: () => undefined,
  readForegroundJob,
  createAncestorReader() {
    const rows = new Map(parseCommandRows(runPsSync('-ax', '-E', ...COMMAND_COLUMNS)).map((row) => [row.pid, row]));
    return (pid) => {
      const row = rows.get(pid);
      if (!row) return undefined;
      const env = parseEnvironment(row.command);
      const terminalId = env?.COVEY_TERMINAL_ID || undefined;
      const hasUnknownOrigin = !ORIGIN_VARIABLES.some((name) => env?.[name]) && signalProcess(pid, 0);
      return { pid, parent: row.parent, group: row.group, ...splitCommand(row.command), terminalId, hasUnknownOrigin };
    };
  },
};
