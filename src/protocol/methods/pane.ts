import * as z from 'zod';
import {
  Focus,
  Label,
  launchParams,
  memoryParams,
  method,
  Ok,
  OptionalPaneRef,
  PaneRef,
  reply,
  Size,
  TabRef,
  WorkspaceRef,
} from '../method.ts';
import { Layout, PaneInfo, SplitDirection, TabInfo, WorkspaceInfo } from '../records.ts';

const PaneReply = reply('pane_info', { pane: PaneInfo });
const PaneParams = z.object({ pane_id: PaneRef });
const Ratio = z.number().optional().describe('The fraction of the area for the existing pane, from 0.1 to 0.9.');

const Destination = z.discriminatedUnion('type', [
  z.object({
    type: z.literal('tab'),
    tab_id: TabRef,
    split: SplitDirection,
    target_pane_id: PaneRef.optional(),
    ratio: Ratio,
  }),
  z.object({ type: z.literal('new_tab'), workspace_id: WorkspaceRef.optional(), label: Label.optional() }),
  z.object({ type: z.literal('new_workspace'), label: Label.optional(), tab_label: Label.optional() }),
]);

export const PaneMove = z.object({
  pane: PaneInfo,
  previous_pane_id: z.string(),
  previous_tab_id: z.string(),
  previous_workspace_id: z.string(),
  created_tab: TabInfo.optional(),
  created_workspace: WorkspaceInfo.optional(),
  closed_tab_id: z.string().optional(),
  closed_workspace_id: z.string().optional(),
});

const ProcessInfo = z.object({
  pane_id: z.string(),
  shell_pid: z.int().optional(),
  tty: z.string().optional(),
  foreground_process_group_id: z.int().optional(),
  foreground_processes: z.array(
    z.object({
      pid: z.int(),
      name: z.string(),
      argv: z.array(z.string()),
      argv0: z.string().optional(),
      cmdline: z.string(),
      cwd: z.string().optional(),
    }),
  ),
});

export const paneMethods = {
  'pane.list': method({
    summary: 'List panes.',
    effect: 'read',
    params: z.object({ workspace_id: WorkspaceRef.optional() }),
    result: reply('pane_list', { panes: z.array(PaneInfo) }),
    tool: true,
  }),
  'pane.get': method({
    summary: 'Describe a pane.',
    effect: 'read',
    params: z.object({ pane_id: OptionalPaneRef }),
    result: PaneReply,
    cli: { positional: ['pane_id'] },
  }),
  'pane.current': method({
    summary: 'Describe the calling pane, or else the focused one.',
    effect: 'read',
    params: z.object({ caller_pane_id: OptionalPaneRef }),
    result: reply('pane_current', { pane: PaneInfo }),
    cli: { flags: { caller_pane_id: 'pane' } },
  }),
  'pane.process_info': method({
    summary: "List the processes in a pane's foreground.",
    effect: 'read',
    params: z.object({ pane_id: OptionalPaneRef }),
    result: reply('pane_process_info', { process_info: ProcessInfo }),
    cli: { positional: ['pane_id'] },
  }),
  'pane.split': method({
    summary: 'Open a pane beside another. Without a ratio, panes that would fall under 40x10 stack instead.',
    effect: 'write',
    opensPane: 'target-workspace',
    params: z.object({
      target_pane_id: OptionalPaneRef,
      workspace_id: WorkspaceRef.optional(),
      direction: SplitDirection.default('right'),
      ratio: Ratio,
      cells: Size.optional().describe('The width or height of the new pane, instead of a ratio.'),
      before: z.boolean().optional().describe('Put the new pane on the left or above.'),
      ...launchParams,
      ...memoryParams,
      label: Label.optional(),
      focus: Focus,
      right_click: z.enum(['herdr', 'pane']).optional().describe('Has no effect: right clicks always reach the pane.'),
    }),
    result: PaneReply,
    cli: { positional: ['target_pane_id'], flags: { target_pane_id: 'pane' }, trailing: 'command' },
    tool: true,
  }),
  'pane.respawn': method({
    summary: 'Run a program again, or another one, in the same pane.',
    effect: 'write',
    opensPane: 'target-workspace',
    params: PaneParams.extend({
      ...launchParams,
      kill: z.boolean().optional().describe('Kill the program if it is still running.'),
      ...memoryParams,
    }),
    result: PaneReply,
    cli: { positional: ['pane_id'], trailing: 'command' },
  }),
  'pane.focus': method({
    summary: 'Show a pane.',
    effect: 'write',
    params: PaneParams,
    result: PaneReply,
    cli: { positional: ['pane_id'] },
  }),
  'pane.rename': method({
    summary: 'Set the label of a pane, or remove it.',
    effect: 'write',
    params: PaneParams.extend({ label: Label.optional() }),
    result: PaneReply,
    cli: { positional: ['pane_id', 'label...'] },
  }),
  'pane.synchronize': method({
    summary: "Share a user's keys and pastes among the synchronized panes of a tab, or stop doing so.",
    effect: 'write',
    params: z.object({
      pane_id: OptionalPaneRef,
      enabled: z.boolean().default(true),
      whole_tab: z.boolean().optional().describe("Apply to every pane that is now in the pane's tab."),
    }),
    result: PaneReply,
    cli: { positional: ['pane_id'] },
  }),
  'pane.mute': method({
    summary: "Turn a pane's notifications off or on.",
    effect: 'write',
    params: z.object({
      pane_id: OptionalPaneRef,
      muted: z.boolean().default(true),
      unless_blocked: z
        .boolean()
        .optional()
        .describe("Still notify of dialogs, and exclude the pane's finished turns from the inbox."),
    }),
    result: PaneReply,
    cli: { positional: ['pane_id'] },
  }),
  'pane.mark_unseen': method({
    summary: "Return an idle agent's last turn to the inbox.",
    effect: 'write',
    params: z.object({ pane_id: OptionalPaneRef }),
    result: PaneReply,
    cli: { positional: ['pane_id'] },
  }),
  'pane.move': method({
    summary: 'Move a pane to another tab, a new tab or a new workspace.',
    effect: 'write',
    params: PaneParams.extend({ destination: Destination, focus: Focus }),
    result: reply('pane_move', {
      move_result: PaneMove.extend({
        changed: z.boolean(),
        reason: z.literal('same_tab').optional(),
        focused_pane_id: z.string(),
        source_layout: Layout.optional(),
        target_layout: Layout,
      }),
    }),
    cli: { positional: ['pane_id'] },
  }),
  'pane.close': method({
    summary: 'Close a pane and end its program.',
    effect: 'write',
    params: PaneParams,
    result: Ok,
    cli: { positional: ['pane_id'] },
    tool: true,
  }),
};
