/** The manifest format: Herdr's keys, and covey's additions to them. docs/manifests.md explains each. */
import * as z from 'zod';
import { REASONS, STATES } from '../../protocol/status.ts';
import { hostKeys } from './host-schema.ts';

const Text = z.string().max(512);
const TextArray = z.array(Text);

export interface Gate {
  contains?: string[];
  regex?: string[];
  line_regex?: string[];
  all?: Gate[];
  any?: Gate[];
  not?: Gate[];
  region?: string;
  style?: CellStyle;
  join_lines?: boolean;
  input_box?: boolean;
  in_menu?: boolean;
}

const CellStyle = z.enum(['dim', 'not_dim', 'bold', 'italic', 'selected', 'coloured']);
export type CellStyle = z.infer<typeof CellStyle>;

const Gates: z.ZodType<Gate[]> = z.lazy(() => z.array(z.strictObject(gateKeys)));

const addedGateKeys = {
  style: CellStyle.optional(),
  join_lines: z.boolean().optional(),
  input_box: z.boolean().optional(),
  in_menu: z.boolean().optional(),
};

const gateKeys = {
  contains: TextArray.optional(),
  regex: TextArray.optional(),
  line_regex: TextArray.optional(),
  all: Gates.optional(),
  any: Gates.optional(),
  not: Gates.optional(),
  region: Text.optional(),
  ...addedGateKeys,
};

const addedRuleKeys = {
  reason: z.enum(REASONS).optional(),
  only_after: z.enum(STATES).optional(),
  changed_within_ms: z.int().min(1).max(60_000).optional(),
};

const Rule = z.strictObject({
  id: Text.regex(/\S/, 'must not be blank'),
  state: z.enum(STATES).optional(),
  priority: z.int32().default(0),
  visible_idle: z.boolean().optional(),
  visible_blocker: z.boolean().optional(),
  visible_working: z.boolean().optional(),
  skip_state_update: z.boolean().optional(),
  ...gateKeys,
  ...addedRuleKeys,
});
export type Rule = z.infer<typeof Rule>;

const InputShape = z.strictObject({
  top: Text.optional(),
  prompt: Text.optional(),
  margin: Text.optional(),
  bottom: Text.optional(),
  placeholder: Text.optional(),
  cursor: z.enum(['inside', 'visible']).optional(),
  dim_prompt_is_history: z.boolean().optional(),
  ends_with_status: z.boolean().optional(),
  sparkles: z.boolean().optional(),
  beside_sidebar: z.boolean().optional(),
});
export type InputShape = z.infer<typeof InputShape>;

const Buttons = z.strictObject({ row: Text, after: Text.optional(), keys: TextArray.optional() });

const DialogShape = z.strictObject({
  top: Text.optional(),
  question: Text.optional(),
  overlay: z.boolean().optional(),
  buttons: z.array(Buttons).max(16).optional(),
  clips: z.boolean().optional(),
  text_fields: z
    .array(z.strictObject({ choice: Text, hint: Text.optional(), keys: TextArray }))
    .max(16)
    .optional(),
  multi_select_submit: TextArray.optional(),
});
export type DialogShape = z.infer<typeof DialogShape>;

const Resume = z.strictObject({
  args: TextArray,
  takes_path: z.boolean().optional(),
  flags: TextArray.default([]),
  options: TextArray.default([]),
  list_options: TextArray.default([]),
  replaces: TextArray.default([]),
  variables: TextArray.optional(),
  find: z
    .strictObject({
      home: Text,
      home_variable: Text.optional(),
      files: Text,
      id_key: Text,
      holds: TextArray.default([]),
    })
    .optional(),
});

const addedKeys = {
  extends: Text.optional(),
  title: Text.optional(),
  command: TextArray.min(1).optional(),
  scripts: TextArray.optional(),
  starts_lazily: z.boolean().optional(),
  enter_delay_ms: z.int().min(0).max(5000).optional(),
  settle_ms: z.int().min(0).max(5000).optional(),
  hooks_report_state: z.boolean().optional(),
  signature: Gates.optional(),
  input: z.array(InputShape).max(8).optional(),
  dialog: DialogShape.optional(),
  transcript: z.strictObject({ prompt: Text.optional(), ignore: TextArray.optional() }).optional(),
  resume: Resume.optional(),
  ...hostKeys,
};

export const ManifestDocument = z.strictObject({
  id: z.string().regex(/^[\w][\w. -]{0,63}$/, 'must be a short name of letters, digits, ".", "_" and "-"'),
  aliases: TextArray.max(32).optional(),
  version: z
    .string()
    .regex(/^\d+(\.\d+)*$/, 'must be numbers with dots between')
    .optional(),
  min_engine_version: z.int().min(0).max(3, 'this covey reads versions up to 3').optional(),
  updated_at: z.string().optional(),
  rules: z.array(Rule).min(1).max(128).optional(),
  ...addedKeys,
});
export type ManifestDocument = z.infer<typeof ManifestDocument>;

const ADDED_KEYS = Object.keys({ ...addedKeys, ...addedRuleKeys, ...addedGateKeys });

export const usesAddedKeys = (table: object): boolean => ADDED_KEYS.some((key) => key in table);
