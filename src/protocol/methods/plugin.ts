import * as z from 'zod';
import {
  Argv,
  Focus,
  Label,
  launchParams,
  memoryParams,
  method,
  NoParams,
  Ok,
  PaneRef,
  reply,
  WorkspaceRef,
} from '../method.ts';
import { AgentStatus, PaneInfo, SplitDirection } from '../records.ts';

const OptionalString = z.string().optional();
const Platforms = z.array(z.enum(['linux', 'macos', 'windows'])).optional();
const EntryId = z.string().regex(/^[\w:-]{1,120}$/, 'must be letters, digits, :, _ or -');
const CommandSpec = z.object({ command: Argv.min(1, 'must name a program'), platforms: Platforms });
const Entry = CommandSpec.extend({ id: EntryId, title: z.string(), description: OptionalString });
const Placement = z.enum(['overlay', 'popup', 'split', 'tab', 'zoomed']);
const PopupSize = z
  .union([z.int().min(1).max(2000), z.string().regex(/^\d{1,3}%?$/, 'must be cells or a percentage such as "80%"')])
  .optional()
  .describe('Cells, or a percentage of the tab such as 80%. Default: 50%.');

const Action = Entry.extend({
  contexts: z.array(z.enum(['global', 'workspace', 'tab', 'pane', 'selection'])).optional(),
});

/** The fields shared by `herdr-plugin.toml` and `PluginInfo`. */
export const PluginCommonFields = z.object({
  name: z.string(),
  version: z.string(),
  min_herdr_version: z.string(),
  description: OptionalString,
  platforms: Platforms,
  build: z.array(CommandSpec).default([]),
  startup: z.array(CommandSpec).default([]),
  actions: z.array(Action).default([]),
  events: z.array(CommandSpec.extend({ on: z.string() })).default([]),
  panes: z
    .array(Entry.extend({ placement: Placement.default('overlay'), width: PopupSize, height: PopupSize }))
    .default([]),
  link_handlers: z
    .array(z.object({ id: EntryId, title: z.string(), pattern: z.string(), action: z.string(), platforms: Platforms }))
    .default([]),
});

export const PluginSource = z.object({
  kind: z.enum(['local', 'github']).default('local'),
  owner: OptionalString,
  repo: OptionalString,
  subdir: OptionalString,
  requested_ref: OptionalString,
  resolved_commit: OptionalString,
  managed_path: OptionalString,
  installed_unix_ms: z.int().optional(),
});
export type PluginSource = z.output<typeof PluginSource>;

const PluginInfo = PluginCommonFields.extend({
  plugin_id: z.string(),
  plugin_root: z.string(),
  manifest_path: z.string(),
  enabled: z.boolean(),
  source: PluginSource,
  warnings: z.array(z.string()),
});
export type PluginInfo = z.output<typeof PluginInfo>;

const ActionInfo = Action.omit({ id: true }).extend({ plugin_id: z.string(), action_id: z.string() });
export type ActionInfo = z.output<typeof ActionInfo>;

const PluginContext = z.object({
  workspace_id: OptionalString,
  workspace_label: OptionalString,
  workspace_cwd: OptionalString,
  worktree: z.looseObject({}).optional(),
  tab_id: OptionalString,
  tab_label: OptionalString,
  focused_pane_id: OptionalString,
  focused_pane_cwd: OptionalString,
  focused_pane_agent: OptionalString,
  focused_pane_status: AgentStatus.optional(),
  selected_text: OptionalString,
  clicked_url: OptionalString,
  link_handler_id: OptionalString,
  invocation_source: OptionalString,
  correlation_id: OptionalString,
});
export type PluginContext = z.output<typeof PluginContext>;

const PluginLog = z.object({
  log_id: z.string(),
  plugin_id: z.string(),
  action_id: OptionalString,
  event: OptionalString,
  command: z.array(z.string()),
  status: z.enum(['running', 'succeeded', 'failed']),
  started_unix_ms: z.int(),
  finished_unix_ms: z.int().optional(),
  exit_code: z.int().optional(),
  error: OptionalString,
  stdout: OptionalString,
  stderr: OptionalString,
});
export type PluginLog = z.output<typeof PluginLog>;

const PluginId = z.string().describe("A plugin's id.");
const PluginParams = z.object({ plugin_id: PluginId });
const PluginFilter = PluginParams.partial();
const positionalPluginId = { positional: ['plugin_id'] };
const plugin_pane = z.object({ plugin_id: z.string(), entrypoint: z.string(), pane: PaneInfo });
const ActionInvokedReply = reply('plugin_action_invoked', {
  action: ActionInfo,
  context: PluginContext,
  log: PluginLog,
});

export const pluginMethods = {
  'plugin.link': method({
    summary: 'Register a directory that contains herdr-plugin.toml.',
    effect: 'write',
    params: z.object({ path: z.string(), enabled: z.boolean().default(true), source: PluginSource.optional() }),
    result: reply('plugin_linked', { plugin: PluginInfo }),
    cli: { positional: ['path'] },
  }),
  'plugin.unlink': method({
    summary: 'Unregister a plugin without deleting its files.',
    effect: 'write',
    params: PluginParams,
    result: reply('plugin_unlinked', { plugin_id: z.string(), removed: z.boolean() }),
    cli: positionalPluginId,
  }),
  'plugin.enable': method({
    summary: 'Enable a plugin.',
    effect: 'write',
    params: PluginParams,
    result: reply('plugin_enabled', { plugin: PluginInfo }),
    cli: positionalPluginId,
  }),
  'plugin.disable': method({
    summary: 'Disable a plugin, and terminate its running commands.',
    effect: 'write',
    params: PluginParams,
    result: reply('plugin_disabled', { plugin: PluginInfo }),
    cli: positionalPluginId,
  }),
  'plugin.list': method({
    summary: 'List plugins.',
    effect: 'read',
    params: PluginFilter,
    result: reply('plugin_list', { plugins: z.array(PluginInfo) }),
  }),
  'plugin.action.list': method({
    summary: 'List the actions of enabled plugins.',
    effect: 'read',
    params: PluginFilter,
    result: reply('plugin_action_list', { actions: z.array(ActionInfo) }),
  }),
  'plugin.action.invoke': method({
    summary: 'Start an action. Its output goes to the log.',
    effect: 'write',
    params: PluginFilter.extend({
      action_id: z.string().describe('An action id, with or without the PLUGIN. prefix.'),
      context: PluginContext.optional(),
    }),
    result: ActionInvokedReply,
    cli: { positional: ['action_id'] },
  }),
  'plugin.follow_link': method({
    summary: 'Start the action of the first link handler that matches a URL, if any does.',
    effect: 'write',
    params: z.object({ url: z.string().max(8192), pane_id: PaneRef }),
    result: z.union([Ok, ActionInvokedReply]),
    cli: false,
  }),
  'plugin.log.list': method({
    summary: "List plugins' latest commands with their output, oldest first.",
    effect: 'read',
    params: PluginFilter.extend({ limit: z.int().min(0).default(50) }),
    result: reply('plugin_log_list', { logs: z.array(PluginLog) }),
  }),
  'plugin.pane.open': method({
    summary: "Open one of a plugin's panes.",
    effect: 'write',
    opensPane: 'target-workspace',
    params: PluginParams.extend({
      entrypoint: z.string().describe('The id of a [[panes]] entry.'),
      placement: Placement.optional(),
      width: PopupSize,
      height: PopupSize,
      workspace_id: WorkspaceRef.optional(),
      target_pane_id: PaneRef.optional(),
      direction: SplitDirection.default('right'),
      cwd: launchParams.cwd,
      env: launchParams.env,
      focus: Focus,
      ...memoryParams,
    }),
    result: z.union([Ok, reply('plugin_pane_opened', { plugin_pane })]),
  }),
  'plugin.pane.focus': method({
    summary: "Show a plugin's pane.",
    effect: 'write',
    params: z.object({ pane_id: PaneRef }),
    result: reply('plugin_pane_focused', { plugin_pane }),
    cli: { positional: ['pane_id'] },
  }),
  'plugin.pane.close': method({
    summary: "Close a plugin's pane.",
    effect: 'write',
    params: z.object({ pane_id: PaneRef }),
    result: reply('plugin_pane_closed', { pane_id: z.string() }),
    cli: { positional: ['pane_id'] },
  }),
  'popup.open': method({
    summary: 'Run a program in a popup over the panes. The popup has the keyboard focus until the program exits.',
    effect: 'write',
    opensPane: 'target-workspace',
    params: z.object({
      command: Argv.min(1),
      title: Label.optional(),
      width: PopupSize,
      height: PopupSize,
      cwd: launchParams.cwd,
      env: launchParams.env,
      ...memoryParams,
    }),
    result: Ok,
    cli: { trailing: 'command' },
  }),
  'popup.scratch': method({
    summary: "Show or hide the workspace's scratch popup, a shell that keeps running while it is hidden.",
    effect: 'write',
    params: z.object({ hide: z.boolean().optional().describe('Only hide it.') }),
    result: Ok,
  }),
  'popup.close': method({
    summary: 'Close the popup and end its program.',
    effect: 'write',
    params: NoParams,
    result: Ok,
  }),
};
