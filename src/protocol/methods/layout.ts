import * as z from 'zod';
import { Argv, Focus, Label, method, OptionalPaneRef, PaneRef, reply, TabRef, WorkspaceRef } from '../method.ts';
import { Direction, Layout, PaneInfo, SplitDirection } from '../records.ts';

export type LayoutNode =
  | { type: 'pane'; pane_id?: string; label?: string; cwd?: string; command?: string[]; env?: Record<string, string> }
  | { type: 'split'; direction: SplitDirection; ratio: number; first: LayoutNode; second: LayoutNode };

export const LayoutNode: z.ZodType<LayoutNode, LayoutNode> = z.lazy(() =>
  z.discriminatedUnion('type', [
    z.object({
      type: z.literal('pane'),
      pane_id: z.string().optional(),
      label: Label.optional(),
      cwd: z.string().optional(),
      command: Argv.optional(),
      env: z.record(z.string(), z.string()).optional(),
    }),
    z.object({
      type: z.literal('split'),
      direction: SplitDirection,
      ratio: z.number(),
      first: LayoutNode,
      second: LayoutNode,
    }),
  ]),
);

export const Preset = z.enum([
  'even-horizontal',
  'even-vertical',
  'main-vertical',
  'main-horizontal',
  'tiled',
  'stacked',
]);
export type Preset = z.infer<typeof Preset>;

const LayoutDescription = z.object({
  workspace_id: z.string(),
  tab_id: z.string(),
  zoomed: z.boolean(),
  focused_pane_id: z.string(),
  root: LayoutNode,
});
const PaneParams = z.object({ pane_id: OptionalPaneRef });
const TabParams = z.object({ tab_id: TabRef.optional(), pane_id: OptionalPaneRef });
const LayoutReply = reply('pane_layout', { layout: Layout });
const changeResultFields = {
  changed: z.boolean(),
  reason: z.string().optional(),
  focused_pane_id: z.string(),
  layout: Layout,
};
const positionalPane = { positional: ['pane_id'] };

export const layoutMethods = {
  'pane.layout': method({
    summary: "Show the positions of the panes in a pane's tab.",
    effect: 'read',
    params: PaneParams,
    result: LayoutReply,
    cli: positionalPane,
  }),
  'pane.neighbor': method({
    summary: 'Find the pane beside another.',
    effect: 'read',
    params: PaneParams.extend({ direction: Direction }),
    result: reply('pane_neighbor', {
      neighbor: z.object({
        pane_id: z.string(),
        direction: Direction,
        neighbor_pane_id: z.string().optional(),
        layout: Layout,
      }),
    }),
    cli: positionalPane,
  }),
  'pane.edges': method({
    summary: 'Report which edges of its tab a pane touches.',
    effect: 'read',
    params: PaneParams,
    result: reply('pane_edges', {
      edges: z.object({
        pane_id: z.string(),
        left: z.boolean(),
        right: z.boolean(),
        up: z.boolean(),
        down: z.boolean(),
        layout: Layout,
      }),
    }),
    cli: positionalPane,
  }),
  'pane.focus_direction': method({
    summary: 'Focus the pane beside another.',
    effect: 'write',
    params: PaneParams.extend({ direction: Direction }),
    result: reply('pane_focus_direction', { focus: z.object({ ...changeResultFields, source_pane_id: z.string() }) }),
    cli: positionalPane,
  }),
  'pane.resize': method({
    summary: "Move a pane's nearest divider.",
    effect: 'write',
    params: PaneParams.extend({
      direction: Direction,
      amount: z.number().min(0).default(0.05).describe('The change in the ratio, at most 0.5.'),
    }),
    result: reply('pane_resize', { resize: z.object({ ...changeResultFields, pane_id: z.string() }) }),
    cli: positionalPane,
  }),
  'pane.swap': method({
    summary: 'Exchange a pane with its neighbour, or with another in its tab.',
    effect: 'write',
    params: PaneParams.extend({
      direction: Direction.optional(),
      source_pane_id: PaneRef.optional(),
      target_pane_id: PaneRef.optional(),
    }),
    result: reply('pane_swap', {
      swap: z.object({ ...changeResultFields, source_pane_id: z.string(), target_pane_id: z.string().optional() }),
    }),
    cli: { positional: ['pane_id', 'target_pane_id'] },
  }),
  'pane.zoom': method({
    summary: 'Zoom a pane to fill its tab, or unzoom it.',
    effect: 'write',
    params: PaneParams.extend({ mode: z.enum(['toggle', 'on', 'off']).default('toggle') }),
    result: reply('pane_zoom', {
      zoom: z.object({
        ...changeResultFields,
        pane_id: z.string(),
        zoomed: z.boolean(),
        zoom_changed: z.boolean(),
        focus_changed: z.boolean(),
      }),
    }),
    cli: positionalPane,
  }),
  'pane.stack': method({
    summary: 'Stack a pane with its sibling in the split, or unstack it.',
    effect: 'write',
    params: PaneParams,
    result: LayoutReply,
    cli: positionalPane,
  }),
  'layout.preset': method({
    summary: "Arrange a tab's panes.",
    effect: 'write',
    params: TabParams.extend({ preset: Preset }),
    result: LayoutReply,
    cli: { positional: ['preset'] },
  }),
  'layout.export': method({
    summary: 'Describe a tab as a tree that `layout.apply` accepts.',
    effect: 'read',
    params: TabParams,
    result: reply('layout_export', { layout: LayoutDescription }),
  }),
  'layout.apply': method({
    summary:
      'Open a tab of new panes from a tree. If `tab_id` is set, that tab is replaced and its programs are terminated.',
    effect: 'write',
    opensPane: 'target-workspace',
    params: z.object({
      root: LayoutNode,
      workspace_id: WorkspaceRef.optional(),
      tab_id: TabRef.optional(),
      tab_label: Label.optional(),
      focus: Focus,
    }),
    result: reply('layout_apply', { layout: LayoutDescription }),
  }),
  'layout.history': method({
    summary: 'List the saved layouts from before panes closed or exited, newest first.',
    effect: 'read',
    params: z.object({}),
    result: reply('layout_history', {
      generations: z.array(
        z.object({
          generation: z.string(),
          saved_at: z.string().describe('An ISO 8601 time.'),
          pane_count: z.int(),
          closed_pane_count: z.int().describe('The number of panes that `layout.restore` would open.'),
          workspaces: z.string().describe('The workspace labels, separated by commas.'),
        }),
      ),
    }),
    cli: { startsServer: true },
  }),
  'layout.restore': method({
    summary: 'Reopen the closed panes of a saved layout. Open panes are unchanged.',
    effect: 'write',
    opensPane: 'new-workspace',
    params: z.object({
      generation: z.string().optional().describe('From `layout.history`; by default the newest with a closed pane.'),
    }),
    result: reply('layout_restored', { panes: z.array(PaneInfo) }),
    cli: { positional: ['generation'], startsServer: true },
  }),
  'layout.set_split_ratio': method({
    summary: 'Set the ratio of one split.',
    effect: 'write',
    params: TabParams.extend({
      path: z.array(z.boolean()).describe('The path from the root; true selects the second child.'),
      ratio: z.number().describe("The first child's fraction of the cells, excluding the divider."),
    }),
    result: reply('layout_split_ratio_set', { layout: LayoutDescription }),
  }),
};
