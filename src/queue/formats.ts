/** The formats of a queue's journal.jsonl and flags.json. */
import * as s from '../base/schema.ts';
import {
  JOURNAL_VERSION,
  type Line,
  type Question,
  type RetryCounters,
  type Stage,
  type TaskAction,
} from './core/entries.ts';
import type { Task } from './core/task.ts';
import type { Overrides } from './input/read.ts';

export const FLAGS_VERSION = 1;

const StageSchema = s.enumeration<Stage>({ work: 'work', check: 'check', review: 'review' });

const TaskSchema = s.object<Task>({
  id: ['id', s.string],
  prompt: ['prompt', s.optionalString],
  command: ['command', s.optionalString],
  item: ['item', s.optionalString],
  after: ['after', s.strings],
  check: ['check', s.optionalString],
  agent: ['agent', s.strings],
  reviewer: ['reviewer', s.strings],
  review: ['review', s.optionalString],
  review_rounds: ['review_rounds', s.number],
  retries: ['retries', s.number],
  timeout: ['timeout', s.optionalNumber],
  stall: ['stall', s.optionalNumber],
  worktree: ['worktree', s.boolean],
  approve: ['approve', s.boolean],
  confidence: ['confidence', s.optionalNumber],
  cwd: ['cwd', s.string],
  env: ['env', s.dictionary(s.string)],
});

const QuestionSchema = s.object<Question>({
  about: ['about', s.enumeration({ start: 'start', result: 'result', conflict: 'conflict' })],
  why: ['why', s.string],
  worker: ['worker', s.optionalString],
  reviewer: ['reviewer', s.optionalString],
});

const RetryCountersSchema = s.object<RetryCounters>({
  failures: ['failures', s.optionalNumber],
  outages: ['outages', s.optionalNumber],
  rounds: ['rounds', s.optionalNumber],
});

type LineFields<Type> = s.VariantFields<Line, 'type', Type>;

const LINE_FIELDS: LineFields<'run'> = { at: ['at', s.number] };
const ACTION_FIELDS: LineFields<TaskAction> = { ...LINE_FIELDS, id: ['id', s.string], why: ['why', s.optionalString] };
const TRANSITION_FIELDS: LineFields<'done'> = {
  ...ACTION_FIELDS,
  step: ['step', s.number],
  costs: ['costs', s.optional(RetryCountersSchema)],
  isResultTruncated: ['truncated', s.optionalBoolean],
  commit: ['commit', s.optionalString],
};

export const LineSchema = s.tagged<Line, 'type'>(LINE_FIELDS, 'type', 'type', {
  journal: ['journal', { ...LINE_FIELDS, version: ['version', s.version(JOURNAL_VERSION)] }],
  run: ['run', LINE_FIELDS],
  heartbeat: ['heartbeat', LINE_FIELDS],
  end: ['end', { ...LINE_FIELDS, error: ['error', s.optionalString] }],
  add: ['add', { ...LINE_FIELDS, task: ['task', TaskSchema] }],
  breaker: [
    'breaker',
    { ...LINE_FIELDS, agent: ['agent', s.string], errors: ['errors', s.number], open_until: ['open_until', s.number] },
  ],
  memory: ['memory', { ...LINE_FIELDS, low: ['low', s.boolean] }],
  fingerprint: ['fingerprint', { ...LINE_FIELDS, id: ['id', s.string], fingerprint: ['fingerprint', s.string] }],
  approve: ['approve', ACTION_FIELDS],
  reject: ['reject', ACTION_FIELDS],
  retry: ['retry', ACTION_FIELDS],
  cancel: ['cancel', ACTION_FIELDS],
  prompt: ['prompt', { ...LINE_FIELDS, id: ['id', s.string], step: ['step', s.number], turn: ['turn', s.number] }],
  blocked: [
    'blocked',
    { ...LINE_FIELDS, id: ['id', s.string], step: ['step', s.number], isBlocked: ['blocked', s.boolean] },
  ],
  enter: [
    'enter',
    {
      ...TRANSITION_FIELDS,
      stage: ['stage', StageSchema],
      agent: ['agent', s.optionalString],
      fingerprint: ['fingerprint', s.optionalString],
      feedback: ['feedback', s.optionalString],
    },
  ],
  requeue: [
    'requeue',
    {
      ...TRANSITION_FIELDS,
      stage: ['stage', StageSchema],
      not_before: ['not_before', s.number],
      feedback: ['feedback', s.optionalString],
      handover: ['handover', s.optionalString],
    },
  ],
  ask: ['ask', { ...TRANSITION_FIELDS, question: ['question', QuestionSchema] }],
  done: ['done', TRANSITION_FIELDS],
  failed: ['failed', TRANSITION_FIELDS],
});

const OverridesSchema = s.object<Overrides>({
  prompt: ['prompt', s.optionalString],
  command: ['command', s.optionalString],
  workers: ['workers', s.optionalNumber],
  agent: ['agent', s.optional(s.strings)],
  check: ['check', s.optionalString],
  retries: ['retries', s.optionalNumber],
  timeout: ['timeout', s.optionalString],
  worktree: ['worktree', s.optionalBoolean],
});

export const FlagsSchema = s.object<{ version: number; flags: Overrides }>({
  version: ['version', s.version(FLAGS_VERSION)],
  flags: ['flags', OverridesSchema],
});
