import * as z from 'zod';
import type { Line } from '../frames.ts';
import { method, NoParams, Ok, PaneRef, RecipientId, reply, Size } from '../method.ts';

const Colour = z.string().regex(/^#[0-9a-f]{6}$/i);
const Colours = z.object({
  foreground: Colour.optional(),
  background: Colour.optional(),
  palette: z.record(z.string().regex(/^\d{1,3}$/), Colour).optional(),
});

const CellPixels = z.int().min(1).max(1000);
const Graphics = z.object({
  cell: z.object({ width: CellPixels, height: CellPixels }).optional().describe('The size of a cell in pixels.'),
  images: z.boolean().describe("Whether the viewer's terminal displays images."),
});

const Overview = z.boolean().optional().describe('Show no pane: send only the state, alerts and previews.');

const Run = z.object({
  text: z.string(),
  width: z.int(),
  style: z.string().optional(),
  link: z.string().optional(),
  cluster: z.literal(true).optional(),
  image: z.object({ id: z.int(), row: z.int(), column: z.int() }).optional(),
});
const LineSchema: z.ZodType<Line> = z.object({ row: z.array(Run), wrapped: z.boolean() });

const Position = z.object({ line: z.int(), column: z.int() });

export const viewMethods = {
  'view.attach': method({
    summary: 'Receive the session state, frames and alerts on this `hello` connection.',
    effect: 'read',
    params: z.object({
      cols: Size.describe('The size of the area available for panes.'),
      rows: Size,
      pane_id: PaneRef.optional().describe('The pane to start on.'),
      single: z.boolean().optional().describe('Show that pane only.'),
      overview: Overview,
      until_workspace_closes: z.boolean().optional().describe('Detach when the workspace being shown closes.'),
      sizing: z.boolean().default(true).describe('Whether this viewer may set the size of panes.'),
      resumed: z.boolean().optional().describe('This is a reconnection, which does not count as user activity.'),
      remote: z.boolean().optional().describe("The user is not at the server's desktop."),
      env: z
        .record(z.string(), z.string())
        .optional()
        .describe('Environment variables that locate the desktop and the ssh agent.'),
      colours: Colours.optional(),
      alerts_after: z.int().optional().describe('Send the alerts after this id that are still active.'),
    }),
    result: reply('view_attached', {
      last_alert: z.int().describe('The value for `alerts_after` until an alert arrives.'),
    }),
    cli: false,
  }),
  'view.update': method({
    summary: "Notify the server of changes in the viewer's state.",
    effect: 'read',
    params: z.object({
      cols: Size.optional(),
      rows: Size.optional(),
      focused: z.boolean().optional().describe('Whether its window has the focus.'),
      overview: Overview,
      active: z.literal(true).optional().describe('The user sent input that went to no pane.'),
      colours: Colours.optional(),
      graphics: Graphics.optional(),
      pane_id: PaneRef.optional().describe('View this pane; also allowed for a read-only viewer.'),
      seen: PaneRef.optional().describe('The user has read this pane in a preview, so it is no longer `done`.'),
      previews: z.array(PaneRef).max(16).optional().describe('Further panes to send frames for, at their own size.'),
    }),
    result: Ok,
    cli: false,
  }),
  'view.input': method({
    summary: 'Write bytes to a pane.',
    effect: 'write',
    params: z.object({
      pane_id: PaneRef,
      data: z.string().describe('One character per byte (Latin-1).'),
      recipient_id: RecipientId,
      passive: z.boolean().optional().describe('Mouse movement or scrolling, which is not typing.'),
    }),
    result: Ok,
    cli: false,
  }),
  'view.mirror_input': method({
    summary:
      'Type a key or text in the panes synchronized with a pane, each in its own encoding. Send it before `view.input`.',
    effect: 'write',
    params: z.object({
      pane_id: PaneRef,
      key: z.string().optional().describe('A key name, such as ctrl+c.'),
      text: z.string().optional(),
      paste: z.boolean().optional().describe('`text` is a paste.'),
    }),
    result: Ok,
    cli: false,
  }),
  'view.commands': method({
    summary: "List the positions of a pane's shell prompts and command output, oldest first.",
    effect: 'read',
    params: z.object({ pane_id: PaneRef }),
    result: reply('view_commands', {
      commands: z.array(
        z.object({
          prompt: Position,
          output_start: Position.optional(),
          output_end: Position.optional().describe('Exclusive. Absent while the command runs.'),
        }),
      ),
    }),
    cli: false,
  }),
  'view.image': method({
    summary: 'Read up to 256 KiB of the data of an image that a frame lists.',
    effect: 'read',
    params: z.object({ pane_id: PaneRef, key: z.string(), offset: z.int().min(0) }),
    result: reply('view_image', { data: z.string().describe('Base64. Empty if the image has been removed.') }),
    cli: false,
  }),
  'view.upload': method({
    summary: "Store a pasted file, at most 50 MiB, in a private directory on the server's machine.",
    effect: 'write',
    params: z.object({
      name: z.string().describe('The file name. Characters that need quoting are replaced.'),
      offset: z.int().min(0).describe('The number of bytes sent so far on this connection. 0 starts a file.'),
      data: z.base64(),
      last: z.boolean().describe('Completes the file. An incomplete file is removed when the connection closes.'),
    }),
    result: reply('view_upload', { path: z.string() }),
    cli: false,
  }),
  'view.path_exists': method({
    summary: "Check whether a pasted path exists on the server's machine. Refused on a read-only connection.",
    effect: 'write',
    params: z.object({ path: z.string() }),
    result: reply('view_path_exists', { exists: z.boolean() }),
    cli: false,
  }),
  'view.beat': method({
    summary: 'Send a heartbeat on this connection.',
    effect: 'read',
    params: NoParams,
    result: Ok,
    cli: false,
  }),
  'view.ack': method({ summary: 'Request more frames.', effect: 'read', params: NoParams, result: Ok, cli: false }),
  'view.lines': method({
    summary: "Read styled lines of a pane's history and screen by number, at most 2,000.",
    effect: 'read',
    params: z.object({ pane_id: PaneRef, from: z.int(), count: z.int().min(0).max(2000) }),
    result: reply('view_lines', {
      from: z.int().describe('Greater than the requested `from` if those lines were discarded.'),
      lines: z.array(LineSchema),
    }),
    cli: false,
  }),
};
