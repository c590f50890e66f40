import { Timer } from '../../base/clock.ts';
import { runSynchronously } from '../../base/steps.ts';
import { buildUnderscoreEnvelope, type EventLine, type NumberedEvent } from '../../protocol/events.ts';
import type { Subscription } from '../../protocol/methods/events.ts';
import { getMatchSource, readPane } from '../pane/reading.ts';
import { createLineMatcher } from '../pane/search.ts';
import { describeScroll, getViewport } from '../pane/viewport.ts';
import type { Context } from '../rpc/context.ts';
import { canReadPane, findPane } from '../rpc/targets.ts';
import { describeRead, describeStatus } from '../session/describe.ts';
import { type EventFilter, matchesFilter } from './matching.ts';

const STATUS_EVENT = 'pane.agent_status_changed';
const EVENTS_LOST_ERROR = { code: 'events_lost', message: 'the subscriber fell behind; read the state again' };
const MAX_WATCHED_LINES = 1000;
const SCROLL_INTERVAL_MS = 100;

// Herdr sends status changes under their dotted name, and its clients expect that.
const toEventLine = (event: NumberedEvent): EventLine =>
  event.name === STATUS_EVENT
    ? { event: STATUS_EVENT, seq: event.seq, data: event.data }
    : buildUnderscoreEnvelope(event);

/** Validates `entries` immediately, and returns a function that starts the stream. The event log is the only queue. */
export function createSubscription(
  context: Context,
  entries: readonly Subscription[],
  afterSeq: number | undefined,
): () => void {
  const { session, peer } = context;
  const { events } = session;
  const filters = new Map<string, EventFilter[]>();
  /** Unsent lines generated for this subscriber only: the latest for each entry. */
  const pendingLines = new Map<Subscription, EventLine>();
  const watchStarters: (() => void)[] = [];
  let sentSeq = Math.min(afterSeq ?? events.lastSeq, events.lastSeq);

  const flushEvents = (): void => {
    for (const [entry, line] of pendingLines) {
      if (peer.isCongested) return;
      pendingLines.delete(entry);
      peer.push(line);
    }
    while (sentSeq < events.lastSeq && !peer.isCongested) {
      if (sentSeq + 1 < events.oldestSeq) {
        peer.push({
          event: 'events.gap',
          data: { first_missed_seq: sentSeq + 1, last_missed_seq: events.oldestSeq - 1 },
          // Herdr's clients, which send no `hello`, resynchronise on this error.
          ...(!peer.isPersistent && { id: context.requestId ?? '', error: EVENTS_LOST_ERROR }),
        });
        sentSeq = events.oldestSeq - 1;
        continue;
      }
      const event = events.getEvent(++sentSeq);
      if (filters.get(event.name)?.some((filter) => matchesFilter(event, filter))) peer.push(toEventLine(event));
    }
  };

  const watchOutput = (entry: Extract<Subscription, { type: 'pane.output_matched' }>): (() => void) => {
    const pane = findPane(context, entry.pane_id);
    const findFirstMatch = createLineMatcher(entry.match);
    const source = getMatchSource(entry.source);
    const request = { source, lines: entry.lines && Math.min(entry.lines, MAX_WATCHED_LINES) };
    let isMatching = false;
    const checkOutput = (newLines?: string[]): void => {
      if (!canReadPane(peer, pane)) return;
      const newMatch = newLines && findFirstMatch(newLines);
      if (newLines && !isMatching && newMatch === undefined) return;
      const readResult = runSynchronously(readPane(pane, request));
      const currentMatch = findFirstMatch(readResult.lines);
      const matchedLine = currentMatch ?? newMatch;
      if (!isMatching && matchedLine !== undefined) {
        const readInfo = describeRead(session, pane, request, readResult);
        pendingLines.set(entry, {
          event: entry.type,
          data: { pane_id: readInfo.pane_id, matched_line: matchedLine, read: readInfo },
        });
        flushEvents();
      }
      isMatching = currentMatch !== undefined;
    };
    return () => {
      peer.scope.add(pane.lines.on(checkOutput));
      checkOutput();
    };
  };

  /** Each client scrolls for itself, so only `pane.scroll` changes the offset. */
  const watchScroll = (entry: Extract<Subscription, { type: 'pane.scroll_changed' }>): (() => void) => {
    const pane = findPane(context, entry.pane_id);
    let lastScrollJson = JSON.stringify(describeScroll(pane));
    const timer = new Timer(session.clock, () => {
      if (pane.scope.disposed) return;
      const scroll = describeScroll(pane);
      if (JSON.stringify(scroll) === lastScrollJson) return;
      lastScrollJson = JSON.stringify(scroll);
      const { slot, workspace } = session.getLocation(pane);
      pendingLines.set(entry, { event: entry.type, data: { pane_id: slot.id, workspace_id: workspace.id, scroll } });
      flushEvents();
    });
    return () => {
      peer.scope.add(() => timer.cancel());
      for (const signal of [pane.damaged, getViewport(pane).scrolled])
        peer.scope.add(signal.on(() => timer.start(SCROLL_INTERVAL_MS)));
    };
  };

  for (const entry of entries) {
    if (entry.type === 'pane.scroll_changed') {
      watchStarters.push(watchScroll(entry));
      continue;
    }
    if (entry.type === 'pane.output_matched') {
      watchStarters.push(watchOutput(entry));
      continue;
    }
    const pane = entry.pane_id === undefined ? undefined : findPane(context, entry.pane_id);
    const filter = { pane_id: pane && session.getLocation(pane).slot.id, agent_status: entry.agent_status };
    if (!filters.get(entry.type)?.push(filter)) filters.set(entry.type, [filter]);
    if (entry.type === STATUS_EVENT && pane && pane.status.current === entry.agent_status) {
      pendingLines.set(entry, { event: STATUS_EVENT, data: describeStatus(session, pane) });
    }
  }

  return () => {
    peer.scope.add(events.added.on(flushEvents));
    peer.scope.add(peer.drained.on(flushEvents));
    for (const startWatch of watchStarters) startWatch();
    flushEvents();
  };
}
