import { ApiError } from '../../../protocol/errors.ts';
import type { Params } from '../../../protocol/methods.ts';
import type { Status } from '../../../protocol/status.ts';
import { createUsageError } from '../../command.ts';
import type { Invocation } from '../../invocation.ts';
import { printStatusEvent, reportTimeout } from '../wait/agent-status.ts';

type WaitInvocation = Invocation<Params<'agent.wait'> & { status?: Status }>;

/** Herdr's older form: prints the agent if it already had `status`, and otherwise the status change event. */
async function waitForOneStatus(invocation: WaitInvocation, status: Status): Promise<void> {
  const { target, timeout_ms } = invocation.values;
  if (status === 'done' && invocation.program.asHerdr) {
    throw new ApiError('invalid_params', '--status cannot be done', 'use --status idle, which also accepts done');
  }
  const until: Status[] = status === 'idle' ? ['idle', 'done'] : [status];
  const [before, after] = await Promise.all([
    invocation.call('agent.get', { target }),
    invocation.call('agent.wait', { target, until, timeout_ms }),
  ]);
  const { pane_id, workspace_id, agent_status, agent, name, reason, message, summary, turn, state_change_seq } =
    after.agent;
  if (state_change_seq === before.agent.state_change_seq) await invocation.printResult(after);
  else printStatusEvent({ pane_id, workspace_id, agent_status, agent, name, reason, message, summary, turn });
}

export async function run(invocation: WaitInvocation): Promise<unknown> {
  const { status, ...params } = invocation.values;
  if (status && params.until) throw createUsageError('specify --status or --until, not both');
  if (status) return waitForOneStatus(invocation, status).catch(reportTimeout);
  return invocation.printResult(await invocation.call('agent.wait', params));
}
