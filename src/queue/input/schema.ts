import * as z from 'zod';
import { parseDuration } from '../../base/duration.ts';

export const DEFAULT_MIN_CONFIDENCE = 0.7;
const MAX_DURATION_MS = 20 * 86_400_000;

const Duration = z.union([z.string(), z.number()]).transform((value, context) => {
  const ms = typeof value === 'number' ? value * 1000 : (parseDuration(value) ?? -1);
  if (ms > 0 && ms <= MAX_DURATION_MS) return Math.ceil(ms);
  context.addIssue({ code: 'custom', message: 'must be a time of up to 20 days, such as "90s" or "1h30m"' });
  return z.NEVER;
});
const Text = z.string().regex(/\S/, 'is empty');
const Id = z
  .union([z.string(), z.int().transform(String)])
  .pipe(z.string().regex(/^\w[\w.-]{0,99}$/, 'must be up to 100 letters, digits, dots, dashes and underscores'));
const createListSchema = (entry: z.ZodType<string>): z.ZodType<string[]> =>
  z.union([z.array(entry), entry]).transform((value) => [...new Set([value].flat())]);
const Fraction = z.number().min(0, 'must be from 0 to 1').max(1, 'must be from 0 to 1');
const createIntRangeSchema = (min: number, max: number): z.ZodInt =>
  z.int().min(min, `must be from ${min} to ${max}`).max(max, `must be from ${min} to ${max}`);

/** Keys that can be set on a task, or at the top level as defaults for all tasks. */
const defaults = {
  agent: createListSchema(Text)
    .refine((agents) => agents.length > 0, 'is empty')
    .optional(),
  check: Text.optional(),
  reviewer: createListSchema(Text).optional(),
  review: Text.optional(),
  review_rounds: createIntRangeSchema(1, 100).optional(),
  retries: createIntRangeSchema(0, 1000).optional(),
  timeout: Duration.optional(),
  stall: Duration.optional(),
  worktree: z.boolean().optional(),
  approve: z.boolean().optional(),
  cwd: z.string().optional(),
  env: z.record(z.string(), z.union([z.string(), z.int(), z.boolean()]).transform(String)).optional(),
};
export const DEFAULT_KEYS = Object.keys(defaults);

export const TaskTable = z
  .strictObject({
    id: Id,
    prompt: Text.optional(),
    command: Text.optional(),
    after: createListSchema(Id).optional(),
    confidence: Fraction.optional(),
    ...defaults,
  })
  .refine((task) => (task.prompt === undefined) !== (task.command === undefined), 'give either prompt or command');
export type TaskTable = z.output<typeof TaskTable>;

const Agent = z
  .strictObject({
    kind: z.string().optional(),
    args: z.array(z.string()).optional(),
    command: z.array(z.string()).min(1, 'must name a program').optional(),
  })
  .refine((agent) => !agent.command || !(agent.kind ?? agent.args), 'command cannot be combined with kind or args');

export const TaskFile = z.strictObject({
  version: z.literal(1).optional(),
  workers: createIntRangeSchema(1, 200).default(2),
  min_confidence: Fraction.default(DEFAULT_MIN_CONFIDENCE),
  backoff: Duration.default(2000),
  breaker_errors: createIntRangeSchema(1, 100).default(2),
  breaker_wait: Duration.default(300_000),
  agents: z.record(z.string(), Agent).default({}),
  ...defaults,
  task: z.array(TaskTable).default([]),
});
export type TaskFile = z.output<typeof TaskFile>;

/** Validates command-line `values` against `schema`, ignoring undefined values. */
export function parseFlags<Schema extends z.ZodType>(schema: Schema, values: object): z.output<Schema> {
  const definedValues = Object.fromEntries(Object.entries(values).filter(([, value]) => value !== undefined));
  const { data, error } = schema.safeParse(definedValues);
  if (error) throw new Error(error.issues.map(({ path, message }) => [...path, message].join(': ')).join('; '));
  return data;
}
