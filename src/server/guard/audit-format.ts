/** The lines of an audit log. */
import * as s from '../../base/schema.ts';
import type { GuardInfo } from '../../protocol/records.ts';

export const AUDIT_VERSION = 1;

export type AuditEntry =
  | {
      event: 'guarded';
      version: number;
      session: string;
      paneId: string;
      sender: string;
      until: Date;
      confirm: GuardInfo['confirm'];
    }
  /** An entry from a script has `line`. An entry from the user has `shown`, the text of the cursor row. */
  | { event: 'line'; sender: string; line?: string; shown?: string; approved?: true }
  | { event: 'held'; sender: string; line: string; why: string }
  | { event: 'refused'; sender: string; why: string }
  | { event: 'interrupt'; sender: string }
  | { event: 'output'; text: string }
  | { event: 'output_limit_reached' | 'lifted' | 'expired' | 'ended' };

type AuditLine = AuditEntry & { time: Date };
type LineFields<Event> = s.VariantFields<AuditLine, 'event', Event>;

export const ConfirmSchema = s.enumeration<GuardInfo['confirm']>({ destructive: 'destructive', all: 'all' });

const DateSchema = s.transform(
  s.string,
  (text) => new Date(text),
  (date) => date.toISOString(),
);

const LINE_FIELDS: LineFields<'ended'> = { time: ['time', DateSchema] };
const SENDER_FIELDS: LineFields<'interrupt'> = { ...LINE_FIELDS, sender: ['sender', s.string] };

export const AuditLineSchema = s.tagged<AuditLine, 'event'>(LINE_FIELDS, 'event', 'event', {
  guarded: [
    'guarded',
    {
      ...LINE_FIELDS,
      version: ['version', s.version(AUDIT_VERSION)],
      session: ['session', s.string],
      paneId: ['pane_id', s.string],
      sender: ['sender', s.string],
      until: ['until', DateSchema],
      confirm: ['confirm', ConfirmSchema],
    },
  ],
  line: [
    'line',
    {
      ...SENDER_FIELDS,
      line: ['line', s.optionalString],
      shown: ['shown', s.optionalString],
      approved: ['approved', s.optional(s.literal(true))],
    },
  ],
  held: ['held', { ...SENDER_FIELDS, line: ['line', s.string], why: ['why', s.string] }],
  refused: ['refused', { ...SENDER_FIELDS, why: ['why', s.string] }],
  interrupt: ['interrupt', SENDER_FIELDS],
  output: ['output', { ...LINE_FIELDS, text: ['text', s.string] }],
  output_limit_reached: ['output_limit_reached', LINE_FIELDS],
  lifted: ['lifted', LINE_FIELDS],
  expired: ['expired', LINE_FIELDS],
  ended: ['ended', LINE_FIELDS],
});
