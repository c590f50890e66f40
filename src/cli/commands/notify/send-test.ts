import type { Invocation } from '../../invocation.ts';
import { printLine } from '../../output/print.ts';

/** If push channels are configured, only they determine the exit code, because a server may have no desktop. */
export async function run(invocation: Invocation): Promise<number> {
  const result = await invocation.call('notification.test', {});
  const [desktop, ...pushChannels] = result.channels;
  if (invocation.json) await invocation.printResult(result);
  else
    for (const { channel, problem } of result.channels)
      printLine(`${channel}: ${problem ? `not sent: ${problem}` : 'sent'}`);
  return (pushChannels.length > 0 ? pushChannels.every(({ sent }) => sent) : desktop?.sent) ? 0 : 1;
}
