import { setTimeout as delay } from 'node:timers/promises';
import { formatCount, toSingleLine } from '../../../base/text.ts';
import { ApiError } from '../../../protocol/errors.ts';
import { getPaneName } from '../../../protocol/naming.ts';
import type { Invocation } from '../../invocation.ts';
import { confirm } from '../../output/confirm.ts';
import { isTerminal } from '../../output/print.ts';

const LIST_TIMEOUT_MS = 3000;

/** On a terminal, throws unless the user agrees to interrupt the agents that are in a turn. A script is never asked. */
export async function confirmStop(invocation: Invocation<{ yes?: boolean }>): Promise<void> {
  if (invocation.values.yes || ![0, 1, 2].every(isTerminal)) return;
  // A server that cannot list its agents must still be stoppable.
  const reply = await Promise.race([
    invocation.call('agent.list', {}).catch(() => undefined),
    delay(LIST_TIMEOUT_MS, undefined, { ref: false }),
  ]);
  const busyAgents = reply?.agents.filter(({ state }) => state === 'working' || state === 'blocked') ?? [];
  if (busyAgents.length === 0) return;
  for (const agent of busyAgents)
    process.stderr.write(`${toSingleLine(getPaneName(agent), 80)} in ${agent.pane_id} is ${agent.state}\n`);
  if (!(await confirm(`Stop the server and interrupt ${formatCount(busyAgents.length, 'agent')}?`)))
    throw new ApiError('cancelled', 'the server was not stopped');
}
