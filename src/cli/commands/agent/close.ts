import type { Invocation } from '../../invocation.ts';

export async function run(invocation: Invocation<{ target: string }>): Promise<void> {
  const { agent } = await invocation.call('agent.get', invocation.values);
  await invocation.printResult(await invocation.call('pane.close', { pane_id: agent.pane_id }));
}
