/** Manifest keys for an agent's variables, daemon, config directory and hooks. `extends` inherits none of them. */
import * as z from 'zod';
import { REASONS, STATES } from '../../protocol/status.ts';

const Text = z.string().min(1).max(512);
const RelativePath = Text.refine(
  (path) => !/^[/~]|(^|\/)\.\.(\/|$)|\0/.test(path),
  'must be a relative path without ".." or a leading "~"',
);
const VariableName = Text.regex(/^[A-Za-z_]\w*$/, 'must be the name of an environment variable');
// The limit on "*" bounds backtracking.
const VariableGlob = Text.regex(
  /^[A-Za-z_]\w*(\*\w*){0,2}$/,
  'must be a variable name with at most two "*", not first',
);
// Event names are written into shell commands and plugin sources.
const EVENT_NAME = /^[A-Za-z][\w.:-]*$/;
const EVENT_NAME_ERROR = 'an event name must be a letter followed by letters, digits, "_", ".", ":" or "-"';
const EventName = Text.regex(EVENT_NAME, EVENT_NAME_ERROR);

/** Entries that covey creates in every profile's directory. */
const RESERVED_PROFILE_ENTRIES = ['gh', 'glab', 'gitconfig', 'git-credentials', 'ssh_config', 'ssh_key'];

const DirectoryName = Text.regex(/^\w[\w.-]{0,63}$/, 'must be a directory name');

const ConfigDirectory = z
  .strictObject({
    path: RelativePath,
    variable: VariableName.optional(),
    login_variable: VariableName.optional(),
    profile_subdirectory: DirectoryName.refine(
      (name) => !RESERVED_PROFILE_ENTRIES.includes(name),
      `must not be ${RESERVED_PROFILE_ENTRIES.join(', ')}`,
    ).optional(),
    data_subdirectory: DirectoryName.optional(),
    skills: RelativePath.optional(),
  })
  .refine(({ variable, login_variable, profile_subdirectory }) => variable || login_variable || !profile_subdirectory, {
    path: ['profile_subdirectory'],
    error: 'requires config_directory.variable',
  });

const HookEvent = z
  .strictObject({ state: z.enum(STATES).optional(), reason: z.enum(REASONS).optional() })
  .refine(({ state, reason }) => state || !reason, 'reason requires state');

const integrationKeys = { path: RelativePath, next_step: Text.optional() };

const CommandHooks = z.strictObject({
  format: z.enum(['json_groups', 'json_commands', 'json_file', 'toml_tables']),
  ...integrationKeys,
  events: z
    .record(z.string(), HookEvent)
    .refine((events) => Object.keys(events).length > 0, 'must have at least one event')
    .refine((events) => Object.keys(events).every((name) => EVENT_NAME.test(name)), EVENT_NAME_ERROR),
  id_keys: z.array(Text).min(1).default(['session_id', 'sessionId']),
  runs_in_daemon: z.boolean().optional(),
});
export type CommandHooks = z.infer<typeof CommandHooks>;

const ExtensionHooks = z.strictObject({
  format: z.literal('pi_extension'),
  ...integrationKeys,
  turn_end_event: EventName,
  dialog_start_event: EventName,
  dialog_end_event: EventName,
});
export type ExtensionHooks = z.infer<typeof ExtensionHooks>;

const PluginHooks = z.strictObject({
  format: z.enum(['opencode_plugin', 'hermes_plugin']),
  ...integrationKeys,
  /** The path of a plugin that runs in the agent's TUI process, relative to the directory of `path`. */
  tui_path: integrationKeys.path.optional(),
});
export type PluginHooks = z.infer<typeof PluginHooks>;

export const TRANSCRIPT_FORMATS = [
  'claude_jsonl',
  'codex_jsonl',
  'gemini_jsonl',
  'opencode_sqlite',
  'pi_jsonl',
] as const;
export type TranscriptFormatName = (typeof TRANSCRIPT_FORMATS)[number];

const Conversation = z.strictObject({
  format: z.enum(TRANSCRIPT_FORMATS),
  /** Replaces `config_directory` as the base of `path`. */
  directory: z.strictObject({ path: RelativePath, variable: VariableName.optional() }).optional(),
  path: RelativePath.optional(),
  fork: z.array(Text).min(1).optional(),
});

const StatusLine = z.strictObject({
  option: Text,
  /** Arguments with which the user chooses the settings, so that covey must not add its own. */
  unless: z.array(Text).default([]),
  project_files: z.array(RelativePath).default([]),
  user_file: RelativePath,
});

export const hostKeys = {
  conversation: Conversation.optional(),
  status_line: StatusLine.optional(),
  child_variables: z.array(VariableGlob).max(128).optional(),
  title_spinner: Text.optional(),
  daemon: Text.optional(),
  config_directory: ConfigDirectory.optional(),
  integration: z.discriminatedUnion('format', [CommandHooks, ExtensionHooks, PluginHooks]).optional(),
};
