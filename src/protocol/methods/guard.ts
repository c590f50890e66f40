import * as z from 'zod';
import { method, OptionalPaneRef, PaneRef, reply } from '../method.ts';
import { GuardInfo, PaneInfo } from '../records.ts';

const PaneReply = reply('pane_info', { pane: PaneInfo });

export const guardMethods = {
  'pane.guard': method({
    summary:
      'Give scripts temporary access to a pane: one audited line per call, while a user is attached. The pane closes on expiry.',
    effect: 'write',
    params: z.object({
      pane_id: OptionalPaneRef,
      for: z.string().max(40).describe('The duration, such as 30m or 2h; 24h at most.'),
      confirm: GuardInfo.shape.confirm.default('destructive'),
    }),
    result: PaneReply,
    cli: { positional: ['pane_id'] },
  }),
  'pane.unguard': method({
    summary: "Remove a pane's guard. Only a user's attached client may call this.",
    effect: 'write',
    params: z.object({ pane_id: PaneRef }),
    result: PaneReply,
    cli: false,
  }),
};
