import { setImmediate } from 'node:timers/promises';
import { clamp } from '../../base/numbers.ts';
import { ApiError } from '../../protocol/errors.ts';
import type { ParsedParams } from '../../protocol/methods.ts';
import { findLink } from '../../screen/text/links.ts';
import {
  findNextWord,
  findParagraphEdge,
  findTextEdge,
  findWordEdge,
  MAX_MOTION_LINES,
} from '../../screen/text/motions.ts';
import { findLineMatches, type Match } from '../../screen/text/search.ts';
import { isBefore, type Point, type Transcript } from '../../screen/text/transcript.ts';
import { buildPaneReply } from '../pane/handlers.ts';
import { getScrollOffset, getViewport } from '../pane/viewport.ts';
import { pluginHandlers } from '../plugins/handlers.ts';
import { OK } from '../rpc/context.ts';
import { findPane } from '../rpc/targets.ts';
import type { FeatureContext, FeatureHandlers } from '../services.ts';
import { TextSnapshot } from './snapshot.ts';

const MAX_RETURNED_MATCHES = 1024;
const MAX_MATCHES = 1_000_000;
const SEARCH_PAGE_LINES = 500;

const MOTIONS: Record<ParsedParams<'pane.copy_motion'>['motion'], (transcript: Transcript, from: Point) => Point> = {
  line_end: (transcript, from) => findTextEdge(transcript, from, 1),
  first_non_blank: (transcript, from) => findTextEdge(transcript, from, -1),
  next_word_start: (transcript, from) => findNextWord(transcript, from, false),
  previous_word_start: (transcript, from) => findWordEdge(transcript, from, false, -1),
  next_word_end: (transcript, from) => findWordEdge(transcript, from, false, 1),
  next_big_word_start: (transcript, from) => findNextWord(transcript, from, true),
  previous_big_word_start: (transcript, from) => findWordEdge(transcript, from, true, -1),
  next_big_word_end: (transcript, from) => findWordEdge(transcript, from, true, 1),
  previous_paragraph: (transcript, from) => ({ ...findParagraphEdge(transcript, from, -1), x: from.x }),
  next_paragraph: (transcript, from) => ({ ...findParagraphEdge(transcript, from, 1), x: from.x }),
};

const loadAround = (transcript: Transcript, { line }: Point): Promise<void> =>
  transcript.loadLines(line - MAX_MOTION_LINES, line + MAX_MOTION_LINES);

async function listMatches(transcript: Transcript, query: string): Promise<Match[]> {
  await transcript.loadLines(transcript.firstLine, transcript.lastLine);
  const matches: Match[] = [];
  for (let line = transcript.firstLine; line <= transcript.lastLine; line++) {
    if (matches.push(...findLineMatches(transcript, line, query)) > MAX_MATCHES)
      throw new ApiError('invalid_params', `query: has more than ${MAX_MATCHES} matches`);
    if ((line + 1) % SEARCH_PAGE_LINES === 0) await setImmediate();
  }
  return matches;
}

async function findVisibleLink(
  context: FeatureContext,
  params: ParsedParams<'pane.link.resolve'>,
): Promise<{ link: ReturnType<typeof findLink>; topLine: number; rowCount: number; cols: number }> {
  const { pane, transcript } = new TextSnapshot(context, params);
  const offset = params.offset_from_bottom ?? getScrollOffset(pane);
  const topLine = Math.max(transcript.firstLine, transcript.screenTop - offset);
  const { rows: rowCount, cols } = pane.emulator;
  const point = { line: topLine + params.viewport_row, x: params.col };
  await loadAround(transcript, point);
  return { link: params.viewport_row < rowCount ? findLink(transcript, point) : undefined, topLine, rowCount, cols };
}

export const paneTextHandlers = {
  'pane.scroll': ({ pane_id, offset_from_bottom }, context) => {
    const pane = findPane(context, pane_id);
    const viewport = getViewport(pane);
    viewport.offset = Math.min(Math.floor(offset_from_bottom), pane.emulator.screenTop - pane.emulator.firstLine);
    viewport.scrolled.emit();
    const { tab, slot } = context.session.getLocation(pane);
    for (const viewer of context.viewers.owners)
      if (viewer.location?.tab === tab) viewer.push('view.scroll', { pane_id: slot.id, offset: viewport.offset });
    return buildPaneReply(context, pane);
  },

  'pane.clear': ({ pane_id }, context) => {
    const pane = findPane(context, pane_id);
    const { emulator } = pane;
    pane.input.checkControl();
    pane.pty?.flushOutput();
    if (emulator.inSequence)
      throw new ApiError('pane_clear_failed', 'the program is writing an escape sequence', 'retry');
    let rowCount = emulator.modes.alternateScreen ? 0 : emulator.screen.cursor.y;
    while (rowCount > 0 && emulator.screen.isWrapped(rowCount)) rowCount--;
    // SU and CUU move the cursor's line to the top.
    if (rowCount > 0) emulator.write(Buffer.from(`\x1b[${rowCount}S\x1b[${rowCount}A`));
    emulator.clearHistory();
    pane.damaged.emit();
    // An agent's dialog or prompt box begins above the cursor.
    if (rowCount > 0 && pane.status.isAgent) pane.forceRepaint();
    return OK;
  },

  'pane.edit_scrollback': ({ pane_id }, context) => {
    const { terminalId } = findPane(context, pane_id);
    const viewer = context.viewers.owners.find(({ location }) => location?.terminalId === terminalId);
    if (!viewer?.location) throw new ApiError('stale_pane_target', `no attached client has the focus on ${pane_id}`);
    viewer.push('view.edit_history', { pane_id: viewer.location.slot.id });
    return OK;
  },

  'pane.selection.read': async (params, context) => {
    const snapshot = new TextSnapshot(context, params);
    const [anchor, cursor] = [snapshot.toPoint(params.anchor), snapshot.toPoint(params.cursor)];
    const [start, end] = isBefore(cursor, anchor) ? [cursor, anchor] : [anchor, cursor];
    const { transcript } = snapshot;
    const pages: string[] = [];
    for (let { line } = start; line <= end.line; line += SEARCH_PAGE_LINES) {
      // A page ends before the first cell of the next, so that it includes its last line break.
      const nextLine = line + SEARCH_PAGE_LINES;
      const pageEnd = nextLine > end.line ? end : { line: nextLine, x: -1 };
      pages.push(await transcript.readText(line === start.line ? start : { line, x: 0 }, pageEnd));
    }
    return { type: 'pane_selection', pane_id: snapshot.paneId, text: pages.join('') };
  },

  'pane.copy_motion': async (params, context) => {
    const snapshot = new TextSnapshot(context, params);
    const { transcript, paneId, revision } = snapshot;
    const from = snapshot.toPoint(params.cursor);
    await loadAround(transcript, from);
    const { line, x } = MOTIONS[params.motion](transcript, from);
    const cursor = snapshot.toTextPoint({ line, x: transcript.getCells(line)[x] === '' ? x - 1 : x });
    return { type: 'pane_copy_motion', pane_id: paneId, cursor, content_revision: revision };
  },

  'pane.copy_search': async (params, context) => {
    const snapshot = new TextSnapshot(context, params);
    const from = snapshot.toPoint(params.previous?.start ?? params.cursor);
    const matches = await listMatches(snapshot.transcript, params.query);
    const index =
      params.direction === 'forward'
        ? Math.max(
            0,
            matches.findIndex(({ start }) => isBefore(from, start)),
          )
        : (matches.findLastIndex(({ start }) => isBefore(start, from)) + matches.length) % (matches.length || 1);
    const firstIndex = clamp(index - MAX_RETURNED_MATCHES / 2, 0, Math.max(0, matches.length - MAX_RETURNED_MATCHES));
    return {
      type: 'pane_copy_search',
      pane_id: snapshot.paneId,
      content_revision: snapshot.revision,
      matches: matches
        .slice(firstIndex, firstIndex + MAX_RETURNED_MATCHES)
        .map(({ start, end }) => ({ start: snapshot.toTextPoint(start), end: snapshot.toTextPoint(end) })),
      total: matches.length,
      ...(matches.length > 0 && { current: index - firstIndex, current_global: index }),
    };
  },

  'pane.link.resolve': async (params, context) => {
    const { link, topLine, rowCount, cols } = await findVisibleLink(context, params);
    const regions = Array.from({ length: rowCount }, (_, row) => row).flatMap((row) => {
      const line = topLine + row;
      if (!link || line < link.start.line || line > link.end.line) return [];
      return {
        row,
        start_col: line === link.start.line ? link.start.x : 0,
        end_col: line === link.end.line ? link.end.x : cols - 1,
      };
    });
    return { type: 'pane_link_resolved', regions };
  },

  'pane.link.activate': async (params, context) => {
    const url = (await findVisibleLink(context, params)).link?.url;
    const reply =
      url === undefined ? OK : pluginHandlers['plugin.follow_link']({ url, pane_id: params.pane_id }, context);
    return { type: 'pane_link_activated', url, handled: reply.type !== 'ok' };
  },
} satisfies FeatureHandlers;
