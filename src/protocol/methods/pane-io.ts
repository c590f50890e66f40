import * as z from 'zod';
import { method, Ok, PaneRef, reply, TimeoutMs, WorkspaceRef } from '../method.ts';
import { PaneInfo, PaneRead, ReadSource } from '../records.ts';

const PaneParams = z.object({ pane_id: PaneRef });

export const Keys = z.array(z.string()).max(10_000).describe('Key names, such as enter, ctrl+c or y.');
export const OutputMatch = z.object({ type: z.enum(['substring', 'regex']), value: z.string().max(4096) });
export type OutputMatch = z.infer<typeof OutputMatch>;

export const readParams = {
  source: ReadSource.default('recent').describe(
    "The screen, the last lines, the last turn's answer, or an agent's whole conversation.",
  ),
  lines: z.int().min(0).optional().describe('Return only this many final lines; 80 by default for the recent sources.'),
  format: z.enum(['text', 'ansi']).default('text'),
};
export const ReadReply = reply('pane_read', { read: PaneRead });

export const outputWatchParams = {
  pane_id: PaneRef,
  match: OutputMatch.describe('Tested against one line at a time.'),
  source: ReadSource.exclude(['conversation'])
    .default('recent')
    .describe('The screen, the last lines, or the last turn.'),
  lines: readParams.lines,
};

export const paneIoMethods = {
  'pane.read': method({
    summary: "Read a pane's screen or history.",
    effect: 'read',
    params: PaneParams.extend(readParams),
    result: ReadReply,
    cli: { positional: ['pane_id'], prints: 'text' },
    tool: true,
  }),
  'pane.search': method({
    summary: 'Find text in the screens and history of panes.',
    effect: 'read',
    params: z.object({
      text: z.string().min(1).max(4096),
      regex: z.boolean().optional().describe('Treat the text as a regular expression.'),
      ignore_case: z.boolean().optional(),
      pane_id: PaneRef.optional(),
      workspace_id: WorkspaceRef.optional(),
      limit: z
        .int()
        .min(1)
        .max(100_000)
        .default(200)
        .describe('The maximum number of matches, newest first in each pane.'),
    }),
    result: reply('pane_search', {
      matches: z.array(
        z.object({
          pane_id: z.string(),
          line: z.int(),
          text: z.string(),
          turn: z
            .int()
            .optional()
            .describe(
              "Set for text that has left a full-screen agent's screen; `line` is then the screen's first line.",
            ),
        }),
      ),
      truncated: z.boolean(),
      incomplete_pane_ids: z
        .array(z.string())
        .optional()
        .describe('Panes whose oldest lines were evicted from history, and so were not searched.'),
    }),
    cli: { positional: ['text...'] },
  }),
  'pane.send_text': method({
    summary: 'Type text into a pane exactly as given, without Enter.',
    effect: 'write',
    params: PaneParams.extend({ text: z.string() }),
    result: Ok,
    cli: { positional: ['pane_id', 'text...'], verbatim: true, prints: 'nothing' },
  }),
  'pane.send_keys': method({
    summary: 'Press keys in a pane.',
    effect: 'write',
    params: PaneParams.extend({ keys: Keys }),
    result: Ok,
    cli: { positional: ['pane_id', 'keys...'], prints: 'nothing' },
  }),
  'pane.send_input': method({
    summary: 'Paste text into a pane, then press keys, in one write.',
    effect: 'write',
    params: PaneParams.extend({ text: z.string().optional(), keys: Keys.optional() }),
    result: Ok,
    cli: { positional: ['pane_id', 'text...'], flags: { keys: 'key' }, prints: 'nothing' },
  }),
  'pane.run': method({
    summary: "Run a command line in a pane's shell. With `wait`, return its output and exit code.",
    effect: 'write',
    resumable: 'if-waiting',
    longRunning: 'if-waiting',
    params: PaneParams.extend({
      command: z.string(),
      wait: z.boolean().optional().describe('Wait for the command to end.'),
      timeout_ms: TimeoutMs,
    }),
    result: z.union([
      Ok,
      reply('command_finished', { exit_code: z.int(), output: z.string(), truncated: z.boolean() }),
    ]),
    cli: { positional: ['pane_id', 'command...'], verbatim: true, prints: 'nothing' },
    tool: true,
  }),
  'pane.tap': method({
    summary:
      "Stream a pane's raw output on this connection: `pane.output {data}` in base64, `pane.resized {cols, rows}`, " +
      '`pane.output_gap {bytes}` if the reader falls behind, and last `pane.tap_ended`.',
    effect: 'read',
    params: PaneParams,
    result: reply('pane_tap', {
      pane: PaneInfo,
      screen: z.string().describe('ANSI sequences that render the current screen.'),
    }),
    cli: false,
  }),
  'pane.wait_for_output': method({
    summary: 'Wait until a line matches. Existing text also matches.',
    effect: 'read',
    longRunning: true,
    params: z.object({ ...outputWatchParams, timeout_ms: TimeoutMs }),
    result: reply('output_matched', {
      pane_id: z.string(),
      revision: z.int(),
      matched_line: z.string(),
      read: PaneRead,
    }),
    cli: { command: 'pane wait-output', positional: ['pane_id'] },
  }),
};
