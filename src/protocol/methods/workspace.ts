import * as z from 'zod';
import {
  Focus,
  Label,
  launchParams,
  memoryParams,
  metadataParams,
  method,
  NoParams,
  Ok,
  reply,
  TabSize,
  Tokens,
  WorkspaceRef,
} from '../method.ts';
import { PaneInfo, TabInfo, WorkspaceInfo } from '../records.ts';

const WorkspaceReply = reply('workspace_info', { workspace: WorkspaceInfo });
const WorkspaceListReply = reply('workspace_list', { workspaces: z.array(WorkspaceInfo) });
const WorkspaceParams = z.object({ workspace_id: WorkspaceRef });

export const workspaceMethods = {
  'workspace.create': method({
    summary: 'Open a workspace with one tab and one pane.',
    effect: 'write',
    opensPane: 'new-workspace',
    usesCallerCwd: true,
    params: z.object({
      ...launchParams,
      label: Label.optional(),
      focus: Focus,
      profile: z
        .string()
        .optional()
        .describe('A profile from the config, with separate credentials. Default: that of the calling pane.'),
      inherit_env: z
        .boolean()
        .optional()
        .describe("Take the variables of the calling pane's workspace, as always within a profile."),
      memory_budget_mb: z
        .int()
        .min(0)
        .optional()
        .describe('Reject new panes from scripts while the workspace uses more memory than this. 0 is no limit.'),
      ...memoryParams,
      captured_env: launchParams.env.describe(
        'Variables that the client copied from its environment or read from `env_files`. `env` takes precedence. Only those known to be harmless are saved for a reboot.',
      ),
      env_files: z
        .array(z.string().startsWith('/', 'must be an absolute path'))
        .optional()
        .describe(
          'Files of NAME=VALUE lines, read again after a reboot. They are also read now, unless `captured_env` is given.',
        ),
      pane_env: launchParams.env.describe('As `env`, but for the first pane only.'),
      size: TabSize,
    }),
    result: reply('workspace_created', { workspace: WorkspaceInfo, tab: TabInfo, root_pane: PaneInfo }),
    cli: { trailing: 'command', startsServer: true },
  }),
  'workspace.list': method({
    summary: 'List workspaces.',
    effect: 'read',
    params: NoParams,
    result: WorkspaceListReply,
  }),
  'workspace.get': method({
    summary: 'Describe a workspace.',
    effect: 'read',
    params: WorkspaceParams,
    result: WorkspaceReply,
    cli: { positional: ['workspace_id'] },
  }),
  'workspace.focus': method({
    summary: 'Show a workspace.',
    effect: 'write',
    params: WorkspaceParams,
    result: WorkspaceReply,
    cli: { positional: ['workspace_id'] },
  }),
  'workspace.rename': method({
    summary: 'Set the label of a workspace.',
    effect: 'write',
    params: WorkspaceParams.extend({ label: Label }),
    result: WorkspaceReply,
    cli: { positional: ['workspace_id', 'label...'] },
  }),
  'workspace.move': method({
    summary: 'Move a workspace in the list.',
    effect: 'write',
    params: WorkspaceParams.extend({
      insert_index: z.int().min(0).describe('The zero-based insertion index in the current order.'),
    }),
    result: WorkspaceListReply,
    cli: { positional: ['workspace_id', 'insert_index'] },
  }),
  'workspace.move_block': method({
    summary: 'Move several workspaces together, before another or to the end.',
    effect: 'write',
    params: z.object({ workspace_ids: z.array(WorkspaceRef).min(1), before_workspace_id: WorkspaceRef.optional() }),
    result: WorkspaceListReply,
    cli: { positional: ['workspace_ids...'] },
  }),
  'workspace.report_metadata': method({
    summary: 'Attach display texts to a workspace.',
    effect: 'write',
    params: WorkspaceParams.extend({ ...metadataParams, tokens: Tokens }),
    result: Ok,
    cli: { positional: ['workspace_id'], flags: { tokens: 'token', ttl_ms: 'ttl-ms' }, prints: 'nothing' },
  }),
  'workspace.close': method({
    summary: 'Close a workspace and end its programs.',
    effect: 'write',
    params: WorkspaceParams,
    result: Ok,
    cli: { positional: ['workspace_id'] },
  }),
};
