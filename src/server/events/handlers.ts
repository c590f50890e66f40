import { ApiError } from '../../protocol/errors.ts';
import { buildUnderscoreEnvelope, EVENT_NAMES } from '../../protocol/events.ts';
import type { Result } from '../../protocol/methods.ts';
import type { Status } from '../../protocol/status.ts';
import { recordDialogRead } from '../agents/dialogs-read.ts';
import { waitForStatus } from '../agents/wait.ts';
import { getSender } from '../rpc/context.ts';
import { findPane, lookUpPane, runWhilePaneOpen } from '../rpc/targets.ts';
import type { FeatureHandlers } from '../services.ts';
import { describeStatus } from '../session/describe.ts';
import { createWait, rejectOnTimeout } from '../session/waiting.ts';
import { matchesWait } from './event-waits.ts';
import { createSubscription } from './subscription.ts';

export const eventHandlers = {
  'events.subscribe': ({ subscriptions, after_seq }, context) => {
    context.runAfterReply(createSubscription(context, subscriptions, after_seq));
    context.peer.isStreaming = true;
    return { type: 'subscription_started', seq: context.session.events.lastSeq };
  },
  'events.wait': ({ match_event: { event, ...filter }, timeout_ms }, context) => {
    const { session } = context;
    const name = EVENT_NAMES.find((eventName) => eventName === event || eventName.replace('.', '_') === event);
    if (!name) throw new ApiError('unsupported_event_wait_match', `match_event.event: covey never sends ${event}`);
    // The pane may have closed since the first attempt of this call.
    const paneId = filter.pane_id && (lookUpPane(session, filter.pane_id)?.slot.id ?? filter.pane_id);
    const wait = { name, filter: { ...filter, pane_id: paneId } };
    const isStatusWait = name === 'pane.agent_status_changed' && paneId && filter.agent_status;
    const missedEvent = context.once && !isStatusWait && context.eventWaits.track(context.once, wait, context.scope);
    if (missedEvent) return { type: 'wait_matched', event: missedEvent };
    const pane = filter.pane_id === undefined ? undefined : findPane(context, filter.pane_id);
    const { agent_status } = filter;

    if (isStatusWait && pane && agent_status) {
      const buildResult = (matchedStatus: Status): Result<'events.wait'> => {
        recordDialogRead(pane, getSender(context));
        const data = { ...describeStatus(session, pane), agent_status: matchedStatus };
        return { type: 'wait_matched', event: buildUnderscoreEnvelope({ seq: session.events.lastSeq, name, data }) };
      };
      const waitOptions = { description: 'agent status change', timeoutMs: timeout_ms };
      return runWhilePaneOpen(context, pane, waitOptions, (scope) =>
        waitForStatus(pane, scope, [agent_status], buildResult, false),
      );
    }

    const waitForEvent = (parentScope: typeof context.scope): Promise<Result<'events.wait'>> =>
      createWait(parentScope, (waiter) => {
        rejectOnTimeout(session.clock, waiter, timeout_ms, event);
        const unsubscribe = session.events.added.on((addedEvent) => {
          if (matchesWait(addedEvent, wait))
            waiter.resolve({ type: 'wait_matched', event: buildUnderscoreEnvelope(addedEvent) });
        });
        waiter.scope.add(unsubscribe);
      });
    return pane ? runWhilePaneOpen(context, pane, { description: event }, waitForEvent) : waitForEvent(context.scope);
  },
} satisfies FeatureHandlers;
