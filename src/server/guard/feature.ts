import * as s from '../../base/schema.ts';
import type { GuardInfo } from '../../protocol/records.ts';
import { createFieldFactory } from '../persistence/fields.ts';
import type { Feature } from '../session/feature.ts';
import { ConfirmSchema } from './audit-format.ts';
import { Guard, getGuard, getGuardState } from './guard.ts';
import { GuardPolicy } from './input-policy.ts';

const GuardSchema = s.object<GuardInfo>({
  until_ms: ['until_ms', s.number],
  // An unknown `confirm` value falls back to 'all', so that the pane stays guarded.
  confirm: ['confirm', s.withFallback(ConfirmSchema, 'all')],
  audit_log: ['audit_log', s.string],
});

export const guardFeature: Feature = {
  fields: {
    pane: [
      createFieldFactory(getGuardState).defineField(
        'crash',
        'guard',
        s.optional(GuardSchema),
        ({ guard }) => guard?.settings,
        (pane, settings) => {
          getGuardState(pane).guard = new Guard(pane, settings);
        },
      ),
    ],
  },
  initPane: (pane, session) => pane.input.policies.push(new GuardPolicy(session, pane)),
  describePane: (pane) => ({ guard: getGuard(pane)?.settings }),
};
