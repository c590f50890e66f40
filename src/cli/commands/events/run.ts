import type { Client } from '../../../client/client.ts';
import { sleepBeforeRetry } from '../../../client/retry.ts';
import { ApiError, isApiError } from '../../../protocol/errors.ts';
import { EVENT_NAMES, type EventName } from '../../../protocol/events.ts';
import type { Status } from '../../../protocol/status.ts';
import { createUsageError } from '../../command.ts';
import type { Invocation } from '../../invocation.ts';
import { printWithBackpressure, toJson } from '../../output/print.ts';

interface EventsOptions {
  type?: EventName[];
  after_seq?: number;
  pane_id?: string;
  agent_status?: Status;
  count?: number;
}

export async function run(invocation: Invocation<EventsOptions>): Promise<void> {
  const { type: types = EVENT_NAMES, after_seq, count: maxCount = Infinity, ...filters } = invocation.values;
  if (maxCount < 1) throw createUsageError('--count must be at least 1');
  const subscriptions = types.map((type) => ({ type, ...filters }));
  let lastSeq = after_seq;
  let printedCount = 0;
  // After a crash or restart, the next server continues the same sequence numbers.
  for (let client: Client | undefined = await invocation.connect(); client;) {
    const lines = client.eventLines();
    const subscription = await client.call('events.subscribe', { subscriptions, after_seq: lastSeq }).catch((error) => {
      if (!isApiError(error, 'connection_lost')) throw error;
    });
    lastSeq ??= subscription?.seq;
    for await (const line of subscription ? lines : []) {
      lastSeq = line.seq ?? lastSeq;
      printWithBackpressure(`${toJson(line)}\n`, client);
      if (++printedCount === maxCount) return;
    }
    await sleepBeforeRetry();
    client = await invocation.reconnect().catch(() => undefined);
  }
  throw new ApiError('connection_lost', 'the server has stopped', `resume with --after ${lastSeq ?? 0}`);
}
