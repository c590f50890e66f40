import { processReader } from './platform.ts';
import { type ProcessRow, withDescendants } from './table.ts';

/** The part of the manifest catalog that this layer needs. */
export interface DaemonMatcher {
  isDaemonCommand(commandLine: string): boolean;
}

const SERVER_PATTERN = /^\S*node\S* .* server --socket \S/;
const HOLDER_PATTERN = /^\/bin\/sh -c .* covey-holder /s;

export const { readCommandLine } = processReader;

export const isSessionProcess = ({ pid, session }: ProcessRow): boolean =>
  pid === session && [SERVER_PATTERN, HOLDER_PATTERN].some((pattern) => pattern.test(readCommandLine(pid)));

/**
 * Returns the agents' daemons and the servers of other sessions in `rows`, with their descendants. They serve several
 * panes, whichever pane started them.
 */
export function findSharedProcesses(rows: ProcessRow[], catalog: DaemonMatcher): Set<ProcessRow> {
  const daemons = rows.filter(
    (row) =>
      isSessionProcess(row) || (row.pid === row.session && catalog.isDaemonCommand(readCommandLine(row.pid).trimEnd())),
  );
  // A restarted server has another command line, so it is recognised as the parent of its holder.
  const serverPids = daemons.filter(({ pid }) => HOLDER_PATTERN.test(readCommandLine(pid))).map(({ parent }) => parent);
  return new Set(withDescendants([...daemons, ...rows.filter(({ pid }) => serverPids.includes(pid))], rows));
}

export function withoutSharedProcesses(rows: ProcessRow[], catalog: DaemonMatcher): ProcessRow[] {
  const sharedRows = findSharedProcesses(rows, catalog);
  return rows.filter((row) => !sharedRows.has(row));
}
