import * as s from '../../base/schema.ts';
import type { Turns } from '../../core/turns.ts';
import type { DetectedStatus, SavedMonitor } from '../../detect/monitor.ts';
import type { SavedHooks } from '../../detect/reports/hooks.ts';
import type { ProgramRecord } from '../../detect/reports/program-status.ts';
import type { Report } from '../../detect/reports/report.ts';
import type { Dialog } from '../../protocol/records.ts';
import type { Reason, State } from '../../protocol/status.ts';
import { AgentSessionSchema, PositionSchema, SequenceNumbersSchema } from '../persistence/schemas.ts';
import type { SavedStatus } from './status.ts';

const StateSchema = s.withFallback(
  s.enumeration<State>({ idle: 'idle', working: 'working', blocked: 'blocked', unknown: 'unknown' }),
  'unknown',
);

const ReasonSchema = s.withFallback(
  s.optional(
    s.enumeration<Reason>({
      permission: 'permission',
      question: 'question',
      auth: 'auth',
      error: 'error',
      limit: 'limit',
      interrupted: 'interrupted',
      denied: 'denied',
    }),
  ),
  undefined,
);

const ChoiceSchema = s.object<Pick<Dialog['choices'][number], 'label' | 'selected'>>({
  label: ['label', s.string],
  selected: ['selected', s.boolean],
});

const DialogSchema = s.object<Pick<Dialog, 'id' | 'question' | 'choices'>>({
  id: ['id', s.string],
  question: ['question', s.string],
  choices: ['choices', s.array(ChoiceSchema)],
});

const DetectedStatusSchema = s.object<Omit<DetectedStatus, 'summary'>>({
  state: ['state', StateSchema],
  agent: ['agent', s.optionalString],
  reason: ['reason', ReasonSchema],
  message: ['message', s.optionalString],
  dialog: ['dialog', s.optional(DialogSchema)],
  finished: ['finished', s.optionalBoolean],
});

const REPORT_FIELDS: s.Fields<Report> = {
  source: ['source', s.string],
  state: ['state', StateSchema],
  agent: ['agent', s.optionalString],
  reason: ['reason', ReasonSchema],
  message: ['message', s.optionalString],
  finished: ['finished', s.optionalBoolean],
  isSubTask: ['child', s.optionalBoolean],
  screenAgreed: ['screenAgreed', s.optionalBoolean],
  answered: ['answered', s.optionalBoolean],
  contradictedSinceMs: ['contradictedSinceMs', s.optionalNumber],
  stale: ['stale', s.optionalBoolean],
};

const ProgramRecordSchema = s.object<ProgramRecord>({
  ...REPORT_FIELDS,
  id: ['id', s.string],
  orphaned: ['orphaned', s.optionalBoolean],
});

const HooksSchema = s.object<SavedHooks>({
  current: ['current', s.optional(s.object<Report>(REPORT_FIELDS))],
  session: ['session', s.optional(AgentSessionSchema)],
  seqs: ['seqs', SequenceNumbersSchema],
});

const AgentIdentifierSchema = s.object<SavedMonitor['identifier']>({
  process: ['process', s.optionalString],
  screenAgentId: ['sighted', s.optionalString],
  foreground: ['foreground', s.enumeration({ shell: 'shell', program: 'program' })],
});

const MonitorSchema = s.object<SavedMonitor>({
  version: ['version', s.version(1)],
  detectedStatus: ['verdict', DetectedStatusSchema],
  identifier: ['occupant', AgentIdentifierSchema],
  hooks: ['hooks', HooksSchema],
  records: ['records', s.array(ProgramRecordSchema)],
  inMenu: ['inMenu', s.boolean],
});

const TurnsSchema = s.object<Turns>({
  state: ['state', StateSchema],
  count: ['count', s.number],
  running: ['running', s.boolean],
  ended: ['ended', s.boolean],
  unseen: ['unseen', s.boolean],
  awaitingEffect: ['awaitingEffect', s.boolean],
});

const SpanSchema = s.object<NonNullable<SavedStatus['span']>>({
  start: ['start', PositionSchema],
  end: ['end', s.optional(PositionSchema)],
  prompt: ['prompt', s.optionalString],
  hasLostOutput: ['hasLostOutput', s.optionalBoolean],
});

export const StatusSchema = s.object<SavedStatus>({
  monitor: ['monitor', s.withFallback(s.optional(MonitorSchema), undefined)],
  turns: ['turns', TurnsSchema],
  sinceMs: ['sinceMs', s.number],
  changeSeq: ['changeSeq', s.number],
  name: ['name', s.optionalString],
  ready: ['ready', s.boolean],
  span: ['span', s.withFallback(s.optional(SpanSchema), undefined)],
});
