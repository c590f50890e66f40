/** Refuses the removal of a checkout in which a process is working. */

import { listProcessesInDirectory } from '../../host/process/open-files.ts';
import { readProcessStat } from '../../host/process/proc.ts';
import { readCommandLine } from '../../host/process/shared.ts';
import { type ProcessRow, readProcesses, withDescendants } from '../../host/process/table.ts';
import { ApiError } from '../../protocol/errors.ts';
import type { Pane } from '../pane/pane.ts';
import { buildProcessInventory } from '../resources/usage.ts';
import type { FeatureContext } from '../services.ts';
import { findCheckoutWorkspace, pathsInSetup } from './checkouts.ts';
import type { Checkout } from './repository.ts';

const HINT = 'wait for it, or add --force';

const isIdleAgent = ({ status }: Pane): boolean =>
  status.detectedStatus.agent !== undefined && status.detectedStatus.state === 'idle';

/** A job that the shell has started is in a process group of its own. */
const isInteractiveShell = (pane: Pane, row: ProcessRow): boolean =>
  !pane.launch.command && (readProcessStat(row.pid)?.group ?? row.session) === pane.pty?.pid;

/**
 * Exempt are the caller, so that an agent can remove its own checkout, and the idle shells and agents of the
 * checkout's workspace, which closes with it.
 */
export async function checkCheckoutUnused({ session, caller }: FeatureContext, checkout: Checkout): Promise<void> {
  const { path } = checkout;
  if (pathsInSetup.has(path)) throw new ApiError('worktree_in_use', `${path} is being set up`, HINT);
  const remainingRows = new Map((await listProcessesInDirectory(path)).map((row) => [row.pid, row]));
  const [{ panes }, table] = [await buildProcessInventory(session), await readProcesses()];
  const checkoutWorkspace = findCheckoutWorkspace(session, checkout);
  const callerTerminalId = caller && session.topology.findPane(caller)?.terminalId;
  const createInUseError = ({ name, pid }: ProcessRow, suffix = ''): ApiError =>
    new ApiError('worktree_in_use', `${name} (pid ${pid}${suffix}) is running in ${path}`, HINT);
  for (const { pane, rows } of panes) {
    const rowsInCheckout = rows.filter(({ pid }) => remainingRows.delete(pid));
    if (pane.scope.disposed || pane.terminalId === callerTerminalId) continue;
    const [{ state }, { workspace, slot }] = [pane.status.detectedStatus, session.getLocation(pane)];
    const closesWithCheckout = workspace === checkoutWorkspace;
    if ((state === 'working' || state === 'blocked') && (closesWithCheckout || rowsInCheckout.length > 0))
      throw new ApiError('agent_not_idle', `the agent in ${slot.id} is ${state}`, HINT);
    const activeRow = rowsInCheckout.find(
      (row) => !(closesWithCheckout && (isIdleAgent(pane) || isInteractiveShell(pane, row))),
    );
    if (activeRow) throw createInUseError(activeRow, `, pane ${slot.id}`);
  }
  // Outside panes, the server's own git commands are exempt, as are a calling `covey` command and its ancestors.
  const serverTree = withDescendants(
    table.filter(({ pid }) => pid === process.pid),
    table,
  );
  const isCaller = (row: ProcessRow): boolean =>
    withDescendants([row], table).some(({ pid }) =>
      /covey\b.* worktree (remove|merge|prune)\b/.test(readCommandLine(pid)),
    );
  const activeRow = table.find((row) => remainingRows.has(row.pid) && !serverTree.includes(row) && !isCaller(row));
  if (activeRow) throw createInUseError(activeRow);
}
