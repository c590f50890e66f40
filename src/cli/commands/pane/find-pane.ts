import { isApiError } from '../../../protocol/errors.ts';
import type { PaneInfo } from '../../../protocol/records.ts';
import type { Invocation } from '../../invocation.ts';

/** Resolves `target`, which is a pane id, a terminal id or an agent's name. */
export async function findPane(invocation: Invocation<unknown>, target: string): Promise<PaneInfo> {
  try {
    return (await invocation.call('agent.get', { target })).agent;
  } catch (error) {
    if (!isApiError(error, 'agent_not_found')) throw error;
    return (await invocation.call('pane.get', { pane_id: target })).pane;
  }
}
