/** Methods that address a pane's text by cell, for clients that implement their own copy mode. */
import * as z from 'zod';
import { method, Ok, PaneRef, reply } from '../method.ts';
import { PaneInfo } from '../records.ts';

const TextPoint = z.object({
  row: z.int().min(0).describe('Counted from the oldest row of the history.'),
  col: z.int().min(0),
});
export type TextPoint = z.infer<typeof TextPoint>;
const TextRange = z.object({ start: TextPoint, end: TextPoint });

const PaneTarget = z.object({ pane_id: PaneRef });
const ContentRevision = z.int().min(0).describe('Fail with `stale_content` unless the text is at this revision.');
const LinkParams = PaneTarget.extend({
  viewport_row: z.int().min(0),
  col: z.int().min(0),
  content_revision: ContentRevision.optional(),
  offset_from_bottom: z.int().min(0).optional().describe('Default: the offset set by `pane.scroll`.'),
});

export const paneTextMethods = {
  'pane.scroll': method({
    summary: 'Scroll a pane in the attached clients. Until the pane prints, a read of `visible` returns those rows.',
    effect: 'write',
    params: PaneTarget.extend({
      offset_from_bottom: z.number().min(0).describe('The number of rows; 0 is the bottom.'),
    }),
    result: reply('pane_info', { pane: PaneInfo }),
    cli: false,
  }),
  'pane.clear': method({
    summary: "Clear a pane's history, and its screen above the cursor's line. The program receives no input.",
    effect: 'write',
    params: PaneTarget,
    result: Ok,
    cli: { positional: ['pane_id'] },
  }),
  'pane.edit_scrollback': method({
    summary: "Open the history of a client's focused pane in that client's editor.",
    effect: 'write',
    params: PaneTarget,
    result: Ok,
    cli: false,
  }),
  'pane.selection.read': method({
    summary: 'Read the text between two cells, both included.',
    effect: 'read',
    params: PaneTarget.extend({ anchor: TextPoint, cursor: TextPoint, content_revision: ContentRevision.optional() }),
    result: reply('pane_selection', { pane_id: z.string(), text: z.string() }),
    cli: false,
  }),
  'pane.copy_motion': method({
    summary: 'Find the cell to which a copy-mode motion leads.',
    effect: 'read',
    params: PaneTarget.extend({
      cursor: TextPoint,
      motion: z.enum([
        'line_end',
        'first_non_blank',
        'next_word_start',
        'previous_word_start',
        'next_word_end',
        'next_big_word_start',
        'previous_big_word_start',
        'next_big_word_end',
        'previous_paragraph',
        'next_paragraph',
      ]),
      content_revision: ContentRevision.optional(),
    }),
    result: reply('pane_copy_motion', { pane_id: z.string(), cursor: TextPoint, content_revision: z.int() }),
    cli: false,
  }),
  'pane.copy_search': method({
    summary: 'Find text in a pane. The search is case-sensitive only if `query` has an upper-case letter.',
    effect: 'read',
    params: PaneTarget.extend({
      query: z.string().max(4096),
      direction: z.enum(['forward', 'backward']),
      cursor: TextPoint,
      content_revision: ContentRevision,
      previous: TextRange.optional().describe('Continue from this match instead of from `cursor`.'),
    }),
    result: reply('pane_copy_search', {
      pane_id: z.string(),
      content_revision: z.int(),
      matches: z.array(TextRange).describe('At most 1,024, around the current match.'),
      total: z.int(),
      current: z.int().optional().describe('The index of the current match in `matches`.'),
      current_global: z.int().optional().describe('Its index among all matches.'),
    }),
    cli: false,
  }),
  'pane.link.resolve': method({
    summary: 'List the visible cells of the link at a cell.',
    effect: 'read',
    params: LinkParams,
    result: reply('pane_link_resolved', {
      regions: z.array(z.object({ row: z.int(), start_col: z.int(), end_col: z.int() })),
    }),
    cli: false,
  }),
  'pane.link.activate': method({
    summary: "Return the link at a cell, and run the plugin's link handler that matches it.",
    effect: 'write',
    params: LinkParams,
    result: reply('pane_link_activated', { url: z.string().optional(), handled: z.boolean() }),
    cli: false,
  }),
};
