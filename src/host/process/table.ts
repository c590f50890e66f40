/** The process table, read only on demand. */
import { processReader } from './platform.ts';
import type { ProcessOrigin, ProcessRow } from './process-reader.ts';

export type { ProcessOrigin, ProcessRow };

export const { readProcesses } = processReader;

export function withDescendants(roots: ProcessRow[], table: ProcessRow[]): ProcessRow[] {
  const children = Map.groupBy(table, ({ parent }) => parent);
  const tree = new Set(roots);
  for (const { pid } of tree) for (const child of children.get(pid) ?? []) tree.add(child);
  return [...tree];
}

const selectTrees = (rootPids: number[], table: ProcessRow[]): ProcessRow[] =>
  withDescendants(
    table.filter(({ pid }) => rootPids.includes(pid)),
    table,
  );

export const readProcessTreeSync = (rootPid: number): ProcessRow[] =>
  selectTrees([rootPid], processReader.readTreeRowsSync(rootPid));

/** Returns a promise only if the read needs a subprocess. */
export function readProcessTrees(rootPids: number[]): ProcessRow[] | Promise<ProcessRow[]> {
  const table = processReader.readTreeRows(rootPids);
  return Array.isArray(table) ? selectTrees(rootPids, table) : table.then((rows) => selectTrees(rootPids, rows));
}

export async function readOrigins(pids: number[]): Promise<Map<number, ProcessOrigin>> {
  return new Map(
    (await processReader.readEnvironments(pids)).map(([pid, env]) => [
      pid,
      { socket: env?.COVEY_SOCKET, terminalId: env?.COVEY_TERMINAL_ID, paneId: env?.COVEY_PANE_ID },
    ]),
  );
}
