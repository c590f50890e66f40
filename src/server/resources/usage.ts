/** Attributes processes to panes and measures their resource usage. */

import { sumBy } from '../../base/numbers.ts';
import { findConnectedPids, readListeners } from '../../host/process/open-files.ts';
import { readProcessCwd } from '../../host/process/proc.ts';
import { findSharedProcesses, isSessionProcess } from '../../host/process/shared.ts';
import { type ProcessRow, readOrigins, readProcesses, withDescendants } from '../../host/process/table.ts';
import { readMachineMemory } from '../../host/system/resources.ts';
import { getCondition } from '../../protocol/attention.ts';
import type { ProcessUsage } from '../../protocol/methods/resources.ts';
import type { Result } from '../../protocol/methods.ts';
import { getGuard } from '../guard/guard.ts';
import type { Pane } from '../pane/pane.ts';
import { getResumeState } from '../resume/state.ts';
import { describePane } from '../session/describe.ts';
import type { Session } from '../session/session.ts';
import { sleep } from '../session/waiting.ts';

export interface ProcessInventory {
  /** Sorted by `bytes` in descending order. */
  panes: { pane: Pane; rows: ProcessRow[]; bytes: number }[];
  leftovers: { row: ProcessRow; paneId: string; shared: boolean }[];
}

const CPU_SAMPLE_MS = 250;

export function getPaneName(pane: Pane): string {
  const { status, persisted, foreground } = pane;
  return (
    status.name ??
    persisted.label ??
    status.detectedStatus.agent ??
    getResumeState(pane).parked?.kind ??
    foreground.command ??
    ''
  );
}

/**
 * A process belongs to a pane if it descends from the pane's program or, after detaching, has inherited its
 * COVEY_TERMINAL_ID.
 */
export async function buildProcessInventory(session: Session): Promise<ProcessInventory> {
  const table = await readProcesses();
  const origins = await readOrigins(table.map(({ pid }) => pid));
  const panesByLeaderPid = new Map(session.listPanesInOrder().map((pane) => [pane.pty?.pid, pane]));
  const leaders = table.filter(({ pid }) => panesByLeaderPid.has(pid));
  const panesByPid = new Map<number, Pane | undefined>(leaders.map(({ pid }) => [pid, panesByLeaderPid.get(pid)]));
  for (const { pid, parent } of withDescendants(leaders, table))
    panesByPid.set(pid, panesByPid.get(pid) ?? panesByPid.get(parent));
  const coveyPids = new Set([process.pid, ...leaders.map(({ parent }) => parent)]);
  const leftovers: ProcessInventory['leftovers'] = [];
  const sharedRows = findSharedProcesses(
    table.filter(({ pid }) => origins.get(pid)?.socket === session.address.socket),
    session.settings.catalog,
  );
  for (const row of table) {
    const { socket, terminalId, paneId = '' } = origins.get(row.pid) ?? {};
    if (panesByPid.has(row.pid) || coveyPids.has(row.pid) || socket !== session.address.socket || !terminalId) continue;
    if (session.panes.has(terminalId)) panesByPid.set(row.pid, session.getPane(terminalId));
    else leftovers.push({ row, paneId, shared: sharedRows.has(row) });
  }
  const rowsByPane = Map.groupBy(table, ({ pid }) => panesByPid.get(pid));
  const panes = session.listPanesInOrder().map((pane) => {
    const rows = rowsByPane.get(pane) ?? [];
    return { pane, rows, bytes: sumBy(rows, ({ memoryBytes }) => memoryBytes) };
  });
  return { panes: panes.sort((a, b) => b.bytes - a.bytes), leftovers };
}

/** Extends `roots` to the rows that are linked to them as parent, child or member of the same session. */
function withRelatives(roots: ProcessRow[], rows: ProcessRow[]): Set<ProcessRow> {
  const relatives = new Set(roots);
  for (const { pid, parent, session } of relatives)
    for (const row of rows) if (row.parent === pid || row.pid === parent || row.session === session) relatives.add(row);
  return relatives;
}

export async function measureUsage(session: Session): Promise<Result<'session.usage'>> {
  const { clock } = session;
  const { panes, leftovers } = await buildProcessInventory(session);
  const pids = [...panes.flatMap(({ rows }) => rows), ...leftovers.map(({ row }) => row)].map(({ pid }) => pid);
  const readCpuTimes = async (): Promise<Map<number, number>> =>
    new Map((await readProcesses(pids)).map(({ pid, cpuMs }) => [pid, cpuMs]));
  const [startMs, cpuMsBefore] = [clock.now(), await readCpuTimes()];
  const [listeners] = await Promise.all([readListeners(pids), sleep(clock, session.scope, CPU_SAMPLE_MS)]);
  const [elapsedMs, cpuMsAfter] = [clock.now() - startMs, await readCpuTimes()];
  const listenersByPid = Map.groupBy(listeners, ({ pid }) => pid);
  const describeProcess = ({ pid, parent, name, started, memoryBytes, ageMs }: ProcessRow): ProcessUsage => ({
    pid,
    parent_pid: parent,
    name,
    started,
    memory_bytes: memoryBytes,
    cpu_percent: Math.round((100 * Math.max(0, (cpuMsAfter.get(pid) ?? 0) - (cpuMsBefore.get(pid) ?? 0))) / elapsedMs),
    ports: [...new Set(listenersByPid.get(pid)?.map(({ port }) => port))],
    age_ms: ageMs,
  });
  const leftoverRows = leftovers.map(({ row }) => row);
  const connectedPids = await findConnectedPids(leftoverRows.map(({ pid }) => pid));
  // A process that has exited during the sample counts too: its parent is running commands.
  const activeRows = withRelatives(
    leftoverRows.filter(({ pid, cpuMs }) => connectedPids.has(pid) || cpuMsAfter.get(pid) !== cpuMs),
    leftoverRows,
  );
  return {
    type: 'session_usage',
    memory: readMachineMemory(),
    panes: panes
      .filter(({ pane }) => !pane.scope.disposed)
      .map(({ pane, rows, bytes }) => {
        const processes = rows.map(describeProcess);
        return {
          pane_id: session.getLocation(pane).slot.id,
          name: getPaneName(pane),
          agent_status: pane.status.current,
          condition: getCondition(describePane(session, pane)),
          guarded: getGuard(pane) !== undefined,
          parked: pane.isAgentParked(),
          hosts_session: rows.some(isSessionProcess),
          quiet_ms: Date.now() - pane.persisted.lastOutputAt,
          memory_bytes: bytes,
          cpu_percent: sumBy(processes, ({ cpu_percent }) => cpu_percent),
          ports: [...new Set(processes.flatMap(({ ports }) => ports))],
          age_ms: Math.max(0, ...rows.map(({ ageMs }) => ageMs)),
          processes,
        };
      }),
    leftovers: leftovers.map(({ row, paneId, shared }) => ({
      ...describeProcess(row),
      origin_pane_id: paneId,
      shared,
      active: activeRows.has(row),
      cwd: readProcessCwd(row.pid),
    })),
  };
}
