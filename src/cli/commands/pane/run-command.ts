import type { Params } from '../../../protocol/methods.ts';
import { createUsageError } from '../../command.ts';
import type { Invocation } from '../../invocation.ts';
import { print, printError } from '../../output/print.ts';

export async function run(invocation: Invocation<Params<'pane.run'>>): Promise<number> {
  const { values } = invocation;
  if (values.timeout_ms !== undefined && !values.wait) throw createUsageError('--timeout needs --wait');
  const result = await invocation.call('pane.run', values);
  if (invocation.json) await invocation.printResult(result);
  if (result.type === 'ok') return 0;
  if (!invocation.json) print(result.output);
  if (result.truncated)
    printError({ message: "the output is truncated: it exceeded the pane's history, or the server crashed" });
  return result.exit_code;
}
