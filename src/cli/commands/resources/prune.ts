import { parseDuration } from '../../../base/duration.ts';
import { ignoreNotFound } from '../../../protocol/errors.ts';
import { createUsageError } from '../../command.ts';
import type { Invocation } from '../../invocation.ts';
import { confirm } from '../../output/confirm.ts';
import { isTerminal, printLine } from '../../output/print.ts';
import { formatUsageTables, type Usage } from './top.ts';

type PruneInvocation = Invocation<{ idle?: string; yes?: boolean }>;
type IdleResources = Pick<Usage, 'panes' | 'leftovers'>;

const BUSY_CPU_PERCENT = 10;

async function findIdleResources(invocation: PruneInvocation, idleMs: number): Promise<IdleResources> {
  const { panes, leftovers } = await invocation.call('session.usage', {});
  const isExempt = ({ agent_status, guarded, parked, hosts_session, processes }: Usage['panes'][number]): boolean =>
    guarded ||
    parked ||
    hosts_session ||
    !['idle', 'unknown'].includes(agent_status) ||
    processes.some(({ pid }) => pid === process.pid);
  return {
    panes: panes.filter((pane) => pane.quiet_ms >= idleMs && pane.cpu_percent < BUSY_CPU_PERCENT && !isExempt(pane)),
    leftovers: leftovers.filter(({ age_ms, shared, active }) => age_ms >= idleMs && !shared && !active),
  };
}

export async function run(invocation: PruneInvocation): Promise<void> {
  const { values, isHumanReadable } = invocation;
  const { idle = '24h', yes = false } = values;
  const idleMs = parseDuration(idle);
  if (idleMs === undefined) throw createUsageError(`--idle must be a duration such as 90m or 2d, not "${idle}"`);
  let { panes, leftovers } = await findIdleResources(invocation, idleMs);
  const tables = formatUsageTables({ panes, leftovers });
  if (isHumanReadable) printLine(tables || `nothing has been idle for ${idle}`);
  const shouldClose = yes || (isHumanReadable && tables !== '' && isTerminal(0) && (await confirm('\nClose these?')));
  if (shouldClose) {
    // A pane or a leftover may have become active while the confirmation prompt was open.
    const stillIdle = yes ? { panes, leftovers } : await findIdleResources(invocation, idleMs);
    panes = panes.filter(({ pane_id }) => stillIdle.panes.some((pane) => pane.pane_id === pane_id));
    leftovers = leftovers.filter(({ pid }) => stillIdle.leftovers.some((leftover) => leftover.pid === pid));
    for (const { pane_id } of panes) await invocation.call('pane.close', { pane_id }).catch(ignoreNotFound);
    for (const { pid, started } of leftovers)
      await invocation.call('session.end_leftover', { pid, started }).catch(ignoreNotFound);
  }
  if (!isHumanReadable) await invocation.printResult({ type: 'prune', closed: shouldClose, panes, leftovers });
  else if (shouldClose) printLine(`panes closed: ${panes.length}; leftovers ended: ${leftovers.length}`);
}
