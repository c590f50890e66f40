import * as z from 'zod';
import { EVENT_NAMES } from '../events.ts';
import { method, PaneRef, reply, TimeoutMs } from '../method.ts';
import { AgentStatus } from '../records.ts';
import { outputWatchParams } from './pane-io.ts';

const filters = { pane_id: PaneRef.optional(), agent_status: AgentStatus.optional() };

const Subscription = z.discriminatedUnion('type', [
  z.object({ type: z.enum(EVENT_NAMES), ...filters }),
  z.object({ type: z.literal('pane.scroll_changed'), pane_id: PaneRef }),
  z.object({ type: z.literal('pane.output_matched'), ...outputWatchParams }),
]);
export type Subscription = z.infer<typeof Subscription>;

export const eventMethods = {
  'events.subscribe': method({
    summary: 'Stream numbered events on this connection.',
    effect: 'read',
    params: z.object({
      subscriptions: z.array(Subscription).max(5000),
      after_seq: z.int().min(0).optional().describe('First replay the events after this sequence number.'),
    }),
    result: reply('subscription_started', { seq: z.int() }),
    cli: false,
  }),
  'events.wait': method({
    summary: "Wait for one event. A pane's current status also matches.",
    effect: 'read',
    longRunning: true,
    params: z.object({
      match_event: z.object({
        event: z.string().describe('The name with an underscore, such as pane_agent_status_changed.'),
        workspace_id: z.string().optional(),
        tab_id: z.string().optional(),
        label: z.string().optional(),
        agent: z.string().optional(),
        ...filters,
      }),
      timeout_ms: TimeoutMs,
    }),
    result: reply('wait_matched', {
      event: z.object({ event: z.string(), seq: z.int().optional(), data: z.unknown() }),
    }),
    cli: false,
  }),
};
