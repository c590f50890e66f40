import type { Params } from '../../../protocol/methods.ts';
import type { Invocation } from '../../invocation.ts';

export async function run(invocation: Invocation<Params<'worktree.list'>>): Promise<void> {
  const { values, isHumanReadable } = invocation;
  await invocation.printResult(await invocation.call('worktree.list', { status: isHumanReadable, ...values }));
}
