/** Low-level methods: cell-exact layouts, reads by row index, and control of individual clients. */
import * as z from 'zod';
import { method, NoParams, Ok, PaneRef, reply, TabRef, TabSize, WorkspaceRef } from '../method.ts';
import { SplitDirection } from '../records.ts';

export type Arrangement =
  string | { direction: SplitDirection; ratio: number; first: Arrangement; second: Arrangement };

const Arrangement: z.ZodType<Arrangement, Arrangement> = z.lazy(() =>
  z.union([
    PaneRef,
    z.object({ direction: SplitDirection, ratio: z.number().min(0).max(1), first: Arrangement, second: Arrangement }),
  ]),
);
const PaneParams = z.object({ pane_id: PaneRef });
const ClientParams = z.object({ client_id: z.int().describe('From `client.list`.') });

export const lowLevelMethods = {
  'layout.arrange': method({
    summary: "Rearrange a tab's existing panes. `size` applies until a client views the tab.",
    effect: 'write',
    params: z.object({
      tab_id: TabRef,
      root: Arrangement.describe(
        "A tree with every pane once. A ratio is the first child's fraction of the cells, excluding the divider.",
      ),
      size: TabSize,
    }),
    result: Ok,
    cli: false,
  }),
  'layout.regroup': method({
    summary: 'Redistribute the panes of several tabs in one step. A tab or workspace left empty closes.',
    effect: 'write',
    params: z.object({
      tabs: z
        .array(
          z.object({
            tab_id: TabRef.optional().describe('Omit it for a new tab in `workspace_id`.'),
            workspace_id: WorkspaceRef.optional(),
            root: Arrangement,
            size: TabSize.unwrap(),
          }),
        )
        .min(1)
        .max(100)
        .describe('The trees together have each pane of every affected tab once.'),
    }),
    result: reply('layout_regroup', { tab_ids: z.array(z.string()) }),
    cli: false,
  }),
  'layout.wait': method({
    summary: 'Wait until the tabs, their panes and sizes, the exited panes or the attached clients change.',
    effect: 'read',
    longRunning: true,
    params: z.object({
      fingerprint: z.string().max(100).optional().describe('From the previous reply. Omit it to return at once.'),
    }),
    result: reply('layout_fingerprint', { fingerprint: z.string() }),
    cli: false,
  }),
  'tab.pin_size': method({
    summary: 'Keep the size of a tab when a client views it.',
    effect: 'write',
    params: z.object({ tab_id: TabRef, pinned: z.boolean().default(true) }),
    result: Ok,
    cli: false,
  }),
  'pane.reset': method({
    summary: "Reset a pane's terminal modes and move its screen into the history.",
    effect: 'write',
    params: PaneParams,
    result: Ok,
    cli: false,
  }),
  'pane.capture': method({
    summary: 'Read rows by position, blank ones included: 0 is the top of the screen, and history is below 0.',
    effect: 'read',
    params: PaneParams.extend({
      from: z.int().default(0),
      to: z.int().optional().describe('The row after the last; by default the end of the screen.'),
      format: z.enum(['text', 'ansi']).default('text'),
      trailing_spaces: z
        .boolean()
        .optional()
        .describe('Keep the spaces that the program wrote at the end of a screen row.'),
    }),
    result: reply('pane_capture', {
      rows: z.array(z.object({ text: z.string(), wrapped: z.boolean().describe('Continues the row before.') })),
      history_rows: z.int(),
      cursor: z.object({ x: z.int(), y: z.int() }),
      alternate_screen: z.boolean(),
      terminal: z.object({
        cursor_visible: z.boolean(),
        cursor_column: z.int().describe("Unlike `cursor.x`, it equals the pane's width when the row is full."),
        cursor_character: z.string(),
        application_cursor: z.boolean(),
        application_keypad: z.boolean(),
        insert: z.boolean(),
        origin: z.boolean(),
        wraparound: z.boolean(),
        mouse_tracking: z.enum(['none', 'x10', 'click', 'drag', 'any']),
        sgr_mouse: z.boolean(),
        scroll_top: z.int(),
        scroll_bottom: z.int(),
      }),
      last_output_ms: z.number(),
    }),
    cli: false,
  }),
  'pane.clear_history': method({
    summary: 'Clear the scrollback history of a pane.',
    effect: 'write',
    params: PaneParams,
    result: Ok,
    cli: { positional: ['pane_id'] },
  }),
  'pane.keep_open': method({
    summary: 'Set when a pane stays open after its program exits. An exited pane closes if `when` excludes it.',
    effect: 'write',
    params: PaneParams.extend({ when: z.enum(['always', 'failed', 'never']).default('always') }),
    result: Ok,
    cli: { positional: ['pane_id', 'when'] },
  }),
  'pane.raise_history_limit': method({
    summary: 'Keep at least this many rows of history in a pane, even if `terminal.history_lines` is lower.',
    effect: 'write',
    params: PaneParams.extend({ lines: z.int().min(0).max(1_000_000) }),
    result: Ok,
    cli: false,
  }),
  'client.list': method({
    summary: 'List attached clients, most recently used first.',
    effect: 'read',
    params: NoParams,
    result: reply('client_list', {
      clients: z.array(
        ClientParams.extend({ pane_id: z.string().optional(), cols: z.int(), rows: z.int(), read_only: z.boolean() }),
      ),
    }),
  }),
  'client.show': method({
    summary: 'Show a pane on one client.',
    effect: 'write',
    params: ClientParams.extend(PaneParams.shape),
    result: Ok,
    cli: { positional: ['client_id', 'pane_id'] },
  }),
  'client.detach': method({
    summary: 'Detach a client.',
    effect: 'write',
    params: ClientParams,
    result: Ok,
    cli: { positional: ['client_id'] },
  }),
};
