/** Terminates processes identified by pid and start time, because a pid alone may have been reused. */

import { setTimeout as delay } from 'node:timers/promises';
import { type DaemonMatcher, withoutSharedProcesses } from './shared.ts';
import { signalProcess } from './spawn.ts';
import { type ProcessRow, readOrigins, readProcesses, readProcessTrees, withDescendants } from './table.ts';

const HANG_UP_GRACE_MS = 1000;
const TERM_GRACE_MS = 3000;
const POLL_INTERVAL_MS = 50;

const getProcessKey = ({ pid, started }: ProcessRow): string => `${pid} ${started}`;

function intersectProcesses(table: ProcessRow[], knownRows: ProcessRow[]): ProcessRow[] {
  const processKeys = new Set(knownRows.map(getProcessKey));
  return table.filter((row) => processKeys.has(getProcessKey(row)));
}

const listLiveProcesses = async (rows: ProcessRow[]): Promise<ProcessRow[]> =>
  intersectProcesses(await readProcesses(rows.map(({ pid }) => pid)), rows);

export async function terminateProcesses(rows: ProcessRow[], catalog: DaemonMatcher): Promise<void> {
  let remainingRows = withoutSharedProcesses(await listLiveProcesses(rows), catalog);
  for (const { pid } of remainingRows) for (const signal of ['SIGTERM', 'SIGCONT'] as const) signalProcess(pid, signal);
  const deadlineMs = performance.now() + TERM_GRACE_MS;
  while (remainingRows.length > 0 && performance.now() < deadlineMs) {
    await delay(POLL_INTERVAL_MS);
    remainingRows = await listLiveProcesses(remainingRows);
  }
  if (remainingRows.length === 0) return;
  const trees = await readProcessTrees(remainingRows.map(({ pid }) => pid));
  for (const { pid } of withoutSharedProcesses(trees, catalog)) signalProcess(pid, 'SIGKILL');
}

let closedPanes: { terminalId: string; leader: number; tree: ProcessRow[] }[] = [];

async function terminateClosedPaneProcesses(catalog: DaemonMatcher): Promise<void> {
  const panes = closedPanes;
  closedPanes = [];
  await delay(HANG_UP_GRACE_MS);
  const table = await readProcesses();
  const terminalIdsByLeader = new Map(panes.map(({ leader, terminalId }) => [leader, terminalId]));
  // An orphaned job stays in the pane's session. COVEY_TERMINAL_ID proves that the session id was not reused.
  const sessionMembers = table.filter(({ session }) => terminalIdsByLeader.has(session));
  const origins = await readOrigins(sessionMembers.map(({ pid }) => pid));
  const orphans = sessionMembers.filter(
    ({ pid, session }) => origins.get(pid)?.terminalId === terminalIdsByLeader.get(session),
  );
  const descendants = intersectProcesses(
    table,
    panes.flatMap(({ tree }) => tree),
  );
  await terminateProcesses(withDescendants([...descendants, ...orphans], table), catalog);
}

/**
 * The hang-up reparents the descendants of `leader`, so call this before it, and delay it until the returned promise, if
 * any, settles. Panes that close together share one read of the process table.
 */
export function scheduleTreeTermination(
  terminalId: string,
  leader: number,
  catalog: DaemonMatcher,
): Promise<void> | undefined {
  const scheduleTermination = (tree: ProcessRow[]): undefined => {
    if (closedPanes.push({ terminalId, leader, tree }) === 1)
      setTimeout(terminateClosedPaneProcesses, HANG_UP_GRACE_MS / 2, catalog);
  };
  const tree = readProcessTrees([leader]);
  return Array.isArray(tree) ? scheduleTermination(tree) : tree.catch(() => []).then(scheduleTermination);
}
